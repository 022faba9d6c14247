//! Groups that their provider runs: hosted control planes, pools and external etcd.

use crate::support::providers::*;
use crate::support::run::{assert_says, each, text, verdict};
use crate::support::world::{CLUSTER, KCP, World, steady};
use serde_json::json;

const NONE: [&str; 0] = [];

fn at(kind: &str, wanted: &str, running: &str) -> World {
    hosted(kind, json!({"version": wanted}), json!({"version": running, "ready": true}))
}

fn eks() -> World {
    at("AWSManagedControlPlane", "v1.35.0", "1.35")
}

/// The group's verdict, and whether anything is left to wait for.
fn state(world: &World, group: &str) -> String {
    let report = world.report();
    let is_open = each(&report.0["clusters"][0], "unfinished").any(|it| text(it).contains(group));
    format!("{}{}", verdict(report.group(group)), if is_open { ", unfinished" } else { "" })
}

const FINISHED: &str = "up-to-date";
const BEHIND: &str = "outdated: version, unfinished";
const UPDATING: &str = "unknown: other-provider, unfinished";

#[test]
fn each_hosted_control_plane_is_finished_by_its_own_measure() {
    let channel = |wanted, has| {
        at("AzureManagedControlPlane", wanted, "v1.34.1").set(
            PLANE,
            "status.autoUpgradeVersion",
            has,
        )
    };
    let updating = |world: World, condition: &str| {
        world.condition(PLANE, &format!("{condition}=True/Updating"), "", 2)
    };
    let kamaji = at("KamajiControlPlane", "1.35.1", "v1.35.1").condition(
        PLANE,
        "Available=True/Available",
        "",
        60,
    );
    let kamaji = kamaji.condition(PLANE, "Created=True/Succeeded", "", 60);
    let other = kamaji.clone().replace("Kamaji", "Other");
    let behind = |world: &World, at: u8| {
        world.clone().set(PLANE, &format!("status.conditions.{at}.observedGeneration"), 1)
    };
    for (world, expected) in [
        (eks(), FINISHED),
        (at("AWSManagedControlPlane", "1.36", "1.34"), BEHIND),
        (updating(eks(), "EKSControlPlaneUpdating"), UPDATING),
        (channel("v1.34.1", "v1.35.2"), FINISHED),
        (channel("v1.35.1", "v1.34.2"), BEHIND),
        (at("AzureASOManagedControlPlane", "v1.34.1", "v1.34.3"), FINISHED),
        (at("GCPManagedControlPlane", "1.35.1", "1.35.1"), FINISHED),
        (
            updating(at("GCPManagedControlPlane", "1.35.1", "1.35.1"), "GKEControlPlaneUpdating"),
            UPDATING,
        ),
        (at("ROSAControlPlane", "4.18.2", "4.18.1"), BEHIND),
        (at("K0smotronControlPlane", "v1.35.1-k0s.1", "v1.35.1-k0s.0"), BEHIND),
        (kamaji.clone(), FINISHED),
        (behind(&kamaji, 1), UPDATING),
        (behind(&other, 1), FINISHED),
        (behind(&behind(&other, 1), 0), UPDATING),
    ] {
        assert_eq!(state(&world, "prod-cp"), expected, "{}", world.get(PLANE));
        assert_eq!(world.report().codes("error"), NONE, "{}", world.get(PLANE));
    }
    assert_eq!(channel("v1.34.1", "v1.35.2").report().codes("warning"), NONE);
    assert_eq!(
        at("GCPManagedControlPlane", "1.36.1", "1.34.1").report().codes("error"),
        ["minor-skipped"]
    );
}

#[test]
fn a_failure_is_a_blocker_wherever_the_provider_reports_it() {
    let failed = eks().condition(PLANE, "Ready=True/Ready", "", 60).set(
        PLANE,
        "status.failureMessage",
        "no subnets",
    );
    assert_eq!(failed.report().causes(), NONE);
    failed
        .set(PLANE, "status.ready", false)
        .report()
        .assert_finds("provider-failed", &["no subnets"]);

    let rosa = |state| {
        at("ROSAControlPlane", "4.18.1", "4.18.1").condition(PLANE, state, "no quota", 5).report()
    };
    assert_eq!(rosa("ROSAControlPlaneUpgrading=False/upgraded").causes(), NONE);
    rosa("ROSAControlPlaneUpgrading=False/failed").assert_finds("provider-failed", &["no quota"]);

    let pool = eks().with_pool("AWSManagedMachinePool", "v1.35.0", "v1.35.0");
    let pool =
        pool.set("*/group", "status", json!({"ready": false, "failureMessage": "no instances"}));
    pool.report().assert_finds("provider-failed", &["AWSManagedMachinePool group", "no instances"]);
}

#[test]
fn each_pool_is_finished_by_its_own_measure() {
    let pool = |kind, wanted, kubelet| eks().with_pool(kind, wanted, kubelet);
    let aks = at("AzureManagedControlPlane", "v1.35.1", "v1.35.1").set(
        PLANE,
        "status.autoUpgradeVersion",
        "v1.35.3",
    );
    let gke = pool("GCPManagedMachinePool", "v1.35.1", "v1.35.1-gke.1200000");
    for (world, expected) in [
        (pool("AWSManagedMachinePool", "v1.35.0", "v1.35.3-eks-ecaa3a6"), FINISHED),
        (pool("AWSManagedMachinePool", "v1.35.0", "v1.34.3-eks-ecaa3a6"), BEHIND),
        (aks.clone().with_pool("AzureManagedMachinePool", "v1.35.1", "v1.35.3"), FINISHED),
        (aks.with_pool("AzureManagedMachinePool", "v1.35.1", "v1.35.1"), BEHIND),
        (gke.clone(), FINISHED),
        (gke.clone().condition("*/group", "GKEMachinePoolUpdating=True/Updating", "", 2), UPDATING),
        (gke.clone().remove("*/group"), "unknown: not-exported, unfinished"),
        (gke.unset("MachinePool/nodes", "status.versions"), "unknown: other-provider"),
        (pool("ROSAMachinePool", "4.18.1", "v1.35.1"), FINISHED),
        (pool("OtherMachinePool", "v1.35.2", "v1.35.1"), UPDATING),
        (pool("OtherMachinePool", "v1.35.2", "v1.34.1"), BEHIND),
    ] {
        assert_eq!(state(&world, "nodes"), expected, "{}", world.get("MachinePool/nodes"));
    }
}

#[test]
fn a_pools_machine_is_judged_by_its_kubelet_and_by_its_providers_word() {
    let world = (eks().with_pool("AzureMachinePool", "v1.35.1", "v1.35.1"))
        .with_machine_of("MachinePool/nodes", "vm", "AzureMachinePoolMachine")
        .set("Machine/vm", "status.nodeRef.name", "vm")
        .running("Machine/vm", "v1.35.1");
    let applied = |is_applied: bool| {
        world.clone().set("AzureMachinePoolMachine/vm", "status.latestModelApplied", is_applied)
    };
    assert_eq!(world.report().verdict("vm"), "unknown: other-provider");
    assert_eq!(applied(true).report().verdict("vm"), "up-to-date");
    assert_eq!(applied(false).report().verdict("vm"), "outdated: infrastructure-template");
    assert_eq!(
        applied(true).running("Machine/vm", "v1.34.1").report().verdict("vm"),
        "outdated: version"
    );
}

#[test]
fn an_eks_kubelet_may_have_any_patch_of_its_minor() {
    let kubelet = |version| {
        steady().set("Machine/prod-md-*", "status.nodeInfo.kubeletVersion", version).report()
    };
    assert_eq!(kubelet("v1.32.9-eks-1a2b3c4").codes("warning"), NONE);
    assert_eq!(kubelet("v1.31.9-eks-1a2b3c4").codes("warning"), ["kubelet-mismatch"]);
}

#[test]
fn a_pause_holds_up_a_hosted_upgrade() {
    assert_eq!(eks().set(CLUSTER, "spec.paused", true).report().causes(), NONE);
    assert_eq!(
        eks()
            .set(PLANE, "spec.version", "v1.36.0")
            .set(CLUSTER, "spec.paused", true)
            .report()
            .causes(),
        ["paused"]
    );
}

#[test]
fn a_pause_of_its_infrastructure_holds_up_a_pool() {
    let paused = |kubelet| {
        let world = eks().with_pool("AWSManagedMachinePool", "v1.35.0", kubelet);
        world.annotate("AWSManagedMachinePool/group", "cluster.x-k8s.io/paused", "").report()
    };
    assert_eq!(paused("v1.35.3").causes(), NONE);
    paused("v1.34.3").assert_finds("paused", &["AWSManagedMachinePool group is paused"]);
}

#[test]
fn a_healthy_mixed_fleet_is_healthy() {
    let pooled = eks().with_pool("AWSManagedMachinePool", "v1.35.0", "v1.35.3-eks-ecaa3a6");
    let fleet = [TALOS, K3S, OLD_RKE2]
        .iter()
        .fold(settled(K0S), |fleet, name| fleet.and(settled(name).moved(name, "prod")));
    let answer = fleet.and(pooled.moved("eks", "prod")).text("rollout");
    assert!(
        answer.starts_with(
            "All 5 Clusters are healthy\n\n12 Machines up to date; 1 AWSManagedControlPlane and 1 \
             MachinePool up to date\n"
        ),
        "{answer}"
    );
}

#[test]
fn external_etcd_is_a_group_of_its_own_that_needs_no_node() {
    for world in
        [steady().with_external_etcd(), steady().with_external_etcd().remove("EtcdadmCluster/etcd")]
    {
        let report = world.report();
        assert_eq!(verdict(&report.group("etcd")["machines"][0]), "unknown: other-provider");
        assert_eq!(
            (report.codes("warning"), report.0["clusters"][0].get("unfinished")),
            (vec![], None)
        );
    }
}

#[test]
fn a_pause_for_external_etcd_is_not_offered_to_be_lifted() {
    let paused = steady().flag_changed().with_external_etcd().annotate(
        KCP,
        "cluster.x-k8s.io/paused",
        "true",
    );
    paused.report().assert_finds("paused", &["paused-"]);
    let waiting = paused
        .condition(CLUSTER, "ManagedEtcdReady=False/RollingUpdate", "1 of 3 up to date", 60)
        .text("rollout");
    assert_says(&waiting, &["until EtcdadmCluster etcd is ready: 1 of 3 up to date"]);
    assert!(!waiting.contains("paused-"), "{waiting}");
}
