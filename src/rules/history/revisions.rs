//! The past of a MachineDeployment, from the MachineSets that it has kept. Upstream: `Revision` in
//! `mdutil/util.go`, and `cleanupDeployment` in `machinedeployment_sync.go`, which prunes them.

use std::sync::Arc;

use super::ages::{event, follows, waves};
use crate::analysis::{Event, Occasion, Reason, Trigger};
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
    for (at, set) in sets.iter().enumerate() {
        // An update in place moves a Machine to the new MachineSet, which is then younger than it.
        // Upstream: `startMoveMachines` in `machineset_controller.go`.
        let (moved, made): (Vec<&Machine>, Vec<_>) = group
            .machines
            .iter()
            .filter(|machine| machine.set.as_deref() == Some(set.name()))
            .partition(|machine| is_older(machine, set) && revision(set) > Some(1));
        let mut waves = waves(made.into_iter(), |_, _| false);
        // Going back to an earlier template takes its MachineSet up again.
        let began = match set.meta.is_annotated(keys::REVISION_HISTORY) {
            true => waves.first().and_then(|wave| wave[0].meta.created),
            false => set.meta.created,
        };
        let is_its_own = waves.first().is_some_and(|wave| {
            wave[0].meta.created < began || follows(began, wave[0].meta.created)
        });
        let own = if is_its_own { waves.remove(0) } else { Vec::new() };
        let before = sets[..at]
            .last()
            .filter(|it| revision(it).zip(revision(set)).is_none_or(|(a, b)| a + 1 == b));
        let (occasion, reasons) = match before {
            Some(before) => (Occasion::Rollout, changes(cx, deployment, before, set)),
            None if revision(set) > Some(1) => (Occasion::RolloutFromPruned, Vec::new()),
            None => (Occasion::Creation, Vec::new()),
        };
        let updated_in_place = moved.iter().map(|machine| machine.name().to_owned()).collect();
        events.push(Event { at: began, reasons, updated_in_place, ..event(occasion, &own) });
        events.extend(waves.iter().map(|wave| event(Occasion::Addition, wave)));
    }
    events
}

fn is_older(machine: &Machine, set: &MachineSet) -> bool {
    machine.meta.created.is_some() && machine.meta.created < set.meta.created
}

fn revision(set: &MachineSet) -> Option<u64> {
    set.meta.annotation(keys::REVISION)?.parse::<u32>().ok().map(u64::from)
}

/// `managedFields` name only the last writer, so only a change that still stands is signed.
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
            .map(|reason| attribution.sign(reason, &["spec.template.spec"]))
            .collect();
    }
    let forced = deployment
        .spec
        .rollout
        .after
        .filter(|after| old.meta.created < Some(*after) && Some(*after) <= new.meta.created);
    reasons.extend(forced.map(|after| Reason::bare(Trigger::SetRolloutAfter(after))));
    reasons.sort_by_key(Reason::code);
    reasons.into_iter().map(Arc::new).collect()
}
