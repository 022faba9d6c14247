//! Who wrote an object: its field managers.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::store::Object;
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
}

/// The entries of `managedFields`, without those that write the status. None where they cannot be read.
pub fn entries(object: &Object) -> Vec<Entry> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Holder {
        metadata: Option<Box<Holder>>,
        managed_fields: Vec<Entry>,
    }
    let metadata = serde_json::from_slice::<Holder>(&object.json).unwrap_or_default().metadata.unwrap_or_default();
    metadata.managed_fields.into_iter().filter(|entry| entry.subresource != "status").collect()
}

impl Entry {
    pub fn writes_spec(&self) -> bool {
        self.fields.get("f:spec").is_some()
    }

    pub fn is_apply(&self) -> bool {
        self.operation == "Apply"
    }

    pub fn owns(&self, path: &Path) -> bool {
        self.reach(path) == path.0.len()
    }

    /// How many steps of `path` the entry's fields follow. Owning a list whole reaches all below it.
    pub fn reach(&self, path: &Path) -> usize {
        let mut fields = &self.fields;
        for (depth, step) in path.0.iter().enumerate() {
            match fields.as_object() {
                Some(members) if members.is_empty() && depth > 0 => break,
                Some(members) => match members.iter().find(|(member, _)| is_member(member, step)) {
                    Some((_, below)) => fields = below,
                    None => return depth,
                },
                None => return depth,
            }
        }
        path.0.len()
    }
}

fn is_member(member: &str, step: &Step) -> bool {
    match (member.split_once(':'), step) {
        (Some(("f", field)), _) => step.name() == Some(field),
        (Some(("k", keys)), Step::Key(name)) => {
            let keys: Value = serde_json::from_str(keys).unwrap_or_default();
            ["name", "key", "conditionType", "path"].iter().any(|key| keys[key] == name.as_str())
        }
        _ => false,
    }
}
