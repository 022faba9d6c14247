//! What a group runs.

use std::collections::BTreeMap;

use crate::model::{Cluster, ControllerKind, Group, Status};
use crate::report::{self, Running};
use crate::schema::version::{Minor, Version};

/// The versions of a group, oldest first, and where they come from.
pub struct Versions<'a> {
    pub counts: Vec<(&'a str, usize)>,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    Machines,
    Status,
    StaleStatus,
}

pub fn of(group: &Group) -> Versions<'_> {
    let may_have_no_machines = matches!(group.controller, ControllerKind::OtherControlPlane | ControllerKind::Pool);
    let (found, evidence): (Vec<(&str, usize)>, _) = match group.owner() {
        Some(owner) if may_have_no_machines && group.machines.is_empty() => {
            (reported(&owner.status), if owner.is_stale() { Evidence::StaleStatus } else { Evidence::Status })
        }
        _ => (group.machines.iter().filter_map(|it| Some((it.running_version()?, 1))).collect(), Evidence::Machines),
    };
    let mut totals: BTreeMap<&str, usize> = BTreeMap::new();
    found.into_iter().for_each(|(version, count)| *totals.entry(version).or_default() += count);
    let mut counts: Vec<_> = totals.into_iter().collect();
    counts.sort_by_key(|(version, _)| Version::parse(version));
    Versions { counts, evidence }
}

fn reported(status: &Status) -> Vec<(&str, usize)> {
    let count = |replicas: Option<u32>| replicas.unwrap_or(1).max(1) as usize;
    if status.auto_upgrade_version.is_none() && !status.versions.is_empty() {
        return status.versions.iter().map(|entry| (entry.version.as_str(), count(entry.replicas))).collect();
    }
    // AKS copies the spec into `version`, and keeps what an upgrade channel did apart.
    let candidates = [&status.version, &status.auto_upgrade_version].into_iter().flatten();
    let newest = candidates.max_by_key(|version| Version::parse(version));
    newest.map(|version| (version.as_str(), count(status.replicas))).into_iter().collect()
}

pub fn fill_in(group: &Group, told: &mut report::Group) {
    let Versions { counts, evidence } = of(group);
    if evidence == Evidence::StaleStatus {
        told.last_reported_version = counts.first().map(|(version, _)| (*version).to_owned());
        return;
    }
    told.running_from_status = evidence == Evidence::Status && !counts.is_empty();
    told.running = counts.into_iter().map(|(version, count)| Running { version: version.to_owned(), count }).collect();
}

/// A Kubernetes version as it is spelt, with its minor.
#[derive(Clone, Copy)]
pub struct KubeVersion<'a> {
    pub text: &'a str,
    pub minor: Minor,
}

impl<'a> KubeVersion<'a> {
    pub fn new(text: &'a str) -> Option<Self> {
        Minor::of(text).map(|minor| Self { text, minor })
    }
}

impl std::fmt::Display for KubeVersion<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.text)
    }
}

#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub oldest: KubeVersion<'a>,
    pub newest: KubeVersion<'a>,
}

/// The oldest and the newest Kubernetes version that these groups run.
pub fn span<'a>(groups: impl IntoIterator<Item = &'a Group>) -> Option<Span<'a>> {
    let versions =
        groups.into_iter().flat_map(|group| of(group).counts).filter_map(|(version, _)| KubeVersion::new(version));
    let mut versions: Vec<KubeVersion> = versions.collect();
    versions.sort_by_key(|version| version.minor);
    Some(Span { oldest: *versions.first()?, newest: *versions.last()? })
}

/// No object holds the API servers' version; the control plane's is the nearest stand-in.
pub fn api_servers<'a>(cluster: &'a Cluster) -> Option<Span<'a>> {
    span(cluster.groups.iter().filter(|group| group.is_control_plane()))
}
