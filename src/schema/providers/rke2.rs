//! rancher/cluster-api-provider-rke2: the types and the webhooks of `controlplane/api` and
//! `bootstrap/api`.

use serde_json::Value;

use super::facts::{ETCD_REMOVAL, ProviderFacts, SURGE, TEMPLATE};
use super::release::{ProviderBehavior, ProviderRelease, ProviderReleases};
use super::shape::Shape::{self, Flag, List, Map, Number, Optional, Struct, Text};
use super::shape::{TEXT_MAP, TEXTS};
use crate::schema::kinds::{CONTROL_PLANE_GROUP, GroupKind, known};
use crate::schema::selector::Labels;
use crate::schema::services::service::{VersionPrecision, WhenAhead, row};
use crate::tree::json;

pub const SERVER_CONFIG_AT: &str = "serverConfig";
pub const SERVER_CONFIG_COPY: &str = "controlplane.cluster.x-k8s.io/rke2-server-configuration";

/// Rancher Turtles marks a config to which it has added its agent's files and command.
pub const TURTLES_MARK: &str = "cluster-api.cattle.io/turtles-system-agent";
pub const TURTLES_COMMAND: &str = "sh /opt/system-agent-install.sh";
const CLEANUP_HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/rke2-cleanup";

const TURTLES_FILES: [&str; 3] = [
    "/etc/rancher/agent/connect-info-config.json",
    "/etc/rancher/agent/config.yaml",
    "/opt/system-agent-install.sh",
];

pub const CONTROL_PLANE: GroupKind = known(CONTROL_PLANE_GROUP, "RKE2ControlPlane");

pub static FACTS: ProviderFacts = ProviderFacts {
    title: "RKE2",
    control_plane: CONTROL_PLANE,
    config_kinds: &["RKE2Config"],
    name: "rke2",
    labels: &["control-plane-rke2"],
    image: "cluster-api-provider-rke2-controlplane",
    namespace: "rke2-control-plane-system",
    known_releases: ProviderReleases {
        min: ProviderRelease(0, 12, 0),
        max: ProviderRelease(0, 25, 0),
    },
    history: &[
        (ProviderBehavior::KnownRules, ProviderRelease(0, 12, 0)),
        (ProviderBehavior::Remediates, ProviderRelease(0, 15, 0)),
        (ProviderBehavior::ServesV1beta2, ProviderRelease(0, 22, 0)),
        (ProviderBehavior::WritesUpToDate, ProviderRelease(0, 22, 0)),
        (ProviderBehavior::ComparesBuilds, ProviderRelease(0, 25, 0)),
        (ProviderBehavior::InPlaceUpdates, ProviderRelease(0, 25, 0)),
    ],
    dropping_empty_values: &[
        ProviderRelease(0, 0, 0)..=ProviderRelease(0, 19, u16::MAX),
        ProviderRelease(0, 20, 1)..=ProviderRelease(u16::MAX, 0, 0),
    ],
    service: row("RKE2ControlPlane", VersionPrecision::Build, WhenAhead::Unfinished),
    counterparts: &[
        (TEMPLATE, TEMPLATE),
        ("machineTemplate.infrastructureRef", TEMPLATE),
        ("infrastructureRef", TEMPLATE),
        ("rolloutStrategy.rollingUpdate.maxSurge", SURGE),
        ("remediationStrategy.maxRetry", "remediation.maxRetry"),
        ("remediationStrategy.retryPeriod", "remediation.retryPeriodSeconds"),
        ("remediationStrategy.minHealthyPeriod", "remediation.minHealthyPeriodSeconds"),
    ],
    config_at: "",
    config: CONFIG,
    lift: |_, _| {},
    fill_config,
    fill_control_plane,
    fill_template: rewrite_config,
    remove_additions: remove_turtles_agent,
    second_config: Some((SERVER_CONFIG_AT, &SERVER_CONFIG)),
    config_copy: Some(SERVER_CONFIG_COPY),
    public_commands: &[TURTLES_COMMAND],
    immutable_fields: &["spec.registrationMethod"],
    refuses_skipped_minor: false,
    default_build: None,
    surge: |_| None,
    updates_in_place: None,
    runs_kubelet: None,
    keeps_machines_without_build: true,
    hooks: &[
        (CLEANUP_HOOK, ETCD_REMOVAL),
        (
            "pre-drain.delete.hook.machine.cluster.x-k8s.io/rke2-lb-exclusion",
            "until the Node is out of the load balancers",
        ),
    ],
    // Upstream: `isMemberRemovedForNode`.
    hook_that_needs_node: Some(CLEANUP_HOOK),
    runs_etcd_in_pod: true,
};

const REFERENCE: Shape =
    Struct(&[("apiVersion kind namespace name uid resourceVersion fieldPath", Text)]);
const COMPONENT: Shape =
    Struct(&[("extraEnv extraMounts", TEXT_MAP), ("extraArgs", TEXTS), ("overrideImage", Text)]);
const FILE_SOURCE: Shape =
    Struct(&[("secret configMap", Optional(&Struct(&[("name namespace key", Text)])))]);

const CONFIG: Shape = Struct(&[
    (
        "files",
        List(&Struct(&[
            ("path owner permissions encoding content", Text),
            ("contentFrom", Optional(&FILE_SOURCE)),
        ])),
    ),
    ("preRKE2Commands postRKE2Commands", TEXTS),
    ("agentConfig", AGENT),
    ("privateRegistriesConfig", REGISTRIES),
    ("gzipUserData", Optional(&Flag)),
]);

const AGENT: Shape = Struct(&[
    ("dataDir nodeName containerRuntimeEndpoint snapshotter", Text),
    ("cisProfile podSecurityAdmissionConfigFile", Text),
    ("systemDefaultRegistry kubeletPath runtimeImage airGappedChecksum format", Text),
    ("protectKernelDefaults enableContainerdSElinux airGapped", Flag),
    ("loadBalancerPort", Number),
    ("nodeLabels nodeTaints", TEXTS),
    ("nodeAnnotations", TEXT_MAP),
    ("ntp", Optional(&Struct(&[("servers", TEXTS), ("enabled", Optional(&Flag))]))),
    ("imageCredentialProviderConfigMap resolvConf", Optional(&REFERENCE)),
    ("kubelet kubeProxy", Optional(&COMPONENT)),
    ("additionalUserData", Struct(&[("config", Text), ("data", TEXT_MAP), ("strict", Flag)])),
]);

const REGISTRY_TLS: Shape = Struct(&[("tlsConfigSecret", REFERENCE), ("insecureSkipVerify", Flag)]);
const REGISTRIES: Shape = Struct(&[
    ("mirrors", Map(&Struct(&[("endpoint", TEXTS), ("rewrite", TEXT_MAP)]))),
    ("configs", Map(&Struct(&[("authSecret", REFERENCE), ("tls", REGISTRY_TLS)]))),
]);

pub const SERVER_CONFIG: Shape = Struct(&[
    ("bindAddress advertiseAddress serviceNodePortRange clusterDNS clusterDomain", Text),
    ("cni pauseImage cloudProviderName", Text),
    ("cniMultusEnable supervisorMetrics embeddedRegistry", Flag),
    ("tlsSan", TEXTS),
    ("auditPolicySecret cloudProviderConfigMap externalDatastoreSecret", Optional(&REFERENCE)),
    ("disableComponents", Struct(&[("kubernetesComponents pluginComponents", TEXTS)])),
    (
        "etcd",
        Struct(&[
            ("exposeMetrics", Flag),
            ("backupConfig", BACKUP),
            ("customConfig", Optional(&COMPONENT)),
        ]),
    ),
    (
        "secretsEncryption",
        Optional(&Struct(&[("encryptionKeySecret", Optional(&REFERENCE)), ("provider", Text)])),
    ),
    (
        "kubeAPIServer kubeControllerManager kubeScheduler cloudControllerManager",
        Optional(&COMPONENT),
    ),
]);

const BACKUP: Shape = Struct(&[
    ("snapshotName scheduleCron retention directory", Text),
    ("disableAutomaticSnapshots", Optional(&Flag)),
    ("s3", Optional(&S3)),
]);
const S3: Shape = Struct(&[
    ("endpoint bucket region folder", Text),
    ("enforceSslVerify", Flag),
    ("endpointCAsecret s3CredentialSecret", Optional(&REFERENCE)),
]);

const USER_DATA: &str = "agentConfig.additionalUserData.data";

/// Upstream: `DefaultRKE2ConfigSpec`.
fn fill_config(config: &mut Value) {
    json::set_default(config, "agentConfig.format", "cloud-config");
    for ignored in ["write_files", "ntp", "runcmd"] {
        json::take(config, &format!("{USER_DATA}.{ignored}"));
    }
}

/// Upstream: `Default` in `rke2controlplane_webhook.go`.
fn fill_control_plane(spec: &mut Value, previous: &Value) {
    if json::is_zero(&spec["machineTemplate"]["infrastructureRef"]["name"])
        && !json::is_zero(&spec["infrastructureRef"]["name"])
    {
        let deprecated = spec["infrastructureRef"].clone();
        json::set(spec, "machineTemplate.infrastructureRef", deprecated);
    }
    rewrite_config(spec, previous);
}

/// The webhook writes each YAML map or list of the user data in one spelling, so one that means
/// what it meant in `previous` is stored as it was. Upstream: `CorrectArbitraryData`.
fn rewrite_config(config: &mut Value, previous: &Value) {
    fill_config(config);
    let Some(Value::Object(data)) = json::get_mut(config, USER_DATA) else { return };
    for (key, text) in data {
        if let Some(previous_data) = json::get(previous, USER_DATA)
            && let Some(stored) = previous_data.get(key)
            && let Some(meaning) = parse_yaml_collection(stored)
            && parse_yaml_collection(text) == Some(meaning)
        {
            *text = stored.clone();
        }
    }
}

fn parse_yaml_collection(text: &Value) -> Option<serde_yaml::Value> {
    let parsed: serde_yaml::Value = serde_yaml::from_str(text.as_str()?).ok()?;
    if parsed.is_mapping() || parsed.is_sequence() { Some(parsed) } else { None }
}

/// Upstream: `matchesRKE2BootstrapConfig`.
fn remove_turtles_agent(config: &mut Value, annotations: &Labels) {
    if !annotations.contains_key(TURTLES_MARK) {
        return;
    }
    remove_elements(config, "files", |file| TURTLES_FILES.iter().any(|path| file["path"] == *path));
    remove_elements(config, "postRKE2Commands", |command| command == TURTLES_COMMAND);
}

/// A list that is left empty is removed too.
fn remove_elements(config: &mut Value, list: &str, is_removed: fn(&Value) -> bool) {
    let kept: Vec<Value> =
        json::items(config, list).iter().filter(|element| !is_removed(element)).cloned().collect();
    let kept = if kept.is_empty() { None } else { Some(Value::Array(kept)) };
    json::assign(config, list, kept);
}
