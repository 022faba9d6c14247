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

#[derive(Clone, Debug, Default)]
pub struct Health {
    pub state: HealthState,
    /// When a running timeout makes it unhealthy.
    pub deadline: Option<Timestamp>,
    pub symptom: Option<Symptom>,
}

/// From best to worst.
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

/// The grounds for a state.
#[derive(Clone, Debug)]
pub enum Symptom {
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
    /// A listed condition of the Node or of the Machine has the listed status.
    Condition {
        is_nodes: bool,
        name: String,
        status: String,
        lasting: Option<SignedDuration>,
        timeout: SignedDuration,
    },
    NodeUnseen(String),
    /// The Machine's summary names a listed condition of its Node, and no time.
    NodeSummary(String),
    NoNode {
        timeout: SignedDuration,
        start: Option<Timestamp>,
        event: &'static str,
    },
    NoNodeAndNoTimeout,
}

#[derive(Clone, Debug)]
pub enum Remedy {
    ReplacedBy(Reference),
    Held(Hold),
}

/// Why an unhealthy Machine is not deleted now.
#[derive(Clone, Debug)]
pub enum Hold {
    CheckPaused(Reference),
    ShortCircuit(Reference, CheckAnalysis),
    External(Reference),
    OwnerUnseen,
    /// The owner, or its Cluster.
    OwnerPaused(Reference),
    OwnerNeverRemediates,
    ProviderDecides,
    /// Another Machine comes first.
    Queued(String),
    InProgress(Option<String>),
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
    NoSoundMachine,
    NoEtcdLeader,
    ExternalEtcd,
    /// In the controller's own words.
    Refused(String),
    OldSet,
    OldSetOnDelete,
    MaxInFlight(IntOrPercent),
    Preflight {
        why: String,
        passes_in_time: bool,
    },
}

/// One MachineHealthCheck's count.
#[derive(Clone, Debug)]
pub struct CheckAnalysis {
    pub name: String,
    pub targets: usize,
    pub not_healthy: usize,
    pub limit: Limit,
    /// None where that cannot be known.
    pub is_remediation_allowed: Option<bool>,
}

/// How many of a check's Machines may be not healthy while it remediates.
#[derive(Clone, Debug, Hash)]
pub enum Limit {
    None,
    Range(usize, usize),
    AtMost(IntOrPercent),
}

impl Health {
    pub fn new(state: HealthState, symptom: Symptom) -> Self {
        Self { state, deadline: None, symptom: Some(symptom) }
    }

    /// The worse state is the greater, and then the earlier deadline.
    pub fn urgency(&self) -> (u8, Option<Reverse<Timestamp>>) {
        (self.state.rank(), self.deadline.map(Reverse))
    }
}

impl HealthState {
    /// The worst is highest.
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

impl Hold {
    /// Whether the owner will not get past it by waiting. A check's own holds have their own
    /// findings.
    pub fn is_stuck(&self) -> bool {
        match self {
            Self::TopologyVersion(_)
            | Self::MaxRetry(..)
            | Self::OnlyMachine
            | Self::Quorum { .. }
            | Self::NoSoundMachine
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

impl Limit {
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
        const NOT_STARTED: &str = "the clock has not started: it waits for";
        match self {
            Self::Exempted(key) => write!(f, "the annotation {key} exempts it"),
            Self::ChecksUnseen(gap) => gap.fmt(f),
            Self::MachineUnreadable => f.write_str("the Machine cannot be read"),
            Self::ReleasesDisagree(releases) => {
                write!(f, "the releases {releases} disagree: name yours with --capi-version")
            }
            Self::ClusterConditionsUnknown => {
                f.write_str("the Cluster's conditions, which start the clock, are not known")
            }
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
            Self::Reported(said) => f.write_str(said),
            Self::Condition { is_nodes, name, status, lasting, timeout } => {
                let whose = if *is_nodes { "its Node's" } else { "its" };
                let (lasting, timeout) = (words::lasting(*lasting), words::span(*timeout));
                write!(
                    f,
                    "{whose} condition {name} has been {status}{lasting}, and {timeout} is allowed"
                )
            }
            Self::NodeUnseen(said) => write!(f, "its Node cannot be seen: {said}"),
            Self::NodeSummary(said) => {
                write!(f, "its Node reports {said}; since when is not recorded")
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

impl fmt::Display for Hold {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CheckPaused(check) => write!(f, "{check} is paused"),
            Self::ShortCircuit(check, count) => write!(f, "{check} is short-circuited: {count}"),
            Self::External(template) => write!(f, "it is left to {template}, and its owner does not delete it"),
            Self::OwnerUnseen => f.write_str("its owner could not be read"),
            Self::OwnerPaused(paused) => write!(f, "{paused} is paused"),
            Self::OwnerNeverRemediates => f.write_str("it is marked, but no owner of its kind replaces a Machine"),
            Self::ProviderDecides => f.write_str("its control plane provider decides"),
            Self::Queued(first) => write!(f, "one Machine is remediated at a time, and {first} comes first"),
            Self::InProgress(None) => f.write_str("the remediation is still marked as in progress"),
            Self::InProgress(Some(machine)) => write!(f, "the remediation of {machine} is still marked as in progress"),
            Self::TopologyVersion(it) => write!(f, "the control plane first waits for the topology to pass {it} on"),
            Self::RetryPeriod { replaced, elapsed, seconds } => {
                write!(
                    f,
                    "it replaced {replaced} {} ago, and retries are {seconds} seconds apart",
                    words::span(*elapsed)
                )
            }
            Self::MaxRetry(most, owner) => {
                write!(f, "its replacements have failed too often (maxRetry is {most})")?;
                owner.iter().try_for_each(|owner| write!(f, ". {}", owner.warning()))
            }
            Self::OnlyMachine => f.write_str("it is the only control plane Machine"),
            Self::Provisioning(other) => write!(f, "{other} has to get its Node first"),
            Self::Deleting(other) => write!(f, "{other} has to be gone first"),
            Self::Quorum { healthy, members, needed } => write!(
                f,
                "etcd would lose quorum, with {healthy} of {members} members healthy where {needed} are needed \
                 (counted from Machines)"
            ),
            Self::NoSoundMachine => f.write_str("no other control plane Machine has all its Pods healthy"),
            Self::NoEtcdLeader => {
                f.write_str("no control plane Machine passes its health check, so none may lead etcd")
            }
            Self::ExternalEtcd => {
                f.write_str("the controller waits for a list of etcd's members, which it never has with external etcd")
            }
            Self::Refused(why) | Self::Preflight { why, .. } => f.write_str(why),
            Self::OldSet => f.write_str("its MachineSet is old, so it is left to the rollout"),
            Self::OldSetOnDelete => {
                f.write_str("its MachineSet is old, so under OnDelete it stays until someone deletes it")
            }
            Self::MaxInFlight(most) => write!(f, "as many remediations run as maxInFlight allows ({most})"),
        }
    }
}

/// The arithmetic.
impl fmt::Display for CheckAnalysis {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (total, most) = (self.targets, *self.limit.allows(self.targets).end());
        write!(f, "{} of {} not healthy; ", self.not_healthy, words::count(total, "Machine"))?;
        match &self.limit {
            Limit::None => f.write_str("it has no limit"),
            Limit::Range(min, max) => write!(f, "it remediates while that is from {min} to {max}"),
            Limit::AtMost(amount) => match amount
                .percent()
                .map(|it| (it as usize * total).is_multiple_of(100))
            {
                Some(true) => write!(f, "the limit is {amount} of {total}, which is {most}"),
                Some(false) => write!(f, "the limit of {amount} of {total} rounds down to {most}"),
                None => write!(f, "the limit is {most}"),
            },
        }?;
        if most == 0 && total > 0 { f.write_str(", so nothing is ever remediated") } else { Ok(()) }
    }
}
