//! No failing condition is hidden, and none is told twice.

use crate::support::providers::{PLANE, hosted};
use crate::support::run::text;
use crate::support::world::*;
use serde_json::json;

const NONE: [&str; 0] = [];
const INFRASTRUCTURE: &str = "DevCluster/prod";
const INSTANCE: &str = "DevMachine/prod-md-4l62l-rqpsz";
const CONFIG: &str = "KubeadmConfig/prod-md-4l62l-rqpsz";

/// The messages of the findings that are more than `info`.
fn warnings(world: &World) -> Vec<String> {
    let report = world.report();
    let serious = report.findings().filter(|finding| finding["severity"] != "info");
    serious.map(|finding| text(&finding["message"]).to_owned()).collect()
}

fn times_told(world: &World, words: &str) -> usize {
    warnings(world).iter().map(|message| message.matches(words).count()).sum()
}

fn with_severity(world: World, selector: &str, severity: &str) -> World {
    world.edit(selector, |object| {
        let conditions = object["status"]["conditions"].as_array_mut().unwrap();
        conditions.last_mut().unwrap()["severity"] = severity.into();
    })
}

fn stuck_worker() -> World {
    steady().remove(CHECK).without_node(WORKER[0], 600)
}

#[test]
fn a_failing_condition_of_any_object_is_quoted_once_its_time_is_up() {
    for object in [CLUSTER, INFRASTRUCTURE, KCP, MD, SET, WORKER[0], INSTANCE, CONFIG] {
        for state in ["QuotaReady=False/Spent", "QuotaDegraded=True/Spent"] {
            let failing = |minutes| steady().condition(object, state, "no quota left", minutes);
            failing(20).report().assert_finds("failing", &[name(object), "no quota left"]);
            assert_eq!(warnings(&failing(10)), NONE, "{object} {state}");
        }
        let beside = stuck_worker().condition(object, "QuotaReady=False/Spent", "no quota", 20);
        assert_eq!(times_told(&beside, "no quota"), 1, "{object}");
    }
}

#[test]
fn a_severity_or_a_failure_message_fails_whatever_the_type() {
    let unmet = steady().condition(INFRASTRUCTURE, "Quota=False/Spent", "no quota", 600);
    assert_eq!(warnings(&unmet), NONE);
    assert_eq!(times_told(&with_severity(unmet, INFRASTRUCTURE, "Warning"), "no quota"), 1);
    let failed = steady().set(INSTANCE, "status.failureMessage", "terminated").set(
        WORKER[0],
        "status.deprecated.v1beta1.failureMessage",
        "Failure detected from referenced resource: terminated",
    );
    assert_eq!(times_told(&failed, "terminated"), 1);
}

#[test]
fn progress_a_choice_or_an_old_generation_is_no_failure() {
    let unmet = |state: &str| steady().condition(INFRASTRUCTURE, state, "", 600);
    let twin = json!([{"type": "NatReady", "status": "False", "severity": "Info"}]);
    let off = unmet("NatReady=False/NotSupported");
    assert_eq!(off.report().codes("warning"), ["failing"]);
    for world in [
        unmet("NatReady=False/UpdateInProgress"),
        unmet("NatReady=False/ScalingUp"),
        unmet("NatFailed=False/Fine"),
        with_severity(off.clone(), INFRASTRUCTURE, "Info"),
        off.clone().set(INFRASTRUCTURE, "status.deprecated.v1beta1.conditions", twin),
        off.set(INFRASTRUCTURE, "metadata.generation", 99),
    ] {
        assert_eq!(warnings(&world), NONE, "{}", world.get(INFRASTRUCTURE));
    }
}

#[test]
fn only_the_deepest_is_quoted_and_an_unread_infrastructure_costs_only_detail() {
    let world = steady()
        .condition(INFRASTRUCTURE, "VpcReady=False/VpcFailed", "limit reached", 60)
        .condition(INFRASTRUCTURE, "Ready=False/VpcFailed", "0 of 8 completed", 60)
        .condition(CLUSTER, "InfrastructureReady=False/VpcFailed", "0 of 8 completed", 60)
        .condition(CLUSTER, "Available=False/NotAvailable", "* InfrastructureReady: 0 of 8", 60);
    let deepest =
        "DevCluster prod has been failing for 60 minutes: VpcReady=False (limit reached).";
    assert_eq!(warnings(&world), [deepest]);
    assert_eq!(times_told(&world.clone().remove(INFRASTRUCTURE), "0 of 8"), 1);
    assert_eq!(steady().remove(INFRASTRUCTURE).report(), steady().report());

    let new = world.set(CLUSTER, "status.initialization.infrastructureProvisioned", false);
    let new = new.remove("Machine/*").set("*/prod-*", "status.replicas", 0);
    new.report().assert_finds("infrastructure-not-ready", &["reports \"limit reached\""]);
    assert_eq!(times_told(&new, "limit reached"), 1);
}

#[test]
fn a_dead_node_hides_the_summaries_above_it_and_not_its_instance() {
    let dead = steady()
        .remove(CHECK)
        .silent(WORKER[0], 60)
        .condition(WORKER[0], "Ready=False/NotReady", "* NodeHealthy: unknown", 60)
        .condition(SET, "MachinesReady=False/NotReady", "* Machine a:", 60)
        .condition(MD, "Available=False/NotAvailable", "1 available replica", 60)
        .condition(CLUSTER, "WorkersAvailable=False/NotAvailable", "* MachineDeployment", 60)
        .condition(CLUSTER, "Available=False/NotAvailable", "* WorkersAvailable", 60);
    assert_eq!(dead.report().codes("warning"), ["not-ready"]);
    let stopped = dead.condition(INSTANCE, "Ready=False/Stopped", "the instance is stopped", 60);
    stopped.report().assert_finds("failing", &["the instance is stopped", "describe devmachines"]);
}

#[test]
fn a_machine_that_is_not_ready_for_its_instance_quotes_the_instance() {
    let world = steady()
        .condition(INSTANCE, "DiskReady=False/Lost", "the disk is lost", 60)
        .condition(WORKER[0], "InfrastructureReady=False/Lost", "the disk is lost", 60)
        .condition(
            WORKER[0],
            "Ready=False/NotReady",
            "* InfrastructureReady: the disk is lost",
            60,
        );
    world.report().assert_finds("not-ready", &["DevMachine prod-md-4l62l-rqpsz reports"]);
    assert_eq!(times_told(&world, "the disk is lost"), 1);
}

#[test]
fn a_summary_counts_only_while_its_group_is_not_simply_rolling() {
    let unavailable = |world: World| {
        world.condition(MD, "Available=False/NotAvailable", "1 available replica", 300).condition(
            CLUSTER,
            "WorkersAvailable=False/NotAvailable",
            "* MachineDeployment prod-md",
            300,
        )
    };
    assert_eq!(warnings(&unavailable(steady().rolling_workers().with_new_worker(5))), NONE);
    assert_eq!(unavailable(steady()).report().codes("warning"), ["failing"]);
}

#[test]
fn workers_that_await_the_control_plane_do_not_fail_by_their_preflight_check() {
    let said = r#"prod-cp is upgrading ("ControlPlaneIsStable" preflight check failed)"#;
    let held = |world: World| {
        let world = world.condition(SET, "MachinesCreated=False/PreflightCheckFailed", said, 60);
        with_severity(world, SET, "Error")
    };
    let upgrading = steady().rolled(KCP, "spec.version", "v1.32.4").just_now(KCP);
    let waiting = upgrading.rolled(MD, "spec.template.spec.version", "v1.32.4");
    assert_eq!(warnings(&held(waiting)), NONE);
    assert_eq!(held(steady()).report().codes("warning"), ["failing"]);
}

#[test]
fn machines_that_fail_alike_share_a_finding() {
    let world = steady().condition("DevMachine/prod-md-*", "DiskReady=False/Lost", "gone", 60);
    assert_eq!(warnings(&world).len(), 1);
    world.report().assert_finds("failing", &[name(WORKER[0]), name(WORKER[1])]);
}

#[test]
fn an_etcd_member_without_a_machine_is_told_beside_a_stuck_machine() {
    let of_machine = "* Machine prod-cp-qcgc8:\n  * EtcdMemberHealthy: Waiting for a Node";
    let unhealthy = |message: &str| {
        let stuck = steady().without_node(CP[2], 60);
        stuck.condition(KCP, "EtcdClusterHealthy=False/NotHealthy", message, 180)
    };
    assert_eq!(unhealthy(of_machine).report().codes("warning"), ["machine-not-ready"]);
    let left_over = format!("{of_machine}\n* Etcd member 93 does not have a corresponding Machine");
    unhealthy(&left_over).report().assert_finds("failing", &["False (Etcd member 93 does not"]);
}

#[test]
fn a_fresh_refusal_is_not_made_stale_by_the_conditions_after_it() {
    let refused = |version: &str| {
        let status = json!({"version": "v1.30.1", "ready": true, "initialized": true});
        hosted("KamajiControlPlane", json!({"version": version}), status)
            .condition(PLANE, "Available=True/Available", "", 600)
            .set(PLANE, "status.conditions.0.observedGeneration", 1)
            .condition(PLANE, "TenantControlPlaneCreated=False/Pending", "denied by webhook", 50)
    };
    for world in [refused("v1.30.1"), refused("v1.31.0")] {
        assert_eq!(times_told(&world, "denied by webhook"), 1);
        assert_eq!(world.report().codes("stale"), NONE);
    }
    let unseen = refused("v1.31.0").set(PLANE, "metadata.generation", 3);
    assert_eq!(times_told(&unseen, "denied by webhook"), 0);
    assert_eq!(unseen.report().codes("stale"), ["stale-status"]);
}

#[test]
fn a_plan_counts_a_failing_condition_as_there_before() {
    let world = steady().condition(MD, "QuotaReady=False/Spent", "no quota", 60);
    let plan = world.plan(&world.manifests(&[MD]).set(MD, "spec.replicas", 5));
    assert_eq!(plan.finding("failing")["preexisting"], true);
}

#[test]
fn an_unreachable_cluster_is_told_at_once_unless_it_has_no_control_plane_yet() {
    let probe = "RemoteConnectionProbe=False/ProbeFailed";
    let cut_off = steady().condition(CLUSTER, probe, "last succeeded at ten", 1);
    cut_off.report().assert_finds("unreachable", &["last succeeded at ten", "readyz"]);
    let unknown = "NodeReady=Unknown/ConnectionDown";
    let later = cut_off.clone().condition("Machine/*", unknown, "", 1).remove(CHECK).later(60);
    assert_eq!(later.report().codes("warning"), ["unreachable"]);
    let new = cut_off
        .set(CLUSTER, "status.initialization.controlPlaneInitialized", false)
        .without_condition(CLUSTER, "ControlPlaneInitialized");
    assert!(!new.report().codes("warning").contains(&"unreachable"));
}

#[test]
fn a_controller_without_a_pod_is_told_also_from_a_snapshot() {
    let with_status = |status| {
        steady().with(json!({
            "apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {
                "name": "capi", "namespace": "capi-system",
                "labels": {"cluster.x-k8s.io/provider": "cluster-api"},
            },
            "spec": {"replicas": 1, "template": {"spec": {"containers": [{"name": "sidecar"}]}}},
            "status": status,
        }))
    };
    let down = with_status(json!({"observedGeneration": 1}));
    down.report().assert_finds("controller-down", &["capi-system/capi", "describe pods"]);
    let snapshot = down.text("snapshot");
    assert!(!snapshot.contains("sidecar"));
    let saved = crate::support::run::Run::new("--from - -o json").input(snapshot).finish();
    assert_eq!(saved.report().codes("warning"), ["controller-down"]);
    for status in [json!({"observedGeneration": 1, "availableReplicas": 1}), json!({})] {
        assert_eq!(warnings(&with_status(status)), NONE);
    }
}
