//! Reading and editing JSON by dotted field names. The empty path is the value itself.

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

fn names(path: &str) -> impl Iterator<Item = &str> {
    path.split('.').filter(|name| !name.is_empty())
}

/// The value at `path`; `null` counts as absent.
pub fn get<'a>(mut value: &'a Value, path: &str) -> Option<&'a Value> {
    for name in names(path) {
        value = value.get(name)?;
    }
    if value.is_null() { None } else { Some(value) }
}

pub fn get_mut<'a>(mut value: &'a mut Value, path: &str) -> Option<&'a mut Value> {
    for name in names(path) {
        value = value.get_mut(name)?;
    }
    if value.is_null() { None } else { Some(value) }
}

pub fn text<'a>(value: &'a Value, path: &str) -> Option<&'a str> {
    get(value, path)?.as_str()
}

pub fn items<'a>(value: &'a Value, path: &str) -> &'a [Value] {
    get(value, path).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

pub fn items_mut<'a>(value: &'a mut Value, path: &str) -> &'a mut [Value] {
    get_mut(value, path).and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
}

pub fn take(value: &mut Value, path: &str) -> Option<Value> {
    let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
    get_mut(value, parent)?.as_object_mut()?.remove(name).filter(|taken| !taken.is_null())
}

/// Stores `new` at `path`, making objects along the way.
pub fn set(mut value: &mut Value, path: &str, new: impl Into<Value>) {
    for name in names(path) {
        if !value.is_object() {
            *value = object();
        }
        value = &mut value[name];
    }
    *value = new.into();
}

/// Stores `new` at `path`, or clears the place if there is none.
pub fn assign(value: &mut Value, path: &str, new: Option<Value>) {
    if let Some(new) = new {
        set(value, path, new);
    } else {
        take(value, path);
    }
}

pub fn set_default(value: &mut Value, path: &str, default: impl Into<Value>) {
    if get(value, path).is_none_or(|present| present == "") {
        set(value, path, default);
    }
}

pub fn object() -> Value {
    Value::Object(Map::new())
}

/// Whether Go would hold this as the zero value of its type.
pub fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(list) => list.is_empty(),
        Value::Object(map) => map.is_empty(),
    }
}

/// Removes, at any depth and from the leaves up, every field that `unwanted` picks.
pub fn remove_fields(value: &mut Value, unwanted: &impl Fn(&str, &Value) -> bool) {
    match value {
        Value::Array(list) => {
            for element in list {
                remove_fields(element, unwanted);
            }
        }
        Value::Object(map) => map.retain(|name, field| {
            remove_fields(field, unwanted);
            !unwanted(name, field)
        }),
        _ => {}
    }
}

pub fn remove_nulls(value: &mut Value) {
    remove_fields(value, &|_, field| field.is_null());
}

/// For `deserialize_with`: Kubernetes reads `null` as an absent field.
pub fn null_is_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}
