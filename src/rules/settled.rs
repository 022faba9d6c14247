//! What stands between a Cluster and "finished". Conditions say "done" for a moment after a change;
//! specs do not.

use super::context::Context;
use super::controllers::controller_of;
use super::controllers::interface::Pass;
use super::controllers::providers::status;
use super::coverage::members;
use super::notices::unreachable;
use crate::analysis::{GroupAnalysis, Pending, Subject, Unfinished, Verdict};
use crate::model::Group;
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
pub fn evidence(cx: Context, group: &Group) -> Vec<String> {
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
    let (present, ready) =
        (group.machines.len(), group.machines.iter().filter(|it| it.is_ready()).count());
    let Some(pass @ Pass { owner, .. }) = Pass::of(cx, group) else {
        if group.controller.has_owner() {
            return Some(Unfinished::OwnerUnseen);
        }
        return (ready < present).then_some(Unfinished::LoneMachineNotReady);
    };
    if owner.is_deleting() {
        return Some(Unfinished::GroupDeleting);
    }
    if let outdated @ 1.. = analysis.count(Verdict::Outdated) {
        return Some(Unfinished::Outdated(outdated));
    }
    if let Some(wait) = &analysis.wait {
        return Some(Unfinished::Waits(wait.clone()));
    }
    if owner.is_stale() || group.sets.iter().any(|set| set.is_stale()) {
        return Some(Unfinished::Stale);
    }
    if members::lacks_machines(cx, group) || group.has_no_machine_objects() {
        return status::unfinished(pass);
    }
    let desired = group.desired_replicas().unwrap_or(present);
    if present != desired || ready != desired {
        return Some(Unfinished::Replicas { ready, present, desired });
    }
    if let Some(machine) =
        group.machines.iter().find(|it| it.is_stale() || it.is_updating_in_place())
    {
        return Some(Unfinished::MachineUpdating(machine.name().to_owned()));
    }
    if let Some(machine) =
        group.machines.iter().find(|machine| group.heeds_call_to_replace(machine))
    {
        return Some(Unfinished::CalledOutdated(machine.name().to_owned()));
    }
    if analysis.count(Verdict::Unknown) > 0 || analysis.provider_status.is_some() {
        return status::unfinished(pass);
    }
    None
}
