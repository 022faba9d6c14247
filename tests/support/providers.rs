//! Clusters of other providers: the generated ones of `fixtures/providers`, and hosted ones.

use super::run::{each, text};
use super::world::World;
use super::{project, read_packed};
use serde_json::{Value, json};

pub const RKE2: &str = "rke2-v0.25.0";
pub const OLD_RKE2: &str = "rke2-v0.21.1";
pub const TALOS: &str = "talos-v0.5.12";
pub const K3S: &str = "k3s-v0.3.1";
pub const K0S: &str = "k0s-v2.1.0";
pub const SETS: [&str; 5] = [RKE2, OLD_RKE2, TALOS, K3S, K0S];

/// The objects of each generated Cluster. The Machines are in the order of their age.
pub const PLANE: &str = "*/prod-cp";
pub const MEMBERS: [&str; 3] =
    ["Machine/prod-cp-first", "Machine/prod-cp-joined", "Machine/prod-cp-newest"];
pub const INVENTORY: &str = "Provider/control-plane-*";

pub fn set(name: &str) -> Value {
    read_packed(&project(&format!("tests/fixtures/providers/{name}.json.gz")))
}

pub fn world_of<'a>(set: &'a Value, cases: impl Iterator<Item = &'a Value>) -> World {
    let items = each(set, "inventory").chain(cases.flat_map(|case| each(case, "items")));
    World { items: items.cloned().collect(), at: text(&set["at"]).parse().unwrap() }
}

/// The case with this description, in the namespace `steady`.
pub fn generated(name: &str, about: &str) -> World {
    let set = set(name);
    let case = each(&set, "cases")
        .find(|case| case["about"] == about)
        .unwrap_or_else(|| panic!("no case: {about}"));
    world_of(&set, [case].into_iter()).moved("steady", "prod")
}

/// Three healthy Machines that are up to date.
pub fn settled(name: &str) -> World {
    let world = generated(name, "nothing changes");
    let version = world.get(PLANE)["spec"]["version"].clone();
    let states =
        ["Ready=True/Ready", "AgentHealthy=True/Healthy", "EtcdMemberHealthy=True/Healthy"];
    (states.iter().fold(world, |world, state| world.condition("Machine/*", state, "", 600)))
        .set(PLANE, "status.version", version)
        .set(PLANE, "status.initialized", true)
        .condition("Cluster/*", "InfrastructureReady=True/Ready", "", 600)
        .condition("Cluster/*", "ControlPlaneInitialized=True/Initialized", "", 600)
}

/// A Cluster whose control plane has no Machines.
pub fn hosted(kind: &str, spec: Value, status: Value) -> World {
    let reference =
        json!({"apiGroup": "controlplane.cluster.x-k8s.io", "kind": kind, "name": "prod-cp"});
    let cluster = object(
        "cluster.x-k8s.io/v1beta2",
        "Cluster",
        "prod",
        json!({"controlPlaneRef": reference}),
    );
    let control_plane = object("controlplane.cluster.x-k8s.io/v1beta2", kind, "prod-cp", spec);
    World { items: vec![cluster, control_plane], at: "2026-12-01T08:00:00Z".parse().unwrap() }
        .set("Cluster/prod", "status.observedGeneration", 2)
        .set(PLANE, "status", status)
}

pub fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    let labels = json!({"cluster.x-k8s.io/cluster-name": "prod"});
    let metadata = json!({"name": name, "namespace": "steady", "generation": 2, "labels": labels});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
}

impl World {
    /// Adds the MachinePool `nodes` of two replicas, and its infrastructure `group`.
    pub fn with_pool(self, kind: &str, wanted: &str, kubelet: &str) -> Self {
        let reference =
            json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": kind, "name": "group"});
        let template = json!({"spec": {"version": wanted, "infrastructureRef": reference}});
        let spec = json!({"clusterName": "prod", "replicas": 2, "template": template});
        let versions = json!([{"version": kubelet, "replicas": 2}]);
        let status = json!({"observedGeneration": 2, "replicas": 2, "readyReplicas": 2, "versions": versions});
        (self.with(object("cluster.x-k8s.io/v1beta2", "MachinePool", "nodes", spec)))
            .with(object("infrastructure.cluster.x-k8s.io/v1beta2", kind, "group", json!({})))
            .set("MachinePool/nodes", "status", status)
    }

    /// Adds a Machine without a Node whose controller is `owner`, with its infrastructure.
    pub fn with_machine_of(self, owner: &str, name: &str, infrastructure: &str) -> Self {
        let (owner, selector) = (self.get(owner), format!("Machine/{name}"));
        let reference = json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": infrastructure, "name": name});
        let owners = json!([{
            "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner["metadata"]["name"], "uid": "1",
            "controller": true,
        }]);
        let spec = json!({"clusterName": "prod", "infrastructureRef": reference});
        (self.with(object("cluster.x-k8s.io/v1beta2", "Machine", name, spec)))
            .with(object("infrastructure.cluster.x-k8s.io/v1beta2", infrastructure, name, json!({})))
            .set(&selector, "metadata.ownerReferences", owners)
            .set_time(&selector, "metadata.creationTimestamp", 600)
            .set(
                &selector,
                "status",
                json!({"observedGeneration": 2, "initialization": {"infrastructureProvisioned": true}}),
            )
    }

    /// Adds an EtcdadmCluster with one Machine, as EKS Anywhere runs it.
    pub fn with_external_etcd(self) -> Self {
        let api_version = "etcdcluster.cluster.x-k8s.io/v1beta1";
        let reference =
            json!({"apiVersion": api_version, "kind": "EtcdadmCluster", "name": "etcd"});
        (self.with(object(api_version, "EtcdadmCluster", "etcd", json!({"replicas": 1}))))
            .set("EtcdadmCluster/etcd", "status", json!({"observedGeneration": 2, "ready": true}))
            .set("Cluster/prod", "spec.managedExternalEtcdRef", reference)
            .with_machine_of("EtcdadmCluster/etcd", "etcd-a", "DevMachine")
    }
}
