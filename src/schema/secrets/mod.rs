//! Which values may be secret. In a free-form place a value is shown only if it is plain, and
//! nothing beside it suggests a credential.

mod annotations;
mod conditions;
pub mod first_rule;
mod inline;
mod names;
mod patches;
mod place;
mod siblings;
mod values;

use serde_json::Value;

pub use inline::redact;
pub use place::Place;

use super::kinds::GroupKind;
use crate::tree::diff::Difference;
use crate::tree::path::Path;
use crate::tree::surroundings::{Side, Surroundings};

/// How much is known about the fields of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensitivity {
    /// A kubeadm config, or an object that holds one.
    Kubeadm,
    /// Cluster API's core kinds, where only variables, patches and annotations are free-form.
    Core,
    /// Another provider's kinds: only names and shapes give a hint.
    Foreign,
}

impl Sensitivity {
    pub fn of(kind: &GroupKind) -> Self {
        if kind.is_kubeadm() {
            return Self::Kubeadm;
        }
        if kind.is_core() { Self::Core } else { Self::Foreign }
    }

    /// Whether a report has to leave out the values of `difference`.
    pub fn hides(self, difference: &Difference) -> bool {
        !difference.surroundings.lists_keys && !self.secrets_in(difference).is_empty()
    }

    /// The secrets in both values of `difference`, by what stood beside them before or after.
    pub fn secrets_in(self, difference: &Difference) -> Vec<Value> {
        let Difference { path, from, to, surroundings, .. } = difference;
        let mut secrets = Vec::new();
        let Some(either) = to.as_ref().or(from.as_ref()) else { return secrets };
        let [before, after] =
            [Side::Old, Side::New].map(|side| self.place(path, surroundings, side, either));
        for value in [from, to].into_iter().flatten() {
            before.collect_secrets(value, &mut secrets);
            if after != before {
                after.collect_secrets(value, &mut secrets);
            }
        }
        secrets
    }

    /// Whether the scalar `leaf` at `path` may be secret, where nothing is known to stand beside
    /// it.
    pub fn is_secret(self, path: &Path, leaf: &Value) -> bool {
        self.place(path, &Surroundings::default(), Side::New, leaf).is_secret(leaf)
    }

    /// The place of `value`, which stands at `path`.
    fn place(self, path: &Path, surroundings: &Surroundings, side: Side, value: &Value) -> Place {
        let steps = path.0.iter().zip((0..path.0.len()).rev());
        steps.fold(Place::root(self), |place, (step, steps_back)| {
            let inside = match steps_back.checked_sub(1) {
                Some(next) => surroundings.siblings(side, next),
                None => value.as_object(),
            };
            place.step(step, surroundings.siblings(side, steps_back), inside)
        })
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
            (hook.as_str(), "q7Zr2LxV9wKd", true),
            ("backup.example/token", "maple", true),
            ("cluster.x-k8s.io/token", "maple", true),
            (keys::CLONED_FROM_NAME, "u8k2zq0x7vj4m1wd", false),
            (keys::LAST_APPLIED, "{}", true),
        ];
        for sensitivity in [Sensitivity::Core, Sensitivity::Kubeadm, Sensitivity::Foreign] {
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
