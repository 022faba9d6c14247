//! A changed field.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::is_false;
use crate::analysis::{Key, Only, Via, Writer};
use crate::tree::diff::Op;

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
    /// Where an added element stands in the new list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    /// The values may be secret and are left out.
    #[serde(default, skip_serializing_if = "is_false")]
    pub masked: bool,
    /// How much of a masked value differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<String>,
    /// What can be told of a masked value: which lines differ, the words in them that are harmless,
    /// or the host and the file of an image's URL.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excerpts: Vec<String>,
    /// A diff of text of several lines, or of a list of strings. Each line starts with `-`, `+` or
    /// a space.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<String>,
    /// The change alters nothing on the Machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only: Option<Only>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manager: Option<Writer>,
    #[serde(default, skip_serializing_if = "Via::is_empty")]
    pub via: Via,
    /// It is the name of a template's copy, which the topology controller draws at random.
    #[serde(skip)]
    pub is_drawn_name: bool,
    /// Equal for the same change in another Cluster.
    #[serde(skip)]
    pub cause: Key,
}
