//! Says when a hosted control plane or a pool is finished. Its provider runs it, so the answer
//! depends on its kind.

pub(super) mod service;

use self::service::row;
use super::kinds::GroupKind;
use super::providers;

pub use service::{NodeManagement, Service, VersionPrecision, WhenAhead, has_patch_of_its_own};

/// A kind without a row is taken to do only what Cluster API's contract says.
static CONTRACT: Service = row("", VersionPrecision::Patch, WhenAhead::Unfinished);

/// Each row has a kind, how much of its version must agree with the spec, and what it means to run
/// a later one.
static SERVICES: [Service; 14] = [
    Service {
        renews_every_condition: true,
        ..row("KamajiControlPlane", VersionPrecision::Patch, WhenAhead::Unfinished)
    },
    row("K0smotronControlPlane", VersionPrecision::Build, WhenAhead::Unfinished),
    Service {
        steps_through_minors: true,
        ..row("AWSManagedControlPlane", VersionPrecision::Minor, WhenAhead::Finished)
            .updating_while("EKSControlPlaneUpdating")
    },
    row("AzureManagedControlPlane", VersionPrecision::Patch, WhenAhead::ByChannel),
    row("AzureASOManagedControlPlane", VersionPrecision::Patch, WhenAhead::ByChannel),
    row("GCPManagedControlPlane", VersionPrecision::Patch, WhenAhead::Unfinished)
        .updating_while("GKEControlPlaneUpdating"),
    row("ROSAControlPlane", VersionPrecision::Patch, WhenAhead::Unfinished)
        .updating_while("ROSAControlPlaneUpgrading"),
    // A MachinePool goes by the kind of its infrastructure.
    row("AWSManagedMachinePool", VersionPrecision::Minor, WhenAhead::Finished),
    row("AWSMachinePool", VersionPrecision::Patch, WhenAhead::Unfinished),
    row("AzureManagedMachinePool", VersionPrecision::Patch, WhenAhead::ByChannel),
    row("AzureASOManagedMachinePool", VersionPrecision::Patch, WhenAhead::ByChannel),
    row("AzureMachinePool", VersionPrecision::Patch, WhenAhead::Unfinished),
    row("GCPManagedMachinePool", VersionPrecision::Patch, WhenAhead::Unfinished)
        .updating_while("GKEMachinePoolUpdating"),
    row("ROSAMachinePool", VersionPrecision::Nothing, WhenAhead::Finished)
        .updating_while("RosaMachinePoolUpgrading"),
];

impl Service {
    pub fn of(kind: &GroupKind) -> &'static Self {
        let mut rows = SERVICES.iter().chain(providers::services());
        rows.find(|service| service.kind == kind.kind).unwrap_or(&CONTRACT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_reaches_its_version_by_its_own_measure() {
        for (kind, has, wanted, has_work) in [
            ("AWSManagedControlPlane", "1.34", "v1.34.2", false),
            ("AWSManagedControlPlane", "1.34", "1.36", true),
            ("AWSManagedMachinePool", "v1.34.1", "v1.34.5", false),
            ("AWSMachinePool", "v1.34.1", "v1.34.5", true),
            ("AWSMachinePool", "v1.34.1-eks-ecaa3a6", "v1.34.5", false),
            ("AWSMachinePool", "v1.33.5-eks-ecaa3a6", "v1.34.5", true),
            ("AzureManagedControlPlane", "v1.35.0", "v1.34.2", false),
            ("AzureManagedControlPlane", "v1.34.1", "v1.34.2", true),
            ("GCPManagedControlPlane", "1.35.3", "1.35.2", true),
            ("GCPManagedMachinePool", "v1.35.1-gke.1200000", "v1.35.1", false),
            ("K0smotronControlPlane", "v1.34.1+k0s.0", "v1.34.1-k0s.0", false),
            ("K0smotronControlPlane", "v1.34.1+k0s.0", "v1.34.1-k0s.1", true),
            ("K0sControlPlane", "v1.34.1+k0s", "v1.34.1+k0s.1", false),
            ("RKE2ControlPlane", "v1.34.1+rke2r1", "v1.34.1+rke2r10", true),
            ("ROSAMachinePool", "v1.31.6", "4.18.1", false),
            ("AnyControlPlane", "v1.34.1+a", "v1.34.1+b", false),
            ("AnyControlPlane", "stable", "latest", true),
        ] {
            let service = Service::of(&GroupKind::new("any.example", kind));
            assert_eq!(
                service.has_yet_to_reach(has, wanted),
                has_work,
                "{kind}: {has} for {wanted}"
            );
        }
    }
}
