//! Puts many Clusters on one page: counted by state, the worst first, and each cause only once.

use std::collections::BTreeSet;

use super::counting::group_by;
use super::header;
use super::options::{Detail, MAX_NAMES, ViewOptions};
use crate::render::page::{Block, Tone};
use crate::report::{Cluster, Finding, Key, Report};
use crate::words;

/// The worst thing that one page shows of a Cluster, from worst to best. A page may leave out skew
/// or all but one group, so this can differ from the Cluster's own state.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum PageState {
    Errors,
    Blocked,
    Unhealthy,
    Outdated,
    Unknown,
    Starting,
    Warnings,
    /// Nothing is wrong, but there is something to say, such as that the Cluster is paused.
    Informational,
    Healthy,
}

impl PageState {
    pub fn tone(self) -> Tone {
        match self {
            Self::Errors | Self::Blocked | Self::Unhealthy => Tone::Bad,
            Self::Healthy => Tone::Good,
            _ => Tone::Strong,
        }
    }
}

/// What a view says about one Cluster.
pub struct ClusterSection {
    pub state: PageState,
    pub answer: String,
    pub body: Vec<Block>,
}

/// Makes the sections of `clusters`, which come worst first. On a brief page, the Clusters with the
/// same causes share the section of the first of them.
pub fn sections(
    clusters: Vec<&Cluster>,
    options: ViewOptions,
    causes_of: fn(&Cluster, ViewOptions) -> BTreeSet<Key>,
    section_of: fn(&Cluster, ViewOptions) -> ClusterSection,
) -> Vec<Block> {
    let sharing_a_section = match options.detail {
        Detail::Brief => group_by(clusters, |cluster| Key::of(causes_of(cluster, options))),
        Detail::Full => group_by(clusters, |cluster| cluster.title()),
    };
    let mut blocks = Vec::new();
    for clusters in sharing_a_section {
        let (first, count) = (clusters[0], clusters.len());
        let ClusterSection { state, answer, mut body } = section_of(first, options);
        let title = if count == 1 {
            format!("Cluster {}: {answer}", first.title())
        } else {
            body.insert(0, Block::plain(format!("For example {}: {answer}", first.title())));
            format!("{count} Clusters with the same cause: {}", names(&clusters, options))
        };
        blocks.push(Block::Section { tone: state.tone(), title, clusters: count, body });
    }
    blocks
}

/// Collects the causes of the Cluster's groups, and those of the findings that a view shows.
pub fn causes<'a>(
    cluster: &Cluster,
    findings: impl IntoIterator<Item = &'a Finding>,
) -> BTreeSet<Key> {
    let mut causes = BTreeSet::new();
    for finding in findings {
        causes.insert(finding.cause);
    }
    for group in &cluster.groups {
        causes.extend(&group.causes);
    }
    causes
}

/// Makes a first line that counts the Clusters in each state, the worst state first.
pub fn count_by_state(
    report: &Report,
    state_of: fn(&Cluster) -> PageState,
    describe: fn(PageState) -> &'static str,
) -> Block {
    if let [only] = report.clusters.as_slice() {
        let line = format!("{}: {}", header::subject(report, only), describe(state_of(only)));
        return Block::Line(Tone::Strong, line);
    }
    let mut states: Vec<PageState> = report.clusters.iter().map(state_of).collect();
    states.sort();
    let mut counts = Vec::new();
    for same_state in states.chunk_by(PartialEq::eq) {
        counts.push((same_state.len(), describe(same_state[0])));
    }
    Block::Line(Tone::Strong, format!("{} Clusters: {}", states.len(), words::tally(counts)))
}

pub fn names(clusters: &[&Cluster], options: ViewOptions) -> String {
    words::list_up_to(clusters.iter().map(|cluster| cluster.title()), options.limit(MAX_NAMES))
}

/// Names a few Clusters, and only counts more than would fit in a line.
pub fn names_or_count(clusters: &[&Cluster]) -> String {
    match clusters.len() {
        ..=4 => words::list(clusters.iter().map(|cluster| cluster.title())),
        count => words::count(count, "Cluster"),
    }
}
