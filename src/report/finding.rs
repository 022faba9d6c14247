//! Something worth saying that is not a Machine's verdict.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::is_false;
use crate::analysis::{Basis, Category, Code, Key, Severity};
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
    /// What would clear it, in a few words. Only some findings about an upgrade have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<String>,
    /// A command for a POSIX shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// Since when it has held, where the objects tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// For a blocker: the Cluster, the group that it holds up, and on down to its root.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<ObjectName>,
    /// `plan` only: it holds without the change too, so `--fail-on` passes over it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub preexisting: bool,
    /// The group that it concerns, or whose Machine it concerns.
    #[serde(skip)]
    pub group: Option<ObjectName>,
    /// The code that it would have if the doubt which it states came true.
    #[serde(skip)]
    pub may_be: Option<Code>,
    /// The same in a later report, for as long as the finding holds.
    #[serde(skip)]
    pub identity: Key,
    /// Equal for the same trouble in another Cluster.
    #[serde(skip)]
    pub cause: Key,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct ObjectName {
    pub kind: String,
    pub name: String,
}

impl Finding {
    /// Whether a rollout cannot finish for it. A few notices prove that from the specs alone.
    pub fn is_blocker(&self) -> bool {
        let is_endless =
            matches!(self.code, Code::Unrenderable | Code::EndlessRotation | Code::RolloutLoop);
        self.category == Category::Blocker || (is_endless && self.severity == Severity::Error)
    }

    /// Whether it is about a change whose effect is not known.
    pub fn is_not_predicted(&self) -> bool {
        matches!(self.code, Code::NotPredicted | Code::UnknownField)
            && self.severity != Severity::Info
    }

    /// Whether something that the report needed could not be seen.
    pub fn is_blind_spot(&self) -> bool {
        self.code == Code::Unreadable && self.severity != Severity::Info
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
