//! What keeps a group's outdated Machines where they are.

use crate::analysis::{Evidence, Finding, RolloutHold};
use crate::model::{Cluster, Group};
use crate::schema::keys;

/// A stall holds nothing: it is only the sign of a hold that is not known.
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
    let is_blocked = blocker.is_some_and(|blocker| blocker.evidence == Evidence::Specs);
    is_blocked.then_some(RolloutHold::Blocked)
}

pub fn is_paused(cluster: &Cluster, group: &Group) -> bool {
    cluster.is_paused()
        || group.owner().is_some_and(|owner| owner.spec.paused || owner.is_annotated_as_paused())
}

/// Whether the specs ask that the group's Machines be left behind.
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
