//! Reports a group that has work due and makes no progress, where no controller's rule explains
//! why. Upstream has no counterpart.

mod evidence;
mod progress;
mod startup_loop;
mod work;

use jiff::Timestamp;

use super::context::Context;
use super::controllers::controller_of;
use super::controllers::interface::{AssessedMachines, Pass};
use super::coverage::members;
use crate::analysis::{Code, Finding, Key, Remark, Wait};
use crate::model::{ControllerKind, Group, Machine};
use evidence::FailingCondition;
use work::{DueWork, WorkKind};

pub use work::is_due;

/// `topology_wait` is what the group waits for before it gets the topology's version.
pub fn blocker(
    pass: Pass,
    assessed: AssessedMachines,
    topology_wait: Option<&Wait>,
) -> Option<Finding> {
    let Pass { cx, group, owner, .. } = pass;
    // The work that a plan brings has not been due for any time yet.
    if cx.options.depth.is_forecast() || owner.is_deleting() || owner.fault.is_some() {
        return None;
    }
    if group.assumed().is_some()
        || members::lacks_machines(cx, group)
        || awaits_first_control_plane(pass)
    {
        return None;
    }
    if matches!(topology_wait, Some(Wait::TopologyController | Wait::NextChainStep(_))) {
        return of_topology(pass);
    }
    if awaits_its_turn(pass, assessed, topology_wait) {
        return None;
    }
    if let Some(finding) = startup_loop::blocker(pass, assessed) {
        return Some(finding);
    }
    of_own_work(pass, assessed)
}

/// A group that waits for another one is not stalled. A control plane that waits for its own
/// rollout can be.
fn awaits_its_turn(pass: Pass, assessed: AssessedMachines, topology_wait: Option<&Wait>) -> bool {
    if pass.group.is_control_plane() {
        return !matches!(topology_wait, None | Some(Wait::EarlierUpgrade(_) | Wait::ChainStep(_)));
    }
    controller_of(pass.cx, pass.group).awaited_turn(pass, assessed).is_some()
}

/// A pool's provider makes no node before there is a control plane to join.
fn awaits_first_control_plane(Pass { cx, group, .. }: Pass) -> bool {
    if group.controller != ControllerKind::Pool {
        return false;
    }
    let control_plane = cx.cluster.control_plane().and_then(Group::owner);
    control_plane.is_some_and(|control_plane| control_plane.status.is_uninitialized())
}

fn of_own_work(pass: Pass, assessed: AssessedMachines) -> Option<Finding> {
    let due = work::longest_due(pass, assessed)?;
    let since = due.since?.max(progress::last_step(pass, assessed).unwrap_or(Timestamp::MIN));
    if !pass.cx.is_overdue(Some(since)) {
        return None;
    }
    let finding = stalled(pass, &due, since, evidence::in_group(pass));
    Some(finding.or_next(|| pass.cx.controller_log(pass.group.controller)))
}

/// Reports a topology controller that does not pass its version on, though nothing holds the
/// version back.
fn of_topology(pass @ Pass { cx, .. }: Pass) -> Option<Finding> {
    let due = work::topology_version(cx)?;
    let since = due.since?.max(progress::last_step_in_cluster(cx).unwrap_or(Timestamp::MIN));
    if !cx.is_overdue(Some(since)) {
        return None;
    }
    let finding = stalled(pass, &due, since, evidence::in_cluster(cx));
    Some(finding.or_next(|| cx.controller_log(ControllerKind::Deployment)))
}

fn stalled(
    Pass { cx, group, .. }: Pass,
    due: &DueWork,
    since: Timestamp,
    evidence: Option<FailingCondition>,
) -> Finding {
    let stall = format!(
        "{} {}, and has made no progress{}.",
        group.reference,
        due.kind,
        cx.lasting(Some(since))
    );
    let finding = match evidence {
        Some(evidence) => quoting_condition(cx, group, &stall, evidence),
        None if is_unobserved(cx, group, due) => {
            let message = format!(
                "{stall} The cause is not known. Its controller has not seen the spec: check that \
                 it runs."
            );
            Finding::of_group(Code::Stalled, group, message)
        }
        None => {
            let message = format!(
                "{stall} The cause is not known, and no condition fails: read the controller's log."
            );
            Finding::of_group(Code::Stalled, group, message)
        }
    };
    finding.keyed(Key::of_variant(&due.kind)).since(Some(since))
}

/// Whether the controller that has the work has not yet seen the current spec.
fn is_unobserved(cx: Context, group: &Group, due: &DueWork) -> bool {
    match due.kind {
        WorkKind::TopologyVersion(_) => {
            cx.cluster.resource().is_some_and(|cluster| cluster.is_stale())
        }
        _ => group.owner().is_some_and(|owner| owner.is_stale()),
    }
}

fn quoting_condition(
    cx: Context,
    group: &Group,
    stall: &str,
    evidence: FailingCondition,
) -> Finding {
    let FailingCondition { object, machine, condition } = evidence;
    let node = machine.map(Machine::node_in_brackets).unwrap_or_default();
    let message = format!(
        "{stall} The cause is not known. The most recent failing condition is on {object}{node}: \
         {condition}."
    );
    let finding = match machine {
        Some(machine) if machine.reference() != object => {
            Finding::of_machine(Code::Stalled, group, machine, message).below([object.clone()])
        }
        Some(machine) => Finding::of_machine(Code::Stalled, group, machine, message),
        None => Finding::of_group(Code::Stalled, group, message).about(&object),
    };
    let finding =
        finding.with_values((&condition.name, &condition.reason)).quoting(&condition.text());
    // A provider's object may show more. For the controller's own objects, only its log has more.
    if !object.kind.is_core() && object != group.reference {
        return finding.next(cx.describe(&object));
    }
    finding.with_remark(Remark::Consequence("The controller's log may say more.".to_owned()))
}
