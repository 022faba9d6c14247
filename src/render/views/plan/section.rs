//! A plan's section on one Cluster: its groups and their edits, or the steps of its upgrade.

use std::collections::BTreeSet;

use super::{edits, outcome};
use crate::render::page::{Block, CommentPriority, Tone};
use crate::render::views::fleet::{self, ClusterSection, PageState};
use crate::render::views::options::{MAX_NAMES, ViewOptions};
use crate::render::views::{changes, findings};
use crate::report::{
    Category, Cluster, Effect, Finding, Group, GroupOutcome, Key, Machine, Reason, ReasonCode,
    Severity, UpgradeStep,
};
use crate::words;

pub fn of_cluster(cluster: &Cluster, options: ViewOptions) -> ClusterSection {
    let mut body = vec![Block::BlankLine];
    if cluster.steps.is_empty() {
        for group in &cluster.groups {
            body.extend(group_blocks(group, options));
        }
    } else {
        body.push(table_of_steps(&cluster.steps));
    }
    body.extend(edits::list(&cluster.edits, None, options));
    body.push(Block::BlankLine);
    if options.is_comment {
        body.extend(folded_findings(cluster, options));
    } else {
        body.extend(findings::list(options.shown_findings(cluster), options));
    }
    let answer = outcome::describe(&Vec::from_iter(cluster.outcomes()));
    ClusterSection { state: state(cluster, options), answer, body }
}

/// Whether the plan has enough to say about the Cluster to give it a section.
pub fn is_needed(cluster: &Cluster, options: ViewOptions) -> bool {
    if cluster
        .findings
        .iter()
        .any(|finding| !finding.preexisting || finding.is_about_unread_objects())
    {
        return true;
    }
    cluster.is_changed && !(options.is_comment && has_only_harmless_labels(cluster))
}

fn has_only_harmless_labels(cluster: &Cluster) -> bool {
    cluster.all_edits().next().is_some()
        && cluster.all_edits().all(edits::is_harmless_label)
        && !cluster.outcomes().any(GroupOutcome::is_change)
}

/// A plan uses the state only to order and to colour its sections, so a deletion counts as an
/// error.
pub fn state(cluster: &Cluster, options: ViewOptions) -> PageState {
    if options.shown_findings(cluster).any(|finding| finding.severity == Severity::Error)
        || cluster.outcomes().any(|outcome| outcome.is_deleted)
    {
        return PageState::Errors;
    }
    if options.shown_findings(cluster).any(|finding| finding.category == Category::Blocker) {
        return PageState::Blocked;
    }
    if cluster.outcomes().any(|outcome| outcome.is_replaced) {
        return PageState::Outdated;
    }
    if cluster.outcomes().any(|outcome| outcome.is_unknown) {
        return PageState::Unknown;
    }
    PageState::Informational
}

/// Two Clusters share a section only if their edits and their upgrade paths are the same too.
pub fn causes(cluster: &Cluster, options: ViewOptions) -> BTreeSet<Key> {
    let mut causes = fleet::causes(cluster, options.shown_findings(cluster));
    for edit in cluster.all_edits() {
        if edits::is_listed(edit, options) {
            causes.insert(Key::of((&edit.object.kind, edit.change.cause, edit.effect)));
        }
    }
    let mut upgrade_path = Vec::new();
    for step in &cluster.steps {
        let kind = step.group.as_ref().map(|group| &group.kind);
        upgrade_path.push((kind, &step.version));
    }
    causes.insert(Key::of(upgrade_path));
    causes
}

fn group_blocks(group: &Group, options: ViewOptions) -> Vec<Block> {
    let Some(outcome) = &group.plan else { return Vec::new() };
    let mut listed = Vec::from_iter(&group.edits);
    listed.retain(|edit| edits::is_listed(edit, options));
    if !outcome.is_change() && listed.is_empty() {
        return Vec::new();
    }

    let mut body = edits::list(&group.edits, Some(group), options);
    let mut replaced = Vec::from_iter(&group.machines);
    replaced.retain(|machine| machine.replaced);
    replaced.sort_by_key(|machine| machine.order);
    if !replaced.is_empty() {
        let names = replaced.iter().map(|machine| &machine.name);
        let names = words::list_up_to(names, options.limit(MAX_NAMES));
        body.push(Block::plain(format!("Would be replaced: {names}")));
    }
    body.extend(outcome::indirect_replacements(outcome).into_iter().map(Block::plain));
    body.extend(outcome::pace(group).map(Block::plain));
    body.extend(explain_replacements(group, outcome, &replaced, options));

    let title = format!("{}: {}", group.title(), outcome::describe(&[outcome]));
    let title = Block::Line(Tone::Strong, title);
    let is_harmless = !outcome.is_change() && listed.into_iter().all(edits::is_harmless);
    let priority =
        if is_harmless { CommentPriority::HarmlessEdit } else { CommentPriority::Detail };
    let blocks = vec![Block::BlankLine, title, Block::Indented(body), Block::BlankLine];
    options.prioritized(priority, blocks)
}

/// Explains the reasons that the group's list of edits does not already show.
fn explain_replacements(
    group: &Group,
    outcome: &GroupOutcome,
    replaced: &[&Machine],
    options: ViewOptions,
) -> Vec<Block> {
    let edits_show_the_cause =
        outcome.unblocked == 0 && group.edits.iter().any(|edit| edit.effect == Effect::Replace);
    let mut reasons = changes::shared_reasons(replaced);
    if edits_show_the_cause {
        reasons.retain(|shared| !repeats_an_edit(shared.reason));
    }
    let mut blocks = changes::explain_shared_reasons(&reasons, group.machines.len(), options);

    if outcome.is_replaced {
        for reason in group.reasons.iter().flatten() {
            if !(edits_show_the_cause && repeats_an_edit(reason)) {
                blocks.extend(changes::explain_reason(reason, options));
            }
        }
    }
    blocks
}

/// An edit of the version or of the kubeadm config explains itself. An edit of a template's name
/// or of a variable does not show what would differ on the Machine.
fn repeats_an_edit(reason: &Reason) -> bool {
    reason.via.is_empty() && matches!(reason.code, ReasonCode::Version | ReasonCode::KubeadmConfig)
}

fn table_of_steps(steps: &[UpgradeStep]) -> Block {
    let mut rows = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let upgraded = match &step.group {
            Some(group) => group.to_string(),
            None => "Cluster API".to_owned(),
        };
        rows.push([
            (index + 1).to_string(),
            upgraded,
            step.version.clone(),
            step.machines.map(|count| count.to_string()).unwrap_or_default(),
            step.note.clone().unwrap_or_default(),
        ]);
    }
    Block::table(["STEP", "UPGRADE", "TO", "WOULD REPLACE", "NOTE"], rows)
}

/// Lists the warnings and notes that a comment folds away with the Cluster.
fn folded_findings(cluster: &Cluster, options: ViewOptions) -> Vec<Block> {
    let mut blocks = Vec::new();
    for finding in options.shown_findings(cluster) {
        if is_never_folded(finding) {
            continue;
        }
        let priority = match finding.severity {
            Severity::Info => CommentPriority::Note,
            _ => CommentPriority::Cluster,
        };
        blocks.push(Block::Prioritized(priority, findings::list([finding], options)));
    }
    blocks
}

/// A comment prints errors and blockers above its folds, where a reviewer cannot miss them.
pub fn is_never_folded(finding: &Finding) -> bool {
    finding.severity == Severity::Error || finding.is_blocker()
}
