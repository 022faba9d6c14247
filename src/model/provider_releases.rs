//! Finds the releases of the other control plane providers.

use serde_json::Value;

use super::fleet::Fleet;
use super::installation::{has_in_place_gate, managers, values};
use crate::schema::installation::{InstalledProvider, Providers, ReleaseSource};
use crate::schema::kinds::Api;
use crate::schema::providers::{Provider, ProviderBehavior, ProviderRelease, ProviderReleases};
use crate::schema::{conditions, kinds};
use crate::store::{Scope, Store};
use crate::tree::json;

pub fn detect(store: &Store) -> Providers {
    let installed = |provider| {
        stated(store, provider)
            .or_else(|| is_in_use(store, provider).then(|| traced(store, provider)))
    };
    Vec::from_iter(Provider::ALL.into_iter().filter_map(installed)).into()
}

pub fn are_stated(store: &Store) -> bool {
    Provider::ALL
        .into_iter()
        .all(|provider| !is_in_use(store, provider) || stated(store, provider).is_some())
}

fn is_in_use(store: &Store, provider: Provider) -> bool {
    store.of_kind(&provider.facts().control_plane).next().is_some()
}

fn stated(store: &Store, provider: Provider) -> Option<InstalledProvider> {
    let facts = provider.facts();
    let is_named = |object: &Value, field| {
        json::text(object, field).is_some_and(|name| name.contains(facts.name))
    };
    let containers: Vec<Value> =
        facts.labels.iter().flat_map(|label| managers(store, label)).collect();
    let inventory = values(store, &kinds::PROVIDER)
        .filter(|it| it["type"] == "ControlPlaneProvider" && is_named(it, "providerName"))
        .map(|it| it["version"].clone());
    let of_turtles =
        values(store, &kinds::TURTLES_PROVIDER).filter(|it| it["spec"]["type"] == "controlPlane");
    let operator = (values(store, &kinds::CONTROL_PLANE_PROVIDER).chain(of_turtles))
        .filter(|it| {
            is_named(
                it,
                if json::get(it, "spec.name").is_some() { "spec.name" } else { "metadata.name" },
            )
        })
        .map(|it| it["status"]["installedVersion"].clone());
    let sources: [(Vec<Value>, _); 3] = [
        (
            containers.iter().filter_map(|it| image_tag(it, facts.image)).collect(),
            ReleaseSource::ControllerImage,
        ),
        (inventory.collect(), ReleaseSource::ProviderInventory),
        (operator.collect(), ReleaseSource::Operator),
    ];
    sources.into_iter().find_map(|(versions, source)| {
        let all = versions.iter().filter_map(|version| ProviderRelease::parse(version.as_str()?));
        let releases = ProviderReleases { min: all.clone().min()?, max: all.max()? };
        let in_place_updates = containers.iter().map(has_in_place_gate).reduce(|a, b| a || b);
        // A record that the objects disprove was left behind by an upgrade.
        (by_api_version(store, provider) <= Some(releases.max)).then_some(InstalledProvider {
            name: provider,
            releases,
            source,
            in_place_updates,
        })
    })
}

fn image_tag(container: &Value, name: &str) -> Option<Value> {
    let (repository, tag) = container["image"].as_str()?.split('@').next()?.rsplit_once(':')?;
    repository.contains(name).then(|| tag.into())
}

/// What the controller left on the objects tells the oldest release that it can be.
fn traced(store: &Store, provider: Provider) -> InstalledProvider {
    let unstated = InstalledProvider::unstated(provider);
    let by_conditions = provider
        .since(ProviderBehavior::WritesUpToDate)
        .filter(|_| writes_up_to_date(store, provider));
    let min = by_api_version(store, provider).max(by_conditions).unwrap_or(unstated.releases.min);
    InstalledProvider { releases: ProviderReleases { min, ..unstated.releases }, ..unstated }
}

fn by_api_version(store: &Store, provider: Provider) -> Option<ProviderRelease> {
    let has_v1beta2 = store
        .of_kind(&provider.facts().control_plane)
        .any(|object| object.api() == Some(Api::V1beta2));
    provider.since(ProviderBehavior::ServesV1beta2).filter(|_| has_v1beta2)
}

fn writes_up_to_date(store: &Store, provider: Provider) -> bool {
    Fleet::new(store, &Scope::default()).clusters().any(|cluster| {
        let group = cluster.control_plane().filter(|group| group.provider() == Some(provider));
        group.is_some_and(|group| {
            group.machines.iter().any(|it| it.status.condition(conditions::UP_TO_DATE).is_some())
        })
    })
}
