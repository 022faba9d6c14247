//! An index from each Cluster to its objects. A Cluster is parsed only when a caller needs it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::cluster::{Cluster, ClusterId, ClusterSpec};
use super::descendants::Dependents;
use super::join;
use super::members::KnownMembers;
use super::resource::Resource;
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::store::{Lookup, Object, Scope, Store};

#[derive(Clone)]
pub struct Fleet<'a> {
    pub store: &'a Store,
    /// The objects that name each Cluster. A Cluster whose own object was not read is here too.
    members: BTreeMap<ClusterId, Vec<&'a Arc<Object>>>,
    /// The objects that should name a Cluster and do not.
    pub objects_without_cluster: Vec<&'a Arc<Object>>,
    /// This index is built on first use, and all the Clusters share it.
    dependents: Arc<OnceLock<Dependents>>,
    known_members: Option<&'a KnownMembers>,
    store_before_change: Option<&'a Store>,
}

impl<'a> Fleet<'a> {
    pub fn new(store: &'a Store, scope: &Scope) -> Self {
        let mut fleet = Self {
            store,
            members: BTreeMap::new(),
            objects_without_cluster: Vec::new(),
            dependents: Arc::default(),
            known_members: None,
            store_before_change: None,
        };
        for cluster in store.of_kind(&kinds::CLUSTER) {
            if scope.has_namespace(&cluster.namespace) {
                fleet.members.entry(id_of(cluster)).or_default();
            }
        }
        let member_kinds =
            store.kinds().filter(|kind| kinds::MEMBERS.contains(kind) || kind.is_control_plane());
        for object in member_kinds.flat_map(|kind| store.of_kind(kind)) {
            if !scope.has_namespace(&object.namespace) {
                continue;
            }
            if let Some(name) = object.links().cluster {
                let id = ClusterId { namespace: object.namespace.clone(), name };
                fleet.members.entry(id).or_default().push(object);
            } else if object.kind.is_core() {
                fleet.objects_without_cluster.push(object);
            }
        }
        fleet.members.retain(|id, _| scope.has_name(&id.name) && is_selected(store, id, scope));
        fleet
    }

    /// Makes the fleet of another store, such as the one after a change. A Cluster of this fleet
    /// stays in even if its labels in `store` no longer match the selector of `scope`.
    pub fn in_store<'b>(&self, store: &'b Store, scope: &Scope) -> Fleet<'b> {
        let mut other = Fleet::new(store, &Scope { selector: None, ..scope.clone() });
        other.retain(|id| self.has(id) || is_selected(store, id, scope));
        other
    }

    pub fn retain(&mut self, is_kept: impl Fn(&ClusterId) -> bool) {
        self.members.retain(|id, _| is_kept(id));
    }

    /// Adds what a plan knows about the Machines of groups that have none in the store.
    pub fn with_members(self, members: &'a KnownMembers) -> Self {
        Self { known_members: Some(members), ..self }
    }

    /// Marks the fleet as the result of a plan's change to `earlier`.
    pub fn changed_from(self, earlier: &'a Store) -> Self {
        Self { store_before_change: Some(earlier), ..self }
    }

    pub fn ids(&self) -> impl Iterator<Item = &ClusterId> {
        self.members.keys()
    }

    /// The namespace and name of each Cluster.
    pub fn names(&self) -> Vec<(String, String)> {
        self.ids().map(|id| (id.namespace.clone(), id.name.clone())).collect()
    }

    pub fn has(&self, id: &ClusterId) -> bool {
        self.members.contains_key(id)
    }

    pub fn members(&self, id: &ClusterId) -> &[&'a Arc<Object>] {
        self.members.get(id).map_or(&[], Vec::as_slice)
    }

    /// Copies the store, and puts the Clusters `ids` back as they are in `earlier`.
    pub fn store_with_clusters_of(&self, earlier: &Fleet, ids: &[&ClusterId]) -> Store {
        let mut store = self.store.clone();
        for id in ids {
            for member in self.members(id) {
                store.remove(member);
            }
        }
        for id in ids {
            for object in earlier.cluster_and_members(id) {
                for (reference, _) in object.links().references {
                    let referenced =
                        earlier.store.get(&reference.kind, &id.namespace, &reference.name);
                    if let Some(referenced) = referenced {
                        store.insert(referenced.clone());
                    }
                }
                store.insert(object.clone());
            }
        }
        store
    }

    /// The Cluster's own object, if it was read, and then the objects that name it.
    pub(super) fn cluster_and_members(
        &self,
        id: &ClusterId,
    ) -> impl Iterator<Item = &'a Arc<Object>> {
        let cluster = self.store.get(&kinds::CLUSTER, &id.namespace, &id.name);
        cluster.into_iter().chain(self.members(id).iter().copied())
    }

    pub fn cluster(&self, id: &ClusterId) -> Cluster<'a> {
        let object = self.store.lookup(&id.namespace, &Reference::new(&kinds::CLUSTER, &id.name));
        let mut cluster = join::cluster(self.store, id, object, self.members(id));
        cluster.dependents = self.dependents.clone();
        cluster.store_before_change = self.store_before_change;
        for group in &mut cluster.groups {
            if let Some(known_members) = self.known_members
                && (group.machines.is_empty() || group.reference.kind == kinds::MACHINE)
                && let Some(members) = known_members.get(&id.namespace, &group.reference)
            {
                group.members = members.clone();
            }
        }
        cluster
    }

    /// Joins a proposed Cluster `object` with the members that the Cluster has in this fleet.
    /// Everything else is looked up in `store`.
    pub fn proposed_cluster<'b>(&self, store: &'b Store, object: &Arc<Object>) -> Cluster<'b> {
        let id = id_of(object);
        join::cluster(store, &id, Lookup::Found(object), self.members(&id))
    }

    /// Parses each Cluster and visits it, on all cores. The results are in the order of
    /// [`Self::ids`].
    pub fn map<T: Send>(&self, visit: impl Fn(&Cluster<'a>) -> T + Sync) -> Vec<T> {
        Vec::from_iter(self.ids()).into_par_iter().map(|id| visit(&self.cluster(id))).collect()
    }

    pub fn clusters(&self) -> impl Iterator<Item = Cluster<'a>> {
        self.ids().map(|id| self.cluster(id))
    }
}

fn id_of(cluster: &Object) -> ClusterId {
    ClusterId { namespace: cluster.namespace.clone(), name: cluster.name.clone() }
}

fn is_selected(store: &Store, id: &ClusterId, scope: &Scope) -> bool {
    let Some(selector) = &scope.selector else { return true };
    let Some(object) = store.get(&kinds::CLUSTER, &id.namespace, &id.name) else { return false };
    let cluster = Resource::<ClusterSpec>::parse(object);
    // A malformed Cluster stays in, so that its fault is reported.
    selector.matches(&cluster.meta.labels) || cluster.fault.is_some()
}
