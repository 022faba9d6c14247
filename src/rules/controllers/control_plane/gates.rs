//! What stops a control plane controller before it looks at its own Machines.

use crate::analysis::{Code, Finding};
use crate::model::{Condition, Machine};
use crate::rules::controllers::interface::{Pass, ReconcileStop};
use crate::rules::failing;
use crate::schema::conditions::{self, reason};
use crate::schema::keys;

/// The controller refuses a mix of its own control plane Machines and others. Upstream:
/// `initControlPlaneScope`.
pub fn foreign_machine(pass: Pass) -> Option<Finding> {
    let Pass { cx, group, .. } = pass;
    let other_groups = cx.cluster.groups.iter().filter(|other| other.reference != group.reference);
    let foreign = other_groups
        .flat_map(|other| &other.machines)
        .find(|machine| machine.meta.label(keys::CONTROL_PLANE) == Some(""))?;
    let message = format!(
        "{} has the control plane label but belongs to {}, and {} does nothing while another owner \
         has control plane Machines.",
        foreign.name(),
        foreign.meta.controller()?,
        group.reference,
    );
    let object = foreign.reference();
    let finding = Finding::of_group(Code::ForeignMachine, group, message);
    Some(finding.about(&object).next(cx.describe(&object)))
}

/// Checks `cluster_not_ready` only until the first Machine has joined. By then the Cluster must
/// have had its infrastructure and its endpoint.
pub fn cluster_not_ready_for_first_machine(pass: Pass) -> Option<ReconcileStop> {
    if pass.group.machines.iter().any(Machine::has_joined) {
        return None;
    }
    cluster_not_ready(pass)
}

/// The controller waits for the Cluster's infrastructure and endpoint. It reads the Cluster's
/// status even if that is stale.
pub fn cluster_not_ready(pass: Pass) -> Option<ReconcileStop> {
    let Pass { cx, group, .. } = pass;
    let cluster = cx.cluster.resource()?;
    // A status that no controller has written says nothing.
    cluster.status.observed_generation?;
    let (code, problem) = if cluster.status.infrastructure_provisioned != Some(true) {
        (Code::InfrastructureNotReady, "infrastructure is not provisioned")
    } else if !cluster.spec.control_plane_endpoint.is_set() {
        (Code::EndpointMissing, "spec.controlPlaneEndpoint has no host and port")
    } else {
        return None;
    };
    let not_ready =
        cluster.status.condition(conditions::INFRASTRUCTURE_READY).filter(|ready| !ready.is_true());
    let since = not_ready.and_then(|condition| condition.since).or(cluster.meta.created);
    let has_failed = not_ready.is_some_and(Condition::reports_failure);
    if group.machines.is_empty() && !cx.is_overdue(since) && !has_failed {
        return Some(ReconcileStop::Busy);
    }

    let object = cluster.spec.infrastructure_ref.clone().unwrap_or(cluster.reference());
    // The Cluster mirrors only the infrastructure's summary, which may just count steps.
    let own_cause = cx.cluster.infrastructure().as_ref().and_then(failing::cause_in);
    let (detail, quote) = match (own_cause, not_ready) {
        (Some(cause), _) => (format!(": {object} reports \"{cause}\""), cause),
        (None, Some(mirror)) => (format!(": {}", mirror.text()), mirror.text()),
        (None, None) => (String::new(), String::new()),
    };
    let message = format!(
        "The Cluster's {problem}{detail}. Until that changes, the control plane adds and removes \
         no Machine."
    );
    let finding = Finding::of_group(code, group, message).about(&object).with_values(&quote);
    Some(finding.quoting(&quote).since(since).next(cx.describe(&object)).into())
}

/// Upstream: `reconcileControlPlaneAndMachinesConditions`.
pub fn connection_down(pass: Pass) -> Option<Finding> {
    for name in [conditions::ETCD_CLUSTER_HEALTHY, conditions::CONTROL_PLANE_COMPONENTS_HEALTHY] {
        if let Some(condition) = unmet_condition(pass, name)
            && condition.reason == reason::CONNECTION_DOWN
        {
            let problem = "cannot reach the workload cluster";
            let finding = quote_condition(pass, Code::ConnectionDown, problem, condition);
            let next = pass.cx.in_workload_cluster(&["get", "--raw", "/readyz?verbose"]);
            return Some(finding.next(next));
        }
    }
    None
}

/// Returns the control plane's condition `name` if it is fresh and not true.
pub fn unmet_condition<'a>(pass: Pass<'a>, name: &str) -> Option<&'a Condition> {
    pass.owner.fresh_condition(name).filter(|condition| !condition.is_true())
}

/// Makes a finding of a problem that only the controller can see, and reports in `condition`.
pub fn quote_condition(pass: Pass, code: Code, problem: &str, condition: &Condition) -> Finding {
    let message = format!("{} {problem}: {condition}.", pass.group.reference);
    Finding::of_group(code, pass.group, message)
        .with_values((&condition.name, &condition.reason))
        .quoting(&condition.text())
        .since(condition.since)
}
