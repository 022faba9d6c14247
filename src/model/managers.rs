//! Who wrote an object: its field managers.

use std::collections::HashMap;
use std::sync::OnceLock;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::store::Object;
use crate::tree::lists;
use crate::tree::path::{Path, Step};

pub const TOPOLOGY_MANAGER: &str = "capi-topology";

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Entry {
    pub manager: String,
    pub operation: String,
    pub api_version: String,
    subresource: String,
    pub time: Option<Timestamp>,
    #[serde(rename = "fieldsV1")]
    pub fields: Value,
    #[serde(skip)]
    owned: OnceLock<Owned>,
}

/// A set of fields by their names, and list elements by theirs.
#[derive(Debug, Default)]
struct Owned {
    is_whole: bool,
    fields: HashMap<String, Owned>,
    elements: HashMap<String, Owned>,
}

/// The entries of `managedFields`, without those that write the status. Empty where they cannot be
/// read.
pub fn entries(object: &Object) -> Vec<Entry> {
    all_entries(object).into_iter().filter(|entry| entry.subresource != "status").collect()
}

pub fn last_status_write(object: &Object) -> Option<Timestamp> {
    all_entries(object)
        .into_iter()
        .filter(|entry| entry.subresource == "status")
        .filter_map(|entry| entry.time)
        .max()
}

fn all_entries(object: &Object) -> Vec<Entry> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Holder {
        metadata: Option<Box<Holder>>,
        managed_fields: Vec<Entry>,
    }
    let metadata = serde_json::from_slice::<Holder>(&object.json)
        .unwrap_or_default()
        .metadata
        .unwrap_or_default();
    metadata.managed_fields
}

impl Entry {
    pub fn writes_spec(&self) -> bool {
        self.fields.get("f:spec").is_some()
    }

    pub fn is_apply(&self) -> bool {
        self.operation == "Apply"
    }

    /// Whether a controller wrote it. One that names no field manager goes by its binary, which
    /// kubebuilder calls `manager`. Only controllers set owners.
    pub fn is_controllers(&self) -> bool {
        let sets_owners =
            !self.is_apply() && self.fields["f:metadata"].get("f:ownerReferences").is_some();
        self.manager.starts_with("capi-") || self.manager == "manager" || sets_owners
    }

    pub fn scales(&self) -> bool {
        self.subresource == "scale"
    }

    pub fn owns_annotation(&self, key: &str) -> bool {
        self.fields["f:metadata"]["f:annotations"].get(format!("f:{key}")).is_some()
    }

    pub fn owns(&self, path: &Path) -> bool {
        self.reach(path) == path.0.len()
    }

    /// How many steps of `path` the entry's fields follow. Owning a list whole reaches all below
    /// it.
    pub fn reach(&self, path: &Path) -> usize {
        let mut owned =
            self.owned.get_or_init(|| Owned { is_whole: false, ..Owned::of(&self.fields) });
        for (depth, step) in path.0.iter().enumerate() {
            if owned.is_whole {
                break;
            }
            let Some(below) = owned.below(step) else { return depth };
            owned = below;
        }
        path.0.len()
    }
}

impl Owned {
    fn of(fields_v1: &Value) -> Self {
        let Some(members) = fields_v1.as_object() else { return Self::default() };
        let mut owned = Self { is_whole: members.is_empty(), ..Self::default() };
        for (member, below) in members {
            if let Some(field) = member.strip_prefix("f:") {
                owned.fields.insert(field.to_owned(), Self::of(below));
            }
            let keys: Value = member
                .strip_prefix("k:")
                .and_then(|it| serde_json::from_str(it).ok())
                .unwrap_or_default();
            for name in
                ["name", "key", "conditionType", "path"].iter().filter_map(|key| keys[key].as_str())
            {
                owned.elements.entry(name.to_owned()).or_insert_with(|| Self::of(below));
            }
        }
        owned
    }

    fn below(&self, step: &Step) -> Option<&Self> {
        match step {
            Step::Field(name) => self.fields.get(name),
            Step::Key(name) => {
                self.fields.get(name).or_else(|| self.elements.get(lists::unnumbered(name)))
            }
            Step::Index(_) => None,
        }
    }
}
