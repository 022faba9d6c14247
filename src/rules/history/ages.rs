//! Works out the past of a group that keeps no old spec, from when its Machines were made.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::analysis::{Event, EventKind, GroupAnalysis, Reason, Trigger, Writer};
use crate::model::{Group, Machine, Owner, managers};
use crate::rules::context::Context;
use crate::schema::{conditions, keys};

/// Machines that are made within this of each other, or of an edit, are taken to have one cause.
const ONE_CAUSE: SignedDuration = SignedDuration::from_hours(1);

pub fn events(cx: Context, group: &Group, analysis: &GroupAnalysis) -> Vec<Event> {
    let Some(owner) = group.owner() else { return Vec::new() };
    let writer = last_writer(cx, owner);
    let edited = writer.as_ref().and_then(|writer| writer.last_wrote);
    let mut events = Vec::new();
    for batch in batches(group.machines.iter().collect()) {
        for same_cause in batch.chunk_by(|older, newer| have_same_cause(older, newer, edited)) {
            events.push(explain_batch(same_cause, owner, analysis, writer.as_ref()));
        }
    }
    events
}

/// `edited` is when the owner's spec was last written.
fn have_same_cause(one: &Machine, other: &Machine, edited: Option<Timestamp>) -> bool {
    is_made_since(one, edited) == is_made_since(other, edited)
        && is_from_remediation(one) == is_from_remediation(other)
}

fn is_made_since(machine: &Machine, time: Option<Timestamp>) -> bool {
    time.is_some() && machine.meta.created >= time
}

fn is_from_remediation(machine: &Machine) -> bool {
    machine.meta.is_annotated(keys::REMEDIATION_FOR)
}

/// `writer` is the last to have written the owner's spec.
fn explain_batch(
    batch: &[&Machine],
    owner: &Owner,
    analysis: &GroupAnalysis,
    writer: Option<&Writer>,
) -> Event {
    let first = batch[0];
    let start = first.meta.created;
    let edited = writer.and_then(|writer| writer.last_wrote);
    if is_from_remediation(first) {
        return event(EventKind::Remediation, batch);
    }
    if !is_made_since(first, edited) && follows(owner.meta.created, start) {
        return event(EventKind::Creation, batch);
    }
    let reasons = match owner.spec.rollout.after {
        Some(after) if follows(Some(after), start) => {
            vec![Arc::new(Reason::without_changes(Trigger::RolloutAfter(after)))]
        }
        _ => reasons_of_older(analysis, first),
    };
    let event_kind = if reasons.is_empty() { EventKind::Unrecorded } else { EventKind::Rollout };
    let writer = if follows(edited, start) { writer.cloned() } else { None };
    Event { reasons, writer, ..event(event_kind, batch) }
}

/// While a rollout is under way, the Machines that it has yet to replace show what changed.
fn reasons_of_older(analysis: &GroupAnalysis, new: &Machine) -> Vec<Arc<Reason>> {
    let machines = &analysis.machines;
    if !machines.iter().any(|machine| machine.name == new.name() && !machine.is_outdated()) {
        return Vec::new();
    }
    let older = machines
        .iter()
        .filter(|machine| machine.is_outdated() && machine.created < new.meta.created);
    match older.max_by_key(|machine| machine.created) {
        Some(newest) => newest.judgement.reasons.clone(),
        None => Vec::new(),
    }
}

/// Whether `later` comes so soon after `earlier` that both are taken to have one cause.
pub fn follows(earlier: Option<Timestamp>, later: Option<Timestamp>) -> bool {
    let (Some(earlier), Some(later)) = (earlier, later) else { return false };
    earlier <= later && later.duration_since(earlier) <= ONE_CAUSE
}

/// Sorts the Machines by age, and splits them into batches wherever much time passed between two.
pub fn batches(mut machines: Vec<&Machine>) -> Vec<Vec<&Machine>> {
    machines.sort_by_key(|machine| machine.oldest_first_key());
    let batches = machines.chunk_by(|older, newer| follows(older.meta.created, newer.meta.created));
    batches.map(<[_]>::to_vec).collect()
}

pub fn event(event_kind: EventKind, batch: &[&Machine]) -> Event {
    let machines = batch.iter().map(|machine| machine.name().to_owned()).collect();
    Event {
        kind: event_kind,
        at: batch.first().and_then(|machine| machine.meta.created),
        machines,
        updated_in_place: Vec::new(),
        reasons: Vec::new(),
        writer: None,
    }
}

/// Finds who last wrote the spec, unless that was while the Cluster was being made.
fn last_writer(cx: Context, owner: &Owner) -> Option<Writer> {
    let cluster = cx.cluster.resource();
    let initialized =
        cluster.and_then(|cluster| cluster.true_since(conditions::CONTROL_PLANE_INITIALIZED));
    let entries = managers::entries(&owner.object).into_iter().filter(|entry| entry.writes_spec());
    let last = entries.max_by_key(|entry| entry.time)?;
    if last.time <= initialized.max(owner.meta.created) {
        return None;
    }
    Some(Writer { name: last.manager, last_wrote: last.time, owns_field: true })
}
