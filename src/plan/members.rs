//! Finds the groups whose Machines were not read, so that a plan can judge assumed Machines in
//! their place.

use std::sync::Arc;

use crate::analysis::PlanKind;
use crate::model::{
    AssumedMachines, Cluster, ControllerKind, Fleet, Group, KnownMembers, Members, Owner,
};
use crate::rules::{self, Options};
use crate::schema::{autoscaler, keys, kinds};

/// Assumes that the unread Machines are what their group's spec before the change would create.
pub fn assume_unread(fleet: &Fleet, options: &Options, kind: PlanKind) -> KnownMembers {
    let mut unread = fleet.clone();
    if kind != PlanKind::Base {
        unread.retain(|id| {
            fleet.store.gap_in_cluster(&kinds::MACHINE, &id.namespace, &id.name).is_some()
        });
    }
    let assumed = unread.map(|cluster| {
        let mut groups = Vec::new();
        for group in &cluster.groups {
            if let Some(machines) = assume(cluster, group, options, kind) {
                groups.push((group.reference.clone(), machines));
            }
        }
        groups
    });
    let mut members = KnownMembers::default();
    for (id, groups) in unread.ids().zip(assumed) {
        for (group, machines) in groups {
            members.set(&id.namespace, group, Members::Assumed(Arc::new(machines)));
        }
    }
    members
}

fn assume(
    cluster: &Cluster,
    group: &Group,
    options: &Options,
    kind: PlanKind,
) -> Option<AssumedMachines> {
    let owner = group.owner()?;
    if !group.machines.is_empty() || owner.spec.hosted {
        return None;
    }
    // A pool that was read has a status, which shows what it runs.
    if group.controller == ControllerKind::Pool && kind != PlanKind::Base {
        return None;
    }
    let autoscaler = autoscaler::range(|key| owner.meta.annotation(key));
    let count = match kind {
        PlanKind::Base => count_by_spec(group, owner, autoscaler),
        PlanKind::Files | PlanKind::Upgrade => {
            count_by_status(owner).unwrap_or_else(|| count_by_spec(group, owner, autoscaler))
        }
    };
    if count == 0 && kind != PlanKind::Base {
        return None;
    }
    Some(AssumedMachines {
        made_from: owner.parse_again(),
        made_by: options.installation.control_plane.releases.max,
        count,
        autoscaler,
        was_held: rules::is_held_on_purpose(cluster, group),
    })
}

/// Returns None where no controller has written a status.
fn count_by_status(owner: &Owner) -> Option<usize> {
    if let Some(replicas) = owner.status.replicas {
        return Some(replicas as usize);
    }
    // A status leaves out a count of zero.
    let has_status = owner.status.all_conditions().next().is_some();
    if has_status { Some(0) } else { None }
}

/// An autoscaler may have added Machines to a group whose spec has no replicas.
fn count_by_spec(
    group: &Group,
    owner: &Owner,
    autoscaler: Option<autoscaler::AutoscalerRange>,
) -> usize {
    let replicas = group.desired_replicas().unwrap_or(1);
    let is_autoscaled = autoscaler.is_some_and(|range| range.max > 0)
        || owner.meta.annotation(keys::REPLICAS_MANAGED_BY).is_some_and(|by| by != "false");
    if is_autoscaled { replicas.max(1) } else { replicas }
}
