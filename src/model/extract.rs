//! Cuts a store down to the objects that the reports on some Clusters read, for a snapshot.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::cluster::ClusterId;
use super::fleet::Fleet;
use super::manager_deployment::DownController;
use crate::schema::kinds::{self, FOLLOW_UPS, ReadWhen, ReadWithin};
use crate::schema::references::Reference;
use crate::store::{Lookup, Object, Scope, Store};

pub fn extract(store: &Store, scope: &Scope) -> Store {
    let fleet = Fleet::new(store, scope);
    let mut namespaces = BTreeSet::new();
    let mut below_unready_machines = Vec::new();
    for cluster in fleet.clusters() {
        for machine in cluster.machines() {
            if !machine.is_ready()
                && let Some(infrastructure) = machine.infrastructure.found()
            {
                below_unready_machines.extend(cluster.objects_below(infrastructure));
            }
        }
        if let Some((class_namespace, _)) = cluster.class_name() {
            namespaces.insert(class_namespace.to_owned());
        }
        namespaces.insert(cluster.namespace);
    }

    let mut roots = fleet.objects_without_cluster.clone();
    for id in fleet.ids() {
        roots.extend(fleet.cluster_and_members(id));
    }
    roots.extend(templates_and_classes(&fleet, &namespaces));
    roots.extend(follow_up_objects(store, &fleet));

    let mut extracted = with_all_references(store, roots);
    for descendant in below_unready_machines {
        extracted.insert(descendant.object.object);
    }
    for evidence in DownController::all(store).iter().filter_map(DownController::evidence) {
        extracted.insert(evidence);
    }
    extracted
}

/// Makes a store of `roots`, the objects that they refer to, and so on.
fn with_all_references<'a>(store: &'a Store, roots: Vec<&'a Arc<Object>>) -> Store {
    let mut extracted = store.emptied();
    let mut unvisited = roots;
    while let Some(object) = unvisited.pop() {
        if extracted.get(&object.kind, &object.namespace, &object.name).is_some() {
            continue;
        }
        extracted.insert(object.clone());
        for (reference, _) in object.links().references {
            unvisited.extend(store.get(&reference.kind, &object.namespace, &reference.name));
        }
    }
    extracted
}

/// The templates and ClusterClasses of `namespaces` that are not another Cluster's. A later plan
/// may refer to one that no Cluster uses yet.
fn templates_and_classes<'a>(
    fleet: &Fleet<'a>,
    namespaces: &BTreeSet<String>,
) -> Vec<&'a Arc<Object>> {
    let store = fleet.store;
    let of_others = templates_of_others(store, fleet);
    let mut objects = Vec::new();
    for kind in store.kinds() {
        let is_plannable_template = kind.is_template() && kind.is_plannable();
        if !is_plannable_template && *kind != kinds::CLUSTER_CLASS {
            continue;
        }
        for object in store.of_kind(kind) {
            if namespaces.contains(&object.namespace)
                && !of_others.contains(&(object.namespace.as_str(), object.reference()))
            {
                objects.push(object);
            }
        }
    }
    objects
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
        for reference in named.chain([object.reference()]) {
            if reference.kind.is_template() {
                templates.insert((object.namespace.as_str(), reference));
            }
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
