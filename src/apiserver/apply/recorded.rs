//! What the field sets of an object's managers show of how its lists are merged.

use std::collections::HashMap;

use crate::model::field_set::FieldSet;
use crate::model::managers::ManagedFieldsEntry;

/// One place in all of those sets, with the elements of a list taken together.
#[derive(Default)]
pub struct RecordedMerging {
    pub fields: HashMap<String, RecordedMerging>,
    pub element: Option<Box<RecordedMerging>>,
    /// The fields that identify an element; none, where its value does.
    pub keys: Option<Vec<String>>,
    pub is_owned_whole: bool,
}

impl RecordedMerging {
    /// Only the entries that were written in `api_version` count, since paths differ by version.
    pub fn of(entries: &[ManagedFieldsEntry], api_version: &str) -> Self {
        let mut recorded = Self::default();
        for entry in entries {
            if entry.api_version == api_version {
                recorded.add(&entry.fields);
            }
        }
        recorded
    }

    fn add(&mut self, set: &FieldSet) {
        self.is_owned_whole |= set.is_whole();
        for (name, below) in set.fields() {
            self.fields.entry(name.clone()).or_default().add(below);
        }
        for (id, below) in set.elements() {
            if self.keys.is_none() {
                self.keys = Some(id.key_names().into_iter().map(str::to_owned).collect());
            }
            self.element.get_or_insert_default().add(below);
        }
    }
}
