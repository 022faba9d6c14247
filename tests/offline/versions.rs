//! What runs, and each skew rule beside its nearest legal neighbour.

use crate::support::run::{assert_says, text};
use crate::support::world::*;
use serde_json::{Value, json};

/// `SEVERITY CODE BASIS` for each skew error and warning.
fn skew(world: &World) -> Vec<String> {
    let report = world.ask("versions");
    let found = report.findings().filter(|it| it["category"] == "skew" && it["severity"] != "info");
    found.map(|it| ["severity", "code", "basis"].map(|field| text(&it[field])).join(" ")).collect()
}

const NONE: [&str; 0] = [];
const CANNOT_JOIN: &str = "warning kubeadm-join desired";

fn alone() -> World {
    steady().remove("*/prod-md*").set(CLUSTER, "status.workers.replicas", 0)
}

#[test]
fn api_servers_may_be_one_minor_apart() {
    assert_eq!(skew(&alone().running(CP[0], "v1.31.9")), NONE);
    assert_eq!(skew(&alone().running(CP[0], "v1.30.9"))[0], "error api-server-spread running");
}

#[test]
fn the_control_plane_moves_up_one_minor_at_a_time() {
    let going_to = |version: &str| skew(&alone().set(KCP, "spec.version", version));
    assert_eq!(going_to("v1.33.0"), NONE);
    assert_eq!(going_to("v1.32.0"), NONE);
    assert_eq!(going_to("v1.34.0"), ["error minor-skipped desired"]);
    assert_eq!(going_to("v1.31.9"), ["error minor-downgrade desired"]);
    assert_eq!(skew(&recorded("version-double-bump", "pending")), ["error minor-skipped desired"]);
}

#[test]
fn a_kubelet_may_be_ahead_by_a_patch_only() {
    assert_eq!(skew(&steady().workers_at("v1.32.9")), NONE);
    assert_eq!(skew(&steady().workers_at("v1.33.0")), ["error kubelet-ahead running"]);
    let asked = steady().set(MD, "spec.template.spec.version", "v1.33.0");
    assert_eq!(skew(&asked), ["error kubelet-ahead desired"]);
    assert_eq!(skew(&asked.set(KCP, "spec.version", "v1.33.0")), NONE);
}

#[test]
fn a_kubelet_may_be_three_minors_behind() {
    assert_eq!(skew(&steady().workers_at("v1.30.0")), [CANNOT_JOIN]);
    assert_eq!(
        skew(&steady().workers_at("v1.29.0")),
        ["warning at-skew-limit running", CANNOT_JOIN]
    );
    assert_eq!(
        skew(&steady().workers_at("v1.28.0")),
        ["error kubelet-behind running", CANNOT_JOIN]
    );
    assert_eq!(
        skew(&steady().workers_at("v1.29.0").set(KCP, "spec.version", "v1.33.0"))[0],
        "error kubelet-behind desired"
    );
    assert_eq!(
        skew(&steady().control_plane_at("v1.27.0").workers_at("v1.24.0"))[0],
        "error kubelet-behind running"
    );
}

#[test]
fn only_kubeadm_cannot_join_an_older_minor() {
    assert_eq!(skew(&steady().workers_at("v1.31.0")), [CANNOT_JOIN]);
    assert_eq!(
        skew(
            &steady().workers_at("v1.31.0").replace("KubeadmConfigTemplate", "TalosConfigTemplate")
        ),
        NONE
    );
}

#[test]
fn a_machine_counts_under_its_kubelet_which_should_match_its_spec() {
    let with_kubelet =
        |version: &str| steady().set(WORKER[0], "status.nodeInfo.kubeletVersion", version);
    assert_eq!(skew(&with_kubelet("v1.32.1")), ["warning kubelet-mismatch running"]);
    assert_eq!(skew(&with_kubelet("v1.32.3-eks-a737599")), NONE);
    let running = |world: World| world.ask("versions").group(MD)["running"].clone();
    assert_eq!(
        running(with_kubelet("v1.32.10")),
        json!([{"version": "v1.32.3", "count": 1}, {"version": "v1.32.10", "count": 1}])
    );
    assert_eq!(running(with_kubelet("")), json!([{"version": "v1.32.3", "count": 2}]));
    assert_eq!(
        running(steady().without_node(WORKER[0], 1)),
        json!([{"version": "v1.32.3", "count": 1}])
    );
}

#[test]
fn old_and_untested_versions_are_information() {
    let notes =
        |version: &str| alone().control_plane_at(version).ask("versions").codes("info").join(" ");
    assert_eq!(notes("v1.36.0"), "");
    assert_eq!(notes("v1.34.0"), "end-of-life");
    assert_eq!(notes("v1.37.0"), "untested-version");
    assert_eq!(notes("v1.30.0"), "end-of-life untested-version");
}

#[test]
fn upgrades_in_progress_are_no_errors() {
    assert_eq!(recorded("version-minor", "rolling").report().codes("error"), NONE);
    let chained =
        steady().topology("v1.35.0").set(KCP, "spec.version", "v1.33.1").running(CP[2], "v1.33.1");
    assert_eq!(chained.report().codes("error"), NONE);
}

fn hosted(kind: &str, spec: Value, status: Value) -> World {
    (steady()
        .remove(ALL_CP)
        .set(KCP, "spec", spec)
        .set(KCP, "status", status)
        .replace("KubeadmControlPlane", kind))
    .replace("KubeadmConfigTemplate", "OtherConfigTemplate")
}

#[test]
fn every_providers_spelling_is_read() {
    assert_eq!(skew(&steady().rke2()), NONE);
    for (kind, spelt, kubelet) in [
        ("RKE2ControlPlane", "v1.32.3+rke2r1", "v1.32.3+rke2r1"),
        ("KThreesControlPlane", "v1.32.3+k3s2", "v1.32.3+k3s2"),
        ("K0sControlPlane", "v1.32.3+k0s.0", "v1.32.3+k0s"),
        ("TalosControlPlane", "v1.32.3", "v1.32.3"),
    ] {
        let world = steady()
            .control_plane_at(spelt)
            .set(ALL_CP, "status.nodeInfo.kubeletVersion", kubelet)
            .replace("KubeadmControlPlane", kind);
        assert_eq!(skew(&world), NONE, "{kind}");
        assert_eq!(skew(&world.workers_at("v1.33.0")), ["error kubelet-ahead running"], "{kind}");
    }
    for (kind, spec, status, shown) in [
        (
            "K0smotronControlPlane",
            json!({"version": "v1.32.3-k0s.0"}),
            json!({"version": "v1.32.3-k0s.0"}),
            "v1.32.3-k0s.0",
        ),
        (
            "KamajiControlPlane",
            json!({"version": "1.32.3", "replicas": 2}),
            json!({"version": "v1.32.3"}),
            "v1.32.3",
        ),
        ("AWSManagedControlPlane", json!({"version": "v1.32"}), json!({"version": "1.32"}), "1.32"),
        (
            "AzureManagedControlPlane",
            json!({"version": "v1.32.1"}),
            json!({"version": "v1.32.1", "autoUpgradeVersion": "v1.32.6"}),
            "v1.32.6",
        ),
        (
            "GCPManagedControlPlane",
            json!({"controlPlaneVersion": "1.32.2"}),
            json!({"currentVersion": "1.32.2"}),
            "1.32.2",
        ),
    ] {
        let world = hosted(kind, spec, status).set(
            ALL_WORKERS,
            "status.nodeInfo.kubeletVersion",
            "v1.32.3-gke.1348000",
        );
        assert_eq!(skew(&world), NONE, "{kind}");
        assert_says(&world.text("versions"), &[&format!("{shown} (status)")]);
        assert_eq!(skew(&world.workers_at("v1.33.0")), ["error kubelet-ahead running"], "{kind}");
    }
}

#[test]
fn a_strange_version_is_a_finding_and_no_failure() {
    let rosa =
        hosted("ROSAControlPlane", json!({"version": "4.14.5"}), json!({"version": "4.14.5"}));
    assert_eq!(
        (rosa.ask("versions").codes("info")[0], skew(&rosa).len()),
        ("not-kubernetes-version", 0)
    );
    assert_eq!(
        skew(&steady().set(MD, "spec.template.spec.version", "latest")),
        ["warning unparsable-version desired"]
    );
}

#[test]
fn a_stale_status_is_not_what_runs() {
    let world = hosted(
        "AWSManagedControlPlane",
        json!({"version": "1.32"}),
        json!({"version": "1.31", "observedGeneration": 0}),
    );
    let report = world.ask("versions");
    assert_eq!(
        (&report.group(KCP)["running"], report.codes("error"), report.codes("stale")),
        (&json!([]), vec![], vec!["stale-status"])
    );
    assert_says(&world.text("versions"), &["1.31 (stale)"]);
}

#[test]
fn a_named_cluster_gets_a_row_for_each_group() {
    let lone = steady()
        .copy(WORKER[0], "prod-md-4l62l-rqpsz", "pet")
        .unset("Machine/pet", "metadata.ownerReferences");
    let world = (lone.set(
        "Machine/pet",
        "metadata.labels",
        json!({"cluster.x-k8s.io/cluster-name": "prod"}),
    ))
    .with(crate::workers::pool())
    .copy(SET, "prod-md", "spare")
    .unset("MachineSet/spare-*", "metadata.ownerReferences")
    .sized("MachineSet/spare-*", 0)
    .set(
        "MachineSet/spare-*",
        "metadata.labels",
        json!({"cluster.x-k8s.io/cluster-name": "prod"}),
    );
    insta::assert_snapshot!(world.text("versions prod"));
    assert!(!world.text("versions").contains("MachinePool"));
}

#[test]
fn the_end_of_life_and_the_certificates_are_shown_and_told_sixty_days_before() {
    let on = |day: &str| World {
        at: format!("{day}T12:00:00Z").parse().unwrap(),
        ..steady().control_plane_at("v1.36.1").workers_at("v1.35.2")
    };
    let printed = on("2026-12-29").text("versions");
    assert!(
        printed.contains("END OF LIFE   CERTIFICATES")
            && printed.contains("2027-02-28    2027-12-"),
        "{printed}"
    );
    assert_eq!(on("2026-12-29").ask("versions").0["clusters"][0]["endOfLife"], "2027-02-28");
    assert!(!on("2026-12-29").ask("versions").codes("skew").contains(&"end-of-life"));
    on("2026-12-30").ask("versions").assert_finds("end-of-life", &["v1.35 end on 2027-02-28"]);
}
