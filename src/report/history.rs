//! The parts of a report that only `history` fills in.

use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::change::Reason;
use crate::analysis::{EventKind, Writer};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct History {
    /// The start of the window. Without one, the report goes as far back as the objects show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// Whether `--base` gave earlier objects, so that `gone` is known.
    pub has_base: bool,
    /// The Clusters of the base that no longer exist, as `namespace/name`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clusters_gone: Vec<String>,
    /// The Clusters of the base that today's objects do not cover, in the same form.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clusters_unseen: Vec<String>,
}

/// A time at which a group made Machines.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub code: EventKind,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// The Machines that were made then and still exist, the oldest first.
    pub machines: Vec<String>,
    /// Older Machines that were updated in place then.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub updated_in_place: Vec<String>,
    /// What changed, where that is known.
    pub reasons: Vec<Arc<Reason>>,
    /// The field manager that wrote the spec just before. A known change has its own `manager`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manager: Option<Writer>,
}
