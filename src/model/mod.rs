//! A typed view of the store, joined into clusters. The differences between v1beta1 and v1beta2 end here.

pub mod class;
mod cluster;
mod config;
mod extract;
mod fleet;
mod group;
mod health_check;
pub mod installation;
mod join;
mod machine;
pub mod managers;
mod resource;
mod status;
mod traces;

pub use cluster::{Cluster, ClusterSpec, Topology, TopologyEntry};
pub use config::KubeadmConfig;
pub use extract::extract;
pub use fleet::{ClusterId, Fleet};
pub use group::{ControllerKind, DeletionOrder, Group, GroupSpec, MachineSet, Owner, ReferenceDetails};
pub use health_check::{ConditionRule, HealthCheck, HealthCheckSpec};
pub use machine::{Machine, MachineSpec, Ownership};
pub use resource::{Meta, ProviderObject, Resource, check_spec};
pub use status::{Condition, Status};
