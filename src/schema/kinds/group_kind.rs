//! A kind with its API group, the kinds that are known by name, and what follows from a kind's
//! name.

use std::borrow::Cow;
use std::fmt;

use kube::core::{ApiResource, GroupVersionKind};
use serde::{Deserialize, Serialize};

use super::api_version::group_of;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GroupKind {
    pub group: Cow<'static, str>,
    pub kind: Cow<'static, str>,
}

pub(super) const CORE_GROUP: &str = "cluster.x-k8s.io";
pub const BOOTSTRAP_GROUP: &str = "bootstrap.cluster.x-k8s.io";
pub(in crate::schema) const CONTROL_PLANE_GROUP: &str = "controlplane.cluster.x-k8s.io";
pub(super) const INFRASTRUCTURE_GROUP: &str = "infrastructure.cluster.x-k8s.io";
const OPERATOR_GROUP: &str = "operator.cluster.x-k8s.io";

pub const CLUSTER: GroupKind = known(CORE_GROUP, "Cluster");
pub const CLUSTER_CLASS: GroupKind = known(CORE_GROUP, "ClusterClass");
pub const MACHINE: GroupKind = known(CORE_GROUP, "Machine");
pub const MACHINE_SET: GroupKind = known(CORE_GROUP, "MachineSet");
pub const MACHINE_DEPLOYMENT: GroupKind = known(CORE_GROUP, "MachineDeployment");
pub const MACHINE_POOL: GroupKind = known(CORE_GROUP, "MachinePool");
pub const MACHINE_HEALTH_CHECK: GroupKind = known(CORE_GROUP, "MachineHealthCheck");
pub const KCP: GroupKind = known(CONTROL_PLANE_GROUP, "KubeadmControlPlane");
pub const KCP_TEMPLATE: GroupKind = known(CONTROL_PLANE_GROUP, "KubeadmControlPlaneTemplate");
pub const KUBEADM_CONFIG: GroupKind = known(BOOTSTRAP_GROUP, "KubeadmConfig");
pub const KUBEADM_CONFIG_TEMPLATE: GroupKind = known(BOOTSTRAP_GROUP, "KubeadmConfigTemplate");
pub const PROVIDER: GroupKind = known("clusterctl.cluster.x-k8s.io", "Provider");
pub const CORE_PROVIDER: GroupKind = known(OPERATOR_GROUP, "CoreProvider");
pub const CONTROL_PLANE_PROVIDER: GroupKind = known(OPERATOR_GROUP, "ControlPlaneProvider");
pub const TURTLES_PROVIDER: GroupKind = known("turtles-capi.cattle.io", "CAPIProvider");
pub const DEPLOYMENT: GroupKind = known("apps", "Deployment");
pub const CRD: GroupKind = known("apiextensions.k8s.io", "CustomResourceDefinition");

// These five are read only from a workload cluster.
pub const NODE: GroupKind = known("", "Node");
pub const NAMESPACE: GroupKind = known("", "Namespace");
pub const POD: GroupKind = known("", "Pod");
pub const DAEMON_SET: GroupKind = known("apps", "DaemonSet");
pub const DISRUPTION_BUDGET: GroupKind = known("policy", "PodDisruptionBudget");

/// Kinds that point at their Cluster, so that no reference leads to them.
pub const MEMBERS: [GroupKind; 5] =
    [MACHINE, MACHINE_SET, MACHINE_DEPLOYMENT, MACHINE_POOL, MACHINE_HEALTH_CHECK];

/// Kinds that are read only to learn the running release.
pub const RELEASE_SOURCES: [GroupKind; 6] =
    [DEPLOYMENT, PROVIDER, CORE_PROVIDER, CONTROL_PLANE_PROVIDER, TURTLES_PROVIDER, CRD];

pub(in crate::schema) const fn known(group: &'static str, kind: &'static str) -> GroupKind {
    GroupKind { group: Cow::Borrowed(group), kind: Cow::Borrowed(kind) }
}

impl GroupKind {
    pub fn new(group: &str, kind: &str) -> Self {
        Self { group: group.to_owned().into(), kind: kind.to_owned().into() }
    }

    pub fn of(api_version: &str, kind: &str) -> Self {
        Self::new(group_of(api_version), kind)
    }

    /// Reads `Kind.group`, the spelling of the `cloned-from-groupkind` annotation.
    pub fn from_dotted(text: &str) -> Self {
        let (kind, group) = text.split_once('.').unwrap_or((text, ""));
        Self::new(group, kind)
    }

    /// The known kind of the same group that this one is a misspelling of.
    pub fn misspelling_of(&self) -> Option<Self> {
        let others = [
            CLUSTER,
            CLUSTER_CLASS,
            KCP,
            KCP_TEMPLATE,
            KUBEADM_CONFIG,
            KUBEADM_CONFIG_TEMPLATE,
            PROVIDER,
        ];
        if MEMBERS.contains(self) || others.contains(self) {
            return None;
        }
        for known in MEMBERS.into_iter().chain(others) {
            if known.group != self.group {
                continue;
            }
            let typos =
                strsim::damerau_levenshtein(&known.kind.to_lowercase(), &self.kind.to_lowercase());
            if typos <= 2 {
                return Some(known);
            }
        }
        None
    }

    pub fn is_cluster_api(&self) -> bool {
        self.is_core() || self.group.ends_with(".cluster.x-k8s.io")
    }

    pub fn is_core(&self) -> bool {
        self.group == CORE_GROUP
    }

    pub fn is_kubeadm(&self) -> bool {
        self.kubeadm_config_at().is_some()
    }

    /// Whether the Cluster API project itself defines the kind, so that its fields are known here.
    pub fn is_upstream(&self) -> bool {
        self.is_core() || self.is_kubeadm()
    }

    pub fn is_control_plane(&self) -> bool {
        self.group == CONTROL_PLANE_GROUP && !self.is_template()
    }

    pub fn is_bootstrap(&self) -> bool {
        self.group == BOOTSTRAP_GROUP
    }

    /// Whether objects of the kind own Machines that run etcd and no kubelet.
    pub fn is_external_etcd(&self) -> bool {
        self.kind == "EtcdadmCluster"
    }

    pub fn is_template(&self) -> bool {
        self.kind.ends_with("Template")
    }

    /// Whether an object of the kind may be part of what a provider makes for one Machine. Secrets,
    /// ConfigMaps and the kinds that hold credentials never are.
    pub fn may_be_below_machine(&self) -> bool {
        let is_built_in = !self.group.contains('.') || self.group.ends_with(".k8s.io");
        let is_shared = ["Template", "Cluster", "ControlPlane", "Identity"]
            .iter()
            .any(|end| self.kind.ends_with(end));
        let is_secret = ["Secret", "Credential"].iter().any(|word| self.kind.contains(word));
        !is_built_in
            && !is_shared
            && !is_secret
            && !self.is_upstream()
            && !RELEASE_SOURCES.contains(self)
    }

    /// Whether applying an object of the kind can affect Machines. Add-ons, addresses and
    /// identities cannot.
    pub fn is_plannable(&self) -> bool {
        let is_provider =
            [BOOTSTRAP_GROUP, CONTROL_PLANE_GROUP, INFRASTRUCTURE_GROUP].contains(&&*self.group);
        let is_cloned =
            ["MachineTemplate", "ConfigTemplate"].iter().any(|ending| self.kind.ends_with(ending));
        (self.is_core() && self.kind != "MachineDrainRule")
            || (is_provider && !self.kind.ends_with("Identity"))
            || is_cloned
    }

    /// Where the kind's `spec` keeps a kubeadm config.
    pub fn kubeadm_config_at(&self) -> Option<&'static str> {
        let places = [
            (KUBEADM_CONFIG, ""),
            (KCP, "kubeadmConfigSpec"),
            (KUBEADM_CONFIG_TEMPLATE, "template.spec"),
            (KCP_TEMPLATE, "template.spec.kubeadmConfigSpec"),
        ];
        let (_, place) = places.into_iter().find(|(kind, _)| kind == self)?;
        Some(place)
    }

    /// The plural that Cluster API's contract demands of a kind.
    pub fn plural(&self) -> String {
        // kube reads the letter before a final y, and overflows where there is none.
        if self.kind.eq_ignore_ascii_case("y") {
            return "ys".to_owned();
        }
        ApiResource::from_gvk(&GroupVersionKind::gvk(&self.group, "", &self.kind)).plural
    }

    /// The name that kubectl, RBAC and the CRD know the kind by.
    pub fn resource(&self) -> String {
        format!("{}.{}", self.plural(), self.group)
    }
}

impl fmt::Display for GroupKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.kind, self.group)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_kind_has_a_plural() {
        for (kind, plural) in [
            ("Machine", "machines"),
            ("ClusterClass", "clusterclasses"),
            ("AWSClusterRoleIdentity", "awsclusterroleidentities"),
            ("Gateway", "gateways"),
            ("Y", "ys"),
            ("Éy", "Éies"),
            ("機械y", "機械ys"),
            ("", "s"),
        ] {
            assert_eq!(GroupKind::new(CORE_GROUP, kind).plural(), plural);
        }
    }
}
