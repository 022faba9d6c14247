//! What holds up a MachineSet. Upstream: `Reconcile` and `syncReplicas` in
//! `machineset_controller.go`.

use super::preflight::{self, Failure};
use crate::analysis::{Code, Finding};
use crate::model::Machine;
use crate::rules::controllers::interface::{Assessed, Pass, Stop};
use crate::rules::controllers::machine::{deletion, in_place, startup};
use crate::rules::coverage::members;
use crate::rules::shared::missing_template;
use crate::schema::conditions;

/// Machines start and go side by side here, so one that is moving hides no other.
pub fn first_stop(pass: Pass, assessed: Assessed) -> Option<Stop> {
    let Pass { cx, group, .. } = pass;
    let blocker = (missing_template(pass, assessed))
        .or_else(|| failed_preflight(pass, assessed))
        .or_else(|| assessed.remediation_blocker.cloned())
        .or_else(|| startup::blocker(cx, group))
        .or_else(|| unavailable(pass, assessed))
        .or_else(|| deletion::blocker(cx, group));
    blocker.map(Stop::from).or_else(|| in_place::first_stop(cx, group))
}

/// Whether the group has to make a Machine before its work is done.
fn needs_machine(Pass { cx, group, .. }: Pass, assessed: Assessed) -> bool {
    if group.assumed().is_some() {
        return group.size() - assessed.waiting_count() < group.desired_replicas().unwrap_or(0);
    }
    let staying = assessed
        .machines()
        .filter(|(it, analysis)| !it.is_deleting() && !analysis.judgement.needs_replacement())
        .count();
    staying < group.desired_replicas().unwrap_or(0) && !members::lacks_machines(cx, group)
}

fn missing_template(pass: Pass, assessed: Assessed) -> Option<Finding> {
    if needs_machine(pass, assessed) { missing_template::blocker(pass) } else { None }
}

pub(super) fn due_preflight_failure(pass: Pass, assessed: Assessed) -> Option<Failure> {
    let group = pass.group;
    // Having made as many Machines as it may at once, it waits for them and not for a check.
    let has_room = group.size() < group.desired_replicas()? + group.surge().max(1);
    if has_room && needs_machine(pass, assessed) { preflight::failure(pass) } else { None }
}

fn failed_preflight(pass: Pass, assessed: Assessed) -> Option<Finding> {
    let Pass { group, owner, .. } = pass;
    let failure =
        due_preflight_failure(pass, assessed).filter(|failure| !failure.passes_in_time)?;
    let (present, desired) = (group.size(), group.desired_replicas()?);
    let state = match present < desired {
        true => format!("has {present} of {desired} Machines and cannot add one"),
        false => "cannot replace its Machines".to_owned(),
    };
    let finding = Finding::of_group(
        Code::Preflight,
        group,
        format!("{} {state}: {}.", group.reference, failure.why),
    );
    let finding = finding
        .keyed(failure.check)
        .showing(failure.versions)
        .extent(desired.saturating_sub(present));
    let since = preflight::reported_failure(group).and_then(|condition| condition.since);
    Some(finding.advising_edit_of(&owner.meta).since(since).next(failure.next))
}

/// A new Machine that has a Node and is not ready uses up a rollout's budget as one without does.
fn unavailable(Pass { cx, group, .. }: Pass, assessed: Assessed) -> Option<Finding> {
    if !assessed.is_rolling() {
        return None;
    }
    let is_long_unready = |machine: &Machine| {
        let since = machine.status.condition(conditions::READY).and_then(|ready| ready.since);
        machine.has_node() && !machine.is_deleting() && !machine.is_ready() && cx.is_overdue(since)
    };
    let (machine, _) = assessed
        .machines()
        .find(|(it, analysis)| !analysis.is_outdated() && is_long_unready(it))?;
    Some(startup::not_ready(cx, group, machine))
}
