//! Follows a topology's version to each group. Upstream: `computeControlPlaneVersion`,
//! `computeMachineDeploymentVersion` and `computeMachinePoolVersion` in `desired_state.go`.

use std::collections::{BTreeSet, HashMap};

use super::holds::{self, VersionHold};
use crate::analysis::{Change, Doubt, Finding, Reason, Trigger, Wait};
use crate::model::{Cluster, ControllerKind, Group, Machine, Topology};
use crate::rules::context::Context;
use crate::rules::shared::upgrading::{self, EndlessUpgrade};
use crate::schema::keys;
use crate::schema::references::Reference;
use crate::schema::version::{self, Minor};
use crate::words::Listed;

/// Why a group does not have the topology's version.
pub struct VersionWait {
    pub wait: Wait,
    /// This is set if the group waits for more than its turn.
    pub blocker: Option<Finding>,
}

impl From<Wait> for VersionWait {
    fn from(wait: Wait) -> Self {
        Self { wait, blocker: None }
    }
}

impl From<VersionHold> for VersionWait {
    fn from(hold: VersionHold) -> Self {
        Self { wait: hold.wait, blocker: Some(hold.blocker) }
    }
}

/// Returns an entry for each of the Cluster's groups.
pub fn waits(cx: Context) -> Vec<Option<VersionWait>> {
    let mut waits = match cx.cluster.topology() {
        Some(topology) => waits_by_group(cx, topology),
        None => HashMap::new(),
    };
    cx.cluster.groups.iter().map(|group| waits.remove(&group.reference)).collect()
}

fn waits_by_group<'a>(cx: Context<'a>, topology: &Topology) -> HashMap<&'a Reference, VersionWait> {
    let cluster = cx.cluster;
    let mut waits = HashMap::new();
    let mut behind = cluster.groups.iter().filter(|group| is_behind(topology, group));
    if cluster.is_paused() || cluster.annotation(keys::PAUSED).is_some() {
        for group in behind {
            waits.insert(&group.reference, Wait::Unpausing.into());
        }
        return waits;
    }
    if let Some(control_plane) = behind.find(|group| group.is_control_plane()) {
        waits.insert(&control_plane.reference, of_control_plane(cx, topology, control_plane));
    }
    waits.extend(of_workers(cx, topology, ControllerKind::Deployment));
    waits.extend(of_workers(cx, topology, ControllerKind::Pool));
    waits
}

/// Whether the group should get the topology's version, and has not got it yet.
fn is_behind(topology: &Topology, group: &Group) -> bool {
    group.is_in_topology()
        && topology.pinned_version(group).is_none()
        && group.desired_version().is_some_and(|version| version != topology.version)
}

fn of_control_plane(cx: Context, topology: &Topology, group: &Group) -> VersionWait {
    if let Some(hold) = holds::failure_or_hook(cx, group) {
        return hold.into();
    }
    let current = group.desired_version().unwrap_or_default();
    let is_chained = chain_step(cx.cluster, topology).is_some();
    let next_minor = Minor::of(current).map(Minor::next);

    let mut ahead = Vec::new();
    let wait = if upgrading::is_under_way(cx, group) {
        ahead.push(group);
        if is_chained {
            Wait::ChainStep(current.to_owned())
        } else {
            Wait::EarlierUpgrade(current.to_owned())
        }
    } else {
        ahead.extend(cx.cluster.workers().filter(|workers| must_go_first(cx, workers, next_minor)));
        match next_minor {
            _ if !ahead.is_empty() => {
                let references = ahead.iter().map(|workers| workers.reference.clone());
                Wait::Workers(Listed::new(references, ahead.len()))
            }
            Some(next) if is_chained => Wait::NextChainStep(next),
            _ => Wait::TopologyController,
        }
    };
    let endless = ahead.iter().find_map(|other| EndlessUpgrade::of(cx, other));
    let blocker = endless.map(|endless| holds::endless_upgrade(cx, topology, group, &endless));
    VersionWait { wait, blocker }
}

/// The control plane waits for workers that are upgrading, or that would be too old for its next
/// minor.
fn must_go_first(cx: Context, workers: &Group, next_minor: Option<Minor>) -> bool {
    if !workers.is_in_topology() {
        return false;
    }
    if upgrading::is_under_way(cx, workers) {
        return true;
    }
    match (workers.desired_version().and_then(Minor::of), next_minor) {
        (Some(minor), Some(next)) => minor.is_too_old_for(next),
        _ => false,
    }
}

/// Workers of one kind take their turns in the order of their entries in the topology.
fn of_workers<'a>(
    cx: Context<'a>,
    topology: &Topology,
    kind: ControllerKind,
) -> Vec<(&'a Reference, VersionWait)> {
    let mut groups: Vec<&Group> = cx.cluster.workers().collect();
    groups.retain(|group| group.controller == kind && group.is_in_topology());
    groups.sort_by_key(|group| group.topology_position);
    let first_hold = topology
        .entries(kind)
        .iter()
        .position(|entry| entry.metadata.is_annotated(keys::HOLD_UPGRADE_SEQUENCE));
    let concurrency = cx.cluster.annotation(keys::UPGRADE_CONCURRENCY);
    let limit: usize = concurrency.and_then(|text| text.parse().ok()).unwrap_or(1);

    let wait_for_control_plane = wait_for_control_plane(cx, topology);
    let endless = match cx.cluster.control_plane() {
        // The workers' turn never comes if endless upgrades take up the whole limit.
        _ if wait_for_control_plane.is_none() => {
            groups.iter().filter_map(|group| EndlessUpgrade::of(cx, group)).nth(limit.max(1) - 1)
        }
        Some(control_plane) if !is_behind(topology, control_plane) => {
            EndlessUpgrade::of(cx, control_plane)
        }
        // A control plane that lacks the version has the blocker itself.
        _ => None,
    };

    // At first these are the groups that are upgrading. Each group that gets the version joins
    // them.
    let mut ahead = BTreeSet::new();
    for group in &groups {
        if upgrading::is_under_way(cx, group) {
            ahead.insert(&group.reference);
        }
    }
    let mut waits = Vec::new();
    for group in groups {
        if !is_behind(topology, group) {
            continue;
        }
        if let Some(deferral) = holds::deferral(cx, topology, group, first_hold) {
            waits.push((&group.reference, deferral.into()));
            continue;
        }
        let version_wait = if wait_for_control_plane.is_none()
            && let Some(hold) = holds::failure_or_hook(cx, group)
        {
            hold.into()
        } else {
            let wait = match &wait_for_control_plane {
                Some(wait) => wait.clone(),
                None => wait_for_turn(group, &ahead, limit),
            };
            let blocker = endless
                .as_ref()
                .map(|endless| holds::endless_upgrade(cx, topology, group, endless));
            VersionWait { wait, blocker }
        };
        waits.push((&group.reference, version_wait));
        ahead.insert(&group.reference);
    }
    waits
}

/// Workers get the version only once the control plane has finished with it.
fn wait_for_control_plane(cx: Context, topology: &Topology) -> Option<Wait> {
    let control_plane = cx.cluster.control_plane()?;
    if let Some(step) = chain_step(cx.cluster, topology) {
        return Some(Wait::ControlPlaneAtStep(step.to_owned()));
    }
    if is_behind(topology, control_plane) || upgrading::is_under_way(cx, control_plane) {
        return Some(Wait::ControlPlane);
    }
    None
}

/// `ahead` includes the group itself if its earlier upgrade is still running, since that counts
/// against the limit too. Upstream: `UpgradeConcurrencyReached` in `scope/upgradetracker.go`.
fn wait_for_turn(group: &Group, ahead: &BTreeSet<&Reference>, limit: usize) -> Wait {
    let is_upgrading = ahead.contains(&group.reference);
    let other_count = ahead.len() - usize::from(is_upgrading);
    if other_count >= limit {
        let others = ahead.iter().copied().filter(|other| **other != group.reference);
        return Wait::Concurrency { ahead: Listed::new(others.cloned(), other_count), limit };
    }
    match group.desired_version() {
        Some(earlier) if is_upgrading && ahead.len() == limit => {
            Wait::EarlierUpgrade(earlier.to_owned())
        }
        _ => Wait::TopologyController,
    }
}

/// Returns the control plane's version if that is a step of a chained upgrade: the topology is more
/// than one minor ahead, or the Cluster's annotation names the step.
fn chain_step<'a>(cluster: &'a Cluster, topology: &Topology) -> Option<&'a str> {
    let current = cluster.control_plane()?.desired_version()?;
    if current == topology.version {
        return None;
    }
    let minors_ahead = Minor::of(&topology.version)?.minors_ahead_of(Minor::of(current)?);
    if minors_ahead > 1 || cluster.annotation(keys::UPGRADE_STEP) == Some(current) {
        return Some(current);
    }
    None
}

/// No known release passes a pinned version on, and a feature gate guards it, so it is unknown
/// whether the group will get it. Upstream: `docs/proposals/20260706-worker-version-pinning.md`.
pub fn doubt_about_pin(cx: Context, group: &Group) -> Option<Doubt> {
    let pinned = cx.cluster.topology()?.pinned_version(group)?;
    if group.desired_version() == Some(pinned) {
        return None;
    }
    Some(Doubt::PinnedVersion(pinned.to_owned()))
}

/// A Machine whose group still waits for the topology's version is as good as outdated.
pub fn reason(cx: Context, group: &Group, machine: &Machine, wait: &Wait) -> Option<Reason> {
    let desired = &cx.cluster.topology()?.version;
    let current = machine.version().or(group.desired_version())?;
    let has_version = current == desired
        || (group.controller == ControllerKind::Pool && version::same_release(current, desired));
    if has_version || machine.fault.is_some() {
        return None;
    }
    Some(Reason {
        trigger: Trigger::TopologyVersion {
            wanted: desired.clone(),
            group: group.reference.clone(),
            wait: wait.clone(),
        },
        changes: vec![Change::of_text("version", Some(current), Some(desired))],
    })
}
