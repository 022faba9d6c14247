//! What stands between a Cluster and "finished". Conditions say "done" for a moment after a change;
//! specs do not.

use super::context::Context;
use super::controllers::distribution::DistributionWork;
use super::controllers::interface::Pass;
use super::controllers::providers::status;
use super::controllers::{controller_of, distribution_work};
use super::coverage::members;
use super::notices::unreachable;
use crate::analysis::{GroupAnalysis, Pending, Subject, Unfinished, Verdict};
use crate::model::{Group, Machine};
use crate::schema::conditions;

/// `is_whole` says whether every group of the Cluster is known.
pub fn unfinished(cx: Context, analyses: &[GroupAnalysis], is_whole: bool) -> Vec<Pending> {
    let of_whole = |what| Pending { subject: Subject::Cluster, what };
    let mut unfinished = Vec::from_iter(of_cluster(cx).map(of_whole));
    if !is_whole {
        unfinished.push(of_whole(Unfinished::ObjectsUnseen));
    }
    for (group, analysis) in cx.cluster.groups.iter().zip(analyses) {
        if let Some(what) = of_group(cx, group, analysis) {
            unfinished.push(Pending { subject: Subject::Group(group.reference.clone()), what });
        }
    }
    // The Cluster's summary only repeats what its groups are busy with.
    if unfinished.is_empty() {
        unfinished.extend(unavailability(cx).map(of_whole));
    }
    unfinished
}

/// What "finished" rests on where it is a provider's word.
pub fn evidence(cx: Context, group: &Group, work: &DistributionWork) -> Vec<String> {
    if !work.signs_of_rest.is_empty() {
        return work.signs_of_rest.clone();
    }
    match Pass::of(cx, group) {
        Some(pass) if !controller_of(cx, group).is_recomputed() => status::evidence(pass),
        _ => Vec::new(),
    }
}

fn unavailability(cx: Context) -> Option<Unfinished> {
    // A Machine that runs no kubelet is never available, and so neither is its Cluster.
    if cx.cluster.machines().any(|machine| !machine.expects_node) {
        return None;
    }
    let available = cx.cluster.resource()?.fresh_condition(conditions::AVAILABLE)?;
    available.is_false().then(|| Unfinished::ClusterNotAvailable(available.to_string()))
}

fn of_cluster(cx: Context) -> Option<Unfinished> {
    let cluster = cx.cluster.resource()?;
    if cluster.is_deleting() {
        return Some(Unfinished::ClusterDeleting);
    }
    if let Some(probe) = unreachable::failed_probe(cx) {
        return Some(Unfinished::ClusterNotAvailable(probe.to_string()));
    }
    if cluster.is_stale() {
        return Some(Unfinished::ClusterStale);
    }
    cx.cluster.topology()?;
    match cluster.fresh_condition(conditions::TOPOLOGY_RECONCILED) {
        Some(condition) if condition.is_true() => None,
        Some(condition) => Some(Unfinished::TopologyNotReconciled(condition.to_string())),
        None => Some(Unfinished::TopologyUnobserved),
    }
}

fn of_group(cx: Context, group: &Group, analysis: &GroupAnalysis) -> Option<Unfinished> {
    if group.owner().is_none() && group.controller.has_owner() {
        return Some(Unfinished::OwnerUnseen);
    }
    if group.owner().is_some_and(|owner| owner.is_deleting()) {
        return Some(Unfinished::GroupDeleting);
    }
    if let outdated @ 1.. = analysis.count(Verdict::Outdated) {
        return Some(Unfinished::Outdated(outdated));
    }
    let work = distribution_work(cx, group);
    if work.unfinished.is_some() {
        return work.unfinished;
    }
    let Some(pass @ Pass { owner, .. }) = Pass::of(cx, group) else {
        let is_ready = group.machines.iter().all(Machine::is_ready);
        return (!is_ready).then_some(Unfinished::LoneMachineNotReady);
    };
    if let Some(wait) = &analysis.wait {
        return Some(Unfinished::Waits(wait.clone()));
    }
    if owner.is_stale() || group.sets.iter().any(|set| set.is_stale()) {
        return Some(Unfinished::Stale);
    }
    if work.control_plane.is_some() {
        return of_machines(group);
    }
    if members::lacks_machines(cx, group) || group.has_no_machine_objects() {
        return status::unfinished(pass);
    }
    if let Some(unfinished) = of_machines(group) {
        return Some(unfinished);
    }
    if analysis.count(Verdict::Unknown) > 0 || analysis.provider_status.is_some() {
        return status::unfinished(pass);
    }
    None
}

fn of_machines(group: &Group) -> Option<Unfinished> {
    let machines = &group.machines;
    let (present, ready) = (machines.len(), machines.iter().filter(|it| it.is_ready()).count());
    let desired = group.desired_replicas().unwrap_or(present);
    if present != desired || ready != desired {
        return Some(Unfinished::Replicas { ready, present, desired });
    }
    if let Some(machine) = machines.iter().find(|it| it.is_stale() || it.is_updating_in_place()) {
        return Some(Unfinished::MachineUpdating(machine.name().to_owned()));
    }
    let called_outdated = machines.iter().find(|machine| group.heeds_call_to_replace(machine))?;
    Some(Unfinished::CalledOutdated(called_outdated.name().to_owned()))
}
