//! Finds the work that a group has due, and since when its objects prove that.

use std::fmt;

use jiff::Timestamp;

use crate::analysis::{MachineAnalysis, Reason, Remedy, Trigger};
use crate::model::{ControllerKind, Machine, Owner, managers};
use crate::rules::context::Context;
use crate::rules::controllers::controller_of;
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::rules::shared::attribution::Attribution;
use crate::rules::shared::running;
use crate::schema::{conditions, keys};
use crate::words;

pub struct DueWork {
    pub kind: WorkKind,
    /// This is None if no object shows when the work became due.
    pub since: Option<Timestamp>,
}

/// `Display` gives the words that follow the group's name.
pub enum WorkKind {
    Rollout(usize),
    UpdateInPlace(usize),
    /// The provider decides how many Machines that takes.
    ProviderRollout,
    Scaling {
        present: usize,
        desired: usize,
    },
    Remediation(String),
    TopologyVersion(String),
}

pub fn is_due(pass: Pass, assessed: AssessedMachines) -> bool {
    longest_due(pass, assessed).is_some()
}

pub fn longest_due(pass: Pass, assessed: AssessedMachines) -> Option<DueWork> {
    let mut due = Vec::new();
    due.extend(rollout(pass, assessed));
    due.extend(provider_rollout(pass));
    due.extend(scaling(pass));
    due.extend(remediation(assessed));
    due.into_iter().min_by_key(|work| work.since.unwrap_or(Timestamp::MAX))
}

/// Gives the earlier of two times. `Option::min` would prefer an unknown time to a known one.
pub fn earlier(one: Option<Timestamp>, other: Option<Timestamp>) -> Option<Timestamp> {
    one.into_iter().chain(other).min()
}

pub fn rollout(pass: Pass, assessed: AssessedMachines) -> Option<DueWork> {
    let mut count = 0;
    let mut since = None;
    for (machine, analysis) in assessed.machines() {
        if analysis.judgement.reasons.iter().any(|reason| is_own_work(reason)) {
            count += 1;
            since = earlier(since, outdated_since(pass, machine, analysis));
        }
    }
    if count == 0 {
        return None;
    }
    let old = assessed.machines().filter(|(_, analysis)| analysis.is_outdated());
    since = earlier(since, surge_made(pass, old.map(|(machine, _)| machine)));
    since = earlier(since, rollout_reported_since(pass.owner));
    since = earlier(since, successor_made(pass, assessed));
    let replaces = assessed.analyses.iter().any(|machine| machine.judgement.needs_replacement());
    let kind = if replaces { WorkKind::Rollout(count) } else { WorkKind::UpdateInPlace(count) };
    Some(DueWork { kind, since })
}

/// A topology's version becomes the group's work only once it is passed on. A distribution's
/// version never does.
fn is_own_work(reason: &Reason) -> bool {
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

/// A field was written no later than its manager last wrote. `rolloutAfter` counts once it is both
/// set and past.
fn reason_holds_since(owner: &Owner, reason: &Reason) -> Option<Timestamp> {
    match reason.trigger {
        Trigger::RolloutAfter(after) | Trigger::SetRolloutAfter(after) => {
            Some(after.max(Attribution::of(owner).last_edit()?))
        }
        _ => reason.changes.iter().filter_map(|change| change.writer.as_ref()?.last_wrote).min(),
    }
}

fn rollout_reported_since(owner: &Owner) -> Option<Timestamp> {
    let mut since = owner.true_since(conditions::ROLLING_OUT);
    for name in [conditions::MACHINES_UP_TO_DATE, conditions::MACHINES_SPEC_UP_TO_DATE] {
        since = earlier(since, owner.false_since(name));
    }
    since
}

/// Gives the creation time of the rollout's new MachineSet, unless an earlier revision has used it.
fn successor_made(
    Pass { group, owner, .. }: Pass,
    assessed: AssessedMachines,
) -> Option<Timestamp> {
    let newest = group.sets.iter().max_by_key(|set| set.meta.created)?;
    let has_outdated_machine = assessed.machines().any(|(machine, analysis)| {
        analysis.is_outdated()
            && !machine.is_deleting()
            && machine.set.as_deref() == Some(newest.name())
    });
    let is_successor = !has_outdated_machine
        && !newest.meta.is_annotated(keys::REVISION_HISTORY)
        && !owner.is_stale();
    let is_current =
        newest.meta.annotation(keys::REVISION) == owner.meta.annotation(keys::REVISION);
    if is_successor && is_current { newest.meta.created } else { None }
}

/// Gives the creation time of a control plane's surge Machine, if that is newer than all the `old`
/// ones.
fn surge_made<'a>(
    Pass { group, owner, .. }: Pass,
    old: impl Iterator<Item = &'a Machine>,
) -> Option<Timestamp> {
    let newest = group.machines.iter().map(|machine| machine.meta.created).max()?;
    let is_surge = group.machines.len() > group.desired_replicas()?
        && newest > old.map(|machine| machine.meta.created).max()?;
    if is_surge && group.is_control_plane() && !owner.is_stale() { newest } else { None }
}

/// Finds the rollout of a provider whose rules are not known here.
pub fn provider_rollout(pass @ Pass { cx, group, owner, .. }: Pass) -> Option<DueWork> {
    if !group.controller.is_run_by_provider() || controller_of(cx, group).has_known_rules() {
        return None;
    }
    // A control plane that updates all Machines in place has its own rules for stalls.
    if group.service().node_management.is_some() {
        return None;
    }
    let reported = rollout_reported_since(owner);
    let is_upgrading = running::is_upgrading(group);
    if !is_upgrading && reported.is_none() {
        return None;
    }
    let edited = if is_upgrading { Attribution::of(owner).last_edit() } else { None };
    let old = group.machines.iter().filter(|machine| machine.version() != group.desired_version());
    let mut since = earlier(earlier(reported, edited), surge_made(pass, old));
    if since.is_none() {
        since = provider_unready_since(pass);
    }
    Some(DueWork { kind: WorkKind::ProviderRollout, since })
}

/// A provider need not say that it rolls or scales. That it has not been ready meanwhile is the
/// next best sign.
fn provider_unready_since(Pass { group, owner, .. }: Pass) -> Option<Timestamp> {
    if !group.controller.is_run_by_provider() {
        return None;
    }
    [conditions::REPLICAS_READY, conditions::READY]
        .into_iter()
        .find_map(|name| owner.false_since(name))
}

fn scaling(pass @ Pass { group, owner, .. }: Pass) -> Option<DueWork> {
    let desired = group.desired_replicas()?;
    let present = match group.size() {
        0 if group.controller.is_run_by_provider() => owner.status.replicas? as usize,
        count => count,
    };
    if present == desired || owner.meta.is_annotated(keys::REPLICAS_MANAGED_BY) {
        return None;
    }
    let since = scaling_since(pass, present, desired);
    Some(DueWork { kind: WorkKind::Scaling { present, desired }, since })
}

/// Tries each sign of when the scaling became due, the most direct first.
fn scaling_since(pass: Pass, present: usize, desired: usize) -> Option<Timestamp> {
    let scaling = if present < desired { conditions::SCALING_UP } else { conditions::SCALING_DOWN };
    let mut reported = None;
    for resource in [pass.owner].into_iter().chain(&pass.group.sets) {
        let since = resource.true_since(scaling).or(resource.false_since(conditions::RESIZED));
        reported = earlier(reported, since);
    }
    if reported.is_some() {
        return reported;
    }
    if let Some(since) = provider_unready_since(pass) {
        return Some(since);
    }
    if let Some(since) = unready_surplus(pass, desired) {
        return Some(since);
    }
    if let Some(since) = unanswered_edit(pass.owner) {
        return Some(since);
    }
    never_begun(pass)
}

/// Finds since when a group has had more Machines than desired, with one of them not ready. This
/// sign needs no verdict on the Machines, and no condition on their owner.
fn unready_surplus(Pass { group, owner, .. }: Pass, desired: usize) -> Option<Timestamp> {
    let present = group.machines.len();
    if present <= desired || owner.is_stale() {
        return None;
    }
    // Of a Machine that runs no kubelet, only its owner's count shows that it is not ready.
    let counts_unready =
        owner.status.ready_replicas.is_some_and(|ready| (ready as usize) < present);
    if !counts_unready && group.machines.iter().all(Machine::is_ready) {
        return None;
    }
    let newest_made = group.machines.iter().map(|machine| machine.meta.created).max()?;
    let replicas_set =
        Attribution::of(owner).replicas_writer().and_then(|writer| writer.last_wrote);
    newest_made.max(replicas_set)
}

/// Gives the creation time of a group that has never been edited, and has never had a Machine.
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

/// Gives the later of the last edit of `replicas` and the last write of the status. An old edit
/// proves nothing by itself, since a Machine may have just gone, which only the status would show.
fn unanswered_edit(owner: &Owner) -> Option<Timestamp> {
    let edited = Attribution::of(owner).replicas_writer()?.last_wrote?;
    Some(edited).max(managers::last_status_write(&owner.object))
}

fn remediation(assessed: AssessedMachines) -> Option<DueWork> {
    let (machine, analysis) = assessed
        .machines()
        .find(|(_, analysis)| matches!(analysis.remedy, Some(Remedy::ReplacedBy(_))))?;
    let since = machine.false_since(conditions::OWNER_REMEDIATED).or(analysis.health.deadline);
    Some(DueWork { kind: WorkKind::Remediation(machine.name().to_owned()), since })
}

/// Describes the work of the topology controller: to pass the Cluster's version on.
pub fn topology_version(cx: Context) -> Option<DueWork> {
    let cluster = cx.cluster.resource()?;
    let mut since = cluster.false_since(conditions::TOPOLOGY_RECONCILED);
    for entry in managers::entries(&cluster.object) {
        if entry.writes_spec() {
            since = since.max(entry.time);
        }
    }
    Some(DueWork { kind: WorkKind::TopologyVersion(cx.cluster.topology()?.version.clone()), since })
}

impl fmt::Display for WorkKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rollout(count) => write!(f, "has {} to replace", words::count(*count, "Machine")),
            Self::UpdateInPlace(count) => {
                write!(f, "has {} to update in place", words::count(*count, "Machine"))
            }
            Self::ProviderRollout => f.write_str("is in a rollout"),
            Self::Scaling { present, desired } => {
                write!(
                    f,
                    "has {} instead of the desired {desired}",
                    words::count(*present, "replica")
                )
            }
            Self::Remediation(machine) => {
                write!(f, "has to replace the unhealthy Machine {machine}")
            }
            Self::TopologyVersion(version) => {
                write!(f, "is next to get the topology's version {version}")
            }
        }
    }
}
