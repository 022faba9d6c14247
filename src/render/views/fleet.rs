//! Many Clusters on one page: counted by state, the worst first, and each cause told once.

use std::collections::{BTreeSet, HashSet};

use super::{Detail, ViewOptions, grouped};
use crate::render::page::{Block, Tone};
use crate::report::{Change, Cluster, Finding, Report};
use crate::words;

pub const MOST_NAMES: usize = 8;

/// The worst thing that a view has to say of a Cluster, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    SkewErrors,
    Blocked,
    Unhealthy,
    Outdated,
    Unknown,
    Unsettled,
    Warned,
    Noted,
    Healthy,
    WithinPolicy,
}

impl State {
    fn words(self) -> &'static str {
        match self {
            Self::SkewErrors => "with skew errors",
            Self::Blocked => "blocked",
            Self::Unhealthy => "with unhealthy Machines",
            Self::Outdated => "with Machines to replace",
            Self::Unknown => "unknown",
            Self::Unsettled => "not settled",
            Self::Warned => "with warnings",
            Self::Noted => "with notes",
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
    let counts = words::tally(states.chunk_by(|a, b| a == b).map(|same| (same.len(), same[0].words())));
    match (report.clusters.as_slice(), states.first()) {
        ([only], Some(state)) => Block::Line(Tone::Strong, format!("Cluster {}: {}", only.title(), state.words())),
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

/// The stories of `clusters`, which come worst first. Those with the same `cause` share the story of the first.
pub fn stories<'a>(
    clusters: impl IntoIterator<Item = &'a Cluster>,
    options: ViewOptions,
    cause: impl Fn(&Cluster) -> Vec<String>,
    story: impl Fn(&Cluster) -> Story,
) -> Vec<Block> {
    let key = |cluster: &&Cluster| match options.detail {
        Detail::Brief => Anonymiser::of(cluster).all(cause(cluster)),
        Detail::Full => BTreeSet::from([cluster.title()]),
    };
    let render = |same: Vec<&Cluster>| {
        let Story { state, answer, mut body } = story(same[0]);
        let mut title = format!("Cluster {}: {answer}", same[0].title());
        if same.len() > 1 {
            title = format!("{} Clusters with the same cause: {}", same.len(), names(&same, options));
            body.insert(0, Block::plain(format!("For example {}: {answer}", same[0].title())));
        }
        Block::Story { tone: state.tone(), title, clusters: same.len(), body }
    };
    grouped(clusters, key).into_iter().map(render).collect()
}

/// The causes that any view has in common: reasons, doubts, waits and findings.
pub fn causes<'a>(cluster: &'a Cluster, findings: impl Iterator<Item = &'a Finding>) -> Vec<String> {
    let mut causes: Vec<String> = findings.map(|finding| finding.message.clone()).collect();
    for group in &cluster.groups {
        let reasons: HashSet<_> = group.machines.iter().flat_map(|machine| &machine.reasons).collect();
        let notes: HashSet<_> = group.machines.iter().filter_map(|machine| machine.note.clone()).collect();
        let changes = reasons.iter().flat_map(|reason| &reason.changes).chain(&group.in_place).map(fingerprint);
        let own = (reasons.iter().map(|reason| words::code(reason.code)).chain(changes).chain(notes))
            .chain([&group.waits_for, &group.note].into_iter().flatten().cloned())
            .chain(group.paused.then(|| "paused".to_owned()));
        causes.extend(own.map(|cause| format!("{} {cause}", group.kind)));
    }
    causes
}

pub fn fingerprint(change: &Change) -> String {
    let [from, to] = [change.from(), change.to()].map(|value| value.map(ToString::to_string).unwrap_or_default());
    format!("{} {:?} {from} {to} {:?}", change.path, change.op, change.size)
}

/// Takes out of a text what differs between two Clusters that have the same trouble: their names, and times.
pub struct Anonymiser<'a> {
    cluster: &'a str,
    members: HashSet<&'a str>,
}

impl<'a> Anonymiser<'a> {
    pub fn of(cluster: &'a Cluster) -> Self {
        let (groups, machines) = (cluster.groups.iter().map(|it| &it.name), cluster.machines().map(|it| &it.name));
        Self { cluster: &cluster.name, members: groups.chain(machines).map(String::as_str).collect() }
    }

    fn all(&self, texts: Vec<String>) -> BTreeSet<String> {
        texts.iter().map(|text| self.text(text)).collect()
    }

    pub fn text(&self, text: &str) -> String {
        let words: Vec<&str> = text.split(' ').map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
        let is_unit = |word: &str| ["second", "minute", "hour", "day"].contains(&word.trim_end_matches('s'));
        let anonymous = |(at, word): (usize, &&str)| match word.strip_prefix(self.cluster) {
            _ if self.members.contains(word)
                || is_unit(word)
                || words.get(at + 1).is_some_and(|next| is_unit(next)) =>
            {
                "*".to_owned()
            }
            Some(rest) if rest.is_empty() || rest.starts_with('-') => format!("*{rest}"),
            _ => (*word).to_owned(),
        };
        words.iter().enumerate().map(anonymous).collect::<Vec<_>>().join(" ")
    }
}
