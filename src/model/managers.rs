//! The `managedFields` of an object, which say who wrote each of its fields.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;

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
    let mut entries: Vec<ManagedFieldsEntry> = all_entries(object).unwrap_or_default();
    entries.retain(|entry| entry.subresource != "status");
    entries
}

pub fn last_status_write(object: &Object) -> Option<Timestamp> {
    /// An entry without its fields, which are slow to parse.
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct WriteTime {
        subresource: String,
        time: Option<Timestamp>,
    }
    let writes: Vec<WriteTime> = all_entries(object)?;
    writes.iter().filter(|write| write.subresource == "status").filter_map(|write| write.time).max()
}

fn all_entries<Entry: DeserializeOwned>(object: &Object) -> Option<Vec<Entry>> {
    #[derive(Deserialize)]
    struct ObjectWithManagedFields<Entry> {
        metadata: MetadataWithManagedFields<Entry>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct MetadataWithManagedFields<Entry> {
        managed_fields: Option<Vec<Entry>>,
    }
    let object: ObjectWithManagedFields<Entry> = serde_json::from_slice(&object.json).ok()?;
    object.metadata.managed_fields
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
