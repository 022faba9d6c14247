//! The role of a provider's kind by Cluster API's naming conventions, and which edits of a template
//! its provider's webhook allows.

use super::kinds::GroupKind;

/// Whether the kind is a cloud's own control plane, such as `AWSManagedControlPlane` or
/// `AzureASOManagedControlPlane`.
pub fn is_managed_service(kind: &GroupKind) -> bool {
    kind.kind.ends_with("ManagedControlPlane")
}

pub fn is_machine_template(kind: &GroupKind) -> bool {
    kind.kind.ends_with("MachineTemplate")
}

/// What becomes of an edit to a template's `spec.template.spec`. Fields are dotted paths below it.
#[derive(Clone, Copy)]
pub struct TemplateRules {
    pub guarded: Guarded,
    /// These guarded fields can still be set while they are unset.
    pub settable_once: &'static [&'static str],
    /// The provider fills these in, so writing one out or leaving it out may be no change.
    pub defaulted: &'static [&'static str],
    /// Only the later releases of the provider let these change.
    pub freed_later: &'static [&'static str],
    /// The provider passes these on to the machines that exist.
    pub in_place: &'static [&'static str],
}

/// The fields that cannot be changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guarded {
    All,
    Only(&'static [&'static str]),
    /// The CRD has `self == oldSelf` on them, so they can still be added and removed.
    WhileSet(&'static [&'static str]),
    /// The provider's webhook was not read. The contract only advises that it guard them all.
    Unknown,
}

const IMMUTABLE: TemplateRules = TemplateRules {
    guarded: Guarded::All,
    settable_once: &[],
    defaulted: &[],
    freed_later: &[],
    in_place: &[],
};
const MUTABLE: TemplateRules = TemplateRules { guarded: Guarded::Only(&[]), ..IMMUTABLE };

const fn immutable_with_defaults(defaulted: &'static [&'static str]) -> TemplateRules {
    TemplateRules { defaulted, ..IMMUTABLE }
}

/// Each row has a kind of template, and the rules that its `ValidateUpdate`, its `Default` and its
/// CRD amount to.
const TEMPLATES: [(&str, TemplateRules); 16] = [
    (
        "AWSMachineTemplate",
        TemplateRules {
            settable_once: &["instanceMetadataOptions"],
            defaulted: &["hostAffinity", "ignition", "instanceMetadataOptions"],
            ..IMMUTABLE
        },
    ),
    (
        "AzureMachineTemplate",
        immutable_with_defaults(&[
            "acceleratedNetworking",
            "dataDisks.cachingType",
            "dataDisks.lun",
            "identity",
            "networkInterfaces",
            "osDisk.cachingType",
            "osDisk.osType",
            "sshPublicKey",
            "subnetName",
        ]),
    ),
    ("CloudStackMachineTemplate", TemplateRules { guarded: Guarded::Only(CLOUD_STACK), ..MUTABLE }),
    ("DOMachineTemplate", IMMUTABLE),
    ("DevMachineTemplate", IMMUTABLE),
    ("DockerMachineTemplate", IMMUTABLE),
    ("GCPMachineTemplate", immutable_with_defaults(&["ipForwarding"])),
    ("HCloudMachineTemplate", immutable_with_defaults(&["publicNetwork"])),
    (
        "HetznerBareMetalMachineTemplate",
        immutable_with_defaults(&[
            "installImage.swraid",
            "installImage.swraidLevel",
            "sshSpec.portAfterInstallImage",
        ]),
    ),
    (
        "KubeadmControlPlaneTemplate",
        immutable_with_defaults(&["rollout.strategy", "rolloutStrategy"]),
    ),
    ("KubevirtMachineTemplate", IMMUTABLE),
    (
        "LinodeMachineTemplate",
        TemplateRules {
            guarded: Guarded::WhileSet(LINODE),
            in_place: &["firewallID", "tags"],
            ..MUTABLE
        },
    ),
    ("Metal3MachineTemplate", TemplateRules { in_place: &["automatedCleaningMode"], ..MUTABLE }),
    (
        "OpenStackMachineTemplate",
        TemplateRules {
            defaulted: &[
                "additionalBlockDevices.storage.volume.availabilityZone.from",
                "identityRef.type",
                "rootVolume.availabilityZone.from",
            ],
            freed_later: &["ports.allowedAddressPairs"],
            ..IMMUTABLE
        },
    ),
    ("TinkerbellMachineTemplate", IMMUTABLE),
    ("VSphereMachineTemplate", immutable_with_defaults(&["powerOffMode"])),
];

const CLOUD_STACK: &[&str] = &[
    "affinity",
    "affinityGroupIDs",
    "details",
    "diskOffering.id",
    "diskOffering.name",
    "offering",
    "sshKey",
    "template",
];

const LINODE: &[&str] = &[
    "authorizedKeys",
    "authorizedUsers",
    "backupID",
    "backupsEnabled",
    "diskEncryption",
    "firewallRef",
    "group",
    "image",
    "interfaces",
    "ipv6Options",
    "linodeInterfaces",
    "networkHelper",
    "placementGroupRef",
    "privateIP",
    "region",
    "rootPass",
    "type",
    "vpcID",
    "vpcRef",
];

pub fn template_rules(kind: &GroupKind) -> TemplateRules {
    match TEMPLATES.iter().find(|(known, _)| *known == kind.kind) {
        Some((_, rules)) => *rules,
        None if is_machine_template(kind) => TemplateRules { guarded: Guarded::Unknown, ..MUTABLE },
        None => MUTABLE,
    }
}
