//! Why the deletion of a Machine is stuck. Upstream: `reconcileDelete` in `machine_controller.go`.

use jiff::Timestamp;

use super::deletion_stage::{self, DeletionStage, end_of_timeout, hooks};
use super::startup;
use crate::analysis::{Code, Finding, Remark, Sentence};
use crate::model::{Condition, ControllerKind, Group, Machine};
use crate::rules::context::Context;
use crate::rules::controllers::interface::ReconcileStop;
use crate::rules::shared::inspection;
use crate::schema::conditions::{self, reason};
use crate::schema::keys;
use crate::schema::providers::ETCD_REMOVAL;
use crate::schema::references::Reference;
use crate::words;

/// Returns `Busy` if a Machine is being deleted and none is stuck.
pub fn first_stop(cx: Context, group: &Group) -> Option<ReconcileStop> {
    if !group.machines.iter().any(|machine| machine.is_deleting()) {
        return None;
    }
    Some(blocker(cx, group).map_or(ReconcileStop::Busy, ReconcileStop::from))
}

/// Describes the stuck Machine whose deletion began first.
pub fn blocker(cx: Context, group: &Group) -> Option<Finding> {
    let mut deleting: Vec<&Machine> =
        group.machines.iter().filter(|machine| machine.is_deleting()).collect();
    deleting.sort_by_key(|machine| machine.meta.deleted);
    deleting.into_iter().find_map(|machine| finding_if_stuck(cx, group, machine))
}

fn finding_if_stuck(cx: Context, group: &Group, machine: &Machine) -> Option<Finding> {
    let (stage, condition) = DeletionStage::of(machine);
    let since = stage.start(machine);
    let has_failed = condition.is_some_and(Condition::reports_failed_deletion)
        || (stage == DeletionStage::Removal && startup::failure(machine).is_some());
    if !has_failed && !cx.is_overdue(since) {
        return None;
    }
    let stuck = StuckDeletion {
        cx,
        group,
        machine,
        since,
        name: format!("{}{}", machine.name(), machine.node_in_brackets()),
        lasting: cx.lasting(since),
        reported: condition.map(Condition::text_without_start_time).unwrap_or_default(),
    };
    if machine.is_annotated_as_paused() {
        return Some(stuck.paused());
    }
    let mut finding = match stage {
        DeletionStage::PreDrainHook => stuck.at_hooks("pre-drain", keys::PRE_DRAIN_HOOK),
        DeletionStage::Drain => stuck.draining().with_remark(node_not_ready(machine)),
        DeletionStage::VolumeDetach => stuck.detaching().with_remark(node_not_ready(machine)),
        DeletionStage::PreTerminateHook => {
            stuck.at_hooks("pre-terminate", keys::PRE_TERMINATE_HOOK)
        }
        DeletionStage::Removal => stuck.in_removal(),
    };
    // The v1beta1 conditions report the same stage in other words, which no other finding should
    // repeat.
    for legacy in deletion_stage::legacy_conditions(machine) {
        finding = finding.quoting(&legacy.text());
    }
    Some(finding)
}

/// Only a Node's kubelet ends its Pods and unmounts its volumes.
fn node_not_ready(machine: &Machine) -> Option<Remark> {
    let ready = machine.fresh_condition(conditions::NODE_READY)?;
    if ready.is_true() {
        return None;
    }
    let remark = format!("Its Node is not ready: {}.", ready.text().trim_end_matches('.'));
    Some(Remark::Consequence(remark))
}

/// Returns the name of the Machine's Node, if that Node has been deleted.
fn deleted_node(machine: &Machine) -> Option<&str> {
    for condition in machine.status.all_conditions() {
        if [reason::NODE_DELETED, reason::NODE_NOT_FOUND].contains(&condition.reason.as_str()) {
            return machine.status.node.as_deref();
        }
    }
    None
}

/// A deletion that has stopped in one stage.
struct StuckDeletion<'a> {
    cx: Context<'a>,
    group: &'a Group,
    machine: &'a Machine,
    since: Option<Timestamp>,
    /// The Machine's name, with its Node's.
    name: String,
    /// A phrase such as ` for 42 minutes`, which is empty if the start of the stage is unknown.
    lasting: String,
    /// What the Machine's condition says of the stage.
    reported: String,
}

impl StuckDeletion<'_> {
    fn finding(&self, code: Code, message: impl Into<Sentence>) -> Finding {
        let finding = Finding::of_machine(code, self.group, self.machine, message);
        finding.since(self.since).next(self.cx.describe(&self.machine.reference()))
    }

    fn paused(&self) -> Finding {
        let message = format!(
            "{} is paused by the annotation {}, so its deletion does not advance.",
            self.machine.name(),
            keys::PAUSED
        );
        let unpause = self.cx.remove_annotation(&self.machine.reference(), keys::PAUSED);
        self.finding(Code::Paused, message).next(unpause)
    }

    /// `prefix` starts the key of each annotation that is a hook of this stage.
    fn at_hooks(&self, stage: &str, prefix: &str) -> Finding {
        let Self { cx, group, machine, name, lasting, .. } = self;
        let mut hooks = Vec::from_iter(hooks(machine, prefix));
        if hooks.is_empty() && !group.is_control_plane() {
            let message = format!(
                "{name} has waited{lasting} at its {stage} hooks, but none is left, so its \
                 controller may not be running."
            );
            let log = cx.controller_log(group.controller);
            return self.finding(Code::DeletionHook, message).next(log);
        }
        for (own_key, _) in self.control_plane_hooks() {
            hooks.retain(|(key, _)| key.as_str() != *own_key);
        }
        if hooks.is_empty() {
            return self.at_control_plane_hook(stage, prefix);
        }

        let noun = words::agree(hooks.len(), "hook", "hooks");
        let mut message =
            Sentence::from(format!("{name} has waited{lasting} for the {stage} {noun}"));
        for (position, (key, owner)) in hooks.iter().enumerate() {
            let and = if position == 0 { "" } else { " and" };
            message = message.then(match key[prefix.len()..].trim_start_matches('/') {
                "" => format!("{and} without a name"),
                hook => format!("{and} \"{hook}\""),
            });
            if !owner.is_empty() {
                message = message.then(", set by ").quoting_annotation(key, owner);
            }
        }
        message = message.then(
            ". A hook has no timeout: its owner has to remove the annotation. The owner's log \
             should say why it has not.",
        );
        let show_managers =
            cx.command("get", &machine.reference(), &["-o", "yaml", "--show-managed-fields"]);
        self.finding(Code::DeletionHook, message)
            .keyed(Vec::from_iter(hooks.iter().map(|(key, _)| key)))
            .next(show_managers)
    }

    /// Returns the key of each hook that the control plane sets itself, with a phrase for how long
    /// it keeps that hook.
    fn control_plane_hooks(&self) -> &'static [(&'static str, &'static str)] {
        match self.group.provider() {
            Some(provider) => provider.facts().hooks,
            None => &[(keys::KCP_CLEANUP_HOOK, ETCD_REMOVAL)],
        }
    }

    fn at_control_plane_hook(&self, stage: &str, prefix: &str) -> Finding {
        let Self { cx, group, machine, name, lasting, .. } = self;
        let provider_name = match group.provider() {
            Some(provider) => format!("{provider} "),
            None => String::new(),
        };
        let waits = format!(
            "{name} has waited{lasting} at its {stage} hooks, and none is left but the \
             {provider_name}control plane's own"
        );
        if let Some(provider) = group.provider()
            && let Some(key) = provider.facts().hook_that_needs_node
            && key.starts_with(prefix)
            && let Some(node) = deleted_node(machine)
        {
            let message = format!(
                "{waits}. It waits for an annotation on Node {node}, and that Node is gone, so the \
                 wait cannot end. Check that etcd no longer has this member, and then remove the \
                 annotation {key} from the Machine."
            );
            return self.finding(Code::DeletionHook, message).keyed(key);
        }
        let until = match self.control_plane_hooks().iter().find(|(key, _)| key.starts_with(prefix))
        {
            Some((_, until)) => *until,
            None => ETCD_REMOVAL,
        };
        let mut finding =
            self.finding(Code::DeletionHook, format!("{waits}, which stays {until}."));
        if let Some(node) = deleted_node(machine) {
            finding = finding.with_remark(Remark::Consequence(format!("Its Node {node} is gone.")));
        }
        finding.next(cx.controller_log(group.controller))
    }

    /// Upstream: `drainNode` and `nodeDrainTimeoutExceeded`.
    fn draining(&self) -> Finding {
        let Self { cx, machine, name, lasting, reported, .. } = self;
        let timeout = machine.spec.deletion.node_drain_timeout_seconds;
        let outlook = self.describe_timeout("drain", timeout, keys::EXCLUDE_DRAIN);
        let message = format!("{name} has been draining{lasting}: {reported}. {outlook}");
        let finding = self.finding(Code::Drain, message).with_values((reported, timeout));
        let Some(node) = &machine.status.node else { return finding };
        let on_node = format!("--field-selector=spec.nodeName={node}");
        finding.next(cx.in_workload_cluster(&["get", "pods", "-A", &on_node]))
    }

    /// Upstream: `shouldWaitForNodeVolumes` and `nodeVolumeDetachTimeoutExceeded`.
    fn detaching(&self) -> Finding {
        let Self { cx, machine, name, lasting, reported, .. } = self;
        let timeout = machine.spec.deletion.node_volume_detach_timeout_seconds;
        let outlook = self.describe_timeout("volume detach", timeout, keys::EXCLUDE_VOLUME_WAIT);
        let message =
            format!("{name} has waited{lasting} for its volumes to detach: {reported}. {outlook}");
        let finding = self.finding(Code::VolumeDetach, message).with_values((reported, timeout));
        finding.next(cx.in_workload_cluster(&["get", "volumeattachments"]))
    }

    fn describe_timeout(&self, stage: &str, seconds: Option<u32>, skip_annotation: &str) -> String {
        match end_of_timeout(self.since, seconds) {
            Some(end) if end > self.cx.now() => format!("The {stage} timeout ends it at {end}."),
            Some(end) => format!(
                "The {stage} timeout ran out at {end}, so the controller may not be running."
            ),
            None => format!(
                "No {stage} timeout is set, so no timeout will end it. Clear the cause in the \
                 workload cluster, or skip this stage with the annotation {skip_annotation}."
            ),
        }
    }

    /// Upstream: `reconcileDeleteInfrastructure`, `reconcileDeleteBootstrap` and `deleteNode`.
    fn in_removal(&self) -> Finding {
        let Self { cx, machine, name, lasting, reported, .. } = self;
        let awaited =
            machine.provider_objects().filter(|object| object.meta.deleted.is_some()).last();
        let state = match awaited {
            Some(object) => format!("has waited{lasting} for {} to be deleted", object.reference()),
            None if reported.is_empty() => format!("has been deleting{lasting}"),
            None => format!("has been deleting{lasting}: {reported}"),
        };
        let cause = startup::cause(*cx, machine);
        if cause.is_failure && !cause.chain.is_empty() {
            let finding = self
                .finding(Code::DeletionStuck, format!("{name} {state}{cause}."))
                .with_values((reported, cause.text_without_name(machine)))
                .quoting(&cause.text);
            return self.point_to_deepest(finding, cause.chain);
        }
        let finding =
            self.finding(Code::DeletionStuck, format!("{name} {state}.")).with_values(reported);
        let Some(awaited) = awaited else {
            return finding
                .with_remark(inspection::finalizers_remark(&machine.reference(), &machine.meta))
                .next(cx.controller_log(ControllerKind::LoneMachine));
        };
        // The finalizer of the deepest object holds up all the objects above it.
        let below = cx.cluster.objects_below(awaited);
        let (deepest, chain) = match below.iter().rfind(|child| child.object.meta.deleted.is_some())
        {
            Some(child) => (&child.object, child.chain.clone()),
            None => (awaited, vec![awaited.reference()]),
        };
        let held_by = inspection::finalizers_remark(&deepest.reference(), &deepest.meta);
        self.point_to_deepest(finding.with_remark(held_by), chain)
    }

    /// Suggests describing the last object of `chain`.
    fn point_to_deepest(&self, finding: Finding, chain: Vec<Reference>) -> Finding {
        match chain.last() {
            Some(deepest) => finding.next(self.cx.describe(deepest)).below(chain),
            None => finding,
        }
    }
}
