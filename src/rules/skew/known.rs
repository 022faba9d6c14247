//! Whether there is enough to apply the skew policy to, so that no finding means no violation.

use crate::analysis::Source;
use crate::model::{Group, Machine};
use crate::rules::context::Context;
use crate::rules::shared::running;
use crate::schema::version::Minor;

pub fn is_known(cx: Context) -> bool {
    let cluster = cx.cluster;
    let names_api_servers = |group: &Group| {
        let running = running::versions(group);
        let is_known = match group.is_new() {
            true => group.desired_version().is_some(),
            false => running.source != Source::StaleStatus && !running.counts.is_empty(),
        };
        group.is_control_plane() && is_known
    };
    let names_them_by_label =
        cluster.node_management().is_some() && running::api_servers(cluster).is_some();
    let mut machines = cluster.groups.iter().filter(|it| !it.is_new()).flat_map(|it| &it.machines);
    (cluster.groups.iter().any(names_api_servers) || names_them_by_label)
        && cluster.desired_version().is_none_or(is_kubernetes)
        && cluster.groups.iter().all(has_only_kubernetes_versions)
        && !machines.any(|machine| may_run_unknown_version(cx, machine))
}

fn is_kubernetes(version: &str) -> bool {
    Minor::of(version).is_some()
}

fn has_only_kubernetes_versions(group: &Group) -> bool {
    let running = running::versions(group).counts.into_iter().map(|(version, _)| version);
    running.chain(group.desired_version()).all(is_kubernetes)
}

/// A Machine without any status was restored or tidied, unless it has only just been made.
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
