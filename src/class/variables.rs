//! Defaults and validates a Cluster's variables. Upstream: `DefaultAndValidateVariables` in
//! `core/webhooks/admission/cluster.go`, which both the webhook and the topology controller call.
//!
//! Each function takes a Cluster as the whole object, in either API version.

use std::collections::{HashMap, HashSet};
use std::fmt;

use serde_json::{Value, json};

use super::definition::{Class, Variable};
use crate::schema::openapi::{self, SchemaResult, SchemaViolation, Undecided};
use crate::tree::budget::{self, Budget, OverBudget};
use crate::tree::json;
use crate::tree::path::{Path, Step};

pub(super) const VARIABLES: &str = "spec.topology.variables";
/// Where the topology's entry for a control plane or for workers has its own values.
pub(super) const OVERRIDES: &str = "variables.overrides";
const CONTROL_PLANE: &str = "spec.topology.controlPlane";
const WORKERS: [&str; 2] =
    ["spec.topology.workers.machineDeployments", "spec.topology.workers.machinePools"];

/// Why a Cluster's variables do not fit its class.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VariableError {
    Repeated(String),
    Undefined(String),
    Required(String),
    Value(SchemaViolation),
}

/// A variable with a constraint that could not be evaluated.
pub struct UncheckedVariable {
    pub name: String,
    pub undecided: Undecided,
    /// Whether the value differs from that in the old Cluster.
    pub is_changed: bool,
}

/// Identifies one of a Cluster's lists of variables or overrides.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum VariableListId<'a> {
    Cluster,
    ControlPlane,
    Workers { path: &'static str, name: &'a str },
}

/// Fills in defaults as the webhook does. A value whose defaults are over the budget stays as it
/// is, and validation and rendering then run into the same limit.
pub fn fill_defaults(class: &Class, cluster: &mut Value) {
    fill_defaults_within(class, cluster, &Budget::default()).ok();
}

/// A missing variable is added only if its schema has a default at the top. A missing override is
/// never added.
pub(super) fn fill_defaults_within(
    class: &Class,
    cluster: &mut Value,
    budget: &Budget,
) -> Result<(), OverBudget> {
    let mut variables = json::items(cluster, VARIABLES).to_vec();
    for definition in &class.variables {
        if let Some(default) = definition.default_value()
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
        let Some(definition) = class.variable(name(variable)) else { continue };
        if variable["value"].is_null()
            && let Some(default) = definition.default_value()
        {
            budget.keep(budget::size(default))?;
            variable["value"] = default.clone();
        }
        if let Some(value) = variable.get_mut("value") {
            openapi::fill_defaults(definition.schema(), value, budget)?;
        }
    }
    Ok(())
}

/// Validates as the topology controller does, which knows no old Cluster.
pub fn validate(class: &Class, cluster: &Value) -> Result<Vec<UncheckedVariable>, VariableError> {
    validate_update(class, &Value::Null, cluster)
}

/// Validates as the webhook does. `old` is null for a Cluster that is new.
pub fn validate_update(
    class: &Class,
    old: &Value,
    new: &Value,
) -> Result<Vec<UncheckedVariable>, VariableError> {
    validate_within(class, old, new, &Budget::default())
}

/// Upstream: `validateClusterVariables` in `internal/topology/variables`.
pub(super) fn validate_within(
    class: &Class,
    old: &Value,
    new: &Value,
    budget: &Budget,
) -> Result<Vec<UncheckedVariable>, VariableError> {
    let present: HashSet<&str> = json::items(new, VARIABLES).iter().map(name).collect();
    for definition in &class.variables {
        if definition.required && !present.contains(definition.name.as_str()) {
            return Err(VariableError::Required(definition.name.clone()));
        }
    }
    let old_values = values_by_list_and_name(old);
    let mut seen = HashSet::new();
    let mut unchecked = Vec::new();
    for (list_id, list) in lists_with_ids(new) {
        for variable in list {
            let (name, value) = (name(variable), &variable["value"]);
            if !seen.insert((list_id, name)) {
                return Err(VariableError::Repeated(name.to_owned()));
            }
            let Some(definition) = class.variable(name) else {
                if class.may_have_undiscovered_variables() {
                    continue;
                }
                return Err(VariableError::Undefined(name.to_owned()));
            };
            let old_value = old_values.get(&(list_id, name)).copied();
            let checked = validate_value(definition, value, old_value, budget);
            if let Some(undecided) = checked.map_err(VariableError::Value)? {
                let is_changed = old_value != Some(value);
                unchecked.push(UncheckedVariable { name: name.to_owned(), undecided, is_changed });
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
) -> SchemaResult {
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

/// The name of a variable or an override that `new` sets and `old` does not have with that value.
pub fn first_edited<'a>(old: &Value, new: &'a Value) -> Option<&'a str> {
    let old_values = values_by_list_and_name(old);
    for (list_id, list) in lists_with_ids(new) {
        for variable in list {
            if old_values.get(&(list_id, name(variable))) != Some(&&variable["value"]) {
                return Some(name(variable));
            }
        }
    }
    None
}

fn values_by_list_and_name(cluster: &Value) -> HashMap<(VariableListId<'_>, &str), &Value> {
    let mut values = HashMap::new();
    for (list_id, list) in lists_with_ids(cluster) {
        for variable in list {
            values.insert((list_id, name(variable)), &variable["value"]);
        }
    }
    values
}

/// The Cluster's own variables, and then each group's overrides.
pub(super) fn variable_lists(cluster: &Value) -> impl Iterator<Item = &[Value]> {
    lists_with_ids(cluster).into_iter().map(|(_, list)| list)
}

fn lists_with_ids(cluster: &Value) -> Vec<(VariableListId<'_>, &[Value])> {
    let mut lists = vec![(VariableListId::Cluster, json::items(cluster, VARIABLES))];
    if let Some(control_plane) = json::get(cluster, CONTROL_PLANE) {
        lists.push((VariableListId::ControlPlane, json::items(control_plane, OVERRIDES)));
    }
    for path in WORKERS {
        for entry in json::items(cluster, path) {
            let list_id = VariableListId::Workers { path, name: name(entry) };
            lists.push((list_id, json::items(entry, OVERRIDES)));
        }
    }
    lists
}

/// The name of a variable, or of an entry in the topology's lists of workers.
pub(super) fn name(entry: &Value) -> &str {
    entry["name"].as_str().unwrap_or_default()
}

impl fmt::Display for VariableError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Repeated(name) => write!(f, "the variable {name} is set twice"),
            Self::Undefined(name) => {
                write!(f, "the ClusterClass does not define the variable {name}")
            }
            Self::Required(name) => {
                write!(f, "the ClusterClass requires the variable {name}, which is not set")
            }
            Self::Value(violation) => write!(f, "the variable {violation}"),
        }
    }
}
