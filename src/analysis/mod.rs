//! What the rules conclude, as typed values. Nothing here is masked, and nothing here decides.

mod change;
mod cluster;
mod codes;
mod cost;
mod departure;
mod estimate;
mod finding;
mod focus;
mod forecast;
mod group;
mod health;
mod history;
mod judgement;
mod machine;
mod narrowing;
mod needs;
mod observed;
mod outcome;
mod reason;
mod sentence;
mod state;
mod unfinished;
mod unpredicted;
mod wait;

pub use change::{Change, Only, Rendered, Via, Writer};
pub use cluster::{Analysis, ClusterAnalysis};
pub use codes::{Basis, Category, Code, Severity};
pub use cost::{Cost, Cycle, RollingLimits, Tempo, Turn};
pub use departure::{Departure, DepartureCode, Scaler};
pub use finding::{Evidence, Finding, Key, Remark, Subject};
pub use focus::Focus;
pub use forecast::{ClusterForecast, Edit, Effect, Forecast, UpgradeStep};
pub use group::{
    GroupAnalysis, Membership, Progress, ProviderStatus, RolloutHold, Running, Sample, Source,
};
pub use health::{CheckAnalysis, Health, HealthState, Hold, Limit, Remedy, Symptom};
pub use history::{Event, Gone, GoneGroup, History, Occasion, Suggestion};
pub use judgement::{Assumption, Cause, Doubt, Judgement, Note, TakenInPlace, Verdict};
pub use machine::{InPlace, MachineAnalysis, Phase, Place, Replacer};
pub use needs::Need;
pub use observed::{Activity, Complaint, MachineStage, NodeSystem, Observed};
pub use outcome::{Fate, OtherInput, Outcome, PlanKind, Totals};
pub use reason::{Reason, ReasonCode, TemplateContent, Trigger};
pub use sentence::{Fragment, Sentence};
pub use state::{ClusterState, Standing, StateReason};
pub use unfinished::{Pending, Unfinished};
pub use unpredicted::{Uncertainty, Unpredicted};
pub use wait::Wait;
