//! What a MachineDeployment replaces, changes in place, or leaves to future Machines.

use crate::support::run::assert_says;
use crate::support::world::*;
use serde_json::{Value, json};

const BOOTSTRAP: &str = "KubeadmConfigTemplate/prod-md-1";

pub fn pool() -> Value {
    let infrastructure = json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "AWSMachinePool", "name": "spot"});
    json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "MachinePool",
        "metadata": {"name": "spot", "namespace": "steady", "generation": 1, "labels": {"cluster.x-k8s.io/cluster-name": "prod"}},
        "spec": {"clusterName": "prod", "replicas": 4, "template": {"spec": {"version": "v1.32.3", "infrastructureRef": infrastructure}}},
        "status": {"observedGeneration": 1, "replicas": 4, "readyReplicas": 3, "versions": [{"version": "v1.32.3", "replicas": 4}]},
    })
}

fn verdict(world: &World) -> String {
    world.report().verdict(WORKER[0])
}

#[test]
fn each_compared_field_is_a_reason_in_both_api_versions() {
    for (path, value, reason) in [
        ("spec.template.spec.version", "v1.32.4", "version"),
        ("spec.template.spec.failureDomain", "b", "failure-domain"),
        ("spec.template.spec.infrastructureRef.name", "other", "infrastructure-template"),
        ("spec.template.spec.bootstrap.configRef.name", "other", "bootstrap-template"),
        ("spec.rollout.after", "2027-01-01T00:00:00Z", "rollout-after"),
    ] {
        let world = steady().rolled(MD, path, value);
        assert_eq!(
            [verdict(&world), verdict(&world.v1beta1())],
            [(); 2].map(|()| format!("outdated: {reason}"))
        );
    }
}

#[test]
fn a_forced_time_in_the_future_or_before_the_set_rolls_nothing() {
    assert_eq!(
        verdict(&steady().set(MD, "spec.rollout.after", "2026-01-01T00:00:00Z")),
        "up-to-date"
    );
    let scheduled = steady().set_time(MD, "spec.rollout.after", -60);
    assert_eq!(
        (verdict(&scheduled).as_str(), scheduled.report().codes("notice")),
        ("up-to-date", vec!["scheduled-rollout"])
    );
}

#[test]
fn a_matching_set_is_old_when_a_larger_one_matches_too() {
    let beside = |replicas: u32| {
        verdict(&steady().copy(SET, "4l62l", "twin").set(
            "MachineSet/prod-md-twin",
            "spec.replicas",
            replicas,
        ))
    };
    assert_eq!([beside(3), beside(0)], ["outdated: old-machine-set", "up-to-date"]);
}

#[test]
fn a_rotated_bootstrap_template_shows_its_fields() {
    let world = (steady().copy(BOOTSTRAP, "prod-md-1", "prod-md-2"))
        .set(
            "KubeadmConfigTemplate/prod-md-2",
            "spec.template.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs.0.value",
            "250",
        )
        .rolled(MD, "spec.template.spec.bootstrap.configRef.name", "prod-md-2");
    let flag = "spec.template.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs[max-pods]";
    assert_eq!(world.report().paths(WORKER[0]), ["bootstrap.configRef.name", flag]);
}

#[test]
fn labels_and_timeouts_are_applied_in_place() {
    let world = steady().set(MD, "spec.template.metadata.labels.team", "a").set(
        MD,
        "spec.template.spec.deletion.nodeDrainTimeoutSeconds",
        60,
    );
    assert_eq!(verdict(&world), "up-to-date");
    assert_says(
        &world.text("rollout"),
        &["Applied in place", "metadata.labels[team]", "nodeDrainTimeoutSeconds"],
    );
}

#[test]
fn a_condition_is_only_evidence() {
    let report = steady()
        .condition(
            WORKER[0],
            "UpToDate=False/NotUpToDate",
            "* Version v1.32.3, v1.33.0 required",
            5,
        )
        .report();
    assert_eq!(
        (report.verdict(WORKER[0]).as_str(), report.codes("notice")),
        ("up-to-date", vec!["controller-disagrees"])
    );
}

#[test]
fn a_template_edited_under_its_name_has_drifted() {
    let world = steady().set(BOOTSTRAP, "spec.template.spec.ntp.servers", json!(["time"])).set(
        BOOTSTRAP,
        "metadata.generation",
        2,
    );
    assert_eq!(verdict(&world), "up-to-date");
    world.report().assert_finds(
        "template-drift",
        &["spec.ntp.servers", "prod-md-4l62l-rqpsz", "patch machinedeployments", "\"after\""],
    );
    let resized = steady().set("DevMachineTemplate/prod-md-1", "spec.template.spec.size", "large");
    resized.report().assert_finds("template-drift", &["spec.size"]);
}

#[test]
fn what_a_controller_or_a_default_fills_in_is_no_drift() {
    let filled = (steady().set(BOOTSTRAP, "metadata.generation", 2).set(
        "KubeadmConfig/prod-md-*",
        "spec.format",
        "cloud-config",
    ))
    .set("DevMachine/*", "spec.instanceID", "i-123");
    assert_eq!(filled.report().codes("notice"), [""; 0]);
}

#[test]
fn a_pool_is_left_to_its_provider() {
    let world = steady().with(pool());
    assert_says(
        &world.text("rollout"),
        &[
            "MachinePool spot",
            "The provider of AWSMachinePool decides",
            "3 of 4 replicas are ready",
        ],
    );
    assert_eq!(
        world.report().group("spot")["running"],
        json!([{"version": "v1.32.3", "count": 4}])
    );
}
