//! k0sproject/k0smotron: the types, the conversion and the defaults of `api/controlplane` and
//! `api/bootstrap`.

use serde_json::Value;

use super::facts::{ETCD_REMOVAL, ProviderFacts, TEMPLATE, is_v1beta1};
use super::release::{ProviderBehavior, ProviderRelease, ProviderReleases};
use super::shape::Shape::{self, Flag, Json, List, Number, Optional, Struct, Text};
use super::shape::{TEXT_MAP, TEXTS};
use crate::schema::keys::names::KCP_CLEANUP_HOOK;
use crate::schema::kinds::{CONTROL_PLANE_GROUP, GroupKind, known};
use crate::schema::services::service::{VersionPrecision, WhenAhead, row};
use crate::tree::json;

pub const CONFIG_COPY: &str = "k0s.controlplane.cluster.x-k8s.io/k0s-config";
pub const CONFIG_AT: &str = "k0sConfigSpec";
pub const FIRST_BUILD: &str = "k0s.0";

pub const CONTROL_PLANE: GroupKind = known(CONTROL_PLANE_GROUP, "K0sControlPlane");

pub static FACTS: ProviderFacts = ProviderFacts {
    title: "k0s",
    control_plane: CONTROL_PLANE,
    config_kinds: &["K0sControllerConfig", "K0sWorkerConfig"],
    name: "k0smotron",
    labels: &["control-plane-k0sproject-k0smotron", "k0sproject-k0smotron"],
    image: "k0smotron",
    namespace: "k0smotron",
    known_releases: ProviderReleases {
        min: ProviderRelease(1, 5, 2),
        max: ProviderRelease(2, 1, 0),
    },
    history: &[
        (ProviderBehavior::ServesV1beta2, ProviderRelease(2, 0, 0)),
        (ProviderBehavior::ConvertsOldCopies, ProviderRelease(2, 0, 1)),
        (ProviderBehavior::KnownRules, ProviderRelease(2, 0, 4)),
        (ProviderBehavior::WritesUpToDate, ProviderRelease(2, 0, 4)),
    ],
    dropping_empty_values: &[],
    service: row("K0sControlPlane", VersionPrecision::Build, WhenAhead::Unfinished),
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
    fill_template: |_, _| {},
    remove_additions: |_, _| {},
    second_config: None,
    config_copy: Some(CONFIG_COPY),
    public_commands: &[],
    immutable_fields: &[],
    refuses_skipped_minor: true,
    default_build: Some(FIRST_BUILD),
    surge,
    updates_in_place: Some(updates_in_place),
    runs_kubelet: Some(runs_kubelet),
    keeps_machines_without_build: false,
    hooks: &[(KCP_CLEANUP_HOOK, ETCD_REMOVAL)],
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
fn surge(spec: &Value) -> Option<u32> {
    let deletes_first =
        spec["updateStrategy"] == "RecreateDeleteFirst" && spec["replicas"].as_u64() >= Some(3);
    Some(if deletes_first { 0 } else { 1 })
}

pub fn updates_in_place(spec: &Value) -> bool {
    json::text(spec, "updateStrategy").is_none_or(|strategy| strategy == "InPlace")
}

/// A k0s controller gets a Node only if it is a worker too.
fn runs_kubelet(config: &Value) -> bool {
    let mut arguments = json::items(config, "args").iter().filter_map(Value::as_str);
    arguments.any(|argument| {
        matches!(argument.trim_end_matches("=true"), "--enable-worker" | "--single")
    })
}

fn lift(config: &mut Value, object: &Value) {
    if is_v1beta1(object) {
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
