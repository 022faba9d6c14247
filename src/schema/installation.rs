//! Which controllers run on the management cluster, and how that is known.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::release::Releases;

/// The core and the kubeadm control plane provider are installed apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    pub core: Controller,
    pub control_plane: Controller,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Controller {
    #[serde(flatten)]
    pub releases: Releases,
    pub source: ReleaseSource,
    /// The `InPlaceUpdates` feature gate, where the controller's Deployment could be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_place_updates: Option<bool>,
}

/// Most reliable first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ReleaseSource {
    Flag,
    ControllerImage,
    ProviderInventory,
    Operator,
    CrdAnnotation,
    CrdVersions,
    ApiDiscovery,
    ObjectTraces,
    /// With `plan --base`: what the manifests' API versions allow.
    Manifests,
}

impl ReleaseSource {
    /// Otherwise the release is inferred from it.
    pub fn names_the_release(self) -> bool {
        match self {
            Self::Flag | Self::ControllerImage | Self::ProviderInventory | Self::Operator => true,
            Self::CrdAnnotation | Self::CrdVersions | Self::ApiDiscovery | Self::ObjectTraces | Self::Manifests => {
                false
            }
        }
    }
}

impl Installation {
    /// The same installation on `releases`, because the user said so.
    pub fn as_requested(self, releases: Releases) -> Self {
        let requested = |controller| Controller { releases, source: ReleaseSource::Flag, ..controller };
        Self { core: requested(self.core), control_plane: requested(self.control_plane) }
    }
}
