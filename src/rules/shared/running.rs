//! What a group runs.

use std::collections::BTreeMap;

use crate::analysis::Source;
use crate::model::{Cluster, ControllerKind, Group, Machine, Status};
use crate::schema::version::{KubeVersion, Version};

/// The versions of a group, oldest first, and where they come from.
pub struct Versions<'a> {
    pub counts: Vec<(&'a str, usize)>,
    pub source: Source,
}

pub fn versions(group: &Group) -> Versions<'_> {
    if let Some(version) = group.assumed_version() {
        return Versions { counts: vec![(version, group.size())], source: Source::Machines };
    }
    let (found, source): (Vec<(&str, usize)>, _) = match group.owner() {
        Some(owner)
            if group.controller.is_providers()
                && group.machines.iter().all(|it| !it.expects_node) =>
        {
            (
                reported(&owner.status),
                if owner.is_stale() { Source::StaleStatus } else { Source::Status },
            )
        }
        _ => (
            group.machines.iter().filter_map(|it| Some((it.running_version()?, 1))).collect(),
            Source::Machines,
        ),
    };
    let mut totals: BTreeMap<&str, usize> = BTreeMap::new();
    found.into_iter().for_each(|(version, count)| *totals.entry(version).or_default() += count);
    let mut counts: Vec<_> = totals.into_iter().collect();
    counts.sort_by_key(|(version, _)| Version::parse(version));
    Versions { counts, source }
}

fn reported(status: &Status) -> Vec<(&str, usize)> {
    let count = |replicas: Option<u32>| replicas.unwrap_or(1).max(1) as usize;
    if status.auto_upgrade_version.is_none() && !status.versions.is_empty() {
        return status
            .versions
            .iter()
            .map(|entry| (entry.version.as_str(), count(entry.replicas)))
            .collect();
    }
    // AKS copies the spec into `version`, and keeps what an upgrade channel did apart.
    let candidates = [&status.version, &status.auto_upgrade_version].into_iter().flatten();
    let newest = candidates.max_by_key(|version| Version::parse(version));
    newest.map(|version| (version.as_str(), count(status.replicas))).into_iter().collect()
}

/// Whether the group has its version in its spec, and not yet on all of its Machines. What other
/// controllers make of that is in `upgrading.rs`.
pub fn is_upgrading(group: &Group) -> bool {
    let Some(desired) = group.desired_version() else { return false };
    if group.controller.is_providers() {
        return versions(group)
            .counts
            .iter()
            .any(|(version, _)| group.service().has_yet_to_reach(version, desired));
    }
    let read = group.machines.iter().filter_map(|machine| machine.version());
    read.chain(group.assumed_version()).any(|version| version != desired)
}

#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub oldest: KubeVersion<'a>,
    pub newest: KubeVersion<'a>,
}

/// The oldest and the newest Kubernetes version that these groups run.
pub fn span<'a>(groups: impl IntoIterator<Item = &'a Group>) -> Option<Span<'a>> {
    span_of(groups.into_iter().flat_map(|group| versions(group).counts).map(|(version, _)| version))
}

fn span_of<'a>(versions: impl Iterator<Item = &'a str>) -> Option<Span<'a>> {
    let mut versions: Vec<KubeVersion> = versions.filter_map(KubeVersion::new).collect();
    versions.sort_by_key(|version| version.minor);
    Some(Span { oldest: *versions.first()?, newest: *versions.last()? })
}

/// No object holds the API servers' version. kubeadm starts the one in a Machine's spec, whatever
/// the image's kubelet; elsewhere what the control plane runs is the nearest stand-in.
pub fn api_servers<'a>(cluster: &'a Cluster) -> Option<Span<'a>> {
    if cluster.node_management().is_some() {
        let servers = cluster.machines().filter(|machine| machine.is_control_plane());
        return span_of(servers.filter_map(Machine::running_version));
    }
    let of_group = |group: &'a Group| -> Vec<&'a str> {
        if group.controller != ControllerKind::KubeadmControlPlane || group.assumed().is_some() {
            return versions(group).counts.into_iter().map(|(version, _)| version).collect();
        }
        let started = |it: &'a Machine| {
            if it.is_updating_in_place() { it.running_version() } else { it.version() }
        };
        group.machines.iter().filter(|machine| machine.has_node()).filter_map(started).collect()
    };
    span_of(cluster.groups.iter().filter(|group| group.is_control_plane()).flat_map(of_group))
}
