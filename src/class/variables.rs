//! A Cluster's variables. Upstream: `DefaultAndValidateVariables` in
//! `core/webhooks/admission/cluster.go`, which both the webhook and the topology controller call.
//! `cluster` is the whole object, in either API version.

use std::fmt;

use serde_json::{Value, json};

use super::definition::Class;
use super::schema::{self, Violation};
use crate::tree::json;
use crate::tree::path::Step;

const VARIABLES: &str = "spec.topology.variables";
pub(super) const OVERRIDES: &str = "variables.overrides";
const WORKERS: [&str; 2] =
    ["spec.topology.workers.machineDeployments", "spec.topology.workers.machinePools"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Invalid {
    Repeated(String),
    Undefined(String),
    Required(String),
    Value(Violation),
}

/// A variable is added only for a default of its own, and an override never.
pub fn fill_defaults(class: &Class, cluster: &mut Value) {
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
    let fill = |variables: &mut [Value]| {
        for variable in variables {
            let Some(schema) = class.variable(name(variable)).map(|definition| definition.schema())
            else {
                continue;
            };
            if let Some(default) = schema.get("default").filter(|_| variable["value"].is_null()) {
                variable["value"] = default.clone();
            }
            variable
                .get_mut("value")
                .into_iter()
                .for_each(|value| schema::fill_defaults(schema, value));
        }
    };
    fill(json::items_mut(cluster, VARIABLES));
    fill(json::items_mut(cluster, &format!("spec.topology.controlPlane.{OVERRIDES}")));
    for workers in WORKERS {
        json::items_mut(cluster, workers)
            .iter_mut()
            .for_each(|entry| fill(json::items_mut(entry, OVERRIDES)));
    }
}

/// The variables that a Cluster which no server has defaulted leaves to both classes, whose
/// defaults differ.
pub(super) fn with_new_default(classes: [&Class; 2], written: &[String]) -> Vec<String> {
    let default =
        |class: &Class, name: &str| class.variable(name)?.schema().get("default").cloned();
    let differs = |name: &&String| {
        default(classes[0], name).is_some_and(|old| Some(old) != default(classes[1], name))
    };
    classes[1]
        .variables
        .iter()
        .map(|it| &it.name)
        .filter(|name| !written.contains(name))
        .filter(differs)
        .cloned()
        .collect()
}

/// CEL rules are left out: see [`unchecked`].
pub fn validate(class: &Class, cluster: &Value) -> Result<(), Invalid> {
    let is_set = |wanted: &str| {
        json::items(cluster, VARIABLES).iter().any(|variable| name(variable) == wanted)
    };
    if let Some(missing) = class.variables.iter().find(|it| it.required && !is_set(&it.name)) {
        return Err(Invalid::Required(missing.name.clone()));
    }
    for list in lists(cluster) {
        for (at, variable) in list.iter().enumerate() {
            if list[..at].iter().any(|earlier| name(earlier) == name(variable)) {
                return Err(Invalid::Repeated(name(variable).to_owned()));
            }
            validate_one(class, variable)?;
        }
    }
    Ok(())
}

fn validate_one(class: &Class, variable: &Value) -> Result<(), Invalid> {
    let name = name(variable).to_owned();
    let Some(definition) = class.variable(&name) else {
        return if class.may_have_undiscovered_variables() {
            Ok(())
        } else {
            Err(Invalid::Undefined(name))
        };
    };
    schema::validate(definition.schema(), &variable["value"]).map_err(|mut violation| {
        violation.path.0.insert(0, Step::Field(name));
        Invalid::Value(violation)
    })
}

/// The variables whose CEL rules meet a value, or a value a rule, for the first time.
pub(super) fn unchecked(classes: [&Class; 2], [before, after]: [&Value; 2]) -> Vec<String> {
    let is_new = |variable: &&Value| {
        let [old, new] = classes.map(|class| class.variable(name(variable)).map(|it| it.schema()));
        new.is_some_and(schema::has_cel_rules)
            && (old != new || !lists(before).flatten().any(|it| it == *variable))
    };
    let mut names: Vec<String> =
        lists(after).flatten().filter(is_new).map(|it| name(it).to_owned()).collect();
    names.sort();
    names.dedup();
    names
}

/// The Cluster's own variables, and then each group's overrides.
pub(super) fn lists(cluster: &Value) -> impl Iterator<Item = &[Value]> {
    let workers = WORKERS.into_iter().flat_map(|workers| json::items(cluster, workers));
    let entries = json::get(cluster, "spec.topology.controlPlane").into_iter().chain(workers);
    [json::items(cluster, VARIABLES)]
        .into_iter()
        .chain(entries.map(|entry| json::items(entry, OVERRIDES)))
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
