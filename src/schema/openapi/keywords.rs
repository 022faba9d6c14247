//! Validates a value by the keywords of its schema. Kubernetes: `ValidateCustomResource`.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use serde_json::Value;

use super::outcome::{Constraint, SchemaResult, SchemaViolation, Undecided, printable};
use super::{formats, structure};
use crate::schema::regexp;
use crate::tree::budget::{self, Budget};
use crate::tree::path::{Path, Step};
use crate::tree::{json, opaque};

/// The keywords, in the order in which they are checked.
const KEYWORDS: [&str; 19] = [
    "type",
    "x-kubernetes-int-or-string",
    "enum",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
    "required",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "minimum",
    "maximum",
];

/// Checks `value`, which lies at `path`, apart from its CEL rules. An unknown field is refused
/// where a server would prune it. Upstream: `ValidateClusterVariable`.
pub fn validate(schema: &Value, value: &Value, path: &mut Path, budget: &Budget) -> SchemaResult {
    let undecided = check(schema, value, path, budget)?;
    match structure::prune(schema, &mut value.clone(), path).first() {
        Some(unknown) => Err(SchemaViolation {
            path: printable(&unknown.path),
            constraint: Constraint::KnownField,
        }),
        None => Ok(undecided),
    }
}

fn check(schema: &Value, value: &Value, path: &mut Path, budget: &Budget) -> SchemaResult {
    if budget.spend(KEYWORDS.len() * budget::VALUE_SIZE).is_err() {
        return Ok(Some(Undecided { path: printable(path), constraint: Constraint::KnownField }));
    }
    let mut undecided = None;
    for keyword in KEYWORDS {
        if schema.get(keyword).is_none() {
            continue;
        }
        let constraint = Constraint::Keyword(keyword);
        match meets(schema, keyword, value, budget) {
            Some(true) => {}
            Some(false) if !is_stand_in(value) => {
                return Err(SchemaViolation { path: printable(path), constraint });
            }
            _ => undecided = undecided.or(Some(Undecided { path: printable(path), constraint })),
        }
    }
    for (index, element) in value.as_array().into_iter().flatten().enumerate() {
        let below =
            path.within(Step::Index(index), |path| check(&schema["items"], element, path, budget))?;
        undecided = undecided.or(below);
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        if let Some(own) = structure::field_schema(schema, name) {
            let below = path.within(path.entry(name), |path| check(own, field, path, budget))?;
            undecided = undecided.or(below);
        }
    }
    Ok(undecided)
}

/// Whether the server may get another value: this one is masked, encrypted or not yet expanded.
fn is_stand_in(value: &Value) -> bool {
    value.as_str().is_some_and(|text| opaque::of(text).is_some() || opaque::is_placeholder(text))
}

/// Returns `None` where it cannot be decided. A keyword that does not apply to the value's type is
/// met.
fn meets(schema: &Value, keyword: &str, value: &Value, budget: &Budget) -> Option<bool> {
    let argument = &schema[keyword];
    budget.spend(budget::size(argument) + value.as_str().map_or(0, str::len)).ok()?;
    Some(match (keyword, value) {
        ("type", _) => has_type(value, argument.as_str()?),
        ("x-kubernetes-int-or-string", _) if *argument == true => {
            value.is_string() || has_type(value, "integer")
        }
        ("enum", _) => is_among(argument.as_array()?, value)?,
        ("minLength", Value::String(text)) => is_at_least(text.chars().count(), argument),
        ("maxLength", Value::String(text)) => is_at_most(text.chars().count(), argument),
        ("pattern", Value::String(_)) if opaque::is_in(argument) => return None,
        ("pattern", Value::String(text)) => {
            let pattern = regexp::Pattern::new(argument.as_str()?, budget).ok()??;
            budget.spend(pattern.work_of_search(text.len())).ok()?;
            pattern.regex.is_match(text)
        }
        ("format", Value::String(text)) => formats::has_format(text, argument.as_str()?)?,
        ("minItems", Value::Array(list)) => is_at_least(list.len(), argument),
        ("maxItems", Value::Array(list)) => is_at_most(list.len(), argument),
        ("uniqueItems", Value::Array(list)) if *argument == true => {
            HashSet::<&Value>::from_iter(list).len() == list.len()
        }
        ("minProperties", Value::Object(fields)) => is_at_least(fields.len(), argument),
        ("maxProperties", Value::Object(fields)) => is_at_most(fields.len(), argument),
        ("required", Value::Object(fields)) => {
            let mut names = json::items(argument, "").iter().filter_map(Value::as_str);
            names.all(|name| fields.contains_key(name))
        }
        ("allOf" | "anyOf" | "oneOf", _) if json::is_zero(argument) => true,
        ("allOf", _) => {
            let schemas = argument.as_array()?;
            meets_as_many(schemas, schemas.len()..=usize::MAX, value, budget)?
        }
        ("anyOf", _) => meets_as_many(argument.as_array()?, 1..=usize::MAX, value, budget)?,
        ("oneOf", _) => meets_as_many(argument.as_array()?, 1..=1, value, budget)?,
        ("not", _) => meets_as_many(std::slice::from_ref(argument), 0..=0, value, budget)?,
        ("minimum", Value::Number(number)) => {
            let (number, least) = (number.as_f64()?, argument.as_f64()?);
            number > least || (number == least && schema["exclusiveMinimum"] != true)
        }
        ("maximum", Value::Number(number)) => {
            let (number, most) = (number.as_f64()?, argument.as_f64()?);
            number < most || (number == most && schema["exclusiveMaximum"] != true)
        }
        _ => true,
    })
}

fn is_at_least(count: usize, minimum: &Value) -> bool {
    minimum.as_u64().is_none_or(|minimum| count as u64 >= minimum)
}

fn is_at_most(count: usize, maximum: &Value) -> bool {
    maximum.as_u64().is_none_or(|maximum| count as u64 <= maximum)
}

/// Whether the number of `schemas` that the value meets is in the `wanted` range.
fn meets_as_many(
    schemas: &[Value],
    wanted: RangeInclusive<usize>,
    value: &Value,
    budget: &Budget,
) -> Option<bool> {
    let (mut certainly, mut possibly) = (0, 0);
    for schema in schemas {
        if let Ok(undecided) = check(schema, value, &mut Path::default(), budget) {
            possibly += 1;
            certainly += usize::from(undecided.is_none());
        }
    }
    if possibly < *wanted.start() || certainly > *wanted.end() {
        return Some(false);
    }
    if wanted.contains(&certainly) && wanted.contains(&possibly) {
        return Some(true);
    }
    None
}

fn is_among(allowed: &[Value], value: &Value) -> Option<bool> {
    for entry in allowed {
        if entry == value || (entry.is_number() && entry.as_f64() == value.as_f64()) {
            return Some(true);
        }
    }
    // A masked or encrypted entry may be the value.
    if allowed.iter().any(opaque::is_in) {
        return None;
    }
    Some(false)
}

fn has_type(value: &Value, name: &str) -> bool {
    match name {
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    }
}
