//! Something worth saying that is not a Machine's verdict.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::is_false;
use crate::analysis::{Basis, Category, Code, Severity};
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

impl Finding {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self {
            category: code.definition().category,
            code,
            severity: code.definition().severity,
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
