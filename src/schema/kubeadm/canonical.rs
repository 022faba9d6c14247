//! The canonical form of a kubeadm config. Two configs have the same canonical form exactly when
//! the controller decodes them alike.

use std::fmt;

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::fields::{self, FieldType, KubeadmField};
use crate::schema::release::Release;
use crate::schema::units;
use crate::tree::json;
use crate::tree::opaque::{self, Opaque};
use crate::tree::path::{Path, Step};

/// A field of the wrong type. The error never holds the value, which may be secret.
#[derive(Clone, Debug, PartialEq)]
pub struct WrongType {
    pub path: Path,
    pub expected: &'static str,
}

impl fmt::Display for WrongType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let place = if self.path.0.is_empty() {
            "the kubeadm config".to_owned()
        } else {
            self.path.to_string()
        };
        write!(f, "{place} must be {}", self.expected)
    }
}

impl WrongType {
    /// The same error, as seen from one `step` further up.
    fn under(mut self, step: Step) -> Self {
        self.path.0.insert(0, step);
        self
    }
}

/// `config` must be in the API version that `release` compares.
pub fn canonical(config: &Value, release: Release) -> Result<Value, WrongType> {
    decode(config, &fields::CONFIG, release)
}

fn decode(value: &Value, ty: &FieldType, release: Release) -> Result<Value, WrongType> {
    match (ty, value) {
        (FieldType::Struct(fields), Value::Object(map)) => decode_struct(map, fields, release),
        (FieldType::List(element_type), Value::Array(list)) => {
            let mut decoded = Vec::with_capacity(list.len());
            for (index, element) in list.iter().enumerate() {
                let element = decode(element, element_type, release)
                    .map_err(|wrong| wrong.under(Step::Index(index)))?;
                decoded.push(element);
            }
            Ok(Value::Array(decoded))
        }
        (FieldType::Map(entry_type), Value::Object(map)) => {
            let mut decoded = Map::new();
            for (key, entry) in map {
                let entry = decode(entry, entry_type, release)
                    .map_err(|wrong| wrong.under(Step::Key(key.clone())))?;
                decoded.insert(key.clone(), entry);
            }
            Ok(Value::Object(decoded))
        }
        _ => match decode_scalar(value, ty) {
            Some(decoded) => Ok(decoded),
            None => Err(WrongType { path: Path::default(), expected: expectation(ty) }),
        },
    }
}

fn decode_struct(
    map: &Map<String, Value>,
    fields: &[KubeadmField],
    release: Release,
) -> Result<Value, WrongType> {
    let mut decoded = Map::new();
    for (name, value) in map {
        if value.is_null() {
            continue;
        }
        let Some(field) = find_field(fields, name, release) else {
            // A later series may have added the field, and would compare it like any other.
            if release.is_of_a_later_series() {
                decoded.insert(name.clone(), value.clone());
            }
            continue;
        };
        let value = decode(value, &field.ty, release)
            .map_err(|wrong| wrong.under(Step::Field(name.clone())))?;
        if !json::is_zero(&value) || field.zero_counts_in(release.api()) {
            decoded.insert(name.clone(), value);
        }
    }
    Ok(Value::Object(decoded))
}

/// Returns `None` for a value that is not of the type.
fn decode_scalar(value: &Value, ty: &FieldType) -> Option<Value> {
    let decoded = match (ty, value) {
        (FieldType::Text, Value::String(_)) | (FieldType::Flag, Value::Bool(_)) => value.clone(),
        (_, Value::Null) => zero(ty),
        // SOPS turns a value of any type into a string.
        (_, Value::String(text)) if opaque::of(text) == Some(Opaque::Encrypted) => value.clone(),
        (FieldType::Number, Value::Number(number)) => {
            let whole = number.as_f64().filter(|number| number.fract() == 0.0)?;
            Value::from(whole as i64)
        }
        (FieldType::Duration, Value::String(text)) => {
            units::format_duration(units::parse_duration(text)?).into()
        }
        (FieldType::Instant, Value::String(text)) => {
            text.parse::<Timestamp>().ok()?.to_string().into()
        }
        (FieldType::Quantity, Value::String(text)) => quantity(units::parse_quantity(text)?),
        (FieldType::Quantity, Value::Number(number)) => quantity(number.as_f64()?),
        _ => return None,
    };
    Some(decoded)
}

/// Removes the fields that `release` does not have, and returns their paths.
pub fn drop_unknown_fields(config: &mut Value, release: Release) -> Vec<Path> {
    let mut dropped = Vec::new();
    if !release.is_of_a_later_series() {
        drop_unknown_below(&mut Path::default(), config, &fields::CONFIG, release, &mut dropped);
    }
    dropped
}

fn drop_unknown_below(
    path: &mut Path,
    value: &mut Value,
    ty: &FieldType,
    release: Release,
    dropped: &mut Vec<Path>,
) {
    match (ty, value) {
        (FieldType::List(element_type), Value::Array(list)) => {
            for (index, element) in list.iter_mut().enumerate() {
                path.0.push(Step::Index(index));
                drop_unknown_below(path, element, element_type, release, dropped);
                path.0.pop();
            }
        }
        (FieldType::Struct(fields), Value::Object(map)) => map.retain(|name, value| {
            let field = find_field(fields, name, release);
            path.0.push(Step::Field(name.clone()));
            match field {
                Some(field) => drop_unknown_below(path, value, &field.ty, release, dropped),
                None => dropped.push(path.clone()),
            }
            path.0.pop();
            field.is_some()
        }),
        _ => {}
    }
}

fn find_field<'a>(
    fields: &'a [KubeadmField],
    name: &str,
    release: Release,
) -> Option<&'a KubeadmField> {
    fields.iter().find(|field| field.name == name && field.exists_in(release))
}

fn quantity(value: f64) -> Value {
    if value == 0.0 { "".into() } else { value.to_string().into() }
}

fn zero(ty: &FieldType) -> Value {
    match ty {
        FieldType::Flag => false.into(),
        FieldType::Number => 0.into(),
        FieldType::Struct(_) | FieldType::Map(_) => json::object(),
        FieldType::List(_) => Value::Null,
        FieldType::Text | FieldType::Duration | FieldType::Instant | FieldType::Quantity => {
            "".into()
        }
    }
}

fn expectation(ty: &FieldType) -> &'static str {
    match ty {
        FieldType::Text => "a string",
        FieldType::Number => "a whole number",
        FieldType::Flag => "true or false",
        FieldType::Duration => "a duration such as 5m",
        FieldType::Instant => "an RFC 3339 time",
        FieldType::Quantity => "a quantity such as 1Mi",
        FieldType::List(_) => "a list",
        FieldType::Map(_) | FieldType::Struct(_) => "an object",
    }
}
