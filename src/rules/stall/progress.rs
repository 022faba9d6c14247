//! Finds when a group last made progress, or was last allowed to start.

use jiff::{SignedDuration, Timestamp};

use crate::model::{Group, Machine, Owner, managers};
use crate::rules::context::Context;
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::schema::conditions;

/// These conditions change whenever a Machine comes or goes, and are the only trace of a Machine
/// that is gone.
const SIZE_CONDITIONS: [&str; 4] = [
    conditions::SCALING_UP,
    conditions::SCALING_DOWN,
    conditions::RESIZED,
    conditions::REMEDIATING,
];

/// Gives the time of the last step of any kind, even one that came to nothing.
pub fn last_step(pass: Pass, assessed: AssessedMachines) -> Option<Timestamp> {
    let Pass { group, owner, .. } = pass;
    let mut latest = last_lasting_step(pass, assessed).max(last_status_change(pass));
    for machine in &group.machines {
        latest = latest.max(machine.meta.created).max(machine.meta.deleted);
    }
    for set in &group.sets {
        latest = latest.max(last_resize(set));
    }
    latest.max(last_resize(owner))
}

/// Gives the time of the last step that had a lasting effect. A Machine that is made and deleted
/// without ever having a Node does not count.
pub fn last_lasting_step(pass: Pass, assessed: AssessedMachines) -> Option<Timestamp> {
    let Pass { cx, group, owner, .. } = pass;
    let mut latest = allowed_to_start(cx, group, owner);
    for (machine, analysis) in assessed.machines() {
        if !machine.has_joined() {
            continue;
        }
        if !analysis.is_outdated() {
            latest = latest.max(arrival(owner, machine));
        }
        latest = latest.max(departure(machine));
    }
    if let Some(newest) = group.sets.iter().max_by_key(|set| set.meta.created) {
        latest = latest.max(newest.meta.created);
        for set in &group.sets {
            if set.name() != newest.name() {
                latest = latest.max(last_resize(set));
            }
        }
    }
    latest
}

/// The topology passes its version on once the previous group is done, so the end of any group's
/// turn is a step.
pub fn last_step_in_cluster(cx: Context) -> Option<Timestamp> {
    let resumed = cx.cluster.resource().and_then(|cluster| cluster.false_since(conditions::PAUSED));
    cx.cluster.groups.iter().filter_map(end_of_turn).chain(resumed).max()
}

/// When a Machine that has joined got its Node, became available, or was updated in place. It is
/// available only after `minReadySeconds`.
fn arrival(owner: &Owner, machine: &Machine) -> Option<Timestamp> {
    let min_ready =
        SignedDuration::from_secs(owner.spec.template.spec.min_ready_seconds.unwrap_or(0).into());
    let ready =
        machine.true_since(conditions::READY).max(machine.true_since(conditions::NODE_HEALTHY));
    let available = ready.and_then(|ready| ready.checked_add(min_ready).ok());
    let updated =
        machine.true_since(conditions::UP_TO_DATE).max(machine.changed_at(conditions::UPDATING));
    machine.meta.created.max(available).max(updated)
}

/// When the Machine last entered a stage of its deletion, or began an update in place.
fn departure(machine: &Machine) -> Option<Timestamp> {
    let stages = &machine.status.deletion;
    let mut latest = machine.meta.deleted.max(machine.true_since(conditions::UPDATING));
    latest = latest.max(stages.drain_started);
    latest = latest.max(stages.volume_wait_started);
    latest = latest.max(stages.pre_terminate_wait_started);
    for object in machine.provider_objects() {
        latest = latest.max(object.meta.deleted);
    }
    latest
}

fn last_resize(owner: &Owner) -> Option<Timestamp> {
    SIZE_CONDITIONS.into_iter().filter_map(|name| owner.changed_at(name)).max()
}

/// A provider's group without Machines shows only its status, so any write of that may be a step.
fn last_status_change(Pass { group, owner, .. }: Pass) -> Option<Timestamp> {
    if !group.controller.is_run_by_provider() || !group.machines.is_empty() {
        return None;
    }
    let last_transition =
        owner.status.all_conditions().filter_map(|condition| condition.since).max();
    last_transition.max(managers::last_status_write(&owner.object))
}

/// When the group was unpaused, or the control plane finished its turn.
fn allowed_to_start(cx: Context, group: &Group, owner: &Owner) -> Option<Timestamp> {
    let unpaused = owner.false_since(conditions::PAUSED);
    match cx.cluster.control_plane() {
        Some(control_plane) if control_plane.reference != group.reference => {
            unpaused.max(end_of_turn(control_plane))
        }
        _ => unpaused,
    }
}

/// When the group last finished rolling or scaling.
fn end_of_turn(group: &Group) -> Option<Timestamp> {
    let owner = group.owner()?;
    let mut latest = None;
    for name in [conditions::ROLLING_OUT, conditions::SCALING_DOWN] {
        latest = latest.max(owner.false_since(name));
    }
    for name in [conditions::RESIZED, conditions::MACHINES_SPEC_UP_TO_DATE] {
        latest = latest.max(owner.true_since(name));
    }
    for machine in &group.machines {
        if machine.has_joined() {
            latest = latest.max(machine.meta.created);
        }
    }
    // A hosted control plane shows the end of its upgrade only by writing its status.
    if group.machines.is_empty() {
        latest = latest.max(managers::last_status_write(&owner.object));
    }
    latest
}
