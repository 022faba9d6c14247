//! What a change would do: the analysis after it, beside what was so before.

use std::collections::HashMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::ClusterAnalysis;
use super::change::Change;
use super::finding::Finding;
use super::focus::Focus;
use super::judgement::Verdict;
use super::machine::MachineAnalysis;
use super::outcome::{Fate, Outcome, Totals};
use crate::schema::installation::Installation;
use crate::schema::references::Reference;

pub struct Forecast {
    pub at: Timestamp,
    /// What runs now.
    pub installation: Installation,
    pub totals: Totals,
    /// Those that belong to no Cluster.
    pub findings: Vec<Finding>,
    /// Of objects that no Cluster uses.
    pub edits: Vec<Edit>,
    pub clusters: Vec<ClusterForecast>,
    /// What it was narrowed to.
    pub focus: Option<Focus>,
}

#[derive(Default)]
pub struct ClusterForecast {
    /// The Cluster as it would be after the change, with its deleted groups as they were before.
    pub analysis: ClusterAnalysis,
    pub is_new: bool,
    pub is_deleted: bool,
    /// By the Machine's name.
    pub verdicts_before: HashMap<String, Verdict>,
    /// By the Machine's name.
    pub fates: HashMap<String, Fate>,
    /// One for each group.
    pub outcomes: HashMap<Reference, Outcome>,
    /// By the group that they bear on, and under None those that bear on no group.
    pub edits: HashMap<Option<Reference>, Vec<Edit>>,
    pub steps: Vec<UpgradeStep>,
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

    /// A Machine counts once for each step that replaces it.
    pub fn replacements(&self) -> usize {
        let mut replacements = 0;
        for group in &self.analysis.groups {
            let replaced = self.outcomes.get(&group.reference).map_or(0, |it| it.replaced);
            replacements += group.cost.map_or(replaced, |cost| cost.replacements);
        }
        replacements
    }

    /// Whether the change does anything to the Cluster.
    pub fn is_changed(&self) -> bool {
        self.is_new
            || !self.edits.is_empty()
            || !self.steps.is_empty()
            || self.outcomes.values().any(Outcome::is_change)
            || self.analysis.machines().any(|machine| self.becomes(machine, machine.verdict()))
    }
}
