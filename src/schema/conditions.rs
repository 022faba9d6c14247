//! The types of the conditions that rules read, and their reasons.

pub const READY: &str = "Ready";
pub const AVAILABLE: &str = "Available";
pub const RECONCILED: &str = "Reconciled";
pub const PAUSED: &str = "Paused";
pub const DELETING: &str = "Deleting";

pub const INFRASTRUCTURE_READY: &str = "InfrastructureReady";
pub const CONTROL_PLANE_INITIALIZED: &str = "ControlPlaneInitialized";
pub const CONTROL_PLANE_AVAILABLE: &str = "ControlPlaneAvailable";
pub const CONTROL_PLANE_READY: &str = "ControlPlaneReady";
pub const MANAGED_ETCD_READY: &str = "ManagedEtcdReady";
pub const TOPOLOGY_RECONCILED: &str = "TopologyReconciled";
pub const REMOTE_CONNECTION_PROBE: &str = "RemoteConnectionProbe";
pub const CONTROL_PLANE_MACHINES_READY: &str = "ControlPlaneMachinesReady";
pub const WORKERS_AVAILABLE: &str = "WorkersAvailable";
pub const WORKER_MACHINES_READY: &str = "WorkerMachinesReady";

pub const ROLLING_OUT: &str = "RollingOut";
pub const SCALING_UP: &str = "ScalingUp";
pub const SCALING_DOWN: &str = "ScalingDown";
pub const REPLICAS_READY: &str = "ReplicasReady";
pub const RESIZED: &str = "Resized";
pub const REMEDIATING: &str = "Remediating";
pub const MACHINES_READY: &str = "MachinesReady";
pub const MACHINES_UP_TO_DATE: &str = "MachinesUpToDate";
pub const MACHINES_SPEC_UP_TO_DATE: &str = "MachinesSpecUpToDate";
pub const MACHINE_SET_READY: &str = "MachineSetReady";
pub const MACHINES_CREATED: &str = "MachinesCreated";

pub const CERTIFICATES_AVAILABLE: &str = "CertificatesAvailable";
pub const ETCD_CLUSTER_HEALTHY: &str = "EtcdClusterHealthy";
pub const CONTROL_PLANE_COMPONENTS_HEALTHY: &str = "ControlPlaneComponentsHealthy";

pub const UP_TO_DATE: &str = "UpToDate";
pub const UPDATING: &str = "Updating";
pub const BOOTSTRAP_CONFIG_READY: &str = "BootstrapConfigReady";
pub const BOOTSTRAP_READY: &str = "BootstrapReady";
pub const NODE_READY: &str = "NodeReady";
pub const NODE_HEALTHY: &str = "NodeHealthy";

pub const AGENT_HEALTHY: &str = "AgentHealthy";
pub const ETCD_MEMBER_HEALTHY: &str = "EtcdMemberHealthy";
pub const ETCD_POD_HEALTHY: &str = "EtcdPodHealthy";
pub const API_SERVER_POD_HEALTHY: &str = "APIServerPodHealthy";
pub const CONTROLLER_MANAGER_POD_HEALTHY: &str = "ControllerManagerPodHealthy";
pub const SCHEDULER_POD_HEALTHY: &str = "SchedulerPodHealthy";
pub const NODE_KUBEADM_LABELS_AND_TAINTS_SET: &str = "NodeKubeadmLabelsAndTaintsSet";

pub const HEALTH_CHECK_SUCCEEDED: &str = "HealthCheckSucceeded";
pub const OWNER_REMEDIATED: &str = "OwnerRemediated";
pub const REMEDIATION_ALLOWED: &str = "RemediationAllowed";

pub const PRE_DRAIN_DELETE_HOOK_SUCCEEDED: &str = "PreDrainDeleteHookSucceeded";
pub const DRAINING_SUCCEEDED: &str = "DrainingSucceeded";
pub const VOLUME_DETACH_SUCCEEDED: &str = "VolumeDetachSucceeded";
pub const PRE_TERMINATE_DELETE_HOOK_SUCCEEDED: &str = "PreTerminateDeleteHookSucceeded";

/// These types describe an activity, and do not say whether anything is wrong.
pub const ACTIVITIES: [&str; 12] = [
    DELETING,
    PAUSED,
    ROLLING_OUT,
    SCALING_UP,
    SCALING_DOWN,
    REMEDIATING,
    UPDATING,
    RESIZED,
    UP_TO_DATE,
    MACHINES_UP_TO_DATE,
    MACHINES_SPEC_UP_TO_DATE,
    OWNER_REMEDIATED,
];

/// A provider's work is not over while one of these is anything but true.
pub const TRUE_WHEN_FINISHED: [&str; 3] = [READY, AVAILABLE, RECONCILED];

/// A type with one of these endings is true while a provider works.
pub const BUSY_ENDINGS: [&str; 5] =
    ["Progressing", "InProgress", "Reconciling", "Updating", "Upgrading"];

/// A type with one of these endings is true when all is well.
pub const GOOD_ENDINGS: [&str; 6] =
    ["Ready", "Available", "Healthy", "Reconciled", "Provisioned", "Succeeded"];

/// A type with one of these endings is false when all is well.
pub const BAD_ENDINGS: [&str; 3] = ["Failed", "Error", "Degraded"];

/// What a summary is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Summarized {
    /// The object's other conditions, and all that is below the object.
    Everything,
    /// A Machine's Node.
    Node,
    /// A group's Machines.
    Machines,
    BootstrapConfig,
    Infrastructure,
    ControlPlane,
    Workers,
}

/// Returns `None` for a condition that is no summary. Upstream: the `status.go` of each controller.
pub fn summarized_by(name: &str) -> Option<Summarized> {
    Some(match name {
        READY | AVAILABLE | HEALTH_CHECK_SUCCEEDED => Summarized::Everything,
        NODE_READY | NODE_HEALTHY => Summarized::Node,
        MACHINES_READY
        | MACHINE_SET_READY
        | REPLICAS_READY
        | ETCD_CLUSTER_HEALTHY
        | CONTROL_PLANE_COMPONENTS_HEALTHY => Summarized::Machines,
        BOOTSTRAP_CONFIG_READY | BOOTSTRAP_READY => Summarized::BootstrapConfig,
        INFRASTRUCTURE_READY => Summarized::Infrastructure,
        CONTROL_PLANE_AVAILABLE | CONTROL_PLANE_READY | CONTROL_PLANE_MACHINES_READY => {
            Summarized::ControlPlane
        }
        WORKERS_AVAILABLE | WORKER_MACHINES_READY => Summarized::Workers,
        _ => return None,
    })
}

pub mod reason {
    /// A reason with one of these endings reports progress or a user's choice rather than a
    /// failure. So does one that starts with `Scaling`.
    pub const PROGRESS_ENDINGS: [&str; 8] = [
        "InProgress",
        "Upgrading",
        "Pending",
        "Deferred",
        "Paused",
        "Creating",
        "Updating",
        "Deleting",
    ];

    pub const INTERNAL_ERROR: &str = "InternalError";
    pub const CONNECTION_DOWN: &str = "ConnectionDown";
    pub const PROVISIONING: &str = "Provisioning";
    pub const REMEDIATION_IN_PROGRESS: &str = "RemediationInProgress";
    pub const NOT_UP_TO_DATE: &str = "NotUpToDate";
    pub const CANNOT_BE_REMEDIATED: &str = "CannotBeRemediated";
    pub const MACHINE_DELETING: &str = "MachineDeleting";

    pub const NODE_READY: &str = "NodeReady";
    pub const NODE_NOT_READY: &str = "NodeNotReady";
    pub const NODE_READY_UNKNOWN: &str = "NodeReadyUnknown";
    pub const NODE_DELETED: &str = "NodeDeleted";
    pub const NODE_NOT_FOUND: &str = "NodeNotFound";

    pub const HAS_REMEDIATE_ANNOTATION: &str = "HasRemediateAnnotation";
    pub const HAS_REMEDIATE_MACHINE_ANNOTATION: &str = "HasRemediateMachineAnnotation";
    pub const MACHINE_HAS_FAILURE: &str = "MachineHasFailure";
    pub const NODE_STARTUP_TIMEOUT: &str = "NodeStartupTimeout";
    pub const UNHEALTHY_MACHINE: &str = "UnhealthyMachine";

    pub const WAITING_FOR_PRE_DRAIN_HOOK: &str = "WaitingForPreDrainHook";
    pub const DRAINING_NODE: &str = "DrainingNode";
    pub const WAITING_FOR_VOLUME_DETACH: &str = "WaitingForVolumeDetach";
    pub const WAITING_FOR_PRE_TERMINATE_HOOK: &str = "WaitingForPreTerminateHook";
    pub const WAITING_FOR_INFRASTRUCTURE_DELETION: &str = "WaitingForInfrastructureDeletion";
    pub const DELETION_COMPLETED: &str = "DeletionCompleted";

    pub const CLUSTER_CLASS_NOT_RECONCILED: &str = "ClusterClassNotReconciled";
    pub const LIFECYCLE_HOOK_BLOCKING: &str = "LifecycleHookBlocking";
}
