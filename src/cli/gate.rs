//! `--fail-on`. A gate never passes on what it did not see.

use anyhow::{Result, bail};

use crate::render::View;
use crate::report::{Category, Cause, Code, Effect, Finding, Report, Severity, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum FailOn {
    Outdated,
    Skew,
    Blocker,
    Stale,
    Unknown,
    Refused,
}

pub fn is_tripped(report: &Report, view: View, conditions: &[FailOn]) -> Result<bool> {
    if conditions.is_empty() {
        return Ok(false);
    }
    if report.clusters.is_empty() {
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

/// Why a condition that does not hold as far as is known may hold all the same.
fn undecided(condition: FailOn, report: &Report) -> Option<String> {
    match condition {
        FailOn::Refused => (report.plan.as_ref()?.totals.may_be_refused > 0)
            .then(|| "whether an edit is refused depends on a ClusterClass or on the release".to_owned()),
        FailOn::Skew => {
            let mut judged = report.clusters.iter().filter(|cluster| report.plan.is_none() || cluster.is_changed);
            let cluster = judged.find(|cluster| !cluster.is_skew_known)?;
            Some(format!(
                "the skew of Cluster {} is unknown, since not all its Kubernetes versions are known",
                cluster.title()
            ))
        }
        FailOn::Outdated | FailOn::Blocker | FailOn::Stale | FailOn::Unknown => None,
    }
}

/// Something that the report needed and could not see.
pub fn blind_spot(report: &Report, view: View) -> Option<&str> {
    if let Some(finding) = report.all_findings().find(|finding| finding.is_blind_spot()) {
        return Some(&finding.message);
    }
    if let Some(machine) = report.machines().find(|it| matches!(it.cause, Some(Cause::Unreadable | Cause::NotExported)))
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
    let finds = |test: fn(&Finding) -> bool| report.all_findings().any(|finding| !finding.preexisting && test(finding));
    match condition {
        FailOn::Outdated => report.machines().any(|machine| machine.becomes(Verdict::Outdated)),
        FailOn::Skew => finds(|finding| finding.category == Category::Skew && finding.severity == Severity::Error),
        FailOn::Blocker => finds(|finding| finding.category == Category::Blocker),
        FailOn::Stale => finds(|finding| finding.category == Category::Stale),
        FailOn::Refused => finds(|finding| finding.code == Code::Refused),
        FailOn::Unknown => {
            report.machines().any(|machine| machine.not_predicted || machine.becomes(Verdict::Unknown))
                || report.all_edits().any(|edit| edit.effect == Effect::NotPredicted)
                || finds(|finding| finding.code == Code::NotPredicted && finding.severity != Severity::Info)
        }
    }
}
