//! Finds the releases of the other control plane providers.

use super::fleet::Fleet;
use super::release_records::{ProviderNames, ProviderRole};
use crate::schema::conditions;
use crate::schema::installation::{InstalledProvider, Providers};
use crate::schema::kinds::Api;
use crate::schema::providers::{Provider, ProviderBehavior, ProviderRelease, ProviderReleases};
use crate::store::{Scope, Store};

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
    let names = ProviderNames {
        role: ProviderRole::ControlPlane,
        name: facts.name,
        labels: facts.labels,
        image: facts.image,
    };
    for (source, versions) in names.stated_versions(store) {
        let all = versions.iter().filter_map(|version| ProviderRelease::parse(version));
        // A record that the objects disprove was left behind by an upgrade.
        if let (Some(min), Some(max)) = (all.clone().min(), all.max())
            && by_api_version(store, provider) <= Some(max)
        {
            let releases = ProviderReleases { min, max };
            let in_place_updates = names.has_in_place_gate(store);
            return Some(InstalledProvider { name: provider, releases, source, in_place_updates });
        }
    }
    None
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
