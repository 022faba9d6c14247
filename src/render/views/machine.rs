//! One Machine: whether it goes, why, when its turn is, and what holds it.

use super::group::{is_replaced, notes};
use super::{ViewOptions, changes, findings, grounds, subject};
use crate::render::page::{Block, Tone};
use crate::report::{
    Category, Cluster, Focus, Group, HealthState, InPlace, Machine, Phase, Report, Verdict,
};
use crate::words;

pub fn page(report: &Report, cluster: &Cluster, focus: &Focus, options: ViewOptions) -> Vec<Block> {
    let Some((group, machine)) =
        cluster.groups.first().and_then(|group| Some((group, group.machines.first()?)))
    else {
        return vec![Block::Line(Tone::Good, format!("{}: gone", subject(report, cluster)))];
    };
    let (blockers, others): (Vec<_>, Vec<_>) =
        options.findings(cluster).partition(|it| it.category == Category::Blocker);
    let (tone, answer) = match (blockers.is_empty(), answer(machine)) {
        (false, answer) => (Tone::Bad, format!("{answer}; blocked")),
        (true, answer) if machine.verdict == Verdict::UpToDate && !is_replaced(machine) => {
            (Tone::Good, answer.to_owned())
        }
        (true, answer) => (Tone::Strong, answer.to_owned()),
    };
    let mut blocks =
        vec![Block::Line(tone, format!("{}: {answer}", subject(report, cluster))), Block::Gap];
    let fact = |(label, text): (&str, Option<String>)| {
        Some(Block::Item(Tone::Plain, label.to_owned(), text?))
    };
    blocks.extend(facts(group, machine, focus, options).into_iter().filter_map(fact));
    blocks.extend(machine.reasons.iter().flat_map(|reason| changes::explanation(reason, options)));
    blocks.extend(notes(group));
    blocks.extend(findings::list(blockers.into_iter().chain(others), options));
    blocks.extend([Block::Gap].into_iter().chain(grounds(report, options)));
    blocks
}

fn answer(machine: &Machine) -> &'static str {
    match (machine.phase, machine.in_place, machine.verdict) {
        (Phase::Draining, ..) => "is being deleted",
        (_, Some(InPlace::Updating), _) => "is being updated in place",
        (_, Some(InPlace::Due), _) => "will be updated in place",
        (_, Some(InPlace::Eligible), _) => "will be replaced or updated in place",
        _ if is_replaced(machine) => "will be replaced",
        (.., Verdict::Unknown) => "unknown",
        (Phase::Starting, ..) => "up to date, and starting",
        _ => "up to date",
    }
}

fn facts(
    group: &Group,
    machine: &Machine,
    focus: &Focus,
    options: ViewOptions,
) -> [(&'static str, Option<String>); 7] {
    let age = machine.created.map(|created| format!("{} old", words::age(created, options.now)));
    let about = Vec::from_iter(
        [machine.version.clone(), machine.failure_domain.clone(), age].into_iter().flatten(),
    );
    let health = &machine.health;
    let symptom = health
        .message
        .as_ref()
        .filter(|_| machine.replaced_by.is_none())
        .map(|message| format!(": {message}"));
    let held = health
        .remediation
        .as_ref()
        .filter(|it| !it.allowed)
        .map(|it| format!(". Not replaced now: {}", it.message));
    let state = format!(
        "{}{}{}",
        words::phrase(health.state),
        symptom.unwrap_or_default(),
        held.unwrap_or_default()
    );
    [
        (
            "group",
            Some(format!("{}{}", group.title(), if group.paused { " (paused)" } else { "" })),
        ),
        ("node", machine.node.clone()),
        ("machine", Some(about.join(", ")).filter(|_| !about.is_empty())),
        ("health", Some(state).filter(|_| health.state != HealthState::Unchecked)),
        ("turn", turn(machine, focus)),
        ("waits for", group.waits_for.clone().filter(|_| is_replaced(machine))),
        (
            "rollout",
            group.progress.filter(|_| is_replaced(machine)).map(|progress| progress.to_string()),
        ),
    ]
}

fn turn(machine: &Machine, focus: &Focus) -> Option<String> {
    let place = machine.order.filter(|_| machine.phase != Phase::Draining)?;
    let after = Some(words::list(&focus.ahead))
        .filter(|names| !names.is_empty())
        .map(|names| format!(", after {names}"));
    Some(match (place, machine.latest_order) {
        (1, None) => "the next to go".to_owned(),
        (_, None) => format!("number {place} to go{}", after.unwrap_or_default()),
        (_, Some(latest)) => {
            format!("number {place} to {latest} to go, by lot{}", after.unwrap_or_default())
        }
    })
}
