//! The fields of a kubeadm config, and for each whether writing it out empty differs from leaving
//! it out.

use crate::schema::kinds::Api;
use crate::schema::release::{Behavior, Release};
use crate::tree::path::Path;
use Type::{Duration, Flag, Instant, List, Map, Number, Quantity, Struct, Text};

pub enum Type {
    Text,
    Number,
    Flag,
    Duration,
    Instant,
    Quantity,
    Map(&'static Type),
    List(&'static Type),
    Struct(&'static [Field]),
}

pub struct Field {
    pub name: &'static str,
    pub ty: Type,
    /// The first API version in which the zero value differs from absence, and the last.
    zero_counts: Option<(Api, Api)>,
    only_in: Option<Api>,
    since: Option<Behavior>,
}

impl Field {
    pub fn exists_in(&self, release: Release) -> bool {
        self.only_in.is_none_or(|api| api == release.api())
            && self.since.is_none_or(|since| release.has(since))
    }

    pub fn zero_counts_in(&self, api: Api) -> bool {
        self.zero_counts.is_some_and(|(first, last)| (first..=last).contains(&api))
            || api == Api::V1beta1 && matches!(self.ty, List(_) | Map(_))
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

const OLD: Api = Api::V1beta1;
const NEW: Api = Api::V1beta2;

const fn field(name: &'static str, ty: Type) -> Field {
    Field { name, ty, zero_counts: None, only_in: None, since: None }
}

const fn text(name: &'static str) -> Field {
    field(name, Text)
}

const fn texts(name: &'static str) -> Field {
    field(name, List(&Text))
}

const fn flag(name: &'static str) -> Field {
    field(name, Flag)
}

const fn object(name: &'static str, fields: &'static [Field]) -> Field {
    field(name, Struct(fields))
}

const fn seconds(name: &'static str) -> Field {
    field(name, Number).zero_counts()
}

pub const CONFIG: Type = Struct(&[
    object("clusterConfiguration", CLUSTER),
    object("initConfiguration", INIT).zero_counts_only_in(OLD),
    object("joinConfiguration", JOIN).zero_counts_only_in(OLD),
    field("files", List(&FILE)),
    object(
        "diskSetup",
        &[field("partitions", List(&PARTITION)), field("filesystems", List(&FILESYSTEM))],
    )
    .zero_counts_only_in(OLD),
    field("mounts", List(&List(&Text))),
    texts("bootCommands").since(Behavior::BootCommands),
    texts("preKubeadmCommands"),
    texts("postKubeadmCommands"),
    field("users", List(&USER)),
    object("ntp", &[texts("servers"), flag("enabled").zero_counts()]).zero_counts_only_in(OLD),
    text("format"),
    field("verbosity", Number).zero_counts(),
    flag("useExperimentalRetryJoin").only_in(OLD),
    object("ignition", &[object("containerLinuxConfig", CONTAINER_LINUX).zero_counts_only_in(OLD)])
        .zero_counts_only_in(OLD),
]);

const CLUSTER: &[Field] = &[
    text("apiVersion").only_in(OLD),
    text("kind").only_in(OLD),
    object(
        "etcd",
        &[
            object("local", LOCAL_ETCD).zero_counts_only_in(OLD),
            object(
                "external",
                &[texts("endpoints"), text("caFile"), text("certFile"), text("keyFile")],
            )
            .zero_counts_only_in(OLD),
        ],
    ),
    object("networking", &[text("dnsDomain"), text("podSubnet"), text("serviceSubnet")])
        .only_in(OLD),
    text("kubernetesVersion").only_in(OLD),
    text("clusterName").only_in(OLD),
    text("controlPlaneEndpoint"),
    object(
        "apiServer",
        &[
            FLAG_MAP,
            FLAG_LIST,
            VOLUMES,
            ENVIRONMENT,
            texts("certSANs"),
            field("timeoutForControlPlane", Duration).zero_counts().only_in(OLD),
        ],
    ),
    object("controllerManager", &[FLAG_MAP, FLAG_LIST, VOLUMES, ENVIRONMENT]),
    object("scheduler", &[FLAG_MAP, FLAG_LIST, VOLUMES, ENVIRONMENT]),
    object("dns", &[text("imageRepository"), text("imageTag")]),
    text("certificatesDir"),
    text("imageRepository"),
    field("featureGates", Map(&Flag)),
    field("certificateValidityPeriodDays", Number).only_in(NEW),
    field("caCertificateValidityPeriodDays", Number).only_in(NEW),
    text("encryptionAlgorithm").since(Behavior::EncryptionAndEnvFiles),
];

const LOCAL_ETCD: &[Field] = &[
    text("imageRepository"),
    text("imageTag"),
    text("dataDir"),
    FLAG_MAP,
    FLAG_LIST,
    ENVIRONMENT,
    texts("serverCertSANs"),
    texts("peerCertSANs"),
];

const NAMED_FLAG: Type = Struct(&[text("name"), text("value").zero_counts()]);
const FLAG_MAP: Field = field("extraArgs", Map(&Text)).only_in(OLD);
const FLAG_LIST: Field = field("extraArgs", List(&NAMED_FLAG)).only_in(NEW);

const VOLUME: Type = Struct(&[
    text("name"),
    text("hostPath"),
    text("mountPath"),
    text("pathType"),
    flag("readOnly").zero_counts_only_in(NEW),
]);
const VOLUMES: Field = field("extraVolumes", List(&VOLUME));

const KEY_REFERENCE: &[Field] = &[text("name"), text("key"), flag("optional").zero_counts()];
const VALUE_FROM: &[Field] = &[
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
const VARIABLE: Type =
    Struct(&[text("name"), text("value"), object("valueFrom", VALUE_FROM).zero_counts()]);
const ENVIRONMENT: Field = field("extraEnvs", List(&VARIABLE));

const INIT: &[Field] = &[
    text("apiVersion").only_in(OLD),
    text("kind").only_in(OLD),
    field("bootstrapTokens", List(&BOOTSTRAP_TOKEN)),
    NODE_REGISTRATION,
    LOCAL_ENDPOINT,
    texts("skipPhases"),
    PATCHES,
    TIMEOUTS,
];

const JOIN: &[Field] = &[
    text("apiVersion").only_in(OLD),
    text("kind").only_in(OLD),
    NODE_REGISTRATION,
    text("caCertPath"),
    object("discovery", DISCOVERY),
    object("controlPlane", &[LOCAL_ENDPOINT]).zero_counts(),
    texts("skipPhases"),
    PATCHES,
    TIMEOUTS,
];

const BOOTSTRAP_TOKEN: Type = Struct(&[
    text("token"),
    text("description"),
    field("ttl", Duration).zero_counts().only_in(OLD),
    seconds("ttlSeconds").only_in(NEW),
    field("expires", Instant),
    texts("usages"),
    texts("groups"),
]);

const TAINT: Type =
    Struct(&[text("key"), text("value"), text("effect"), field("timeAdded", Instant)]);
const NODE_REGISTRATION: Field = object(
    "nodeRegistration",
    &[
        text("name"),
        text("criSocket"),
        field("taints", List(&TAINT)).zero_counts(),
        field("kubeletExtraArgs", Map(&Text)).only_in(OLD),
        field("kubeletExtraArgs", List(&NAMED_FLAG)).only_in(NEW),
        texts("ignorePreflightErrors"),
        text("imagePullPolicy"),
        flag("imagePullSerial").zero_counts(),
    ],
);
const LOCAL_ENDPOINT: Field =
    object("localAPIEndpoint", &[text("advertiseAddress"), field("bindPort", Number)]);
const PATCHES: Field = object("patches", &[text("directory")]).zero_counts_only_in(OLD);
const TIMEOUTS: Field = object(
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
.only_in(NEW);

const DISCOVERY: &[Field] = &[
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
    field("timeout", Duration).only_in(OLD),
];
const SERVER: &[Field] = &[
    text("server"),
    text("tlsServerName"),
    flag("insecureSkipTLSVerify"),
    text("certificateAuthorityData"),
    text("proxyURL"),
];
const CREDENTIALS: &[Field] = &[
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

const FROM_SECRET: &[Field] = &[object("secret", &[text("name"), text("key")])];
const FILE: Type = Struct(&[
    text("path"),
    text("owner"),
    text("permissions"),
    text("encoding"),
    flag("append").zero_counts_only_in(NEW),
    text("content"),
    text("contentFormat").since(Behavior::ContentFormat),
    object("contentFrom", FROM_SECRET).zero_counts_only_in(OLD),
]);

const USER: Type = Struct(&[
    text("name"),
    text("gecos").zero_counts_only_in(OLD),
    text("groups").zero_counts_only_in(OLD),
    text("homeDir").zero_counts_only_in(OLD),
    text("shell").zero_counts_only_in(OLD),
    text("passwd").zero_counts_only_in(OLD),
    text("primaryGroup").zero_counts_only_in(OLD),
    text("sudo").zero_counts_only_in(OLD),
    flag("inactive").zero_counts(),
    flag("lockPassword").zero_counts(),
    object("passwdFrom", FROM_SECRET).zero_counts_only_in(OLD),
    texts("sshAuthorizedKeys"),
]);

const PARTITION_SHARE: Type = Struct(&[field("percentage", Number), text("partitionType")]);
const PARTITION: Type = Struct(&[
    text("device"),
    flag("layout").zero_counts_only_in(NEW),
    flag("overwrite").zero_counts(),
    text("tableType").zero_counts_only_in(OLD),
    field("diskLayout", List(&PARTITION_SHARE)).zero_counts().since(Behavior::DiskLayout),
]);

const FILESYSTEM: Type = Struct(&[
    text("device"),
    text("filesystem"),
    text("label"),
    text("partition").zero_counts_only_in(OLD),
    flag("overwrite").zero_counts(),
    text("replaceFS").zero_counts_only_in(OLD),
    texts("extraOpts"),
]);

const CONTAINER_LINUX: &[Field] =
    &[text("additionalConfig"), flag("strict").zero_counts_only_in(NEW)];
