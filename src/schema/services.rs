//! When a group that its provider runs is finished: hosted control planes and pools, by the kind
//! that decides.

use std::cmp::Ordering;

use super::kinds::GroupKind;
use super::providers;
use super::version::{self, Version};

pub struct Service {
    pub(super) kind: &'static str,
    pub counts: Counts,
    pub ahead: Ahead,
    /// The condition that is true while it updates. With a reason of failure, it tells of one.
    pub updating: Option<&'static str>,
    /// It goes through each minor on the way to its version by itself.
    pub steps_through_minors: bool,
    /// Its controller writes every condition in each pass, so any that is behind shows a pass that
    /// did not end.
    pub renews_every_condition: bool,
    /// The field of a control plane's spec that has its version.
    pub version_field: &'static str,
    pub node_management: Option<&'static NodeManagement>,
}

/// Of a control plane that owns no Machine, and brings every Machine of its Cluster to its version
/// in place. The API servers run on those that have the control plane label, in any group.
pub struct NodeManagement {
    /// The kind that users edit, from which the Cluster and its groups are generated.
    pub source: GroupKind,
    /// The label of the Machines that are upgraded before the API servers.
    pub first_role: &'static str,
}

/// How much of a version has to agree with the spec.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counts {
    /// The version in the spec is not the one that the provider goes by.
    Nothing,
    Minor,
    Patch,
    Build,
}

/// What it means to run a later version than the spec names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ahead {
    Unfinished,
    Finished,
    /// An upgrade channel is meant to take it there.
    ByChannel,
}

/// All that Cluster API's contract says.
static CONTRACT: Service = row("", Counts::Patch, Ahead::Unfinished);

static SERVICES: [Service; 14] = [
    Service {
        renews_every_condition: true,
        ..row("KamajiControlPlane", Counts::Patch, Ahead::Unfinished)
    },
    row("K0smotronControlPlane", Counts::Build, Ahead::Unfinished),
    Service {
        steps_through_minors: true,
        ..row("AWSManagedControlPlane", Counts::Minor, Ahead::Finished)
            .updating_while("EKSControlPlaneUpdating")
    },
    row("AzureManagedControlPlane", Counts::Patch, Ahead::ByChannel),
    row("AzureASOManagedControlPlane", Counts::Patch, Ahead::ByChannel),
    row("GCPManagedControlPlane", Counts::Patch, Ahead::Unfinished)
        .updating_while("GKEControlPlaneUpdating"),
    row("ROSAControlPlane", Counts::Patch, Ahead::Unfinished)
        .updating_while("ROSAControlPlaneUpgrading"),
    // A MachinePool goes by the kind of its infrastructure.
    row("AWSManagedMachinePool", Counts::Minor, Ahead::Finished),
    row("AWSMachinePool", Counts::Patch, Ahead::Unfinished),
    row("AzureManagedMachinePool", Counts::Patch, Ahead::ByChannel),
    row("AzureASOManagedMachinePool", Counts::Patch, Ahead::ByChannel),
    row("AzureMachinePool", Counts::Patch, Ahead::Unfinished),
    row("GCPManagedMachinePool", Counts::Patch, Ahead::Unfinished)
        .updating_while("GKEMachinePoolUpdating"),
    row("ROSAMachinePool", Counts::Nothing, Ahead::Finished)
        .updating_while("RosaMachinePoolUpgrading"),
];

pub(super) const fn row(kind: &'static str, counts: Counts, ahead: Ahead) -> Service {
    Service {
        kind,
        counts,
        ahead,
        updating: None,
        steps_through_minors: false,
        renews_every_condition: false,
        version_field: "version",
        node_management: None,
    }
}

impl Service {
    const fn updating_while(self, condition: &'static str) -> Self {
        Self { updating: Some(condition), ..self }
    }

    pub fn of(kind: &GroupKind) -> &'static Self {
        let mut rows = SERVICES.iter().chain(providers::services());
        rows.find(|service| service.kind == kind.kind).unwrap_or(&CONTRACT)
    }

    pub fn is_listed(&self) -> bool {
        !self.kind.is_empty()
    }

    /// Whether the provider has work left where `has` runs and `wanted` is asked for.
    pub fn has_yet_to_reach(&self, has: &str, wanted: &str) -> bool {
        let counts = if self.counts != Counts::Nothing && has_patch_of_its_own(has) {
            Counts::Minor
        } else {
            self.counts
        };
        let (Some(running), Some(goal)) = (Version::parse(has), Version::parse(wanted)) else {
            return counts != Counts::Nothing && has != wanted;
        };
        let by_minor = (running.major, running.minor).cmp(&(goal.major, goal.minor));
        let order = match counts {
            Counts::Nothing => Ordering::Equal,
            Counts::Minor => by_minor,
            Counts::Patch | Counts::Build if running.agrees_with(goal) => Ordering::Equal,
            Counts::Patch | Counts::Build => running.cmp(&goal),
        };
        match order {
            Ordering::Less => true,
            Ordering::Equal => counts == Counts::Build && are_other_builds(has, wanted),
            Ordering::Greater => self.ahead == Ahead::Unfinished,
        }
    }
}

/// The images of EKS are looked up by their minor alone.
pub fn has_patch_of_its_own(kubelet: &str) -> bool {
    version::suffix(kubelet).is_some_and(|suffix| suffix.starts_with("eks-"))
}

/// A build may be spelt after `+` or `-`, and a kubelet may leave its number out.
fn are_other_builds(has: &str, wanted: &str) -> bool {
    let builds = version::suffix(has).zip(version::suffix(wanted));
    builds.is_some_and(|(has, wanted)| has != wanted && wanted.split('.').next() != Some(has))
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
