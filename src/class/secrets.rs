//! Which variables may be secret. What a patch makes of one is secret too, wherever it lands.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::blueprint::Blueprint;
use super::builtins;
use super::origin::Origins;
use super::template::Mention;
use super::variables;
use crate::model::{Cluster, Fleet};
use crate::schema::release::Release;
use crate::schema::secrets::Sensitivity;
use crate::store::{Lookup, Object};
use crate::tree::diff::Difference;
use crate::tree::path::Path;

/// Shorter values turn up by chance.
const SHORTEST_QUOTED: usize = 6;

/// The values that a report masks in a Cluster's variables and overrides.
pub fn in_cluster(cluster: &Object) -> Vec<Value> {
    let cluster = json!({"spec": serde_json::from_slice::<Value>(&cluster.sections.spec).unwrap_or_default()});
    variables::lists(&cluster).flat_map(|list| at("spec.topology.variables", list.into())).collect()
}

/// The texts that the classes have made of secret variables, in the objects of the fleet's groups
/// and Machines.
pub fn rendered(fleet: &Fleet, release: Release) -> HashSet<Value> {
    fleet.map(|cluster| rendered_in(cluster, release)).into_iter().flatten().flatten().collect()
}

fn rendered_in(cluster: &Cluster, release: Release) -> Option<Vec<Value>> {
    let (topology, object) = (cluster.topology()?, &cluster.resource()?.object);
    let mut found = Some(in_cluster(object)).filter(|secrets| !secrets.is_empty())?;
    found.retain(Value::is_string);
    let Some(Ok(blueprint)) = Blueprint::of(cluster.store(), object, release) else {
        return Some(found);
    };
    for group in &cluster.groups {
        let origins = Origins::present(&blueprint, topology, group);
        let parts = group
            .machines
            .iter()
            .flat_map(|it| [&it.config, &it.infrastructure])
            .filter_map(Lookup::found);
        let specs = group.sets.iter().map(|set| &set.spec).chain(group.spec());
        let templates = specs
            .flat_map(|spec| spec.templates())
            .cloned()
            .chain(parts.clone().filter_map(|it| it.cloned_from()));
        let others = templates
            .chain([group.reference.clone()])
            .filter_map(|it| cluster.store().get(&it.kind, &cluster.namespace, &it.name));
        for object in others.chain(parts.map(|part| &part.object)) {
            let spec = serde_json::from_slice(&object.sections.spec).unwrap_or_default();
            found.extend(origins.secrets_in(&spec).into_iter().cloned());
        }
    }
    Some(found)
}

/// If one of `secrets` stands in `difference` as it is: how many steps of its path are free of
/// them.
pub fn quoted_in(
    Difference { path, from, to, .. }: &Difference,
    secrets: &[Value],
) -> Option<usize> {
    let quotes = |text: &str| {
        secrets
            .iter()
            .filter_map(Value::as_str)
            .any(|it| it.len() >= SHORTEST_QUOTED && text.contains(it))
    };
    let in_path = path.0.iter().position(|step| step.name().is_some_and(quotes));
    let mut values = [from, to].into_iter().flatten().flat_map(scalars);
    in_path.or_else(|| {
        values
            .any(|it| secrets.contains(it) || it.as_str().is_some_and(quotes))
            .then_some(path.0.len())
    })
}

/// The secrets that `mentions` lead to. `variables` are those that a patch sees.
pub(super) fn read_by(mentions: &[Mention], variables: &Value) -> Vec<Value> {
    let is_read = |(name, _): &(&String, &Value)| {
        mentions.iter().any(|it| it.0.first().is_none_or(|first| first == *name))
    };
    let secrets_of = |(name, value): (&String, &Value)| match name.as_str() {
        // Of the builtins, only annotations are free-form.
        builtins::NAME => at("spec", value.clone()),
        _ => at("spec.topology.variables", json!([{"name": name, "value": value}])),
    };
    let read = Vec::from_iter(
        mentions.iter().filter_map(|mention| mention.find(variables)).flat_map(scalars),
    );
    let secrets = variables.as_object().into_iter().flatten().filter(is_read).flat_map(secrets_of);
    secrets.filter(|secret| read.contains(&secret)).collect()
}

fn at(place: &str, value: Value) -> Vec<Value> {
    Sensitivity::Core.secrets_in(&Difference::new(Path::dotted(place), None, Some(value)))
}

/// All that `value` holds, however deep.
pub fn scalars(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(list) => list.iter().flat_map(scalars).collect(),
        Value::Object(fields) => fields.values().flat_map(scalars).collect(),
        scalar => vec![scalar],
    }
}
