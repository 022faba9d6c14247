//! All that the rules conclude about one group: the Machines that one control plane,
//! MachineDeployment, MachinePool or standalone MachineSet manages.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::change::Change;
use super::cost::{Cost, RolloutPace};
use super::judgement::{Judgement, Verdict};
use super::machine::MachineAnalysis;
use super::observed::NodeSystem;
use super::wait::Wait;
use crate::model::GitOpsOwner;
use crate::schema::autoscaler;
use crate::schema::references::Reference;
use crate::words;

pub struct GroupAnalysis {
    pub reference: Reference,
    pub is_control_plane: bool,
    pub desired_version: Option<String>,
    pub desired_replicas: Option<usize>,
    /// The group is a control plane whose replicas, if it has any, are Pods and not Machines.
    pub is_hosted: bool,
    /// The versions that the group runs, oldest first.
    pub running: Vec<RunningVersion>,
    pub running_source: VersionSource,
    pub node_systems: Vec<NodeSystem>,
    pub is_paused: bool,
    pub git_ops_owner: Option<GitOpsOwner>,
    pub wait: Option<Wait>,
    pub provider_status: Option<ProviderStatus>,
    /// The parts of a provider's status that show that it has finished, where no verdict can show
    /// that.
    pub completion_evidence: Vec<String>,
    pub hold: Option<RolloutHold>,
    pub membership: Membership,
    /// The verdict on a group that has no Machine objects.
    pub judgement: Option<Judgement>,
    pub progress: Option<RolloutProgress>,
    pub pace: RolloutPace,
    /// This is None where the group has nothing to replace.
    pub cost: Option<Cost>,
    /// The changes that the controllers are passing on to the Machines in place.
    pub propagating: Vec<Change>,
    pub machines: Vec<MachineAnalysis>,
}

/// What keeps a group's outdated Machines from being replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RolloutHold {
    Paused,
    OnDelete,
    Blocked,
}

/// Which Machines the group's analysis is about.
pub enum Membership {
    /// The analysis is about the Machines that were read.
    Read,
    /// The group has no Machines yet, since a plan's change creates it.
    NoneYet,
    /// The Machines were not read. A plan assumes that they match the spec before the change.
    Assumed { count: usize, autoscaler: Option<autoscaler::AutoscalerRange>, samples: Vec<Sample> },
}

/// The verdict on some Machines that were not read, and are taken to be alike.
pub struct Sample {
    pub judgement: Judgement,
    pub count: usize,
}

/// How many Machines or replicas run one version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "Running")]
pub struct RunningVersion {
    pub version: String,
    pub count: usize,
}

/// Where the versions that a group runs were read from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VersionSource {
    Machines,
    Status,
    StaleStatus,
}

/// The status of a group whose rollouts a provider decides, by rules that are not known here.
#[derive(Hash)]
pub struct ProviderStatus {
    pub kind: String,
    pub is_stale: bool,
    /// The number of ready replicas, and the number of all replicas.
    pub replicas: Option<(u32, u32)>,
    pub conditions: Vec<String>,
}

/// How many Machines are in each phase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Progress")]
pub struct RolloutProgress {
    pub done: usize,
    pub starting: usize,
    pub draining: usize,
    pub waiting: usize,
    /// How many Machines above its replicas the group needs at the peak of the rollout.
    pub peak_extra: usize,
}

impl GroupAnalysis {
    pub fn samples(&self) -> &[Sample] {
        match &self.membership {
            Membership::Assumed { samples, .. } => samples,
            Membership::Read | Membership::NoneYet => &[],
        }
    }

    pub fn desired_machines(&self) -> Option<usize> {
        if self.is_hosted { None } else { self.desired_replicas }
    }

    pub fn count(&self, verdict: Verdict) -> usize {
        self.machines.iter().filter(|machine| machine.verdict() == verdict).count()
    }
}

impl fmt::Display for ProviderStatus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "The provider of {} decides what is replaced, and when.", self.kind)?;
        if self.is_stale {
            return f.write_str(" Its status is stale.");
        }
        match self.replicas {
            None => {}
            Some((_, 0)) => f.write_str(" It reports no replicas.")?,
            Some((ready, all)) => {
                let are = if ready == 1 || all == 1 { "is" } else { "are" };
                write!(f, " {ready} of {} {are} ready.", words::count(all as usize, "replica"))?;
            }
        }
        if !self.conditions.is_empty() {
            write!(f, " It reports {}.", self.conditions.join(", "))?;
        }
        Ok(())
    }
}

impl fmt::Display for RolloutProgress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let phases = [
            (self.done, "done"),
            (self.starting, "starting"),
            (self.draining, "draining"),
            (self.waiting, "waiting"),
        ];
        f.write_str(&words::tally(phases))
    }
}
