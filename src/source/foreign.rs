//! Tells the other files of a folder, such as a chart's values or a log's labels, from broken
//! Kubernetes files.
//!
//! In doubt a file is Kubernetes': a needless error is seen, and a report that lacks a file is not.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::de::IgnoredAny;

use super::values;
use crate::tree::yaml::AliasBudget;

const OBJECT_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "items"];

type FieldNames = BTreeMap<String, IgnoredAny>;

pub fn is_foreign(text: &Bytes) -> bool {
    let Ok(values) = values::parse(text, &mut AliasBudget::default()) else {
        let text = String::from_utf8_lossy(text);
        return !["apiVersion", "kind:", "\"kind\""].iter().any(|sign| text.contains(sign));
    };
    for value in &values {
        if maps_in(&value.json).iter().any(is_like_an_object) {
            return false;
        }
    }
    true
}

/// The value itself or, as `jq .items` leaves them, its elements.
fn maps_in(json: &[u8]) -> Vec<FieldNames> {
    if let Ok(fields) = serde_json::from_slice(json) {
        return vec![fields];
    }
    serde_json::from_slice(json).unwrap_or_default()
}

/// One such field among others is not enough: a Helm chart has an `apiVersion`.
fn is_like_an_object(fields: &FieldNames) -> bool {
    let shared = OBJECT_FIELDS.iter().filter(|name| fields.contains_key(**name)).count();
    shared > 1 || shared == 1 && fields.len() == 1
}
