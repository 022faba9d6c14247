//! The labels and annotations that Cluster API and its neighbours give a meaning.

pub(super) mod names;

use super::providers::Provider;

pub use names::*;

/// Selects the Deployments of the controllers whose release is looked for.
pub fn controllers_selector() -> String {
    let others = Provider::ALL.map(|provider| provider.facts().labels.join(","));
    format!("{PROVIDER} in (cluster-api,control-plane-kubeadm,{})", others.join(","))
}
