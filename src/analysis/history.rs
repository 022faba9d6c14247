//! What the objects tell of the past.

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
    /// By group, the oldest first.
    pub events: HashMap<(ClusterId, Reference), Vec<Event>>,
    /// None without earlier objects to compare with.
    pub gone: Option<Gone>,
}

/// A time at which a group made Machines.
pub struct Event {
    pub occasion: Occasion,
    /// Not known of a MachineSet that was taken up again and has no Machine left.
    pub at: Option<Timestamp>,
    /// Those of its Machines that are still there.
    pub machines: Vec<String>,
    /// Older Machines that it took over and updated, in place of making new ones.
    pub updated_in_place: Vec<String>,
    pub reasons: Vec<Arc<Reason>>,
    /// Who wrote the spec just before.
    pub writer: Option<Writer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Occasion {
    Creation,
    Rollout,
    /// A rollout from a MachineSet that is no longer kept.
    RolloutFromPruned,
    Remediation,
    /// Machines of a MachineSet that was there long before.
    Addition,
    /// Machines of a group that keeps no old spec.
    Unrecorded,
}

/// What earlier objects have and today's lack.
#[derive(Default)]
pub struct Gone {
    pub clusters: Vec<ClusterId>,
    /// Today's objects do not cover these, so they may or may not have gone.
    pub unseen_clusters: Vec<ClusterId>,
    pub groups: Vec<GoneGroup>,
}

/// The Machines that a group has lost, each with the reasons for which a spec replaced it.
pub struct GoneGroup {
    pub cluster: ClusterId,
    pub group: GroupAnalysis,
    /// For each of them that is not outdated.
    pub suggestions: HashMap<String, Suggestion>,
    /// The Machines that were made since, and are not outdated.
    pub current_successors: HashSet<String>,
    /// The spec was edited after some Machine was made, so part of a reason may be of a later date.
    pub has_outdated_successors: bool,
}

/// What the objects suggest of a Machine that no spec replaced.
pub enum Suggestion {
    OwnerDeleted(Reference),
    Remediation,
    /// This Machine records that it was made in its place.
    RemediatedBy(String),
    ScaleDown {
        from: usize,
        to: usize,
    },
    Marked,
    Nothing,
}

impl Suggestion {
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

impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OwnerDeleted(owner) => write!(f, "{owner} was deleted"),
            Self::Remediation => f.write_str("it was unhealthy, which suggests a remediation"),
            Self::RemediatedBy(successor) => {
                write!(f, "it was remediated, and {successor} was made in its place")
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

impl fmt::Display for Occasion {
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
                "a rollout, a scale-up or a replacement; which one is not known, since it \
                 keeps no old spec"
            }
        })
    }
}
