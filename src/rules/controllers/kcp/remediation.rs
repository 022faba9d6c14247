//! Whether the control plane deletes an unhealthy Machine. Upstream: `reconcileUnhealthyMachines`
//! in `remediation.go`.

use super::deadlock::Deadlock;
use super::health::{self, demanded_conditions, runs_all_pods};
use crate::analysis::{Code, Finding, Hold, Remark};
use crate::model::{Machine, RemediationRecord};
use crate::rules::controllers::control_plane::remediation::{
    Others, advising_repair, in_progress, is_in_progress, one_at_a_time, replacement, retry_limits,
};
use crate::rules::controllers::interface::{Pass, Remediation, Unhealthy};
use crate::rules::controllers::machine::startup;
use crate::rules::controllers::topology::pending;
use crate::rules::shared::remediation;
use crate::schema::release::Behavior;
use crate::schema::{conditions, keys};
use crate::words;

pub fn decide<'a>(pass: Pass<'a>, mut unhealthy: Vec<Unhealthy<'a>>) -> Remediation<'a> {
    if let Some(pause) = remediation::pause(pass.cx, pass.owner) {
        return Remediation::holding_all(unhealthy, pause);
    }
    unhealthy.sort_by_cached_key(|it| pick_order(pass, it.machine));
    let decisions = one_at_a_time(&unhealthy, |pick| first_hold(pass, pick));
    let blocker = old_remediation(pass, unhealthy.first().map(|it| it.machine));
    Remediation { blocker: blocker.or_else(|| held_remediation(pass, &decisions)), decisions }
}

/// The lowest is picked. Upstream: `getMachineToBeRemediated`.
fn pick_order<'a>(Pass { cx, owner: kcp, .. }: Pass, machine: &'a Machine) -> impl Ord + use<'a> {
    let release = cx.control_plane_release();
    let is_annotated = release.has(Behavior::RemediatesAnnotatedFirst)
        && machine.meta.is_annotated(keys::REMEDIATE_MACHINE);
    let mut soundness = Vec::new();
    if release.has(Behavior::RanksRemediationByHealth) {
        let names =
            demanded_conditions(kcp).chain([conditions::NODE_KUBEADM_LABELS_AND_TAINTS_SET]);
        soundness.extend(names.map(|name| machine.status.holds(name, release)));
    }
    (!is_annotated, machine.has_node(), soundness, machine.seniority())
}

fn first_hold(pass: Pass, pick: &Machine) -> Option<Hold> {
    let Pass { cx, group, owner: kcp, .. } = pass;
    // A marked Machine can still be the pick while it is being deleted.
    let is_ahead = |other: &&Machine| {
        other.is_deleting()
            && other.status.fails(conditions::OWNER_REMEDIATED, cx.control_plane_release())
            && pick_order(pass, other) < pick_order(pass, pick)
    };
    if let Some(deleting) = group.machines.iter().find(is_ahead) {
        return Some(Hold::Deleting(deleting.name().to_owned()));
    }
    if is_in_progress(pass) {
        return Some(in_progress(pass));
    }
    if let Some(version) = pending::version(cx, kcp, cx.control_plane_release()) {
        return Some(Hold::TopologyVersion(version.to_owned()));
    }
    retry_limits(pass, pick).or_else(|| safety(pass, pick))
}

/// What must hold once the control plane is initialised.
fn safety(pass @ Pass { cx, owner: kcp, .. }: Pass, pick: &Machine) -> Option<Hold> {
    if kcp.status.control_plane_initialized != Some(true) {
        return None;
    }
    let others = Others::than(pass, pick);
    if let Some(hold) = others.too_few().or_else(|| others.deleting()) {
        return Some(hold);
    }
    if let Some(hold) = unsafe_removal(pass, pick, &others.all) {
        return Some(hold);
    }
    let (release, is_external) = (cx.control_plane_release(), kcp.spec.has_external_etcd());
    if is_external && release.has(Behavior::RemediationListsEtcdMembers) {
        return Some(Hold::ExternalEtcd);
    }
    if !is_external
        && others.passing.is_empty()
        && !release.has(Behavior::HandsEtcdLeadershipToAnyMachine)
    {
        return Some(Hold::NoEtcdLeader);
    }
    // The controller sees the etcd members themselves, so its refusal outranks the count of
    // Machines.
    let refusal = pick
        .status
        .condition(conditions::OWNER_REMEDIATED)
        .filter(|it| it.refuses_remediation())?;
    Some(Hold::Refused(refusal.text()))
}

/// Upstream: `canSafelyRemediateMachine`.
fn unsafe_removal(
    Pass { cx, owner: kcp, .. }: Pass,
    pick: &Machine,
    others: &[&Machine],
) -> Option<Hold> {
    let release = cx.control_plane_release();
    let may_be_member = pick.has_node() || !release.has(Behavior::RemediationListsEtcdMembers);
    let quorum = health::quorum(others.iter().copied(), release);
    if !kcp.spec.has_external_etcd() && may_be_member && !quorum.holds() {
        return Some(quorum.hold());
    }
    let has_sound_machine = others.iter().any(|machine| runs_all_pods(kcp, machine, release));
    (release.has(Behavior::RemediatesBesideOneSoundMachine) && !has_sound_machine)
        .then_some(Hold::NoSoundMachine)
}

fn held_remediation(
    pass @ Pass { cx, group, .. }: Pass,
    decisions: &[(Unhealthy, Option<Hold>)],
) -> Option<Finding> {
    let (pick, hold, finding) = remediation::blocker(group, decisions)?;
    let advising = |advice: String| finding.clone().remarking(Remark::Consequence(advice));
    Some(match hold {
        Hold::TopologyVersion(_) => match Deadlock::find(pass) {
            Some(deadlock) => deadlock.beside(finding),
            None => finding.next(cx.describe(&cx.cluster.reference())),
        },
        Hold::ExternalEtcd => {
            advising("It holds no etcd member, so it can be deleted by hand.".to_owned())
                .next(cx.command("delete", &pick.reference(), &[]))
        }
        _ => {
            let is_sound = |it: &Machine| {
                it.status.holds(conditions::ETCD_MEMBER_HEALTHY, cx.control_plane_release())
            };
            advising_repair(pass, pick, hold, finding, is_sound)
        }
    })
}

/// A control plane that still counts an old remediation as running starts no other.
fn old_remediation(
    pass @ Pass { cx, group, owner: kcp, .. }: Pass,
    pick: Option<&Machine>,
) -> Option<Finding> {
    let record = RemediationRecord::in_annotation(&kcp.meta, keys::REMEDIATION_IN_PROGRESS)?;
    let replacement = replacement(&record, group);
    let is_old =
        cx.is_overdue(replacement.map_or(Some(record.timestamp), |machine| machine.meta.created));
    if !is_old || group.machines.iter().any(|machine| machine.name() == record.machine) {
        return None;
    }
    let waiting =
        pick.or_else(|| group.machines.iter().find(|machine| startup::failure(machine).is_some()))?;
    let outlook = match replacement {
        Some(_) => {
            "A newer Machine exists, so the controller drops the annotation if it gets that far; if it stays, remove it."
        }
        // Without the annotation the Machine would still stay, and preflight tells why no
        // replacement is made.
        None if group.desired_replicas() > Some(group.machines.len())
            && safety(pass, waiting).is_some() =>
        {
            return None;
        }
        None => "It goes when the replacement is made; if none is, remove it.",
    };
    let says = format!(
        "{} has failed, and waits for the old remediation of {}, which is gone: the annotation {} is {} old. {outlook}",
        waiting.name(),
        record.machine,
        keys::REMEDIATION_IN_PROGRESS,
        words::span(cx.now().duration_since(record.timestamp)),
    );
    let finding = Finding::of_machine(Code::RemediationInProgress, group, waiting, says)
        .showing(replacement.is_some());
    Some(
        finding
            .since(Some(record.timestamp))
            .next(cx.remove_annotation(&group.reference, keys::REMEDIATION_IN_PROGRESS)),
    )
}
