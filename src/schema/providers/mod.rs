//! The providers whose kinds are known here. Each has a file with its facts, and the control plane
//! providers that compare Machines as kubeadm's does have a row below.

mod facts;
pub mod hypershift;
pub mod k0s;
pub mod k3s;
pub mod pools;
pub mod rancher;
mod release;
pub mod rke2;
mod shape;
pub mod talos;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::kinds::GroupKind;
use super::services::Service;

pub use facts::{ETCD_REMOVAL, Facts, fill_defaults, tells_empty_from_absent};
pub use release::{ProviderBehavior, ProviderRelease, ProviderReleases};
pub use shape::{Reading, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Rke2,
    Talos,
    K3s,
    K0s,
}

impl Provider {
    pub const ALL: [Self; 4] = [Self::Rke2, Self::Talos, Self::K3s, Self::K0s];

    pub fn facts(self) -> &'static Facts {
        match self {
            Self::Rke2 => &rke2::FACTS,
            Self::Talos => &talos::FACTS,
            Self::K3s => &k3s::FACTS,
            Self::K0s => &k0s::FACTS,
        }
    }
}

/// The rows that the providers of this folder add to `schema/services.rs`.
pub fn services<'a>() -> impl Iterator<Item = &'a Service> {
    let rows = Provider::ALL.map(|provider| &provider.facts().service);
    rows.into_iter().chain([&rancher::SERVICE])
}

/// The fields in which a provider's status keeps a copy of its spec.
pub const SPEC_COPIES: [&str; 1] = [rancher::APPLIED_SPEC];

/// Fields of a status that rules read, and whose names alone would have them masked.
pub const PUBLIC_STATUS_FIELDS: [&str; 1] = [rancher::KEY_ROTATION_PHASE];

/// Whether a distribution generates Clusters from objects of the kind.
pub fn generates_clusters(kind: &GroupKind) -> bool {
    services().filter_map(|service| service.node_management).any(|nodes| nodes.source == *kind)
}
