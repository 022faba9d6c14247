//! A typed view of the store, joined into clusters. The differences between v1beta1 and v1beta2 end here.

pub mod class;
mod cluster;
mod config;
mod decode;
mod extract;
mod fleet;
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

pub use cluster::{Cluster, Topology, TopologyEntry};
pub use config::KubeadmConfig;
pub use extract::extract;
pub use fleet::{ClusterId, Fleet};
pub use group::{ControllerKind, DeletionOrder, Group, GroupSpec, MachineSet, Owner, ReferenceDetails};
pub use health_check::{ConditionRule, HealthCheck};
pub use machine::{Machine, MachineSpec, Ownership};
pub use meta::Meta;
pub use provider_object::ProviderObject;
pub use resource::Resource;
pub use status::{Condition, Status};
pub use validation::check_spec;
