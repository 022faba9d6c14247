//! Sorts a Cluster's objects into groups, by owner references first and as adoption would second.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::by_label::ByLabel;
use super::cluster::{Cluster, ClusterId, ClusterSpec, Topology};
use super::group::{ControllerKind, Group, MachineSet, Owner};
use super::machine::{Machine, MachineSpec, Ownership};
use super::members::Members;
use super::meta::Meta;
use super::provider_object::ProviderObject;
use super::resource::{Resource, Spec};
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::providers::Provider;
use crate::schema::references::Reference;
use crate::schema::services::Service;
use crate::store::{Lookup, Object, Store};
use crate::tree::json;

pub fn cluster<'a>(
    store: &'a Store,
    id: &ClusterId,
    object: Lookup<&Arc<Object>>,
    members: &[&Arc<Object>],
) -> Cluster<'a> {
    let of_kind =
        |kind: GroupKind| members.iter().copied().filter(move |object| object.kind == kind);
    let mut joining = Joining {
        store,
        id,
        control_plane: None,
        groups: BTreeMap::new(),
        group_of_set: HashMap::new(),
    };

    let resource: Lookup<Resource<ClusterSpec>> = object.and_then(Resource::parse_sound);
    let machines: Vec<Resource<MachineSpec>> =
        of_kind(kinds::MACHINE).map(Resource::parse).collect();
    let named_by_members = || {
        let owners = machines.iter().flat_map(|machine| machine.meta.owners().cloned());
        members
            .iter()
            .map(|object| object.reference())
            .chain(owners)
            .find(|it| it.kind.is_control_plane())
    };
    joining.control_plane = match resource.found() {
        Some(cluster) => {
            cluster.spec.control_plane_ref.clone().filter(|reference| !reference.name.is_empty())
        }
        None => named_by_members(),
    };
    let unreferenced_control_plane =
        if joining.control_plane.is_none() { named_by_members() } else { None };
    if let Some(control_plane) = joining.control_plane.clone() {
        joining.group(&control_plane);
    }
    for object in of_kind(kinds::MACHINE_DEPLOYMENT).chain(of_kind(kinds::MACHINE_POOL)) {
        joining.group(&object.reference());
    }
    joining.add_sets(of_kind(kinds::MACHINE_SET).map(Resource::parse).collect());
    joining.add_machines(machines);

    let mut groups: Vec<Group> = joining.groups.into_values().collect();
    groups.sort_by_key(|group| group.controller.rank());
    if let Some(topology) = resource.found().and_then(|cluster| cluster.spec.topology.as_ref()) {
        place_in_topology(&mut groups, topology);
    }
    let health_checks = of_kind(kinds::MACHINE_HEALTH_CHECK).map(Resource::parse).collect();
    let ClusterId { namespace, name } = id.clone();
    let dependents = Arc::default();
    Cluster {
        store,
        earlier: None,
        dependents,
        namespace,
        name,
        resource,
        groups,
        health_checks,
        unreferenced_control_plane,
    }
    .without_deleted_control_plane()
}

impl Cluster<'_> {
    /// One of the Cluster's groups, with `objects` in place of its Machines and what they refer to.
    pub fn group_with(&self, group: &Group, objects: Vec<Object>) -> Option<Group> {
        let mut store = Store::default();
        store.insert(group.owner()?.object.clone());
        for object in objects {
            store.insert(object);
        }
        let members = Vec::from_iter(store.all());
        let joined = cluster(&store, &self.id(), Lookup::Missing, &members);
        joined.groups.into_iter().find(|joined| joined.reference == group.reference)
    }
}

fn place_in_topology(groups: &mut [Group], topology: &Topology) {
    if topology.version.is_empty() {
        return;
    }
    for group in
        groups.iter_mut().filter(|group| group.is_control_plane() && group.controller.has_owner())
    {
        group.topology_position = Some(0);
    }
    let lists = [
        (ControllerKind::Deployment, keys::TOPOLOGY_DEPLOYMENT_NAME),
        (ControllerKind::Pool, keys::TOPOLOGY_POOL_NAME),
    ];
    for (kind, label) in lists {
        let entries = topology.entries(kind).iter().enumerate().rev();
        let positions: HashMap<&str, usize> =
            entries.map(|(at, entry)| (entry.name.as_str(), at)).collect();
        for group in groups.iter_mut().filter(|group| group.controller == kind) {
            let name = group.owner().and_then(|owner| owner.meta.label(label));
            group.topology_position = name.and_then(|name| positions.get(name)).copied();
        }
    }
}

struct Joining<'a> {
    store: &'a Store,
    id: &'a ClusterId,
    control_plane: Option<Reference>,
    groups: BTreeMap<Reference, Group>,
    group_of_set: HashMap<String, Reference>,
}

impl Joining<'_> {
    fn sound<S: Spec>(&self, reference: &Reference) -> Lookup<Resource<S>> {
        self.store.lookup(&self.id.namespace, reference).and_then(Resource::parse_sound)
    }

    fn group(&mut self, reference: &Reference) -> &mut Group {
        let is_read = self.groups.contains_key(reference);
        let owner = if is_read || reference.kind == kinds::MACHINE {
            Lookup::Missing
        } else {
            self.sound(reference)
        };
        self.groups.entry(reference.clone()).or_insert_with(|| Group {
            reference: reference.clone(),
            controller: ControllerKind::of(&reference.kind),
            owner,
            topology_position: None,
            sets: Vec::new(),
            machines: Vec::new(),
            members: Members::Read,
        })
    }

    fn owners(&self, controller: ControllerKind) -> impl Iterator<Item = &Owner> {
        self.groups
            .values()
            .filter(move |group| group.controller == controller)
            .filter_map(Group::owner)
    }

    fn add_sets(&mut self, sets: Vec<MachineSet>) {
        let adopters = adopters(self.owners(ControllerKind::Deployment), &sets);
        sets.into_iter().zip(adopters).for_each(|(set, adopter)| self.add_set(set, adopter));
    }

    fn add_machines(&mut self, machines: Vec<Resource<MachineSpec>>) {
        let sets = self
            .groups
            .values()
            .flat_map(|group| &group.sets)
            .chain(self.owners(ControllerKind::Set));
        let adopters = adopters(sets, &machines);
        machines
            .into_iter()
            .zip(adopters)
            .for_each(|(machine, adopter)| self.add_machine(machine, adopter));
    }

    fn add_set(&mut self, set: MachineSet, adopter: Option<Reference>) {
        let deployment =
            (set.meta.owner_of_kind(&kinds::MACHINE_DEPLOYMENT).cloned()).or(adopter).or_else(
                || self.unseen(&kinds::MACHINE_DEPLOYMENT, set.meta.label(keys::DEPLOYMENT_NAME)?),
            );
        let reference = deployment.clone().unwrap_or(set.object.reference());
        self.group_of_set.insert(set.name().to_owned(), reference.clone());
        let group = self.group(&reference);
        group.sets.extend(deployment.map(|_| set));
    }

    fn add_machine(&mut self, resource: Resource<MachineSpec>, adopter: Option<Reference>) {
        let meta = &resource.meta;
        let is_control_plane = meta.labels.contains_key(keys::CONTROL_PLANE);
        let set = self.set_of(meta, adopter).map(|set| set.name);
        let by_label = |kind, label| meta.label(label).map(|name| Reference::new(&kind, name));
        let in_control_plane = |control_plane: &Reference| {
            is_control_plane
                && (meta.controller().is_none()
                    || meta.owners().any(|owner| owner == control_plane))
        };
        let owner = (self.control_plane.clone().filter(in_control_plane))
            .or_else(|| self.group_of_set.get(set.as_ref()?).cloned())
            .or_else(|| {
                set.as_ref()
                    .and_then(|_| by_label(kinds::MACHINE_DEPLOYMENT, keys::DEPLOYMENT_NAME))
            })
            .or_else(|| set.as_ref().map(|set| Reference::new(&kinds::MACHINE_SET, set)))
            .or_else(|| meta.owner_of_kind(&kinds::MACHINE_POOL).cloned())
            .or_else(|| by_label(kinds::MACHINE_POOL, keys::POOL_NAME));
        let other_owner =
            meta.controller().filter(|it| owner.is_none() && !it.kind.is_core()).cloned();
        let adopts = |owner: &Reference| Service::of(&owner.kind).node_management.is_none();
        let is_orphan = owner.as_ref().is_some_and(adopts)
            && meta.controller().is_none()
            && meta.owners().all(|it| it.kind == kinds::CLUSTER);

        let part = |reference: Option<Reference>| match reference
            .filter(|reference| !reference.name.is_empty())
        {
            Some(reference) => {
                self.store.lookup(&self.id.namespace, &reference).and_then(ProviderObject::parse)
            }
            None => Lookup::Missing,
        };
        let mut config = resource.spec.bootstrap.config_ref.clone();
        if owner.as_ref().is_some_and(|owner| owner.kind == kinds::KCP) {
            // This controller reads a KubeadmConfig of that name, whatever kind the reference
            // gives.
            config = config.map(|config| Reference::new(&kinds::KUBEADM_CONFIG, &config.name));
        }
        let (config, infrastructure) =
            (part(config), part(resource.spec.infrastructure_ref.clone()));

        let is_referenced = other_owner == self.control_plane;
        let group =
            self.group(&owner.or(other_owner.clone()).unwrap_or(resource.object.reference()));
        if other_owner.is_some() && group.machines.is_empty() && !is_referenced {
            group.controller = ControllerKind::OtherOwner;
            // Nothing is lost where an object of no known role cannot be read.
            if group.owner.gap().is_some() {
                group.owner = Lookup::Missing;
            }
        }
        if group.controller == ControllerKind::LoneMachine && is_control_plane {
            group.controller = ControllerKind::LoneControlPlaneMachine;
        }
        let ownership = if is_orphan { Ownership::Orphan } else { Ownership::Owned };
        let expects_node = resource.status.node.is_some() || runs_kubelet(group, &resource.meta);
        group.machines.push(Machine {
            resource,
            ownership,
            set,
            config,
            infrastructure,
            expects_node,
        });
    }

    fn set_of(&self, machine: &Meta, adopter: Option<Reference>) -> Option<Reference> {
        (machine.owner_of_kind(&kinds::MACHINE_SET).cloned())
            .or(adopter)
            .or_else(|| self.unseen(&kinds::MACHINE_SET, machine.label(keys::SET_NAME)?))
    }

    /// The object that a label names, if it could not be seen or read and so might adopt.
    fn unseen(&self, kind: &GroupKind, name: &str) -> Option<Reference> {
        let reference = Reference::new(kind, name);
        self.sound::<super::GroupSpec>(&reference).gap().is_some().then_some(reference)
    }
}

fn runs_kubelet(group: &Group, machine: &Meta) -> bool {
    let Some(facts) = group.provider().map(Provider::facts) else {
        return !group.reference.kind.is_external_etcd();
    };
    let Some(runs_kubelet) = facts.runs_kubelet else { return true };
    let copy = facts.config_copy.and_then(|key| machine.annotation(key));
    let made_with = copy.and_then(|copy| serde_json::from_str(copy).ok());
    let asked_for = || json::take(&mut group.owner()?.written_spec(), facts.config_at);
    made_with.or_else(asked_for).is_none_or(|config| runs_kubelet(&config))
}

/// For each object without a controller, the first candidate that selects it.
fn adopters<'a, S>(
    candidates: impl Iterator<Item = &'a Owner>,
    objects: &[Resource<S>],
) -> Vec<Option<Reference>> {
    let orphans =
        objects.iter().enumerate().filter(|(_, object)| object.meta.controller().is_none());
    let orphans = ByLabel::new(orphans.map(|(at, orphan)| (&orphan.meta.labels, at)));
    let mut adopters = vec![None; objects.len()];
    for candidate in candidates.filter(|candidate| !candidate.spec.selector.is_empty()) {
        for at in orphans.matching(&candidate.spec.selector) {
            adopters[at].get_or_insert_with(|| candidate.reference());
        }
    }
    adopters
}
