//! The ClusterClass's webhook, and what the Cluster's asks of its class. The rules are in
//! [`crate::class::admission`].

use crate::apiserver::admission::Admitted;
use crate::apiserver::refusal::Refusal;
use crate::apiserver::write::{Operation, Write};
use crate::class::{Class, admission, users};
use crate::schema::references;
use crate::store::{GapCause, Store};
use crate::tree::json;

/// Upstream: `validate` and `ValidateDelete` in `core/webhooks/admission/clusterclass.go`.
pub fn validate(write: &Write, store: &Store) -> Result<(), Refusal> {
    let Some(stored) = write.result() else {
        return match users::clusters_of(store, &write.object).next() {
            Some(cluster) => Err(Refusal::ClassInUse(cluster.name.clone())),
            None => Ok(()),
        };
    };
    let is_uncertain = write.object.api_version != stored.api_version
        || write.fields.iter().any(|field| field.uncertainty.is_some());
    let (Ok(old), Ok(new)) = (Class::of(&write.object), Class::of(&stored)) else { return Ok(()) };
    if is_uncertain {
        return Ok(());
    }
    admission::class(&new).map_err(Refusal::Class)?;
    if write.operation == Operation::Create {
        return Ok(());
    }
    admission::succession(&old, &new).map_err(Refusal::Class)?;

    let is_changed = |field| json::get(&write.before, field) != json::get(&write.after, field);
    if !is_changed("spec.workers") && !is_changed("spec.kubernetesVersions") {
        return Ok(());
    }
    for cluster in users::clusters_of(store, &write.object) {
        if let Ok(cluster) = cluster.value() {
            admission::in_use([&old, &new], &cluster).map_err(Refusal::Class)?;
        }
    }
    Ok(())
}

/// Checks a Cluster's variables, and a rebase. `store` has the classes that come with the write.
pub fn validate_cluster(write: &Write, store: &Store, earlier: &[Admitted]) -> Result<(), Refusal> {
    let namespace = &write.object.namespace;
    let old = Class::named_by(store, namespace, &write.before);
    let new = Class::named_by(store, namespace, &write.after);
    let Some(new) = new.found() else {
        let is_unexported = new.gap().is_some_and(|gap| gap.cause == GapCause::NotExported);
        if is_unexported && is_class_absent(write, old.found().is_some(), store, earlier) {
            return Err(Refusal::ClassMissing);
        }
        return Ok(());
    };
    let has_unknown_value = write
        .fields
        .iter()
        .any(|field| field.uncertainty.is_some() && field.difference.path.has_field("variables"));
    if !has_unknown_value {
        admission::variables(new, &write.after).map_err(Refusal::Class)?;
    }
    match old.found() {
        Some(old) => admission::succession(old, new).map_err(Refusal::Class),
        None => Ok(()),
    }
}

/// Whether a class that the files lack is known not to exist: its creation is refused, or the
/// files hold the classes of its namespace.
fn is_class_absent(write: &Write, had_class: bool, store: &Store, earlier: &[Admitted]) -> bool {
    let Some((namespace, class)) =
        references::class_of(&write.object.namespace, &write.after["spec"])
    else {
        return false;
    };
    let is_refused = earlier.iter().any(|Admitted { write, admission }| {
        admission.is_refused()
            && write.object.namespace == namespace
            && write.object.reference() == class
    });
    is_refused || (had_class && store.has_any(&class.kind, namespace))
}
