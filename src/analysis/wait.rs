//! What a group waits for before it can start, and what stands between a Cluster and "finished".

use std::fmt;

use super::finding::Subject;
use crate::schema::references::Reference;
use crate::schema::version::Minor;
use crate::words::{self, Listed};

/// Its words continue "it waits for".
#[derive(Clone, Debug)]
pub enum Wait {
    Unpausing,
    TopologyRecovery,
    HookAnnotation(String),
    /// With what the Cluster's condition says of it.
    Hook(String),
    Deferral {
        annotation: &'static str,
        entry: String,
    },
    /// Nothing holds the version back.
    TopologyController,
    /// The control plane waits for its own rollout to this version.
    EarlierUpgrade(String),
    ChainStep(String),
    NextChainStep(Minor),
    Workers(Listed<Reference>),
    /// Workers wait for the control plane.
    ControlPlane,
    ControlPlaneAtStep(String),
    Concurrency {
        ahead: Listed<Reference>,
        limit: usize,
    },
    /// A MachineSet's preflight check, with or without a topology.
    StableControlPlane,
    /// The Machines of the role that a distribution upgrades before this group's.
    Tier(&'static str),
}

#[derive(Clone)]
pub struct Pending {
    pub subject: Subject,
    pub what: Unfinished,
}

#[derive(Clone)]
pub enum Unfinished {
    ClusterDeleting,
    /// With the condition that says so.
    ClusterNotAvailable(String),
    ClusterStale,
    /// With the Cluster's condition.
    TopologyNotReconciled(String),
    TopologyUnobserved,
    ObjectsUnseen,

    OwnerUnseen,
    GroupDeleting,
    LoneMachineNotReady,
    Outdated(usize),
    Waits(Wait),
    Stale,
    Replicas {
        ready: usize,
        present: usize,
        desired: usize,
    },
    MachineUpdating(String),
    CalledOutdated(String),
    StatusRuns(String),
    StatusRollingOut,
    /// A failure, or the condition that tells of an update.
    StatusSays(String),
    SpecNotApplied,
    StatusWithoutVersion,
    StatusNotReady,
    /// Nothing but `status.ready` speaks for it.
    StatusOnlyReady,

    /// Of the one Machine that was asked about.
    Machine(String, MachineWork),
}

/// What a Machine has yet to go through.
#[derive(Clone, Copy, Hash)]
pub enum MachineWork {
    Startup,
    InPlaceUpdate,
    Replacement,
    Recovery,
    Deletion,
}

impl Unfinished {
    /// Whether something is known to be left to do. Otherwise it is only not known to be done.
    pub fn is_work(&self) -> bool {
        !matches!(
            self,
            Self::ClusterStale
                | Self::TopologyUnobserved
                | Self::ObjectsUnseen
                | Self::OwnerUnseen
                | Self::Stale
                | Self::StatusWithoutVersion
                | Self::StatusOnlyReady
        )
    }
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unpausing => f.write_str("the Cluster to be unpaused"),
            Self::TopologyRecovery => f.write_str("the topology to reconcile again"),
            Self::HookAnnotation(key) => write!(f, "the lifecycle hook annotation {key}"),
            Self::Hook(said) => write!(f, "a lifecycle hook ({said})"),
            Self::Deferral { annotation, entry } => {
                write!(
                    f,
                    "the annotation {annotation} to be removed from the topology's entry {entry}"
                )
            }
            Self::TopologyController => f.write_str("the topology controller to pass it on"),
            Self::EarlierUpgrade(version) => {
                write!(f, "the earlier upgrade to {version} to finish")
            }
            Self::ChainStep(version) => write!(f, "step {version} of a chained upgrade to finish"),
            Self::NextChainStep(minor) => {
                write!(f, "the next step of a chained upgrade, to {minor}")
            }
            Self::Workers(groups) => write!(f, "{groups} to be upgraded first"),
            Self::ControlPlane => f.write_str("the control plane to be upgraded first"),
            Self::ControlPlaneAtStep(step) => {
                write!(f, "the control plane, which is at step {step} of a chained upgrade")
            }
            Self::Concurrency { ahead, limit } => {
                write!(f, "{ahead}, since the upgrade concurrency is {limit}")
            }
            Self::Tier(machines) => write!(f, "{machines} to be upgraded first"),
            Self::StableControlPlane => f.write_str("the control plane to be stable"),
        }
    }
}

impl fmt::Display for Pending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(group) = self.subject.group() {
            write!(f, "{group}: ")?;
        }
        match &self.what {
            Unfinished::ClusterDeleting => f.write_str("the Cluster is being deleted"),
            Unfinished::ClusterStale => f.write_str("the status of the Cluster is stale"),
            Unfinished::ClusterNotAvailable(condition)
            | Unfinished::TopologyNotReconciled(condition) => {
                write!(f, "the Cluster reports {condition}")
            }
            Unfinished::TopologyUnobserved => {
                f.write_str("the topology controller has not seen the Cluster's spec")
            }
            Unfinished::ObjectsUnseen => {
                f.write_str("some of the Cluster's objects could not be read")
            }
            Unfinished::OwnerUnseen => f.write_str("could not be read"),
            Unfinished::GroupDeleting => f.write_str("is being deleted"),
            Unfinished::LoneMachineNotReady => f.write_str("not ready"),
            Unfinished::Outdated(count) => {
                write!(f, "{} outdated", words::count(*count, "Machine"))
            }
            Unfinished::Waits(wait) => write!(f, "waits for {wait}"),
            Unfinished::Stale => f.write_str("its status is stale"),
            Unfinished::Replicas { ready, present, desired } => {
                write!(f, "{ready} of {} ready", words::count(*present, "Machine"))?;
                if present != desired {
                    write!(f, ", and it is scaling to {desired}")?;
                }
                Ok(())
            }
            Unfinished::MachineUpdating(name) => write!(f, "Machine {name} is being updated"),
            Unfinished::CalledOutdated(name) => {
                write!(f, "the controller calls Machine {name} not up to date")
            }
            Unfinished::StatusRuns(version) => write!(f, "by its status, it still runs {version}"),
            Unfinished::StatusRollingOut => f.write_str("by its status, it is rolling out"),
            Unfinished::StatusSays(said) => write!(f, "its provider reports {said}"),
            Unfinished::SpecNotApplied => f.write_str("by its status, its spec is not yet applied"),
            Unfinished::StatusWithoutVersion => f.write_str("its status names no version"),
            Unfinished::StatusNotReady => {
                f.write_str("by its status, not all replicas are ready and up to date")
            }
            Unfinished::StatusOnlyReady => f.write_str(
                "its status says only that it is ready, which does not show that its work is over",
            ),
            Unfinished::Machine(name, work) => write!(f, "Machine {name} {work}"),
        }
    }
}

impl fmt::Display for MachineWork {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Startup => "is starting",
            Self::InPlaceUpdate => "is yet to be updated in place",
            Self::Replacement => "is yet to be replaced",
            Self::Recovery => "is not ready",
            Self::Deletion => "is being deleted",
        })
    }
}
