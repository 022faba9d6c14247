//! Differences that masking or encryption may have made up.

use serde_json::Value;

use super::secrets::Sensitivity;
use crate::tree::diff::Difference;
use crate::tree::lists;
use crate::tree::opaque::{self, Opaque};
use crate::tree::path::Path;

/// Whether opaque values make it possible that the two sides are in truth equal.
pub fn may_be_no_difference(difference: &Difference, sensitivity: Sensitivity) -> bool {
    match (&difference.from, &difference.to) {
        (Some(from), Some(to)) => may_be_equal(&mut difference.path.clone(), from, to, sensitivity),
        _ => false,
    }
}

fn may_be_equal(path: &mut Path, old: &Value, new: &Value, sensitivity: Sensitivity) -> bool {
    let opacity = |value: &Value| value.as_str().and_then(opaque::of);
    match (old, new, opacity(old), opacity(new)) {
        _ if old == new => true,
        (.., Some(Opaque::Encrypted), _) | (.., Some(Opaque::Encrypted)) => true,
        (.., Some(Opaque::Masked), Some(Opaque::Masked)) => false,
        // A value that `snapshot` would have left readable cannot be the one that it masked.
        (_, clear, Some(Opaque::Masked), None) | (clear, _, None, Some(Opaque::Masked)) => {
            sensitivity.is_secret(path, clear)
        }
        (Value::Array(old), Value::Array(new), ..) if old.len() == new.len() => {
            let steps = lists::steps(path, new);
            (old.iter().zip(new).zip(steps))
                .all(|((old, new), at)| path.within(at, |at| may_be_equal(at, old, new, sensitivity)))
        }
        (Value::Object(old), Value::Object(new), ..) if old.keys().eq(new.keys()) => old
            .iter()
            .all(|(name, old)| path.within(path.entry(name), |path| may_be_equal(path, old, &new[name], sensitivity))),
        _ => false,
    }
}
