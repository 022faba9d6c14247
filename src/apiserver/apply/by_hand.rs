//! Fields that another manager changed, under an applier that compares its old manifest with the
//! new one. They stay unless the manifest has changed there too, and the old one is in a Secret.

use serde_json::Value;

use super::ownership::FieldOwnership;
use crate::apiserver::appliers::Way;
use crate::tree::diff;
use crate::tree::diff::Difference;
use crate::tree::path::Path;

/// Puts the present value in `wanted` wherever another manager owns it, and gives what the manifest
/// says there.
pub fn keep(ownership: &FieldOwnership, present: &Value, wanted: &mut Value) -> Vec<Difference> {
    if ownership.applier.way != Way::BetweenManifests {
        return Vec::new();
    }
    let mut uncertain = Vec::new();
    for (entry, part) in &ownership.others {
        let mut kept = Vec::new();
        keep_part(&mut Path::default(), part, present, wanted, &mut kept);
        // What a controller or a restart wrote was in no chart. A chart may well have the replicas
        // that a controller has scaled.
        if !entry.is_written_by_controller() || entry.is_scale_subresource() {
            uncertain.extend(kept.into_iter().filter(|field| !is_restart(field)));
        }
    }
    uncertain
}

fn is_restart(difference: &Difference) -> bool {
    difference.to.is_none()
        && matches!(difference.path.last_field(), Some("after" | "rolloutAfter"))
}

/// A JSON merge patch goes into objects, and replaces a list whole.
fn keep_part(
    path: &mut Path,
    part: &Value,
    present: &Value,
    wanted: &mut Value,
    kept: &mut Vec<Difference>,
) {
    let (Some(part), Some(wanted)) = (part.as_object(), wanted.as_object_mut()) else { return };
    for (name, owned) in part.iter().filter(|(_, owned)| !owned.is_null()) {
        let Some(live) = present.get(name) else { continue };
        path.0.push(path.entry(name));
        match wanted.get_mut(name) {
            Some(in_chart) if owned.is_object() => keep_part(path, owned, live, in_chart, kept),
            Some(in_chart) => {
                kept.extend(diff::diff_at(path.clone(), Some(live), Some(in_chart)));
                *in_chart = live.clone();
            }
            None => kept.extend(diff::diff_at(path.clone(), Some(owned), None)),
        }
        path.0.pop();
    }
}
