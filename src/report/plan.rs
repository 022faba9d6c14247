//! The parts of a report that only `plan` fills in.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Change, ObjectName};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    /// Machines that the change makes outdated.
    pub replaced: usize,
    pub updated_in_place: usize,
    /// Machines that the change may reach, with an effect that cannot be known.
    pub unknown: usize,
    pub added: usize,
    pub removed: usize,
    /// Machines that are outdated with or without the change.
    pub already_outdated: usize,
    /// Objects whose change the API server would refuse.
    pub refused: usize,
    pub clusters_changed: usize,
    /// Manifests that match no object, as `Kind namespace/name`.
    pub new_objects: Vec<String>,
    /// Manifests of kinds that are not Cluster API's, or that belong to Clusters out of scope.
    pub skipped_objects: usize,
    /// What the prediction takes for granted, such as who applies the manifests.
    pub assumptions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Edit {
    /// The edited object: the group's own, a template, or the Cluster.
    pub object: ObjectName,
    #[serde(flatten)]
    pub change: Change,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    Replace,
    InPlace,
    FutureOnly,
    Scale,
    Refused,
    NotPredicted,
}

/// One step of an upgrade.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "Step")]
pub struct UpgradeStep {
    /// The group to upgrade. Absent where the step is to upgrade Cluster API.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<ObjectName>,
    /// Only a minor, for a step on the way whose patch is the operator's choice.
    pub version: String,
    /// How many Machines the step replaces. Absent where the provider decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machines: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}
