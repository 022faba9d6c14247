//! Whether a topology's last upgrade is over, as the Cluster's webhook sees it.

use super::context::{Context, Options};
use super::coverage::gaps::Gaps;
use super::shared::upgrading;
use crate::model::{Cluster, Group};
use crate::schema::keys;
use crate::schema::release::Behavior;

/// The first group of the topology that is not yet settled on `version`. Upstream:
/// `validateTopologyControlPlaneVersion` in `core/webhooks/admission/cluster.go`, and its like for
/// workers.
pub fn group_short_of<'a>(
    cluster: &'a Cluster,
    options: &Options,
    version: &str,
) -> Option<&'a Group> {
    let cx = Context { cluster, options, gaps: &Gaps::default() };
    let counts_builds = cx.core_release().has(Behavior::OrdersVersionsByNumbers);
    let compared = |text: &'_ str| {
        if counts_builds { text.len() } else { text.find('+').unwrap_or(text.len()) }
    };
    let is_short = |group: &&Group| {
        let Some(has) = group.desired_version() else { return false };
        if cx.cluster.topology().is_some_and(|it| it.pinned_version(group).is_some()) {
            return false;
        }
        // A manifest, which has no status at all, does not tell.
        let is_reported =
            group.owner().is_some_and(|it| it.status.all_conditions().next().is_some());
        has[..compared(has)] != version[..compared(version)]
            || (group.is_control_plane() && is_reported && upgrading::is_provisioning(cx, group))
            || upgrading::is_under_way(cx, group)
    };
    // A group whose entry the same edit removes counts too.
    let is_owned = |group: &&Group| {
        group.owner().is_some_and(|it| it.meta.label(keys::TOPOLOGY_OWNED).is_some())
    };
    cluster.groups.iter().filter(|group| group.is_in_topology() || is_owned(group)).find(is_short)
}
