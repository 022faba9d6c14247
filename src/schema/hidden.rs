//! Differences that masking or encryption may have made up.

use serde_json::Value;

use crate::tree::diff::Difference;
use crate::tree::opaque::{self, Opaque};
use crate::tree::surroundings::Fields;

/// Where the two sides of a difference come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sides {
    /// One read or one snapshot. A snapshot masks a value on both sides or on neither, so a digest
    /// differs from whatever was left readable.
    OneSource,
    /// Either may be a manifest's, which was never masked. A digest may stand for any such value.
    WithManifest,
}

/// Whether a stored value and a manifest's may in truth be equal.
pub fn may_be_no_difference(difference: &Difference) -> bool {
    Sides::WithManifest.may_be_equal(difference)
}

impl Sides {
    /// Whether opaque values make it possible that the two sides are in truth equal.
    pub fn may_be_equal(self, difference: &Difference) -> bool {
        match (&difference.from, &difference.to) {
            (Some(from), Some(to)) => self.may_have_equal_values(from, to),
            _ => false,
        }
    }

    fn may_have_equal_values(self, old: &Value, new: &Value) -> bool {
        match [old, new].map(|value| value.as_str().and_then(opaque::of)) {
            [Some(Opaque::Encrypted), _] | [_, Some(Opaque::Encrypted)] => return true,
            [Some(Opaque::Masked), None] => return self.may_stand_for(new),
            [None, Some(Opaque::Masked)] => return self.may_stand_for(old),
            _ => {}
        }
        match (old, new) {
            (Value::Array(old), Value::Array(new)) => {
                old.len() == new.len()
                    && old.iter().zip(new).all(|(old, new)| self.may_have_equal_values(old, new))
            }
            (Value::Object(old), Value::Object(new)) => self.may_have_equal_fields(old, new),
            _ => old == new,
        }
    }

    /// Whether a digest may be that of `clear`. No release has masked anything but numbers and
    /// text that is not empty.
    fn may_stand_for(self, clear: &Value) -> bool {
        self == Self::WithManifest && (clear.is_number() || clear.is_string() && clear != "")
    }

    /// A name that only one side has may be the original of a masked name.
    fn may_have_equal_fields(self, old: &Fields, new: &Fields) -> bool {
        let mut lone_names = Vec::from_iter(new.keys().filter(|name| !old.contains_key(*name)));
        for (name, field) in old {
            match new.get(name) {
                Some(other) if !self.may_have_equal_values(field, other) => return false,
                Some(_) => {}
                None => lone_names.push(name),
            }
        }
        let is_masked = |name: &String| opaque::of(name) == Some(Opaque::Masked);
        lone_names.is_empty()
            || self == Self::WithManifest
                && old.keys().chain(new.keys()).any(is_masked)
                && !lone_names.into_iter().all(is_masked)
    }
}
