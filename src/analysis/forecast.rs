//! What a change would do: the analysis after it, beside what was so before.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::change::Change;
use super::finding::Finding;
use super::focus::Focus;
use super::group::GroupAnalysis;
use super::health::CheckAnalysis;
use super::judgement::Verdict;
use super::machine::MachineAnalysis;
use super::outcome::{Outcome, Totals};
use crate::model::ClusterId;
use crate::schema::installation::Installation;
use crate::schema::references::Reference;

pub struct Forecast {
    pub at: Timestamp,
    /// What runs now.
    pub installation: Installation,
    pub totals: Totals,
    /// Those that belong to no Cluster.
    pub findings: Vec<Compared>,
    /// Of objects that no Cluster uses.
    pub edits: Vec<Edit>,
    pub clusters: Vec<ClusterForecast>,
    /// What it was narrowed to.
    pub focus: Option<Focus>,
}

pub struct ClusterForecast {
    pub id: ClusterId,
    pub desired_version: Option<String>,
    /// As they would be after the change.
    pub groups: Vec<GroupAnalysis>,
    pub is_skew_known: bool,
    pub health_checks: Vec<CheckAnalysis>,
    /// By the Machine's name.
    pub verdicts_before: HashMap<String, Verdict>,
    /// The Machines that the change reaches, with an effect that cannot be known.
    pub unpredicted: HashSet<String>,
    /// For each of `groups`.
    pub outcomes: HashMap<Reference, Outcome>,
    pub findings: Vec<Compared>,
    /// Under None, those that reach no group.
    pub edits: HashMap<Option<Reference>, Vec<Edit>>,
    pub steps: Vec<UpgradeStep>,
}

pub struct Compared {
    pub finding: Finding,
    /// It holds without the change too, and the change makes it no worse.
    pub is_preexisting: bool,
}

#[derive(Clone)]
pub struct Edit {
    pub object: Reference,
    pub change: Change,
    pub effect: Effect,
    /// That of the manifest.
    pub file: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Replace,
    InPlace,
    FutureOnly,
    Scale,
    Refused,
    NotPredicted,
    Delete,
}

#[derive(Clone)]
pub struct UpgradeStep {
    /// None where the step is to upgrade Cluster API.
    pub group: Option<Reference>,
    pub version: String,
    /// None where the provider decides.
    pub machines: Option<usize>,
    pub notes: Vec<&'static str>,
}

impl ClusterForecast {
    pub fn machines(&self) -> impl Iterator<Item = &MachineAnalysis> {
        self.groups.iter().flat_map(|group| &group.machines)
    }

    /// Whether the Machine has `verdict` after the change, and did not have it before.
    pub fn becomes(&self, machine: &MachineAnalysis, verdict: Verdict) -> bool {
        machine.verdict() == verdict && self.verdicts_before.get(&machine.name) != Some(&verdict)
    }

    /// Whether a plan has anything to say of the Cluster.
    pub fn is_changed(&self) -> bool {
        !self.edits.is_empty()
            || !self.steps.is_empty()
            || self.outcomes.values().any(Outcome::is_change)
            || self.machines().any(|machine| self.becomes(machine, machine.verdict()))
    }
}

impl Compared {
    pub fn new(finding: Finding) -> Self {
        Self { finding, is_preexisting: false }
    }
}
