//! Explains why an owner does not delete an unhealthy Machine.

use crate::analysis::{Code, Finding, Key, RemediationHold};
use crate::model::{Group, Machine, Owner};
use crate::rules::context::Context;
use crate::rules::controllers::interface::UnhealthyMachine;
use crate::schema::conditions;

/// A paused controller deletes nothing, even a Machine that was marked before. Upstream:
/// `EnsurePausedCondition`.
pub fn pause(cx: Context, owner: &Owner) -> Option<RemediationHold> {
    if cx.cluster.is_paused() {
        return Some(RemediationHold::OwnerPaused(cx.cluster.reference()));
    }
    if owner.is_annotated_as_paused() {
        return Some(RemediationHold::OwnerPaused(owner.reference()));
    }
    None
}

/// Finds the first Machine whose hold will not pass by waiting. The caller adds the next step to
/// the finding.
pub fn blocker<'a>(
    group: &Group,
    decisions: &'a [(UnhealthyMachine, Option<RemediationHold>)],
) -> Option<(&'a Machine, &'a RemediationHold, Finding)> {
    for (unhealthy, hold) in decisions {
        if let Some(hold) = hold
            && hold.is_stuck()
        {
            return Some((unhealthy.machine, hold, finding(group, unhealthy, hold)));
        }
    }
    None
}

fn finding(
    group: &Group,
    UnhealthyMachine { machine, health }: &UnhealthyMachine,
    hold: &RemediationHold,
) -> Finding {
    let symptom = match &health.symptom {
        Some(symptom) => format!(" ({symptom})"),
        None => String::new(),
    };
    let message = format!("{} is unhealthy{symptom}, and is not replaced: {hold}.", machine.name());
    let marked = machine.status.condition(conditions::OWNER_REMEDIATED);
    let since = marked.and_then(|condition| condition.since).or(health.deadline);
    Finding::of_machine(Code::RemediationBlocked, group, machine, message)
        .keyed(Key::of_variant(hold))
        .since(since)
}
