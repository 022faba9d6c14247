//! Says what a plan would do to the Machines of a group, or of a whole Cluster.

use crate::render::views::counting::machines_out_of;
use crate::report::{Group, GroupOutcome, Totals};
use crate::schema::autoscaler;
use crate::words;

/// Gives `2 of 3 Machines would be replaced, 1 added`, for these groups together.
pub fn describe(outcomes: &[&GroupOutcome]) -> String {
    if let [only] = outcomes
        && let Some(answer) = describe_without_count(only)
    {
        return answer;
    }
    let mut totals = Totals::default();
    let (mut machines, mut no_longer_outdated) = (0, 0);
    for outcome in outcomes {
        totals.add(outcome);
        machines += outcome.machines.unwrap_or(0);
        no_longer_outdated += outcome.no_longer_outdated;
    }
    if !outcomes.is_empty() && outcomes.iter().all(|outcome| outcome.is_new) {
        return with_machines("would be created", totals.added);
    }
    if !outcomes.is_empty() && outcomes.iter().all(|outcome| outcome.is_deleted) {
        return with_machines("would be deleted", totals.removed);
    }

    let replaced = match outcomes {
        [GroupOutcome { is_replaced: true, autoscaler: Some(range), .. }] => all_autoscaled(range),
        _ => machines_out_of(totals.replaced, machines),
    };
    let mut text = format!("{replaced} would be replaced");
    if totals.replaced == 0 && outcomes.iter().any(|outcome| outcome.is_unknown) {
        text += " as far as is known";
    }
    let others = words::tally([
        (totals.deleted, "deleted"),
        (totals.removed - totals.deleted, "removed by scaling"),
        (totals.added, "added"),
    ]);
    if !others.is_empty() {
        text += &format!(", {others}");
    }
    if totals.unknown > 0 {
        text += &format!("; the effect on {} is unknown", words::count(totals.unknown, "Machine"));
    }
    if totals.already_outdated > 0 {
        let are = words::agree(totals.already_outdated, "is", "are");
        text += &format!("; {} {are} outdated already", totals.already_outdated);
    }
    if no_longer_outdated > 0 {
        text += &format!("; {no_longer_outdated} would no longer be outdated");
    }
    text
}

/// Gives the answer for a group whose size the autoscaler or a provider decides, if a count of
/// Machines would mislead.
fn describe_without_count(outcome: &GroupOutcome) -> Option<String> {
    if outcome.is_new {
        return None;
    }
    let is_only_unknown = outcome.is_unknown && !outcome.is_replaced;
    let answer = match (&outcome.autoscaler, outcome.machines) {
        (Some(range), _) if outcome.is_deleted => {
            format!("would be deleted, with {}", all_autoscaled(range))
        }
        (None, None) if outcome.is_deleted => "would be deleted".to_owned(),
        (_, None) if outcome.is_replaced => "would be upgraded by its provider".to_owned(),
        (Some(range), _) if is_only_unknown => {
            format!("the effect on {} is unknown", all_autoscaled(range))
        }
        (None, None) if is_only_unknown => "the effect is unknown".to_owned(),
        _ => return None,
    };
    Some(answer)
}

fn with_machines(fate: &str, machines: usize) -> String {
    if machines == 0 {
        return fate.to_owned();
    }
    format!("{fate}, with {}", words::count(machines, "Machine"))
}

fn all_autoscaled(range: &autoscaler::AutoscalerRange) -> String {
    format!("all Machines (autoscaled, {} to {})", range.min, range.max)
}

/// Explains the replacement of Machines that the change itself would not make outdated.
pub fn indirect_replacements(outcome: &GroupOutcome) -> Vec<String> {
    let mut lines = Vec::new();
    if outcome.unblocked > 0 {
        let machines = words::count(outcome.unblocked, "outdated Machine");
        lines.push(format!("The change would unblock the rollout of {machines}."));
    }
    if outcome.remediated > 0 {
        let machines = words::count(outcome.remediated, "unhealthy Machine");
        lines.push(format!("After the change, a health check would have {machines} deleted."));
    }
    lines
}

/// Gives `Pace: 2 at a time, with 1 extra Machine; about 40m`, or None if a provider decides.
pub fn pace(group: &Group) -> Option<String> {
    let cost = group.cost?;
    let extra = match cost.extra_machines? {
        0 => "no extra Machine".to_owned(),
        extra => words::count(extra, "extra Machine"),
    };
    let time = cost.time().map(|time| format!("; {time}")).unwrap_or_default();
    Some(format!("Pace: {} at a time, with {extra}{time}", cost.at_once?))
}
