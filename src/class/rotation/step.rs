//! The step from one rendered spec to the next, taken on the live object.

use serde_json::{Value, json};

use crate::class::blueprint::Target;
use crate::class::defaults::{self, Extras};
use crate::class::desired::Live;
use crate::class::obstacle::Obstacle;
use crate::store::Object;
use crate::tree::diff::{self, Difference};
use crate::tree::json;
use crate::tree::opaque::{self, Opaque};
use crate::tree::path::Path;

/// The spec that the live object, or its successor, would have. None where the server's dry run
/// finds no difference.
pub fn next_spec(
    target: Target,
    live: &Live,
    [before, after]: [&Value; 2],
) -> Result<Option<Value>, Obstacle> {
    if target.is_copied() && live.object.kind != target.template.reference.kind {
        return Ok(Some(after.clone()));
    }
    let rendered = diff::diff_at(Path::dotted("spec"), Some(before), Some(after));
    if let Some(hidden) = rendered.into_iter().find(may_be_no_difference) {
        return Err(Obstacle::OpaqueField(hidden.path));
    }
    let mut spec = defaults::carry_over(&live.spec, before, after);
    // A v1beta1 webhook writes this into every template.
    if json::get(&live.spec, "template.metadata").is_some_and(json::is_zero) {
        json::set_default(&mut spec, "template.metadata", json::object());
    }
    let differs = !diff::diff(&live.comparable(&live.spec)?, &live.comparable(&spec)?).is_empty();
    Ok(differs.then_some(spec))
}

/// The copy that takes the place of `live`, still under its name.
pub fn successor(target: Target, live: &Object, spec: Value) -> Object {
    let kind = &target.template.reference.kind;
    let api_version = if live.kind.group == kind.group {
        &live.api_version
    } else {
        &target.template.api_version
    };
    let copy = live
        .with(&json!({"apiVersion": api_version, "kind": kind.kind, "metadata": {}, "spec": spec}));
    Object { kind: kind.clone(), ..copy }
}

/// Two digests of one snapshot differ only if their originals do. Any other opaque value may equal
/// what it faces, and the unknown output of a Go template may be nothing at all.
fn may_be_no_difference(Difference { from, to, .. }: &Difference) -> bool {
    let opacity = |value: &Value| value.as_str().and_then(opaque::of);
    match (from, to) {
        (Some(from), Some(to)) => {
            (opaque::is_in(from) || opaque::is_in(to))
                && [from, to].map(opacity) != [Some(Opaque::Masked); 2]
                && defaults::first_mismatch(&mut Path::default(), from, to, Extras::None).is_none()
        }
        (Some(lone), None) | (None, Some(lone)) => opacity(lone) == Some(Opaque::Encrypted),
        (None, None) => false,
    }
}
