//! Decides what becomes of each object that is removed from the manifests.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::disposition::{Disposition, Harmless, ProposalBuilder};
use super::manifests::{FiledObject, Manifests};
use super::marks::ObjectMarks;
use super::prune::Pruning;
use super::selection::Selection;
use crate::apiserver::appliers::Applier;
use crate::apiserver::{Manifest, ObjectWrite, cluster_of};
use crate::model::ClusterId;
use crate::schema::kinds;
use crate::store::{Object, Store};
use crate::tree::json;

/// An object that the manifests no longer have.
struct Removal<'a> {
    object: &'a Arc<Object>,
    file: Option<&'a String>,
    /// Why the applier keeps the object, if it does. The text follows the word "because".
    kept_by: Option<String>,
}

/// By name, the Namespaces that leave the manifests and are deleted.
pub type DeletedNamespaces<'a> = BTreeMap<&'a str, &'a FiledObject>;

pub fn deleted_namespaces<'a>(base: &'a Manifests, next: &Manifests) -> DeletedNamespaces<'a> {
    let staying = namespace_names(next);
    let mut deleted = DeletedNamespaces::new();
    for namespace in namespaces(base) {
        let value = namespace.value();
        let marked = ObjectMarks::of_values(&Value::Null, &value, next.applier_of_dry_run());
        let is_kept = marked.find(|marks| marks.keep).is_some();
        if !is_kept && !staying.contains(namespace.object.name.as_str()) {
            deleted.insert(&namespace.object.name, namespace);
        }
    }
    deleted
}

fn namespaces(manifests: &Manifests) -> impl Iterator<Item = &FiledObject> {
    manifests
        .others
        .iter()
        .filter(|other| other.object.kind.group.is_empty() && other.object.kind.kind == "Namespace")
}

fn namespace_names(manifests: &Manifests) -> HashSet<&str> {
    namespaces(manifests).map(|namespace| namespace.object.name.as_str()).collect()
}

/// Deleting a Namespace deletes every object in it, whatever its annotations. Upstream:
/// `deleteAllContent` in Kubernetes' namespace controller.
pub fn record_deleted_namespaces(
    deleted: &DeletedNamespaces,
    base: &Manifests,
    store: &Store,
    selection: &Selection,
    proposal: &mut ProposalBuilder,
) {
    let in_base: HashSet<_> = base.objects.iter().map(Manifest::identity).collect();
    let mut removals = Vec::new();
    for object in store.all() {
        let Some(namespace) = deleted.get(object.namespace.as_str()) else { continue };
        // The objects that controllers made need no removal of their own, since they are deleted
        // with their Cluster.
        if object.kind == kinds::CLUSTER
            || in_base.contains(&(&object.namespace, object.reference()))
        {
            removals.push(Removal { object, file: Some(&namespace.file), kept_by: None });
            proposal.assume(format!(
                "Namespace {} is no longer in the manifests, so every object in it would be \
                 deleted.",
                object.namespace
            ));
        }
    }
    record(&removals, selection, proposal);
}

/// `gone` has the manifests of the base that the next revision lacks.
pub fn record_removed_from_base(
    gone: &[&Manifest],
    applier: Option<&'static Applier>,
    store: &Store,
    selection: &Selection,
    proposal: &mut ProposalBuilder,
) {
    let mut removals = Vec::new();
    for manifest in gone {
        let Object { kind, namespace, name, .. } = &manifest.object;
        let Some(object) = store.get(kind, namespace, name) else { continue };
        let mark = ObjectMarks::new(manifest, &manifest.value, applier).find(|marks| marks.keep);
        let kept_by = mark.map(|mark| format!("of {mark}"));
        removals.push(Removal { object, file: Some(&manifest.file), kept_by });
    }
    record(&removals, selection, proposal);
}

pub fn record_pruned(
    pruning: &Pruning,
    manifests: &Manifests,
    selection: &Selection,
    proposal: &mut ProposalBuilder,
) {
    let applier = Applier::of(Some(pruning.owner.tool), true);
    let staying = namespace_names(manifests);
    let mut removals = Vec::new();
    for object in &pruning.objects {
        let kept_by = why_not_pruned(applier, object);
        let is_kept_cluster = kept_by.is_some() && object.kind == kinds::CLUSTER;
        if is_kept_cluster && selection.has(object) && !staying.contains(&*object.namespace) {
            let predicate = "is no longer in the manifests, and would be deleted with its \
                             Namespace if that is pruned too. Namespaces are not read; --base \
                             compares them";
            proposal.record(Disposition::not_predicted(object, predicate));
        }
        removals.push(Removal { object, file: None, kept_by });
    }
    record(&removals, selection, proposal);
}

fn why_not_pruned(applier: &'static Applier, object: &Object) -> Option<String> {
    let stored = object.value().unwrap_or_default();
    let marked = ObjectMarks::of_values(&Value::Null, &stored, Some(applier));
    if let Some(mark) = marked.find(|marks| marks.keep) {
        return Some(format!("of {mark}"));
    }
    let has_owner = !json::items(&stored, "metadata.ownerReferences").is_empty();
    if has_owner && !applier.prunes_owned_objects {
        return Some(format!("{} prunes no object that has an owner reference", applier.title));
    }
    None
}

fn record(removals: &[Removal], selection: &Selection, proposal: &mut ProposalBuilder) {
    let mut deleted_clusters = HashSet::new();
    for Removal { object, kept_by, .. } in removals {
        if object.kind == kinds::CLUSTER && kept_by.is_none() {
            deleted_clusters.extend(cluster_of(object));
        }
    }
    for removal in removals {
        proposal.record(removal.disposition(selection, &deleted_clusters));
    }
}

impl Removal<'_> {
    fn disposition(
        &self,
        selection: &Selection,
        deleted_clusters: &HashSet<ClusterId>,
    ) -> Disposition {
        if !selection.has(self.object) {
            return Disposition::Harmless(Harmless::OutOfScope);
        }
        // Cluster API deletes the objects of a deleted Cluster, whatever the applier does.
        let goes_with_cluster =
            cluster_of(self.object).is_some_and(|cluster| deleted_clusters.contains(&cluster));
        if let Some(cause) = &self.kept_by
            && !goes_with_cluster
        {
            let predicate =
                format!("is no longer in the manifests, but would be kept because {cause}");
            return Disposition::left_alone(self.object, &predicate);
        }
        Disposition::Judged(ObjectWrite {
            file: self.file.cloned(),
            ..ObjectWrite::delete(self.object)
        })
    }
}
