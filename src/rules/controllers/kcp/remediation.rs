//! Whether the control plane deletes an unhealthy Machine. Upstream: `reconcileUnhealthyMachines`
//! in `remediation.go`.

use super::deadlock::Deadlock;
use super::health::{self, has_healthy_pods, required_conditions};
use crate::analysis::{Code, Finding, Remark, RemediationHold};
use crate::model::{Machine, RemediationRecord};
use crate::rules::controllers::control_plane::remediation::{
    OtherMachines, advise_repair, in_progress_hold, is_in_progress, one_at_a_time, replacement,
    retry_limits,
};
use crate::rules::controllers::interface::{Pass, RemediationDecisions, UnhealthyMachine};
use crate::rules::controllers::machine::startup;
use crate::rules::controllers::topology::pending;
use crate::rules::shared::remediation;
use crate::schema::release::Behavior;
use crate::schema::{conditions, keys};
use crate::words;

pub fn decide<'a>(
    pass: Pass<'a>,
    mut unhealthy: Vec<UnhealthyMachine<'a>>,
) -> RemediationDecisions<'a> {
    if let Some(pause) = remediation::pause(pass.cx, pass.owner) {
        return RemediationDecisions::holding_all(unhealthy, pause);
    }
    unhealthy.sort_by_cached_key(|candidate| rank(pass, candidate.machine));
    let decisions = one_at_a_time(pass, &unhealthy, find_hold);
    let mut blocker = stale_remediation(pass, unhealthy.first().map(|picked| picked.machine));
    if blocker.is_none() {
        blocker = held_remediation(pass, &decisions);
    }
    RemediationDecisions { decisions, blocker }
}

/// The Machine with the lowest rank is remediated first. Upstream: `getMachineToBeRemediated`.
fn rank<'a>(pass: Pass, machine: &'a Machine) -> impl Ord + use<'a> {
    let release = pass.cx.control_plane_release();
    let is_annotated = release.has(Behavior::RemediatesAnnotatedFirst)
        && machine.meta.is_annotated(keys::REMEDIATE_MACHINE);
    let mut conditions_met = Vec::new();
    if release.has(Behavior::RanksRemediationByHealth) {
        let required = required_conditions(pass.owner);
        for name in required.chain([conditions::NODE_KUBEADM_LABELS_AND_TAINTS_SET]) {
            conditions_met.push(machine.status.is_true_for_release(name, release));
        }
    }
    (!is_annotated, machine.has_node(), conditions_met, machine.oldest_first_key())
}

/// Returns the first reason why the controller does not delete the Machine that it has picked.
fn find_hold(pass: Pass, picked: &Machine) -> Option<RemediationHold> {
    let Pass { cx, group, owner: kcp, .. } = pass;
    let release = cx.control_plane_release();
    // The controller can go on picking an unhealthy Machine that is already being deleted.
    for other in &group.machines {
        if other.is_deleting()
            && other.status.is_false_for_release(conditions::OWNER_REMEDIATED, release)
            && rank(pass, other) < rank(pass, picked)
        {
            return Some(RemediationHold::Deleting(other.name().to_owned()));
        }
    }
    if is_in_progress(pass) {
        return Some(in_progress_hold(pass));
    }
    if let Some(version) = pending::version(cx, kcp, release) {
        return Some(RemediationHold::TopologyVersion(version.to_owned()));
    }
    if let Some(hold) = retry_limits(pass, picked) {
        return Some(hold);
    }
    safety_hold(pass, picked)
}

/// Makes the checks that protect a control plane once it is initialized.
fn safety_hold(pass: Pass, picked: &Machine) -> Option<RemediationHold> {
    let Pass { cx, owner: kcp, .. } = pass;
    if kcp.status.control_plane_initialized != Some(true) {
        return None;
    }
    let others = OtherMachines::than(pass, picked);
    if let Some(hold) = others.too_few().or(others.deleting()) {
        return Some(hold);
    }
    if let Some(hold) = unsafe_removal(pass, picked, &others.all) {
        return Some(hold);
    }
    let release = cx.control_plane_release();
    if kcp.spec.has_external_etcd() {
        if release.has(Behavior::RemediationListsEtcdMembers) {
            return Some(RemediationHold::ExternalEtcd);
        }
    } else if others.healthy.is_empty() && !release.has(Behavior::HandsEtcdLeadershipToAnyMachine) {
        return Some(RemediationHold::NoEtcdLeader);
    }
    // The controller sees the etcd members themselves, so its refusal outranks the count of
    // Machines.
    let remediated = picked.status.condition(conditions::OWNER_REMEDIATED)?;
    if remediated.refuses_remediation() {
        return Some(RemediationHold::Refused(remediated.text()));
    }
    None
}

/// Upstream: `canSafelyRemediateMachine`.
fn unsafe_removal(pass: Pass, picked: &Machine, others: &[&Machine]) -> Option<RemediationHold> {
    let Pass { cx, owner: kcp, .. } = pass;
    let release = cx.control_plane_release();
    let may_be_member = picked.has_node() || !release.has(Behavior::RemediationListsEtcdMembers);
    let quorum = health::quorum(others.iter().copied(), release);
    if !kcp.spec.has_external_etcd() && may_be_member && !quorum.is_kept() {
        return Some(quorum.as_hold());
    }
    if release.has(Behavior::RemediatesBesideOneSoundMachine)
        && !others.iter().any(|machine| has_healthy_pods(kcp, machine, release))
    {
        return Some(RemediationHold::NoOtherHealthyMachine);
    }
    None
}

/// Describes a hold that waiting does not end, with the step that does.
fn held_remediation(
    pass: Pass,
    decisions: &[(UnhealthyMachine, Option<RemediationHold>)],
) -> Option<Finding> {
    let Pass { cx, group, .. } = pass;
    let (picked, hold, finding) = remediation::blocker(group, decisions)?;
    Some(match hold {
        RemediationHold::TopologyVersion(_) => match Deadlock::find(pass) {
            Some(deadlock) => deadlock.add_to(finding),
            None => finding.next(cx.describe(&cx.cluster.reference())),
        },
        RemediationHold::ExternalEtcd => {
            let advice = "It holds no etcd member, so it can be deleted by hand.";
            let delete = cx.command("delete", &picked.reference(), &[]);
            finding.with_remark(Remark::Consequence(advice.to_owned())).next(delete)
        }
        _ => advise_repair(pass, picked, hold, finding, |machine| {
            health::has_healthy_etcd_member(machine, cx.control_plane_release())
        }),
    })
}

/// A control plane starts no remediation while its annotation says that an old one is running.
fn stale_remediation(pass: Pass, picked: Option<&Machine>) -> Option<Finding> {
    let Pass { cx, group, owner: kcp, .. } = pass;
    let record = RemediationRecord::in_annotation(&kcp.meta, keys::REMEDIATION_IN_PROGRESS)?;
    let replacement = replacement(&record, group);
    let last_progress = match replacement {
        Some(machine) => machine.meta.created,
        None => Some(record.timestamp),
    };
    let still_exists = group.machines.iter().any(|machine| machine.name() == record.machine);
    if still_exists || !cx.is_overdue(last_progress) {
        return None;
    }
    let failed = match picked {
        Some(machine) => machine,
        None => group.machines.iter().find(|machine| startup::failure(machine).is_some())?,
    };
    let outlook = if replacement.is_some() {
        "A newer Machine exists, so the controller should remove the annotation. If it does not, \
         remove it by hand."
    } else if group.desired_replicas() > Some(group.machines.len())
        && safety_hold(pass, failed).is_some()
    {
        // The Machine would stay even without the annotation, and the preflight check reports why
        // no replacement is made.
        return None;
    } else {
        "The controller removes it when it makes the replacement. If it makes none, remove it by \
         hand."
    };
    let message = format!(
        "{} has failed, and waits for the old remediation of {}, which is gone: the annotation {} \
         is {} old. {outlook}",
        failed.name(),
        record.machine,
        keys::REMEDIATION_IN_PROGRESS,
        words::span(cx.now().duration_since(record.timestamp)),
    );
    let finding = Finding::of_machine(Code::RemediationInProgress, group, failed, message)
        .with_values(replacement.is_some())
        .since(Some(record.timestamp));
    Some(finding.next(cx.remove_annotation(&group.reference, keys::REMEDIATION_IN_PROGRESS)))
}
