//! Whether a control plane deletes an unhealthy Machine. Upstream: `reconcileUnhealthyMachines` in
//! `remediation.go`.

use jiff::SignedDuration;

use super::quorum::Quorum;
use crate::analysis::{Finding, Hold, Remark};
use crate::model::{GitOpsOwner, Group, Machine, RemediationRecord};
use crate::rules::controllers::health_check;
use crate::rules::controllers::interface::{Pass, Remediation, Unhealthy};
use crate::rules::shared::{inspection, remediation};
use crate::schema::{conditions, keys};

const DEFAULT_MIN_HEALTHY_SECONDS: u32 = 3600;

/// The Machines that stay if one is remediated.
pub struct Others<'a> {
    pub all: Vec<&'a Machine>,
    /// Those that fail no health check.
    pub passing: Vec<&'a Machine>,
}

/// For a provider that picks the first of `unhealthy`, and deletes it unless `hold` finds a reason
/// not to.
pub fn decide<'a>(
    pass: Pass<'a>,
    unhealthy: Vec<Unhealthy<'a>>,
    hold: impl Fn(&Machine) -> Option<Hold>,
) -> Remediation<'a> {
    if let Some(pause) = remediation::pause(pass.cx, pass.owner) {
        return Remediation::holding_all(unhealthy, pause);
    }
    let decisions = one_at_a_time(&unhealthy, hold);
    let blocker = remediation::blocker(pass.group, &decisions)
        .map(|(pick, hold, finding)| advising_repair(pass, pick, hold, finding, is_sound_member));
    Remediation { decisions, blocker }
}

pub fn one_at_a_time<'a>(
    unhealthy: &[Unhealthy<'a>],
    hold: impl Fn(&Machine) -> Option<Hold>,
) -> Vec<(Unhealthy<'a>, Option<Hold>)> {
    let Some((pick, rest)) = unhealthy.split_first() else { return Vec::new() };
    let queued = rest.iter().map(|it| (*it, Some(Hold::Queued(pick.machine.name().to_owned()))));
    [(*pick, hold(pick.machine))].into_iter().chain(queued).collect()
}

/// Whether the annotation survives the pass: any Machine that is newer than it ends the
/// remediation.
pub fn is_in_progress(Pass { group, owner: kcp, .. }: Pass) -> bool {
    let record = RemediationRecord::in_annotation(&kcp.meta, keys::REMEDIATION_IN_PROGRESS);
    kcp.meta.is_annotated(keys::REMEDIATION_IN_PROGRESS)
        && record.is_none_or(|it| replacement(&it, group).is_none())
}

pub fn in_progress(Pass { owner, .. }: Pass) -> Hold {
    Hold::InProgress(
        RemediationRecord::in_annotation(&owner.meta, keys::REMEDIATION_IN_PROGRESS)
            .map(|it| it.machine),
    )
}

pub fn replacement<'a>(record: &RemediationRecord, group: &'a Group) -> Option<&'a Machine> {
    let newer =
        group.machines.iter().filter(|machine| machine.meta.created > Some(record.timestamp));
    newer.min_by_key(|machine| machine.seniority())
}

/// Upstream: `checkRetryLimits`.
pub fn retry_limits(Pass { cx, owner: kcp, .. }: Pass, pick: &Machine) -> Option<Hold> {
    let (settings, previous) = (
        &kcp.spec.remediation,
        RemediationRecord::in_annotation(&pick.meta, keys::REMEDIATION_FOR)?,
    );
    let elapsed = cx.now().duration_since(previous.timestamp);
    let is_within = |seconds: u32| elapsed < SignedDuration::from_secs(seconds.into());
    if !is_within(settings.min_healthy_period_seconds.unwrap_or(DEFAULT_MIN_HEALTHY_SECONDS)) {
        return None;
    }
    if let Some(seconds) = settings.retry_period_seconds.filter(|seconds| is_within(*seconds)) {
        return Some(Hold::RetryPeriod { replaced: previous.machine, elapsed, seconds });
    }
    let most = settings.max_retry?;
    (previous.retry_count >= most).then(|| Hold::MaxRetry(most, GitOpsOwner::of(&kcp.meta)))
}

impl<'a> Others<'a> {
    pub fn than(Pass { cx, group, .. }: Pass<'a>, pick: &Machine) -> Self {
        let all: Vec<&Machine> =
            group.machines.iter().filter(|machine| machine.name() != pick.name()).collect();
        let failing = health_check::failing(cx, group);
        Self {
            passing: all
                .iter()
                .copied()
                .filter(|machine| !failing.contains(&machine.name()))
                .collect(),
            all,
        }
    }

    /// Where there are none, or one has yet to come up.
    pub fn too_few(&self) -> Option<Hold> {
        if self.all.is_empty() {
            return Some(Hold::OnlyMachine);
        }
        let starting = self.passing.iter().find(|machine| !machine.has_joined())?;
        Some(Hold::Provisioning(starting.name().to_owned()))
    }

    pub fn deleting(&self) -> Option<Hold> {
        self.all
            .iter()
            .find(|machine| machine.is_deleting())
            .map(|machine| Hold::Deleting(machine.name().to_owned()))
    }

    /// Upstream: `canSafelyRemoveEtcdMember` in RKE2 and k3s, and the choice of a new leader that
    /// follows it.
    pub fn etcd_at_risk(&self) -> Option<Hold> {
        let quorum = Quorum::of(self.all.iter().copied(), is_sound_member);
        if !quorum.holds() {
            return Some(quorum.hold());
        }
        self.passing.is_empty().then_some(Hold::NoEtcdLeader)
    }
}

fn is_sound_member(machine: &Machine) -> bool {
    machine.status.affirms(conditions::ETCD_MEMBER_HEALTHY)
}

/// Deleting the Machine by hand would pass the very gate that protects etcd, so the step is a
/// repair.
pub fn advising_repair(
    Pass { cx, group, .. }: Pass,
    pick: &Machine,
    hold: &Hold,
    finding: Finding,
    is_sound_member: impl Fn(&Machine) -> bool,
) -> Finding {
    let is_sick_member =
        |it: &&Machine| it.name() != pick.name() && it.has_node() && !is_sound_member(it);
    let (machine, advice) = match hold {
        Hold::Quorum { .. } => {
            let sick = group.machines.iter().find(is_sick_member).unwrap_or(pick);
            (sick, Some(format!("Delete no Machine, and repair {} first.", sick.name())))
        }
        Hold::OnlyMachine => (pick, Some("Repair it, and do not delete it.".to_owned())),
        _ => (pick, None),
    };
    inspection::look_into(cx, machine, finding.remarking(advice.map(Remark::Consequence)))
}
