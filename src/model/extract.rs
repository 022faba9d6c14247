//! The part of a store that the reports on some Clusters read.

use std::collections::BTreeSet;

use super::{DownController, Fleet};
use crate::schema::kinds;
use crate::store::{Scope, Store};

pub fn extract(store: &Store, scope: &Scope) -> Store {
    let fleet = Fleet::new(store, scope);
    let mut open = fleet.strays.clone();
    let (mut namespaces, mut below) = (BTreeSet::new(), Vec::new());
    for cluster in fleet.clusters() {
        let unready = cluster.machines().filter(|machine| !machine.is_ready());
        let infrastructure = unready.filter_map(|machine| machine.infrastructure.found());
        below.extend(infrastructure.flat_map(|it| cluster.below(it)).map(|it| it.object.object));
        namespaces.extend(cluster.class_name().map(|(namespace, _)| namespace.to_owned()));
        namespaces.insert(cluster.namespace);
    }
    for id in fleet.ids() {
        open.extend(
            store
                .get(&kinds::CLUSTER, &id.namespace, &id.name)
                .into_iter()
                .chain(fleet.members(id).iter().copied()),
        );
    }
    // A template that no Cluster uses yet may be what a later plan refers to.
    let shared = store
        .kinds()
        .filter(|kind| kind.is_template() && kind.is_plannable() || **kind == kinds::CLUSTER_CLASS);
    open.extend(
        shared
            .flat_map(|kind| store.of_kind(kind))
            .filter(|object| namespaces.contains(&object.namespace)),
    );
    open.extend(store.of_kind(&kinds::EXTENSION_CONFIG));

    let mut part = store.emptied();
    while let Some(object) = open.pop() {
        if part.get(&object.kind, &object.namespace, &object.name).is_none() {
            part.insert(object.clone());
            let references = object.links().references;
            open.extend(
                references
                    .iter()
                    .filter_map(|(it, _)| store.get(&it.kind, &object.namespace, &it.name)),
            );
        }
    }
    below.into_iter().for_each(|object| part.insert(object));
    for evidence in DownController::all(store).iter().filter_map(DownController::evidence) {
        part.insert(evidence);
    }
    part
}
