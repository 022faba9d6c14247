//! All that the rules conclude about one Machine.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::departure::Departure;
use super::health::{Health, Remedy};
use super::judgement::{Judgement, Verdict};
use super::observed::Observed;

pub struct MachineAnalysis {
    pub name: String,
    pub node: Option<String>,
    pub version: Option<String>,
    pub kubelet_version: Option<String>,
    pub failure_domain: Option<String>,
    pub created: Option<Timestamp>,
    pub certificates_expire: Option<Timestamp>,
    pub judgement: Judgement,
    pub phase: Phase,
    pub deletion_rank: Option<DeletionRank>,
    pub replaced_by: Option<ReplacedBy>,
    pub departure: Option<Departure>,
    pub in_place: Option<InPlace>,
    pub health: Health,
    /// The names of the MachineHealthChecks that cover the Machine.
    pub health_checks: Vec<String>,
    /// This is set only for an unhealthy Machine.
    pub remedy: Option<Remedy>,
    pub observed: Observed,
}

/// A Machine's position in the order in which its group deletes Machines, counted from 1. The two
/// bounds differ where the controller picks at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeletionRank {
    pub earliest: usize,
    pub latest: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// The Machine has a Node, and no rollout is known to be due for it.
    #[default]
    Done,
    Starting,
    /// The Machine is in any stage of its deletion.
    Draining,
    /// The Machine is outdated, and is not being deleted yet.
    Waiting,
    /// The Machine has no status and its Cluster is paused, as after a restore.
    Unreported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Replacer")]
pub enum ReplacedBy {
    Rollout,
    HealthCheck,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum InPlace {
    /// A runtime extension may update the Machine in place. Its answer cannot be predicted.
    Eligible,
    /// The control plane will update the Machine in place instead of replacing it.
    Due,
    Updating,
}

impl MachineAnalysis {
    pub fn verdict(&self) -> Verdict {
        self.judgement.verdict()
    }

    pub fn is_outdated(&self) -> bool {
        self.judgement.is_outdated()
    }
}

impl DeletionRank {
    pub fn exactly(rank: usize) -> Self {
        Self { earliest: rank, latest: rank }
    }

    pub fn widened_to(self, rank: usize) -> Self {
        Self { earliest: self.earliest.min(rank), latest: self.latest.max(rank) }
    }
}
