//! Which controllers run on the management cluster, and how that is known.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::kinds::GroupKind;
use super::providers::{Provider, ProviderBehavior, ProviderReleases};
use super::release::Releases;

/// The core and the kubeadm control plane provider are installed apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Installation {
    pub core: Controller,
    pub control_plane: Controller,
    /// The other control plane providers whose rules are known, as far as they are installed or in
    /// use.
    #[serde(default, skip_serializing_if = "Providers::is_empty")]
    #[schemars(with = "Vec<InstalledProvider>")]
    pub providers: Providers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<InstalledProvider>", into = "Vec<InstalledProvider>")]
pub struct Providers([Option<InstalledProvider>; Provider::ALL.len()]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InstalledProvider {
    pub name: Provider,
    #[serde(flatten)]
    pub releases: ProviderReleases,
    pub source: ReleaseSource,
    /// The `InPlaceUpdates` feature gate, where the controller's Deployment could be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_place_updates: Option<bool>,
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
    /// Whether the source states the release. From the other sources it is only inferred.
    pub fn names_the_release(self) -> bool {
        match self {
            Self::Flag | Self::ControllerImage | Self::ProviderInventory | Self::Operator => true,
            Self::CrdAnnotation
            | Self::CrdVersions
            | Self::ApiDiscovery
            | Self::ObjectTraces
            | Self::Manifests => false,
        }
    }
}

impl Installation {
    /// The controller whose webhook sees the kind, if it is one of Cluster API's own.
    pub fn serving(self, kind: &GroupKind) -> Controller {
        if kind.is_core() { self.core } else { self.control_plane }
    }

    /// The same installation, on the `releases` that the user named.
    pub fn as_requested(mut self, releases: Releases) -> Self {
        for controller in [&mut self.core, &mut self.control_plane] {
            controller.releases = releases;
            controller.source = ReleaseSource::Flag;
        }
        self
    }
}

impl Providers {
    /// A provider that was not found may run any release whose source was read.
    pub fn get(&self, name: Provider) -> InstalledProvider {
        self.iter()
            .find(|installed| installed.name == name)
            .unwrap_or(InstalledProvider::unstated(name))
    }

    pub fn iter(&self) -> impl Iterator<Item = InstalledProvider> {
        self.0.into_iter().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }
}

impl From<Vec<InstalledProvider>> for Providers {
    fn from(installed: Vec<InstalledProvider>) -> Self {
        Self(
            Provider::ALL
                .map(|name| installed.iter().find(|provider| provider.name == name).copied()),
        )
    }
}

impl From<Providers> for Vec<InstalledProvider> {
    fn from(providers: Providers) -> Self {
        providers.iter().collect()
    }
}

impl InstalledProvider {
    pub fn unstated(name: Provider) -> Self {
        Self {
            name,
            releases: name.facts().known_releases,
            source: ReleaseSource::ObjectTraces,
            in_place_updates: None,
        }
    }

    /// Whether every release that the provider may run has the behavior.
    pub fn has(self, behavior: ProviderBehavior) -> bool {
        self.name.since(behavior).is_some_and(|since| since <= self.releases.min)
    }

    pub fn may_have(self, behavior: ProviderBehavior) -> bool {
        self.name.since(behavior).is_some_and(|since| since <= self.releases.max)
    }

    pub fn is_newer_than_known(self) -> bool {
        self.releases.max > self.name.facts().known_releases.max
    }
}
