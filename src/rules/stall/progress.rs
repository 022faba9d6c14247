//! When a group last moved, or was last given leave to.

use jiff::{SignedDuration, Timestamp};

use crate::model::{Group, Machine, Owner, managers};
use crate::rules::context::Context;
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::schema::conditions;

/// These turn whenever a Machine comes or goes, and are the only trace of one that is gone.
const COUNTING: [&str; 4] = [
    conditions::SCALING_UP,
    conditions::SCALING_DOWN,
    conditions::RESIZED,
    conditions::REMEDIATING,
];

/// Any step, also one that came to nothing.
pub fn last_step(pass @ Pass { group, owner, .. }: Pass, assessed: Assessed) -> Option<Timestamp> {
    let attempts =
        group.machines.iter().filter_map(|machine| machine.meta.created.max(machine.meta.deleted));
    let counts = [owner].into_iter().chain(&group.sets).filter_map(last_count);
    attempts.chain(counts).chain(unseen_step(pass)).chain(last_gain(pass, assessed)).max()
}

/// A step that lasts. A Machine that is made and deleted without a Node is none.
pub fn last_gain(Pass { cx, group, owner, .. }: Pass, assessed: Assessed) -> Option<Timestamp> {
    let staying = assessed.machines().filter(|(_, analysis)| !analysis.is_outdated());
    let arrivals = staying.filter_map(|(machine, _)| arrival(owner, machine));
    let departures =
        group.machines.iter().filter(|machine| machine.has_joined()).filter_map(departure);
    let newest_set = group.sets.iter().max_by_key(|set| set.meta.created);
    let old_sets =
        group.sets.iter().filter(|set| Some(set.name()) != newest_set.map(|it| it.name()));
    let sets = old_sets.filter_map(last_count).chain(newest_set.and_then(|set| set.meta.created));
    arrivals.chain(departures).chain(sets).chain(leave_to_start(cx, group, owner)).max()
}

/// The topology passes its version on once the group before is done.
pub fn last_step_in_cluster(cx: Context) -> Option<Timestamp> {
    let resumed = cx.cluster.resource().and_then(|cluster| cluster.false_since(conditions::PAUSED));
    cx.cluster.groups.iter().filter_map(end_of_turn).chain(resumed).max()
}

/// When it got its Node, became ready, or took an update in place. It counts as ready only after
/// `minReadySeconds`.
fn arrival(owner: &Owner, machine: &Machine) -> Option<Timestamp> {
    if !machine.has_joined() {
        return None;
    }
    let min_ready =
        SignedDuration::from_secs(owner.spec.template.spec.min_ready_seconds.unwrap_or(0).into());
    let ready = [conditions::READY, conditions::NODE_HEALTHY]
        .map(|name| machine.true_since(name))
        .into_iter()
        .max()?;
    let available = ready.and_then(|ready| ready.checked_add(min_ready).ok());
    let updated =
        machine.true_since(conditions::UP_TO_DATE).max(machine.changed_at(conditions::UPDATING));
    machine.meta.created.max(available).max(updated)
}

fn departure(machine: &Machine) -> Option<Timestamp> {
    let stages = &machine.status.deletion;
    let updating = machine.true_since(conditions::UPDATING);
    let steps = [
        machine.meta.deleted,
        stages.drain_started,
        stages.volume_wait_started,
        stages.pre_terminate_wait_started,
        machine.provider_objects().filter_map(|object| object.meta.deleted).max(),
        updating,
    ];
    steps.into_iter().flatten().max()
}

fn last_count(owner: &Owner) -> Option<Timestamp> {
    COUNTING.into_iter().filter_map(|name| owner.changed_at(name)).max()
}

/// Of a group without Machines only the status is seen, so any write of it may be a step.
fn unseen_step(Pass { group, owner, .. }: Pass) -> Option<Timestamp> {
    if !group.controller.is_providers() || !group.machines.is_empty() {
        return None;
    }
    owner
        .status
        .all_conditions()
        .filter_map(|it| it.since)
        .chain(managers::last_status_write(&owner.object))
        .max()
}

/// The end of a pause, or of the control plane's turn.
fn leave_to_start(cx: Context, group: &Group, owner: &Owner) -> Option<Timestamp> {
    let before = cx.cluster.control_plane().filter(|it| it.reference != group.reference);
    owner.false_since(conditions::PAUSED).max(before.and_then(end_of_turn))
}

fn end_of_turn(group: &Group) -> Option<Timestamp> {
    let owner = group.owner()?;
    let ends =
        [conditions::ROLLING_OUT, conditions::SCALING_DOWN].map(|name| owner.false_since(name));
    let done = [conditions::RESIZED, conditions::MACHINES_SPEC_UP_TO_DATE]
        .map(|name| owner.true_since(name));
    let arrivals = group.machines.iter().filter(|it| it.has_joined()).map(|it| it.meta.created);
    // A hosted control plane shows the end of its upgrade only by writing its status.
    let written =
        if group.machines.is_empty() { managers::last_status_write(&owner.object) } else { None };
    ends.into_iter().chain(done).chain(arrivals).chain([written]).max()?
}
