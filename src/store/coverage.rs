//! What was read, so that an absent object can be told from one that was never looked for.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::schema::kinds::GroupKind;

/// One read of a kind, and how it went. Snapshots hold these, so the serialised form is fixed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    #[serde(flatten)]
    pub kind: GroupKind,
    /// Every namespace, if absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub filter: Filter,
    pub outcome: ReadOutcome,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Filter {
    All,
    /// Labelled as belonging to this Cluster.
    Cluster(String),
    /// Without the label that names a Cluster.
    Unlabelled,
    Name(String),
    /// The Deployments of the core provider and of the known control plane providers.
    Controllers,
    /// By a label selector. Only a workload cluster is read so, and no snapshot holds this.
    Labels(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReadOutcome {
    Listed,
    /// The server has no such kind.
    NotServed,
    Forbidden,
    Failed(String),
}

/// Why something could not be seen.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Gap {
    pub kind: GroupKind,
    pub cause: GapCause,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum GapCause {
    NotExported,
    /// The server lacks the kind, or is still starting.
    NotServed,
    /// In every namespace, if none is named.
    Forbidden {
        namespace: Option<String>,
    },
    Failed(String),
    Malformed {
        name: String,
        fault: String,
    },
}

impl Filter {
    pub fn admits_name(&self, name: &str) -> bool {
        *self == Self::All || matches!(self, Self::Name(wanted) if wanted == name)
    }

    pub(super) fn admits_cluster(&self, cluster: &str) -> bool {
        *self == Self::All || matches!(self, Self::Cluster(wanted) if wanted == cluster)
    }
}

impl Coverage {
    pub(super) fn gap_cause(&self) -> Option<GapCause> {
        match &self.outcome {
            ReadOutcome::Listed => None,
            ReadOutcome::NotServed => Some(GapCause::NotServed),
            ReadOutcome::Forbidden => {
                Some(GapCause::Forbidden { namespace: self.namespace.clone() })
            }
            ReadOutcome::Failed(message) => Some(GapCause::Failed(message.clone())),
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = &self.kind.kind;
        match &self.cause {
            GapCause::NotExported => {
                write!(f, "{kind} objects that it depends on are not in the files")
            }
            GapCause::NotServed => write!(f, "the server does not serve {}", self.kind.resource()),
            GapCause::Forbidden { .. } => {
                write!(f, "this user may not list {}", self.kind.resource())
            }
            GapCause::Failed(message) => {
                write!(f, "{} could not be listed: {message}", self.kind.resource())
            }
            GapCause::Malformed { name, fault } => {
                write!(f, "{kind} {name} cannot be read: {fault}")
            }
        }
    }
}
