//! A Machine that does not come up, followed down to the object that knows why. Upstream:
//! `reconcileBootstrap` and `reconcileInfrastructure` in `machine_controller_phases.go`, then
//! `reconcileNode` in `machine_controller_noderef.go`.

use std::fmt;

use crate::analysis::{Code, Finding, Remark};
use crate::model::{Condition, Group, Machine, Status};
use crate::rules::context::Context;
use crate::rules::controllers::interface::ReconcileStop;
use crate::rules::shared::inspection;
use crate::schema::conditions;
use crate::schema::references::Reference;

/// The conditions in which a Machine copies those of its bootstrap config and its infrastructure
/// machine.
const MIRRORED: [&str; 3] = [
    conditions::BOOTSTRAP_CONFIG_READY,
    conditions::BOOTSTRAP_READY,
    conditions::INFRASTRUCTURE_READY,
];

/// Returns None if no Machine is starting, the blocker if one is stuck, and otherwise `Busy`.
pub fn first_stop(cx: Context, group: &Group) -> Option<ReconcileStop> {
    if !group.machines.iter().any(is_starting) {
        return None;
    }
    Some(blocker(cx, group).map_or(ReconcileStop::Busy, ReconcileStop::from))
}

/// Describes the first starting Machine that has failed, or else the oldest that is overdue.
pub fn blocker(cx: Context, group: &Group) -> Option<Finding> {
    for machine in &group.machines {
        if is_starting(machine) && failure(machine).is_some() {
            return Some(not_ready(cx, group, machine));
        }
    }
    let late = group.machines.iter().filter(|machine| is_starting(machine) && is_late(cx, machine));
    let oldest = late.min_by_key(|machine| machine.oldest_first_key())?;
    Some(not_ready(cx, group, oldest))
}

fn is_starting(machine: &Machine) -> bool {
    !machine.has_joined() && !machine.is_deleting() && machine.fault.is_none()
}

/// Whether the Machine is old enough that it should have come up.
pub fn is_late(cx: Context, machine: &Machine) -> bool {
    cx.is_overdue(machine.meta.created) && !machine.has_no_status()
}

/// Describes a Machine that has not come up, with the cause and what to do.
pub fn not_ready(cx: Context, group: &Group, machine: &Machine) -> Finding {
    let (state, since) = match machine.status.condition(conditions::READY) {
        Some(ready) if machine.has_node() => ("has not been ready", ready.since),
        _ if !machine.expects_node => ("has not been provisioned", machine.meta.created),
        _ => ("has had no Node", machine.meta.created),
    };
    let cause = cause(cx, machine);
    let message = format!("{} {state}{}{cause}.", machine.name(), cx.lasting(since));
    let mut finding = Finding::of_machine(Code::MachineNotReady, group, machine, message)
        .keyed(machine.has_node())
        .since(since);
    let retries = machine.failed_predecessors();
    if retries > 0 {
        finding = finding.with_remark(Remark::Retry(retries));
    }
    if machine.has_node() || !is_safe_to_delete(group, machine) {
        return cause.add_next_step(cx, machine, finding);
    }
    if !has_terminal_failure(machine) {
        return cause.add_next_step(cx, machine, finding).with_remark(Remark::DeleteToRetry);
    }
    finding
        .with_values(cause.text_without_name(machine))
        .quoting(&cause.text)
        .below(cause.chain)
        .with_remark(Remark::NeverJoins)
        .next(cx.command("delete", &machine.reference(), &[]))
}

/// No provider goes on with a Machine after it has set `failureReason` or `failureMessage`.
fn has_terminal_failure(machine: &Machine) -> bool {
    machine.status.failure.is_some()
        || machine.provider_objects().any(|object| object.status().failure.is_some())
}

/// Whether the Machine's owner makes another, and etcd does not depend on it. A control plane
/// Machine may have joined etcd without getting a Node.
fn is_safe_to_delete(group: &Group, machine: &Machine) -> bool {
    let Some(owner) = group.owner() else { return false };
    if !group.is_control_plane() || owner.status.is_uninitialized() {
        return true;
    }
    let mut others = group.machines.iter().filter(|other| other.name() != machine.name());
    let has_others = others.clone().next().is_some();
    has_others && others.all(Machine::is_ready)
}

/// What an object says of its own trouble. It is displayed as the end of a sentence about the
/// Machine.
#[derive(Default)]
pub struct RootCause {
    /// The objects below the Machine, down to the one that reports the cause. This is empty if the
    /// Machine reports it.
    pub chain: Vec<Reference>,
    pub text: String,
    /// If this is false, the text is about a step that is still pending.
    pub is_failure: bool,
}

/// Finds why a Machine is stuck. The deepest object that reports a failure knows best, and
/// otherwise the deepest that waits.
pub fn cause(cx: Context, machine: &Machine) -> RootCause {
    let below = match machine.infrastructure.found() {
        Some(infrastructure) => cx.cluster.objects_below(infrastructure),
        None => Default::default(),
    };
    for child in below.iter().rev() {
        let status = child.object.status();
        if let Some(text) = status.error.clone().or(failure_in(&status, status.all_conditions())) {
            return RootCause { chain: child.chain.clone(), text, is_failure: true };
        }
    }
    if let Some(cause) = failure(machine) {
        return cause;
    }
    for child in below.iter().rev() {
        if let Some(step) = pending_step(&child.object.status())
            && !step.message.is_empty()
        {
            return RootCause { chain: child.chain.clone(), text: step.text(), is_failure: false };
        }
    }
    for object in machine.provider_objects() {
        if let Some(step) = pending_step(&object.status()) {
            let chain = vec![object.reference()];
            return RootCause { chain, text: step.text(), is_failure: false };
        }
    }
    for name in MIRRORED.into_iter().chain([conditions::NODE_HEALTHY, conditions::READY]) {
        if let Some(condition) = machine.status.condition(name)
            && !condition.is_true()
        {
            return RootCause { chain: Vec::new(), text: condition.to_string(), is_failure: false };
        }
    }
    RootCause::default()
}

/// Returns a failure of the Machine's bootstrap config or infrastructure machine. Their own
/// conditions are preferred to those that the Machine mirrors.
pub fn failure(machine: &Machine) -> Option<RootCause> {
    for object in machine.provider_objects() {
        let status = object.status();
        if let Some(text) = failure_in(&status, status.all_conditions()) {
            return Some(RootCause { chain: vec![object.reference()], text, is_failure: true });
        }
    }
    let status = &machine.status;
    let mirrored =
        status.all_conditions().filter(|condition| MIRRORED.contains(&condition.name.as_str()));
    let text = failure_in(status, mirrored)?;
    Some(RootCause { chain: Vec::new(), text, is_failure: true })
}

/// Returns the terminal failure in `status`, or else one that a condition among `candidates`
/// reports.
fn failure_in<'a>(
    status: &Status,
    candidates: impl Iterator<Item = &'a Condition>,
) -> Option<String> {
    if let Some(failure) = &status.failure {
        return Some(failure.clone());
    }
    let failed = candidates.filter(|condition| condition.reports_failure());
    // `Ready` comes last, because it only repeats the condition that it summarises.
    failed.min_by_key(|condition| condition.name == conditions::READY).map(Condition::text)
}

/// Returns the condition that says what a provider's object waits for, if it is not ready.
fn pending_step(status: &Status) -> Option<&Condition> {
    const NOT_STEPS: [&str; 3] = [conditions::READY, conditions::PAUSED, conditions::DELETING];
    let pending = status.all_conditions().find(|condition| {
        condition.is_false()
            && !condition.message.is_empty()
            && !NOT_STEPS.contains(&condition.name.as_str())
    });
    match status.condition(conditions::READY) {
        Some(ready) if ready.is_true() => None,
        Some(ready) => pending.or(Some(ready)),
        None if status.ready == Some(false) => pending,
        None => None,
    }
}

impl RootCause {
    /// Adds the command by which the reader learns more. It leads to the object that has the cause,
    /// to the Node, or to the Machine's own log.
    pub fn add_next_step(self, cx: Context, machine: &Machine, finding: Finding) -> Finding {
        let finding = finding.with_values(self.text_without_name(machine)).quoting(&self.text);
        if let Some(deepest) = self.chain.last() {
            return finding.next(cx.describe(deepest)).below(self.chain);
        }
        if machine.has_node() {
            return inspection::point_to_machine(cx, machine, finding);
        }
        if machine.true_since(conditions::INFRASTRUCTURE_READY).is_some() {
            return finding
                .with_remark(Remark::BootLog)
                .next(cx.in_workload_cluster(&["get", "nodes", "-o", "wide"]));
        }
        let infrastructure = machine.spec.infrastructure_ref.clone();
        finding.next(cx.describe(&infrastructure.unwrap_or(machine.reference())))
    }

    /// Without the Machine's name, the text is the same for all Machines with the same trouble.
    pub fn text_without_name(&self, machine: &Machine) -> String {
        self.text.replace(machine.name(), "")
    }
}

impl fmt::Display for RootCause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.chain.last() {
            Some(object) => write!(f, ": {object} reports \"{}\"", self.text),
            None if self.text.is_empty() => Ok(()),
            None => write!(f, ": {}", self.text),
        }
    }
}
