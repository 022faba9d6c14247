//! The past of a group that keeps no old spec, from when its Machines were made.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::analysis::{Event, GroupAnalysis, Occasion, Reason, Trigger, Writer};
use crate::model::{Group, Machine, Owner, managers};
use crate::rules::context::Context;
use crate::schema::{conditions, keys};

/// Machines that are made within this of each other, or of an edit, are taken to have one cause.
const ONE_CAUSE: SignedDuration = SignedDuration::from_hours(1);

pub fn follows(earlier: Option<Timestamp>, later: Option<Timestamp>) -> bool {
    earlier.zip(later).is_some_and(|(earlier, later)| {
        earlier <= later && later.duration_since(earlier) <= ONE_CAUSE
    })
}

/// `machines` by age, cut where much time passes or where `parts` tells two neighbours apart.
pub fn waves<'a>(
    machines: impl Iterator<Item = &'a Machine>,
    parts: impl Fn(&Machine, &Machine) -> bool,
) -> Vec<Vec<&'a Machine>> {
    let mut machines: Vec<&Machine> = machines.collect();
    machines.sort_by_key(|machine| machine.seniority());
    machines
        .chunk_by(|a, b| follows(a.meta.created, b.meta.created) && !parts(a, b))
        .map(<[_]>::to_vec)
        .collect()
}

pub fn event(occasion: Occasion, wave: &[&Machine]) -> Event {
    let machines = wave.iter().map(|machine| machine.name().to_owned()).collect();
    Event {
        occasion,
        at: wave.first().and_then(|it| it.meta.created),
        machines,
        updated_in_place: Vec::new(),
        reasons: Vec::new(),
        writer: None,
    }
}

pub fn events(cx: Context, group: &Group, analysis: &GroupAnalysis) -> Vec<Event> {
    let Some(owner) = group.owner() else { return Vec::new() };
    let writer = last_writer(cx, owner);
    let edited = writer.as_ref().and_then(|writer| writer.last_wrote);
    let is_after_edit = |machine: &Machine| edited.is_some() && machine.meta.created >= edited;
    let remedies = |machine: &Machine| machine.meta.is_annotated(keys::REMEDIATION_FOR);
    let parts = |a: &Machine, b: &Machine| {
        is_after_edit(a) != is_after_edit(b) || remedies(a) != remedies(b)
    };

    let of_wave = |wave: Vec<&Machine>| {
        let (first, start) = (wave[0], wave[0].meta.created);
        if remedies(first) {
            return event(Occasion::Remediation, &wave);
        }
        if !is_after_edit(first) && follows(owner.meta.created, start) {
            return event(Occasion::Creation, &wave);
        }
        let forced = owner.spec.rollout.after.filter(|after| follows(Some(*after), start));
        let reasons = match forced {
            Some(after) => vec![Arc::new(Reason::bare(Trigger::RolloutAfter(after)))],
            None => reasons_of_older(analysis, first),
        };
        let occasion = if reasons.is_empty() { Occasion::Unrecorded } else { Occasion::Rollout };
        Event {
            reasons,
            writer: writer.clone().filter(|_| follows(edited, start)),
            ..event(occasion, &wave)
        }
    };
    waves(group.machines.iter(), parts).into_iter().map(of_wave).collect()
}

/// While a rollout is under way, the Machines that it has yet to replace show what changed.
fn reasons_of_older(analysis: &GroupAnalysis, made: &Machine) -> Vec<Arc<Reason>> {
    let is_current = analysis.machines.iter().any(|it| it.name == made.name() && !it.is_outdated());
    let older = analysis
        .machines
        .iter()
        .filter(|it| is_current && it.is_outdated() && it.created < made.meta.created);
    older.max_by_key(|it| it.created).map(|it| it.judgement.reasons.clone()).unwrap_or_default()
}

/// Who last wrote the spec, unless that was while the Cluster was being made.
fn last_writer(cx: Context, owner: &Owner) -> Option<Writer> {
    let initialized =
        cx.cluster.resource().and_then(|it| it.true_since(conditions::CONTROL_PLANE_INITIALIZED));
    let entries = managers::entries(&owner.object).into_iter().filter(|entry| entry.writes_spec());
    let last = entries
        .max_by_key(|entry| entry.time)
        .filter(|it| it.time > initialized.max(owner.meta.created))?;
    Some(Writer { name: last.manager, last_wrote: last.time, owns_field: true })
}
