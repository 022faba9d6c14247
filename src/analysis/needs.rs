//! The objects that each code's rule reads, besides those that every verdict needs. A report
//! without them only lacks detail, but a gate on the code cannot pass without them.

use std::fmt;

use super::codes::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequiredInput {
    Templates,
    /// The bootstrap config and the infrastructure machine of each Machine.
    MachineObjects,
    InfrastructureCluster,
    HealthChecks,
    Class,
    ControllerDeployments,
    /// Only a Cluster that has work due needs this, and the two below.
    DisruptionBudgets,
    /// The hosts and the address pools that new Machines draw from.
    Capacity,
    Flags,
}

impl Code {
    pub fn required_inputs(self) -> &'static [RequiredInput] {
        match self {
            Self::TemplateDrift => &[RequiredInput::Templates, RequiredInput::MachineObjects],
            Self::TemplateMissing | Self::StaleImage | Self::Avoidable => {
                &[RequiredInput::Templates]
            }
            Self::AssumedMatch | Self::MachineNotReady | Self::DeletionStuck => {
                &[RequiredInput::MachineObjects]
            }
            Self::Failing => &[RequiredInput::InfrastructureCluster, RequiredInput::MachineObjects],
            Self::RemediationShortCircuit | Self::RemediationBlocked | Self::StartupLoop => {
                &[RequiredInput::HealthChecks]
            }
            Self::Unrenderable | Self::EndlessRotation => &[RequiredInput::Class],
            Self::ControllerDown => &[RequiredInput::ControllerDeployments],
            Self::DrainWillBlock => &[RequiredInput::DisruptionBudgets],
            Self::NoRoom => &[RequiredInput::Capacity],
            Self::FlagRemoved => &[RequiredInput::Flags],
            Self::ApiServerSpread
            | Self::KubeletAhead
            | Self::KubeletBehind
            | Self::MinorSkipped
            | Self::MinorDowngrade
            | Self::KubeadmJoin
            | Self::KubeletMismatch
            | Self::AtSkewLimit
            | Self::UnparsableVersion
            | Self::NotKubernetesVersion
            | Self::EndOfLife
            | Self::UntestedVersion
            | Self::Paused
            | Self::NoClusterOwner
            | Self::AdoptionPending
            | Self::ForeignMachine
            | Self::OwnerDeleting
            | Self::InfrastructureNotReady
            | Self::EndpointMissing
            | Self::CertificatesUnavailable
            | Self::InvalidAnnotation
            | Self::ConnectionDown
            | Self::EtcdUnhealthy
            | Self::DeletionHook
            | Self::Drain
            | Self::VolumeDetach
            | Self::InPlaceUpdate
            | Self::Preflight
            | Self::OnDelete
            | Self::UpgradeDeferred
            | Self::LifecycleHook
            | Self::TopologyFailed
            | Self::EndlessUpgrade
            | Self::RemediationInProgress
            | Self::Stalled
            | Self::ProviderFailed
            | Self::StaleStatus
            | Self::ControllerDisagrees
            | Self::ScheduledRollout
            | Self::RolloutLoop
            | Self::UnhealthyFirst
            | Self::NotReady
            | Self::Unreachable
            | Self::Deleting
            | Self::CertificatesExpire
            | Self::KnownFault
            | Self::Ownership
            | Self::UnknownRelease
            | Self::NotPredicted
            | Self::Refused
            | Self::TopologyReverts
            | Self::UnknownField
            | Self::Prerequisite
            | Self::NotApplied
            | Self::Unreadable
            | Self::SkippedFiles
            | Self::ClusterctlPause => &[],
        }
    }
}

impl fmt::Display for RequiredInput {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Templates => "the templates of its control plane and workers",
            Self::MachineObjects => {
                "the bootstrap configs and infrastructure objects of its Machines"
            }
            Self::InfrastructureCluster => "the conditions of its infrastructure cluster",
            Self::HealthChecks => "its MachineHealthChecks",
            Self::Class => "its ClusterClass and that class's templates",
            Self::ControllerDeployments => "the Deployments of the controllers",
            Self::DisruptionBudgets => {
                "the disruption budgets and Pods of its workload cluster (--workload-context)"
            }
            Self::Capacity => "the hosts and address pools that its Machines draw from",
            Self::Flags => {
                "the flags that its components get, and those that their version accepts"
            }
        })
    }
}
