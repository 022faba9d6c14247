//! A Machine that does not go away, and the stage of its deletion that it is in.

use jiff::Timestamp;

use super::{Stop, is_overdue, startup};
use crate::model::{Condition, Group, Machine, ProviderObject};
use crate::report::{Code, Finding};
use crate::rules::Context;
use crate::schema::keys;
use crate::words;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    PreDrainHook,
    Drain,
    VolumeDetach,
    PreTerminateHook,
    /// Its infrastructure, its bootstrap config or its Node is being removed.
    Removal,
}

/// Each stage with the reason of the `Deleting` condition, and the legacy condition that is false in it.
const STAGES: [(Stage, &str, &str); 4] = [
    (Stage::PreDrainHook, "WaitingForPreDrainHook", "PreDrainDeleteHookSucceeded"),
    (Stage::Drain, "DrainingNode", "DrainingSucceeded"),
    (Stage::VolumeDetach, "WaitingForVolumeDetach", "VolumeDetachSucceeded"),
    (Stage::PreTerminateHook, "WaitingForPreTerminateHook", "PreTerminateDeleteHookSucceeded"),
];

/// The Machine that has been stuck the longest; `Busy` if any other is being deleted.
pub fn first(cx: Context, group: &Group) -> Option<Stop> {
    let mut deleting: Vec<&Machine> = group.machines.iter().filter(|machine| machine.is_deleting()).collect();
    deleting.sort_by_key(|machine| machine.meta.deleted);
    deleting
        .iter()
        .find_map(|machine| stuck(cx, machine))
        .map(Stop::from)
        .or((!deleting.is_empty()).then_some(Stop::Busy))
}

fn stage(machine: &Machine) -> (Stage, Option<&Condition>) {
    if let Some(deleting) = machine.status.condition("Deleting").filter(|condition| condition.is_true()) {
        let known = STAGES.iter().find(|(_, reason, _)| deleting.reason == *reason);
        return (known.map_or(Stage::Removal, |(stage, ..)| *stage), Some(deleting));
    }
    let legacy = STAGES.iter().rev().find_map(|(stage, _, name)| Some((*stage, machine.status.condition(name)?)));
    match legacy {
        Some((stage, condition)) if condition.is_false() => (stage, Some(condition)),
        None if !hooks(machine, keys::PRE_DRAIN_HOOK).is_empty() => (Stage::PreDrainHook, None),
        _ => (Stage::Removal, None),
    }
}

fn hooks<'a>(machine: &'a Machine, prefix: &str) -> Vec<(&'a String, &'a String)> {
    machine.meta.annotations.iter().filter(|(key, _)| key.starts_with(prefix)).collect()
}

fn stuck(cx: Context, machine: &Machine) -> Option<Finding> {
    let (stage, condition) = stage(machine);
    let times = &machine.status.deletion;
    let own_start = condition.filter(|condition| condition.name != "Deleting").and_then(|condition| condition.since);
    let since = match stage {
        Stage::Drain => times.drain_started,
        Stage::VolumeDetach => times.volume_wait_started,
        _ => None,
    };
    let since = since.or(own_start).or(machine.meta.deleted);
    let said = condition.map(Condition::text).unwrap_or_default();
    let has_failed =
        ["Error ", "Failed to ", "failed to evict", "logs for errors"].iter().any(|sign| said.contains(sign))
            || stage == Stage::Removal && startup::failure(machine).is_some();
    if !is_overdue(cx, since) && !has_failed {
        return None;
    }

    let object = machine.object.reference();
    let (name, lasting, timeouts) = (machine.name(), cx.lasting(since), &machine.spec.deletion);
    let said = said
        .split_once("): ")
        .filter(|(start, _)| start.contains("(started at"))
        .map_or(said.as_str(), |(_, rest)| rest);
    let said = said.trim_end_matches(['.', ':']);
    let finding = match stage {
        _ if machine.meta.is_annotated(keys::PAUSED) => {
            let message =
                format!("{name} is paused by the annotation {}, so its deletion does not advance.", keys::PAUSED);
            Finding::new(Code::Paused, message).next(cx.remove_annotation(&object, keys::PAUSED))
        }
        Stage::PreDrainHook => hook(machine, "pre-drain", keys::PRE_DRAIN_HOOK, &lasting),
        Stage::PreTerminateHook => hook(machine, "pre-terminate", keys::PRE_TERMINATE_HOOK, &lasting),
        Stage::Drain => {
            let end = ending(cx, "drain", since, timeouts.node_drain_timeout_seconds, keys::EXCLUDE_DRAIN);
            Finding::new(Code::Drain, format!("{name} has been draining{lasting}: {said}. {end}"))
        }
        Stage::VolumeDetach => {
            let end = ending(
                cx,
                "volume detach",
                since,
                timeouts.node_volume_detach_timeout_seconds,
                keys::EXCLUDE_VOLUME_WAIT,
            );
            Finding::new(
                Code::VolumeDetach,
                format!("{name} has waited{lasting} for its volumes to detach: {said}. {end}"),
            )
        }
        Stage::Removal => removal(cx, machine, said, &lasting),
    };
    let next = finding.next.clone().unwrap_or_else(|| cx.describe(&object));
    Some(finding.about(&object).since(since).next(next))
}

fn hook(machine: &Machine, stage: &str, prefix: &str, lasting: &str) -> Finding {
    let others = hooks(machine, prefix).into_iter().filter(|(key, _)| *key != keys::KCP_CLEANUP_HOOK);
    let name = |(key, owner): (&String, &String)| {
        let name = key[prefix.len()..].trim_start_matches('/');
        if owner.is_empty() { format!("\"{name}\"") } else { format!("\"{name}\", set by {owner}") }
    };
    let names: Vec<String> = others.map(name).collect();
    let message = match names.len() {
        0 => format!(
            "{} has waited{lasting} at its {stage} hooks, and none is left but the control plane's own, which stays until the etcd member can be removed safely.",
            machine.name()
        ),
        count => format!(
            "{} has waited{lasting} for the {stage} {} {}. A hook has no timeout: its owner has to remove the annotation.",
            machine.name(),
            words::agree(count, "hook", "hooks"),
            words::list(names),
        ),
    };
    Finding::new(Code::DeletionHook, message)
}

fn ending(cx: Context, what: &str, since: Option<Timestamp>, timeout: Option<u32>, skip: &str) -> String {
    let timeout = timeout.filter(|seconds| *seconds > 0).map(|seconds| jiff::SignedDuration::from_secs(seconds.into()));
    match timeout.zip(since).and_then(|(timeout, since)| since.checked_add(timeout).ok()) {
        Some(end) if end > cx.now() => format!("The {what} timeout ends it at {end}."),
        Some(end) => format!("The {what} timeout ran out at {end}, so the controller may not be running."),
        None => format!(
            "No {what} timeout is set, so no timeout will end it. Clear the cause in the workload cluster, or skip this stage with the annotation {skip}."
        ),
    }
}

fn removal(cx: Context, machine: &Machine, said: &str, lasting: &str) -> Finding {
    let stage = if said.is_empty() { String::new() } else { format!(": {said}") };
    let root = startup::failure(machine).filter(|word| word.speaker != machine.object.reference());
    let cause = root.as_ref().map(|word| format!("; {} reports \"{}\"", word.speaker, word.text)).unwrap_or_default();
    let finding =
        Finding::new(Code::DeletionStuck, format!("{} has been deleting{lasting}{stage}{cause}.", machine.name()));
    let is_going = |part: &&ProviderObject| part.meta.deleted.is_some();
    match root.map(|word| word.speaker).or(machine
        .infrastructure
        .found()
        .filter(is_going)
        .map(|part| part.object.reference()))
    {
        Some(part) => Finding { chain: vec![(&part).into()], ..finding.next(cx.describe(&part)) },
        None => finding,
    }
}
