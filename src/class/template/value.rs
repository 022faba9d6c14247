//! The values of a running template, with Go's types and Go's way of printing them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use serde_json::Value as Json;

use super::Halt;
use crate::tree::budget::VALUE_SIZE;
use crate::tree::yaml::DEPTH_LIMIT;

pub type Entries = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Also a missing key.
    Nil,
    Bool(bool),
    Int(i64, IntType),
    /// Every number of the variables is one.
    Float(f64),
    Text(Rc<str>),
    List(Rc<[Value]>, ListType),
    Map(Rc<RefCell<Entries>>),
    /// With the text that it was read from.
    Version(Rc<(semver::Version, String)>),
}

/// A function that takes an `int` refuses the others.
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
    /// What this function takes from a map, which has no order until it is sorted.
    Unordered(&'static str),
}

impl Value {
    pub fn list_of(ty: ListType, items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect(), ty)
    }

    /// A nil slice if there are no items.
    pub fn list_or_nil(ty: ListType, items: Vec<Self>) -> Self {
        Self::list_of(if items.is_empty() { ListType::Nil } else { ty }, items)
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::Bool(truth) => *truth,
            Self::Int(number, _) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Version(_) => true,
            _ => self.len().is_ok_and(|length| length > 0),
        }
    }

    pub fn len(&self) -> Result<usize, Halt> {
        match self {
            Self::Text(text) => Ok(text.len()),
            Self::Map(entries) => Ok(entries.borrow().len()),
            _ => self.in_any_order().map(<[Self]>::len),
        }
    }

    /// As `reflect.Kind` spells it.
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

    pub fn mismatch(&self, wanted: &str) -> Halt {
        match self {
            Self::Nil => {
                Halt::error(format!("its template has a missing value in place of {wanted}"))
            }
            _ => Halt::error(format!(
                "its template has a value of type {} in place of {wanted}",
                self.kind()
            )),
        }
    }

    pub fn text(&self) -> Result<&str, Halt> {
        if let Self::Text(text) = self { Ok(text) } else { Err(self.mismatch("a string")) }
    }

    pub fn int(&self) -> Result<i64, Halt> {
        if let Self::Int(number, IntType::Int) = self {
            Ok(*number)
        } else {
            Err(self.mismatch("an int"))
        }
    }

    pub fn bool(&self) -> Result<bool, Halt> {
        if let Self::Bool(truth) = self { Ok(*truth) } else { Err(self.mismatch("a bool")) }
    }

    pub fn list(&self) -> Result<&[Self], Halt> {
        match self {
            Self::List(items, ListType::Unordered(function)) if items.len() > 1 => {
                Err(Halt::Unrepeatable(format!("{function} without sortAlpha")))
            }
            _ => self.in_any_order(),
        }
    }

    pub fn in_any_order(&self) -> Result<&[Self], Halt> {
        if let Self::List(items, _) = self { Ok(items) } else { Err(self.mismatch("a list")) }
    }

    /// A missing map reads as an empty one.
    pub fn entries(&self) -> Result<Entries, Halt> {
        match self {
            Self::Map(entries) => Ok(entries.borrow().clone()),
            Self::Nil => Ok(Entries::new()),
            _ => Err(self.mismatch("a map")),
        }
    }

    /// Takes its size off `budget`. Values can share their parts, and a map can hold itself, so no
    /// size is known.
    pub fn weigh(&self, budget: &mut usize, depth: usize) -> Result<(), Halt> {
        let own = match self {
            Self::Text(text) => text.len(),
            Self::Map(entries) => entries.borrow().keys().map(String::len).sum(),
            _ => 0,
        };
        *budget = budget
            .checked_sub(own + VALUE_SIZE)
            .filter(|_| depth < DEPTH_LIMIT)
            .ok_or(Halt::OverLimit)?;
        match self {
            Self::Map(entries) => {
                entries.borrow().values().try_for_each(|entry| entry.weigh(budget, depth + 1))
            }
            Self::List(items, _) => items.iter().try_for_each(|it| it.weigh(budget, depth + 1)),
            _ => Ok(()),
        }
    }

    /// As `%v` prints it.
    pub fn print(&self) -> Result<String, Halt> {
        Ok(match self {
            Self::Nil => "<nil>".to_owned(),
            Self::Bool(truth) => truth.to_string(),
            Self::Int(number, _) => number.to_string(),
            Self::Float(number) => Shortest(*number).to_string(),
            Self::Text(text) => text.to_string(),
            Self::Version(version) => version.0.to_string(),
            Self::Map(entries) => {
                let entries = entries.borrow();
                let printed =
                    entries.iter().map(|(key, entry)| Ok(format!("{key}:{}", entry.print()?)));
                format!("map[{}]", printed.collect::<Result<Vec<_>, Halt>>()?.join(" "))
            }
            _ => format!(
                "[{}]",
                self.list()?.iter().map(Self::print).collect::<Result<Vec<_>, _>>()?.join(" ")
            ),
        })
    }

    pub fn to_json(&self) -> Result<Json, Halt> {
        Ok(match self {
            Self::Nil | Self::List(_, ListType::Nil) => Json::Null,
            Self::Bool(truth) => (*truth).into(),
            Self::Int(number, _) => (*number).into(),
            Self::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
                (*number as i64).into()
            }
            // Outside this range, Go and serde turn to an exponent at different sizes.
            Self::Float(number) if (1e-5..1e15).contains(&number.abs()) => (*number).into(),
            Self::Float(_) => return Err(Halt::lacks("a very large or very small number in JSON")),
            Self::Text(_) | Self::Version(_) => self.print()?.into(),
            Self::Map(entries) => entries
                .borrow()
                .iter()
                .map(|(key, entry)| Ok((key.clone(), entry.to_json()?)))
                .collect::<Result<_, Halt>>()?,
            Self::List(..) => self.list()?.iter().map(Self::to_json).collect::<Result<_, _>>()?,
        })
    }
}

/// Go's shortest `%g`: a million is `1e+06`.
struct Shortest(f64);

impl fmt::Display for Shortest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let scientific = format!("{:e}", self.0);
        match scientific
            .split_once('e')
            .and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)))
        {
            Some((_, -4..=5)) => self.0.fmt(f),
            Some((digits, power)) => write!(f, "{digits}e{power:+03}"),
            None if self.0.is_nan() => f.write_str("NaN"),
            None => f.write_str(if self.0 > 0.0 { "+Inf" } else { "-Inf" }),
        }
    }
}

/// As Go reads JSON into `any`.
impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::Nil,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => Self::Float(number.as_f64().unwrap_or_default()),
            Json::String(text) => text.as_str().into(),
            Json::Array(list) => list.iter().collect(),
            Json::Object(fields) => {
                Entries::from_iter(fields.iter().map(|(key, it)| (key.clone(), it.into()))).into()
            }
        }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Int(number, IntType::Int)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<Entries> for Value {
    fn from(entries: Entries) -> Self {
        Self::Map(Rc::new(entries.into()))
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::list_of(ListType::Any, items)
    }
}
