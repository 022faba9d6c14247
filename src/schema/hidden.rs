//! Recognises the differences that masking or encryption may have made up.
//!
//! A snapshot replaces a secret with a digest, and SOPS replaces it with ciphertext. Either can
//! make two equal values look different.

use serde_json::Value;

use crate::tree::diff::Difference;
use crate::tree::opaque::{self, Opaque};
use crate::tree::surroundings::Fields;

/// Where the two sides of a difference come from. In each case, an encrypted value may equal
/// anything, and two digests are equal exactly if their originals are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sides {
    /// Both are from one read or one snapshot. A snapshot masks a value on both sides or on
    /// neither, so a digest differs from whatever was left readable.
    OneSource,
    /// Either may be from a manifest, which was never masked. A digest may stand for any readable
    /// value that a snapshot could have masked.
    WithManifest,
    /// Both are rendered by a ClusterClass, whose patches can move an opaque value anywhere. The
    /// unknown output of a Go template is written as an encrypted value, and may be nothing at all.
    Rendered,
}

/// Whether a stored value and a manifest's value may in truth be equal.
pub fn may_be_no_difference(difference: &Difference) -> bool {
    Sides::WithManifest.may_be_equal(difference)
}

impl Sides {
    /// Whether opaque values make it possible that the two sides are in truth equal.
    pub fn may_be_equal(self, difference: &Difference) -> bool {
        match (&difference.from, &difference.to) {
            (Some(from), Some(to)) => self.may_have_equal_values(from, to),
            (Some(lone), None) | (None, Some(lone)) => {
                self == Self::Rendered && opacity(lone) == Some(Opaque::Encrypted)
            }
            (None, None) => false,
        }
    }

    fn may_have_equal_values(self, old: &Value, new: &Value) -> bool {
        match (opacity(old), opacity(new)) {
            (Some(Opaque::Encrypted), _) | (_, Some(Opaque::Encrypted)) => return true,
            (Some(Opaque::Masked), None) => return self.digest_may_stand_for(new),
            (None, Some(Opaque::Masked)) => return self.digest_may_stand_for(old),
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

    fn digest_may_stand_for(self, readable: &Value) -> bool {
        match self {
            Self::OneSource => false,
            // No release has masked anything but numbers, and text that is not empty.
            Self::WithManifest => readable.is_number() || (readable.is_string() && readable != ""),
            Self::Rendered => true,
        }
    }

    fn may_have_equal_fields(self, old: &Fields, new: &Fields) -> bool {
        let mut lone_names = Vec::from_iter(new.keys().filter(|name| !old.contains_key(*name)));
        for (name, field) in old {
            match new.get(name) {
                Some(other) if !self.may_have_equal_values(field, other) => return false,
                Some(_) => {}
                None => lone_names.push(name),
            }
        }
        if lone_names.is_empty() {
            return true;
        }
        // A name that only one side has may be the original of an opaque name.
        let mut all_names = old.keys().chain(new.keys());
        match self {
            Self::OneSource => false,
            Self::WithManifest => {
                all_names.any(|name| is_masked(name))
                    && lone_names.iter().any(|name| !is_masked(name))
            }
            Self::Rendered => all_names.any(|name| opaque::of(name).is_some()),
        }
    }
}

fn opacity(value: &Value) -> Option<Opaque> {
    opaque::of(value.as_str()?)
}

fn is_masked(name: &str) -> bool {
    opaque::of(name) == Some(Opaque::Masked)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::tree::path::Path;

    #[test]
    fn what_an_opaque_value_may_equal_depends_on_where_the_sides_come_from() {
        let (one, two) = (opaque::masked(&[1; 32]), opaque::masked(&[2; 32]));
        // The answers are those for one source, with a manifest, and for rendered specs.
        let rows = [
            (json!("a"), Some(json!("b")), [false, false, false]),
            (json!("ENC[a]"), Some(json!(["b"])), [true, true, true]),
            (json!("ENC[a]"), None, [false, false, true]),
            (json!(one), None, [false, false, false]),
            (json!(one), Some(json!("b")), [false, true, true]),
            (json!(one), Some(json!(true)), [false, false, true]),
            (json!(one), Some(json!(two)), [false, false, false]),
            (json!([one]), Some(json!([two])), [false, false, false]),
            (json!([one, "a"]), Some(json!(["b", "a"])), [false, true, true]),
            (json!([one, "a"]), Some(json!(["b", "c"])), [false, false, false]),
            (json!({&one: 1}), Some(json!({"a": 1})), [false, true, true]),
            (json!({"ENC[a]": 1}), Some(json!({"a": 1})), [false, false, true]),
        ];
        for (from, to, expected) in rows {
            let difference = Difference::new(Path::default(), Some(from), to);
            let answers = [Sides::OneSource, Sides::WithManifest, Sides::Rendered]
                .map(|sides| sides.may_be_equal(&difference));
            assert_eq!(answers, expected, "{difference:?}");
        }
    }
}
