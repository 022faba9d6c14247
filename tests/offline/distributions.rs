//! Rancher's own provisioning, and HyperShift.

use crate::support::distributions::*;
use crate::support::providers::{PLANE, object};
use crate::support::run::{Report, Run, assert_says, text, verdict};
use crate::support::world::*;
use serde_json::json;

const NONE: [&str; 0] = [];
const CONTROL_PLANE_LABEL: &str = "cluster.x-k8s.io/control-plane";

fn orders<const N: usize>(report: &Report, machines: [&str; N]) -> [Option<u64>; N] {
    machines.map(|machine| report.machine(machine)["order"].as_u64())
}

/// The snapshot's text, and the report on it.
fn snapshot(world: &World) -> (String, Report) {
    let saved = world.text("snapshot");
    let run = Run::new(&format!("overview -o json --from - --at {}", world.at));
    (saved.clone(), run.input(saved).finish().report())
}

#[test]
fn a_settled_rancher_cluster_is_healthy_and_nothing_is_unknown() {
    let report = rancher().report();
    assert_eq!(report.verdicts(), ["up-to-date"]);
    assert_eq!(report.0["clusters"][0]["state"], "healthy");
    assert_eq!(report.0["clusters"][0]["desiredVersion"], OLD_BUILD);
    assert_eq!(report.codes("warning"), NONE);
    rancher().text("overview --fail-on unknown,skew");
}

#[test]
fn rancher_upgrades_in_place_tier_by_tier() {
    let raised = rancher().raised();
    let report = raised.report();
    assert_eq!(report.verdicts(), ["outdated: version"]);
    assert!(report.machines().all(|it| it["inPlace"] == "due" && it.get("replacedBy").is_none()));
    assert_eq!(report.group(MD)["waitsFor"], "the etcd Machines to be upgraded first");
    // Any of them may be the init node.
    assert_eq!(orders(&report, CP), [None; 3]);
    assert_eq!(orders(&report, WORKER), [Some(1), Some(2)]);
    assert_eq!(report.codes("blocker"), NONE);

    let begun = raised.clone().configuring(CP[2], "waiting for plan to be applied", 2).report();
    assert_eq!(orders(&begun, CP), [Some(2), Some(3), Some(1)]);
    assert_eq!(begun.machine(CP[2])["inPlace"], "updating");

    let half = raised.configured(ALL_CP, NEW_BUILD);
    assert_eq!(half.report().verdicts(), ["up-to-date", "outdated: version"]);
    assert_eq!(half.report().group(MD).get("waitsFor"), None);
    for all_at_once in ["0", "2", "100%"] {
        let world =
            half.clone().set(RANCHER, "spec.upgradeStrategy.workerConcurrency", all_at_once);
        assert_eq!(orders(&world.report(), WORKER), [Some(1); 2], "{all_at_once}");
    }

    let all = half.configured(ALL_WORKERS, NEW_BUILD);
    assert_says(&all.report().unfinished(), &["Ready=Unknown"]);
    assert_eq!(all.planner_finished().report().unfinished(), "");
}

#[test]
fn a_rancher_pool_is_still_replaced_for_a_new_template() {
    let world = rancher().raised().set(MD, "spec.template.spec.infrastructureRef.name", "next");
    let report = world.report();
    assert_eq!(report.machine(WORKER[0])["replacedBy"], "rollout");
    assert_eq!(report.machine(CP[0])["inPlace"], "due");
}

#[test]
fn another_edit_of_ranchers_spec_is_unknown_and_named_until_it_is_applied() {
    let edited = rancher().set(RANCHER, "spec.machineGlobalConfig.cni", "cilium");
    let report = edited.report();
    assert_eq!(report.verdicts(), ["unknown: other-provider"]);
    assert_says(text(&report.machine(CP[0])["note"]), &["machineGlobalConfig.cni"]);
    assert_says(&report.unfinished(), &["its spec is not yet applied"]);
    assert_eq!(edited.planner_finished().report().verdicts(), ["up-to-date"]);
    let in_bundle = rancher().set(RANCHER, "spec.additionalManifest", "null");
    assert_eq!(in_bundle.report().verdicts(), ["up-to-date"]);
}

#[test]
fn rancher_stalls_at_a_machine_or_at_a_gate() {
    let waiting = |minutes| rancher().raised().configuring(CP[0], "draining node", minutes);
    assert_eq!(waiting(2).report().codes("blocker"), NONE);
    waiting(180).report().assert_finds("stalled", &[name(CP[0]), "disruption budgets"]);
    let failed = waiting(2).condition(CP[0], "PlanApplied=False/Error", "exit status 1", 1);
    failed.report().assert_finds("provider-failed", &[name(CP[0]), "exit status 1"]);

    let gate = |state, minutes| {
        rancher().raised().condition(RANCHER, state, "no release data", minutes).report()
    };
    assert_eq!(gate("Ready=Unknown/Waiting", 2).codes("blocker"), NONE);
    gate("Ready=Unknown/Waiting", 180).assert_finds("stalled", &["no release data"]);
    gate("Ready=False/Error", 1).assert_finds("provider-failed", &["no release data"]);
}

#[test]
fn a_pause_for_ranchers_own_work_is_never_offered_to_be_lifted() {
    let paused = rancher().raised().set(CLUSTER, "spec.paused", true);
    for (field, value, is_ranchers) in [
        ("status.etcdSnapshotRestorePhase", json!("Restore"), true),
        ("status.etcdSnapshotRestorePhase", json!("Finished"), false),
        ("spec.rotateCertificates.generation", json!(1), true),
        ("status.rotateEncryptionKeysPhase", json!("Rotate"), true),
        ("status.rotateEncryptionKeysPhase", json!("Done"), false),
        ("status.rotateEncryptionKeysPhase", json!("null"), false),
    ] {
        let world = paused.clone().set(RANCHER, field, value.clone());
        for report in [world.report(), snapshot(&world).1] {
            let offers = report.findings().any(|it| text(&it["next"]).contains("\"paused\":false"));
            assert_eq!(offers, !is_ranchers, "{field}: {value}");
        }
    }
    let restoring = paused.set(RANCHER, "status.etcdSnapshotRestorePhase", "Restore");
    restoring.report().assert_finds("paused", &["restores an etcd snapshot", "Do not unpause"]);
}

#[test]
fn ranchers_api_servers_are_the_machines_with_that_role() {
    let errors = |world: World| world.report().codes("error").join(" ");
    assert_eq!(errors(rancher().configured(WORKER[0], NEW_BUILD)), "kubelet-ahead");

    let in_pool = rancher().label(ALL_WORKERS, CONTROL_PLANE_LABEL, "true").raised();
    assert_eq!(in_pool.report().group(MD)["controlPlane"], true);
    assert_eq!(errors(in_pool.configured(WORKER[0], NEW_BUILD)), "");

    let etcd_only = rancher().label(ALL_WORKERS, "rke.cattle.io/etcd-role", "true");
    assert_eq!(errors(etcd_only.clone().raised().configured(WORKER[0], NEW_BUILD)), "");
    assert_eq!(errors(etcd_only.configured(WORKER[0], NEW_BUILD)), "kubelet-ahead");
}

#[test]
fn a_rancher_pool_that_holds_the_only_api_servers_gives_the_skew() {
    let workers = "Machine/prod-gpu-*";
    let world = (rancher().remove(ALL_CP).copy("*/prod-md*", "prod-md", "prod-gpu"))
        .label(ALL_WORKERS, CONTROL_PLANE_LABEL, "true")
        .set(CLUSTER, "status.controlPlane.replicas", 0);
    world.text("versions --fail-on skew");
    let ahead = world.configured(workers, NEW_BUILD);
    ahead.ask("versions").assert_finds("kubelet-ahead", &["prod-gpu", OLD_BUILD]);
    assert_eq!(ahead.run("versions --fail-on skew").code, 1);
}

#[test]
fn a_suggested_edit_is_to_ranchers_own_cluster() {
    let skipping = rancher().set(RANCHER, "spec.kubernetesVersion", "v1.34.1+rke2r1");
    skipping.report().assert_finds("minor-skipped", &["edit clusters.provisioning.cattle.io prod"]);
}

#[test]
fn a_plan_for_rancher_knows_a_version_and_no_other_field() {
    let plan = rancher().ask("plan --to-version v1.34.1+rke2r1");
    assert!(plan.machines().all(|machine| machine["inPlace"] == "due"));
    plan.assert_finds("prerequisite", &["spec.kubernetesVersion", "provisioning.cattle.io"]);
    let page = rancher().text("plan --to-version v1.34.1+rke2r1");
    assert_says(&page, &["0 Machines would be replaced", "5 updated in place"]);

    let source = object("provisioning.cattle.io/v1", "Cluster", "prod", json!({"rkeConfig": {}}));
    let manifests = World { items: vec![source], ..rancher() };
    rancher().plan(&manifests).assert_finds("not-predicted", &["Cluster prod"]);
    assert_ne!(rancher().run_plan(&manifests, "--fail-on unsafe").code, 0);
}

#[test]
fn a_snapshot_masks_ranchers_copies_of_its_spec_and_keeps_the_verdicts() {
    let values = json!({"chart": {"message": "maple-syrup-42", "token": "maple-syrup-43"}});
    let packed = "H4sIAAAAAAAA/6pWKkktLlGyUspNLMhJVaoFBAAA//8maple";
    let world = rancher()
        .set(RANCHER, "spec.chartValues", values)
        .planner_finished()
        .annotate(RANCHER, "rke.cattle.io/cluster-spec", packed)
        .annotate(MD, "objectset.rio.cattle.io/applied", packed);
    let (saved, report) = snapshot(&world);
    assert!(!saved.contains("maple"), "{saved}");
    assert_eq!((report.verdicts(), report.unfinished()), (vec!["up-to-date".into()], "".into()));
}

#[test]
fn a_hosted_control_plane_of_hypershift_is_finished_once_its_history_says_so() {
    let state = |world: &World| {
        let (report, saved) = (world.report(), snapshot(world).1);
        assert_eq!(verdict(report.group(PLANE)), verdict(saved.group(PLANE)));
        (verdict(report.group(PLANE)), report.unfinished().is_empty())
    };
    let (finished, behind) = (("up-to-date".into(), true), ("outdated: version".into(), false));
    assert_eq!(state(&hypershift()), finished);

    let image = "localhost/release:4.20.2-multi";
    let edited = hypershift().set(PLANE, "spec.releaseImage", image);
    assert_eq!(state(&edited), behind);
    let reached = |state: &str, image: &str| {
        let earlier = hypershift().get(PLANE)["status"]["versionStatus"]["history"][0].clone();
        let history = json!([{"state": state, "version": "4.20.2", "image": image}, earlier]);
        edited.clone().set(PLANE, "status.versionStatus.history", history)
    };
    assert_eq!(state(&reached("Partial", image)), behind);
    assert_eq!(state(&reached("Completed", image)), finished);
    assert_eq!(state(&reached("Completed", "localhost/release@sha256:0a1b")), finished);

    let failing = |minutes| {
        let state = "ClusterVersionFailing=True/ClusterOperatorDegraded";
        reached("Partial", image).condition(PLANE, state, "dns is degraded", minutes).report()
    };
    assert_eq!(failing(2).codes("blocker"), NONE);
    failing(180).assert_finds("provider-failed", &["dns is degraded"]);
}

#[test]
fn a_node_pool_in_place_is_finished_once_it_has_its_target_config() {
    let key = |name: &str| format!("hypershift.openshift.io/nodePool{name}");
    let control_plane = hypershift().get(CLUSTER)["spec"]["controlPlaneRef"].clone();
    let settled = (steady().remove(KCP).remove(ALL_CP).remove(MD))
        .with(hypershift().get(PLANE))
        .set(CLUSTER, "spec.controlPlaneRef", control_plane)
        .unset(SET, "metadata.ownerReferences")
        .edit(SET, |set| set["metadata"]["labels"] = json!({}))
        .set(ALL_WORKERS, "spec.version", "4.19.10")
        .annotate(SET, &key("CurrentConfigVersion"), "1a2b")
        .annotate(SET, &key("TargetConfigVersion"), "1a2b");
    assert_eq!(settled.report().unfinished(), "");
    assert_eq!(settled.report().codes("warning"), NONE);

    let under_way = settled.annotate(SET, &key("TargetConfigVersion"), "3c4d");
    assert_eq!(under_way.report().verdicts(), ["unknown: other-provider"]);
    assert_says(&under_way.report().unfinished(), &["not yet applied"]);
    assert_eq!(under_way.report().codes("blocker"), NONE);
    let halted = under_way.annotate(SET, &key("UpgradeInProgressFalse"), "Node a is degraded");
    halted.report().assert_finds("provider-failed", &["Node a is degraded"]);
}
