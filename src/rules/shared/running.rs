//! Finds the Kubernetes versions that a group runs.

use std::collections::BTreeMap;

use crate::analysis::VersionSource;
use crate::model::{Cluster, ControllerKind, Group, Machine, Status};
use crate::schema::version::{KubeVersion, Version};

/// The versions of a group, oldest first, and where they come from.
pub struct RunningVersions<'a> {
    pub counts: Vec<(&'a str, usize)>,
    pub source: VersionSource,
}

pub fn versions(group: &Group) -> RunningVersions<'_> {
    if let Some(version) = group.assumed_version() {
        return RunningVersions {
            counts: vec![(version, group.size())],
            source: VersionSource::Machines,
        };
    }
    let mut totals: BTreeMap<&str, usize> = BTreeMap::new();
    let mut source = VersionSource::Machines;
    if let Some(owner) = group.owner()
        && group.controller.is_run_by_provider()
        && !group.machines.iter().any(|machine| machine.expects_node)
    {
        source = if owner.is_stale() { VersionSource::StaleStatus } else { VersionSource::Status };
        for (version, count) in versions_in_status(&owner.status) {
            *totals.entry(version).or_default() += count;
        }
    } else {
        for version in group.machines.iter().filter_map(Machine::running_version) {
            *totals.entry(version).or_default() += 1;
        }
    }
    let mut counts = Vec::from_iter(totals);
    counts.sort_by_key(|(version, _)| Version::parse(version));
    RunningVersions { counts, source }
}

/// The versions that a group runs, oldest first and without their counts.
pub fn version_names(group: &Group) -> impl Iterator<Item = &str> {
    versions(group).counts.into_iter().map(|(version, _)| version)
}

fn versions_in_status(status: &Status) -> Vec<(&str, usize)> {
    if status.auto_upgrade_version.is_none() && !status.versions.is_empty() {
        let entries = status.versions.iter();
        return entries
            .map(|entry| (entry.version.as_str(), at_least_one(entry.replicas)))
            .collect();
    }
    // AKS copies the spec into `version`, and reports an upgrade channel's work in its own field.
    let candidates = status.version.iter().chain(&status.auto_upgrade_version);
    match candidates.max_by_key(|version| Version::parse(version)) {
        Some(newest) => vec![(newest.as_str(), at_least_one(status.replicas))],
        None => Vec::new(),
    }
}

fn at_least_one(replicas: Option<u32>) -> usize {
    replicas.unwrap_or(1).max(1) as usize
}

/// Whether some Machine of the group lacks the version in the group's spec. `upgrading.rs` has the
/// test that other controllers apply.
pub fn is_upgrading(group: &Group) -> bool {
    let Some(desired) = group.desired_version() else { return false };
    if group.controller.is_run_by_provider() {
        let service = group.service();
        return version_names(group).any(|version| service.has_yet_to_reach(version, desired));
    }
    let read = group.machines.iter().filter_map(Machine::version);
    read.chain(group.assumed_version()).any(|version| version != desired)
}

#[derive(Clone, Copy)]
pub struct VersionRange<'a> {
    pub oldest: KubeVersion<'a>,
    pub newest: KubeVersion<'a>,
}

/// The oldest and the newest Kubernetes version that these groups run.
pub fn version_range<'a>(groups: impl IntoIterator<Item = &'a Group>) -> Option<VersionRange<'a>> {
    range_of(groups.into_iter().flat_map(version_names))
}

fn range_of<'a>(versions: impl Iterator<Item = &'a str>) -> Option<VersionRange<'a>> {
    let mut versions: Vec<KubeVersion> = versions.filter_map(KubeVersion::new).collect();
    versions.sort_by_key(|version| version.minor);
    Some(VersionRange { oldest: *versions.first()?, newest: *versions.last()? })
}

/// No object holds the API servers' version. kubeadm starts the version in a Machine's spec,
/// whatever kubelet the image has. For other providers, the control plane's running version is the
/// nearest stand-in.
pub fn api_servers<'a>(cluster: &'a Cluster) -> Option<VersionRange<'a>> {
    if cluster.node_management().is_some() {
        let servers = cluster.machines().filter(|machine| machine.is_control_plane());
        return range_of(servers.filter_map(Machine::running_version));
    }
    let control_planes = cluster.groups.iter().filter(|group| group.is_control_plane());
    range_of(control_planes.flat_map(api_server_versions))
}

fn api_server_versions(control_plane: &Group) -> Vec<&str> {
    let is_kubeadm = control_plane.controller == ControllerKind::KubeadmControlPlane;
    if !is_kubeadm || control_plane.assumed().is_some() {
        return version_names(control_plane).collect();
    }
    let mut versions = Vec::new();
    for machine in &control_plane.machines {
        if !machine.has_node() {
            continue;
        }
        if machine.is_updating_in_place() {
            versions.extend(machine.running_version());
        } else {
            versions.extend(machine.version());
        }
    }
    versions
}
