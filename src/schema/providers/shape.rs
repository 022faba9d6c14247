//! The shape of a provider's config. Reading a config by its shape gives JSON that is equal exactly
//! when the provider's Go structs are.

use std::fmt;

use serde_json::{Map, Value};

use crate::tree::path::{Path, Step};
use crate::tree::{json, opaque};

pub enum Shape {
    Text,
    Flag,
    Number,
    /// Any JSON, in which every `false`, `""` and `{}` counts.
    Json,
    List(&'static Shape),
    Map(&'static Shape),
    /// Each row has the names of fields, with spaces between them, and the shape that they share.
    Struct(&'static [(&'static str, Shape)]),
    /// A pointer: its zero value differs from its absence.
    Optional(&'static Shape),
}

pub const TEXTS: Shape = Shape::List(&Shape::Text);
pub const TEXT_MAP: Shape = Shape::Map(&Shape::Text);

/// What has happened to a config by the time its controller compares it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConfigReading {
    /// A stored object. The server has pruned it, so a field that is not known here is one of
    /// another release.
    Stored,
    /// JSON that a known release decodes itself, dropping the fields that it lacks.
    Decoded,
    /// A stored object once a controller or a webhook has written it, which leaves out empty lists
    /// and maps.
    Rewritten,
}

/// The path of a field that has the wrong type. The error never holds the value, which may be
/// secret.
#[derive(Debug)]
pub struct ShapeMismatch {
    path: Path,
}

impl Shape {
    pub fn read(&self, value: &Value, reading: ConfigReading) -> Result<Value, ShapeMismatch> {
        Ok(match (self, value) {
            (Self::Optional(shape), _) => shape.read(value, reading)?,
            (Self::Json, _) | (Self::Text, Value::String(_)) | (Self::Flag, Value::Bool(_)) => {
                value.clone()
            }
            (Self::Number, Value::Number(_)) => value.clone(),
            (Self::List(shape), Value::Array(list)) => {
                let mut elements = Vec::with_capacity(list.len());
                for (index, element) in list.iter().enumerate() {
                    let element = shape.read(element, reading);
                    elements.push(element.map_err(|wrong| wrong.under(Step::Index(index)))?);
                }
                Value::Array(elements)
            }
            (Self::Map(shape), Value::Object(map)) => {
                let mut entries = Map::new();
                for (key, entry) in map {
                    // The error leaves out the key too, since users choose it.
                    let entry = shape
                        .read(entry, reading)
                        .map_err(|wrong| wrong.under(Step::Key("*".to_owned())))?;
                    entries.insert(key.clone(), entry);
                }
                Value::Object(entries)
            }
            (Self::Struct(_), Value::Object(fields)) => self.read_fields(fields, reading)?.into(),
            (Self::Text, Value::Null) => "".into(),
            (_, Value::Null) => json::object(),
            (_, Value::String(text)) if opaque::of(text).is_some() => value.clone(),
            _ => return Err(ShapeMismatch { path: Path::default() }),
        })
    }

    fn read_fields(
        &self,
        fields: &Map<String, Value>,
        reading: ConfigReading,
    ) -> Result<Map<String, Value>, ShapeMismatch> {
        let mut read = Map::new();
        for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            let Some(shape) = self.field(name) else {
                if reading != ConfigReading::Decoded && !json::is_zero(value) {
                    read.insert(name.clone(), value.clone());
                }
                continue;
            };
            let value = shape
                .read(value, reading)
                .map_err(|wrong| wrong.under(Step::Field(name.clone())))?;
            if !json::is_zero(&value) || shape.keeps_zero(reading) {
                read.insert(name.clone(), value);
            }
        }
        Ok(read)
    }

    /// Leaves out what is empty in the fields of `config` that this struct has, and keeps the rest.
    pub(super) fn rewrite_fields(&self, config: &mut Value) {
        let Value::Object(fields) = config else { return };
        for (name, field) in fields.iter_mut() {
            if let Some(shape) = self.field(name)
                && let Ok(rewritten) = shape.read(field, ConfigReading::Rewritten)
            {
                *field = rewritten;
            }
        }
        fields.retain(|_, field| field.as_array().is_none_or(|list| !list.is_empty()));
    }

    pub fn field(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Struct(rows) => {
                for (names, shape) in *rows {
                    if names.split(' ').any(|known| known == name) {
                        return Some(shape);
                    }
                }
                None
            }
            Self::Optional(shape) => shape.field(name),
            _ => None,
        }
    }

    /// Whether `{}` at `path` differs from an absent field.
    pub fn is_optional_at(&self, path: &[Step]) -> bool {
        match (self, path) {
            (Self::Json, _) | (Self::Optional(_), []) => true,
            (Self::Optional(shape), _) => shape.is_optional_at(path),
            (Self::Map(_), [_]) => true,
            (Self::List(shape) | Self::Map(shape), [_, rest @ ..]) => shape.is_optional_at(rest),
            (_, [Step::Field(name), rest @ ..]) => {
                self.field(name).is_some_and(|shape| shape.is_optional_at(rest))
            }
            (shape, _) => matches!(shape, Self::Map(_)),
        }
    }

    fn keeps_zero(&self, reading: ConfigReading) -> bool {
        match self {
            Self::Json | Self::Optional(_) => true,
            Self::List(_) | Self::Map(_) => reading != ConfigReading::Rewritten,
            Self::Text | Self::Flag | Self::Number | Self::Struct(_) => false,
        }
    }
}

impl ShapeMismatch {
    /// The same error, as seen from one `step` further up.
    fn under(mut self, step: Step) -> Self {
        self.path.0.insert(0, step);
        self
    }
}

impl fmt::Display for ShapeMismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.path.0.is_empty() {
            return f.write_str("its config is not an object");
        }
        write!(f, "{} in its config has the wrong type", self.path)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Shape::*;
    use super::*;

    const INNER: Shape = Struct(&[("names", TEXTS), ("on", Flag)]);
    const OUTER: Shape =
        Struct(&[("a b", Text), ("plain", INNER), ("pointer", Optional(&INNER)), ("raw", Json)]);

    #[test]
    fn a_zero_counts_only_where_go_tells_it_from_absence() {
        let written = json!({
            "a": "",
            "b": "x",
            "later": 1,
            "plain": {"names": [], "on": false},
            "pointer": {"on": false},
            "raw": {"on": false},
        });
        let shared = |mut rest: Value| {
            (rest["b"], rest["pointer"], rest["raw"]) =
                (json!("x"), json!({}), json!({"on": false}));
            rest
        };
        for (reading, expected) in [
            (ConfigReading::Stored, json!({"later": 1, "plain": {"names": []}})),
            (ConfigReading::Decoded, json!({"plain": {"names": []}})),
            (ConfigReading::Rewritten, json!({"later": 1})),
        ] {
            assert_eq!(OUTER.read(&written, reading).unwrap(), shared(expected));
        }
    }

    #[test]
    fn a_wrong_type_is_named_without_its_value() {
        let wrong = OUTER
            .read(&json!({"plain": {"names": ["a", 4711]}}), ConfigReading::Stored)
            .unwrap_err();
        assert_eq!(wrong.to_string(), "plain.names[1] in its config has the wrong type");
    }
}
