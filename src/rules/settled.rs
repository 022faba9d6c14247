//! What stands between a Cluster and "finished". Conditions say "done" for a moment after a change; specs do not.

use super::context::Context;
use super::coverage::members;
use super::shared::running;
use crate::analysis::{GroupAnalysis, Pending, Subject, Unfinished, Verdict};
use crate::model::{Condition, ControllerKind, Group, Owner};
use crate::schema::{conditions, version};

/// `is_whole` says whether every group of the Cluster is known.
pub fn unfinished(cx: Context, analyses: &[GroupAnalysis], is_whole: bool) -> Vec<Pending> {
    let own = of_cluster(cx).into_iter().chain((!is_whole).then_some(Unfinished::ObjectsUnseen));
    let of_groups = cx.cluster.groups.iter().zip(analyses).filter_map(|(group, analysis)| {
        Some(Pending { subject: Subject::Group(group.reference.clone()), what: of_group(cx, group, analysis)? })
    });
    own.map(|what| Pending { subject: Subject::Cluster, what }).chain(of_groups).collect()
}

fn of_cluster(cx: Context) -> Option<Unfinished> {
    let cluster = cx.cluster.resource()?;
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
    let (present, ready) = (group.machines.len(), group.machines.iter().filter(|it| it.is_ready()).count());
    if !group.controller.has_owner() {
        return (ready == 0).then_some(Unfinished::LoneMachineNotReady);
    }
    let Some(owner) = group.owner() else { return Some(Unfinished::OwnerUnseen) };
    if let outdated @ 1.. = analysis.count(Verdict::Outdated) {
        return Some(Unfinished::Outdated(outdated));
    }
    if let Some(wait) = &analysis.wait {
        return Some(Unfinished::Waits(wait.clone()));
    }
    if owner.is_stale() || group.sets.iter().any(|set| set.is_stale()) {
        return Some(Unfinished::Stale);
    }
    let needs_no_machines = owner.spec.hosted || group.controller == ControllerKind::Pool;
    if members::lacks_machines(cx, group) || (present == 0 && needs_no_machines) {
        return by_status(group, owner);
    }
    let desired = group.desired_replicas().unwrap_or(present);
    if present != desired || ready != desired {
        return Some(Unfinished::Replicas { ready, present, desired });
    }
    if let Some(machine) = group.machines.iter().find(|it| it.is_stale() || it.is_updating_in_place()) {
        return Some(Unfinished::MachineUpdating(machine.name().to_owned()));
    }
    if let Some(machine) = group.machines.iter().find(|machine| machine.is_called_outdated()) {
        return Some(Unfinished::CalledOutdated(machine.name().to_owned()));
    }
    if analysis.count(Verdict::Unknown) > 0 { by_status(group, owner) } else { None }
}

/// Where the rules cannot be recomputed, only a status that positively says so counts as finished.
fn by_status(group: &Group, owner: &Owner) -> Option<Unfinished> {
    let running = running::versions(group).counts;
    let versions: Vec<&str> =
        running.iter().map(|(version, _)| *version).chain(owner.status.version.as_deref()).collect();
    if let Some(wanted) = group.desired_version()
        && owner.status.auto_upgrade_version.is_none()
        && let Some(lagging) = versions.iter().find(|has| !version::same_release(has, wanted))
    {
        return Some(Unfinished::StatusRuns((*lagging).to_owned()));
    }
    let denies = |name| owner.fresh_condition(name).is_some_and(Condition::is_false);
    if affirms(owner, conditions::ROLLING_OUT)
        || denies(conditions::MACHINES_UP_TO_DATE)
        || denies(conditions::MACHINES_SPEC_UP_TO_DATE)
    {
        return Some(Unfinished::StatusRollingOut);
    }
    if group.is_control_plane() && group.desired_version().is_some() && versions.is_empty() {
        return Some(Unfinished::StatusWithoutVersion);
    }
    (!is_ready_by_status(group, owner)).then_some(Unfinished::StatusNotReady)
}

fn is_ready_by_status(group: &Group, owner: &Owner) -> bool {
    let status = &owner.status;
    match group.desired_replicas() {
        Some(desired) if status.replicas.is_some() || desired == 0 => {
            let counts = [status.replicas, status.ready_replicas, status.up_to_date_replicas.or(status.replicas)];
            counts.iter().all(|count| count.unwrap_or(0) as usize == desired)
        }
        _ => status.ready == Some(true) || affirms(owner, conditions::AVAILABLE) || affirms(owner, conditions::READY),
    }
}

fn affirms(owner: &Owner, condition: &str) -> bool {
    owner.fresh_condition(condition).is_some_and(Condition::is_true)
}
