//! Gives a value the structure of its schema: no unknown field, and every default.

use serde_json::Value;

use crate::tree::budget::{self, Budget, LARGEST_OBJECT, OverBudget, VALUE_SIZE};
use crate::tree::path::{Path, Step};

/// A field that [`prune`] has removed.
pub struct UnknownField<'a> {
    pub path: Path,
    /// The fields that the schema has in its place.
    pub known: Vec<&'a str>,
}

/// Removes the fields that the schema does not have from `value`, which lies at `path`.
/// Kubernetes: `Prune` in `apiserver/schema/pruning`.
pub fn prune<'a>(schema: &'a Value, value: &mut Value, path: &mut Path) -> Vec<UnknownField<'a>> {
    let mut unknown = Vec::new();
    prune_into(&mut unknown, schema, value, path, keeps_unknown_fields(schema));
    unknown
}

fn prune_into<'a>(
    unknown: &mut Vec<UnknownField<'a>>,
    schema: &'a Value,
    value: &mut Value,
    path: &mut Path,
    keeps_unknown: bool,
) {
    if let Value::Array(list) = value {
        // A list that keeps unknown fields keeps those of its elements too.
        let items = &schema["items"];
        let keeps_unknown = keeps_unknown || keeps_unknown_fields(items);
        for (index, element) in list.iter_mut().enumerate() {
            path.within(Step::Index(index), |path| {
                prune_into(unknown, items, element, path, keeps_unknown)
            });
        }
    }
    let Value::Object(fields) = value else { return };
    let is_resource = schema["x-kubernetes-embedded-resource"] == true;
    fields.retain(|name, field| {
        if is_resource && ["apiVersion", "kind", "metadata"].contains(&name.as_str()) {
            return true;
        }
        path.within(path.entry(name), |path| {
            if let Some(own) = field_schema(schema, name) {
                prune_into(unknown, own, field, path, keeps_unknown_fields(own));
                return true;
            }
            if keeps_unknown || schema["additionalProperties"] == true {
                return true;
            }
            unknown.push(UnknownField { path: path.clone(), known: property_names(schema) });
            false
        })
    });
}

fn property_names(schema: &Value) -> Vec<&str> {
    let Value::Object(properties) = &schema["properties"] else { return Vec::new() };
    properties.keys().map(String::as_str).collect()
}

fn keeps_unknown_fields(schema: &Value) -> bool {
    schema["x-kubernetes-preserve-unknown-fields"] == true
}

/// Fills in each absent property that has a default, also within the default just used. Nested
/// defaults multiply, and where they grow too large `value` stays as it was.
/// Kubernetes: `Default` in `apiserver/schema/defaulting`.
pub fn fill_defaults(schema: &Value, value: &mut Value, budget: &Budget) -> Result<(), OverBudget> {
    let mut filled = value.clone();
    let mut added = 0;
    add_defaults(schema, &mut filled, &mut added, budget)?;
    *value = filled;
    Ok(())
}

/// `added` is the size of the defaults so far.
fn add_defaults(
    schema: &Value,
    value: &mut Value,
    added: &mut usize,
    budget: &Budget,
) -> Result<(), OverBudget> {
    if let (Some(items), Value::Array(list)) = (schema.get("items"), &mut *value) {
        for element in list {
            add_defaults(items, element, added, budget)?;
        }
    }
    let Value::Object(fields) = value else { return Ok(()) };
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        budget.spend(VALUE_SIZE)?;
        if let Some(default) = property.get("default")
            && !fields.contains_key(name)
        {
            let size = name.len() + budget::size(default);
            *added += size;
            budget.keep(if *added > LARGEST_OBJECT { usize::MAX } else { size })?;
            fields.insert(name.clone(), default.clone());
        }
    }
    for (name, field) in fields {
        if let Some(own) = field_schema(schema, name) {
            add_defaults(own, field, added, budget)?;
        }
    }
    Ok(())
}

/// The schema of a property, or of an entry of a map.
pub fn field_schema<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    let of_entries = schema.get("additionalProperties").filter(|schema| schema.is_object());
    schema["properties"].get(name).or(of_entries)
}
