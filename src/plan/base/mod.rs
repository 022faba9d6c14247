//! `plan --base`: the old manifests as a server would hold them, once they are applied and every
//! rollout is over.

mod topology;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::proposal::Manifests;
use crate::analysis::{Code, Compared, Forecast, Judgement, Severity};
use crate::apiserver::Manifest;
use crate::model::{ControllerKind, Fleet};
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
    base.objects.iter().for_each(|manifest| store.insert(applied(manifest, releases)));
    store.coverage = coverage(&store).collect();
    let rendered = |store: &Store| topology::rendered(store, releases.max);
    for step in [
        &absent_clusters as &dyn Fn(&Store) -> Vec<Object>,
        &topology::groups,
        &rendered,
        &reconciled,
    ] {
        step(&store).into_iter().for_each(|object| store.insert(object));
    }
    let controller =
        Controller { releases, source: ReleaseSource::Manifests, in_place_updates: None };
    store.installation = Some(Installation {
        core: controller,
        control_plane: controller,
        providers: providers(base, next),
    });
    store
}

/// No server was read, so there is none to run a command on or to export details from, and no
/// Machine to judge.
pub(super) fn without_a_server(mut forecast: Forecast) -> Forecast {
    let tidy = |findings: &mut Vec<Compared>| {
        findings.retain(|it| {
            it.finding.code != Code::Unreadable || it.finding.severity != Severity::Info
        });
        findings.iter_mut().for_each(|it| it.finding.next = None);
    };
    tidy(&mut forecast.findings);
    for cluster in &mut forecast.clusters {
        tidy(&mut cluster.findings);
        for group in &mut cluster.groups {
            // One that is new, or has no replicas, has nothing to replace.
            if group.judgement.is_none() || cluster.outcomes[&group.reference].is_new {
                group.judgement = Some(Judgement::default());
            }
        }
    }
    forecast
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

/// A Cluster for the groups whose own is kept elsewhere.
fn absent_clusters(store: &Store) -> Vec<Object> {
    let fleet = Fleet::new(store, &Scope::default());
    let named: BTreeSet<_> = (store.of_kind(&kinds::CLUSTER))
        .flat_map(|it| {
            it.links().references.into_iter().map(|(reference, _)| (&it.namespace, reference))
        })
        .collect();
    let cluster = |namespace: &str, name: &str, control_plane: Option<&Object>| {
        let reference = control_plane
            .map(|it| json!({"apiGroup": it.kind.group, "kind": it.kind.kind, "name": it.name}));
        let metadata = json!({"name": name, "namespace": namespace});
        super::made(
            &kinds::CLUSTER,
            Api::V1beta2,
            json!({"metadata": metadata, "spec": {"controlPlaneRef": reference}}),
        )
    };
    let of_workers = fleet.ids().map(|id| cluster(&id.namespace, &id.name, None));
    let control_planes = store.all().filter(|it| it.kind.is_control_plane());
    let of_control_planes =
        control_planes.filter(|it| !named.contains(&(&it.namespace, it.reference()))).map(|it| {
            let namesake = fleet.ids().find(|id| {
                id.namespace == it.namespace && it.name.starts_with(&format!("{}-", id.name))
            });
            let name = it.links().cluster.or(namesake.map(|id| id.name.clone()));
            cluster(&it.namespace, name.as_ref().unwrap_or(&it.name), Some(it))
        });
    let all = of_workers.chain(of_control_planes).flatten();
    all.filter(|it| store.get(&kinds::CLUSTER, &it.namespace, &it.name).is_none()).collect()
}

/// What controllers add to the groups: a control plane's owner, and the status of a group that has
/// no Machines.
fn reconciled(store: &Store) -> Vec<Object> {
    let mut objects = Vec::new();
    for cluster in Fleet::new(store, &Scope::default()).clusters() {
        for (group, owner) in
            cluster.groups.iter().filter_map(|group| Some((group, group.owner()?)))
        {
            let Ok(mut value) = owner.object.value() else { continue };
            if group.is_control_plane() {
                let owners = json!([super::controller_reference(&cluster.reference())]);
                json::set(&mut value, "metadata.ownerReferences", owners);
            }
            if owner.spec.hosted || group.controller == ControllerKind::Pool {
                value["status"] = settled_status(group.desired_version(), group.desired_replicas());
            }
            objects.push(owner.object.with(&value));
        }
    }
    objects
}

fn settled_status(version: Option<&str>, replicas: Option<usize>) -> Value {
    json!({"ready": true, "version": version, "replicas": replicas, "readyReplicas": replicas})
}
