//! A Cluster's variables. Upstream: `DefaultAndValidateVariables` in
//! `core/webhooks/admission/cluster.go`, which both the webhook and the topology controller call.
//! `cluster` is the whole object, in either API version.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;

use serde_json::{Value, json};

use super::blueprint::Blueprint;
use super::definition::{Class, Variable};
use crate::schema::openapi::{self, Checked, Undecided, Violation};
use crate::tree::budget::{self, Budget, OverBudget};
use crate::tree::json;
use crate::tree::path::{Path, Step};

const VARIABLES: &str = "spec.topology.variables";
pub(super) const OVERRIDES: &str = "variables.overrides";
const CONTROL_PLANE: &str = "spec.topology.controlPlane";
const WORKERS: [&str; 2] =
    ["spec.topology.workers.machineDeployments", "spec.topology.workers.machinePools"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Invalid {
    Repeated(String),
    Undefined(String),
    Required(String),
    Value(Violation),
}

/// Defaults as the webhook does. A value whose defaults are over the budget stays as it is, and
/// validation and rendering then find the same.
pub fn fill_defaults(class: &Class, cluster: &mut Value) {
    fill_defaults_within(class, cluster, &Budget::default()).ok();
}

/// A variable is added only for a default of its own, and an override never.
pub(super) fn fill_defaults_within(
    class: &Class,
    cluster: &mut Value,
    budget: &Budget,
) -> Result<(), OverBudget> {
    let mut variables = json::items(cluster, VARIABLES).to_vec();
    for definition in &class.variables {
        if let Some(default) = definition.schema().get("default")
            && variables.iter().all(|variable| name(variable) != definition.name)
        {
            variables.push(json!({"name": definition.name, "value": default}));
        }
    }
    if !variables.is_empty() {
        json::set(cluster, VARIABLES, variables);
    }
    fill_values(class, json::items_mut(cluster, VARIABLES), budget)?;
    fill_values(class, json::items_mut(cluster, &format!("{CONTROL_PLANE}.{OVERRIDES}")), budget)?;
    for workers in WORKERS {
        for entry in json::items_mut(cluster, workers) {
            fill_values(class, json::items_mut(entry, OVERRIDES), budget)?;
        }
    }
    Ok(())
}

fn fill_values(class: &Class, variables: &mut [Value], budget: &Budget) -> Result<(), OverBudget> {
    for variable in variables {
        let Some(schema) = class.variable(name(variable)).map(Variable::schema) else { continue };
        if variable["value"].is_null()
            && let Some(default) = schema.get("default")
        {
            budget.keep(budget::size(default))?;
            variable["value"] = default.clone();
        }
        if let Some(value) = variable.get_mut("value") {
            openapi::fill_defaults(schema, value, budget)?;
        }
    }
    Ok(())
}

/// The variables that a Cluster which no server has defaulted leaves to both classes, whose
/// defaults differ.
pub(super) fn with_new_default(classes: [&Class; 2], written: &[String]) -> Vec<String> {
    let [old_class, new_class] = classes;
    let mut names = Vec::new();
    for new in new_class.variables.iter().filter(|it| !written.contains(&it.name)) {
        let old_default = old_class.variable(&new.name).and_then(|it| it.schema().get("default"));
        if old_default.is_some() && old_default != new.schema().get("default") {
            names.push(new.name.clone());
        }
    }
    names
}

/// A variable with a constraint that could not be evaluated.
pub struct Unchecked {
    pub name: String,
    pub undecided: Undecided,
    /// Whether the value differs from the old Cluster's.
    pub is_changed: bool,
}

/// Validates as the topology controller does, which knows no old Cluster.
pub fn validate(class: &Class, cluster: &Value) -> Result<Vec<Unchecked>, Invalid> {
    validate_update(class, &Value::Null, cluster)
}

/// Validates as the webhook does. `old` is null for a Cluster that is new. Upstream:
/// `validateClusterVariables` in `internal/topology/variables`.
pub fn validate_update(class: &Class, old: &Value, new: &Value) -> Result<Vec<Unchecked>, Invalid> {
    validate_values(class, old, new, &Budget::default())
}

/// Validates as the topology controller does, on the budget that rendering draws on too.
pub(super) fn validate_within(blueprint: &Blueprint) -> Result<Vec<Unchecked>, Invalid> {
    validate_values(&blueprint.class, &Value::Null, &blueprint.cluster, &blueprint.budget)
}

fn validate_values(
    class: &Class,
    old: &Value,
    new: &Value,
    budget: &Budget,
) -> Result<Vec<Unchecked>, Invalid> {
    let own: HashSet<&str> = json::items(new, VARIABLES).iter().map(name).collect();
    for definition in &class.variables {
        if definition.required && !own.contains(definition.name.as_str()) {
            return Err(Invalid::Required(definition.name.clone()));
        }
    }
    let old_values = values(old);
    let (mut seen, mut unchecked) = (HashSet::new(), Vec::new());
    for (holder, list) in held_lists(new) {
        for variable in list {
            let (name, value) = (name(variable), &variable["value"]);
            if !seen.insert((holder, name)) {
                return Err(Invalid::Repeated(name.to_owned()));
            }
            let Some(definition) = class.variable(name) else {
                if class.may_have_undiscovered_variables() {
                    continue;
                }
                return Err(Invalid::Undefined(name.to_owned()));
            };
            let old_value = old_values.get(&(holder, name)).copied();
            let checked = validate_value(definition, value, old_value, budget);
            if let Some(undecided) = checked.map_err(Invalid::Value)? {
                let is_changed = old_value != Some(value);
                unchecked.push(Unchecked { name: name.to_owned(), undecided, is_changed });
            }
        }
    }
    Ok(unchecked)
}

/// Upstream: `ValidateClusterVariable`.
fn validate_value(
    definition: &Variable,
    value: &Value,
    old_value: Option<&Value>,
    budget: &Budget,
) -> Checked {
    let mut path = Path(vec![Step::Field(definition.name.clone())]);
    // If its defaults cannot be filled in, the value is not the one that a server would check.
    if openapi::fill_defaults(definition.schema(), &mut value.clone(), budget).is_err() {
        return Ok(Some(Undecided::of_defaults(path)));
    }
    let undecided = openapi::validate(definition.schema(), value, &mut path, budget)?;
    match definition.rules() {
        Some(rules) => Ok(undecided.or(rules.check(value, old_value, &path, budget)?)),
        None => Ok(undecided),
    }
}

/// The names of the `unchecked` variables whose schema differs between the two classes.
pub(super) fn with_new_schema(classes: [&Class; 2], unchecked: Vec<Unchecked>) -> Vec<String> {
    let mut names = BTreeSet::new();
    for Unchecked { name, .. } in unchecked {
        let [old, new] = classes.map(|class| class.variable(&name).map(Variable::schema));
        if old != new {
            names.insert(name);
        }
    }
    names.into_iter().collect()
}

/// The name of a variable or an override that `new` sets and `old` does not have with that value.
pub fn first_edited<'a>(old: &Value, new: &'a Value) -> Option<&'a str> {
    let old_values = values(old);
    for (holder, list) in held_lists(new) {
        for variable in list {
            if old_values.get(&(holder, name(variable))) != Some(&&variable["value"]) {
                return Some(name(variable));
            }
        }
    }
    None
}

/// Who has a list of variables: its place in the Cluster and, for workers, the name of the entry.
type ListHolder<'a> = (&'static str, &'a str);

/// Each value by its holder and its variable's name.
fn values(cluster: &Value) -> HashMap<(ListHolder<'_>, &str), &Value> {
    let mut values = HashMap::new();
    for (holder, list) in held_lists(cluster) {
        for variable in list {
            values.insert((holder, name(variable)), &variable["value"]);
        }
    }
    values
}

fn held_lists(cluster: &Value) -> Vec<(ListHolder<'_>, &[Value])> {
    let mut lists = vec![((VARIABLES, ""), json::items(cluster, VARIABLES))];
    if let Some(control_plane) = json::get(cluster, CONTROL_PLANE) {
        lists.push(((CONTROL_PLANE, ""), json::items(control_plane, OVERRIDES)));
    }
    for workers in WORKERS {
        for entry in json::items(cluster, workers) {
            lists.push(((workers, name(entry)), json::items(entry, OVERRIDES)));
        }
    }
    lists
}

/// The Cluster's own variables, and then each group's overrides.
pub(super) fn lists(cluster: &Value) -> impl Iterator<Item = &[Value]> {
    held_lists(cluster).into_iter().map(|(_, list)| list)
}

pub(super) fn name(variable: &Value) -> &str {
    variable["name"].as_str().unwrap_or_default()
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Repeated(name) => write!(f, "the variable {name} is set twice"),
            Self::Undefined(name) => write!(f, "the class does not define the variable {name}"),
            Self::Required(name) => write!(f, "the class requires the variable {name}"),
            Self::Value(violation) => write!(f, "the variable {violation}"),
        }
    }
}
