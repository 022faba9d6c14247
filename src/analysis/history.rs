//! What the objects show about past rollouts, and about Machines that are gone.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::change::Writer;
use super::departure::DepartureCode;
use super::group::GroupAnalysis;
use super::reason::Reason;
use crate::model::ClusterId;
use crate::schema::keys;
use crate::schema::references::Reference;

pub struct History {
    pub since: Option<Timestamp>,
    /// The events of each group, oldest first.
    pub events: HashMap<(ClusterId, Reference), Vec<Event>>,
    /// This is None where there are no earlier objects to compare with.
    pub gone: Option<Gone>,
}

/// One occasion on which a group created Machines.
pub struct Event {
    pub kind: EventKind,
    /// The time is not known for a MachineSet that was reused and has no Machine left.
    pub at: Option<Timestamp>,
    /// The Machines that the event created, and that still exist.
    pub machines: Vec<String>,
    /// The older Machines that the event took over and updated, instead of creating new ones.
    pub updated_in_place: Vec<String>,
    pub reasons: Vec<Arc<Reason>>,
    /// The field manager that wrote the spec just before the event.
    pub writer: Option<Writer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Occasion")]
pub enum EventKind {
    Creation,
    Rollout,
    /// A rollout replaced the Machines of a MachineSet that is no longer kept.
    RolloutFromPruned,
    Remediation,
    /// Machines were added to a MachineSet that had existed long before.
    Addition,
    /// Machines were created in a group that keeps no old spec, so the cause is not known.
    Unrecorded,
}

/// What earlier objects have and today's lack.
#[derive(Default)]
pub struct Gone {
    pub clusters: Vec<ClusterId>,
    /// Today's read did not cover these Clusters, so it is not known whether they still exist.
    pub unseen_clusters: Vec<ClusterId>,
    pub groups: Vec<GoneGroup>,
}

/// The Machines that a group has lost, each with the reasons for which a spec replaced it.
pub struct GoneGroup {
    pub cluster: ClusterId,
    pub group: GroupAnalysis,
    /// Why each lost Machine that was not outdated may have been deleted, by its name.
    pub likely_causes: HashMap<String, LikelyCause>,
    /// The Machines that were created since the earlier read, and are not outdated.
    pub current_successors: HashSet<String>,
    /// The spec was edited again after a successor was created, so part of a reason may be newer
    /// than the replacement.
    pub has_outdated_successors: bool,
}

/// The likely cause for the deletion of a Machine that was not outdated.
pub enum LikelyCause {
    OwnerDeleted(Reference),
    Remediation,
    /// The Machine with this name records that it was created to replace the lost one.
    RemediatedBy(String),
    ScaleDown {
        from: usize,
        to: usize,
    },
    Marked,
    Nothing,
}

impl LikelyCause {
    pub fn code(&self) -> DepartureCode {
        match self {
            Self::OwnerDeleted(_) => DepartureCode::OwnerDeleted,
            Self::Remediation | Self::RemediatedBy(_) => DepartureCode::Remediation,
            Self::ScaleDown { .. } => DepartureCode::ScaleDown,
            Self::Marked => DepartureCode::Marked,
            Self::Nothing => DepartureCode::Deleted,
        }
    }
}

impl fmt::Display for LikelyCause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OwnerDeleted(owner) => write!(f, "{owner} was deleted"),
            Self::Remediation => f.write_str("it was unhealthy, which suggests a remediation"),
            Self::RemediatedBy(successor) => {
                write!(f, "it was remediated, and {successor} was created in its place")
            }
            Self::ScaleDown { from, to } => {
                write!(f, "the replicas went from {from} to {to}, which suggests a scale-down")
            }
            Self::Marked => {
                write!(f, "it was marked with {}, as for a scale-down", keys::DELETE_MACHINE)
            }
            Self::Nothing => f.write_str(
                "the objects suggest no cause. A remediation, a scale-down that was undone, and a \
                 deletion by hand leave no trace",
            ),
        }
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Creation => "created",
            Self::Rollout => "a rollout",
            Self::RolloutFromPruned => {
                "a rollout; what changed is not known, since the MachineSet before it was pruned"
            }
            Self::Remediation => "a remediation",
            Self::Addition => {
                "a scale-up, a replacement after a remediation or a deletion, or a rollout that \
                 had been held"
            }
            Self::Unrecorded => {
                "a rollout, a scale-up or a replacement; which one is not known, since \
                 the owner of the Machines keeps no old spec"
            }
        })
    }
}
