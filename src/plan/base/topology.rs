//! The groups that the topology controller has made, as far as a Cluster's manifest tells. Their real names end in a
//! random suffix.

use serde_json::{Value, json};

use crate::model::{Cluster, ControllerKind, Fleet, Topology, TopologyEntry};
use crate::plan::made;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::{convert, defaults, keys};
use crate::store::{Object, Scope, Store};
use crate::tree::json;

const WORKERS: [(ControllerKind, GroupKind, &str); 2] = [
    (ControllerKind::Deployment, kinds::MACHINE_DEPLOYMENT, keys::TOPOLOGY_DEPLOYMENT_NAME),
    (ControllerKind::Pool, kinds::MACHINE_POOL, keys::TOPOLOGY_POOL_NAME),
];

pub fn groups(store: &Store) -> Vec<Object> {
    Fleet::new(store, &Scope::default()).map(|cluster| of_cluster(cluster).unwrap_or_default()).concat()
}

fn of_cluster(cluster: &Cluster) -> Option<Vec<Object>> {
    let topology = cluster.topology()?;
    let control_plane = control_plane(cluster, topology)?;
    let mut objects = vec![referring_to(cluster, &control_plane)?, control_plane];
    for (controller, kind, label) in &WORKERS {
        objects.extend(topology.entries(*controller).iter().filter_map(|entry| {
            let mut workers = workers(cluster, topology, *controller, entry);
            workers["metadata"]["labels"][label] = entry.name.as_str().into();
            defaulted(kind, workers)
        }));
    }
    Some(objects)
}

fn referring_to(cluster: &Cluster, control_plane: &Object) -> Option<Object> {
    let object = &cluster.resource()?.object;
    let Object { kind, name, api_version, .. } = control_plane;
    let mut reference =
        json!({"spec": {"controlPlaneRef": {"apiVersion": api_version, "kind": kind.kind, "name": name}}});
    if object.api() == Some(Api::V1beta2) {
        convert::lift(&kinds::CLUSTER, &mut reference["spec"]);
    }
    let mut value = object.value().ok()?;
    json::assign(&mut value, "spec.controlPlaneRef", json::take(&mut reference, "spec.controlPlaneRef"));
    Some(object.with(&value))
}

/// Without the ClusterClass, it is taken for a KubeadmControlPlane.
fn control_plane(cluster: &Cluster, topology: &Topology) -> Option<Object> {
    let class = cluster.class();
    let template = class.found().and_then(|class| class.spec.control_plane.templates().next());
    let kind =
        template.map_or(kinds::KCP, |it| GroupKind::new(&it.kind.group, it.kind.kind.trim_end_matches("Template")));
    let has_machines = class.found().is_none_or(|class| class.spec.control_plane.templates().count() > 1);
    let entry = &topology.control_plane;
    let spec = json!({
        "version": topology.version,
        "replicas": entry.replicas,
        "rollout": {"after": entry.rollout.after},
        "machineTemplate": has_machines.then(|| json!({"spec": {"infrastructureRef": unseen_template(&cluster.name)}})),
    });
    defaulted(&kind, json!({"metadata": metadata(cluster, &cluster.name, entry), "spec": spec}))
}

fn workers(cluster: &Cluster, topology: &Topology, controller: ControllerKind, entry: &TopologyEntry) -> Value {
    let (name, class) = (format!("{}-{}", cluster.name, entry.name), cluster.class());
    let of_class = class.found().and_then(|class| class.spec.worker_class(controller, &entry.class));
    let machine = json!({
        "clusterName": cluster.name,
        "version": topology.version,
        "failureDomain": entry.failure_domain.as_ref().or(of_class.and_then(|it| it.failure_domain.as_ref())),
        "infrastructureRef": unseen_template(&name),
    });
    let spec = json!({
        "clusterName": cluster.name,
        "replicas": entry.replicas,
        "rollout": {"after": entry.rollout.after},
        "template": {"spec": machine},
    });
    json!({"metadata": metadata(cluster, &name, entry), "spec": spec})
}

fn metadata(cluster: &Cluster, name: &str, entry: &TopologyEntry) -> Value {
    let labels = json!({keys::CLUSTER_NAME: cluster.name, keys::TOPOLOGY_OWNED: ""});
    json!({"name": name, "namespace": cluster.namespace, "labels": labels, "annotations": entry.metadata.annotations})
}

fn unseen_template(name: &str) -> Value {
    json!({"apiGroup": "infrastructure.cluster.x-k8s.io", "kind": "MachineTemplate", "name": name})
}

fn defaulted(kind: &GroupKind, content: Value) -> Option<Object> {
    let object = made(kind, Api::V1beta2, content)?;
    let mut value = object.value().ok()?;
    defaults::fill(kind, &mut value, None);
    Some(object.with(&value))
}
