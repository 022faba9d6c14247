//! Plans for the control planes of RKE2, Talos, k3s and k0s.

use crate::support::providers::*;
use crate::support::run::{Report, Run, assert_says, each, text};
use crate::support::world::World;
use crate::support::write;
use serde_json::{Value, json};

fn steps(report: &Report) -> Vec<String> {
    let step =
        |it: &Value| format!("{} {} {}", text(&it["version"]), it["machines"], text(&it["note"]));
    each(&report.0["clusters"][0], "steps").map(|it| step(it).trim_end().to_owned()).collect()
}

#[test]
fn unchanged_manifests_without_the_webhooks_defaults_change_nothing() {
    for (name, defaults) in [
        (RKE2, &["spec.agentConfig.format"][..]),
        (TALOS, &["spec.rolloutStrategy"]),
        (K3S, &["spec.kthreesConfigSpec.serverConfig.cloudProviderName"]),
        (K0S, &["spec.k0sConfigSpec.k0sInstallDir"]),
    ] {
        let world = settled(name);
        let applied = world.manifests(&[PLANE]).get(PLANE).to_string();
        let world =
            world.annotate(PLANE, "kubectl.kubernetes.io/last-applied-configuration", &applied);
        let manifests = defaults
            .iter()
            .fold(world.manifests(&[PLANE]), |manifests, field| manifests.unset(PLANE, field));
        assert_eq!(world.plan(&manifests).edits(), [""; 0], "{name}");
    }
}

#[test]
fn rke2s_webhook_drops_empty_values_and_respells_user_data() {
    let data = "spec.agentConfig.additionalUserData.data";
    let stored = json!({"packages": "\n- a\n- b\n"});
    let world = settled(RKE2).set(PLANE, data, stored.clone()).set("RKE2Config/*", data, stored);
    let replaced = |field: &str, value| {
        world.plan(&world.manifests(&[PLANE]).set(PLANE, field, value)).0["plan"]["replaced"]
            .clone()
    };
    assert_eq!(replaced("spec.files", json!([])), 0);
    assert_eq!(replaced(data, json!({"packages": "[a, b]", "runcmd": "[c]"})), 0);
    assert_eq!(replaced(data, json!({"packages": "[b, a]"})), 3);
}

#[test]
fn a_path_counts_each_providers_machines_and_keeps_its_build() {
    let path =
        |name, target: &str| steps(&settled(name).ask(&format!("plan --to-version {target}")));
    assert_eq!(path(TALOS, "v1.33.1"), ["v1.33.1 3"]);
    assert_eq!(path(RKE2, "v1.33.1+rke2r1"), ["v1.33.1+rke2r1 3"]);
    assert_eq!(path(RKE2, "v1.32.4+rke2r2"), ["v1.32.4+rke2r2 3"]);
    assert_eq!(path(K3S, "v1.33.1"), ["v1.33.1 3 append your distribution's +build suffix"]);
    assert_eq!(path(K3S, "v1.32.4"), [""; 0]);

    let in_place = settled(K0S)
        .set(PLANE, "spec.updateStrategy", "InPlace")
        .ask("plan --to-version v1.33.1+k0s.0");
    assert_eq!(steps(&in_place), ["v1.33.1+k0s.0 0 in place"]);
    let eks = hosted(
        "AWSManagedControlPlane",
        json!({"version": "v1.35.0"}),
        json!({"version": "1.35", "ready": true}),
    );
    assert_eq!(steps(&eks.ask("plan --to-version v1.35.2")), [""; 0]);
}

/// The manifests of the Cluster before and after an edit, and nothing else.
fn from_base(name: &str, field: &str, value: &Value) -> Report {
    let (folder, world) = (tempfile::tempdir().unwrap(), settled(name));
    let old = world.manifests(&["Cluster/*", PLANE, "DevMachineTemplate/*"]);
    let new = old.clone().set(PLANE, field, value.clone());
    let [old, new] =
        [("old.yaml", old), ("new.yaml", new)].map(|(file, it)| write(&folder, file, it.yaml()));
    Run::new(&format!("plan --base {old} -f {new} -o json --at {}", world.at)).finish().report()
}

#[test]
fn two_revisions_of_the_manifests_give_what_the_live_objects_give() {
    for (name, field, value, replaced) in [
        (RKE2, "spec.serverConfig.cni", json!("cilium"), 3),
        (RKE2, "spec.agentConfig.format", json!(""), 0),
        (OLD_RKE2, "spec.preRKE2Commands", json!(["true"]), 3),
        (OLD_RKE2, "spec.registrationAddress", json!("192.0.2.1"), 0),
        (TALOS, "spec.controlPlaneConfig.controlplane.talosVersion", json!("v1.12"), 3),
        (TALOS, "spec.version", json!("1.32.4"), 0),
        (K3S, "spec.kthreesConfigSpec.agentConfig.airGapped", json!(true), 3),
        (K3S, "spec.kthreesConfigSpec.agentConfig.airGapped", json!(false), 0),
        (K0S, "spec.k0sConfigSpec.preK0sCommands", json!(["true"]), 3),
        (K0S, "spec.k0sConfigSpec.k0s.spec.api.port", json!(6444), 0),
    ] {
        let world = settled(name);
        for report in [
            from_base(name, field, &value),
            world.plan(&world.manifests(&[PLANE]).set(PLANE, field, value.clone())),
        ] {
            let totals = &report.0["plan"];
            assert_eq!([&totals["replaced"], &totals["unknown"]], [replaced, 0], "{name}: {field}");
            assert_eq!(
                (report.codes("warning"), report.codes("error")),
                (vec![], vec![]),
                "{name}: {field}"
            );
        }
    }
}

#[test]
fn a_providers_webhook_refuses_what_it_holds_fixed() {
    let codes = |world: World, field: &str, value: &str| {
        world.plan(&world.manifests(&[PLANE]).set(PLANE, field, value)).codes("error").join(" ")
    };
    assert_eq!(codes(settled(K0S), "spec.version", "v1.34.1+k0s.0"), "refused");
    assert_eq!(codes(settled(K0S), "spec.version", "v1.33.1+k0s.0"), "");
    assert_eq!(codes(settled(K3S), "spec.version", "v1.34.1+k3s1"), "minor-skipped");

    let method = "spec.registrationMethod";
    assert_eq!(
        codes(settled(RKE2).set(PLANE, method, "internal-first"), method, "external-only-ips"),
        "refused"
    );
    assert_eq!(codes(settled(RKE2).unset(PLANE, method), method, "external-only-ips"), "");
}

#[test]
fn each_edit_is_told_by_what_its_provider_does_with_it() {
    for (name, field, value, effect) in [
        (RKE2, "spec.agentConfig.kubelet", json!({}), "replace"),
        (RKE2, "spec.serverConfig.kubeScheduler", json!({}), "replace"),
        (RKE2, "spec.manifestsConfigMapReference.name", json!("addons"), "future-only"),
        (RKE2, "spec.rolloutStrategy.rollingUpdate.maxSurge", json!(0), "in-place"),
        (OLD_RKE2, "spec.infrastructureRef.name", json!("other"), "in-place"),
        (TALOS, "spec.infrastructureTemplate.name", json!("other"), "replace"),
        (K3S, "spec.rolloutAfter", json!("2026-11-15T08:00:00Z"), "replace"),
        (K0S, "spec.k0sConfigSpec.k0s.spec.api.port", json!(6444), "in-place"),
        (K0S, "spec.k0sConfigSpec.k0s.spec.storage.type", json!("kine"), "future-only"),
        (K0S, "spec.k0sConfigSpec.workingDir", json!("/opt"), "replace"),
    ] {
        let world = settled(name);
        let report = world.plan(&world.manifests(&[PLANE]).set(PLANE, field, value));
        assert_eq!(report.edits(), [format!("{field}: {effect}")], "{name}");
    }
}

#[test]
fn k0s_takes_a_version_in_place() {
    let world = settled(K0S).set(PLANE, "spec.updateStrategy", "InPlace");
    let report = world.plan(&world.manifests(&[PLANE]).set(PLANE, "spec.version", "v1.32.5+k0s.0"));
    assert_eq!(report.edits(), ["spec.version: in-place"]);
    assert_eq!([&report.0["plan"]["replaced"], &report.0["plan"]["updatedInPlace"]], [0, 3]);
}

#[test]
fn a_plan_foresees_a_rollout_that_never_ends() {
    from_base(K3S, "spec.kthreesConfigSpec.files", &json!([]))
        .assert_finds("rollout-loop", &["never ends"]);
}

#[test]
fn a_base_that_could_never_settle_does_not_hide_a_new_version() {
    let old = settled(K3S).manifests(&["Cluster/*", PLANE, "DevMachineTemplate/*"]).set(
        PLANE,
        "spec.kthreesConfigSpec.files",
        json!([]),
    );
    let new = old.clone().set(
        PLANE,
        "spec.version",
        text(&old.get(PLANE)["spec"]["version"]).replace("k3s1", "k3s2"),
    );
    let plan = old.run_change_to(&new, "--fail-on outdated");
    assert_eq!(plan.code, 1);
    assert_says(&plan.stdout, &["3 Machines would be replaced", "never ends"]);
    assert_eq!(old.run_change_to(&old, "--fail-on outdated").code, 0);
}

#[test]
fn replicas_that_are_pods_or_are_left_to_the_provider_are_no_scale_down() {
    let pool = "MachinePool/nodes";
    let old = hosted("KamajiControlPlane", json!({"version": "v1.32.3", "replicas": 3}), json!({}))
        .with_pool("OtherMachinePool", "v1.32.3", "v1.32.3")
        .manifests(&["*/*"]);
    let removed = |next: World| old.change_to(&next).0["plan"]["removed"].as_u64().unwrap_or(0);
    assert_eq!(removed(old.clone().unset(PLANE, "spec.replicas")), 0);
    assert_eq!(removed(old.clone().set(PLANE, "spec.replicas", 1)), 0);
    assert_eq!(removed(old.clone().set(pool, "spec.replicas", 1)), 1);
}
