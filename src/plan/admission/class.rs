//! The ClusterClass's webhook, and what the Cluster's asks of its class. The rules are in
//! [`crate::class::admission`].

use std::sync::Arc;

use super::refusal::Refusal;
use crate::class::{Class, admission};
use crate::plan::proposal::{ObjectEdit, Proposal, classes};
use crate::schema::{kinds, references};
use crate::store::{GapCause, Object, Store};
use crate::tree::json;

/// `store` with the classes of the proposal that the server takes. They are applied before the
/// Clusters.
pub fn with_classes(store: &Store, proposal: &Proposal) -> Store {
    let created = proposal
        .created
        .iter()
        .filter(|it| it.kind == kinds::CLUSTER_CLASS && validate_create(it).is_ok());
    let edited = proposal
        .edits
        .iter()
        .filter(|it| it.live.kind == kinds::CLUSTER_CLASS && validate_update(it, store).is_ok());
    let mut offered = store.clone();
    created
        .cloned()
        .chain(edited.map(|edit| edit.live.with(&edit.after)))
        .for_each(|class| offered.insert(class));
    offered
}

/// Takes any object that is no class.
pub fn validate_create(object: &Object) -> Result<(), Refusal> {
    let class = (object.kind == kinds::CLUSTER_CLASS)
        .then(|| Class::of(&Arc::new(object.clone())).ok())
        .flatten();
    class.map_or(Ok(()), |class| admission::class(&class).map_err(Refusal::Class))
}

/// `store` has the Clusters as they are. Upstream: `validate` in
/// `core/webhooks/admission/clusterclass.go`.
pub fn validate_update(edit: &ObjectEdit, store: &Store) -> Result<(), Refusal> {
    let (Ok(old), Ok(new)) =
        (Class::of(&edit.live), Class::of(&Arc::new(edit.live.with(&edit.after))))
    else {
        return Ok(());
    };
    if edit.live.api_version != edit.after["apiVersion"]
        || edit.fields.iter().any(|field| field.uncertainty.is_some())
    {
        return Ok(());
    }
    admission::class(&new)
        .and_then(|()| admission::succession(&old, &new))
        .map_err(Refusal::Class)?;
    let may_take_away = ["spec.workers", "spec.kubernetesVersions"]
        .map(|it| json::get(&edit.before, it) != json::get(&edit.after, it));
    if !may_take_away.contains(&true) {
        return Ok(());
    }
    let mut clusters = classes::users(store, &edit.live).filter_map(|cluster| cluster.value().ok());
    clusters
        .try_for_each(|cluster| admission::in_use([&old, &new], &cluster).map_err(Refusal::Class))
}

/// A Cluster's variables, and a rebase. `store` has the classes that come with the edit.
pub fn validate_cluster(
    edit: &ObjectEdit,
    store: &Store,
    proposal: &Proposal,
) -> Result<(), Refusal> {
    let [old, new] = [&edit.before, &edit.after]
        .map(|cluster| Class::named_by(store, &edit.live.namespace, cluster));
    let Some(new) = new.found() else {
        // Like templates, classes are taken to be exported by the namespace.
        let is_missing = references::class_of(&edit.live.namespace, &edit.after["spec"])
            .is_some_and(|(namespace, named)| {
                let is_refused = proposal
                    .created
                    .iter()
                    .any(|it| it.namespace == namespace && it.reference() == named);
                let is_unexported = new.gap().is_some_and(|gap| gap.cause == GapCause::NotExported);
                is_unexported
                    && (is_refused
                        || old.found().is_some() && store.has_any(&named.kind, namespace))
            });
        return if is_missing { Err(Refusal::ClassMissing) } else { Ok(()) };
    };
    let mut uncertain = edit.fields.iter().filter(|field| field.uncertainty.is_some());
    if !uncertain.any(|field| field.difference.path.has_field("variables")) {
        admission::variables(new, &edit.after).map_err(Refusal::Class)?;
    }
    old.found().map_or(Ok(()), |old| admission::succession(old, new).map_err(Refusal::Class))
}
