//! `plan --to-version` and `plan --upgrade-capi`.

use crate::support::run::{Report, each, text};
use crate::support::seeded::check;
use crate::support::world::*;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

fn steps(world: &World, target: &str) -> Vec<String> {
    let report = world.ask(&format!("plan --to-version {target}"));
    let step = |it: &serde_json::Value| {
        format!(
            "{} {} {}",
            it["group"]["name"].as_str().unwrap_or("capi"),
            text(&it["version"]),
            it["machines"]
        )
    };
    each(&report.0["clusters"][0], "steps").map(step).collect()
}

#[test]
fn the_path_goes_through_each_minor_and_invents_no_patch() {
    assert_eq!(
        steps(&steady(), "1.34.2"),
        ["prod-cp v1.33 3", "prod-cp v1.34.2 3", "prod-md v1.34.2 2"]
    );
    assert_eq!(steps(&steady(), "v1.32.5"), ["prod-cp v1.32.5 3", "prod-md v1.32.5 2"]);
    assert_eq!(steps(&steady(), "v1.32.3"), [""; 0]);
}

#[test]
fn a_pool_at_the_limit_and_a_release_that_supports_the_target_come_first() {
    assert_eq!(
        steps(&steady().workers_at("v1.29.0"), "v1.33.1"),
        ["prod-md v1.32.3 2", "prod-cp v1.33.1 3", "prod-md v1.33.1 2"]
    );
    let at_limit = steady().workers_at("v1.29.0").ask("plan --to-version v1.33.1");
    at_limit.assert_finds("prerequisite", &["MachineDeployment prod-md must be upgraded before"]);
    steady()
        .v1beta1()
        .ask("plan --to-version v1.34.0")
        .assert_finds("prerequisite", &["must be v1.11.1 or later"]);
    assert_eq!(
        steps(&steady().v1beta1(), "v1.34.0")[..3],
        ["prod-cp v1.33 3", "capi v1.11.1 null", "prod-cp v1.34.0 3"]
    );
}

#[test]
fn kubeadm_workers_that_a_path_leaves_behind_are_told_and_can_be_kept_in_step() {
    steady()
        .ask("plan --to-version v1.34.2")
        .assert_finds("kubeadm-join", &["prod-md", "--workers-each-minor"]);
    let in_step = ["prod-cp v1.33 3", "prod-md v1.33 2", "prod-cp v1.34.2 3", "prod-md v1.34.2 2"];
    for (world, words) in
        [(steady(), "v1.34.2 --workers-each-minor"), (steady().topology("v1.32.3"), "v1.34.2")]
    {
        assert_eq!(steps(&world, words), in_step);
        assert!(
            !world
                .ask(&format!("plan --to-version {words}"))
                .codes("skew")
                .contains(&"kubeadm-join")
        );
    }
    assert!(!steady().ask("plan --to-version v1.33.1").codes("skew").contains(&"kubeadm-join"));
}

#[test]
fn an_upgrade_of_cluster_api_goes_over_three_minors_at_most() {
    steady()
        .v1beta1()
        .ask("plan --upgrade-capi v1.14.0")
        .assert_finds("prerequisite", &["Go to v1.13 first"]);
    assert!(
        !steady()
            .v1beta1()
            .ask("plan --upgrade-capi v1.13.5")
            .codes("notice")
            .contains(&"prerequisite")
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
    let world = steady()
        .unset("KubeadmConfig/prod-cp-*", "spec.joinConfiguration.controlPlane")
        .release("v1.11.5");
    let faulty = world.ask("plan --upgrade-capi v1.12.0");
    assert_eq!(
        (faulty.verdict(CP[0]).as_str(), faulty.paths(CP[1])),
        ("up-to-date", vec!["joinConfiguration.controlPlane"])
    );
    faulty.assert_finds("avoidable", &["v1.11.11 is the last"]);
    assert_eq!(world.ask("plan --upgrade-capi v1.11.11").verdicts(), ["up-to-date"]);
    insta::assert_snapshot!(world.text("plan --upgrade-capi v1.12.0"));
}

#[test]
fn a_class_that_lists_its_versions_names_each_step_and_allows_no_other() {
    let listed = json!(["v1.32.3", "v1.33.0", "v1.33.4", "v1.34.1"]);
    let world = steady().topology("v1.32.3").set(CLASS, "spec.kubernetesVersions", listed);
    assert_eq!(steps(&world, "v1.34")[..2], ["prod-cp v1.33.4 3", "prod-cp v1.34.1 3"]);
    assert_eq!(steps(&world, "v1.34.2"), [""; 0]);
    world
        .ask("plan --to-version v1.34.2")
        .assert_finds("refused", &["not among the kubernetesVersions"]);
    assert_eq!(world.run("plan --to-version v1.34.2 --fail-on refused").code, 1);
}

#[test]
fn a_route_waits_for_an_unfinished_upgrade_that_would_refuse_a_manifest() {
    let world = steady().topology("v1.33.1").rolled(KCP, "spec.version", "v1.33.1");
    let report = world.ask("plan --to-version v1.33.2");
    report.assert_finds("prerequisite", &["the upgrade to v1.33.1 is not finished"]);
    assert_eq!((steps(&world, "v1.33.2").len(), &report.0["plan"]["refused"]), (2, &json!(0)));
}

#[test]
fn a_manifest_and_a_route_agree_on_the_same_version() {
    let versions = || {
        let suffixes = select(vec!["", "", "-rc.0", "-rc.1", "+vendor.1", "+vendor.2"]);
        (32..34u32, 2..4u32, suffixes)
            .prop_map(|(minor, patch, suffix)| format!("v1.{minor}.{patch}{suffix}"))
    };
    let outcome = |report: Report| {
        (
            report.verdicts(),
            ["replaced", "unknown", "refused"].map(|it| report.0["plan"][it].clone()),
        )
    };
    check(
        60,
        (versions(), versions(), 0..4u8, any::<bool>()),
        |(running, target, shape, is_old)| {
            if target[..5] < running[..5] {
                return;
            }
            let world = steady().control_plane_at(&running).workers_at(&running);
            let world = match shape {
                0 => world,
                1 => world.topology(&running),
                2 => world.topology(&running).remove(CLASS),
                _ => world.topology(&running).set(
                    CLASS,
                    "spec.kubernetesVersions",
                    json!([running, "v1.33.3"]),
                ),
            };
            let world = if is_old { world.v1beta1() } else { world };
            let manifests = match shape {
                0 => world.manifests(&[KCP, MD]).set(KCP, "spec.version", &*target).set(
                    MD,
                    "spec.template.spec.version",
                    &*target,
                ),
                _ => world.manifests(&[CLUSTER]).set(CLUSTER, "spec.topology.version", &*target),
            };
            let by_route = world.ask(&format!("plan --to-version {target}"));
            assert_eq!(
                outcome(world.plan(&manifests)),
                outcome(by_route),
                "{running} to {target} in shape {shape}"
            );
        },
    );
}

#[test]
fn a_deferred_entry_is_a_prerequisite_beside_the_others_and_only_of_a_path_with_steps() {
    let entry = "spec.topology.workers.machineDeployments.0.metadata.annotations";
    let deferred = steady().topology("v1.32.3").set(
        CLUSTER,
        entry,
        serde_json::json!({"topology.cluster.x-k8s.io/defer-upgrade": ""}),
    );
    let told = |version: &str| {
        let report = deferred.ask(&format!("plan --to-version {version}")).0.to_string();
        ["defers the upgrade", "one minor at a time"].map(|words| report.contains(words))
    };
    assert_eq!(
        ["v1.32.3", "v1.33.0", "v1.35.0"].map(told),
        [[false, false], [true, false], [true, true]]
    );
}
