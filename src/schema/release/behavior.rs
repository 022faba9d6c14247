//! All that differs between the rules of Cluster API releases. Rules ask for a behavior, and never
//! for a number.

use super::number::{Release, v1};

/// Something that releases do from some point on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Behavior {
    /// v1beta2 is stored and compared, and the new-style conditions drive decisions.
    V1beta2,
    /// The control plane rewrites each Machine's cluster configuration annotation as v1beta2, while
    /// it has one.
    RewritesAnnotation,
    /// `failureReason` and `failureMessage` no longer make a Machine unhealthy.
    IgnoresTerminalFailures,
    /// A MachineDeployment compares only the group, kind and name of a reference.
    ComparesReferencesByName,
    /// kubeadm's `controlPlaneComponentHealthCheckSeconds` is left out of the control plane's
    /// comparison.
    IgnoresHealthCheckTimeout,
    /// `clusterConfiguration` is compared with the KubeadmConfig, and not with an annotation on the
    /// Machine.
    ComparesWholeConfig,
    /// The feature gate `ControlPlaneKubeletLocalMode` is not filled in from Kubernetes v1.36 on.
    BoundsKubeletLocalMode,
    /// This and the next three are fields that the kubeadm config gained: see `kubeadm/fields.rs`.
    BootCommands,
    EncryptionAndEnvFiles,
    DiskLayout,
    ContentFormat,
    /// The ClusterClass's CRD limits the length of a patch's template and of its `enabledIf`.
    LimitsTemplateLength,
    /// A control plane that is being deleted does not compare its Machines with an infrastructure
    /// template that is gone.
    DeletingControlPlaneSkipsTemplate,
    /// The control plane label must have an empty value.
    StrictControlPlaneLabel,
    /// A control plane that scales down picks the failure domain by its Machines that may be
    /// deleted.
    RanksDomainsByEligibleMachines,
    /// Among unhealthy control plane Machines, those whose Pods or etcd member fail go first.
    RanksRemediationByHealth,
    /// A Machine with the `remediate-machine` annotation is remediated before the others.
    RemediatesAnnotatedFirst,
    /// Preflight checks wait for the topology's version to reach the control plane, and hold
    /// workers of another.
    TopologyPreflight,
    /// The control plane's preflight checks wait for its certificates to be available.
    CertificatesPreflight,
    /// A remediation needs one other Machine whose Pods all run, and its replacement needs no more
    /// than that.
    RemediatesBesideOneSoundMachine,
    /// Under any deletion order, a Machine marked for deletion goes before an unhealthy one.
    MarkOutranksHealth,
    /// A MachineDeployment compares four named fields, and no reference's namespace.
    NamedWorkerFields,
    /// A MachineSet that was made in the very second of `rollout.after` counts as new enough.
    RolloutAfterIncludesItsInstant,
    MachineSetPreflightByDefault,
    /// The annotation that skips preflight checks also counts on the bootstrap template.
    BootstrapTemplateSkipsPreflight,
    /// A topology can be upgraded through several minors with one edit.
    ChainedUpgrades,
    /// No new topology version is accepted while the last one is on its way, and not only no new
    /// minor.
    RefusesAnyChangeInUpgrade,
    /// A Cluster's `controlPlaneRef` and `infrastructureRef` cannot be removed.
    KeepsClusterReferences,
    /// The Cluster's webhook leaves a suffix out of the order of versions, and tells builds apart
    /// for equality.
    OrdersVersionsByNumbers,
    /// A worker group's two Cluster names must agree, and its `maxSurge` and `maxUnavailable`
    /// cannot both be 0.
    StrictWorkerSpecs,
    /// Webhooks ask for a semantic version, and not only for three numbers.
    StrictVersions,
    InPlaceUpdates,
    /// A drain follows MachineDrainRules, and leaves the Pods that are labelled `skip`.
    DrainRules,
    /// A drain also leaves the Pods that are labelled `wait-completed`.
    DrainWaitsForCompletion,
    /// The control plane makes the role binding `kubeadm:apiserver-kubelet-client`.
    BindsApiServerKubeletClient,
    /// Health checks can list conditions of the Machine itself.
    MachineConditionChecks,
    /// A rollout takes any Machine of a MachineSet that has available replicas to be one of those.
    GuardsAvailableReplicas,
    /// A remediation waits for etcd's list of members, and asks for no quorum to remove a Machine
    /// that is not in it.
    RemediationListsEtcdMembers,
    /// A remediation no longer needs a Machine that passes its health check, to make it etcd's
    /// leader.
    HandsEtcdLeadershipToAnyMachine,
    /// A group counts as upgrading by its kubelets' versions, and not only by those in its
    /// Machines' specs.
    UpgradesEndWithKubelets,
    /// The patches of a ClusterClass see the Cluster's labels and annotations, and the namespace of
    /// its class.
    ClusterMetadataBuiltins,
    /// What a patch of a ClusterClass writes to `spec.template.metadata` is kept.
    PatchesTemplateMetadata,
    /// A KubeadmConfig with a join section is a joined Machine's, even without `controlPlane`.
    KnowsJoinWithoutControlPlane,
}

/// The first release that has each behavior. A backported behavior has a row for each series.
pub(super) const HISTORY: &[(Behavior, Release)] = &[
    (Behavior::NamedWorkerFields, v1(9, 0)),
    (Behavior::DrainRules, v1(9, 0)),
    (Behavior::MachineSetPreflightByDefault, v1(9, 0)),
    (Behavior::MarkOutranksHealth, v1(9, 0)),
    (Behavior::RanksDomainsByEligibleMachines, v1(9, 2)),
    (Behavior::RanksRemediationByHealth, v1(9, 5)),
    (Behavior::DrainWaitsForCompletion, v1(9, 5)),
    (Behavior::RefusesAnyChangeInUpgrade, v1(9, 6)),
    (Behavior::RolloutAfterIncludesItsInstant, v1(9, 11)),
    (Behavior::BootCommands, v1(10, 0)),
    (Behavior::LimitsTemplateLength, v1(10, 0)),
    (Behavior::TopologyPreflight, v1(10, 0)),
    (Behavior::ClusterMetadataBuiltins, v1(10, 0)),
    (Behavior::KeepsClusterReferences, v1(10, 0)),
    (Behavior::RemediatesAnnotatedFirst, v1(10, 0)),
    (Behavior::RolloutAfterIncludesItsInstant, v1(10, 5)),
    (Behavior::V1beta2, v1(11, 0)),
    (Behavior::RewritesAnnotation, v1(11, 0)),
    (Behavior::IgnoresTerminalFailures, v1(11, 0)),
    (Behavior::ComparesReferencesByName, v1(11, 0)),
    (Behavior::OrdersVersionsByNumbers, v1(11, 0)),
    (Behavior::StrictWorkerSpecs, v1(11, 0)),
    (Behavior::IgnoresHealthCheckTimeout, v1(11, 4)),
    (Behavior::BindsApiServerKubeletClient, v1(11, 11)),
    (Behavior::ComparesWholeConfig, v1(12, 0)),
    (Behavior::EncryptionAndEnvFiles, v1(12, 0)),
    (Behavior::ChainedUpgrades, v1(12, 0)),
    (Behavior::InPlaceUpdates, v1(12, 0)),
    (Behavior::MachineConditionChecks, v1(12, 0)),
    (Behavior::GuardsAvailableReplicas, v1(12, 0)),
    (Behavior::BoundsKubeletLocalMode, v1(12, 2)),
    (Behavior::DeletingControlPlaneSkipsTemplate, v1(12, 6)),
    (Behavior::BindsApiServerKubeletClient, v1(12, 8)),
    (Behavior::DiskLayout, v1(13, 0)),
    (Behavior::StrictControlPlaneLabel, v1(13, 0)),
    (Behavior::CertificatesPreflight, v1(13, 0)),
    (Behavior::RemediatesBesideOneSoundMachine, v1(13, 0)),
    (Behavior::RemediationListsEtcdMembers, v1(13, 0)),
    (Behavior::BindsApiServerKubeletClient, v1(13, 2)),
    (Behavior::ContentFormat, v1(14, 0)),
    (Behavior::StrictVersions, v1(14, 0)),
    (Behavior::BootstrapTemplateSkipsPreflight, v1(14, 0)),
    (Behavior::HandsEtcdLeadershipToAnyMachine, v1(14, 0)),
    (Behavior::UpgradesEndWithKubelets, v1(14, 0)),
    (Behavior::PatchesTemplateMetadata, v1(14, 0)),
    (Behavior::KnowsJoinWithoutControlPlane, v1(14, 2)),
];
