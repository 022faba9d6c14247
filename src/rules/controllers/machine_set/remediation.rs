//! Whether a MachineSet deletes an unhealthy Machine. Upstream: `reconcileUnhealthyMachines` in
//! `machineset_controller.go`.

use std::cmp::Reverse;

use super::preflight;
use crate::analysis::Hold;
use crate::model::Machine;
use crate::rules::controllers::interface::{Pass, Remediation, Unhealthy};
use crate::rules::shared::remediation;
use crate::schema::keys;
use crate::schema::release::Behavior;

pub fn decide<'a>(pass: Pass<'a>, mut unhealthy: Vec<Unhealthy<'a>>) -> Remediation<'a> {
    if unhealthy.is_empty() {
        return Remediation { decisions: Vec::new(), blocker: None };
    }
    // Upstream: `sortMachinesToRemediate`.
    let favours_annotated = pass.cx.core_release().has(Behavior::RemediatesAnnotatedFirst);
    unhealthy.sort_by_key(|Unhealthy { machine, .. }| {
        (
            !(favours_annotated && machine.meta.is_annotated(keys::REMEDIATE_MACHINE)),
            Reverse(machine.meta.created),
            machine.name(),
        )
    });
    let failure = preflight::failure(pass);
    let preflight = failure
        .as_ref()
        .map(|it| Hold::Preflight { why: it.why.clone(), passes_in_time: it.passes_in_time });
    let mut free_slots = free_slots(pass);
    let mut hold = |machine: &Machine| {
        if let Some(pause) =
            remediation::pause(pass.cx, pass.group.set_of(machine).unwrap_or(pass.owner))
        {
            return Some(pause);
        }
        if is_in_old_set(pass, machine) {
            return Some(if pass.owner.spec.rolls_on_delete() {
                Hold::OldSetOnDelete
            } else {
                Hold::OldSet
            });
        }
        if free_slots == 0 {
            return pass.owner.spec.remediation.max_in_flight.clone().map(Hold::MaxInFlight);
        }
        free_slots -= 1;
        preflight.clone()
    };
    let decisions: Vec<_> = unhealthy.into_iter().map(|it| (it, hold(it.machine))).collect();
    let blocker = remediation::blocker(pass.group, &decisions)
        .zip(failure)
        .map(|((.., finding), it)| finding.next(it.next));
    Remediation { blocker, decisions }
}

/// Upstream: `isCurrentMachineSet`.
fn is_in_old_set(Pass { group, owner, .. }: Pass, machine: &Machine) -> bool {
    group.set_of(machine).is_some_and(|set| {
        set.meta.annotation(keys::REVISION) != owner.meta.annotation(keys::REVISION)
    })
}

fn free_slots(pass @ Pass { group, owner, .. }: Pass) -> usize {
    let Some(most) = &owner.spec.remediation.max_in_flight else { return usize::MAX };
    let is_in_flight =
        |machine: &&Machine| machine.is_being_remediated() && !is_in_old_set(pass, machine);
    most.rounded_up(group.desired_replicas().unwrap_or(1))
        .saturating_sub(group.machines.iter().filter(is_in_flight).count())
}
