//! What holds the planner up. Nothing in it times out. Upstream: `Process` and `reconcile` in
//! `planner.go`.

use jiff::Timestamp;

use super::planner::{Planner, awaited_condition};
use crate::analysis::{Code, Finding};
use crate::model::{Condition, Group, Machine};
use crate::rules::commands;
use crate::rules::context::Context;
use crate::rules::controllers::interface::Pass;
use crate::schema::conditions;
use crate::schema::providers::rancher::{KEY_ROTATION_PHASE, PLAN_APPLIED};
use crate::tree::json;

/// Rancher pauses the Cluster for some of its own work. Upstream: `pauseCAPICluster`.
pub fn own_pause(planner: &Planner, group: &Group) -> Option<Finding> {
    let Pass { cx, group: control_plane, .. } = planner.control_plane;
    if !cx.cluster.is_paused() {
        return None;
    }
    let work = work_under_pause(planner)?;
    let message = format!(
        "Rancher has paused the Cluster while it {work}. Do not unpause it: Rancher does so when \
         that is over."
    );
    let object = &control_plane.reference;
    let finding = Finding::of_group(Code::Paused, group, message).about(object).keyed(work);
    Some(finding.next(cx.describe(object)))
}

fn work_under_pause(planner: &Planner) -> Option<&'static str> {
    let Planner { spec, status, .. } = planner;
    let restore_phase = json::text(status, "etcdSnapshotRestorePhase");
    if matches!(restore_phase, Some("Restore" | "PostRestorePodCleanup")) {
        return Some("restores an etcd snapshot");
    }
    let rotated = status["certificateRotationGeneration"].as_i64().unwrap_or(0);
    if let Some(requested) = spec["rotateCertificates"]["generation"].as_i64()
        && requested != rotated
    {
        return Some("rotates the certificates");
    }
    match json::text(status, KEY_ROTATION_PHASE) {
        // A support bundle spells an empty text as `null`.
        None | Some("" | "null" | "Done" | "Failed") => None,
        Some(_) => Some("rotates the encryption keys"),
    }
}

pub fn blocker(planner: &Planner, group: &Group) -> Option<Finding> {
    let Pass { cx, group: control_plane, .. } = planner.control_plane;
    if planner.has_finished() {
        return None;
    }
    for machine in &group.machines {
        if let Some(finding) = stuck_machine(cx, group, machine) {
            return Some(finding.observed());
        }
    }
    if group.reference != control_plane.reference {
        return None;
    }
    stuck_control_plane(planner).map(Finding::observed)
}

fn stuck_machine(cx: Context, group: &Group, machine: &Machine) -> Option<Finding> {
    if machine.is_deleting() {
        return None;
    }
    let condition = failed_plan(machine).or(awaited_condition(machine))?;
    let name = format!("{}{}", machine.name(), machine.node_in_brackets());
    let text = condition.text();
    let (code, problem) = if condition.name == PLAN_APPLIED {
        (Code::ProviderFailed, format!("Rancher's plan has failed on {name}: {text}."))
    } else if cx.is_overdue(condition.since) {
        let lasting = cx.lasting(condition.since);
        let advice = advice(condition);
        (Code::Stalled, format!("Rancher has waited{lasting} for {name}: {text}.{advice}"))
    } else {
        return None;
    };
    let message = format!("{problem} The Machines after it wait too, with no timeout.");
    let finding =
        Finding::of_machine(code, group, machine, message).with_values(&condition.message);
    Some(finding.quoting(&text).since(condition.since).next(cx.describe(&machine.reference())))
}

/// Upstream: `reconcileMachinePlanAppliedCondition` in `pkg/controllers/capr/plansecret`.
fn failed_plan(machine: &Machine) -> Option<&Condition> {
    machine.status.condition(PLAN_APPLIED).filter(|condition| condition.is_false())
}

/// The planner gives its cause only in the condition's message.
fn advice(wait: &Condition) -> &'static str {
    const ADVICE: [(&str, &str); 5] = [
        ("probes", " Look at those components on the node."),
        ("drain", " Look at disruption budgets, and at the hooks in the drain options."),
        ("kubelet", " Read the log of the Kubernetes service on the node."),
        ("cluster agent", " Look at cattle-cluster-agent in the workload cluster."),
        ("plan", " Read the log of rancher-system-agent on the node."),
    ];
    for (keyword, advice) in ADVICE {
        if wait.message.contains(keyword) {
            return advice;
        }
    }
    ""
}

/// Describes an error of the planner, or a long wait for something other than a Machine.
fn stuck_control_plane(planner: &Planner) -> Option<Finding> {
    let Pass { cx, group, .. } = planner.control_plane;
    let ready = planner.not_ready()?;
    let object = &group.reference;
    let since = ready.since.or(ready_updated_at(planner));
    let finding = if ready.is_false() {
        let message = format!("Rancher has failed on {object}: {}.", ready.text());
        Finding::of_group(Code::ProviderFailed, group, message)
    } else {
        let awaits_machine =
            cx.cluster.machines().any(|machine| awaited_condition(machine).is_some());
        if awaits_machine || !cx.is_overdue(since) {
            return None;
        }
        let lasting = cx.lasting(since);
        let message =
            format!("Rancher has made no progress on {object}{lasting}: {}.", ready.text());
        Finding::of_group(Code::Stalled, group, message)
    };
    let log = ["-n", "cattle-system", "logs", "-l", "app=rancher", "--tail=200"];
    let finding = finding.with_values(&ready.message).quoting(&ready.text()).since(since);
    Some(finding.next(commands::kubectl(cx.options, log)))
}

/// The control plane's conditions have `lastUpdateTime` instead of `lastTransitionTime`.
fn ready_updated_at(planner: &Planner) -> Option<Timestamp> {
    let all = json::items(&planner.status, "conditions");
    let ready = all.iter().find(|condition| condition["type"] == conditions::READY)?;
    json::text(ready, "lastUpdateTime")?.parse().ok()
}
