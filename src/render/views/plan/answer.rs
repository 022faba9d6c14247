//! The first lines of a plan.

use crate::render::views::fleet::{self, MOST_NAMES};
use crate::render::views::{ViewOptions, release};
use crate::report::{Cluster, Outcome, Plan, PlanKind, Report, Totals};
use crate::words;

pub fn first_line(report: &Report, plan: &Totals) -> String {
    let outcomes = || report.clusters.iter().flat_map(super::outcomes);
    let or_more = |test: fn(&Outcome) -> bool| {
        if outcomes().any(|it| test(it) && it.autoscaler.is_some()) { " or more" } else { "" }
    };
    let replaced = match or_more(|it| it.is_replaced) {
        "" => words::count(plan.replaced, "Machine"),
        more => format!("{}{more} Machines", plan.replaced),
    };
    let deleted = (plan.groups_deleted > 0)
        .then(|| format!(" {}{} deleted,", plan.deleted, or_more(|it| it.is_deleted)));
    let line = format!(
        "Plan: {replaced} replaced,{} {} updated in place, {}{} unknown, in {} of {}",
        deleted.unwrap_or_default(),
        plan.updated_in_place,
        plan.unknown,
        or_more(|it| it.is_unknown),
        plan.clusters_changed,
        words::count(report.clusters.len(), "Cluster"),
    );
    let news = [
        (plan.refused, "object", "refused"),
        (plan.clusters_deleted, "Cluster", "deleted"),
        (plan.clusters_added, "Cluster", "added"),
    ];
    let news = news.into_iter().filter(|(count, ..)| *count > 0);
    news.fold(line, |line, (count, noun, fate)| {
        format!("{line}; {} {fate}", words::count(count, noun))
    })
}

/// All that there is to say of manifests that change nothing, unless something could not be seen.
pub fn only_line(report: &Report, Plan { totals, edits }: &Plan) -> Option<String> {
    let is_idle = totals.clusters_changed
        + totals.new_objects.len()
        + totals.deleted_objects.len()
        + edits.len()
        == 0;
    let has_news = report.all_findings().any(|it| it.is_blind_spot() || super::is_news(it));
    if totals.kind == PlanKind::Upgrade || !is_idle || has_news {
        return None;
    }
    let mut line = format!(
        "Plan: 0 Machines replaced, and nothing changes in {}",
        words::count(report.clusters.len(), "Cluster")
    );
    if totals.already_outdated > 0 {
        line += &format!("; {} outdated already", words::count(totals.already_outdated, "Machine"));
    }
    if totals.kind == PlanKind::Base {
        line += &format!(" ({}; drift and a rollout under way are not seen)", release(report));
    }
    Some(line)
}

/// What the first line leaves out.
pub fn besides(report: &Report, plan: &Totals, options: ViewOptions) -> Vec<String> {
    let is_behind = |cluster: &&Cluster| super::outcomes(cluster).any(|it| it.already_outdated > 0);
    let behind: Vec<&Cluster> = report.clusters.iter().filter(is_behind).collect();
    let scaled_down = plan.removed - plan.deleted;
    let scaling = words::tally([(plan.added, "added"), (scaled_down, "removed")]);
    let objects = |names: &[String]| words::list_up_to(names, options.most(MOST_NAMES));
    let lines = [
        (plan.refused, format!("Would be refused: {}", words::count(plan.refused, "object"))),
        (plan.added + scaled_down, format!("Scaling: Machines {scaling}")),
        (
            plan.already_outdated,
            format!(
                "Outdated already: {} in {}",
                words::count(plan.already_outdated, "Machine"),
                fleet::names(&behind, options)
            ),
        ),
        (plan.new_objects.len(), format!("New: {}", objects(&plan.new_objects))),
        (plan.deleted_objects.len(), format!("Deleted: {}", objects(&plan.deleted_objects))),
        (
            plan.skipped_objects,
            format!(
                "Skipped: {} of other kinds or out of scope",
                words::count(plan.skipped_objects, "object")
            ),
        ),
    ];
    lines.into_iter().filter_map(|(count, line)| (count > 0).then_some(line)).collect()
}

/// `2 of 3 Machines`, of these groups together.
fn share(
    outcomes: &[&Outcome],
    count: fn(&Outcome) -> usize,
    holds: fn(&Outcome) -> bool,
) -> String {
    match outcomes {
        [only @ Outcome { autoscaler: Some(range), .. }] if holds(only) => {
            format!("all Machines (autoscaled, {} to {})", range.min, range.max)
        }
        [only @ Outcome { machines: None, .. }] if holds(only) => "all of it".to_owned(),
        _ => {
            let sum = |count: fn(&Outcome) -> usize| outcomes.iter().map(|it| count(it)).sum();
            crate::render::views::share(sum(count), sum(|it| it.machines.unwrap_or(0)))
        }
    }
}

/// What becomes of the Machines of these groups.
pub fn of_groups(outcomes: &[&Outcome]) -> String {
    let sum = |count: fn(&Outcome) -> usize| outcomes.iter().map(|it| count(it)).sum();
    match outcomes {
        [only] if only.is_new => {
            return format!("new, with {}", words::count(only.added, "Machine"));
        }
        [_, ..] if outcomes.iter().all(|it| it.is_deleted) => {
            return format!("deleted, with {}", share(outcomes, |it| it.removed, |_| true));
        }
        [only]
            if only.is_unknown
                && !only.is_replaced
                && (only.autoscaler.is_some() || only.machines.is_none()) =>
        {
            return format!("unknown for {}", share(outcomes, |it| it.unknown, |_| true));
        }
        _ => {}
    }
    let others = words::tally([
        (sum(|it| if it.is_deleted { it.removed } else { 0 }), "deleted"),
        (sum(|it| it.unknown), "unknown"),
        (sum(|it| it.already_outdated), "outdated already"),
        (sum(|it| it.no_longer_outdated), "no longer outdated"),
    ]);
    let replaced = format!("{} replaced", share(outcomes, |it| it.replaced, |it| it.is_replaced));
    if others.is_empty() { replaced } else { format!("{replaced}, {others}") }
}

/// Why Machines go that the change does not make outdated.
pub fn set_going(outcome: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    if outcome.unblocked > 0 {
        let machines = words::count(outcome.unblocked, "outdated Machine");
        lines.push(format!("The change lifts what holds back the rollout of {machines}."));
    }
    if outcome.remediated > 0 {
        let machines = words::count(outcome.remediated, "unhealthy Machine");
        lines.push(format!("After the change, a health check would have {machines} deleted."));
    }
    lines
}
