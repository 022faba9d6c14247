//! k0sproject/k0smotron: the types, the conversion and the defaults of `api/controlplane` and
//! `api/bootstrap`.

use serde_json::Value;

use super::Shape::{self, Flag, Json, List, Number, Optional, Struct, Text};
use super::shape::{TEXT_MAP, TEXTS};
use super::{Facts, ProviderRelease, ProviderReleases, TEMPLATE};
use crate::schema::{keys, kinds};
use crate::tree::json;

pub const CONFIG_COPY: &str = "k0s.controlplane.cluster.x-k8s.io/k0s-config";
pub const CONFIG_AT: &str = "k0sConfigSpec";

pub static FACTS: Facts = Facts {
    title: "k0s",
    control_plane: kinds::K0S_CONTROL_PLANE,
    config_kinds: &["K0sControllerConfig", "K0sWorkerConfig"],
    name: "k0smotron",
    labels: &["control-plane-k0sproject-k0smotron", "k0sproject-k0smotron"],
    image: "k0smotron",
    namespace: "k0smotron",
    read: ProviderReleases { min: ProviderRelease(1, 5, 2), max: ProviderRelease(2, 1, 0) },
    counterparts: &[("machineTemplate.infrastructureRef", TEMPLATE)],
    config_at: CONFIG_AT,
    config: Struct(&[
        ("version k0sInstallDir downloadURL workingDir", Text),
        ("useSystemHostname preInstalledK0s", Flag),
        ("args preK0sCommands postK0sCommands", TEXTS),
        (
            "files",
            List(&Struct(&[
                ("path content permissions", Text),
                ("contentFrom", Optional(&CONTENT_SOURCE)),
            ])),
        ),
        ("k0s", Json),
        ("provisioner", PROVISIONER),
        ("tunneling", TUNNELING),
        ("secretMetadata", Optional(&Struct(&[("labels annotations", TEXT_MAP)]))),
    ]),
    lift,
    fill_config,
    fill_control_plane,
    hooks: &[(keys::KCP_CLEANUP_HOOK, super::ETCD_REMOVAL)],
    hook_that_needs_node: None,
    runs_etcd_in_pod: false,
};

const CONTENT_SOURCE: Shape =
    Struct(&[("secretRef configMapRef", Optional(&Struct(&[("name key", Text)])))]);

const PROVISIONER: Shape = Struct(&[
    ("type platform", Text),
    ("ignition", Optional(&Struct(&[("variant version additionalConfig", Text)]))),
    ("customUserDataRef", Optional(&CONTENT_SOURCE)),
]);

const TUNNELING: Shape = Struct(&[
    ("enabled", Flag),
    ("serverAddress mode", Text),
    ("serverNodePort tunnelingNodePort", Number),
]);

/// Upstream: `calculateMaxSurge`.
pub(super) fn surge(spec: &Value) -> u32 {
    u32::from(
        spec["updateStrategy"] != "RecreateDeleteFirst" || spec["replicas"].as_u64() < Some(3),
    )
}

pub fn updates_in_place(spec: &Value) -> bool {
    json::text(spec, "updateStrategy").is_none_or(|strategy| strategy == "InPlace")
}

/// A controller gets a Node only if it is a worker too.
pub fn runs_kubelet(config: &Value) -> bool {
    let mut arguments = json::items(config, "args").iter().filter_map(Value::as_str);
    arguments.any(|argument| {
        matches!(argument.trim_end_matches("=true"), "--enable-worker" | "--single")
    })
}

fn lift(config: &mut Value, object: &Value) {
    if super::is_v1beta1(object) {
        lift_v1beta1(config);
    }
}

/// Upstream: `ConvertK0sConfigSpecV1beta1ToV1beta2`.
pub fn lift_v1beta1(config: &mut Value) {
    for (old, new) in [
        ("preStartCommands", "preK0sCommands"),
        ("postStartCommands", "postK0sCommands"),
        ("ignition", "provisioner.ignition"),
        ("customUserDataRef", "provisioner.customUserDataRef"),
    ] {
        let value = json::take(config, old);
        json::assign(config, new, value);
    }
    if config.is_object() {
        let format = if json::get(config, "provisioner.ignition").is_some() {
            "ignition"
        } else {
            "cloud-config"
        };
        json::set(config, "provisioner.type", format);
        json::set(config, "provisioner.platform", "linux");
    }
}

/// Upstream: `withV1Beta2Defaults`.
fn fill_config(config: &mut Value) {
    for (field, default) in [
        ("k0sInstallDir", "/usr/local/bin"),
        ("downloadURL", "https://get.k0s.sh"),
        ("provisioner.type", "cloud-config"),
        ("provisioner.platform", "linux"),
        ("tunneling.mode", "tunnel"),
    ] {
        json::set_default(config, field, default);
    }
    json::set_default(config, "tunneling.serverNodePort", 31700);
    json::set_default(config, "tunneling.tunnelingNodePort", 31443);
}

/// These are the CRD's defaults. The webhook has none.
fn fill_control_plane(spec: &mut Value, _: &Value) {
    json::set_default(spec, "updateStrategy", "InPlace");
    json::set_default(&mut spec[CONFIG_AT], "k0sInstallDir", "/usr/local/bin");
}
