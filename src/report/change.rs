//! Why a Machine is outdated: a reason, and the changed fields behind it.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::common::is_false;
use crate::analysis::{CosmeticChange, Key, ReasonCode, Via, Writer};
use crate::tree::diff::Op;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Reason {
    pub code: ReasonCode,
    pub message: String,
    pub changes: Vec<Change>,
    /// The variables, patches and templates of the ClusterClass behind any of its changes.
    #[serde(default, skip_serializing_if = "Via::is_empty")]
    pub via: Via,
    /// The part of the message that is about the topology's version.
    #[serde(skip)]
    pub topology_message: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// List elements are named by their natural key where they have one.
    pub path: String,
    pub op: Op,
    /// With `reorder` of a keyed list: the keys, in their old order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Value>,
    /// The index of an added element in the new list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    /// The values may be secret and are left out.
    #[serde(default, skip_serializing_if = "is_false")]
    pub masked: bool,
    /// How much of a masked value differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<String>,
    /// What can be shown of a masked value: which lines differ, the harmless words in them, or the
    /// host and the file of an image's URL.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excerpts: Vec<String>,
    /// A diff of text of several lines, or of a list of strings. Each line starts with `-`, `+` or
    /// a space.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<String>,
    /// The change alters nothing on the Machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Option<CosmeticChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manager: Option<Writer>,
    #[serde(default, skip_serializing_if = "Via::is_empty")]
    pub via: Via,
    /// The value is the name of a template's copy, which the topology controller generates.
    #[serde(skip)]
    pub is_generated_name: bool,
    /// The same change in another Cluster has the same key.
    #[serde(skip)]
    pub cause: Key,
}
