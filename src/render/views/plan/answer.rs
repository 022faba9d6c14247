//! The first lines of a plan.

use std::collections::HashSet;

use crate::render::views::fleet::{self, MOST_NAMES};
use crate::render::views::{ViewOptions, readiness, release};
use crate::report::{
    Category, Cluster, Edit, Effect, Finding, Group, Outcome, Plan, PlanKind, Report, Severity,
    Totals,
};
use crate::words;

/// Counts all that the plan holds.
pub fn first_line(report: &Report, plan: &Totals) -> String {
    let outcomes = Vec::from_iter(report.clusters.iter().flat_map(super::outcomes));
    let or_more = |has_fate: fn(&Outcome) -> bool| {
        let is_autoscaled = outcomes.iter().any(|it| has_fate(it) && it.autoscaler.is_some());
        if is_autoscaled { " or more" } else { "" }
    };
    let mut machines = vec![match or_more(|it| it.is_replaced) {
        "" => format!("{} replaced", words::count(plan.replaced, "Machine")),
        more => format!("{}{more} Machines replaced", plan.replaced),
    }];
    if plan.replacements > plan.replaced {
        machines[0] += &format!(" ({} replacements in all)", plan.replacements);
    }
    if plan.deleted > 0 {
        machines.push(format!("{}{} deleted", plan.deleted, or_more(|it| it.is_deleted)));
    }
    if plan.removed > plan.deleted {
        machines.push(format!("{} removed by scaling", plan.removed - plan.deleted));
    }
    if plan.added > 0 {
        machines.push(format!("{} added", plan.added));
    }
    machines.push(format!("{} updated in place", plan.updated_in_place));
    let not_predicted = changes_not_predicted(report);
    if plan.unknown > 0 || not_predicted == 0 {
        machines.push(format!("{}{} unknown", plan.unknown, or_more(|it| it.is_unknown)));
    }

    let clusters = words::count(report.clusters.len(), "Cluster");
    let mut line =
        format!("Plan: {}, in {} of {clusters}", machines.join(", "), plan.clusters_changed);
    let uncounted = |has_fate: fn(&Outcome) -> bool| {
        outcomes.iter().filter(|it| has_fate(it) && it.machines.is_none()).count()
    };
    let brought = |is_chosen: fn(&Finding) -> bool| {
        report.all_findings().filter(|it| !it.preexisting && is_chosen(it)).count()
    };
    for (count, noun, fate) in [
        (plan.refused, "object", " refused"),
        (plan.clusters_deleted, "Cluster", " deleted"),
        (plan.clusters_added, "Cluster", " added"),
        (uncounted(|it| it.is_deleted), "managed group", " deleted"),
        (uncounted(|it| it.is_replaced), "managed group", " upgraded"),
        (not_predicted, "change", " not predicted"),
        (brought(|it| it.category == Category::Skew && is_error(it)), "skew error", ""),
        (brought(Finding::is_blocker), "blocker", ""),
    ] {
        if count > 0 {
            line += &format!("; {}{fate}", words::count(count, noun));
        }
    }
    line
}

fn is_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error
}

/// How many objects have a change that is not predicted, and that no count of Machines covers.
fn changes_not_predicted(report: &Report) -> usize {
    let mut objects = HashSet::new();
    let mut add = |cluster: Option<&Cluster>, edits: &[Edit], findings: &[&Finding]| {
        let cluster = cluster.map(Cluster::title);
        for edit in edits.iter().filter(|edit| edit.effect == Effect::NotPredicted) {
            objects.insert((cluster.clone(), Some(edit.object.clone())));
        }
        for finding in findings.iter().filter(|it| it.is_not_predicted() && !it.preexisting) {
            objects.insert((cluster.clone(), finding.object.clone()));
        }
    };
    let unused = report.plan.as_ref().map_or(&[][..], |plan| &plan.edits);
    add(None, unused, &Vec::from_iter(&report.findings));
    for cluster in &report.clusters {
        let mut findings = Vec::from_iter(&cluster.findings);
        for group in &cluster.groups {
            if group.plan.as_ref().is_some_and(|outcome| outcome.unknown > 0) {
                findings.retain(|finding| finding.group != Some(group.object()));
            } else {
                add(Some(cluster), &group.edits, &[]);
            }
        }
        add(Some(cluster), &cluster.edits, &findings);
    }
    objects.len()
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
    for (count, remark) in unjudged(totals) {
        if count > 0 {
            line += &format!("; {remark}");
        }
    }
    if totals.kind == PlanKind::Base {
        line += &format!(" ({}; drift and a rollout under way are not seen)", release(report));
    }
    Some(line)
}

/// What the first line leaves out.
pub fn besides(report: &Report, plan: &Totals, options: ViewOptions) -> Vec<String> {
    let changed = Vec::from_iter(report.clusters.iter().filter(|cluster| cluster.is_changed));
    let mut lines = Vec::from_iter(readiness::time(&changed).map(|time| format!("Time: {time}")));
    lines.extend(readiness::not_checked(&changed));
    lines.extend(other_objects(report, plan, options));
    lines
}

/// The Machines and objects that the first line does not count.
fn other_objects(report: &Report, plan: &Totals, options: ViewOptions) -> Vec<String> {
    let is_behind = |cluster: &&Cluster| super::outcomes(cluster).any(|it| it.already_outdated > 0);
    let behind: Vec<&Cluster> = report.clusters.iter().filter(is_behind).collect();
    let objects = |names: &[String]| words::list_up_to(names, options.most(MOST_NAMES));
    let out_of_scope = plan.skipped_objects - plan.unjudged.other_objects;
    let lines = [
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
        (out_of_scope, format!("Out of scope: {}", words::count(out_of_scope, "object"))),
    ];
    let remarks = unjudged(plan).map(|(count, remark)| (count, format!("Besides: {remark}")));
    lines.into_iter().chain(remarks).filter(|(count, _)| *count > 0).map(|(_, line)| line).collect()
}

/// What the answer does not cover, each with its count.
fn unjudged(plan: &Totals) -> [(usize, String); 3] {
    let (harmless, uncompared) = (plan.unjudged.harmless_objects, plan.unjudged.uncompared_objects);
    let folders = &plan.unjudged.subfolders_left_out;
    let [changed, others] = [harmless, uncompared].map(|count| words::count(count, "object"));
    [
        (harmless, format!("a change to {changed} of other kinds reaches no Machine")),
        (uncompared, format!("{others} of other kinds not compared, which takes --base")),
        (folders.len(), format!("{} not read, which takes -R", words::list(folders))),
    ]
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
        [_, ..] if outcomes.iter().all(|it| it.is_new) => {
            return format!("new, with {}", words::count(sum(|it| it.added), "Machine"));
        }
        [_, ..] if outcomes.iter().all(|it| it.is_deleted) => {
            return format!("deleted, with {}", share(outcomes, |it| it.removed, |_| true));
        }
        [only] if only.is_replaced && only.machines.is_none() => {
            return "upgraded by its provider".to_owned();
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
        (sum(|it| if it.is_deleted { 0 } else { it.removed }), "removed by scaling"),
        (sum(|it| it.added), "added"),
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

/// `Pace: 2 at a time, with 1 extra Machine; about 40m`. None where a provider decides.
pub fn pace(group: &Group) -> Option<String> {
    let cost = group.cost?;
    let extra = match cost.extra_machines? {
        0 => "no extra Machine".to_owned(),
        extra => words::count(extra, "extra Machine"),
    };
    let time = cost.time().map(|time| format!("; {time}")).unwrap_or_default();
    Some(format!("Pace: {} at a time, with {extra}{time}", cost.at_once?))
}
