//! What makes a server-side apply itself fail, before any webhook is asked.

use serde_json::Value;

use super::ownership::Ownership;
use super::shape::Shape;
use crate::apiserver::appliers::{Conflicts, Way};
use crate::apiserver::write::{ApplyError, FieldEdit};
use crate::tree::lists;
use crate::tree::path::Path;

pub fn find(
    ownership: &Ownership,
    shape: &Shape,
    wanted: &Value,
    fields: &[FieldEdit],
) -> Option<ApplyError> {
    let Way::ServerSide(conflicts) = ownership.applier.way else { return None };
    let null = first_null(&mut Path::dotted("spec"), &shape.field("spec"), &wanted["spec"]);
    null.map(ApplyError::NoValue)
        .or_else(|| (conflicts == Conflicts::Fail).then(|| conflict(ownership, fields))?)
}

/// Below `value`, a `key:` with nothing after it.
fn first_null(path: &mut Path, shape: &Shape, value: &Value) -> Option<Path> {
    match value {
        Value::Object(fields) => fields.iter().find_map(|(name, field)| {
            let shape = shape.field(name);
            path.within(path.entry(name), |path| match field {
                Value::Null => shape.refuses_null().then(|| path.clone()),
                _ => first_null(path, &shape, field),
            })
        }),
        Value::Array(list) => {
            (lists::steps(path, list).into_iter().zip(list)).find_map(|(step, element)| {
                path.within(step, |path| first_null(path, &shape.element(), element))
            })
        }
        _ => None,
    }
}

fn conflict(ownership: &Ownership, fields: &[FieldEdit]) -> Option<ApplyError> {
    // Helm takes over what it wrote client-side.
    let others = || {
        ownership.others.iter().map(|(entry, _)| entry).filter(|it| it.manager != ownership.manager)
    };
    fields.iter().filter(|field| field.uncertainty.is_none()).find_map(
        |FieldEdit { difference, .. }| {
            let owner = others().find(|entry| entry.owns(&difference.path))?;
            Some(ApplyError::Conflict {
                field: difference.path.clone(),
                manager: owner.manager.clone(),
            })
        },
    )
}
