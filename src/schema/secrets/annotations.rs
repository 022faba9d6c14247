//! Annotations whose value is no free text.

use super::Sensitivity;
use super::words::NameWords;
use crate::schema::keys;
use crate::schema::providers::Provider;

/// How the annotations of Cluster API and of the appliers start. Rules read them.
const BOOKKEEPING: &[&str] = &[
    "cluster.x-k8s.io/",
    "controlplane.cluster.x-k8s.io/",
    "machine.cluster.x-k8s.io/",
    "machineset.cluster.x-k8s.io/",
    "machinedeployment.clusters.x-k8s.io/",
    "runtime.cluster.x-k8s.io/",
    "topology.cluster.x-k8s.io/",
    "topology.internal.cluster.x-k8s.io/",
    "in-place-updates.internal.cluster.x-k8s.io/",
    "argocd.argoproj.io/",
    "kustomize.toolkit.fluxcd.io/",
    "helm.toolkit.fluxcd.io/",
    "helm.sh/",
    "meta.helm.sh/",
];

const HOOKS: &[&str] = &[keys::PRE_DRAIN_HOOK, keys::PRE_TERMINATE_HOOK, keys::BEFORE_UPGRADE_HOOK];

pub enum Annotation {
    /// It holds a whole spec, as JSON.
    Copy(Original),
    Bookkeeping,
    /// Its value names who holds the hook.
    Hook,
    FreeForm,
}

/// What an annotation is a copy of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Original {
    /// The object that bears the annotation.
    Bearer,
    Config(Sensitivity),
}

impl Annotation {
    pub fn of(name: &str) -> Self {
        let starts_with_one_of = |starts: &[&str]| starts.iter().any(|it| name.starts_with(it));
        if name == keys::CLUSTER_CONFIGURATION {
            Self::Copy(Original::Config(Sensitivity::Kubeadm))
        } else if Provider::ALL.iter().any(|it| it.facts().config_copy == Some(name)) {
            Self::Copy(Original::Config(Sensitivity::Foreign))
        } else if keys::WHOLE_COPIES.contains(&name) {
            Self::Copy(Original::Bearer)
        } else if starts_with_one_of(HOOKS) {
            Self::Hook
        } else if starts_with_one_of(BOOKKEEPING) && !NameWords::of(name).has_credential_word() {
            Self::Bookkeeping
        } else {
            Self::FreeForm
        }
    }
}
