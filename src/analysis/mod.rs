//! What the rules conclude, as typed values. Nothing here is masked, and nothing here decides.

mod change;
mod codes;
mod cost;
mod departure;
mod finding;
mod focus;
mod forecast;
mod group;
mod health;
mod history;
mod judgement;
mod key;
mod machine;
mod needs;
mod observed;
mod outcome;
mod reason;
mod sentence;
mod state;
mod unpredicted;
mod wait;

use jiff::Timestamp;
use jiff::civil::Date;

use crate::model::ClusterId;
use crate::schema::installation::Installation;

pub use change::{Change, Only, Rendered, Via, Writer};
pub use codes::{Basis, Category, Code, Severity};
pub use cost::{Cost, Cycle, RollingLimits, Tempo, Turn};
pub use departure::{Departure, DepartureCode, Scaler};
pub use finding::{Evidence, Finding, Remark, Subject};
pub use focus::Focus;
pub use forecast::{ClusterForecast, Edit, Effect, Forecast, UpgradeStep};
pub use group::{
    GroupAnalysis, Membership, Progress, ProviderStatus, RolloutHold, Running, Sample, Source,
};
pub use health::{CheckAnalysis, Health, HealthState, Hold, Limit, Remedy, Symptom};
pub use history::{Event, Gone, GoneGroup, History, Occasion, Suggestion};
pub use judgement::{Assumption, Cause, Doubt, Judgement, Note, TakenInPlace, Verdict};
pub use key::Key;
pub use machine::{InPlace, MachineAnalysis, Phase, Place, Replacer};
pub use needs::Need;
pub use observed::{Activity, Complaint, MachineStage, NodeSystem, Observed};
pub use outcome::{Fate, Outcome, PlanKind, Totals, Unjudged};
pub use reason::{Reason, ReasonCode, TemplateContent, Trigger};
pub use sentence::{Fragment, Sentence};
pub use state::{ClusterState, Standing, StateReason};
pub use unpredicted::{Uncertainty, Unpredicted};
pub use wait::{Pending, Unfinished, Wait};

pub struct Analysis {
    pub at: Timestamp,
    pub installation: Installation,
    /// Those that belong to no Cluster.
    pub findings: Vec<Finding>,
    pub clusters: Vec<ClusterAnalysis>,
    /// What it was narrowed to.
    pub focus: Option<Focus>,
}

#[derive(Default)]
pub struct ClusterAnalysis {
    pub id: ClusterId,
    pub desired_version: Option<String>,
    /// Of the oldest minor that runs.
    pub end_of_life: Option<Date>,
    /// The first of the control plane's.
    pub certificates_expire: Option<Timestamp>,
    pub groups: Vec<GroupAnalysis>,
    pub findings: Vec<Finding>,
    /// Whether the versions are known well enough that no skew finding means no skew.
    pub is_skew_known: bool,
    /// What some codes need, and was not read.
    pub unseen: Vec<Need>,
    /// It has a gap that another read may close.
    pub may_be_seen_later: bool,
    pub health_checks: Vec<CheckAnalysis>,
    pub unfinished: Vec<Pending>,
    /// Of the whole Cluster, whatever the focus. None where no Machine was judged as it is today.
    pub standing: Option<Standing>,
}

impl ClusterAnalysis {
    /// For a Cluster that does not exist on one side of a change.
    pub fn of_nothing(id: &ClusterId) -> Self {
        Self { id: id.clone(), is_skew_known: true, ..Self::default() }
    }

    pub fn machines(&self) -> impl Iterator<Item = &MachineAnalysis> {
        self.groups.iter().flat_map(|group| &group.machines)
    }
}
