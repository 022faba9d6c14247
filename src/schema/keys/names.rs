//! The names of labels and annotations. The providers' own files import them from here.

pub const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";
pub const CLUSTER_NAMESPACE: &str = "cluster.x-k8s.io/cluster-namespace";
pub const CONTROL_PLANE: &str = "cluster.x-k8s.io/control-plane";
pub const DEPLOYMENT_NAME: &str = "cluster.x-k8s.io/deployment-name";
pub const SET_NAME: &str = "cluster.x-k8s.io/set-name";
pub const POOL_NAME: &str = "cluster.x-k8s.io/pool-name";
pub const PROVIDER: &str = "cluster.x-k8s.io/provider";

pub const PAUSED: &str = "cluster.x-k8s.io/paused";
pub const DELETE_MACHINE: &str = "cluster.x-k8s.io/delete-machine";
pub const REMEDIATE_MACHINE: &str = "cluster.x-k8s.io/remediate-machine";
pub const SKIP_REMEDIATION: &str = "cluster.x-k8s.io/skip-remediation";
pub const CLONED_FROM_NAME: &str = "cluster.x-k8s.io/cloned-from-name";
pub const CLONED_FROM_GROUP_KIND: &str = "cluster.x-k8s.io/cloned-from-groupkind";
pub const CONVERSION_DATA: &str = "cluster.x-k8s.io/conversion-data";
pub const CLUSTER_CONFIGURATION: &str =
    "controlplane.cluster.x-k8s.io/kubeadm-cluster-configuration";
pub const REMEDIATION_IN_PROGRESS: &str = "controlplane.cluster.x-k8s.io/remediation-in-progress";
pub const REMEDIATION_FOR: &str = "controlplane.cluster.x-k8s.io/remediation-for";
pub const REVISION: &str = "machinedeployment.clusters.x-k8s.io/revision";
pub const REVISION_HISTORY: &str = "machinedeployment.clusters.x-k8s.io/revision-history";
pub const REPLICAS_MANAGED_BY: &str = "cluster.x-k8s.io/replicas-managed-by";
pub const AUTOSCALER_MIN_SIZE: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
pub const CERTIFICATES_EXPIRY: &str = "machine.cluster.x-k8s.io/certificates-expiry";
pub const SKIP_PREFLIGHT: &str = "machineset.cluster.x-k8s.io/skip-preflight-checks";
pub const PENDING_HOOKS: &str = "runtime.cluster.x-k8s.io/pending-hooks";
/// This and the next are hooks that [`PENDING_HOOKS`] may list.
pub const AFTER_CLUSTER_UPGRADE: &str = "AfterClusterUpgrade";
pub const UPDATE_MACHINE: &str = "UpdateMachine";

pub const UPDATE_IN_PROGRESS: &str =
    "in-place-updates.internal.cluster.x-k8s.io/update-in-progress";
pub const MOVE_MACHINES_TO: &str =
    "in-place-updates.internal.cluster.x-k8s.io/move-machines-to-machineset";

pub const PRE_DRAIN_HOOK: &str = "pre-drain.delete.hook.machine.cluster.x-k8s.io";
pub const PRE_TERMINATE_HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io";
pub const KCP_CLEANUP_HOOK: &str = "pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup";
pub const BEFORE_UPGRADE_HOOK: &str = "before-upgrade.hook.cluster.cluster.x-k8s.io";
pub const DRAIN: &str = "cluster.x-k8s.io/drain";
pub const MIRROR_POD: &str = "kubernetes.io/config.mirror";
pub const EXCLUDE_DRAIN: &str = "machine.cluster.x-k8s.io/exclude-node-draining";
pub const EXCLUDE_VOLUME_WAIT: &str =
    "machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach";

pub const TOPOLOGY_OWNED: &str = "topology.cluster.x-k8s.io/owned";
pub const TOPOLOGY_DEPLOYMENT_NAME: &str = "topology.cluster.x-k8s.io/deployment-name";
pub const TOPOLOGY_POOL_NAME: &str = "topology.cluster.x-k8s.io/pool-name";
pub const DEFER_UPGRADE: &str = "topology.cluster.x-k8s.io/defer-upgrade";
pub const HOLD_UPGRADE_SEQUENCE: &str = "topology.cluster.x-k8s.io/hold-upgrade-sequence";
pub const UPGRADE_CONCURRENCY: &str = "topology.cluster.x-k8s.io/upgrade-concurrency";
pub const UPGRADE_STEP: &str = "topology.internal.cluster.x-k8s.io/upgrade-step";
pub const DISABLE_VERSION_CHECK: &str =
    "unsafe.topology.cluster.x-k8s.io/disable-update-version-check";

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
pub const ARGO_TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";

/// Annotations that hold a copy of a spec as JSON, secrets included.
pub const WHOLE_COPIES: [&str; 3] = [LAST_APPLIED, CONVERSION_DATA, CLUSTER_CONFIGURATION];
