//! The `managedFields` of an object, which say who wrote each of its fields.

use jiff::Timestamp;
use serde::Deserialize;

use super::field_set::FieldSet;
use crate::store::Object;
use crate::tree::json;
use crate::tree::path::Path;

pub const TOPOLOGY_MANAGER: &str = "capi-topology";

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ManagedFieldsEntry {
    pub manager: String,
    pub operation: String,
    pub api_version: String,
    subresource: String,
    pub time: Option<Timestamp>,
    #[serde(rename = "fieldsV1", deserialize_with = "json::null_is_default")]
    pub fields: FieldSet,
}

/// The entries of `managedFields`, without those that write the status. There are none where they
/// cannot be read.
pub fn entries(object: &Object) -> Vec<ManagedFieldsEntry> {
    all_entries(object).into_iter().filter(|entry| entry.subresource != "status").collect()
}

pub fn last_status_write(object: &Object) -> Option<Timestamp> {
    all_entries(object)
        .into_iter()
        .filter(|entry| entry.subresource == "status")
        .filter_map(|entry| entry.time)
        .max()
}

fn all_entries(object: &Object) -> Vec<ManagedFieldsEntry> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct ObjectWithManagedFields {
        metadata: Option<MetadataWithManagedFields>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct MetadataWithManagedFields {
        managed_fields: Vec<ManagedFieldsEntry>,
    }
    let object: ObjectWithManagedFields = serde_json::from_slice(&object.json).unwrap_or_default();
    object.metadata.unwrap_or_default().managed_fields
}

impl ManagedFieldsEntry {
    pub fn writes_spec(&self) -> bool {
        self.fields.field("spec").is_some()
    }

    pub fn is_apply(&self) -> bool {
        self.operation == "Apply"
    }

    /// Whether a controller wrote the entry. A client that names no field manager goes by the name
    /// of its binary, which kubebuilder calls `manager`. Only controllers set owner references.
    pub fn is_written_by_controller(&self) -> bool {
        let sets_owners =
            !self.is_apply() && self.fields.nested(&["metadata", "ownerReferences"]).is_some();
        self.manager.starts_with("capi-") || self.manager == "manager" || sets_owners
    }

    /// Whether the entry was written through the `scale` subresource.
    pub fn is_scale_subresource(&self) -> bool {
        self.subresource == "scale"
    }

    pub fn owns_annotation(&self, key: &str) -> bool {
        self.fields.nested(&["metadata", "annotations", key]).is_some()
    }

    pub fn owns(&self, path: &Path) -> bool {
        self.reach(path) == path.0.len()
    }

    /// How many steps of `path` the entry's fields follow. An entry that owns a whole list reaches
    /// everything below it.
    pub fn reach(&self, path: &Path) -> usize {
        self.fields.reach(path)
    }
}
