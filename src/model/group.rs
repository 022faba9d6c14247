//! Machines that one object manages: a control plane, a MachineDeployment, and so on.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::machine::{Machine, MachineSpec};
use super::members::{AssumedMachines, Members};
use super::meta::Meta;
use super::provider_object::provider_config;
use super::resource::{Resource, Spec};
use crate::schema::keys;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::providers::{Provider, Reading};
use crate::schema::references::Reference;
use crate::schema::selector::Selector;
use crate::schema::services::Service;
use crate::schema::units::IntOrPercent;
use crate::store::{Gap, Lookup};
use crate::tree::json;

/// A control plane, a MachineDeployment, a MachinePool or a lone MachineSet.
pub type Owner = Resource<GroupSpec>;
pub type MachineSet = Resource<GroupSpec>;

#[derive(Debug)]
pub struct Group {
    pub reference: Reference,
    pub controller: ControllerKind,
    /// The object that manages the Machines. `Missing` for a Machine that stands alone.
    pub owner: Lookup<Owner>,
    /// Where it stands among the entries of its kind, if the Cluster's topology manages it.
    pub topology_position: Option<usize>,
    /// The MachineSets of a MachineDeployment, by name.
    pub sets: Vec<MachineSet>,
    /// Those that were read.
    pub machines: Vec<Machine>,
    pub members: Members,
}

/// Whose rules decide about a group's Machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ControllerKind {
    KubeadmControlPlane,
    OtherControlPlane,
    /// A control plane Machine that no object manages.
    LoneControlPlaneMachine,
    /// A controller that is none of these, such as external etcd's.
    OtherOwner,
    Deployment,
    Pool,
    Set,
    LoneMachine,
}

/// One spec for every kind of owner, and for a MachineSet. Each kind fills in the fields that it
/// has.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GroupSpec {
    pub replicas: Option<u32>,
    version: Option<String>,
    #[serde(alias = "machineTemplate")]
    pub template: Template,
    pub rollout: RolloutSpec,
    pub remediation: Remediation,
    pub deletion: Deletion,
    pub paused: bool,
    /// Another provider's control plane that has no template to make Machines from.
    pub hosted: bool,
    pub selector: Selector,
    /// In the object's own API version: see [`super::KubeadmConfig`].
    pub(super) kubeadm_config_spec: Value,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Template {
    pub metadata: Meta,
    pub spec: MachineSpec,
}

/// What a v1beta1 reference holds besides its group, kind and name.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReferenceDetails {
    pub namespace: Option<String>,
    pub uid: Option<String>,
    pub resource_version: Option<String>,
    pub field_path: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RolloutSpec {
    pub after: Option<Timestamp>,
    pub before: RolloutBefore,
    pub strategy: Strategy,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RolloutBefore {
    pub certificates_expiry_days: Option<u32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Strategy {
    #[serde(rename = "type")]
    pub name: StrategyName,
    pub rolling_update: RollingUpdate,
}

#[derive(Debug, Default, PartialEq, Eq, Deserialize)]
pub enum StrategyName {
    #[default]
    RollingUpdate,
    OnDelete,
    /// In the fork of EKS Anywhere.
    InPlace,
    /// Another fork or a later release may have it.
    #[serde(other)]
    Other,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RollingUpdate {
    pub max_surge: Option<IntOrPercent>,
    pub max_unavailable: Option<IntOrPercent>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Remediation {
    pub max_retry: Option<u32>,
    pub retry_period_seconds: Option<u32>,
    pub min_healthy_period_seconds: Option<u32>,
    pub max_in_flight: Option<IntOrPercent>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Deletion {
    pub order: DeletionOrder,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub enum DeletionOrder {
    #[default]
    Random,
    Newest,
    Oldest,
    #[serde(other)]
    Other,
}

impl ControllerKind {
    pub(super) fn of(owner: &GroupKind) -> Self {
        let known = [
            (kinds::KCP, Self::KubeadmControlPlane),
            (kinds::MACHINE_DEPLOYMENT, Self::Deployment),
            (kinds::MACHINE_POOL, Self::Pool),
            (kinds::MACHINE_SET, Self::Set),
            (kinds::MACHINE, Self::LoneMachine),
        ];
        known
            .into_iter()
            .find(|(kind, _)| kind == owner)
            .map_or(Self::OtherControlPlane, |(_, controller)| controller)
    }

    /// Reports list the lowest first.
    pub(super) fn rank(self) -> u8 {
        match self {
            Self::KubeadmControlPlane => 0,
            Self::OtherControlPlane => 1,
            Self::LoneControlPlaneMachine => 2,
            Self::OtherOwner => 3,
            Self::Deployment => 4,
            Self::Pool => 5,
            Self::Set => 6,
            Self::LoneMachine => 7,
        }
    }

    /// Whether the group has an owner in one of Cluster API's roles, which has to be read to judge
    /// it.
    pub fn has_owner(self) -> bool {
        !matches!(self, Self::LoneMachine | Self::LoneControlPlaneMachine | Self::OtherOwner)
    }

    /// Whether a provider runs the group, which may then have nodes without any Machine object.
    pub fn is_providers(self) -> bool {
        matches!(self, Self::OtherControlPlane | Self::Pool)
    }
}

/// Where control plane providers name the template of their Machines.
const TEMPLATE_PLACES: [&str; 5] = [
    "infrastructureRef",
    "machineTemplate.infrastructureRef",
    "machineTemplate.spec.infrastructureRef",
    "machineTemplate.infrastructureTemplate",
    "infrastructureTemplate",
];

impl Spec for GroupSpec {
    fn prepare(kind: &GroupKind, written: &mut Value) {
        if kind.is_upstream() || !written.is_object() {
            return;
        }
        // The contract names only these; GKE has an older name for the version.
        let version = json::get(written, Service::of(kind).version_field)
            .or(json::get(written, "controlPlaneVersion"));
        let hosted = TEMPLATE_PLACES
            .iter()
            .all(|place| json::text(written, &format!("{place}.name")).is_none_or(str::is_empty));
        let mut fields =
            json!({"version": version, "replicas": written["replicas"], "hosted": hosted});
        if let Some(provider) = Provider::of_control_plane(kind) {
            provider.add_counterparts(written, &mut fields);
        }
        *written = fields;
    }

    fn lacks(&self, kind: &GroupKind) -> Option<&'static str> {
        let is_kcp = *kind == kinds::KCP;
        match self.template.spec.lacks(kind) {
            Some(_) if is_kcp => Some("machineTemplate with an infrastructureRef"),
            Some(_) if kind.is_core() => Some("template with an infrastructureRef"),
            _ => (is_kcp && self.version().is_none()).then_some("version"),
        }
    }
}

impl GroupSpec {
    pub fn version(&self) -> Option<&str> {
        self.version
            .as_deref()
            .or(self.template.spec.version.as_deref())
            .filter(|version| !version.is_empty())
    }

    pub fn rolls_on_delete(&self) -> bool {
        self.rollout.strategy.name == StrategyName::OnDelete
    }

    /// Whether its strategy and its deletion order are ones whose steps are known here.
    pub fn has_known_steps(&self) -> bool {
        self.rollout.strategy.name != StrategyName::Other
            && !matches!(self.deletion.order, DeletionOrder::Other)
    }

    pub fn has_external_etcd(&self) -> bool {
        json::get(&self.kubeadm_config_spec, "clusterConfiguration.etcd.external")
            .is_some_and(|it| !json::is_zero(it))
    }

    /// The bootstrap template, then the infrastructure template, as far as the spec names them.
    pub fn templates(&self) -> impl Iterator<Item = &Reference> {
        self.template.spec.bootstrap.config_ref.iter().chain(&self.template.spec.infrastructure_ref)
    }
}

impl Owner {
    /// A copy that outlives the Cluster which holds this one.
    pub fn parse_again(&self) -> Self {
        Self::parse(&self.object)
    }

    /// What a control plane of `provider` gives its Machines.
    pub fn config(&self, provider: Provider) -> Result<Value, Gap> {
        provider_config(provider, &self.object, Reading::Stored)
    }

    /// With the fields that only its provider knows.
    pub fn written_spec(&self) -> Value {
        serde_json::from_slice(&self.object.sections.spec).unwrap_or_default()
    }

    pub fn written_status(&self) -> Value {
        serde_json::from_slice(&self.object.sections.status).unwrap_or_default()
    }

    /// The infrastructure template of a control plane, wherever its provider names it.
    pub fn named_template(&self) -> Option<Reference> {
        let spec = self.written_spec();
        let mut named = TEMPLATE_PLACES.iter().filter_map(|place| json::get(&spec, place));
        named.find_map(|it| Reference::deserialize(it).ok().filter(|it| !it.name.is_empty()))
    }

    /// Whether it passes `minReadySeconds` on. A v1beta1 Machine has no such field.
    pub fn propagates_min_ready_seconds(&self) -> bool {
        self.object.api() != Some(Api::V1beta1)
    }

    /// Of the template's bootstrap reference, and of its infrastructure reference.
    pub fn reference_details(&self) -> [ReferenceDetails; 2] {
        let spec = self.written_spec();
        ["template.spec.bootstrap.configRef", "template.spec.infrastructureRef"].map(|place| {
            json::get(&spec, place)
                .and_then(|it| ReferenceDetails::deserialize(it).ok())
                .unwrap_or_default()
        })
    }
}

impl Group {
    pub fn is_control_plane(&self) -> bool {
        match self.controller {
            ControllerKind::KubeadmControlPlane
            | ControllerKind::OtherControlPlane
            | ControllerKind::LoneControlPlaneMachine => true,
            ControllerKind::OtherOwner => self.machines.iter().any(Machine::is_control_plane),
            ControllerKind::Deployment
            | ControllerKind::Pool
            | ControllerKind::Set
            | ControllerKind::LoneMachine => false,
        }
    }

    fn is_known_control_plane(&self) -> bool {
        self.controller == ControllerKind::KubeadmControlPlane || self.provider().is_some()
    }

    /// Of a control plane of one of the other known providers.
    pub fn provider(&self) -> Option<Provider> {
        Provider::of_control_plane(&self.reference.kind)
    }

    /// The object whose provider replaces the group's nodes: a pool's infrastructure, or else the
    /// owner.
    pub fn decider(&self) -> &Reference {
        let pool = self.spec().filter(|_| self.controller == ControllerKind::Pool);
        pool.and_then(|spec| spec.template.spec.infrastructure_ref.as_ref())
            .unwrap_or(&self.reference)
    }

    pub fn service(&self) -> &'static Service {
        Service::of(&self.decider().kind)
    }

    /// Whether it is a hosted control plane or a pool, and shows no Machines.
    pub fn has_no_machine_objects(&self) -> bool {
        self.machines.is_empty()
            && (self.spec().is_some_and(|it| it.hosted) || self.controller == ControllerKind::Pool)
    }

    /// Whether the Machine's `UpToDate` says that it will go.
    pub fn heeds_call_to_replace(&self, machine: &Machine) -> bool {
        let may_stay = self.provider().is_some_and(|it| it.facts().keeps_machines_without_build)
            && machine.version() != self.desired_version();
        machine.is_called_outdated() && !may_stay
    }

    /// Whether its spec has a new version applied to the Machines where they are.
    pub fn takes_version_in_place(&self) -> bool {
        let Some(owner) = self.owner() else { return false };
        let by_provider = self.provider().and_then(|provider| provider.facts().updates_in_place);
        owner.spec.rollout.strategy.name == StrategyName::InPlace
            || by_provider.is_some_and(|updates_in_place| updates_in_place(&owner.written_spec()))
    }

    pub fn shows_in_place_updates(&self) -> bool {
        self.machines.iter().any(|machine| machine.is_updating_in_place())
            || self.sets.iter().any(|set| set.meta.is_annotated(keys::MOVE_MACHINES_TO))
    }

    pub fn assumed(&self) -> Option<&AssumedMachines> {
        match &self.members {
            Members::Assumed(assumed) => Some(assumed),
            Members::Read | Members::NoneYet => None,
        }
    }

    /// The version of the Machines that are assumed, if there are any.
    pub fn assumed_version(&self) -> Option<&str> {
        self.assumed().filter(|assumed| assumed.count > 0)?.made_from.spec.version()
    }

    /// Whether a plan's change makes the group.
    pub fn is_new(&self) -> bool {
        matches!(self.members, Members::NoneYet)
    }

    /// How many Machines the group has, read or assumed.
    pub fn size(&self) -> usize {
        self.assumed().map_or(self.machines.len(), |assumed| assumed.count)
    }

    pub fn is_in_topology(&self) -> bool {
        self.topology_position.is_some()
    }

    pub fn owner(&self) -> Option<&Owner> {
        self.owner.found()
    }

    pub fn spec(&self) -> Option<&GroupSpec> {
        self.owner().map(|owner| &owner.spec)
    }

    pub fn desired_version(&self) -> Option<&str> {
        if self.controller.has_owner() {
            self.spec()?.version()
        } else {
            self.machines.first()?.version()
        }
    }

    pub fn desired_replicas(&self) -> Option<usize> {
        let default = self.is_known_control_plane().then_some(1);
        self.spec()?.replicas.or(default).map(|replicas| replicas as usize)
    }

    /// How many Machines a rollout may add above the replicas.
    pub fn surge(&self) -> usize {
        let Some(spec) = self.spec() else { return 0 };
        if spec.rollout.strategy.name != StrategyName::RollingUpdate {
            return 0;
        }
        let surge = spec.rollout.strategy.rolling_update.max_surge.as_ref();
        if self.controller == ControllerKind::Deployment {
            return surge.map_or(1, |surge| surge.rounded_up(self.desired_replicas().unwrap_or(0)));
        }
        if self.is_known_control_plane() { surge.map_or(1, IntOrPercent::count) } else { 0 }
    }

    pub fn set(&self, name: &str) -> Option<&MachineSet> {
        self.sets.get(self.sets.binary_search_by(|set| set.name().cmp(name)).ok()?)
    }

    pub fn set_of(&self, machine: &Machine) -> Option<&MachineSet> {
        self.set(machine.set.as_deref()?)
    }

    /// Whether new Machines of the group run `kubeadm join`.
    pub fn joins_with_kubeadm(&self) -> bool {
        self.spec()
            .and_then(|spec| spec.template.spec.bootstrap.config_ref.as_ref())
            .is_some_and(|it| it.kind.is_kubeadm())
    }
}
