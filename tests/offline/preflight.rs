//! What the preflight checks of a control plane and of a MachineSet let through, and what is to be
//! done where they fail.

use crate::blockers::surging;
use crate::health::health;
use crate::order::MARK;
use crate::support::world::*;
use serde_json::json;

const SURGE: &str = "Machine/prod-cp-surge";

fn blockers(world: &World) -> String {
    world.report().causes().join(" ")
}

fn crashing(world: World, machine: &str) -> World {
    world.condition(machine, "SchedulerPodHealthy=False/Failed", "CrashLoopBackOff", 30)
}

#[test]
fn a_scale_down_exempts_the_machine_that_it_removes() {
    let shrinking = || steady().set(KCP, "spec.replicas", 1);
    assert_eq!(blockers(&crashing(shrinking(), CP[1])), "preflight");
    assert_eq!(blockers(&crashing(shrinking(), CP[0])), "");
    assert_eq!(blockers(&crashing(shrinking(), CP[1]).annotate(CP[1], MARK, "")), "");
}

#[test]
fn the_replacement_of_a_remediated_machine_waits_for_etcds_quorum() {
    let record = json!({"machine": name(CP[0]), "timestamp": steady().ago(60)}).to_string();
    let short = steady().remove(CP[0]).set(KCP, "status.replicas", 2).set(
        CLUSTER,
        "status.controlPlane.replicas",
        2,
    );
    let short =
        short.annotate(KCP, "controlplane.cluster.x-k8s.io/remediation-in-progress", &record);
    assert_eq!(blockers(&crashing(short.clone(), CP[1])), "");
    let fragile = short.condition(
        CP[1],
        "EtcdMemberHealthy=Unknown/InspectionFailed",
        "Failed to connect to etcd",
        50,
    );
    fragile.report().assert_finds("preflight", &[name(CP[1]), "would risk etcd's quorum"]);
}

#[test]
fn a_machine_set_can_skip_a_check_for_itself_and_not_for_its_successor() {
    let short = steady().workers_at("v1.31.4").set(MD, "spec.replicas", 3);
    let skipping = short.annotate(SET, "machineset.cluster.x-k8s.io/skip-preflight-checks", "All");
    assert_eq!(blockers(&skipping), "");
    assert_eq!(
        blockers(&skipping.rolled(MD, "spec.template.spec.version", "v1.31.5")),
        "preflight"
    );
}

#[test]
fn from_1_14_an_older_kubelet_of_the_control_plane_stops_the_workers_for_good() {
    let with_kubelet =
        |version: &str| steady().set(CP[1], "status.nodeInfo.kubeletVersion", version);
    let short = |version: &str| with_kubelet(version).set(MD, "spec.replicas", 3);
    let parts = [
        "ControlPlaneIsStable cannot pass",
        "KubeadmControlPlane prod-cp",
        "Install v1.32.3 on Node prod-cp-q28xg",
    ];
    short("v1.32.1").report().assert_finds("preflight", &parts);
    assert_eq!(
        [short("v1.32.1").release("v1.13.5"), short("v1.32.4"), with_kubelet("v1.32.1")]
            .each_ref()
            .map(blockers),
        [""; 3]
    );
    assert_eq!(
        health(&with_kubelet("v1.32.1").silent(WORKER[0], 9), WORKER[0])["remediation"]["allowed"],
        false
    );
}

#[test]
fn the_first_control_plane_machine_ends_provisioning_before_it_has_a_node() {
    let world = steady().without_node(ALL_CP, 2).annotate(
        WORKER[0],
        "cluster.x-k8s.io/remediate-machine",
        "",
    );
    assert_eq!(health(&world, WORKER[0])["remediation"]["allowed"], true);
}

#[test]
fn a_control_plane_that_is_up_and_writes_no_version_never_counts_as_stable() {
    const PROVIDERS: &str = "RKE2ControlPlane/prod-cp";
    let said = "* RKE2ControlPlane steady/prod-cp is provisioning (\"ControlPlaneIsStable\" preflight check failed)";
    let waiting = |minutes: i64| {
        (steady().rke2().unset(PROVIDERS, "status.version").unset(PROVIDERS, "status.versions"))
            .set(MD, "spec.replicas", 3)
            .condition(SET, "ScalingUp=True/ScalingUp", said, minutes)
    };
    let parts = ["writes no status.version", "skip-preflight-checks=ControlPlaneIsStable"];
    waiting(60).report().assert_finds("preflight", &parts);
    assert_eq!(waiting(5).report().group(MD)["waitsFor"], "the control plane to be stable");
    assert_eq!(blockers(&waiting(5)), "");
}

#[test]
fn a_machine_that_never_joined_etcd_is_to_be_deleted_if_all_others_are_healthy() {
    let failing_for = |minutes: i64| {
        let world = surging(120)
            .set(SURGE, "status.nodeRef.name", "node-7")
            .without_condition(SURGE, "NodeHealthy");
        world.condition(
            SURGE,
            "EtcdMemberHealthy=False/NotHealthy",
            "Etcd doesn't have an etcd member",
            minutes,
        )
    };
    let parts = [
        "never joined etcd",
        "log on Node node-7",
        "delete machines.cluster.x-k8s.io prod-cp-surge",
    ];
    failing_for(115).report().assert_finds("preflight", &parts);
    failing_for(20).report().assert_finds("preflight", &["logs etcd-node-7"]);
    let beside_another = crashing(failing_for(115), CP[0]).report();
    beside_another
        .assert_finds("preflight", &["prod-cp-surge fails preflight", "logs etcd-node-7"]);
    surging(120)
        .report()
        .assert_finds("machine-not-ready", &["delete it to have another made", "cloud-init"]);
}

#[test]
fn the_deadlock_with_the_topology_is_told_also_while_a_machine_is_stuck() {
    let stuck = |topology: &str| {
        (steady().topology(topology).rolled(KCP, "spec.version", "v1.33.0").copy(
            "*/prod-cp-qcgc8",
            "qcgc8",
            "surge",
        ))
        .set(SURGE, "spec.version", "v1.33.0")
        .without_node(SURGE, 55)
    };
    let parts = [
        "in turn waits for v1.33.1",
        r#"prod-cp --type=merge -p '{"spec":{"version":"v1.33.1"}}'"#,
    ];
    stuck("v1.33.1").report().assert_finds("preflight", &parts);
    let further = stuck("v1.34.0").release("v1.11.11").report();
    further.assert_finds("preflight", &["back to v1.33.0", "patch clusters"]);
    assert!(!stuck("v1.33.0").text("rollout").contains("neither moves"));
}
