//! Reports a workload cluster that the controllers cannot reach. Upstream:
//! `setRemoteConnectionProbeCondition` in `cluster_controller_status.go`.

use crate::analysis::{Code, Finding, Subject};
use crate::model::Condition;
use crate::rules::context::Context;
use crate::schema::conditions;

pub fn finding(cx: Context) -> Option<Finding> {
    let probe = failed_probe(cx)?;
    let message = format!(
        "The workload cluster has been unreachable{}, so the state of its Nodes is not known: {}.",
        cx.lasting(probe.since),
        probe.text().trim_end_matches('.'),
    );
    let finding = Finding::new(Code::Unreachable, Subject::Cluster, message)
        .about(&cx.cluster.reference())
        .quoting(&probe.text())
        .since(probe.since)
        .next(cx.in_workload_cluster(&["get", "--raw=/readyz"]));
    Some(finding)
}

/// The probe also fails before there is a control plane, and while a Cluster is being deleted.
/// Those failures are expected, and do not count.
pub fn failed_probe(cx: Context<'_>) -> Option<&Condition> {
    let cluster = cx.cluster.resource()?;
    let is_initialized = cluster.status.control_plane_initialized == Some(true)
        || cluster.status.is_true(conditions::CONTROL_PLANE_INITIALIZED);
    if !is_initialized || cluster.is_deleting() {
        return None;
    }
    cluster.status.condition(conditions::REMOTE_CONNECTION_PROBE).filter(|probe| probe.is_false())
}
