//! Which Machines a health check will replace, and when.

use std::cmp::Reverse;

use super::fleet::{self, State, Story};
use super::{Detail, ViewOptions, changes, findings, grouped, opening, subject};
use crate::render::page::{Block, Tone};
use crate::report::{Cluster, Code, Finding, HealthCheck, HealthState, Machine, Replacer, Report};
use crate::words;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    if let [cluster] = report.clusters.as_slice() {
        let Story { state, answer, body } = story(cluster, options);
        let answer = Block::Line(state.tone(), format!("{}: {answer}", subject(report, cluster)));
        return [opening(report, answer, options), body].concat();
    }
    let mut clusters: Vec<&Cluster> = report.clusters.iter().collect();
    clusters.sort_by_cached_key(|cluster| state(cluster));
    let (quiet, others): (Vec<_>, Vec<_>) = clusters
        .into_iter()
        .partition(|it| options.detail == Detail::Brief && state(it) == State::Healthy);
    let cause = |cluster: &Cluster| {
        cluster
            .machines()
            .map(|machine| machine.health.cause)
            .chain(shown_findings(cluster).map(|it| it.cause))
            .collect()
    };
    let mut blocks = opening(report, fleet::census(report, state), options);
    blocks.extend(fleet::stories(others, options, cause, |cluster| story(cluster, options)));
    if !quiet.is_empty() {
        let machines: Vec<&Machine> = quiet.iter().flat_map(|cluster| cluster.machines()).collect();
        let line =
            format!("Nothing to remediate: {} ({})", fleet::in_one_line(&quiet), states(&machines));
        blocks.extend([Block::Gap, Block::Line(Tone::Good, line)]);
    }
    blocks
}

fn shown_findings(cluster: &Cluster) -> impl Iterator<Item = &Finding> {
    cluster.findings.iter().filter(|finding| {
        use Code::{
            Paused, RemediationBlocked, RemediationInProgress, RemediationShortCircuit, Unreadable,
        };
        matches!(
            finding.code,
            RemediationShortCircuit
                | RemediationInProgress
                | RemediationBlocked
                | Paused
                | Unreadable
        )
    })
}

fn state(cluster: &Cluster) -> State {
    if shown_findings(cluster)
        .any(|finding| !matches!(finding.code, Code::Paused | Code::Unreadable))
    {
        return State::Blocked;
    }
    match cluster.machines().map(|machine| machine.health.state).max_by_key(|state| state.rank()) {
        Some(HealthState::Unhealthy | HealthState::Failing) => State::Unhealthy,
        Some(HealthState::Starting | HealthState::NotStarted) => State::Starting,
        Some(HealthState::Unknown) | None => State::Unknown,
        Some(HealthState::Healthy | HealthState::Unchecked) => State::Healthy,
    }
}

fn states(machines: &[&Machine]) -> String {
    let mut states: Vec<HealthState> =
        machines.iter().map(|machine| machine.health.state).collect();
    states.sort_by_key(|state| Reverse(state.rank()));
    let counts: Vec<(usize, String)> =
        states.chunk_by(|a, b| a == b).map(|same| (same.len(), words::phrase(same[0]))).collect();
    words::tally(counts.iter().map(|(count, state)| (*count, state.as_str())))
}

fn remark(machine: &Machine) -> Option<String> {
    let remedy = machine.health.remediation.as_ref().map(|remedy| match remedy.allowed {
        true => format!(". {}", remedy.message),
        false => format!(". Not replaced now: {}", remedy.message),
    });
    let message = machine
        .health
        .message
        .as_deref()
        .or(remedy.as_ref().map(|_| "it is marked as unhealthy"))?;
    Some(format!("{message}{}", remedy.unwrap_or_default()))
}

fn story(cluster: &Cluster, options: ViewOptions) -> Story {
    let mut machines: Vec<&Machine> = cluster.machines().collect();
    machines.sort_by_key(|machine| (Reverse(machine.health.state.rank()), machine.health.deadline));
    let row = |machine: &&Machine| {
        let deadline = machine.health.deadline.map(|deadline| match deadline > options.now {
            true => format!("in {}", words::age(options.now, deadline)),
            false => format!("{} ago", words::age(deadline, options.now)),
        });
        let checks = Some(machine.health.checks.join(", ")).filter(|checks| !checks.is_empty());
        let none = if machine.health.state == HealthState::Unknown { "unknown" } else { "none" };
        [
            machine.name.clone(),
            words::phrase(machine.health.state),
            deadline.unwrap_or_default(),
            checks.unwrap_or(none.to_owned()),
        ]
    };
    let mut body = options.table(
        &["CHECKED BY"],
        ["MACHINE", "HEALTH", "DEADLINE", "CHECKED BY"],
        machines.iter().map(row).collect(),
    );
    let remarks = machines.iter().filter_map(|machine| Some((*machine, remark(machine)?)));
    for same in grouped(remarks, |(machine, remark)| (machine.health.deadline, remark.clone())) {
        let (names, health): (Vec<&str>, _) =
            (same.iter().map(|(machine, _)| machine.name.as_str()).collect(), &same[0].0.health);
        let deadline = health
            .deadline
            .filter(|it| *it > options.now)
            .map(|it| format!(". The deadline is {it}"))
            .unwrap_or_default();
        let tone = if matches!(health.state, HealthState::Failing | HealthState::Unhealthy) {
            Tone::Bad
        } else {
            Tone::Plain
        };
        let text = format!("{}: {}{deadline}.", changes::who(&names, machines.len()), same[0].1);
        body.push(Block::Item(tone, words::phrase(health.state), text));
    }
    body.push(Block::Gap);
    body.extend(cluster.health_checks.iter().map(circuit));
    body.extend(findings::list(shown_findings(cluster), options));
    let replaced = machines
        .iter()
        .filter(|machine| machine.replaced_by == Some(Replacer::HealthCheck))
        .count();
    let answer = match machines.is_empty() {
        true => "no Machines seen".to_owned(),
        false => format!(
            "{}; health checks replace {} now",
            states(&machines),
            words::count(replaced, "Machine")
        ),
    };
    Story { state: state(cluster), answer, body }
}

fn circuit(check: &HealthCheck) -> Block {
    let outcome = match check.remediation_allowed {
        Some(true) => "may remediate",
        Some(false) => "is short-circuited",
        None => "may or may not remediate",
    };
    Block::plain(format!("MachineHealthCheck {} {outcome}: {}.", check.name, check.message))
}
