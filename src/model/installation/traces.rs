//! Narrows down the release of a controller by what it has left on the objects.

use crate::model::cluster::Cluster;
use crate::model::fleet::Fleet;
use crate::model::group::{ControllerKind, Group};
use crate::model::machine::{Machine, Ownership};
use crate::model::managers;
use crate::model::resource::Resource;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::kubeadm::ANNOTATION_MARKER;
use crate::schema::release::{Release, Releases, Trace};
use crate::schema::{conditions, keys};
use crate::store::{Scope, Store};

/// Narrows `outer` for the provider that installs `kind`. Traces lag behind an upgrade, so the
/// newest one wins.
pub fn narrow(store: &Store, kind: &GroupKind, outer: Releases) -> Releases {
    if store.of_kind(kind).next().is_some()
        && store.of_kind(kind).all(|object| kinds::is_retired(&object.api_version))
        && let (min, Some(last_series)) = Trace::RetiredApi.left_by()
    {
        return Releases { min, max: Releases::series(last_series).max };
    }
    let mut bounds = ReleaseBounds::default();
    for cluster in Fleet::new(store, &Scope::default()).clusters() {
        if *kind == kinds::KCP {
            add_kcp_traces(&cluster, &mut bounds);
        } else {
            add_core_traces(&cluster, &mut bounds);
        }
        if bounds.at_least >= Some(outer.max) {
            break;
        }
    }
    bounds.within(outer)
}

#[derive(Default)]
struct ReleaseBounds {
    at_least: Option<Release>,
    /// The newest series that the running controller may be of.
    at_most: Option<u32>,
}

/// Whether the running controller is known to keep a trace current.
#[derive(Clone, Copy, PartialEq)]
enum TraceAge {
    Current,
    /// An earlier release may have left the trace, so it sets no upper bound.
    MaybeLeftOver,
}

impl ReleaseBounds {
    fn add(&mut self, trace: Trace, age: TraceAge) {
        let (first, last_series) = trace.left_by();
        self.at_least = self.at_least.max(Some(first));
        if age == TraceAge::Current {
            self.at_most = self.at_most.max(last_series);
        }
    }

    /// An upper bound that the lower bound disproves is dropped.
    fn within(&self, outer: Releases) -> Releases {
        let min = self.at_least.map_or(outer.min, |at_least| at_least.max(outer.min));
        let mut upper_bounds = vec![outer.max];
        if let Some(series) = self.at_most {
            upper_bounds.push(Releases::series(series).max);
        }
        let max = upper_bounds.into_iter().filter(|max| *max >= min).min();
        Releases { min, max: max.unwrap_or(Releases::ANY.max) }
    }
}

fn add_core_traces(cluster: &Cluster, bounds: &mut ReleaseBounds) {
    if let Some(resource) = cluster.resource() {
        add_status_traces(resource, age_of_traces(cluster, resource), bounds);
    }
    for owner in cluster.workers().filter_map(Group::owner) {
        add_status_traces(owner, TraceAge::MaybeLeftOver, bounds);
    }
    for machine in cluster.machines() {
        add_status_traces(machine, TraceAge::MaybeLeftOver, bounds);
        if machine.status.condition(conditions::UPDATING).is_some() {
            bounds.add(Trace::UpdatingCondition, TraceAge::MaybeLeftOver);
        }
    }
}

fn add_kcp_traces(cluster: &Cluster, bounds: &mut ReleaseBounds) {
    let Some(group) = cluster.control_plane() else { return };
    let Some(kcp) = group.owner() else { return };
    if group.controller != ControllerKind::KubeadmControlPlane {
        return;
    }
    let age = age_of_traces(cluster, kcp);
    add_status_traces(kcp, age, bounds);

    let machines: Vec<&Machine> = group
        .machines
        .iter()
        .filter(|machine| machine.ownership == Ownership::Owned && machine.fault.is_none())
        .collect();
    let age_on_machines =
        if has_only_legacy_conditions(kcp) { TraceAge::MaybeLeftOver } else { age };
    for machine in &machines {
        add_kcp_machine_traces(machine, age_on_machines, bounds);
    }
    if kcp.object.api() == Some(Api::V1beta2)
        && !machines.is_empty()
        && machines.iter().all(|machine| !machine.meta.is_annotated(keys::CLUSTER_CONFIGURATION))
    {
        bounds.add(Trace::NoAnnotation, age);
    }
}

fn add_kcp_machine_traces(machine: &Machine, age: TraceAge, bounds: &mut ReleaseBounds) {
    if machine.meta.is_annotated(keys::KCP_CLEANUP_HOOK) {
        bounds.add(Trace::CleanupHook, age);
    }
    match machine.meta.annotation(keys::CLUSTER_CONFIGURATION) {
        Some(text) if text.contains(ANNOTATION_MARKER) => bounds.add(Trace::V1beta2Annotation, age),
        Some(_) => bounds.add(Trace::V1beta1Annotation, age),
        None => {}
    }
    if machine.status.condition(conditions::NODE_KUBEADM_LABELS_AND_TAINTS_SET).is_some() {
        bounds.add(Trace::KubeadmLabelsCondition, age);
    }
    if let Some(config) = machine.config.found() {
        let entries = managers::entries(&config.object);
        if entries.iter().any(|entry| entry.manager == "capi-kubeadmcontrolplane-metadata") {
            bounds.add(Trace::MetadataManager, age);
        }
    }
}

fn add_status_traces<S>(resource: &Resource<S>, age: TraceAge, bounds: &mut ReleaseBounds) {
    // The conditions of a retired API version only look like those of a recent one.
    let Some(api) = resource.object.api() else { return };
    let conversion_data = resource.meta.annotation(keys::CONVERSION_DATA).unwrap_or_default();
    if api == Api::V1beta2 || conversion_data.contains("/v1beta2\"") {
        bounds.add(Trace::V1beta2, age);
    }
    if !resource.status.conditions.is_empty() {
        bounds.add(Trace::NewStyleConditions, age);
    }
    if !resource.status.versions.is_empty() {
        bounds.add(Trace::StatusVersions, age);
    }
    if has_only_legacy_conditions(resource) {
        bounds.add(Trace::OnlyLegacyConditions, age);
    }
}

fn has_only_legacy_conditions<S>(resource: &Resource<S>) -> bool {
    resource.status.conditions.is_empty() && !resource.status.legacy_conditions.is_empty()
}

/// A paused object keeps the traces of the controller that last wrote it.
fn age_of_traces<S>(cluster: &Cluster, resource: &Resource<S>) -> TraceAge {
    if cluster.is_paused() || resource.is_annotated_as_paused() {
        TraceAge::MaybeLeftOver
    } else {
        TraceAge::Current
    }
}
