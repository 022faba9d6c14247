//! What a change would do: the analysis after it, beside what was so before.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::change::Change;
use super::finding::Finding;
use super::group::GroupAnalysis;
use super::health::CheckAnalysis;
use super::judgement::Verdict;
use super::machine::MachineAnalysis;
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

pub struct Edit {
    pub object: Reference,
    pub change: Change,
    pub effect: Effect,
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

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    /// Machines that the change makes outdated.
    pub replaced: usize,
    pub updated_in_place: usize,
    /// Machines that the change may reach, with an effect that cannot be known.
    pub unknown: usize,
    pub added: usize,
    pub removed: usize,
    /// Machines that are outdated with or without the change.
    pub already_outdated: usize,
    /// Objects whose change the API server would refuse.
    pub refused: usize,
    /// Objects whose change it may refuse, depending on an object that was not seen or on the release.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub may_be_refused: usize,
    pub clusters_changed: usize,
    /// Manifests that match no object, as `Kind namespace/name`.
    pub new_objects: Vec<String>,
    /// Manifests of kinds that are not Cluster API's, or that belong to Clusters out of scope.
    pub skipped_objects: usize,
    /// What the prediction takes for granted, such as who applies the manifests.
    pub assumptions: Vec<String>,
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
            || !self.unpredicted.is_empty()
            || self.machines().any(|machine| self.becomes(machine, machine.verdict()))
    }
}

impl Compared {
    pub fn new(finding: Finding) -> Self {
        Self { finding, is_preexisting: false }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
