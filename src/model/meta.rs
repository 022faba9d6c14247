//! An object's metadata.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::decode;
use crate::schema::keys;
use crate::schema::kinds::GroupKind;
use crate::schema::references::Reference;
use crate::schema::selector::Labels;
use crate::tree::json;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    #[serde(deserialize_with = "json::null_is_default")]
    pub labels: Labels,
    #[serde(deserialize_with = "json::null_is_default")]
    pub annotations: Labels,
    #[serde(deserialize_with = "json::null_is_default")]
    owner_references: Vec<OwnerReference>,
    #[serde(rename = "creationTimestamp")]
    pub created: Option<Timestamp>,
    #[serde(rename = "deletionTimestamp")]
    pub deleted: Option<Timestamp>,
    pub generation: Option<i64>,
    #[serde(deserialize_with = "json::null_is_default")]
    pub finalizers: Vec<String>,
}

#[derive(Debug, Deserialize)]
struct OwnerReference {
    #[serde(flatten)]
    owner: Reference,
    controller: Option<bool>,
}

impl Meta {
    /// Keeps the fields that can be read, so that a malformed object still finds its group.
    pub(super) fn salvage(metadata: &[u8]) -> Self {
        let mut fields: serde_json::Map<String, Value> =
            decode::section("metadata", metadata).unwrap_or_default();
        fields.retain(|name, field| Self::deserialize(serde_json::json!({name: field})).is_ok());
        Self::deserialize(fields).unwrap_or_default()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }

    pub fn is_annotated(&self, key: &str) -> bool {
        self.annotations.contains_key(key)
    }

    pub fn owners(&self) -> impl Iterator<Item = &Reference> {
        self.owner_references.iter().map(|reference| &reference.owner)
    }

    pub fn owner_of_kind(&self, kind: &GroupKind) -> Option<&Reference> {
        self.owners().find(|owner| owner.kind == *kind)
    }

    pub fn controller(&self) -> Option<&Reference> {
        let mut references = self.owner_references.iter();
        Some(&references.find(|reference| reference.controller == Some(true))?.owner)
    }

    pub fn has_pending_hook(&self, hook: &str) -> bool {
        let Some(pending) = self.annotation(keys::PENDING_HOOKS) else { return false };
        pending.split(',').any(|name| name.trim() == hook)
    }
}
