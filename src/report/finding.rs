//! A finding, which is anything worth saying that is not a Machine's verdict.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::{ObjectName, is_false};
use crate::analysis::{Basis, Category, Code, Key, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub category: Category,
    pub code: Code,
    pub severity: Severity,
    /// For skew only: which rule the finding is based on.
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
    /// Since when the finding has held, if the objects record that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// For a blocker: the objects from the Cluster down to the one that causes it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<ObjectName>,
    /// `plan` only: the finding holds without the change too, so `--fail-on` ignores it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub preexisting: bool,
    /// The group that the finding is about, or whose Machine it is about.
    #[serde(skip)]
    pub group: Option<ObjectName>,
    /// For a finding that states a doubt: the code that it would have if the doubt came true.
    #[serde(skip)]
    pub possible_code: Option<Code>,
    /// This key stays the same in later reports, for as long as the finding holds.
    #[serde(skip)]
    pub identity: Key,
    /// The same problem in another Cluster has the same key.
    #[serde(skip)]
    pub cause: Key,
}

impl Finding {
    /// Whether the finding keeps a rollout from finishing. A few notices prove that from the specs
    /// alone.
    pub fn is_blocker(&self) -> bool {
        let is_endless =
            matches!(self.code, Code::Unrenderable | Code::EndlessRotation | Code::RolloutLoop);
        self.category == Category::Blocker || (is_endless && self.severity == Severity::Error)
    }

    /// Whether the finding is about a change whose effect is not known.
    pub fn is_not_predicted(&self) -> bool {
        matches!(self.code, Code::NotPredicted | Code::UnknownField)
            && self.severity != Severity::Info
    }

    /// Whether something that the report needed could not be seen.
    pub fn is_about_unread_objects(&self) -> bool {
        self.code == Code::Unreadable && self.severity != Severity::Info
    }
}
