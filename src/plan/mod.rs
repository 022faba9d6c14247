//! Changes the objects in memory, explains them again, and tells the difference. There is no second engine.

mod apply;
mod effects;
mod files;
mod manifest;
mod refusals;
mod to_version;
mod topology;
mod upgrade_capi;

pub use files::files;
pub use manifest::{Manifest, Manifests};
pub use to_version::to_version;
pub use upgrade_capi::upgrade_capi;

use std::collections::HashMap;

use crate::report::{self, Cause, Code, Finding, Plan, Report, Verdict};

/// The report on a Cluster after a change, marked with what was so before it.
fn compare(before: &report::Cluster, mut after: report::Cluster) -> report::Cluster {
    let verdicts: HashMap<&str, Verdict> =
        before.machines().map(|machine| (machine.name.as_str(), machine.verdict)).collect();
    for machine in after.groups.iter_mut().flat_map(|group| &mut group.machines) {
        machine.verdict_before = verdicts.get(machine.name.as_str()).copied();
    }
    // These compare specs with what a controller did, and no controller has seen the changed ones.
    let is_observed =
        |finding: &Finding| matches!(finding.code, Code::ControllerDisagrees | Code::RolloutLoop | Code::StaleStatus);
    after.findings.retain(|finding| !is_observed(finding));
    after.findings.extend(before.findings.iter().filter(|finding| is_observed(finding)).cloned());
    mark_preexisting(&before.findings, &mut after.findings);
    after.unfinished.clear();
    after
}

fn mark_preexisting(before: &[Finding], after: &mut [Finding]) {
    for finding in after {
        let is_same = |old: &Finding| {
            let is_alike = (old.code, old.severity, old.basis, &old.object)
                == (finding.code, finding.severity, finding.basis, &finding.object);
            // A skew that gets worse, or a blocker that holds up more, is the change's doing.
            is_alike && old.message == finding.message
        };
        finding.preexisting = before.iter().any(is_same);
    }
}

/// Whether the change reaches the Machine, with an effect that cannot be told.
fn is_left_open(machine: &report::Machine, is_reached: bool) -> bool {
    machine.verdict == Verdict::Unknown
        && (is_reached || machine.becomes(Verdict::Unknown) || machine.cause == Some(Cause::NotPredicted))
}

/// Completes `plan` with the counts of the whole report. `is_reached` says which groups the change touches.
fn conclude(
    mut report: Report,
    mut plan: Plan,
    is_reached: impl Fn(&report::Cluster, &report::Group) -> bool,
) -> Report {
    for cluster in &mut report.clusters {
        let reached: Vec<bool> = cluster.groups.iter().map(|group| is_reached(cluster, group)).collect();
        for (group, is_reached) in cluster.groups.iter_mut().zip(reached) {
            for machine in &mut group.machines {
                machine.not_predicted = is_left_open(machine, is_reached);
                plan.unknown += usize::from(machine.not_predicted);
                plan.replaced += usize::from(machine.becomes(Verdict::Outdated));
                plan.already_outdated += usize::from(machine.is_outdated() && !machine.becomes(Verdict::Outdated));
            }
            let Some(open) = group.machines.iter().find(|machine| machine.not_predicted) else { continue };
            let object = Some(group.object());
            let message = format!(
                "What happens to {} is not predicted: {}.",
                group.title(),
                open.note.as_deref().unwrap_or_default()
            );
            cluster.findings.push(Finding { object, ..Finding::new(Code::NotPredicted, message) });
        }
        cluster.findings.sort_by_key(|finding| (finding.severity.rank(), finding.category.rank()));
        plan.clusters_changed += usize::from(cluster.is_changed());
    }
    report.plan = Some(plan);
    report
}
