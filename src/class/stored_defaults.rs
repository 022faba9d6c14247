//! Allows for the defaults in a stored object.
//!
//! A stored object has fields that nobody wrote, and only the provider's CRD and webhook know
//! which. So a rendered object is never compared with a stored one as it is: the extra fields of
//! the stored one are either carried over or ignored.

use serde_json::Value;

use crate::model::field_set::FieldSet;
use crate::model::managers;
use crate::schema::keys;
use crate::store::Object;
use crate::tree::path::Path;
use crate::tree::surroundings::Fields;
use crate::tree::{json, lists, opaque};

/// What `stored` becomes if `after` is written in place of `before`.
pub fn carry_over(stored: &Value, before: &Value, after: &Value) -> Value {
    if before == after {
        return stored.clone();
    }
    match (stored, after) {
        (Value::Object(stored), Value::Object(after)) => carry_over_fields(stored, before, after),
        (Value::Array(stored), Value::Array(after)) => carry_over_elements(stored, before, after),
        _ => after.clone(),
    }
}

fn carry_over_fields(stored: &Fields, before: &Value, after: &Fields) -> Value {
    // The stored fields that were not written are the defaults.
    let mut fields = stored.clone();
    fields.retain(|name, _| before.get(name).is_none());
    for (name, desired) in after {
        let field = match stored.get(name) {
            Some(present) => carry_over(present, &before[name], desired),
            // The server has dropped this value once already, and would do so again.
            None if before.get(name) == Some(desired) => continue,
            None => desired.clone(),
        };
        fields.insert(name.clone(), field);
    }
    Value::Object(fields)
}

/// An element keeps its defaults if it only moved, or if the list keeps its length.
fn carry_over_elements(stored: &[Value], before: &Value, after: &[Value]) -> Value {
    // The written elements can be paired with the stored ones only if there are as many.
    let before: &[Value] = match before {
        Value::Array(elements) if elements.len() == stored.len() => elements,
        _ => &[],
    };
    let mut elements = Vec::new();
    for (index, desired) in after.iter().enumerate() {
        elements.push(match before.iter().position(|element| element == desired) {
            Some(old_index) => stored[old_index].clone(),
            None if stored.len() == after.len() => {
                carry_over(&stored[index], before.get(index).unwrap_or(&Value::Null), desired)
            }
            None => desired.clone(),
        });
    }
    Value::Array(elements)
}

/// Which of the fields that only the stored object has may be defaults.
#[derive(Clone, Copy)]
pub enum PossibleDefaults<'a> {
    None,
    All,
    /// The fields in this set were written, and any other may be a default.
    AllBut(&'a FieldSet),
}

impl PossibleDefaults<'_> {
    pub fn below(self, name: &str) -> Self {
        match self {
            Self::AllBut(written) => written.field(name).map_or(Self::All, Self::AllBut),
            Self::None | Self::All => self,
        }
    }

    /// A list that was written may still have defaults in its elements.
    fn in_elements(self) -> Self {
        match self {
            Self::None => Self::None,
            Self::All | Self::AllBut(_) => Self::All,
        }
    }
}

/// The first field in which `stored` is not what the server makes of `written`. Both stand at
/// `path`. An opaque value matches anything.
pub fn first_mismatch(
    path: &mut Path,
    written: &Value,
    stored: &Value,
    defaults: PossibleDefaults,
) -> Option<Path> {
    if written == stored || is_opaque(written) || is_opaque(stored) {
        return None;
    }
    match (written, stored) {
        (Value::Object(written), Value::Object(stored)) => {
            first_mismatching_field(path, written, stored, defaults)
        }
        (Value::Array(written), Value::Array(stored)) if written.len() == stored.len() => {
            for (index, step) in lists::steps(path, stored).into_iter().enumerate() {
                let mismatch = path.within(step, |path| {
                    first_mismatch(path, &written[index], &stored[index], defaults.in_elements())
                });
                if mismatch.is_some() {
                    return mismatch;
                }
            }
            None
        }
        (Value::Number(_), _) if written.as_f64() == stored.as_f64() => None,
        _ => Some(path.clone()),
    }
}

fn first_mismatching_field(
    path: &mut Path,
    written: &Fields,
    stored: &Fields,
    defaults: PossibleDefaults,
) -> Option<Path> {
    // A field whose name is opaque may be any field that the other side has.
    let has_opaque_name =
        written.keys().chain(stored.keys()).any(|name| opaque::of(name).is_some());
    let only_stored = stored.keys().filter(|name| !written.contains_key(*name));
    for name in written.keys().chain(only_stored) {
        let defaults = defaults.below(name);
        let mismatch =
            path.within(path.entry(name), |path| match (written.get(name), stored.get(name)) {
                (Some(written), Some(stored)) => first_mismatch(path, written, stored, defaults),
                _ if has_opaque_name => None,
                (Some(written), None) if is_dropped_as_empty(written) => None,
                (None, _) if matches!(defaults, PossibleDefaults::All) => None,
                _ => Some(path.clone()),
            });
        if mismatch.is_some() {
            return mismatch;
        }
    }
    None
}

fn is_opaque(value: &Value) -> bool {
    value.as_str().and_then(opaque::of).is_some()
}

/// A webhook writes the object back through Go types, which leave out what is empty.
fn is_dropped_as_empty(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().all(is_dropped_as_empty),
        _ => json::is_zero(value),
    }
}

/// The part of a stored object's spec that somebody wrote, or None if that is not recorded. `whole`
/// is the parsed object.
pub fn written_spec(object: &Object, whole: &Value) -> Option<Value> {
    if let Some(last_applied) = whole["metadata"]["annotations"][keys::LAST_APPLIED].as_str()
        && let Ok(mut manifest) = serde_json::from_str::<Value>(last_applied)
    {
        return json::take(&mut manifest, "spec");
    }
    // Only a server-side apply records what was written. Whoever creates or updates an object is
    // recorded as the owner of its CRD's defaults too.
    let entries = managers::entries(object);
    let applier = entries.iter().find(|entry| entry.is_apply() && entry.writes_spec())?;
    Some(applier.fields.field("spec")?.part_of(&whole["spec"]))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn defaults_stay_and_what_was_written_goes() {
        let disks = json!([{"size": 1, "fast": true}, {"size": 2, "fast": false}]);
        let stored = json!({"image": "a", "zone": "z", "tenancy": "shared", "disks": disks});
        let before =
            json!({"image": "a", "zone": "z", "empty": [], "disks": [{"size": 1}, {"size": 2}]});
        let after = json!({"image": "b", "empty": [], "disks": [{"size": 2}]});
        let expected =
            json!({"image": "b", "tenancy": "shared", "disks": [{"size": 2, "fast": false}]});
        assert_eq!(carry_over(&stored, &before, &after), expected);
    }

    #[test]
    fn writing_a_default_out_changes_nothing() {
        let stored = json!({"tenancy": "shared", "disks": [{"size": 1, "fast": true}]});
        assert_eq!(carry_over(&stored, &json!({"disks": [{"size": 1}]}), &stored), stored);
    }

    #[test]
    fn an_extra_field_is_a_default_unless_the_controller_wrote_it() {
        let mismatch = |written: Value, defaults| {
            let stored = json!({"a": {"b": 1, "c": "ENC[x]"}, "list": [{"name": "n", "size": 1}]});
            first_mismatch(&mut Path::default(), &written, &stored, defaults)
                .map(|path| path.to_string())
        };
        let owned: FieldSet = serde_json::from_value(json!({"f:a": {"f:b": {}}})).unwrap();
        let all = PossibleDefaults::All;
        assert_eq!(
            mismatch(json!({"a": {"c": "any"}, "list": [{"name": "n"}], "none": {"x": []}}), all),
            None
        );
        assert_eq!(mismatch(json!({"a": {}}), PossibleDefaults::AllBut(&owned)).unwrap(), "a.b");
        assert_eq!(mismatch(json!({"list": [{"size": 2}]}), all).unwrap(), "list[n].size");
        assert_eq!(mismatch(json!({"list": []}), all).unwrap(), "list");
        assert_eq!(mismatch(json!({}), PossibleDefaults::None).unwrap(), "a");
    }
}
