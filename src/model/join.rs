//! Sorts a Cluster's objects into groups. An object goes by its owner references, and an orphan
//! goes to the controller that would adopt it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::cluster::{Cluster, ClusterId, ClusterSpec, Topology};
use super::group::{ControllerKind, Group};
use super::group_spec::{GroupSpec, MachineSet, Owner};
use super::label_index::LabelIndex;
use super::machine::{Machine, MachineSpec, Ownership};
use super::members::Members;
use super::meta::Meta;
use super::provider_object::ProviderObject;
use super::resource::Resource;
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::schema::services::Service;
use crate::store::{Lookup, Object, Store};
use crate::tree::json;

/// Parses a Cluster's `object` and the `members` that name it, and joins them.
pub fn cluster<'a>(
    store: &'a Store,
    id: &ClusterId,
    object: Lookup<&Arc<Object>>,
    members: &[&Arc<Object>],
) -> Cluster<'a> {
    let resource: Lookup<Resource<ClusterSpec>> = object.and_then(Resource::parse_well_formed);
    let machines: Vec<Resource<MachineSpec>> =
        of_kind(members, kinds::MACHINE).map(Resource::parse).collect();

    let mut control_plane = None;
    let mut unreferenced_control_plane = None;
    match resource.found() {
        Some(cluster) => match &cluster.spec.control_plane_ref {
            Some(reference) if !reference.name.is_empty() => {
                control_plane = Some(reference.clone());
            }
            _ => unreferenced_control_plane = control_plane_among(members, &machines),
        },
        None => control_plane = control_plane_among(members, &machines),
    }

    let mut builder = GroupsBuilder::new(store, &id.namespace, control_plane);
    for kind in [kinds::MACHINE_DEPLOYMENT, kinds::MACHINE_POOL] {
        for owner in of_kind(members, kind) {
            builder.ensure_group(&owner.reference());
        }
    }
    builder.add_sets(of_kind(members, kinds::MACHINE_SET).map(Resource::parse).collect());
    builder.add_machines(machines);

    let mut groups: Vec<Group> = builder.groups.into_values().collect();
    groups.sort_by_key(|group| group.controller.rank());
    if let Some(cluster) = resource.found()
        && let Some(topology) = &cluster.spec.topology
    {
        set_topology_positions(&mut groups, topology);
    }

    let mut cluster = Cluster {
        store,
        store_before_change: None,
        dependents: Arc::default(),
        namespace: id.namespace.clone(),
        name: id.name.clone(),
        resource,
        groups,
        health_checks: of_kind(members, kinds::MACHINE_HEALTH_CHECK).map(Resource::parse).collect(),
        unreferenced_control_plane,
    };
    cluster.drop_deleted_control_plane();
    cluster
}

impl Cluster<'_> {
    /// Joins one of the Cluster's groups again, with `objects` in place of its Machines and of what
    /// they refer to.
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

fn of_kind<'a>(
    members: &'a [&'a Arc<Object>],
    kind: GroupKind,
) -> impl Iterator<Item = &'a Arc<Object>> {
    members.iter().copied().filter(move |object| object.kind == kind)
}

/// Finds a control plane that is a member of the Cluster, or else one that owns a Machine of it.
fn control_plane_among(
    members: &[&Arc<Object>],
    machines: &[Resource<MachineSpec>],
) -> Option<Reference> {
    if let Some(member) = members.iter().find(|member| member.kind.is_control_plane()) {
        return Some(member.reference());
    }
    let mut owners = machines.iter().flat_map(|machine| machine.meta.owners());
    owners.find(|owner| owner.kind.is_control_plane()).cloned()
}

fn set_topology_positions(groups: &mut [Group], topology: &Topology) {
    if topology.version.is_empty() {
        return;
    }
    for group in groups.iter_mut() {
        if group.is_control_plane() && group.controller.has_owner() {
            group.topology_position = Some(0);
        }
    }
    for (controller, name_label) in [
        (ControllerKind::Deployment, keys::TOPOLOGY_DEPLOYMENT_NAME),
        (ControllerKind::Pool, keys::TOPOLOGY_POOL_NAME),
    ] {
        let mut positions = HashMap::new();
        for (position, entry) in topology.entries(controller).iter().enumerate() {
            positions.entry(entry.name.as_str()).or_insert(position);
        }
        for group in groups.iter_mut() {
            if group.controller == controller
                && let Some(owner) = group.owner()
                && let Some(name) = owner.meta.label(name_label)
            {
                group.topology_position = positions.get(name).copied();
            }
        }
    }
}

/// The groups of one Cluster, while its MachineSets and then its Machines are added.
struct GroupsBuilder<'a> {
    store: &'a Store,
    namespace: &'a str,
    control_plane: Option<Reference>,
    groups: BTreeMap<Reference, Group>,
    /// The group of each MachineSet that was added, by the MachineSet's name.
    group_of_set: HashMap<String, Reference>,
}

impl<'a> GroupsBuilder<'a> {
    fn new(store: &'a Store, namespace: &'a str, control_plane: Option<Reference>) -> Self {
        let mut builder = Self {
            store,
            namespace,
            control_plane: control_plane.clone(),
            groups: BTreeMap::new(),
            group_of_set: HashMap::new(),
        };
        if let Some(control_plane) = &control_plane {
            builder.ensure_group(control_plane);
        }
        builder
    }

    /// Returns the group that `reference` names. Its owner is parsed only the first time.
    fn ensure_group(&mut self, reference: &Reference) -> &mut Group {
        let owner = if self.groups.contains_key(reference) || reference.kind == kinds::MACHINE {
            Lookup::Missing
        } else {
            self.read_owner(reference)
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

    fn add_sets(&mut self, sets: Vec<MachineSet>) {
        let adopters = adopters(self.owners(ControllerKind::Deployment), &sets);
        for (set, adopter) in sets.into_iter().zip(adopters) {
            let name = set.name().to_owned();
            let kind = kinds::MACHINE_DEPLOYMENT;
            if let Some(deployment) = self.parent(&set.meta, &kind, adopter, keys::DEPLOYMENT_NAME)
            {
                self.ensure_group(&deployment).sets.push(set);
                self.group_of_set.insert(name, deployment);
            } else {
                // A MachineSet without a MachineDeployment is the owner of its own group.
                self.ensure_group(&set.reference());
                self.group_of_set.insert(name, set.reference());
            }
        }
    }

    fn add_machines(&mut self, machines: Vec<Resource<MachineSpec>>) {
        let sets_of_deployments = self.groups.values().flat_map(|group| &group.sets);
        let lone_sets = self.owners(ControllerKind::Set);
        let adopters = adopters(sets_of_deployments.chain(lone_sets), &machines);
        for (machine, adopter) in machines.into_iter().zip(adopters) {
            let set = self.parent(&machine.meta, &kinds::MACHINE_SET, adopter, keys::SET_NAME);
            self.add_machine(machine, set.map(|set| set.name));
        }
    }

    fn add_machine(&mut self, resource: Resource<MachineSpec>, set: Option<String>) {
        let owner = self.owner_of_machine(&resource.meta, set.as_deref());
        let ownership = match &owner {
            Some(owner) if will_adopt(owner, &resource.meta) => Ownership::Orphan,
            _ => Ownership::Owned,
        };
        let config = self.read_bootstrap_config(&resource.spec, owner.as_ref());
        let infrastructure = self.read_provider_object(resource.spec.infrastructure_ref.as_ref());

        let group = match &owner {
            Some(owner) => self.ensure_group(owner),
            None => self.ensure_group_of_other_machine(&resource),
        };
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

    /// Finds the control plane, MachineDeployment, lone MachineSet or MachinePool of a Machine.
    fn owner_of_machine(&self, machine: &Meta, set: Option<&str>) -> Option<Reference> {
        if let Some(control_plane) = &self.control_plane
            && machine.labels.contains_key(keys::CONTROL_PLANE)
            && (machine.controller().is_none()
                || machine.owners().any(|owner| owner == control_plane))
        {
            return Some(control_plane.clone());
        }
        if let Some(set) = set {
            if let Some(owner) = self.group_of_set.get(set) {
                return Some(owner.clone());
            }
            // The MachineSet was not read, so only the Machine's label can name its owner.
            return match machine.label(keys::DEPLOYMENT_NAME) {
                Some(deployment) => Some(Reference::new(&kinds::MACHINE_DEPLOYMENT, deployment)),
                None => Some(Reference::new(&kinds::MACHINE_SET, set)),
            };
        }
        if let Some(pool) = machine.owner_of_kind(&kinds::MACHINE_POOL) {
            return Some(pool.clone());
        }
        Some(Reference::new(&kinds::MACHINE_POOL, machine.label(keys::POOL_NAME)?))
    }

    /// A Machine without an owner in one of Cluster API's roles goes with any other controller that
    /// it has, such as external etcd's. Otherwise it is a group of its own.
    fn ensure_group_of_other_machine(&mut self, machine: &Resource<MachineSpec>) -> &mut Group {
        let controller = machine.meta.controller().filter(|owner| !owner.kind.is_core());
        let Some(controller) = controller else {
            let group = self.ensure_group(&machine.reference());
            if machine.meta.labels.contains_key(keys::CONTROL_PLANE) {
                group.controller = ControllerKind::LoneControlPlaneMachine;
            }
            return group;
        };
        let is_control_plane = self.control_plane.as_ref() == Some(controller);
        let group = self.ensure_group(controller);
        if group.machines.is_empty() && !is_control_plane {
            group.controller = ControllerKind::OtherOwner;
            // No rule reads an object of an unknown role, so it is no gap that it cannot be read.
            if group.owner.gap().is_some() {
                group.owner = Lookup::Missing;
            }
        }
        group
    }

    /// Finds the object of `kind` that owns `child` or would adopt it.
    fn parent(
        &self,
        child: &Meta,
        kind: &GroupKind,
        adopter: Option<Reference>,
        name_label: &str,
    ) -> Option<Reference> {
        if let Some(owner) = child.owner_of_kind(kind) {
            return Some(owner.clone());
        }
        if adopter.is_some() {
            return adopter;
        }
        // The object that the label names might adopt the child, if its selector is unknown.
        let labelled = Reference::new(kind, child.label(name_label)?);
        if self.read_owner(&labelled).gap().is_some() {
            return Some(labelled);
        }
        None
    }

    fn owners(&self, controller: ControllerKind) -> impl Iterator<Item = &Owner> {
        let groups = self.groups.values().filter(move |group| group.controller == controller);
        groups.filter_map(Group::owner)
    }

    fn read_owner(&self, reference: &Reference) -> Lookup<Resource<GroupSpec>> {
        self.store.lookup(self.namespace, reference).and_then(Resource::parse_well_formed)
    }

    fn read_bootstrap_config(
        &self,
        machine: &MachineSpec,
        owner: Option<&Reference>,
    ) -> Lookup<ProviderObject> {
        let Some(config) = &machine.bootstrap.config_ref else { return Lookup::Missing };
        // KCP reads a KubeadmConfig of that name, whatever kind the reference gives.
        if owner.is_some_and(|owner| owner.kind == kinds::KCP) {
            let kubeadm_config = Reference::new(&kinds::KUBEADM_CONFIG, &config.name);
            return self.read_provider_object(Some(&kubeadm_config));
        }
        self.read_provider_object(Some(config))
    }

    fn read_provider_object(&self, reference: Option<&Reference>) -> Lookup<ProviderObject> {
        match reference {
            Some(reference) if !reference.name.is_empty() => {
                self.store.lookup(self.namespace, reference).and_then(ProviderObject::parse)
            }
            _ => Lookup::Missing,
        }
    }
}

/// Finds, for each of `objects` that has no controller, the first candidate that selects it.
fn adopters<'a, S>(
    candidates: impl Iterator<Item = &'a Owner>,
    objects: &[Resource<S>],
) -> Vec<Option<Reference>> {
    let mut orphans = LabelIndex::new();
    for (position, object) in objects.iter().enumerate() {
        if object.meta.controller().is_none() {
            orphans.insert(&object.meta.labels, position);
        }
    }
    let mut adopters = vec![None; objects.len()];
    for candidate in candidates {
        if candidate.spec.selector.is_empty() {
            continue;
        }
        for position in orphans.matching(&candidate.spec.selector) {
            if adopters[position].is_none() {
                adopters[position] = Some(candidate.reference());
            }
        }
    }
    adopters
}

/// Whether the Machine is an orphan that `owner` will adopt. A control plane that manages Nodes in
/// place adopts no Machines.
fn will_adopt(owner: &Reference, machine: &Meta) -> bool {
    machine.controller().is_none()
        && machine.owners().all(|other| other.kind == kinds::CLUSTER)
        && Service::of(&owner.kind).node_management.is_none()
}

/// External etcd runs no kubelet, and some providers can make control plane Machines without one.
fn runs_kubelet(group: &Group, machine: &Meta) -> bool {
    let Some(provider) = group.provider() else {
        return !group.reference.kind.is_external_etcd();
    };
    let facts = provider.facts();
    let Some(config_runs_kubelet) = facts.runs_kubelet else { return true };
    // The config that the Machine was made with outranks the control plane's current one.
    if let Some(key) = facts.config_copy
        && let Some(copy) = machine.annotation(key)
        && let Ok(config) = serde_json::from_str(copy)
    {
        return config_runs_kubelet(&config);
    }
    if let Some(control_plane) = group.owner()
        && let Some(config) = json::take(&mut control_plane.written_spec(), facts.config_at)
    {
        return config_runs_kubelet(&config);
    }
    true
}
