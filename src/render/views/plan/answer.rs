//! The first lines of a plan, which sum it up.

use std::collections::HashSet;

use crate::render::views::counting::count_by_kind;
use crate::render::views::options::{MAX_NAMES, ViewOptions};
use crate::render::views::{fleet, header, readiness};
use crate::report::{
    Category, Cluster, Code, Edit, Effect, Finding, Group, GroupOutcome, ObjectName, Plan,
    PlanKind, Report, Severity, Totals,
};
use crate::words;

/// The first line counts everything that the change would do, so that it can be read alone.
pub fn first_line(report: &Report, totals: &Totals) -> String {
    let outcomes = Vec::from_iter(report.clusters.iter().flat_map(Cluster::outcomes));
    let mut clauses = vec![machine_counts(report, totals, &outcomes)];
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
fn machine_counts(report: &Report, totals: &Totals, outcomes: &[&GroupOutcome]) -> String {
    let replaced = at_least(totals.replaced, outcomes, |outcome| outcome.is_replaced);
    let mut text = format!("{replaced} would be replaced");
    // A bare zero would read as "safe".
    if totals.replaced == 0
        && (outcomes.iter().any(|outcome| outcome.is_unknown) || changes_not_predicted(report) > 0)
    {
        text += " as far as is known";
    }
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
fn at_least(
    count: usize,
    outcomes: &[&GroupOutcome],
    is_counted: fn(&GroupOutcome) -> bool,
) -> String {
    if any_autoscaled(outcomes, is_counted) {
        return format!("{count} or more Machines");
    }
    words::count(count, "Machine")
}

fn any_autoscaled(outcomes: &[&GroupOutcome], is_counted: fn(&GroupOutcome) -> bool) -> bool {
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

fn groups_of_unknown_size(report: &Report, has_fate: fn(&GroupOutcome) -> bool) -> Vec<&Group> {
    let mut groups = Vec::new();
    for group in report.groups() {
        if let Some(outcome) = &group.plan
            && outcome.machines.is_none()
            && has_fate(outcome)
        {
            groups.push(group);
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

/// Counts the objects with a change that is not predicted, and that no count of Machines covers.
fn changes_not_predicted(report: &Report) -> usize {
    let mut count = 0;
    if let Some(plan) = &report.plan {
        count += objects_not_predicted(&plan.edits, &report.findings);
    }
    for cluster in &report.clusters {
        let mut edits = Vec::from_iter(&cluster.edits);
        let mut findings = Vec::from_iter(&cluster.findings);
        for group in &cluster.groups {
            let has_unknown_machines = group.plan.as_ref().is_some_and(|plan| plan.unknown > 0);
            if has_unknown_machines {
                let group = Some(group.object());
                findings.retain(|finding| finding.group != group);
            } else {
                edits.extend(&group.edits);
            }
        }
        count += objects_not_predicted(edits, findings);
    }
    count
}

fn objects_not_predicted<'a>(
    edits: impl IntoIterator<Item = &'a Edit>,
    findings: impl IntoIterator<Item = &'a Finding>,
) -> usize {
    let mut objects: HashSet<Option<&ObjectName>> = HashSet::new();
    for edit in edits {
        if edit.effect == Effect::NotPredicted {
            objects.insert(Some(&edit.object));
        }
    }
    for finding in findings {
        if finding.is_not_predicted() && !finding.preexisting {
            objects.insert(finding.object.as_ref());
        }
    }
    objects.len()
}

/// Returns the whole page for manifests that would change nothing. If anything could not be seen,
/// there is no evidence for that answer, and this returns None.
pub fn line_if_nothing_changes(report: &Report, Plan { totals, edits }: &Plan) -> Option<String> {
    let changes_something = totals.clusters_changed > 0
        || !totals.new_objects.is_empty()
        || !totals.deleted_objects.is_empty()
        || !edits.is_empty();
    if totals.kind == PlanKind::Upgrade
        || changes_something
        || report.all_findings().any(needs_mention)
    {
        return None;
    }
    // Only this line says "nothing changes", and scripts look for those words.
    let mut line = "Plan: 0 Machines would be replaced, and nothing changes".to_owned();
    match report.clusters.len() {
        0 => line += "; no Cluster was found",
        clusters => line += &format!(" in {}", words::count(clusters, "Cluster")),
    }
    if totals.already_outdated > 0 {
        let machines = words::count(totals.already_outdated, "Machine");
        let are = words::agree(totals.already_outdated, "is", "are");
        line += &format!("; {machines} {are} outdated already");
    }
    for remark in unjudged(totals) {
        line += &format!("; {remark}");
    }
    if totals.kind == PlanKind::Base {
        let release = header::release(report);
        line += &format!(" ({release}; drift and rollouts under way cannot be seen)");
    }
    Some(line)
}

fn needs_mention(finding: &Finding) -> bool {
    // The files that are not manifests are skipped in every plan, whatever has changed.
    finding.is_about_unread_objects()
        || (!finding.preexisting && finding.code != Code::SkippedFiles)
}

/// Says what the first line leaves out: the time, the checks not made, and other objects.
pub fn further_lines(report: &Report, totals: &Totals, options: ViewOptions) -> Vec<String> {
    let mut changed = Vec::from_iter(&report.clusters);
    changed.retain(|cluster| cluster.is_changed);
    let mut lines = Vec::new();
    if let Some(duration) = readiness::duration(&changed) {
        lines.push(format!("The rollout would take {duration}"));
    }
    lines.extend(readiness::not_checked(&changed));
    if totals.already_outdated > 0 {
        let machines = words::count(totals.already_outdated, "Machine");
        let mut clusters = Vec::from_iter(&report.clusters);
        clusters.retain(|cluster| has_outdated_machines(cluster));
        let clusters = fleet::names(&clusters, options);
        lines.push(format!("Outdated already: {machines} in {clusters}"));
    }
    if !totals.new_objects.is_empty() {
        let objects = words::list_up_to(&totals.new_objects, options.limit(MAX_NAMES));
        lines.push(format!("Would be created: {objects}"));
    }
    if !totals.deleted_objects.is_empty() {
        let objects = words::list_up_to(&totals.deleted_objects, options.limit(MAX_NAMES));
        lines.push(format!("Would be deleted: {objects}"));
    }
    let out_of_scope = totals.skipped_objects - totals.unjudged.other_objects;
    if out_of_scope > 0 {
        let objects = words::count(out_of_scope, "object");
        lines.push(format!("Skipped: {objects} outside the selected Clusters"));
    }
    for remark in unjudged(totals) {
        lines.push(format!("Note: {remark}"));
    }
    lines
}

fn has_outdated_machines(cluster: &Cluster) -> bool {
    cluster.outcomes().any(|outcome| outcome.already_outdated > 0)
}

/// Says which of the manifests the answer does not cover.
fn unjudged(totals: &Totals) -> Vec<String> {
    let unjudged = &totals.unjudged;
    let mut remarks = Vec::new();
    if unjudged.harmless_objects > 0 {
        let objects = words::count(unjudged.harmless_objects, "object");
        remarks.push(format!("{objects} of other kinds would change, and affect no Machine"));
    }
    if unjudged.uncompared_objects > 0 {
        let objects = words::count(unjudged.uncompared_objects, "object");
        let were = words::agree(unjudged.uncompared_objects, "was", "were");
        remarks.push(format!("{objects} of other kinds {were} not compared (needs --base)"));
    }
    let folders = &unjudged.subfolders_left_out;
    if !folders.is_empty() {
        let were = words::agree(folders.len(), "was", "were");
        remarks.push(format!("{} {were} not read (needs -R)", words::list(folders)));
    }
    remarks
}
