//! What a health check wrote on a Machine. Most Node conditions are not mirrored, so this is the
//! only sign of them.

use jiff::SignedDuration;

use crate::analysis::{Health, HealthState, Symptom};
use crate::model::{Condition, HealthCheck, Machine};
use crate::rules::context::Context;
use crate::schema::conditions::{self, reason};

/// The Machine itself shows the grounds for these reasons, so each check's own result is recomputed
/// instead.
const RECOMPUTED_REASONS: [&str; 5] = [
    reason::HAS_REMEDIATE_ANNOTATION,
    reason::HAS_REMEDIATE_MACHINE_ANNOTATION,
    reason::MACHINE_HAS_FAILURE,
    reason::NODE_STARTUP_TIMEOUT,
    reason::UNHEALTHY_MACHINE,
];

/// Returns the failure that any check has written on the Machine.
pub fn failure(cx: Context, machine: &Machine) -> Option<Health> {
    failed_condition(cx, machine).map(unhealthy)
}

/// All checks write the same condition and none reads it, so a failure counts for `check` only if
/// its own rules give that failure too.
pub fn failure_under(cx: Context, check: &HealthCheck, machine: &Machine) -> Option<Health> {
    let condition = failed_condition(cx, machine)?;
    let failures = condition.failed_node_conditions();
    if failures.is_empty() {
        if RECOMPUTED_REASONS.contains(&condition.reason.as_str()) {
            return None;
        }
        return Some(unhealthy(condition));
    }
    let age = cx.elapsed(condition.since).unwrap_or(SignedDuration::ZERO);
    let mirrors_ready = machine.status.condition(conditions::NODE_READY).is_some_and(mirrors_node);
    for rule in &check.spec.checks.unhealthy_node_conditions {
        // A rule on the Node's `Ready` is recomputed from the Machine's copy of that condition.
        if rule.name == conditions::READY && mirrors_ready {
            continue;
        }
        for failure in &failures {
            if failure.name == rule.name
                && failure.status == rule.status
                && rule.timeout() <= failure.timeout.saturating_add(age)
            {
                return Some(unhealthy(condition));
            }
        }
    }
    None
}

/// Whether a Machine's `NodeReady` copies its Node's `Ready`.
pub fn mirrors_node(node_ready: &Condition) -> bool {
    [reason::NODE_READY, reason::NODE_NOT_READY, reason::NODE_READY_UNKNOWN]
        .contains(&node_ready.reason.as_str())
}

fn failed_condition<'a>(cx: Context, machine: &'a Machine) -> Option<&'a Condition> {
    let condition =
        machine.status.condition_for_release(conditions::HEALTH_CHECK_SUCCEEDED, cx.core_release());
    condition.filter(|condition| condition.is_false())
}

fn unhealthy(condition: &Condition) -> Health {
    Health::new(HealthState::Unhealthy, Symptom::Reported(condition.text()))
}
