//! Which Machines will be replaced, why, in what order, and what holds it up.

use std::collections::{BTreeSet, HashMap};

use super::fleet::{self, State, Story};
use super::group::{self, is_replaced};
use super::{Detail, ViewOptions, attention, count_by_kind, findings, grounds, release, subject};
use crate::render::page::{Block, Tone};
use crate::report::{
    Category, Cluster, ClusterState, Code, Finding, Group, HealthState, Key, ObjectName, Pending,
    Report, Severity, Verdict,
};
use crate::words;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let [cluster] = report.clusters.as_slice() else {
        return [first_screen(report, options), stories(report, options)].concat();
    };
    let Story { state, answer, body } = story(cluster, options);
    let answer = format!("{}: {answer}", subject(report, cluster));
    if is_quiet(cluster, options) && report.findings.is_empty() {
        return vec![Block::Line(state.tone(), format!("{answer} ({})", release(report)))];
    }
    let mut blocks = vec![Block::Line(state.tone(), answer)];
    blocks.extend(lead_blocks(report, options));
    blocks.extend(grounds(report, options));
    blocks.extend(body);
    blocks
}

/// The answer, the Clusters that need attention, and what becomes of their Machines.
pub fn first_screen(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut blocks = vec![attention::answer(report, options)];
    if !options.has_one_cluster {
        blocks.extend(attention::table(report, options));
    }
    let groups = Vec::from_iter(report.clusters.iter().flat_map(|cluster| &cluster.groups));
    blocks.push(Block::plain(tally(&groups)));
    blocks.extend(lead_blocks(report, options));
    blocks.extend(grounds(report, options));
    blocks
}

fn lead_blocks(report: &Report, options: ViewOptions) -> Vec<Block> {
    match report.clusters.first().and_then(|cluster| lead(cluster, options)) {
        Some(finding) => findings::lead(finding, options),
        None => Vec::new(),
    }
}

/// The worst trouble of a page's only Cluster, which follows the answer at once.
fn lead(cluster: &Cluster, options: ViewOptions) -> Option<&Finding> {
    if !options.has_one_cluster {
        return None;
    }
    let troubles =
        options.findings(cluster).filter(|finding| finding.severity.is_at_least(Severity::Warning));
    troubles.min_by_key(|finding| {
        let explains_the_rest = matches!(finding.code, Code::Deleting | Code::Unreachable);
        (!explains_the_rest, finding.severity.rank(), finding.category == Category::Stale)
    })
}

pub fn stories(report: &Report, options: ViewOptions) -> Vec<Block> {
    let (quiet, others): (Vec<&Cluster>, Vec<_>) =
        attention::worst_first(report).into_iter().partition(|it| is_quiet(it, options));
    let mut blocks =
        fleet::stories(others, options, |it| causes(it, options), |it| story(it, options));
    if !quiet.is_empty() {
        let mut line = format!("Up to date: {}", fleet::in_one_line(&quiet));
        let machines = quiet.iter().map(|cluster| cluster.machines().count()).sum();
        if machines > 0 {
            line += &format!(" ({})", words::count(machines, "Machine"));
        }
        blocks.extend([Block::Gap, Block::Line(Tone::Good, line)]);
    }
    blocks
}

/// Whether a brief page has nothing to say of the Cluster but that it is up to date.
pub fn is_quiet(cluster: &Cluster, options: ViewOptions) -> bool {
    options.detail == Detail::Brief && state(cluster, options) == State::Healthy
}

fn causes(cluster: &Cluster, options: ViewOptions) -> BTreeSet<Key> {
    let mut causes = fleet::causes(cluster, options.findings(cluster));
    causes.insert(Key::of(cluster.state));
    causes.extend(untold_work(cluster, options).iter().map(|pending| pending.cause));
    for group in cluster.groups.iter().filter(|group| group.is_unseen()) {
        causes.insert(Key::of(&group.kind));
    }
    causes
}

/// The worst that this page shows of the Cluster. The page may leave out skew, or all but one
/// group, so this is not the Cluster's own state.
fn state(cluster: &Cluster, options: ViewOptions) -> State {
    let findings = Vec::from_iter(options.findings(cluster));
    if findings.iter().any(|finding| finding.category == Category::Blocker) {
        return State::Blocked;
    }
    let is_trouble = |finding: &&Finding| {
        finding.severity == Severity::Error
            || matches!(finding.code, Code::NotReady | Code::Failing | Code::Unreachable)
    };
    if findings.iter().any(is_trouble)
        || cluster.machines().any(|machine| machine.health.state == HealthState::Unhealthy)
    {
        return State::Unhealthy;
    }
    if has_outdated(cluster) {
        return State::Outdated;
    }
    if cluster.machines().any(|machine| machine.verdict == Verdict::Unknown)
        || cluster.groups.iter().any(Group::is_unseen)
    {
        return State::Unknown;
    }
    let has_more_to_tell = !findings.is_empty()
        || !cluster.unfinished.is_empty()
        || cluster.state == Some(ClusterState::Paused)
        || cluster.groups.iter().any(|group| group.paused || !group.in_place.is_empty());
    if has_more_to_tell { State::Noted } else { State::Healthy }
}

fn has_outdated(cluster: &Cluster) -> bool {
    cluster.machines().any(is_replaced)
        || cluster.groups.iter().any(|group| group.verdict == Some(Verdict::Outdated))
}

/// What keeps the Cluster from being finished, where nothing else on the page tells.
fn untold_work(cluster: &Cluster, options: ViewOptions) -> &[Pending] {
    let is_told =
        state(cluster, options) <= State::Outdated || cluster.state == Some(ClusterState::Deleting);
    if is_told { &[] } else { &cluster.unfinished }
}

/// What becomes of the Machines, and of the groups that show none.
fn tally(groups: &[&Group]) -> String {
    let machines = || groups.iter().flat_map(|group| &group.machines);
    let has_machines = machines().next().is_some();
    if !has_machines && groups.iter().all(|group| group.verdict.is_none()) {
        return group::answer(machines());
    }
    let mut parts = Vec::new();
    if has_machines {
        parts.push(group::answer(machines()));
    }
    for verdict in [Verdict::Outdated, Verdict::UpToDate] {
        let mut judged = groups.to_vec();
        judged.retain(|group| group.verdict == Some(verdict));
        if !judged.is_empty() {
            parts.push(format!("{} {}", count_by_kind(&judged), words::phrase(verdict)));
        }
    }
    let mut unseen = groups.to_vec();
    unseen.retain(|group| group.is_unseen());
    if !unseen.is_empty() {
        parts.push(format!("no Machines seen for {}", count_by_kind(&unseen)));
    }
    parts.join("; ")
}

fn story(cluster: &Cluster, options: ViewOptions) -> Story {
    let lead = lead(cluster, options);
    let mut blockers: HashMap<Option<&ObjectName>, Vec<&Finding>> = HashMap::new();
    let mut others = Vec::new();
    for finding in options.findings(cluster) {
        if lead.is_some_and(|lead| std::ptr::eq(lead, finding)) {
            continue;
        }
        if finding.category != Category::Blocker {
            others.push(finding);
            continue;
        }
        // Under a focus, the group that a blocker holds up may be off the page.
        let is_shown = |name: &&ObjectName| cluster.groups.iter().any(|it| it.object() == **name);
        blockers.entry(finding.group.as_ref().filter(is_shown)).or_default().push(finding);
    }

    let mut body = vec![Block::Gap];
    for group in &cluster.groups {
        let own = blockers.get(&Some(&group.object())).cloned().unwrap_or_default();
        body.extend(group::blocks(group, own, options));
    }
    body.push(Block::Gap);
    let of_cluster = blockers.remove(&None).unwrap_or_default();
    body.extend(findings::list(of_cluster.into_iter().chain(others), options));
    let work = Vec::from_iter(untold_work(cluster, options).iter().map(|it| it.text.as_str()));
    if !work.is_empty() {
        body.push(Block::plain(format!("Not finished: {}", work.join("; "))));
    }

    let state = state(cluster, options);
    let mut answer = tally(&Vec::from_iter(&cluster.groups));
    if let Some(overriding) = attention::overriding_state(cluster) {
        answer += &format!("; {overriding}");
    }
    if state == State::Blocked {
        answer += "; blocked";
    } else if state == State::Unhealthy && cluster.state == Some(ClusterState::Unhealthy) {
        answer += "; unhealthy";
    }
    Story { state, answer, body }
}
