//! A typed view of the store, joined into clusters. The differences between v1beta1 and v1beta2 end here.

mod by_label;
mod class;
mod cluster;
mod condition;
mod config;
mod decode;
mod extract;
mod fleet;
mod git_ops;
mod group;
mod health_check;
pub mod installation;
mod join;
mod machine;
pub mod managers;
mod meta;
mod provider_object;
mod resource;
mod status;
mod traces;
mod validation;

pub use class::ClusterClass;
pub use cluster::{Cluster, ClusterId, Topology, TopologyEntry};
pub use condition::Condition;
pub use config::KubeadmConfig;
pub use extract::extract;
pub use fleet::Fleet;
pub use git_ops::GitOpsOwner;
pub use group::{ControllerKind, DeletionOrder, Group, GroupSpec, MachineSet, Owner, ReferenceDetails};
pub use health_check::{ConditionRule, HealthCheck};
pub use machine::{Machine, MachineSpec, Ownership};
pub use meta::Meta;
pub use provider_object::ProviderObject;
pub use resource::Resource;
pub use status::Status;
pub use validation::check_spec;
