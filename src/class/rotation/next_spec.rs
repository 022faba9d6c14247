//! Applies the difference between two rendered specs to the live object.

use serde_json::{Value, json};

use crate::class::blueprint::PatchTarget;
use crate::class::desired;
use crate::class::live::LiveSpec;
use crate::class::obstacle::Obstacle;
use crate::class::stored_defaults;
use crate::schema::hidden::Sides;
use crate::store::Object;
use crate::tree::diff;
use crate::tree::json;
use crate::tree::path::Path;

/// The spec that the live object, or the copy that replaces it, would have once the class renders
/// `after` in place of `before`. This is None where the server's dry run would find no difference.
pub fn of(
    target: PatchTarget,
    live: &LiveSpec,
    before: &Value,
    after: &Value,
) -> Result<Option<Value>, Obstacle> {
    // A template of another kind has nothing in common with the live one.
    if target.is_copied() && live.object.kind != target.template.reference.kind {
        return Ok(Some(after.clone()));
    }
    // A masked or encrypted value can hide whether a field changes, and then nothing is predicted.
    for difference in diff::diff_at(Path::dotted("spec"), Some(before), Some(after)) {
        if Sides::Rendered.may_be_equal(&difference) {
            return Err(Obstacle::OpaqueField(difference.path));
        }
    }
    // The defaults that the server filled into the live spec stay.
    let mut spec = stored_defaults::carry_over(&live.spec, before, after);
    // A v1beta1 webhook writes empty metadata into every template.
    if json::get(&live.spec, "template.metadata").is_some_and(json::is_zero) {
        json::set_default(&mut spec, "template.metadata", json::object());
    }
    if diff::diff(&live.normalise(&live.spec)?, &live.normalise(&spec)?).is_empty() {
        return Ok(None);
    }
    Ok(Some(spec))
}

/// The copy of the template that takes the place of `live`. It still has the name of `live`.
pub fn new_copy(target: PatchTarget, live: &Object, spec: Value) -> Object {
    let kind = &target.template.reference.kind;
    let copy = live.with(&json!({
        "apiVersion": desired::api_version(target, Some(live)),
        "kind": kind.kind,
        "metadata": {},
        "spec": spec,
    }));
    Object { kind: kind.clone(), ..copy }
}
