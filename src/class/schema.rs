//! Defaults and validates a value by a structural OpenAPI schema, as an API server does for a
//! custom resource.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use super::recent::Recent;
use super::regexp;
use crate::store::Object;
use crate::tree::path::{self, Path, Step};
use crate::tree::{json, opaque};

/// A keyword that a value does not meet. It holds no value, since that may be secret.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Violation {
    pub path: Path,
    pub keyword: &'static str,
}

/// Whether a value meets a keyword's argument. None where the keyword says nothing of such a value.
type Rule = fn(&Value, &Value) -> Option<bool>;

const RULES: [(&str, Rule); 17] = [
    ("type", |ty, value| Some(has_type(value, ty.as_str()?))),
    ("x-kubernetes-int-or-string", |on, value| {
        Some(*on != true || value.is_string() || has_type(value, "integer"))
    }),
    ("enum", |allowed, value| {
        Some(allowed.as_array()?.iter().any(|it| is_same(it, value) || opaque::is_in(it)))
    }),
    ("minLength", |least, value| Some(value.as_str()?.chars().count() as u64 >= least.as_u64()?)),
    ("maxLength", |most, value| Some(value.as_str()?.chars().count() as u64 <= most.as_u64()?)),
    ("pattern", |pattern, value| {
        Some(
            opaque::is_in(pattern) || regexp::compile(pattern.as_str()?)?.is_match(value.as_str()?),
        )
    }),
    ("format", |format, value| has_format(value.as_str()?, format.as_str()?)),
    ("minItems", |least, value| Some(value.as_array()?.len() as u64 >= least.as_u64()?)),
    ("maxItems", |most, value| Some(value.as_array()?.len() as u64 <= most.as_u64()?)),
    ("uniqueItems", |on, value| Some(*on != true || is_unique(value.as_array()?))),
    ("minProperties", |least, value| Some(value.as_object()?.len() as u64 >= least.as_u64()?)),
    ("maxProperties", |most, value| Some(value.as_object()?.len() as u64 <= most.as_u64()?)),
    ("required", |names, value| {
        let fields = value.as_object()?;
        Some(
            names
                .as_array()?
                .iter()
                .filter_map(Value::as_str)
                .all(|name| fields.contains_key(name)),
        )
    }),
    ("allOf", |schemas, value| Some(count_met(schemas, value)? == schemas.as_array()?.len())),
    ("anyOf", |schemas, value| Some(count_met(schemas, value)? > 0)),
    ("oneOf", |schemas, value| Some(count_met(schemas, value)? == 1)),
    ("not", |schema, value| Some(opaque::is_in(value) || violation(schema, value).is_some())),
];

/// The schema of `spec` in one version of a CRD.
pub fn of_crd(crd: &Arc<Object>, version: &str) -> Option<Rc<Value>> {
    thread_local!(static SCHEMAS: RefCell<Recent<HashMap<String, Rc<Value>>>> = RefCell::default());
    let of_version = |it: &mut Value| {
        Some((
            it["name"].as_str()?.to_owned(),
            json::take(it, "schema.openAPIV3Schema.properties.spec")?.into(),
        ))
    };
    let parse = || {
        Ok(json::items_mut(&mut crd.value()?, "spec.versions")
            .iter_mut()
            .filter_map(of_version)
            .collect())
    };
    SCHEMAS.with_borrow_mut(|recent| recent.get(crd, parse)).ok()?.get(version).cloned()
}

/// Fills in each absent property that has a default, also within the default just used.
pub fn fill_defaults(schema: &Value, value: &mut Value) {
    match value {
        _ if schema.is_null() => {}
        Value::Array(list) => {
            list.iter_mut().for_each(|element| fill_defaults(&schema["items"], element))
        }
        Value::Object(fields) => {
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                if let Some(default) =
                    property.get("default").filter(|_| !fields.contains_key(name))
                {
                    fields.insert(name.clone(), default.clone());
                }
            }
            fields
                .iter_mut()
                .for_each(|(name, field)| fill_defaults(property(schema, name), field));
        }
        _ => {}
    }
}

/// Upstream: `ValidateClusterVariable`, which refuses an unknown field where a server would prune
/// it.
pub fn validate(schema: &Value, value: &Value) -> Result<(), Violation> {
    violation(schema, value).or_else(|| unknown_field(schema, value, false)).map_or(Ok(()), Err)
}

pub fn has_cel_rules(schema: &Value) -> bool {
    let properties =
        schema["properties"].as_object().into_iter().flat_map(|properties| properties.values());
    let mut below = properties
        .chain(["items", "additionalProperties"].into_iter().filter_map(|it| schema.get(it)));
    !json::items(schema, "x-kubernetes-validations").is_empty() || below.any(has_cel_rules)
}

fn property<'a>(schema: &'a Value, name: &str) -> &'a Value {
    schema["properties"].get(name).unwrap_or(&schema["additionalProperties"])
}

/// The first that `check` finds in a field or an element, each of which it is given with its own
/// schema.
fn below(
    schema: &Value,
    value: &Value,
    check: impl Fn(&Value, &Value) -> Option<Violation>,
) -> Option<Violation> {
    let (step, mut found) = match value {
        Value::Array(list) => list
            .iter()
            .enumerate()
            .find_map(|(at, it)| Some((Step::Index(at), check(&schema["items"], it)?)))?,
        Value::Object(fields) => fields.iter().find_map(|(name, field)| {
            let found = check(property(schema, name), field)?;
            Some((Path::default().entry(if path::can_spell(name) { name } else { "…" }), found))
        })?,
        _ => return None,
    };
    found.path.0.insert(0, step);
    Some(found)
}

fn violation(schema: &Value, value: &Value) -> Option<Violation> {
    if !schema.is_object()
        || value
            .as_str()
            .is_some_and(|text| opaque::of(text).is_some() || opaque::is_placeholder(text))
    {
        return None;
    }
    let unmet = RULES
        .iter()
        .find(|(keyword, rule)| schema.get(keyword).and_then(|it| rule(it, value)) == Some(false));
    match unmet.map(|(keyword, _)| *keyword).or_else(|| exceeded_bound(schema, value.as_f64()?)) {
        Some(keyword) => Some(Violation { path: Path::default(), keyword }),
        None => below(schema, value, violation),
    }
}

fn exceeded_bound(schema: &Value, number: f64) -> Option<&'static str> {
    let bounds = [("minimum", "exclusiveMinimum", -1.0), ("maximum", "exclusiveMaximum", 1.0)];
    bounds.into_iter().find_map(|(keyword, exclusive, direction)| {
        let excess = (number - schema[keyword].as_f64()?) * direction;
        (excess > 0.0 || excess == 0.0 && schema[exclusive] == true).then_some(keyword)
    })
}

/// An open list leaves its elements open too.
fn unknown_field(schema: &Value, value: &Value, is_in_open_list: bool) -> Option<Violation> {
    let is_open = is_in_open_list || schema["x-kubernetes-preserve-unknown-fields"] == true;
    below(schema, value, |own, part| match (own, value) {
        (Value::Null, _) if is_open => None,
        (Value::Null, Value::Object(_)) => {
            Some(Violation { path: Path::default(), keyword: "properties" })
        }
        _ => unknown_field(own, part, is_open && value.is_array()),
    })
}

fn count_met(schemas: &Value, value: &Value) -> Option<usize> {
    let schemas =
        schemas.as_array().filter(|schemas| !schemas.is_empty() && !opaque::is_in(value))?;
    Some(schemas.iter().filter(|schema| violation(schema, value).is_none()).count())
}

fn has_type(value: &Value, ty: &str) -> bool {
    match ty {
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    }
}

fn is_same(left: &Value, right: &Value) -> bool {
    left == right || left.is_number() && left.as_f64() == right.as_f64()
}

fn is_unique(list: &[Value]) -> bool {
    HashSet::<&Value>::from_iter(list).len() == list.len()
}

/// None for a format that is not checked here.
fn has_format(text: &str, format: &str) -> Option<bool> {
    // Kubernetes allows leading zeros.
    let is_ipv4 = |text: &str| {
        text.split('.').count() == 4 && text.split('.').all(|part| part.parse::<u8>().is_ok())
    };
    let is_cidr = |(address, bits): (&str, &str)| {
        let most =
            if is_ipv4(address) { Some(32) } else { address.parse::<IpAddr>().ok().map(|_| 128) };
        bits.parse::<u8>().ok().zip(most).is_some_and(|(bits, most)| bits <= most)
    };
    let is_uuid = |version: &str, variant: &str| {
        let hex = "[0-9a-f]";
        let pattern = format!(
            "(?i)^{hex}{{8}}-?{hex}{{4}}-?{version}{hex}{{3}}-?{variant}{hex}{{3}}-?{hex}{{12}}$"
        );
        regexp::compile(&pattern).map(|uuid| uuid.is_match(text))
    };
    match format {
        "ipv4" => Some(is_ipv4(text) || text.contains('.') && text.parse::<Ipv6Addr>().is_ok()),
        "ipv6" => Some(text.parse::<Ipv6Addr>().is_ok()),
        "cidr" => Some(text.split_once('/').is_some_and(is_cidr)),
        "uuid" => is_uuid("[0-9a-f]", "[0-9a-f]"),
        "uuid3" => is_uuid("3", "[0-9a-f]"),
        "uuid4" | "uuid5" => is_uuid(&format[4..], "[89ab]"),
        "uri" => Some(text.starts_with('/') || text.contains(':')),
        "email" => Some(text.contains('@')),
        "date" => Some(text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok()),
        "date-time" | "datetime" => Some(text.parse::<jiff::Timestamp>().is_ok()),
        _ => None,
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.keyword {
            "properties" => write!(f, "{} is not in its schema", self.path),
            keyword => write!(f, "{} does not meet the `{keyword}` of its schema", self.path),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_keyword_takes_one_value_and_refuses_its_neighbour() {
        let id_or_name = json!([{"required": ["id"]}, {"required": ["name"]}]);
        let open = |mut schema: Value| {
            schema["x-kubernetes-preserve-unknown-fields"] = true.into();
            schema
        };
        for (schema, good, bad, keyword) in [
            (json!({"type": "integer"}), json!(3.0), json!(1.5), "type"),
            (
                json!({"x-kubernetes-int-or-string": true}),
                json!("80%"),
                json!(true),
                "x-kubernetes-int-or-string",
            ),
            (json!({"enum": ["a", 1]}), json!(1.0), json!("b"), "enum"),
            (json!({"maxLength": 2}), json!("éé"), json!("abc"), "maxLength"),
            (json!({"pattern": r"^\d+$"}), json!("12"), json!("v12"), "pattern"),
            (json!({"format": "cidr"}), json!("fd00::/64"), json!("10.0.0.0/33"), "format"),
            (json!({"format": "ipv4"}), json!("10.0.0.01"), json!("10.0.0"), "format"),
            (
                json!({"format": "uuid4"}),
                json!("0a1b2c3d-0000-4000-8000-0123456789ab"),
                json!("0a1b"),
                "format",
            ),
            (json!({"minimum": 10, "exclusiveMinimum": true}), json!(11), json!(10), "minimum"),
            (json!({"maximum": 10}), json!(10), json!(10.5), "maximum"),
            (
                json!({"uniqueItems": true, "items": {}}),
                json!([1, 2]),
                json!([1, 1]),
                "uniqueItems",
            ),
            (json!({"items": {"minLength": 1}}), json!(["a"]), json!(["a", ""]), "minLength"),
            (
                open(json!({"oneOf": id_or_name})),
                json!({"id": 1}),
                json!({"id": 1, "name": 1}),
                "oneOf",
            ),
            (json!({"not": {"enum": [0]}}), json!(1), json!(0), "not"),
            (json!({"properties": {"a": {}}}), json!({"a": 1}), json!({"b": 1}), "properties"),
            (
                open(json!({"properties": {"a": {}}})),
                json!({"b": {"c": 1}}),
                json!({"a": {"c": 1}}),
                "properties",
            ),
            (
                json!({"additionalProperties": {"type": "string"}}),
                json!({"a": "1"}),
                json!({"a": 1}),
                "type",
            ),
            (json!({"type": "integer"}), json!("ENC[1]"), json!("1"), "type"),
            (json!({"type": "integer"}), json!("${COUNT}"), json!("$COUNT"), "type"),
        ] {
            assert_eq!(validate(&schema, &good), Ok(()), "{schema}");
            assert_eq!(validate(&schema, &bad).map_err(|it| it.keyword), Err(keyword), "{schema}");
        }
    }

    #[test]
    fn defaults_reach_through_maps_lists_and_other_defaults() {
        let sized = json!({"properties": {"size": {"default": 1}}});
        let schema = json!({"properties": {
            "list": {"items": sized},
            "map": {"additionalProperties": sized},
            "made": {"default": {}, "properties": sized["properties"]},
            "absent": sized,
        }});
        let mut value = json!({"list": [{}, {"size": 0}], "map": {"a": {}}});
        fill_defaults(&schema, &mut value);
        assert_eq!(
            value,
            json!({"list": [{"size": 1}, {"size": 0}], "map": {"a": {"size": 1}}, "made": {"size": 1}})
        );
    }
}
