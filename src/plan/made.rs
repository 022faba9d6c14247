//! Objects that a plan makes up, in place of those that a controller has made.

use serde_json::{Value, json};

use crate::schema::kinds::{Api, GroupKind};
use crate::schema::references::Reference;
use crate::store::Object;
use crate::tree::json;

/// `content` has all but the API version and the kind.
pub fn made(kind: &GroupKind, api: Api, mut content: Value) -> Option<Object> {
    json::remove_nulls(&mut content);
    content["apiVersion"] = format!("{}/{}", kind.group, api.name()).into();
    content["kind"] = kind.kind.as_ref().into();
    Object::parse(content.to_string().into(), None).ok()
}

pub fn controller_reference(Reference { kind, name }: &Reference) -> Value {
    json!({"apiGroup": kind.group, "kind": kind.kind, "name": name, "controller": true})
}
