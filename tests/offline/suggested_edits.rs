//! Each edit that a report suggests is one that the webhooks accept, and that lasts.

use crate::support::run::text;
use crate::support::world::*;
use serde_json::{Value, json};

const UNCHECKED: &str = "unsafe.topology.cluster.x-k8s.io/disable-update-version-check";
const PAUSED: &str = "cluster.x-k8s.io/paused";

/// The whole object `selector` as the command `next` would leave it.
fn after_command(world: &World, selector: &str, next: &str) -> World {
    let mut object = world.get(selector);
    let resource = format!("{}s.", text(&object["kind"]).to_lowercase());
    assert!(next.contains(&resource) && next.contains(name(selector)), "{next}");
    let last = next.rsplit(' ').next().unwrap().trim_matches('\'');
    if next.contains("--type=merge") {
        json_patch::merge(&mut object, &serde_json::from_str(last).unwrap());
    } else if next.contains("--type=json") {
        let patch: json_patch::Patch = serde_json::from_str(last).unwrap();
        json_patch::patch(&mut object, &patch).unwrap();
    } else {
        assert!(next.contains(" annotate "), "{next}");
        let (key, value) = match last.split_once('=') {
            Some((key, value)) => (key, Value::from(value)),
            None => (last.trim_end_matches('-'), Value::Null),
        };
        json_patch::merge(&mut object, &json!({"metadata": {"annotations": {key: value}}}));
    }
    assert_ne!(object, world.get(selector), "{next}");
    manifest_of(world, selector, &object)
}

fn manifest_of(world: &World, selector: &str, object: &Value) -> World {
    world.manifests(&[selector]).set(selector, "spec", object["spec"].clone()).set(
        selector,
        "metadata.annotations",
        object["metadata"].get("annotations").cloned().unwrap_or(json!({})),
    )
}

fn is_refused(world: &World, change: &World) -> bool {
    world.plan(change).codes("error").contains(&"refused")
}

/// The control plane has not finished v1.33.0, and the topology asks for more.
fn deadlock(topology: &str) -> World {
    steady().topology(topology).rolled(KCP, "spec.version", "v1.33.0")
}

fn drifted() -> World {
    steady().set("DevMachineTemplate/*", "spec.template.spec.size", "large")
}

#[test]
fn no_suggested_command_is_refused() {
    let deferred = json!({"topology.cluster.x-k8s.io/defer-upgrade": ""});
    let entry = "spec.topology.workers.machineDeployments.0.metadata.annotations";
    let hook = "before-upgrade.hook.cluster.cluster.x-k8s.io/backup";
    let expiring = steady().set_time(ALL_CP, "status.certificatesExpiryDate", -20 * 24 * 60);
    let only_workers_drifted =
        steady().set("DevMachineTemplate/prod-md-1", "spec.template.spec.size", "large");
    for (world, code, selector) in [
        (deadlock("v1.33.1"), "preflight", KCP),
        (deadlock("v1.34.0").release("v1.11.11"), "preflight", CLUSTER),
        (deadlock("v1.34.0").release("v1.11.11").without_node(CP[2], 60), "preflight", CLUSTER),
        (steady().outdated().set(CLUSTER, "spec.paused", true), "paused", CLUSTER),
        (steady().rolling_workers().set(MD, "spec.paused", true), "paused", MD),
        (steady().flag_changed().annotate(KCP, PAUSED, ""), "paused", KCP),
        (drifted(), "template-drift", KCP),
        (drifted().v1beta1(), "template-drift", KCP),
        (only_workers_drifted.clone(), "template-drift", MD),
        (only_workers_drifted.v1beta1(), "template-drift", MD),
        (expiring.clone(), "certificates-expire", KCP),
        (expiring.v1beta1(), "certificates-expire", KCP),
        (steady().topology("v1.32.4").annotate(CLUSTER, hook, ""), "lifecycle-hook", CLUSTER),
        (
            steady().control_plane_at("v1.32.4").topology("v1.32.4").set(CLUSTER, entry, deferred),
            "upgrade-deferred",
            CLUSTER,
        ),
    ] {
        let report = world.report();
        let next = text(&report.finding(code)["next"]);
        assert!(!is_refused(&world, &after_command(&world, selector, next)), "{code}: {next}");
    }
}

#[test]
fn a_version_to_go_back_to_comes_with_what_the_webhook_asks_for() {
    let version = "spec.topology.version";
    let skipping = steady().topology("v1.34.0").rolled(KCP, "spec.version", "v1.34.0");
    let lowered = steady().topology("v1.31.4");
    for (world, code, goal) in
        [(skipping, "minor-skipped", "v1.33.0"), (lowered, "minor-downgrade", "v1.32.3")]
    {
        world.report().assert_finds(code, &[&goal[..5], UNCHECKED]);
        let change = world.manifests(&[CLUSTER]).set(CLUSTER, version, goal);
        assert!(is_refused(&world, &change), "{code}");
        assert!(!is_refused(&world, &change.annotate(CLUSTER, UNCHECKED, "")), "{code}");
    }
}

#[test]
fn a_version_without_a_topology_goes_back_by_one_minor_in_each_edit() {
    for (set_to, code, advice, first_edit) in [
        ("v1.34.0", "minor-skipped", "version to v1.33 and", "v1.33.0"),
        ("v1.31.4", "minor-downgrade", "back to v1.32.", "v1.32.3"),
        ("v1.30.4", "minor-downgrade", "back to v1.32, by one minor", "v1.31.4"),
    ] {
        let world = steady().rolled(KCP, "spec.version", set_to);
        world.report().assert_finds(code, &[advice]);
        let change = world.manifests(&[KCP]).set(KCP, "spec.version", first_edit);
        assert!(!is_refused(&world, &change), "{set_to}");
    }
}

#[test]
fn a_step_that_flux_or_argo_cd_would_undo_leads_to_git() {
    let paused = steady().outdated().set(CLUSTER, "spec.paused", true);
    let by_flux = paused.clone().label(CLUSTER, "kustomize.toolkit.fluxcd.io/name", "fleet");
    let by_argo = paused.label(CLUSTER, "argocd.argoproj.io/instance", "fleet");
    for (world, resource) in [(&by_flux, "get kustomizations"), (&by_argo, "get applications")] {
        let report = world.report();
        report.assert_finds("paused", &["at its source", resource, "metadata.name=fleet"]);
        assert!(!text(&report.finding("paused")["next"]).contains("patch"));
    }
    let fields = json!({"f:spec": {"f:paused": {}}});
    let entry = json!({"manager": "kubectl-patch", "operation": "Update", "fieldsV1": fields});
    let by_hand = by_flux.set(CLUSTER, "metadata.managedFields.+", entry).report();
    by_hand.assert_finds("paused", &[r#"{"paused":false}"#]);
}
