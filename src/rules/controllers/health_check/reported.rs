//! What a health check wrote on a Machine. Most Node conditions are not mirrored, so this is the
//! only sign of them.

use jiff::SignedDuration;

use crate::analysis::{Health, HealthState, Symptom};
use crate::model::{Condition, ConditionRule, HealthCheck, Machine};
use crate::rules::context::Context;
use crate::schema::conditions::{self, reason};

/// Findings that the Machine itself shows, so each check's own can be worked out.
const RECOMPUTED: [&str; 5] = [
    reason::HAS_REMEDIATE_ANNOTATION,
    reason::HAS_REMEDIATE_MACHINE_ANNOTATION,
    reason::MACHINE_HAS_FAILURE,
    reason::NODE_STARTUP_TIMEOUT,
    reason::UNHEALTHY_MACHINE,
];

/// Whichever check found it.
pub fn failure(cx: Context, machine: &Machine) -> Option<Health> {
    verdict(cx, machine).map(unhealthy)
}

/// All checks write one condition and none reads it, so a finding counts for `check` only if its
/// own rules give it too.
pub fn failure_under(cx: Context, check: &HealthCheck, machine: &Machine) -> Option<Health> {
    let verdict = verdict(cx, machine)?;
    let findings = verdict.failed_node_conditions();
    if findings.is_empty() {
        return (!RECOMPUTED.contains(&verdict.reason.as_str())).then(|| unhealthy(verdict));
    }
    let since_verdict = cx.elapsed(verdict.since).unwrap_or(SignedDuration::ZERO);
    let has_run_out = |rule: &ConditionRule| {
        let mut same =
            findings.iter().filter(|found| found.name == rule.name && found.status == rule.status);
        same.any(|found| rule.timeout() <= found.timeout.saturating_add(since_verdict))
    };
    let is_mirrored = |rule: &ConditionRule| {
        rule.name == conditions::READY
            && machine.status.condition(conditions::NODE_READY).is_some_and(mirrors_node)
    };
    let mut rules = check.spec.checks.unhealthy_node_conditions.iter();
    rules.any(|rule| !is_mirrored(rule) && has_run_out(rule)).then(|| unhealthy(verdict))
}

/// Whether a Machine's `NodeReady` copies its Node's `Ready`.
pub fn mirrors_node(node_ready: &Condition) -> bool {
    [reason::NODE_READY, reason::NODE_NOT_READY, reason::NODE_READY_UNKNOWN]
        .contains(&node_ready.reason.as_str())
}

fn verdict<'a>(cx: Context, machine: &'a Machine) -> Option<&'a Condition> {
    machine
        .status
        .deciding(conditions::HEALTH_CHECK_SUCCEEDED, cx.core_release())
        .filter(|it| it.is_false())
}

fn unhealthy(verdict: &Condition) -> Health {
    Health::new(HealthState::Unhealthy, Symptom::Reported(verdict.text()))
}
