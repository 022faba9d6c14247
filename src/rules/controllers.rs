//! Which controller's rules apply to a group. A provider's rules are a folder, and a row here.

use super::context::Context;
use super::controller::GroupController;
use super::{deployment, k0s, k3s, kcp, machine_set, providers, rke2, talos};
use crate::model::{ControllerKind, Group};
use crate::schema::kinds::{self, GroupKind};
use crate::schema::providers::ProviderBehavior;

static CONTROLLERS: [(GroupKind, &dyn GroupController); 8] = [
    (kinds::KCP, &kcp::KubeadmControlPlane),
    (kinds::RKE2_CONTROL_PLANE, &rke2::Rke2ControlPlane),
    (kinds::TALOS_CONTROL_PLANE, &talos::TalosControlPlane),
    (kinds::K3S_CONTROL_PLANE, &k3s::KThreesControlPlane),
    (kinds::K0S_CONTROL_PLANE, &k0s::K0sControlPlane),
    (kinds::MACHINE_DEPLOYMENT, &deployment::MachineDeployment),
    (kinds::MACHINE_SET, &machine_set::MachineSet),
    (kinds::MACHINE_POOL, &providers::MachinePool),
];

/// The contract alone holds for a provider whose release may have other rules than those known
/// here.
pub fn controller_of(cx: Context, group: &Group) -> &'static dyn GroupController {
    let is_known = group
        .provider()
        .is_none_or(|provider| cx.installed(provider).has(ProviderBehavior::KnownRules));
    if !is_known || group.controller == ControllerKind::OtherOwner {
        return &providers::OtherControlPlane;
    }
    controller_for(&group.reference.kind)
}

/// Whatever its release.
pub fn controller_for(owner: &GroupKind) -> &'static dyn GroupController {
    let row = CONTROLLERS.iter().find(|(kind, _)| kind == owner);
    row.map_or(&providers::OtherControlPlane, |(_, controller)| *controller)
}
