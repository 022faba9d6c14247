//! What an operator must know although nothing is held up, each beside its harmless neighbour.

use crate::support::run::{assert_says, text};
use crate::support::world::*;
use serde_json::json;

const DAY: i64 = 24 * 60;
const MARK: &str = "cluster.x-k8s.io/delete-machine";

fn expiring_in(days: i64) -> World {
    let made_long_ago = steady().set_time(ALL_CP, "metadata.creationTimestamp", 300 * DAY);
    made_long_ago.set_time(CP[0], "status.certificatesExpiryDate", -days * DAY)
}

fn severity(world: &World, code: &str) -> Option<String> {
    world
        .report()
        .findings()
        .find(|it| it["code"] == code)
        .map(|it| text(&it["severity"]).to_owned())
}

#[test]
fn certificates_warn_from_thirty_days_and_are_an_error_from_seven() {
    for (days, expected) in [
        (31, None),
        (30, Some("warning")),
        (8, Some("warning")),
        (7, Some("error")),
        (-2, Some("error")),
    ] {
        assert_eq!(
            severity(&expiring_in(days), "certificates-expire").as_deref(),
            expected,
            "{days}"
        );
    }
    let report = expiring_in(20).report();
    assert_eq!(report.machine(CP[0])["certificatesExpire"], steady().ago(-20 * DAY));
    report.assert_finds(
        "certificates-expire",
        &["in 20 days", r#"{"before":{"certificatesExpiryDays":30}}"#],
    );
    expiring_in(-2)
        .report()
        .assert_finds("certificates-expire", &["2 days ago", "kubeadm certs renew"]);
    assert_says(
        &expiring_in(20).text("overview"),
        &["prod: unhealthy: certificates expire in 20 days"],
    );
    assert_says(&expiring_in(2).text("overview"), &["certificates expire in 2 days"]);
}

#[test]
fn certificates_that_a_rollout_will_renew_are_no_trouble_unless_it_is_held() {
    let renewed = expiring_in(20).set(KCP, "spec.rollout.before.certificatesExpiryDays", 14);
    assert_eq!(severity(&renewed, "certificates-expire"), None);
    assert_eq!(severity(&expiring_in(20).flag_changed().later(-55), "certificates-expire"), None);
    renewed
        .set(CLUSTER, "spec.paused", true)
        .report()
        .assert_finds("certificates-expire", &["no rollout can run"]);
}

#[test]
fn a_machine_that_has_long_not_been_ready_is_named_with_its_node() {
    let silent = |minutes| {
        steady().remove(CHECK).silent(WORKER[1], minutes).set(
            WORKER[1],
            "status.nodeRef.name",
            "ip-10-0-3-17",
        )
    };
    let report = silent(2 * DAY).report();
    report.assert_finds(
        "not-ready",
        &["prod-md-4l62l-xmjrk has not been ready for 2 days", "Node ip-10-0-3-17"],
    );
    assert_eq!(report.machine(WORKER[1])["node"], "ip-10-0-3-17");
    assert_says(
        &silent(2 * DAY).text("overview"),
        &["prod: unhealthy for 2d: a Node is not ready"],
    );
    assert_eq!(severity(&silent(5), "not-ready"), None);
    let cut_off = steady().condition(
        ALL_CP,
        "NodeReady=Unknown/ConnectionDown",
        "Last successful probe at noon",
        90,
    );
    cut_off
        .report()
        .assert_finds("not-ready", &["have not reached the workload cluster for 90 minutes"]);
}

#[test]
fn a_machine_that_is_not_outdated_says_why_it_goes() {
    let going = || steady().deleting(WORKER[0], "DrainingNode", "Drain not completed yet", 2);
    let scaled = || going().set(MD, "spec.replicas", 1).set(SET, "spec.replicas", 1);
    let autoscaler = json!({
        "manager": "cluster-autoscaler", "operation": "Update", "subresource": "scale", "time": going().ago(2),
        "fieldsV1": {"f:spec": {"f:replicas": {}}},
    });
    for (world, code, why) in [
        (going(), "deleted", "someone deleted it"),
        (going().annotate(WORKER[0], MARK, "yes"), "marked", MARK),
        (scaled(), "scale-down", "scaled down to 1 replica"),
        (
            scaled().set(MD, "metadata.managedFields.+", autoscaler),
            "scale-down",
            "by cluster-autoscaler",
        ),
        (
            going().condition(WORKER[0], "OwnerRemediated=False/MachineDeleting", "", 2),
            "remediation",
            "health check",
        ),
        (
            going().set_time(MD, "metadata.deletionTimestamp", 2),
            "owner-deleted",
            "prod-md is being deleted",
        ),
    ] {
        assert_eq!(world.report().machine(WORKER[0])["departure"]["code"], code);
        assert_says(&world.text("rollout"), &[why]);
    }
    assert_eq!(going().rolling_workers().report().machine(WORKER[0]).get("departure"), None);
    let left_to_rollout = going().rolling_workers().condition(
        WORKER[0],
        "OwnerRemediated=False/CannotBeRemediated",
        "",
        9,
    );
    assert_eq!(left_to_rollout.report().machine(WORKER[0])["replacedBy"], "rollout");
    assert_eq!(scaled().report().machine(WORKER[1]).get("departure"), None);
}

#[test]
fn a_known_fault_is_named_in_the_releases_that_have_it() {
    let timeout =
        "spec.kubeadmConfigSpec.joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds";
    let converted = steady().set(KCP, timeout, 1200).without_condition(ALL_CP, "UpToDate");
    let lost = (steady()
        .unset("KubeadmConfig/prod-cp-qcgc8", "spec.joinConfiguration.controlPlane"))
    .without_condition(CP[2], "UpToDate");
    let forced = || {
        steady().set(
            MD,
            "spec.rollout.after",
            steady().get(SET)["metadata"]["creationTimestamp"].clone(),
        )
    };
    let wronged = forced().condition(
        ALL_WORKERS,
        "UpToDate=False/NotUpToDate",
        "spec.rolloutAfter expired",
        5,
    );
    for (world, faulty, sound, parts) in [
        (converted, "v1.11.3", "v1.11.4", ["#13017", "fixed in v1.11.4"]),
        (lost, "v1.12.0", "v1.11.11", ["#14167", "prod-cp-qcgc8 shows"]),
        (forced(), "v1.10.4", "v1.10.5", ["#12551", "fixed in v1.10.5"]),
        (wronged, "v1.12.3", "v1.12.4", ["#13404", "fixed in v1.12.4"]),
    ] {
        let report = world.ask(&format!("rollout --capi-version {faulty}"));
        report.assert_finds("known-fault", &parts);
        assert!(
            !report
                .codes("notice")
                .iter()
                .any(|code| ["rollout-loop", "controller-disagrees"].contains(code))
        );
        assert!(
            !world
                .ask(&format!("rollout --capi-version {sound}"))
                .codes("notice")
                .contains(&"known-fault"),
            "{sound}"
        );
    }
}

#[test]
fn a_timeout_in_a_workers_new_template_is_no_known_fault() {
    let timeout =
        "spec.template.spec.joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds";
    let world = (steady().copy("KubeadmConfigTemplate/prod-md-1", "prod-md-1", "prod-md-2"))
        .set("KubeadmConfigTemplate/prod-md-2", timeout, 1200)
        .rolled(MD, "spec.template.spec.bootstrap.configRef.name", "prod-md-2");
    let report = world.ask("rollout --capi-version v1.11.3");
    assert_eq!(report.verdict(WORKER[0]), "outdated: bootstrap-template");
    assert!(!report.codes("notice").contains(&"known-fault"));
}

#[test]
fn flags_in_another_order_are_no_drift() {
    let path = "joinConfiguration.nodeRegistration.kubeletExtraArgs";
    let flags = |names: [&str; 2]| json!(names.map(|name| json!({"name": name, "value": "1"})));
    let edited = |names| {
        (steady().set("KubeadmConfig/prod-md-*", &format!("spec.{path}"), flags(["a", "b"])))
            .set(
                "KubeadmConfigTemplate/prod-md-1",
                &format!("spec.template.spec.{path}"),
                flags(names),
            )
            .set("KubeadmConfigTemplate/prod-md-1", "metadata.generation", 2)
    };
    assert_eq!(
        [["b", "a"], ["a", "c"]].map(|names| severity(&edited(names), "template-drift").is_some()),
        [false, true]
    );
}

#[test]
fn kubeadm_starts_the_api_server_of_the_spec_whatever_the_kubelet() {
    let old_image = steady().set("Machine/*", "status.nodeInfo.kubeletVersion", "v1.31.8");
    let codes = old_image.ask("versions --capi-version v1.8.12");
    assert_eq!(codes.codes("warning"), ["kubelet-mismatch", "kubelet-mismatch"]);
}

#[test]
fn kubelets_that_differ_from_each_other_are_not_given_one_version() {
    let kubelet = "status.nodeInfo.kubeletVersion";
    let mixed = steady().set(WORKER[0], kubelet, "v1.32.1").set(WORKER[1], kubelet, "v1.32.2");
    let first = format!("{} has v1.32.1 in place of v1.32.3", name(WORKER[0]));
    assert_says(&mixed.text("versions"), &[&first]);
}
