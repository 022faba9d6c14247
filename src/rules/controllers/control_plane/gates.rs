//! What ends a control plane's pass before it looks at its own Machines.

use crate::analysis::{Code, Finding};
use crate::model::{Condition, Machine};
use crate::rules::controllers::interface::{Pass, Stop};
use crate::rules::failing;
use crate::schema::conditions::{self, reason};
use crate::schema::keys;

/// Upstream: `initControlPlaneScope` refuses a mix of its own control plane Machines and others.
pub fn foreign_machine(Pass { cx, group, .. }: Pass) -> Option<Finding> {
    let others = cx.cluster.groups.iter().filter(|other| other.reference != group.reference);
    let foreign = others
        .flat_map(|other| &other.machines)
        .find(|it| it.meta.label(keys::CONTROL_PLANE) == Some(""))?;
    let says = format!(
        "{} has the control plane label but belongs to {}, and {} does nothing while it shares the role.",
        foreign.name(),
        foreign.meta.controller()?,
        group.reference,
    );
    let object = foreign.reference();
    Some(
        Finding::of_group(Code::ForeignMachine, group, says)
            .about(&object)
            .next(cx.describe(&object)),
    )
}

/// A control plane that has brought up a Machine has had its infrastructure and its endpoint.
pub fn cluster_not_ready_for_first_machine(pass: Pass) -> Option<Stop> {
    if pass.group.machines.iter().any(Machine::has_joined) { None } else { cluster_not_ready(pass) }
}

/// The controller reads the Cluster's status whatever its generation.
pub fn cluster_not_ready(Pass { cx, group, .. }: Pass) -> Option<Stop> {
    let cluster =
        cx.cluster.resource().filter(|cluster| cluster.status.observed_generation.is_some())?;
    let (code, lack) = if cluster.status.infrastructure_provisioned != Some(true) {
        (Code::InfrastructureNotReady, "infrastructure is not provisioned")
    } else if !cluster.spec.control_plane_endpoint.is_set() {
        (Code::EndpointMissing, "spec.controlPlaneEndpoint has no host and port")
    } else {
        return None;
    };
    let condition =
        cluster.status.condition(conditions::INFRASTRUCTURE_READY).filter(|it| !it.is_true());
    let since = condition.and_then(|condition| condition.since).or(cluster.meta.created);
    let has_failed = condition.is_some_and(Condition::tells_of_failure);
    if group.machines.is_empty() && !cx.is_overdue(since) && !has_failed {
        return Some(Stop::Busy);
    }
    let root = cluster.spec.infrastructure_ref.clone().unwrap_or(cluster.reference());
    // The Cluster mirrors only the infrastructure's summary, which may just count steps.
    let cause = cx.cluster.infrastructure().as_ref().and_then(failing::cause_in);
    let mirrored = condition.map(Condition::text);
    let said = match (&cause, &mirrored) {
        (Some(cause), _) => format!(": {root} reports \"{cause}\""),
        (None, Some(mirrored)) => format!(": {mirrored}"),
        (None, None) => String::new(),
    };
    let says = format!(
        "The Cluster's {lack}{said}. Until then the control plane makes and removes no Machine."
    );
    let quoted = cause.or(mirrored).unwrap_or_default();
    let finding = Finding::of_group(code, group, says).about(&root).showing(&quoted);
    Some(finding.quoting(&quoted).since(since).next(cx.describe(&root)).into())
}

/// Upstream: `reconcileControlPlaneAndMachinesConditions`.
pub fn connection_down(pass: Pass) -> Option<Finding> {
    let probed = [conditions::ETCD_CLUSTER_HEALTHY, conditions::CONTROL_PLANE_COMPONENTS_HEALTHY];
    let condition = probed
        .into_iter()
        .filter_map(|name| unmet(pass, name))
        .find(|it| it.reason == reason::CONNECTION_DOWN)?;
    let next = pass.cx.in_workload_cluster(&["get", "--raw", "/readyz?verbose"]);
    Some(
        reported(pass, Code::ConnectionDown, "cannot reach the workload cluster", condition)
            .next(next),
    )
}

pub fn unmet<'a>(pass: Pass<'a>, name: &str) -> Option<&'a Condition> {
    pass.owner.fresh_condition(name).filter(|condition| !condition.is_true())
}

/// What only the controller can see, and says in the control plane's conditions.
pub fn reported(
    Pass { group, .. }: Pass,
    code: Code,
    what: &str,
    condition: &Condition,
) -> Finding {
    let finding =
        Finding::of_group(code, group, format!("{} {what}: {condition}.", group.reference));
    finding
        .showing((&condition.name, &condition.reason))
        .quoting(&condition.text())
        .since(condition.since)
}
