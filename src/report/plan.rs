//! The parts of a report that only `plan` fills in.

use schemars::JsonSchema;
use serde::Serialize;

use super::change::Change;
use super::common::ObjectName;
use crate::analysis::{Effect, Totals};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Plan {
    #[serde(flatten)]
    pub totals: Totals,
    /// Edits of objects that no Cluster uses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Edit {
    /// The edited object: the group's own, a template, or the Cluster.
    pub object: ObjectName,
    #[serde(flatten)]
    pub change: Change,
    pub effect: Effect,
    /// The file of the object's manifest. For a deletion, it is the file in the base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// One step of an upgrade.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "Step")]
pub struct UpgradeStep {
    /// The group to upgrade. Absent where the step is to upgrade Cluster API.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<ObjectName>,
    /// An intermediate step has only a minor version, since the operator chooses the patch.
    pub version: String,
    /// How many Machines the step replaces. Absent where the provider decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machines: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}
