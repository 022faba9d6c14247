//! Rollouts that do not end, because a new Machine is outdated as well.

use serde_json::Value;

use crate::analysis::{Code, Finding, ReasonCode, Severity};
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::rules::shared::attribution::Attribution;
use crate::schema::providers::{Reading, Shape};
use crate::tree::path::Path;
use crate::tree::{diff, json};
use crate::words;

/// For another provider's control plane. `compared` are the places in its spec that hold a config,
/// with their shapes.
pub fn finding(pass: Pass, assessed: Assessed, compared: &[(&str, &Shape)]) -> Option<Finding> {
    by_empty_values(pass, compared)
        .or_else(|| observed(pass, assessed, ReasonCode::BootstrapConfig))
}

/// Go tells an empty list or map from none, and leaves it out when it writes a Machine's config.
fn by_empty_values(
    Pass { cx, group, owner, .. }: Pass,
    compared: &[(&str, &Shape)],
) -> Option<Finding> {
    let spec = owner.written_spec();
    let dropped = |(place, shape): &(&str, &Shape)| {
        let config: &Value = json::get(&spec, place)?;
        let [stored, rewritten] =
            [Reading::Stored, Reading::Rewritten].map(|reading| shape.read(config, reading).ok());
        Some(diff::diff_at(
            Path::dotted(&format!("spec.{place}")),
            stored.as_ref(),
            rewritten.as_ref(),
        ))
    };
    let paths: Vec<Path> =
        compared.iter().filter_map(dropped).flatten().map(|difference| difference.path).collect();
    if paths.is_empty() || owner.spec.rolls_on_delete() {
        return None;
    }
    let says = format!(
        "The rollout of {} never ends: {} {} empty, and a Machine's config is written without what is empty, so each new \
         Machine is outdated at once. Leave {} out.",
        group.reference,
        words::list(&paths),
        words::agree(paths.len(), "is", "are"),
        words::agree(paths.len(), "it", "them"),
    );
    let finding =
        Finding::of_group(Code::RolloutLoop, group, says).severity(Severity::Error).keyed(paths);
    Some(finding.advising_edit_of(&owner.meta).next(cx.edit(&group.reference)))
}

/// The newest Machine was made from the current spec and does not match it: its replacement will
/// not either.
pub fn observed(
    Pass { cx, group, owner, .. }: Pass,
    assessed: Assessed,
    code: ReasonCode,
) -> Option<Finding> {
    // A move or a restore makes every object anew, so their times say nothing until the controller
    // has run.
    if owner.is_stale() || cx.cluster.is_paused() {
        return None;
    }
    let (newest, analysis) = assessed.machines().max_by_key(|(machine, _)| machine.seniority())?;
    let reason = analysis.judgement.reason(code)?;
    if reason.changes.is_empty() || analysis.judgement.reason(ReasonCode::Version).is_some() {
        return None;
    }
    let only_write = if owner.meta.generation == Some(1) { owner.meta.created } else { None };
    if newest.meta.created? <= Attribution::of(owner).last_edit().or(only_write)? {
        return None;
    }
    let paths = Vec::from_iter(reason.changes.iter().map(|change| change.path()));
    let config = newest.config.found()?.reference();
    let says = format!(
        "{} was made after the last edit of {} and is already outdated in {}. If something changes each new {}, \
         such as a mutating webhook, the rollout never ends: make the control plane's spec say the same.",
        newest.name(),
        group.reference,
        words::list(&paths),
        config.kind.kind,
    );
    let next = cx.command("get", &config, &["-o", "yaml", "--show-managed-fields"]);
    Some(Finding::of_group(Code::RolloutLoop, group, says).observed().keyed(paths).next(next))
}
