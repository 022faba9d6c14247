//! A Machine that does not come up, followed down to the object that knows why. Upstream:
//! `reconcileBootstrap` and `reconcileInfrastructure` in `machine_controller_phases.go`, then
//! `reconcileNode` in `machine_controller_noderef.go`.

use std::fmt;

use crate::analysis::{Code, Finding, Remark};
use crate::model::{Condition, Group, Machine, ProviderObject, Status};
use crate::rules::context::Context;
use crate::rules::controllers::interface::Stop;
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

/// What an object says of its own trouble. Its words follow a sentence about the Machine.
#[derive(Default)]
pub struct Cause {
    /// The objects below the Machine, down to the one that says it. Empty for the Machine itself.
    pub chain: Vec<Reference>,
    pub text: String,
    /// Otherwise it tells of a step that is still open.
    pub is_failure: bool,
}

/// `Busy` if a Machine is starting and none is stuck.
pub fn first_stop(cx: Context, group: &Group) -> Option<Stop> {
    starting(group).next()?;
    Some(blocker(cx, group).map_or(Stop::Busy, Stop::from))
}

/// For the first Machine that has failed, or else the oldest that is overdue.
pub fn blocker(cx: Context, group: &Group) -> Option<Finding> {
    let failed = starting(group).find(|machine| failure(machine).is_some());
    let late = || {
        starting(group)
            .filter(|machine| is_late(cx, machine))
            .min_by_key(|machine| machine.seniority())
    };
    failed.or_else(late).map(|machine| not_ready(cx, group, machine))
}

fn starting(group: &Group) -> impl Iterator<Item = &Machine> {
    group.machines.iter().filter(|it| !it.has_joined() && !it.is_deleting() && it.fault.is_none())
}

pub fn is_late(cx: Context, machine: &Machine) -> bool {
    cx.is_overdue(machine.meta.created) && !machine.is_unreported()
}

pub fn not_ready(cx: Context, group: &Group, machine: &Machine) -> Finding {
    let (state, since) = match machine.status.condition(conditions::READY) {
        Some(ready) if machine.has_node() => ("has not been ready", ready.since),
        _ if !machine.expects_node => ("has not been provisioned", machine.meta.created),
        _ => ("has had no Node", machine.meta.created),
    };
    let (name, cause) = (machine.name(), cause(cx, machine));
    let says = format!("{name} {state}{}{cause}.", cx.lasting(since));
    let finding =
        Finding::of_machine(Code::MachineNotReady, group, machine, says).keyed(machine.has_node());
    let finding = finding.remarking(retries(machine)).since(since);
    if machine.has_node() {
        return cause.leading_on(cx, machine, finding);
    }
    if !has_failed_for_good(machine) || !can_be_spared(group, machine) {
        return cause
            .leading_on(cx, machine, finding)
            .remarking(can_be_spared(group, machine).then_some(Remark::DeleteToRetry));
    }
    let delete = cx.command("delete", &machine.reference(), &[]);
    finding
        .showing(cause.apart_from(machine))
        .quoting(&cause.text)
        .below(cause.chain)
        .remarking(Remark::NeverJoins)
        .next(delete)
}

fn retries(machine: &Machine) -> Option<Remark> {
    Some(machine.failed_predecessors()).filter(|count| *count > 0).map(Remark::Retry)
}

/// No provider goes on with a Machine after it has set `failureReason` or `failureMessage`.
fn has_failed_for_good(machine: &Machine) -> bool {
    machine.status.failure.is_some()
        || machine.provider_objects().any(|object| object.status().failure.is_some())
}

/// Whether its owner makes another, and no etcd member hangs on it: it may have joined without
/// getting a Node.
fn can_be_spared(group: &Group, machine: &Machine) -> bool {
    let mut others = group.machines.iter().filter(|other| other.name() != machine.name());
    let is_first = group.owner().is_some_and(|owner| owner.status.is_uninitialized());
    let is_safe = is_first || (others.clone().next().is_some() && others.all(Machine::is_ready));
    group.owner().is_some() && (!group.is_control_plane() || is_safe)
}

/// Why a Machine is stuck. The deepest object that reports a failure knows best, and else the
/// deepest that waits.
pub fn cause(cx: Context, machine: &Machine) -> Cause {
    let below = machine.infrastructure.found().map(|it| cx.cluster.below(it)).unwrap_or_default();
    let deepest = |is_failure, says: fn(&Status) -> Option<String>| {
        below.iter().rev().find_map(|it| {
            Some(Cause { text: says(&it.object.status())?, chain: it.chain.clone(), is_failure })
        })
    };
    (deepest(true, |status| status.error.clone().or_else(|| failure_in(status, |_| true))))
        .or_else(|| failure(machine))
        .or_else(|| {
            deepest(false, |status| {
                open_step(status).filter(|it| !it.message.is_empty()).map(Condition::text)
            })
        })
        .or_else(|| first_step_not_done(machine))
        .unwrap_or_default()
}

/// A failure that the Machine or one of its objects reports. The object's own words come first.
pub fn failure(machine: &Machine) -> Option<Cause> {
    for object in machine.provider_objects() {
        if let Some(text) = failure_in(&object.status(), |_| true) {
            return Some(Cause { chain: vec![object.reference()], text, is_failure: true });
        }
    }
    let text =
        failure_in(&machine.status, |condition| MIRRORED.contains(&condition.name.as_str()))?;
    Some(Cause { chain: Vec::new(), text, is_failure: true })
}

fn failure_in(status: &Status, counts: impl Fn(&Condition) -> bool) -> Option<String> {
    let failed = status
        .all_conditions()
        .filter(|condition| condition.tells_of_failure() && counts(condition));
    // A summary only repeats the condition that it summarises.
    status
        .failure
        .clone()
        .or(failed.min_by_key(|condition| condition.name == conditions::READY).map(Condition::text))
}

fn first_step_not_done(machine: &Machine) -> Option<Cause> {
    let of_provider = |it: &ProviderObject| {
        Some(Cause {
            text: open_step(&it.status())?.text(),
            chain: vec![it.reference()],
            is_failure: false,
        })
    };
    if let Some(cause) = machine.provider_objects().find_map(of_provider) {
        return Some(cause);
    }
    let steps = MIRRORED.into_iter().chain([conditions::NODE_HEALTHY, conditions::READY]);
    let step = steps
        .filter_map(|name| machine.status.condition(name))
        .find(|condition| !condition.is_true())?;
    Some(Cause { chain: Vec::new(), text: step.to_string(), is_failure: false })
}

/// What a provider's object that is not ready waits for.
fn open_step(status: &Status) -> Option<&Condition> {
    const NO_STEPS: [&str; 3] = [conditions::READY, conditions::PAUSED, conditions::DELETING];
    let is_open = |it: &&Condition| {
        it.is_false() && !it.message.is_empty() && !NO_STEPS.contains(&it.name.as_str())
    };
    let open = status.all_conditions().find(is_open);
    match status.condition(conditions::READY) {
        Some(ready) if ready.is_true() => None,
        Some(ready) => open.or(Some(ready)),
        None if status.ready == Some(false) => open,
        None => None,
    }
}

impl Cause {
    /// Adds the place where the reader learns more: the object that has the cause, the Node, or the
    /// Machine's own log.
    pub fn leading_on(self, cx: Context, machine: &Machine, finding: Finding) -> Finding {
        let finding = finding.showing(self.apart_from(machine)).quoting(&self.text);
        if let Some(root) = self.chain.last() {
            return finding.next(cx.describe(root)).below(self.chain);
        }
        if machine.has_node() {
            return inspection::look_into(cx, machine, finding);
        }
        if machine.true_since(conditions::INFRASTRUCTURE_READY).is_some() {
            return finding
                .remarking(Remark::BootLog)
                .next(cx.in_workload_cluster(&["get", "nodes", "-o", "wide"]));
        }
        let infrastructure = machine.spec.infrastructure_ref.clone();
        finding.next(cx.describe(&infrastructure.unwrap_or(machine.reference())))
    }

    /// The same for the same trouble of another Machine.
    pub fn apart_from(&self, machine: &Machine) -> String {
        self.text.replace(machine.name(), "")
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.chain.last() {
            Some(object) => write!(f, ": {object} reports \"{}\"", self.text),
            None if self.text.is_empty() => Ok(()),
            None => write!(f, ": {}", self.text),
        }
    }
}
