//! A Cluster with its groups of Machines, and the lookups that rules make from it.

use std::sync::{Arc, OnceLock};

use serde::Deserialize;

use super::class::ClusterClass;
use super::decode::section;
use super::descendants::{Dependents, Descendant};
use super::extension::Extension;
use super::group::{ControllerKind, Group};
use super::group_spec::RolloutSpec;
use super::health_check::HealthCheck;
use super::label_index::LabelIndex;
use super::machine::Machine;
use super::meta::Meta;
use super::provider_object::ProviderObject;
use super::resource::{Resource, Spec};
use crate::schema::conditions::{self, reason};
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::schema::services::NodeManagement;
use crate::store::{Gap, Lookup, Store};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClusterId {
    pub namespace: String,
    pub name: String,
}

pub struct Cluster<'a> {
    pub(super) store: &'a Store,
    /// In a plan, this holds the objects as they were before its change.
    pub(super) store_before_change: Option<&'a Store>,
    /// The whole fleet shares this index, which is built only once a Machine is stuck.
    pub(super) dependents: Arc<OnceLock<Dependents>>,
    pub namespace: String,
    pub name: String,
    pub resource: Lookup<Resource<ClusterSpec>>,
    /// The control plane comes first.
    pub groups: Vec<Group>,
    pub health_checks: Vec<HealthCheck>,
    /// A control plane that names the Cluster or owns one of its Machines, although the Cluster
    /// refers to none.
    pub unreferenced_control_plane: Option<Reference>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterSpec {
    pub paused: bool,
    pub control_plane_ref: Option<Reference>,
    pub infrastructure_ref: Option<Reference>,
    pub control_plane_endpoint: Endpoint,
    /// Only EKS Anywhere's fork of Cluster API has this field.
    pub managed_external_etcd_ref: Option<Reference>,
    pub topology: Option<Topology>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Endpoint {
    host: String,
    port: u32,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Topology {
    pub class_ref: ClassReference,
    pub version: String,
    pub control_plane: TopologyEntry,
    pub workers: TopologyWorkers,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ClassReference {
    pub name: String,
    pub namespace: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TopologyWorkers {
    pub machine_deployments: Vec<TopologyEntry>,
    pub machine_pools: Vec<TopologyEntry>,
}

/// What a topology says about its control plane, one MachineDeployment or one MachinePool.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TopologyEntry {
    pub name: String,
    pub class: String,
    /// From 1.15, a worker's entry can pin a version of its own.
    version: Option<String>,
    pub replicas: Option<u32>,
    pub failure_domain: Option<String>,
    pub rollout: RolloutSpec,
    pub metadata: Meta,
}

impl Spec for ClusterSpec {}

impl Endpoint {
    pub fn is_set(&self) -> bool {
        !self.host.is_empty() && self.port != 0
    }
}

impl Topology {
    /// The entries for groups of one kind, in the order in which they are upgraded.
    pub fn entries(&self, kind: ControllerKind) -> &[TopologyEntry] {
        match kind {
            ControllerKind::Deployment => &self.workers.machine_deployments,
            ControllerKind::Pool => &self.workers.machine_pools,
            ControllerKind::KubeadmControlPlane | ControllerKind::OtherControlPlane => {
                std::slice::from_ref(&self.control_plane)
            }
            ControllerKind::LoneControlPlaneMachine
            | ControllerKind::OtherOwner
            | ControllerKind::Set
            | ControllerKind::LoneMachine => &[],
        }
    }

    /// The version that the group's entry has in place of the topology's.
    pub fn pinned_version(&self, group: &Group) -> Option<&str> {
        self.entry(group)?.version.as_deref().filter(|version| !version.is_empty())
    }

    pub fn entry(&self, group: &Group) -> Option<&TopologyEntry> {
        self.entries(group.controller).get(group.topology_position?)
    }
}

impl<'a> Cluster<'a> {
    /// Rendering a ClusterClass needs the whole store, since it reaches into other namespaces.
    pub fn store(&self) -> &'a Store {
        self.store
    }

    pub fn resource(&self) -> Option<&Resource<ClusterSpec>> {
        self.resource.found()
    }

    pub fn topology(&self) -> Option<&Topology> {
        self.resource()?.spec.topology.as_ref().filter(|topology| !topology.version.is_empty())
    }

    pub fn id(&self) -> ClusterId {
        ClusterId { namespace: self.namespace.clone(), name: self.name.clone() }
    }

    pub fn reference(&self) -> Reference {
        Reference::new(&kinds::CLUSTER, &self.name)
    }

    /// The namespace and the name of the topology's ClusterClass.
    pub fn class_name(&self) -> Option<(&str, &str)> {
        let class = &self.topology()?.class_ref;
        match class.namespace.as_deref() {
            None | Some("") => Some((&self.namespace, &class.name)),
            Some(namespace) => Some((namespace, &class.name)),
        }
    }

    /// The ClusterClass, which is `Missing` also where the Cluster has no topology.
    pub fn class(&self) -> Lookup<ClusterClass> {
        let Some((namespace, name)) = self.class_name() else { return Lookup::Missing };
        self.store
            .lookup(namespace, &Reference::new(&kinds::CLUSTER_CLASS, name))
            .and_then(Resource::parse_well_formed)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.resource()?.meta.annotation(key)
    }

    /// `clusterctl move` pauses a Cluster while it saves it. That pause is over by the time its
    /// files are read, so it does not count.
    pub fn is_paused(&self) -> bool {
        !self.store.files.is_clusterctl_move
            && self.resource().is_some_and(|cluster| cluster.spec.paused)
    }

    pub fn control_plane(&self) -> Option<&Group> {
        self.groups.first().filter(|group| group.is_control_plane())
    }

    /// How the control plane updates all Machines of the Cluster in place, if it does so.
    pub fn node_management(&self) -> Option<&'static NodeManagement> {
        self.control_plane()?.service().node_management
    }

    /// Whether the group runs the API servers, for a control plane that owns no Machines itself.
    pub fn has_api_servers_in(&self, group: &Group) -> bool {
        self.node_management().is_some() && group.machines.iter().any(Machine::is_control_plane)
    }

    /// The object that the Cluster and its groups are generated from, which has the Cluster's name.
    pub fn generated_from(&self) -> Option<Reference> {
        Some(Reference::new(&self.node_management()?.source, &self.name))
    }

    pub fn workers(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|group| !group.is_control_plane())
    }

    pub fn machines(&self) -> impl Iterator<Item = &Machine> {
        self.groups.iter().flat_map(|group| &group.machines)
    }

    /// Each well-formed MachineHealthCheck, with the Machines that it selects.
    pub fn health_check_targets(&self) -> impl Iterator<Item = (&HealthCheck, Vec<&Machine>)> {
        let mut machines = LabelIndex::new();
        for machine in self.machines() {
            if machine.meta.labels.contains_key(keys::CLUSTER_NAME) {
                machines.insert(&machine.meta.labels, machine);
            }
        }
        let well_formed = self.health_checks.iter().filter(|check| check.fault.is_none());
        well_formed.map(move |check| (check, machines.matching(&check.spec.selector)))
    }

    /// The topology's version, or else the control plane's.
    pub fn desired_version(&self) -> Option<&str> {
        match self.topology() {
            Some(topology) => Some(&topology.version),
            None => self.control_plane()?.desired_version(),
        }
    }

    pub fn provider_object(&self, reference: &Reference) -> Lookup<ProviderObject> {
        self.store.lookup(&self.namespace, reference).and_then(ProviderObject::parse)
    }

    /// The infrastructure cluster, if it was read and is not the control plane as well. It only
    /// adds detail, so its absence is no gap.
    pub fn infrastructure(&self) -> Option<ProviderObject> {
        let spec = &self.resource()?.spec;
        let reference = spec.infrastructure_ref.as_ref()?;
        if spec.control_plane_ref.as_ref() == Some(reference) {
            return None;
        }
        let object = self.store.get(&reference.kind, &self.namespace, &reference.name)?;
        ProviderObject::parse(object).ok()
    }

    pub fn is_deleting(&self) -> bool {
        self.resource().is_some_and(Resource::is_deleting)
    }

    /// Leaves out a control plane that was deleted with its Cluster, which still refers to it.
    pub(super) fn drop_deleted_control_plane(&mut self) {
        let Some(control_plane) = self.control_plane() else { return };
        if !self.is_deleting() || !control_plane.machines.is_empty() {
            return;
        }
        let is_unread = control_plane.owner().is_none();
        if control_plane.owner.is_missing() || (is_unread && self.is_deleting_infrastructure()) {
            self.groups.remove(0);
        }
    }

    /// The infrastructure is deleted last, so the control plane is gone by then. Upstream:
    /// `reconcileDelete` in `cluster_controller.go`.
    fn is_deleting_infrastructure(&self) -> bool {
        let last_stages = [reason::WAITING_FOR_INFRASTRUCTURE_DELETION, reason::DELETION_COMPLETED];
        if let Some(cluster) = self.resource()
            && let Some(deleting) = cluster.status.condition(conditions::DELETING)
            && last_stages.contains(&deleting.reason.as_str())
        {
            return true;
        }
        self.infrastructure().is_some_and(|infrastructure| infrastructure.meta.deleted.is_some())
    }

    /// Looks up an object, and also finds one that a plan's change has deleted.
    pub fn provider_object_as_last_seen(&self, reference: &Reference) -> Lookup<ProviderObject> {
        let deleted = self.store.get_deleted(&self.namespace, reference);
        match (self.provider_object(reference), deleted) {
            (Lookup::Missing, Some(object)) => {
                Lookup::Found(object).and_then(ProviderObject::parse)
            }
            (lookup, _) => lookup,
        }
    }

    /// Looks up an object as it was before a plan's change. Outside a plan it is `Missing`.
    pub fn provider_object_before_change(&self, reference: &Reference) -> Lookup<ProviderObject> {
        let Some(earlier) = self.store_before_change else { return Lookup::Missing };
        earlier.lookup(&self.namespace, reference).and_then(ProviderObject::parse)
    }

    /// The objects that an infrastructure machine owns or refers to, and so on down.
    pub fn objects_below(&self, infrastructure: &ProviderObject) -> Vec<Descendant> {
        let dependents = self.dependents.get_or_init(|| Dependents::of(self.store));
        dependents.descendants(self.store, infrastructure)
    }

    pub fn extensions(&self) -> impl Iterator<Item = Extension> {
        Extension::all(self.store)
    }

    /// Finds the namespace of the controller with this provider label, from its Deployment or from
    /// clusterctl's inventory.
    pub fn controller_namespace(&self, provider: &str) -> Option<&str> {
        let deployments = self.store.of_kind(&kinds::DEPLOYMENT);
        for object in deployments.chain(self.store.of_kind(&kinds::PROVIDER)) {
            if let Ok(meta) = section::<Meta>("metadata", &object.sections.metadata)
                && meta.label(keys::PROVIDER) == Some(provider)
            {
                return Some(&object.namespace);
            }
        }
        None
    }

    /// Why some of the Cluster's objects of `kind` may not have been read.
    pub fn gap(&self, kind: &GroupKind) -> Option<Gap> {
        self.store.gap_in_cluster(kind, &self.namespace, &self.name)
    }

    /// Why it is not known whether the object exists.
    pub fn gap_at(&self, reference: &Reference) -> Option<Gap> {
        self.store.lookup(&self.namespace, reference).gap().cloned()
    }

    /// Whether the namespace shows any object of `kind`: a dump that has none may have left the
    /// kind out.
    pub fn namespace_has(&self, kind: &GroupKind) -> bool {
        self.store.has_any(kind, &self.namespace)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::Fleet;
    use crate::schema::kinds::Api;
    use crate::store::{Object, Scope};

    #[test]
    fn a_topology_gives_the_desired_version_before_there_is_a_control_plane() {
        let manifest = json!({
            "metadata": {"name": "prod", "namespace": "default"},
            "spec": {"topology": {"classRef": {"name": "basic"}, "version": "v1.33.1"}},
        });
        let mut store = Store::default();
        store.insert(Object::made(&kinds::CLUSTER, Api::V1beta2, manifest).unwrap());
        let cluster = Fleet::new(&store, &Scope::default()).clusters().next().unwrap();
        assert!(cluster.control_plane().is_none());
        assert_eq!(cluster.desired_version(), Some("v1.33.1"));
    }
}
