//! An index from each Cluster to its objects. A cluster is parsed only when it is asked for.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::below::Dependents;
use super::cluster::{Cluster, ClusterId, ClusterSpec};
use super::join;
use super::members::KnownMembers;
use super::resource::Resource;
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::store::{Lookup, Object, Scope, Store};

#[derive(Clone)]
pub struct Fleet<'a> {
    pub store: &'a Store,
    /// Also for Clusters that are known only from their members.
    members: BTreeMap<ClusterId, Vec<&'a Arc<Object>>>,
    /// Objects that should name a Cluster and do not.
    pub strays: Vec<&'a Arc<Object>>,
    dependents: Arc<OnceLock<Dependents>>,
    known_members: Option<&'a KnownMembers>,
    earlier: Option<&'a Store>,
}

impl<'a> Fleet<'a> {
    pub fn new(store: &'a Store, scope: &Scope) -> Self {
        let mut fleet = Self {
            store,
            members: BTreeMap::new(),
            strays: Vec::new(),
            dependents: Arc::default(),
            known_members: None,
            earlier: None,
        };
        let in_scope = |object: &&Arc<Object>| scope.has_namespace(&object.namespace);
        let id = |object: &Object, name: &str| ClusterId {
            namespace: object.namespace.clone(),
            name: name.to_owned(),
        };
        for cluster in store.of_kind(&kinds::CLUSTER).filter(in_scope) {
            fleet.members.entry(id(cluster, &cluster.name)).or_default();
        }
        let member_kinds =
            store.kinds().filter(|kind| kinds::MEMBERS.contains(kind) || kind.is_control_plane());
        for object in member_kinds.flat_map(|kind| store.of_kind(kind)).filter(in_scope) {
            match object.links().cluster {
                Some(cluster) => {
                    fleet.members.entry(id(object, &cluster)).or_default().push(object)
                }
                None if object.kind.is_core() => fleet.strays.push(object),
                None => {}
            }
        }
        fleet.members.retain(|id, _| scope.has_name(&id.name) && is_selected(store, id, scope));
        fleet
    }

    /// The Clusters of another store that are in scope there, or are among these.
    pub fn in_store<'b>(&self, store: &'b Store, scope: &Scope) -> Fleet<'b> {
        let mut other = Fleet::new(store, &Scope { selector: None, ..scope.clone() });
        other.retain(|id| self.has(id) || is_selected(store, id, scope));
        other
    }

    pub fn retain(&mut self, is_kept: impl Fn(&ClusterId) -> bool) {
        self.members.retain(|id, _| is_kept(id));
    }

    /// Gives what a plan knows to the groups that show no Machines of their own.
    pub fn with_members(self, members: &'a KnownMembers) -> Self {
        Self { known_members: Some(members), ..self }
    }

    /// For the Clusters as a plan's change to `earlier` leaves them.
    pub fn changed_from(self, earlier: &'a Store) -> Self {
        Self { earlier: Some(earlier), ..self }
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

    /// The store, with the Clusters `ids` as they are in `earlier`.
    pub fn with_clusters_of(&self, earlier: &Fleet, ids: &[&ClusterId]) -> Store {
        let mut store = self.store.clone();
        ids.iter().flat_map(|id| self.members(id)).for_each(|member| store.remove(member));
        for id in ids {
            let cluster = earlier.store.get(&kinds::CLUSTER, &id.namespace, &id.name);
            for object in cluster.into_iter().chain(earlier.members(id).iter().copied()) {
                let references = object.links().references;
                let parts = references
                    .iter()
                    .filter_map(|(it, _)| earlier.store.get(&it.kind, &id.namespace, &it.name));
                parts.chain([object]).for_each(|object| store.insert(object.clone()));
            }
        }
        store
    }

    pub fn cluster(&self, id: &ClusterId) -> Cluster<'a> {
        let object = self.store.lookup(&id.namespace, &Reference::new(&kinds::CLUSTER, &id.name));
        let mut cluster = join::cluster(self.store, id, object, self.members(id));
        for group in &mut cluster.groups {
            let known = self.known_members.and_then(|it| it.get(&id.namespace, &group.reference));
            if group.machines.is_empty() || group.reference.kind == kinds::MACHINE {
                group.members = known.cloned().unwrap_or_default();
            }
        }
        Cluster { dependents: self.dependents.clone(), earlier: self.earlier, ..cluster }
    }

    /// The Cluster that `object` describes, with the members that it has here, and all else from
    /// `store`.
    pub fn cluster_as<'b>(&self, store: &'b Store, object: &Arc<Object>) -> Cluster<'b> {
        let id = ClusterId { namespace: object.namespace.clone(), name: object.name.clone() };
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

fn is_selected(store: &Store, id: &ClusterId, scope: &Scope) -> bool {
    scope.selector.as_ref().is_none_or(|selector| {
        let cluster =
            store.get(&kinds::CLUSTER, &id.namespace, &id.name).map(Resource::<ClusterSpec>::parse);
        // One whose labels cannot be read stays in, so that its fault is reported.
        cluster.is_some_and(|cluster| {
            selector.matches(&cluster.meta.labels) || cluster.fault.is_some()
        })
    })
}
