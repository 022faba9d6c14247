//! What makes a server-side apply itself fail, before any webhook is asked.

use serde_json::Value;

use super::ownership::FieldOwnership;
use super::shape::MergeShape;
use crate::apiserver::appliers::{Conflicts, Way};
use crate::apiserver::write::{ApplyError, FieldEdit};
use crate::tree::lists;
use crate::tree::path::Path;

pub fn find(
    ownership: &FieldOwnership,
    shape: &MergeShape,
    wanted: &Value,
    fields: &[FieldEdit],
) -> Option<ApplyError> {
    let Way::ServerSide(conflicts) = ownership.applier.way else { return None };
    let null = first_null(&mut Path::dotted("spec"), &shape.field("spec"), &wanted["spec"]);
    if let Some(path) = null {
        return Some(ApplyError::NoValue(path));
    }
    match conflicts {
        Conflicts::Fail => first_conflict(ownership, fields),
        Conflicts::Forced => None,
    }
}

/// The first field below `value` that is a `key:` with nothing after it, and may not be null.
fn first_null(path: &mut Path, shape: &MergeShape, value: &Value) -> Option<Path> {
    if let Value::Array(list) = value {
        for (step, element) in lists::steps(path, list).into_iter().zip(list) {
            let found = path.within(step, |path| first_null(path, &shape.element(), element));
            if found.is_some() {
                return found;
            }
        }
    }
    for (name, field) in value.as_object()? {
        let shape = shape.field(name);
        path.0.push(path.entry(name));
        let found = if field.is_null() && shape.refuses_null() {
            Some(path.clone())
        } else {
            first_null(path, &shape, field)
        };
        path.0.pop();
        if found.is_some() {
            return found;
        }
    }
    None
}

/// The first edited field that another manager owns.
fn first_conflict(ownership: &FieldOwnership, fields: &[FieldEdit]) -> Option<ApplyError> {
    for field in fields {
        if field.uncertainty.is_some() {
            continue;
        }
        let path = &field.difference.path;
        for (entry, _) in &ownership.others {
            // Helm takes over what it wrote client-side under the same name.
            if entry.manager != ownership.manager && entry.owns(path) {
                let manager = entry.manager.clone();
                return Some(ApplyError::Conflict { field: path.clone(), manager });
            }
        }
    }
    None
}
