//! Something worth saying that is not a Machine's verdict.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::is_false;
use crate::schema::references::Reference;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub category: Category,
    pub code: Code,
    pub severity: Severity,
    /// Skew only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<ObjectName>,
    pub message: String,
    /// A command for a POSIX shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// Since when a blocker has held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// For a blocker: the Cluster, the group that it holds up, and on down to its root.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<ObjectName>,
    /// `plan` only: it holds without the change too, so `--fail-on` passes over it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub preexisting: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct ObjectName {
    pub kind: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Skew,
    Blocker,
    Stale,
    Notice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    Running,
    Desired,
}

// In runs by category, which `Code::category` relies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    ApiServerSpread,
    KubeletAhead,
    KubeletBehind,
    MinorSkipped,
    MinorDowngrade,
    KubeadmJoin,
    KubeletMismatch,
    AtSkewLimit,
    UnparsableVersion,
    NotKubernetesVersion,
    EndOfLife,
    UntestedVersion,

    Paused,
    NoClusterOwner,
    AdoptionPending,
    ForeignMachine,
    TemplateMissing,
    OwnerDeleting,
    InfrastructureNotReady,
    EndpointMissing,
    CertificatesUnavailable,
    InvalidAnnotation,
    ConnectionDown,
    EtcdUnhealthy,
    DeletionHook,
    Drain,
    VolumeDetach,
    DeletionStuck,
    InPlaceUpdate,
    MachineNotReady,
    Preflight,
    OnDelete,
    UpgradeDeferred,
    LifecycleHook,
    TopologyFailed,
    RemediationShortCircuit,
    RemediationInProgress,
    RemediationBlocked,

    StaleStatus,

    AssumedMatch,
    ControllerDisagrees,
    ScheduledRollout,
    TemplateDrift,
    RolloutLoop,
    UnhealthyFirst,
    Ownership,
    UnknownRelease,
    NotPredicted,
    Refused,
    TopologyReverts,
    UnknownField,
    Avoidable,
    Prerequisite,
    Unreadable,
}

impl Code {
    fn category(self) -> Category {
        match self {
            _ if self < Self::Paused => Category::Skew,
            _ if self < Self::StaleStatus => Category::Blocker,
            Self::StaleStatus => Category::Stale,
            _ => Category::Notice,
        }
    }

    fn usual_severity(self) -> Severity {
        match self {
            _ if self <= Self::MinorDowngrade || self == Self::Refused => Severity::Error,
            Self::NotKubernetesVersion | Self::EndOfLife | Self::UntestedVersion => Severity::Info,
            Self::ScheduledRollout | Self::UnhealthyFirst | Self::Avoidable => Severity::Info,
            _ => Severity::Warning,
        }
    }
}

impl Finding {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            category: code.category(),
            code,
            severity: code.usual_severity(),
            basis: None,
            object: None,
            message: message.into(),
            next: None,
            since: None,
            chain: Vec::new(),
            preexisting: false,
        }
    }

    pub fn about(self, object: &Reference) -> Self {
        Self { object: Some(object.into()), ..self }
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn basis(self, basis: Basis) -> Self {
        Self { basis: Some(basis), ..self }
    }

    pub fn next(self, command: String) -> Self {
        Self { next: Some(command), ..self }
    }

    pub fn since(self, since: Option<Timestamp>) -> Self {
        Self { since, ..self }
    }

    /// Whether something that the report needed could not be seen.
    pub fn is_blind_spot(&self) -> bool {
        self.code == Code::Unreadable && self.severity != Severity::Info
    }

    /// The group that a blocker holds up.
    pub fn held_group(&self) -> Option<&ObjectName> {
        self.chain.get(1)
    }
}

impl From<&Reference> for ObjectName {
    fn from(reference: &Reference) -> Self {
        Self { kind: reference.kind.kind.to_string(), name: reference.name.clone() }
    }
}

impl fmt::Display for ObjectName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)
    }
}
