//! The recorded objects as Cluster API 1.10 would hold them. Written apart from the product's own
//! conversion.

use super::world::{World, place, take};
use serde_json::{Value, json};

pub const CLUSTER_CONFIGURATION: &str =
    "controlplane.cluster.x-k8s.io/kubeadm-cluster-configuration";

const MOVES: [(&str, &str); 11] = [
    ("spec.machineTemplate.spec.infrastructureRef", "spec.machineTemplate.infrastructureRef"),
    ("spec.rollout.after", "spec.rolloutAfter"),
    ("spec.rollout.before", "spec.rolloutBefore"),
    ("spec.checks.unhealthyNodeConditions", "spec.unhealthyConditions"),
    ("spec.remediation.triggerIf.unhealthyLessThanOrEqualTo", "spec.maxUnhealthy"),
    ("spec.topology.classRef.name", "spec.topology.class"),
    ("status.conditions", "status.v1beta2.conditions"),
    ("status.deprecated.v1beta1.conditions", "status.conditions"),
    ("status.upToDateReplicas", "status.updatedReplicas"),
    ("status.initialization.controlPlaneInitialized", "status.initialized"),
    ("status.initialization.infrastructureProvisioned", "status.infrastructureReady"),
];
const GONE: [&str; 8] = [
    "metadata.managedFields",
    "spec.machineTemplate.spec",
    "spec.rollout",
    "spec.checks",
    "spec.deletion",
    "spec.clusterConfiguration.controlPlaneEndpoint",
    "status.deprecated",
    "status.versions",
];

impl World {
    pub fn v1beta1(self) -> Self {
        let mut world = self
            .without_condition("Machine/*", "Updating")
            .without_condition("Machine/*", "NodeKubeadmLabelsAndTaintsSet");
        world = world.replace("x-k8s.io/v1beta2", "x-k8s.io/v1beta1").release("v1.10.10");
        world.items.iter_mut().for_each(lower);
        let configs = world.clone();
        world.edit(super::world::ALL_CP, |machine| {
            let config = configs
                .get(&format!("KubeadmConfig/{}", machine["metadata"]["name"].as_str().unwrap()));
            machine["metadata"]["annotations"][CLUSTER_CONFIGURATION] =
                config["spec"]["clusterConfiguration"].to_string().into();
        })
    }
}

fn lower(object: &mut Value) {
    let strategy = if object["kind"] == "KubeadmControlPlane" {
        "spec.rolloutStrategy"
    } else {
        "spec.strategy"
    };
    for (new, old) in MOVES.into_iter().chain([("spec.rollout.strategy", strategy)]) {
        take(object, new).into_iter().for_each(|value| *place(object, old) = value);
    }
    GONE.iter().for_each(|path| drop(take(object, path)));
    object.get_mut("spec").into_iter().for_each(respell);
}

fn respell(value: &mut Value) {
    if let Some(group) = take(value, "apiGroup") {
        value["apiVersion"] = format!("{}/v1beta1", group.as_str().unwrap()).into();
    }
    if let Some(seconds) = take(value, "timeoutSeconds") {
        value["timeout"] = format!("{seconds}s").into();
    }
    take(value, "featureGates.ControlPlaneKubeletLocalMode");
    if value.get("featureGates") == Some(&json!({})) {
        take(value, "featureGates");
    }
    for flags in ["extraArgs", "kubeletExtraArgs"] {
        if let Some(Value::Array(list)) = take(value, flags) {
            value[flags] = json!({});
            list.iter().for_each(|flag| {
                value[flags][flag["name"].as_str().unwrap()] = flag["value"].clone()
            });
        }
    }
    match value {
        Value::Array(list) => list.iter_mut().for_each(respell),
        Value::Object(map) => map.values_mut().for_each(respell),
        _ => {}
    }
}
