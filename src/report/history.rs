//! The parts of a report that only `history` fills in.

use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::Reason;
use crate::analysis::{Occasion, Writer};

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
    pub code: Occasion,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// Those of its Machines that are still there, the oldest first.
    pub machines: Vec<String>,
    /// Older Machines that it updated in place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub updated_in_place: Vec<String>,
    /// What changed, where that is known.
    pub reasons: Vec<Arc<Reason>>,
    /// Who wrote the spec just before. Where a change is known, its own `manager` tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manager: Option<Writer>,
}
