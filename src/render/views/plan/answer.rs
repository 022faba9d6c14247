//! The first lines of a plan.

use std::collections::HashSet;

use crate::render::views::fleet::{self, MOST_NAMES};
use crate::render::views::{ViewOptions, count_by_kind, readiness, release, share};
use crate::report::{
    Category, Cluster, Edit, Effect, Finding, Group, Outcome, Plan, PlanKind, Report, Severity,
    Totals,
};
use crate::schema::autoscaler;
use crate::words;

/// The first line counts everything that the change would do, so that it can be read alone.
pub fn first_line(report: &Report, totals: &Totals) -> String {
    let outcomes = Vec::from_iter(report.clusters.iter().flat_map(super::outcomes));
    let mut clauses = vec![machine_counts(totals, &outcomes)];
    if totals.unknown > 0 {
        let machines = at_least(totals.unknown, &outcomes, |outcome| outcome.is_unknown);
        clauses.push(format!("the effect on {machines} is unknown"));
    }
    clauses.extend(object_counts(report, totals));
    clauses.extend(new_problems(report));
    match (totals.clusters_changed, report.clusters.len()) {
        (_, 0 | 1) => {}
        (changed, all) => clauses.push(format!("{changed} of {all} Clusters would be affected")),
    }
    format!("Plan: {}", clauses.join("; "))
}

/// Gives `2 Machines would be replaced, 1 deleted, 3 added`.
fn machine_counts(totals: &Totals, outcomes: &[&Outcome]) -> String {
    let replaced = at_least(totals.replaced, outcomes, |outcome| outcome.is_replaced);
    let mut text = format!("{replaced} would be replaced");
    if totals.replacements > totals.replaced {
        text += &format!(" ({} replacements in all)", totals.replacements);
    }
    let is_autoscaled = any_autoscaled(outcomes, |outcome| outcome.is_deleted);
    let others = words::tally([
        (totals.deleted, if is_autoscaled { "or more deleted" } else { "deleted" }),
        (totals.removed.saturating_sub(totals.deleted), "removed by scaling"),
        (totals.added, "added"),
        (totals.updated_in_place, "updated in place"),
    ]);
    if !others.is_empty() {
        text += &format!(", {others}");
    }
    text
}

/// A count of Machines is only a lower bound if the autoscaler sizes a group that it includes.
fn at_least(count: usize, outcomes: &[&Outcome], is_counted: fn(&Outcome) -> bool) -> String {
    if any_autoscaled(outcomes, is_counted) {
        return format!("{count} or more Machines");
    }
    words::count(count, "Machine")
}

fn any_autoscaled(outcomes: &[&Outcome], is_counted: fn(&Outcome) -> bool) -> bool {
    outcomes.iter().any(|outcome| is_counted(outcome) && outcome.autoscaler.is_some())
}

/// Says what would happen to the objects that no count of Machines covers.
fn object_counts(report: &Report, totals: &Totals) -> Vec<String> {
    let mut clauses = Vec::new();
    if totals.refused > 0 {
        clauses.push(format!("{} would be refused", words::count(totals.refused, "object")));
    }
    if totals.clusters_deleted > 0 {
        let clusters = words::count(totals.clusters_deleted, "Cluster");
        clauses.push(format!("{clusters} would be deleted"));
    }
    if totals.clusters_added > 0 {
        let clusters = words::count(totals.clusters_added, "Cluster");
        clauses.push(format!("{clusters} would be created"));
    }
    let deleted = groups_of_unknown_size(report, |outcome| outcome.is_deleted);
    if !deleted.is_empty() {
        clauses.push(format!("{} would be deleted", count_by_kind(&deleted)));
    }
    let upgraded = groups_of_unknown_size(report, |outcome| outcome.is_replaced);
    if !upgraded.is_empty() {
        clauses.push(format!("{} would be upgraded", count_by_kind(&upgraded)));
    }
    let not_predicted = changes_not_predicted(report);
    let unknown = groups_of_unknown_size(report, |outcome| outcome.is_unknown);
    if not_predicted > 0 {
        let changes = words::count(not_predicted, "change");
        clauses.push(format!("the effect of {changes} is not predicted"));
    } else if !unknown.is_empty() {
        clauses.push(format!("the effect on {} is unknown", count_by_kind(&unknown)));
    }
    clauses
}

fn groups_of_unknown_size(report: &Report, has_fate: fn(&Outcome) -> bool) -> Vec<&Group> {
    let mut groups = Vec::new();
    for cluster in &report.clusters {
        for group in &cluster.groups {
            if let Some(outcome) = &group.plan
                && outcome.machines.is_none()
                && has_fate(outcome)
            {
                groups.push(group);
            }
        }
    }
    groups
}

/// Counts the skew errors and the blockers that only the change brings.
fn new_problems(report: &Report) -> Option<String> {
    let (mut skew_errors, mut blockers) = (0, 0);
    for finding in report.all_findings() {
        if finding.preexisting {
            continue;
        }
        if finding.category == Category::Skew && finding.severity == Severity::Error {
            skew_errors += 1;
        }
        if finding.is_blocker() {
            blockers += 1;
        }
    }
    let mut problems = Vec::new();
    if skew_errors > 0 {
        problems.push(words::count(skew_errors, "skew error"));
    }
    if blockers > 0 {
        problems.push(words::count(blockers, "blocker"));
    }
    if problems.is_empty() {
        return None;
    }
    Some(format!("the change would cause {}", problems.join(" and ")))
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
        "Plan: 0 Machines would be replaced, and nothing would change in {}",
        words::count(report.clusters.len(), "Cluster")
    );
    if totals.already_outdated > 0 {
        let machines = words::count(totals.already_outdated, "Machine");
        let are = words::agree(totals.already_outdated, "is", "are");
        line += &format!("; {machines} {are} outdated already");
    }
    for remark in unjudged(totals) {
        line += &format!("; {remark}");
    }
    if totals.kind == PlanKind::Base {
        line += &format!(" ({}; drift and a rollout under way are not seen)", release(report));
    }
    Some(line)
}

/// What the first line leaves out.
pub fn besides(report: &Report, plan: &Totals, options: ViewOptions) -> Vec<String> {
    let changed = Vec::from_iter(report.clusters.iter().filter(|cluster| cluster.is_changed));
    let mut lines = Vec::from_iter(
        readiness::time(&changed).map(|time| format!("The rollout would take {time}")),
    );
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
    let mut lines = Vec::new();
    if plan.already_outdated > 0 {
        let machines = words::count(plan.already_outdated, "Machine");
        lines.push(format!("Outdated already: {machines} in {}", fleet::names(&behind, options)));
    }
    if !plan.new_objects.is_empty() {
        lines.push(format!("Would be created: {}", objects(&plan.new_objects)));
    }
    if !plan.deleted_objects.is_empty() {
        lines.push(format!("Would be deleted: {}", objects(&plan.deleted_objects)));
    }
    if out_of_scope > 0 {
        let objects = words::count(out_of_scope, "object");
        lines.push(format!("Skipped: {objects} outside the selected Clusters"));
    }
    for remark in unjudged(plan) {
        lines.push(format!("Note: {remark}"));
    }
    lines
}

/// Says which of the manifests the answer does not cover.
fn unjudged(totals: &Totals) -> Vec<String> {
    let unjudged = &totals.unjudged;
    let mut remarks = Vec::new();
    if unjudged.harmless_objects > 0 {
        let objects = words::count(unjudged.harmless_objects, "object");
        remarks.push(format!("{objects} outside Cluster API would change, and affect no Machine"));
    }
    if unjudged.uncompared_objects > 0 {
        let objects = words::count(unjudged.uncompared_objects, "object");
        let were = words::agree(unjudged.uncompared_objects, "was", "were");
        remarks.push(format!("{objects} outside Cluster API {were} not compared (needs --base)"));
    }
    let folders = &unjudged.subfolders_left_out;
    if !folders.is_empty() {
        let were = words::agree(folders.len(), "was", "were");
        remarks.push(format!("{} {were} not read (needs -R)", words::list(folders)));
    }
    remarks
}

/// Says what would happen to the Machines of one group, or of all the groups of a Cluster.
pub fn of_groups(outcomes: &[&Outcome]) -> String {
    if let [only] = outcomes
        && let Some(answer) = of_group_without_count(only)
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
        return format!("would be created, with {}", words::count(totals.added, "Machine"));
    }
    if !outcomes.is_empty() && outcomes.iter().all(|outcome| outcome.is_deleted) {
        return format!("would be deleted, with {}", words::count(totals.removed, "Machine"));
    }

    let replaced = match outcomes {
        [Outcome { is_replaced: true, autoscaler: Some(range), .. }] => all_autoscaled(range),
        _ => share(totals.replaced, machines),
    };
    let mut text = format!("{replaced} would be replaced");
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
fn of_group_without_count(outcome: &Outcome) -> Option<String> {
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

fn all_autoscaled(range: &autoscaler::Range) -> String {
    format!("all Machines (autoscaled, {} to {})", range.min, range.max)
}

/// Why Machines go that the change does not make outdated.
pub fn set_going(outcome: &Outcome) -> Vec<String> {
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
