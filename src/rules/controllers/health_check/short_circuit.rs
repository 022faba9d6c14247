//! A health check stops remediating when too many of its Machines are not healthy. Upstream:
//! `isAllowedRemediation` in `machinehealthcheck_controller.go`.

use super::state;
use crate::analysis::{
    Code, Finding, Health, HealthCheckAnalysis, HealthState, Remark, Subject, UnhealthyLimit,
};
use crate::model::{Condition, HealthCheck, Machine};
use crate::rules::context::Context;
use crate::rules::shared::inspection;
use crate::schema::{conditions, kinds};
use crate::words;

/// Counts the check's Machines that are not healthy, and compares that with its limit.
pub fn count(
    cx: Context,
    check: &HealthCheck,
    targets: &[(&Machine, Health)],
) -> HealthCheckAnalysis {
    let mut unknown = 0;
    let mut not_healthy = 0;
    for (machine, health) in targets {
        if health.state == HealthState::Unknown && !machine.is_deleting() {
            unknown += 1;
        } else if !state::counts_as_healthy(cx, machine, health) {
            not_healthy += 1;
        }
    }

    let limit = limit(check);
    let allowed = limit.allows(targets.len());
    let if_unknown_are_healthy = allowed.contains(&not_healthy);
    let if_unknown_are_not = allowed.contains(&(not_healthy + unknown));
    let has_seen_machines = !targets.is_empty() || cx.cluster.gap(&kinds::MACHINE).is_none();
    let is_remediation_allowed =
        if if_unknown_are_healthy == if_unknown_are_not && has_seen_machines {
            Some(if_unknown_are_healthy)
        } else {
            // The objects leave the answer open, so only the check's own condition can give it.
            check.fresh_condition(conditions::REMEDIATION_ALLOWED).map(Condition::is_true)
        };
    HealthCheckAnalysis {
        name: check.name().to_owned(),
        targets: targets.len(),
        not_healthy,
        limit,
        is_remediation_allowed,
    }
}

/// Upstream: `getUnhealthyRange` and `getMaxUnhealthy`.
fn limit(check: &HealthCheck) -> UnhealthyLimit {
    let trigger = &check.spec.remediation.trigger_if;
    if let Some(range) = &trigger.range
        && let Some((min, max)) = range.trim_matches(['[', ']']).split_once('-')
        && let (Ok(min), Ok(max)) = (min.parse(), max.parse())
    {
        return UnhealthyLimit::Range(min, max);
    }
    trigger.at_most.clone().map_or(UnhealthyLimit::None, UnhealthyLimit::AtMost)
}

/// Describes a check whose limit keeps it from remediating an unhealthy Machine.
pub fn blocker(
    cx: Context,
    check: &HealthCheck,
    count: &HealthCheckAnalysis,
    targets: &[(&Machine, Health)],
) -> Option<Finding> {
    if count.is_remediation_allowed != Some(false) {
        return None;
    }
    let mut unhealthy = Vec::new();
    let mut deadlines = Vec::new();
    for (machine, health) in targets {
        if health.state == HealthState::Unhealthy && !machine.is_deleting() {
            unhealthy.push(*machine);
            deadlines.extend(health.deadline);
        }
    }
    let first_unhealthy = *unhealthy.first()?;

    let object = check.reference();
    let names = words::list(unhealthy.iter().map(|machine| machine.name()));
    let message = format!("{object} does not remediate {names}: {count}.");
    let reported_since = match check.fresh_condition(conditions::REMEDIATION_ALLOWED) {
        Some(allowed) if allowed.is_false() => allowed.since,
        _ => None,
    };
    let finding = Finding::new(Code::RemediationShortCircuit, Subject::Cluster, message)
        .about(&object)
        .with_values(&count.limit)
        .extent(unhealthy.len())
        .since(reported_since.or(deadlines.into_iter().min()));
    let is_below_range = count.not_healthy < *count.limit.allows(count.targets).start();
    if count.not_healthy == 1 || is_below_range {
        let advice = Remark::Consequence("Change that limit to let it remediate.".to_owned());
        return Some(
            finding.with_remark(advice).advising_edit_of(&check.meta).next(cx.edit(&object)),
        );
    }
    let advice = "Find the common cause first: with a higher limit they would all be replaced, \
                  even if that does not help.";
    let finding = finding.with_remark(Remark::Consequence(advice.to_owned()));
    Some(inspection::point_to_machine(cx, first_unhealthy, finding))
}
