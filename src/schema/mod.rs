//! Facts about the Kubernetes and Cluster API interfaces. Nothing here knows a verdict.

pub mod autoscaler;
pub mod capacity;
pub mod component_flags;
pub mod conditions;
pub mod convert;
pub mod core_fields;
pub mod defaults;
pub mod groups;
pub mod hidden;
pub mod installation;
pub mod keys;
pub mod kinds;
pub mod kubeadm;
pub mod merging;
pub mod openapi;
pub mod providers;
pub mod references;
pub mod regexp;
pub mod release;
pub mod roles;
pub mod secrets;
pub mod selector;
pub mod services;
pub mod units;
pub mod version;
