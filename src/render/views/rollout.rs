//! The page of `rollout`: which Machines will be replaced, why, in what order, and what blocks it.

use std::collections::{BTreeSet, HashMap};

use super::counting::count_by_kind;
use super::fleet::{self, ClusterSection, PageState};
use super::options::{Detail, ViewOptions};
use super::{attention, findings, group, header};
use crate::render::page::{Block, Tone};
use crate::report::{
    Category, Cluster, ClusterState, Code, Finding, Group, HealthState, Key, Machine, ObjectName,
    Pending, Report, Severity, Verdict,
};
use crate::words;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let [cluster] = report.clusters.as_slice() else {
        let mut blocks = first_screen(report, options);
        blocks.extend(sections(report, options));
        return blocks;
    };
    let ClusterSection { state, answer, body } = section(cluster, options);
    let answer = format!("{}: {answer}", header::subject(report, cluster));
    if is_quiet(cluster, options) && report.findings.is_empty() {
        return vec![Block::Line(state.tone(), format!("{answer} ({})", header::release(report)))];
    }
    let mut blocks = vec![Block::Line(state.tone(), answer)];
    if let Some(finding) = top_finding(cluster, options) {
        blocks.extend(findings::below_answer(finding, options));
    }
    blocks.extend(header::release_and_findings(report, options));
    blocks.extend(body);
    blocks
}

/// Gives the answer, the Clusters that need attention, and a count of all Machines by verdict.
pub fn first_screen(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut blocks = vec![attention::answer(report, options)];
    if !options.has_one_cluster {
        blocks.extend(attention::table(report, options));
    }
    blocks.push(Block::plain(count_verdicts(&Vec::from_iter(report.groups()))));
    if let Some(cluster) = report.clusters.first()
        && let Some(finding) = top_finding(cluster, options)
    {
        blocks.extend(findings::below_answer(finding, options));
    }
    blocks.extend(header::release_and_findings(report, options));
    blocks
}

/// Gives a section to each Cluster that needs one, and one line to all the others.
pub fn sections(report: &Report, options: ViewOptions) -> Vec<Block> {
    let (quiet, others): (Vec<&Cluster>, Vec<&Cluster>) =
        attention::worst_first(report).into_iter().partition(|cluster| is_quiet(cluster, options));
    let mut blocks = fleet::sections(others, options, causes, section);
    if !quiet.is_empty() {
        let mut line = format!("Up to date: {}", fleet::names_or_count(&quiet));
        let machines = quiet.iter().map(|cluster| cluster.machines().count()).sum();
        if machines > 0 {
            line += &format!(" ({})", words::count(machines, "Machine"));
        }
        blocks.extend([Block::BlankLine, Block::Line(Tone::Good, line)]);
    }
    blocks
}

/// Whether a brief page has nothing to say about the Cluster but that it is up to date.
pub fn is_quiet(cluster: &Cluster, options: ViewOptions) -> bool {
    options.detail == Detail::Brief && state(cluster, options) == PageState::Healthy
}

fn section(cluster: &Cluster, options: ViewOptions) -> ClusterSection {
    let state = state(cluster, options);
    let mut answer = count_verdicts(&Vec::from_iter(&cluster.groups));
    if let Some(cluster_wide) = attention::cluster_wide_state(cluster) {
        answer += &format!("; {cluster_wide}");
    }
    if state == PageState::Blocked {
        answer += "; blocked";
    } else if state == PageState::Unhealthy && cluster.state == Some(ClusterState::Unhealthy) {
        answer += "; unhealthy";
    }
    ClusterSection { state, answer, body: section_body(cluster, options) }
}

/// Prints each group with its blockers, and then the Cluster's other findings.
fn section_body(cluster: &Cluster, options: ViewOptions) -> Vec<Block> {
    let top_finding = top_finding(cluster, options);
    let mut group_blockers: HashMap<&ObjectName, Vec<&Finding>> = HashMap::new();
    let mut cluster_blockers = Vec::new();
    let mut other_findings = Vec::new();
    for finding in options.shown_findings(cluster) {
        if top_finding.is_some_and(|top| std::ptr::eq(top, finding)) {
            continue;
        }
        if finding.category != Category::Blocker {
            other_findings.push(finding);
        } else if let Some(blocked) = &finding.group
            && has_group(cluster, blocked)
        {
            group_blockers.entry(blocked).or_default().push(finding);
        } else {
            cluster_blockers.push(finding);
        }
    }

    let mut body = vec![Block::BlankLine];
    for group in &cluster.groups {
        let blockers = group_blockers.get(&group.object()).cloned().unwrap_or_default();
        body.extend(group::blocks(group, blockers, options));
    }
    body.push(Block::BlankLine);
    body.extend(findings::list(cluster_blockers, options));
    body.extend(findings::list(other_findings, options));
    let unfinished = unexplained_work(cluster, options);
    if !unfinished.is_empty() {
        let texts = Vec::from_iter(unfinished.iter().map(|pending| pending.text.as_str()));
        body.push(Block::plain(format!("Not finished: {}", texts.join("; "))));
    }
    body
}

/// A report about one group or Machine may lack the group that a blocker holds up.
fn has_group(cluster: &Cluster, name: &ObjectName) -> bool {
    cluster.groups.iter().any(|group| group.kind == name.kind && group.name == name.name)
}

/// Picks the worst problem of a page's only Cluster, which is printed right below the answer.
fn top_finding(cluster: &Cluster, options: ViewOptions) -> Option<&Finding> {
    if !options.has_one_cluster {
        return None;
    }
    let problems = options
        .shown_findings(cluster)
        .filter(|finding| finding.severity.is_at_least(Severity::Warning));
    problems.min_by_key(|finding| {
        let explains_the_rest = matches!(finding.code, Code::Deleting | Code::Unreachable);
        (!explains_the_rest, finding.severity.rank(), finding.category == Category::Stale)
    })
}

fn causes(cluster: &Cluster, options: ViewOptions) -> BTreeSet<Key> {
    let mut causes = fleet::causes(cluster, options.shown_findings(cluster));
    causes.insert(Key::of(cluster.state));
    for pending in unexplained_work(cluster, options) {
        causes.insert(pending.cause);
    }
    for group in &cluster.groups {
        if group.has_unseen_machines() {
            causes.insert(Key::of(&group.kind));
        }
    }
    causes
}

fn state(cluster: &Cluster, options: ViewOptions) -> PageState {
    let findings = Vec::from_iter(options.shown_findings(cluster));
    if findings.iter().any(|finding| finding.category == Category::Blocker) {
        return PageState::Blocked;
    }
    if findings.iter().any(|finding| makes_unhealthy(finding))
        || cluster.machines().any(|machine| machine.health.state == HealthState::Unhealthy)
    {
        return PageState::Unhealthy;
    }
    if cluster.machines().any(Machine::will_be_changed)
        || cluster.groups.iter().any(|group| group.verdict == Some(Verdict::Outdated))
    {
        return PageState::Outdated;
    }
    if cluster.machines().any(|machine| machine.verdict == Verdict::Unknown)
        || cluster.groups.iter().any(Group::has_unseen_machines)
    {
        return PageState::Unknown;
    }
    if !findings.is_empty()
        || !cluster.unfinished.is_empty()
        || cluster.state == Some(ClusterState::Paused)
        || cluster.groups.iter().any(|group| group.paused || !group.in_place.is_empty())
    {
        return PageState::Informational;
    }
    PageState::Healthy
}

fn makes_unhealthy(finding: &Finding) -> bool {
    finding.severity == Severity::Error
        || matches!(finding.code, Code::NotReady | Code::Failing | Code::Unreachable)
}

/// Returns the Cluster's unfinished work, unless something else on the page already explains it.
fn unexplained_work(cluster: &Cluster, options: ViewOptions) -> &[Pending] {
    if state(cluster, options) <= PageState::Outdated
        || cluster.state == Some(ClusterState::Deleting)
    {
        return &[];
    }
    &cluster.unfinished
}

/// Counts the Machines by verdict, and then the groups that have no Machine objects.
fn count_verdicts(groups: &[&Group]) -> String {
    let mut parts = Vec::new();
    if groups.iter().any(|group| !group.machines.is_empty()) {
        parts.push(group::count_verdicts(groups.iter().flat_map(|group| &group.machines)));
    } else if groups.iter().all(|group| group.verdict.is_none()) {
        return "no Machines seen".to_owned();
    }
    for verdict in [Verdict::Outdated, Verdict::UpToDate] {
        let mut judged = groups.to_vec();
        judged.retain(|group| group.verdict == Some(verdict));
        if !judged.is_empty() {
            parts.push(format!("{} {}", count_by_kind(&judged), words::phrase(verdict)));
        }
    }
    let mut unseen = groups.to_vec();
    unseen.retain(|group| group.has_unseen_machines());
    if !unseen.is_empty() {
        parts.push(format!("no Machines seen for {}", count_by_kind(&unseen)));
    }
    parts.join("; ")
}
