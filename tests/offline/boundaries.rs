//! Both sides of each change of rules between releases. The kubeadm comparison's own are in
//! `verdicts.rs`.

use crate::health::health;
use crate::order::{MARK, in_domains, places};
use crate::plan_files::edit;
use crate::support::old_api::CLUSTER_CONFIGURATION;
use crate::support::run::{assert_says, text};
use crate::support::world::*;
use serde_json::json;

const REMEDIATE: &str = "cluster.x-k8s.io/remediate-machine";

fn blockers(world: &World, releases: [&str; 2]) -> [String; 2] {
    releases
        .map(|release| world.ask(&format!("rollout --capi-version {release}")).causes().join(" "))
}

fn verdicts(world: &World, machine: &str, releases: [&str; 2]) -> [String; 2] {
    releases.map(|release| world.ask(&format!("rollout --capi-version {release}")).verdict(machine))
}

fn states(world: &World, machine: &str, releases: [&str; 2]) -> [String; 2] {
    releases.map(|release| {
        text(
            &world.ask(&format!("remediation --capi-version {release}")).machine(machine)["health"]
                ["state"],
        )
        .to_owned()
    })
}

/// The verdicts under the last release before a change of rules, the first after it, and their
/// whole series.
fn across(world: &World, machine: &str, [minor, patch]: [u32; 2]) -> [String; 3] {
    [format!("1.{minor}.{}", patch - 1), format!("1.{minor}.{patch}"), format!("1.{minor}")]
        .map(|release| world.ask(&format!("rollout --capi-version {release}")).verdict(machine))
}

#[test]
fn the_health_check_timeout_counts_until_1_11_4() {
    let world = steady().set(
        KCP,
        "spec.kubeadmConfigSpec.joinConfiguration.timeouts.controlPlaneComponentHealthCheckSeconds",
        300,
    );
    assert_eq!(
        across(&world, CP[1], [11, 4]),
        ["outdated: kubeadm-config", "up-to-date", "unknown: release-range"]
    );
    assert_says(
        &world.text("rollout --capi-version 1.11"),
        &["--capi-version", "controlPlaneComponentHealthCheckSeconds"],
    );
    assert_eq!(
        across(&world.set(KCP, "spec.version", "v1.32.4"), CP[1], [11, 4])[2],
        "outdated: version"
    );
}

#[test]
fn the_local_mode_gate_is_expected_on_kubernetes_1_36_until_1_12_2() {
    let world = steady()
        .control_plane_at("v1.36.0")
        .unset("KubeadmConfig/*", "spec.clusterConfiguration.featureGates");
    assert_eq!(
        across(&world, CP[1], [12, 2]),
        ["outdated: kubeadm-config", "up-to-date", "unknown: release-range"]
    );
}

#[test]
fn a_deleting_control_plane_passes_over_a_missing_template_from_1_12_6() {
    let world = steady()
        .set(KCP, "spec.machineTemplate.spec.infrastructureRef.name", "gone")
        .set_time(KCP, "metadata.deletionTimestamp", 1);
    assert_eq!(
        across(&world, CP[1], [12, 6]),
        ["outdated: infrastructure-template", "up-to-date", "unknown: release-range"]
    );
}

#[test]
fn a_machine_set_made_at_the_forced_time_is_spared_from_1_9_11_and_1_10_5() {
    let world = steady()
        .set_time(MD, "spec.rollout.after", 9)
        .set_time(SET, "metadata.creationTimestamp", 9)
        .v1beta1();
    for boundary in [[9, 11], [10, 5]] {
        assert_eq!(
            across(&world, WORKER[0], boundary),
            ["outdated: rollout-after", "up-to-date", "unknown: release-range"]
        );
    }
}

#[test]
fn an_undecodable_annotation_stops_1_11_only() {
    let world = steady().annotate(CP[0], CLUSTER_CONFIGURATION, "{");
    assert_eq!(
        blockers(
            &world.clone().v1beta1().annotate(CP[0], CLUSTER_CONFIGURATION, "{"),
            ["v1.10.10", "v1.11.0"]
        ),
        ["", "invalid-annotation"]
    );
    assert_eq!(blockers(&world, ["v1.11.11", "v1.12.0"]), ["invalid-annotation", ""]);
    world.release("v1.11.11").report().assert_finds("invalid-annotation", &["prod-cp-2f7qb"]);
}

#[test]
fn from_1_13_a_remediation_needs_one_sound_machine_and_so_does_its_replacement() {
    let crashing = |world: World, machines| {
        world.condition(machines, "SchedulerPodHealthy=False/Failed", "CrashLoopBackOff", 9)
    };
    let blockers = |world: &World| {
        ["v1.12.11", "v1.13.0"]
            .map(|release| world.clone().release(release).report().causes().join(" "))
    };
    assert_eq!(
        blockers(&crashing(steady().checking_control_plane().silent(CP[0], 9), ALL_CP)),
        ["", "remediation-blocked"]
    );
    let record = json!({"machine": name(CP[0]), "timestamp": steady().ago(1)}).to_string();
    let short = (crashing(steady(), CP[1]).remove(CP[0]).set(KCP, "status.replicas", 2)).annotate(
        KCP,
        "controlplane.cluster.x-k8s.io/remediation-in-progress",
        &record,
    );
    assert_eq!(blockers(&short), ["preflight", ""]);
}

#[test]
fn the_less_healthy_control_plane_machine_is_remediated_first_from_1_9_5() {
    let world = steady().checking_control_plane().silent(CP[0], 9).silent(CP[1], 9).v1beta1();
    let world = world.without_condition(CP[1], "SchedulerPodHealthy");
    let first = |release| {
        CP.map(|machine| {
            health(&world.clone().release(release), machine)["remediation"]["allowed"] == true
        })
    };
    assert_eq!([first("v1.9.4"), first("v1.9.5")], [[true, false, false], [false, true, false]]);
}

#[test]
fn domains_are_ranked_by_their_outdated_machines_from_1_9_2() {
    let extra = steady()
        .copy("*/prod-cp-qcgc8", "qcgc8", "new01")
        .copy("*/prod-cp-qcgc8", "qcgc8", "new02")
        .set(KCP, "spec.version", "v1.32.4");
    let world = in_domains(extra, ["a", "b", "b"]).running("Machine/prod-cp-new*", "v1.32.4").set(
        "Machine/prod-cp-new*",
        "spec.failureDomain",
        "a",
    );
    let first = |release| {
        places(&world.clone().v1beta1().release(release), CP).iter().position(|place| *place == 1)
    };
    assert_eq!([first("v1.9.1"), first("v1.9.2")], [Some(0), Some(1)]);
}

#[test]
fn a_marked_worker_only_ties_with_an_unhealthy_one_on_1_8() {
    let world =
        steady().outdated().without_node(WORKER[0], 1).annotate(WORKER[1], MARK, "").v1beta1();
    assert_eq!(
        ["v1.8.12", "v1.9.0"].map(|release| places(&world.clone().release(release), WORKER)),
        [[1, 2], [2, 1]]
    );
}

#[test]
fn only_1_8_compares_the_other_fields() {
    let world = steady().set(MD, "spec.template.spec.providerID", "other").v1beta1();
    assert_eq!(
        world.clone().release("v1.8.12").report().verdict(WORKER[0]),
        "outdated: machine-template"
    );
    assert_eq!(world.release("v1.9.0").report().verdict(WORKER[0]), "up-to-date");
}

#[test]
fn a_topology_takes_no_new_patch_in_mid_upgrade_from_1_9_6() {
    let world = steady().topology("v1.32.4").set(KCP, "spec.version", "v1.32.4").v1beta1();
    let errors = |release| {
        edit(&world.clone().release(release), CLUSTER, "spec.topology.version", "v1.32.5")
            .codes("error")
            .join(" ")
    };
    assert_eq!([errors("v1.9.5"), errors("v1.9.6")], ["", "refused"]);
}

#[test]
fn a_control_plane_label_with_a_value_hides_a_machine_from_1_13() {
    let world = steady().flag_changed().label(CP[0], "cluster.x-k8s.io/control-plane", "true");
    assert_eq!(
        verdicts(&world, CP[0], ["v1.12.11", "v1.13.0"]),
        ["outdated: kubeadm-config", "up-to-date"]
    );
}

#[test]
fn certificates_that_are_not_known_to_be_there_stop_preflight_from_1_13() {
    let world =
        steady().flag_changed().condition(KCP, "CertificatesAvailable=Unknown/Inspecting", "", 5);
    assert_eq!(blockers(&world, ["v1.12.11", "v1.13.0"]), ["", "certificates-unavailable"]);
}

#[test]
fn a_machine_set_runs_its_preflight_checks_by_default_from_1_9() {
    let world = steady().workers_at("v1.31.4").set(MD, "spec.replicas", 3).v1beta1();
    assert_eq!(blockers(&world, ["v1.8.12", "v1.9.0"]), ["", "preflight"]);
}

#[test]
fn a_bootstrap_template_can_skip_a_preflight_check_from_1_14() {
    let world = steady().workers_at("v1.31.4").set(MD, "spec.replicas", 3).annotate(
        "KubeadmConfigTemplate/prod-md-1",
        "machineset.cluster.x-k8s.io/skip-preflight-checks",
        "KubeadmVersionSkew",
    );
    assert_eq!(blockers(&world, ["v1.13.5", "v1.14.0"]), ["preflight", ""]);
}

#[test]
fn a_health_check_reads_the_machines_own_conditions_from_1_12() {
    let rule = json!([{"type": "InfrastructureReady", "status": "False", "timeoutSeconds": 60}]);
    let world = steady().set(CHECK, "spec.checks.unhealthyMachineConditions", rule);
    let failed =
        world.clone().condition(WORKER[0], "InfrastructureReady=False/NotReady", "stopped", 2);
    assert_eq!(states(&failed, WORKER[0], ["v1.11.11", "v1.12.0"]), ["healthy", "unhealthy"]);
    assert_eq!(health(&world, WORKER[0])["state"], "healthy");
}

#[test]
fn a_terminal_failure_makes_a_machine_unhealthy_until_1_11() {
    let world =
        steady().v1beta1().set(WORKER[0], "status.failureMessage", "the instance was terminated");
    assert_eq!(states(&world, WORKER[0], ["v1.10.10", "v1.11.0"]), ["unhealthy", "healthy"]);
}

#[test]
fn an_annotated_machine_is_remediated_first_from_1_10() {
    let world =
        (steady().set_time(WORKER[1], "metadata.creationTimestamp", 90).silent(WORKER[1], 9))
            .annotate(WORKER[0], REMEDIATE, "")
            .v1beta1()
            .set(MD, "spec.strategy.remediation.maxInFlight", 1);
    let first = |release| {
        WORKER.map(|machine| {
            health(&world.clone().release(release), machine)["remediation"]["allowed"] == true
        })
    };
    assert_eq!([first("v1.9.11"), first("v1.10.0")], [[false, true], [true, false]]);
}

#[test]
fn a_control_plane_waits_for_its_topologys_version_from_1_10() {
    let world = steady().topology("v1.32.5").rolled(KCP, "spec.version", "v1.32.4").v1beta1();
    assert_eq!(blockers(&world, ["v1.9.11", "v1.10.0"]), ["", "preflight"]);
}

#[test]
fn a_class_can_chain_upgrades_from_1_12() {
    let world = steady().topology("v1.32.3").set(
        CLASS,
        "spec.kubernetesVersions",
        json!(["v1.32.3", "v1.33.1", "v1.34.1"]),
    );
    let refused = |release| {
        edit(&world.clone().release(release), CLUSTER, "spec.topology.version", "v1.34.1").0["plan"]
            ["refused"]
            .clone()
    };
    assert_eq!([refused("v1.11.11"), refused("v1.12.0")], [1, 0]);
}

#[test]
fn a_machine_may_be_updated_in_place_from_1_12() {
    let is_eligible = |release| {
        let world = steady()
            .flag_changed()
            .with(crate::releases::controller(release, "InPlaceUpdates=true"));
        world.report().machine(CP[0])["inPlace"] == "eligible"
    };
    assert_eq!([is_eligible("v1.11.11"), is_eligible("v1.12.0")], [false, true]);
}

#[test]
fn a_references_uid_counts_until_1_11() {
    let world = steady().v1beta1().set(SET, "spec.template.spec.infrastructureRef.uid", "5f1c");
    assert_eq!(
        verdicts(&world, WORKER[0], ["v1.10.10", "v1.11.0"]),
        ["outdated: infrastructure-template", "up-to-date"]
    );
}

#[test]
fn a_field_of_the_kubeadm_config_is_compared_from_the_release_that_has_it() {
    for (path, value, releases) in [
        ("bootCommands", json!(["true"]), ["v1.9.11", "v1.10.0"]),
        ("clusterConfiguration.encryptionAlgorithm", json!("ECDSA-P256"), ["v1.11.11", "v1.12.0"]),
        (
            "diskSetup.partitions.0.diskLayout",
            json!([{"percentage": 100}]),
            ["v1.12.11", "v1.13.0"],
        ),
        ("files.0.contentFormat", json!("Template"), ["v1.13.5", "v1.14.0"]),
    ] {
        let partitions = json!({"partitions": [{"device": "/dev/sdb", "layout": true}]});
        let world = (steady().set("KubeadmConfig/prod-cp-*", "spec.diskSetup", partitions.clone()))
            .set(KCP, "spec.kubeadmConfigSpec.diskSetup", partitions)
            .set(KCP, &format!("spec.kubeadmConfigSpec.{path}"), value);
        assert_eq!(
            verdicts(&world, CP[1], releases),
            ["up-to-date", "outdated: kubeadm-config"],
            "{path}"
        );
    }
}
