//! Reports a Cluster that runs, but has no control plane object to judge it by. Upstream:
//! `reconcileControlPlane` in `cluster_controller_phases.go`.

use crate::analysis::{Code, Finding, Subject};
use crate::model::{Cluster, Condition};
use crate::rules::context::Context;
use crate::schema::conditions;

pub fn finding(cx: Context) -> Option<Finding> {
    let cluster = cx.cluster;
    if cluster.resource()?.is_deleting() || !is_running(cluster) {
        return None;
    }
    let fault = why_absent(cluster)?;
    let message = format!("The Cluster runs, but {fault}, so its control plane cannot be judged.");
    let object = cluster.reference();
    Some(
        Finding::new(Code::Unreadable, Subject::Cluster, message)
            .about(&object)
            .next(cx.describe(&object)),
    )
}

fn is_running(cluster: &Cluster) -> bool {
    was_initialized_by_a_provider(cluster)
        || is_true(cluster, conditions::CONTROL_PLANE_INITIALIZED)
        || cluster
            .machines()
            .any(|machine| machine.has_node() || machine.spec.provider_id.is_some())
}

/// The Cluster copies these two from its control plane object, so they show that it once had one.
fn was_initialized_by_a_provider(cluster: &Cluster) -> bool {
    cluster
        .resource()
        .is_some_and(|resource| resource.status.control_plane_initialized == Some(true))
        || is_true(cluster, conditions::CONTROL_PLANE_READY)
}

/// Whether the Cluster's status mentions a control plane. A file that a user cut down to the
/// workers may lack the control plane in both the spec and the status, and that is no fault.
fn reports_on_a_control_plane(cluster: &Cluster) -> bool {
    let Some(resource) = cluster.resource() else { return false };
    resource.status.condition(conditions::CONTROL_PLANE_AVAILABLE).is_some()
        || resource.status.condition(conditions::CONTROL_PLANE_READY).is_some()
}

fn is_true(cluster: &Cluster, condition: &str) -> bool {
    cluster
        .resource()
        .and_then(|resource| resource.status.condition(condition))
        .is_some_and(Condition::is_true)
}

fn why_absent(cluster: &Cluster) -> Option<String> {
    if let Some(group) = cluster.control_plane()
        && group.controller.has_owner()
        && group.owner.is_missing()
    {
        return Some(format!("{} does not exist", group.reference));
    }
    if let Some(control_plane) = &cluster.unreferenced_control_plane {
        return Some(format!("it has no controlPlaneRef to {control_plane}"));
    }
    // Control plane Machines that stand alone need no reference, and nor do workers that join a
    // cluster from elsewhere. So only a Cluster that once had a reference can lack it.
    let had_one = was_initialized_by_a_provider(cluster) && reports_on_a_control_plane(cluster);
    if had_one && cluster.control_plane().is_none() {
        return Some("it has no controlPlaneRef".to_owned());
    }
    None
}
