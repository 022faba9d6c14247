//! Finds the secrets that a ClusterClass has carried from a Cluster's variables into other objects.

mod known;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

pub use known::known;

use super::blueprint::Blueprint;
use super::origin::FieldOrigins;
use super::{secret_variables, variables};
use crate::model::{Cluster, Fleet, Group};
use crate::schema::references::Reference;
use crate::schema::release::Release;
use crate::schema::secrets::{ClassSecrets, PasswordVariables, SHORTEST_QUOTED, scalars};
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
    let Some(resource) = cluster.resource() else { return Vec::new() };
    if resource.spec.topology.is_none() {
        return Vec::new();
    }
    let (passwords, written) = (password_variables(cluster), resource.object.spec());
    let mut secrets = Vec::new();
    for variable in variables::variable_lists(&serde_json::json!({"spec": written})).flatten() {
        let name = variables::name(variable);
        secrets.extend(secret_variables::in_variable(&passwords, name, &variable["value"]));
    }
    secrets
}

/// If `difference` holds one of `secrets` verbatim, this gives the number of leading steps of its
/// path that are safe to print.
pub fn quoted_in(difference: &Difference, secrets: &[Value]) -> Option<usize> {
    let Difference { path, from, to, .. } = difference;
    for (position, step) in path.0.iter().enumerate() {
        if step.name().is_some_and(|name| contains_secret(name, secrets)) {
            return Some(position);
        }
    }
    for value in [from, to].into_iter().flatten().flat_map(scalars) {
        let text = value.as_str().unwrap_or_default();
        if secrets.contains(value) || contains_secret(text, secrets) {
            return Some(path.0.len());
        }
    }
    None
}

fn contains_secret(text: &str, secrets: &[Value]) -> bool {
    let mut secrets = secrets.iter().filter_map(Value::as_str);
    secrets.any(|secret| secret.len() >= SHORTEST_QUOTED && text.contains(secret))
}

fn password_variables(cluster: &Cluster) -> PasswordVariables {
    let Some((namespace, name)) = cluster.class_name() else { return PasswordVariables::default() };
    let class = cluster.store().get(&kinds::CLUSTER_CLASS, namespace, name);
    known::password_variables(class.map(Arc::as_ref))
}

/// The Cluster's passwords, also the earlier ones that its annotations keep in a copy of its spec.
fn passwords_in(cluster: &Cluster) -> Vec<Value> {
    let passwords = password_variables(cluster);
    let Some(resource) = cluster.resource() else { return Vec::new() };
    if passwords.is_empty() {
        return Vec::new();
    }
    let mut versions = vec![resource.object.spec()];
    for key in keys::WHOLE_COPIES {
        versions.extend(cluster.annotation(key).and_then(|copy| serde_json::from_str(copy).ok()));
    }
    versions.iter().flat_map(|version| passwords.in_cluster_fragment(version)).cloned().collect()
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
        let origins = FieldOrigins::of_current_class(&blueprint, topology, group);
        for object in provider_objects(cluster, group) {
            found.extend(origins.secrets_in(&object.spec()).into_iter().cloned());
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
