//! The objects as unparsed bytes, and what is known about the places that they came from.

mod coverage;
mod index;
mod object;
mod right;
mod scope;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::schema::installation::Installation;
use crate::schema::kinds::GroupKind;
use crate::schema::references::Reference;

pub use coverage::{Coverage, Filter, Gap, GapCause, ReadOutcome};
pub use index::CoverageIndex;
pub use object::{Nameless, Object};
pub use right::{Right, Verb};
pub use scope::Scope;

type ByName = BTreeMap<String, Arc<Object>>;

#[derive(Clone, Debug, Default)]
pub struct Store {
    /// By kind, then namespace. Sorted, so that the order of the input changes nothing.
    objects: BTreeMap<GroupKind, BTreeMap<String, ByName>>,
    /// The objects that a plan has deleted, by namespace and name.
    deleted: BTreeMap<(String, Reference), Arc<Object>>,
    pub coverage: CoverageIndex,
    /// Objects too broken to be filed.
    pub nameless: Vec<Nameless>,
    /// The releases that a snapshot recorded, in place of the objects that named them.
    pub installation: Option<Installation>,
    pub files: FileFacts,
}

/// What is known about the files of `--from`, beside their objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FileFacts {
    /// Files of a folder that hold no Kubernetes object.
    pub skipped: usize,
    /// `clusterctl move --to-directory` wrote the Clusters. It pauses them and their classes for as
    /// long as it saves.
    pub is_clusterctl_move: bool,
    /// The objects are the manifests of `plan --base`, and no server has held them.
    pub are_manifests: bool,
}

/// The answer to "is this object there?".
#[derive(Clone, Debug)]
pub enum Lookup<T> {
    Found(T),
    /// The place where it would be was read.
    Missing,
    Unknown(Gap),
}

impl<T> Lookup<T> {
    pub fn found(&self) -> Option<&T> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }

    pub fn as_ref(&self) -> Lookup<&T> {
        match self {
            Self::Found(found) => Lookup::Found(found),
            Self::Missing => Lookup::Missing,
            Self::Unknown(gap) => Lookup::Unknown(gap.clone()),
        }
    }

    pub fn gap(&self) -> Option<&Gap> {
        if let Self::Unknown(gap) = self { Some(gap) } else { None }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing)
    }

    pub fn and_then<U>(self, next: impl FnOnce(T) -> Result<U, Gap>) -> Lookup<U> {
        match self {
            Self::Found(found) => match next(found) {
                Ok(value) => Lookup::Found(value),
                Err(gap) => Lookup::Unknown(gap),
            },
            Self::Missing => Lookup::Missing,
            Self::Unknown(gap) => Lookup::Unknown(gap),
        }
    }
}

impl Store {
    /// What is known about the places, without the objects.
    pub fn emptied(&self) -> Self {
        Self {
            coverage: self.coverage.clone(),
            nameless: self.nameless.clone(),
            files: self.files,
            ..Self::default()
        }
    }

    pub fn insert(&mut self, object: impl Into<Arc<Object>>) {
        let object = object.into();
        let namespaces = self.objects.entry(object.kind.clone()).or_default();
        namespaces.entry(object.namespace.clone()).or_default().insert(object.name.clone(), object);
    }

    pub fn remove(&mut self, object: &Object) {
        if let Some(namespaces) = self.objects.get_mut(&object.kind)
            && let Some(by_name) = namespaces.get_mut(&object.namespace)
        {
            by_name.remove(&object.name);
        }
    }

    /// Removes the object, which is then known to be missing whatever was read.
    pub fn delete(&mut self, object: &Arc<Object>) {
        self.remove(object);
        self.deleted.insert((object.namespace.clone(), object.reference()), object.clone());
    }

    /// What an object was when a plan deleted it.
    pub fn get_deleted(&self, namespace: &str, reference: &Reference) -> Option<&Arc<Object>> {
        if self.deleted.is_empty() {
            return None;
        }
        self.deleted.get(&(namespace.to_owned(), reference.clone()))
    }

    pub fn get(&self, kind: &GroupKind, namespace: &str, name: &str) -> Option<&Arc<Object>> {
        self.objects.get(kind)?.get(namespace)?.get(name)
    }

    pub fn lookup(&self, namespace: &str, reference: &Reference) -> Lookup<&Arc<Object>> {
        if let Some(object) = self.get(&reference.kind, namespace, &reference.name) {
            return Lookup::Found(object);
        }
        if self.get_deleted(namespace, reference).is_some() {
            return Lookup::Missing;
        }
        match self.gap(&reference.kind, namespace, |filter| filter.admits_name(&reference.name)) {
            Some(gap) => Lookup::Unknown(gap),
            None => Lookup::Missing,
        }
    }

    /// Why the objects of `kind` that belong to a Cluster may not all be here.
    pub fn gap_in_cluster(&self, kind: &GroupKind, namespace: &str, cluster: &str) -> Option<Gap> {
        self.gap(kind, namespace, |filter| filter.admits_cluster(cluster))
    }

    /// Why objects of `kind` may be absent though they exist. `covers` says whether a read with
    /// that filter would have shown them.
    fn gap(
        &self,
        kind: &GroupKind,
        namespace: &str,
        covers: impl Fn(&Filter) -> bool,
    ) -> Option<Gap> {
        let reads = || self.coverage.concerning(kind, namespace);
        if reads().any(|read| read.filter == Filter::All && read.outcome == ReadOutcome::Listed) {
            return None;
        }
        // A filter can take several requests, and all of them must have been answered.
        if let Some(cause) = reads().find_map(Coverage::gap_cause) {
            return Some(Gap { kind: kind.clone(), cause });
        }
        if reads().any(|read| covers(&read.filter)) {
            return None;
        }
        Some(Gap { kind: kind.clone(), cause: GapCause::NotExported })
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.objects.values().flat_map(BTreeMap::values).flat_map(BTreeMap::values)
    }

    pub fn kinds(&self) -> impl Iterator<Item = &GroupKind> {
        self.objects.keys()
    }

    pub fn of_kind<'a>(
        &'a self,
        kind: &GroupKind,
    ) -> impl Iterator<Item = &'a Arc<Object>> + use<'a> {
        self.objects.get(kind).into_iter().flat_map(BTreeMap::values).flat_map(BTreeMap::values)
    }

    pub fn has_any(&self, kind: &GroupKind, namespace: &str) -> bool {
        self.objects.get(kind).is_some_and(|namespaces| namespaces.contains_key(namespace))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::kinds::{CLUSTER, MACHINE};
    use GapCause::NotExported;
    use ReadOutcome::{Failed, Forbidden, Listed, NotServed};

    fn read(namespace: Option<&str>, filter: Filter, outcome: ReadOutcome) -> Coverage {
        Coverage { kind: MACHINE, namespace: namespace.map(str::to_owned), filter, outcome }
    }

    #[test]
    fn a_place_is_covered_only_by_a_read_that_would_have_shown_it() {
        let (here, labelled) = (Some("here"), |cluster: &str| Filter::Cluster(cluster.to_owned()));
        for (reads, expected) in [
            (vec![], Some(NotExported)),
            (vec![read(None, Filter::All, Listed)], None),
            (
                vec![read(Some("there"), Filter::All, Forbidden), read(here, Filter::All, Listed)],
                None,
            ),
            (vec![read(Some("there"), Filter::All, Listed)], Some(NotExported)),
            (
                vec![Coverage { kind: CLUSTER, ..read(None, Filter::All, Listed) }],
                Some(NotExported),
            ),
            (vec![read(here, labelled("prod"), Listed)], None),
            (vec![read(here, labelled("test"), Listed)], Some(NotExported)),
            (vec![read(here, Filter::Name("prod".to_owned()), Listed)], Some(NotExported)),
            (
                vec![read(None, Filter::All, Failed("500".to_owned()))],
                Some(GapCause::Failed("500".to_owned())),
            ),
            (vec![read(None, Filter::All, NotServed)], Some(GapCause::NotServed)),
            (vec![read(None, Filter::All, Forbidden), read(here, Filter::All, Listed)], None),
            (
                vec![
                    read(here, labelled("prod"), Listed),
                    read(here, Filter::Unlabelled, Forbidden),
                ],
                Some(GapCause::Forbidden { namespace: here.map(str::to_owned) }),
            ),
        ] {
            let store = Store { coverage: reads.iter().cloned().collect(), ..Store::default() };
            assert_eq!(
                store.gap_in_cluster(&MACHINE, "here", "prod").map(|gap| gap.cause),
                expected,
                "{reads:?}"
            );
        }
    }
}
