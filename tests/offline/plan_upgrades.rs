//! `plan --to-version` and `plan --upgrade-capi`.

use crate::support::run::{each, text};
use crate::support::world::*;
use serde_json::json;

fn steps(world: &World, target: &str) -> Vec<String> {
    let report = world.ask(&format!("plan --to-version {target}"));
    let step = |it: &serde_json::Value| {
        format!("{} {} {}", it["group"]["name"].as_str().unwrap_or("capi"), text(&it["version"]), it["machines"])
    };
    each(&report.0["clusters"][0], "steps").map(step).collect()
}

#[test]
fn the_path_goes_through_each_minor_and_invents_no_patch() {
    assert_eq!(steps(&steady(), "1.34.2"), ["prod-cp v1.33 3", "prod-cp v1.34.2 3", "prod-md v1.34.2 2"]);
    assert_eq!(steps(&steady(), "v1.32.5"), ["prod-cp v1.32.5 3", "prod-md v1.32.5 2"]);
    assert_eq!(steps(&steady(), "v1.32.3"), [""; 0]);
}

#[test]
fn a_pool_at_the_limit_and_a_release_that_supports_the_target_come_first() {
    assert_eq!(
        steps(&steady().workers_at("v1.29.0"), "v1.33.1"),
        ["prod-md v1.32.3 2", "prod-cp v1.33.1 3", "prod-md v1.33.1 2"]
    );
    assert_eq!(
        steps(&steady().v1beta1(), "v1.34.0")[..3],
        ["prod-cp v1.33 3", "capi v1.11.1 null", "prod-cp v1.34.0 3"]
    );
}

#[test]
fn there_is_no_path_down() {
    assert_eq!(steady().ask("plan --to-version v1.31.0").codes("error"), ["minor-downgrade"]);
    steady().run("plan --upgrade-capi v1.12.0").assert_error(&["downgrade"]);
}

#[test]
fn timeout_for_control_plane_rolls_on_1_11_0_to_1_11_3() {
    let timeout = "clusterConfiguration.apiServer.timeoutForControlPlane";
    let world = (steady().set(KCP, &format!("spec.kubeadmConfigSpec.{timeout}"), "20m0s"))
        .set("KubeadmConfig/prod-cp-*", &format!("spec.{timeout}"), "20m0s")
        .v1beta1();
    let faulty = world.ask("plan --upgrade-capi v1.11.3");
    assert_eq!(
        (faulty.verdict(CP[1]).as_str(), &faulty.machine(CP[1])["verdictBefore"]),
        ("outdated: kubeadm-config", &json!("up-to-date"))
    );
    faulty.assert_finds(
        "avoidable",
        &["controlPlaneComponentHealthCheckSeconds", "Upgrading to v1.11.4 instead avoids it"],
    );
    assert_eq!(world.ask("plan --upgrade-capi v1.11.4").verdicts(), ["up-to-date"]);
}

#[test]
fn a_join_config_that_lost_control_plane_rolls_from_1_12() {
    let world = steady().unset("KubeadmConfig/prod-cp-*", "spec.joinConfiguration.controlPlane").release("v1.11.5");
    let faulty = world.ask("plan --upgrade-capi v1.12.0");
    assert_eq!(
        (faulty.verdict(CP[0]).as_str(), faulty.paths(CP[1])),
        ("up-to-date", vec!["joinConfiguration.controlPlane"])
    );
    faulty.assert_finds("avoidable", &["v1.11.11 is the last"]);
    assert_eq!(world.ask("plan --upgrade-capi v1.11.11").verdicts(), ["up-to-date"]);
    insta::assert_snapshot!(world.text("plan --upgrade-capi v1.12.0"));
}
