//! `plan --base`: builds the store that a server would hold once the old manifests are applied and
//! every rollout has finished.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};

use super::proposal::Manifests;
use super::topology::new_groups;
use crate::apiserver::Manifest;
use crate::model::{Cluster, ClusterId, Fleet, Group};
use crate::schema::installation::{
    Controller, Installation, InstalledProvider, Providers, ReleaseSource,
};
use crate::schema::kinds::{self, Api};
use crate::schema::providers::{Provider, ProviderBehavior, ProviderReleases};
use crate::schema::release::{Behavior, Release, Releases};
use crate::schema::version::Minor;
use crate::schema::{convert, defaults, keys, kubeadm};
use crate::store::{Coverage, Filter, Object, ReadOutcome, Scope, Store};
use crate::tree::json;

/// `requested` has the releases that the user named, if any.
pub fn applied_store(base: &Manifests, next: &Manifests, requested: Option<Releases>) -> Store {
    let releases = requested.unwrap_or_else(|| allowed_releases(base, next));
    let mut store = Store::default();
    store.files.are_manifests = true;
    for manifest in &base.objects {
        store.insert(as_stored(manifest, releases));
    }
    store.coverage = coverage(&store).into_iter().collect();
    // A template's CRD says which defaults the copies that a ClusterClass renders get.
    for other in base.others.iter().chain(&next.others) {
        if other.object.kind == kinds::CRD && other.object.name.contains("machinetemplates.") {
            store.insert(other.object.clone());
        }
    }
    for cluster in absent_clusters(&store, next, releases) {
        store.insert(cluster);
    }
    reconcile_each(&mut store, |cluster| new_groups::for_entries(cluster, None));
    reconcile_each(&mut store, |cluster| {
        new_groups::rendered(cluster, releases.max, Group::is_in_topology)
    });
    reconcile_each(&mut store, reconciled_groups);
    let controller =
        Controller { releases, source: ReleaseSource::Manifests, in_place_updates: None };
    store.installation = Some(Installation {
        core: controller,
        control_plane: controller,
        providers: providers(base, next),
    });
    store
}

/// Stores what `reconcile` writes for each Cluster.
fn reconcile_each(store: &mut Store, reconcile: impl Fn(&Cluster) -> Vec<Object> + Sync) {
    let written = Fleet::new(store, &Scope::default()).map(|cluster| reconcile(cluster));
    for object in written.into_iter().flatten() {
        store.insert(object);
    }
}

/// Returns the releases that could run these manifests. Every release serves v1beta1, but only some
/// serve v1beta2. Kubernetes 1.36 no longer has a feature gate that some releases set on each
/// control plane.
fn allowed_releases(base: &Manifests, next: &Manifests) -> Releases {
    let mut required = Vec::new();
    for Manifest { object, value, .. } in base.objects.iter().chain(&next.objects) {
        if !object.kind.is_upstream() {
            continue;
        }
        if object.api() == Some(Api::V1beta2) {
            required.push(Behavior::V1beta2);
        }
        let version =
            json::text(value, "spec.version").or(json::text(value, "spec.topology.version"));
        if version.and_then(Minor::of) >= Some(Minor(36)) {
            required.push(Behavior::BoundsKubeletLocalMode);
        }
    }
    for release in Release::all_known() {
        if required.iter().all(|behavior| release.has(*behavior)) {
            return Releases { min: release, ..Releases::ANY };
        }
    }
    Releases::ANY
}

/// No manifest names a provider's release, so it is taken to be one whose rules are known.
fn providers(base: &Manifests, next: &Manifests) -> Providers {
    let mut installed = Vec::new();
    for provider in Provider::ALL {
        let facts = provider.facts();
        let mut manifests = base.objects.iter().chain(&next.objects);
        if !manifests.any(|manifest| manifest.object.kind == facts.control_plane) {
            continue;
        }
        let Some(min) = provider.since(ProviderBehavior::KnownRules) else { continue };
        installed.push(InstalledProvider {
            name: provider,
            releases: ProviderReleases { min, ..facts.known_releases },
            source: ReleaseSource::Manifests,
            in_place_updates: None,
        });
    }
    installed.into()
}

/// Returns the object that a server stores for the manifest. Every applier drops a field that the
/// old manifest had and the new one lacks, so the object gets the annotation by which kubectl does
/// that.
fn as_stored(manifest: &Manifest, releases: Releases) -> Object {
    let Object { kind, name, namespace, api_version, .. } = &manifest.object;
    let metadata = &manifest.value["metadata"];
    let mut value = json!({
        "apiVersion": api_version,
        "kind": kind.kind,
        "metadata": {
            "name": name,
            "namespace": namespace,
            "labels": metadata["labels"],
            "annotations": metadata["annotations"],
        },
        "spec": manifest.typed_spec(),
    });
    json::remove_nulls(&mut value);
    value["metadata"]["annotations"][keys::LAST_APPLIED] = manifest.value.to_string().into();

    let api = releases.min.api();
    convert::object(kind, &mut value, api, None);
    if let Some(place) = kind.kubeadm_config_at()
        && let Some(config) = json::get_mut(&mut value, &format!("spec.{place}"))
    {
        kubeadm::drop_unknown_fields(config, releases.max.min(Releases::storing(api).max));
    }
    defaults::fill(kind, &mut value, None);
    manifest.object.with(&value)
}

/// Lists the kinds of which the manifests are taken to have every object. They have every group.
/// They have every template of a kind, unless they refer to one that they lack.
fn coverage(store: &Store) -> Vec<Coverage> {
    let mut kept_elsewhere = BTreeSet::new();
    for object in store.all() {
        for (reference, _) in object.links().references {
            if store.get(&reference.kind, &object.namespace, &reference.name).is_none() {
                kept_elsewhere.insert(reference.kind);
            }
        }
    }
    let mut complete = BTreeSet::from(kinds::MEMBERS);
    for kind in store.kinds() {
        if kind.is_template() && !kept_elsewhere.contains(kind) {
            complete.insert(kind.clone());
        }
    }
    // Only the status of a pool's infrastructure is read, and a manifest has none.
    for pool in store.of_kind(&kinds::MACHINE_POOL) {
        for (reference, _) in pool.links().references {
            complete.insert(reference.kind);
        }
    }

    let mut coverage = Vec::new();
    for kind in complete {
        let (filter, outcome) = (Filter::All, ReadOutcome::Listed);
        coverage.push(Coverage { kind, namespace: None, filter, outcome });
    }
    coverage
}

/// Makes up a Cluster object for the groups, old or new, whose Cluster is in neither revision.
fn absent_clusters(base: &Store, next: &Manifests, releases: Releases) -> Vec<Object> {
    let mut both = base.clone();
    for manifest in &next.objects {
        let Object { kind, namespace, name, .. } = &manifest.object;
        if base.get(kind, namespace, name).is_none() {
            both.insert(as_stored(manifest, releases));
        }
    }
    let mut referred_to = BTreeSet::new();
    let proposed = next.objects.iter().map(|manifest| &manifest.object);
    for object in base.of_kind(&kinds::CLUSTER).map(Arc::as_ref).chain(proposed) {
        if object.kind == kinds::CLUSTER {
            for (reference, _) in object.links().references {
                referred_to.insert((&object.namespace, reference));
            }
        }
    }

    let fleet = Fleet::new(&both, &Scope::default());
    let mut control_planes: BTreeMap<ClusterId, Option<&Object>> =
        fleet.ids().map(|id| (id.clone(), None)).collect();
    for object in both.all().filter(|object| object.kind.is_control_plane()) {
        if referred_to.contains(&(&object.namespace, object.reference())) {
            continue;
        }
        let is_old = base.get(&object.kind, &object.namespace, &object.name).is_some();
        let entry = control_planes.entry(cluster_of_control_plane(object, &fleet)).or_default();
        if is_old || entry.is_none() {
            *entry = Some(object);
        }
    }

    let mut clusters = Vec::new();
    for (ClusterId { namespace, name }, control_plane) in control_planes {
        if both.get(&kinds::CLUSTER, &namespace, &name).is_some() {
            continue;
        }
        let mut cluster = json!({"metadata": {"name": name, "namespace": namespace}, "spec": {}});
        if let Some(Object { kind, name, .. }) = control_plane {
            let reference = json!({"apiGroup": kind.group, "kind": kind.kind, "name": name});
            cluster["spec"]["controlPlaneRef"] = reference;
        }
        clusters.extend(Object::made(&kinds::CLUSTER, Api::V1beta2, cluster));
    }
    clusters
}

/// A control plane's manifest seldom names its Cluster, but its own name usually starts with the
/// Cluster's.
fn cluster_of_control_plane(control_plane: &Object, fleet: &Fleet) -> ClusterId {
    let Object { namespace, name, .. } = control_plane;
    if let Some(cluster) = control_plane.links().cluster {
        return ClusterId { namespace: namespace.clone(), name: cluster };
    }
    for id in fleet.ids() {
        if id.namespace == *namespace && name.starts_with(&format!("{}-", id.name)) {
            return id.clone();
        }
    }
    ClusterId { namespace: namespace.clone(), name: name.clone() }
}

/// Returns the groups with what their controllers add: a control plane's owner reference, and the
/// status of a group that has no Machine objects.
fn reconciled_groups(cluster: &Cluster) -> Vec<Object> {
    let mut objects = Vec::new();
    for group in &cluster.groups {
        let Some(owner) = group.owner() else { continue };
        let Ok(mut object) = owner.object.value() else { continue };
        if group.is_control_plane() {
            let owners = json!([cluster.reference().as_controller_reference()]);
            json::set(&mut object, "metadata.ownerReferences", owners);
        }
        if group.has_no_machine_objects() {
            object["status"] = finished_status(group.desired_version(), group.desired_replicas());
        }
        objects.push(owner.object.with(&object));
    }
    objects
}

fn finished_status(version: Option<&str>, replicas: Option<usize>) -> Value {
    json!({"ready": true, "version": version, "replicas": replicas, "readyReplicas": replicas})
}
