//! What a plan says differently on a pull request, where the story of each Cluster is folded.

use std::collections::BTreeSet;

use super::digest;
use crate::render::page::{Block, Importance};
use crate::render::views::{ViewOptions, findings, gate, grouped};
use crate::report::{Cluster, Edit, Effect, Finding, Outcome, Report, Severity};
use crate::words;

/// Cluster API's own labels and annotations steer its controllers, as `paused` does.
const CLUSTER_API_DOMAIN: &str = "cluster.x-k8s.io/";

/// What stands unfolded below the answer: errors, the groups that change, and the warnings that
/// belong to no Cluster.
pub fn summary(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut blocks = errors(report, options);
    blocks.push(Block::Ranked(Importance::Summary, Vec::from_iter(digest::table(report))));
    blocks.extend(plain_labels(report));
    for finding in &report.findings {
        let is_warning = !is_error(finding) && finding.severity == Severity::Warning;
        if is_warning && !is_named_by_gate(report, None, finding) {
            blocks.push(Block::Ranked(Importance::Summary, findings::list([finding], options)));
        }
    }
    blocks
}

/// Errors and blockers. Those with one cause in several Clusters are told once.
fn errors(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut errors = Vec::from_iter(report.findings.iter().map(|finding| (None, finding)));
    for cluster in
        report.clusters.iter().filter(|it| super::has_story(it, options) || it.is_changed)
    {
        errors.extend(options.findings(cluster).map(|finding| (Some(cluster), finding)));
    }
    errors.retain(|(cluster, it)| is_error(it) && !is_named_by_gate(report, *cluster, it));

    let mut blocks = Vec::new();
    for same in grouped(errors, |(_, finding)| (finding.cause, finding.preexisting)) {
        let mut finding = same[0].1.clone();
        if let Some(cluster) = same[0].0.filter(|_| !options.has_one_cluster) {
            finding.message = format!("{}: {}", cluster.title(), finding.message);
        }
        if same.len() > 1 {
            let others = words::list(same[1..].iter().map(|(cluster, it)| place(*cluster, it)));
            finding.message += &format!(" The same holds for {others}.");
        }
        if finding.preexisting {
            finding.message += " That is so without the change too.";
        }
        blocks.push(Block::Ranked(Importance::Error, findings::list([&finding], options)));
    }
    blocks
}

fn place(cluster: Option<&Cluster>, finding: &Finding) -> String {
    match (&finding.object, cluster) {
        (Some(object), Some(cluster)) => format!("{object} in {}", cluster.title()),
        (Some(object), None) => object.to_string(),
        (None, Some(cluster)) => cluster.title(),
        (None, None) => "another object".to_owned(),
    }
}

fn is_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error || finding.is_blocker()
}

fn is_named_by_gate(report: &Report, cluster: Option<&Cluster>, finding: &Finding) -> bool {
    report.gate.as_ref().is_some_and(|gate| gate::comment_names(gate, cluster, finding))
}

/// The warnings and notes of a Cluster. Its errors stand above the folds.
pub fn folded_findings(cluster: &Cluster, options: ViewOptions) -> Vec<Block> {
    let mut blocks = Vec::new();
    for finding in options.findings(cluster).filter(|finding| !is_error(finding)) {
        let is_note = finding.severity == Severity::Info;
        let importance = if is_note { Importance::Note } else { Importance::Cluster };
        blocks.push(Block::Ranked(importance, findings::list([finding], options)));
    }
    blocks
}

/// A fold with the notes that belong to no Cluster.
pub fn notes(report: &Report, options: ViewOptions) -> Option<Block> {
    let mut notes = Vec::new();
    for finding in &report.findings {
        if finding.severity == Severity::Info && !is_error(finding) {
            notes.push(Block::Ranked(Importance::Note, findings::list([finding], options)));
        }
    }
    (!notes.is_empty()).then_some(Block::Aside("Notes", notes))
}

/// One line for all the labels and annotations that replace nothing.
fn plain_labels(report: &Report) -> Option<Block> {
    let mut edits = Vec::new();
    edits.extend(report.plan.iter().flat_map(|plan| &plan.edits).map(|edit| (None, edit)));
    for (at, cluster) in report.clusters.iter().enumerate() {
        edits.extend(cluster.all_edits().map(|edit| (Some(at), edit)));
    }
    // An edit of a template is in the report once for each group that uses the template.
    let (mut changes, mut keys) = (BTreeSet::new(), BTreeSet::new());
    for (cluster, edit) in edits.into_iter().filter(|(_, edit)| is_plain_label(edit)) {
        changes.insert((cluster, &edit.object, &edit.change.path));
        keys.extend(label_key(edit));
    }
    if changes.is_empty() {
        return None;
    }
    Some(Block::plain(format!(
        "Labels and annotations that would replace nothing: {} ({})",
        words::count(changes.len(), "change"),
        words::list(keys)
    )))
}

/// Whether the edit replaces and removes no Machine.
pub fn is_harmless(edit: &Edit) -> bool {
    matches!(edit.effect, Effect::InPlace | Effect::FutureOnly)
}

pub fn is_plain_label(edit: &Edit) -> bool {
    is_harmless(edit) && label_key(edit).is_some_and(|key| !key.contains(CLUSTER_API_DOMAIN))
}

pub fn has_only_plain_labels(cluster: &Cluster) -> bool {
    cluster.all_edits().next().is_some()
        && cluster.all_edits().all(is_plain_label)
        && !super::outcomes(cluster).any(Outcome::is_change)
}

/// The key of the label or the annotation that the edit changes.
fn label_key(edit: &Edit) -> Option<&str> {
    let path = &edit.change.path;
    let (_, key) =
        path.split_once("metadata.labels[").or(path.split_once("metadata.annotations["))?;
    key.strip_suffix(']')
}
