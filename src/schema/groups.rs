//! API groups: those whose objects cannot reach a Machine, and slips in Cluster API's own.

use super::kinds::{self, GroupKind};
use super::providers::Provider;

/// The groups that kube-apiserver serves itself.
const KUBERNETES: [&str; 21] = [
    "",
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "apps",
    "authentication.k8s.io",
    "authorization.k8s.io",
    "autoscaling",
    "batch",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "events.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "networking.k8s.io",
    "node.k8s.io",
    "policy",
    "rbac.authorization.k8s.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
];

/// Groups whose controllers write no object of Cluster API, and none that one is made from.
const HARMLESS: [&str; 14] = [
    "addons.cluster.x-k8s.io",
    "autoscaling.k8s.io",
    "cert-manager.io",
    "cilium.io",
    "gateway.networking.k8s.io",
    "grafana.integreatly.org",
    "metallb.io",
    "monitoring.coreos.com",
    "networking.istio.io",
    "notification.toolkit.fluxcd.io",
    "projectcalico.org",
    "security.istio.io",
    "snapshot.storage.k8s.io",
    "traefik.io",
];

const CLUSTER_API: [&str; 4] = [
    "cluster.x-k8s.io",
    "bootstrap.cluster.x-k8s.io",
    "controlplane.cluster.x-k8s.io",
    "infrastructure.cluster.x-k8s.io",
];

/// Kinds that exist in just one of Cluster API's groups.
const KINDS_OF_ONE_GROUP: [GroupKind; 11] = [
    kinds::CLUSTER,
    kinds::CLUSTER_CLASS,
    kinds::MACHINE,
    kinds::MACHINE_SET,
    kinds::MACHINE_DEPLOYMENT,
    kinds::MACHINE_POOL,
    kinds::MACHINE_HEALTH_CHECK,
    kinds::KCP,
    kinds::KCP_TEMPLATE,
    kinds::KUBEADM_CONFIG,
    kinds::KUBEADM_CONFIG_TEMPLATE,
];

/// Kubermatic's machine-controller still serves Machines under Cluster API's first name.
const MACHINE_CONTROLLER: &str = "cluster.k8s.io/v1alpha1";
/// Enough for a missing `x-`.
const MOST_TYPOS: usize = 2;

/// Whether a change to an object of the kind is known to leave every Machine alone.
pub fn is_harmless(kind: &GroupKind) -> bool {
    KUBERNETES.contains(&&*kind.group) || HARMLESS.contains(&&*kind.group)
}

/// The kind in the group of Cluster API that `api_version` is a slip for. None for another
/// project's kind of the same name.
pub fn meant(kind: &GroupKind, api_version: &str) -> Option<GroupKind> {
    if api_version == MACHINE_CONTROLLER {
        return None;
    }
    let group = kind.group.to_lowercase();
    let is_near = |own: &&str| strsim::damerau_levenshtein(own, &group) <= MOST_TYPOS;
    let near_group = || CLUSTER_API.into_iter().find(is_near);
    let of_providers = Provider::ALL.map(|provider| &provider.facts().control_plane);
    if let Some(known) =
        KINDS_OF_ONE_GROUP.iter().chain(of_providers).find(|known| known.kind == kind.kind)
    {
        let is_slip =
            known != kind && (kind.is_cluster_api() || is_harmless(kind) || near_group().is_some());
        return is_slip.then(|| known.clone());
    }
    if CLUSTER_API.contains(&&*kind.group) {
        return None;
    }
    // An apiVersion without its version reads as a version of Kubernetes' core group.
    let unversioned = CLUSTER_API.into_iter().find(|own| *own == api_version);
    Some(GroupKind::new(unversioned.or_else(near_group)?, &kind.kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_told_from_another_projects_group() {
        let (core, infrastructure) = (Some(CLUSTER_API[0]), Some(CLUSTER_API[3]));
        for (api_version, kind, expected) in [
            ("cluster.x-k8s.io/v1beta2", "Cluster", None),
            ("cluster.k8s.io/v1beta2", "MachineDeployment", core),
            ("clusters.x-k8s.io/v1beta2", "Cluster", core),
            ("Cluster.x-k8s.io/v1beta2", "Cluster", core),
            ("infrastructure.cluster.x-k8s.io/v1beta2", "MachinePool", core),
            ("v1beta2", "Cluster", core),
            ("apps/v1", "MachineDeployment", core),
            ("infrastructure.cluster.k8s.io/v1beta2", "AWSCluster", infrastructure),
            ("infrastructure.cluster.x-k8s.io", "AWSCluster", infrastructure),
            ("infrastructure.cluster.x-k8s.io/v1beta2", "AWSCluster", None),
            ("ipam.cluster.x-k8s.io/v1alpha2", "InClusterIPPool", None),
            ("cluster.k8s.io/v1alpha1", "MachineDeployment", None),
            ("postgresql.cnpg.io/v1", "Cluster", None),
            ("machine.openshift.io/v1beta1", "MachineSet", None),
        ] {
            let found = meant(&GroupKind::of(api_version, kind), api_version);
            assert_eq!(found.as_ref().map(|it| &*it.group), expected, "{api_version} {kind}");
        }
    }
}
