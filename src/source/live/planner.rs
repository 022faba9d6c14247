//! Decides which lists a command needs. Their number depends on the kinds, and never on how many
//! Clusters there are.

use std::collections::{BTreeMap, BTreeSet};

use super::classes::Classes;
use super::listing::Listing;
use super::read::{Importance, Read};
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::{Presence, Reference};
use crate::schema::roles;
use crate::store::{Filter, Object, ReadOutcome, Scope};

/// For one Cluster, up to this many objects of a kind are asked for by name.
const MOST_BY_NAME: usize = 8;
/// Beyond this many namespaces, one list across all of them is cheaper.
const MOST_NAMESPACES: usize = 3;
/// Kubernetes takes no longer value for a label.
const LONGEST_LABEL: usize = 63;

/// What a command needs besides Clusters, their groups and their Machines.
#[derive(Clone, Debug, Default)]
pub struct Wants {
    /// Bootstrap configs, infrastructure machines, templates and health checks.
    pub provider_objects: bool,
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

/// The caller asks for `first`, records each answer, and asks for `next` for as long as the
/// recorded objects lead to others.
pub struct ReadPlanner {
    wants: Wants,
    /// The Cluster that the server can filter for.
    cluster: Option<String>,
    /// `None` stands for all namespaces.
    namespaces: Vec<Option<String>>,
    /// References by namespace, until the objects behind them are seen.
    unresolved: BTreeMap<(String, Reference), Presence>,
    /// Kinds that a group clones from its templates. They can be listed before the Machines that
    /// name them arrive.
    cloned_kinds: BTreeSet<KindInNamespace>,
    /// The kinds whose CRD has been asked for.
    asked_schemas: BTreeSet<GroupKind>,
    classes: Classes,
    answered: BTreeMap<KindInNamespace, Vec<(Filter, ReadOutcome)>>,
}

/// A kind in one namespace, or in all.
type KindInNamespace = (GroupKind, Option<String>);

/// How many lists of each kind are on their way.
#[derive(Default)]
pub struct ListsInFlight(BTreeMap<GroupKind, usize>);

impl ListsInFlight {
    pub fn add(&mut self, reads: &[Read]) {
        for read in reads {
            *self.0.entry(read.kind.clone()).or_default() += 1;
        }
    }

    pub fn remove_one(&mut self, kind: &GroupKind) {
        if let Some(count) = self.0.get_mut(kind) {
            *count -= 1;
        }
    }

    pub fn has(&self, kind: &GroupKind) -> bool {
        self.0.get(kind).is_some_and(|count| *count > 0)
    }
}

impl ReadPlanner {
    pub fn new(scope: &Scope, wants: &Wants) -> Self {
        let mut planner = Self::by_namespace(scope, wants);
        if planner.namespaces.len() > MOST_NAMESPACES {
            planner.namespaces = vec![None];
        }
        planner
    }

    /// A planner that never lists across namespaces, unless the scope is all of them.
    pub fn by_namespace(scope: &Scope, wants: &Wants) -> Self {
        let namespaces = match &scope.namespaces {
            Some(names) => names.iter().cloned().map(Some).collect(),
            None => vec![None],
        };
        let cluster = match &scope.cluster {
            Some(name) if is_selectable(name) && name.len() <= LONGEST_LABEL => Some(name.clone()),
            _ => None,
        };
        let mut planner = Self {
            wants: wants.clone(),
            classes: Classes::default(),
            cluster,
            namespaces,
            unresolved: BTreeMap::new(),
            cloned_kinds: BTreeSet::new(),
            asked_schemas: wants.schemas.clone(),
            answered: BTreeMap::new(),
        };
        for manifest in &wants.manifests {
            planner.note_class_of(manifest);
        }
        planner
    }

    pub fn is_wider_than(&self, scope: &Scope) -> bool {
        scope.namespaces.is_some() && self.namespaces == [None]
    }

    /// The lists that are known to be needed before any object is seen.
    pub fn first(&self) -> Vec<Read> {
        let mut lists = self.lists_of_cluster_members();
        lists.retain(|(kind, _)| !self.wants.kinds.contains_key(kind));
        for kind in self.wants.kinds.keys() {
            lists.push((kind.clone(), Filter::All));
        }

        let mut reads = Vec::new();
        for (kind, filter) in lists {
            for namespace in &self.namespaces {
                let mut read = Read::new(&kind, namespace.clone(), filter.clone());
                read.version = self.wanted_version(&kind);
                reads.push(read);
            }
        }
        reads.push(Read::new(&kinds::DEPLOYMENT, None, Filter::Controllers));
        reads.push(Read::new(&kinds::PROVIDER, None, Filter::All));
        reads.extend(self.wants.schemas.iter().map(Read::crd));
        reads
    }

    /// The largest lists come first, so that they do not wait for a free slot.
    fn lists_of_cluster_members(&self) -> Vec<(GroupKind, Filter)> {
        let (by_name, by_label) = match &self.cluster {
            Some(name) => (Filter::Name(name.clone()), Filter::Cluster(name.clone())),
            None => (Filter::All, Filter::All),
        };
        let mut lists = vec![(kinds::MACHINE, by_label.clone())];
        if self.lists_whole_kinds() {
            if self.wants.provider_objects {
                lists.push((kinds::KUBEADM_CONFIG, Filter::All));
            }
            lists.push((kinds::KCP, Filter::All));
        }
        lists.push((kinds::CLUSTER, by_name));
        for kind in kinds::MEMBERS {
            if kind == kinds::MACHINE_HEALTH_CHECK && !self.wants.provider_objects {
                continue;
            }
            if kind != kinds::MACHINE {
                lists.push((kind.clone(), by_label.clone()));
            }
            // No reference leads to a member, so one that lacks the label has to be listed apart.
            if self.cluster.is_some() {
                lists.push((kind, Filter::Unlabelled));
            }
        }
        lists
    }

    /// Whether a referenced kind is listed without a filter.
    fn lists_whole_kinds(&self) -> bool {
        self.cluster.is_none() || self.wants.watched
    }

    fn wanted_version(&self, kind: &GroupKind) -> Option<String> {
        self.wants.kinds.get(kind)?.clone()
    }

    pub fn record(&mut self, listing: &Listing) {
        let Read { kind, namespace, filter, .. } = listing.read.clone();
        self.answered.entry((kind, namespace)).or_default().push((filter, listing.outcome.clone()));
        self.note_references(listing);
    }

    pub fn note_references(&mut self, listing: &Listing) {
        for object in listing.objects.values() {
            if !kinds::RELEASE_SOURCES.contains(&object.kind) && !object.kind.is_template() {
                self.note_references_of(object);
            }
        }
    }

    fn note_references_of(&mut self, object: &Object) {
        let links = object.links();
        let is_cluster = object.kind == kinds::CLUSTER;
        let cluster = if is_cluster { Some(&object.name) } else { links.cluster.as_ref() };
        if let (Some(wanted), Some(own)) = (&self.cluster, cluster)
            && wanted != own
        {
            return;
        }
        self.note_class_of(object);
        for (reference, need) in links.references {
            let is_expected = need == Presence::Expected;
            let is_control_plane = is_cluster && is_expected;
            if !self.wants.provider_objects && !is_control_plane && !reference.kind.is_core() {
                continue;
            }
            if is_expected && reference.kind.is_template() && self.lists_whole_kinds() {
                let GroupKind { group, kind } = &reference.kind;
                let cloned = GroupKind::new(group, kind.trim_end_matches("Template"));
                self.cloned_kinds.insert((cloned, self.namespace_to_list(&object.namespace)));
            }
            let key = (object.namespace.clone(), reference);
            let strongest = self.unresolved.entry(key).or_insert(need);
            *strongest = need.max(*strongest);
        }
    }

    fn note_class_of(&mut self, object: &Object) {
        if object.kind == kinds::CLUSTER && self.wants.provider_objects && !self.wants.watched {
            self.classes.note_cluster(object);
        }
        if object.kind == kinds::CLUSTER_CLASS && self.renders_classes() {
            self.classes.note_class(object);
        }
    }

    /// A command that renders no class uses one only to say where a difference comes from.
    fn renders_classes(&self) -> bool {
        self.wants.kinds.contains_key(&kinds::CLUSTER_CLASS)
    }

    fn namespace_to_list(&self, namespace: &str) -> Option<String> {
        if self.namespaces == [None] { None } else { Some(namespace.to_owned()) }
    }

    /// The reads for the references that are still unresolved. A kind with a list in flight is
    /// left out, since that list may bring the objects.
    pub fn next(&mut self, listings: &[Listing], in_flight: &ListsInFlight) -> Vec<Read> {
        self.drop_resolved_references(listings, in_flight);

        let mut names_to_find: BTreeMap<KindInNamespace, Vec<&str>> = BTreeMap::new();
        let mut essential = BTreeSet::new();
        for place in &self.cloned_kinds {
            if !in_flight.has(&place.0) && !self.answered.contains_key(place) {
                names_to_find.insert(place.clone(), Vec::new());
                essential.insert(place.clone());
            }
        }
        for ((namespace, reference), need) in &self.unresolved {
            if in_flight.has(&reference.kind) {
                continue;
            }
            let place = (reference.kind.clone(), self.namespace_to_list(namespace));
            if self.has_searched_enough(&reference.name, &place, *need) {
                continue;
            }
            if *need != Presence::Optional {
                essential.insert(place.clone());
            }
            names_to_find.entry(place).or_default().push(&reference.name);
        }

        let mut reads = Vec::new();
        for place in self.unread_for_classes(in_flight) {
            names_to_find.remove(&place);
            reads.push(self.read(place, Filter::All));
        }
        for (place, names) in names_to_find {
            for filter in self.cheapest_filters(&place, &names) {
                let mut read = self.read(place.clone(), filter);
                if !essential.contains(&place) {
                    read.importance = Importance::Optional;
                }
                reads.push(read);
            }
        }
        // The classes say in which version to read the templates, so those wait for them.
        let awaits_class = in_flight.has(&kinds::CLUSTER)
            || in_flight.has(&kinds::CLUSTER_CLASS)
            || reads.iter().any(|read| read.kind == kinds::CLUSTER_CLASS);
        if self.renders_classes() && awaits_class {
            reads.retain(|read| !read.kind.is_template());
        }
        reads.extend(self.schemas_for_classes());
        reads
    }

    fn drop_resolved_references(&mut self, listings: &[Listing], in_flight: &ListsInFlight) {
        let mut by_place: BTreeMap<_, Vec<&Listing>> = BTreeMap::new();
        for listing in listings {
            let place = (&listing.read.kind, listing.read.namespace.as_deref());
            by_place.entry(place).or_default().push(listing);
        }
        self.unresolved.retain(|(namespace, reference), _| {
            if in_flight.has(&reference.kind) {
                return true;
            }
            let key = (namespace.clone(), reference.name.clone());
            for listed_in in [None, Some(namespace.as_str())] {
                let Some(listings) = by_place.get(&(&reference.kind, listed_in)) else { continue };
                if listings.iter().any(|listing| listing.objects.contains_key(&key)) {
                    return false;
                }
            }
            true
        });
    }

    /// Objects change between two lists, so one that should exist is looked for twice before it is
    /// called missing.
    fn has_searched_enough(&self, name: &str, place: &KindInNamespace, need: Presence) -> bool {
        let (mut would_show_it, mut by_label) = (0, 0);
        for (filter, outcome) in self.answers_for(place) {
            if *outcome != ReadOutcome::Listed {
                return true;
            }
            if filter.admits_name(name) {
                would_show_it += 1;
            }
            if matches!(filter, Filter::Cluster(_)) {
                by_label += 1;
            }
        }
        if self.wants.watched {
            return would_show_it + by_label > 0;
        }
        let searches_needed = if need == Presence::Expected { 2 } else { 1 };
        would_show_it > 0 && would_show_it + by_label >= searches_needed
    }

    fn answers_for(&self, place: &KindInNamespace) -> &[(Filter, ReadOutcome)] {
        self.answered.get(place).map_or(&[], Vec::as_slice)
    }

    /// The places of classes and their templates that have not been listed whole.
    fn unread_for_classes(&self, in_flight: &ListsInFlight) -> BTreeSet<KindInNamespace> {
        let mut unread = BTreeSet::new();
        for (kind, namespace) in &self.classes.wanted {
            let place = (kind.clone(), self.namespace_to_list(namespace));
            let is_listed =
                self.answers_for(&place).iter().any(|(filter, _)| *filter == Filter::All);
            if !is_listed && !in_flight.has(kind) {
                unread.insert(place);
            }
        }
        unread
    }

    /// To match a label, a server may have to decode every object of the kind; for a name it reads
    /// one.
    fn cheapest_filters(&self, place: &KindInNamespace, names: &[&str]) -> Vec<Filter> {
        let (kind, namespace) = place;
        let (Some(cluster), false) = (&self.cluster, self.lists_whole_kinds()) else {
            return vec![Filter::All];
        };
        if namespace.is_some()
            && names.len() <= MOST_BY_NAME
            && names.iter().all(|name| is_selectable(name))
        {
            return names.iter().map(|name| Filter::Name(name.to_string())).collect();
        }
        if !self.answered.contains_key(place) && !kind.is_template() {
            return vec![Filter::Cluster(cluster.clone())];
        }
        vec![Filter::All]
    }

    fn read(&self, (kind, namespace): KindInNamespace, filter: Filter) -> Read {
        let mut read = Read::new(&kind, namespace, filter);
        read.version = self.wanted_version(&kind).or(self.classes.versions.get(&kind).cloned());
        if kind == kinds::CLUSTER_CLASS && !self.renders_classes() {
            read.importance = Importance::Optional;
        }
        read
    }

    /// A plan of manifests needs the defaults that the server gives to the templates which a class
    /// renders.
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
}

/// Only such a name can stand in a selector.
fn is_selectable(name: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    name.starts_with(is_alphanumeric)
        && name.ends_with(is_alphanumeric)
        && name.chars().all(|c| is_alphanumeric(c) || "-._".contains(c))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::store::Object;

    fn listing(read: Read, objects: impl IntoIterator<Item = serde_json::Value>) -> Listing {
        let mut listing = Listing::new(read);
        for object in objects {
            listing.add(Object::parse(object.to_string().into(), None));
        }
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
    enum Answer {
        HasTheConfig,
        LacksIt,
        Forbids,
    }

    /// The filters of all the reads for the configs of so many Machines.
    fn filters(
        cluster: Option<&str>,
        watched: bool,
        machines: usize,
        server: Answer,
    ) -> Vec<Filter> {
        let scope = Scope {
            namespaces: Some(["ns".to_owned()].into()),
            cluster: cluster.map(str::to_owned),
            selector: None,
        };
        let mut reads = ReadPlanner::new(
            &scope,
            &Wants { provider_objects: true, watched, ..Wants::default() },
        );
        let read = |kind: &GroupKind| Read::new(kind, Some("ns".to_owned()), Filter::All);
        let mut listings = vec![listing(read(&kinds::MACHINE), (0..machines).map(machine))];
        reads.record(&listings[0]);
        assert_eq!(reads.next(&listings, &ListsInFlight([(kinds::KUBEADM_CONFIG, 1)].into())), []);
        let config = json!({"apiVersion": "bootstrap.cluster.x-k8s.io/v1beta2", "kind": "KubeadmConfig", "metadata": {"namespace": "ns", "name": "c0"}});
        while let Some(read) = reads.next(&listings, &ListsInFlight::default()).pop() {
            let answer = match server {
                Answer::HasTheConfig => listing(read, [config.clone()]),
                Answer::LacksIt => listing(read, []),
                Answer::Forbids => Listing { outcome: ReadOutcome::Forbidden, ..listing(read, []) },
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
            (None, false, 1, Answer::HasTheConfig, vec![Filter::All]),
            (None, false, 1, Answer::LacksIt, vec![Filter::All, Filter::All]),
            (None, false, 1, Answer::Forbids, vec![Filter::All]),
            (None, false, 0, Answer::LacksIt, vec![]),
            (Some("prod"), false, 1, Answer::HasTheConfig, vec![named()]),
            (Some("prod"), false, 1, Answer::LacksIt, vec![named(), named()]),
            (Some("prod"), false, MOST_BY_NAME + 1, Answer::LacksIt, vec![labelled, Filter::All]),
            (Some("prod"), true, 1, Answer::LacksIt, vec![Filter::All]),
            (Some("other"), false, 1, Answer::LacksIt, vec![]),
        ] {
            assert_eq!(
                filters(cluster, watched, machines, server),
                expected,
                "{cluster:?} {watched} {server:?}"
            );
        }
    }
}
