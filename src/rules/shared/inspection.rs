//! Says where an operator should look for a cause: on a Machine's host, at its Node, in a Pod's
//! log, at a runtime extension or at an object's finalizers.

use crate::analysis::{Finding, Remark};
use crate::model::{Extension, Group, Machine, Meta};
use crate::rules::commands::kubectl;
use crate::rules::context::Context;
use crate::schema::conditions::{self, reason};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::words;

/// The conditions of a control plane Machine, each with the static Pod that it reports on. The
/// Pod's full name ends with that of its Node.
const STATIC_PODS: [(&str, &str); 5] = [
    (conditions::ETCD_POD_HEALTHY, "etcd"),
    (conditions::ETCD_MEMBER_HEALTHY, "etcd"),
    (conditions::API_SERVER_POD_HEALTHY, "kube-apiserver"),
    (conditions::CONTROLLER_MANAGER_POD_HEALTHY, "kube-controller-manager"),
    (conditions::SCHEDULER_POD_HEALTHY, "kube-scheduler"),
];

/// Adds to `finding` where to look on the Machine, and a read-only command that shows it.
pub fn point_to_machine(cx: Context, machine: &Machine, finding: Finding) -> Finding {
    let Some(node) = &machine.status.node else {
        let advice = format!("Read cloud-init's log on the host of {}.", machine.name());
        return finding.with_remark(Remark::Consequence(advice)).next(describe_host(cx, machine));
    };
    if !kubelet_answers(machine) || !api_server_answers(cx) {
        let advice =
            format!("See whether the host of Node {node} runs, and read its kubelet's log.");
        return finding.with_remark(Remark::Consequence(advice)).next(describe_host(cx, machine));
    }
    if let Some(pod) = failing_static_pod(cx, machine) {
        let advice = format!("Read the log of {pod} on Node {node}.");
        let logs = cx.in_workload_cluster(&["-n", "kube-system", "logs", &format!("{pod}-{node}")]);
        return finding.with_remark(Remark::Consequence(advice)).next(logs);
    }
    let describe = cx.in_workload_cluster(&["describe", &format!("node/{node}")]);
    finding.with_remark(Remark::Consequence(format!("Look at Node {node}."))).next(describe)
}

/// Builds the command that describes the Machine's infrastructure machine.
pub fn describe_host(cx: Context, machine: &Machine) -> String {
    cx.describe(machine.spec.infrastructure_ref.as_ref().unwrap_or(&machine.reference()))
}

fn failing_static_pod(cx: Context, machine: &Machine) -> Option<&'static str> {
    if let Some(provider) = cx.cluster.control_plane().and_then(Group::provider)
        && !provider.facts().runs_etcd_in_pod
    {
        return None;
    }
    for (condition_type, pod) in STATIC_PODS {
        if let Some(condition) = machine.status.condition(condition_type)
            && !condition.is_true()
        {
            return Some(pod);
        }
    }
    None
}

fn kubelet_answers(machine: &Machine) -> bool {
    let status = &machine.status;
    let of_node =
        status.condition(conditions::NODE_READY).or(status.condition(conditions::NODE_HEALTHY));
    let Some(condition) = of_node else { return true };
    let is_node_gone =
        [reason::NODE_DELETED, reason::NODE_NOT_FOUND].contains(&condition.reason.as_str());
    (condition.is_true() || condition.is_false()) && !is_node_gone
}

/// The API server is taken to answer unless every Machine that reports on it says otherwise.
fn api_server_answers(cx: Context) -> bool {
    let Some(control_plane) = cx.cluster.control_plane() else { return true };
    let mut has_failed = false;
    for machine in &control_plane.machines {
        match machine.status.condition(conditions::API_SERVER_POD_HEALTHY) {
            Some(condition) if condition.is_true() => return true,
            Some(_) => has_failed = true,
            None => {}
        }
    }
    !has_failed
}

/// Points a blocker at the runtime extensions that serve the hook which `message` names. `blocker`
/// makes the finding from the advice.
///
/// Upstream: `CallAllExtensions` in `internal/runtime/client/client.go`. It also matches each
/// extension's `namespaceSelector`. That needs the Namespace's labels, so this names every
/// extension that has a handler.
pub fn point_to_extension(
    cx: Context,
    message: &str,
    blocker: impl Fn(&str) -> Finding,
) -> Finding {
    let mut serving: Vec<Extension> = Vec::new();
    for extension in cx.cluster.extensions() {
        if extension.hooks.iter().any(|hook| message.contains(hook.as_str())) {
            serving.push(extension);
        }
    }
    let names = words::list(serving.iter().map(|extension| &extension.name));
    let advice = match serving.len() {
        0 => "It waits for a runtime extension: find that among the ExtensionConfigs.".to_owned(),
        1 => format!("ExtensionConfig {names} serves the hook, and has to unblock it."),
        _ => format!("The ExtensionConfigs {names} serve the hook, and each has to unblock it."),
    };
    let command = if let [only] = serving.as_slice()
        && let Some((namespace, name)) = &only.service
    {
        kubectl(cx.options, ["-n", namespace, "logs", &format!("service/{name}"), "--tail=200"])
    } else {
        kubectl(cx.options, ["get", &kinds::EXTENSION_CONFIG.resource(), "-o", "yaml"])
    };
    blocker(&advice).next(command)
}

/// Names the finalizers that keep a deleted object in the API server.
pub fn finalizers_remark(object: &Reference, meta: &Meta) -> Option<Remark> {
    if meta.deleted.is_none() || meta.finalizers.is_empty() {
        return None;
    }
    let noun = words::agree(meta.finalizers.len(), "finalizer", "finalizers");
    let names = words::list(&meta.finalizers);
    Some(Remark::Consequence(format!("{object} is held by the {noun} {names}.")))
}
