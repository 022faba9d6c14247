//! k3s-io/cluster-api-k3s: the types, the conversion and the webhooks of `controlplane/api` and
//! `bootstrap/api`.

use serde_json::Value;

use super::facts::{ETCD_REMOVAL, ProviderFacts, TEMPLATE, is_v1beta1};
use super::release::{ProviderBehavior, ProviderRelease, ProviderReleases};
use super::shape::Shape::{self, Flag, List, Optional, Struct, Text};
use super::shape::TEXTS;
use crate::schema::convert;
use crate::schema::keys::names::PRE_TERMINATE_HOOK;
use crate::schema::kinds::{CONTROL_PLANE_GROUP, GroupKind, known};
use crate::schema::services::service::{VersionPrecision, WhenAhead, row};
use crate::tree::json;

pub const SERVER_CONFIG_COPY: &str = "controlplane.cluster.x-k8s.io/kthrees-server-configuration";
const CONFIG_AT: &str = "kthreesConfigSpec";

pub const CONTROL_PLANE: GroupKind = known(CONTROL_PLANE_GROUP, "KThreesControlPlane");

pub static FACTS: ProviderFacts = ProviderFacts {
    title: "k3s",
    control_plane: CONTROL_PLANE,
    config_kinds: &["KThreesConfig"],
    name: "k3s",
    labels: &["control-plane-k3s"],
    image: "cluster-api-k3s/controlplane-controller",
    namespace: "capi-k3s-control-plane-system",
    known_releases: ProviderReleases {
        min: ProviderRelease(0, 2, 1),
        max: ProviderRelease(0, 3, 1),
    },
    history: &[(ProviderBehavior::KnownRules, ProviderRelease(0, 2, 1))],
    dropping_empty_values: &[ProviderRelease(0, 0, 0)..=ProviderRelease(0, 2, 1)],
    service: row("KThreesControlPlane", VersionPrecision::Build, WhenAhead::Unfinished),
    counterparts: &[
        ("machineTemplate.infrastructureRef", TEMPLATE),
        ("infrastructureTemplate", TEMPLATE),
        ("rolloutAfter", "rollout.after"),
        ("upgradeAfter", "rollout.after"),
        ("remediationStrategy.maxRetry", "remediation.maxRetry"),
        ("remediationStrategy.retryPeriod", "remediation.retryPeriodSeconds"),
        ("remediationStrategy.minHealthyPeriod", "remediation.minHealthyPeriodSeconds"),
    ],
    config_at: CONFIG_AT,
    config: Struct(&[
        ("version", Text),
        ("files", List(&FILE)),
        ("preK3sCommands postK3sCommands", TEXTS),
        ("agentConfig", AGENT),
        ("serverConfig", SERVER),
    ]),
    lift,
    fill_config,
    fill_control_plane,
    fill_template: |_, _| {},
    remove_additions: |_, _| {},
    second_config: None,
    config_copy: Some(SERVER_CONFIG_COPY),
    public_commands: &[],
    immutable_fields: &[],
    refuses_skipped_minor: false,
    default_build: None,
    surge: |_| None,
    updates_in_place: None,
    runs_kubelet: None,
    keeps_machines_without_build: false,
    hooks: &[(PRE_TERMINATE_HOOK, ETCD_REMOVAL)],
    hook_that_needs_node: None,
    runs_etcd_in_pod: false,
};

const FILE: Shape = Struct(&[
    ("path owner permissions encoding content", Text),
    ("contentFrom", Optional(&Struct(&[("secret", Struct(&[("name key", Text)]))]))),
]);

const AGENT: Shape = Struct(&[
    ("privateRegistry nodeName airGappedInstallScriptPath", Text),
    ("nodeLabels nodeTaints kubeletArgs kubeProxyArgs", TEXTS),
    ("airGapped", Flag),
]);

const SERVER: Shape = Struct(&[
    ("bindAddress httpsListenPort advertiseAddress advertisePort", Text),
    ("clusterCidr serviceCidr clusterDNS clusterDomain", Text),
    ("systemDefaultRegistry etcdProxyImage", Text),
    (
        "kubeAPIServerArg kubeControllerManagerArgs kubeSchedulerArgs tlsSan disableComponents",
        TEXTS,
    ),
    ("disableExternalCloudProvider", Flag),
    ("disableCloudController", Optional(&Flag)),
    ("cloudProviderName", Optional(&Text)),
]);

const DISABLES_CLOUD_CONTROLLER: &str = "serverConfig.disableCloudController";
const CLOUD_PROVIDER: &str = "serverConfig.cloudProviderName";

/// A v1beta1 view lacks some fields, and has them in an annotation if they were ever stored.
/// Upstream: `ConvertTo`.
fn lift(config: &mut Value, object: &Value) {
    if !is_v1beta1(object) || !config.is_object() {
        return;
    }
    let Some(stored) = convert::stored_form(object) else {
        let is_external = config["serverConfig"]["disableExternalCloudProvider"] != true;
        json::set(config, DISABLES_CLOUD_CONTROLLER, is_external);
        json::set(config, CLOUD_PROVIDER, if is_external { "external" } else { "" });
        return;
    };
    let spec = &stored["spec"];
    let stored = spec.get(CONFIG_AT).or(json::get(spec, "template.spec")).unwrap_or(spec);
    let only_in_v1beta2 = [
        DISABLES_CLOUD_CONTROLLER,
        CLOUD_PROVIDER,
        "serverConfig.systemDefaultRegistry",
        "serverConfig.etcdProxyImage",
        "agentConfig.airGappedInstallScriptPath",
    ];
    for field in only_in_v1beta2 {
        json::assign(config, field, json::get(stored, field).cloned());
    }
}

/// Upstream: `Default` in `kthreesconfig_webhook.go`.
fn fill_config(config: &mut Value) {
    json::set_default(config, DISABLES_CLOUD_CONTROLLER, true);
    // An empty name asks for no cloud provider, so only an absent one gets the default.
    if json::get(config, CLOUD_PROVIDER).is_none() {
        json::set(config, CLOUD_PROVIDER, "external");
    }
}

/// Upstream: `defaultKThreesControlPlaneSpec`.
fn fill_control_plane(spec: &mut Value, _: &Value) {
    fill_config(&mut spec[CONFIG_AT]);
}
