//! Finds the values that a ClusterClass declares secret, with `format: password` in a variable's
//! schema.

use serde_json::Value;

use crate::tree::diff::Difference;
use crate::tree::path::Step;
use crate::tree::surroundings::Fields;
use crate::tree::{json, lists};

/// The variables that are a password or have one, each with its schema.
#[derive(Default)]
pub struct PasswordVariables(Vec<(String, Value)>);

impl PasswordVariables {
    /// Keeps the variable only if its schema declares a password.
    pub fn add(&mut self, name: &str, schema: &Value) {
        if declares_password(schema) {
            self.0.push((name.to_owned(), schema.clone()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The passwords in `value`, which is that of the variable `name`.
    pub fn in_variable<'a>(&self, name: &str, value: &'a Value) -> Vec<&'a Value> {
        let mut found = Vec::new();
        for (variable_name, schema) in &self.0 {
            if variable_name == name {
                collect_passwords(schema, &[], value, &mut found);
            }
        }
        found
    }

    /// The passwords in every variable and override within `part`, which is any piece of a Cluster.
    pub fn in_cluster_fragment<'a>(&self, part: &'a Value) -> Vec<&'a Value> {
        if let (Some(name), Some(value)) = (part["name"].as_str(), part.get("value")) {
            return self.in_variable(name, value);
        }
        match part {
            Value::Array(list) => {
                list.iter().flat_map(|element| self.in_cluster_fragment(element)).collect()
            }
            Value::Object(fields) => {
                fields.values().flat_map(|field| self.in_cluster_fragment(field)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether `difference`, which is a change in a Cluster, has a password on either side.
    pub fn appear_in(&self, difference: &Difference) -> bool {
        if self.is_empty() {
            return false;
        }
        let Difference { path, from, to, .. } = difference;
        let steps_in_list = path.after("overrides").or(path.after("variables"));
        let mut found = Vec::new();
        for value in [from, to].into_iter().flatten() {
            let Some([variable, Step::Field(field), steps @ ..]) = steps_in_list else {
                // The path ends above the fields of a variable, so the value may hold whole ones.
                found.extend(self.in_cluster_fragment(value));
                continue;
            };
            for (name, schema) in &self.0 {
                // A path that gives an index may lead to any variable.
                let may_lead_here =
                    variable.name().is_none_or(|key| lists::unnumbered(key) == name);
                if may_lead_here && field == "value" {
                    collect_passwords(schema, steps, value, &mut found);
                }
            }
        }
        !found.is_empty()
    }
}

/// Whether the schema with these keywords is that of a password.
pub fn is_password_schema(keywords: &Fields) -> bool {
    keywords.get("format").is_some_and(|format| format == "password")
}

/// Whether a schema within the one with these keywords is that of a password.
pub fn has_password_schema_below(keywords: &Fields) -> bool {
    keywords.values().any(declares_password)
}

fn declares_password(schema: &Value) -> bool {
    match schema {
        Value::Object(keywords) => {
            is_password_schema(keywords) || has_password_schema_below(keywords)
        }
        Value::Array(schemas) => schemas.iter().any(declares_password),
        _ => false,
    }
}

/// Adds the passwords in `value`, which stands `steps` below what `schema` describes.
fn collect_passwords<'a>(
    schema: &Value,
    steps: &[Step],
    value: &'a Value,
    found: &mut Vec<&'a Value>,
) {
    let Value::Object(keywords) = schema else { return };
    if is_password_schema(keywords) {
        found.extend(scalars(value));
        return;
    }
    for keyword in ["allOf", "anyOf", "oneOf"] {
        for alternative in json::items(schema, keyword) {
            collect_passwords(alternative, steps, value, found);
        }
    }
    match (steps, value) {
        ([step, rest @ ..], _) => {
            collect_passwords(
                schema_below(schema, step.name().unwrap_or_default()),
                rest,
                value,
                found,
            );
        }
        ([], Value::Object(fields)) => {
            for (name, field) in fields {
                collect_passwords(schema_below(schema, name), &[], field, found);
            }
        }
        ([], Value::Array(list)) => {
            for element in list {
                collect_passwords(&schema["items"], &[], element, found);
            }
        }
        _ => {}
    }
}

/// The schema of a list's elements, or of the entry `name` of an object.
fn schema_below<'a>(schema: &'a Value, name: &str) -> &'a Value {
    let declared = schema.get("items").or(schema["properties"].get(name));
    declared.unwrap_or(&schema["additionalProperties"])
}

/// All the scalars in `value`, however deep.
pub fn scalars(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(list) => list.iter().flat_map(scalars).collect(),
        Value::Object(fields) => fields.values().flat_map(scalars).collect(),
        scalar => vec![scalar],
    }
}
