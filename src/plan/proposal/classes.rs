//! A class serves Clusters in any namespace, so an edit to it reaches further than the namespaces
//! of the manifests.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::manifests::Manifests;
use super::writes::Proposal;
use crate::analysis::{Code, Finding, Severity, Subject};
use crate::apiserver::{Operation, manifest};
use crate::class::Class;
use crate::class::users::{class_of, clusters_of};
use crate::model::{ClusterId, Fleet};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::store::{Object, Scope, Store};
use crate::words;

/// The namespaces of the classes that the Clusters in scope name, now or in the manifests.
pub(super) fn namespaces(fleet: &Fleet, scope: &Scope, manifests: &Manifests) -> BTreeSet<String> {
    if scope.namespaces.is_none() {
        return BTreeSet::new();
    }
    let stored = fleet
        .ids()
        .filter_map(|id| fleet.store.get(&kinds::CLUSTER, &id.namespace, &id.name))
        .map(Arc::as_ref);
    let offered = manifests
        .objects
        .iter()
        .map(|it| &it.object)
        .filter(|it| scope.has_namespace(&it.namespace));
    stored.chain(offered).filter_map(class_of).map(|(namespace, _)| namespace).collect()
}

/// The namespaces of the Clusters whose class, or a template of it, is among the manifests.
pub fn namespaces_reached(store: &Store, manifests: &Manifests) -> BTreeSet<String> {
    let offered = BTreeSet::from_iter(manifests.objects.iter().map(|it| it.identity()));
    let classes =
        classes_with(store, |namespace, object| offered.contains(&(namespace, object.clone())));
    classes
        .flat_map(|class| clusters_of(store, class))
        .map(|cluster| cluster.namespace.clone())
        .collect()
}

/// For each edited class, a finding if the scope may leave out Clusters that name it.
pub(super) fn users_out_of_sight(
    fleet: &Fleet,
    scope: &Scope,
    proposal: &Proposal,
) -> Vec<Finding> {
    if scope.namespaces.is_none() && !scope.is_narrowed() {
        return Vec::new();
    }
    let mut edited = BTreeSet::new();
    for write in proposal.writes.iter().filter(|write| write.operation == Operation::Update) {
        edited.insert((&*write.object.namespace, write.object.reference()));
    }
    let finding = |class: &Arc<Object>| {
        let id = |cluster: &Arc<Object>| ClusterId {
            namespace: cluster.namespace.clone(),
            name: cluster.name.clone(),
        };
        let (seen, others): (Vec<_>, Vec<_>) =
            clusters_of(fleet.store, class).map(id).partition(|id| fleet.has(id));
        let predicate = match (others.len(), is_every_cluster_read(fleet.store)) {
            (0, true) => return None,
            (0, false) => "may also be used by Clusters that were not read".to_owned(),
            _ => format!(
                "is also used by {}",
                words::list(others.iter().map(|id| format!("{}/{}", id.namespace, id.name)))
            ),
        };
        let says = format!(
            "{} {predicate}; -A plans for every Cluster that may be listed.",
            manifest::title(class)
        );
        let finding = Finding::new(Code::NotPredicted, Subject::Fleet, says)
            .about(&class.reference())
            .keyed(&class.namespace);
        // A gate must not pass on a class of whose Clusters it saw none.
        Some(if seen.is_empty() && !scope.is_narrowed() {
            finding
        } else {
            finding.severity(Severity::Info)
        })
    };
    classes_with(fleet.store, |namespace, object| edited.contains(&(namespace, object.clone())))
        .filter_map(finding)
        .collect()
}

fn is_every_cluster_read(store: &Store) -> bool {
    // No namespace has this name, so only a list of all of them covers it.
    store.gap_in_cluster(&kinds::CLUSTER, "*", "*").is_none()
}

/// Those that `is_wanted` picks by its namespace and name, or picks a template of.
fn classes_with(
    store: &Store,
    is_wanted: impl Fn(&str, &Reference) -> bool,
) -> impl Iterator<Item = &Arc<Object>> {
    store.of_kind(&kinds::CLUSTER_CLASS).filter(move |object| {
        let has_template = |class: &Class| {
            class.resource.spec.templates().any(|it| is_wanted(&object.namespace, &it.reference))
        };
        is_wanted(&object.namespace, &object.reference())
            || Class::of(object).is_ok_and(|class| has_template(&class))
    })
}
