//! Which controller's rules apply to a group. A provider's rules are a folder, and a row here.

use super::controller::GroupController;
use super::{deployment, kcp, machine_set, providers};
use crate::schema::kinds::{self, GroupKind};

static CONTROLLERS: [(GroupKind, &dyn GroupController); 4] = [
    (kinds::KCP, &kcp::KubeadmControlPlane),
    (kinds::MACHINE_DEPLOYMENT, &deployment::MachineDeployment),
    (kinds::MACHINE_SET, &machine_set::MachineSet),
    (kinds::MACHINE_POOL, &providers::MachinePool),
];

pub fn controller_for(owner: &GroupKind) -> &'static dyn GroupController {
    let row = CONTROLLERS.iter().find(|(kind, _)| kind == owner);
    row.map_or(&providers::OtherControlPlane, |(_, controller)| *controller)
}
