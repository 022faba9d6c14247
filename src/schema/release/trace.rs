//! What only some releases leave on their objects.

use super::number::{Release, v1};
use super::series::{EARLIEST, OLDEST};

#[derive(Clone, Copy, Debug)]
pub enum Trace {
    /// The control plane's own pre-terminate hook on a Machine.
    CleanupHook,
    /// An object in v1alpha3 or v1alpha4.
    RetiredApi,
    OnlyLegacyConditions,
    NewStyleConditions,
    V1beta2,
    /// A cluster configuration annotation that is not marked as v1beta2.
    V1beta1Annotation,
    V1beta2Annotation,
    /// No Machine of a v1beta2 control plane has that annotation.
    NoAnnotation,
    UpdatingCondition,
    /// The field manager `capi-kubeadmcontrolplane-metadata`.
    MetadataManager,
    /// A CRD that still has v1alpha4.
    V1alpha4,
    KubeadmLabelsCondition,
    StatusVersions,
}

impl Trace {
    /// The first release that leaves the trace, and the last series that does if a later one no
    /// longer does.
    pub fn left_by(self) -> (Release, Option<u32>) {
        match self {
            Self::RetiredApi => (EARLIEST, Some(5)),
            Self::CleanupHook => (v1(8, 2), None),
            Self::OnlyLegacyConditions => (OLDEST, Some(8)),
            Self::NewStyleConditions => (v1(9, 0), None),
            Self::V1beta2 => (v1(11, 0), None),
            Self::V1beta1Annotation => (OLDEST, Some(10)),
            Self::V1beta2Annotation => (v1(11, 0), Some(11)),
            Self::NoAnnotation | Self::UpdatingCondition | Self::MetadataManager => {
                (v1(12, 0), None)
            }
            Self::V1alpha4 => (OLDEST, Some(12)),
            Self::KubeadmLabelsCondition => (v1(13, 0), None),
            Self::StatusVersions => (v1(14, 0), None),
        }
    }
}
