//! The types of the conditions that rules read, and their reasons.

pub const READY: &str = "Ready";
pub const AVAILABLE: &str = "Available";
pub const PAUSED: &str = "Paused";
pub const DELETING: &str = "Deleting";

pub const INFRASTRUCTURE_READY: &str = "InfrastructureReady";
pub const CONTROL_PLANE_INITIALIZED: &str = "ControlPlaneInitialized";
pub const CONTROL_PLANE_AVAILABLE: &str = "ControlPlaneAvailable";
pub const CONTROL_PLANE_READY: &str = "ControlPlaneReady";
pub const MANAGED_ETCD_READY: &str = "ManagedEtcdReady";
pub const TOPOLOGY_RECONCILED: &str = "TopologyReconciled";

pub const ROLLING_OUT: &str = "RollingOut";
pub const SCALING_UP: &str = "ScalingUp";
pub const SCALING_DOWN: &str = "ScalingDown";
pub const REPLICAS_READY: &str = "ReplicasReady";
pub const RESIZED: &str = "Resized";
pub const REMEDIATING: &str = "Remediating";
pub const MACHINES_READY: &str = "MachinesReady";
pub const MACHINES_UP_TO_DATE: &str = "MachinesUpToDate";
pub const MACHINES_SPEC_UP_TO_DATE: &str = "MachinesSpecUpToDate";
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

pub mod reason {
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

    pub const CLUSTER_CLASS_NOT_RECONCILED: &str = "ClusterClassNotReconciled";
    pub const LIFECYCLE_HOOK_BLOCKING: &str = "LifecycleHookBlocking";
}
