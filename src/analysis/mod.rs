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

pub use change::{Change, ClassOrigin, CosmeticChange, Via, Writer};
pub use cluster::{Analysis, ClusterAnalysis};
pub use codes::{Basis, Category, Code, Severity};
pub use cost::{Cost, ReplacementTime, RollingLimits, RolloutPace, RolloutTurn};
pub use departure::{Departure, DepartureCode, Scaler};
pub use finding::{Evidence, Finding, Key, Remark, Subject};
pub use focus::Focus;
pub use forecast::{ClusterForecast, Edit, Effect, Forecast, UpgradeStep};
pub use group::{
    GroupAnalysis, Membership, ProviderStatus, RolloutHold, RolloutProgress, RunningVersion,
    Sample, VersionSource,
};
pub use health::{
    Health, HealthCheckAnalysis, HealthState, RemediationHold, Remedy, Symptom, UnhealthyLimit,
};
pub use history::{Event, EventKind, Gone, GoneGroup, History, LikelyCause};
pub use judgement::{
    Assumption, Doubt, InPlaceSupport, Judgement, UnknownCause, Verdict, VerdictNote,
};
pub use machine::{DeletionRank, InPlace, MachineAnalysis, Phase, ReplacedBy};
pub use needs::RequiredInput;
pub use observed::{Activity, Complaint, MachineStage, NodeSystem, Observed};
pub use outcome::{Fate, GroupOutcome, OtherInput, PlanKind, Totals};
pub use reason::{Reason, ReasonCode, TemplateContent, Trigger};
pub use sentence::{Fragment, Sentence};
pub use state::{ClusterState, StateReason, StateSummary};
pub use unfinished::{Unfinished, UnfinishedItem};
pub use unpredicted::{Uncertainty, Unpredicted};
pub use wait::Wait;
