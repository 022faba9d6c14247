//! The `steady` recording on providers that have a limited stock, and its workload cluster.

use super::run::text;
use super::world::*;
use serde_json::{Value, json};

impl World {
    /// `provider` takes the place of `Dev` in the kinds. `worker` is the spec of the workers'
    /// infrastructure machines.
    pub fn on(self, provider: &str, worker: Value) -> Self {
        let kind = format!("{provider}Machine");
        (self.replace("DevMachine", &kind))
            .set(&format!("{kind}Template/prod-md-*"), "spec.template.spec", worker.clone())
            .set(&format!("{kind}/prod-md-*"), "spec", worker)
    }

    /// Each Machine holds a BareMetalHost with its role, and no host is spare.
    pub fn on_metal3(self) -> Self {
        let mut world = (self.on("Metal3", selecting("worker")))
            .set("Metal3MachineTemplate/prod-cp-*", "spec.template.spec", selecting("control"))
            .set("Metal3Machine/prod-cp-*", "spec", selecting("control"));
        let machines = Vec::from_iter(world.all("Machine/*").cloned());
        for machine in machines.iter().filter(|it| it["status"].get("nodeRef").is_some()) {
            let name = text(&machine["metadata"]["name"]);
            let role = if name.starts_with("prod-cp") { "control" } else { "worker" };
            let mut host = bare_metal_host(&format!("of-{name}"), role);
            host["spec"]["consumerRef"] = json!({"kind": "Metal3Machine", "name": name});
            host["status"]["provisioning"]["state"] = "provisioned".into();
            world = world.with(host);
        }
        world
    }

    /// The Node of each Machine, as the workload cluster has it.
    pub fn nodes(&self) -> Vec<Value> {
        let node = |machine: &Value| {
            json!({
                "apiVersion": "v1", "kind": "Node",
                "metadata": {"name": machine["status"]["nodeRef"]["name"]},
                "spec": {"providerID": machine["spec"]["providerID"]},
            })
        };
        self.all("Machine/*").map(node).collect()
    }
}

pub fn selecting(role: &str) -> Value {
    json!({"hostSelector": {"matchLabels": {"role": role}}})
}

/// One that is free.
pub fn bare_metal_host(name: &str, role: &str) -> Value {
    json!({
        "apiVersion": "metal3.io/v1alpha1", "kind": "BareMetalHost",
        "metadata": {"namespace": "steady", "name": name, "labels": {"role": role}},
        "spec": {"online": true},
        "status": {"errorMessage": "", "provisioning": {"state": "available"}},
    })
}

/// A ready Pod of the namespace `shop`, on the first worker.
pub fn pod(name_of_pod: &str, app: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"namespace": "shop", "name": name_of_pod, "labels": {"app": app}},
        "spec": {"nodeName": name(WORKER[0]), "containers": [{"name": "app", "image": "app"}]},
        "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    })
}

/// The budget of `app`, which wants `desired` of its two Pods and has `healthy`.
pub fn budget(app: &str, desired: u32, healthy: u32) -> Value {
    json!({
        "apiVersion": "policy/v1", "kind": "PodDisruptionBudget",
        "metadata": {"namespace": "shop", "name": app, "generation": 1},
        "spec": {"selector": {"matchLabels": {"app": app}}, "minAvailable": desired},
        "status": {
            "observedGeneration": 1, "expectedPods": 2, "desiredHealthy": desired,
            "currentHealthy": healthy, "disruptionsAllowed": healthy.saturating_sub(desired),
        },
    })
}
