//! YAML to JSON, as kubectl converts it.
//!
//! It goes from the parser's events straight to JSON text, since a tree of values takes many times
//! the memory. The serde crates also differ from kubectl in what is a number, what may be a key,
//! and who wins a merge.

mod error;
pub mod events;
mod scalar;
pub mod strict;

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;
use serde_json::value::RawValue;
use serde_saphyr::granit_parser::{Event, ScalarStyle};

use error::ALIAS_LIMIT;
pub use error::{DEPTH_LIMIT, Error};
use events::{Events, Located};
use scalar::Scalar;

/// How many bytes anchors and aliases have copied. The limit is fixed, so that a large file earns
/// no larger bomb.
#[derive(Default)]
pub struct AliasBudget(usize);

pub struct YamlDocument {
    pub json: String,
    pub line: usize,
}

/// Every document of the stream. An empty one is `null`.
pub fn to_json(yaml: &str, budget: &mut AliasBudget) -> Result<Vec<YamlDocument>, Error> {
    let copied_before = budget.0;
    match convert(yaml, budget) {
        Err(Error::Invalid { .. }) if let Some(respelt) = strict::respell(yaml) => {
            budget.0 = copied_before;
            convert(&respelt, budget)
        }
        outcome => outcome,
    }
}

fn convert(yaml: &str, budget: &mut AliasBudget) -> Result<Vec<YamlDocument>, Error> {
    let mut converter = Converter { events: Events::of(yaml), anchors: HashMap::new(), budget };
    let mut documents = Vec::new();
    while let Some((event, line)) = converter.events.next_document()? {
        let mut json = converter.node((event, line))?;
        json.shrink_to_fit();
        documents.push(YamlDocument { json, line });
        converter.anchors.clear();
    }
    Ok(documents)
}

struct Converter<'a> {
    events: Events<'a>,
    anchors: HashMap<usize, String>,
    budget: &'a mut AliasBudget,
}

type JsonFields = BTreeMap<String, String>;

impl Converter<'_> {
    fn node(&mut self, (event, line): Located) -> Result<String, Error> {
        let json = match &event {
            Event::MappingStart(..) => self.mapping()?,
            Event::SequenceStart(..) => self.sequence()?,
            Event::Alias(anchor) => self.alias(*anchor, line)?,
            _ => scalar(&event, line)?
                .into_json()
                .ok_or_else(|| invalid(line, "JSON has no infinity and no NaN"))?,
        };
        if let Some(anchor) = event.anchor_id() {
            self.anchors.insert(anchor, self.budget.copy(&json, line)?);
        }
        Ok(json)
    }

    fn alias(&mut self, anchor: usize, line: usize) -> Result<String, Error> {
        let json = self
            .anchors
            .get(&anchor)
            .ok_or_else(|| invalid(line, "an alias stands inside its own anchor"))?;
        self.budget.copy(json, line)
    }

    fn sequence(&mut self) -> Result<String, Error> {
        let mut json = "[".to_owned();
        while let Some(element) = self.events.next_child()? {
            push_member(&mut json, &self.node(element)?);
        }
        Ok(json + "]")
    }

    /// Of two values for one key the later wins, also where one comes from a merge.
    fn mapping(&mut self) -> Result<String, Error> {
        let mut fields = JsonFields::new();
        while let Some((key, line)) = self.events.next_child()? {
            if key.scalar() == Some(("<<", ScalarStyle::Plain)) {
                let sources = self.value(line)?;
                let Some(brought) = merged(&sources) else {
                    return Err(invalid(line, "<< takes a map or a list of maps"));
                };
                fields.extend(brought);
            } else {
                fields.insert(self.key((key, line))?, self.value(line)?);
            }
        }
        let mut json = "{".to_owned();
        for (key, value) in fields {
            push_member(&mut json, &format!("{}:", Value::from(key)));
            json.push_str(&value);
        }
        Ok(json + "}")
    }

    fn key(&mut self, (event, line): Located) -> Result<String, Error> {
        let is_simple = event.scalar().is_some() && event.anchor_id().is_none();
        let key = if is_simple {
            scalar(&event, line)?.into_key()
        } else {
            key_of(&self.node((event, line))?)
        };
        key.ok_or_else(|| invalid(line, "a key must be a string, a number or a boolean"))
    }

    fn value(&mut self, line: usize) -> Result<String, Error> {
        let first = self.events.next_child()?.ok_or_else(|| invalid(line, "a key has no value"))?;
        self.node(first)
    }
}

impl AliasBudget {
    fn copy(&mut self, json: &str, line: usize) -> Result<String, Error> {
        if self.0 + json.len() > ALIAS_LIMIT {
            return Err(Error::TooManyAliases { line });
        }
        self.0 += json.len();
        Ok(json.to_owned())
    }
}

fn scalar(event: &Event, line: usize) -> Result<Scalar, Error> {
    if let Some((text, style)) = event.scalar()
        && let Some(scalar) = Scalar::resolve(text, style, event.tag())
    {
        return Ok(scalar);
    }
    Err(invalid(line, "a value is not what its tag says"))
}

fn key_of(json: &str) -> Option<String> {
    match serde_json::from_str(json).ok()? {
        Value::String(text) => Some(text),
        Value::Number(_) | Value::Bool(_) => Some(json.to_owned()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// The fields that `<<` brings. In a list of maps the earlier wins.
fn merged(sources: &str) -> Option<JsonFields> {
    let list = if sources.starts_with('[') { sources.to_owned() } else { format!("[{sources}]") };
    let maps: Vec<BTreeMap<String, &RawValue>> = serde_json::from_str(&list).ok()?;
    let mut fields = JsonFields::new();
    for map in maps.into_iter().rev() {
        for (key, value) in map {
            fields.insert(key, value.get().to_owned());
        }
    }
    Some(fields)
}

/// Adds to a JSON array or object that is still open.
fn push_member(json: &mut String, member: &str) {
    if json.len() > 1 {
        json.push(',');
    }
    json.push_str(member);
}

fn invalid(line: usize, why: &str) -> Error {
    Error::Invalid { line, why: why.to_owned() }
}
