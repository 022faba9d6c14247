//! The variables that a patch sees: the Cluster's own, and those under `builtin`. Upstream:
//! `patches/variables/variables.go`, which takes a group's builtins from its desired object before
//! that is patched.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::blueprint::{Blueprint, PartId, PatchTarget, TemplateRole, TopologyPart};
use super::definition::Variable;
use super::group_state::GroupState;
use crate::model::ControllerKind;
use crate::schema::keys;
use crate::schema::release::Behavior;
use crate::tree::json;

pub const NAME: &str = "builtin";

/// All that the inline patches of `part` see. An override replaces a variable's whole value.
/// Upstream: `addVariablesForPatch` in `patches/engine.go`.
pub fn patch_variables(part: &TopologyPart, state: &GroupState) -> Value {
    let mut variables = Map::new();
    for (name, value) in part.variables_and_overrides() {
        if part.blueprint.class.variable(name).is_some_and(Variable::is_inline) {
            variables.insert(name.to_owned(), value.clone());
        }
    }
    variables.insert(NAME.to_owned(), of(part, state));
    variables.into()
}

/// The value of the variable `builtin`. Upstream leaves out each field that is empty.
pub fn of(part: &TopologyPart, state: &GroupState) -> Value {
    let mut builtins = json!({"cluster": cluster(part.blueprint)});
    match part.id {
        PartId::InfrastructureCluster => {}
        PartId::ControlPlane => builtins["controlPlane"] = control_plane(part, state),
        PartId::Workers(ControllerKind::Pool, name) => {
            builtins["machinePool"] = workers(part, state, name, keys::TOPOLOGY_POOL_NAME);
        }
        PartId::Workers(_, name) => {
            builtins["machineDeployment"] =
                workers(part, state, name, keys::TOPOLOGY_DEPLOYMENT_NAME);
        }
    }
    json::remove_fields(&mut builtins, &|_, value| {
        value.is_null() || value.as_object().is_some_and(Map::is_empty)
    });
    builtins
}

fn cluster(blueprint: &Blueprint) -> Value {
    let metadata = &blueprint.cluster["metadata"];
    let network = &blueprint.cluster["spec"]["clusterNetwork"];
    let class = &blueprint.class.resource.object;
    let mut builtins = json!({
        "name": metadata["name"],
        "namespace": metadata["namespace"],
        "uid": metadata["uid"],
        "topology": {"version": blueprint.version(), "class": class.name},
        "network": {
            "serviceDomain": network.get("serviceDomain").filter(|domain| *domain != ""),
            "services": network["services"]["cidrBlocks"],
            "pods": network["pods"]["cidrBlocks"],
        },
    });
    if blueprint.release.has(Behavior::ClusterMetadataBuiltins) {
        builtins["metadata"] = merge_metadata(&[metadata], &[]);
        builtins["topology"]["classNamespace"] = class.namespace.as_str().into();
    }
    if blueprint.release.has(Behavior::V1beta2) {
        builtins["topology"]["classRef"] =
            json!({"name": class.name, "namespace": class.namespace});
    } else if network.is_object() {
        builtins["network"]["ipFamily"] = ip_family(network).into();
    }
    builtins
}

/// The Pods' addresses decide, and the Services' only if the Pods have none. Upstream:
/// `GetIPFamily` of v1beta1's Cluster.
fn ip_family(network: &Value) -> &'static str {
    for path in ["pods.cidrBlocks", "services.cidrBlocks"] {
        let blocks = Value::from(json::items(network, path)).to_string();
        let (has_ipv4, has_ipv6) = (blocks.contains('.'), blocks.contains(':'));
        match (has_ipv4, has_ipv6) {
            (true, true) => return "DualStack",
            (true, false) => return "IPv4",
            (false, true) => return "IPv6",
            (false, false) => {}
        }
    }
    "IPv4"
}

fn control_plane(part: &TopologyPart, state: &GroupState) -> Value {
    let mut builtins = common_to_groups(part, state);
    if let Some(target) = part.target(TemplateRole::Object) {
        builtins["metadata"] = control_plane_metadata(target);
    }
    if part.target(TemplateRole::Infrastructure).is_some() {
        builtins["machineTemplate"]["infrastructureRef"]["name"] =
            state.template_name(TemplateRole::Infrastructure).into();
    }
    builtins
}

/// `name_label` is the label in which the controller records `topology_name`.
fn workers(
    part: &TopologyPart,
    state: &GroupState,
    topology_name: &str,
    name_label: &str,
) -> Value {
    let mut builtins = common_to_groups(part, state);
    builtins["topologyName"] = topology_name.into();
    builtins["class"] = part.worker_class().into();
    let not_propagated = [keys::HOLD_UPGRADE_SEQUENCE, keys::DEFER_UPGRADE];
    builtins["metadata"] = group_metadata(part, &Value::Null, &not_propagated);
    builtins["metadata"]["labels"][name_label] = topology_name.into();
    builtins["bootstrap"]["configRef"]["name"] =
        state.template_name(TemplateRole::Bootstrap).into();
    builtins["infrastructureRef"]["name"] =
        state.template_name(TemplateRole::Infrastructure).into();
    builtins
}

fn common_to_groups(part: &TopologyPart, state: &GroupState) -> Value {
    json!({"name": state.name, "version": state.version, "replicas": part.entry["replicas"]})
}

/// The control plane is made from a template. It takes on that template's labels and annotations,
/// and records which template it was.
fn control_plane_metadata(target: PatchTarget) -> Value {
    // These types let serde skip the rest of the template, which is large.
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct ControlPlaneTemplateSpec {
        template: MetadataOnly,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct MetadataOnly {
        metadata: Value,
    }

    let spec = match target.stored_template() {
        Ok(template) => serde_json::from_slice(&template.sections.spec).unwrap_or_default(),
        Err(_) => ControlPlaneTemplateSpec::default(),
    };
    let reference = &target.template.reference;
    let mut metadata = group_metadata(target.part, &spec.template.metadata, &[]);
    metadata["annotations"][keys::CLONED_FROM_NAME] = reference.name.as_str().into();
    metadata["annotations"][keys::CLONED_FROM_GROUP_KIND] = reference.kind.to_string().into();
    metadata
}

fn group_metadata(part: &TopologyPart, of_template: &Value, left_out: &[&str]) -> Value {
    let of_class = match part.class_metadata {
        Some(metadata) => json!({"labels": metadata.labels, "annotations": metadata.annotations}),
        None => Value::Null,
    };
    let cluster_name = &part.blueprint.cluster["metadata"]["name"];
    let of_controller =
        json!({"labels": {keys::CLUSTER_NAME: cluster_name, keys::TOPOLOGY_OWNED: ""}});
    merge_metadata(&[of_template, &of_class, &part.entry["metadata"], &of_controller], left_out)
}

/// The labels and annotations of all the layers, of which a later one wins. A patch never sees the
/// annotations that hold a copy of the whole object.
fn merge_metadata(layers: &[&Value], left_out: &[&str]) -> Value {
    const COPIES: [&str; 2] = [keys::LAST_APPLIED, keys::CONVERSION_DATA];

    let mut merged = json!({"labels": {}, "annotations": {}});
    for field in ["labels", "annotations"] {
        for layer in layers {
            let Some(entries) = layer[field].as_object() else { continue };
            for (key, value) in entries {
                if !left_out.contains(&key.as_str()) && !COPIES.contains(&key.as_str()) {
                    merged[field][key] = value.clone();
                }
            }
        }
    }
    merged
}
