//! The parts that only a plan's pull request comment has, where each Cluster's section is folded.

use std::collections::BTreeSet;

use super::section::{self, is_never_folded};
use super::{edits, table};
use crate::render::page::{Block, CommentPriority};
use crate::render::views::counting::group_by;
use crate::render::views::options::ViewOptions;
use crate::render::views::{findings, gate};
use crate::report::{Cluster, Edit, Finding, Report, Severity};
use crate::words;

/// Makes what stands unfolded below the answer: errors, the groups that would change, and the
/// warnings that belong to no Cluster.
pub fn summary(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut blocks = errors(report, options);
    let table = Vec::from_iter(table::of_changed_groups(report));
    blocks.push(Block::Prioritized(CommentPriority::Summary, table));
    blocks.extend(count_harmless_labels(report));
    for finding in &report.findings {
        let is_warning = finding.severity == Severity::Warning && !is_never_folded(finding);
        if is_warning && !is_listed_by_gate(report, None, finding) {
            let warning = findings::list([finding], options);
            blocks.push(Block::Prioritized(CommentPriority::Summary, warning));
        }
    }
    blocks
}

/// Makes a fold with the notes that belong to no Cluster.
pub fn notes(report: &Report, options: ViewOptions) -> Option<Block> {
    let mut notes = Vec::new();
    for finding in &report.findings {
        if finding.severity == Severity::Info && !is_never_folded(finding) {
            let note = findings::list([finding], options);
            notes.push(Block::Prioritized(CommentPriority::Note, note));
        }
    }
    if notes.is_empty() { None } else { Some(Block::Aside("Notes", notes)) }
}

/// Lists errors and blockers. Those with one cause in several places are printed once.
fn errors(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut errors: Vec<(Option<&Cluster>, &Finding)> = Vec::new();
    for finding in &report.findings {
        errors.push((None, finding));
    }
    for cluster in &report.clusters {
        if cluster.is_changed || section::is_needed(cluster, options) {
            for finding in options.shown_findings(cluster) {
                errors.push((Some(cluster), finding));
            }
        }
    }
    errors.retain(|(cluster, finding)| {
        is_never_folded(finding) && !is_listed_by_gate(report, *cluster, finding)
    });

    let mut blocks = Vec::new();
    for same_cause in group_by(errors, |(_, finding)| (finding.cause, finding.preexisting)) {
        let error = findings::list([&merge(&same_cause, options)], options);
        blocks.push(Block::Prioritized(CommentPriority::Error, error));
    }
    blocks
}

/// Returns the first finding, with a message that also says where the others are.
fn merge(same_cause: &[(Option<&Cluster>, &Finding)], options: ViewOptions) -> Finding {
    let (cluster, first) = same_cause[0];
    let mut merged = first.clone();
    if let Some(cluster) = cluster
        && !options.has_one_cluster
    {
        merged.message = format!("{}: {}", cluster.title(), merged.message);
    }
    if same_cause.len() > 1 {
        let places = same_cause[1..].iter().map(|(cluster, finding)| place(*cluster, finding));
        merged.message += &format!(" The same holds for {}.", words::list(places));
    }
    if merged.preexisting {
        merged.message += " That is so without the change too.";
    }
    merged
}

fn place(cluster: Option<&Cluster>, finding: &Finding) -> String {
    match (&finding.object, cluster) {
        (Some(object), Some(cluster)) => format!("{object} in {}", cluster.title()),
        (Some(object), None) => object.to_string(),
        (None, Some(cluster)) => cluster.title(),
        (None, None) => "another object".to_owned(),
    }
}

fn is_listed_by_gate(report: &Report, cluster: Option<&Cluster>, finding: &Finding) -> bool {
    let Some(gate) = &report.gate else { return false };
    gate::is_listed_in_comment(gate, cluster, finding)
}

/// Makes one line for all the labels and annotations that would replace nothing.
fn count_harmless_labels(report: &Report) -> Option<Block> {
    let mut keys = BTreeSet::new();
    let mut changes = 0;
    if let Some(plan) = &report.plan {
        changes += add_harmless_labels(&mut keys, &plan.edits);
    }
    for cluster in &report.clusters {
        changes += add_harmless_labels(&mut keys, cluster.all_edits());
    }
    if changes == 0 {
        return None;
    }
    Some(Block::plain(format!(
        "Labels and annotations that would replace nothing: {} ({})",
        words::count(changes, "change"),
        words::list(keys)
    )))
}

/// Adds the keys of the harmless labels among the edits, and returns how many changes those are.
fn add_harmless_labels<'a>(
    keys: &mut BTreeSet<&'a str>,
    edits: impl IntoIterator<Item = &'a Edit>,
) -> usize {
    // The report has an edit of a template once for each group that uses the template.
    let mut distinct = BTreeSet::new();
    for edit in edits {
        if edits::is_harmless_label(edit) {
            distinct.insert((&edit.object, &edit.change.path));
            keys.extend(edits::label_key(edit));
        }
    }
    distinct.len()
}
