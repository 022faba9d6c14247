//! The first screen of a fleet: one line of answer, and a row for each Cluster that is not healthy.

use jiff::Timestamp;

use super::{ViewOptions, fleet, grouped, subject};
use crate::render::page::{Block, Tone};
use crate::report::{Cluster, ClusterState, Report, Severity};
use crate::words;

/// With more rows than this, Clusters with the same cause share one, and the rest are only counted.
const MOST_ROWS: usize = 12;

pub fn answer(report: &Report, options: ViewOptions) -> Block {
    if let [only] = report.clusters.as_slice() {
        let line = format!("{}: {}", subject(report, only), state_in_words(only, options));
        return Block::Line(tone(state(only)), line);
    }
    let all = report.clusters.len();
    let count = |wanted| report.clusters.iter().filter(|it| state(it) == wanted).count();
    let (rolling, healthy) = (count(ClusterState::Rolling), count(ClusterState::Healthy));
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

pub fn table(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut clusters = worst_first(report);
    clusters.retain(|cluster| state(cluster) != ClusterState::Healthy);
    let rows: Vec<Vec<&Cluster>> = if clusters.len() > options.most(MOST_ROWS) {
        grouped(clusters, |it| (it.state, fleet::causes(it, it.findings.iter())))
    } else {
        clusters.into_iter().map(|cluster| vec![cluster]).collect()
    };
    let (shown, rest) = rows.split_at(rows.len().min(options.most(MOST_ROWS)));

    let cells = shown.iter().map(|alike| row(alike, options)).collect();
    let header = ["CLUSTER", "STATE", "FOR", "WHY"];
    let mut blocks = vec![Block::Gap, Block::table(header, cells)];
    if !rest.is_empty() {
        let line = format!("and {} (-o wide lists all)", tally(&rest.concat()));
        blocks.push(Block::plain(line));
    }
    blocks.push(Block::Gap);
    blocks
}

/// Stands in for the details of a fleet, so that no warning goes unmentioned.
pub fn where_the_rest_is(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut warned = Vec::new();
    for cluster in &report.clusters {
        let codes = warnings(cluster);
        if !codes.is_empty() && state(cluster) >= ClusterState::Rolling {
            warned.push(format!("{} ({})", cluster.title(), codes.join(", ")));
        }
    }
    let mut blocks = vec![Block::Gap];
    if !warned.is_empty() {
        let line = format!("With warnings: {}", words::list_up_to(warned, options.most(4)));
        blocks.push(Block::Line(Tone::Warning, line));
    }
    blocks.push(Block::plain("Give a Cluster's name, or -o wide, for the details and what to do."));
    blocks
}

/// Within a state, the one that has been in it the longest comes first.
pub fn worst_first(report: &Report) -> Vec<&Cluster> {
    let mut clusters = Vec::from_iter(&report.clusters);
    clusters.sort_by_key(|it| (state(it), it.state_since.unwrap_or(Timestamp::MAX)));
    clusters
}

/// The states that bear on every group and Machine of the Cluster, and so on any page about one.
pub fn overriding_state(cluster: &Cluster) -> Option<&'static str> {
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

fn state_in_words(cluster: &Cluster, options: ViewOptions) -> String {
    let mut text = words::code(state(cluster));
    if let Some(since) = cluster.state_since {
        text += &format!(" for {}", words::age(since, options.now));
    }
    match &cluster.state_reason {
        Some(reason) => format!("{text}: {reason}"),
        None if warnings(cluster).is_empty() => text,
        None => format!("{text}, with warnings"),
    }
}

/// The first of the Clusters stands for all.
fn row(alike: &[&Cluster], options: ViewOptions) -> [String; 4] {
    let first = alike[0];
    let mut why = first.state_reason.clone().unwrap_or_default();
    if alike.len() > 1 {
        why += &format!("; the same in {}", words::count(alike.len() - 1, "other Cluster"));
    }
    let lasting = first.state_since.map(|since| words::age(since, options.now));
    [first.title(), words::code(state(first)), lasting.unwrap_or_default(), why]
}

/// `3 more blocked, 2 more rolling`, of Clusters that come worst first.
fn tally(clusters: &[&Cluster]) -> String {
    let mut counts = Vec::new();
    for same in clusters.chunk_by(|one, other| one.state == other.state) {
        counts.push(format!("{} more {}", same.len(), words::code(state(same[0]))));
    }
    counts.join(", ")
}

fn warnings(cluster: &Cluster) -> Vec<String> {
    let serious = cluster.findings.iter().filter(|it| it.severity.is_at_least(Severity::Warning));
    let mut codes = Vec::from_iter(serious.map(|finding| words::code(finding.code)));
    codes.sort();
    codes.dedup();
    codes
}
