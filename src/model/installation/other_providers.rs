//! Finds the releases of the control plane providers other than kubeadm's.

use super::records::{ProviderNames, ProviderRole};
use crate::model::fleet::Fleet;
use crate::schema::conditions;
use crate::schema::installation::{InstalledProvider, Providers};
use crate::schema::kinds::Api;
use crate::schema::providers::{Provider, ProviderBehavior, ProviderRelease, ProviderReleases};
use crate::store::{Scope, Store};

pub fn detect(store: &Store) -> Providers {
    let mut installed = Vec::new();
    for provider in Provider::ALL {
        if let Some(stated) = stated(store, provider) {
            installed.push(stated);
        } else if is_in_use(store, provider) {
            installed.push(inferred(store, provider));
        }
    }
    installed.into()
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
            && oldest_by_api_version(store, provider) <= Some(max)
        {
            let releases = ProviderReleases { min, max };
            let in_place_updates = names.has_in_place_gate(store);
            return Some(InstalledProvider { name: provider, releases, source, in_place_updates });
        }
    }
    None
}

/// What the controller left on the objects shows the oldest release that it can be.
fn inferred(store: &Store, provider: Provider) -> InstalledProvider {
    let mut oldest = oldest_by_api_version(store, provider);
    if let Some(first) = provider.since(ProviderBehavior::WritesUpToDate)
        && writes_up_to_date(store, provider)
    {
        oldest = oldest.max(Some(first));
    }
    let mut installed = InstalledProvider::unstated(provider);
    if let Some(oldest) = oldest {
        installed.releases.min = oldest;
    }
    installed
}

fn oldest_by_api_version(store: &Store, provider: Provider) -> Option<ProviderRelease> {
    let mut control_planes = store.of_kind(&provider.facts().control_plane);
    if !control_planes.any(|object| object.api() == Some(Api::V1beta2)) {
        return None;
    }
    provider.since(ProviderBehavior::ServesV1beta2)
}

/// Whether any of the provider's Machines has an `UpToDate` condition.
fn writes_up_to_date(store: &Store, provider: Provider) -> bool {
    for cluster in Fleet::new(store, &Scope::default()).clusters() {
        let Some(control_plane) = cluster.control_plane() else { continue };
        if control_plane.provider() != Some(provider) {
            continue;
        }
        for machine in &control_plane.machines {
            if machine.status.condition(conditions::UP_TO_DATE).is_some() {
                return true;
            }
        }
    }
    false
}
