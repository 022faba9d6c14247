//! `plan -f` on a Cluster with a ClusterClass: what the webhook takes, and what the topology passes
//! on.

use crate::plan_files::{counts, edit};
use crate::support::run::assert_says;
use crate::support::world::*;
use serde_json::json;

const VERSION: &str = "spec.topology.version";
const DOMAIN: &str = "spec.topology.workers.machineDeployments.0.failureDomain";

fn settled() -> World {
    steady().topology("v1.32.3")
}

fn external_patches() -> serde_json::Value {
    json!([{"name": "new", "external": {"generatePatchesExtension": "generate.example"}}])
}

fn refusal(world: &World, version: &str) -> Option<String> {
    let report = edit(world, CLUSTER, VERSION, version);
    report
        .findings()
        .find(|finding| finding["code"] == "refused")
        .map(|finding| finding["message"].to_string())
}

#[test]
fn a_topology_is_predicted_as_far_as_it_is_passed_on_unchanged() {
    let world = steady().topology("v1.32.3");
    assert_eq!(counts(&edit(&world, CLUSTER, "spec.topology.version", "v1.33.1")), [5, 0, 0]);
    assert_eq!(
        edit(&world, CLUSTER, "spec.topology.version", "v1.31.1").codes("error"),
        ["refused"]
    );
    assert_eq!(
        edit(&world, CLUSTER, "spec.topology.workers.machineDeployments.0.replicas", 3).0["plan"]["added"],
        1
    );
    assert_eq!(
        counts(&edit(&world, CLUSTER, "spec.topology.controlPlane.metadata.labels.team", "a")),
        [0, 3, 0]
    );
    let sized = edit(
        &world.clone().remove(CLASS),
        CLUSTER,
        "spec.topology.variables",
        json!([{"name": "size", "value": "large"}]),
    );
    assert_eq!(counts(&sized), [0, 0, 5]);
    let direct = edit(&world, KCP, "spec.version", "v1.32.4");
    assert_eq!((counts(&direct), direct.codes("notice")), ([0; 3], vec!["topology-reverts"]));
}

#[test]
fn a_class_template_reaches_the_groups_that_are_made_from_it_and_an_extension_all() {
    let world = steady().topology("v1.32.3").copy(
        "KubeadmConfigTemplate/prod-md-1",
        "prod-md-1",
        "class-workers",
    );
    let report =
        edit(&world, "KubeadmConfigTemplate/class-workers", "spec.template.spec.verbosity", 5);
    assert_eq!(report.verdicts(), ["up-to-date", "outdated: bootstrap-template"]);
    assert_eq!(counts(&edit(&world, CLASS, "spec.patches", external_patches())), [0, 0, 5]);
}

#[test]
fn a_class_in_another_namespace_reaches_its_clusters_and_a_namesake_does_not() {
    let world = settled().copy(CLASS, "steady", "classes");
    let patched = |world: &World| {
        let manifests =
            World { items: vec![world.manifests(&[CLASS]).items.remove(1)], at: world.at };
        counts(
            &world
                .run_plan(&manifests.set(CLASS, "spec.patches", external_patches()), "-A -o json")
                .report(),
        )
    };
    assert_eq!(patched(&world), [0, 0, 0]);
    assert_eq!(
        patched(&world.set(CLUSTER, "spec.topology.classRef.namespace", "classes")),
        [0, 0, 5]
    );
}

#[test]
fn a_failure_domain_comes_from_the_entry_or_else_from_the_class() {
    assert_eq!(
        edit(&settled(), CLUSTER, DOMAIN, "b").verdicts(),
        ["up-to-date", "outdated: failure-domain"]
    );
    let in_a = (settled().set(CLUSTER, DOMAIN, "a"))
        .set(MD, "spec.template.spec.failureDomain", "a")
        .set(SET, "spec.template.spec.failureDomain", "a");
    let dropped = |world: World| {
        world.plan(&world.manifests(&[CLUSTER]).unset(CLUSTER, DOMAIN)).verdict(WORKER[0])
    };
    assert_eq!(dropped(in_a.clone()), "outdated: failure-domain");
    assert_eq!(
        dropped(in_a.clone().set(CLASS, "spec.workers.machineDeployments.0.failureDomain", "a")),
        "up-to-date"
    );
    assert_eq!(dropped(in_a.remove(CLASS)), "unknown: not-predicted");
}

#[test]
fn a_field_of_the_topology_that_is_not_known_gives_unknown_where_it_reaches() {
    for (path, expected) in [
        ("spec.topology.workers.machineDeployments.0.placement", [0, 0, 2]),
        ("spec.topology.controlPlane.placement", [0, 0, 3]),
        ("spec.topology.placement", [0, 0, 5]),
        ("spec.topology.workers.machineDeployments.0.deletion.order", [0, 0, 0]),
    ] {
        // The server has stored the field, so the kind has it.
        let stored = settled().set(CLUSTER, path, "Newest");
        assert_eq!(counts(&edit(&stored, CLUSTER, path, "Oldest")), expected, "{path}");
    }
}

#[test]
fn a_forced_rollout_is_passed_on_in_either_api_version() {
    let path = "spec.topology.controlPlane.rollout.after";
    for world in [settled(), settled().v1beta1().release("v1.14.0")] {
        let report = edit(&world, CLUSTER, path, world.ago(1));
        assert_says(&report.verdict(CP[0]), &["outdated", "rollout-after"]);
        assert_eq!(report.verdict(WORKER[0]), "up-to-date");
    }
}

#[test]
fn the_webhook_checks_a_new_version_against_the_class_and_the_last_upgrade() {
    let listing = settled().set(CLASS, "spec.kubernetesVersions", json!(["v1.32.3", "v1.33.1"]));
    let extended =
        settled().set(CLASS, "spec.upgrade.external.generateUpgradePlanExtension", "planner");
    let hooked = settled().annotate(
        CLUSTER,
        "runtime.cluster.x-k8s.io/pending-hooks",
        "AfterClusterUpgrade",
    );
    let unchecked = settled().annotate(
        CLUSTER,
        "unsafe.topology.cluster.x-k8s.io/disable-update-version-check",
        "",
    );
    for (world, version, why) in [
        (&listing, "v1.33.1", None),
        (&listing, "v1.33.2", Some("not among the kubernetesVersions")),
        (&settled(), "v1.34.0", Some("plans no chained upgrade")),
        (&extended, "v1.34.0", None),
        (&hooked, "v1.32.4", Some("AfterClusterUpgrade hook")),
        (&settled(), "v1.32.2", Some("cannot be downgraded")),
        (&unchecked, "v1.32.2", None),
        (&unchecked, "v1.33", Some("three numbers")),
    ] {
        let found = refusal(world, version);
        assert_eq!(found.is_some(), why.is_some(), "{version}: {found:?}");
        assert_says(&found.unwrap_or_default(), why.as_slice());
    }
}

#[test]
fn a_cluster_is_checked_against_the_class_that_comes_with_it() {
    let world = settled().set(CLASS, "spec.kubernetesVersions", json!(["v1.32.3"]));
    let manifests = world.manifests(&[CLUSTER, CLASS]).set(CLUSTER, VERSION, "v1.33.1");
    assert_eq!(world.plan(&manifests).0["plan"]["refused"], 1);
    assert_eq!(
        world.plan(&manifests.set(CLASS, "spec.kubernetesVersions.+", "v1.33.1")).0["plan"]["refused"],
        0
    );
}

#[test]
fn a_skipped_minor_passes_no_gate_where_the_class_was_not_seen() {
    let world = settled().remove(CLASS);
    let code = |version: &str, gates: &str| {
        world
            .run_plan(
                &world.manifests(&[CLUSTER]).set(CLUSTER, VERSION, version),
                &format!("--fail-on {gates}"),
            )
            .code
    };
    assert_eq!(
        [
            code("v1.34.0", "refused"),
            code("v1.34.0", "refused,unknown"),
            code("v1.33.0", "refused,unknown")
        ],
        [2, 1, 0]
    );
    edit(&world, CLUSTER, VERSION, "v1.34.0").assert_finds("not-predicted", &["ClusterClass"]);
}
