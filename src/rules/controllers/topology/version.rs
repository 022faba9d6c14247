//! Follows a topology's version to each group. Upstream: `computeControlPlaneVersion`,
//! `computeMachineDeploymentVersion` and `computeMachinePoolVersion` in `desired_state.go`.

use std::collections::{BTreeSet, HashMap};

use super::holds::{self, Held};
use crate::analysis::{Change, Doubt, Finding, Reason, Trigger, Wait};
use crate::model::{Cluster, ControllerKind, Group, Machine, Topology};
use crate::rules::context::Context;
use crate::rules::shared::upgrading::{self, Endless};
use crate::schema::keys;
use crate::schema::references::Reference;
use crate::schema::version::{self, Minor};
use crate::words::Listed;

/// Why a group does not have the topology's version.
pub struct Waiting {
    pub wait: Wait,
    /// Where it is more than the group's turn that it waits for.
    pub blocker: Option<Finding>,
}

impl From<Wait> for Waiting {
    fn from(wait: Wait) -> Self {
        Self { wait, blocker: None }
    }
}

impl From<Held> for Waiting {
    fn from((wait, blocker): Held) -> Self {
        Self { wait, blocker: Some(blocker) }
    }
}

/// One for each of the Cluster's groups.
pub fn waits(cx: Context) -> Vec<Option<Waiting>> {
    let (cluster, mut waits) = (cx.cluster, HashMap::new());
    if let Some(topology) = cluster.topology() {
        let behind = || cluster.groups.iter().filter(|group| is_behind(topology, group));
        if cluster.is_paused() || cluster.annotation(keys::PAUSED).is_some() {
            waits.extend(behind().map(|group| (&group.reference, Wait::Unpausing.into())));
        } else {
            waits.extend(
                behind()
                    .find(|it| it.is_control_plane())
                    .map(|it| (&it.reference, of_control_plane(cx, topology, it))),
            );
            waits.extend(of_workers(cx, topology, ControllerKind::Deployment));
            waits.extend(of_workers(cx, topology, ControllerKind::Pool));
        }
    }
    cluster.groups.iter().map(|group| waits.remove(&group.reference)).collect()
}

fn is_behind(topology: &Topology, group: &Group) -> bool {
    group.is_in_topology()
        && topology.pinned_version(group).is_none()
        && group.desired_version().is_some_and(|version| version != topology.version)
}

fn of_control_plane(cx: Context, topology: &Topology, group: &Group) -> Waiting {
    if let Some(held) = holds::failure(cx, group).or_else(|| holds::hook(cx, group)) {
        return held.into();
    }
    let current = group.desired_version().unwrap_or_default();
    let is_chained = chain_step(cx.cluster, topology).is_some();
    let behind = |wait: Wait, ahead: &[&Group]| {
        let endless = ahead.iter().find_map(|ahead| Endless::of(cx, ahead));
        Waiting {
            wait,
            blocker: endless.map(|it| holds::endless_upgrade(cx, topology, group, &it)),
        }
    };
    if upgrading::is_under_way(cx, group) {
        let wait = if is_chained { Wait::ChainStep } else { Wait::EarlierUpgrade };
        return behind(wait(current.to_owned()), &[group]);
    }
    let next = Minor::of(current).map(Minor::next);
    let is_due = |workers: &&Group| {
        let minor = workers.desired_version().and_then(Minor::of);
        upgrading::is_under_way(cx, workers)
            || minor.zip(next).is_some_and(|(minor, next)| minor.is_too_old_for(next))
    };
    let due: Vec<&Group> =
        cx.cluster.workers().filter(|workers| workers.is_in_topology()).filter(is_due).collect();
    if !due.is_empty() {
        return behind(
            Wait::Workers(Listed::new(
                due.iter().map(|workers| workers.reference.clone()),
                due.len(),
            )),
            &due,
        );
    }
    match next {
        Some(next) if is_chained => Wait::NextChainStep(next).into(),
        _ => Wait::TopologyController.into(),
    }
}

/// Groups of one kind take their turns in the order of their entries.
fn of_workers<'a>(
    cx: Context<'a>,
    topology: &Topology,
    kind: ControllerKind,
) -> Vec<(&'a Reference, Waiting)> {
    let mut groups: Vec<&Group> =
        cx.cluster.workers().filter(|it| it.controller == kind && it.is_in_topology()).collect();
    groups.sort_by_key(|group| group.topology_position);
    let first_hold = topology
        .entries(kind)
        .iter()
        .position(|it| it.metadata.is_annotated(keys::HOLD_UPGRADE_SEQUENCE));
    let control_plane = control_plane_first(cx, topology);
    let limit = cx
        .cluster
        .annotation(keys::UPGRADE_CONCURRENCY)
        .and_then(|limit| limit.parse().ok())
        .unwrap_or(1);
    let endless = match control_plane {
        // One that lacks the version has the blocker itself.
        Some(_) => cx
            .cluster
            .control_plane()
            .filter(|it| !is_behind(topology, it))
            .and_then(|it| Endless::of(cx, it)),
        None => groups.iter().filter_map(|it| Endless::of(cx, it)).nth(usize::max(limit, 1) - 1),
    };
    // Those that are upgrading, and then also those that get the version before the group at hand.
    let mut ahead: BTreeSet<&Reference> = groups
        .iter()
        .filter(|it| upgrading::is_under_way(cx, it))
        .map(|it| &it.reference)
        .collect();

    let mut waits = Vec::new();
    for group in groups.into_iter().filter(|group| is_behind(topology, group)) {
        let deferral = holds::deferral(cx, topology, group, first_hold);
        let is_upgrading = ahead.remove(&group.reference);
        let takes_a_turn = is_upgrading || deferral.is_none();
        let in_line = |wait| Waiting {
            wait,
            blocker: endless.as_ref().map(|it| holds::endless_upgrade(cx, topology, group, it)),
        };
        let waiting = (deferral.map(Waiting::from))
            .or_else(|| control_plane.clone().map(in_line))
            .or_else(|| {
                holds::failure(cx, group).or_else(|| holds::hook(cx, group)).map(Waiting::from)
            })
            .unwrap_or_else(|| in_line(turn(group, is_upgrading, &ahead, limit)));
        waits.push((&group.reference, waiting));
        ahead.extend(takes_a_turn.then_some(&group.reference));
    }
    waits
}

fn control_plane_first(cx: Context, topology: &Topology) -> Option<Wait> {
    let control_plane = cx.cluster.control_plane()?;
    if let Some(step) = chain_step(cx.cluster, topology) {
        return Some(Wait::ControlPlaneAtStep(step.to_owned()));
    }
    (is_behind(topology, control_plane) || upgrading::is_under_way(cx, control_plane))
        .then_some(Wait::ControlPlane)
}

/// A group's own earlier upgrade counts against the limit too. Upstream:
/// `UpgradeConcurrencyReached` in `scope/upgradetracker.go`.
fn turn(group: &Group, is_upgrading: bool, ahead: &BTreeSet<&Reference>, limit: usize) -> Wait {
    if ahead.len() >= limit {
        return Wait::Concurrency {
            ahead: Listed::new(ahead.iter().map(|it| (*it).clone()), ahead.len()),
            limit,
        };
    }
    match group.desired_version() {
        Some(earlier) if is_upgrading && ahead.len() + 1 == limit => {
            Wait::EarlierUpgrade(earlier.to_owned())
        }
        _ => Wait::TopologyController,
    }
}

/// The control plane's version, if the topology is more than one step ahead of it, or says that it
/// takes steps.
fn chain_step<'a>(cluster: &'a Cluster, topology: &Topology) -> Option<&'a str> {
    let current = cluster
        .control_plane()?
        .desired_version()
        .filter(|current| *current != topology.version)?;
    let is_far = Minor::of(&topology.version)?.lead_over(Minor::of(current)?) > 1;
    (is_far || cluster.annotation(keys::UPGRADE_STEP) == Some(current)).then_some(current)
}

/// No release whose rules were read passes a pinned version on, and a feature gate guards it.
/// Upstream: `docs/proposals/20260706-worker-version-pinning.md`.
pub fn doubt_about_pin(cx: Context, group: &Group) -> Option<Doubt> {
    let pinned = cx.cluster.topology()?.pinned_version(group)?;
    (group.desired_version() != Some(pinned)).then(|| Doubt::PinnedVersion(pinned.to_owned()))
}

/// A Machine whose group still waits for the version is as good as outdated.
pub fn reason(cx: Context, group: &Group, machine: &Machine, wait: &Wait) -> Option<Reason> {
    let (wanted, has) =
        (&cx.cluster.topology()?.version, machine.version().or(group.desired_version())?);
    let has_it = has == wanted
        || (group.controller == ControllerKind::Pool && version::same_release(has, wanted));
    if has_it || machine.fault.is_some() {
        return None;
    }
    Some(Reason {
        trigger: Trigger::TopologyVersion {
            wanted: wanted.clone(),
            group: group.reference.clone(),
            wait: wait.clone(),
        },
        changes: vec![Change::plain("version", Some(has), Some(wanted))],
    })
}
