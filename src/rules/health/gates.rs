//! What an owner asks before it deletes an unhealthy Machine.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::Assessment;
use crate::model::{ControllerKind, Group, Machine, Owner};
use crate::report::{self, Code, Finding, HealthState, Remedy, Replacer};
use crate::rules::blockers::{self, machine_set_preflight, pending_topology_version};
use crate::rules::{Context, commands, control_plane};
use crate::schema::keys;
use crate::schema::release::Behavior;
use crate::words;

const DEFAULT_RETRY_WINDOW_SECONDS: u32 = 3600;

/// Why an owner does not delete a Machine now.
#[derive(Clone)]
struct Gate {
    why: String,
    /// False where it only waits for its turn.
    is_stuck: bool,
}

/// The record that a control plane keeps of a remediation, in two annotations.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    machine: String,
    timestamp: Timestamp,
    #[serde(default)]
    retry_count: u32,
}

fn stuck(why: impl Into<String>) -> Option<Gate> {
    Some(Gate { why: why.into(), is_stuck: true })
}

fn turn(why: impl Into<String>) -> Option<Gate> {
    Some(Gate { why: why.into(), is_stuck: false })
}

/// Says for each unhealthy Machine whether it is replaced, and gives the blocker if its owner is stuck.
pub fn remedies(cx: Context, group: &Group, told: &mut [report::Machine], assessment: &Assessment) -> Option<Finding> {
    let is_marked = |machine: &Machine| {
        ["HealthCheckSucceeded", "OwnerRemediated"].iter().all(|it| machine.status.fails(it, cx.core_release()))
    };
    let mut due: Vec<(&Machine, &mut report::Machine)> = Vec::new();
    for (machine, told) in group.machines.iter().zip(told) {
        match assessment.withheld.get(machine.name()) {
            _ if machine.is_deleting() => {
                let is_remediated = machine.status.condition("OwnerRemediated").is_some();
                told.replaced_by = is_remediated.then_some(Replacer::HealthCheck).or(told.replaced_by);
            }
            Some(why) if !is_marked(machine) => {
                told.health.remediation = Some(Remedy { allowed: false, message: why.clone() })
            }
            _ if told.health.state == HealthState::Unhealthy || is_marked(machine) => due.push((machine, told)),
            _ => {}
        }
    }
    let gates = match (group.controller, group.owner()) {
        (ControllerKind::KubeadmControlPlane, Some(kcp)) => control_plane_gates(cx, group, kcp, &mut due),
        (ControllerKind::Deployment | ControllerKind::Set, Some(owner)) => {
            machine_set_gates(cx, group, owner, &mut due)
        }
        (ControllerKind::OtherControlPlane, _) => vec![turn("its control plane provider decides"); due.len()],
        (ControllerKind::KubeadmControlPlane | ControllerKind::Deployment | ControllerKind::Set, None) => {
            vec![turn("its owner could not be read"); due.len()]
        }
        _ => vec![turn("it is marked, but no owner of its kind replaces a Machine"); due.len()],
    };
    let mut blocker = in_progress_blocker(cx, group, due.first().map(|(machine, _)| *machine));
    for ((machine, told), gate) in due.into_iter().zip(gates) {
        if let Some(gate) = gate.as_ref().filter(|gate| gate.is_stuck && blocker.is_none()) {
            let health = told.health.message.as_deref().map(|message| format!(" ({message})")).unwrap_or_default();
            let message = format!("{} is unhealthy{health}, and is not replaced: {}.", machine.name(), gate.why);
            let since = machine.status.condition("OwnerRemediated").and_then(|it| it.since).or(told.health.deadline);
            let object = machine.object.reference();
            blocker = Some(
                Finding::new(Code::RemediationBlocked, message).about(&object).since(since).next(cx.describe(&object)),
            );
        }
        told.replaced_by = gate.is_none().then_some(Replacer::HealthCheck).or(told.replaced_by);
        let message = gate
            .as_ref()
            .map_or_else(|| format!("{} deletes and replaces it", group.reference), |gate| gate.why.clone());
        told.health.remediation = Some(Remedy { allowed: gate.is_none(), message });
    }
    blocker
}

fn record(annotation: Option<&str>) -> Option<Record> {
    serde_json::from_str(annotation?).ok()
}

/// A control plane that still counts an old remediation as running starts no other.
fn in_progress_blocker(cx: Context, group: &Group, due: Option<&Machine>) -> Option<Finding> {
    let kcp = group.owner().filter(|_| group.controller == ControllerKind::KubeadmControlPlane)?;
    let record = record(kcp.meta.annotation(keys::REMEDIATION_IN_PROGRESS))?;
    let has_failed = |machine: &&Machine| blockers::failure(machine).is_some();
    let waiting = due.or_else(|| group.machines.iter().find(has_failed))?;
    if group.machines.iter().any(|machine| machine.name() == record.machine) {
        return None;
    }
    let has_newer = group.machines.iter().any(|machine| machine.meta.created > Some(record.timestamp));
    let outlook = match has_newer {
        true => {
            "A newer Machine exists, so the controller drops the annotation if it gets that far; if it stays, remove it."
        }
        false => "It goes when the replacement is made; if none is, remove it.",
    };
    let message = format!(
        "{} has failed, and waits for the old remediation of {}, which is gone: the annotation {} is {} old. {outlook}",
        waiting.name(),
        record.machine,
        keys::REMEDIATION_IN_PROGRESS,
        words::span(cx.now().duration_since(record.timestamp)),
    );
    let finding = Finding::new(Code::RemediationInProgress, message)
        .about(&waiting.object.reference())
        .since(Some(record.timestamp));
    Some(finding.next(cx.remove_annotation(&group.reference, keys::REMEDIATION_IN_PROGRESS)))
}

/// Sorts `due` as the controller picks, and gives each its gate.
fn control_plane_gates(
    cx: Context,
    group: &Group,
    kcp: &Owner,
    due: &mut [(&Machine, &mut report::Machine)],
) -> Vec<Option<Gate>> {
    let release = cx.control_plane_release();
    due.sort_by_cached_key(|(machine, _)| {
        let is_annotated =
            release.has(Behavior::RemediatesAnnotatedFirst) && machine.meta.is_annotated(keys::REMEDIATE_MACHINE);
        let conditions = control_plane::health_conditions(kcp)
            .iter()
            .chain(&["NodeKubeadmLabelsAndTaintsSet"])
            .filter(|_| release.has(Behavior::RanksRemediationByHealth));
        let soundness: Vec<bool> = conditions.map(|name| machine.status.holds(name, release)).collect();
        (!is_annotated, machine.status.has_node, soundness, machine.meta.created)
    });
    let Some((pick, _)) = due.first() else { return Vec::new() };
    let is_due = |machine: &Machine| due.iter().any(|(other, _)| other.name() == machine.name());
    let first = retry_gate(cx, kcp, pick).or_else(|| safety_gate(cx, group, kcp, pick, is_due));
    let others =
        vec![turn(format!("one Machine is remediated at a time, and {} comes first", pick.name())); due.len() - 1];
    [first].into_iter().chain(others).collect()
}

fn retry_gate(cx: Context, kcp: &Owner, pick: &Machine) -> Option<Gate> {
    if kcp.meta.is_annotated(keys::REMEDIATION_IN_PROGRESS) {
        let of = record(kcp.meta.annotation(keys::REMEDIATION_IN_PROGRESS)).map(|it| format!(" of {}", it.machine));
        return turn(format!("the remediation{} is still marked as in progress", of.unwrap_or_default()));
    }
    if let Some(version) = pending_topology_version(cx, kcp, cx.control_plane_release()) {
        return stuck(format!("the control plane first waits for the topology to pass {version} on"));
    }
    let (settings, previous) = (&kcp.spec.remediation, record(pick.meta.annotation(keys::REMEDIATION_FOR))?);
    let elapsed = cx.now().duration_since(previous.timestamp);
    let is_within = |seconds: u32| elapsed < SignedDuration::from_secs(seconds.into());
    if !is_within(settings.min_healthy_period_seconds.unwrap_or(DEFAULT_RETRY_WINDOW_SECONDS)) {
        None
    } else if let Some(seconds) = settings.retry_period_seconds.filter(|seconds| is_within(*seconds)) {
        turn(format!(
            "it replaced {} {} ago, and retries are {seconds} seconds apart",
            previous.machine,
            words::span(elapsed)
        ))
    } else {
        let most = settings.max_retry.filter(|most| previous.retry_count >= *most)?;
        stuck(
            format!(
                "its replacements have failed too often (maxRetry is {most}).{}",
                commands::undo_warning(&kcp.meta)
            )
            .trim_end_matches('.'),
        )
    }
}

fn safety_gate(
    cx: Context,
    group: &Group,
    kcp: &Owner,
    pick: &Machine,
    is_due: impl Fn(&Machine) -> bool,
) -> Option<Gate> {
    let others: Vec<&Machine> = group.machines.iter().filter(|machine| machine.name() != pick.name()).collect();
    if kcp.status.control_plane_initialized != Some(true) {
        return None;
    }
    if others.is_empty() {
        return stuck("it is the only control plane Machine");
    }
    if let Some(starting) = others.iter().find(|machine| !machine.status.has_node && !is_due(machine)) {
        return turn(format!("{} has to get its Node first", starting.name()));
    }
    if let Some(deleting) = others.iter().find(|machine| machine.is_deleting()) {
        return turn(format!("{} has to be gone first", deleting.name()));
    }
    let members = others.iter().filter(|machine| machine.status.has_node).count();
    let healthy = others.iter().filter(|it| it.status.holds("EtcdMemberHealthy", cx.control_plane_release())).count();
    let quorum = members / 2 + 1;
    if !kcp.spec.has_external_etcd() && healthy < quorum {
        return stuck(format!(
            "etcd would lose quorum, with {healthy} of {members} members healthy where {quorum} are needed (counted from Machines)"
        ));
    }
    let release = cx.control_plane_release();
    if release.has(Behavior::RemediatesBesideOneSoundMachine)
        && !others.iter().any(|it| control_plane::runs_all_pods(kcp, it, release))
    {
        return stuck("no other control plane Machine has all its Pods healthy");
    }
    // The controller sees the etcd members themselves, so its refusal outranks the count above.
    let refusal = pick
        .status
        .condition("OwnerRemediated")
        .filter(|it| it.reason == "CannotBeRemediated" || it.message.contains("etcd"));
    stuck(refusal?.text())
}

fn machine_set_gates(
    cx: Context,
    group: &Group,
    owner: &Owner,
    due: &mut [(&Machine, &mut report::Machine)],
) -> Vec<Option<Gate>> {
    if due.is_empty() {
        return Vec::new();
    }
    let favours_annotated = cx.core_release().has(Behavior::RemediatesAnnotatedFirst);
    due.sort_by_key(|(it, _)| {
        (!(favours_annotated && it.meta.is_annotated(keys::REMEDIATE_MACHINE)), Reverse(it.meta.created))
    });
    let most = owner.spec.remediation.max_in_flight.as_ref();
    let in_flight =
        group.machines.iter().filter(|it| it.is_deleting() && it.status.condition("OwnerRemediated").is_some()).count();
    let mut free = most
        .map_or(usize::MAX, |most| most.rounded_up(group.desired_replicas().unwrap_or(0)))
        .saturating_sub(in_flight);
    let preflight = machine_set_preflight(cx, group);
    let gate = |(machine, _): &(&Machine, &mut report::Machine)| {
        let revision = |owner: &Owner| owner.meta.annotation(keys::REVISION).map(str::to_owned);
        if group.set_of(machine).is_some_and(|set| revision(set) != revision(owner)) {
            return turn("its MachineSet is old, so it is left to the rollout");
        }
        if free == 0 {
            return turn(format!(
                "as many remediations run as maxInFlight allows ({})",
                most.map(ToString::to_string).unwrap_or_default()
            ));
        }
        free -= 1;
        preflight.as_ref().map(|failure| Gate { why: failure.why.clone(), is_stuck: !failure.passes_in_time })
    };
    due.iter().map(gate).collect()
}
