//! Parses the bare metal hosts of a store, once for all Clusters and only if a Cluster needs them.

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
    /// Each host with its name. The other fields hold indexes into this list.
    pub all: Vec<(String, InventoryHost)>,
    by_scope: HashMap<String, HostScope>,
    /// The key is the namespace and the name of the infrastructure machine that holds the host.
    by_consumer: HashMap<(String, String), usize>,
}

/// The hosts that the Machines of one namespace choose from.
#[derive(Default)]
pub struct HostScope {
    pub held: Vec<usize>,
    pub unheld: Vec<usize>,
    /// One of the hosts cannot be read, or has a label that a snapshot masked.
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
        let mut hosts = Self {
            provider,
            all: Vec::new(),
            by_scope: HashMap::new(),
            by_consumer: HashMap::new(),
        };
        for object in store.of_kind(&provider.host) {
            let scope_name = hosts.scope_name(&object.namespace).to_owned();
            let scope = hosts.by_scope.entry(scope_name).or_default();
            let Ok(value) = object.value() else {
                scope.has_unreadable = true;
                continue;
            };
            scope.has_unreadable |= opaque::is_in(&value["metadata"]["labels"]);
            let (host, index) = ((provider.read_host)(&value), hosts.all.len());
            if let Some(consumer) = &host.consumer {
                let namespace = host.consumer_namespace.as_ref().unwrap_or(&object.namespace);
                hosts.by_consumer.insert((namespace.clone(), consumer.clone()), index);
                scope.held.push(index);
            } else {
                scope.unheld.push(index);
            }
            hosts.all.push((object.name.clone(), host));
        }
        hosts
    }

    /// Gives the namespace, or an empty name if the provider takes hosts from all namespaces.
    pub fn scope_name<'n>(&self, namespace: &'n str) -> &'n str {
        if self.provider.spans_namespaces { "" } else { namespace }
    }

    /// Returns None if no host was read in the namespace's scope.
    pub fn scope(&self, namespace: &str) -> Option<&HostScope> {
        self.by_scope.get(self.scope_name(namespace))
    }

    pub fn held_by(&self, namespace: &str, machine: &str) -> Option<usize> {
        self.by_consumer.get(&(namespace.to_owned(), machine.to_owned())).copied()
    }

    pub fn host(&self, index: usize) -> &InventoryHost {
        &self.all[index].1
    }
}
