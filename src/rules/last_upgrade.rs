//! Decides whether a topology's last upgrade is over, as the Cluster's webhook does.

use super::context::{Context, Options};
use super::coverage::gaps::Gaps;
use super::shared::upgrading;
use crate::model::{Cluster, Group};
use crate::schema::keys;
use crate::schema::release::Behavior;

/// Finds the first group of the topology that has not finished its upgrade to `version`. Upstream:
/// `validateTopologyControlPlaneVersion` in `core/webhooks/admission/cluster.go`, and the same
/// check for workers.
pub fn group_still_upgrading<'a>(
    cluster: &'a Cluster,
    options: &Options,
    version: &str,
) -> Option<&'a Group> {
    let cx = Context { cluster, options, gaps: &Gaps::default() };
    cluster.groups.iter().find(|group| is_topology_owned(group) && !has_reached(cx, group, version))
}

/// The label also covers a group whose topology entry the same edit removes.
fn is_topology_owned(group: &Group) -> bool {
    group.is_in_topology()
        || group.owner().is_some_and(|owner| owner.meta.label(keys::TOPOLOGY_OWNED).is_some())
}

fn has_reached(cx: Context, group: &Group, version: &str) -> bool {
    let Some(desired) = group.desired_version() else { return true };
    if cx.cluster.topology().is_some_and(|topology| topology.pinned_version(group).is_some()) {
        return true;
    }
    if compared_part(cx, desired) != compared_part(cx, version) {
        return false;
    }
    // A manifest has no status at all, which does not mean that its control plane is provisioning.
    let has_status =
        group.owner().is_some_and(|owner| owner.status.all_conditions().next().is_some());
    if group.is_control_plane() && has_status && upgrading::is_provisioning(cx, group) {
        return false;
    }
    !upgrading::is_under_way(cx, group)
}

/// Older releases ignore the build metadata, which follows a `+`.
fn compared_part<'a>(cx: Context, version: &'a str) -> &'a str {
    if cx.core_release().has(Behavior::OrdersVersionsByNumbers) {
        return version;
    }
    match version.split_once('+') {
        Some((without_build, _)) => without_build,
        None => version,
    }
}
