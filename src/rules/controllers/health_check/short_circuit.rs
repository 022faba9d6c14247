//! A health check stops remediating when too many of its Machines are not healthy. Upstream:
//! `isAllowedRemediation` in `machinehealthcheck_controller.go`.

use super::state;
use crate::analysis::{CheckAnalysis, Code, Finding, Health, HealthState, Limit, Remark, Subject};
use crate::model::{HealthCheck, Machine};
use crate::rules::context::Context;
use crate::rules::shared::inspection;
use crate::schema::{conditions, kinds};
use crate::words;

pub fn count(cx: Context, check: &HealthCheck, targets: &[(&Machine, Health)]) -> CheckAnalysis {
    let unknown = targets
        .iter()
        .filter(|(it, health)| health.state == HealthState::Unknown && !it.is_deleting())
        .count();
    let healthy =
        targets.iter().filter(|(it, health)| state::counts_as_healthy(cx, it, health)).count();
    let not_healthy = targets.len() - unknown - healthy;

    let limit = limit(check);
    let [at_best, at_worst] =
        [not_healthy, not_healthy + unknown].map(|it| limit.allows(targets.len()).contains(&it));
    let sees_machines = !targets.is_empty() || cx.cluster.gap(&kinds::MACHINE).is_none();
    let is_remediation_allowed = match at_best == at_worst && sees_machines {
        true => Some(at_best),
        false => check
            .fresh_condition(conditions::REMEDIATION_ALLOWED)
            .map(|condition| condition.is_true()),
    };
    CheckAnalysis {
        name: check.name().to_owned(),
        targets: targets.len(),
        not_healthy,
        limit,
        is_remediation_allowed,
    }
}

/// Upstream: `getUnhealthyRange` and `getMaxUnhealthy`.
fn limit(check: &HealthCheck) -> Limit {
    let trigger = &check.spec.remediation.trigger_if;
    let range = trigger.range.as_ref().and_then(|range| {
        let (min, max) = range.trim_matches(['[', ']']).split_once('-')?;
        Some(Limit::Range(min.parse().ok()?, max.parse().ok()?))
    });
    range.or(trigger.at_most.clone().map(Limit::AtMost)).unwrap_or(Limit::None)
}

pub fn blocker(
    cx: Context,
    check: &HealthCheck,
    count: &CheckAnalysis,
    targets: &[(&Machine, Health)],
) -> Option<Finding> {
    let unhealthy: Vec<_> = targets
        .iter()
        .filter(|(machine, health)| {
            health.state == HealthState::Unhealthy && !machine.is_deleting()
        })
        .collect();
    if unhealthy.is_empty() || count.is_remediation_allowed != Some(false) {
        return None;
    }
    let object = check.reference();
    let names = words::list(unhealthy.iter().map(|(machine, _)| machine.name()));
    let says = format!("{object} does not remediate {names}: {count}.");
    let reported = check
        .fresh_condition(conditions::REMEDIATION_ALLOWED)
        .filter(|it| it.is_false())
        .and_then(|it| it.since);
    let since = reported.or(unhealthy.iter().filter_map(|(_, health)| health.deadline).min());
    let finding = Finding::new(Code::RemediationShortCircuit, Subject::Cluster, says)
        .about(&object)
        .showing(&count.limit);
    let finding = finding.extent(unhealthy.len()).since(since);
    if count.not_healthy == 1 || count.not_healthy < *count.limit.allows(count.targets).start() {
        let advice = Remark::Consequence("The limit stands in the way, so change it.".to_owned());
        return Some(
            finding.remarking(advice).advising_edit_of(&check.meta).next(cx.edit(&object)),
        );
    }
    let advice =
        "Find the common cause first: a higher limit would have them replaced whatever it is.";
    Some(inspection::look_into(
        cx,
        unhealthy[0].0,
        finding.remarking(Remark::Consequence(advice.to_owned())),
    ))
}
