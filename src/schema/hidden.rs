//! Differences that masking or encryption may have made up.

use std::cell::LazyCell;
use std::collections::HashSet;

use serde_json::Value;

use super::secrets::{Sensitivity, first_rule};
use crate::tree::diff::Difference;
use crate::tree::lists;
use crate::tree::opaque::{self, Opaque};
use crate::tree::path::Path;
use crate::tree::surroundings::Fields;

/// Whether the digest at a path may stand for a value in the clear.
type MayStandFor<'a> = &'a dyn Fn(&Path, &str, &Value) -> bool;

/// Whether opaque values make it possible that the two sides are in truth equal.
pub fn may_be_no_difference(difference: &Difference, sensitivity: Sensitivity) -> bool {
    let (Some(from), Some(to)) = (&difference.from, &difference.to) else { return false };
    let secrets = LazyCell::new(|| HashSet::<Value>::from_iter(sensitivity.secrets_in(difference)));
    // A value that `snapshot` would have left readable cannot be the one that it masked.
    let may_stand_for = |path: &Path, digest: &str, clear: &Value| {
        if opaque::is_masked_by_first_rule(digest) {
            return first_rule::masks(sensitivity, path, clear);
        }
        secrets.contains(clear)
    };
    may_be_equal(&mut difference.path.clone(), from, to, &may_stand_for)
}

fn may_be_equal(path: &mut Path, old: &Value, new: &Value, may_stand_for: MayStandFor) -> bool {
    if old == new {
        return true;
    }
    let opacity = |value: &Value| value.as_str().and_then(opaque::of);
    match (old, new, opacity(old), opacity(new)) {
        (.., Some(Opaque::Encrypted), _) | (.., Some(Opaque::Encrypted)) => true,
        (Value::String(digest), clear, Some(Opaque::Masked), None)
        | (clear, Value::String(digest), None, Some(Opaque::Masked)) => {
            may_stand_for(path, digest, clear)
        }
        (Value::Array(old), Value::Array(new), ..) if old.len() == new.len() => {
            let steps = lists::steps(path, new);
            (old.iter().zip(new).zip(steps)).all(|((old, new), at)| {
                path.within(at, |at| may_be_equal(at, old, new, may_stand_for))
            })
        }
        (Value::Object(old), Value::Object(new), ..) => {
            may_have_equal_fields(path, old, new, may_stand_for)
        }
        _ => false,
    }
}

/// A name that only one side has may be the original of a masked name, or the digest of a secret
/// one.
fn may_have_equal_fields(
    path: &mut Path,
    old: &Fields,
    new: &Fields,
    may_stand_for: MayStandFor,
) -> bool {
    let is_masked = |name: &&String| opaque::of(name) == Some(Opaque::Masked);
    let (shared, mut lone): (Vec<_>, Vec<_>) = old.keys().partition(|name| new.contains_key(*name));
    lone.extend(new.keys().filter(|name| !old.contains_key(*name)));
    let clear: Vec<_> = lone.iter().filter(|name| !is_masked(name)).collect();
    let may_be_renamed = old.keys().chain(new.keys()).find(is_masked).is_some_and(|digest| {
        !clear.is_empty()
            && clear.iter().all(|name| may_stand_for(path, digest, &name.as_str().into()))
    });
    (lone.is_empty() || may_be_renamed)
        && shared.iter().all(|name| {
            path.within(path.entry(name), |at| {
                may_be_equal(at, &old[*name], &new[*name], may_stand_for)
            })
        })
}
