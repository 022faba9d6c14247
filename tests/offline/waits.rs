//! What a deletion or a rollout waits for, and since when.

use crate::support::providers::{K0S, PLANE, object, settled};
use crate::support::world::*;
use serde_json::json;

const NONE: [&str; 0] = [];
const INFRASTRUCTURE: &str = "DevCluster/prod";
const INSTANCE: &str = "DevMachine/prod-md-4l62l-rqpsz";
const PRE_TERMINATE: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io";

fn deleted(world: World, selector: &str, finalizer: &str, minutes: i64) -> World {
    let world = world.set_time(selector, "metadata.deletionTimestamp", minutes);
    world.set(selector, "metadata.finalizers", json!([finalizer]))
}

#[test]
fn a_cluster_that_is_being_deleted_says_what_holds_it() {
    let going = deleted(steady(), CLUSTER, "backup.example.com", 180);
    going.report().assert_finds("deleting", &["3 hours", "prod-md", "5 Machines left"]);
    let paused = going.clone().set(CLUSTER, "spec.paused", true);
    paused.report().assert_finds("deleting", &["spec.paused", "unpausing deletes its 5 Machines"]);

    let at_the_end = deleted(going.remove("*/prod-*"), INFRASTRUCTURE, "dev.example.com", 120)
        .condition(INFRASTRUCTURE, "VpcReady=False/DeletingFailed", "it is in use", 120)
        .condition(CLUSTER, "Deleting=True/WaitingForInfrastructureDeletion", "", 180)
        .condition(CLUSTER, "Available=False/NotAvailable", "* Deleting", 180);
    let report = at_the_end.report();
    report.assert_finds("deleting", &["it is in use", "finalizer dev.example.com"]);
    assert_eq!((report.codes("warning"), report.groups().count()), (vec!["deleting"], 0));
    let emptied = at_the_end.remove(INFRASTRUCTURE).report();
    emptied.assert_finds("deleting", &["finalizer backup.example.com"]);
    let paused_at_the_end = paused.remove("*/prod-*");
    paused_at_the_end.report().assert_finds("deleting", &["unpausing finishes it"]);
}

#[test]
fn a_group_that_is_being_deleted_is_a_warning_once_that_lasts() {
    let going = |minutes| deleted(steady(), MD, "backup.example.com", minutes);
    assert_eq!(going(2).report().finding("deleting")["severity"], "info");
    going(60).report().assert_finds("deleting", &[name(WORKER[0])]);
    let emptied = going(60).remove("*/prod-md-4l62l*").set(MD, "status.replicas", 0).report();
    emptied.assert_finds("deleting", &["finalizer backup.example.com"]);
    assert_eq!(emptied.finding("deleting")["severity"], "warning");
}

#[test]
fn each_stage_of_a_deletion_has_its_own_clock() {
    let at_hook = |minutes| {
        steady()
            .deleting(WORKER[0], "WaitingForPreTerminateHook", "", 50)
            .annotate(WORKER[0], &format!("{PRE_TERMINATE}/backup"), "")
            .set_time(WORKER[0], "status.deletion.waitForPreTerminateHookStartTime", minutes)
    };
    assert_eq!(at_hook(1).report().codes("blocker"), NONE);
    at_hook(20).report().assert_finds("deletion-hook", &["for 20 minutes", "pre-terminate"]);

    let removing = |minutes| {
        let world = steady().deleting(WORKER[0], "WaitingForInfrastructureDeletion", "", 50);
        deleted(world, INSTANCE, "dev.example.com", minutes)
    };
    assert_eq!(removing(1).report().codes("blocker"), NONE);
    let parts = ["for 20 minutes for DevMachine", "finalizer dev.example.com"];
    removing(20).report().assert_finds("deletion-stuck", &parts);
}

#[test]
fn a_hook_that_waits_for_a_node_that_is_gone_cannot_end() {
    let hooks = json!({format!("{PRE_TERMINATE}/rke2-cleanup"): ""});
    let at_hook = steady().rke2().deleting(CP[0], "WaitingForPreTerminateHook", "", 60).set(
        CP[0],
        "metadata.annotations",
        hooks,
    );
    at_hook.report().assert_finds("deletion-hook", &["removed safely"]);
    let lost = at_hook.condition(CP[0], "NodeHealthy=False/NodeDeleted", "", 60);
    lost.report().assert_finds("deletion-hook", &["that Node is gone", "cannot end"]);
}

#[test]
fn a_new_machine_that_keeps_the_old_ones_names_max_unavailable() {
    let stuck = steady().rolling_workers().with_new_worker(60).without_node(NEW_WORKER, 60);
    let stuck = stuck.remove(CHECK);
    stuck.report().assert_finds("machine-not-ready", &["maxUnavailable is 0"]);
    let with_room = stuck.set(MD, "spec.rollout.strategy.rollingUpdate.maxUnavailable", "50%");
    let report = with_room.report();
    assert!(!report.finding("machine-not-ready").to_string().contains("maxUnavailable"));
}

#[test]
fn a_new_machine_that_took_an_old_ones_place_uses_up_max_unavailable() {
    let stuck = |max_unavailable: u32| {
        let limits = json!({"maxSurge": 0, "maxUnavailable": max_unavailable});
        (steady().rolling_workers().with_new_worker(60).without_node(NEW_WORKER, 60))
            .remove(CHECK)
            .remove("*/prod-md-4l62l-rqpsz")
            .sized(SET, 1)
            .set(MD, "spec.rollout.strategy.rollingUpdate", limits)
            .report()
    };
    stuck(1).assert_finds("machine-not-ready", &["maxUnavailable is 1"]);
    assert!(!stuck(2).finding("machine-not-ready").to_string().contains("maxUnavailable"));
}

#[test]
fn a_metal3_machine_is_followed_to_its_host() {
    let mut host = object("metal3.io/v1alpha1", "BareMetalHost", "rack-4", json!({}));
    host["status"] = json!({"errorMessage": "the checksum does not match"});
    let stuck = steady().remove(CHECK).without_node(WORKER[0], 60).with(host);
    assert!(!stuck.text("rollout").contains("checksum"));
    let report = stuck.annotate(INSTANCE, "metal3.io/BareMetalHost", "steady/rack-4").report();
    report.assert_finds("machine-not-ready", &["BareMetalHost rack-4 reports", "checksum"]);
}

#[test]
fn a_surplus_machine_that_is_not_ready_is_a_blocker_without_any_verdict() {
    let surplus = |minutes| {
        let world = settled(K0S).replace("K0sControlPlane", "OtherControlPlane");
        let first = world.get("Machine/*")["metadata"]["name"].as_str().unwrap().to_owned();
        world
            .copy(&format!("*/{first}"), &first, "surplus")
            .set(PLANE, "status.replicas", 4)
            .set(PLANE, "status.readyReplicas", 3)
            .set_time("Machine/surplus", "metadata.creationTimestamp", minutes)
            .condition("Machine/surplus", "Ready=False/NotReady", "", minutes)
    };
    surplus(300)
        .report()
        .assert_finds("stalled", &["4 replicas instead of the desired 3", "5 hours"]);
    assert_eq!(surplus(5).report().codes("blocker"), NONE);
}
