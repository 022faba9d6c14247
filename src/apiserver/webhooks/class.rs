//! The ClusterClass's webhook. Upstream: `core/webhooks/admission/clusterclass.go`.

use serde_json::Value;

use super::cluster::WORKERS;
use super::{annotations, class_patches};
use crate::apiserver::refusal::{Refusal, RefusalDoubt, Validated};
use crate::apiserver::write::{ObjectWrite, WriteOperation};
use crate::class::{Class, users};
use crate::model::TemplateRef;
use crate::store::Store;
use crate::tree::json;

/// Upstream: `validate` and `ValidateDelete`.
pub fn validate(write: &ObjectWrite, store: &Store) -> Validated {
    let Some(stored) = write.result() else {
        return match users::clusters_of(store, &write.object).next() {
            Some(cluster) => Err(Refusal::ClassInUse(cluster.name.clone())),
            None => Ok(None),
        };
    };
    let (Ok(old), Ok(new)) = (Class::of(&write.object), Class::of(&stored)) else {
        return Ok(None);
    };
    let has_unknown_value = write.fields.iter().any(|field| field.uncertainty.is_some());
    match validate_class(write, store, &old, &new) {
        Ok(()) => Ok(None),
        Err(refusal) if has_unknown_value => Ok(Some(RefusalDoubt::ByUnknownValue(refusal))),
        Err(refusal) => Err(refusal),
    }
}

fn validate_class(
    write: &ObjectWrite,
    store: &Store,
    old: &Class,
    new: &Class,
) -> Result<(), Refusal> {
    class_patches::validate(new)?;
    if write.operation == WriteOperation::Create {
        return Ok(());
    }
    validate_compatibility(old, new)?;

    let is_changed = |field| json::get(&write.before, field) != json::get(&write.after, field);
    if !is_changed("spec.workers") && !is_changed("spec.kubernetesVersions") {
        return Ok(());
    }
    for cluster in users::clusters_of(store, &write.object) {
        if let Ok(cluster) = cluster.value() {
            validate_for_user(old, new, &cluster)?;
            annotations::validate_autoscaled(&cluster, Some(&new.resource))?;
        }
    }
    Ok(())
}

/// For an edit of a class, and for a Cluster's rebase. Upstream: `ClusterClassesAreCompatible` in
/// `internal/topology/check/compatibility.go`.
pub fn validate_compatibility(old: &Class, new: &Class) -> Result<(), Refusal> {
    let (old, new) = (&old.resource.spec, &new.resource.spec);
    validate_same_kind(&old.infrastructure.template_ref, &new.infrastructure.template_ref)?;
    validate_same_kind(&old.control_plane.template_ref, &new.control_plane.template_ref)?;
    validate_same_kind(
        &old.control_plane.machine_infrastructure.template_ref,
        &new.control_plane.machine_infrastructure.template_ref,
    )?;
    for (kind, _) in WORKERS {
        for was in old.worker_classes(kind) {
            if let Some(is) = new.worker_class(kind, &was.class) {
                validate_same_kind(
                    &was.infrastructure.template_ref,
                    &is.infrastructure.template_ref,
                )?;
            }
        }
    }
    Ok(())
}

fn validate_same_kind(old: &Option<TemplateRef>, new: &Option<TemplateRef>) -> Result<(), Refusal> {
    let (Some(old), Some(new)) = (old, new) else { return Ok(()) };
    let (old, new) = (&old.reference.kind, &new.reference.kind);
    if old != new {
        return Err(Refusal::IncompatibleTemplate { old: old.to_string(), new: new.to_string() });
    }
    Ok(())
}

/// An edit may not take a worker class or a version from a Cluster that uses it. The Cluster's
/// variables are not checked. Upstream: `validateRemovedMachineDeploymentClassesAreNotUsed` and its
/// neighbours.
fn validate_for_user(old: &Class, new: &Class, cluster: &Value) -> Result<(), Refusal> {
    let (old, new) = (&old.resource.spec, &new.resource.spec);
    for (kind, list) in WORKERS {
        for entry in json::items(cluster, list) {
            let name = entry["class"].as_str().unwrap_or_default();
            if old.worker_class(kind, name).is_some() && new.worker_class(kind, name).is_none() {
                return Err(Refusal::WorkerClassInUse(name.to_owned()));
            }
        }
    }
    if let Some(version) = json::text(cluster, "spec.topology.version")
        && !new.kubernetes_versions.is_empty()
        && !new.kubernetes_versions.iter().any(|listed| listed == version)
    {
        return Err(Refusal::VersionInUse(version.to_owned()));
    }
    Ok(())
}
