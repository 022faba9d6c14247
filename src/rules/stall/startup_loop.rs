//! Each new Machine is deleted by a health check before it is old enough to be called late.
//! Upstream: `needsRemediation` in `machinehealthcheck_targets.go`. A MachineSet retries for ever,
//! and a control plane up to its `maxRetry`.

use jiff::{SignedDuration, Timestamp};

use super::{progress, work};
use crate::analysis::{Code, Finding, MachineAnalysis, Symptom};
use crate::model::{Machine, MachineSet};
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::rules::controllers::machine::startup;
use crate::schema::{conditions, keys};
use crate::words;

pub fn blocker(pass @ Pass { cx, group, .. }: Pass, assessed: Assessed) -> Option<Finding> {
    let starting =
        assessed.machines().filter(|(it, analysis)| !it.has_joined() && !analysis.is_outdated());
    let (machine, analysis) =
        starting.filter(|(it, _)| !it.is_unreported()).min_by_key(|(it, _)| it.seniority())?;
    let timeout = startup_timeout(analysis);
    let (what, since) = match machine.failed_predecessors() {
        0 => (inferred(timeout?), Some(first_attempt(pass, assessed, machine, timeout?)?)),
        count => (counted(count), work::longest_due(pass, assessed).and_then(|due| due.since)),
    };
    let age = cx
        .elapsed(machine.meta.created)
        .map(|age| format!(", {} old,", words::span(age)))
        .unwrap_or_default();
    let says = format!(
        "New Machines of {} do not join: {what}. The latest is {}{age} and has no Node",
        group.reference,
        machine.name()
    );
    let cause = startup::cause(cx, machine);
    let finding = Finding::of_machine(Code::StartupLoop, group, machine, format!("{says}{cause}."));
    Some(cause.leading_on(cx, machine, finding).since(since))
}

fn startup_timeout(analysis: &MachineAnalysis) -> Option<SignedDuration> {
    if let Some(Symptom::NoNode { timeout, .. }) = analysis.health.symptom {
        Some(timeout)
    } else {
        None
    }
}

fn counted(failed: u32) -> String {
    format!(
        "{} in a row failed and {} remediated, so this is retry {failed}",
        words::count(failed as usize, "replacement"),
        words::agree(failed as usize, "was", "were")
    )
}

fn inferred(timeout: SignedDuration) -> String {
    format!(
        "it has gained none, and a health check deletes each that has no Node after {}",
        words::span(timeout)
    )
}

/// Since when the group has lacked this Machine, if that is long enough for an earlier one to have
/// been timed out.
fn first_attempt(
    pass: Pass,
    assessed: Assessed,
    machine: &Machine,
    timeout: SignedDuration,
) -> Option<Timestamp> {
    let rollout = work::rollout(pass, assessed).or_else(|| work::providers_rollout(pass));
    let lacking = match (&rollout, pass.group.set_of(machine)) {
        (Some(rollout), Some(_)) => rollout.since?,
        (Some(rollout), None) if may_be_a_retry(pass, machine) => rollout.since?,
        (None, Some(set)) => unready_since(pass, set)?,
        (_, None) => return None,
    };
    // Otherwise part of the time may have gone into draining a Machine that had worked.
    let has_gained_none =
        !pass.group.machines.iter().any(|it| it.has_node() && it.meta.created >= Some(lacking));
    let least = if rollout.is_some() && has_gained_none { timeout } else { timeout * 2 };
    let since = lacking.max(progress::last_gain(pass, assessed).unwrap_or(lacking));
    (pass.cx.is_overdue(Some(since)) && machine.meta.created?.duration_since(since) >= least)
        .then_some(since)
}

/// A control plane keeps no trace of a drain that has ended. KubeadmControlPlane notes each
/// remediation, and under another provider it is enough that no Machine has gone.
fn may_be_a_retry(Pass { group, .. }: Pass, machine: &Machine) -> bool {
    let serving = group
        .machines
        .iter()
        .filter(|it| it.has_node() && it.version() != machine.version())
        .count();
    machine.meta.is_annotated(keys::REMEDIATION_FOR)
        || (group.controller.is_providers() && Some(serving) >= group.desired_replicas())
}

fn unready_since(Pass { owner, .. }: Pass, set: &MachineSet) -> Option<Timestamp> {
    let of_set = set
        .fresh_condition(conditions::MACHINES_READY)
        .filter(|it| !it.is_true())
        .and_then(|it| it.since);
    of_set.into_iter().chain(owner.false_since(conditions::AVAILABLE)).min()
}
