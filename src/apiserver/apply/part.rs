//! The part of an object that a manifest sets: its labels, its annotations and its spec.

use serde_json::{Value, json};

use crate::schema::keys;
use crate::tree::json;

pub fn applied_part(object: &Value) -> Value {
    let (labels, annotations) = (&object["metadata"]["labels"], &object["metadata"]["annotations"]);
    let mut metadata = json!({"labels": labels, "annotations": annotations});
    json::remove_fields(&mut metadata, &|name, value| {
        value.is_null() || keys::WHOLE_COPIES.contains(&name)
    });
    json::remove_fields(&mut metadata, &|_, value| *value == json::object());
    json!({"metadata": metadata, "spec": object["spec"]})
}

/// `object` with `part` in place of its own.
pub fn with_applied_part(object: &Value, mut part: Value) -> Value {
    let mut whole = object.clone();
    json::remove_nulls(&mut part);
    for place in ["metadata.labels", "metadata.annotations", "spec"] {
        json::assign(&mut whole, place, json::take(&mut part, place));
    }
    whole
}
