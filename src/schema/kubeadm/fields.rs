//! The fields of a kubeadm config, and for each whether writing it out empty differs from leaving
//! it out.

use crate::schema::kinds::Api;
use crate::schema::release::{Behavior, Release};
use crate::tree::path::Path;
use FieldType::{Duration, Flag, Instant, List, Map, Number, Quantity, Struct, Text};

pub enum FieldType {
    Text,
    Number,
    Flag,
    Duration,
    Instant,
    Quantity,
    Map(&'static FieldType),
    List(&'static FieldType),
    Struct(&'static [KubeadmField]),
}

pub struct KubeadmField {
    pub name: &'static str,
    pub ty: FieldType,
    /// The first and the last API version in which the zero value differs from an absent field.
    zero_counts: Option<(Api, Api)>,
    only_in: Option<Api>,
    since: Option<Behavior>,
}

impl KubeadmField {
    pub fn exists_in(&self, release: Release) -> bool {
        self.only_in.is_none_or(|api| api == release.api())
            && self.since.is_none_or(|since| release.has(since))
    }

    /// Whether the zero value differs from an absent field. In v1beta1, that of every list and map
    /// does.
    pub fn zero_counts_in(&self, api: Api) -> bool {
        self.zero_counts.is_some_and(|(first, last)| (first..=last).contains(&api))
            || (api == Api::V1beta1 && matches!(self.ty, List(_) | Map(_)))
    }

    const fn zero_counts(self) -> Self {
        Self { zero_counts: Some((Api::V1beta1, Api::V1beta2)), ..self }
    }

    const fn zero_counts_only_in(self, api: Api) -> Self {
        Self { zero_counts: Some((api, api)), ..self }
    }

    const fn only_in(self, api: Api) -> Self {
        Self { only_in: Some(api), ..self }
    }

    const fn since(self, since: Behavior) -> Self {
        Self { since: Some(since), ..self }
    }
}

/// Whether any known release has the field of a kubeadm config at `path`.
pub fn is_known_field(path: &Path) -> bool {
    let mut ty = &CONFIG;
    for step in &path.0 {
        ty = match ty {
            List(element) | Map(element) => *element,
            Struct(fields) => match fields.iter().find(|field| step.name() == Some(field.name)) {
                Some(field) => &field.ty,
                None => return false,
            },
            _ => return true,
        };
    }
    true
}

const V1BETA1: Api = Api::V1beta1;
const V1BETA2: Api = Api::V1beta2;

const fn field(name: &'static str, ty: FieldType) -> KubeadmField {
    KubeadmField { name, ty, zero_counts: None, only_in: None, since: None }
}

const fn text(name: &'static str) -> KubeadmField {
    field(name, Text)
}

const fn texts(name: &'static str) -> KubeadmField {
    field(name, List(&Text))
}

const fn flag(name: &'static str) -> KubeadmField {
    field(name, Flag)
}

const fn object(name: &'static str, fields: &'static [KubeadmField]) -> KubeadmField {
    field(name, Struct(fields))
}

const fn seconds(name: &'static str) -> KubeadmField {
    field(name, Number).zero_counts()
}

/// Each row is a field with its type. `zero_counts` marks a field whose zero value differs from its
/// absence, and `only_in` and `since` one that not every release has.
pub const CONFIG: FieldType = Struct(&[
    object("clusterConfiguration", CLUSTER),
    object("initConfiguration", INIT).zero_counts_only_in(V1BETA1),
    object("joinConfiguration", JOIN).zero_counts_only_in(V1BETA1),
    field("files", List(&FILE)),
    object(
        "diskSetup",
        &[field("partitions", List(&PARTITION)), field("filesystems", List(&FILESYSTEM))],
    )
    .zero_counts_only_in(V1BETA1),
    field("mounts", List(&List(&Text))),
    texts("bootCommands").since(Behavior::BootCommands),
    texts("preKubeadmCommands"),
    texts("postKubeadmCommands"),
    field("users", List(&USER)),
    object("ntp", &[texts("servers"), flag("enabled").zero_counts()]).zero_counts_only_in(V1BETA1),
    text("format"),
    field("verbosity", Number).zero_counts(),
    flag("useExperimentalRetryJoin").only_in(V1BETA1),
    object(
        "ignition",
        &[object("containerLinuxConfig", CONTAINER_LINUX).zero_counts_only_in(V1BETA1)],
    )
    .zero_counts_only_in(V1BETA1),
]);

const CLUSTER: &[KubeadmField] = &[
    text("apiVersion").only_in(V1BETA1),
    text("kind").only_in(V1BETA1),
    object(
        "etcd",
        &[
            object("local", LOCAL_ETCD).zero_counts_only_in(V1BETA1),
            object(
                "external",
                &[texts("endpoints"), text("caFile"), text("certFile"), text("keyFile")],
            )
            .zero_counts_only_in(V1BETA1),
        ],
    ),
    object("networking", &[text("dnsDomain"), text("podSubnet"), text("serviceSubnet")])
        .only_in(V1BETA1),
    text("kubernetesVersion").only_in(V1BETA1),
    text("clusterName").only_in(V1BETA1),
    text("controlPlaneEndpoint"),
    object(
        "apiServer",
        &[
            FLAG_MAP,
            FLAG_LIST,
            VOLUMES,
            ENVIRONMENT,
            texts("certSANs"),
            field("timeoutForControlPlane", Duration).zero_counts().only_in(V1BETA1),
        ],
    ),
    object("controllerManager", &[FLAG_MAP, FLAG_LIST, VOLUMES, ENVIRONMENT]),
    object("scheduler", &[FLAG_MAP, FLAG_LIST, VOLUMES, ENVIRONMENT]),
    object("dns", &[text("imageRepository"), text("imageTag")]),
    text("certificatesDir"),
    text("imageRepository"),
    field("featureGates", Map(&Flag)),
    field("certificateValidityPeriodDays", Number).only_in(V1BETA2),
    field("caCertificateValidityPeriodDays", Number).only_in(V1BETA2),
    text("encryptionAlgorithm").since(Behavior::EncryptionAndEnvFiles),
];

const LOCAL_ETCD: &[KubeadmField] = &[
    text("imageRepository"),
    text("imageTag"),
    text("dataDir"),
    FLAG_MAP,
    FLAG_LIST,
    ENVIRONMENT,
    texts("serverCertSANs"),
    texts("peerCertSANs"),
];

const NAMED_FLAG: FieldType = Struct(&[text("name"), text("value").zero_counts()]);
const FLAG_MAP: KubeadmField = field("extraArgs", Map(&Text)).only_in(V1BETA1);
const FLAG_LIST: KubeadmField = field("extraArgs", List(&NAMED_FLAG)).only_in(V1BETA2);

const VOLUME: FieldType = Struct(&[
    text("name"),
    text("hostPath"),
    text("mountPath"),
    text("pathType"),
    flag("readOnly").zero_counts_only_in(V1BETA2),
]);
const VOLUMES: KubeadmField = field("extraVolumes", List(&VOLUME));

const KEY_REFERENCE: &[KubeadmField] = &[text("name"), text("key"), flag("optional").zero_counts()];
const VALUE_FROM: &[KubeadmField] = &[
    object("configMapKeyRef", KEY_REFERENCE).zero_counts(),
    object("secretKeyRef", KEY_REFERENCE).zero_counts(),
    object("fieldRef", &[text("apiVersion"), text("fieldPath")]).zero_counts(),
    object(
        "resourceFieldRef",
        &[text("containerName"), text("resource"), field("divisor", Quantity)],
    )
    .zero_counts(),
    object(
        "fileKeyRef",
        &[text("volumeName"), text("path"), text("key"), flag("optional").zero_counts()],
    )
    .zero_counts()
    .since(Behavior::EncryptionAndEnvFiles),
];
const VARIABLE: FieldType =
    Struct(&[text("name"), text("value"), object("valueFrom", VALUE_FROM).zero_counts()]);
const ENVIRONMENT: KubeadmField = field("extraEnvs", List(&VARIABLE));

const INIT: &[KubeadmField] = &[
    text("apiVersion").only_in(V1BETA1),
    text("kind").only_in(V1BETA1),
    field("bootstrapTokens", List(&BOOTSTRAP_TOKEN)),
    NODE_REGISTRATION,
    LOCAL_ENDPOINT,
    texts("skipPhases"),
    PATCHES,
    TIMEOUTS,
];

const JOIN: &[KubeadmField] = &[
    text("apiVersion").only_in(V1BETA1),
    text("kind").only_in(V1BETA1),
    NODE_REGISTRATION,
    text("caCertPath"),
    object("discovery", DISCOVERY),
    object("controlPlane", &[LOCAL_ENDPOINT]).zero_counts(),
    texts("skipPhases"),
    PATCHES,
    TIMEOUTS,
];

const BOOTSTRAP_TOKEN: FieldType = Struct(&[
    text("token"),
    text("description"),
    field("ttl", Duration).zero_counts().only_in(V1BETA1),
    seconds("ttlSeconds").only_in(V1BETA2),
    field("expires", Instant),
    texts("usages"),
    texts("groups"),
]);

const TAINT: FieldType =
    Struct(&[text("key"), text("value"), text("effect"), field("timeAdded", Instant)]);
const NODE_REGISTRATION: KubeadmField = object(
    "nodeRegistration",
    &[
        text("name"),
        text("criSocket"),
        field("taints", List(&TAINT)).zero_counts(),
        field("kubeletExtraArgs", Map(&Text)).only_in(V1BETA1),
        field("kubeletExtraArgs", List(&NAMED_FLAG)).only_in(V1BETA2),
        texts("ignorePreflightErrors"),
        text("imagePullPolicy"),
        flag("imagePullSerial").zero_counts(),
    ],
);
const LOCAL_ENDPOINT: KubeadmField =
    object("localAPIEndpoint", &[text("advertiseAddress"), field("bindPort", Number)]);
const PATCHES: KubeadmField = object("patches", &[text("directory")]).zero_counts_only_in(V1BETA1);
const TIMEOUTS: KubeadmField = object(
    "timeouts",
    &[
        seconds("controlPlaneComponentHealthCheckSeconds"),
        seconds("kubeletHealthCheckSeconds"),
        seconds("kubernetesAPICallSeconds"),
        seconds("etcdAPICallSeconds"),
        seconds("tlsBootstrapSeconds"),
        seconds("discoverySeconds"),
    ],
)
.only_in(V1BETA2);

const DISCOVERY: &[KubeadmField] = &[
    object(
        "bootstrapToken",
        &[
            text("token"),
            text("apiServerEndpoint"),
            texts("caCertHashes"),
            flag("unsafeSkipCAVerification"),
        ],
    ),
    object(
        "file",
        &[
            text("kubeConfigPath"),
            object("kubeConfig", &[object("cluster", SERVER), object("user", CREDENTIALS)]),
        ],
    ),
    text("tlsBootstrapToken"),
    field("timeout", Duration).only_in(V1BETA1),
];
const SERVER: &[KubeadmField] = &[
    text("server"),
    text("tlsServerName"),
    flag("insecureSkipTLSVerify"),
    text("certificateAuthorityData"),
    text("proxyURL"),
];
const CREDENTIALS: &[KubeadmField] = &[
    object("authProvider", &[text("name"), field("config", Map(&Text))]),
    object(
        "exec",
        &[
            text("command"),
            texts("args"),
            field("env", List(&NAMED_FLAG)),
            text("apiVersion"),
            flag("provideClusterInfo"),
        ],
    ),
];

const FROM_SECRET: &[KubeadmField] = &[object("secret", &[text("name"), text("key")])];
const FILE: FieldType = Struct(&[
    text("path"),
    text("owner"),
    text("permissions"),
    text("encoding"),
    flag("append").zero_counts_only_in(V1BETA2),
    text("content"),
    text("contentFormat").since(Behavior::ContentFormat),
    object("contentFrom", FROM_SECRET).zero_counts_only_in(V1BETA1),
]);

const USER: FieldType = Struct(&[
    text("name"),
    text("gecos").zero_counts_only_in(V1BETA1),
    text("groups").zero_counts_only_in(V1BETA1),
    text("homeDir").zero_counts_only_in(V1BETA1),
    text("shell").zero_counts_only_in(V1BETA1),
    text("passwd").zero_counts_only_in(V1BETA1),
    text("primaryGroup").zero_counts_only_in(V1BETA1),
    text("sudo").zero_counts_only_in(V1BETA1),
    flag("inactive").zero_counts(),
    flag("lockPassword").zero_counts(),
    object("passwdFrom", FROM_SECRET).zero_counts_only_in(V1BETA1),
    texts("sshAuthorizedKeys"),
]);

const PARTITION_SHARE: FieldType = Struct(&[field("percentage", Number), text("partitionType")]);
const PARTITION: FieldType = Struct(&[
    text("device"),
    flag("layout").zero_counts_only_in(V1BETA2),
    flag("overwrite").zero_counts(),
    text("tableType").zero_counts_only_in(V1BETA1),
    field("diskLayout", List(&PARTITION_SHARE)).zero_counts().since(Behavior::DiskLayout),
]);

const FILESYSTEM: FieldType = Struct(&[
    text("device"),
    text("filesystem"),
    text("label"),
    text("partition").zero_counts_only_in(V1BETA1),
    flag("overwrite").zero_counts(),
    text("replaceFS").zero_counts_only_in(V1BETA1),
    texts("extraOpts"),
]);

const CONTAINER_LINUX: &[KubeadmField] =
    &[text("additionalConfig"), flag("strict").zero_counts_only_in(V1BETA2)];
