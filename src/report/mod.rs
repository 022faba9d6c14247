//! The report that every command prints. Field names and codes are a promise to scripts; messages
//! are not.
//!
//! The fields that JSON leaves out are typed facts for views and gates, so that none of them has to
//! read a message. The comments on the other fields become descriptions in the JSON schema.

mod change;
mod cluster;
mod common;
mod document;
mod finding;
mod from_analysis;
mod gate;
mod group;
mod history;
mod machine;
mod plan;

pub use crate::analysis::{
    Category, ClusterState, Code, CosmeticChange, Effect, EventKind, GroupOutcome, HealthState,
    InPlace, Key, MachineStage, Phase, PlanKind, ReasonCode, ReplacedBy, Severity, Totals,
    UnknownCause, Verdict, Via, Writer,
};
pub use change::{Change, Reason};
pub use cluster::{Cluster, HealthCheck, Pending, ReadinessCheck};
pub use common::ObjectName;
pub use document::{Focus, Report};
pub use finding::Finding;
pub use from_analysis::{Secrets, of_analysis, of_forecast, of_history};
pub use gate::{Gate, GateMatch, GateResult};
pub use group::Group;
pub use history::{Event, History};
pub use machine::{Activity, Complaint, Machine};
pub use plan::{Edit, Plan, UpgradeStep};
