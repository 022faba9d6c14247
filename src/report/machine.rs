//! What a report says of one Machine.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::Change;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Machine {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubelet_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_domain: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created: Option<Timestamp>,
    /// With `plan`, as it would be after the change. One certain reason makes it `outdated`.
    pub verdict: Verdict,
    /// With `unknown` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// What keeps the verdict unknown, or qualifies it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// `plan` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict_before: Option<Verdict>,
    /// `plan` only: the change reaches it, with an effect that cannot be known.
    #[serde(default, skip_serializing_if = "super::is_false")]
    pub not_predicted: bool,
    pub phase: Phase,
    /// When it goes, within its group. Where the controller draws lots, the earliest place it can take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<usize>,
    /// The latest place, where the controller draws lots.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest_order: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<Replacer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_place: Option<InPlace>,
    pub reasons: Vec<Arc<Reason>>,
    pub health: Health,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    UpToDate,
    Outdated,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Unreadable,
    NotExported,
    OtherProvider,
    ReleaseRange,
    NotPredicted,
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
    Updating,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Reason {
    pub code: ReasonCode,
    pub message: String,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ReasonCode {
    CertificateExpiry,
    RolloutAfter,
    Version,
    KubeadmConfig,
    BootstrapTemplate,
    InfrastructureTemplate,
    FailureDomain,
    MachineTemplate,
    OldMachineSet,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub state: HealthState,
    /// When a running timeout makes it unhealthy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The MachineHealthChecks that cover it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    /// For an unhealthy Machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remediation: Option<Remedy>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HealthState {
    Unchecked,
    Healthy,
    #[default]
    Unknown,
    NotStarted,
    Starting,
    Failing,
    Unhealthy,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Remedy {
    /// Whether anything that objects can show stands in the way.
    pub allowed: bool,
    pub message: String,
}

impl Machine {
    pub fn is_outdated(&self) -> bool {
        self.verdict == Verdict::Outdated
    }

    pub fn reason(&self, code: ReasonCode) -> Option<&Reason> {
        self.reasons.iter().map(Arc::as_ref).find(|reason| reason.code == code)
    }

    /// Whether the verdict is `verdict`, and in a plan, was not so already.
    pub fn becomes(&self, verdict: Verdict) -> bool {
        self.verdict == verdict && self.verdict_before != Some(verdict)
    }
}

impl Health {
    /// The worse state comes first, and then the earlier deadline.
    pub fn urgency(&self) -> (HealthState, Option<Reverse<Timestamp>>) {
        (self.state, self.deadline.map(Reverse))
    }
}

impl Reason {
    pub fn new(code: ReasonCode, message: impl Into<String>, changes: Vec<Change>) -> Arc<Self> {
        Arc::new(Self { code, message: message.into(), changes })
    }
}
