//! Whether an edit refreshes the instances of a pool.

use crate::support::providers::*;
use crate::support::run::{Report, assert_says, text};
use crate::support::world::World;
use serde_json::{Value, json};

const POOL: &str = "MachinePool/nodes";
const INFRASTRUCTURE: &str = "*/group";
const CONFIG: &str = "KubeadmConfig/nodes-1";
const VERSION: &str = "spec.template.spec.version";

fn pool(kind: &str, spec: Value) -> World {
    let group = "bootstrap.cluster.x-k8s.io";
    let reference = json!({"apiGroup": group, "kind": "KubeadmConfig", "name": "nodes-1"});
    let config = json!({"preKubeadmCommands": ["true"]});
    let status = json!({"version": "v1.35.1", "ready": true});
    hosted("AcmeControlPlane", json!({"version": "v1.35.1"}), status)
        .with_pool(kind, "v1.34.1", "v1.34.1")
        .set(INFRASTRUCTURE, "spec", spec)
        .with(object(&format!("{group}/v1beta2"), "KubeadmConfig", "nodes-1", config))
        .set(POOL, "spec.template.spec.bootstrap.configRef", reference)
        .set(POOL, "spec.template.spec.clusterName", "prod")
}

/// `EFFECT VERDICT REPLACED`, which a plan against the objects and one against a base agree on.
#[track_caller]
fn outcome(world: &World, object: &str, field: &str, value: impl Into<Value>) -> String {
    let base = world.manifests(&["Cluster/*", PLANE, POOL, INFRASTRUCTURE, CONFIG]);
    let next = base.clone().set(object, field, value);
    let summary = |report: Report| {
        let group = report.group(POOL);
        let (effect, replaced) = (&group["edits"][0]["effect"], &group["plan"]["replaced"]);
        format!("{} {} {replaced}", text(effect), text(&group["verdict"]))
    };
    let live = summary(world.plan(&next));
    assert_eq!(live, summary(base.run_change_to(&next, "-o json").report()), "{field}");
    live
}

const REFRESHES: &str = "replace outdated 2";
const LATER: &str = "future-only up-to-date 0";
const IN_PLACE: &str = "in-place up-to-date 0";
const UNKNOWN: &str = "not-predicted unknown 0";

#[test]
fn an_auto_scaling_group_is_refreshed_for_the_fields_that_its_provider_compares() {
    let world = pool("AWSMachinePool", json!({"awsLaunchTemplate": {"instanceType": "m5.large"}}));
    for (field, value, expected) in [
        ("spec.awsLaunchTemplate.instanceType", json!("m6i.large"), REFRESHES),
        ("spec.awsLaunchTemplate.ami.id", json!("ami-1"), REFRESHES),
        ("spec.additionalTags.team", json!("a"), REFRESHES),
        ("spec.awsLaunchTemplate.rootVolume.size", json!(100), LATER),
        ("spec.maxSize", json!(9), IN_PLACE),
        ("spec.novelty", json!(1), UNKNOWN),
    ] {
        assert_eq!(outcome(&world, INFRASTRUCTURE, field, value), expected, "{field}");
    }
    let renamed = "spec.template.spec.bootstrap.configRef.name";
    assert_eq!(outcome(&world, POOL, renamed, "nodes-2"), REFRESHES);
    assert_eq!(outcome(&world, CONFIG, "spec.preKubeadmCommands.0", "date"), LATER);
    assert_eq!(outcome(&world, POOL, VERSION, "v1.35.1"), REFRESHES);

    let pinned = world.clone().set(INFRASTRUCTURE, "spec.awsLaunchTemplate.ami.id", "ami-1");
    assert_eq!(outcome(&pinned, POOL, VERSION, "v1.35.1"), LATER);
    let disabled = world.set(INFRASTRUCTURE, "spec.refreshPreferences.disable", true);
    assert_eq!(outcome(&disabled, POOL, renamed, "nodes-2"), LATER);
}

#[test]
fn a_node_group_with_a_launch_template_is_refreshed_for_its_user_data_too() {
    let plain = pool("AWSManagedMachinePool", json!({"roleName": "nodes"}));
    let templated = plain.clone().set(INFRASTRUCTURE, "spec.awsLaunchTemplate.name", "nodes");
    for (object, field, without, with) in [
        (CONFIG, "spec.preKubeadmCommands.0", LATER, REFRESHES),
        (INFRASTRUCTURE, "spec.additionalTags.team", IN_PLACE, REFRESHES),
        (INFRASTRUCTURE, "spec.labels.team", IN_PLACE, IN_PLACE),
        (INFRASTRUCTURE, "spec.amiVersion", REFRESHES, REFRESHES),
    ] {
        let outcomes = [&plain, &templated].map(|world| outcome(world, object, field, "a"));
        assert_eq!(outcomes, [without, with], "{field}");
    }
}

#[test]
fn a_scale_set_is_refreshed_for_its_image() {
    let world = pool("AzureMachinePool", json!({"template": {"vmSize": "Standard_D2s_v3"}}));
    for (field, expected) in [
        ("spec.template.image.id", REFRESHES),
        ("spec.template.osDisk.cachingType", LATER),
        ("spec.template.vmSize", UNKNOWN),
    ] {
        assert_eq!(outcome(&world, INFRASTRUCTURE, field, "a"), expected, "{field}");
    }
    assert_eq!(outcome(&world, POOL, VERSION, "v1.35.1"), REFRESHES);
}

#[test]
fn a_pool_of_oci_goes_by_its_own_version() {
    let world = pool("OCIManagedMachinePool", json!({"version": "v1.34.1"}));
    assert_eq!(outcome(&world, INFRASTRUCTURE, "spec.version", "v1.35.1"), LATER);
    let cycling =
        world.set(INFRASTRUCTURE, "spec.nodePoolCyclingDetails.isNodeCyclingEnabled", true);
    assert_eq!(outcome(&cycling, POOL, VERSION, "v1.35.1"), LATER);
    assert_eq!(outcome(&cycling, INFRASTRUCTURE, "spec.version", "v1.35.1"), REFRESHES);
    assert_says(&cycling.text("plan --to-version v1.35.1"), &["2 Machines would be replaced"]);
}

#[test]
fn the_pods_of_a_hosted_control_plane_are_no_machines() {
    let status = json!({"version": "v1.34.1", "replicas": 2, "readyReplicas": 2});
    let world = hosted("KamajiControlPlane", json!({"version": "v1.34.1", "replicas": 2}), status);
    let next = world.manifests(&[PLANE]).set(PLANE, "spec.version", "v1.35.1");
    let page = world.run_plan(&next.set(PLANE, "spec.replicas", 3), "").success();
    assert_says(&page, &["0 Machines would be replaced", "its replicas are Pods"]);
    assert!(!page.contains("added") && !page.contains("Would replace Machines"), "{page}");
}
