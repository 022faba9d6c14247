//! `--fail-on`. A gate never passes on what it did not see.

use anyhow::{Result, bail};

use super::fail_on::FailOn;
use crate::render::View;
use crate::report::{
    Category, Cause, Code, Effect, Finding, Group, Outcome, Plan, PlanKind, Report, Severity,
    Verdict,
};

pub fn is_tripped(report: &Report, view: View, conditions: &[FailOn]) -> Result<bool> {
    if conditions.is_empty() {
        return Ok(false);
    }
    if report.clusters.is_empty() && !report.plan.as_ref().is_some_and(needs_no_cluster) {
        bail!("--fail-on has nothing to judge: no Cluster is in scope");
    }
    if let Some(unseen) = blind_spot(report, view) {
        bail!("--fail-on cannot pass on what it did not see: {unseen}");
    }
    if conditions.iter().any(|condition| holds(*condition, report)) {
        return Ok(true);
    }
    if let Some(doubt) = conditions.iter().find_map(|condition| undecided(*condition, report)) {
        bail!("--fail-on cannot pass on what it did not see: {doubt}");
    }
    Ok(false)
}

/// It makes a Cluster, or it changes nothing in manifests that have none.
fn needs_no_cluster(Plan { totals, edits }: &Plan) -> bool {
    totals.clusters_added > 0
        || (totals.kind == PlanKind::Base && edits.is_empty() && totals.deleted_objects.is_empty())
}

/// Why a condition that does not hold as far as is known may hold all the same.
fn undecided(condition: FailOn, report: &Report) -> Option<String> {
    match condition {
        FailOn::Code(Code::Refused) => {
            (report.plan.as_ref()?.totals.may_be_refused > 0).then(|| {
                "whether an edit is refused depends on a ClusterClass or on the release".to_owned()
            })
        }
        FailOn::Code(code) if code.definition().category == Category::Skew => {
            undecided(FailOn::Skew, report)
        }
        FailOn::Skew => {
            let mut judged = report
                .clusters
                .iter()
                .filter(|cluster| report.plan.is_none() || cluster.is_changed);
            let cluster = judged.find(|cluster| !cluster.is_skew_known)?;
            Some(format!(
                "the skew of Cluster {} is unknown, since not all its Kubernetes versions are known",
                cluster.title()
            ))
        }
        FailOn::Outdated
        | FailOn::Blocker
        | FailOn::Stale
        | FailOn::Unknown
        | FailOn::Removed
        | FailOn::Severity(_)
        | FailOn::Code(_) => None,
    }
}

/// Something that the report needed and could not see.
pub fn blind_spot(report: &Report, view: View) -> Option<&str> {
    if let Some(finding) = report.all_findings().find(|finding| finding.is_blind_spot()) {
        return Some(&finding.message);
    }
    if let Some(machine) = report
        .machines()
        .find(|it| matches!(it.cause, Some(Cause::Unreadable | Cause::NotExported)))
    {
        return machine.note.as_deref();
    }
    if view != View::Remediation {
        return None;
    }
    report.machines().find(|machine| machine.health.is_unseen)?.health.message.as_deref()
}

/// In a plan, only what the change brings counts.
fn holds(condition: FailOn, report: &Report) -> bool {
    let finds = |test: &dyn Fn(&Finding) -> bool| {
        report.all_findings().any(|finding| !finding.preexisting && test(finding))
    };
    match condition {
        FailOn::Outdated => becomes(report, Verdict::Outdated, |outcome| outcome.is_replaced),
        FailOn::Removed => report
            .plan
            .as_ref()
            .is_some_and(|it| it.totals.clusters_deleted + it.totals.groups_deleted > 0),
        FailOn::Skew => finds(&|finding| {
            finding.category == Category::Skew && finding.severity == Severity::Error
        }),
        FailOn::Blocker => finds(&|finding| finding.category == Category::Blocker),
        FailOn::Stale => finds(&|finding| finding.category == Category::Stale),
        FailOn::Severity(severity) => finds(&|finding| finding.severity.is_at_least(severity)),
        FailOn::Code(code) => finds(&|finding| finding.code == code),
        FailOn::Unknown => {
            becomes(report, Verdict::Unknown, |outcome| outcome.is_unknown)
                || report.all_edits().any(|edit| edit.effect == Effect::NotPredicted)
                || finds(&|finding| {
                    finding.code == Code::NotPredicted && finding.severity != Severity::Info
                })
        }
    }
}

/// Whether a group or a Machine has the verdict, or in a plan is given it by the change.
fn becomes(report: &Report, verdict: Verdict, in_plan: fn(&Outcome) -> bool) -> bool {
    let has = |group: &Group| group.verdict == Some(verdict) || group.count(verdict) > 0;
    let mut groups = report.clusters.iter().flat_map(|cluster| &cluster.groups);
    groups.any(|group| group.plan.as_ref().map_or_else(|| has(group), in_plan))
}
