//! Finds the Clusters that use a class, and the class that a Cluster uses.

use std::sync::Arc;

use serde_json::Value;

use crate::schema::kinds;
use crate::schema::references::{self, Reference};
use crate::store::{Object, Store};

/// The Clusters that name the class, in any namespace.
pub fn clusters_of<'a>(
    store: &'a Store,
    class: &'a Object,
) -> impl Iterator<Item = &'a Arc<Object>> {
    store.of_kind(&kinds::CLUSTER).filter(move |cluster| match class_of(cluster) {
        Some((namespace, named)) => namespace == class.namespace && named.name == class.name,
        None => false,
    })
}

/// The class that a Cluster names, with the class's namespace. Any other object gives None.
pub fn class_of(object: &Object) -> Option<(String, Reference)> {
    if object.kind != kinds::CLUSTER {
        return None;
    }
    let spec: Value = serde_json::from_slice(&object.sections.spec).ok()?;
    let (namespace, class) = references::class_of(&object.namespace, &spec)?;
    Some((namespace.to_owned(), class))
}
