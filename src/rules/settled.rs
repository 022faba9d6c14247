//! What stands between a Cluster and "finished". Conditions say "done" for a moment after a change; specs do not.

use super::{Context, gaps, running};
use crate::model::{ControllerKind, Group, Machine, Owner};
use crate::report::{self, Verdict};
use crate::schema::version;
use crate::words;

/// `is_whole` says whether every group of the Cluster is known.
pub fn unfinished(cx: Context, told: &[report::Group], is_whole: bool) -> Vec<String> {
    let mut open = Vec::new();
    match cx.cluster.resource() {
        Some(cluster) if cluster.is_stale() => open.push("the status of the Cluster is stale".to_owned()),
        Some(cluster) if cx.cluster.topology().is_some() => match cluster.fresh_condition("TopologyReconciled") {
            Some(condition) if condition.is_true() => {}
            Some(condition) => open.push(format!("the Cluster reports {condition}")),
            None => open.push("the topology controller has not seen the Cluster's spec".to_owned()),
        },
        _ => {}
    }
    open.extend((!is_whole).then(|| "some of the Cluster's objects could not be read".to_owned()));
    for (group, told) in cx.cluster.groups.iter().zip(told) {
        open.extend(of_group(cx, group, told).map(|why| format!("{}: {why}", group.reference)));
    }
    open
}

fn of_group(cx: Context, group: &Group, told: &report::Group) -> Option<String> {
    let ready = group.machines.iter().filter(|machine| machine.is_ready()).count();
    let Some(owner) = group.owner() else {
        let stands_alone =
            matches!(group.controller, ControllerKind::LoneMachine | ControllerKind::LoneControlPlaneMachine);
        return if stands_alone {
            (ready == 0).then(|| "not ready".to_owned())
        } else {
            Some("could not be read".to_owned())
        };
    };
    let outdated = told.count(Verdict::Outdated);
    let is_unseen = gaps::lacks_machines(cx, group)
        || group.machines.is_empty() && (owner.spec.hosted || group.controller == ControllerKind::Pool);
    let desired = group.desired_replicas().unwrap_or(group.machines.len());
    Some(if outdated > 0 {
        format!("{} outdated", words::count(outdated, "Machine"))
    } else if let Some(waits_for) = &told.waits_for {
        format!("waits for {waits_for}")
    } else if owner.is_stale() || group.sets.iter().any(|set| set.is_stale()) {
        "its status is stale".to_owned()
    } else if is_unseen {
        by_status(group, owner)?
    } else if group.machines.len() != desired || ready != desired {
        format!("{ready} of {} ready, {desired} wanted", words::count(group.machines.len(), "Machine"))
    } else if let Some(machine) = group.machines.iter().find(|it| it.is_stale() || it.is_updating_in_place()) {
        format!("Machine {} is being updated", machine.name())
    } else if let Some(machine) = group.machines.iter().find(|machine| is_called_outdated(machine)) {
        format!("the controller calls Machine {} not up to date", machine.name())
    } else if told.count(Verdict::Unknown) > 0 {
        by_status(group, owner)?
    } else {
        return None;
    })
}

fn is_called_outdated(machine: &Machine) -> bool {
    machine
        .fresh_condition("UpToDate")
        .is_some_and(|condition| condition.is_false() && condition.reason == "NotUpToDate")
}

/// Where the rules cannot be recomputed, only a status that positively says so counts as finished.
fn by_status(group: &Group, owner: &Owner) -> Option<String> {
    let (status, desired) = (&owner.status, group.desired_replicas().map(|replicas| replicas as u32));
    let says = |name: &str, value: bool| {
        owner.fresh_condition(name).is_some_and(|it| if value { it.is_true() } else { it.is_false() })
    };
    let running = running::of(group).counts;
    let versions = running.iter().map(|(version, _)| *version).chain(status.version.as_deref());
    let lagging = group.desired_version().filter(|_| status.auto_upgrade_version.is_none());
    let lagging = lagging.and_then(|wanted| versions.clone().find(|has| !version::same_release(has, wanted)));
    let counts = [status.replicas, status.ready_replicas, status.up_to_date_replicas.or(status.replicas)];
    let is_ready = match desired {
        Some(desired) if status.replicas.is_some() || desired == 0 => {
            counts.iter().all(|count| count.unwrap_or(0) == desired)
        }
        _ => status.ready == Some(true) || says("Available", true) || says("Ready", true),
    };
    if let Some(version) = lagging {
        Some(format!("by its status, it still runs {version}"))
    } else if says("RollingOut", true) || says("MachinesUpToDate", false) || says("MachinesSpecUpToDate", false) {
        Some("by its status, it is rolling out".to_owned())
    } else if group.is_control_plane() && group.desired_version().is_some() && versions.count() == 0 {
        Some("its status names no version".to_owned())
    } else {
        (!is_ready).then(|| "by its status, not all replicas are ready and up to date".to_owned())
    }
}
