//! What a change would do: the analysis after the change, and how it differs from the one before.

use std::collections::HashMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::change::Change;
use super::cluster::ClusterAnalysis;
use super::finding::Finding;
use super::focus::Focus;
use super::judgement::Verdict;
use super::machine::MachineAnalysis;
use super::outcome::{Fate, GroupOutcome, Totals};
use crate::schema::installation::Installation;
use crate::schema::references::Reference;

pub struct Forecast {
    pub at: Timestamp,
    /// The controllers that run before the change.
    pub installation: Installation,
    pub totals: Totals,
    /// The findings that belong to no Cluster.
    pub findings: Vec<Finding>,
    /// The edits of objects that no Cluster uses.
    pub edits: Vec<Edit>,
    pub clusters: Vec<ClusterForecast>,
    /// The group or Machine that the forecast was narrowed to.
    pub focus: Option<Focus>,
}

#[derive(Default)]
pub struct ClusterForecast {
    /// The Cluster as it would be after the change, with its deleted groups as they were before.
    pub analysis: ClusterAnalysis,
    pub is_new: bool,
    pub is_deleted: bool,
    /// Each Machine's verdict before the change, by its name.
    pub verdicts_before: HashMap<String, Verdict>,
    /// What the change does to each Machine, by its name.
    pub fates: HashMap<String, Fate>,
    /// What the change does to each group.
    pub outcomes: HashMap<Reference, GroupOutcome>,
    /// The edits that affect each group. Those that affect no group are under None.
    pub edits: HashMap<Option<Reference>, Vec<Edit>>,
    pub steps: Vec<UpgradeStep>,
}

/// One field that a plan changes, and what that does to Machines.
#[derive(Clone)]
pub struct Edit {
    pub object: Reference,
    pub change: Change,
    pub effect: Effect,
    /// The file that holds the manifest.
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

/// One step of the upgrade path that `plan --to-version` gives.
#[derive(Clone)]
pub struct UpgradeStep {
    /// The group to upgrade. It is None where the step upgrades Cluster API itself.
    pub group: Option<Reference>,
    pub version: String,
    /// How many Machines the step replaces. It is None where a provider decides.
    pub machines: Option<usize>,
    pub notes: Vec<&'static str>,
}

impl ClusterForecast {
    pub fn new(analysis: ClusterAnalysis) -> Self {
        Self { analysis, ..Self::default() }
    }

    pub fn fate(&self, machine: &MachineAnalysis) -> Fate {
        self.fates.get(&machine.name).copied().unwrap_or(Fate::Unchanged)
    }

    /// Whether the Machine has `verdict` after the change, and did not have it before.
    pub fn becomes(&self, machine: &MachineAnalysis, verdict: Verdict) -> bool {
        machine.verdict() == verdict && self.verdicts_before.get(&machine.name) != Some(&verdict)
    }

    /// Counts the replacements. A Machine counts once for each step that replaces it.
    pub fn replacements(&self) -> usize {
        let mut replacements = 0;
        for group in &self.analysis.groups {
            let replaced =
                self.outcomes.get(&group.reference).map_or(0, |outcome| outcome.replaced);
            replacements += group.cost.map_or(replaced, |cost| cost.replacements);
        }
        replacements
    }

    /// Whether the change does anything to the Cluster.
    pub fn is_changed(&self) -> bool {
        self.is_new
            || !self.edits.is_empty()
            || !self.steps.is_empty()
            || self.outcomes.values().any(GroupOutcome::is_change)
            || self.analysis.machines().any(|machine| self.becomes(machine, machine.verdict()))
    }
}
