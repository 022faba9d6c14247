//! A Cluster with all that belongs to it.

use std::sync::{Arc, OnceLock};

use serde::Deserialize;

use super::below::{Below, Dependents};
use super::by_label::ByLabel;
use super::class::ClusterClass;
use super::decode::section;
use super::extension::{self, Extension};
use super::group::{ControllerKind, Group, RolloutSpec};
use super::health_check::HealthCheck;
use super::machine::Machine;
use super::meta::Meta;
use super::provider_object::ProviderObject;
use super::resource::{Resource, Spec};
use crate::schema::conditions::{self, reason};
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::schema::services::NodeManagement;
use crate::store::{Gap, Lookup, Object, Store};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClusterId {
    pub namespace: String,
    pub name: String,
}

pub struct Cluster<'a> {
    pub(super) store: &'a Store,
    /// In a plan, the objects as they were before its change.
    pub(super) earlier: Option<&'a Store>,
    /// Shared by a fleet, and made only once a Machine is stuck.
    pub(super) dependents: Arc<OnceLock<Dependents>>,
    pub namespace: String,
    pub name: String,
    pub resource: Lookup<Resource<ClusterSpec>>,
    /// The control plane first.
    pub groups: Vec<Group>,
    pub health_checks: Vec<HealthCheck>,
    /// A control plane that its members tell of, where the Cluster itself refers to none.
    pub unreferenced_control_plane: Option<Reference>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterSpec {
    pub paused: bool,
    pub control_plane_ref: Option<Reference>,
    pub infrastructure_ref: Option<Reference>,
    pub control_plane_endpoint: Endpoint,
    /// In the fork of EKS Anywhere.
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

    /// The version that the group's entry asks for instead of the topology's.
    pub fn pinned_version(&self, group: &Group) -> Option<&str> {
        self.entry(group)?.version.as_deref().filter(|version| !version.is_empty())
    }

    pub fn entry(&self, group: &Group) -> Option<&TopologyEntry> {
        self.entries(group.controller).get(group.topology_position?)
    }
}

impl Cluster<'_> {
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
        let ClassReference { name, namespace } = &self.topology()?.class_ref;
        Some((namespace.as_deref().filter(|it| !it.is_empty()).unwrap_or(&self.namespace), name))
    }

    /// `Missing` also without a topology.
    pub fn class(&self) -> Lookup<ClusterClass> {
        let Some((namespace, name)) = self.class_name() else { return Lookup::Missing };
        self.store
            .lookup(namespace, &Reference::new(&kinds::CLUSTER_CLASS, name))
            .and_then(Resource::parse_sound)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.resource()?.meta.annotation(key)
    }

    /// The pause that `clusterctl move` saves a Cluster under is over by the time its files are
    /// read.
    pub fn is_paused(&self) -> bool {
        !self.store.files.is_clusterctl_move
            && self.resource().is_some_and(|cluster| cluster.spec.paused)
    }

    pub fn control_plane(&self) -> Option<&Group> {
        self.groups.first().filter(|group| group.is_control_plane())
    }

    /// Some where the control plane updates all Machines in place.
    pub fn node_management(&self) -> Option<&'static NodeManagement> {
        self.control_plane()?.service().node_management
    }

    /// Whether the group has API servers of a control plane that owns no Machine.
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

    /// Each health check that can be read, with the Machines that it selects.
    pub fn checked_machines(&self) -> impl Iterator<Item = (&HealthCheck, Vec<&Machine>)> {
        let labelled =
            self.machines().filter(|machine| machine.meta.labels.contains_key(keys::CLUSTER_NAME));
        let machines = ByLabel::new(labelled.map(|machine| (&machine.meta.labels, machine)));
        let sound = self.health_checks.iter().filter(|check| check.fault.is_none());
        sound.map(move |check| (check, machines.matching(&check.spec.selector)))
    }

    pub fn desired_version(&self) -> Option<&str> {
        self.topology()
            .map(|topology| topology.version.as_str())
            .or(self.control_plane()?.desired_version())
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

    /// Leaves out a control plane that has gone with its Cluster, which still refers to it.
    /// Upstream: `reconcileDelete` in `cluster_controller.go` deletes the infrastructure last.
    pub(super) fn without_deleted_control_plane(mut self) -> Self {
        let Some(cluster) = self.resource().filter(|cluster| cluster.is_deleting()) else {
            return self;
        };
        let last_stages = [reason::WAITING_FOR_INFRASTRUCTURE_DELETION, reason::DELETION_COMPLETED];
        let stage = cluster.status.condition(conditions::DELETING);
        let is_past_it = stage.is_some_and(|it| last_stages.contains(&it.reason.as_str()))
            || self.infrastructure().is_some_and(|it| it.meta.deleted.is_some());
        let has_gone = self.control_plane().is_some_and(|group| {
            let is_absent = group.owner.is_missing() || (is_past_it && group.owner().is_none());
            is_absent && group.machines.is_empty()
        });
        if has_gone {
            self.groups.remove(0);
        }
        self
    }

    /// The object, or else what it was when a plan's change deleted it.
    pub fn provider_object_as_last_seen(&self, reference: &Reference) -> Lookup<ProviderObject> {
        let deleted = self.store.get_deleted(&self.namespace, reference);
        match (self.provider_object(reference), deleted) {
            (Lookup::Missing, Some(object)) => {
                Lookup::Found(object).and_then(ProviderObject::parse)
            }
            (lookup, _) => lookup,
        }
    }

    /// `Missing` outside a plan.
    pub fn provider_object_before_change(&self, reference: &Reference) -> Lookup<ProviderObject> {
        let Some(earlier) = self.earlier else { return Lookup::Missing };
        earlier.lookup(&self.namespace, reference).and_then(ProviderObject::parse)
    }

    pub fn below(&self, infrastructure: &ProviderObject) -> Vec<Below> {
        self.dependents.get_or_init(|| Dependents::of(self.store)).below(self.store, infrastructure)
    }

    pub fn extensions(&self) -> impl Iterator<Item = Extension> {
        extension::all(self.store)
    }

    /// Where the controller with this provider label runs, if the release's sources tell.
    pub fn controller_namespace(&self, provider: &str) -> Option<&str> {
        let is_ours = |object: &&Arc<Object>| {
            section::<Meta>("metadata", &object.sections.metadata)
                .is_ok_and(|it| it.label(keys::PROVIDER) == Some(provider))
        };
        let mut sources =
            self.store.of_kind(&kinds::DEPLOYMENT).chain(self.store.of_kind(&kinds::PROVIDER));
        sources.find(is_ours).map(|object| object.namespace.as_str())
    }

    /// Why some of the Cluster's objects of `kind` may be unseen.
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
