//! A Cluster's state in one word, and the reason for it in a few.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use super::codes::Code;
use super::finding::{Finding, Subject};
use super::unfinished::UnfinishedItem;
use crate::schema::references::Reference;
use crate::words;

/// A Cluster is in the first of these states that applies to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ClusterState {
    Deleting,
    Unreachable,
    Blocked,
    Paused,
    Unhealthy,
    Rolling,
    Unknown,
    Healthy,
}

pub struct StateSummary {
    pub state: ClusterState,
    /// This is None where the objects do not show when the state began.
    pub since: Option<Timestamp>,
    /// This is None for a healthy Cluster.
    pub reason: Option<StateReason>,
}

pub enum StateReason {
    Finding(Box<Finding>),
    /// This field or annotation pauses the Cluster.
    PausedBy(&'static str),
    UnhealthyMachine(Reference),
    CertificatesExpireIn(SignedDuration),
    Replacing(usize),
    Unfinished(Box<UnfinishedItem>),
    ControllerDown(String),
    UnknownVerdict(Reference),
    /// Some of the Cluster's objects could not be read.
    Gap,
}

impl ClusterState {
    pub const ALL: [Self; 8] = [
        Self::Deleting,
        Self::Unreachable,
        Self::Blocked,
        Self::Paused,
        Self::Unhealthy,
        Self::Rolling,
        Self::Unknown,
        Self::Healthy,
    ];
}

/// Each text is short enough for a row of a table. The findings have the whole sentences.
impl fmt::Display for StateReason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Finding(finding) => write_headline(f, finding),
            Self::PausedBy(how) => write!(f, "{how} stops every controller"),
            Self::UnhealthyMachine(group) => write!(f, "a Machine is unhealthy in {}", group.name),
            Self::CertificatesExpireIn(left) if left.is_positive() => {
                write!(f, "certificates expire in {}", words::span(*left))
            }
            Self::CertificatesExpireIn(_) => f.write_str("certificates have expired"),
            Self::Replacing(count) => write!(f, "{} outdated", words::count(*count, "Machine")),
            Self::Unfinished(pending) => pending.fmt(f),
            Self::ControllerDown(provider) => write!(f, "the {provider} controller is down"),
            Self::UnknownVerdict(group) => {
                write!(f, "the verdict on {} is unknown", group.name)
            }
            Self::Gap => f.write_str("some of its objects could not be read"),
        }
    }
}

fn write_headline(f: &mut fmt::Formatter, finding: &Finding) -> fmt::Result {
    let culprit = finding.below.last().or(finding.object.as_ref());
    let culprit = culprit.map_or("an object", |object| &object.kind.kind);
    match finding.code {
        Code::Deleting => return f.write_str("its deletion has not finished"),
        Code::Unreachable => return f.write_str("its API server does not answer"),
        Code::InfrastructureNotReady => return write!(f, "its {culprit} is not provisioned"),
        Code::Failing => write!(f, "{culprit} reports a failure")?,
        Code::NotReady => match &finding.subject {
            Subject::Machines { names, .. } if names.len() > 1 => {
                write!(f, "{} Nodes are not ready", names.len())?;
            }
            _ => f.write_str("a Node is not ready")?,
        },
        code => match headline(code) {
            Some(headline) => f.write_str(headline)?,
            None => f.write_str(&words::phrase(code))?,
        },
    }
    match finding.subject.group() {
        Some(group) => write!(f, " in {}", group.name),
        None => Ok(()),
    }
}

/// Returns None where the code itself says enough, as `template-missing` does.
fn headline(code: Code) -> Option<&'static str> {
    Some(match code {
        Code::ApiServerSpread => "API servers are too many minors apart",
        Code::KubeletAhead => "kubelets are newer than the API server",
        Code::KubeletBehind => "kubelets are too old for the API server",
        Code::MinorSkipped => "an upgrade skips a minor",
        Code::MinorDowngrade => "the version was lowered by a minor",
        Code::Paused => "a pause holds up work",
        Code::ConnectionDown => "the API server does not answer",
        Code::DeletionHook => "a deletion waits for a hook",
        Code::Drain => "a drain is stuck",
        Code::VolumeDetach => "volumes do not detach",
        Code::DeletionStuck => "a deletion is stuck",
        Code::InPlaceUpdate => "an in-place update is stuck",
        Code::MachineNotReady => "a Machine does not become ready",
        Code::Preflight => "a preflight check fails",
        Code::OnDelete => "OnDelete keeps old Machines",
        Code::LifecycleHook => "a lifecycle hook holds the upgrade",
        Code::RemediationShortCircuit => "too many Machines are unhealthy to remediate",
        Code::RemediationInProgress => "a remediation does not end",
        Code::RemediationBlocked => "an unhealthy Machine cannot be replaced",
        Code::StartupLoop => "new Machines keep failing",
        Code::NoRoom => "no free host or address",
        Code::FlagRemoved => "the new version rejects a flag",
        Code::DrainWillBlock => "a disruption budget holds a drain",
        Code::Stalled => "no progress",
        _ => return None,
    })
}
