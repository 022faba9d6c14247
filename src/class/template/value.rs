//! The values of a running template, with Go's types and Go's way of printing them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

use super::error::TemplateError;
use crate::tree::budget::VALUE_SIZE;
use crate::tree::yaml::DEPTH_LIMIT;

#[derive(Clone, Debug, PartialEq)]
pub enum GoValue {
    /// A missing key reads as nil too.
    Nil,
    Bool(bool),
    Int(i64, IntType),
    /// Every number in a Cluster's variables is a float, since Go reads them from JSON.
    Float(f64),
    Text(Rc<str>),
    List(Rc<[GoValue]>, ListType),
    /// A map is shared, so that `set` changes it for all that hold it.
    Map(Rc<RefCell<GoMap>>),
    Version(Rc<SprigVersion>),
}

pub type GoMap = BTreeMap<String, GoValue>;

/// Go's integer types have to be kept apart, since a function that takes an `int` refuses the
/// others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IntType {
    Int,
    Int64,
    Uint64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListType {
    Any,
    Strings,
    Ints,
    /// A nil slice, which is `null` as JSON.
    Nil,
    /// The named function took the items from a map, so Go has them in random order.
    Unordered(&'static str),
}

/// The result of the function `semver`.
#[derive(Debug, PartialEq)]
pub struct SprigVersion {
    pub parsed: semver::Version,
    pub original: String,
}

impl GoValue {
    pub fn list_of(list_type: ListType, items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect(), list_type)
    }

    /// A list, which is a nil slice if there are no items.
    pub fn list_or_nil(list_type: ListType, items: Vec<Self>) -> Self {
        Self::list_of(if items.is_empty() { ListType::Nil } else { list_type }, items)
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::Bool(truth) => *truth,
            Self::Int(number, _) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Version(_) => true,
            Self::Nil => false,
            Self::Text(text) => !text.is_empty(),
            Self::List(items, _) => !items.is_empty(),
            Self::Map(entries) => !entries.borrow().is_empty(),
        }
    }

    pub fn len(&self) -> Result<usize, TemplateError> {
        match self {
            Self::Text(text) => Ok(text.len()),
            Self::Map(entries) => Ok(entries.borrow().len()),
            _ => Ok(self.list_in_any_order()?.len()),
        }
    }

    /// The value's kind, as `reflect.Kind` spells it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Nil => "invalid",
            Self::Bool(_) => "bool",
            Self::Int(_, IntType::Int) => "int",
            Self::Int(_, IntType::Int64) => "int64",
            Self::Int(_, IntType::Uint64) => "uint64",
            Self::Float(_) => "float64",
            Self::Text(_) => "string",
            Self::List(..) => "slice",
            Self::Map(_) => "map",
            Self::Version(_) => "ptr",
        }
    }

    /// The error for this value where a template needs `expected`, such as "a string".
    pub fn type_error(&self, expected: &str) -> TemplateError {
        let found = match self {
            Self::Nil => "a missing value".to_owned(),
            _ => format!("a value of type {}", self.kind()),
        };
        TemplateError::Invalid(format!("its Go template has {found} where it needs {expected}"))
    }

    pub fn text(&self) -> Result<&str, TemplateError> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(self.type_error("a string")),
        }
    }

    pub fn int(&self) -> Result<i64, TemplateError> {
        match self {
            Self::Int(number, IntType::Int) => Ok(*number),
            _ => Err(self.type_error("an int")),
        }
    }

    pub fn bool(&self) -> Result<bool, TemplateError> {
        match self {
            Self::Bool(truth) => Ok(*truth),
            _ => Err(self.type_error("a bool")),
        }
    }

    /// The items of a list, for a caller whose result depends on their order.
    pub fn list(&self) -> Result<&[Self], TemplateError> {
        match self {
            Self::List(items, ListType::Unordered(function)) if items.len() > 1 => {
                Err(TemplateError::Unrepeatable(format!("{function} without sortAlpha")))
            }
            _ => self.list_in_any_order(),
        }
    }

    pub fn list_in_any_order(&self) -> Result<&[Self], TemplateError> {
        match self {
            Self::List(items, _) => Ok(items),
            _ => Err(self.type_error("a list")),
        }
    }

    /// A copy of a map's entries. A missing map reads as an empty one.
    pub fn entries(&self) -> Result<GoMap, TemplateError> {
        match self {
            Self::Map(entries) => Ok(entries.borrow().clone()),
            Self::Nil => Ok(GoMap::new()),
            _ => Err(self.type_error("a map")),
        }
    }

    /// Subtracts the value's size from `bytes_left`, and fails as soon as that runs out. Measuring
    /// it first might never end, since values can share their parts and a map can hold itself.
    pub fn deduct_size(&self, bytes_left: &mut usize, depth: usize) -> Result<(), TemplateError> {
        let text_size: usize = match self {
            Self::Text(text) => text.len(),
            Self::Map(entries) => entries.borrow().keys().map(String::len).sum(),
            _ => 0,
        };
        if text_size + VALUE_SIZE > *bytes_left || depth >= DEPTH_LIMIT {
            return Err(TemplateError::OverLimit);
        }
        *bytes_left -= text_size + VALUE_SIZE;
        match self {
            Self::Map(entries) => {
                for entry in entries.borrow().values() {
                    entry.deduct_size(bytes_left, depth + 1)?;
                }
            }
            Self::List(items, _) => {
                for item in items.iter() {
                    item.deduct_size(bytes_left, depth + 1)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The value as `%v` prints it.
    pub fn print(&self) -> Result<String, TemplateError> {
        Ok(match self {
            Self::Nil => "<nil>".to_owned(),
            Self::Bool(truth) => truth.to_string(),
            Self::Int(number, _) => number.to_string(),
            Self::Float(number) => print_float(*number),
            Self::Text(text) => text.to_string(),
            Self::Version(version) => version.parsed.to_string(),
            Self::Map(entries) => {
                let mut printed = Vec::new();
                for (key, entry) in entries.borrow().iter() {
                    printed.push(format!("{key}:{}", entry.print()?));
                }
                format!("map[{}]", printed.join(" "))
            }
            Self::List(..) => format!("[{}]", print_each(self.list()?)?.join(" ")),
        })
    }

    pub fn to_json(&self) -> Result<Value, TemplateError> {
        Ok(match self {
            Self::Nil | Self::List(_, ListType::Nil) => Value::Null,
            Self::Bool(truth) => (*truth).into(),
            Self::Int(number, _) => (*number).into(),
            Self::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
                (*number as i64).into()
            }
            // Outside this range, Go and serde turn to an exponent at different sizes.
            Self::Float(number) if (1e-5..1e15).contains(&number.abs()) => (*number).into(),
            Self::Float(_) => {
                return Err(TemplateError::unsupported(
                    "a very large or very small number in JSON",
                ));
            }
            Self::Text(_) | Self::Version(_) => self.print()?.into(),
            Self::Map(entries) => {
                let mut fields = serde_json::Map::new();
                for (key, entry) in entries.borrow().iter() {
                    fields.insert(key.clone(), entry.to_json()?);
                }
                Value::Object(fields)
            }
            Self::List(..) => self.list()?.iter().map(Self::to_json).collect::<Result<_, _>>()?,
        })
    }
}

pub fn print_each<'a>(
    values: impl IntoIterator<Item = &'a GoValue>,
) -> Result<Vec<String>, TemplateError> {
    values.into_iter().map(GoValue::print).collect()
}

/// Go prints a float with the shortest `%g`, so a million is `1e+06`.
fn print_float(number: f64) -> String {
    if number.is_nan() {
        return "NaN".to_owned();
    }
    if number.is_infinite() {
        return if number > 0.0 { "+Inf" } else { "-Inf" }.to_owned();
    }
    if let Some((digits, exponent)) = format!("{number:e}").split_once('e')
        && let Ok(exponent) = exponent.parse::<i32>()
        && !(-4..=5).contains(&exponent)
    {
        return format!("{digits}e{exponent:+03}");
    }
    number.to_string()
}

/// The conversion is that of Go's `json.Unmarshal` into `any`.
impl From<&Value> for GoValue {
    fn from(json: &Value) -> Self {
        match json {
            Value::Null => Self::Nil,
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Number(number) => Self::Float(number.as_f64().unwrap_or_default()),
            Value::String(text) => text.as_str().into(),
            Value::Array(list) => list.iter().collect(),
            Value::Object(fields) => {
                let entries = fields.iter().map(|(name, field)| (name.clone(), field.into()));
                GoMap::from_iter(entries).into()
            }
        }
    }
}

impl From<bool> for GoValue {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<i64> for GoValue {
    fn from(number: i64) -> Self {
        Self::Int(number, IntType::Int)
    }
}

impl From<&str> for GoValue {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for GoValue {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<GoMap> for GoValue {
    fn from(entries: GoMap) -> Self {
        Self::Map(Rc::new(entries.into()))
    }
}

impl<T: Into<GoValue>> FromIterator<T> for GoValue {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::list_of(ListType::Any, items)
    }
}
