//! Fields that another manager changed, under an applier that compares its old manifest with the
//! new one. They stay unless the manifest has changed there too, and the old one is in a Secret.

use serde_json::Value;

use super::ownership::Ownership;
use crate::apiserver::appliers::Way;
use crate::tree::diff;
use crate::tree::diff::Difference;
use crate::tree::path::Path;

/// Puts the present value in `wanted` wherever another manager owns it, and gives what the manifest
/// says there.
pub fn keep(ownership: &Ownership, present: &Value, wanted: &mut Value) -> Vec<Difference> {
    if ownership.applier.way != Way::BetweenManifests {
        return Vec::new();
    }
    let mut open = Vec::new();
    for (entry, part) in &ownership.others {
        let mut found = Vec::new();
        keep_part(&mut Path::default(), part, present, wanted, &mut found);
        // What a controller or a restart wrote was in no chart.
        open.extend(found.into_iter().filter(|it| !entry.is_controllers() && !is_restart(it)));
    }
    open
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
    open: &mut Vec<Difference>,
) {
    let Some((part, wanted)) = part.as_object().zip(wanted.as_object_mut()) else { return };
    for (name, owned) in part.iter().filter(|(_, owned)| !owned.is_null()) {
        let Some(live) = present.get(name) else { continue };
        path.within(path.entry(name), |path| match wanted.get_mut(name) {
            Some(said) if owned.is_object() => keep_part(path, owned, live, said, open),
            Some(said) => open.extend(diff::diff_at(
                path.clone(),
                Some(live),
                Some(&std::mem::replace(said, live.clone())),
            )),
            None => open.extend(diff::diff_at(path.clone(), Some(owned), None)),
        });
    }
}
