//! A Machine that does not go away, and the stage of its deletion that it is in. Upstream:
//! `reconcileDelete` in `machine_controller.go`.

use jiff::{SignedDuration, Timestamp};

use super::startup;
use crate::analysis::{Activity, Code, Finding, MachineStage, Remark, Sentence};
use crate::model::{Condition, ControllerKind, Group, Machine};
use crate::rules::context::Context;
use crate::rules::controllers::interface::Stop;
use crate::rules::shared::finalizers;
use crate::schema::conditions::{self, reason};
use crate::schema::keys;
use crate::schema::providers::ETCD_REMOVAL;
use crate::schema::references::Reference;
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

/// Each stage with the reason of the `Deleting` condition, and the legacy condition that is false
/// in it.
const STAGES: [(Stage, &str, &str); 4] = [
    (
        Stage::PreDrainHook,
        reason::WAITING_FOR_PRE_DRAIN_HOOK,
        conditions::PRE_DRAIN_DELETE_HOOK_SUCCEEDED,
    ),
    (Stage::Drain, reason::DRAINING_NODE, conditions::DRAINING_SUCCEEDED),
    (Stage::VolumeDetach, reason::WAITING_FOR_VOLUME_DETACH, conditions::VOLUME_DETACH_SUCCEEDED),
    (
        Stage::PreTerminateHook,
        reason::WAITING_FOR_PRE_TERMINATE_HOOK,
        conditions::PRE_TERMINATE_DELETE_HOOK_SUCCEEDED,
    ),
];

/// A deletion that has stopped in one stage.
struct Stuck<'a> {
    cx: Context<'a>,
    group: &'a Group,
    machine: &'a Machine,
    since: Option<Timestamp>,
    /// What the Machine's condition says of the stage.
    said: String,
}

/// `Busy` if a Machine is being deleted and none is stuck.
pub fn first_stop(cx: Context, group: &Group) -> Option<Stop> {
    group.machines.iter().find(|machine| machine.is_deleting())?;
    Some(blocker(cx, group).map_or(Stop::Busy, Stop::from))
}

/// For the Machine that has been stuck the longest.
pub fn blocker(cx: Context, group: &Group) -> Option<Finding> {
    let mut deleting: Vec<&Machine> =
        group.machines.iter().filter(|machine| machine.is_deleting()).collect();
    deleting.sort_by_key(|machine| machine.meta.deleted);
    deleting.into_iter().find_map(|machine| stuck(cx, group, machine))
}

/// The stage that a Machine's deletion is in, however young that is.
pub fn activity(machine: &Machine) -> Activity {
    let (stage, condition) = stage(machine);
    let (since, timeouts) = (stage_start(machine, stage), &machine.spec.deletion);
    let (stage, timeout) = match stage {
        Stage::PreDrainHook => (MachineStage::PreDrainHook, None),
        Stage::Drain => (MachineStage::Drain, timeouts.node_drain_timeout_seconds),
        Stage::VolumeDetach => {
            (MachineStage::VolumeDetach, timeouts.node_volume_detach_timeout_seconds)
        }
        Stage::PreTerminateHook => (MachineStage::PreTerminateHook, None),
        Stage::Removal => (MachineStage::Removal, None),
    };
    let cause = condition.map(Condition::text_without_start_time).filter(|it| !it.is_empty());
    Activity { stage, since, cause, deadline: end_of_timeout(since, timeout) }
}

/// A timeout of zero is none.
fn end_of_timeout(start: Option<Timestamp>, seconds: Option<u32>) -> Option<Timestamp> {
    let seconds = seconds.filter(|seconds| *seconds > 0)?;
    start?.checked_add(SignedDuration::from_secs(seconds.into())).ok()
}

fn stuck(cx: Context, group: &Group, machine: &Machine) -> Option<Finding> {
    let (stage, condition) = stage(machine);
    let since = stage_start(machine, stage);
    let has_failed = condition.is_some_and(Condition::tells_of_failed_deletion)
        || (stage == Stage::Removal && startup::failure(machine).is_some());
    if !has_failed && !cx.is_overdue(since) {
        return None;
    }
    let stuck = Stuck {
        cx,
        group,
        machine,
        since,
        said: condition.map(Condition::text_without_start_time).unwrap_or_default(),
    };
    if machine.is_annotated_as_paused() {
        return Some(stuck.paused());
    }
    let finding = match stage {
        Stage::PreDrainHook => stuck.at_hooks("pre-drain", keys::PRE_DRAIN_HOOK),
        Stage::Drain => stuck.draining(),
        Stage::VolumeDetach => stuck.detaching(),
        Stage::PreTerminateHook => stuck.at_hooks("pre-terminate", keys::PRE_TERMINATE_HOOK),
        Stage::Removal => stuck.in_removal(),
    };
    let mut finding = finding.remarking(silent_node(machine, stage));
    // Both kinds of condition tell of the stage, each in its own words.
    for (.., name) in STAGES {
        if let Some(legacy) = machine.status.condition(name) {
            finding = finding.quoting(&legacy.text());
        }
    }
    Some(finding)
}

/// Only a Node's kubelet ends its Pods and unmounts its volumes.
fn silent_node(machine: &Machine, stage: Stage) -> Option<Remark> {
    let ready = machine.fresh_condition(conditions::NODE_READY).filter(|it| !it.is_true())?;
    let needs_kubelet = matches!(stage, Stage::Drain | Stage::VolumeDetach);
    needs_kubelet.then(|| {
        Remark::Consequence(format!(
            "Its Node is not ready: {}.",
            ready.text().trim_end_matches('.')
        ))
    })
}

fn stage(machine: &Machine) -> (Stage, Option<&Condition>) {
    if let Some(deleting) =
        machine.status.condition(conditions::DELETING).filter(|condition| condition.is_true())
    {
        let known = STAGES.iter().find(|(_, reason, _)| deleting.reason == *reason);
        return (known.map_or(Stage::Removal, |(stage, ..)| *stage), Some(deleting));
    }
    let last_reached = STAGES
        .iter()
        .rev()
        .find_map(|(stage, _, name)| Some((*stage, machine.status.condition(name)?)));
    match last_reached {
        Some((stage, condition)) if condition.is_false() => (stage, Some(condition)),
        None if hooks(machine, keys::PRE_DRAIN_HOOK).next().is_some() => {
            (Stage::PreDrainHook, None)
        }
        _ => (Stage::Removal, None),
    }
}

/// The `Deleting` condition stays true through all stages, so its own time is that of the first.
fn stage_start(machine: &Machine, stage: Stage) -> Option<Timestamp> {
    let recorded = &machine.status.deletion;
    let legacy = |of: Stage| {
        let (.., name) = STAGES.iter().find(|(stage, ..)| *stage == of)?;
        machine.status.condition(name)
    };
    let own = match stage {
        Stage::PreDrainHook => recorded.pre_drain_wait_started,
        Stage::Drain => recorded.drain_started,
        Stage::VolumeDetach => recorded.volume_wait_started,
        Stage::PreTerminateHook => recorded.pre_terminate_wait_started,
        Stage::Removal => machine.provider_objects().filter_map(|it| it.meta.deleted).max(),
    };
    let of_legacy_condition = legacy(stage).filter(|it| it.is_false()).and_then(|it| it.since);
    if let Some(start) = own.or(of_legacy_condition) {
        return Some(start).max(machine.meta.deleted);
    }
    // The stage began no earlier than the last trace of those before it.
    let ends = STAGES.iter().filter_map(|(earlier, ..)| legacy(*earlier)?.since);
    let starts =
        [recorded.drain_started, recorded.volume_wait_started, recorded.pre_terminate_wait_started];
    ends.chain(starts.into_iter().flatten()).chain(machine.meta.deleted).max()
}

/// The name of the Machine's Node, if that has been deleted.
fn lost_node(machine: &Machine) -> Option<&str> {
    let is_gone = machine.status.all_conditions().any(|condition| {
        [reason::NODE_DELETED, reason::NODE_NOT_FOUND].contains(&condition.reason.as_str())
    });
    machine.status.node.as_deref().filter(|_| is_gone)
}

fn hooks<'a>(
    machine: &'a Machine,
    prefix: &'a str,
) -> impl Iterator<Item = (&'a String, &'a String)> {
    machine.meta.annotations.iter().filter(move |(key, _)| key.starts_with(prefix))
}

impl Stuck<'_> {
    fn finding(&self, code: Code, says: impl Into<Sentence>) -> Finding {
        let finding = Finding::of_machine(code, self.group, self.machine, says);
        finding.since(self.since).next(self.cx.describe(&self.machine.reference()))
    }

    fn name_and_lasting(&self) -> (String, String) {
        (
            format!("{}{}", self.machine.name(), self.machine.node_in_brackets()),
            self.cx.lasting(self.since),
        )
    }

    fn paused(&self) -> Finding {
        let says = format!(
            "{} is paused by the annotation {}, so its deletion does not advance.",
            self.machine.name(),
            keys::PAUSED
        );
        self.finding(Code::Paused, says)
            .next(self.cx.remove_annotation(&self.machine.reference(), keys::PAUSED))
    }

    fn at_hooks(&self, stage: &str, prefix: &str) -> Finding {
        let (name, lasting) = self.name_and_lasting();
        if hooks(self.machine, prefix).next().is_none() && !self.group.is_control_plane() {
            let says = format!(
                "{name} has waited{lasting} at its {stage} hooks, but none is left, so its \
                 controller may not be running."
            );
            return self
                .finding(Code::DeletionHook, says)
                .next(self.cx.controller_log(self.group.controller));
        }
        let own = self.control_plane_hooks();
        let hooks: Vec<_> = hooks(self.machine, prefix)
            .filter(|(key, _)| own.iter().all(|(it, _)| it != key))
            .collect();
        if hooks.is_empty() {
            return self.at_control_plane_hook(stage, prefix);
        }
        let noun = words::agree(hooks.len(), "hook", "hooks");
        let mut says = Sentence::from(format!("{name} has waited{lasting} for the {stage} {noun}"));
        for (at, (key, owner)) in hooks.iter().enumerate() {
            let joint = if at == 0 { "" } else { " and" };
            says = says.then(match key[prefix.len()..].trim_start_matches('/') {
                "" => format!("{joint} without a name"),
                hook => format!("{joint} \"{hook}\""),
            });
            if !owner.is_empty() {
                says = says.then(", set by ").quoting_annotation(key, owner);
            }
        }
        let says = says
            .then(". A hook has no timeout: its owner has to remove the annotation, and its log tells why it has not.");
        let setter = self.cx.command(
            "get",
            &self.machine.reference(),
            &["-o", "yaml", "--show-managed-fields"],
        );
        self.finding(Code::DeletionHook, says)
            .keyed(Vec::from_iter(hooks.iter().map(|(key, _)| key)))
            .next(setter)
    }

    fn control_plane_hooks(&self) -> &'static [(&'static str, &'static str)] {
        match self.group.provider() {
            Some(provider) => provider.facts().hooks,
            None => &[(keys::KCP_CLEANUP_HOOK, ETCD_REMOVAL)],
        }
    }

    fn at_control_plane_hook(&self, stage: &str, prefix: &str) -> Finding {
        let (name, lasting) = self.name_and_lasting();
        let provider = self.group.provider();
        let whose = provider.map(|provider| format!("{provider} ")).unwrap_or_default();
        let waits = format!(
            "{name} has waited{lasting} at its {stage} hooks, and none is left but the \
             {whose}control plane's own"
        );
        let hook = self.control_plane_hooks().iter().find(|(key, _)| key.starts_with(prefix));
        let needing_node = provider.and_then(|provider| provider.facts().hook_that_needs_node);
        if let Some(key) = needing_node.filter(|key| key.starts_with(prefix))
            && let Some(node) = lost_node(self.machine)
        {
            let says = format!(
                "{waits}. It waits for an annotation on Node {node}, and that Node is gone, so \
                 the wait cannot end. See that etcd no longer has this member, and then remove \
                 the annotation {key} from the Machine."
            );
            return self.finding(Code::DeletionHook, says).keyed(key);
        }
        let until = hook.map_or(ETCD_REMOVAL, |(_, until)| until);
        let gone = lost_node(self.machine).map(|node| format!("Its Node {node} is gone."));
        self.finding(Code::DeletionHook, format!("{waits}, which stays {until}."))
            .remarking(gone.map(Remark::Consequence))
            .next(self.cx.controller_log(self.group.controller))
    }

    /// Upstream: `drainNode` and `nodeDrainTimeoutExceeded`.
    fn draining(&self) -> Finding {
        let (name, lasting) = self.name_and_lasting();
        let timeout = self.machine.spec.deletion.node_drain_timeout_seconds;
        let end = self.ending("drain", timeout, keys::EXCLUDE_DRAIN);
        let says = format!("{name} has been draining{lasting}: {}. {end}", self.said);
        let finding = self.finding(Code::Drain, says).showing((&self.said, timeout));
        let Some(node) = &self.machine.status.node else { return finding };
        finding.next(self.cx.in_workload_cluster(&[
            "get",
            "pods",
            "-A",
            &format!("--field-selector=spec.nodeName={node}"),
        ]))
    }

    /// Upstream: `shouldWaitForNodeVolumes` and `nodeVolumeDetachTimeoutExceeded`.
    fn detaching(&self) -> Finding {
        let (name, lasting) = self.name_and_lasting();
        let timeout = self.machine.spec.deletion.node_volume_detach_timeout_seconds;
        let end = self.ending("volume detach", timeout, keys::EXCLUDE_VOLUME_WAIT);
        let says =
            format!("{name} has waited{lasting} for its volumes to detach: {}. {end}", self.said);
        let finding = self.finding(Code::VolumeDetach, says).showing((&self.said, timeout));
        finding.next(self.cx.in_workload_cluster(&["get", "volumeattachments"]))
    }

    fn ending(&self, what: &str, timeout: Option<u32>, skip: &str) -> String {
        match end_of_timeout(self.since, timeout) {
            Some(end) if end > self.cx.now() => format!("The {what} timeout ends it at {end}."),
            Some(end) => format!(
                "The {what} timeout ran out at {end}, so the controller may not be running."
            ),
            None => format!(
                "No {what} timeout is set, so no timeout will end it. Clear the cause in the workload cluster, or skip this \
                 stage with the annotation {skip}."
            ),
        }
    }

    /// Upstream: `reconcileDeleteInfrastructure`, `reconcileDeleteBootstrap` and `deleteNode`.
    fn in_removal(&self) -> Finding {
        let (name, lasting) = self.name_and_lasting();
        let going = self.machine.provider_objects().filter(|it| it.meta.deleted.is_some()).last();
        let state = match going {
            Some(object) => format!("has waited{lasting} for {} to be deleted", object.reference()),
            None if self.said.is_empty() => format!("has been deleting{lasting}"),
            None => format!("has been deleting{lasting}: {}", self.said),
        };
        let cause = startup::cause(self.cx, self.machine);
        if cause.is_failure && !cause.chain.is_empty() {
            let finding = self
                .finding(Code::DeletionStuck, format!("{name} {state}{cause}."))
                .showing((&self.said, cause.apart_from(self.machine)))
                .quoting(&cause.text);
            return self.leading_down(finding, cause.chain);
        }
        let finding =
            self.finding(Code::DeletionStuck, format!("{name} {state}.")).showing(&self.said);
        let Some(going) = going else {
            return finding
                .remarking(finalizers::holding(&self.machine.reference(), &self.machine.meta))
                .next(self.cx.controller_log(ControllerKind::LoneMachine));
        };
        // The finalizer of the deepest object holds up all above it.
        let below = self.cx.cluster.below(going);
        let (deepest, chain) = match below.iter().rfind(|it| it.object.meta.deleted.is_some()) {
            Some(below) => (&below.object, below.chain.clone()),
            None => (going, vec![going.reference()]),
        };
        let held = finalizers::holding(&deepest.reference(), &deepest.meta);
        self.leading_down(finding.remarking(held), chain)
    }

    fn leading_down(&self, finding: Finding, chain: Vec<Reference>) -> Finding {
        match chain.last() {
            Some(root) => finding.next(self.cx.describe(root)).below(chain),
            None => finding,
        }
    }
}
