//! Which objects of the manifests concern the Clusters that the user asked about.

use std::collections::BTreeSet;

use serde_json::Value;

use super::classes;
use super::manifests::Manifests;
use crate::apiserver::{Manifest, cluster_of};
use crate::model::{ClusterId, Fleet};
use crate::schema::kinds;
use crate::schema::selector::Labels;
use crate::store::{Object, Scope};

pub struct Selection<'a> {
    scope: &'a Scope,
    /// The Clusters that match the scope before the change, or after it.
    clusters: BTreeSet<ClusterId>,
    /// The namespaces of the classes that those Clusters name.
    class_namespaces: BTreeSet<String>,
}

impl<'a> Selection<'a> {
    pub fn new(fleet: &Fleet, scope: &'a Scope, manifests: &Manifests) -> Self {
        let mut clusters: BTreeSet<ClusterId> = fleet.ids().cloned().collect();
        for manifest in &manifests.objects {
            if manifest.object.kind == kinds::CLUSTER && would_match(fleet, scope, manifest) {
                clusters.extend(cluster_of(&manifest.object));
            }
        }
        Self { scope, clusters, class_namespaces: classes::namespaces(fleet, scope, manifests) }
    }

    /// Whether the object concerns the selected Clusters. Pass the stored object where there is
    /// one.
    pub fn has(&self, object: &Object) -> bool {
        let is_in_namespace = self.scope.has_namespace(&object.namespace);
        // Templates and classes can serve several Clusters, whichever of them owns them.
        if object.kind.is_template() || object.kind == kinds::CLUSTER_CLASS {
            return is_in_namespace || self.class_namespaces.contains(&object.namespace);
        }
        if !is_in_namespace || !self.scope.is_narrowed() {
            return is_in_namespace;
        }
        cluster_of(object).is_none_or(|cluster| self.clusters.contains(&cluster))
    }
}

/// Whether the Cluster would match the scope, by its manifest's labels alone or merged with the
/// stored ones.
fn would_match(fleet: &Fleet, scope: &Scope, cluster: &Manifest) -> bool {
    let Object { kind, namespace, name, .. } = &cluster.object;
    if !scope.has_name(name) {
        return false;
    }
    let Some(selector) = &scope.selector else { return true };
    let stored = fleet.store.get(kind, namespace, name).and_then(|stored| stored.value().ok());
    let mut merged = labels_of(&stored.unwrap_or_default());
    merged.extend(labels_of(&cluster.value));
    selector.matches(&merged) || selector.matches(&labels_of(&cluster.value))
}

fn labels_of(object: &Value) -> Labels {
    serde_json::from_value(object["metadata"]["labels"].clone()).unwrap_or_default()
}
