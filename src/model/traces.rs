//! What the controllers left on the objects narrows down their release.

use std::sync::Arc;

use super::cluster::Cluster;
use super::fleet::Fleet;
use super::group::{ControllerKind, Group};
use super::machine::Ownership;
use super::managers;
use super::resource::Resource;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::kubeadm::ANNOTATION_MARKER;
use crate::schema::release::{Release, Releases, Trace};
use crate::schema::{conditions, keys};
use crate::store::{Object, Scope, Store};

#[derive(Default)]
struct Bounds {
    at_least: Option<Release>,
    /// The newest series that any active controller may be of.
    at_most: Option<u32>,
}

impl Bounds {
    /// A trace stays on an object that its controller no longer writes, so only an active one sets
    /// an upper bound.
    fn note(&mut self, trace: Trace, is_active: bool) {
        let (first, last_series) = trace.left_by();
        self.at_least = self.at_least.max(Some(first));
        if is_active {
            self.at_most = self.at_most.max(last_series);
        }
    }

    fn note_all<const N: usize>(&mut self, traces: [(Trace, bool); N], is_active: bool) {
        for (trace, _) in traces.into_iter().filter(|(_, is_seen)| *is_seen) {
            self.note(trace, is_active);
        }
    }

    fn read_status<S>(&mut self, resource: &Resource<S>, is_active: bool) {
        // The conditions of a retired API version only look like those of a recent one.
        if resource.object.api().is_none() {
            return;
        }
        let is_v1beta2 = resource.object.api() == Some(Api::V1beta2)
            || resource
                .meta
                .annotation(keys::CONVERSION_DATA)
                .is_some_and(|data| data.contains("/v1beta2\""));
        let traces = [
            (Trace::V1beta2, is_v1beta2),
            (Trace::NewStyleConditions, !resource.status.conditions.is_empty()),
            (Trace::StatusVersions, !resource.status.versions.is_empty()),
            (Trace::OnlyLegacyConditions, has_only_legacy_conditions(resource)),
        ];
        self.note_all(traces, is_active);
    }
}

/// Narrows `outer` for the provider that installs `kind`. Traces lag behind an upgrade, so the
/// newest one wins.
pub fn narrow(store: &Store, kind: &GroupKind, outer: Releases) -> Releases {
    let is_retired = |object: &Arc<Object>| kinds::is_retired(&object.api_version);
    if store.of_kind(kind).next().is_some()
        && store.of_kind(kind).all(is_retired)
        && let (min, Some(last_series)) = Trace::RetiredApi.left_by()
    {
        return Releases { min, max: Releases::series(last_series).max };
    }
    let mut bounds = Bounds::default();
    for cluster in Fleet::new(store, &Scope::default()).clusters() {
        if *kind == kinds::KCP {
            read_control_plane(&cluster, &mut bounds);
        } else {
            read_core(&cluster, &mut bounds);
        }
        if bounds.at_least >= Some(outer.max) {
            break;
        }
    }
    let min = bounds.at_least.map_or(outer.min, |at_least| at_least.max(outer.min));
    let caps = [bounds.at_most.map(|minor| Releases::series(minor).max), Some(outer.max)];
    let max = caps.into_iter().flatten().filter(|cap| *cap >= min).min();
    Releases { min, max: max.unwrap_or(Releases::ANY.max) }
}

fn read_core(cluster: &Cluster, bounds: &mut Bounds) {
    if let Some(resource) = cluster.resource() {
        bounds.read_status(resource, is_active(cluster, resource));
    }
    for owner in cluster.workers().filter_map(Group::owner) {
        bounds.read_status(owner, false);
    }
    for machine in cluster.machines() {
        bounds.read_status(machine, false);
        bounds.note_all(
            [(Trace::UpdatingCondition, machine.status.condition(conditions::UPDATING).is_some())],
            false,
        );
    }
}

fn read_control_plane(cluster: &Cluster, bounds: &mut Bounds) {
    let group = cluster
        .control_plane()
        .filter(|group| group.controller == ControllerKind::KubeadmControlPlane);
    let Some((group, kcp)) = group.zip(group.and_then(Group::owner)) else { return };
    let is_active = is_active(cluster, kcp);
    bounds.read_status(kcp, is_active);
    let owned = || {
        group
            .machines
            .iter()
            .filter(|machine| machine.ownership == Ownership::Owned && machine.fault.is_none())
    };
    for machine in owned() {
        let annotation = machine.meta.annotation(keys::CLUSTER_CONFIGURATION);
        let is_marked = annotation.is_some_and(|text| text.contains(ANNOTATION_MARKER));
        let writers = machine
            .config
            .found()
            .map(|config| managers::entries(&config.object))
            .unwrap_or_default();
        let traces = [
            (Trace::CleanupHook, machine.meta.is_annotated(keys::KCP_CLEANUP_HOOK)),
            (Trace::V1beta1Annotation, annotation.is_some() && !is_marked),
            (Trace::V1beta2Annotation, is_marked),
            (
                Trace::KubeadmLabelsCondition,
                machine.status.condition(conditions::NODE_KUBEADM_LABELS_AND_TAINTS_SET).is_some(),
            ),
            (
                Trace::MetadataManager,
                writers.iter().any(|it| it.manager == "capi-kubeadmcontrolplane-metadata"),
            ),
        ];
        bounds.note_all(traces, is_active && !has_only_legacy_conditions(kcp));
    }
    let has_no_annotation = owned().next().is_some()
        && owned().all(|it| !it.meta.is_annotated(keys::CLUSTER_CONFIGURATION));
    if has_no_annotation && kcp.object.api() == Some(Api::V1beta2) {
        bounds.note(Trace::NoAnnotation, is_active);
    }
}

fn has_only_legacy_conditions<S>(resource: &Resource<S>) -> bool {
    resource.status.conditions.is_empty() && !resource.status.legacy_conditions.is_empty()
}

/// A paused object keeps the traces of the controller that last wrote it.
fn is_active<S>(cluster: &Cluster, resource: &Resource<S>) -> bool {
    !cluster.is_paused() && !resource.meta.is_annotated(keys::PAUSED)
}
