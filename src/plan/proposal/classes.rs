//! Finds the Clusters that use an edited ClusterClass. A class serves Clusters in any namespace, so
//! an edit to it can affect Clusters outside the namespaces of the manifests.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::manifests::Manifests;
use crate::analysis::{Code, Finding, Severity, Subject};
use crate::apiserver::{ObjectWrite, WriteOperation, manifest};
use crate::class::Class;
use crate::class::users::{class_of, clusters_of};
use crate::model::{ClusterId, Fleet};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::store::{Object, Scope, Store};
use crate::words;

/// Objects by their namespace and name.
type Identities<'a> = BTreeSet<(&'a str, Reference)>;

/// The namespaces of the classes that the Clusters in scope name, now or in the manifests.
pub(super) fn namespaces(fleet: &Fleet, scope: &Scope, manifests: &Manifests) -> BTreeSet<String> {
    if scope.namespaces.is_none() {
        return BTreeSet::new();
    }
    let mut classes = Vec::new();
    for id in fleet.ids() {
        if let Some(cluster) = fleet.store.get(&kinds::CLUSTER, &id.namespace, &id.name) {
            classes.extend(class_of(cluster));
        }
    }
    for manifest in &manifests.objects {
        if scope.has_namespace(&manifest.object.namespace) {
            classes.extend(class_of(&manifest.object));
        }
    }
    classes.into_iter().map(|(namespace, _)| namespace).collect()
}

/// The namespaces of the Clusters whose class, or a template of it, is among the manifests.
pub fn namespaces_of_users(store: &Store, manifests: &Manifests) -> BTreeSet<String> {
    let proposed = manifests.objects.iter().map(|manifest| manifest.identity()).collect();
    let mut namespaces = BTreeSet::new();
    for class in classes_with_any(store, &proposed) {
        namespaces.extend(clusters_of(store, class).map(|cluster| cluster.namespace.clone()));
    }
    namespaces
}

/// Returns a finding for each class that the writes change, if some Clusters that use it may be
/// missing from the plan.
pub(super) fn findings_for_unjudged_users(
    fleet: &Fleet,
    scope: &Scope,
    writes: &[ObjectWrite],
) -> Vec<Finding> {
    let mut changed = Identities::new();
    for write in writes {
        let is_changed = match write.operation {
            WriteOperation::Create => false,
            WriteOperation::Update => {
                write.fields.iter().any(|field| field.difference.path.is_under("spec"))
            }
            WriteOperation::Delete => true,
        };
        if is_changed {
            changed.insert((&write.object.namespace, write.object.reference()));
        }
    }
    let classes = classes_with_any(fleet.store, &changed);
    classes.into_iter().filter_map(|class| unjudged_users(fleet, scope, class, writes)).collect()
}

fn unjudged_users(
    fleet: &Fleet,
    scope: &Scope,
    class: &Arc<Object>,
    writes: &[ObjectWrite],
) -> Option<Finding> {
    let (mut judged, mut out_of_scope) = (0, Vec::new());
    for cluster in clusters_of(fleet.store, class) {
        let id = ClusterId { namespace: cluster.namespace.clone(), name: cluster.name.clone() };
        if fleet.has(&id) {
            judged += 1;
        } else {
            out_of_scope.push(format!("{}/{}", id.namespace, id.name));
        }
    }
    // The webhook refuses to delete a class that is in use, so deleting one harms no Cluster.
    let is_deleted = writes.iter().any(|write| {
        write.operation == WriteOperation::Delete && Arc::ptr_eq(&write.object, class)
    });
    let is_whole_scope = scope.namespaces.is_none() && !scope.is_narrowed();
    let (predicate, severity) = if !out_of_scope.is_empty() {
        let users = words::list(out_of_scope);
        let is_scope_deliberate = judged > 0 || scope.is_narrowed();
        let severity = if is_scope_deliberate { Severity::Info } else { Severity::Warning };
        let predicate =
            format!("is also used by {users}; -A plans for every Cluster that you can list");
        (predicate, severity)
    } else if is_every_cluster_read(fleet.store) || is_deleted {
        return None;
    } else if judged == 0 {
        let predicate = "changes, and no Cluster that uses it was seen, so its effect on them is \
                         not predicted";
        (predicate.to_owned(), Severity::Warning)
    } else if is_whole_scope {
        return None;
    } else {
        let predicate = "may also be used by Clusters that were not read; -A plans for every \
                         Cluster that you can list";
        (predicate.to_owned(), Severity::Info)
    };
    let message = format!("{} {predicate}.", manifest::title(class));
    let finding = Finding::new(Code::NotPredicted, Subject::Fleet, message);
    Some(finding.about(&class.reference()).keyed(&class.namespace).severity(severity))
}

fn is_every_cluster_read(store: &Store) -> bool {
    // No namespace has this name, so only a list of all of them covers it.
    store.gap_in_cluster(&kinds::CLUSTER, "*", "*").is_none()
}

/// The classes that are among `objects`, or have a template that is.
fn classes_with_any<'a>(store: &'a Store, objects: &Identities) -> Vec<&'a Arc<Object>> {
    let mut classes = Vec::new();
    for object in store.of_kind(&kinds::CLUSTER_CLASS) {
        let mut parts = vec![object.reference()];
        if let Ok(class) = Class::of(object) {
            parts
                .extend(class.resource.spec.templates().map(|template| template.reference.clone()));
        }
        if parts.into_iter().any(|part| objects.contains(&(&object.namespace, part))) {
            classes.push(object);
        }
    }
    classes
}
