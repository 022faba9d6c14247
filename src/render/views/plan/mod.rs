//! The page of `plan`: what a change would do.

mod answer;
mod comment;
mod edits;
mod outcome;
mod section;
mod table;

use super::options::ViewOptions;
use super::{findings, fleet, header};
use crate::render::page::{Block, CommentPriority, Tone};
use crate::report::Report;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let plan = report.plan.clone().unwrap_or_default();
    if let Some(line) = answer::line_if_nothing_changes(report, &plan) {
        return vec![Block::Line(Tone::Good, line)];
    }
    let first_line = Block::Line(Tone::Strong, answer::first_line(report, &plan.totals));
    let mut blocks = options.prioritized(CommentPriority::Answer, vec![first_line]);
    if options.is_comment {
        blocks.extend(comment::summary(report, options));
    }
    for line in answer::further_lines(report, &plan.totals, options) {
        blocks.push(Block::plain(line));
    }
    if !options.is_comment {
        blocks.push(Block::BlankLine);
        blocks.extend(findings::list(&report.findings, options));
        blocks.push(Block::BlankLine);
    }

    let mut clusters = Vec::from_iter(&report.clusters);
    clusters.retain(|cluster| section::is_needed(cluster, options));
    clusters.sort_by_cached_key(|cluster| section::state(cluster, options));
    blocks.extend(fleet::sections(clusters, options, section::causes, section::of_cluster));

    let body = edits::list(&plan.edits, None, options);
    if !body.is_empty() {
        let title = "Objects that no Cluster uses".to_owned();
        blocks.push(Block::Section { tone: Tone::Strong, title, clusters: 0, body });
    }
    if options.is_comment {
        blocks.extend(comment::notes(report, options));
    }
    blocks.push(header::release_and_assumptions(report));
    blocks
}
