//! The page of `remediation`: which Machines a health check will replace, and when.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::counting::{group_by, machine_names};
use super::fleet::{self, ClusterSection, PageState};
use super::machine::why_not_remediated;
use super::options::{Detail, ViewOptions};
use super::{findings, header};
use crate::render::page::{Block, Tone};
use crate::report::{
    Cluster, Code, Finding, HealthCheck, HealthState, Key, Machine, ReplacedBy, Report,
};
use crate::words;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    if let [cluster] = report.clusters.as_slice() {
        let ClusterSection { state, answer, body } = section(cluster, options);
        let answer = format!("{}: {answer}", header::subject(report, cluster));
        let mut blocks = header::with_answer(Block::Line(state.tone(), answer), report, options);
        blocks.extend(body);
        return blocks;
    }

    let mut clusters = Vec::from_iter(&report.clusters);
    clusters.sort_by_cached_key(|cluster| state(cluster));
    let (mut quiet, mut others) = (Vec::new(), Vec::new());
    for cluster in clusters {
        if options.detail == Detail::Brief && state(cluster) == PageState::Healthy {
            quiet.push(cluster);
        } else {
            others.push(cluster);
        }
    }

    let answer = fleet::count_by_state(report, state, describe_state);
    let mut blocks = header::with_answer(answer, report, options);
    blocks.extend(fleet::sections(others, options, causes, section));
    if !quiet.is_empty() {
        let names = fleet::names_or_count(&quiet);
        let machines = worst_first(quiet.iter().flat_map(|cluster| cluster.machines()));
        let line = format!("Nothing to remediate: {names} ({})", count_by_health(&machines));
        blocks.extend([Block::BlankLine, Block::Line(Tone::Good, line)]);
    }
    blocks
}

fn section(cluster: &Cluster, options: ViewOptions) -> ClusterSection {
    let machines = worst_first(cluster.machines());
    let header = ["MACHINE", "HEALTH", "DEADLINE", "CHECKED BY"];
    let rows = machines.iter().map(|machine| row(machine, options)).collect();
    let mut body = options.limited_table(header, &["CHECKED BY"], rows);
    body.extend(explanations(&machines, options));
    body.push(Block::BlankLine);
    for check in &cluster.health_checks {
        body.push(Block::plain(describe_health_check(check)));
    }
    body.extend(findings::list(shown_findings(cluster), options));
    ClusterSection { state: state(cluster), answer: answer(&machines), body }
}

fn answer(machines: &[&Machine]) -> String {
    if machines.is_empty() {
        return "no Machines seen".to_owned();
    }
    let remediated =
        machines.iter().filter(|machine| machine.replaced_by == Some(ReplacedBy::HealthCheck));
    let remediated = match remediated.count() {
        0 => "no Machine".to_owned(),
        some => words::count(some, "Machine"),
    };
    format!("{}; {remediated} will be remediated now", count_by_health(machines))
}

fn shown_findings(cluster: &Cluster) -> impl Iterator<Item = &Finding> {
    cluster.findings.iter().filter(|finding| {
        blocks_remediation(finding) || matches!(finding.code, Code::Paused | Code::Unreadable)
    })
}

fn blocks_remediation(finding: &Finding) -> bool {
    matches!(
        finding.code,
        Code::RemediationShortCircuit | Code::RemediationInProgress | Code::RemediationBlocked
    )
}

fn causes(cluster: &Cluster, _: ViewOptions) -> BTreeSet<Key> {
    let mut causes = BTreeSet::new();
    for machine in cluster.machines() {
        causes.insert(machine.health.cause);
    }
    for finding in shown_findings(cluster) {
        causes.insert(finding.cause);
    }
    causes
}

fn state(cluster: &Cluster) -> PageState {
    if cluster.findings.iter().any(blocks_remediation) {
        return PageState::Blocked;
    }
    if cluster.machines().any(stays_not_ready) {
        return PageState::Unhealthy;
    }
    match cluster.machines().map(|machine| machine.health.state).max_by_key(|state| state.rank()) {
        Some(HealthState::Unhealthy | HealthState::Failing) => PageState::Unhealthy,
        Some(HealthState::Starting | HealthState::NotStarted) => PageState::Starting,
        Some(HealthState::Unknown) | None => PageState::Unknown,
        Some(HealthState::Healthy | HealthState::Unchecked) => PageState::Healthy,
    }
}

fn describe_state(state: PageState) -> &'static str {
    match state {
        PageState::Blocked => "with remediation blocked",
        PageState::Unhealthy => "with unhealthy Machines",
        PageState::Starting => "with Machines that are starting",
        PageState::Healthy => "healthy",
        _ => "of unknown health",
    }
}

/// Whether the Machine is not ready, and no health check is going to act on that.
fn stays_not_ready(machine: &Machine) -> bool {
    machine.not_ready.is_some()
        && machine.activity.is_none()
        && why_not_remediated(machine).is_some()
}

/// Gives the health check's view of the Machine, unless that would hide that it is not ready.
fn describe_health(machine: &Machine) -> String {
    if stays_not_ready(machine) {
        return "not ready".to_owned();
    }
    words::phrase(machine.health.state)
}

fn worst_first<'a>(machines: impl Iterator<Item = &'a Machine>) -> Vec<&'a Machine> {
    let mut machines = Vec::from_iter(machines);
    machines.sort_by_key(|machine| {
        let health = &machine.health;
        (Reverse(stays_not_ready(machine)), Reverse(health.state.rank()), health.deadline)
    });
    machines
}

/// Gives `1 Machine unhealthy, 4 healthy`.
fn count_by_health(worst_first: &[&Machine]) -> String {
    let mut states = Vec::new();
    for machine in worst_first {
        states.push(match machine.health.state {
            _ if stays_not_ready(machine) => describe_health(machine),
            HealthState::Unchecked => "without a health check".to_owned(),
            HealthState::Unknown => "of unknown health".to_owned(),
            _ => describe_health(machine),
        });
    }
    let mut counts = Vec::new();
    for same in group_by(states, String::clone) {
        if counts.is_empty() {
            counts.push(format!("{} {}", words::count(same.len(), "Machine"), same[0]));
        } else {
            counts.push(format!("{} {}", same.len(), same[0]));
        }
    }
    counts.join(", ")
}

fn row(machine: &Machine, options: ViewOptions) -> [String; 4] {
    let health = &machine.health;
    let deadline = match health.deadline {
        Some(deadline) if deadline > options.now => {
            format!("in {}", words::age(options.now, deadline))
        }
        Some(deadline) => format!("{} ago", words::age(deadline, options.now)),
        None => String::new(),
    };
    let checks = if !health.checks.is_empty() {
        health.checks.join(", ")
    } else if health.state == HealthState::Unknown {
        "unknown".to_owned()
    } else {
        "none".to_owned()
    };
    [machine.name.clone(), describe_health(machine), deadline, checks]
}

/// Machines with the same explanation and the same deadline share a line.
fn explanations(machines: &[&Machine], options: ViewOptions) -> Vec<Block> {
    let mut explained = Vec::new();
    for machine in machines {
        if let Some(text) = explanation(machine, options) {
            explained.push((*machine, text));
        }
    }
    let mut blocks = Vec::new();
    for same in group_by(&explained, |(machine, text)| (machine.health.deadline, text)) {
        let (first, text) = same[0];
        let is_bad = stays_not_ready(first)
            || matches!(first.health.state, HealthState::Failing | HealthState::Unhealthy);
        let tone = if is_bad { Tone::Bad } else { Tone::Plain };
        let names = Vec::from_iter(same.iter().map(|(machine, _)| machine.name.as_str()));
        let text = format!("{}: {text}", machine_names(&names, machines.len()));
        blocks.push(Block::item(tone, describe_health(first), text));
    }
    blocks
}

/// Says why the Machine is not healthy, and what will happen to it.
fn explanation(machine: &Machine, options: ViewOptions) -> Option<String> {
    let health = &machine.health;
    if let Some(complaint) = &machine.not_ready
        && stays_not_ready(machine)
    {
        let duration = complaint.since.map(|since| options.now.duration_since(since));
        let mut text = format!("{}{}", complaint.message, words::lasting(duration));
        if let Some(exemption) = &health.message {
            text += &format!("; {exemption}");
        }
        return Some(format!("{text}. {}", why_not_remediated(machine)?));
    }

    let mut text = match (&health.message, &health.remediation) {
        (Some(message), _) => format!("{message}."),
        (None, Some(_)) => "it is marked as unhealthy.".to_owned(),
        (None, None) => return None,
    };
    match &health.remediation {
        Some(remediation) if remediation.allowed => text += &format!(" {}.", remediation.message),
        Some(remediation) => text += &format!(" Not replaced now: {}.", remediation.message),
        None => {}
    }
    if let Some(deadline) = health.deadline
        && deadline > options.now
    {
        text += &format!(" The deadline is {deadline}.");
    }
    Some(text)
}

fn describe_health_check(check: &HealthCheck) -> String {
    let HealthCheck { name, message, .. } = check;
    if check.targets == 0 {
        return format!("MachineHealthCheck {name} covers none of the Machines that were seen.");
    }
    match check.remediation_allowed {
        Some(true) => format!("MachineHealthCheck {name} allows remediation: {message}."),
        Some(false) => format!("MachineHealthCheck {name} is short-circuited: {message}."),
        None => format!(
            "Whether MachineHealthCheck {name} allows remediation depends on Machines whose \
             health is not known. Of the rest, {message}."
        ),
    }
}
