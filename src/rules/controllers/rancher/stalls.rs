//! What holds the planner up. Nothing in it times out. Upstream: `Process` and `reconcile` in
//! `planner.go`.

use jiff::Timestamp;

use super::planner::{Planner, awaited};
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
    let says = format!(
        "Rancher has paused the Cluster while it {work}. Do not unpause it: Rancher does so when \
         that is over."
    );
    let object = &control_plane.reference;
    let finding = Finding::of_group(Code::Paused, group, says).about(object).keyed(work);
    Some(finding.next(cx.describe(object)))
}

fn work_under_pause(Planner { spec, status, .. }: &Planner) -> Option<&'static str> {
    // A support bundle spells an empty text as `null`.
    let phase = |field: &str| json::text(status, field).filter(|it| !["", "null"].contains(it));
    if matches!(phase("etcdSnapshotRestorePhase"), Some("Restore" | "PostRestorePodCleanup")) {
        return Some("restores an etcd snapshot");
    }
    let asked = spec["rotateCertificates"]["generation"].as_i64();
    let done = status["certificateRotationGeneration"].as_i64().unwrap_or(0);
    if asked.is_some_and(|asked| asked != done) {
        return Some("rotates the certificates");
    }
    if phase(KEY_ROTATION_PHASE).is_some_and(|it| !["Done", "Failed"].contains(&it)) {
        return Some("rotates the encryption keys");
    }
    None
}

pub fn blocker(planner: &Planner, group: &Group) -> Option<Finding> {
    let Pass { cx, group: control_plane, .. } = planner.control_plane;
    if planner.has_finished() {
        return None;
    }
    let mut finding = group.machines.iter().find_map(|machine| of_machine(cx, group, machine));
    if finding.is_none() && group.reference == control_plane.reference {
        finding = of_control_plane(planner);
    }
    finding.map(Finding::observed)
}

fn of_machine(cx: Context, group: &Group, machine: &Machine) -> Option<Finding> {
    if machine.is_deleting() {
        return None;
    }
    let name = format!("{}{}", machine.name(), machine.node_in_brackets());
    let (code, condition, says) = if let Some(failure) = failed_plan(machine) {
        let says = format!("Rancher's plan has failed on {name}: {}.", failure.text());
        (Code::ProviderFailed, failure, says)
    } else {
        let wait = awaited(machine).filter(|wait| cx.is_overdue(wait.since))?;
        let says = format!(
            "Rancher has waited{} for {name}: {}.{}",
            cx.lasting(wait.since),
            wait.text(),
            advice(wait)
        );
        (Code::Stalled, wait, says)
    };
    let says = format!("{says} The Machines after it wait for as long as it takes.");
    let finding = Finding::of_machine(code, group, machine, says).showing(&condition.message);
    let finding = finding.quoting(&condition.text()).since(condition.since);
    Some(finding.next(cx.describe(&machine.reference())))
}

/// Upstream: `reconcileMachinePlanAppliedCondition` in `pkg/controllers/capr/plansecret`.
fn failed_plan(machine: &Machine) -> Option<&Condition> {
    machine.status.condition(PLAN_APPLIED).filter(|condition| condition.is_false())
}

/// The planner gives its cause only in words.
fn advice(wait: &Condition) -> &'static str {
    const ADVICE: [(&str, &str); 5] = [
        ("probes", " Look at those components on the node."),
        ("drain", " Look at disruption budgets, and at the hooks in the drain options."),
        ("kubelet", " Read the log of the Kubernetes service on the node."),
        ("cluster agent", " Look at cattle-cluster-agent in the workload cluster."),
        ("plan", " Read the log of rancher-system-agent on the node."),
    ];
    ADVICE.iter().find(|(word, _)| wait.message.contains(word)).map_or("", |(_, advice)| advice)
}

/// An error of the planner, or a gate that it does not pass and that is no Machine's.
fn of_control_plane(planner: &Planner) -> Option<Finding> {
    let Pass { cx, group, .. } = planner.control_plane;
    let ready = planner.ready().filter(|ready| !ready.is_true())?;
    let (object, since) = (&group.reference, ready.since.or(ready_updated_at(planner)));
    let finding = if ready.is_false() {
        let says = format!("Rancher has failed on {object}: {}.", ready.text());
        Finding::of_group(Code::ProviderFailed, group, says)
    } else {
        let awaits_machine = cx.cluster.machines().any(|machine| awaited(machine).is_some());
        if awaits_machine || !cx.is_overdue(since) {
            return None;
        }
        let lasting = cx.lasting(since);
        let says = format!("Rancher has made no progress on {object}{lasting}: {}.", ready.text());
        Finding::of_group(Code::Stalled, group, says)
    };
    let log = ["-n", "cattle-system", "logs", "-l", "app=rancher", "--tail=200"];
    let finding = finding.showing(&ready.message).quoting(&ready.text()).since(since);
    Some(finding.next(commands::kubectl(cx.options, log)))
}

/// The control plane's conditions have this time instead of the usual one.
fn ready_updated_at(planner: &Planner) -> Option<Timestamp> {
    let all = json::items(&planner.status, "conditions");
    let ready = all.iter().find(|condition| condition["type"] == conditions::READY)?;
    json::text(ready, "lastUpdateTime")?.parse().ok()
}
