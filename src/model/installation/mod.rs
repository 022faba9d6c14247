//! Finds which releases of Cluster API and its providers a management cluster runs. Objects that
//! state a release count first, and otherwise it is inferred.

mod other_providers;
mod records;
mod traces;

use self::records::{ProviderNames, ProviderRole};
use crate::schema::installation::{Controller, Installation, Providers, ReleaseSource};
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::release::{OLDEST, Releases, Trace};
use crate::store::{ReadOutcome, Store};
use crate::tree::json;

/// One of the two providers that are released with Cluster API itself.
struct UpstreamProvider {
    names: ProviderNames,
    /// A kind whose CRD the provider installs.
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

/// `requested` are the releases that the user named, which outrank all others.
pub fn detect(store: &Store, requested: Option<Releases>) -> Installation {
    // A snapshot has recorded what it found.
    let mut installation = match store.installation {
        Some(recorded) => recorded,
        None => detect_upstream(store, requested),
    };
    // An early snapshot recorded no other providers.
    if installation.providers.is_empty() {
        installation.providers = other_providers::detect(store);
    }
    match requested {
        Some(releases) => installation.as_requested(releases),
        None => installation,
    }
}

fn detect_upstream(store: &Store, requested: Option<Releases>) -> Installation {
    let core = controller(store, &CORE, requested);
    let has_kcp = is_in_use(store, &CONTROL_PLANE) || stated(store, &CONTROL_PLANE).is_some();
    // Without the kubeadm provider no rule asks for its release.
    let control_plane = if has_kcp { controller(store, &CONTROL_PLANE, requested) } else { core };
    Installation { core, control_plane, providers: Providers::default() }
}

/// Whether the store names the patch release of every provider that it has objects of.
pub fn is_stated(store: &Store) -> bool {
    for provider in [CORE, CONTROL_PLANE] {
        if is_in_use(store, &provider) && stated(store, &provider).is_none() {
            return false;
        }
    }
    other_providers::are_stated(store)
}

fn is_in_use(store: &Store, provider: &UpstreamProvider) -> bool {
    store.of_kind(&provider.kind).next().is_some()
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

/// The releases that the most reliable record states.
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

/// The provider's CRD or the API that it serves bounds the releases, and the traces on its objects
/// narrow them.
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
    let annotations = &crd["metadata"]["annotations"];
    if let Some(controller_gen) = annotations["controller-gen.kubebuilder.io/version"].as_str()
        && let Some(series) = Releases::built_with(controller_gen)
    {
        return Some((series, ReleaseSource::CrdAnnotation));
    }
    let versions = json::items(&crd, "spec.versions");
    let storage_version = versions.iter().find(|version| version["storage"] == true)?;
    let mut releases = Releases::storing(Api::of(storage_version["name"].as_str()?)?);
    if versions.iter().any(|version| version["name"] == "v1alpha4")
        && let (_, Some(last_series)) = Trace::V1alpha4.left_by()
    {
        releases.max = releases.max.min(Releases::series(last_series).max);
    }
    Some((releases, ReleaseSource::CrdVersions))
}

/// A server is asked for v1beta2 first, so the version of what it listed says what it serves.
fn from_discovery(store: &Store, provider: &UpstreamProvider) -> Option<(Releases, ReleaseSource)> {
    let mut reads = store.coverage.iter();
    if !reads.any(|read| read.kind == provider.kind && read.outcome == ReadOutcome::Listed) {
        return None;
    }
    let api = store.of_kind(&provider.kind).next()?.api()?;
    Some((Releases::storing(api), ReleaseSource::ApiDiscovery))
}

/// Whether the rules of these releases are unknown, so that those of the nearest release are used.
pub fn is_outside_known(releases: Releases) -> bool {
    releases.min < OLDEST
        || releases.max > Releases::series(releases.max.minor).max
        || releases.max.is_of_a_later_series()
}
