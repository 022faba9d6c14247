//! Lists what a Cluster has yet to finish. It goes by specs, since conditions still say "done" for
//! a moment after a change.

use super::context::Context;
use super::controllers::distribution::DistributionWork;
use super::controllers::interface::Pass;
use super::controllers::providers::status;
use super::controllers::{controller_of, distribution_work};
use super::coverage::{ClusterCoverage, members};
use super::notices::unreachable;
use crate::analysis::{GroupAnalysis, Subject, Unfinished, UnfinishedItem, Verdict};
use crate::model::{Group, Machine};
use crate::schema::conditions;

pub fn in_cluster(
    cx: Context,
    analyses: &[GroupAnalysis],
    coverage: &ClusterCoverage,
) -> Vec<UnfinishedItem> {
    let mut unfinished = Vec::new();
    if let Some(what) = of_cluster_object(cx) {
        unfinished.push(UnfinishedItem { subject: Subject::Cluster, what });
    }
    if !coverage.has_every_group {
        unfinished
            .push(UnfinishedItem { subject: Subject::Cluster, what: Unfinished::ObjectsUnseen });
    }
    for (group, analysis) in cx.cluster.groups.iter().zip(analyses) {
        if let Some(what) = of_group(cx, group, analysis) {
            unfinished
                .push(UnfinishedItem { subject: Subject::Group(group.reference.clone()), what });
        }
    }
    // While a group is busy, the Cluster's `Available` condition only repeats that.
    if unfinished.is_empty()
        && let Some(what) = unavailability(cx)
    {
        unfinished.push(UnfinishedItem { subject: Subject::Cluster, what });
    }
    unfinished
}

/// Lists the status fields that "finished" rests on, where only the provider can say so.
pub fn evidence_of_finish(cx: Context, group: &Group, work: &DistributionWork) -> Vec<String> {
    if !work.evidence_of_completion.is_empty() {
        return work.evidence_of_completion.clone();
    }
    match Pass::of(cx, group) {
        Some(pass) if !controller_of(cx, group).has_known_rules() => status::evidence(pass),
        _ => Vec::new(),
    }
}

fn unavailability(cx: Context) -> Option<Unfinished> {
    // A Machine that runs no kubelet is never available, and so neither is its Cluster.
    if cx.cluster.machines().any(|machine| !machine.expects_node) {
        return None;
    }
    let available = cx.cluster.resource()?.fresh_condition(conditions::AVAILABLE)?;
    if !available.is_false() {
        return None;
    }
    Some(Unfinished::ClusterNotAvailable(available.to_string()))
}

fn of_cluster_object(cx: Context) -> Option<Unfinished> {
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
    let outdated = analysis.count(Verdict::Outdated);
    if outdated > 0 {
        return Some(Unfinished::Outdated(outdated));
    }
    let work = distribution_work(cx, group);
    if work.unfinished.is_some() {
        return work.unfinished;
    }
    let Some(pass @ Pass { owner, .. }) = Pass::of(cx, group) else {
        if group.machines.iter().all(Machine::is_ready) {
            return None;
        }
        return Some(Unfinished::LoneMachineNotReady);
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
    let present = machines.len();
    let ready = machines.iter().filter(|machine| machine.is_ready()).count();
    let desired = group.desired_replicas().unwrap_or(present);
    if present != desired || ready != desired {
        return Some(Unfinished::Replicas { ready, present, desired });
    }
    for machine in machines {
        if machine.is_stale() || machine.is_updating_in_place() {
            return Some(Unfinished::MachineUpdating(machine.name().to_owned()));
        }
    }
    let reported_outdated = machines.iter().find(|machine| group.is_reported_outdated(machine))?;
    Some(Unfinished::ReportedOutdated(reported_outdated.name().to_owned()))
}
