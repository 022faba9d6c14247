//! Reports the Machines that had a Node and have long not been ready, whether or not a health check
//! covers them.

use super::unreachable;
use crate::analysis::{
    Code, Finding, HealthState, MachineAnalysis, RemediationHold, Remedy, Subject,
};
use crate::model::{Condition, Group, Machine};
use crate::rules::context::Context;
use crate::rules::controllers::interface::AssessedMachines;
use crate::rules::failing::{cause_in, specific_condition};
use crate::rules::shared::inspection;
use crate::schema::conditions::{self, reason};
use crate::words;

struct UnreadyMachine<'a> {
    machine: &'a Machine,
    analysis: &'a MachineAnalysis,
    condition: &'a Condition,
}

/// Leaves out the Machines that `blocker` or a health check's own finding names.
pub fn finding(
    cx: Context,
    assessed: AssessedMachines,
    blocker: Option<&Finding>,
) -> Option<Finding> {
    let unready = unready_machines(cx, assessed, blocker);
    let &UnreadyMachine { machine: first, analysis, condition } = unready.first()?;
    let group = assessed.group;
    let lasting = cx.lasting(condition.since);
    let names = words::list(unready.iter().map(|unready| unready.machine.name()));
    if condition.reason == reason::CONNECTION_DOWN {
        let message = format!(
            "The controllers have not reached the workload cluster{lasting}, so the state of \
             {names} is not known: {}.",
            condition.text()
        );
        let probe = cx.in_workload_cluster(&["get", "--raw=/readyz"]);
        return Some(about_machines(group, &unready, message).next(probe));
    }

    let state = match unready.len() {
        1 => format!("{names} has not been ready{lasting}"),
        _ => format!("{names} are not ready, the first{lasting}"),
    };
    let outlook = outlook(analysis, unready.len());
    let mut condition = condition.clone();
    // `Ready` only sums up, so the cause is on another object or in another condition.
    if condition.name == conditions::READY {
        for object in first.provider_objects() {
            let Some(cause) = cause_in(object) else { continue };
            let object = object.reference();
            let message = format!("{state}: {object} reports \"{cause}\".{outlook}");
            let finding = about_machines(group, &unready, message).quoting(&cause);
            return Some(finding.next(cx.describe(&object)));
        }
        condition = specific_condition(first).unwrap_or(condition);
    }
    let message = format!("{state}: {condition}.{outlook}");
    let finding = about_machines(group, &unready, message).quoting(&condition.text());
    Some(inspection::point_to_machine(cx, first, finding))
}

/// The Machine that has been unready for longest comes first.
fn unready_machines<'a>(
    cx: Context,
    assessed: AssessedMachines<'a>,
    blocker: Option<&Finding>,
) -> Vec<UnreadyMachine<'a>> {
    let is_unreachable = unreachable::failed_probe(cx).is_some();
    let mut unready = Vec::new();
    for (machine, analysis) in assessed.machines() {
        if is_reported_elsewhere(machine, analysis, blocker) {
            continue;
        }
        let Some(condition) = lasting_trouble(cx, machine) else { continue };
        // An unreachable workload cluster has a finding of its own.
        if is_unreachable && condition.reason == reason::CONNECTION_DOWN {
            continue;
        }
        unready.push(UnreadyMachine { machine, analysis, condition });
    }
    unready.sort_by_key(|unready| (unready.condition.since, unready.machine.name()));
    unready
}

/// `unready` is not empty.
fn about_machines(group: &Group, unready: &[UnreadyMachine], message: String) -> Finding {
    let UnreadyMachine { machine: first, condition, .. } = unready[0];
    Finding::of_machines(
        Code::NotReady,
        group,
        unready.iter().map(|unready| unready.machine),
        message,
    )
    .about(&first.reference())
    .with_values((&condition.name, &condition.reason))
    .extent(unready.len())
    .since(condition.since)
}

fn is_reported_elsewhere(
    machine: &Machine,
    analysis: &MachineAnalysis,
    blocker: Option<&Finding>,
) -> bool {
    if let Some(Remedy::ReplacedBy(_) | Remedy::Held(RemediationHold::ShortCircuit(..))) =
        analysis.remedy
    {
        return true;
    }
    let Some(blocker) = blocker else { return false };
    blocker.code == Code::ConnectionDown
        || matches!(&blocker.subject, Subject::Machine { name, .. } if name == machine.name())
}

fn lasting_trouble<'a>(cx: Context, machine: &'a Machine) -> Option<&'a Condition> {
    if !machine.has_node() || machine.is_deleting() {
        return None;
    }
    // Up to Cluster API 1.8, a Machine's `Ready` leaves its Node out.
    for name in [conditions::NODE_READY, conditions::NODE_HEALTHY, conditions::READY] {
        if let Some(condition) = machine.fresh_condition(name)
            && !condition.is_true()
            && cx.is_overdue(condition.since)
        {
            return Some(condition);
        }
    }
    None
}

/// `analysis` is that of the first of the `unready` Machines, and the others may fare differently.
fn outlook(analysis: &MachineAnalysis, unready: usize) -> String {
    match (&analysis.remedy, analysis.health.state) {
        (Some(Remedy::Held(hold)), _) => {
            format!(" {} is not remediated: {hold}.", words::agree(unready, "It", "The first"))
        }
        (_, HealthState::Unchecked) => {
            format!(" No health check covers {}.", words::agree(unready, "it", "the first"))
        }
        _ => String::new(),
    }
}
