//! What a provider's kind is, as far as Cluster API's naming conventions tell.

use super::kinds::GroupKind;

/// A cloud's own control plane, such as `AWSManagedControlPlane` or `AzureASOManagedControlPlane`.
pub fn is_managed_service(kind: &GroupKind) -> bool {
    kind.kind.ends_with("ManagedControlPlane")
}

pub fn is_machine_template(kind: &GroupKind) -> bool {
    kind.kind.ends_with("MachineTemplate")
}
