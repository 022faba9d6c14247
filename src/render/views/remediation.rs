//! Which Machines a health check will replace, and when.

use std::cmp::Reverse;

use super::fleet::{self, State, Story};
use super::{Detail, ViewOptions, changes, findings, grouped, machine, opening, subject};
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
        let machines = worst_first(quiet.iter().flat_map(|cluster| cluster.machines()));
        let line =
            format!("Nothing to remediate: {} ({})", fleet::in_one_line(&quiet), tally(&machines));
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
    if cluster.machines().any(is_left_broken) {
        return State::Unhealthy;
    }
    match cluster.machines().map(|machine| machine.health.state).max_by_key(|state| state.rank()) {
        Some(HealthState::Unhealthy | HealthState::Failing) => State::Unhealthy,
        Some(HealthState::Starting | HealthState::NotStarted) => State::Starting,
        Some(HealthState::Unknown) | None => State::Unknown,
        Some(HealthState::Healthy | HealthState::Unchecked) => State::Healthy,
    }
}

/// Whether the Machine is not ready, and no health check is going to act on that.
fn is_left_broken(machine: &Machine) -> bool {
    machine.not_ready.is_some()
        && machine.activity.is_none()
        && machine::left_alone(machine).is_some()
}

/// What a health check makes of the Machine, unless that would hide that it is not ready.
fn health_in_words(machine: &Machine) -> String {
    if is_left_broken(machine) {
        return "not ready".to_owned();
    }
    words::phrase(machine.health.state)
}

fn worst_first<'a>(machines: impl Iterator<Item = &'a Machine>) -> Vec<&'a Machine> {
    let mut machines = Vec::from_iter(machines);
    machines.sort_by_key(|it| {
        (Reverse(is_left_broken(it)), Reverse(it.health.state.rank()), it.health.deadline)
    });
    machines
}

/// `1 Machine unhealthy, 4 healthy`, of Machines that come worst first.
fn tally(machines: &[&Machine]) -> String {
    let states = grouped(machines.iter().map(|it| health_in_words(it)), String::clone);
    let mut counts = Vec::new();
    for same in states {
        if counts.is_empty() {
            counts.push(format!("{} {}", words::count(same.len(), "Machine"), same[0]));
        } else {
            counts.push(format!("{} {}", same.len(), same[0]));
        }
    }
    counts.join(", ")
}

/// Why the Machine is not healthy, and what becomes of it.
fn remark(machine: &Machine, options: ViewOptions) -> Option<String> {
    let health = &machine.health;
    if let Some(complaint) = machine.not_ready.as_ref().filter(|_| is_left_broken(machine)) {
        let lasting = words::lasting(complaint.since.map(|at| options.now.duration_since(at)));
        let exemption = health.message.as_ref().map(|it| format!("; {it}")).unwrap_or_default();
        let outlook = machine::left_alone(machine)?;
        return Some(format!("{}{lasting}{exemption}. {outlook}", complaint.message));
    }
    let mut text = match (&health.message, &health.remediation) {
        (Some(message), _) => format!("{message}."),
        (None, Some(_)) => "it is marked as unhealthy.".to_owned(),
        (None, None) => return None,
    };
    match &health.remediation {
        Some(remedy) if remedy.allowed => text += &format!(" {}.", remedy.message),
        Some(remedy) => text += &format!(" Not replaced now: {}.", remedy.message),
        None => {}
    }
    if let Some(deadline) = health.deadline.filter(|deadline| *deadline > options.now) {
        text += &format!(" The deadline is {deadline}.");
    }
    Some(text)
}

fn row(machine: &Machine, options: ViewOptions) -> [String; 4] {
    let health = &machine.health;
    let deadline = match health.deadline {
        Some(at) if at > options.now => format!("in {}", words::age(options.now, at)),
        Some(at) => format!("{} ago", words::age(at, options.now)),
        None => String::new(),
    };
    let checks = match (health.checks.as_slice(), health.state) {
        ([], HealthState::Unknown) => "unknown".to_owned(),
        ([], _) => "none".to_owned(),
        (checks, _) => checks.join(", "),
    };
    [machine.name.clone(), health_in_words(machine), deadline, checks]
}

fn story(cluster: &Cluster, options: ViewOptions) -> Story {
    let machines = worst_first(cluster.machines());
    let mut body = options.table(
        &["CHECKED BY"],
        ["MACHINE", "HEALTH", "DEADLINE", "CHECKED BY"],
        machines.iter().map(|machine| row(machine, options)).collect(),
    );
    let remarks = machines.iter().filter_map(|it| Some((*it, remark(it, options)?)));
    for same in grouped(remarks, |(machine, remark)| (machine.health.deadline, remark.clone())) {
        let (first, remark) = &same[0];
        let is_bad = is_left_broken(first)
            || matches!(first.health.state, HealthState::Failing | HealthState::Unhealthy);
        let names = Vec::from_iter(same.iter().map(|(machine, _)| machine.name.as_str()));
        let text = format!("{}: {remark}", changes::who(&names, machines.len()));
        let tone = if is_bad { Tone::Bad } else { Tone::Plain };
        body.push(Block::Item(tone, health_in_words(first), text));
    }
    body.push(Block::Gap);
    body.extend(cluster.health_checks.iter().map(circuit));
    body.extend(findings::list(shown_findings(cluster), options));

    let replaced = machines.iter().filter(|it| it.replaced_by == Some(Replacer::HealthCheck));
    let due = match replaced.count() {
        0 => "no Machine is".to_owned(),
        1 => "1 Machine is".to_owned(),
        several => format!("{several} Machines are"),
    };
    let answer = if machines.is_empty() {
        "no Machines seen".to_owned()
    } else {
        format!("{}; {due} due for remediation", tally(&machines))
    };
    Story { state: state(cluster), answer, body }
}

fn circuit(check: &HealthCheck) -> Block {
    let HealthCheck { name, message, .. } = check;
    Block::plain(match (check.remediation_allowed, check.targets) {
        (_, 0) => format!("MachineHealthCheck {name} covers none of the Machines that were seen."),
        (Some(true), _) => format!("MachineHealthCheck {name} allows remediation: {message}."),
        (Some(false), _) => format!("MachineHealthCheck {name} is short-circuited: {message}."),
        (None, _) => format!(
            "Whether MachineHealthCheck {name} allows remediation depends on Machines whose \
             health is not known. Of the rest, {message}."
        ),
    })
}
