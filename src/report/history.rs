//! The parts of a report that only `history` fills in.

use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::Reason;
use crate::analysis::{Occasion, Writer};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct History {
    /// The start of the window. Without one, all is told that the objects show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// Whether `--base` gave earlier objects, so that `gone` is known.
    pub has_base: bool,
}

/// A time at which a group made Machines.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Event {
    pub code: Occasion,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// Those of its Machines that are still there, the oldest first.
    pub machines: Vec<String>,
    /// What changed, where that is known.
    pub reasons: Vec<Arc<Reason>>,
    /// Who wrote the spec just before. Where a change is known, its own `manager` tells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manager: Option<Writer>,
}
