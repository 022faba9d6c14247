//! The variables under `builtin`. Upstream: `patches/variables/variables.go`, which takes a group's
//! from its desired object before that is patched.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::blueprint::{Blueprint, Holder, Part, Role};
use super::current::Current;
use crate::model::ControllerKind;
use crate::schema::keys;
use crate::schema::release::Behavior;
use crate::tree::json;

pub const NAME: &str = "builtin";

/// One that is empty is absent.
pub fn of(holder: &Holder, current: &Current) -> Value {
    let mut builtins = json!({"cluster": cluster(holder.blueprint)});
    let group = || json!({"name": current.name, "version": current.version, "replicas": holder.entry["replicas"]});
    let infrastructure = json!({"name": current.template_name(Role::Infrastructure)});
    match holder.part {
        Part::InfrastructureCluster => {}
        Part::ControlPlane => {
            let mut own = group();
            own["metadata"] = control_plane_metadata(holder);
            if holder.target(Role::Infrastructure).is_some() {
                own["machineTemplate"]["infrastructureRef"] = infrastructure;
            }
            builtins["controlPlane"] = own;
        }
        Part::Workers(kind, name) => {
            let (key, label) = match kind {
                ControllerKind::Pool => ("machinePool", keys::TOPOLOGY_POOL_NAME),
                _ => ("machineDeployment", keys::TOPOLOGY_DEPLOYMENT_NAME),
            };
            let mut own = group();
            own["topologyName"] = name.into();
            own["class"] = holder.worker_class().into();
            own["metadata"] = group_metadata(
                holder,
                &Value::Null,
                &[keys::HOLD_UPGRADE_SEQUENCE, keys::DEFER_UPGRADE],
            );
            own["metadata"]["labels"][label] = name.into();
            own["bootstrap"]["configRef"]["name"] = current.template_name(Role::Bootstrap).into();
            own["infrastructureRef"] = infrastructure;
            builtins[key] = own;
        }
    }
    json::remove_fields(&mut builtins, &|_, value| {
        value.is_null() || value.as_object().is_some_and(Map::is_empty)
    });
    builtins
}

fn cluster(blueprint @ Blueprint { cluster, class, release, .. }: &Blueprint) -> Value {
    let (metadata, network, class) =
        (&cluster["metadata"], &cluster["spec"]["clusterNetwork"], &class.resource.object);
    let mut own = json!({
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
    if release.has(Behavior::ClusterMetadataBuiltins) {
        own["metadata"] = overlay([metadata], &[]);
        own["topology"]["classNamespace"] = class.namespace.as_str().into();
    }
    if release.has(Behavior::V1beta2) {
        own["topology"]["classRef"] = json!({"name": class.name, "namespace": class.namespace});
    } else if network.is_object() {
        own["network"]["ipFamily"] = ip_family(network).into();
    }
    own
}

/// Upstream: `GetIPFamily` of v1beta1's Cluster.
fn ip_family(network: &Value) -> &'static str {
    let has_both = |blocks: &str| {
        [":", "."]
            .map(|mark| json::items(network, blocks).iter().any(|it| it.to_string().contains(mark)))
    };
    match [has_both("pods.cidrBlocks"), has_both("services.cidrBlocks")] {
        [[true, true], _] | [[false, false], [true, true]] => "DualStack",
        [[true, false], _] | [[false, false], [true, false]] => "IPv6",
        _ => "IPv4",
    }
}

/// The control plane is made from a template, whose own labels and name it bears too.
fn control_plane_metadata(holder: &Holder) -> Value {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Layer {
        metadata: Value,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct WithMetadata {
        template: Layer,
    }
    let Some(target) = holder.target(Role::Object) else { return Value::Null };
    let template = target
        .stored()
        .ok()
        .and_then(|template| serde_json::from_slice(&template.sections.spec).ok());
    let WithMetadata { template } = template.unwrap_or_default();
    let mut metadata = group_metadata(holder, &template.metadata, &[]);
    metadata["annotations"][keys::CLONED_FROM_NAME] =
        target.template.reference.name.as_str().into();
    metadata["annotations"][keys::CLONED_FROM_GROUP_KIND] =
        target.template.reference.kind.to_string().into();
    metadata
}

fn group_metadata(holder: &Holder, template: &Value, withheld: &[&str]) -> Value {
    let class = holder
        .metadata
        .map(|it| json!({"labels": it.labels, "annotations": it.annotations}))
        .unwrap_or_default();
    let cluster = &holder.blueprint.cluster["metadata"]["name"];
    let own = json!({"labels": {keys::CLUSTER_NAME: cluster, keys::TOPOLOGY_OWNED: ""}});
    overlay([template, &class, &holder.entry["metadata"], &own], withheld)
}

/// The labels and annotations of all the layers. A later one wins.
fn overlay<const N: usize>(layers: [&Value; N], withheld: &[&str]) -> Value {
    let is_seen = |key: &str| {
        !withheld.contains(&key) && ![keys::LAST_APPLIED, keys::CONVERSION_DATA].contains(&key)
    };
    let merged = |map: &str| -> Value {
        let entries = layers.iter().filter_map(|layer| layer[map].as_object()).flatten();
        entries
            .filter(|(key, _)| is_seen(key))
            .map(|(key, value)| (key.as_str(), value.clone()))
            .collect()
    };
    json!({"labels": merged("labels"), "annotations": merged("annotations")})
}
