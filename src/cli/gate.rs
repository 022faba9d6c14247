//! `--fail-on`. A gate never passes on what it did not see.

use anyhow::{Result, bail};

use crate::render::View;
use crate::report::{Category, Cause, Code, Effect, Finding, HealthState, Machine, Report, Severity, Verdict};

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
    Ok(conditions.iter().any(|condition| holds(*condition, report)))
}

fn blind_spot(report: &Report, view: View) -> Option<&str> {
    let of_finding =
        report.all_findings().find(|finding| finding.is_blind_spot()).map(|finding| finding.message.as_str());
    let is_unseen = |machine: &&Machine| matches!(machine.cause, Some(Cause::Unreadable | Cause::NotExported));
    let of_machine = || report.machines().find(is_unseen)?.note.as_deref();
    let is_unchecked =
        |machine: &&Machine| machine.health.state == HealthState::Unknown && machine.health.checks.is_empty();
    let of_health =
        || report.machines().find(is_unchecked).filter(|_| view == View::Remediation)?.health.message.as_deref();
    of_finding.or_else(of_machine).or_else(of_health)
}

/// In a plan, only what the change brings counts.
fn holds(condition: FailOn, report: &Report) -> bool {
    let finds = |test: fn(&Finding) -> bool| report.all_findings().any(|finding| !finding.preexisting && test(finding));
    let has_effect =
        |effect| report.clusters.iter().flat_map(|cluster| cluster.all_edits()).any(|edit| edit.effect == effect);
    match condition {
        FailOn::Outdated => report.machines().any(|machine| machine.becomes(Verdict::Outdated)),
        FailOn::Skew => finds(|finding| finding.category == Category::Skew && finding.severity == Severity::Error),
        FailOn::Blocker => finds(|finding| finding.category == Category::Blocker),
        FailOn::Stale => finds(|finding| finding.category == Category::Stale),
        FailOn::Refused => has_effect(Effect::Refused),
        FailOn::Unknown => {
            report.machines().any(|machine| machine.not_predicted || machine.becomes(Verdict::Unknown))
                || has_effect(Effect::NotPredicted)
                || finds(|finding| finding.code == Code::NotPredicted && finding.severity != Severity::Info)
        }
    }
}
