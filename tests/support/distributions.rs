//! Clusters as Rancher, HyperShift and a made-up provider run them.

use super::providers::{PLANE, hosted, object};
use super::world::*;
use serde_json::json;

pub const RANCHER: &str = "RKEControlPlane/prod";
pub const OLD_BUILD: &str = "v1.32.3+rke2r1";
pub const NEW_BUILD: &str = "v1.33.1+rke2r1";

/// Three registered nodes with the roles etcd and control plane, and a pool of two workers.
pub fn rancher() -> World {
    let spec = json!({"kubernetesVersion": OLD_BUILD, "machineGlobalConfig": {"cni": "calico"}});
    let status = json!({
        "observedGeneration": 2, "ready": true, "agentConnected": true, "appliedSpec": spec,
    });
    let reference = json!({"apiGroup": "rke.cattle.io", "kind": "RKEControlPlane", "name": "prod"});
    let owner = json!([{
        "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "name": "prod", "uid": "1",
    }]);
    let mut world = steady()
        .remove(KCP)
        .with(object("rke.cattle.io/v1", "RKEControlPlane", "prod", spec))
        .set(RANCHER, "status", status)
        .condition(RANCHER, "Ready=True/", "", 600)
        .set(CLUSTER, "spec.controlPlaneRef", reference)
        .set(ALL_CP, "metadata.ownerReferences", owner)
        .label(ALL_CP, "cluster.x-k8s.io/control-plane", "true")
        .label(ALL_CP, "rke.cattle.io/etcd-role", "true")
        .without_condition(ALL_CP, "UpToDate")
        .unset("Machine/*", "spec.version")
        .configured("Machine/*", OLD_BUILD);
    for owner in [MD, SET] {
        world = world.unset(owner, "spec.template.spec.version");
    }
    world
}

/// A HostedControlPlane that has completed OpenShift 4.19.10.
pub fn hypershift() -> World {
    let image = "localhost/release:4.19.10-multi";
    let history = json!([{"state": "Completed", "version": "4.19.10", "image": image}]);
    let status = json!({"ready": true, "versionStatus": {"history": history}});
    hosted("HostedControlPlane", json!({"releaseImage": image}), status)
        .replace("controlplane.cluster.x-k8s.io", "hypershift.openshift.io")
        .condition(PLANE, "Available=True/AsExpected", "", 600)
}

/// A control plane of which nothing is known, and whose `status.ready` never changes.
pub fn made_up() -> World {
    hosted("AcmeControlPlane", json!({"channel": "stable"}), json!({"ready": true}))
}

impl World {
    /// Rancher's planner has been given a new version, and waits.
    pub fn raised(self) -> Self {
        self.set(RANCHER, "spec.kubernetesVersion", NEW_BUILD).planner_waits("configuring node(s)")
    }

    pub fn planner_waits(self, message: &str) -> Self {
        self.condition(RANCHER, "Ready=Unknown/Waiting", message, 2)
    }

    pub fn configuring(self, machine: &str, message: &str, minutes: i64) -> Self {
        self.condition(machine, "Reconciled=Unknown/Waiting", message, minutes)
    }

    pub fn configured(self, machines: &str, kubelet: &str) -> Self {
        let world = self.set(machines, "status.nodeInfo.kubeletVersion", kubelet);
        world.condition(machines, "Reconciled=True/", "", 1)
    }

    pub fn planner_finished(self) -> Self {
        let spec = self.get(RANCHER)["spec"].clone();
        self.set(RANCHER, "status.appliedSpec", spec).condition(RANCHER, "Ready=True/", "", 0)
    }
}
