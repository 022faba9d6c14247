//! What a report says about one Cluster.

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::ObjectName;
use super::finding::Finding;
use super::group::Group;
use super::machine::Machine;
use super::plan::{Edit, UpgradeStep};
use crate::analysis::{ClusterState, Cost, GroupOutcome, Key, RequiredInput};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    pub namespace: String,
    pub name: String,
    /// The state of the whole Cluster, whatever the focus. It is absent in a plan, and where
    /// `versions` judges no Machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<ClusterState>,
    /// Since when the Cluster has been in that state, if the objects record it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state_since: Option<Timestamp>,
    /// Why the Cluster is in that state, in a few words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub desired_version: Option<String>,
    /// When upstream support ends for the oldest minor that runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_of_life: Option<Date>,
    /// When the first certificates of the control plane expire.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificates_expire: Option<Timestamp>,
    /// What a plan would take, or what the rest of a rollout takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// The checks of whether a rollout can finish that could not be made. This is not a finding.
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
    /// `plan --to-version`: the upgrade path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<UpgradeStep>,
    /// Whether a plan has anything to say about the Cluster.
    #[serde(skip)]
    pub is_changed: bool,
    #[serde(skip)]
    pub is_skew_known: bool,
    /// Whether a plan would delete the Cluster.
    #[serde(skip)]
    pub is_deleted: bool,
    /// What was not read, of the objects that a gate on some codes needs.
    #[serde(skip)]
    pub unread_inputs: Vec<RequiredInput>,
}

impl Cluster {
    pub fn machines(&self) -> impl Iterator<Item = &Machine> {
        self.groups.iter().flat_map(|group| &group.machines)
    }

    pub fn all_edits(&self) -> impl Iterator<Item = &Edit> {
        self.groups.iter().flat_map(|group| &group.edits).chain(&self.edits)
    }

    /// Returns what a plan would do to each group.
    pub fn outcomes(&self) -> impl Iterator<Item = &GroupOutcome> {
        self.groups.iter().filter_map(|group| group.plan.as_ref())
    }

    pub fn title(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }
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
    /// The same wait in another Cluster has the same key.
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
    /// How the number of unhealthy Machines compares with the limit.
    pub message: String,
}
