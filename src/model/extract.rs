//! The part of a store that the reports on some Clusters read.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::{ClusterId, DownController, Fleet};
use crate::schema::kinds::{self, FOLLOW_UPS, ReadWhen, ReadWithin};
use crate::schema::references::Reference;
use crate::store::{Lookup, Object, Scope, Store};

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
    let of_others = templates_of_others(store, &fleet);
    for kind in store.kinds() {
        if kind.is_template() && kind.is_plannable() || *kind == kinds::CLUSTER_CLASS {
            open.extend(store.of_kind(kind).filter(|object| {
                namespaces.contains(&object.namespace)
                    && !of_others.contains(&(object.namespace.as_str(), object.reference()))
            }));
        }
    }
    open.extend(follow_up_objects(store, &fleet));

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
    for object in below {
        part.insert(object);
    }
    for evidence in DownController::all(store).iter().filter_map(DownController::evidence) {
        part.insert(evidence);
    }
    part
}

/// The templates that belong to a Cluster outside the fleet, or that such a Cluster uses, each with
/// its namespace. Those of the fleet's own classes are not among them.
fn templates_of_others<'a>(store: &'a Store, fleet: &Fleet) -> HashSet<(&'a str, Reference)> {
    let mut templates = HashSet::new();
    for object in store.all() {
        let links = object.links();
        let Some(name) = links.cluster else { continue };
        if fleet.has(&ClusterId { namespace: object.namespace.clone(), name }) {
            continue;
        }
        let named = links.references.into_iter().map(|(reference, _)| reference);
        for reference in named.chain([object.reference()]).filter(|it| it.kind.is_template()) {
            templates.insert((object.namespace.as_str(), reference));
        }
    }
    for cluster in fleet.clusters() {
        let Lookup::Found(class) = cluster.class() else { continue };
        templates.retain(|(namespace, template)| {
            *namespace != class.object.namespace
                || class.spec.templates().all(|own| own.reference != *template)
        });
    }
    templates
}

/// The objects of the follow-up kinds that the fleet's Clusters can use.
fn follow_up_objects<'a>(store: &'a Store, fleet: &Fleet) -> Vec<&'a Arc<Object>> {
    let namespaces: BTreeSet<&String> = fleet.ids().map(|id| &id.namespace).collect();
    let mut objects = Vec::new();
    for follow_up in FOLLOW_UPS {
        // Of these kinds a report reads only what is below a Machine, and that is kept with it.
        if follow_up.when == ReadWhen::MachineIsStuck {
            continue;
        }
        for object in store.of_kind(&follow_up.kind) {
            if follow_up.within == ReadWithin::AllNamespaces
                || namespaces.contains(&object.namespace)
            {
                objects.push(object);
            }
        }
    }
    objects
}
