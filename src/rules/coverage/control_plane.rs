//! A Cluster that runs, with no control plane object to judge it by. Upstream:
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
    let fault = absent_object(cluster).or_else(|| lost_reference(cluster))?;
    let says = format!("The Cluster runs, but {fault}, so its control plane cannot be judged.");
    let object = cluster.reference();
    Some(
        Finding::new(Code::Unreadable, Subject::Cluster, says)
            .about(&object)
            .next(cx.describe(&object)),
    )
}

fn is_running(cluster: &Cluster) -> bool {
    was_initialized_by_a_provider(cluster)
        || affirms(cluster, conditions::CONTROL_PLANE_INITIALIZED)
        || cluster
            .machines()
            .any(|machine| machine.has_node() || machine.spec.provider_id.is_some())
}

/// The Cluster takes these over from its control plane object, and from nowhere else.
fn was_initialized_by_a_provider(cluster: &Cluster) -> bool {
    cluster.resource().is_some_and(|it| it.status.control_plane_initialized == Some(true))
        || affirms(cluster, conditions::CONTROL_PLANE_READY)
}

/// An excerpt about the workers may leave the control plane out of the spec and the status alike.
fn reports_on_a_control_plane(cluster: &Cluster) -> bool {
    let names = [conditions::CONTROL_PLANE_AVAILABLE, conditions::CONTROL_PLANE_READY];
    cluster
        .resource()
        .is_some_and(|it| names.iter().any(|name| it.status.condition(name).is_some()))
}

fn affirms(cluster: &Cluster, condition: &str) -> bool {
    cluster.resource().and_then(|it| it.status.condition(condition)).is_some_and(Condition::is_true)
}

fn absent_object(cluster: &Cluster) -> Option<String> {
    let group = cluster.control_plane()?;
    (group.controller.has_owner() && group.owner.is_missing())
        .then(|| format!("{} does not exist", group.reference))
}

/// Control plane Machines that stand alone need no reference, and nor do workers that join a
/// cluster from elsewhere.
fn lost_reference(cluster: &Cluster) -> Option<String> {
    if let Some(control_plane) = &cluster.unreferenced_control_plane {
        return Some(format!("it has no controlPlaneRef to {control_plane}"));
    }
    let had_one = was_initialized_by_a_provider(cluster) && reports_on_a_control_plane(cluster);
    (had_one && cluster.control_plane().is_none()).then(|| "it has no controlPlaneRef".to_owned())
}
