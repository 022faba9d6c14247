//! What MachineHealthChecks decide, and what their owners then do.

use crate::support::run::{assert_says, text};
use crate::support::world::*;
use serde_json::{Value, json};

pub fn health(world: &World, machine: &str) -> Value {
    world.ask("remediation").machine(machine)["health"].clone()
}

#[test]
fn a_machine_is_healthy_where_it_is_covered_and_else_unchecked() {
    assert_eq!(
        health(&steady(), WORKER[0]),
        json!({"state": "healthy", "checks": ["prod-health"]})
    );
    assert_eq!(health(&steady(), CP[0]), json!({"state": "unchecked"}));
    assert_eq!(
        health(&steady().annotate(WORKER[0], "cluster.x-k8s.io/skip-remediation", ""), WORKER[0])["state"],
        "unchecked"
    );
    assert_eq!(health(&steady().remove(CHECK), WORKER[0])["state"], "unknown");
}

#[test]
fn a_bad_condition_is_failing_until_its_timeout() {
    for lowered in [|world: World| world, World::v1beta1] {
        let failing = lowered(steady().silent(WORKER[0], 4));
        assert_eq!(
            (
                text(&health(&failing, WORKER[0])["state"]),
                text(&health(&failing, WORKER[0])["deadline"])
            ),
            ("failing", &*failing.ago(-1))
        );
        assert_eq!(health(&failing.later(2), WORKER[0])["state"], "unhealthy");
    }
    let unlisted = steady().condition(
        WORKER[0],
        "NodeReady=False/NodeNotReady",
        "* Node.Ready: container runtime is down",
        60,
    );
    assert_eq!(health(&unlisted, WORKER[0])["state"], "healthy");
}

#[test]
fn the_startup_clock_runs_from_the_latest_event() {
    let world = steady().without_node(WORKER[0], 30);
    assert_eq!(health(&world, WORKER[0])["state"], "unhealthy");
    let late = world.clone().condition(CLUSTER, "ControlPlaneInitialized=True/Initialized", "", 3);
    assert_eq!(
        (text(&health(&late, WORKER[0])["state"]), text(&health(&late, WORKER[0])["deadline"])),
        ("starting", &*late.ago(-7))
    );
    assert_says(
        &late.text("remediation"),
        &["when the control plane was initialised", &late.ago(-7)],
    );
    let early = world.condition(
        CLUSTER,
        "ControlPlaneInitialized=False/NotInitialized",
        "Control plane not yet initialized",
        30,
    );
    assert_eq!(health(&early, WORKER[0])["state"], "not-started");
    assert_says(&early.text("remediation"), &["not started", "waits for the control plane"]);
}

#[test]
fn the_short_circuit_shows_its_arithmetic() {
    let limited = |limit: &str| {
        steady().checking_control_plane().silent(CP[0], 9).set(
            CHECK,
            "spec.remediation.triggerIf.unhealthyLessThanOrEqualTo",
            limit,
        )
    };
    limited("20%")
        .report()
        .assert_finds("remediation-short-circuit", &["20% of 3 rounds down to 0"]);
    assert_eq!(health(&limited("20%"), CP[0])["remediation"]["allowed"], false);
    assert_eq!(
        (
            health(&limited("34%"), CP[0])["remediation"]["allowed"].clone(),
            limited("34%").report().causes().len()
        ),
        (json!(true), 0)
    );
    let ranged = limited("100%").set(CHECK, "spec.remediation.triggerIf.unhealthyInRange", "[2-3]");
    assert_eq!(ranged.report().causes(), ["remediation-short-circuit"]);
}

#[test]
fn a_control_plane_keeps_etcds_quorum_and_its_retry_limit() {
    let sick = steady().checking_control_plane().silent(CP[0], 9);
    let fragile = sick.clone().condition(
        CP[1],
        "EtcdMemberHealthy=False/NotHealthy",
        "Etcd member reports alarms: NOSPACE",
        9,
    );
    fragile.report().assert_finds("remediation-blocked", &["quorum"]);
    let record =
        json!({"machine": "prod-cp-gone1", "timestamp": sick.ago(20), "retryCount": 2}).to_string();
    let retried = sick.annotate(CP[0], "controlplane.cluster.x-k8s.io/remediation-for", &record);
    retried
        .clone()
        .set(KCP, "spec.remediation.maxRetry", 2)
        .report()
        .assert_finds("remediation-blocked", &["maxRetry is 2"]);
    assert_eq!(retried.set(KCP, "spec.remediation.maxRetry", 3).report().causes(), [""; 0]);
}

#[test]
fn an_old_remediation_blocks_only_once_another_machine_fails() {
    let record = json!({"machine": "prod-cp-gone1", "timestamp": steady().ago(600)}).to_string();
    let world = steady().checking_control_plane().annotate(
        KCP,
        "controlplane.cluster.x-k8s.io/remediation-in-progress",
        &record,
    );
    assert_eq!(world.report().causes(), [""; 0]);
    world
        .silent(CP[0], 9)
        .report()
        .assert_finds("remediation-in-progress", &["prod-cp-gone1", "10 hours"]);
}

#[test]
fn a_machine_set_remediates_up_to_max_in_flight() {
    let world = steady().silent(ALL_WORKERS, 9);
    let allowed = |world: &World| {
        WORKER
            .iter()
            .filter(|machine| health(world, machine)["remediation"]["allowed"] == true)
            .count()
    };
    assert_eq!(
        [allowed(&world), allowed(&world.set(MD, "spec.remediation.maxInFlight", 1))],
        [2, 1]
    );
}

#[test]
fn rollout_tells_a_health_check_from_a_rollout() {
    let world = steady().flag_changed().silent(WORKER[0], 9);
    let report = world.ask("rollout");
    assert_eq!(
        [CP[0], WORKER[0], WORKER[1]].map(|machine| text(&report.machine(machine)["replacedBy"])),
        ["rollout", "health-check", ""]
    );
    assert_says(&world.text("rollout"), &["health check", "Ready has been Unknown for 9 minutes"]);
}

#[test]
fn an_annotation_asks_for_remediation_whatever_the_conditions() {
    let marked =
        health(&steady().annotate(WORKER[0], "cluster.x-k8s.io/remediate-machine", ""), WORKER[0]);
    assert_eq!(
        (text(&marked["state"]), &marked["remediation"]["allowed"]),
        ("unhealthy", &json!(true))
    );
    assert_eq!(
        health(&steady().annotate(CP[0], "cluster.x-k8s.io/remediate-machine", ""), CP[0])["state"],
        "unchecked"
    );
}

#[test]
fn a_retry_waits_for_its_period() {
    let sick = steady().checking_control_plane().silent(CP[0], 9);
    let record = json!({"machine": "prod-cp-gone1", "timestamp": sick.ago(20)}).to_string();
    let sick = sick.annotate(CP[0], "controlplane.cluster.x-k8s.io/remediation-for", &record);
    let remedy = |seconds: u32| {
        health(&sick.clone().set(KCP, "spec.remediation.retryPeriodSeconds", seconds), CP[0])["remediation"].clone()
    };
    assert_eq!([&remedy(1201)["allowed"], &remedy(1199)["allowed"]], [false, true]);
    assert_says(
        text(&remedy(1201)["message"]),
        &["prod-cp-gone1 20 minutes ago", "1201 seconds apart"],
    );
}

#[test]
fn external_remediation_keeps_the_owner_out() {
    let template = json!({"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "Metal3RemediationTemplate", "name": "reboot"});
    let world = steady().silent(WORKER[0], 9).set(CHECK, "spec.remediation.templateRef", template);
    assert_eq!(health(&world, WORKER[0])["remediation"]["allowed"], false);
    assert_says(&world.text("remediation"), &["left to Metal3RemediationTemplate reboot"]);
    assert!(world.report().machine(WORKER[0])["replacedBy"].is_null());
}

#[test]
fn while_the_infrastructure_is_not_ready_every_machine_with_a_node_counts_as_healthy() {
    let limited = steady().set(CHECK, "spec.remediation.triggerIf.unhealthyLessThanOrEqualTo", 1);
    let world =
        limited.silent(WORKER[0], 9).annotate(WORKER[1], "cluster.x-k8s.io/remediate-machine", "");
    assert_eq!(world.report().causes(), ["remediation-short-circuit"]);
    let unready = world.condition(CLUSTER, "InfrastructureReady=False/NotReady", "", 5);
    assert_eq!(unready.report().0["clusters"][0]["healthChecks"][0]["notHealthy"], 1);
    assert_eq!(health(&unready, WORKER[1])["remediation"]["allowed"], true);
}

/// What a check that found the Machine unhealthy leaves on it.
fn marked(world: World, machine: &str, finding: &str) -> World {
    let said = format!("Health check failed:\n  * {finding}");
    (world.condition(machine, "HealthCheckSucceeded=False/UnhealthyNode", &said, 10)).condition(
        machine,
        "OwnerRemediated=False/WaitingForRemediation",
        "Waiting for remediation",
        10,
    )
}

#[test]
fn a_check_takes_from_the_machines_verdict_only_what_its_own_rules_give() {
    let finding = "Condition KernelDeadlock on Node is reporting status True with reason Hung for more than 5m0s";
    let state = |name: &str, seconds: u32| {
        let rules = json!([{"type": name, "status": "True", "timeoutSeconds": seconds}]);
        let world = marked(steady(), WORKER[0], finding).set(
            CHECK,
            "spec.checks.unhealthyNodeConditions",
            rules,
        );
        health(&world, WORKER[0])["state"].clone()
    };
    assert_eq!([state("KernelDeadlock", 300), state("KernelDeadlock", 840)], ["unhealthy"; 2]);
    assert_eq!([state("KernelDeadlock", 3600), state("DiskPressure", 300)], ["healthy"; 2]);
}

#[test]
fn a_machine_whose_node_has_recovered_loses_its_mark_unless_the_check_is_paused() {
    let finding =
        "Condition Ready on Node is reporting status Unknown with reason  for more than 5m0s";
    let recovered = marked(steady(), WORKER[0], finding);
    assert_eq!(
        health(&recovered, WORKER[0]),
        json!({"state": "healthy", "checks": ["prod-health"]})
    );
    let paused = recovered.annotate(CHECK, "cluster.x-k8s.io/paused", "");
    assert_eq!(health(&paused, WORKER[0])["remediation"]["allowed"], true);
}

#[test]
fn a_paused_owner_remediates_nothing() {
    let sick =
        steady().set(CHECK, "spec.selector", json!({})).silent(CP[0], 9).silent(WORKER[0], 9);
    let allowed = |paused: &str| {
        let world = sick.clone().annotate(paused, "cluster.x-k8s.io/paused", "");
        [CP[0], WORKER[0]].map(|machine| health(&world, machine)["remediation"]["allowed"] == true)
    };
    assert_eq!(
        [allowed(KCP), allowed(SET), allowed(MD)],
        [[false, true], [true, false], [true, true]]
    );
    let earlier = marked(sick, WORKER[0], "Node prod-md-4l62l-rqpsz has been deleted").set(
        CLUSTER,
        "spec.paused",
        true,
    );
    assert_says(
        text(&health(&earlier, WORKER[0])["remediation"]["message"]),
        &["Cluster prod is paused"],
    );
}

#[test]
fn only_a_deletion_for_remediation_uses_a_slot_of_max_in_flight() {
    let allowed = |reason: &str| {
        let world = (steady().silent(ALL_WORKERS, 9).set(MD, "spec.remediation.maxInFlight", 1))
            .deleting(WORKER[1], "DrainingNode", "Drain not completed yet", 1)
            .condition(WORKER[1], &format!("OwnerRemediated=False/{reason}"), "", 1);
        health(&world, WORKER[0])["remediation"]["allowed"].clone()
    };
    assert_eq!([allowed("MachineDeleting"), allowed("WaitingForRemediation")], [false, true]);
}

/// Whether the Machine is remediated under each of two releases.
fn allowed_under(world: &World, machine: &str, releases: [&str; 2]) -> [bool; 2] {
    releases.map(|release| {
        health(&world.clone().release(release), machine)["remediation"]["allowed"] == true
    })
}

#[test]
fn until_1_13_a_remediation_needs_a_machine_that_passes_its_check_to_lead_etcd() {
    let one = steady().checking_control_plane().silent(CP[0], 9);
    assert_eq!(allowed_under(&one, CP[0], ["v1.13.5", "v1.14.0"]), [true, true]);
    let all = one.silent(ALL_CP, 9);
    assert_eq!(allowed_under(&all, CP[0], ["v1.13.5", "v1.14.0"]), [false, true]);
    all.release("v1.13.5")
        .report()
        .assert_finds("remediation-blocked", &["none can become etcd's leader"]);
}

#[test]
fn from_1_13_external_etcd_defers_every_remediation() {
    let external = json!({"endpoints": ["https://127.0.0.1:2379"]});
    let world = (steady().checking_control_plane().silent(CP[0], 9))
        .set(KCP, "spec.kubeadmConfigSpec.clusterConfiguration.etcd.external", external.clone())
        .set("KubeadmConfig/prod-cp-*", "spec.clusterConfiguration.etcd.external", external);
    assert_eq!(allowed_under(&world, CP[0], ["v1.12.11", "v1.13.0"]), [true, false]);
    world.report().assert_finds("remediation-blocked", &["external etcd"]);
}

#[test]
fn from_1_13_a_machine_that_never_got_a_node_is_removed_without_regard_to_quorum() {
    let world = steady().checking_control_plane().without_node(CP[2], 30);
    let world = world.condition(
        CP[1],
        "EtcdMemberHealthy=False/NotHealthy",
        "Etcd member reports alarms: NOSPACE",
        9,
    );
    assert_eq!(allowed_under(&world, CP[2], ["v1.12.11", "v1.13.0"]), [false, true]);
}

#[test]
fn a_machine_newer_than_the_annotation_ends_a_remediation() {
    let record = json!({"machine": "prod-cp-gone1", "timestamp": steady().ago(12)}).to_string();
    let world = steady().checking_control_plane().silent(CP[0], 9);
    let world =
        world.annotate(KCP, "controlplane.cluster.x-k8s.io/remediation-in-progress", &record);
    assert_eq!(health(&world, CP[0])["remediation"]["allowed"], false);
    let replaced = world.set_time(CP[2], "metadata.creationTimestamp", 11);
    assert_eq!(health(&replaced, CP[0])["remediation"]["allowed"], true);
    assert_eq!(replaced.report().causes(), [""; 0]);
}

#[test]
fn a_held_remediation_leads_to_what_must_be_repaired_first() {
    let sick = steady().checking_control_plane().silent(CP[0], 9);
    let fragile = sick.condition(
        CP[1],
        "EtcdMemberHealthy=False/NotHealthy",
        "Etcd member reports alarms: NOSPACE",
        9,
    );
    let parts = [
        "Delete no Machine, and repair prod-cp-q28xg first",
        "-n kube-system logs etcd-prod-cp-q28xg",
    ];
    fragile.report().assert_finds("remediation-blocked", &parts);
    let unreachable = fragile.silent(CP[1], 2);
    unreachable.report().assert_finds(
        "remediation-blocked",
        &["host of Node prod-cp-q28xg", "describe devmachines"],
    );
}

#[test]
fn a_short_circuit_suggests_a_higher_limit_only_for_a_single_machine() {
    let limited =
        || steady().set(CHECK, "spec.remediation.triggerIf.unhealthyLessThanOrEqualTo", 0);
    limited()
        .silent(WORKER[0], 9)
        .report()
        .assert_finds("remediation-short-circuit", &["edit machinehealthchecks"]);
    let parts = ["common cause", "Node prod-md-4l62l-rqpsz", "describe devmachines"];
    limited().silent(ALL_WORKERS, 9).report().assert_finds("remediation-short-circuit", &parts);
}
