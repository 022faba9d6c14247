//! Which controller's rules apply to a group. A provider's rules are a folder, and a row here.

pub mod control_plane;
pub mod deployment;
pub mod distribution;
pub mod health_check;
mod hypershift;
pub mod interface;
mod k0s;
mod k3s;
pub mod kcp;
pub mod machine;
pub mod machine_set;
pub mod providers;
mod rancher;
mod rke2;
mod talos;
pub mod topology;

use super::context::Context;
use super::shared::in_place;
use crate::analysis::{DeletionRank, Judgement, VerdictNote};
use crate::model::{ControllerKind, Group};
use crate::schema::kinds::{self, GroupKind};
use crate::schema::providers::{self as facts, ProviderBehavior};
use distribution::{DistributionWork, NodeUpdate};
use interface::{GroupController, Pass, RemediationDecisions};

static CONTROLLERS: [(GroupKind, &dyn GroupController); 9] = [
    (kinds::KCP, &kcp::KubeadmControlPlane),
    (facts::rke2::CONTROL_PLANE, &rke2::Rke2ControlPlane),
    (facts::talos::CONTROL_PLANE, &talos::TalosControlPlane),
    (facts::k3s::CONTROL_PLANE, &k3s::KThreesControlPlane),
    (facts::k0s::CONTROL_PLANE, &k0s::K0sControlPlane),
    (facts::rancher::CONTROL_PLANE, &rancher::RkeControlPlane),
    (kinds::MACHINE_DEPLOYMENT, &deployment::MachineDeploymentController),
    (kinds::MACHINE_SET, &machine_set::MachineSetController),
    (kinds::MACHINE_POOL, &providers::MachinePoolController),
];

/// Takes the Cluster's control plane and one of its groups, and says what a distribution does to
/// that group.
type Distribution = fn(Pass, &Group) -> DistributionWork;

/// The kind of a Cluster's control plane shows which distribution runs it.
static DISTRIBUTIONS: [(GroupKind, Distribution); 2] = [
    (facts::rancher::CONTROL_PLANE, rancher::work),
    (facts::hypershift::CONTROL_PLANE, hypershift::work),
];

/// Returns the rules for the group. Only Cluster API's contract is relied on for a provider whose
/// release may have other rules than those known here.
pub fn controller_of(cx: Context, group: &Group) -> &'static dyn GroupController {
    if !has_known_release(cx, group) || group.controller == ControllerKind::OtherOwner {
        return &providers::OtherControlPlane;
    }
    controller_for(&group.reference.kind)
}

/// Returns the rules for a kind of owner, whichever release is installed.
pub fn controller_for(owner: &GroupKind) -> &'static dyn GroupController {
    for (kind, controller) in &CONTROLLERS {
        if kind == owner {
            return *controller;
        }
    }
    &providers::OtherControlPlane
}

fn has_known_release(cx: Context, group: &Group) -> bool {
    match group.provider() {
        Some(provider) => cx.installed(provider).has(ProviderBehavior::KnownRules),
        None => true,
    }
}

/// Returns what the group's controller finds of each of its Machines.
pub fn judgements(pass: Pass) -> Vec<Judgement> {
    let Pass { cx, group, owner, .. } = pass;
    let mut judgements = controller_of(cx, group).up_to_date(pass);
    if !has_known_release(cx, group) {
        // The rules of a later release cannot give a verdict, but they still find what differs.
        let by_later_rules = controller_for(&group.reference.kind).up_to_date(pass);
        for (judgement, later) in judgements.iter_mut().zip(by_later_rules) {
            let paths = later.reasons.iter().flat_map(|reason| reason.paths());
            judgement.note = VerdictNote::of_differences(paths.collect());
        }
    }
    for judgement in &mut judgements {
        in_place::apply_strategy(&owner.spec, judgement);
    }
    judgements
}

/// Returns the order in which the controller deletes the Machines that it replaces.
pub fn deletion_order(
    pass: Pass,
    judgements: &[Judgement],
    remediation: &RemediationDecisions,
) -> Option<Vec<Option<DeletionRank>>> {
    if !pass.owner.spec.has_known_strategy() {
        return None;
    }
    // An update in place comes first, and leaves its Machine up to date.
    let mut after_updates = judgements.to_vec();
    for judgement in &mut after_updates {
        if judgement.is_updated_in_place() {
            *judgement = Judgement::default();
        }
    }
    controller_of(pass.cx, pass.group).deletion_order(pass, &after_updates, remediation)
}

/// Returns what the Cluster's distribution, if it has one, does to the group.
pub fn distribution_work(cx: Context, group: &Group) -> DistributionWork {
    let mut work = DistributionWork::default();
    let Some(control_plane) = cx.cluster.control_plane() else { return work };
    for (kind, distribution) in &DISTRIBUTIONS {
        if *kind == control_plane.reference.kind
            && let Some(pass) = Pass::of(cx, control_plane)
        {
            return distribution(pass, group);
        }
    }
    // Only the control plane's spec says what such Machines should run, and it was not read.
    if cx.cluster.node_management().is_some()
        && let Some(gap) = control_plane.owner.gap()
    {
        let update = NodeUpdate { judgement: Judgement::unseen(gap), ..NodeUpdate::default() };
        work.machines = vec![update; group.machines.len()];
    }
    work
}
