//! Which of a Cluster's variables stay secret in whatever a patch makes of them.

mod known;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde_json::Value;

pub use known::known;

use super::blueprint::Blueprint;
use super::definition::Class;
use super::origin::Origins;
use super::template::Mention;
use super::{builtins, variables};
use crate::model::{Cluster, Fleet, Group};
use crate::schema::references::Reference;
use crate::schema::release::Release;
use crate::schema::secrets::{
    ClassSecrets, PasswordVariables, Place, SHORTEST_QUOTED, Sensitivity, scalars,
};
use crate::schema::{keys, kinds};
use crate::store::Object;
use crate::tree::diff::Difference;

/// What a snapshot of the fleet has to mask, beyond what each value's own place says.
pub fn rendered(fleet: &Fleet, release: Release) -> ClassSecrets {
    let mut all = ClassSecrets::default();
    let found = fleet.map(|cluster| (passwords_in(cluster), rendered_in(cluster, release)));
    for (passwords, rendered) in found {
        all.passwords.extend(passwords);
        all.rendered.extend(rendered);
    }
    all
}

/// The passwords and credentials in a Cluster's variables and overrides.
pub fn in_variables(cluster: &Cluster) -> Vec<Value> {
    let Some(resource) = cluster.resource().filter(|it| it.spec.topology.is_some()) else {
        return Vec::new();
    };
    let (passwords, written) = (password_variables(cluster), spec(&resource.object));
    let mut secrets = Vec::new();
    for variable in variables::lists(&serde_json::json!({"spec": written})).flatten() {
        secrets.extend(in_variable(&passwords, variables::name(variable), &variable["value"]));
    }
    secrets
}

/// If one of `secrets` stands in `difference` as it is: how many steps of its path are free of
/// them.
pub fn quoted_in(difference: &Difference, secrets: &[Value]) -> Option<usize> {
    let Difference { path, from, to, .. } = difference;
    let quotes = |text: &str| {
        let mut texts = secrets.iter().filter_map(Value::as_str);
        texts.any(|secret| secret.len() >= SHORTEST_QUOTED && text.contains(secret))
    };
    if let Some(step) = path.0.iter().position(|step| step.name().is_some_and(quotes)) {
        return Some(step);
    }
    let mut values = [from, to].into_iter().flatten().flat_map(scalars);
    let is_quoted = values.any(|it| secrets.contains(it) || it.as_str().is_some_and(quotes));
    is_quoted.then_some(path.0.len())
}

/// The passwords and credentials that `mentions` lead to. `variables` are those that a patch sees.
pub(super) fn read_by(class: &Class, mentions: &[Mention], variables: &Value) -> Vec<Value> {
    let read = scalars_read(mentions, variables);
    let mut secrets = Vec::new();
    for (name, value) in variables_read(mentions, variables) {
        let mut passwords = PasswordVariables::default();
        if let Some(definition) = class.variable(name) {
            passwords.add(name, definition.schema());
        }
        secrets.extend(in_variable(&passwords, name, value));
    }
    secrets.retain(|secret| read.contains(secret));
    secrets
}

/// Whether `mentions` lead to any value that a report masks.
pub(super) fn reads_masked_value(class: &Class, mentions: &[Mention], variables: &Value) -> bool {
    let read = scalars_read(mentions, variables);
    let mut is_masked = !read_by(class, mentions, variables).is_empty();
    for (name, value) in variables_read(mentions, variables) {
        place_of(name).visit_secrets(value, &mut |_, secret| is_masked |= read.contains(secret));
    }
    is_masked
}

fn scalars_read<'a>(mentions: &[Mention], variables: &'a Value) -> HashSet<&'a Value> {
    mentions.iter().filter_map(|mention| mention.find(variables)).flat_map(scalars).collect()
}

fn variables_read<'a>(mentions: &[Mention], variables: &'a Value) -> Vec<(&'a String, &'a Value)> {
    let is_read = |name| mentions.iter().any(|it| it.0.first().is_none_or(|first| first == name));
    variables.as_object().into_iter().flatten().filter(|(name, _)| is_read(*name)).collect()
}

/// What stays secret in whatever a patch makes of the variable: its passwords, and its masked
/// values below a credential's name. Any other value is judged where it lands.
fn in_variable(passwords: &PasswordVariables, name: &str, value: &Value) -> Vec<Value> {
    let mut secrets = Vec::from_iter(passwords.in_variable(name, value).into_iter().cloned());
    place_of(name).visit_secrets(value, &mut |place, secret| {
        if place.is_below_credential() {
            secrets.push(secret.clone());
        }
    });
    secrets
}

/// Of the builtins, only annotations are free-form.
fn place_of(variable: &str) -> Place {
    if variable == builtins::NAME {
        Place::root(Sensitivity::Core)
    } else {
        Place::of_variable(variable)
    }
}

fn password_variables(cluster: &Cluster) -> PasswordVariables {
    let Some((namespace, name)) = cluster.class_name() else { return PasswordVariables::default() };
    let class = cluster.store().get(&kinds::CLUSTER_CLASS, namespace, name);
    known::password_variables(class.map(Arc::as_ref))
}

/// The Cluster's passwords, also the earlier ones that its annotations keep in a copy of its spec.
fn passwords_in(cluster: &Cluster) -> Vec<Value> {
    let passwords = password_variables(cluster);
    let Some(resource) = cluster.resource().filter(|_| !passwords.is_empty()) else {
        return Vec::new();
    };
    let mut versions = vec![spec(&resource.object)];
    for key in keys::WHOLE_COPIES {
        versions.extend(cluster.annotation(key).and_then(|copy| serde_json::from_str(copy).ok()));
    }
    versions.iter().flat_map(|version| passwords.in_part(version)).cloned().collect()
}

/// The texts that the class has made of secret variables, in the objects of the Cluster's groups
/// and Machines.
fn rendered_in(cluster: &Cluster, release: Release) -> Vec<Value> {
    let mut found = in_variables(cluster);
    let (Some(topology), Some(resource)) = (cluster.topology(), cluster.resource()) else {
        return found;
    };
    found.retain(Value::is_string);
    let Some(Ok(blueprint)) = Blueprint::of(cluster.store(), &resource.object, release) else {
        return found;
    };
    // A class's default counts too, where no server has written it into the Cluster yet.
    if found.is_empty() && password_variables(cluster).is_empty() {
        return found;
    }
    for group in &cluster.groups {
        let origins = Origins::present(&blueprint, topology, group);
        for object in provider_objects(cluster, group) {
            found.extend(origins.secrets_in(&spec(&object)).into_iter().cloned());
        }
    }
    found
}

/// A group's owner and templates, and what its Machines have and were cloned from.
fn provider_objects(cluster: &Cluster, group: &Group) -> Vec<Arc<Object>> {
    let mut objects = Vec::new();
    let mut references = BTreeSet::from([group.reference.clone()]);
    for spec in group.sets.iter().map(|set| &set.spec).chain(group.spec()) {
        references.extend(spec.templates().cloned());
    }
    for machine in &group.machines {
        for part in [machine.config.found(), machine.infrastructure.found()].into_iter().flatten() {
            objects.push(part.object.clone());
            references.extend(part.cloned_from());
        }
    }
    for Reference { kind, name } in references {
        objects.extend(cluster.store().get(&kind, &cluster.namespace, &name).cloned());
    }
    objects
}

fn spec(object: &Object) -> Value {
    serde_json::from_slice(&object.sections.spec).unwrap_or_default()
}
