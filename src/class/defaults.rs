//! Stored objects hold defaults that nobody wrote, and only the provider's CRD and webhook know
//! which. So a rendered object is never set beside a stored one as it is: the stored one's extra
//! fields are carried over.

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
    match (stored, after) {
        _ if before == after => stored.clone(),
        (Value::Object(stored), Value::Object(after)) => carry_over_fields(stored, before, after),
        (Value::Array(stored), Value::Array(after)) => carry_over_elements(stored, before, after),
        _ => after.clone(),
    }
}

fn carry_over_fields(stored: &Fields, before: &Value, after: &Fields) -> Value {
    // The stored fields that were not written are the defaults.
    let mut fields = stored.clone();
    fields.retain(|name, _| before.get(name).is_none());
    for (name, wanted) in after {
        let field = match stored.get(name) {
            Some(present) => carry_over(present, &before[name], wanted),
            // The server has dropped this value once already.
            None if before.get(name) == Some(wanted) => continue,
            None => wanted.clone(),
        };
        fields.insert(name.clone(), field);
    }
    Value::Object(fields)
}

/// An element keeps its defaults if it only moved, or if the list keeps its length.
fn carry_over_elements(stored: &[Value], before: &Value, after: &[Value]) -> Value {
    let earlier = before.as_array().filter(|earlier| earlier.len() == stored.len());
    let earlier = earlier.map_or(&[][..], Vec::as_slice);
    let mut elements = Vec::new();
    for (at, wanted) in after.iter().enumerate() {
        elements.push(match earlier.iter().position(|element| element == wanted) {
            Some(old_place) => stored[old_place].clone(),
            None if stored.len() == after.len() => {
                carry_over(&stored[at], earlier.get(at).unwrap_or(&Value::Null), wanted)
            }
            None => wanted.clone(),
        });
    }
    Value::Array(elements)
}

/// Which fields of a stored object may be defaults.
#[derive(Clone, Copy)]
pub enum Extras<'a> {
    None,
    Any,
    /// Any that this set does not name.
    Unowned(&'a FieldSet),
}

impl Extras<'_> {
    pub fn below(self, name: &str) -> Self {
        match self {
            Self::Unowned(set) => set.field(name).map_or(Self::Any, Self::Unowned),
            Self::None | Self::Any => self,
        }
    }

    /// An owned list may still have defaults in its elements.
    fn in_elements(self) -> Self {
        match self {
            Self::None => Self::None,
            Self::Any | Self::Unowned(_) => Self::Any,
        }
    }
}

/// The first field in which `stored` is not what the server makes of `written`. An opaque value may
/// be any.
pub fn first_mismatch(
    path: &mut Path,
    written: &Value,
    stored: &Value,
    extras: Extras,
) -> Option<Path> {
    let is_opaque = |value: &Value| value.as_str().and_then(opaque::of).is_some();
    match (written, stored) {
        _ if written == stored || is_opaque(written) || is_opaque(stored) => None,
        (Value::Object(written), Value::Object(stored)) => {
            first_mismatching_field(path, written, stored, extras)
        }
        (Value::Array(written), Value::Array(stored)) if written.len() == stored.len() => {
            for (at, step) in lists::steps(path, stored).into_iter().enumerate() {
                let mismatch = path.within(step, |path| {
                    first_mismatch(path, &written[at], &stored[at], extras.in_elements())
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
    extras: Extras,
) -> Option<Path> {
    // A field whose name is opaque may be any field that the other side has.
    let has_opaque_name = written.keys().chain(stored.keys()).any(|it| opaque::of(it).is_some());
    let only_stored = stored.keys().filter(|name| !written.contains_key(*name));
    for name in written.keys().chain(only_stored) {
        let extras = extras.below(name);
        let mismatch =
            path.within(path.entry(name), |path| match (written.get(name), stored.get(name)) {
                (Some(written), Some(stored)) => first_mismatch(path, written, stored, extras),
                _ if has_opaque_name => None,
                (Some(written), None) if is_left_out(written) => None,
                (None, _) if matches!(extras, Extras::Any) => None,
                _ => Some(path.clone()),
            });
        if mismatch.is_some() {
            return mismatch;
        }
    }
    None
}

/// A webhook writes the object back through Go types, which leave out what is empty.
fn is_left_out(value: &Value) -> bool {
    json::is_zero(value) || value.as_object().is_some_and(|fields| fields.values().all(is_left_out))
}

/// The part of a stored object's spec that somebody wrote. None if that is not recorded.
pub fn written_spec(object: &Object, whole: &Value) -> Option<Value> {
    let last_applied = whole["metadata"]["annotations"][keys::LAST_APPLIED].as_str();
    if let Some(mut manifest) =
        last_applied.and_then(|text| serde_json::from_str::<Value>(text).ok())
    {
        return json::take(&mut manifest, "spec");
    }
    // Whoever creates or updates an object is recorded as the owner of its CRD's defaults too.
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
        let stored = json!({"image": "a", "zone": "z", "tenancy": "shared", "disks": [{"size": 1, "fast": true}, {"size": 2, "fast": false}]});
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
        let mismatch = |written: Value, extras| {
            let stored = json!({"a": {"b": 1, "c": "ENC[x]"}, "list": [{"name": "n", "size": 1}]});
            first_mismatch(&mut Path::default(), &written, &stored, extras)
                .map(|path| path.to_string())
        };
        let owned: FieldSet = serde_json::from_value(json!({"f:a": {"f:b": {}}})).unwrap();
        let any = Extras::Any;
        assert_eq!(
            mismatch(json!({"a": {"c": "any"}, "list": [{"name": "n"}], "none": {"x": []}}), any),
            None
        );
        assert_eq!(mismatch(json!({"a": {}}), Extras::Unowned(&owned)).unwrap(), "a.b");
        assert_eq!(mismatch(json!({"list": [{"size": 2}]}), any).unwrap(), "list[n].size");
        assert_eq!(mismatch(json!({"list": []}), any).unwrap(), "list");
        assert_eq!(mismatch(json!({}), Extras::None).unwrap(), "a");
    }
}
