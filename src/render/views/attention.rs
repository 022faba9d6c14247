//! The first screen of a fleet: one line of answer, and a row for each Cluster that is not healthy.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::counting::group_by;
use super::options::{MAX_ROWS, ViewOptions};
use super::{fleet, header};
use crate::render::page::{Block, Tone};
use crate::report::{Cluster, ClusterState, Report, Severity};
use crate::words;

const MAX_CLUSTERS_WITH_WARNINGS: usize = 4;

pub fn answer(report: &Report, options: ViewOptions) -> Block {
    if let [only] = report.clusters.as_slice() {
        let line = format!("{}: {}", header::subject(report, only), describe_state(only, options));
        return Block::Line(tone(state(only)), line);
    }
    let all = report.clusters.len();
    let rolling = count_in_state(report, ClusterState::Rolling);
    let healthy = count_in_state(report, ClusterState::Healthy);
    if healthy == all {
        return Block::Line(Tone::Good, format!("All {all} Clusters are healthy"));
    }
    let mut line = match all - rolling - healthy {
        0 => format!("None of {all} Clusters needs attention"),
        1 => format!("1 of {all} Clusters needs attention"),
        several => format!("{several} of {all} Clusters need attention"),
    };
    let others = words::tally([(rolling, "rolling"), (healthy, "healthy")]);
    if !others.is_empty() {
        line += &format!("; {others}");
    }
    Block::Line(Tone::Strong, line)
}

/// If there are too many rows, Clusters with the same cause share one. Those that still do not fit
/// are only counted.
pub fn table(report: &Report, options: ViewOptions) -> Vec<Block> {
    let max_rows = options.limit(MAX_ROWS);
    let mut clusters = worst_first(report);
    clusters.retain(|cluster| state(cluster) != ClusterState::Healthy);
    let rows: Vec<Vec<&Cluster>> = if clusters.len() > max_rows {
        group_by(clusters, |cluster| (cluster.state, fleet::causes(cluster, &cluster.findings)))
    } else {
        clusters.into_iter().map(|cluster| vec![cluster]).collect()
    };
    let (shown, left_out) = rows.split_at(rows.len().min(max_rows));

    let cells = shown.iter().map(|same_cause| row(same_cause, options)).collect();
    let header = ["CLUSTER", "STATE", "FOR", "WHY"];
    let mut blocks = vec![Block::BlankLine, Block::table(header, cells)];
    if !left_out.is_empty() {
        let line = format!("and {} (-o wide lists all)", count_left_out(&left_out.concat()));
        blocks.push(Block::plain(line));
    }
    blocks.push(Block::BlankLine);
    blocks
}

/// Ends a page that has no room for a section on each Cluster. It names the warnings that no row of
/// the table explains, so that none goes unmentioned.
pub fn in_place_of_sections(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut with_warnings = Vec::new();
    for cluster in &report.clusters {
        let codes = warning_codes(cluster);
        if !codes.is_empty() && state(cluster) >= ClusterState::Rolling {
            with_warnings.push(format!("{} ({})", cluster.title(), codes.join(", ")));
        }
    }
    let mut blocks = vec![Block::BlankLine];
    if !with_warnings.is_empty() {
        let names = words::list_up_to(with_warnings, options.limit(MAX_CLUSTERS_WITH_WARNINGS));
        blocks.push(Block::Line(Tone::Warning, format!("With warnings: {names}")));
    }
    blocks.push(Block::plain("Give a Cluster's name, or -o wide, for the details and what to do."));
    blocks
}

/// Within a state, the Cluster that has been in it the longest comes first.
pub fn worst_first(report: &Report) -> Vec<&Cluster> {
    let mut clusters = Vec::from_iter(&report.clusters);
    clusters.sort_by_key(|cluster| (state(cluster), cluster.state_since.unwrap_or(Timestamp::MAX)));
    clusters
}

/// Describes a state that affects every group and Machine of the Cluster, so that a page about only
/// one of them has to mention it.
pub fn cluster_wide_state(cluster: &Cluster) -> Option<&'static str> {
    match cluster.state? {
        ClusterState::Deleting => Some("the Cluster is being deleted"),
        ClusterState::Unreachable => Some("the Cluster is unreachable"),
        ClusterState::Paused => Some("the Cluster is paused"),
        _ => None,
    }
}

fn state(cluster: &Cluster) -> ClusterState {
    cluster.state.unwrap_or(ClusterState::Unknown)
}

fn count_in_state(report: &Report, counted: ClusterState) -> usize {
    report.clusters.iter().filter(|cluster| state(cluster) == counted).count()
}

fn tone(state: ClusterState) -> Tone {
    match state {
        ClusterState::Deleting
        | ClusterState::Unreachable
        | ClusterState::Blocked
        | ClusterState::Unhealthy => Tone::Bad,
        ClusterState::Paused | ClusterState::Rolling | ClusterState::Unknown => Tone::Strong,
        ClusterState::Healthy => Tone::Good,
    }
}

fn describe_state(cluster: &Cluster, options: ViewOptions) -> String {
    let mut text = words::code(state(cluster));
    if let Some(since) = cluster.state_since {
        text += &format!(" for {}", words::age(since, options.now));
    }
    match &cluster.state_reason {
        Some(reason) => format!("{text}: {reason}"),
        None if warning_codes(cluster).is_empty() => text,
        None => format!("{text}, with warnings"),
    }
}

/// The row describes the first of the Clusters, and counts the others.
fn row(same_cause: &[&Cluster], options: ViewOptions) -> [String; 4] {
    let first = same_cause[0];
    let mut why = first.state_reason.clone().unwrap_or_default();
    if same_cause.len() > 1 {
        why += &format!("; the same in {}", words::count(same_cause.len() - 1, "other Cluster"));
    }
    let age = first.state_since.map(|since| words::age(since, options.now));
    [first.title(), words::code(state(first)), age.unwrap_or_default(), why]
}

/// Gives `3 more blocked, 2 more rolling`.
fn count_left_out(worst_first: &[&Cluster]) -> String {
    let mut counts = Vec::new();
    for same_state in worst_first.chunk_by(|one, other| one.state == other.state) {
        counts.push(format!("{} more {}", same_state.len(), words::code(state(same_state[0]))));
    }
    counts.join(", ")
}

fn warning_codes(cluster: &Cluster) -> Vec<String> {
    let mut codes = BTreeSet::new();
    for finding in &cluster.findings {
        if finding.severity.is_at_least(Severity::Warning) {
            codes.insert(words::code(finding.code));
        }
    }
    Vec::from_iter(codes)
}
