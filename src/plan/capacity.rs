//! Stores the hosts and address pools that are among the manifests. No rule judges such a manifest,
//! but it decides whether the new Machines of the same change find a host and an address.

use std::sync::Arc;

use crate::schema::capacity::hosts::HOST_PROVIDERS;
use crate::schema::kinds;
use crate::store::{Object, Store};
use crate::tree::json;

/// `default_namespace` is for the manifests that name none.
pub fn apply(manifests: &[Arc<Object>], default_namespace: &str, store: &mut Store) {
    for manifest in manifests {
        let namespace =
            if manifest.namespace.is_empty() { default_namespace } else { &manifest.namespace };
        if HOST_PROVIDERS.iter().any(|provider| provider.host == manifest.kind) {
            apply_host(manifest, namespace, store);
        } else if [kinds::IP_POOL, kinds::GLOBAL_IP_POOL].contains(&manifest.kind) {
            apply_pool(manifest, namespace, store);
        }
    }
}

/// A stored host takes only the manifest's labels, by which Machines select it.
fn apply_host(manifest: &Object, namespace: &str, store: &mut Store) {
    let Some(stored) = store.get(&manifest.kind, namespace, &manifest.name).cloned() else {
        // Where no host was read, this one may well exist and be in use.
        if store.has_any(&manifest.kind, namespace) {
            store.insert(Object { namespace: namespace.to_owned(), ..manifest.clone() });
        }
        return;
    };
    let (Ok(mut host), Ok(written)) = (stored.value(), manifest.value()) else { return };
    let mut labels = host["metadata"]["labels"].as_object().cloned().unwrap_or_default();
    labels.extend(written["metadata"]["labels"].as_object().cloned().unwrap_or_default());
    json::set(&mut host, "metadata.labels", labels);
    store.insert(stored.with(&host));
}

/// A pool's status counts the free addresses of its present ranges. If the manifest changes the
/// ranges, that count is wrong, so the pool is treated as unread.
fn apply_pool(manifest: &Object, namespace: &str, store: &mut Store) {
    let is_global = manifest.kind == kinds::GLOBAL_IP_POOL;
    let stored = store
        .of_kind(&manifest.kind)
        .find(|pool| pool.name == manifest.name && (is_global || pool.namespace == namespace));
    let Some(stored) = stored.cloned() else { return };
    let (old, new) = (stored.value().unwrap_or_default(), manifest.value().unwrap_or_default());
    let ranges = ["spec.addresses", "spec.excludedAddresses"];
    if ranges.iter().any(|field| json::items(&old, field) != json::items(&new, field)) {
        store.remove(&stored);
    }
}
