//! The kinds that no report needs until a Cluster is in a certain state, and that are read then.
//!
//! A row here is all that it takes to have a kind read from a server, kept in a snapshot, named in
//! the export command and granted by the example role.

use super::group_kind::{CORE_GROUP, GroupKind, INFRASTRUCTURE_GROUP, known};

const IPAM_GROUP: &str = "ipam.cluster.x-k8s.io";

pub const EXTENSION_CONFIG: GroupKind = known("runtime.cluster.x-k8s.io", "ExtensionConfig");
pub const BARE_METAL_HOST: GroupKind = known("metal3.io", "BareMetalHost");
pub const TINKERBELL_HARDWARE: GroupKind = known("tinkerbell.org", "Hardware");
pub const HETZNER_HOST: GroupKind = known(INFRASTRUCTURE_GROUP, "HetznerBareMetalHost");
pub const METAL3_DATA_TEMPLATE: GroupKind = known(INFRASTRUCTURE_GROUP, "Metal3DataTemplate");
pub const FLOATING_IP_POOL: GroupKind = known(INFRASTRUCTURE_GROUP, "OpenStackFloatingIPPool");
pub const IP_POOL: GroupKind = known(IPAM_GROUP, "InClusterIPPool");
pub const GLOBAL_IP_POOL: GroupKind = known(IPAM_GROUP, "GlobalInClusterIPPool");
pub const IP_ADDRESS_CLAIM: GroupKind = known(IPAM_GROUP, "IPAddressClaim");
pub const MACHINE_DRAIN_RULE: GroupKind = known(CORE_GROUP, "MachineDrainRule");

/// Each row says when and where one kind is listed. A kind that is needed in two states has two
/// rows.
pub const FOLLOW_UPS: &[FollowUp] = &[
    FollowUp {
        kind: IP_ADDRESS_CLAIM,
        plural: "ipaddressclaims",
        when: ReadWhen::MachineIsStuck,
        within: ReadWithin::ClusterNamespace,
    },
    FollowUp {
        kind: BARE_METAL_HOST,
        plural: "baremetalhosts",
        when: ReadWhen::MachineIsStuck,
        within: ReadWithin::ClusterNamespace,
    },
    FollowUp {
        kind: EXTENSION_CONFIG,
        plural: "extensionconfigs",
        when: ReadWhen::ExtensionIsAwaited,
        within: ReadWithin::AllNamespaces,
    },
    FollowUp {
        kind: BARE_METAL_HOST,
        plural: "baremetalhosts",
        when: ReadWhen::WorkIsDue,
        within: ReadWithin::ClusterNamespace,
    },
    FollowUp {
        kind: TINKERBELL_HARDWARE,
        plural: "hardware",
        when: ReadWhen::WorkIsDue,
        within: ReadWithin::AllNamespaces,
    },
    FollowUp {
        kind: HETZNER_HOST,
        plural: "hetznerbaremetalhosts",
        when: ReadWhen::WorkIsDue,
        within: ReadWithin::ClusterNamespace,
    },
    FollowUp {
        kind: METAL3_DATA_TEMPLATE,
        plural: "metal3datatemplates",
        when: ReadWhen::WorkIsDue,
        within: ReadWithin::ClusterNamespace,
    },
    FollowUp {
        kind: IP_POOL,
        plural: "inclusterippools",
        when: ReadWhen::WorkIsDue,
        within: ReadWithin::ClusterNamespace,
    },
    FollowUp {
        kind: GLOBAL_IP_POOL,
        plural: "globalinclusterippools",
        when: ReadWhen::WorkIsDue,
        within: ReadWithin::AllNamespaces,
    },
    FollowUp {
        kind: FLOATING_IP_POOL,
        plural: "openstackfloatingippools",
        when: ReadWhen::WorkIsDue,
        within: ReadWithin::ClusterNamespace,
    },
    FollowUp {
        kind: MACHINE_DRAIN_RULE,
        plural: "machinedrainrules",
        when: ReadWhen::DrainIsChecked,
        within: ReadWithin::ClusterNamespace,
    },
];

pub struct FollowUp {
    pub kind: GroupKind,
    /// The plural that the kind's CRD has. Outside Cluster API's contract it cannot be derived.
    pub plural: &'static str,
    pub when: ReadWhen,
    pub within: ReadWithin,
}

/// The state of a Cluster that calls for a kind. The rules decide which states a Cluster is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadWhen {
    /// A Machine does not start, or its deletion does not finish.
    MachineIsStuck,
    /// A lifecycle hook or an update in place waits for a runtime extension.
    ExtensionIsAwaited,
    /// Machines are to be created, now or by a plan, and may need hosts or addresses.
    WorkIsDue,
    /// The user has named the workload cluster, so that drains are checked.
    DrainIsChecked,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadWithin {
    ClusterNamespace,
    /// The kind has no namespace, or a Cluster can use objects from any.
    AllNamespaces,
}

/// The name that kubectl knows the kind by, also where its plural is irregular.
pub fn resource_of_follow_up(kind: &GroupKind) -> String {
    match FOLLOW_UPS.iter().find(|follow_up| follow_up.kind == *kind) {
        Some(follow_up) => follow_up.resource(),
        None => kind.resource(),
    }
}

impl FollowUp {
    /// The name that kubectl knows the kind by.
    pub fn resource(&self) -> String {
        format!("{}.{}", self.plural, self.kind.group)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    /// The rest of the role's file comes from the table.
    const HEADING: &str = "# These are read only for a Cluster that needs them, such as one that \
                           is stuck.\n";

    fn rules() -> String {
        let mut plurals: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for follow_up in FOLLOW_UPS {
            plurals.entry(&follow_up.kind.group).or_default().insert(follow_up.plural);
        }
        let mut rules = String::new();
        for (group, plurals) in plurals {
            let plurals = Vec::from_iter(plurals).join(", ");
            rules += &format!("- apiGroups: [{group}]\n  resources: [{plurals}]\n");
            rules += "  verbs: [list]\n";
        }
        rules
    }

    #[test]
    fn the_example_role_grants_each_kind() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/clusterrole.yaml");
        let kept = std::fs::read_to_string(path).unwrap();
        let (by_hand, _) = kept.split_once(HEADING).unwrap();
        let role = format!("{by_hand}{HEADING}{}", rules());
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            return std::fs::write(path, role).unwrap();
        }
        assert!(kept == role, "{path} is stale: run the tests with UPDATE_GENERATED=1");
    }
}
