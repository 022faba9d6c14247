//! What a group has to do, and since when the objects prove it.

use std::fmt;

use jiff::Timestamp;

use crate::analysis::{MachineAnalysis, Reason, Remedy, Trigger};
use crate::model::{ControllerKind, Machine, MachineSet, Owner, managers};
use crate::rules::context::Context;
use crate::rules::controllers::controller_of;
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::rules::shared::attribution::Attribution;
use crate::rules::shared::running;
use crate::schema::{conditions, keys};
use crate::words;

pub struct Due {
    pub work: Work,
    /// None where nothing shows it.
    pub since: Option<Timestamp>,
}

/// Its words follow the group's name.
pub enum Work {
    Rollout(usize),
    UpdateInPlace(usize),
    /// The provider decides how many Machines that takes.
    ProvidersRollout,
    Scaling {
        present: usize,
        desired: usize,
    },
    Remediation(String),
    TopologyVersion(String),
}

pub fn is_due(pass: Pass, assessed: Assessed) -> bool {
    longest_due(pass, assessed).is_some()
}

pub fn longest_due(pass: Pass, assessed: Assessed) -> Option<Due> {
    let all =
        [rollout(pass, assessed), providers_rollout(pass), scaling(pass), remediation(assessed)];
    all.into_iter().flatten().min_by_key(|due| due.since.unwrap_or(Timestamp::MAX))
}

pub fn rollout(pass: Pass, assessed: Assessed) -> Option<Due> {
    let outdated = assessed
        .machines()
        .filter(|(_, analysis)| analysis.judgement.reasons.iter().any(|it| is_own(it)));
    let count = outdated.clone().count();
    if count == 0 {
        return None;
    }
    let of_machines =
        outdated.filter_map(|(machine, analysis)| outdated_since(pass, machine, analysis));
    let since =
        of_machines.chain(reported_rollout(pass.owner)).chain(successor_made(pass, assessed));
    let is_old = |(_, analysis): &(&Machine, &MachineAnalysis)| analysis.is_outdated();
    let since = since
        .chain(surge_made(pass, assessed.machines().filter(is_old).map(|(machine, _)| machine)))
        .min();
    let is_in_place = assessed.analyses.iter().all(|it| !it.judgement.needs_replacement());
    let work = if is_in_place { Work::UpdateInPlace(count) } else { Work::Rollout(count) };
    Some(Due { work, since })
}

/// A topology's version is no work of the group's until it is passed on, and a
/// distribution's never is.
fn is_own(reason: &Reason) -> bool {
    !matches!(reason.trigger, Trigger::TopologyVersion { .. } | Trigger::RunningVersion { .. })
}

fn outdated_since(
    Pass { owner, .. }: Pass,
    machine: &Machine,
    analysis: &MachineAnalysis,
) -> Option<Timestamp> {
    let reported = machine.false_since(conditions::UP_TO_DATE);
    let proven =
        analysis.judgement.reasons.iter().filter_map(|reason| reason_holds_since(owner, reason));
    reported.into_iter().chain(proven).filter(|since| Some(*since) >= machine.meta.created).min()
}

/// A field was written no later than its manager last wrote, and a time counts once it is both set
/// and past.
fn reason_holds_since(owner: &Owner, reason: &Reason) -> Option<Timestamp> {
    match reason.trigger {
        Trigger::RolloutAfter(after) | Trigger::SetRolloutAfter(after) => {
            Some(after.max(Attribution::of(owner).last_edit()?))
        }
        _ => reason.changes.iter().filter_map(|change| change.writer.as_ref()?.last_wrote).min(),
    }
}

fn reported_rollout(owner: &Owner) -> Option<Timestamp> {
    let denied = [conditions::MACHINES_UP_TO_DATE, conditions::MACHINES_SPEC_UP_TO_DATE]
        .map(|it| owner.false_since(it));
    denied.into_iter().chain([owner.true_since(conditions::ROLLING_OUT)]).flatten().min()
}

/// When the MachineSet that the rollout leads to was made, unless it was in use before.
fn successor_made(Pass { group, owner, .. }: Pass, assessed: Assessed) -> Option<Timestamp> {
    let newest = group.sets.iter().max_by_key(|set| set.meta.created)?;
    let is_outdated = |set: &MachineSet| {
        let mut outdated = assessed.machines().filter(|(_, analysis)| analysis.is_outdated());
        outdated.any(|(it, _)| !it.is_deleting() && it.set.as_deref() == Some(set.name()))
    };
    let is_successor = !is_outdated(newest)
        && !newest.meta.is_annotated(keys::REVISION_HISTORY)
        && !owner.is_stale();
    let is_current =
        newest.meta.annotation(keys::REVISION) == owner.meta.annotation(keys::REVISION);
    if is_successor && is_current { newest.meta.created } else { None }
}

/// When the Machine above the replicas was made, if it is newer than all that are `old`.
fn surge_made<'a>(
    Pass { group, owner, .. }: Pass,
    old: impl Iterator<Item = &'a Machine>,
) -> Option<Timestamp> {
    let newest = group.machines.iter().map(|machine| machine.meta.created).max()?;
    let is_surge = group.machines.len() > group.desired_replicas()?
        && newest > old.map(|it| it.meta.created).max()?;
    if is_surge && group.is_control_plane() && !owner.is_stale() { newest } else { None }
}

pub fn providers_rollout(pass @ Pass { cx, group, owner, .. }: Pass) -> Option<Due> {
    if !group.controller.is_providers() || controller_of(cx, group).is_recomputed() {
        return None;
    }
    // Such a control plane's work is spread over all groups, and has stalls of its own.
    if group.service().node_management.is_some() {
        return None;
    }
    let reported = reported_rollout(owner);
    let is_upgrading = running::is_upgrading(group);
    if !is_upgrading && reported.is_none() {
        return None;
    }
    let edited = if is_upgrading { Attribution::of(owner).last_edit() } else { None };
    let old = group.machines.iter().filter(|machine| machine.version() != group.desired_version());
    let since = reported.into_iter().chain(edited).chain(surge_made(pass, old)).min();
    Some(Due { work: Work::ProvidersRollout, since: since.or_else(|| providers_trouble(pass)) })
}

/// A provider need not say that it rolls or scales. That it has not been ready meanwhile is the
/// next best sign.
fn providers_trouble(Pass { group, owner, .. }: Pass) -> Option<Timestamp> {
    if !group.controller.is_providers() {
        return None;
    }
    [conditions::REPLICAS_READY, conditions::READY]
        .into_iter()
        .find_map(|name| owner.false_since(name))
}

fn scaling(pass @ Pass { group, owner, .. }: Pass) -> Option<Due> {
    let desired = group.desired_replicas()?;
    let present = match group.size() {
        0 if group.controller.is_providers() => owner.status.replicas? as usize,
        count => count,
    };
    if present == desired || owner.meta.is_annotated(keys::REPLICAS_MANAGED_BY) {
        return None;
    }
    let scaling = if present < desired { conditions::SCALING_UP } else { conditions::SCALING_DOWN };
    let reports = |it: &Owner| it.true_since(scaling).or(it.false_since(conditions::RESIZED));
    let reported = [owner].into_iter().chain(&group.sets).filter_map(reports).min();
    let since = reported
        .or_else(|| providers_trouble(pass))
        .or_else(|| unready_surplus(pass, desired))
        .or_else(|| unanswered_edit(owner));
    Some(Due {
        work: Work::Scaling { present, desired },
        since: since.or_else(|| never_begun(pass)),
    })
}

/// Since when a group has had more Machines than it wants, one of them not ready. That needs no
/// verdict on them, and no word from their owner.
fn unready_surplus(Pass { group, owner, .. }: Pass, desired: usize) -> Option<Timestamp> {
    let present = group.machines.len();
    if present <= desired || owner.is_stale() {
        return None;
    }
    // Of a Machine that runs no kubelet, only its owner's count shows that it is not ready.
    let counts_unready = owner.status.ready_replicas.is_some_and(|it| (it as usize) < present);
    if !counts_unready && group.machines.iter().all(Machine::is_ready) {
        return None;
    }
    let newest_made = group.machines.iter().map(|machine| machine.meta.created).max()?;
    let replicas_set = Attribution::of(owner).replicas_writer().and_then(|it| it.last_wrote);
    newest_made.max(replicas_set)
}

/// When a group was made that has never been edited, and has never had a Machine.
fn never_begun(Pass { group, owner, .. }: Pass) -> Option<Timestamp> {
    let has_begun = match group.controller {
        ControllerKind::Deployment => {
            owner.meta.is_annotated(keys::REVISION) || !group.sets.is_empty()
        }
        ControllerKind::KubeadmControlPlane => !owner.status.is_uninitialized(),
        _ => true,
    };
    if has_begun || !group.machines.is_empty() || owner.meta.generation != Some(1) {
        None
    } else {
        owner.meta.created
    }
}

/// A Machine that has just gone leaves no trace but in its owner's status, so an old edit proves
/// nothing by itself.
fn unanswered_edit(owner: &Owner) -> Option<Timestamp> {
    let edited = Attribution::of(owner).replicas_writer()?.last_wrote?;
    Some(edited).max(managers::last_status_write(&owner.object))
}

fn remediation(assessed: Assessed) -> Option<Due> {
    let (machine, analysis) =
        assessed.machines().find(|(_, it)| matches!(it.remedy, Some(Remedy::ReplacedBy(_))))?;
    let since = machine.false_since(conditions::OWNER_REMEDIATED).or(analysis.health.deadline);
    Some(Due { work: Work::Remediation(machine.name().to_owned()), since })
}

pub fn topology_version(cx: Context) -> Option<Due> {
    let cluster = cx.cluster.resource()?;
    let edited = managers::entries(&cluster.object)
        .iter()
        .filter(|it| it.writes_spec())
        .filter_map(|it| it.time)
        .max();
    let since =
        cluster.false_since(conditions::TOPOLOGY_RECONCILED).into_iter().chain(edited).max();
    Some(Due { work: Work::TopologyVersion(cx.cluster.topology()?.version.clone()), since })
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rollout(count) => write!(f, "has {} to replace", words::count(*count, "Machine")),
            Self::UpdateInPlace(count) => {
                write!(f, "has {} to update in place", words::count(*count, "Machine"))
            }
            Self::ProvidersRollout => f.write_str("is in a rollout"),
            Self::Scaling { present, desired } => {
                write!(f, "has {} for {desired} wanted", words::count(*present, "replica"))
            }
            Self::Remediation(machine) => write!(f, "has the unhealthy {machine} to replace"),
            Self::TopologyVersion(version) => write!(f, "is next to get the topology's {version}"),
        }
    }
}
