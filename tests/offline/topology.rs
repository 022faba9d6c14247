//! Who has a ClusterClass topology's version, who waits, and for what.

use crate::support::run::{assert_says, text};
use crate::support::world::*;
use serde_json::json;

const ENTRY: &str = "spec.topology.workers.machineDeployments";
const SECOND: &str = "MachineDeployment/prod-gpu";

/// The control plane is done, and two worker groups are not.
fn workers_due() -> World {
    (steady().topology("v1.33.1").control_plane_at("v1.33.1").copy(
        "*/prod-md*",
        "prod-md",
        "prod-gpu",
    ))
    .label(SECOND, "topology.cluster.x-k8s.io/deployment-name", "gpu")
    .set(CLUSTER, &format!("{ENTRY}.+"), json!({"class": "general", "name": "gpu"}))
}

#[track_caller]
fn assert_waits(world: &World, group: &str, what: &str, blockers: &[&str]) {
    let report = world.report();
    assert_says(text(&report.group(group)["waitsFor"]), &[what]);
    assert_eq!(report.causes(), blockers);
}

#[test]
fn a_settled_topology_waits_for_nothing() {
    let report = steady().topology("v1.32.3").report();
    assert_eq!(report.verdicts(), ["up-to-date"]);
    assert!(report.groups().all(|group| group["waitsFor"].is_null()));
}

#[test]
fn workers_are_outdated_while_they_wait_for_the_control_plane() {
    let world = steady().topology("v1.33.1").rolled(KCP, "spec.version", "v1.33.1");
    assert_waits(&world, MD, "the control plane", &[]);
    assert_eq!(world.report().verdicts(), ["outdated: version"]);
    assert_says(
        text(&world.report().machine(WORKER[0])["reasons"][0]["message"]),
        &["waits for the control plane"],
    );
}

#[test]
fn a_group_awaits_its_turn_under_the_concurrency_limit() {
    let world = workers_due().rolled(MD, "spec.template.spec.version", "v1.33.1");
    assert_waits(
        &world,
        SECOND,
        "MachineDeployment prod-md, since the upgrade concurrency is 1",
        &[],
    );
    assert_waits(
        &world.annotate(CLUSTER, "topology.cluster.x-k8s.io/upgrade-concurrency", "2"),
        SECOND,
        "to pass it on",
        &[],
    );
}

#[test]
fn deferring_holds_one_group_and_holding_the_sequence_all_that_follow() {
    let marked = |key: &str| {
        workers_due().set(
            CLUSTER,
            &format!("{ENTRY}.0.metadata.annotations"),
            json!({format!("topology.cluster.x-k8s.io/{key}"): ""}),
        )
    };
    assert_waits(&marked("defer-upgrade"), MD, "defer-upgrade", &["upgrade-deferred"]);
    assert_waits(
        &marked("hold-upgrade-sequence"),
        SECOND,
        "hold-upgrade-sequence",
        &["upgrade-deferred"; 2],
    );
}

#[test]
fn a_lifecycle_hook_or_a_failure_blocks_the_control_plane() {
    let due = || steady().topology("v1.33.1");
    assert_waits(&due(), KCP, "to pass it on", &[]);
    assert_waits(
        &due().annotate(CLUSTER, "before-upgrade.hook.cluster.cluster.x-k8s.io/backup", ""),
        KCP,
        "backup",
        &["lifecycle-hook"],
    );
    let said = "Cluster is upgrading to v1.33.1\n  * Following hooks are blocking upgrade: BeforeClusterUpgrade: not in the window";
    assert_waits(
        &due().condition(CLUSTER, "TopologyReconciled=False/ClusterUpgrading", said, 30),
        KCP,
        "not in the window",
        &["lifecycle-hook"],
    );
    let failed = due().condition(
        CLUSTER,
        "TopologyReconciled=False/ReconcileFailed",
        "error computing the desired state",
        1,
    );
    assert_waits(&failed, KCP, "reconcile again", &["topology-failed"]);
}

#[test]
fn a_chained_upgrade_names_its_step() {
    let world = steady().topology("v1.35.0").rolled(KCP, "spec.version", "v1.33.1");
    assert_waits(&world, KCP, "step v1.33.1 of a chained upgrade", &[]);
    assert_waits(&world, MD, "at step v1.33.1", &[]);
}

#[test]
fn the_control_plane_rolls_at_a_step_of_a_chain_although_the_topology_is_further() {
    let sick = steady().topology("v1.33.1").checking_control_plane().silent(CP[0], 9);
    let is_remediated =
        |world: &World| crate::health::health(world, CP[0])["remediation"]["allowed"].clone();
    let at_step = sick.clone().annotate(
        CLUSTER,
        "topology.internal.cluster.x-k8s.io/upgrade-step",
        "v1.32.3",
    );
    assert_eq!([is_remediated(&sick), is_remediated(&at_step)], [false, true]);
    assert_says(text(&at_step.report().group(MD)["waitsFor"]), &["at step v1.32.3"]);
}

#[test]
fn pools_take_their_own_turns_and_can_be_deferred() {
    let world = (workers_due().with(crate::workers::pool()))
        .label("MachinePool/spot", "topology.cluster.x-k8s.io/pool-name", "spot")
        .set(
            CLUSTER,
            "spec.topology.workers.machinePools",
            json!([{"class": "general", "name": "spot"}]),
        )
        .rolled(MD, "spec.template.spec.version", "v1.33.1");
    assert_says(text(&world.report().group("spot")["waitsFor"]), &["to pass it on"]);
    let deferral = json!({"topology.cluster.x-k8s.io/defer-upgrade": ""});
    let deferred =
        world.set(CLUSTER, "spec.topology.workers.machinePools.0.metadata.annotations", deferral);
    deferred.report().assert_finds(
        "upgrade-deferred",
        &["MachinePool spot", "/spec/topology/workers/machinePools/0"],
    );
}

#[test]
fn from_1_14_a_kubelet_that_differs_from_its_spec_holds_the_topology_for_good() {
    let odd =
        |world: World, machine| world.set(machine, "status.nodeInfo.kubeletVersion", "v1.32.1");
    let due = odd(steady().topology("v1.33.1"), WORKER[0]);
    assert_waits(&due, KCP, "MachineDeployment prod-md to be upgraded first", &["endless-upgrade"]);
    let parts = [
        "MachineDeployment prod-md counts as upgrading",
        "Install v1.32.3 on Node prod-md-4l62l-rqpsz",
    ];
    due.report().assert_finds("endless-upgrade", &parts);
    assert_waits(&due.release("v1.13.5"), KCP, "to pass it on", &[]);
    assert_eq!(odd(steady().topology("v1.32.3"), WORKER[0]).report().causes(), [""; 0]);
    assert_waits(
        &odd(steady().topology("v1.33.1"), CP[0]),
        KCP,
        "the earlier upgrade",
        &["endless-upgrade"],
    );
    assert_waits(&odd(workers_due(), CP[0]), MD, "the control plane", &["endless-upgrade"; 2]);
}

#[test]
fn an_endless_upgrade_holds_other_workers_only_if_it_fills_the_concurrency_limit() {
    let world = workers_due().workers_at("v1.33.1").set(
        WORKER[0],
        "status.nodeInfo.kubeletVersion",
        "v1.33.0",
    );
    assert_waits(&world, SECOND, "MachineDeployment prod-md", &["endless-upgrade"]);
    let wider = world.annotate(CLUSTER, "topology.cluster.x-k8s.io/upgrade-concurrency", "2");
    assert_waits(&wider, SECOND, "to pass it on", &[]);
}

#[test]
fn a_topology_that_keeps_failing_blocks_although_its_version_is_unchanged() {
    let failing = |version: &str, minutes| {
        steady().topology(version).condition(
            CLUSTER,
            "TopologyReconciled=False/ReconcileFailed",
            "spec is immutable",
            minutes,
        )
    };
    failing("v1.32.3", 60)
        .report()
        .assert_finds("topology-failed", &["spec is immutable", "describe clusterclasses"]);
    assert_eq!(failing("v1.32.3", 2).report().causes(), [""; 0]);
    assert_eq!(failing("v1.33.1", 60).report().causes(), ["topology-failed"]);
}
