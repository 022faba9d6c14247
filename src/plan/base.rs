//! `plan --base`: the old manifests as a server would hold them, once they are applied and every
//! rollout is over.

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
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::providers::{Provider, ProviderBehavior, ProviderReleases};
use crate::schema::release::{Behavior, Release, Releases};
use crate::schema::version::Minor;
use crate::schema::{convert, defaults, keys, kubeadm};
use crate::store::{Coverage, Filter, Object, ReadOutcome, Scope, Store};
use crate::tree::json;

/// `requested` are the releases that the user named.
pub fn settled(base: &Manifests, next: &Manifests, requested: Option<Releases>) -> Store {
    let releases = requested.unwrap_or_else(|| allowed_releases(base, next));
    let mut store = Store::default();
    store.files.are_manifests = true;
    for manifest in &base.objects {
        store.insert(applied(manifest, releases));
    }
    store.coverage = coverage(&store).collect();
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
    reconcile_each(&mut store, settled_groups);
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

/// Every release serves v1beta1. Kubernetes 1.36 no longer has a gate that some releases set on
/// each control plane.
fn allowed_releases(base: &Manifests, next: &Manifests) -> Releases {
    let ours =
        || base.objects.iter().chain(&next.objects).filter(|it| it.object.kind.is_upstream());
    let version = |it: &Manifest| {
        json::text(&it.value, "spec.version")
            .or(json::text(&it.value, "spec.topology.version"))
            .and_then(Minor::of)
    };
    let needs = [
        (Behavior::V1beta2, ours().any(|it| it.object.api() == Some(Api::V1beta2))),
        (Behavior::BoundsKubeletLocalMode, ours().any(|it| version(it) >= Some(Minor(36)))),
    ];
    let allows = |release: &Release| {
        needs.iter().all(|(behavior, is_needed)| !is_needed || release.has(*behavior))
    };
    Releases {
        min: Release::all_known().find(allows).unwrap_or(Releases::ANY.min),
        ..Releases::ANY
    }
}

/// No manifest names a provider's release, so it is taken to be one whose rules are known.
fn providers(base: &Manifests, next: &Manifests) -> Providers {
    let installed = |provider: Provider| {
        base.objects
            .iter()
            .chain(&next.objects)
            .find(|it| it.object.kind == provider.facts().control_plane)?;
        let releases = ProviderReleases {
            min: provider.since(ProviderBehavior::KnownRules)?,
            ..provider.facts().read
        };
        Some(InstalledProvider {
            name: provider,
            releases,
            source: ReleaseSource::Manifests,
            in_place_updates: None,
        })
    };
    Vec::from_iter(Provider::ALL.into_iter().filter_map(installed)).into()
}

/// Any applier drops what the old manifest had and the new one lacks, as kubectl does by this
/// annotation.
fn applied(manifest: &Manifest, releases: Releases) -> Object {
    let (Object { kind, name, namespace, api_version, .. }, written) =
        (&manifest.object, &manifest.value["metadata"]);
    let metadata = json!({"name": name, "namespace": namespace, "labels": written["labels"], "annotations": written["annotations"]});
    let mut value = json!({"apiVersion": api_version, "kind": kind.kind, "metadata": metadata, "spec": manifest.typed_spec()});
    json::remove_nulls(&mut value);
    value["metadata"]["annotations"][keys::LAST_APPLIED] = manifest.value.to_string().into();

    convert::object(kind, &mut value, releases.min.api(), None);
    if let Some(config) = kind
        .kubeadm_config_at()
        .and_then(|place| json::get_mut(&mut value, &format!("spec.{place}")))
    {
        kubeadm::drop_unknown_fields(
            config,
            releases.max.min(Releases::storing(releases.min.api()).max),
        );
    }
    defaults::fill(kind, &mut value, None);
    manifest.object.with(&value)
}

/// The manifests have every group. They have every template of a kind, unless they name one that
/// they lack.
fn coverage(store: &Store) -> impl Iterator<Item = Coverage> + use<> {
    let is_absent = |holder: &Object, kind: &GroupKind, name: &str| {
        store.get(kind, &holder.namespace, name).is_none()
    };
    let elsewhere: BTreeSet<GroupKind> = (store.all())
        .flat_map(|holder| {
            holder
                .links()
                .references
                .into_iter()
                .filter(move |(it, _)| is_absent(holder, &it.kind, &it.name))
        })
        .map(|(reference, _)| reference.kind)
        .collect();
    let templates = store.kinds().filter(|kind| kind.is_template() && !elsewhere.contains(kind));
    // Only the status of a pool's infrastructure is read, and a manifest has none.
    let of_pools = store
        .of_kind(&kinds::MACHINE_POOL)
        .flat_map(|pool| pool.links().references)
        .map(|(it, _)| it.kind);
    let whole: BTreeSet<GroupKind> =
        templates.cloned().chain(kinds::MEMBERS).chain(of_pools).collect();
    whole.into_iter().map(|kind| Coverage {
        kind,
        namespace: None,
        filter: Filter::All,
        outcome: ReadOutcome::Listed,
    })
}

/// A Cluster object for the groups, old or new, whose own is in neither revision.
fn absent_clusters(base: &Store, next: &Manifests, releases: Releases) -> Vec<Object> {
    let mut both = base.clone();
    for manifest in &next.objects {
        let Object { kind, namespace, name, .. } = &manifest.object;
        if base.get(kind, namespace, name).is_none() {
            both.insert(applied(manifest, releases));
        }
    }
    let mut referred_to = BTreeSet::new();
    let offered = next.objects.iter().map(|it| &it.object).filter(|it| it.kind == kinds::CLUSTER);
    for cluster in base.of_kind(&kinds::CLUSTER).map(Arc::as_ref).chain(offered) {
        let references = cluster.links().references.into_iter();
        referred_to.extend(references.map(|(reference, _)| (&cluster.namespace, reference)));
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

/// A control plane's manifest seldom names its Cluster, but its name mostly starts with that.
fn cluster_of_control_plane(control_plane: &Object, fleet: &Fleet) -> ClusterId {
    let Object { namespace, name, .. } = control_plane;
    let namesake = fleet
        .ids()
        .find(|id| id.namespace == *namespace && name.starts_with(&format!("{}-", id.name)));
    let name = control_plane
        .links()
        .cluster
        .unwrap_or_else(|| namesake.map_or(name, |id| &id.name).clone());
    ClusterId { namespace: namespace.clone(), name }
}

/// What controllers add to the groups: a control plane's owner, and the status of a group that has
/// no Machine objects.
fn settled_groups(cluster: &Cluster) -> Vec<Object> {
    let mut objects = Vec::new();
    for group in &cluster.groups {
        let Some(owner) = group.owner() else { continue };
        let Ok(mut object) = owner.object.value() else { continue };
        if group.is_control_plane() {
            let owners = json!([cluster.reference().as_controller()]);
            json::set(&mut object, "metadata.ownerReferences", owners);
        }
        if group.has_no_machine_objects() {
            object["status"] = settled_status(group.desired_version(), group.desired_replicas());
        }
        objects.push(owner.object.with(&object));
    }
    objects
}

fn settled_status(version: Option<&str>, replicas: Option<usize>) -> Value {
    json!({"ready": true, "version": version, "replicas": replicas, "readyReplicas": replicas})
}
