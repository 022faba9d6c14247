//! Agreement with the comparisons of RKE2, Talos, k3s and k0s, and what depends on their releases.

use crate::support::providers::*;
use crate::support::run::{Report, Run, assert_says, each, text, verdict};
use crate::support::world::{World, steady};
use serde_json::{Value, json};
use std::collections::HashMap;

/// Gives the number of Machines that were compared.
fn assert_agrees<'a>(report: &Report, cases: impl Iterator<Item = &'a Value>) -> usize {
    let clusters: HashMap<&str, &Value> =
        each(&report.0, "clusters").map(|it| (text(&it["namespace"]), it)).collect();
    let mut compared = 0;
    for case in cases {
        let cluster = clusters[text(&case["items"][0]["metadata"]["namespace"])];
        for machine in each(&cluster["groups"][0], "machines") {
            let mut found: Vec<&str> =
                each(machine, "reasons").map(|reason| text(&reason["code"])).collect();
            found.sort();
            let about = format!("{}: {} is {}", case["about"], machine["name"], verdict(machine));
            assert_eq!(json!(found), case["reasons"][text(&machine["name"])], "{about}");
            assert_ne!(machine["verdict"], "unknown", "{about}");
            compared += 1;
        }
    }
    compared
}

#[test]
fn every_generated_cluster_gets_its_providers_reasons() {
    let compare = |name: &str| {
        let set = set(name);
        assert_agrees(&world_of(&set, each(&set, "cases")).ask("rollout"), each(&set, "cases"))
    };
    assert_eq!(SETS.map(compare).iter().sum::<usize>(), 5_559);
}

#[test]
fn a_snapshot_gives_the_same_verdicts() {
    for set in SETS.map(set) {
        let is_sampled = |(at, case): &(usize, &Value)| at % 4 == 0 || case["field"].is_null();
        let sample = || each(&set, "cases").enumerate().filter(is_sampled).map(|(_, case)| case);
        let snapshot = world_of(&set, sample()).text("snapshot");
        let report = Run::new("rollout --from - -o json").input(snapshot).finish().report();
        assert!(assert_agrees(&report, sample()) > 150);
        assert_eq!(report.0["clusterApi"]["providers"][0]["source"], "provider-inventory");
    }
}

#[test]
fn what_an_early_snapshot_masked_whole_is_unknown() {
    let digest = "masked:0123456789abcdef0123456789abcdef";
    let turtles = generated(RKE2, "Turtles added its agent");
    for world in [
        settled(RKE2).annotate(
            "Machine/*",
            "controlplane.cluster.x-k8s.io/rke2-server-configuration",
            digest,
        ),
        settled(K0S).annotate("Machine/*", "k0s.controlplane.cluster.x-k8s.io/k0s-config", digest),
        turtles.replace("sh /opt/system-agent-install.sh", digest),
    ] {
        assert_eq!(world.report().verdict(MEMBERS[1]), "unknown: not-predicted");
    }
}

#[test]
fn no_report_or_snapshot_shows_a_providers_secret() {
    let patch = json!([{"op": "add", "path": "/machine/token", "value": "s3cr3t"}]);
    for (name, field, value) in [
        (RKE2, "agentConfig.additionalUserData.data.a", json!("s3cr3t")),
        (RKE2, "serverConfig.kubeAPIServer.extraEnv.A", json!("s3cr3t")),
        (RKE2, "serverConfig.kubeAPIServer.extraArgs", json!(["oidc-client-secret=s3cr3t"])),
        (K3S, "kthreesConfigSpec.preK3sCommands", json!(["login s3cr3t"])),
        (TALOS, "controlPlaneConfig.controlplane.configPatches", patch),
        (
            TALOS,
            "controlPlaneConfig.controlplane.strategicPatches",
            json!(["machine: {env: {A: s3cr3t}}"]),
        ),
        (TALOS, "controlPlaneConfig.controlplane.data", json!("{machine: {ca: {crt: s3cr3t}}}")),
        (K0S, "k0sConfigSpec.downloadURL", json!("https://bot:s3cr3t@files.example/k0s")),
        (K0S, "k0sConfigSpec.provisioner.ignition.additionalConfig", json!("s3cr3t")),
    ] {
        let world = settled(name).set(PLANE, &format!("spec.{field}"), value);
        assert_eq!(world.report().verdicts(), ["outdated: bootstrap-config"], "{field}");
        ["rollout -o json", "snapshot"]
            .iter()
            .for_each(|words| assert!(!world.text(words).contains("s3cr3t"), "{field}"));
    }
}

#[test]
fn a_providers_release_is_read_from_each_source() {
    let container = json!({"name": "manager", "image": "registry.example:5000/cluster-api-provider-rke2-controlplane:v0.24.1"});
    let mut deployment = object(
        "apps/v1",
        "Deployment",
        "manager",
        json!({"template": {"spec": {"containers": [container]}}}),
    );
    deployment["metadata"]["labels"] = json!({"cluster.x-k8s.io/provider": "control-plane-rke2"});
    let installed = |api_version: &str, kind: &str, name: &str, spec: Value| {
        let mut provider = object(api_version, kind, name, spec);
        provider["status"] = json!({"installedVersion": "v0.23.0"});
        provider
    };
    let of_operator =
        installed("operator.cluster.x-k8s.io/v1alpha2", "ControlPlaneProvider", "rke2", json!({}));
    let turtles_spec = json!({"type": "controlPlane", "name": "rke2"});
    let of_turtles =
        installed("turtles-capi.cattle.io/v1alpha1", "CAPIProvider", "ours", turtles_spec);
    let unstated = settled(RKE2).remove(INVENTORY);
    for (world, [min, max, source]) in [
        (settled(RKE2), ["v0.25.0", "v0.25.0", "provider-inventory"]),
        (settled(RKE2).with(deployment), ["v0.24.1", "v0.24.1", "controller-image"]),
        (unstated.clone().with(of_operator), ["v0.23.0", "v0.23.0", "operator"]),
        (unstated.clone().with(of_turtles), ["v0.23.0", "v0.23.0", "operator"]),
        (unstated, ["v0.22.0", "v0.25.0", "object-traces"]),
        (
            settled(RKE2).set(INVENTORY, "version", "v0.21.1"),
            ["v0.22.0", "v0.25.0", "object-traces"],
        ),
    ] {
        let expected = json!([{"name": "rke2", "min": min, "max": max, "source": source}]);
        let mut found = world.report().0["clusterApi"]["providers"].take();
        found[0].as_object_mut().unwrap().remove("inPlaceUpdates");
        assert_eq!(found, expected);
    }
    assert!(steady().report().0["clusterApi"].get("providers").is_none());
}

#[test]
fn a_release_is_needed_only_where_releases_disagree() {
    let verdict = |world: &World| world.report().verdict(MEMBERS[0]);
    for name in [RKE2, OLD_RKE2, TALOS, K3S] {
        assert_eq!(verdict(&settled(name).remove(INVENTORY)), "up-to-date", "{name}");
    }
    let bare = settled(RKE2).set(MEMBERS[0], "spec.version", "v1.32.4");
    assert_eq!(verdict(&bare), "outdated: version");
    assert_eq!(verdict(&bare.clone().remove(INVENTORY)), "unknown: release-range");
    let kept = bare.set(INVENTORY, "version", "v0.24.4").condition(
        MEMBERS[0],
        "UpToDate=False/NotUpToDate",
        "",
        60,
    );
    assert_eq!(kept.text("rollout").lines().count(), 1);

    let k0s = settled(K0S).remove(INVENTORY);
    assert_eq!(verdict(&k0s), "unknown: release-range");
    assert_eq!(verdict(&k0s.condition(MEMBERS[2], "UpToDate=True/UpToDate", "", 60)), "up-to-date");
    assert_eq!(
        verdict(&settled(K0S).set(INVENTORY, "version", "v2.0.3")),
        "unknown: other-provider"
    );
    assert_eq!(verdict(&settled(K0S).set(INVENTORY, "version", "v2.0.4")), "up-to-date");
}

#[test]
fn a_newer_release_gets_a_notice_and_its_new_fields_count() {
    let copy = r#"{"clusterDomain":"cluster.local","cni":"calico","later":true}"#;
    let world = settled(RKE2).annotate(
        MEMBERS[0],
        "controlplane.cluster.x-k8s.io/rke2-server-configuration",
        copy,
    );
    assert_eq!(world.report().verdict(MEMBERS[0]), "up-to-date");
    let report = world.set(INVENTORY, "version", "v0.26.0").report();
    assert_eq!(report.paths(MEMBERS[0]), ["serverConfig.later"]);
    report.assert_finds("unknown-release", &["RKE2 provider v0.26.0", "rules of v0.25.0"]);
}

#[test]
fn a_view_in_an_older_api_version_is_converted() {
    let k3s = settled(K3S).set(PLANE, "apiVersion", "controlplane.cluster.x-k8s.io/v1beta1");
    let k3s = (k3s.unset(PLANE, "spec.kthreesConfigSpec.serverConfig.cloudProviderName"))
        .unset(PLANE, "spec.kthreesConfigSpec.serverConfig.disableCloudController");
    assert_eq!(k3s.report().verdicts(), ["up-to-date"]);
    let k0s = (settled(K0S).set(PLANE, "apiVersion", "controlplane.cluster.x-k8s.io/v1beta1")).set(
        PLANE,
        "spec.k0sConfigSpec.preStartCommands",
        json!(["true"]),
    );
    assert_eq!(k0s.report().paths(MEMBERS[0]), ["k0sConfigSpec.preK0sCommands"]);
}

#[test]
fn a_config_of_the_wrong_type_is_unknown_and_named() {
    let world = settled(K3S).set(PLANE, "spec.kthreesConfigSpec.files", "none");
    assert_eq!(world.report().verdicts(), ["unknown: unreadable"]);
    assert_says(&world.text("rollout"), &["files in its config has the wrong type"]);
}
