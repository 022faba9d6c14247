//! Sorts annotations by what their value is.

use super::sensitivity::Sensitivity;
use super::words::NameWords;
use crate::schema::keys;
use crate::schema::providers::Provider;

/// The prefixes of the annotations that Cluster API and the appliers write. Rules read their
/// values, so a snapshot has to keep them readable.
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

pub enum AnnotationContent {
    /// The value is a whole spec, as JSON.
    Copy(CopyOf),
    /// The value is a controller's or an applier's own record, and holds no user's text.
    Bookkeeping,
    /// The value names who holds the hook.
    HookOwner,
    FreeForm,
}

/// What an annotation is a copy of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyOf {
    AnnotatedObject,
    /// The config of a control plane, which is recorded on its Machines.
    Config(Sensitivity),
}

impl AnnotationContent {
    pub fn of(name: &str) -> Self {
        if name == keys::CLUSTER_CONFIGURATION {
            Self::Copy(CopyOf::Config(Sensitivity::Kubeadm))
        } else if Provider::ALL.iter().any(|provider| provider.facts().config_copy == Some(name)) {
            Self::Copy(CopyOf::Config(Sensitivity::OtherProvider))
        } else if keys::WHOLE_COPIES.contains(&name) {
            Self::Copy(CopyOf::AnnotatedObject)
        } else if has_prefix(name, HOOKS) {
            Self::HookOwner
        } else if has_prefix(name, BOOKKEEPING) && !NameWords::of(name).has_credential_word() {
            Self::Bookkeeping
        } else {
            Self::FreeForm
        }
    }
}

fn has_prefix(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}
