//! API groups: those whose objects cannot affect a Machine, and misspellings of Cluster API's own.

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
static KINDS_OF_ONE_GROUP: [GroupKind; 11] = [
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
/// This is enough for a missing `x-`.
const MAX_TYPOS: usize = 2;

/// Whether a change to an object of the kind is known to leave every Machine alone.
pub fn is_harmless(kind: &GroupKind) -> bool {
    KUBERNETES.contains(&&*kind.group) || HARMLESS.contains(&&*kind.group)
}

/// The kind in the group of Cluster API that `api_version` is a misspelling of. Returns `None` for
/// another project's kind of the same name.
pub fn intended_kind(kind: &GroupKind, api_version: &str) -> Option<GroupKind> {
    if api_version == MACHINE_CONTROLLER {
        return None;
    }
    let of_providers = Provider::ALL.map(|provider| &provider.facts().control_plane);
    let mut known_kinds = KINDS_OF_ONE_GROUP.iter().chain(of_providers);
    if let Some(known) = known_kinds.find(|known| known.kind == kind.kind) {
        if known != kind
            && (kind.is_cluster_api() || is_harmless(kind) || similar_group(&kind.group).is_some())
        {
            return Some(known.clone());
        }
        return None;
    }
    if CLUSTER_API.contains(&&*kind.group) {
        return None;
    }
    // An apiVersion without its version reads as a version of Kubernetes' core group.
    if CLUSTER_API.contains(&api_version) {
        return Some(GroupKind::new(api_version, &kind.kind));
    }
    Some(GroupKind::new(similar_group(&kind.group)?, &kind.kind))
}

/// The group of Cluster API that is within a few typos of `group`.
fn similar_group(group: &str) -> Option<&'static str> {
    let group = group.to_lowercase();
    CLUSTER_API.into_iter().find(|known| strsim::damerau_levenshtein(known, &group) <= MAX_TYPOS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelling_is_told_from_another_projects_group() {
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
            let found = intended_kind(&GroupKind::of(api_version, kind), api_version);
            assert_eq!(found.as_ref().map(|kind| &*kind.group), expected, "{api_version} {kind}");
        }
    }
}
