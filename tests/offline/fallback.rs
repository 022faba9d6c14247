//! What is assumed of a provider, a value or a release that is not known.

use crate::support::distributions::made_up;
use crate::support::providers::*;
use crate::support::run::{assert_says, text};
use crate::support::world::*;
use serde_json::json;

const NONE: [&str; 0] = [];
const STRATEGY: &str = "spec.rollout.strategy";

#[test]
fn status_ready_alone_never_shows_that_work_is_over() {
    assert_says(&made_up().report().unfinished(), &["says only that it is ready"]);
    let ready = made_up().condition(PLANE, "Ready=True/Ready", "", 60);
    assert_eq!(ready.report().unfinished(), "");
    for (state, is_over) in [
        ("Ready=Unknown/Waiting", false),
        ("Reconciled=False/Waiting", false),
        ("Reconciled=True/Done", true),
        ("NodesProgressing=True/Rolling", false),
        ("NodesProgressing=False/Done", true),
        ("AddonsUpdating=True/Rolling", false),
        ("Upgradeable=False/Pinned", true),
    ] {
        let unfinished = ready.clone().condition(PLANE, state, "", 2).report().unfinished();
        assert_eq!(unfinished.is_empty(), is_over, "{state}: {unfinished}");
    }
}

#[test]
fn an_unknown_strategy_costs_the_order_and_no_verdict() {
    let known = steady().outdated();
    assert!(known.report().machine(WORKER[0]).get("order").is_some());
    for world in [
        known.clone().set(MD, STRATEGY, json!({"type": "BlueGreen"})),
        known.set(MD, "spec.deletion.order", "Cheapest"),
    ] {
        let report = world.report();
        let machine = report.machine(WORKER[0]);
        assert_eq!((text(&machine["verdict"]), machine.get("order")), ("outdated", None));
        assert_says(
            text(&machine["note"]),
            &["does not know its rollout strategy or deletion order"],
        );
        assert!(!report.codes("notice").contains(&"unreadable"));
    }
}

#[test]
fn under_the_strategy_in_place_no_machine_is_replaced() {
    let in_place = json!({"type": "InPlace"});
    let world = steady().set(KCP, STRATEGY, in_place.clone()).set(MD, STRATEGY, in_place);
    assert_eq!(world.report().verdicts(), ["up-to-date"]);

    let report = world.clone().flag_changed().report();
    let machine = report.machine(CP[0]);
    assert_eq!((text(&machine["inPlace"]), machine.get("replacedBy")), ("due", None));

    let raised = world.manifests(&[KCP]).set(KCP, "spec.version", "v1.32.4");
    assert_eq!(world.plan(&raised).edits(), ["spec.version: in-place"]);
    assert_says(&world.text("plan --to-version v1.32.4"), &["0 Machines would be replaced"]);
}

#[test]
fn a_plan_refuses_only_a_strategy_that_is_new_and_unknown() {
    for (owner, name) in [(KCP, "InPlace"), (KCP, "ROLLING"), (MD, "ROLLING")] {
        let edited = steady().manifests(&[owner]).set(owner, "spec.rollout.strategy.type", name);
        assert_eq!(steady().run_plan(&edited, "--fail-on refused").code, 1, "{owner} {name}");
        let stored = steady().set(owner, "spec.rollout.strategy.type", name);
        let scaled = edited.set(owner, "spec.replicas", 5);
        assert_eq!(stored.run_plan(&scaled, "--fail-on refused").code, 0, "{owner} {name}");
    }
}

#[test]
fn an_unknown_verdict_names_the_fields_that_differ() {
    let note = |world: &World, machine| text(&world.report().machine(machine)["note"]).to_owned();
    let other = steady().other_provider();
    assert!(!note(&other, CP[0]).contains("differs"));
    let rotated = other.set(PLANE, "spec.machineTemplate.spec.infrastructureRef.name", "next");
    assert_says(&note(&rotated, CP[0]), &["decides", "infrastructureRef.name"]);

    let older = settled(K0S).set(INVENTORY, "version", "v2.0.2");
    assert!(!note(&older, MEMBERS[0]).contains("differs"));
    let edited = older.set(PLANE, "spec.k0sConfigSpec.workingDir", "/srv");
    assert_eq!(edited.report().verdict(MEMBERS[0]), "unknown: other-provider");
    assert_says(&note(&edited, MEMBERS[0]), &["k0sConfigSpec.workingDir"]);
}

#[test]
fn the_fault_of_one_k0smotron_release_is_named_for_that_release_alone() {
    let copy = "k0s.controlplane.cluster.x-k8s.io/k0s-config";
    let world = settled(K0S).annotate(MEMBERS[0], copy, r#"{"args":["--enable-worker"]}"#);
    let under = |release| world.clone().set(INVENTORY, "version", release).report();
    under("v2.0.0").assert_finds("known-fault", &["prod-cp-first shows", "#1478", "v2.0.1"]);
    assert!(!under("v2.0.1").codes("notice").contains(&"known-fault"));
}

#[test]
fn a_patch_that_was_not_read_is_not_certain_of_a_known_fault() {
    let world =
        steady().unset("KubeadmConfig/prod-cp-q28xg", "spec.joinConfiguration.controlPlane");
    for (release, verdict) in [
        ("v1.14.0", "outdated: kubeadm-config"),
        ("v1.13.6", "unknown: release-range"),
        ("v1.14.1", "unknown: release-range"),
        ("v1.14.2", "up-to-date"),
    ] {
        let report = world.clone().release(release).report();
        assert_eq!(report.verdict(CP[1]), verdict, "{release}");
        assert_eq!(report.codes("notice").contains(&"known-fault"), release == "v1.14.0");
    }
}

#[test]
fn a_later_series_is_not_certain_of_a_field_that_is_not_known() {
    let world = steady().set(KCP, "spec.kubeadmConfigSpec.clusterConfiguration.novelty", "a").set(
        MD,
        "spec.template.spec.novelty",
        "a",
    );
    assert_eq!(world.report().verdicts(), ["up-to-date"]);
    assert_eq!(world.release("v1.15.0").report().verdicts(), ["unknown: release-range"]);
}

#[test]
fn a_worker_whose_version_is_pinned_does_not_follow_the_topology() {
    let world = steady().topology("v1.32.4").control_plane_at("v1.32.4").release("v1.15.0");
    assert_eq!(world.report().verdict(WORKER[0]), "outdated: version");
    let pinned = |version| {
        let field = "spec.topology.workers.machineDeployments.0.version";
        world.clone().set(CLUSTER, field, version).report()
    };
    assert_eq!(pinned("v1.32.3").verdict(WORKER[0]), "up-to-date");
    assert_eq!(pinned("v1.32.3").codes("blocker"), NONE);
    assert_eq!(pinned("v1.32.4").verdict(WORKER[0]), "unknown: release-range");
}

#[test]
fn a_mirrored_image_names_its_release_and_a_vendors_build_does_not() {
    let source = |image: &str| {
        let world = steady().with(crate::releases::controller("v1.12.3", ""));
        let report = world.replace("capi/kubeadm-control-plane-controller", image).report();
        text(&report.0["clusterApi"]["controlPlane"]["source"]).to_owned()
    };
    assert_eq!(source("rancher/mirrored-kubeadm-control-plane-controller"), "controller-image");
    assert_eq!(source("vendor/control-plane-manager"), "provider-inventory");
}

#[test]
fn a_retired_api_version_shows_no_recent_release() {
    let world = steady().remove("Provider/*").replace("x-k8s.io/v1beta2", "x-k8s.io/v1alpha4");
    world.report().assert_finds("unknown-release", &["v1.5 or earlier is older"]);
}

#[test]
fn only_rke2_scales_down_a_machine_that_is_not_ready_first() {
    let blockers = |name| {
        let world = settled(name)
            .set(PLANE, "spec.replicas", 2)
            .condition(MEMBERS[1], "Ready=False/NotReady", "", 60)
            .condition(MEMBERS[1], "AgentHealthy=False/Failed", "", 60);
        world.report().causes().join(" ")
    };
    assert_eq!([blockers(RKE2), blockers(K3S)], ["", "preflight"]);
}
