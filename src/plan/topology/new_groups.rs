//! The groups that the topology controller makes for a Cluster's entries. Their real names end in a
//! random suffix. Upstream: `computeControlPlane`, `computeMachineDeployment` and
//! `computeMachinePool` in `desired_state.go`.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::class::{Blueprint, TemplateRole, rotation};
use crate::model::{Cluster, ControllerKind, Fleet, Group, TemplateRef, Topology, TopologyEntry};
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::release::Release;
use crate::schema::{convert, defaults, keys};
use crate::store::Object;
use crate::tree::json;

/// A kind of worker group that a topology can have.
struct WorkerKind {
    controller: ControllerKind,
    kind: GroupKind,
    /// The label that names the group's entry in the topology.
    entry_label: &'static str,
}

const WORKER_KINDS: [WorkerKind; 2] = [
    WorkerKind {
        controller: ControllerKind::Deployment,
        kind: kinds::MACHINE_DEPLOYMENT,
        entry_label: keys::TOPOLOGY_DEPLOYMENT_NAME,
    },
    WorkerKind {
        controller: ControllerKind::Pool,
        kind: kinds::MACHINE_POOL,
        entry_label: keys::TOPOLOGY_POOL_NAME,
    },
];

/// Makes the groups for the entries that a change adds. An older entry that seems to have no group
/// has one that was not read.
pub fn for_new_entries(before: &Fleet, cluster: &Cluster) -> Vec<Object> {
    let Some(topology) = cluster.topology() else { return Vec::new() };
    let entries = topology.entries(ControllerKind::Deployment).len()
        + topology.entries(ControllerKind::Pool).len();
    // The control plane is one group more than there are worker entries.
    if cluster.groups.iter().filter(|group| group.is_in_topology()).count() > entries {
        return Vec::new();
    }
    for_entries(cluster, before.cluster(&cluster.id()).topology())
}

/// Makes a group for each entry that has none and is not in the `earlier` topology. If a control
/// plane is made, the Cluster is returned too, with a reference to it.
pub fn for_entries(cluster: &Cluster, earlier: Option<&Topology>) -> Vec<Object> {
    let mut objects = Vec::new();
    let Some(topology) = cluster.topology() else { return objects };
    if earlier.is_none()
        && cluster.control_plane().and_then(Group::owner).is_none()
        && let Some(control_plane) = control_plane(cluster, topology)
    {
        objects.extend(cluster_referring_to(cluster, &control_plane));
        objects.push(control_plane);
    }
    for WorkerKind { controller, kind, entry_label } in &WORKER_KINDS {
        let mut known: HashSet<&str> = HashSet::new();
        for group in cluster.workers() {
            if group.controller == *controller
                && let Some(entry) = topology.entry(group)
            {
                known.insert(&entry.name);
            }
        }
        if let Some(earlier) = earlier {
            for entry in earlier.entries(*controller) {
                known.insert(&entry.name);
            }
        }
        for entry in topology.entries(*controller) {
            if !known.contains(entry.name.as_str()) {
                let mut group = workers(cluster, topology, *controller, entry);
                group["metadata"]["labels"][entry_label] = entry.name.as_str().into();
                objects.extend(defaulted(kind, group));
            }
        }
    }
    objects
}

/// What the class renders for the chosen groups, as far as that can be done here: their templates,
/// and the spec of a control plane.
pub fn rendered(
    cluster: &Cluster,
    release: Release,
    is_chosen: impl Fn(&Group) -> bool,
) -> Vec<Object> {
    let mut objects = Vec::new();
    let (Some(resource), Some(topology)) = (cluster.resource(), cluster.topology()) else {
        return objects;
    };
    let Some(Ok(blueprint)) = Blueprint::of(cluster.store(), &resource.object, release) else {
        return objects;
    };
    for group in &cluster.groups {
        let Some(owner) = group.owner() else { continue };
        if group.controller == ControllerKind::Pool || !is_chosen(group) {
            continue;
        }
        for (role, template, spec) in rotation::initial_specs(&blueprint, topology, group) {
            objects.extend(match role {
                TemplateRole::Object => with_spec(&owner.object, &template, spec),
                TemplateRole::Bootstrap | TemplateRole::Infrastructure => {
                    template_copy(cluster, group, &template, spec)
                }
            });
        }
    }
    objects
}

/// The controller makes a group's templates with it, whether or not they can be rendered here.
pub fn blank_templates(cluster: &Cluster, group: &Group) -> Vec<Object> {
    let mut objects = Vec::new();
    let Some(spec) = group.spec() else { return objects };
    for template in spec.templates() {
        let metadata = json!({"name": template.name, "namespace": cluster.namespace});
        objects.extend(Object::made(&template.kind, Api::V1beta2, json!({"metadata": metadata})));
    }
    objects
}

fn with_spec(control_plane: &Object, template: &TemplateRef, rendered: Value) -> Option<Object> {
    let mut object = control_plane.value().ok()?;
    if let Some(api) = Api::of(&template.api_version) {
        convert::object(&control_plane.kind, &mut object, api, None);
    }
    object["apiVersion"] = template.api_version.as_str().into();
    json_patch::merge(&mut object["spec"], &rendered);
    defaults::fill(&control_plane.kind, &mut object, None);
    Some(control_plane.with(&object))
}

fn template_copy(
    cluster: &Cluster,
    group: &Group,
    template: &TemplateRef,
    spec: Value,
) -> Option<Object> {
    let object = json!({
        "apiVersion": template.api_version,
        "kind": template.reference.kind.kind,
        "metadata": {
            "name": name_of_copy(&group.reference.name),
            "namespace": cluster.namespace,
            "labels": {keys::TOPOLOGY_OWNED: ""},
        },
        "spec": spec,
    });
    Object::parse(object.to_string().into(), None).ok()
}

fn cluster_referring_to(cluster: &Cluster, control_plane: &Object) -> Option<Object> {
    let stored = &cluster.resource()?.object;
    let Object { kind, name, api_version, .. } = control_plane;
    let reference = json!({"apiVersion": api_version, "kind": kind.kind, "name": name});
    let mut spec = json!({"controlPlaneRef": reference});
    if stored.api() == Some(Api::V1beta2) {
        convert::lift(&kinds::CLUSTER, &mut spec);
    }
    let mut object = stored.value().ok()?;
    json::assign(&mut object, "spec.controlPlaneRef", json::take(&mut spec, "controlPlaneRef"));
    Some(stored.with(&object))
}

/// If the ClusterClass was not read, the control plane is assumed to be a KubeadmControlPlane.
fn control_plane(cluster: &Cluster, topology: &Topology) -> Option<Object> {
    let class = cluster.class();
    let of_class = class.found().map(|class| &class.spec.control_plane);
    let kind = match of_class.and_then(|class| class.template_ref.as_ref()) {
        Some(template) => {
            let GroupKind { group, kind } = &template.reference.kind;
            GroupKind::new(group, kind.trim_end_matches("Template"))
        }
        None => kinds::KCP,
    };
    let name = match &cluster.resource()?.spec.control_plane_ref {
        Some(reference) => &reference.name,
        None => &cluster.name,
    };
    let entry = &topology.control_plane;
    let mut spec = json!({
        "version": topology.version,
        "replicas": entry.replicas,
        "rollout": {"after": entry.rollout.after},
    });
    let machines = of_class.and_then(|class| class.machine_infrastructure.template_ref.as_ref());
    let is_hosted = of_class.is_some() && machines.is_none();
    if !is_hosted {
        spec["machineTemplate"] = json!({"spec": {"infrastructureRef": copy_ref(machines, name)}});
    }
    defaulted(&kind, json!({"metadata": metadata(cluster, name, entry), "spec": spec}))
}

fn workers(
    cluster: &Cluster,
    topology: &Topology,
    controller: ControllerKind,
    entry: &TopologyEntry,
) -> Value {
    let name = format!("{}-{}", cluster.name, entry.name);
    let class = cluster.class();
    let mut machine = json!({
        "clusterName": cluster.name,
        "version": topology.version,
        "failureDomain": entry.failure_domain,
        "infrastructureRef": copy_ref(None, &name),
    });
    if let Some(class) = class.found()
        && let Some(class) = class.spec.worker_class(controller, &entry.class)
    {
        let bootstrap = copy_ref(class.bootstrap.template_ref.as_ref(), &name);
        machine["bootstrap"] = json!({"configRef": bootstrap});
        machine["infrastructureRef"] = copy_ref(class.infrastructure.template_ref.as_ref(), &name);
        if entry.failure_domain.is_none() {
            machine["failureDomain"] = json!(class.failure_domain);
        }
    }
    json!({
        "metadata": metadata(cluster, &name, entry),
        "spec": {
            "clusterName": cluster.name,
            "replicas": entry.replicas,
            "rollout": {"after": entry.rollout.after},
            "template": {"spec": machine},
        },
    })
}

fn metadata(cluster: &Cluster, name: &str, entry: &TopologyEntry) -> Value {
    json!({
        "name": name,
        "namespace": cluster.namespace,
        "labels": {keys::CLUSTER_NAME: cluster.name, keys::TOPOLOGY_OWNED: ""},
        "annotations": entry.metadata.annotations,
    })
}

/// A reference to the group's copy of a template. `template` is None where the class was not seen.
fn copy_ref(template: Option<&TemplateRef>, group: &str) -> Value {
    let unseen = GroupKind::new("infrastructure.cluster.x-k8s.io", "MachineTemplate");
    let kind = template.map_or(&unseen, |template| &template.reference.kind);
    json!({"apiGroup": kind.group, "kind": kind.kind, "name": name_of_copy(group)})
}

/// The real name ends in five random characters.
fn name_of_copy(group: &str) -> String {
    format!("{group}-aaaaa")
}

fn defaulted(kind: &GroupKind, content: Value) -> Option<Object> {
    let object = Object::made(kind, Api::V1beta2, content)?;
    let mut value = object.value().ok()?;
    defaults::fill(kind, &mut value, None);
    Some(object.with(&value))
}
