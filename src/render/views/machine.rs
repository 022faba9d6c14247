//! The page of one Machine: whether it will be replaced, why, what it reports at this moment, and
//! what happens next.

use super::options::ViewOptions;
use super::{attention, changes, findings, group, header};
use crate::render::page::{Block, Tone};
use crate::report::{
    Activity, Category, Cluster, ClusterState, Complaint, Finding, Focus, Group, HealthState,
    InPlace, Machine, MachineStage, Phase, Report, Verdict,
};
use crate::words;

pub fn page(report: &Report, cluster: &Cluster, focus: &Focus, options: ViewOptions) -> Vec<Block> {
    let subject = header::subject(report, cluster);
    let (Some(group), Some(machine)) = (cluster.groups.first(), cluster.machines().next()) else {
        return vec![Block::Line(Tone::Good, format!("{subject}: no longer exists"))];
    };
    let (blockers, other_findings): (Vec<&Finding>, Vec<&Finding>) =
        options.shown_findings(cluster).partition(|finding| finding.category == Category::Blocker);

    let mut blocks = vec![answer(&subject, cluster, machine, &blockers), Block::BlankLine];
    blocks.extend(current_status(machine, options));
    if let Some(next) = what_happens_next(cluster, machine, options) {
        blocks.push(fact("next", next));
    }
    blocks.extend(identity(group, machine, options));
    blocks.extend(place_in_rollout(group, machine, focus));
    for reason in &machine.reasons {
        blocks.extend(changes::explain_reason(reason, options));
    }
    blocks.extend(group::notes(group));
    blocks.extend(findings::list(blockers, options));
    blocks.extend(findings::list(other_findings, options));
    blocks.push(Block::BlankLine);
    blocks.extend(header::release_and_findings(report, options));
    blocks
}

fn fact(label: &str, text: impl Into<String>) -> Block {
    Block::item(Tone::Plain, label, text)
}

/// The first line names every problem beside the verdict, since "up to date" alone reads as "fine".
fn answer(subject: &str, cluster: &Cluster, machine: &Machine, blockers: &[&Finding]) -> Block {
    let mut problems = Vec::new();
    if machine.not_ready.is_some() {
        problems.push("not ready");
    } else if !machine.failing.is_empty() && machine.activity.is_none() {
        problems.push("reports a failure");
    }
    problems.extend(attention::cluster_wide_state(cluster));
    if !blockers.is_empty() {
        problems.push("blocked");
    }

    let line = format!("{subject}: {}", describe_verdict(machine));
    if !problems.is_empty() {
        return Block::Line(Tone::Bad, format!("{line}; {}", problems.join("; ")));
    }
    let stays_as_it_is = machine.verdict == Verdict::UpToDate && !machine.will_be_changed();
    Block::Line(if stays_as_it_is { Tone::Good } else { Tone::Strong }, line)
}

fn describe_verdict(machine: &Machine) -> &'static str {
    if machine.phase == Phase::Draining {
        return "being deleted";
    }
    match machine.in_place {
        Some(InPlace::Updating) => "being updated in place",
        Some(InPlace::Due) => "will be updated in place",
        Some(InPlace::Eligible) => "will be replaced or updated in place",
        None if machine.will_be_changed() => "will be replaced",
        None if machine.verdict == Verdict::Unknown => "its verdict is unknown",
        None if machine.phase == Phase::Starting => "up to date, and starting",
        None => "up to date",
    }
}

fn current_status(machine: &Machine, options: ViewOptions) -> Vec<Block> {
    let mut blocks = Vec::new();
    if let Some(activity) = &machine.activity {
        blocks.push(Block::item(Tone::Strong, "now", activity.describe(options.now)));
    }
    if let Some(complaint) = &machine.not_ready {
        blocks.push(Block::item(Tone::Bad, "not ready", quote_condition(complaint, options)));
    }
    for complaint in &machine.failing {
        blocks.push(Block::item(Tone::Bad, "failing", quote_condition(complaint, options)));
    }
    blocks
}

fn quote_condition(complaint: &Complaint, options: ViewOptions) -> String {
    let lasting = words::lasting(complaint.since.map(|since| options.now.duration_since(since)));
    format!("{} has reported {}{lasting}", complaint.object.kind, complaint.message)
}

/// Says what the controllers do next with the Machine, if anything is due or a reader might expect
/// that something is.
fn what_happens_next(cluster: &Cluster, machine: &Machine, options: ViewOptions) -> Option<String> {
    let has_problem = machine.not_ready.is_some() || !machine.failing.is_empty();
    let is_work_due = machine.activity.is_some() || machine.will_be_changed() || has_problem;
    if is_work_due && cluster.state == Some(ClusterState::Paused) {
        return Some("Nothing happens to it until the Cluster is unpaused.".to_owned());
    }
    if machine.phase == Phase::Draining {
        return machine.activity.as_ref().map(after_stage);
    }
    if let Some(remediation) = &machine.health.remediation {
        if remediation.allowed {
            return Some(format!("{}.", remediation.message));
        }
        return Some(format!("It is not replaced now: {}.", remediation.message));
    }
    if let Some(deadline) = machine.health.deadline
        && deadline > options.now
    {
        let left = words::span(deadline.duration_since(options.now));
        return Some(format!(
            "If it is not healthy in {left}, at {deadline}, a health check marks it for \
             replacement."
        ));
    }
    if let Some(activity) = &machine.activity {
        return Some(after_stage(activity));
    }
    if machine.will_be_changed() || !has_problem {
        return None;
    }
    why_not_remediated(machine).map(str::to_owned)
}

/// Says why no health check will replace a Machine that has a problem. Returns None if one may.
pub fn why_not_remediated(machine: &Machine) -> Option<&'static str> {
    match machine.health.state {
        HealthState::Unchecked => Some("No health check covers it, so none will replace it."),
        HealthState::Healthy => {
            Some("Its health check does not act on this, and will not replace it.")
        }
        _ => None,
    }
}

/// The stages of a deletion follow the order of `reconcileDelete` in upstream's
/// `machine_controller.go`.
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
    if let Some(deadline) = activity.deadline {
        return format!("{next} This wait times out at {deadline}.");
    }
    if matches!(activity.stage, MachineStage::Drain | MachineStage::VolumeDetach) {
        return format!("{next} No timeout ends this wait.");
    }
    next.to_owned()
}

/// Lists what a reader needs to find the Machine in other tools.
fn identity(group: &Group, machine: &Machine, options: ViewOptions) -> Vec<Block> {
    let paused = if group.paused { " (paused)" } else { "" };
    let mut facts = vec![fact("part of", format!("{}{paused}", group.title()))];
    if let Some(node) = &machine.node {
        facts.push(fact("node", node));
    }

    let mut about = Vec::new();
    about.extend(machine.version.clone());
    about.extend(machine.failure_domain.clone());
    if let Some(created) = machine.created {
        about.push(format!("{} old", words::age(created, options.now)));
    }
    facts.extend(list_fact("machine", &about));

    let mut instance = Vec::new();
    instance.extend(machine.provider_id.clone());
    instance.extend(machine.infrastructure.as_ref().map(ToString::to_string));
    facts.extend(list_fact("instance", &instance));

    facts.extend(list_fact("addresses", &machine.addresses));
    if let Some(health) = describe_health(machine) {
        facts.push(fact("health check", health));
    }
    facts
}

fn list_fact(label: &str, entries: &[String]) -> Option<Block> {
    let text = entries.join(", ");
    if text.is_empty() { None } else { Some(fact(label, text)) }
}

fn describe_health(machine: &Machine) -> Option<String> {
    let state = words::phrase(machine.health.state);
    match &machine.health.message {
        // If a health check replaces the Machine, the group's notes already have the message.
        Some(message) if machine.replaced_by.is_none() => Some(format!("{state}: {message}")),
        None if machine.health.state == HealthState::Unchecked => None,
        _ => Some(state),
    }
}

fn place_in_rollout(group: &Group, machine: &Machine, focus: &Focus) -> Vec<Block> {
    let mut facts = Vec::new();
    if let Some(order) = describe_order(machine, focus) {
        facts.push(fact("order", order));
    }
    if !machine.will_be_changed() {
        return facts;
    }
    if let Some(awaited) = &group.waits_for {
        facts.push(fact("waits for", awaited));
    }
    if let Some(progress) = group.progress {
        facts.push(fact("rollout", progress.to_string()));
    }
    facts
}

fn describe_order(machine: &Machine, focus: &Focus) -> Option<String> {
    if machine.phase == Phase::Draining {
        return None;
    }
    let mut text = match (machine.order?, machine.latest_order) {
        (1, None) => return Some("next in line".to_owned()),
        (order, None) => format!("number {order} in line"),
        (order, Some(latest)) => format!("number {order} to {latest} in line (picked at random)"),
    };
    if !focus.ahead.is_empty() {
        text += &format!(", after {}", words::list(&focus.ahead));
    }
    Some(text)
}
