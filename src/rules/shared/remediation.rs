//! An unhealthy Machine that its owner will not delete.

use crate::analysis::{Code, Finding, Hold, Key};
use crate::model::{Group, Machine, Owner};
use crate::rules::context::Context;
use crate::rules::controllers::interface::Unhealthy;
use crate::schema::conditions;

/// A paused controller deletes nothing, even a Machine that was marked before. Upstream:
/// `EnsurePausedCondition`.
pub fn pause(cx: Context, owner: &Owner) -> Option<Hold> {
    if cx.cluster.is_paused() {
        return Some(Hold::OwnerPaused(cx.cluster.reference()));
    }
    owner.is_annotated_as_paused().then(|| Hold::OwnerPaused(owner.reference()))
}

/// The first Machine whose hold will not pass by waiting, and a finding on it that has no next step
/// yet.
pub fn blocker<'a>(
    group: &Group,
    decisions: &'a [(Unhealthy, Option<Hold>)],
) -> Option<(&'a Machine, &'a Hold, Finding)> {
    let (Unhealthy { machine, health }, hold) =
        decisions.iter().find_map(|(unhealthy, hold)| {
            Some((unhealthy, hold.as_ref().filter(|it| it.is_stuck())?))
        })?;
    let symptom =
        health.symptom.as_ref().map(|symptom| format!(" ({symptom})")).unwrap_or_default();
    let says = format!("{} is unhealthy{symptom}, and is not replaced: {hold}.", machine.name());
    let since = machine
        .status
        .condition(conditions::OWNER_REMEDIATED)
        .and_then(|it| it.since)
        .or(health.deadline);
    let finding = Finding::of_machine(Code::RemediationBlocked, group, machine, says)
        .keyed(Key::of_variant(hold));
    Some((machine, hold, finding.since(since)))
}
