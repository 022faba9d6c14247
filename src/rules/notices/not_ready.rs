//! Machines that had a Node and have long not been ready, whether or not a health check covers
//! them.

use super::unreachable;
use crate::analysis::{Code, Finding, HealthState, Hold, MachineAnalysis, Remedy, Subject};
use crate::model::{Condition, Machine};
use crate::rules::context::Context;
use crate::rules::controllers::interface::Assessed;
use crate::rules::failing::{cause_in, specific_condition};
use crate::rules::shared::inspection;
use crate::schema::conditions::{self, reason};
use crate::words;

/// Those that `blocker` or a health check's own finding names are left out.
pub fn finding(cx: Context, assessed: Assessed, blocker: Option<&Finding>) -> Option<Finding> {
    let open =
        assessed.machines().filter(|(machine, analysis)| !is_told(machine, analysis, blocker));
    let mut failing: Vec<_> =
        open.filter_map(|(it, analysis)| Some((it, analysis, lasting_trouble(cx, it)?))).collect();
    if unreachable::failed_probe(cx).is_some() {
        failing.retain(|(.., condition)| condition.reason != reason::CONNECTION_DOWN);
    }
    failing.sort_by_key(|(machine, _, condition)| (condition.since, machine.name()));
    let (first, analysis, condition) = *failing.first()?;

    let (group, lasting) = (assessed.group, cx.lasting(condition.since));
    let names = words::list(failing.iter().map(|(machine, ..)| machine.name()));
    let finding = |says: String| {
        let machines = failing.iter().map(|(machine, ..)| *machine);
        let finding =
            Finding::of_machines(Code::NotReady, group, machines, says).about(&first.reference());
        finding
            .showing((&condition.name, &condition.reason))
            .extent(failing.len())
            .since(condition.since)
    };
    if condition.reason == reason::CONNECTION_DOWN {
        let says = format!(
            "The controllers have not reached the workload cluster{lasting}, so the state of {names} is not known: {}.",
            condition.text()
        );
        return Some(finding(says).next(cx.in_workload_cluster(&["get", "--raw=/readyz"])));
    }
    let state = match failing.len() {
        1 => format!("{names} has not been ready{lasting}"),
        _ => format!("{names} are not ready, the first{lasting}"),
    };
    let outlook = outlook(analysis);
    let mut condition = condition.clone();
    if condition.name == conditions::READY {
        for object in first.provider_objects() {
            let Some(cause) = cause_in(object) else { continue };
            let object = object.reference();
            let says = format!("{state}: {object} reports \"{cause}\".{outlook}");
            return Some(finding(says).quoting(&cause).next(cx.describe(&object)));
        }
        condition = specific_condition(first).unwrap_or(condition);
    }
    let says = format!("{state}: {condition}.{outlook}");
    Some(inspection::look_into(cx, first, finding(says).quoting(&condition.text())))
}

fn is_told(machine: &Machine, analysis: &MachineAnalysis, blocker: Option<&Finding>) -> bool {
    let is_subject = |it: &Finding| matches!(&it.subject, Subject::Machine { name, .. } if name == machine.name());
    blocker.is_some_and(|blocker| is_subject(blocker) || blocker.code == Code::ConnectionDown)
        || matches!(
            analysis.remedy,
            Some(Remedy::ReplacedBy(_) | Remedy::Held(Hold::ShortCircuit(..)))
        )
}

/// Up to 1.8 a Machine's `Ready` leaves its Node out.
fn lasting_trouble<'a>(cx: Context, machine: &'a Machine) -> Option<&'a Condition> {
    if !machine.has_node() || machine.is_deleting() {
        return None;
    }
    let signs = [conditions::NODE_READY, conditions::NODE_HEALTHY, conditions::READY];
    signs
        .into_iter()
        .filter_map(|name| machine.fresh_condition(name))
        .find(|it| !it.is_true() && cx.is_overdue(it.since))
}

fn outlook(analysis: &MachineAnalysis) -> String {
    match (&analysis.remedy, analysis.health.state) {
        (Some(Remedy::Held(hold)), _) => format!(" It is not remediated: {hold}."),
        (_, HealthState::Unchecked) => " No health check covers it.".to_owned(),
        _ => String::new(),
    }
}
