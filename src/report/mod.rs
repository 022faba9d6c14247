//! The report that every command prints. Field names and codes are a promise to scripts; messages
//! are not.
//!
//! The fields that JSON leaves out are typed facts for views and gates, so that none of them reads
//! a message.

mod change;
mod finding;
mod from_analysis;
mod gate;
mod history;
mod machine;
mod plan;

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use crate::analysis::{NodeSystem, Progress, Running};
use crate::schema::installation::Installation;

pub use crate::analysis::{
    Category, Cause, ClusterState, Code, Cost, Effect, HealthState, InPlace, Key, MachineStage,
    Need, Occasion, Only, Outcome, Phase, PlanKind, ReasonCode, Replacer, Severity, Totals,
    Verdict, Via, Writer,
};
pub use change::Change;
pub use finding::{Finding, ObjectName};
pub use from_analysis::{Secrets, of_analysis, of_forecast, of_history};
pub use gate::{Gate, GateMatch, GateResult};
pub use history::{Event, History};
pub use machine::{Activity, Complaint, Departure, Health, Machine, Reason, Remedy};
pub use plan::{Edit, Plan, UpgradeStep};

pub const SCHEMA_VERSION: u32 = 1;

/// What `kubectl capi-explain -o json` prints. Later releases add fields and codes, and remove
/// none.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub schema_version: u32,
    /// The time as of which everything is judged.
    pub at: Timestamp,
    pub cluster_api: Installation,
    /// With `--fail-on`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
    /// The one group or Machine that the report is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub focus: Option<Focus>,
    /// Findings that belong to no Cluster.
    pub findings: Vec<Finding>,
    pub clusters: Vec<Cluster>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Focus {
    pub group: ObjectName,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    /// The Machines of the group that are certain to go before it, in their order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ahead: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    pub namespace: String,
    pub name: String,
    /// Of the whole Cluster, whatever the focus. Absent in a plan, and where `versions` judges no
    /// Machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ClusterState>,
    /// Since when the fact that gives the state has held, where the objects tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state_since: Option<Timestamp>,
    /// That fact, in a few words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub desired_version: Option<String>,
    /// When upstream support ends for the oldest minor that runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_of_life: Option<Date>,
    /// When the first certificates of the control plane do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificates_expire: Option<Timestamp>,
    /// Of a plan, or of what a rollout has left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// What could not be checked of whether the work that is due can finish. It is no alarm.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_checked: Vec<ReadinessCheck>,
    /// The control plane first, then MachineDeployments, MachinePools and the rest.
    pub groups: Vec<Group>,
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub health_checks: Vec<HealthCheck>,
    /// What `rollout --wait` would still wait for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unfinished: Vec<Pending>,
    /// `plan -f`: edits that reach no group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// `plan --to-version`: the legal path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<UpgradeStep>,
    /// Whether a plan has anything to say of the Cluster.
    #[serde(skip)]
    pub is_changed: bool,
    #[serde(skip)]
    pub is_skew_known: bool,
    /// In a plan.
    #[serde(skip)]
    pub is_deleted: bool,
    /// What some codes need, and was not read.
    #[serde(skip)]
    pub unseen: Vec<Need>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub kind: String,
    pub name: String,
    pub control_plane: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub desired_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub desired_replicas: Option<usize>,
    /// Machines that have a Node, oldest version first.
    pub running: Vec<Running>,
    /// The group shows no Machines, so `running` is its provider's word. A count that it does not
    /// give is 1.
    #[serde(default, skip_serializing_if = "is_false")]
    pub running_from_status: bool,
    /// The OS images, kernels and container runtimes of its Nodes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub node_systems: Vec<NodeSystem>,
    /// What a stale status says runs, in place of `running`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_reported_version: Option<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub paused: bool,
    /// The Flux, Argo CD or Helm object, or the topology, that keeps the group's spec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub managed_by: Option<String>,
    /// Why the group has not been given the topology's version, or cannot start on its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<String>,
    /// Of a group without Machines, such as a pool or a hosted control plane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// With the verdict `unknown` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// Beside `verdict`, as a Machine's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasons: Option<Vec<Arc<Reason>>>,
    /// What the objects say of a group whose provider decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<Progress>,
    /// Of a plan, or of what its rollout has left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// Changes that are on their way to the Machines and replace none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub in_place: Vec<Change>,
    /// Empty in the report of `versions`.
    pub machines: Vec<Machine>,
    /// `plan -f` only.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// `plan` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Outcome>,
    /// `history` only: the times at which it made Machines, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rollouts: Vec<Event>,
    /// `history --base` only: the Machines that went, with the reasons that the later spec gives
    /// them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gone: Vec<Machine>,
    /// Its reasons, doubts and waits. Equal for the same trouble in another Cluster.
    #[serde(skip)]
    pub causes: Vec<Key>,
    /// For `--wait`: what shows that its provider has finished.
    #[serde(skip)]
    pub signs_of_rest: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ReadinessCheck {
    DisruptionBudgets,
    Room,
    Flags,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Pending {
    pub text: String,
    #[serde(skip)]
    pub group: Option<ObjectName>,
    /// Equal for the same wait in another Cluster.
    #[serde(skip)]
    pub cause: Key,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HealthCheck {
    pub name: String,
    pub targets: usize,
    /// Starting, failing and deleting Machines count too.
    pub not_healthy: usize,
    /// Whether the short circuit lets remediation go ahead now. Absent where that cannot be known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remediation_allowed: Option<bool>,
    /// The arithmetic.
    pub message: String,
}

impl Report {
    /// The target of a `plan --to-version` that is about several Clusters.
    pub fn version_of_fleet_upgrade(&self) -> Option<&str> {
        self.plan.as_ref()?.totals.to_version.as_deref().filter(|_| self.clusters.len() > 1)
    }

    pub fn all_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(self.clusters.iter().flat_map(|cluster| &cluster.findings))
    }

    pub fn machines(&self) -> impl Iterator<Item = &Machine> {
        self.clusters.iter().flat_map(Cluster::machines)
    }
}

impl Cluster {
    pub fn machines(&self) -> impl Iterator<Item = &Machine> {
        self.groups.iter().flat_map(|group| &group.machines)
    }

    pub fn all_edits(&self) -> impl Iterator<Item = &Edit> {
        self.groups.iter().flat_map(|group| &group.edits).chain(&self.edits)
    }

    pub fn title(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }
}

impl Group {
    /// Whether the group should have Machines and shows none, and nothing else tells of them.
    pub fn is_unseen(&self) -> bool {
        self.machines.is_empty()
            && self.desired_replicas != Some(0)
            && self.verdict.is_none_or(|it| it == Verdict::Unknown)
    }

    pub fn object(&self) -> ObjectName {
        ObjectName { kind: self.kind.clone(), name: self.name.clone() }
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.machines.iter().filter(|machine| machine.verdict == verdict).count()
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.kind, self.name)
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_published_schema_is_current() {
        let generator =
            schemars::generate::SchemaSettings::draft2020_12().for_serialize().into_generator();
        let schema =
            format!("{:#}\n", generator.into_root_schema_for::<super::Report>().as_value());
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/report.schema.json");
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            std::fs::write(path, &schema).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == schema,
            "{path} is stale: run the tests with UPDATE_GENERATED=1"
        );
    }
}
