//! Whether a MachineSet deletes an unhealthy Machine. Upstream: `reconcileUnhealthyMachines` in
//! `machineset_controller.go`.

use std::cmp::Reverse;

use super::preflight;
use crate::analysis::RemediationHold;
use crate::model::Machine;
use crate::rules::controllers::interface::{Pass, RemediationDecisions, UnhealthyMachine};
use crate::rules::shared::remediation;
use crate::schema::keys;
use crate::schema::release::Behavior;

pub fn decide<'a>(
    pass: Pass<'a>,
    mut unhealthy: Vec<UnhealthyMachine<'a>>,
) -> RemediationDecisions<'a> {
    if unhealthy.is_empty() {
        return RemediationDecisions { decisions: Vec::new(), blocker: None };
    }
    unhealthy.sort_by_key(|candidate| rank(pass, candidate.machine));
    let failure = preflight::failure(pass);
    let mut free_slots = free_slots(pass);
    let mut decisions = Vec::new();
    for candidate in unhealthy {
        let hold = if let Some(hold) = hold_by_set(pass, candidate.machine) {
            Some(hold)
        } else if free_slots == 0 {
            pass.owner.spec.remediation.max_in_flight.clone().map(RemediationHold::MaxInFlight)
        } else {
            free_slots -= 1;
            failure.as_ref().map(|failure| RemediationHold::Preflight {
                why: failure.why.clone(),
                passes_in_time: failure.passes_in_time,
            })
        };
        decisions.push((candidate, hold));
    }
    let mut blocker = None;
    if let Some(failure) = failure
        && let Some((.., finding)) = remediation::blocker(pass.group, &decisions)
    {
        blocker = Some(finding.next(failure.next));
    }
    RemediationDecisions { decisions, blocker }
}

/// The Machine with the lowest rank is remediated first. Upstream: `sortMachinesToRemediate`.
fn rank<'a>(pass: Pass, machine: &'a Machine) -> impl Ord + use<'a> {
    let is_annotated = pass.cx.core_release().has(Behavior::RemediatesAnnotatedFirst)
        && machine.meta.is_annotated(keys::REMEDIATE_MACHINE);
    (!is_annotated, Reverse(machine.meta.created), machine.name())
}

/// A MachineSet that is paused or old remediates none of its Machines.
fn hold_by_set(pass: Pass, machine: &Machine) -> Option<RemediationHold> {
    let set = pass.group.set_of(machine).unwrap_or(pass.owner);
    if let Some(pause) = remediation::pause(pass.cx, set) {
        return Some(pause);
    }
    if !is_in_old_set(pass, machine) {
        return None;
    }
    Some(if pass.owner.spec.rolls_on_delete() {
        RemediationHold::OldSetOnDelete
    } else {
        RemediationHold::OldSet
    })
}

/// Upstream: `isCurrentMachineSet`.
fn is_in_old_set(pass: Pass, machine: &Machine) -> bool {
    let Some(set) = pass.group.set_of(machine) else { return false };
    set.meta.annotation(keys::REVISION) != pass.owner.meta.annotation(keys::REVISION)
}

/// Returns how many more remediations `maxInFlight` allows.
fn free_slots(pass: Pass) -> usize {
    let Pass { group, owner, .. } = pass;
    let Some(max_in_flight) = &owner.spec.remediation.max_in_flight else { return usize::MAX };
    let in_flight = group
        .machines
        .iter()
        .filter(|machine| machine.is_being_remediated() && !is_in_old_set(pass, machine))
        .count();
    max_in_flight.rounded_up(group.desired_replicas().unwrap_or(1)).saturating_sub(in_flight)
}
