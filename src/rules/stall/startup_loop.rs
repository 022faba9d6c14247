//! Detects a loop in which a health check deletes each new Machine before it is old enough to be
//! called late. Upstream: `needsRemediation` in `machinehealthcheck_targets.go`. A MachineSet
//! retries for ever, and a control plane up to its `maxRetry`.

use jiff::{SignedDuration, Timestamp};

use super::{progress, work};
use crate::analysis::{Code, Finding, Symptom};
use crate::model::{Machine, MachineSet};
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::rules::controllers::machine::startup;
use crate::schema::{conditions, keys};
use crate::words;

pub fn blocker(pass @ Pass { cx, group, .. }: Pass, assessed: AssessedMachines) -> Option<Finding> {
    let starting = assessed.machines().filter(|(machine, analysis)| {
        !machine.has_joined() && !machine.has_no_status() && !analysis.is_outdated()
    });
    let (machine, analysis) = starting.min_by_key(|(machine, _)| machine.oldest_first_key())?;
    let failed = machine.failed_predecessors();
    let (sign, since) = if failed > 0 {
        (describe_retries(failed), work::longest_due(pass, assessed).and_then(|due| due.since))
    } else {
        // No controller has counted retries, so the loop is inferred from the times.
        let Some(Symptom::NoNode { timeout, .. }) = analysis.health.symptom else { return None };
        (describe_timeout(timeout), Some(first_attempt(pass, assessed, machine, timeout)?))
    };
    let age = match cx.elapsed(machine.meta.created) {
        Some(age) => format!(", {} old,", words::span(age)),
        None => String::new(),
    };
    let cause = startup::cause(cx, machine);
    let message = format!(
        "New Machines of {} do not join: {sign}. The latest is {}{age} and has no Node{cause}.",
        group.reference,
        machine.name()
    );
    let finding = Finding::of_machine(Code::StartupLoop, group, machine, message);
    Some(cause.add_next_step(cx, machine, finding).since(since))
}

fn describe_retries(failed: u32) -> String {
    format!(
        "{} in a row failed and {} remediated, so this is retry {failed}",
        words::count(failed as usize, "replacement"),
        words::agree(failed as usize, "was", "were")
    )
}

fn describe_timeout(timeout: SignedDuration) -> String {
    format!("a health check deletes each one that still has no Node after {}", words::span(timeout))
}

/// Finds since when the group has lacked this Machine. Returns None unless that is long enough for
/// an earlier attempt to have timed out.
fn first_attempt(
    pass: Pass,
    assessed: AssessedMachines,
    machine: &Machine,
    timeout: SignedDuration,
) -> Option<Timestamp> {
    let rollout = work::rollout(pass, assessed).or_else(|| work::provider_rollout(pass));
    let lacking_since = match (&rollout, pass.group.set_of(machine)) {
        (Some(rollout), Some(_)) => rollout.since?,
        (Some(rollout), None) if may_be_a_retry(pass, machine) => rollout.since?,
        (None, Some(set)) => unready_since(pass, set)?,
        (_, None) => return None,
    };
    // One timeout is enough only if the rollout has gained no Node. Otherwise part of the time may
    // have gone into draining a Machine that had worked.
    let has_gained_none = !pass
        .group
        .machines
        .iter()
        .any(|other| other.has_node() && other.meta.created >= Some(lacking_since));
    let least = if rollout.is_some() && has_gained_none { timeout } else { timeout * 2 };
    let since =
        lacking_since.max(progress::last_lasting_step(pass, assessed).unwrap_or(lacking_since));
    if !pass.cx.is_overdue(Some(since)) || machine.meta.created?.duration_since(since) < least {
        return None;
    }
    Some(since)
}

/// Whether a control plane's new Machine may follow a failed attempt, and not a long drain, of
/// which no trace would be left. KubeadmControlPlane annotates the Machine after a remediation.
/// Under another provider, no drain has happened if all the old Machines are still there.
fn may_be_a_retry(Pass { group, .. }: Pass, machine: &Machine) -> bool {
    let serving = group
        .machines
        .iter()
        .filter(|other| other.has_node() && other.version() != machine.version())
        .count();
    machine.meta.is_annotated(keys::REMEDIATION_FOR)
        || (group.controller.is_run_by_provider() && Some(serving) >= group.desired_replicas())
}

fn unready_since(Pass { owner, .. }: Pass, set: &MachineSet) -> Option<Timestamp> {
    let unavailable_since = owner.false_since(conditions::AVAILABLE);
    match set.fresh_condition(conditions::MACHINES_READY) {
        Some(ready) if !ready.is_true() => work::earlier(ready.since, unavailable_since),
        _ => unavailable_since,
    }
}
