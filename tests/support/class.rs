//! The steady Cluster under a ClusterClass that renders its objects.

use serde_json::{Value, json};

use super::world::*;

pub const CONTROL_PLANE_TEMPLATE: &str = "KubeadmControlPlaneTemplate/standard";
pub const BOOTSTRAP_TEMPLATE: &str = "KubeadmConfigTemplate/class-workers";
pub const MACHINE_TEMPLATE: &str = "DevMachineTemplate/class-workers";
/// In the Cluster, the values of the variables `bootTime` and `maxAge`.
pub const BOOT_TIME: &str = "spec.topology.variables.0.value";
pub const MAX_AGE: &str = "spec.topology.variables.1.value";

/// `bootTime` goes into the workers' machine template, and `maxAge` into a flag of the API server.
pub fn rendered() -> World {
    let world = steady().topology("v1.32.3");
    let template = |selector: &str, api_version: &str, spec: Value| {
        let (kind, name) = selector.split_once('/').unwrap();
        let api_version = format!("{api_version}.cluster.x-k8s.io/v1beta2");
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "steady"}, "spec": spec})
    };
    let spec = |selector: &str| world.get(selector)["spec"].take();
    let mut config = spec(KCP)["kubeadmConfigSpec"].take();
    place(&mut config, "clusterConfiguration.apiServer.extraArgs")
        .as_array_mut()
        .unwrap()
        .remove(0);
    let templates = [
        template(
            CONTROL_PLANE_TEMPLATE,
            "controlplane",
            json!({"template": {"spec": {"kubeadmConfigSpec": config}}}),
        ),
        template(
            "DevMachineTemplate/class-control-plane",
            "infrastructure",
            spec("DevMachineTemplate/prod-cp-1"),
        ),
        template(BOOTSTRAP_TEMPLATE, "bootstrap", spec("KubeadmConfigTemplate/prod-md-1")),
        template(MACHINE_TEMPLATE, "infrastructure", spec("DevMachineTemplate/prod-md-1")),
    ];
    let boot_time = json!({"variable": "bootTime"});
    let max_age = json!({"template": "{name: audit-log-maxage, value: '{{ .maxAge }}'}"});
    (templates.into_iter().fold(world, World::with))
        .variable("bootTime", json!({"type": "string", "pattern": "^[0-9]+s$"}), "2s")
        .variable("maxAge", json!({"type": "integer"}), 30)
        .patch(
            "boot",
            MACHINE_TEMPLATE,
            "backend/inMemory/vm/provisioning/startupDuration",
            boot_time,
        )
        .patch(
            "audit",
            CONTROL_PLANE_TEMPLATE,
            "kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/0",
            max_age,
        )
}

impl World {
    /// Defines it in the class, and sets it in the Cluster.
    pub fn variable(self, name: &str, schema: Value, value: impl Into<Value>) -> Self {
        let definition =
            json!({"name": name, "required": false, "schema": {"openAPIV3Schema": schema}});
        self.set(CLASS, "spec.variables.+", definition).set(
            CLUSTER,
            "spec.topology.variables.+",
            json!({"name": name, "value": value.into()}),
        )
    }

    /// Gives the class a patch that adds at `path` below the template's `spec.template.spec`.
    pub fn patch(self, name: &str, template: &str, path: &str, value_from: Value) -> Self {
        let resources = match template {
            CONTROL_PLANE_TEMPLATE => json!({"controlPlane": true}),
            _ => json!({"machineDeploymentClass": {"names": ["*"]}}),
        };
        let template = self.get(template);
        let selector = json!({"apiVersion": template["apiVersion"], "kind": template["kind"], "matchResources": resources});
        let step = json!({"op": "add", "path": format!("/spec/template/spec/{path}"), "valueFrom": value_from});
        self.set(
            CLASS,
            "spec.patches.+",
            json!({"name": name, "definitions": [{"selector": selector, "jsonPatches": [step]}]}),
        )
    }
}
