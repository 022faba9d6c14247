//! Says what keeps a group's outdated Machines from being replaced.

use crate::analysis::{Evidence, Finding, RolloutHold};
use crate::model::{Cluster, Group};
use crate::schema::keys;

/// A stall does not count as a hold, since it is only the sign of one whose cause is unknown.
pub fn of_group(
    cluster: &Cluster,
    group: &Group,
    blocker: Option<&Finding>,
) -> Option<RolloutHold> {
    if is_paused(cluster, group) {
        return Some(RolloutHold::Paused);
    }
    if group.spec().is_some_and(|spec| spec.rolls_on_delete()) {
        return Some(RolloutHold::OnDelete);
    }
    if blocker?.evidence == Evidence::Specs {
        return Some(RolloutHold::Blocked);
    }
    None
}

pub fn is_paused(cluster: &Cluster, group: &Group) -> bool {
    cluster.is_paused()
        || group.owner().is_some_and(|owner| owner.spec.paused || owner.is_annotated_as_paused())
}

/// Whether a pause, `OnDelete` or a deferred upgrade keeps the group's Machines as they are.
pub fn is_held_on_purpose(cluster: &Cluster, group: &Group) -> bool {
    of_group(cluster, group, None).is_some() || is_deferred(cluster, group)
}

/// Upstream: `isMachineDeploymentDeferred` in `desired_state.go`.
fn is_deferred(cluster: &Cluster, group: &Group) -> bool {
    let (Some(topology), Some(position)) = (cluster.topology(), group.topology_position) else {
        return false;
    };
    let entries = &topology.entries(group.controller)[..=position];
    entries[position].metadata.is_annotated(keys::DEFER_UPGRADE)
        || entries.iter().any(|entry| entry.metadata.is_annotated(keys::HOLD_UPGRADE_SEQUENCE))
}
