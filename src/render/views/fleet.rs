//! Many Clusters on one page: counted by state, the worst first, and each cause told once.

use std::collections::BTreeSet;

use super::{Detail, ViewOptions, grouped, subject};
use crate::render::page::{Block, Tone};
use crate::report::{Cluster, Finding, Key, Report};
use crate::words;

pub const MOST_NAMES: usize = 8;

/// The worst thing that a view has to say of a Cluster, worst first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum State {
    SkewErrors,
    Blocked,
    Unhealthy,
    Outdated,
    Unknown,
    Starting,
    Warned,
    Noted,
    Healthy,
    WithinPolicy,
}

impl State {
    fn words(self) -> &'static str {
        match self {
            Self::SkewErrors => "with skew errors",
            Self::Blocked => "with remediation blocked",
            Self::Unhealthy => "with unhealthy Machines",
            Self::Outdated => "outdated",
            Self::Unknown => "not fully known",
            Self::Starting => "with Machines that are starting",
            Self::Warned => "with skew warnings",
            Self::Noted => "with remarks",
            Self::Healthy => "healthy",
            Self::WithinPolicy => "within the skew policy",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::SkewErrors | Self::Blocked | Self::Unhealthy => Tone::Bad,
            Self::Healthy | Self::WithinPolicy => Tone::Good,
            _ => Tone::Strong,
        }
    }
}

pub fn census(report: &Report, state: impl Fn(&Cluster) -> State) -> Block {
    let mut states: Vec<State> = report.clusters.iter().map(state).collect();
    states.sort();
    let counts =
        words::tally(states.chunk_by(|a, b| a == b).map(|same| (same.len(), same[0].words())));
    match (report.clusters.as_slice(), states.first()) {
        ([only], Some(state)) => {
            Block::Line(Tone::Strong, format!("{}: {}", subject(report, only), state.words()))
        }
        _ => Block::Line(Tone::Strong, format!("{} Clusters: {counts}", states.len())),
    }
}

pub fn names(clusters: &[&Cluster], options: ViewOptions) -> String {
    words::list_up_to(clusters.iter().map(|cluster| cluster.title()), options.most(MOST_NAMES))
}

pub fn in_one_line(clusters: &[&Cluster]) -> String {
    match clusters.len() {
        ..=4 => words::list(clusters.iter().map(|cluster| cluster.title())),
        count => words::count(count, "Cluster"),
    }
}

/// What a view says of one Cluster.
pub struct Story {
    pub state: State,
    pub answer: String,
    pub body: Vec<Block>,
}

/// The stories of `clusters`, which come worst first. Those with the same `cause` share the story
/// of the first.
pub fn stories<'a>(
    clusters: impl IntoIterator<Item = &'a Cluster>,
    options: ViewOptions,
    cause: impl Fn(&Cluster) -> BTreeSet<Key>,
    story: impl Fn(&Cluster) -> Story,
) -> Vec<Block> {
    let key = |cluster: &&Cluster| match options.detail {
        Detail::Brief => Key::of(cause(cluster)),
        Detail::Full => Key::of(cluster.title()),
    };
    let render = |same: Vec<&Cluster>| {
        let Story { state, answer, mut body } = story(same[0]);
        let mut title = format!("Cluster {}: {answer}", same[0].title());
        if same.len() > 1 {
            title =
                format!("{} Clusters with the same cause: {}", same.len(), names(&same, options));
            body.insert(0, Block::plain(format!("For example {}: {answer}", same[0].title())));
        }
        Block::Story { tone: state.tone(), title, clusters: same.len(), body }
    };
    grouped(clusters, key).into_iter().map(render).collect()
}

/// The causes that any view has in common: reasons, doubts, waits and findings.
pub fn causes<'a>(
    cluster: &'a Cluster,
    findings: impl Iterator<Item = &'a Finding>,
) -> BTreeSet<Key> {
    findings
        .map(|finding| finding.cause)
        .chain(cluster.groups.iter().flat_map(|group| group.causes.iter().copied()))
        .collect()
}
