//! Decides which values may be secret.
//!
//! A free-form value counts as secret unless one of two tables shows it to be harmless: `shapes.rs`
//! goes by the value alone, and `words.rs` by its name and its spelling. `place.rs` applies that
//! rule.

mod annotations;
mod inline;
mod passwords;
mod place;
mod quotes;
mod sensitivity;
mod shapes;
mod words;

use std::collections::HashSet;

use serde_json::Value;

pub use passwords::{PasswordVariables, scalars};
pub use place::ValuePlace;
pub use quotes::{MessageIndex, QuotedSecrets, SHORTEST_QUOTED};
pub use sensitivity::Sensitivity;
pub use shapes::is_harmless;

use crate::tree::diff::Difference;
use crate::tree::path::Path;
use crate::tree::surroundings::{Side, Surroundings};

/// The secrets that a report masks although their place in an object does not show them to be.
#[derive(Default)]
pub struct KnownSecrets {
    pub quotes: QuotedSecrets,
    pub passwords: PasswordVariables,
}

/// The values that a snapshot masks wherever they stand, because of what a class says of them.
#[derive(Default)]
pub struct ClassSecrets {
    /// The Clusters' values of variables with `format: password`.
    pub passwords: HashSet<Value>,
    /// What patches have made of those, and of variables that are named as credentials.
    pub rendered: HashSet<Value>,
}

impl Sensitivity {
    /// Whether a report has to leave out the values of `difference`.
    pub fn has_secret_in(self, difference: &Difference) -> bool {
        // The values of such a difference are only the names of a list's elements.
        if difference.surroundings.lists_keys {
            return false;
        }
        let mut has_secret = false;
        for place in self.places(difference) {
            for value in [&difference.from, &difference.to].into_iter().flatten() {
                place.visit_secrets(value, &mut |_, _| has_secret = true);
            }
        }
        has_secret
    }

    /// The place of `difference` before the change and after it. The two can differ, because a
    /// place depends on the fields beside it.
    pub fn places(self, difference: &Difference) -> [ValuePlace; 2] {
        let Difference { path, from, to, surroundings, .. } = difference;
        let value = to.as_ref().or(from.as_ref()).unwrap_or(&Value::Null);
        [Side::Old, Side::New].map(|side| self.place(path, surroundings, side, value))
    }

    /// Whether the scalar `leaf` at `path` may be secret, where the fields beside it are not known.
    pub fn is_secret(self, path: &Path, leaf: &Value) -> bool {
        self.place(path, &Surroundings::default(), Side::New, leaf).is_secret(leaf)
    }

    /// The place of `value`, which stands at `path`.
    fn place(
        self,
        path: &Path,
        surroundings: &Surroundings,
        side: Side,
        value: &Value,
    ) -> ValuePlace {
        let mut place = ValuePlace::root(self);
        for (index, step) in path.0.iter().enumerate() {
            let steps_left = path.0.len() - 1 - index;
            let siblings = surroundings.siblings(side, steps_left);
            let children = match steps_left {
                0 => value.as_object(),
                _ => surroundings.siblings(side, steps_left - 1),
            };
            place = place.step(step, siblings, children);
        }
        place
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::keys;

    #[test]
    fn a_lone_annotation_is_judged_by_its_name_and_its_value() {
        let hook = format!("{}/backup", keys::PRE_DRAIN_HOOK);
        let rows = [
            (hook.as_str(), "backup-operator", false),
            (hook.as_str(), "https://bot:maple@backup.example", true),
            ("backup.example/site", "maple", true),
            ("backup.example/zone", "maple", false),
            ("backup.example/token", "maple", true),
            ("cluster.x-k8s.io/token", "maple", true),
            (keys::CLONED_FROM_NAME, "u8k2zq0x7vj4m1wd", false),
            (keys::LAST_APPLIED, "{}", true),
        ];
        for sensitivity in [Sensitivity::Core, Sensitivity::Kubeadm, Sensitivity::OtherProvider] {
            for (name, value, is_secret) in rows {
                let mut path = Path::dotted("metadata.annotations");
                path.0.push(path.entry(name));
                assert_eq!(
                    sensitivity.is_secret(&path, &value.into()),
                    is_secret,
                    "{name}: {value}"
                );
            }
        }
    }
}
