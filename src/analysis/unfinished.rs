//! What keeps a Cluster from counting as finished. `--wait` ends once none of it is left.

use std::fmt;

use super::finding::Subject;
use super::wait::Wait;
use crate::words;

#[derive(Clone)]
pub struct UnfinishedItem {
    pub subject: Subject,
    pub what: Unfinished,
}

#[derive(Clone)]
pub enum Unfinished {
    ClusterDeleting,
    /// The text is the condition that says so.
    ClusterNotAvailable(String),
    ClusterStale,
    /// The text is the Cluster's condition.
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
    /// The controller reports the Machine with this name as not up to date.
    ReportedOutdated(String),
    /// The group's status shows that it still runs this version.
    StatusRuns(String),
    StatusRollingOut,
    /// The provider reports this failure, or this condition about an update.
    ProviderReports(String),
    SpecNotApplied,
    StatusWithoutVersion,
    StatusNotReady,
    /// Only `status.ready` suggests that the group has finished.
    StatusOnlyReady,

    /// The one Machine that was asked about has this work left.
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
    /// Whether work is known to be left. Otherwise there is only no evidence that it is done.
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

impl fmt::Display for UnfinishedItem {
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
                f.write_str("the topology controller has not observed the Cluster's latest spec")
            }
            Unfinished::ObjectsUnseen => {
                f.write_str("some of the Cluster's objects could not be read")
            }
            Unfinished::OwnerUnseen => f.write_str("it could not be read"),
            Unfinished::GroupDeleting => f.write_str("it is being deleted"),
            Unfinished::LoneMachineNotReady => f.write_str("it is not ready"),
            Unfinished::Outdated(count) => {
                write!(f, "{} outdated", words::count(*count, "Machine"))
            }
            Unfinished::Waits(wait) => write!(f, "it waits for {wait}"),
            Unfinished::Stale => f.write_str("its status is stale"),
            Unfinished::Replicas { present: 0, desired, .. } => {
                write!(f, "it has no Machines yet, and is scaling to {desired}")
            }
            Unfinished::Replicas { ready, present, desired } => {
                let are = if *ready == 1 || *present == 1 { "is" } else { "are" };
                write!(f, "{ready} of {} {are} ready", words::count(*present, "Machine"))?;
                if present != desired {
                    write!(f, ", and it is scaling to {desired}")?;
                }
                Ok(())
            }
            Unfinished::MachineUpdating(name) => write!(f, "Machine {name} is being updated"),
            Unfinished::ReportedOutdated(name) => {
                write!(f, "the controller reports that Machine {name} is not up to date")
            }
            Unfinished::StatusRuns(version) => {
                write!(f, "its status says that it still runs {version}")
            }
            Unfinished::StatusRollingOut => f.write_str("its status says that it is rolling out"),
            Unfinished::ProviderReports(message) => write!(f, "its provider reports {message}"),
            Unfinished::SpecNotApplied => {
                f.write_str("its status says that its spec is not yet applied")
            }
            Unfinished::StatusWithoutVersion => f.write_str("its status names no version"),
            Unfinished::StatusNotReady => {
                f.write_str("its status says that not all replicas are ready and up to date")
            }
            Unfinished::StatusOnlyReady => f.write_str(
                "its status says only that it is ready, which does not show that it has finished",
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
