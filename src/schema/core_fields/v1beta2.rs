//! The specs of v1beta2, with every field that any release has.

use super::tree::{
    ENDPOINT, FieldTree, GATE, KCP_STRATEGY, METADATA, NAMING, NETWORK, PATCH_DEFINITION, SELECTOR,
    TAINT, UPGRADE, VARIABLE_SCHEMA, leaves, tree,
};

const REFERENCE: FieldTree = leaves("apiGroup kind name");
const VERSIONED_REFERENCE: FieldTree = leaves("apiVersion kind name");
const TEMPLATE_REFERENCE: FieldTree = tree("", &[("templateRef", VERSIONED_REFERENCE)]);
const VARIABLE: FieldTree = leaves("name value");
const OVERRIDES: FieldTree = tree("", &[("overrides", VARIABLE)]);
const DELETION: FieldTree =
    leaves("nodeDeletionTimeoutSeconds nodeDrainTimeoutSeconds nodeVolumeDetachTimeoutSeconds");
const WORKER_DELETION: FieldTree = leaves(
    "nodeDeletionTimeoutSeconds nodeDrainTimeoutSeconds nodeVolumeDetachTimeoutSeconds order",
);
const STRATEGY: FieldTree = tree("type", &[("rollingUpdate", leaves("maxSurge maxUnavailable"))]);
const ROLLOUT: FieldTree = tree("after", &[("strategy", STRATEGY)]);

const UNHEALTHY: FieldTree = leaves("status timeoutSeconds type");
const CHECKS: FieldTree = tree(
    "nodeStartupTimeoutSeconds",
    &[("unhealthyMachineConditions", UNHEALTHY), ("unhealthyNodeConditions", UNHEALTHY)],
);
const REMEDIATION: &[(&str, FieldTree)] = &[
    ("templateRef", VERSIONED_REFERENCE),
    ("triggerIf", leaves("unhealthyInRange unhealthyLessThanOrEqualTo")),
];
const CONTROL_PLANE_CHECK: &[(&str, FieldTree)] =
    &[("checks", CHECKS), ("remediation", tree("", REMEDIATION))];
const WORKER_CHECK: &[(&str, FieldTree)] =
    &[("checks", CHECKS), ("remediation", tree("maxInFlight", REMEDIATION))];

pub const MACHINE: FieldTree = tree(
    "clusterName failureDomain minReadySeconds providerID version",
    &[
        ("bootstrap", tree("dataSecretName", &[("configRef", REFERENCE)])),
        ("deletion", DELETION),
        ("infrastructureRef", REFERENCE),
        ("readinessGates", GATE),
        ("taints", TAINT),
    ],
);
const MACHINE_TEMPLATE: FieldTree = tree("", &[("metadata", METADATA), ("spec", MACHINE)]);
pub const MACHINE_SET: FieldTree = tree(
    "clusterName replicas",
    &[
        ("deletion", leaves("order")),
        ("machineNaming", NAMING),
        ("selector", SELECTOR),
        ("template", MACHINE_TEMPLATE),
    ],
);
pub const MACHINE_DEPLOYMENT: FieldTree = tree(
    "clusterName paused replicas",
    &[
        ("deletion", leaves("order")),
        ("machineNaming", NAMING),
        ("remediation", leaves("maxInFlight")),
        ("rollout", ROLLOUT),
        ("selector", SELECTOR),
        ("template", MACHINE_TEMPLATE),
    ],
);
pub const MACHINE_POOL: FieldTree =
    tree("clusterName failureDomains providerIDList replicas", &[("template", MACHINE_TEMPLATE)]);
pub const MACHINE_HEALTH_CHECK: FieldTree = tree(
    "clusterName",
    &[("checks", CHECKS), ("remediation", tree("", REMEDIATION)), ("selector", SELECTOR)],
);

const CONTROL_PLANE_TOPOLOGY: FieldTree = tree(
    "replicas",
    &[
        ("deletion", DELETION),
        ("healthCheck", tree("enabled", CONTROL_PLANE_CHECK)),
        ("metadata", METADATA),
        ("readinessGates", GATE),
        ("rollout", leaves("after")),
        ("taints", TAINT),
        ("variables", OVERRIDES),
    ],
);
const DEPLOYMENT_TOPOLOGY: FieldTree = tree(
    "class failureDomain minReadySeconds name replicas",
    &[
        ("deletion", WORKER_DELETION),
        ("healthCheck", tree("enabled", WORKER_CHECK)),
        ("metadata", METADATA),
        ("readinessGates", GATE),
        ("rollout", ROLLOUT),
        ("taints", TAINT),
        ("variables", OVERRIDES),
    ],
);
const POOL_TOPOLOGY: FieldTree = tree(
    "class failureDomains minReadySeconds name replicas",
    &[("deletion", DELETION), ("metadata", METADATA), ("taints", TAINT), ("variables", OVERRIDES)],
);
const WORKERS_TOPOLOGY: FieldTree =
    tree("", &[("machineDeployments", DEPLOYMENT_TOPOLOGY), ("machinePools", POOL_TOPOLOGY)]);
const TOPOLOGY: FieldTree = tree(
    "version",
    &[
        ("classRef", leaves("name namespace")),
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

const CONTROL_PLANE_CLASS: FieldTree = tree(
    "",
    &[
        ("deletion", DELETION),
        ("healthCheck", tree("", CONTROL_PLANE_CHECK)),
        ("machineInfrastructure", TEMPLATE_REFERENCE),
        ("metadata", METADATA),
        ("naming", NAMING),
        ("readinessGates", GATE),
        ("taints", TAINT),
        ("templateRef", VERSIONED_REFERENCE),
    ],
);
const INFRASTRUCTURE_CLASS: FieldTree =
    tree("", &[("naming", NAMING), ("templateRef", VERSIONED_REFERENCE)]);
const DEPLOYMENT_CLASS: FieldTree = tree(
    "class failureDomain minReadySeconds",
    &[
        ("bootstrap", TEMPLATE_REFERENCE),
        ("deletion", WORKER_DELETION),
        ("healthCheck", tree("", WORKER_CHECK)),
        ("infrastructure", TEMPLATE_REFERENCE),
        ("metadata", METADATA),
        ("naming", NAMING),
        ("readinessGates", GATE),
        ("rollout", tree("", &[("strategy", STRATEGY)])),
        ("taints", TAINT),
    ],
);
const POOL_CLASS: FieldTree = tree(
    "class failureDomains minReadySeconds",
    &[
        ("bootstrap", TEMPLATE_REFERENCE),
        ("deletion", DELETION),
        ("infrastructure", TEMPLATE_REFERENCE),
        ("metadata", METADATA),
        ("naming", NAMING),
        ("taints", TAINT),
    ],
);
const WORKER_CLASSES: FieldTree =
    tree("", &[("machineDeployments", DEPLOYMENT_CLASS), ("machinePools", POOL_CLASS)]);
const EXTERNAL_PATCH: FieldTree = leaves(
    "discoverVariablesExtension generatePatchesExtension settings validateTopologyExtension",
);
const PATCH: FieldTree = tree(
    "description enabledIf name",
    &[("definitions", PATCH_DEFINITION), ("external", EXTERNAL_PATCH)],
);
const VARIABLE_DEFINITION: FieldTree =
    tree("name required", &[("deprecatedV1Beta1Metadata", METADATA), ("schema", VARIABLE_SCHEMA)]);
pub const CLUSTER_CLASS: FieldTree = tree(
    "kubernetesVersions",
    &[
        ("availabilityGates", GATE),
        ("controlPlane", CONTROL_PLANE_CLASS),
        ("infrastructure", INFRASTRUCTURE_CLASS),
        ("patches", PATCH),
        ("upgrade", UPGRADE),
        ("variables", VARIABLE_DEFINITION),
        ("workers", WORKER_CLASSES),
    ],
);

const KCP_REMEDIATION: FieldTree = leaves("maxRetry minHealthyPeriodSeconds retryPeriodSeconds");
const KCP_ROLLOUT: FieldTree =
    tree("after", &[("before", leaves("certificatesExpiryDays")), ("strategy", KCP_STRATEGY)]);
const KCP_MACHINE: FieldTree = tree(
    "",
    &[
        ("deletion", DELETION),
        ("infrastructureRef", REFERENCE),
        ("readinessGates", GATE),
        ("taints", TAINT),
    ],
);
pub const KCP: FieldTree = tree(
    "kubeadmConfigSpec replicas version",
    &[
        ("machineNaming", NAMING),
        ("machineTemplate", tree("", &[("metadata", METADATA), ("spec", KCP_MACHINE)])),
        ("remediation", KCP_REMEDIATION),
        ("rollout", KCP_ROLLOUT),
    ],
);
const KCP_TEMPLATE_MACHINE: FieldTree = tree("", &[("deletion", DELETION), ("taints", TAINT)]);
const KCP_TEMPLATE_SPEC: FieldTree = tree(
    "kubeadmConfigSpec",
    &[
        ("machineNaming", NAMING),
        ("machineTemplate", tree("", &[("metadata", METADATA), ("spec", KCP_TEMPLATE_MACHINE)])),
        ("remediation", KCP_REMEDIATION),
        ("rollout", KCP_ROLLOUT),
    ],
);
pub const KCP_TEMPLATE: FieldTree =
    tree("", &[("template", tree("", &[("metadata", METADATA), ("spec", KCP_TEMPLATE_SPEC)]))]);
