//! Follows a topology's version to each group. Upstream: `computeControlPlaneVersion`,
//! `computeMachineDeploymentVersion` and `computeMachinePoolVersion` in `desired_state.go`.

use std::collections::{BTreeSet, HashMap};

use super::holds::{self, Held};
use crate::analysis::{Change, Finding, Reason, Trigger, Wait};
use crate::model::{Cluster, ControllerKind, Group, Machine, Topology};
use crate::rules::context::Context;
use crate::rules::shared::running::is_upgrading;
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
                behind().find(|it| it.is_control_plane()).map(|it| (&it.reference, of_control_plane(cx, topology, it))),
            );
            waits.extend(of_workers(cx, topology, ControllerKind::Deployment));
            waits.extend(of_workers(cx, topology, ControllerKind::Pool));
        }
    }
    cluster.groups.iter().map(|group| waits.remove(&group.reference)).collect()
}

fn is_behind(topology: &Topology, group: &Group) -> bool {
    group.is_in_topology() && group.desired_version().is_some_and(|version| version != topology.version)
}

fn of_control_plane(cx: Context, topology: &Topology, group: &Group) -> Waiting {
    if let Some(held) = holds::failure(cx, group).or_else(|| holds::hook(cx, group)) {
        return held.into();
    }
    let current = group.desired_version().unwrap_or_default();
    let is_chained = chain_step(cx.cluster, topology).is_some();
    if is_upgrading(group) {
        return if is_chained { Wait::ChainStep(current.to_owned()) } else { Wait::EarlierUpgrade(current.to_owned()) }
            .into();
    }
    let next = Minor::of(current).map(Minor::next);
    let is_due = |workers: &&Group| {
        let minor = workers.desired_version().and_then(Minor::of);
        is_upgrading(workers) || minor.zip(next).is_some_and(|(minor, next)| minor.is_too_old_for(next))
    };
    let due: Vec<&Group> = cx.cluster.workers().filter(|workers| workers.is_in_topology()).filter(is_due).collect();
    if !due.is_empty() {
        return Wait::Workers(Listed::new(due.iter().map(|workers| workers.reference.clone()), due.len())).into();
    }
    match next {
        Some(next) if is_chained => Wait::NextChainStep(next).into(),
        _ => Wait::TopologyController.into(),
    }
}

/// Groups of one kind take their turns in the order of their entries.
fn of_workers<'a>(cx: Context<'a>, topology: &Topology, kind: ControllerKind) -> Vec<(&'a Reference, Waiting)> {
    let mut groups: Vec<&Group> =
        cx.cluster.workers().filter(|it| it.controller == kind && it.is_in_topology()).collect();
    groups.sort_by_key(|group| group.topology_position);
    let first_hold = topology.entries(kind).iter().position(|it| it.metadata.is_annotated(keys::HOLD_UPGRADE_SEQUENCE));
    let control_plane = control_plane_first(cx.cluster, topology);
    // Those that are upgrading, and then also those that get the version before the group at hand.
    let mut ahead: BTreeSet<&Reference> = groups.iter().filter(|it| is_upgrading(it)).map(|it| &it.reference).collect();

    let mut waits = Vec::new();
    for group in groups.into_iter().filter(|group| is_behind(topology, group)) {
        let deferral = holds::deferral(cx, topology, group, first_hold);
        let was_ahead = ahead.remove(&group.reference);
        let takes_a_turn = was_ahead || deferral.is_none();
        let waiting = (deferral.map(Waiting::from))
            .or_else(|| control_plane.clone().map(Waiting::from))
            .or_else(|| holds::failure(cx, group).or_else(|| holds::hook(cx, group)).map(Waiting::from))
            .unwrap_or_else(|| turn(cx.cluster, &ahead).into());
        waits.push((&group.reference, waiting));
        ahead.extend(takes_a_turn.then_some(&group.reference));
    }
    waits
}

fn control_plane_first(cluster: &Cluster, topology: &Topology) -> Option<Wait> {
    let control_plane = cluster.control_plane()?;
    if let Some(step) = chain_step(cluster, topology) {
        return Some(Wait::ControlPlaneAtStep(step.to_owned()));
    }
    (is_behind(topology, control_plane) || is_upgrading(control_plane)).then_some(Wait::ControlPlane)
}

/// Upstream: `UpgradeConcurrencyReached` in `scope/upgradetracker.go`.
fn turn(cluster: &Cluster, ahead: &BTreeSet<&Reference>) -> Wait {
    let limit = cluster.annotation(keys::UPGRADE_CONCURRENCY).and_then(|limit| limit.parse().ok()).unwrap_or(1);
    if ahead.len() < limit {
        return Wait::TopologyController;
    }
    Wait::Concurrency { ahead: Listed::new(ahead.iter().map(|group| (*group).clone()), ahead.len()), limit }
}

/// The control plane's version, if the topology is more than one step ahead of it, or says that it takes steps.
fn chain_step<'a>(cluster: &'a Cluster, topology: &Topology) -> Option<&'a str> {
    let current = cluster.control_plane()?.desired_version().filter(|current| *current != topology.version)?;
    let is_far = Minor::of(&topology.version)?.lead_over(Minor::of(current)?) > 1;
    (is_far || cluster.annotation(keys::UPGRADE_STEP) == Some(current)).then_some(current)
}

/// A Machine whose group still waits for the version is as good as outdated.
pub fn reason(cx: Context, group: &Group, machine: &Machine, wait: &Wait) -> Option<Reason> {
    let (wanted, has) = (&cx.cluster.topology()?.version, machine.version().or(group.desired_version())?);
    let has_it = has == wanted || (group.controller == ControllerKind::Pool && version::same_release(has, wanted));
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
