//! Stored objects hold defaults that nobody wrote, and only the provider's CRD and webhook know
//! which. So a rendered object is never set beside a stored one as it is: the stored one's extra
//! fields are carried over.

use serde_json::Value;

use crate::model::managers;
use crate::schema::keys;
use crate::store::Object;
use crate::tree::path::Path;
use crate::tree::{json, lists, opaque};

/// What `stored` becomes if `after` is written in place of `before`.
pub fn carry_over(stored: &Value, before: &Value, after: &Value) -> Value {
    match (stored, after) {
        _ if before == after => stored.clone(),
        (Value::Object(present), Value::Object(wanted)) => {
            let defaults = present
                .iter()
                .filter(|(name, _)| before.get(name).is_none() && !wanted.contains_key(*name));
            let written = wanted.iter().filter_map(|(name, field)| {
                match (present.get(name), before.get(name)) {
                    (Some(present), earlier) => {
                        Some((name, carry_over(present, earlier.unwrap_or(&Value::Null), field)))
                    }
                    // The server has dropped it once already.
                    (None, Some(earlier)) if earlier == field => None,
                    (None, _) => Some((name, field.clone())),
                }
            });
            defaults
                .map(|(name, field)| (name, field.clone()))
                .chain(written)
                .map(|(name, it)| (name.clone(), it))
                .collect()
        }
        (Value::Array(present), Value::Array(wanted)) => {
            let earlier = before.as_array().filter(|earlier| earlier.len() == present.len());
            let element = |(at, element): (usize, &Value)| {
                let moved = earlier.and_then(|earlier| earlier.iter().position(|it| it == element));
                let at = moved.or((present.len() == wanted.len()).then_some(at));
                at.map_or(element.clone(), |at| {
                    carry_over(&present[at], earlier.map_or(&Value::Null, |it| &it[at]), element)
                })
            };
            wanted.iter().enumerate().map(element).collect()
        }
        _ => after.clone(),
    }
}

/// Which fields of a stored object may be defaults.
#[derive(Clone, Copy)]
pub enum Extras<'a> {
    None,
    /// Any that this `fieldsV1` set does not name.
    Unowned(&'a Value),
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
            let has_opaque_name =
                written.keys().chain(stored.keys()).any(|name| opaque::of(name).is_some());
            written
                .keys()
                .chain(stored.keys().filter(|name| !written.contains_key(*name)))
                .find_map(|name| {
                    let extras = extras.below(name);
                    path.within(path.entry(name), |path| {
                        match (written.get(name), stored.get(name)) {
                            (Some(written), Some(stored)) => {
                                first_mismatch(path, written, stored, extras)
                            }
                            _ if has_opaque_name => None,
                            (Some(written), None) => (!is_left_out(written)).then(|| path.clone()),
                            (None, _) => (!matches!(extras, Extras::Unowned(Value::Null)))
                                .then(|| path.clone()),
                        }
                    })
                })
        }
        (Value::Array(written), Value::Array(stored)) if written.len() == stored.len() => {
            let mut elements =
                lists::steps(path, stored).into_iter().zip(written.iter().zip(stored));
            elements.find_map(|(step, (written, stored))| {
                path.within(step, |path| first_mismatch(path, written, stored, extras.below("")))
            })
        }
        (Value::Number(_), _) if written.as_f64() == stored.as_f64() => None,
        _ => Some(path.clone()),
    }
}

impl Extras<'_> {
    pub fn below(self, name: &str) -> Self {
        if let Self::Unowned(set) = self { Self::Unowned(&set[format!("f:{name}")]) } else { self }
    }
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
    Some(owned(&whole["spec"], &applier.fields["f:spec"]))
}

fn owned(value: &Value, set: &Value) -> Value {
    let Some(fields) = value.as_object().filter(|_| !json::is_zero(set)) else {
        return value.clone();
    };
    fields
        .iter()
        .filter_map(|(name, field)| {
            Some((name.as_str(), owned(field, set.get(format!("f:{name}"))?)))
        })
        .collect()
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
        let (any, owned) = (Extras::Unowned(&Value::Null), json!({"f:a": {"f:b": {}}}));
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
