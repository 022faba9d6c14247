//! Works out the past of a MachineDeployment from the MachineSets that it has kept. Upstream:
//! `Revision` in `mdutil/util.go`, and `cleanupDeployment` in `machinedeployment_sync.go`, which
//! prunes them.

use std::sync::Arc;

use super::ages::{batches, event, follows};
use crate::analysis::{Event, EventKind, Reason, Trigger};
use crate::model::{Group, Machine, MachineSet, Owner};
use crate::rules::context::Context;
use crate::rules::controllers::deployment::template;
use crate::rules::shared::attribution::Attribution;
use crate::schema::keys;

pub fn events(cx: Context, group: &Group) -> Vec<Event> {
    let Some(deployment) = group.owner() else { return Vec::new() };
    let mut sets: Vec<&MachineSet> = group.sets.iter().filter(|set| set.fault.is_none()).collect();
    sets.sort_by_key(|set| (revision(set), set.meta.created));
    let mut events = Vec::new();
    let mut previous = None;
    for set in sets {
        let (event_kind, reasons) = match previous {
            Some(previous) if is_next_revision(previous, set) => {
                (EventKind::Rollout, changes(cx, deployment, previous, set))
            }
            _ if revision(set) > Some(1) => (EventKind::RolloutFromPruned, Vec::new()),
            _ => (EventKind::Creation, Vec::new()),
        };
        events.extend(events_of_set(group, set, event_kind, reasons));
        previous = Some(set);
    }
    events
}

/// Gives the event that began the MachineSet, and one for each batch of Machines added later.
fn events_of_set(
    group: &Group,
    set: &MachineSet,
    event_kind: EventKind,
    reasons: Vec<Arc<Reason>>,
) -> Vec<Event> {
    let mut updated_in_place = Vec::new();
    let mut made = Vec::new();
    for machine in &group.machines {
        if machine.set.as_deref() != Some(set.name()) {
            continue;
        }
        // An update in place moves a Machine to the new MachineSet, which is then younger than the
        // Machine. Upstream: `startMoveMachines` in `machineset_controller.go`.
        if is_older(machine, set) && revision(set) > Some(1) {
            updated_in_place.push(machine.name().to_owned());
        } else {
            made.push(machine);
        }
    }
    let mut batches = batches(made);
    let first_made = batches.first().and_then(|batch| batch[0].meta.created);
    // A return to an earlier template reuses its MachineSet, whose age then says nothing.
    let began =
        if set.meta.is_annotated(keys::REVISION_HISTORY) { first_made } else { set.meta.created };
    let mut first_batch = Vec::new();
    if !batches.is_empty() && (first_made < began || follows(began, first_made)) {
        first_batch = batches.remove(0);
    }
    let mut events =
        vec![Event { at: began, reasons, updated_in_place, ..event(event_kind, &first_batch) }];
    for batch in &batches {
        events.push(event(EventKind::Addition, batch));
    }
    events
}

/// MachineSets without a revision are taken to follow each other.
fn is_next_revision(previous: &MachineSet, set: &MachineSet) -> bool {
    match (revision(previous), revision(set)) {
        (Some(previous), Some(own)) => previous + 1 == own,
        _ => true,
    }
}

fn is_older(machine: &Machine, set: &MachineSet) -> bool {
    machine.meta.created.is_some() && machine.meta.created < set.meta.created
}

fn revision(set: &MachineSet) -> Option<u64> {
    set.meta.annotation(keys::REVISION)?.parse::<u32>().ok().map(u64::from)
}

/// `managedFields` name only the last writer, so only a change that is still in the spec gets a
/// writer.
fn changes(
    cx: Context,
    deployment: &Owner,
    old: &MachineSet,
    new: &MachineSet,
) -> Vec<Arc<Reason>> {
    let release = cx.core_release();
    let mut reasons = template::reasons(cx, old, new, release);
    if template::differences(new, deployment, release).is_empty() {
        let attribution = Attribution::of(deployment);
        reasons = reasons
            .into_iter()
            .map(|reason| attribution.with_writers(reason, &["spec.template.spec"]))
            .collect();
    }
    if let Some(after) = deployment.spec.rollout.after
        && old.meta.created < Some(after)
        && Some(after) <= new.meta.created
    {
        reasons.push(Reason::without_changes(Trigger::SetRolloutAfter(after)));
    }
    reasons.sort_by_key(Reason::code);
    reasons.into_iter().map(Arc::new).collect()
}
