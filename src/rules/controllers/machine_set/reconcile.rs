//! What stops the MachineSet controller. Upstream: `Reconcile` and `syncReplicas` in
//! `machineset_controller.go`.

use std::ops::ControlFlow;

use super::preflight::{self, PreflightFailure};
use crate::analysis::{Code, Finding};
use crate::rules::controllers::interface::{AssessedMachines, Pass, ReconcileStop, stop_if};
use crate::rules::controllers::machine::{deletion, in_place, startup};
use crate::rules::coverage::members;
use crate::rules::shared::stops;
use crate::schema::conditions;
use crate::words;

pub fn run(pass: Pass, assessed: AssessedMachines) -> ControlFlow<ReconcileStop> {
    let Pass { cx, group, .. } = pass;
    stop_if(stops::owner_deleting(pass, assessed))?;
    if needs_machine(pass, assessed) {
        stop_if(stops::missing_template(pass))?;
    }
    stop_if(preflight_blocker(pass, assessed))?;
    stop_if(assessed.remediation_blocker.cloned())?;
    // A MachineSet starts and deletes Machines in parallel, so only one that is stuck counts here.
    stop_if(startup::blocker(cx, group))?;
    stop_if(new_machine_not_ready(pass, assessed))?;
    stop_if(deletion::blocker(cx, group))?;
    stop_if(in_place::first_stop(cx, group))
}

/// Whether the group has to make a Machine before its work is done.
fn needs_machine(pass: Pass, assessed: AssessedMachines) -> bool {
    let Pass { cx, group, .. } = pass;
    let desired = group.desired_replicas().unwrap_or(0);
    if group.assumed().is_some() {
        return group.size() - assessed.count_to_replace() < desired;
    }
    let mut staying = 0;
    for (machine, analysis) in assessed.machines() {
        if !machine.is_deleting() && !analysis.judgement.needs_replacement() {
            staying += 1;
        }
    }
    staying < desired && !members::lacks_machines(cx, group)
}

/// Returns the preflight check that keeps the MachineSet from making its next Machine.
pub fn preflight_failure(pass: Pass, assessed: AssessedMachines) -> Option<PreflightFailure> {
    let group = pass.group;
    // Once the group has as many Machines as its surge allows, it waits for those and not for a
    // check.
    let has_room = group.size() < group.desired_replicas()? + group.surge().max(1);
    if !has_room || !needs_machine(pass, assessed) {
        return None;
    }
    preflight::failure(pass)
}

fn preflight_blocker(pass: Pass, assessed: AssessedMachines) -> Option<Finding> {
    let Pass { group, owner, .. } = pass;
    let failure = preflight_failure(pass, assessed)?;
    if failure.passes_in_time {
        return None;
    }
    let present = group.size();
    let desired = group.desired_replicas()?;
    let state = if present < desired {
        let machines = words::count(desired, "Machine");
        format!("has {present} of {machines} and cannot add one")
    } else {
        "cannot replace its Machines".to_owned()
    };
    let message = format!("{} {state}: {}.", group.reference, failure.why);
    let finding = Finding::of_group(Code::Preflight, group, message)
        .keyed(failure.check)
        .with_values(failure.versions)
        .extent(desired.saturating_sub(present));
    let since = preflight::reported_failure(group).and_then(|condition| condition.since);
    Some(finding.advising_edit_of(&owner.meta).since(since).next(failure.next))
}

/// A new Machine that has a Node but is not ready blocks a rollout just as one without a Node does.
fn new_machine_not_ready(pass: Pass, assessed: AssessedMachines) -> Option<Finding> {
    if !assessed.is_rolling() {
        return None;
    }
    for (machine, analysis) in assessed.machines() {
        if analysis.is_outdated() || machine.is_deleting() || !machine.has_node() {
            continue;
        }
        let since = machine.status.condition(conditions::READY).and_then(|ready| ready.since);
        if !machine.is_ready() && pass.cx.is_overdue(since) {
            return Some(startup::not_ready(pass.cx, pass.group, machine));
        }
    }
    None
}
