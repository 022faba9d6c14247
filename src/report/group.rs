//! What a report says about one group: a control plane, a MachineDeployment, a MachinePool, or a
//! MachineSet or a Machine without an owner.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::change::{Change, Reason};
use super::common::{ObjectName, is_false};
use super::history::Event;
use super::machine::Machine;
use super::plan::Edit;
use crate::analysis::{
    Cost, GroupOutcome, Key, NodeSystem, RolloutProgress, RunningVersion, UnknownCause, Verdict,
};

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
    /// The versions of the Machines that have a Node, the oldest first.
    pub running: Vec<RunningVersion>,
    /// The group has no Machine objects, so `running` comes from its provider's status. A count
    /// that the status does not give is 1.
    #[serde(default, skip_serializing_if = "is_false")]
    pub running_from_status: bool,
    /// The OS images, kernels and container runtimes of its Nodes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub node_systems: Vec<NodeSystem>,
    /// The running version according to a stale status, which leaves `running` empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_reported_version: Option<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub paused: bool,
    /// The Flux, Argo CD or Helm object, or the topology, that manages the group's spec.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub managed_by: Option<String>,
    /// Why the group has not been given the topology's version, or cannot start on its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_for: Option<String>,
    /// The verdict on a group without Machine objects, such as a pool or a hosted control plane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// Why the verdict is `unknown`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<UnknownCause>,
    /// The reasons for `verdict`, in the same form as a Machine's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasons: Option<Vec<Arc<Reason>>>,
    /// What the objects say of a group whose provider decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<RolloutProgress>,
    /// What a plan would take, or what the rest of its rollout takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// Changes that are on their way to the Machines and replace none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub in_place: Vec<Change>,
    /// Empty in the report of `versions`.
    pub machines: Vec<Machine>,
    /// `plan -f` only: the edits that would reach the group.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// `plan` only: what would happen to its Machines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<GroupOutcome>,
    /// `history` only: the times at which it made Machines, the oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rollouts: Vec<Event>,
    /// `history --base` only: the Machines that were deleted, with the reasons that the later spec
    /// gives them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gone: Vec<Machine>,
    /// The keys of its reasons, doubts and waits. The same problem in another Cluster has the same
    /// key.
    #[serde(skip)]
    pub causes: Vec<Key>,
    /// For `--wait`: what shows that its provider has finished.
    #[serde(skip)]
    pub completion_evidence: Vec<String>,
}

impl Group {
    /// Whether the group should have Machines and shows none, and has no verdict of its own either.
    pub fn has_unseen_machines(&self) -> bool {
        self.machines.is_empty()
            && self.desired_replicas != Some(0)
            && self.verdict.is_none_or(|verdict| verdict == Verdict::Unknown)
    }

    pub fn object(&self) -> ObjectName {
        ObjectName { kind: self.kind.clone(), name: self.name.clone() }
    }

    pub fn count_with_verdict(&self, verdict: Verdict) -> usize {
        self.machines.iter().filter(|machine| machine.verdict == verdict).count()
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.kind, self.name)
    }
}
