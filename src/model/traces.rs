//! What the controllers left on the objects narrows down their release.

use super::cluster::Cluster;
use super::fleet::Fleet;
use super::group::{ControllerKind, Group};
use super::machine::Ownership;
use super::managers;
use super::resource::Resource;
use crate::schema::keys;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::kubeadm::ANNOTATION_MARKER;
use crate::schema::release::{Release, Releases, v1};
use crate::store::{Scope, Store};

#[derive(Default)]
struct Bounds {
    at_least: Option<Release>,
    /// The newest series that any active controller may be of.
    at_most: Option<u32>,
}

impl Bounds {
    fn raise_if(&mut self, seen: bool, release: Release) {
        self.at_least = self.at_least.max(seen.then_some(release));
    }

    fn cap_if(&mut self, seen: bool, minor: u32) {
        self.at_most = self.at_most.max(seen.then_some(minor));
    }

    fn read_status<S>(&mut self, resource: &Resource<S>, is_active: bool) {
        let is_v1beta2 = resource.object.api() == Some(Api::V1beta2)
            || resource.meta.annotation(keys::CONVERSION_DATA).is_some_and(|data| data.contains("/v1beta2\""));
        let has_new_conditions = !resource.status.conditions.is_empty();
        self.raise_if(is_v1beta2, v1(11, 0));
        self.raise_if(has_new_conditions, v1(9, 0));
        self.raise_if(!resource.status.versions.is_empty(), v1(14, 0));
        self.cap_if(is_active && has_only_legacy_conditions(resource), 8);
    }
}

/// Narrows `outer` for the provider that installs `kind`. Traces lag behind an upgrade, so the newest one wins.
pub fn narrow(store: &Store, kind: &GroupKind, outer: Releases) -> Releases {
    let mut bounds = Bounds::default();
    for cluster in Fleet::new(store, &Scope::default()).clusters() {
        match cluster.control_plane() {
            _ if *kind != kinds::KCP => read_core(&cluster, &mut bounds),
            Some(group) if group.controller == ControllerKind::KubeadmControlPlane => {
                read_control_plane(&cluster, group, &mut bounds)
            }
            _ => {}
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
        bounds.raise_if(machine.status.condition("Updating").is_some(), v1(12, 0));
    }
}

fn read_control_plane(cluster: &Cluster, group: &Group, bounds: &mut Bounds) {
    let Some(kcp) = group.owner() else { return };
    let is_active = is_active(cluster, kcp);
    bounds.read_status(kcp, is_active);
    let owned =
        || group.machines.iter().filter(|machine| machine.ownership == Ownership::Owned && machine.fault.is_none());
    for machine in owned() {
        let annotation = machine.meta.annotation(keys::CLUSTER_CONFIGURATION);
        let is_marked = annotation.is_some_and(|text| text.contains(ANNOTATION_MARKER));
        bounds.raise_if(machine.meta.is_annotated(keys::KCP_CLEANUP_HOOK), v1(8, 2));
        bounds.raise_if(is_marked, v1(11, 0));
        bounds.cap_if(
            is_active && annotation.is_some() && !has_only_legacy_conditions(kcp),
            if is_marked { 11 } else { 10 },
        );
        bounds.raise_if(machine.status.condition("NodeKubeadmLabelsAndTaintsSet").is_some(), v1(13, 0));
        let writers = machine.config.found().map(|config| managers::entries(&config.object)).unwrap_or_default();
        bounds.raise_if(writers.iter().any(|entry| entry.manager == "capi-kubeadmcontrolplane-metadata"), v1(12, 0));
    }
    let has_no_annotation =
        owned().next().is_some() && owned().all(|it| !it.meta.is_annotated(keys::CLUSTER_CONFIGURATION));
    bounds.raise_if(has_no_annotation && kcp.object.api() == Some(Api::V1beta2), v1(12, 0));
}

fn has_only_legacy_conditions<S>(resource: &Resource<S>) -> bool {
    resource.status.conditions.is_empty() && !resource.status.legacy_conditions.is_empty()
}

/// A paused object keeps the traces of the controller that last wrote it.
fn is_active<S>(cluster: &Cluster, resource: &Resource<S>) -> bool {
    !cluster.is_paused() && !resource.meta.is_annotated(keys::PAUSED)
}
