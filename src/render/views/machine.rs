//! One Machine: whether it goes, why, what it reports at this moment, and what happens next.

use super::group::{is_replaced, notes};
use super::{ViewOptions, attention, changes, findings, grounds, subject};
use crate::render::page::{Block, Tone};
use crate::report::{
    Activity, Category, Cluster, ClusterState, Complaint, Focus, Group, HealthState, InPlace,
    Machine, MachineStage, Phase, Report, Verdict,
};
use crate::words;

pub fn page(report: &Report, cluster: &Cluster, focus: &Focus, options: ViewOptions) -> Vec<Block> {
    let Some((group, machine)) = cluster.groups.first().zip(cluster.machines().next()) else {
        return vec![Block::Line(
            Tone::Good,
            format!("{}: no longer exists", subject(report, cluster)),
        )];
    };
    let (blockers, others): (Vec<_>, Vec<_>) =
        options.findings(cluster).partition(|it| it.category == Category::Blocker);

    let mut troubles = troubles(cluster, machine);
    if !blockers.is_empty() {
        troubles.push("blocked");
    }
    let tone = if !troubles.is_empty() {
        Tone::Bad
    } else if machine.verdict == Verdict::UpToDate && !is_replaced(machine) {
        Tone::Good
    } else {
        Tone::Strong
    };
    let answer = [vec![fate(machine)], troubles].concat().join("; ");
    let mut blocks =
        vec![Block::Line(tone, format!("{}: {answer}", subject(report, cluster))), Block::Gap];

    blocks.extend(present(machine, options));
    blocks.extend(fact("next", next(cluster, machine, options)));
    blocks.extend(identity(group, machine, options));
    blocks.extend(fact("order", turn(machine, focus)));
    if is_replaced(machine) {
        blocks.extend(fact("waits for", group.waits_for.clone()));
        blocks.extend(fact("rollout", group.progress.map(|progress| progress.to_string())));
    }
    blocks.extend(machine.reasons.iter().flat_map(|reason| changes::explanation(reason, options)));
    blocks.extend(notes(group));
    blocks.extend(findings::list(blockers.into_iter().chain(others), options));
    blocks.push(Block::Gap);
    blocks.extend(grounds(report, options));
    blocks
}

fn fact(label: &str, text: Option<String>) -> Option<Block> {
    Some(Block::Item(Tone::Plain, label.to_owned(), text?))
}

fn fate(machine: &Machine) -> &'static str {
    match (machine.phase, machine.in_place, machine.verdict) {
        (Phase::Draining, ..) => "is being deleted",
        (_, Some(InPlace::Updating), _) => "is being updated in place",
        (_, Some(InPlace::Due), _) => "will be updated in place",
        (_, Some(InPlace::Eligible), _) => "will be replaced or updated in place",
        _ if is_replaced(machine) => "will be replaced",
        (.., Verdict::Unknown) => "cannot tell whether it is up to date",
        (Phase::Starting, ..) => "up to date, and starting",
        _ => "up to date",
    }
}

/// What the first line must not leave out, whatever the verdict.
fn troubles(cluster: &Cluster, machine: &Machine) -> Vec<&'static str> {
    let mut troubles = Vec::new();
    if machine.not_ready.is_some() {
        troubles.push("not ready");
    } else if !machine.failing.is_empty() && machine.activity.is_none() {
        troubles.push("reports a failure");
    }
    troubles.extend(attention::overriding_state(cluster));
    troubles
}

/// What the Machine reports at this moment.
fn present(machine: &Machine, options: ViewOptions) -> Vec<Block> {
    let quote = |complaint: &Complaint| {
        let lasting = words::lasting(complaint.since.map(|at| options.now.duration_since(at)));
        format!("{} has reported {}{lasting}", complaint.object.kind, complaint.message)
    };
    let mut blocks = Vec::new();
    if let Some(activity) = &machine.activity {
        blocks.push(Block::Item(Tone::Strong, "now".to_owned(), activity.in_words(options.now)));
    }
    if let Some(complaint) = &machine.not_ready {
        blocks.push(Block::Item(Tone::Bad, "not ready".to_owned(), quote(complaint)));
    }
    for complaint in &machine.failing {
        blocks.push(Block::Item(Tone::Bad, "failing".to_owned(), quote(complaint)));
    }
    blocks
}

/// What the controllers do next with the Machine, if anything is due or could be expected.
fn next(cluster: &Cluster, machine: &Machine, options: ViewOptions) -> Option<String> {
    let health = &machine.health;
    let has_trouble = machine.not_ready.is_some() || !machine.failing.is_empty();
    let is_due = machine.activity.is_some() || is_replaced(machine) || has_trouble;
    if is_due && cluster.state == Some(ClusterState::Paused) {
        return Some("Nothing happens to it until the Cluster is unpaused.".to_owned());
    }
    if machine.phase == Phase::Draining {
        return machine.activity.as_ref().map(after_stage);
    }
    match &health.remediation {
        Some(remedy) if remedy.allowed => return Some(format!("{}.", remedy.message)),
        Some(remedy) => return Some(format!("It is not replaced now: {}.", remedy.message)),
        None => {}
    }
    if let Some(deadline) = health.deadline.filter(|deadline| *deadline > options.now) {
        let left = words::span(deadline.duration_since(options.now));
        return Some(format!(
            "If it is not healthy in {left}, at {deadline}, a health check marks it for \
             replacement."
        ));
    }
    if let Some(activity) = &machine.activity {
        return Some(after_stage(activity));
    }
    if is_replaced(machine) || !has_trouble {
        return None;
    }
    left_alone(machine).map(str::to_owned)
}

/// Why no health check replaces a Machine that is in trouble, if that is so.
pub fn left_alone(machine: &Machine) -> Option<&'static str> {
    match machine.health.state {
        HealthState::Unchecked => Some("No health check covers it, so none will replace it."),
        HealthState::Healthy => {
            Some("Its health check does not act on this, and will not replace it.")
        }
        _ => None,
    }
}

/// Upstream: the order of `reconcileDelete` in `machine_controller.go`.
fn after_stage(activity: &Activity) -> String {
    let next = match activity.stage {
        MachineStage::Provisioning => "Once its instance runs, it joins as a Node.",
        MachineStage::Joining => "It can run Pods once its Node has joined and is ready.",
        MachineStage::UpdatingInPlace => "It stays, and has the new spec once the update is done.",
        MachineStage::PreDrainHook => "Once the hooks are removed, its Node is drained.",
        MachineStage::Drain => {
            "Once its Pods have left, its volumes are detached and its instance is deleted."
        }
        MachineStage::VolumeDetach => "Once the volumes are detached, its instance is deleted.",
        MachineStage::PreTerminateHook => "Once the hooks are removed, its instance is deleted.",
        MachineStage::Removal => "It is gone once its instance and its Node have been deleted.",
    };
    match (activity.deadline, activity.stage) {
        (Some(deadline), _) => format!("{next} This wait times out at {deadline}."),
        (None, MachineStage::Drain | MachineStage::VolumeDetach) => {
            format!("{next} No timeout ends this wait.")
        }
        (None, _) => next.to_owned(),
    }
}

fn identity(group: &Group, machine: &Machine, options: ViewOptions) -> Vec<Block> {
    let paused = if group.paused { " (paused)" } else { "" };
    let age = machine.created.map(|created| format!("{} old", words::age(created, options.now)));
    let about = [machine.version.clone(), machine.failure_domain.clone(), age];
    let infrastructure = machine.infrastructure.as_ref().map(ToString::to_string);
    let facts = [
        fact("part of", Some(format!("{}{paused}", group.title()))),
        fact("node", machine.node.clone()),
        fact("machine", joined(about.into_iter().flatten())),
        fact("instance", joined(machine.provider_id.iter().cloned().chain(infrastructure))),
        fact("addresses", joined(machine.addresses.iter().cloned())),
        fact("health check", health(machine)),
    ];
    facts.into_iter().flatten().collect()
}

fn joined(parts: impl Iterator<Item = String>) -> Option<String> {
    let text = Vec::from_iter(parts).join(", ");
    (!text.is_empty()).then_some(text)
}

fn health(machine: &Machine) -> Option<String> {
    let state = words::phrase(machine.health.state);
    match &machine.health.message {
        // The notes tell why a health check replaces a Machine.
        Some(message) if machine.replaced_by.is_none() => Some(format!("{state}: {message}")),
        None if machine.health.state == HealthState::Unchecked => None,
        _ => Some(state),
    }
}

fn turn(machine: &Machine, focus: &Focus) -> Option<String> {
    if machine.phase == Phase::Draining {
        return None;
    }
    let mut turn = match (machine.order?, machine.latest_order) {
        (1, None) => return Some("next in line".to_owned()),
        (place, None) => format!("number {place} in line"),
        (place, Some(latest)) => format!("number {place} to {latest} in line (picked at random)"),
    };
    if !focus.ahead.is_empty() {
        turn += &format!(", after {}", words::list(&focus.ahead));
    }
    Some(turn)
}
