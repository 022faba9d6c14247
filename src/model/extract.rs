//! The part of a store that the reports on some Clusters read.

use std::collections::BTreeSet;

use super::Fleet;
use crate::schema::kinds;
use crate::store::{Scope, Store};

pub fn extract(store: &Store, scope: &Scope) -> Store {
    let fleet = Fleet::new(store, scope);
    let mut open = fleet.strays.clone();
    let mut namespaces = BTreeSet::new();
    for cluster in fleet.clusters() {
        namespaces.extend(cluster.class_name().map(|(namespace, _)| namespace.to_owned()));
        namespaces.insert(cluster.namespace);
    }
    for id in fleet.ids() {
        open.extend(
            store.get(&kinds::CLUSTER, &id.namespace, &id.name).into_iter().chain(fleet.members(id).iter().copied()),
        );
    }
    // A template that no Cluster uses yet may be what a later plan refers to.
    let shared =
        store.kinds().filter(|kind| kind.is_template() && kind.is_plannable() || **kind == kinds::CLUSTER_CLASS);
    open.extend(shared.flat_map(|kind| store.of_kind(kind)).filter(|object| namespaces.contains(&object.namespace)));

    let mut part = store.emptied();
    while let Some(object) = open.pop() {
        if part.get(&object.kind, &object.namespace, &object.name).is_none() {
            part.insert(object.clone());
            let references = object.links().references;
            open.extend(references.iter().filter_map(|(it, _)| store.get(&it.kind, &object.namespace, &it.name)));
        }
    }
    part
}
