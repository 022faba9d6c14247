//! The specs of v1beta1, with every field that any release has.

use super::tree::{
    ENDPOINT, FieldTree, GATE, KCP_STRATEGY, METADATA, NAMING, NETWORK, PATCH_DEFINITION, SELECTOR,
    TAINT, UPGRADE, VARIABLE_SCHEMA, leaves, tree,
};

const REFERENCE: FieldTree = leaves("apiVersion fieldPath kind name namespace resourceVersion uid");
const TEMPLATE_REFERENCE: FieldTree = tree("", &[("ref", REFERENCE)]);
const UNHEALTHY: FieldTree = leaves("status timeout type");
const VARIABLE: FieldTree = leaves("definitionFrom name value");
const OVERRIDES: FieldTree = tree("", &[("overrides", VARIABLE)]);
const STRATEGY: FieldTree = tree(
    "type",
    &[
        ("remediation", leaves("maxInFlight")),
        ("rollingUpdate", leaves("deletePolicy maxSurge maxUnavailable")),
    ],
);
const CHECKS: &[(&str, FieldTree)] = &[
    ("remediationTemplate", REFERENCE),
    ("unhealthyConditions", UNHEALTHY),
    ("unhealthyMachineConditions", UNHEALTHY),
];

pub const MACHINE: FieldTree = tree(
    "clusterName failureDomain nodeDeletionTimeout nodeDrainTimeout nodeVolumeDetachTimeout
     providerID version",
    &[
        ("bootstrap", tree("dataSecretName", &[("configRef", REFERENCE)])),
        ("infrastructureRef", REFERENCE),
        ("readinessGates", GATE),
        ("taints", TAINT),
    ],
);
const MACHINE_TEMPLATE: FieldTree = tree("", &[("metadata", METADATA), ("spec", MACHINE)]);
pub const MACHINE_SET: FieldTree = tree(
    "clusterName deletePolicy minReadySeconds replicas",
    &[("machineNamingStrategy", NAMING), ("selector", SELECTOR), ("template", MACHINE_TEMPLATE)],
);
pub const MACHINE_DEPLOYMENT: FieldTree = tree(
    "clusterName minReadySeconds paused progressDeadlineSeconds replicas revisionHistoryLimit
     rolloutAfter",
    &[
        ("machineNamingStrategy", NAMING),
        ("selector", SELECTOR),
        ("strategy", STRATEGY),
        ("template", MACHINE_TEMPLATE),
    ],
);
pub const MACHINE_POOL: FieldTree = tree(
    "clusterName failureDomains minReadySeconds providerIDList replicas",
    &[("template", MACHINE_TEMPLATE)],
);
pub const MACHINE_HEALTH_CHECK: FieldTree = tree(
    "clusterName maxUnhealthy nodeStartupTimeout unhealthyRange",
    &[
        ("remediationTemplate", REFERENCE),
        ("selector", SELECTOR),
        ("unhealthyConditions", UNHEALTHY),
        ("unhealthyMachineConditions", UNHEALTHY),
    ],
);

const TOPOLOGY_CHECK: FieldTree =
    tree("enable maxUnhealthy nodeStartupTimeout unhealthyRange", CHECKS);
const CONTROL_PLANE_TOPOLOGY: FieldTree = tree(
    "nodeDeletionTimeout nodeDrainTimeout nodeVolumeDetachTimeout replicas",
    &[
        ("machineHealthCheck", TOPOLOGY_CHECK),
        ("metadata", METADATA),
        ("readinessGates", GATE),
        ("rollout", leaves("after")),
        ("taints", TAINT),
        ("variables", OVERRIDES),
    ],
);
const DEPLOYMENT_TOPOLOGY: FieldTree = tree(
    "class failureDomain minReadySeconds name nodeDeletionTimeout nodeDrainTimeout
     nodeVolumeDetachTimeout replicas",
    &[
        ("machineHealthCheck", TOPOLOGY_CHECK),
        ("metadata", METADATA),
        ("readinessGates", GATE),
        ("rollout", leaves("after")),
        ("strategy", STRATEGY),
        ("taints", TAINT),
        ("variables", OVERRIDES),
    ],
);
const POOL_TOPOLOGY: FieldTree = tree(
    "class failureDomains minReadySeconds name nodeDeletionTimeout nodeDrainTimeout
     nodeVolumeDetachTimeout replicas",
    &[("metadata", METADATA), ("taints", TAINT), ("variables", OVERRIDES)],
);
const WORKERS_TOPOLOGY: FieldTree =
    tree("", &[("machineDeployments", DEPLOYMENT_TOPOLOGY), ("machinePools", POOL_TOPOLOGY)]);
const TOPOLOGY: FieldTree = tree(
    "class classNamespace rolloutAfter version",
    &[
        ("controlPlane", CONTROL_PLANE_TOPOLOGY),
        ("variables", VARIABLE),
        ("workers", WORKERS_TOPOLOGY),
    ],
);
pub const CLUSTER: FieldTree = tree(
    "paused",
    &[
        ("availabilityGates", GATE),
        ("clusterNetwork", NETWORK),
        ("controlPlaneEndpoint", ENDPOINT),
        ("controlPlaneRef", REFERENCE),
        ("infrastructureRef", REFERENCE),
        ("topology", TOPOLOGY),
    ],
);

const CLASS_CHECK: FieldTree = tree("maxUnhealthy nodeStartupTimeout unhealthyRange", CHECKS);
const CONTROL_PLANE_CLASS: FieldTree = tree(
    "nodeDeletionTimeout nodeDrainTimeout nodeVolumeDetachTimeout",
    &[
        ("machineHealthCheck", CLASS_CHECK),
        ("machineInfrastructure", TEMPLATE_REFERENCE),
        ("metadata", METADATA),
        ("namingStrategy", NAMING),
        ("readinessGates", GATE),
        ("ref", REFERENCE),
        ("taints", TAINT),
    ],
);
const WORKER_TEMPLATES: FieldTree = tree(
    "",
    &[
        ("bootstrap", TEMPLATE_REFERENCE),
        ("infrastructure", TEMPLATE_REFERENCE),
        ("metadata", METADATA),
    ],
);
const DEPLOYMENT_CLASS: FieldTree = tree(
    "class failureDomain minReadySeconds nodeDeletionTimeout nodeDrainTimeout
     nodeVolumeDetachTimeout",
    &[
        ("machineHealthCheck", CLASS_CHECK),
        ("namingStrategy", NAMING),
        ("readinessGates", GATE),
        ("strategy", STRATEGY),
        ("taints", TAINT),
        ("template", WORKER_TEMPLATES),
    ],
);
const POOL_CLASS: FieldTree = tree(
    "class failureDomains minReadySeconds nodeDeletionTimeout nodeDrainTimeout
     nodeVolumeDetachTimeout",
    &[("namingStrategy", NAMING), ("taints", TAINT), ("template", WORKER_TEMPLATES)],
);
const WORKER_CLASSES: FieldTree =
    tree("", &[("machineDeployments", DEPLOYMENT_CLASS), ("machinePools", POOL_CLASS)]);
const EXTERNAL_PATCH: FieldTree =
    leaves("discoverVariablesExtension generateExtension settings validateExtension");
const PATCH: FieldTree = tree(
    "description enabledIf name",
    &[("definitions", PATCH_DEFINITION), ("external", EXTERNAL_PATCH)],
);
const VARIABLE_DEFINITION: FieldTree =
    tree("name required", &[("metadata", METADATA), ("schema", VARIABLE_SCHEMA)]);
pub const CLUSTER_CLASS: FieldTree = tree(
    "kubernetesVersions",
    &[
        ("availabilityGates", GATE),
        ("controlPlane", CONTROL_PLANE_CLASS),
        ("infrastructure", TEMPLATE_REFERENCE),
        ("infrastructureNamingStrategy", NAMING),
        ("patches", PATCH),
        ("upgrade", UPGRADE),
        ("variables", VARIABLE_DEFINITION),
        ("workers", WORKER_CLASSES),
    ],
);

const KCP_REMEDIATION: FieldTree = leaves("maxRetry minHealthyPeriod retryPeriod");
const KCP_MACHINE: FieldTree = tree(
    "nodeDeletionTimeout nodeDrainTimeout nodeVolumeDetachTimeout",
    &[
        ("infrastructureRef", REFERENCE),
        ("metadata", METADATA),
        ("readinessGates", GATE),
        ("taints", TAINT),
    ],
);
pub const KCP: FieldTree = tree(
    "kubeadmConfigSpec replicas rolloutAfter version",
    &[
        ("machineNamingStrategy", NAMING),
        ("machineTemplate", KCP_MACHINE),
        ("remediationStrategy", KCP_REMEDIATION),
        ("rolloutBefore", leaves("certificatesExpiryDays")),
        ("rolloutStrategy", KCP_STRATEGY),
    ],
);
const KCP_TEMPLATE_MACHINE: FieldTree = tree(
    "nodeDeletionTimeout nodeDrainTimeout nodeVolumeDetachTimeout",
    &[("metadata", METADATA), ("taints", TAINT)],
);
const KCP_TEMPLATE_SPEC: FieldTree = tree(
    "kubeadmConfigSpec rolloutAfter",
    &[
        ("machineNamingStrategy", NAMING),
        ("machineTemplate", KCP_TEMPLATE_MACHINE),
        ("remediationStrategy", KCP_REMEDIATION),
        ("rolloutBefore", leaves("certificatesExpiryDays")),
        ("rolloutStrategy", KCP_STRATEGY),
    ],
);
pub const KCP_TEMPLATE: FieldTree =
    tree("", &[("template", tree("", &[("metadata", METADATA), ("spec", KCP_TEMPLATE_SPEC)]))]);
