//! The hosts of a store, parsed once for all Clusters, and only if one asks.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::schema::capacity::hosts::{HOST_PROVIDERS, HostProvider, InventoryHost};
use crate::store::Store;
use crate::tree::opaque;

pub struct Inventory<'a> {
    store: &'a Store,
    by_provider: Vec<OnceLock<ProviderHosts>>,
}

pub struct ProviderHosts {
    pub provider: &'static HostProvider,
    /// Each with its name. The other fields hold positions in this list.
    pub all: Vec<(String, InventoryHost)>,
    by_place: HashMap<String, HostPlace>,
    /// By the namespace and the name of the infrastructure machine.
    by_holder: HashMap<(String, String), usize>,
}

/// The hosts that the Machines of one namespace choose from.
#[derive(Default)]
pub struct HostPlace {
    pub held: Vec<usize>,
    pub unheld: Vec<usize>,
    /// One of them cannot be read, or has a label that a snapshot masked.
    pub has_unreadable: bool,
}

impl<'a> Inventory<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, by_provider: HOST_PROVIDERS.iter().map(|_| OnceLock::new()).collect() }
    }

    /// `provider` is a position in `HOST_PROVIDERS`.
    pub fn hosts(&self, provider: usize) -> &ProviderHosts {
        self.by_provider[provider]
            .get_or_init(|| ProviderHosts::read(self.store, &HOST_PROVIDERS[provider]))
    }
}

impl ProviderHosts {
    fn read(store: &Store, provider: &'static HostProvider) -> Self {
        let (all, by_place, by_holder) = Default::default();
        let mut hosts = Self { provider, all, by_place, by_holder };
        for object in store.of_kind(&provider.host) {
            let place_name = hosts.place_name(&object.namespace).to_owned();
            let place = hosts.by_place.entry(place_name).or_default();
            let Ok(value) = object.value() else {
                place.has_unreadable = true;
                continue;
            };
            place.has_unreadable |= opaque::is_in(&value["metadata"]["labels"]);
            let (host, at) = ((provider.read_host)(&value), hosts.all.len());
            if let Some(holder) = &host.holder {
                let namespace = host.holder_namespace.as_ref().unwrap_or(&object.namespace);
                hosts.by_holder.insert((namespace.clone(), holder.clone()), at);
                place.held.push(at);
            } else {
                place.unheld.push(at);
            }
            hosts.all.push((object.name.clone(), host));
        }
        hosts
    }

    /// Empty where all namespaces are one place.
    pub fn place_name<'n>(&self, namespace: &'n str) -> &'n str {
        if self.provider.spans_namespaces { "" } else { namespace }
    }

    /// None where no host was read there.
    pub fn place(&self, namespace: &str) -> Option<&HostPlace> {
        self.by_place.get(self.place_name(namespace))
    }

    pub fn held_by(&self, namespace: &str, machine: &str) -> Option<usize> {
        self.by_holder.get(&(namespace.to_owned(), machine.to_owned())).copied()
    }

    pub fn host(&self, at: usize) -> &InventoryHost {
        &self.all[at].1
    }
}
