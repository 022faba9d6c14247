//! A group: the Machines that one object manages, such as a control plane or a MachineDeployment.

use super::group_spec::{GroupSpec, MachineSet, Owner, StrategyName};
use super::machine::Machine;
use super::members::{AssumedMachines, Members};
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::providers::Provider;
use crate::schema::references::Reference;
use crate::schema::services::Service;
use crate::schema::units::IntOrPercent;
use crate::store::Lookup;

#[derive(Debug)]
pub struct Group {
    pub reference: Reference,
    pub controller: ControllerKind,
    /// The object that manages the Machines. It is `Missing` for a Machine that stands alone.
    pub owner: Lookup<Owner>,
    /// The group's position among the topology's entries of its kind, if the topology manages it.
    pub topology_position: Option<usize>,
    /// The MachineSets of a MachineDeployment, sorted by name.
    pub sets: Vec<MachineSet>,
    /// The Machines that were read. `members` describes any that a plan only assumes.
    pub machines: Vec<Machine>,
    pub members: Members,
}

/// The controller whose rules decide about a group's Machines.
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

impl ControllerKind {
    pub(super) fn of(owner: &GroupKind) -> Self {
        for (kind, controller) in [
            (kinds::KCP, Self::KubeadmControlPlane),
            (kinds::MACHINE_DEPLOYMENT, Self::Deployment),
            (kinds::MACHINE_POOL, Self::Pool),
            (kinds::MACHINE_SET, Self::Set),
            (kinds::MACHINE, Self::LoneMachine),
        ] {
            if kind == *owner {
                return controller;
            }
        }
        Self::OtherControlPlane
    }

    /// Reports list the groups in this order, the lowest rank first.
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

    /// Whether the group has an owner in one of Cluster API's roles. Such a group can be judged
    /// only if its owner was read.
    pub fn has_owner(self) -> bool {
        !matches!(self, Self::LoneMachine | Self::LoneControlPlaneMachine | Self::OtherOwner)
    }

    /// Whether a provider runs the group, which may then have nodes without any Machine object.
    pub fn is_run_by_provider(self) -> bool {
        matches!(self, Self::OtherControlPlane | Self::Pool)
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

    /// The provider of a control plane that is not kubeadm's, if its rules are known.
    pub fn provider(&self) -> Option<Provider> {
        Provider::of_control_plane(&self.reference.kind)
    }

    /// The object whose controller replaces the group's Nodes. That is a MachinePool's
    /// infrastructure, and any other group's owner.
    pub fn managing_object(&self) -> &Reference {
        if self.controller == ControllerKind::Pool
            && let Some(spec) = self.spec()
            && let Some(infrastructure) = &spec.template.spec.infrastructure_ref
        {
            return infrastructure;
        }
        &self.reference
    }

    pub fn service(&self) -> &'static Service {
        Service::of(&self.managing_object().kind)
    }

    /// Whether the group is a hosted control plane or a MachinePool, and has no Machine objects.
    pub fn has_no_machine_objects(&self) -> bool {
        self.machines.is_empty()
            && (self.spec().is_some_and(|spec| spec.hosted)
                || self.controller == ControllerKind::Pool)
    }

    /// Whether the Machine's `UpToDate` condition means that it will be replaced. Some providers
    /// report a Machine of another version as outdated, and may keep it all the same.
    pub fn is_reported_outdated(&self, machine: &Machine) -> bool {
        if let Some(provider) = self.provider()
            && provider.facts().keeps_machines_without_build
            && machine.version() != self.desired_version()
        {
            return false;
        }
        machine.has_outdated_condition()
    }

    /// Whether the group's spec has a new version installed on the Machines that it already has.
    pub fn upgrades_in_place(&self) -> bool {
        let Some(owner) = self.owner() else { return false };
        if owner.spec.rollout.strategy.name == StrategyName::InPlace {
            return true;
        }
        let Some(provider) = self.provider() else { return false };
        let Some(updates_in_place) = provider.facts().updates_in_place else { return false };
        updates_in_place(&owner.written_spec())
    }

    /// Whether a Machine is being updated in place, or a MachineSet is handing Machines over for
    /// that.
    pub fn shows_in_place_updates(&self) -> bool {
        self.machines.iter().any(Machine::is_updating_in_place)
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

    /// Whether a plan's change creates the group.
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
        match self.spec()?.replicas {
            Some(replicas) => Some(replicas as usize),
            None if self.is_known_control_plane() => Some(1),
            None => None,
        }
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
        let position = self.sets.binary_search_by(|set| set.name().cmp(name)).ok()?;
        Some(&self.sets[position])
    }

    pub fn set_of(&self, machine: &Machine) -> Option<&MachineSet> {
        self.set(machine.set.as_deref()?)
    }

    /// Whether new Machines of the group run `kubeadm join`.
    pub fn joins_with_kubeadm(&self) -> bool {
        let Some(spec) = self.spec() else { return false };
        let bootstrap_template = spec.template.spec.bootstrap.config_ref.as_ref();
        bootstrap_template.is_some_and(|template| template.kind.is_kubeadm())
    }
}
