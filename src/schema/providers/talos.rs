//! siderolabs/cluster-api-control-plane-provider-talos: the types and the webhook of
//! `api/v1alpha3`.

use serde_json::Value;

use super::Shape::{Json, List, Struct, Text};
use super::shape::TEXTS;
use super::{Facts, ProviderRelease, ProviderReleases, SURGE, TEMPLATE};
use crate::schema::kinds;
use crate::tree::json;

/// The control plane's condition has this suffix in its very type.
pub const ETCD_CLUSTER_HEALTHY: &str = "EtcdClusterHealthyCondition";

pub static FACTS: Facts = Facts {
    title: "Talos",
    control_plane: kinds::TALOS_CONTROL_PLANE,
    config_kinds: &["TalosConfig"],
    name: "talos",
    labels: &["control-plane-talos"],
    image: "cluster-api-control-plane-talos-controller",
    namespace: "cacppt-system",
    read: ProviderReleases { min: ProviderRelease(0, 5, 8), max: ProviderRelease(0, 5, 12) },
    counterparts: &[
        ("infrastructureTemplate", TEMPLATE),
        ("rolloutStrategy.type", "rollout.strategy.type"),
        ("rolloutStrategy.rollingUpdate.maxSurge", SURGE),
    ],
    config_at: "controlPlaneConfig.controlplane",
    config: Struct(&[
        ("generateType talosVersion data", Text),
        ("strategicPatches", TEXTS),
        ("configPatches", List(&Struct(&[("op path", Text), ("value", Json)]))),
        ("hostname", Struct(&[("source", Text)])),
    ]),
    lift: |_, _| {},
    fill_config: |_| {},
    fill_control_plane,
    hooks: &[],
    hook_that_needs_node: None,
    runs_etcd_in_pod: false,
};

/// Upstream: `defaultTalosControlPlaneSpec`.
fn fill_control_plane(spec: &mut Value, _: &Value) {
    if let Some(Value::String(version)) = spec.get_mut("version")
        && version.starts_with(|c: char| c.is_ascii_digit())
    {
        version.insert(0, 'v');
    }
    json::set_default(spec, "rolloutStrategy.type", "RollingUpdate");
    if spec["rolloutStrategy"]["type"] == "RollingUpdate" {
        json::set_default(spec, "rolloutStrategy.rollingUpdate.maxSurge", 1);
    }
}
