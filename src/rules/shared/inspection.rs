//! Where to look for the cause when a Machine's own conditions have been quoted: its host, its Node
//! or a Pod's log.

use crate::analysis::{Finding, Remark};
use crate::model::{Group, Machine};
use crate::rules::context::Context;
use crate::schema::conditions::{self, reason};

/// The static Pods of a control plane Machine, each named after its Node, by the conditions that
/// tell of them.
const PODS: [(&str, &str); 5] = [
    (conditions::ETCD_POD_HEALTHY, "etcd"),
    (conditions::ETCD_MEMBER_HEALTHY, "etcd"),
    (conditions::API_SERVER_POD_HEALTHY, "kube-apiserver"),
    (conditions::CONTROLLER_MANAGER_POD_HEALTHY, "kube-controller-manager"),
    (conditions::SCHEDULER_POD_HEALTHY, "kube-scheduler"),
];

/// Adds to `finding` where to look, and the command that leads there. The command only reads.
pub fn look_into(cx: Context, machine: &Machine, finding: Finding) -> Finding {
    let (advice, command) = place(cx, machine);
    finding.remarking(Remark::Consequence(advice)).next(command)
}

fn place(cx: Context, machine: &Machine) -> (String, String) {
    let host =
        || cx.describe(machine.spec.infrastructure_ref.as_ref().unwrap_or(&machine.reference()));
    let Some(node) = &machine.status.node else {
        return (format!("Read cloud-init's log on the host of {}.", machine.name()), host());
    };
    if !kubelet_answers(machine) || !api_server_answers(cx) {
        return (
            format!("See whether the host of Node {node} runs, and read its kubelet's log."),
            host(),
        );
    }
    let provider = cx.cluster.control_plane().and_then(Group::provider);
    let has_pods = provider.is_none_or(|provider| provider.facts().runs_etcd_in_pod);
    match PODS.iter().find(|(name, _)| {
        has_pods && machine.status.condition(name).is_some_and(|it| !it.is_true())
    }) {
        Some((_, pod)) => (
            format!("Read the log of {pod} on Node {node}."),
            cx.in_workload_cluster(&["-n", "kube-system", "logs", &format!("{pod}-{node}")]),
        ),
        None => (
            format!("Look at Node {node}."),
            cx.in_workload_cluster(&["describe", &format!("node/{node}")]),
        ),
    }
}

fn kubelet_answers(machine: &Machine) -> bool {
    let node = machine
        .status
        .condition(conditions::NODE_READY)
        .or(machine.status.condition(conditions::NODE_HEALTHY));
    node.is_none_or(|it| {
        (it.is_true() || it.is_false())
            && ![reason::NODE_DELETED, reason::NODE_NOT_FOUND].contains(&it.reason.as_str())
    })
}

/// Where no Machine tells of one, it is taken to.
fn api_server_answers(cx: Context) -> bool {
    let machines = cx.cluster.control_plane().into_iter().flat_map(|group| &group.machines);
    let mut servers = machines
        .filter_map(|it| it.status.condition(conditions::API_SERVER_POD_HEALTHY))
        .peekable();
    servers.peek().is_none() || servers.any(|server| server.is_true())
}
