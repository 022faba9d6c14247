//! What a provider's kind is, by Cluster API's naming conventions and by what its own webhook does.

use super::kinds::GroupKind;

/// A cloud's own control plane, such as `AWSManagedControlPlane` or `AzureASOManagedControlPlane`.
pub fn is_managed_service(kind: &GroupKind) -> bool {
    kind.kind.ends_with("ManagedControlPlane")
}

pub fn is_machine_template(kind: &GroupKind) -> bool {
    kind.kind.ends_with("MachineTemplate")
}

/// What becomes of an edit to a template's `spec.template.spec`.
#[derive(Clone, Copy)]
pub enum Mutability {
    /// The provider passes the fields `in_place` on to the machines that exist.
    Mutable {
        in_place: &'static [&'static str],
    },
    Immutable,
    /// A machine template of a provider that is not known here. The contract advises that it be
    /// immutable.
    LikelyImmutable,
}

/// By `ValidateUpdate` of each kind.
const TEMPLATES: [(&str, Mutability); 11] = [
    ("AWSMachineTemplate", Mutability::Immutable),
    ("AzureMachineTemplate", Mutability::Immutable),
    ("CloudStackMachineTemplate", Mutability::Immutable),
    ("DevMachineTemplate", Mutability::Immutable),
    ("DockerMachineTemplate", Mutability::Immutable),
    ("HCloudMachineTemplate", Mutability::Immutable),
    ("KubeadmControlPlaneTemplate", Mutability::Immutable),
    ("Metal3MachineTemplate", Mutability::Mutable { in_place: &["automatedCleaningMode"] }),
    ("OpenStackMachineTemplate", Mutability::Immutable),
    ("TinkerbellMachineTemplate", Mutability::Immutable),
    ("VSphereMachineTemplate", Mutability::Immutable),
];

pub fn mutability(kind: &GroupKind) -> Mutability {
    match TEMPLATES.iter().find(|(known, _)| *known == kind.kind) {
        Some((_, mutability)) => *mutability,
        None if is_machine_template(kind) => Mutability::LikelyImmutable,
        None => Mutability::Mutable { in_place: &[] },
    }
}
