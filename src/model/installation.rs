//! Finds the running releases in the objects that state them.

use super::release_records::{ProviderNames, ProviderRole};
use super::{provider_releases, traces};
use crate::schema::installation::{Controller, Installation, Providers, ReleaseSource};
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::release::{OLDEST, Releases, Trace};
use crate::store::{ReadOutcome, Store};
use crate::tree::json;

/// One of the two providers that are released with Cluster API itself.
struct UpstreamProvider {
    names: ProviderNames,
    /// A kind whose CRD it installs.
    kind: GroupKind,
}

const CORE: UpstreamProvider = UpstreamProvider {
    names: ProviderNames {
        role: ProviderRole::Core,
        name: "cluster-api",
        labels: &["cluster-api"],
        image: "cluster-api-controller",
    },
    kind: kinds::CLUSTER,
};

const CONTROL_PLANE: UpstreamProvider = UpstreamProvider {
    names: ProviderNames {
        role: ProviderRole::ControlPlane,
        name: "kubeadm",
        labels: &["control-plane-kubeadm"],
        image: "kubeadm-control-plane-controller",
    },
    kind: kinds::KCP,
};

/// `requested` are the releases that the user named.
pub fn detect(store: &Store, requested: Option<Releases>) -> Installation {
    let found = store.installation.unwrap_or_else(|| {
        let core = controller(store, &CORE, requested);
        // Without the kubeadm provider no rule asks for its release.
        let is_absent =
            store.of_kind(&kinds::KCP).next().is_none() && stated(store, &CONTROL_PLANE).is_none();
        Installation {
            core,
            control_plane: if is_absent {
                core
            } else {
                controller(store, &CONTROL_PLANE, requested)
            },
            providers: Providers::default(),
        }
    });
    // An early snapshot recorded none.
    let providers =
        if found.providers.is_empty() { provider_releases::detect(store) } else { found.providers };
    let found = Installation { providers, ..found };
    requested.map_or(found, |releases| found.as_requested(releases))
}

/// Whether the store names the patch release of every provider that it has objects of.
pub fn is_stated(store: &Store) -> bool {
    [CORE, CONTROL_PLANE]
        .iter()
        .all(|it| store.of_kind(&it.kind).next().is_none() || stated(store, it).is_some())
        && provider_releases::are_stated(store)
}

fn controller(
    store: &Store,
    provider: &UpstreamProvider,
    requested: Option<Releases>,
) -> Controller {
    let (releases, source) = match requested {
        Some(releases) => (releases, ReleaseSource::Flag),
        None => stated(store, provider).unwrap_or_else(|| inferred(store, provider)),
    };
    Controller { releases, source, in_place_updates: provider.names.has_in_place_gate(store) }
}

fn stated(store: &Store, provider: &UpstreamProvider) -> Option<(Releases, ReleaseSource)> {
    let has_v1beta2 =
        store.of_kind(&provider.kind).any(|object| object.api() == Some(Api::V1beta2));
    for (source, versions) in provider.names.stated_versions(store) {
        let all = versions.iter().filter_map(|version| version.parse::<Releases>().ok());
        let span = all.reduce(|a, b| Releases { min: a.min.min(b.min), max: a.max.max(b.max) });
        // A record that the objects disprove was left behind by an upgrade.
        if let Some(span) = span
            && (!has_v1beta2 || span.max.api() == Api::V1beta2)
        {
            return Some((span, source));
        }
    }
    None
}

fn inferred(store: &Store, provider: &UpstreamProvider) -> (Releases, ReleaseSource) {
    let bounds = from_crd(store, provider).or_else(|| from_discovery(store, provider));
    let (outer, source) = bounds.unwrap_or((Releases::ANY, ReleaseSource::ObjectTraces));
    let narrowed = traces::narrow(store, &provider.kind, outer);
    if narrowed == outer || source == ReleaseSource::CrdAnnotation {
        return (narrowed, source);
    }
    (narrowed, ReleaseSource::ObjectTraces)
}

fn from_crd(store: &Store, provider: &UpstreamProvider) -> Option<(Releases, ReleaseSource)> {
    let crd = store.get(&kinds::CRD, "", &provider.kind.resource())?.value().ok()?;
    let generator =
        crd["metadata"]["annotations"]["controller-gen.kubebuilder.io/version"].as_str();
    if let Some(series) = generator.and_then(Releases::built_with) {
        return Some((series, ReleaseSource::CrdAnnotation));
    }
    let versions = json::items(&crd, "spec.versions");
    let stored = versions.iter().find(|version| version["storage"] == true)?["name"]
        .as_str()
        .and_then(Api::of)?;
    let mut releases = Releases::storing(stored);
    if versions.iter().any(|version| version["name"] == "v1alpha4")
        && let (_, Some(last_series)) = Trace::V1alpha4.left_by()
    {
        releases.max = releases.max.min(Releases::series(last_series).max);
    }
    Some((releases, ReleaseSource::CrdVersions))
}

/// A server is asked for v1beta2 first, so the version of what it listed says what it serves.
fn from_discovery(store: &Store, provider: &UpstreamProvider) -> Option<(Releases, ReleaseSource)> {
    store
        .coverage
        .iter()
        .find(|read| read.kind == provider.kind && read.outcome == ReadOutcome::Listed)?;
    let api = store.of_kind(&provider.kind).next()?.api()?;
    Some((Releases::storing(api), ReleaseSource::ApiDiscovery))
}

/// Whether rules for these releases are missing, so that the nearest ones stand in.
pub fn is_outside_known(releases: Releases) -> bool {
    releases.min < OLDEST
        || releases.max > Releases::series(releases.max.minor).max
        || releases.max.is_of_a_later_series()
}
