//! What MachineHealthChecks find, and what then becomes of an unhealthy Machine.

use std::cmp::Reverse;
use std::fmt;
use std::ops::RangeInclusive;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::GitOpsOwner;
use crate::schema::keys;
use crate::schema::references::Reference;
use crate::schema::release::Releases;
use crate::schema::units::IntOrPercent;
use crate::store::Gap;
use crate::words;

/// How one Machine fares under the MachineHealthChecks that cover it.
#[derive(Clone, Debug, Default)]
pub struct Health {
    pub state: HealthState,
    /// When a timeout that is running will make the Machine unhealthy.
    pub deadline: Option<Timestamp>,
    pub symptom: Option<Symptom>,
}

/// The states are listed from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, JsonSchema)]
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

/// Why a Machine is in its [`HealthState`].
#[derive(Clone, Debug)]
pub enum Symptom {
    /// The annotation with this key exempts the Machine from remediation.
    Exempted(&'static str),
    ChecksUnseen(Gap),
    MachineUnreadable,
    ReleasesDisagree(Releases),
    ClusterConditionsUnknown,
    AwaitsControlPlane,
    AwaitsInfrastructure,
    Deleting,
    RemediateAnnotation,
    TerminalFailure(String),
    NodeDeleted,
    /// What a health check wrote on the Machine.
    Reported(String),
    /// A condition of the Node or of the Machine has a status that the check lists as unhealthy.
    Condition {
        is_of_node: bool,
        name: String,
        status: String,
        lasting: Option<SignedDuration>,
        timeout: SignedDuration,
    },
    NodeUnseen(String),
    /// The Machine's summary of its Node names an unhealthy condition, but not since when.
    NodeSummary(String),
    NoNode {
        timeout: SignedDuration,
        /// When the startup timeout began to run.
        start: Option<Timestamp>,
        /// What started the timeout.
        event: &'static str,
    },
    NoNodeAndNoTimeout,
}

/// What becomes of an unhealthy Machine.
#[derive(Clone, Debug)]
pub enum Remedy {
    ReplacedBy(Reference),
    Held(RemediationHold),
}

/// Why an unhealthy Machine is not deleted now.
#[derive(Clone, Debug)]
pub enum RemediationHold {
    CheckPaused(Reference),
    ShortCircuit(Reference, HealthCheckAnalysis),
    /// The check hands the Machine to this external remediation template.
    External(Reference),
    OwnerUnseen,
    /// This object is paused. It is the Machine's owner or its Cluster.
    OwnerPaused(Reference),
    OwnerNeverRemediates,
    ProviderDecides,
    /// The Machine with this name is remediated first.
    Queued(String),
    /// An earlier remediation is still marked as in progress, of this Machine if that is known.
    InProgress(Option<String>),
    /// The control plane waits for the topology to pass this version on.
    TopologyVersion(String),
    RetryPeriod {
        replaced: String,
        elapsed: SignedDuration,
        seconds: u32,
    },
    MaxRetry(u32, Option<GitOpsOwner>),
    OnlyMachine,
    Provisioning(String),
    Deleting(String),
    Quorum {
        healthy: usize,
        members: usize,
        needed: usize,
    },
    NoOtherHealthyMachine,
    NoEtcdLeader,
    ExternalEtcd,
    /// The controller refuses, and this is its own message.
    Refused(String),
    OldSet,
    OldSetOnDelete,
    MaxInFlight(IntOrPercent),
    Preflight {
        why: String,
        passes_in_time: bool,
    },
}

/// How many Machines one MachineHealthCheck counts as not healthy, and whether it still remediates.
#[derive(Clone, Debug)]
pub struct HealthCheckAnalysis {
    pub name: String,
    pub targets: usize,
    pub not_healthy: usize,
    pub limit: UnhealthyLimit,
    /// This is None where the objects do not show it.
    pub is_remediation_allowed: Option<bool>,
}

/// How many of a check's Machines may be not healthy before it stops remediating.
#[derive(Clone, Debug, Hash)]
pub enum UnhealthyLimit {
    None,
    Range(usize, usize),
    AtMost(IntOrPercent),
}

impl Health {
    pub fn new(state: HealthState, symptom: Symptom) -> Self {
        Self { state, deadline: None, symptom: Some(symptom) }
    }

    /// Returns a key that is greater for a worse state, and then for an earlier deadline.
    pub fn urgency(&self) -> (u8, Option<Reverse<Timestamp>>) {
        (self.state.rank(), self.deadline.map(Reverse))
    }
}

impl HealthState {
    /// Orders states. The worst has the highest rank.
    pub fn rank(self) -> u8 {
        match self {
            Self::Unchecked => 0,
            Self::Healthy => 1,
            Self::Unknown => 2,
            Self::NotStarted => 3,
            Self::Starting => 4,
            Self::Failing => 5,
            Self::Unhealthy => 6,
        }
    }
}

impl RemediationHold {
    /// Whether waiting will not get the owner past this. The holds that come from the health check
    /// itself do not count, since they have findings of their own.
    pub fn is_stuck(&self) -> bool {
        match self {
            Self::TopologyVersion(_)
            | Self::MaxRetry(..)
            | Self::OnlyMachine
            | Self::Quorum { .. }
            | Self::NoOtherHealthyMachine
            | Self::NoEtcdLeader
            | Self::ExternalEtcd
            | Self::Refused(_) => true,
            Self::Preflight { passes_in_time, .. } => !passes_in_time,
            Self::CheckPaused(_)
            | Self::ShortCircuit(..)
            | Self::External(_)
            | Self::OwnerUnseen
            | Self::OwnerPaused(_)
            | Self::OwnerNeverRemediates
            | Self::ProviderDecides
            | Self::Queued(_)
            | Self::InProgress(_)
            | Self::RetryPeriod { .. }
            | Self::Provisioning(_)
            | Self::Deleting(_)
            | Self::OldSet
            | Self::OldSetOnDelete
            | Self::MaxInFlight(_) => false,
        }
    }
}

impl UnhealthyLimit {
    pub fn allows(&self, targets: usize) -> RangeInclusive<usize> {
        match self {
            Self::None => 0..=targets,
            Self::Range(min, max) => *min..=*max,
            Self::AtMost(amount) => 0..=amount.rounded_down(targets),
        }
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const NOT_STARTED: &str = "the timeout has not started: it waits for";
        match self {
            Self::Exempted(key) => write!(f, "the annotation {key} exempts it"),
            Self::ChecksUnseen(gap) => gap.fmt(f),
            Self::MachineUnreadable => f.write_str("the Machine cannot be read"),
            Self::ReleasesDisagree(releases) => {
                write!(f, "the releases {releases} disagree: name yours with --capi-version")
            }
            Self::ClusterConditionsUnknown => f.write_str(
                "the Cluster's conditions, which start the health check's timeout, are not known",
            ),
            Self::AwaitsControlPlane => {
                write!(f, "{NOT_STARTED} the control plane to be initialised")
            }
            Self::AwaitsInfrastructure => {
                write!(f, "{NOT_STARTED} the Cluster's infrastructure to be ready")
            }
            Self::Deleting => f.write_str("it is being deleted"),
            Self::RemediateAnnotation => {
                write!(f, "it has the annotation {}", keys::REMEDIATE_MACHINE)
            }
            Self::TerminalFailure(failure) => write!(f, "it has failed: {failure}"),
            Self::NodeDeleted => f.write_str("its Node was deleted"),
            Self::Reported(message) => f.write_str(message),
            Self::Condition { is_of_node, name, status, lasting, timeout } => {
                let whose = if *is_of_node { "its Node's" } else { "its" };
                let (lasting, timeout) = (words::lasting(*lasting), words::span(*timeout));
                write!(
                    f,
                    "{whose} condition {name} has been {status}{lasting}, and the timeout is \
                     {timeout}"
                )
            }
            Self::NodeUnseen(message) if message.is_empty() => {
                f.write_str("its Node cannot be seen")
            }
            Self::NodeUnseen(message) => write!(f, "its Node cannot be seen: {message}"),
            Self::NodeSummary(message) => {
                write!(f, "its Node reports {message}, but not since when")
            }
            Self::NoNode { timeout, start, event } => {
                let when = start.map(|start| format!(" at {start}")).unwrap_or_default();
                write!(
                    f,
                    "it has no Node; the startup timeout of {} began{when}, when {event}",
                    words::span(*timeout)
                )
            }
            Self::NoNodeAndNoTimeout => {
                f.write_str("it has no Node yet, and the startup timeout is switched off")
            }
        }
    }
}

impl fmt::Display for RemediationHold {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CheckPaused(paused) | Self::OwnerPaused(paused) => {
                write!(f, "{paused} is paused")
            }
            Self::ShortCircuit(check, count) => write!(f, "{check} is short-circuited: {count}"),
            Self::External(template) => {
                write!(f, "it is left to {template}, and its owner does not delete it")
            }
            Self::OwnerUnseen => f.write_str("its owner could not be read"),
            Self::OwnerNeverRemediates => f.write_str(
                "it is marked for remediation, but its kind of owner never replaces a Machine",
            ),
            Self::ProviderDecides => f.write_str("its control plane provider decides"),
            Self::Queued(first) => {
                write!(f, "one Machine is remediated at a time, and {first} comes first")
            }
            Self::InProgress(None) => f.write_str("the remediation is still marked as in progress"),
            Self::InProgress(Some(machine)) => {
                write!(f, "the remediation of {machine} is still marked as in progress")
            }
            Self::TopologyVersion(version) => {
                write!(f, "the control plane first waits for the topology to pass {version} on")
            }
            Self::RetryPeriod { replaced, elapsed, seconds } => {
                let elapsed = words::span(*elapsed);
                write!(
                    f,
                    "it replaced {replaced} {elapsed} ago, and retries are {seconds} seconds apart"
                )
            }
            Self::MaxRetry(most, owner) => {
                write!(f, "its replacements have failed too often (maxRetry is {most})")?;
                if let Some(owner) = owner {
                    write!(f, ". {}", owner.warning())?;
                }
                Ok(())
            }
            Self::OnlyMachine => f.write_str("it is the only control plane Machine"),
            Self::Provisioning(other) => write!(f, "{other} has to get its Node first"),
            Self::Deleting(other) => write!(f, "{other} has to be gone first"),
            Self::Quorum { healthy, members, needed } => write!(
                f,
                "etcd would lose quorum, with {healthy} of {members} members healthy where \
                 {needed} are needed (counted from Machines)"
            ),
            Self::NoOtherHealthyMachine => {
                f.write_str("no other control plane Machine has all its Pods healthy")
            }
            Self::NoEtcdLeader => f.write_str(
                "no control plane Machine passes its health check, so none can become etcd's \
                 leader",
            ),
            Self::ExternalEtcd => f.write_str(
                "the controller waits for a list of etcd's members, which it never has with \
                 external etcd",
            ),
            Self::Refused(why) | Self::Preflight { why, .. } => f.write_str(why),
            Self::OldSet => f.write_str("its MachineSet is old, so it is left to the rollout"),
            Self::OldSetOnDelete => f.write_str(
                "its MachineSet is old, so under OnDelete it stays until someone deletes it",
            ),
            Self::MaxInFlight(most) => {
                write!(f, "the limit on remediations at a time is reached (maxInFlight is {most})")
            }
        }
    }
}

/// Shows the count beside the limit, with the arithmetic of a percentage.
impl fmt::Display for HealthCheckAnalysis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (total, most) = (self.targets, *self.limit.allows(self.targets).end());
        if total == 0 {
            return f.write_str("it covers no Machine");
        }
        match self.not_healthy {
            // Some Machines may be of unknown health, so they are not all called healthy.
            0 => f.write_str("no Machine counts as unhealthy; ")?,
            count => {
                // The count includes Machines that are only starting or being deleted.
                let machines = words::count(total, "Machine");
                let counts = words::agree(count, "counts", "count");
                write!(f, "{count} of {machines} {counts} as unhealthy; ")?;
            }
        }
        match &self.limit {
            UnhealthyLimit::None => f.write_str("the check has no limit"),
            UnhealthyLimit::Range(min, max) => {
                write!(f, "it remediates only while {min} to {max} count as unhealthy")
            }
            UnhealthyLimit::AtMost(amount) => match amount.percent() {
                Some(percent) if (percent as usize * total).is_multiple_of(100) => {
                    write!(f, "the limit is {amount} of {total}, which is {most}")
                }
                Some(_) => write!(f, "the limit of {amount} of {total} rounds down to {most}"),
                None => write!(f, "the limit is {most}"),
            },
        }?;
        if most == 0 {
            f.write_str(", so nothing is ever remediated")?;
        }
        Ok(())
    }
}
