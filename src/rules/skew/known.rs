//! Decides whether enough versions are known to apply the skew policy, so that no finding means no
//! violation.

use crate::analysis::VersionSource;
use crate::model::{Cluster, Group, Machine};
use crate::rules::context::Context;
use crate::rules::shared::running;
use crate::schema::version::Minor;

pub fn is_known(cx: Context) -> bool {
    let cluster = cx.cluster;
    if !knows_api_servers(cluster) || !cluster.desired_version().is_none_or(is_kubernetes) {
        return false;
    }
    for group in &cluster.groups {
        if !running::version_names(group).chain(group.desired_version()).all(is_kubernetes) {
            return false;
        }
        if !group.is_new()
            && group.machines.iter().any(|machine| may_run_unknown_version(cx, machine))
        {
            return false;
        }
    }
    true
}

fn knows_api_servers(cluster: &Cluster) -> bool {
    if cluster.groups.iter().any(|group| group.is_control_plane() && has_known_version(group)) {
        return true;
    }
    // A control plane that owns no Machine has its API servers on labelled Machines of any group.
    cluster.node_management().is_some() && running::api_servers(cluster).is_some()
}

fn has_known_version(group: &Group) -> bool {
    if group.is_new() {
        return group.desired_version().is_some();
    }
    let running = running::versions(group);
    running.source != VersionSource::StaleStatus && !running.counts.is_empty()
}

fn is_kubernetes(version: &str) -> bool {
    Minor::of(version).is_some()
}

/// A Machine without any status may well be running: unless it is new, it was restored from a
/// backup or its status was stripped.
fn may_run_unknown_version(cx: Context, machine: &Machine) -> bool {
    let status = &machine.status;
    if status.node.is_some() {
        return machine.running_version().is_none();
    }
    let has_status =
        status.observed_generation.is_some() || status.all_conditions().next().is_some();
    let is_young = machine.meta.created.is_some() && !cx.is_overdue(machine.meta.created);
    let is_new = is_young && machine.spec.provider_id.is_none();
    !has_status && !is_new
}
