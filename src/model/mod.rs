//! A typed view of the store, joined into Clusters. v1beta1 is lifted to v1beta2 here, apart from
//! the kubeadm config.

mod below;
mod by_label;
mod class;
mod cluster;
mod condition;
mod config;
mod decode;
mod drain_rule;
mod extension;
mod extract;
pub mod field_set;
mod fleet;
mod git_ops;
mod group;
mod health_check;
mod host;
pub mod installation;
mod join;
mod machine;
mod manager_deployment;
pub mod managers;
mod members;
mod meta;
mod provider_object;
mod provider_releases;
mod release_records;
mod remediation;
mod resource;
mod status;
mod traces;
mod validation;
mod workload;

pub use below::kinds_named_below;
pub use class::{ClusterClass, TemplateRef};
pub use cluster::{Cluster, ClusterId, Topology, TopologyEntry};
pub use condition::Condition;
pub use config::KubeadmConfig;
pub use drain_rule::{DrainBehavior, DrainRule, PodMatch};
pub use extension::Extension;
pub use extract::extract;
pub use fleet::Fleet;
pub use git_ops::{GitOpsOwner, Tool as GitOpsTool};
pub use group::{
    ControllerKind, DeletionOrder, Group, GroupSpec, MachineSet, Owner, ReferenceDetails,
    StrategyName,
};
pub use health_check::{ConditionRule, HealthCheck};
pub use host::{Host, NodeSystemInfo};
pub use machine::{Machine, MachineSpec, Ownership};
pub use manager_deployment::DownController;
pub use members::{AssumedMachines, KnownMembers, Members};
pub use meta::Meta;
pub use provider_object::ProviderObject;
pub use remediation::RemediationRecord;
pub use resource::Resource;
pub use status::Status;
pub use validation::check_spec;
pub use workload::{Budget, NodeNames, Pod, Workload};
