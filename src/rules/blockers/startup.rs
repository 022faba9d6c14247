//! A Machine that does not come up, followed down to the object that knows why.

use super::{Stop, is_overdue};
use crate::model::{Condition, Machine, ProviderObject, Status};
use crate::report::{Code, Finding};
use crate::rules::Context;
use crate::schema::references::Reference;

/// What an object says of its own trouble.
pub struct FailureReport {
    pub speaker: Reference,
    pub text: String,
}

/// The first of `machines` that is overdue or has failed; `Busy` if any other is starting.
pub fn first<'a>(cx: Context, machines: impl IntoIterator<Item = &'a Machine>) -> Option<Stop> {
    let is_starting =
        |machine: &&Machine| !machine.status.has_node && !machine.is_deleting() && machine.fault.is_none();
    let starting: Vec<&Machine> = machines.into_iter().filter(is_starting).collect();
    let late = || starting.iter().filter(|machine| is_late(cx, machine)).min_by_key(|machine| machine.seniority());
    let blocked = starting.iter().find(|machine| failure(machine).is_some()).or_else(late);
    blocked.map(|machine| not_ready(cx, machine).into()).or((!starting.is_empty()).then_some(Stop::Busy))
}

pub fn is_late(cx: Context, machine: &Machine) -> bool {
    is_overdue(cx, machine.meta.created) && !machine.is_unreported()
}

pub fn not_ready(cx: Context, machine: &Machine) -> Finding {
    let object = machine.object.reference();
    let (state, since) = match machine.status.condition("Ready").filter(|_| machine.status.has_node) {
        Some(ready) => ("has not been ready", ready.since),
        None => ("has had no Node", machine.meta.created),
    };
    let root = failure(machine).or_else(|| hold_up(machine));
    let cause = root.as_ref().map(|word| match word.speaker == object {
        true => format!(": {}", word.text),
        false => format!(": {} reports \"{}\"", word.speaker, word.text),
    });
    let message = format!("{} {state}{}{}.", machine.name(), cx.lasting(since), cause.unwrap_or_default());
    let root = root.map(|word| word.speaker).filter(|speaker| *speaker != object);
    let finding = Finding::new(Code::MachineNotReady, message).about(&object).since(since);
    Finding {
        chain: root.iter().map(Into::into).collect(),
        ..finding.next(cx.describe(root.as_ref().unwrap_or(&object)))
    }
}

fn parts(machine: &Machine) -> impl Iterator<Item = &ProviderObject> {
    machine.config.found().into_iter().chain(machine.infrastructure.found())
}

/// A failure that the Machine or one of its parts reports. The part's own words come first.
pub fn failure(machine: &Machine) -> Option<FailureReport> {
    let of = |status: &Status, names: Option<&[&str]>| {
        let conditions = status.conditions.iter().chain(&status.legacy_conditions);
        let failed = conditions
            .filter(|it| it.tells_of_failure() && names.is_none_or(|names| names.contains(&it.name.as_str())));
        // A summary only repeats the condition that it summarises.
        status.failure.clone().or(failed.min_by_key(|condition| condition.name == "Ready").map(Condition::text))
    };
    let own = || of(&machine.status, Some(&["InfrastructureReady", "BootstrapConfigReady", "BootstrapReady"]));
    let of_provider_object = |part: &ProviderObject| {
        Some(FailureReport { text: of(&part.status(), None)?, speaker: part.object.reference() })
    };
    parts(machine)
        .find_map(of_provider_object)
        .or_else(|| Some(FailureReport { text: own()?, speaker: machine.object.reference() }))
}

/// The first step of its start that is not done.
fn hold_up(machine: &Machine) -> Option<FailureReport> {
    let of_provider_object = |part: &ProviderObject| {
        let status = part.status();
        let mut conditions = status.conditions.iter().chain(&status.legacy_conditions);
        let is_step = |it: &&Condition| {
            it.is_false() && !it.message.is_empty() && !["Ready", "Paused", "Deleting"].contains(&it.name.as_str())
        };
        let ready = status.condition("Ready").filter(|ready| !ready.is_true())?;
        Some(FailureReport { speaker: part.object.reference(), text: conditions.find(is_step).unwrap_or(ready).text() })
    };
    let steps = ["BootstrapConfigReady", "BootstrapReady", "InfrastructureReady", "NodeHealthy", "Ready"];
    let own = steps.iter().filter_map(|name| machine.status.condition(name)).find(|condition| !condition.is_true());
    parts(machine)
        .find_map(of_provider_object)
        .or(own.map(|own| FailureReport { speaker: machine.object.reference(), text: own.to_string() }))
}
