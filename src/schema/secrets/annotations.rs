//! Annotations whose value is no free text.

use super::Sensitivity;
use super::names::Meaning;
use crate::schema::keys;
use crate::schema::providers::{k0s, k3s, rke2};

/// Annotations in which RKE2, k3s and k0s keep the config that a Machine was made with.
const PROVIDER_COPIES: &[&str] =
    &[rke2::SERVER_CONFIG_COPY, k3s::SERVER_CONFIG_COPY, k0s::CONFIG_COPY];

/// How the annotations start that rules read.
const BOOKKEEPING: &[&str] = &[
    "cluster.x-k8s.io/",
    "topology.cluster.x-k8s.io/",
    "topology.internal.cluster.x-k8s.io/",
    "in-place-updates.internal.cluster.x-k8s.io/",
    "machinedeployment.clusters.x-k8s.io/",
    "meta.helm.sh/",
    keys::ARGO_TRACKING_ID,
    keys::PENDING_HOOKS,
    keys::REMEDIATION_FOR,
    keys::REMEDIATION_IN_PROGRESS,
    keys::SKIP_PREFLIGHT,
];

/// What an annotation is a copy of, as JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Original {
    /// The object that bears the annotation.
    Bearer,
    Config(Sensitivity),
}

pub fn original(annotation: &str) -> Option<Original> {
    if annotation == keys::CLUSTER_CONFIGURATION {
        return Some(Original::Config(Sensitivity::Kubeadm));
    }
    if PROVIDER_COPIES.contains(&annotation) {
        return Some(Original::Config(Sensitivity::Foreign));
    }
    keys::WHOLE_COPIES.contains(&annotation).then_some(Original::Bearer)
}

pub fn is_bookkeeping(annotation: &str) -> bool {
    BOOKKEEPING.iter().any(|start| annotation.starts_with(start))
        && Meaning::of(annotation) != Meaning::Credential
}
