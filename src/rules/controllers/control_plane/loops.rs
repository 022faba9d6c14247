//! Rollouts that do not end, because a new Machine is outdated as well.

use crate::analysis::{Code, Finding, ReasonCode, Severity};
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::rules::shared::attribution::Attribution;
use crate::schema::providers::{ConfigReading, Shape};
use crate::tree::path::Path;
use crate::tree::{diff, json};
use crate::words;

/// Looks for an endless rollout of a control plane other than kubeadm's. `configs` are the fields
/// of its spec that hold a config, each with its shape.
pub fn finding(
    pass: Pass,
    assessed: AssessedMachines,
    configs: &[(&str, &Shape)],
) -> Option<Finding> {
    if let Some(finding) = empty_values(pass, configs) {
        return Some(finding);
    }
    new_machine_is_outdated(pass, assessed, ReasonCode::BootstrapConfig)
}

/// Go's comparison distinguishes an empty list or map from a missing one, but Go leaves the empty
/// one out when it writes a Machine's config.
fn empty_values(pass: Pass, configs: &[(&str, &Shape)]) -> Option<Finding> {
    let Pass { cx, group, owner, .. } = pass;
    let spec = owner.written_spec();
    let mut paths = Vec::new();
    for (field, shape) in configs {
        let Some(config) = json::get(&spec, field) else { continue };
        let stored = shape.read(config, ConfigReading::Stored).ok();
        let rewritten = shape.read(config, ConfigReading::Rewritten).ok();
        let root = Path::dotted(&format!("spec.{field}"));
        for difference in diff::diff_at(root, stored.as_ref(), rewritten.as_ref()) {
            paths.push(difference.path);
        }
    }
    if paths.is_empty() || owner.spec.rolls_on_delete() {
        return None;
    }
    let message = format!(
        "The rollout of {} never ends: {} {} empty, and empty values are left out of a Machine's \
         config, so each new Machine is outdated at once. Leave {} out.",
        group.reference,
        words::list(&paths),
        words::agree(paths.len(), "is", "are"),
        words::agree(paths.len(), "it", "them"),
    );
    let finding =
        Finding::of_group(Code::RolloutLoop, group, message).severity(Severity::Error).keyed(paths);
    Some(finding.advising_edit_of(&owner.meta).next(cx.edit(&group.reference)))
}

/// If the newest Machine was made from the current spec and does not match it, its replacement
/// will not match either.
pub fn new_machine_is_outdated(
    pass: Pass,
    assessed: AssessedMachines,
    code: ReasonCode,
) -> Option<Finding> {
    let Pass { cx, group, owner, .. } = pass;
    // A move or a restore makes every object anew, so their times say nothing until the controller
    // has run.
    if owner.is_stale() || cx.cluster.is_paused() {
        return None;
    }
    let (newest, analysis) = assessed.newest()?;
    let reason = analysis.judgement.reason(code)?;
    if reason.changes.is_empty() || analysis.judgement.reason(ReasonCode::Version).is_some() {
        return None;
    }
    let spec_written = match Attribution::of(owner).last_edit() {
        Some(time) => time,
        None if owner.meta.generation == Some(1) => owner.meta.created?,
        None => return None,
    };
    if newest.meta.created? <= spec_written {
        return None;
    }
    let paths = Vec::from_iter(reason.changes.iter().map(|change| change.path()));
    let config = newest.config.found()?.reference();
    let message = format!(
        "{} was made after the last edit of {} and is already outdated in {}. If something changes \
         each new {}, such as a mutating webhook, the rollout never ends: put the same values in \
         the control plane's spec.",
        newest.name(),
        group.reference,
        words::list(&paths),
        config.kind.kind,
    );
    let next = cx.command("get", &config, &["-o", "yaml", "--show-managed-fields"]);
    Some(Finding::of_group(Code::RolloutLoop, group, message).observed().keyed(paths).next(next))
}
