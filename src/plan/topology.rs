//! What the topology controller would make of an edit to a Cluster, its ClusterClass, or a template of that.

use serde_json::Value;

use super::apply::Applied;
use crate::model::class::{self, Reach};
use crate::model::{Cluster, ControllerKind, Group, Topology};
use crate::schema::kinds::{self, Api};
use crate::schema::{convert, keys};
use crate::store::Store;
use crate::tree::diff::Difference;
use crate::tree::json;
use crate::tree::path::{Path, Step};

pub const NOT_RENDERED: &str =
    "what a ClusterClass renders from its variables, patches and templates cannot be recomputed";

pub fn class_of(store: &Store, cluster: &Cluster) -> Option<Value> {
    let class = &cluster.topology()?.class_ref;
    store.get(&kinds::CLUSTER_CLASS, class.namespace.as_ref().unwrap_or(&cluster.namespace), &class.name)?.value().ok()
}

/// Whether the field at `path` of a Cluster is about this group.
pub fn concerns(path: &Path, topology: &Topology, group: &Group) -> bool {
    let Some(entry) = topology.entry(group).filter(|_| path.is_under("spec.topology")) else { return false };
    let list = if group.controller == ControllerKind::Pool { "machinePools" } else { "machineDeployments" };
    match path.0.get(2).and_then(Step::name) {
        Some("controlPlane") => group.is_control_plane(),
        Some("workers") => {
            !group.is_control_plane()
                && path.after(list).and_then(<[Step]>::first) == Some(&Step::Key(entry.name.clone()))
        }
        Some("rolloutAfter") => false,
        _ => true,
    }
}

/// Whether the field's effect depends on the ClusterClass.
pub fn is_rendered(path: &Path) -> bool {
    ["variables", "class", "classRef", "classNamespace"].iter().any(|field| path.has_field(field))
}

/// By how many Machines a worker entry that is added or removed whole changes the Cluster.
pub fn whole_entry(difference: &Difference) -> Option<i64> {
    let replicas = |entry: &Option<Value>| entry.as_ref().map_or(0, |entry| entry["replicas"].as_i64().unwrap_or(1));
    let is_entry = difference.path.is_under("spec.topology.workers") && difference.path.0.len() == 5;
    is_entry.then(|| replicas(&difference.to).saturating_sub(replicas(&difference.from)))
}

/// Copies to the groups the edited fields that the controller passes on as they are. The engine follows the version.
pub fn propagate(applied: &Applied, cluster: &Cluster, store: &mut Store) {
    let Some(topology) = cluster.topology() else { return };
    for group in &cluster.groups {
        let Some((owner, Ok(mut value))) = group.owner().map(|owner| (owner, owner.object.value())) else { continue };
        let edits =
            applied.differences.iter().filter(|it| concerns(&it.path, topology, group) && !is_rendered(&it.path));
        let mut is_changed = false;
        for edit in edits {
            let place = match edit.path.last_field() {
                Some("replicas") if edit.to.is_some() => "spec.replicas",
                Some("failureDomain") if edit.to.is_some() => "spec.template.spec.failureDomain",
                Some("after")
                    if owner.object.api() == Some(Api::V1beta1) && convert::is_convertible(&owner.object.kind) =>
                {
                    "spec.rolloutAfter"
                }
                Some("after") => "spec.rollout.after",
                _ => continue,
            };
            json::assign(&mut value, place, edit.to.clone());
            is_changed = true;
        }
        if is_changed {
            store.insert(owner.object.with(&value));
        }
    }
}

/// The groups that the field at `path` of a ClusterClass or a class template may reach. None if it is not this Cluster's.
pub fn reach(applied: &Applied, path: &Path, cluster: &Cluster, class: Option<&Value>) -> Option<Vec<Reach>> {
    let (used, edited) = (&cluster.topology()?.class_ref, &applied.live);
    if edited.namespace != *used.namespace.as_ref().unwrap_or(&cluster.namespace) {
        return None;
    }
    if edited.kind == kinds::CLUSTER_CLASS {
        return (edited.name == used.name).then(|| vec![Reach::of_field(path)]);
    }
    let is_clone = applied.before["metadata"]["labels"].get(keys::TOPOLOGY_OWNED).is_some();
    let reaches = match class {
        _ if !edited.kind.is_template() || is_clone => return None,
        Some(class) => class::templates(class)
            .into_iter()
            .filter(|(it, _)| *it == edited.reference())
            .map(|(_, reach)| reach)
            .collect(),
        None => vec![Reach::Everything],
    };
    (!reaches.is_empty()).then(|| if path.is_under("spec") { reaches } else { vec![Reach::Nothing] })
}
