//! Flags and feature gates that a new version rejects, and patches that need a later Cluster API.

use crate::support::run::{Report, each};
use crate::support::world::*;
use serde_json::json;

const API_SERVER: &str = "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs.+";
const KUBELET: &str = "spec.template.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs.+";

fn with_flag(name: &str, value: &str) -> World {
    steady().set(KCP, API_SERVER, json!({"name": name, "value": value}))
}

fn upgrade(world: &World, version: &str) -> Report {
    world.ask(&format!("plan prod --to-version {version}"))
}

/// `rejected`, `not checked` or `taken`.
fn answer(report: &Report) -> &'static str {
    let is_unchecked = each(&report.0["clusters"][0], "notChecked").any(|it| it == "flags");
    match (report.codes("blocker").contains(&"flag-removed"), is_unchecked) {
        (true, _) => "rejected",
        (false, true) => "not checked",
        (false, false) => "taken",
    }
}

#[test]
fn a_flag_or_a_gate_is_judged_by_the_minor_that_gets_it() {
    for (name, value, version, expected) in [
        ("cloud-provider", "external", "v1.32.9", "taken"),
        ("cloud-provider", "external", "v1.33.1", "rejected"),
        ("cloud_provider", "external", "v1.36.0", "rejected"),
        ("audit-log-maxag", "1", "v1.33.1", "rejected"),
        ("audit-log-maxag", "1", "v1.35.1", "not checked"),
        ("audit-log-path", "-", "v1.38.0", "not checked"),
        ("feature-gates", "AllBeta=true, SidecarContainers=true", "v1.36.0", "taken"),
        ("feature-gates", "SidecarContainers=false", "v1.32.9", "taken"),
        ("feature-gates", "kube:SidecarContainers=false", "v1.33.1", "rejected"),
        ("feature-gates", "SidecarContainers=false,SidecarContainers=true", "v1.33.1", "taken"),
        ("feature-gates", "SidecarContainers=true", "v1.37.0", "rejected"),
        ("feature-gates", "${GATES}", "v1.33.1", "not checked"),
    ] {
        let report = upgrade(&with_flag(name, value), version);
        assert_eq!(answer(&report), expected, "{name}={value} on {version}");
    }
}

#[test]
fn the_message_names_the_program_the_flag_and_its_place() {
    let flag = json!({"name": "pod-infra-container-image", "value": "pause"});
    let world = steady().set("KubeadmConfigTemplate/*", KUBELET, flag);
    assert_eq!(answer(&upgrade(&world, "v1.34.1")), "taken");
    upgrade(&world, "v1.35.1").assert_finds(
        "flag-removed",
        &[
            "kubelet v1.35",
            "--pod-infra-container-image (removed in v1.35)",
            "kubeletExtraArgs of KubeadmConfigTemplate prod-md-1",
        ],
    );
}

#[test]
fn a_value_that_was_typed_into_the_name_is_not_printed() {
    let report = upgrade(&with_flag("--token=s3cr3t", ""), "v1.33.1");
    assert!(!report.finding("flag-removed").to_string().contains("s3cr3t"));
}

#[test]
fn a_flag_that_a_machine_of_the_same_minor_runs_with_is_taken() {
    let flag = json!({"name": "of-a-vendor", "value": "1"});
    let world = with_flag("of-a-vendor", "1");
    assert_eq!(answer(&upgrade(&world, "v1.32.9")), "rejected");
    let in_config = "spec.clusterConfiguration.apiServer.extraArgs.+";
    let running = world.set("KubeadmConfig/prod-cp-*", in_config, flag);
    assert_eq!(answer(&upgrade(&running, "v1.32.9")), "taken");
}

#[test]
fn a_gate_on_flags_cannot_pass_for_a_minor_that_no_table_covers() {
    let code = |version: &str| {
        steady().run(&format!("plan prod --to-version {version} --fail-on flag-removed")).code
    };
    assert_eq!([code("v1.33.1"), code("v1.38.0")], [0, 2]);
}

#[test]
fn a_kubernetes_patch_names_the_cluster_api_patch_that_it_needs() {
    let is_named = |release: &str, version: &str| {
        let text = steady().release(release).text(&format!("plan prod --to-version {version}"));
        text.contains("apiserver-kubelet-client")
    };
    assert!(is_named("v1.12.7", "v1.33.12") && is_named("v1.13.1", "v1.33.12"));
    assert!(!is_named("v1.12.8", "v1.33.12") && !is_named("v1.12.7", "v1.33.11"));
    upgrade(&steady().release("v1.12.7"), "v1.33.12").assert_finds("prerequisite", &["v1.12.8"]);
}
