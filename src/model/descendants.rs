//! The objects below an infrastructure machine: those that it refers to or owns, and so on down.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::decode::section;
use super::meta::Meta;
use super::provider_object::ProviderObject;
use crate::schema::kinds::{BARE_METAL_HOST, GroupKind};
use crate::schema::references::Reference;
use crate::store::{Object, Store};

/// How many levels are followed. No provider is known to go deeper than three.
const MAX_DEPTH: usize = 4;

/// An object below an infrastructure machine.
pub struct Descendant {
    /// The references from the infrastructure machine down to the object itself.
    pub chain: Vec<Reference>,
    pub object: ProviderObject,
}

/// The objects of providers, by their namespace and each of their owners.
pub(super) struct Dependents(HashMap<(String, Reference), Vec<Arc<Object>>>);

impl Dependents {
    pub fn of(store: &Store) -> Self {
        let mut by_owner: HashMap<_, Vec<_>> = HashMap::new();
        for kind in store.kinds().filter(|kind| kind.may_be_below_machine()) {
            for object in store.of_kind(kind) {
                let meta: Meta = section("metadata", &object.sections.metadata).unwrap_or_default();
                for owner in meta.owners().filter(|owner| owner.kind.may_be_below_machine()) {
                    let key = (object.namespace.clone(), owner.clone());
                    by_owner.entry(key).or_default().push(object.clone());
                }
            }
        }
        Self(by_owner)
    }

    /// Walks breadth first, so the nearest objects come first and each has its shortest chain.
    pub fn descendants(&self, store: &Store, root: &ProviderObject) -> Vec<Descendant> {
        let mut descendants = Vec::new();
        let mut seen = BTreeSet::from([root.reference()]);
        let mut parents = vec![(vec![root.reference()], root.object.clone())];
        for _ in 0..MAX_DEPTH {
            for (chain_to_parent, parent) in std::mem::take(&mut parents) {
                for child in self.children(store, &parent) {
                    if !seen.insert(child.reference()) {
                        continue;
                    }
                    let Ok(object) = ProviderObject::parse(child) else { continue };
                    let mut chain = chain_to_parent.clone();
                    chain.push(child.reference());
                    parents.push((chain.clone(), child.clone()));
                    descendants.push(Descendant { chain, object });
                }
            }
        }
        descendants
    }

    /// The objects that `parent` owns, and then those that it refers to.
    fn children<'a>(&'a self, store: &'a Store, parent: &Object) -> Vec<&'a Arc<Object>> {
        let mut children = Vec::new();
        if let Some(owned) = self.0.get(&(parent.namespace.clone(), parent.reference())) {
            children.extend(owned);
        }
        for reference in downward_references(parent) {
            children.extend(store.get(&reference.kind, &parent.namespace, &reference.name));
        }
        children
    }
}

/// Finds the kinds that some infrastructure machines, or the objects below them, refer to. Each of
/// `machines` comes with its namespace.
pub fn kinds_named_below(store: &Store, machines: &[(String, Reference)]) -> BTreeSet<GroupKind> {
    let dependents = Dependents::of(store);
    let mut references = Vec::new();
    for (namespace, machine) in machines {
        let Some(object) = store.get(&machine.kind, namespace, &machine.name) else { continue };
        let Ok(root) = ProviderObject::parse(object) else { continue };
        references.extend(downward_references(object));
        for descendant in dependents.descendants(store, &root) {
            references.extend(downward_references(&descendant.object.object));
        }
    }
    references.into_iter().map(|reference| reference.kind).collect()
}

/// Finds the references that may lead down from an object. Providers name their fields as they
/// like, so anything in the spec or the status that has a kind and a name counts as a reference.
fn downward_references(object: &Object) -> Vec<Reference> {
    let mut unvisited: Vec<Value> = Vec::new();
    for json in [&object.sections.status, &object.sections.spec] {
        unvisited.push(serde_json::from_slice(json).unwrap_or_default());
    }
    let mut references = Vec::new();
    while let Some(value) = unvisited.pop() {
        match value {
            Value::Object(_) if value["kind"].is_string() && value["name"].is_string() => {
                let namespace = value["namespace"].as_str().unwrap_or_default();
                if (namespace.is_empty() || namespace == object.namespace)
                    && let Ok(reference) = Reference::deserialize(&value)
                    && reference.kind.may_be_below_machine()
                {
                    references.push(reference);
                }
            }
            Value::Object(fields) => unvisited.extend(fields.into_values()),
            Value::Array(elements) => unvisited.extend(elements),
            _ => {}
        }
    }
    references.extend(bare_metal_host(object));
    references
}

/// A Metal3Machine names its host only in an annotation, as `namespace/name`. Upstream:
/// `HostAnnotation` in `baremetal/metal3machine_manager.go` of CAPM3.
fn bare_metal_host(object: &Object) -> Option<Reference> {
    let meta: Meta = section("metadata", &object.sections.metadata).ok()?;
    let (namespace, name) = meta.annotation("metal3.io/BareMetalHost")?.split_once('/')?;
    if namespace != object.namespace {
        return None;
    }
    Some(Reference::new(&BARE_METAL_HOST, name))
}
