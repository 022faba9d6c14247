//! All that the rules say of one Machine.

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
    pub place: Option<Place>,
    pub replaced_by: Option<Replacer>,
    pub departure: Option<Departure>,
    pub in_place: Option<InPlace>,
    pub health: Health,
    /// The MachineHealthChecks that cover it.
    pub checks: Vec<String>,
    /// For an unhealthy Machine.
    pub remedy: Option<Remedy>,
    pub observed: Observed,
}

/// When a Machine goes, from 1 within its group. The two differ where the controller draws lots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub earliest: usize,
    pub latest: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// It has a Node, and no rollout is known to be due for it.
    #[default]
    Done,
    Starting,
    /// In any stage of its deletion.
    Draining,
    /// Outdated, and not yet being deleted.
    Waiting,
    /// Its Cluster is paused and it has no status, as after a restore.
    Unreported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Replacer {
    Rollout,
    HealthCheck,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum InPlace {
    /// A runtime extension may update it instead. Its answer cannot be predicted.
    Eligible,
    /// Its control plane updates it instead of replacing it.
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

impl Place {
    pub fn exactly(place: usize) -> Self {
        Self { earliest: place, latest: place }
    }

    pub fn widened_to(self, place: usize) -> Self {
        Self { earliest: self.earliest.min(place), latest: self.latest.max(place) }
    }
}
