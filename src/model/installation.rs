//! Finds the running releases in the objects that state them.

use serde_json::Value;

use super::{provider_releases, traces};
use crate::schema::installation::{Controller, Installation, Providers, ReleaseSource};
use crate::schema::keys;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::release::{OLDEST, Releases, Trace};
use crate::store::{ReadOutcome, Store};
use crate::tree::json;

/// How one provider is named in each source.
pub(super) struct Provider {
    label: &'static str,
    image: &'static str,
    inventory: (&'static str, &'static str),
    operator: GroupKind,
    /// A kind whose CRD it installs.
    pub kind: GroupKind,
}

const CORE: Provider = Provider {
    label: "cluster-api",
    image: "cluster-api-controller",
    inventory: ("CoreProvider", "cluster-api"),
    operator: kinds::CORE_PROVIDER,
    kind: kinds::CLUSTER,
};

const CONTROL_PLANE: Provider = Provider {
    label: "control-plane-kubeadm",
    image: "kubeadm-control-plane-controller",
    inventory: ("ControlPlaneProvider", "kubeadm"),
    operator: kinds::CONTROL_PLANE_PROVIDER,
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

fn controller(store: &Store, provider: &Provider, requested: Option<Releases>) -> Controller {
    let known = requested
        .map(|releases| (releases, ReleaseSource::Flag))
        .or_else(|| stated(store, provider));
    let (releases, source) = known.unwrap_or_else(|| {
        let bounds = from_crd(store, provider).or_else(|| from_discovery(store, provider));
        let (outer, source) = bounds.unwrap_or((Releases::ANY, ReleaseSource::ObjectTraces));
        let narrowed = traces::narrow(store, &provider.kind, outer);
        (
            narrowed,
            if narrowed == outer || source == ReleaseSource::CrdAnnotation {
                source
            } else {
                ReleaseSource::ObjectTraces
            },
        )
    });
    let gates = managers(store, provider.label)
        .map(|manager| has_in_place_gate(&manager))
        .reduce(|a, b| a || b);
    Controller { releases, source, in_place_updates: gates }
}

fn stated(store: &Store, provider: &Provider) -> Option<(Releases, ReleaseSource)> {
    let images = || {
        managers(store, provider.label)
            .filter_map(|manager| image_tag(&manager, provider))
            .collect()
    };
    let inventory = || {
        let is_ours = |it: &Value| {
            it["type"] == provider.inventory.0 && it["providerName"] == provider.inventory.1
        };
        values(store, &kinds::PROVIDER).filter(is_ours).map(|it| it["version"].clone()).collect()
    };
    let operator = || {
        let is_ours = |it: &Value| {
            json::text(it, "metadata.name").is_some_and(|name| name.contains(provider.inventory.1))
        };
        let ours = values(store, &provider.operator)
            .filter(|it| provider.kind == kinds::CLUSTER || is_ours(it));
        ours.map(|it| it["status"]["installedVersion"].clone()).collect()
    };
    let sources: [(&dyn Fn() -> Vec<Value>, _); 3] = [
        (&images, ReleaseSource::ControllerImage),
        (&inventory, ReleaseSource::ProviderInventory),
        (&operator, ReleaseSource::Operator),
    ];
    // A record that the objects disprove was left behind by an upgrade.
    let has_v1beta2 =
        store.of_kind(&provider.kind).any(|object| object.api() == Some(Api::V1beta2));
    sources.into_iter().find_map(|(versions, source)| {
        let all =
            versions().into_iter().filter_map(|version| version.as_str()?.parse::<Releases>().ok());
        let span = all.reduce(|a, b| Releases { min: a.min.min(b.min), max: a.max.max(b.max) })?;
        (!has_v1beta2 || span.max.api() == Api::V1beta2).then_some((span, source))
    })
}

pub(super) fn values<'a>(
    store: &'a Store,
    kind: &GroupKind,
) -> impl Iterator<Item = Value> + use<'a> {
    store.of_kind(kind).filter_map(|object| object.value().ok())
}

/// The `manager` container of each Deployment with this provider label.
pub(super) fn managers<'a>(store: &'a Store, label: &'a str) -> impl Iterator<Item = Value> + 'a {
    let ours = values(store, &kinds::DEPLOYMENT)
        .filter(move |it| it["metadata"]["labels"][keys::PROVIDER] == label);
    ours.filter_map(|it| {
        json::items(&it, "spec.template.spec.containers")
            .iter()
            .find(|it| it["name"] == "manager")
            .cloned()
    })
}

/// A tag counts only on an image of upstream's name: vendors number their own builds differently.
fn image_tag(manager: &Value, provider: &Provider) -> Option<Value> {
    let image = manager["image"].as_str()?.split('@').next()?.rsplit('/').next()?;
    let (name, tag) = image.split_once(':')?;
    (name.starts_with(provider.image) && tag.starts_with("v1.")).then(|| tag.into())
}

pub(super) fn has_in_place_gate(manager: &Value) -> bool {
    let mut arguments = json::items(manager, "args").iter().filter_map(Value::as_str);
    arguments.any(|argument| argument.contains("InPlaceUpdates=true"))
}

fn from_crd(store: &Store, provider: &Provider) -> Option<(Releases, ReleaseSource)> {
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
fn from_discovery(store: &Store, provider: &Provider) -> Option<(Releases, ReleaseSource)> {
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
