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

/// No provider is known to go deeper than three.
const DEEPEST: usize = 4;

pub struct Below {
    /// From the infrastructure machine down to the object itself.
    pub chain: Vec<Reference>,
    pub object: ProviderObject,
}

/// The objects of providers, by their namespace and each of their owners.
pub(super) struct Dependents(HashMap<(String, Reference), Vec<Arc<Object>>>);

impl Dependents {
    pub fn of(store: &Store) -> Self {
        let mut by_owner: HashMap<_, Vec<_>> = HashMap::new();
        for object in store
            .kinds()
            .filter(|kind| kind.may_be_below_machine())
            .flat_map(|kind| store.of_kind(kind))
        {
            let meta: Meta = section("metadata", &object.sections.metadata).unwrap_or_default();
            for owner in meta.owners().filter(|owner| owner.kind.may_be_below_machine()) {
                by_owner
                    .entry((object.namespace.clone(), owner.clone()))
                    .or_default()
                    .push(object.clone());
            }
        }
        Self(by_owner)
    }

    /// The nearest first, and each by its shortest chain.
    pub fn below(&self, store: &Store, top: &ProviderObject) -> Vec<Below> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::from([top.reference()]));
        let mut level = vec![(vec![top.reference()], top.object.clone())];
        for _ in 0..DEEPEST {
            let start = found.len();
            for (above, object) in level {
                for next in self.next(store, &object).filter(|next| seen.insert(next.reference())) {
                    let chain = [above.as_slice(), &[next.reference()]].concat();
                    found.extend(ProviderObject::parse(next).map(|object| Below { chain, object }));
                }
            }
            level = found[start..]
                .iter()
                .map(|it: &Below| (it.chain.clone(), it.object.object.clone()))
                .collect();
        }
        found
    }

    fn next<'a>(
        &'a self,
        store: &'a Store,
        object: &'a Object,
    ) -> impl Iterator<Item = &'a Arc<Object>> {
        let owned =
            self.0.get(&(object.namespace.clone(), object.reference())).into_iter().flatten();
        let named = named_by(object)
            .into_iter()
            .filter_map(|it| store.get(&it.kind, &object.namespace, &it.name));
        let host = host_of(object).and_then(|it| store.get(&it.kind, &object.namespace, &it.name));
        owned.chain(named).chain(host)
    }
}

/// The kinds that these infrastructure machines, each in its namespace, and the objects below them
/// refer to.
pub fn kinds_named_below(store: &Store, machines: &[(String, Reference)]) -> BTreeSet<GroupKind> {
    let (dependents, mut kinds) = (Dependents::of(store), BTreeSet::new());
    let stored =
        machines.iter().filter_map(|(namespace, it)| store.get(&it.kind, namespace, &it.name));
    for top in stored.filter_map(|object| ProviderObject::parse(object).ok()) {
        let objects = dependents.below(store, &top).into_iter().map(|it| it.object).chain([top]);
        for ProviderObject { object, .. } in objects {
            let references = named_by(&object).into_iter().chain(host_of(&object));
            kinds.extend(references.map(|reference| reference.kind));
        }
    }
    kinds
}

/// A Metal3Machine names its host only in an annotation, as `namespace/name`. Upstream:
/// `HostAnnotation` in `baremetal/metal3machine_manager.go` of CAPM3.
fn host_of(object: &Object) -> Option<Reference> {
    let meta: Meta = section("metadata", &object.sections.metadata).ok()?;
    let (namespace, name) = meta.annotation("metal3.io/BareMetalHost")?.split_once('/')?;
    (namespace == object.namespace).then(|| Reference::new(&BARE_METAL_HOST, name))
}

/// Each reference with a kind and a name in the spec or the status, that may lead down.
fn named_by(object: &Object) -> Vec<Reference> {
    let parse = |json: &[u8]| serde_json::from_slice::<Value>(json).unwrap_or_default();
    let (mut open, mut named) =
        (vec![parse(&object.sections.status), parse(&object.sections.spec)], Vec::new());
    while let Some(value) = open.pop() {
        match value {
            Value::Object(_) if value["kind"].is_string() && value["name"].is_string() => {
                let is_here = value["namespace"]
                    .as_str()
                    .is_none_or(|it| it.is_empty() || it == object.namespace);
                named.extend(
                    Reference::deserialize(&value)
                        .ok()
                        .filter(|it| is_here && it.kind.may_be_below_machine()),
                );
            }
            Value::Object(fields) => open.extend(fields.into_values()),
            Value::Array(elements) => open.extend(elements),
            _ => {}
        }
    }
    named
}
