//! The groups that the topology controller has made, as far as a Cluster's manifest tells. Their
//! real names end in a random suffix.

use serde_json::{Value, json};

use crate::class::{Blueprint, Role, rotation};
use crate::model::{Cluster, ControllerKind, Fleet, Group, TemplateRef, Topology, TopologyEntry};
use crate::plan::made;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::release::Release;
use crate::schema::{convert, defaults, keys};
use crate::store::{Object, Scope, Store};
use crate::tree::json;

const WORKERS: [(ControllerKind, GroupKind, &str); 2] = [
    (ControllerKind::Deployment, kinds::MACHINE_DEPLOYMENT, keys::TOPOLOGY_DEPLOYMENT_NAME),
    (ControllerKind::Pool, kinds::MACHINE_POOL, keys::TOPOLOGY_POOL_NAME),
];

pub fn groups(store: &Store) -> Vec<Object> {
    Fleet::new(store, &Scope::default())
        .map(|cluster| of_cluster(cluster).unwrap_or_default())
        .concat()
}

/// What the classes render for the groups: their templates, and the spec of each control plane.
pub fn rendered(store: &Store, release: Release) -> Vec<Object> {
    let of_cluster = |cluster: &Cluster| {
        let blueprint = Blueprint::of(store, &cluster.resource()?.object, release)?.ok()?;
        let (mut objects, topology) = (Vec::new(), cluster.topology()?);
        for group in cluster.groups.iter().filter(|group| group.controller != ControllerKind::Pool)
        {
            let specs = rotation::first_specs(&blueprint, topology, group);
            objects.extend(specs.into_iter().filter_map(|(role, template, spec)| match role {
                Role::Object => with_spec(&group.owner()?.object, &template, spec),
                Role::Bootstrap | Role::Infrastructure => copy(cluster, group, &template, spec),
            }));
        }
        Some(objects)
    };
    Fleet::new(store, &Scope::default())
        .map(|cluster| of_cluster(cluster).unwrap_or_default())
        .concat()
}

fn with_spec(bare: &Object, template: &TemplateRef, rendered: Value) -> Option<Object> {
    let mut value = bare.value().ok()?;
    Api::of(&template.api_version)
        .into_iter()
        .for_each(|api| convert::object(&bare.kind, &mut value, api, None));
    value["apiVersion"] = template.api_version.as_str().into();
    json_patch::merge(&mut value["spec"], &rendered);
    defaults::fill(&bare.kind, &mut value, None);
    Some(bare.with(&value))
}

fn copy(cluster: &Cluster, group: &Group, template: &TemplateRef, spec: Value) -> Option<Object> {
    let metadata = json!({"name": copy_name(&group.reference.name), "namespace": cluster.namespace, "labels": {keys::TOPOLOGY_OWNED: ""}});
    let kind = &template.reference.kind.kind;
    let value = json!({"apiVersion": template.api_version, "kind": kind, "metadata": metadata, "spec": spec});
    Object::parse(value.to_string().into(), None).ok()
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
    let mut reference = json!({"spec": {"controlPlaneRef": {"apiVersion": api_version, "kind": kind.kind, "name": name}}});
    if object.api() == Some(Api::V1beta2) {
        convert::lift(&kinds::CLUSTER, &mut reference["spec"]);
    }
    let mut value = object.value().ok()?;
    json::assign(
        &mut value,
        "spec.controlPlaneRef",
        json::take(&mut reference, "spec.controlPlaneRef"),
    );
    Some(object.with(&value))
}

/// Without the ClusterClass, it is taken for a KubeadmControlPlane.
fn control_plane(cluster: &Cluster, topology: &Topology) -> Option<Object> {
    let class = cluster.class();
    let template = class.found().and_then(|class| class.spec.control_plane.templates().next());
    let kind = template
        .map(|it| &it.reference.kind)
        .map_or(kinds::KCP, |it| GroupKind::new(&it.group, it.kind.trim_end_matches("Template")));
    let has_machines =
        class.found().is_none_or(|class| class.spec.control_plane.templates().count() > 1);
    let machines =
        class.found().map(|class| &class.spec.control_plane.machine_infrastructure.template_ref);
    let name = cluster
        .resource()?
        .spec
        .control_plane_ref
        .as_ref()
        .map_or(&cluster.name, |named| &named.name);
    let entry = &topology.control_plane;
    let spec = json!({
        "version": topology.version,
        "replicas": entry.replicas,
        "rollout": {"after": entry.rollout.after},
        "machineTemplate": has_machines.then(|| json!({"spec": {"infrastructureRef": copy_of(machines, name)}})),
    });
    defaulted(&kind, json!({"metadata": metadata(cluster, name, entry), "spec": spec}))
}

fn workers(
    cluster: &Cluster,
    topology: &Topology,
    controller: ControllerKind,
    entry: &TopologyEntry,
) -> Value {
    let (name, class) = (format!("{}-{}", cluster.name, entry.name), cluster.class());
    let of_class =
        class.found().and_then(|class| class.spec.worker_class(controller, &entry.class));
    let machine = json!({
        "clusterName": cluster.name,
        "version": topology.version,
        "failureDomain": entry.failure_domain.as_ref().or(of_class.and_then(|it| it.failure_domain.as_ref())),
        "infrastructureRef": copy_of(of_class.map(|it| &it.infrastructure.template_ref), &name),
        "bootstrap": of_class.map(|it| json!({"configRef": copy_of(Some(&it.bootstrap.template_ref), &name)})),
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

/// A reference to the group's copy of a template of its class, which may not have been seen.
fn copy_of(template: Option<&Option<TemplateRef>>, group: &str) -> Value {
    let unseen = GroupKind::new("infrastructure.cluster.x-k8s.io", "MachineTemplate");
    let kind =
        template.and_then(Option::as_ref).map_or(&unseen, |template| &template.reference.kind);
    json!({"apiGroup": kind.group, "kind": kind.kind, "name": copy_name(group)})
}

fn copy_name(group: &str) -> String {
    format!("{group}-aaaaa")
}

fn defaulted(kind: &GroupKind, content: Value) -> Option<Object> {
    let object = made(kind, Api::V1beta2, content)?;
    let mut value = object.value().ok()?;
    defaults::fill(kind, &mut value, None);
    Some(object.with(&value))
}
