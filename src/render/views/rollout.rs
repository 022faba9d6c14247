//! Which Machines will be replaced, why, in what order, and what holds it up.

use std::collections::HashMap;

use super::fleet::{self, State, Story};
use super::group::{self, answer, is_replaced};
use super::{Detail, View, ViewOptions, findings, grounds, release, subject};
use crate::render::page::{Block, Tone};
use crate::report::{
    Category, Cluster, Code, Finding, Group, Key, Machine, ObjectName, Pending, Report, Severity,
    Verdict,
};
use crate::words;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let [cluster] = report.clusters.as_slice() else {
        return [census(report, options), stories(report, options)].concat();
    };
    let Story { state, answer, body } = story(cluster, options);
    let answer = format!("{}: {answer}", subject(report, cluster));
    if state == State::Healthy && report.findings.is_empty() && options.detail == Detail::Brief {
        return vec![Block::Line(state.tone(), format!("{answer} ({})", release(report)))];
    }
    [leading(report, vec![Block::Line(state.tone(), answer)], options), body].concat()
}

/// The worst trouble of a page's only Cluster follows the answer at once.
fn leading(report: &Report, mut answer: Vec<Block>, options: ViewOptions) -> Vec<Block> {
    if let Some(finding) = report.clusters.first().and_then(|cluster| lead(cluster, options)) {
        answer.extend(findings::lead(finding, options));
    }
    answer.into_iter().chain(grounds(report, options)).collect()
}

fn lead(cluster: &Cluster, options: ViewOptions) -> Option<&Finding> {
    if !options.has_one_cluster {
        return None;
    }
    let troubles =
        options.findings(cluster).filter(|finding| finding.severity.is_at_least(Severity::Warning));
    troubles.min_by_key(|finding| (finding.severity.rank(), finding.category == Category::Stale))
}

/// The Clusters by state, and then their Machines.
pub fn census(report: &Report, options: ViewOptions) -> Vec<Block> {
    let clusters = fleet::census(report, |cluster| state(cluster, options));
    leading(
        report,
        vec![
            clusters,
            Block::plain(tally(report.clusters.iter().flat_map(|cluster| &cluster.groups))),
        ],
        options,
    )
}

pub fn stories(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut clusters: Vec<&Cluster> = report.clusters.iter().collect();
    clusters.sort_by_cached_key(|cluster| state(cluster, options));
    // The overview has told of skew already, and a Cluster with no other trouble has no story.
    let is_quiet = |cluster: &&Cluster| {
        options.detail == Detail::Brief && state_of_machines(cluster, options) == State::Healthy
    };
    let (quiet, others): (Vec<_>, Vec<_>) = clusters.into_iter().partition(is_quiet);
    let cause = |cluster: &Cluster| {
        let mut causes = fleet::causes(cluster, options.findings(cluster));
        causes.extend(unsettled(cluster, options).iter().map(|pending| pending.cause));
        causes.extend(
            cluster
                .groups
                .iter()
                .filter(|group| group.is_unseen())
                .map(|group| Key::of(&group.kind)),
        );
        causes
    };
    let mut blocks = fleet::stories(others, options, cause, |cluster| story(cluster, options));
    if !quiet.is_empty() {
        let machines = match quiet.iter().map(|cluster| cluster.machines().count()).sum() {
            0 => String::new(),
            all => format!(" ({})", words::count(all, "Machine")),
        };
        let line = format!("Up to date: {}{machines}", fleet::in_one_line(&quiet));
        blocks.extend([Block::Gap, Block::Line(Tone::Good, line)]);
    }
    blocks
}

fn state(cluster: &Cluster, options: ViewOptions) -> State {
    let skew = cluster.findings.iter().filter(|finding| finding.category == Category::Skew);
    let of_skew = match skew.map(|finding| finding.severity).min_by_key(|severity| severity.rank())
    {
        Some(Severity::Error) => State::SkewErrors,
        Some(Severity::Warning) if options.view == View::Overview => State::Warned,
        _ => State::Healthy,
    };
    of_skew.min(state_of_machines(cluster, options))
}

fn state_of_machines(cluster: &Cluster, options: ViewOptions) -> State {
    let findings = || options.findings(cluster);
    let has_machine = |test: fn(&Machine) -> bool| cluster.machines().any(test);
    let ranks = [
        (State::Blocked, findings().any(|finding| finding.category == Category::Blocker)),
        (
            State::Errors,
            findings().any(|it| it.category == Category::Notice && it.severity == Severity::Error),
        ),
        (State::Unhealthy, findings().any(|finding| finding.code == Code::NotReady)),
        (
            State::Outdated,
            has_machine(is_replaced)
                || cluster.groups.iter().any(|it| it.verdict == Some(Verdict::Outdated)),
        ),
        (
            State::Unknown,
            has_machine(|it| it.verdict == Verdict::Unknown)
                || cluster.groups.iter().any(Group::is_unseen),
        ),
        (State::Unsettled, !cluster.unfinished.is_empty()),
        (State::Warned, findings().any(|finding| finding.severity.is_at_least(Severity::Warning))),
        (
            State::Noted,
            findings().next().is_some()
                || cluster.groups.iter().any(|it| it.paused || !it.in_place.is_empty()),
        ),
    ];
    ranks.into_iter().find_map(|(state, holds)| holds.then_some(state)).unwrap_or(State::Healthy)
}

/// What keeps the Cluster from being finished, where nothing else on the page tells.
fn unsettled(cluster: &Cluster, options: ViewOptions) -> &[Pending] {
    let is_shown = state_of_machines(cluster, options) <= State::Outdated;
    if is_shown { &[] } else { &cluster.unfinished }
}

/// What becomes of the Machines, and of the groups that have none.
fn tally<'a>(groups: impl Iterator<Item = &'a Group> + Clone) -> String {
    let machines: Vec<&Machine> = groups.clone().flat_map(|group| &group.machines).collect();
    if machines.is_empty() && groups.clone().all(|group| group.verdict.is_none()) {
        return answer(machines.into_iter());
    }
    let verdicts = Vec::from_iter(
        groups.filter_map(|it| if it.is_unseen() { Some(Verdict::Unknown) } else { it.verdict }),
    );
    let counts = [
        (Verdict::Outdated, "outdated"),
        (Verdict::Unknown, "unknown"),
        (Verdict::UpToDate, "up to date"),
    ]
    .map(|(verdict, phrase)| (verdicts.iter().filter(|it| **it == verdict).count(), phrase));
    let of_groups = (!verdicts.is_empty()).then(|| {
        let groups = words::count(verdicts.len(), "group");
        match counts.iter().find(|(count, _)| *count == verdicts.len()) {
            Some((_, phrase)) => format!("{groups} without Machines {phrase}"),
            None => format!("{groups} without Machines: {}", words::tally(counts)),
        }
    });
    let of_machines = (!machines.is_empty()).then(|| answer(machines.into_iter()));
    of_machines.into_iter().chain(of_groups).collect::<Vec<_>>().join("; ")
}

fn story(cluster: &Cluster, options: ViewOptions) -> Story {
    let lead = lead(cluster, options);
    let rest =
        options.findings(cluster).filter(|it| !lead.is_some_and(|lead| std::ptr::eq(lead, *it)));
    let (blockers, others): (Vec<_>, Vec<_>) =
        rest.partition(|it| it.category == Category::Blocker);
    let mut by_group: HashMap<Option<&ObjectName>, Vec<&Finding>> = HashMap::new();
    blockers
        .iter()
        .for_each(|blocker| by_group.entry(blocker.group.as_ref()).or_default().push(blocker));
    let mut body = vec![Block::Gap];
    for group in &cluster.groups {
        body.extend(group::blocks(
            group,
            by_group.get(&Some(&group.object())).cloned().unwrap_or_default(),
            options,
        ));
    }
    body.push(Block::Gap);
    body.extend(findings::list(
        by_group.remove(&None).into_iter().flatten().chain(others),
        options,
    ));
    let open: Vec<&str> =
        unsettled(cluster, options).iter().map(|pending| pending.text.as_str()).collect();
    body.extend(
        (!open.is_empty()).then(|| Block::plain(format!("Not settled: {}", open.join("; ")))),
    );
    let blocked =
        if state_of_machines(cluster, options) == State::Blocked { "; blocked" } else { "" };
    Story {
        state: state(cluster, options),
        answer: format!("{}{blocked}", tally(cluster.groups.iter())),
        body,
    }
}
