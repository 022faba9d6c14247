//! What Cluster API's webhooks fill in, for the fields that decide a verdict or would read as an
//! edit.

use serde_json::Value;

use super::installation::Providers;
use super::kinds::{self, Api, GroupKind};
use super::providers::Provider;
use super::{autoscaler, convert, keys, kubeadm, providers};
use crate::tree::{json, lists, opaque};

pub const STARTUP_TIMEOUT_SECONDS: u32 = 600;

/// Defaults `object` as its write would, where its provider's release is not known. `previous` is
/// the object that it replaces.
pub fn fill(kind: &GroupKind, object: &mut Value, previous: Option<&Value>) {
    fill_by(&Providers::default(), kind, object, previous);
}

/// Like [`fill`], but goes by the newest release that each of the `installed` providers may run.
pub fn fill_by(
    installed: &Providers,
    kind: &GroupKind,
    object: &mut Value,
    previous: Option<&Value>,
) {
    if kind.is_upstream() {
        return fill_upstream(kind, object, previous);
    }
    providers::fill_defaults(kind, object, previous);
    if let Some(provider) = Provider::of_control_plane(kind).or(Provider::of_config(kind))
        && provider.drops_empty_values(installed.get(provider).releases.max)
    {
        provider.drop_empty_values(kind, object);
    }
}

/// Upstream: `Default` of each kind's webhook.
fn fill_upstream(kind: &GroupKind, object: &mut Value, previous: Option<&Value>) {
    let Some(api) = json::text(object, "apiVersion").and_then(Api::of) else { return };
    let namespace = json::get(object, "metadata.namespace").cloned();
    let name = json::get(object, "metadata.name").cloned();
    let replicas = default_replicas(object, previous);
    let Some(spec) = json::get_mut(object, "spec") else { return };

    for place in ["version", "template.spec.version", "topology.version"] {
        if let Some(Value::String(version)) = json::get_mut(spec, place)
            && version.starts_with(|c: char| c.is_ascii_digit())
            && !opaque::is_placeholder(version)
        {
            version.insert(0, 'v');
        }
    }
    if *kind == kinds::KCP {
        json::set_default(spec, "replicas", 1);
        let strategy = if api == Api::V1beta1 { "rolloutStrategy" } else { "rollout.strategy" };
        fill_control_plane_strategy(spec, strategy);
    }
    if [kinds::MACHINE_DEPLOYMENT, kinds::MACHINE_SET, kinds::MACHINE_POOL].contains(kind) {
        json::set_default(spec, "replicas", replicas);
    }
    if *kind == kinds::MACHINE_DEPLOYMENT {
        let strategy = if api == Api::V1beta1 { "strategy" } else { "rollout.strategy" };
        fill_deployment(spec, strategy, name);
    }
    if *kind == kinds::MACHINE_HEALTH_CHECK && api == Api::V1beta2 {
        json::set_default(spec, "checks.nodeStartupTimeoutSeconds", STARTUP_TIMEOUT_SECONDS);
    }
    if api == Api::V1beta1 {
        fill_v1beta1(kind, spec, namespace.as_ref());
    }
}

/// Unset replicas become 1. Under an autoscaler they keep their previous value, within its range.
/// Upstream: `calculateMachineDeploymentReplicas`, and the same for the other two kinds.
fn default_replicas(object: &Value, previous: Option<&Value>) -> u64 {
    let annotation = |key: &str| object["metadata"]["annotations"][key].as_str();
    let Some(range) = autoscaler::range(annotation) else { return 1 };
    let previous_replicas = previous.and_then(|previous| previous["spec"]["replicas"].as_u64());
    previous_replicas.unwrap_or(0).clamp(range.min as u64, range.max as u64)
}

/// Upstream: `defaultRolloutStrategy`.
fn fill_control_plane_strategy(spec: &mut Value, strategy: &str) {
    json::set_default(spec, &format!("{strategy}.type"), "RollingUpdate");
    json::set_default(spec, &format!("{strategy}.rollingUpdate.maxSurge"), 1);
}

fn fill_deployment(spec: &mut Value, strategy: &str, name: Option<Value>) {
    json::set_default(spec, &format!("{strategy}.type"), "RollingUpdate");
    if json::text(spec, &format!("{strategy}.type")) == Some("RollingUpdate") {
        json::set_default(spec, &format!("{strategy}.rollingUpdate.maxSurge"), 1);
        json::set_default(spec, &format!("{strategy}.rollingUpdate.maxUnavailable"), 0);
    }
    let selects_nothing = json::get(spec, "selector.matchLabels").is_none_or(json::is_zero)
        && json::items(spec, "selector.matchExpressions").is_empty();
    let mut added = Vec::new();
    if let Some(cluster_name) = json::get(spec, "clusterName") {
        added.push((keys::CLUSTER_NAME.to_owned(), cluster_name.clone()));
    }
    if selects_nothing && let Some(name) = name {
        added.push((keys::DEPLOYMENT_NAME.to_owned(), name));
    }
    for place in ["selector.matchLabels", "template.metadata.labels"] {
        json::set_default(spec, place, json::object());
        if let Some(Value::Object(labels)) = json::get_mut(spec, place) {
            labels.extend(added.clone());
        }
    }
}

fn fill_v1beta1(kind: &GroupKind, spec: &mut Value, namespace: Option<&Value>) {
    if let Some(namespace) = namespace {
        convert::rewrite_references(spec, &|reference| {
            json::set_default(reference, "namespace", namespace.clone())
        });
    }
    if *kind == kinds::MACHINE_DEPLOYMENT {
        for (field, default) in
            [("minReadySeconds", 0), ("revisionHistoryLimit", 1), ("progressDeadlineSeconds", 600)]
        {
            json::set_default(spec, field, default);
        }
    }
    if *kind == kinds::KCP_TEMPLATE {
        fill_control_plane_strategy(spec, "template.spec.rolloutStrategy");
    }
    if *kind == kinds::MACHINE_HEALTH_CHECK {
        json::set_default(spec, "nodeStartupTimeout", "10m0s");
        json::set_default(spec, "maxUnhealthy", "100%");
    }
    if let Some(place) = kind.kubeadm_config_at()
        && let Some(config) = json::get_mut(spec, place)
    {
        // These webhooks write the object back through Go types, which leave out empty lists and
        // flags.
        json::remove_fields(config, &|name, value| {
            json::is_zero(value)
                && ((value.is_array() && name != "taints") || lists::holds_flags(name))
        });
        kubeadm::fill_defaults(config, Api::V1beta1);
    }
}

/// The fields of a v1beta1 kubeadm config that are structs rather than pointers. Each row has a
/// section, and those fields in it.
const KUBEADM_STRUCTS: [(&str, &[&str]); 4] = [
    (
        kubeadm::CLUSTER,
        &["apiServer", "controllerManager", "dns", "etcd", "networking", "scheduler"],
    ),
    (kubeadm::INIT, &["localAPIEndpoint", "nodeRegistration"]),
    (kubeadm::JOIN, &["discovery", "nodeRegistration"]),
    (kubeadm::JOINS_CONTROL_PLANE, &["localAPIEndpoint"]),
];

/// A server gives out a v1beta1 kubeadm template as its webhooks wrote it through Go's types, and
/// `omitempty` leaves out no struct. No comparison sees these empty structs, but a patch can add a
/// field only to an object that is there.
pub fn add_empty_structs(kind: &GroupKind, template: &mut Value) {
    let Some(config_at) = kind.kubeadm_config_at() else { return };
    if json::text(template, "apiVersion").and_then(Api::of) != Some(Api::V1beta1) {
        return;
    }
    let config_at = format!("spec.{config_at}");
    json::set_default(template, &config_at, json::object());
    json::set_default(template, "spec.template.metadata", json::object());
    if let Some(machine_template) = json::get_mut(template, "spec.template.spec.machineTemplate") {
        json::set_default(machine_template, "metadata", json::object());
    }
    for (holder, structs) in KUBEADM_STRUCTS {
        let Some(holder) = json::get_mut(template, &format!("{config_at}.{holder}")) else {
            continue;
        };
        for name in structs {
            json::set_default(holder, name, json::object());
        }
    }
}
