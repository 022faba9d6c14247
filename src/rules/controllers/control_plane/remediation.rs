//! Whether a control plane deletes an unhealthy Machine. Upstream: `reconcileUnhealthyMachines` in
//! `remediation.go`.

use jiff::SignedDuration;

use super::quorum::Quorum;
use crate::analysis::{Finding, Remark, RemediationHold};
use crate::model::{GitOpsOwner, Group, Machine, RemediationRecord};
use crate::rules::controllers::health_check;
use crate::rules::controllers::interface::{Pass, RemediationDecisions, UnhealthyMachine};
use crate::rules::shared::{inspection, remediation};
use crate::schema::{conditions, keys};

const DEFAULT_MIN_HEALTHY_SECONDS: u32 = 3600;

/// Finds the reason why a controller does not delete the Machine that it has picked.
pub type FindHold = fn(Pass, &Machine) -> Option<RemediationHold>;

/// Decides for a provider that picks the first of `unhealthy`, and deletes it unless it is held.
pub fn decide<'a>(
    pass: Pass<'a>,
    unhealthy: Vec<UnhealthyMachine<'a>>,
    find_hold: FindHold,
) -> RemediationDecisions<'a> {
    if let Some(pause) = remediation::pause(pass.cx, pass.owner) {
        return RemediationDecisions::holding_all(unhealthy, pause);
    }
    let decisions = one_at_a_time(pass, &unhealthy, find_hold);
    let mut blocker = None;
    if let Some((picked, hold, finding)) = remediation::blocker(pass.group, &decisions) {
        blocker = Some(advise_repair(pass, picked, hold, finding, has_healthy_etcd_member));
    }
    RemediationDecisions { decisions, blocker }
}

/// The controller looks only at the first of `unhealthy`, and the others queue behind it.
pub fn one_at_a_time<'a>(
    pass: Pass,
    unhealthy: &[UnhealthyMachine<'a>],
    find_hold: FindHold,
) -> Vec<(UnhealthyMachine<'a>, Option<RemediationHold>)> {
    let Some((picked, rest)) = unhealthy.split_first() else { return Vec::new() };
    let mut decisions = vec![(*picked, find_hold(pass, picked.machine))];
    for queued in rest {
        decisions.push((*queued, Some(RemediationHold::Queued(picked.machine.name().to_owned()))));
    }
    decisions
}

/// Whether an earlier remediation is still running. The controller removes its annotation as soon
/// as any Machine is newer than that.
pub fn is_in_progress(pass: Pass) -> bool {
    let meta = &pass.owner.meta;
    match RemediationRecord::in_annotation(meta, keys::REMEDIATION_IN_PROGRESS) {
        Some(record) => replacement(&record, pass.group).is_none(),
        None => meta.is_annotated(keys::REMEDIATION_IN_PROGRESS),
    }
}

pub fn in_progress_hold(pass: Pass) -> RemediationHold {
    let record = RemediationRecord::in_annotation(&pass.owner.meta, keys::REMEDIATION_IN_PROGRESS);
    RemediationHold::InProgress(record.map(|record| record.machine))
}

/// Returns the first Machine that was made after the remediation began.
pub fn replacement<'a>(record: &RemediationRecord, group: &'a Group) -> Option<&'a Machine> {
    let newer =
        group.machines.iter().filter(|machine| machine.meta.created > Some(record.timestamp));
    newer.min_by_key(|machine| machine.oldest_first_key())
}

/// Upstream: `checkRetryLimits`.
pub fn retry_limits(pass: Pass, picked: &Machine) -> Option<RemediationHold> {
    let settings = &pass.owner.spec.remediation;
    let previous = RemediationRecord::in_annotation(&picked.meta, keys::REMEDIATION_FOR)?;
    let elapsed = pass.cx.now().duration_since(previous.timestamp);
    let min_healthy = settings.min_healthy_period_seconds.unwrap_or(DEFAULT_MIN_HEALTHY_SECONDS);
    if elapsed >= SignedDuration::from_secs(min_healthy.into()) {
        return None;
    }
    if let Some(seconds) = settings.retry_period_seconds
        && elapsed < SignedDuration::from_secs(seconds.into())
    {
        return Some(RemediationHold::RetryPeriod { replaced: previous.machine, elapsed, seconds });
    }
    if let Some(max_retry) = settings.max_retry
        && previous.retry_count >= max_retry
    {
        return Some(RemediationHold::MaxRetry(max_retry, GitOpsOwner::of(&pass.owner.meta)));
    }
    None
}

/// Where RKE2 or k3s keeps the cluster's state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Datastore {
    EmbeddedEtcd,
    External,
}

/// Makes the checks that RKE2 and k3s share: the retry limits, `canSafelyRemoveEtcdMember`, and the
/// choice of a new etcd leader.
pub fn retry_or_safety_hold(
    pass: Pass,
    picked: &Machine,
    datastore: Datastore,
) -> Option<RemediationHold> {
    if let Some(hold) = retry_limits(pass, picked) {
        return Some(hold);
    }
    if pass.owner.status.is_uninitialized() {
        return None;
    }
    let others = OtherMachines::than(pass, picked);
    if let Some(hold) = others.too_few().or(others.deleting()) {
        return Some(hold);
    }
    if datastore == Datastore::External {
        return None;
    }
    let quorum = Quorum::of(others.all.iter().copied(), has_healthy_etcd_member);
    if !quorum.is_kept() {
        return Some(quorum.as_hold());
    }
    if others.healthy.is_empty() {
        return Some(RemediationHold::NoEtcdLeader);
    }
    None
}

fn has_healthy_etcd_member(machine: &Machine) -> bool {
    machine.status.is_true(conditions::ETCD_MEMBER_HEALTHY)
}

/// The Machines that stay if one is remediated.
pub struct OtherMachines<'a> {
    pub all: Vec<&'a Machine>,
    /// These fail no health check.
    pub healthy: Vec<&'a Machine>,
}

impl<'a> OtherMachines<'a> {
    pub fn than(pass: Pass<'a>, picked: &Machine) -> Self {
        let failing = health_check::failing(pass.cx, pass.group);
        let mut others = Self { all: Vec::new(), healthy: Vec::new() };
        for machine in &pass.group.machines {
            if machine.name() == picked.name() {
                continue;
            }
            others.all.push(machine);
            if !failing.contains(&machine.name()) {
                others.healthy.push(machine);
            }
        }
        others
    }

    /// Holds the remediation if there is no other Machine, or if one has yet to join.
    pub fn too_few(&self) -> Option<RemediationHold> {
        if self.all.is_empty() {
            return Some(RemediationHold::OnlyMachine);
        }
        let starting = self.healthy.iter().find(|machine| !machine.has_joined())?;
        Some(RemediationHold::Provisioning(starting.name().to_owned()))
    }

    /// Holds the remediation while another Machine is being deleted.
    pub fn deleting(&self) -> Option<RemediationHold> {
        let deleting = self.all.iter().find(|machine| machine.is_deleting())?;
        Some(RemediationHold::Deleting(deleting.name().to_owned()))
    }
}

/// Deleting the Machine by hand would bypass the very check that protects etcd, so the advice is to
/// repair one.
pub fn advise_repair(
    pass: Pass,
    picked: &Machine,
    hold: &RemediationHold,
    finding: Finding,
    is_member_healthy: impl Fn(&Machine) -> bool,
) -> Finding {
    let (to_repair, advice) = match hold {
        RemediationHold::Quorum { .. } => {
            let other_unhealthy = pass.group.machines.iter().find(|other| {
                other.name() != picked.name() && other.has_node() && !is_member_healthy(other)
            });
            let to_repair = other_unhealthy.unwrap_or(picked);
            (to_repair, Some(format!("Delete no Machine, and repair {} first.", to_repair.name())))
        }
        RemediationHold::OnlyMachine => {
            (picked, Some("Repair it, and do not delete it.".to_owned()))
        }
        _ => (picked, None),
    };
    inspection::point_to_machine(
        pass.cx,
        to_repair,
        finding.with_remark(advice.map(Remark::Consequence)),
    )
}
