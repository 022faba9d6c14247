//! A health check stops remediating when too many of its Machines are not healthy.

use crate::model::{HealthCheck, Machine};
use crate::report::{self, Code, Finding, Health, HealthState};
use crate::rules::{Context, commands};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::words;

pub fn evaluate(cx: Context, check: &HealthCheck, targets: &[(&Machine, Health)]) -> report::HealthCheck {
    let total = targets.len();
    let is_open =
        |(machine, health): &&(&Machine, Health)| health.state == HealthState::Unknown && !machine.is_deleting();
    let is_healthy =
        |(machine, health): &&(&Machine, Health)| health.state == HealthState::Healthy && !machine.is_deleting();
    let open = targets.iter().filter(is_open).count();
    let not_healthy = total - open - targets.iter().filter(is_healthy).count();

    let (allowed, limit) = limit(check, total);
    let outcomes = [not_healthy, not_healthy + open].map(|count| allowed.contains(&count));
    let is_counted = outcomes[0] == outcomes[1] && cx.cluster.gap(&kinds::MACHINE).is_none_or(|_| total > 0);
    let reported = check.fresh_condition("RemediationAllowed").map(|condition| condition.is_true());
    let never = if *allowed.end() == 0 && total > 0 { ", so nothing is ever remediated" } else { "" };
    report::HealthCheck {
        name: check.name().to_owned(),
        targets: total,
        not_healthy,
        remediation_allowed: if is_counted { Some(outcomes[0]) } else { reported },
        message: format!("{not_healthy} of {} not healthy; {limit}{never}", words::count(total, "Machine")),
    }
}

/// How many may be not healthy, and the arithmetic in words.
fn limit(check: &HealthCheck, total: usize) -> (std::ops::RangeInclusive<usize>, String) {
    let trigger = &check.spec.remediation.trigger_if;
    let range = trigger.range.as_ref().and_then(|range| {
        let (min, max) = range.trim_matches(['[', ']']).split_once('-')?;
        Some((min.parse().ok()?, max.parse().ok()?))
    });
    match (range, &trigger.at_most) {
        (Some((min, max)), _) => (min..=max, format!("it remediates while that is from {min} to {max}")),
        (None, None) => (0..=total, "it has no limit".to_owned()),
        (None, Some(amount)) => {
            let most = amount.rounded_down(total);
            let arithmetic = match amount.percent() {
                Some(percent) if (percent as usize * total).is_multiple_of(100) => {
                    format!("the limit is {amount} of {total}, which is {most}")
                }
                Some(_) => format!("the limit of {amount} of {total} rounds down to {most}"),
                None => format!("the limit is {most}"),
            };
            (0..=most, arithmetic)
        }
    }
}

pub fn blocker(
    cx: Context,
    check: &HealthCheck,
    circuit: &report::HealthCheck,
    targets: &[(&Machine, Health)],
) -> Option<Finding> {
    let unhealthy =
        targets.iter().filter(|(machine, health)| health.state == HealthState::Unhealthy && !machine.is_deleting());
    let since = unhealthy.clone().filter_map(|(_, health)| health.deadline).min();
    let names: Vec<&str> = unhealthy.map(|(machine, _)| machine.name()).collect();
    if names.is_empty() || circuit.remediation_allowed != Some(false) {
        return None;
    }
    let object = check.object.reference();
    let message = format!(
        "{object} does not remediate {}: {}. Find the common cause, or raise the limit.{}",
        words::list(names),
        circuit.message,
        commands::undo_warning(&check.meta),
    );
    let reported = check.fresh_condition("RemediationAllowed").filter(|it| it.is_false()).and_then(|it| it.since);
    let finding = Finding::new(Code::RemediationShortCircuit, message)
        .about(&object)
        .since(reported.or(since))
        .next(cx.edit(&object));
    let chain = [&Reference::new(&kinds::CLUSTER, &cx.cluster.name), &object].map(Into::into).into();
    Some(Finding { chain, ..finding })
}
