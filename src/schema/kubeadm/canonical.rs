//! A spelling of a kubeadm config in which two are equal as JSON exactly when the controller
//! decodes them alike.

use std::fmt;

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::fields::{self, Field, Type};
use crate::schema::release::Release;
use crate::schema::units;
use crate::tree::json;
use crate::tree::opaque::{self, Opaque};
use crate::tree::path::{Path, Step};

/// Names the place and never the value, which may be secret.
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

/// `config` must be in the API version that `release` compares.
pub fn canonical(config: &Value, release: Release) -> Result<Value, WrongType> {
    Decoder { release }.decode(config, &fields::CONFIG)
}

/// Removes the fields that `release` does not have, and gives their paths.
pub fn drop_unknown_fields(config: &mut Value, release: Release) -> Vec<Path> {
    fn visit(
        path: &mut Path,
        value: &mut Value,
        ty: &Type,
        release: Release,
        dropped: &mut Vec<Path>,
    ) {
        match (ty, value) {
            (Type::List(element), Value::Array(list)) => {
                for (at, item) in list.iter_mut().enumerate() {
                    path.within(Step::Index(at), |path| {
                        visit(path, item, element, release, dropped)
                    });
                }
            }
            (Type::Struct(fields), Value::Object(map)) => map.retain(|name, value| {
                let field =
                    fields.iter().find(|field| field.name == name && field.exists_in(release));
                path.within(Step::Field(name.clone()), |path| match field {
                    Some(field) => visit(path, value, &field.ty, release, dropped),
                    None => dropped.push(path.clone()),
                });
                field.is_some()
            }),
            _ => {}
        }
    }
    let mut dropped = Vec::new();
    if !release.is_of_a_later_series() {
        visit(&mut Path::default(), config, &fields::CONFIG, release, &mut dropped);
    }
    dropped
}

struct Decoder {
    release: Release,
}

impl Decoder {
    fn decode(&self, value: &Value, ty: &Type) -> Result<Value, WrongType> {
        let wrong = || WrongType { path: Path::default(), expected: expectation(ty) };
        Ok(match (ty, value) {
            (Type::Text, Value::String(_)) | (Type::Flag, Value::Bool(_)) => value.clone(),
            (Type::Struct(fields), Value::Object(map)) => self.decode_struct(map, fields)?,
            (Type::List(element), Value::Array(list)) => {
                let decoded = list
                    .iter()
                    .enumerate()
                    .map(|(at, item)| self.below(|| Step::Index(at), item, element));
                Value::Array(decoded.collect::<Result<_, _>>()?)
            }
            (Type::Map(entry), Value::Object(map)) => {
                let decoded = map.iter().map(|(key, item)| {
                    Ok((key.clone(), self.below(|| Step::Key(key.clone()), item, entry)?))
                });
                Value::Object(decoded.collect::<Result<_, _>>()?)
            }
            (_, Value::Null) => zero(ty),
            (_, Value::String(text)) if opaque::of(text) == Some(Opaque::Encrypted) => {
                value.clone()
            }
            (Type::Number, Value::Number(number)) => {
                (number.as_f64().filter(|number| number.fract() == 0.0).ok_or_else(wrong)? as i64)
                    .into()
            }
            (Type::Duration, Value::String(text)) => {
                units::format_duration(units::parse_duration(text).ok_or_else(wrong)?).into()
            }
            (Type::Instant, Value::String(text)) => {
                text.parse::<Timestamp>().map_err(|_| wrong())?.to_string().into()
            }
            (Type::Quantity, Value::String(text)) => {
                quantity(units::parse_quantity(text).ok_or_else(wrong)?)
            }
            (Type::Quantity, Value::Number(number)) => quantity(number.as_f64().ok_or_else(wrong)?),
            _ => return Err(wrong()),
        })
    }

    fn below(
        &self,
        step: impl FnOnce() -> Step,
        value: &Value,
        ty: &Type,
    ) -> Result<Value, WrongType> {
        self.decode(value, ty).map_err(|mut wrong| {
            wrong.path.0.insert(0, step());
            wrong
        })
    }

    fn decode_struct(
        &self,
        map: &Map<String, Value>,
        fields: &[Field],
    ) -> Result<Value, WrongType> {
        let mut decoded = Map::new();
        for (name, value) in map.iter().filter(|(_, value)| !value.is_null()) {
            match fields.iter().find(|field| field.name == name && field.exists_in(self.release)) {
                Some(field) => {
                    let value = self.below(|| Step::Field(name.clone()), value, &field.ty)?;
                    if !json::is_zero(&value) || field.zero_counts_in(self.release.api()) {
                        decoded.insert(name.clone(), value);
                    }
                }
                // A later series may have added the field, and a new field takes part at once.
                None if self.release.is_of_a_later_series() => {
                    drop(decoded.insert(name.clone(), value.clone()))
                }
                None => {}
            }
        }
        Ok(Value::Object(decoded))
    }
}

fn quantity(value: f64) -> Value {
    if value == 0.0 { "".into() } else { value.to_string().into() }
}

fn zero(ty: &Type) -> Value {
    match ty {
        Type::Flag => false.into(),
        Type::Number => 0.into(),
        Type::Struct(_) | Type::Map(_) => json::object(),
        Type::List(_) => Value::Null,
        Type::Text | Type::Duration | Type::Instant | Type::Quantity => "".into(),
    }
}

fn expectation(ty: &Type) -> &'static str {
    match ty {
        Type::Text => "a string",
        Type::Number => "a whole number",
        Type::Flag => "true or false",
        Type::Duration => "a duration such as 5m",
        Type::Instant => "an RFC 3339 time",
        Type::Quantity => "a quantity such as 1Mi",
        Type::List(_) => "a list",
        Type::Map(_) | Type::Struct(_) => "an object",
    }
}
