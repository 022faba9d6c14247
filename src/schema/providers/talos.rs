//! siderolabs/cluster-api-control-plane-provider-talos: the types and the webhook of
//! `api/v1alpha3`.

use serde_json::Value;

use super::facts::{ProviderFacts, SURGE, TEMPLATE};
use super::release::{ProviderBehavior, ProviderRelease, ProviderReleases};
use super::shape::Shape::{Json, List, Struct, Text};
use super::shape::TEXTS;
use crate::schema::kinds::{CONTROL_PLANE_GROUP, GroupKind, known};
use crate::schema::services::service::{VersionPrecision, WhenAhead, row};
use crate::tree::json;

/// The type of this condition really does end in `Condition`.
pub const ETCD_CLUSTER_HEALTHY: &str = "EtcdClusterHealthyCondition";

pub const CONTROL_PLANE: GroupKind = known(CONTROL_PLANE_GROUP, "TalosControlPlane");

pub static FACTS: ProviderFacts = ProviderFacts {
    title: "Talos",
    control_plane: CONTROL_PLANE,
    config_kinds: &["TalosConfig"],
    name: "talos",
    labels: &["control-plane-talos"],
    image: "cluster-api-control-plane-talos-controller",
    namespace: "cacppt-system",
    known_releases: ProviderReleases {
        min: ProviderRelease(0, 5, 8),
        max: ProviderRelease(0, 5, 12),
    },
    history: &[(ProviderBehavior::KnownRules, ProviderRelease(0, 5, 8))],
    dropping_empty_values: &[ProviderRelease(0, 0, 0)..=ProviderRelease(0, 5, 8)],
    service: row("TalosControlPlane", VersionPrecision::Patch, WhenAhead::Unfinished),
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
    fill_template: |_, _| {},
    remove_additions: |_, _| {},
    second_config: None,
    config_copy: None,
    public_commands: &[],
    immutable_fields: &[],
    refuses_skipped_minor: false,
    default_build: None,
    surge: |_| None,
    updates_in_place: None,
    runs_kubelet: None,
    keeps_machines_without_build: false,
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
