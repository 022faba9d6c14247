//! Which lists a command needs. Their number depends on the kinds, and never on how many Clusters
//! there are.

use std::collections::{BTreeMap, BTreeSet};

use super::classes::Classes;
use super::listing::Listing;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::{Need, Reference};
use crate::schema::roles;
use crate::store::{Filter, Object, ReadOutcome, Scope};

/// For one Cluster, up to this many objects of a kind are asked for by name.
const MOST_BY_NAME: usize = 8;
/// Beyond this many namespaces, one list across all of them is cheaper.
const MOST_NAMESPACES: usize = 3;

/// One list to ask for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    pub kind: GroupKind,
    pub namespace: Option<String>,
    pub filter: Filter,
    /// The API version to prefer over the server's choice.
    pub version: Option<String>,
    pub importance: Importance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Importance {
    Essential,
    /// It only adds detail, so that whatever becomes of it ends no run and holds up none for long.
    Optional,
}

/// What a command needs besides Clusters, their groups and their Machines.
#[derive(Clone, Debug, Default)]
pub struct Wants {
    /// Bootstrap configs, infrastructure machines, templates and health checks.
    pub parts: bool,
    /// Kinds to read whole, each perhaps in a certain version.
    pub kinds: BTreeMap<GroupKind, Option<String>>,
    /// The CRDs of these kinds.
    pub schemas: BTreeSet<GroupKind>,
    /// Objects that are about to be applied. What a Cluster or a class among them names is read
    /// too.
    pub manifests: Vec<Object>,
    /// The lists are going to be watched, so each has to cover the objects that are yet to come.
    pub watched: bool,
}

/// Decides the lists: `first`, and then `next` for as long as the recorded objects lead to others.
pub struct Reads {
    wants: Wants,
    /// The Cluster that the server can filter for.
    cluster: Option<String>,
    namespaces: Vec<Option<String>>,
    /// References by namespace, until the objects behind them are seen.
    open: BTreeMap<(String, Reference), Need>,
    /// Kinds that a group clones from its templates. They can be listed before the Machines that
    /// name them arrive.
    foreseen: BTreeSet<Place>,
    /// The kinds whose CRD has been asked for.
    asked_schemas: BTreeSet<GroupKind>,
    classes: Classes,
    done: BTreeMap<Place, Vec<(Filter, ReadOutcome)>>,
}

/// A kind in one namespace, or in all.
type Place = (GroupKind, Option<String>);

/// How many lists of each kind are on their way.
#[derive(Default)]
pub struct Pending(BTreeMap<GroupKind, usize>);

impl Pending {
    pub fn add(&mut self, reads: &[Read]) {
        reads.iter().for_each(|read| *self.0.entry(read.kind.clone()).or_default() += 1);
    }

    pub fn remove_one(&mut self, kind: &GroupKind) {
        self.0.entry(kind.clone()).and_modify(|count| *count -= 1);
    }

    pub fn has(&self, kind: &GroupKind) -> bool {
        self.0.get(kind).is_some_and(|count| *count > 0)
    }
}

impl Read {
    pub fn new(kind: &GroupKind, namespace: Option<String>, filter: Filter) -> Self {
        let importance = if kinds::RELEASE_SOURCES.contains(kind) {
            Importance::Optional
        } else {
            Importance::Essential
        };
        Self { kind: kind.clone(), namespace, filter, version: None, importance }
    }

    pub fn crd(of: &GroupKind) -> Self {
        Self::new(&kinds::CRD, None, Filter::Name(of.resource()))
    }
}

/// Only such a name can stand in a selector.
fn is_selectable(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
        && [name.chars().next(), name.chars().last()]
            .iter()
            .all(|end| end.is_some_and(|c| c.is_ascii_alphanumeric()))
}

impl Reads {
    pub fn new(scope: &Scope, wants: &Wants) -> Self {
        let mut reads = Self::by_namespace(scope, wants);
        if reads.namespaces.len() > MOST_NAMESPACES {
            reads.namespaces = vec![None];
        }
        reads
    }

    /// Never lists across namespaces unless the scope is all of them.
    pub fn by_namespace(scope: &Scope, wants: &Wants) -> Self {
        let namespaces = scope
            .namespaces
            .as_ref()
            .map_or(vec![None], |names| names.iter().cloned().map(Some).collect());
        let cluster = scope.cluster.clone().filter(|name| is_selectable(name) && name.len() <= 63);
        let mut reads = Self {
            wants: wants.clone(),
            classes: Classes::default(),
            cluster,
            namespaces,
            open: BTreeMap::new(),
            foreseen: BTreeSet::new(),
            asked_schemas: wants.schemas.clone(),
            done: BTreeMap::new(),
        };
        wants.manifests.iter().for_each(|manifest| reads.note_class_of(manifest));
        reads
    }

    pub fn is_wider_than(&self, scope: &Scope) -> bool {
        scope.namespaces.is_some() && self.namespaces == [None]
    }

    /// The largest lists come first, so that they do not wait for a free slot.
    pub fn first(&self) -> Vec<Read> {
        let own = || self.cluster.clone().map_or(Filter::All, Filter::Cluster);
        let mut lists = vec![(kinds::MACHINE, own())];
        if self.reads_parts_whole() {
            lists.extend(self.wants.parts.then_some((kinds::KUBEADM_CONFIG, Filter::All)));
            lists.push((kinds::KCP, Filter::All));
        }
        lists.push((kinds::CLUSTER, self.cluster.clone().map_or(Filter::All, Filter::Name)));
        for kind in kinds::MEMBERS
            .into_iter()
            .filter(|kind| self.wants.parts || *kind != kinds::MACHINE_HEALTH_CHECK)
        {
            lists.extend((kind != kinds::MACHINE).then(|| (kind.clone(), own())));
            // No reference leads to a member, so one that lacks the label has to be listed apart.
            lists.extend(self.cluster.is_some().then_some((kind, Filter::Unlabelled)));
        }
        lists.retain(|(kind, _)| !self.wants.kinds.contains_key(kind));
        lists.extend(self.wants.kinds.keys().map(|kind| (kind.clone(), Filter::All)));

        let in_each_namespace = |(kind, filter): (GroupKind, Filter)| {
            let version = self.wants.kinds.get(&kind).cloned().flatten();
            self.namespaces.iter().cloned().map(move |namespace| Read {
                version: version.clone(),
                ..Read::new(&kind, namespace, filter.clone())
            })
        };
        let releases = [
            Read::new(&kinds::DEPLOYMENT, None, Filter::Controllers),
            Read::new(&kinds::PROVIDER, None, Filter::All),
        ];
        lists
            .into_iter()
            .flat_map(in_each_namespace)
            .chain(releases)
            .chain(self.wants.schemas.iter().map(Read::crd))
            .collect()
    }

    fn reads_parts_whole(&self) -> bool {
        self.cluster.is_none() || self.wants.watched
    }

    pub fn record(&mut self, listing: &Listing) {
        let Read { kind, namespace, filter, .. } = listing.read.clone();
        self.done.entry((kind, namespace)).or_default().push((filter, listing.outcome.clone()));
        self.note_references(listing);
    }

    pub fn note_references(&mut self, listing: &Listing) {
        for object in listing.objects.values().filter(|object| {
            !kinds::RELEASE_SOURCES.contains(&object.kind) && !object.kind.is_template()
        }) {
            let links = object.links();
            let cluster = if object.kind == kinds::CLUSTER {
                Some(&object.name)
            } else {
                links.cluster.as_ref()
            };
            if self.cluster.as_ref().zip(cluster).is_some_and(|(wanted, own)| wanted != own) {
                continue;
            }
            self.note_class_of(object);
            let is_wanted = |(reference, need): &(Reference, Need)| {
                let is_control_plane = object.kind == kinds::CLUSTER && *need == Need::Expected;
                self.wants.parts || is_control_plane || reference.kind.is_core()
            };
            for (reference, need) in links.references.into_iter().filter(is_wanted) {
                if need == Need::Expected
                    && reference.kind.is_template()
                    && self.reads_parts_whole()
                {
                    let clones = GroupKind::new(
                        &reference.kind.group,
                        reference.kind.kind.trim_end_matches("Template"),
                    );
                    self.foreseen.insert((clones, self.place(&object.namespace)));
                }
                let known = self.open.entry((object.namespace.clone(), reference)).or_insert(need);
                *known = need.max(*known);
            }
        }
    }

    fn note_class_of(&mut self, object: &Object) {
        if object.kind == kinds::CLUSTER && self.wants.parts && !self.wants.watched {
            self.classes.note_cluster(object);
        }
        if object.kind == kinds::CLUSTER_CLASS && self.renders() {
            self.classes.note_class(object);
        }
    }

    /// Otherwise a class only tells where a difference comes from.
    fn renders(&self) -> bool {
        self.wants.kinds.contains_key(&kinds::CLUSTER_CLASS)
    }

    /// The places of classes and their templates that have not been listed whole.
    fn unread_for_classes(&self, pending: &Pending) -> BTreeSet<Place> {
        let is_listed = |place: &Place| {
            self.done.get(place).into_iter().flatten().any(|(filter, _)| *filter == Filter::All)
        };
        let places = self
            .classes
            .wanted
            .iter()
            .map(|(kind, namespace)| (kind.clone(), self.place(namespace)));
        places.filter(|place| !pending.has(&place.0) && !is_listed(place)).collect()
    }

    fn read(&self, (kind, namespace): Place, filter: Filter) -> Read {
        let version = self.wants.kinds.get(&kind).cloned().flatten().or(self
            .classes
            .versions
            .get(&kind)
            .cloned());
        let read = Read { version, ..Read::new(&kind, namespace, filter) };
        if kind == kinds::CLUSTER_CLASS && !self.renders() {
            Read { importance: Importance::Optional, ..read }
        } else {
            read
        }
    }

    fn place(&self, namespace: &str) -> Option<String> {
        (self.namespaces != [None]).then(|| namespace.to_owned())
    }

    /// The reads for the references that are still open, apart from kinds with a `pending` read,
    /// which may bring them.
    pub fn next(&mut self, listings: &[Listing], pending: &Pending) -> Vec<Read> {
        self.close_found(listings, pending);
        let unread = self
            .foreseen
            .iter()
            .filter(|place| !pending.has(&place.0) && !self.done.contains_key(place));
        let mut by_place: BTreeMap<Place, Vec<&str>> =
            unread.map(|place| (place.clone(), Vec::new())).collect();
        let mut needed: BTreeSet<Place> = by_place.keys().cloned().collect();
        for ((namespace, reference), need) in
            self.open.iter().filter(|((_, it), _)| !pending.has(&it.kind))
        {
            let place = (reference.kind.clone(), self.place(namespace));
            if !self.is_settled(&reference.name, &place, *need) {
                needed.extend((*need != Need::Detail).then(|| place.clone()));
                by_place.entry(place).or_default().push(&reference.name);
            }
        }
        let whole = self.unread_for_classes(pending);
        by_place.retain(|place, _| !whole.contains(place));
        let mut reads: Vec<Read> =
            whole.into_iter().map(|place| self.read(place, Filter::All)).collect();
        for (place, names) in by_place {
            for filter in self.filters(&place, &names) {
                let mut read = self.read(place.clone(), filter);
                if !needed.contains(&place) {
                    read.importance = Importance::Optional;
                }
                reads.push(read);
            }
        }
        // The classes say in which version to read the templates.
        let awaits_class = pending.has(&kinds::CLUSTER_CLASS)
            || reads.iter().any(|it| it.kind == kinds::CLUSTER_CLASS);
        if self.renders() && (awaits_class || pending.has(&kinds::CLUSTER)) {
            reads.retain(|read| !read.kind.is_template());
        }
        reads.extend(self.schemas_for_classes());
        reads
    }

    /// A plan of manifests needs the defaults that the server gives the copies which a class renders.
    fn schemas_for_classes(&mut self) -> Vec<Read> {
        let mut reads = Vec::new();
        if self.wants.manifests.is_empty() {
            return reads;
        }
        for (kind, _) in &self.classes.wanted {
            if roles::is_machine_template(kind) && self.asked_schemas.insert(kind.clone()) {
                reads.push(Read::crd(kind));
            }
        }
        reads
    }

    fn close_found(&mut self, listings: &[Listing], pending: &Pending) {
        let mut by_place: BTreeMap<_, Vec<&Listing>> = BTreeMap::new();
        for listing in listings {
            by_place
                .entry((&listing.read.kind, listing.read.namespace.as_deref()))
                .or_default()
                .push(listing);
        }
        self.open.retain(|(namespace, reference), _| {
            if pending.has(&reference.kind) {
                return true;
            }
            let (key, places) =
                ((namespace.clone(), reference.name.clone()), [None, Some(namespace.as_str())]);
            let mut listings = places
                .into_iter()
                .filter_map(|place| by_place.get(&(&reference.kind, place)))
                .flatten();
            !listings.any(|listing| listing.objects.contains_key(&key))
        });
    }

    /// To match a label, a server may have to decode every object of the kind; for a name it reads
    /// one.
    fn filters(&self, place @ (kind, namespace): &Place, names: &[&str]) -> Vec<Filter> {
        let (Some(cluster), false) = (&self.cluster, self.reads_parts_whole()) else {
            return vec![Filter::All];
        };
        if namespace.is_some()
            && names.len() <= MOST_BY_NAME
            && names.iter().all(|name| is_selectable(name))
        {
            return names.iter().map(|name| Filter::Name(name.to_string())).collect();
        }
        if !self.done.contains_key(place) && !kind.is_template() {
            return vec![Filter::Cluster(cluster.clone())];
        }
        vec![Filter::All]
    }

    /// Objects change between two lists, so one that should exist is looked for twice before it is
    /// called missing.
    fn is_settled(&self, name: &str, place: &Place, need: Need) -> bool {
        let reads = self.done.get(place).into_iter().flatten();
        let would_show = reads.clone().filter(|(filter, _)| filter.admits_name(name)).count();
        let by_label =
            reads.clone().filter(|(filter, _)| matches!(filter, Filter::Cluster(_))).count();
        let looks_needed = if need == Need::Expected && !self.wants.watched { 2 } else { 1 };
        reads.clone().any(|(_, outcome)| *outcome != ReadOutcome::Listed)
            || would_show > 0 && would_show + by_label >= looks_needed
            || self.wants.watched && by_label > 0
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::store::Object;

    fn listing(read: Read, objects: impl IntoIterator<Item = serde_json::Value>) -> Listing {
        let mut listing = Listing::new(read);
        objects
            .into_iter()
            .for_each(|object| listing.add(Object::parse(object.to_string().into(), None)));
        listing
    }

    fn machine(number: usize) -> serde_json::Value {
        let config = json!({"apiGroup": kinds::KUBEADM_CONFIG.group, "kind": "KubeadmConfig", "name": format!("c{number}")});
        json!({
            "apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Machine",
            "metadata": {"namespace": "ns", "name": format!("m{number}")},
            "spec": {"clusterName": "prod", "bootstrap": {"configRef": config}},
        })
    }

    #[derive(Clone, Copy, Debug)]
    enum Server {
        HasTheConfig,
        LacksIt,
        Forbids,
    }

    /// The filters of all the reads for the configs of so many Machines.
    fn filters(
        cluster: Option<&str>,
        watched: bool,
        machines: usize,
        server: Server,
    ) -> Vec<Filter> {
        let scope = Scope {
            namespaces: Some(["ns".to_owned()].into()),
            cluster: cluster.map(str::to_owned),
            selector: None,
        };
        let mut reads = Reads::new(&scope, &Wants { parts: true, watched, ..Wants::default() });
        let read = |kind: &GroupKind| Read::new(kind, Some("ns".to_owned()), Filter::All);
        let mut listings = vec![listing(read(&kinds::MACHINE), (0..machines).map(machine))];
        reads.record(&listings[0]);
        assert_eq!(reads.next(&listings, &Pending([(kinds::KUBEADM_CONFIG, 1)].into())), []);
        let config = json!({"apiVersion": "bootstrap.cluster.x-k8s.io/v1beta2", "kind": "KubeadmConfig", "metadata": {"namespace": "ns", "name": "c0"}});
        while let Some(read) = reads.next(&listings, &Pending::default()).pop() {
            let answer = match server {
                Server::HasTheConfig => listing(read, [config.clone()]),
                Server::LacksIt => listing(read, []),
                Server::Forbids => Listing { outcome: ReadOutcome::Forbidden, ..listing(read, []) },
            };
            reads.record(&answer);
            listings.push(answer);
        }
        listings.into_iter().skip(1).map(|listing| listing.read.filter).collect()
    }

    #[test]
    fn a_reference_leads_to_the_cheapest_reads_that_settle_it() {
        let (named, labelled) =
            (|| Filter::Name("c0".to_owned()), Filter::Cluster("prod".to_owned()));
        for (cluster, watched, machines, server, expected) in [
            (None, false, 1, Server::HasTheConfig, vec![Filter::All]),
            (None, false, 1, Server::LacksIt, vec![Filter::All, Filter::All]),
            (None, false, 1, Server::Forbids, vec![Filter::All]),
            (None, false, 0, Server::LacksIt, vec![]),
            (Some("prod"), false, 1, Server::HasTheConfig, vec![named()]),
            (Some("prod"), false, 1, Server::LacksIt, vec![named(), named()]),
            (Some("prod"), false, MOST_BY_NAME + 1, Server::LacksIt, vec![labelled, Filter::All]),
            (Some("prod"), true, 1, Server::LacksIt, vec![Filter::All]),
            (Some("other"), false, 1, Server::LacksIt, vec![]),
        ] {
            assert_eq!(
                filters(cluster, watched, machines, server),
                expected,
                "{cluster:?} {watched} {server:?}"
            );
        }
    }
}
