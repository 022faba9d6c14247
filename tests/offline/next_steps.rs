//! No suggested step costs a working Machine that would otherwise stay, or etcd's quorum.

use crate::support::run::text;
use crate::support::world::*;

fn next(world: &World, code: &str) -> String {
    text(&world.report().finding(code)["next"]).to_owned()
}

fn deletion_of(machine: &str) -> String {
    format!("kubectl -n steady delete machines.cluster.x-k8s.io {}", name(machine))
}

fn on_delete() -> World {
    steady().rolling_workers().set(
        MD,
        "spec.rollout.strategy",
        serde_json::json!({"type": "OnDelete"}),
    )
}

#[test]
fn on_delete_takes_a_dead_machine_first() {
    assert_eq!(next(&on_delete(), "on-delete"), deletion_of(WORKER[0]));
    let one_dead = (on_delete().silent(WORKER[1], 600).annotate(
        MD,
        "machinedeployment.clusters.x-k8s.io/revision",
        "2",
    ))
    .condition(WORKER[1], "Available=False/NotAvailable", "", 600);
    assert_eq!(next(&one_dead, "on-delete"), deletion_of(WORKER[1]));
    assert!(!one_dead.text("remediation").contains("left to the rollout"));
}

#[test]
fn on_delete_takes_no_working_machine_that_would_not_be_replaced() {
    let sick_successor =
        on_delete().with_new_worker(5).condition(NEW_WORKER, "Available=False/NotAvailable", "", 1);
    let only_one = on_delete().remove(WORKER[1]).set(MD, "spec.replicas", 1);
    for world in [
        on_delete().rolled(KCP, "spec.version", "v1.32.4"),
        on_delete().remove("DevMachineTemplate/prod-md-2"),
        sick_successor,
        only_one,
    ] {
        let report = world.report();
        assert!(
            !report.causes().is_empty()
                && report.findings().all(|it| !text(&it["next"]).contains(" delete "))
        );
    }
}

#[test]
fn a_wrong_owner_is_corrected_before_a_cluster_is_unpaused() {
    let paused =
        steady().outdated().set(CLUSTER, "spec.paused", true).copy(MD, "prod-md", "prod-gpu");
    assert!(next(&paused, "paused").contains(r#"{"paused":false}"#));
    let restored = paused.label(SET, "cluster.x-k8s.io/deployment-name", "prod-gpu").report();
    restored.assert_finds(
        "paused",
        &["Do not unpause", "edit machinesets.cluster.x-k8s.io prod-md-4l62l"],
    );
    assert!(restored.findings().all(|finding| !text(&finding["next"]).contains("paused")));
}

#[test]
fn a_machine_that_has_failed_for_good_is_deleted_unless_etcd_may_need_it() {
    let failed = |machine: &str| {
        steady().remove(CHECK).without_node(machine, 30).set(
            machine,
            "status.deprecated.v1beta1.failureMessage",
            "no image",
        )
    };
    assert_eq!(next(&failed(WORKER[0]), "machine-not-ready"), deletion_of(WORKER[0]));
    assert_eq!(next(&failed(CP[2]), "machine-not-ready"), deletion_of(CP[2]));
    let beside_a_sick_one =
        failed(CP[2]).condition(CP[0], "Available=False/NotAvailable", "", 5).report();
    assert!(!beside_a_sick_one.finding("machine-not-ready").to_string().contains("delete"));
    let only_late = steady().remove(CHECK).without_node(WORKER[0], 30);
    only_late
        .report()
        .assert_finds("machine-not-ready", &["delete it to have another made", "get nodes"]);
}

#[test]
fn a_drain_leads_to_the_pods_of_its_node() {
    let draining = steady().deleting(WORKER[0], "DrainingNode", "Drain not completed yet", 30);
    let report = draining.set(WORKER[0], "status.nodeRef.name", "ip-10-0-3-17").report();
    report.assert_finds(
        "drain",
        &["(Node ip-10-0-3-17)", "get pods -A --field-selector=spec.nodeName=ip-10-0-3-17"],
    );
}

#[test]
fn the_edit_of_a_version_says_who_would_undo_it() {
    let ahead = steady().workers_at("v1.33.1");
    assert!(!text(&ahead.report().finding("kubelet-ahead")["message"]).contains("undo"));
    let managed = ahead.annotate(MD, "meta.helm.sh/release-name", "pools");
    managed.report().assert_finds("kubelet-ahead", &["Helm release pools", "would undo"]);
}

#[test]
fn under_on_delete_neither_unpausing_nor_a_forced_rollout_is_said_to_replace() {
    on_delete()
        .set(MD, "spec.paused", true)
        .report()
        .assert_finds("paused", &["Unpausing replaces no Machine"]);
    let scheduled = on_delete().set_time(MD, "spec.rollout.after", -600);
    scheduled.report().assert_finds("scheduled-rollout", &["marks all its Machines as outdated"]);
}
