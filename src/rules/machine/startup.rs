//! A Machine that does not come up, followed down to the object that knows why. Upstream: `reconcileBootstrap` and
//! `reconcileInfrastructure` in `machine_controller_phases.go`, then `reconcileNode` in `machine_controller_noderef.go`.

use crate::analysis::{Code, Finding};
use crate::model::{Condition, Group, Machine, ProviderObject, Status};
use crate::rules::context::Context;
use crate::rules::controller::Stop;
use crate::schema::conditions;
use crate::schema::references::Reference;

/// The conditions in which a Machine copies those of its bootstrap config and its infrastructure machine.
const MIRRORED: [&str; 3] =
    [conditions::BOOTSTRAP_CONFIG_READY, conditions::BOOTSTRAP_READY, conditions::INFRASTRUCTURE_READY];

/// What an object says of its own trouble.
pub struct FailureReport {
    /// None for the Machine itself.
    pub below: Option<Reference>,
    pub text: String,
}

/// `Busy` if a Machine is starting and none is stuck.
pub fn first_stop(cx: Context, group: &Group) -> Option<Stop> {
    starting(group).next()?;
    Some(blocker(cx, group).map_or(Stop::Busy, Stop::from))
}

/// For the first Machine that has failed, or else the oldest that is overdue.
pub fn blocker(cx: Context, group: &Group) -> Option<Finding> {
    let failed = starting(group).find(|machine| failure(machine).is_some());
    let late = || starting(group).filter(|machine| is_late(cx, machine)).min_by_key(|machine| machine.seniority());
    failed.or_else(late).map(|machine| not_ready(cx, group, machine))
}

fn starting(group: &Group) -> impl Iterator<Item = &Machine> {
    group.machines.iter().filter(|it| !it.status.has_node && !it.is_deleting() && it.fault.is_none())
}

pub fn is_late(cx: Context, machine: &Machine) -> bool {
    cx.is_overdue(machine.meta.created) && !machine.is_unreported()
}

pub fn not_ready(cx: Context, group: &Group, machine: &Machine) -> Finding {
    let (state, since) = match machine.status.condition(conditions::READY) {
        Some(ready) if machine.status.has_node => ("has not been ready", ready.since),
        _ => ("has had no Node", machine.meta.created),
    };
    let root = failure(machine).or_else(|| first_step_not_done(machine));
    let cause = match &root {
        Some(FailureReport { below: Some(object), text }) => format!(": {object} reports \"{text}\""),
        Some(FailureReport { below: None, text }) => format!(": {text}"),
        None => String::new(),
    };
    let says = format!("{} {state}{}{cause}.", machine.name(), cx.lasting(since));
    let (below, text) = root.map(|root| (root.below, root.text)).unwrap_or_default();
    let next = cx.describe(&below.clone().unwrap_or(machine.reference()));
    let finding = Finding::of_machine(Code::MachineNotReady, group, machine, says).keyed(machine.status.has_node);
    finding.showing(text.replace(machine.name(), "")).since(since).below(below).next(next)
}

/// A failure that the Machine or one of its objects reports. The object's own words come first.
pub fn failure(machine: &Machine) -> Option<FailureReport> {
    for object in machine.provider_objects() {
        if let Some(text) = failure_in(&object.status(), |_| true) {
            return Some(FailureReport { below: Some(object.reference()), text });
        }
    }
    let text = failure_in(&machine.status, |condition| MIRRORED.contains(&condition.name.as_str()))?;
    Some(FailureReport { below: None, text })
}

fn failure_in(status: &Status, counts: impl Fn(&Condition) -> bool) -> Option<String> {
    let failed = status.all_conditions().filter(|condition| condition.tells_of_failure() && counts(condition));
    // A summary only repeats the condition that it summarises.
    status.failure.clone().or(failed.min_by_key(|condition| condition.name == conditions::READY).map(Condition::text))
}

fn first_step_not_done(machine: &Machine) -> Option<FailureReport> {
    if let Some(report) = machine.provider_objects().find_map(providers_step_not_done) {
        return Some(report);
    }
    let steps = MIRRORED.into_iter().chain([conditions::NODE_HEALTHY, conditions::READY]);
    let step = steps.filter_map(|name| machine.status.condition(name)).find(|condition| !condition.is_true())?;
    Some(FailureReport { below: None, text: step.to_string() })
}

fn providers_step_not_done(object: &ProviderObject) -> Option<FailureReport> {
    const NO_STEPS: [&str; 3] = [conditions::READY, conditions::PAUSED, conditions::DELETING];
    let status = object.status();
    let ready = status.condition(conditions::READY).filter(|ready| !ready.is_true())?;
    let is_open_step =
        |it: &&Condition| it.is_false() && !it.message.is_empty() && !NO_STEPS.contains(&it.name.as_str());
    let step = status.all_conditions().find(is_open_step).unwrap_or(ready);
    Some(FailureReport { below: Some(object.reference()), text: step.text() })
}
