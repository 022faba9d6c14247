//! Decides whether other controllers consider a group to be upgrading, and so wait for it.

use std::fmt;

use super::running;
use crate::model::{ControllerKind, Group, Machine};
use crate::rules::context::Context;
use crate::schema::release::Behavior;
use crate::schema::version;
use crate::words;

/// An upgrade that never ends: every Machine has the group's version in its spec, but some run
/// another kubelet, so the group still counts as upgrading.
pub struct EndlessUpgrade<'a> {
    pub group: &'a Group,
    pub desired: &'a str,
    /// The kubelet version of the first of `machines`.
    pub kubelet: &'a str,
    pub machines: Vec<&'a Machine>,
}

/// Upstream: `IsUpgrading` in `internal/contract/controlplane.go`, and
/// `IsMachineDeploymentUpgrading` in `internal/topology/check/upgrade.go`.
pub fn is_under_way(cx: Context, group: &Group) -> bool {
    let Some(desired) = group.desired_version() else { return false };
    if group.is_control_plane() {
        return status_versions(cx, group).iter().any(|has| version::is_upgrade(has, desired));
    }
    running::is_upgrading(group)
        || group.machines.iter().any(|machine| mismatched_kubelet(cx, group, machine).is_some())
}

/// Upstream: `IsProvisioning` in `internal/contract/controlplane.go`.
pub fn is_provisioning(cx: Context, control_plane: &Group) -> bool {
    status_versions(cx, control_plane).is_empty()
}

/// Gives the versions in a control plane's status. For a KubeadmControlPlane, they are those that
/// its next reconcile will write. Upstream: `updateStatus` in `status.go`.
fn status_versions<'a>(cx: Context, control_plane: &'a Group) -> Vec<&'a str> {
    if let Some(version) = control_plane.assumed_version() {
        return vec![version];
    }
    let by_kubelets = cx.control_plane_release().has(Behavior::UpgradesEndWithKubelets);
    let mut of_machines = Vec::new();
    for machine in &control_plane.machines {
        match machine.status.kubelet_version.as_deref() {
            Some(kubelet) if by_kubelets => of_machines.push(kubelet),
            _ => of_machines.extend(machine.version()),
        }
    }
    let Some(owner) = control_plane.owner() else { return of_machines };
    let status = &owner.status;
    if !control_plane.controller.is_run_by_provider() && !of_machines.is_empty() {
        return of_machines;
    }
    if !status.versions.is_empty() {
        return status.versions.iter().map(|entry| entry.version.as_str()).collect();
    }
    match &status.version {
        Some(version) => vec![version],
        None => of_machines,
    }
}

/// The Machine's kubelet version, if that makes its group count as upgrading.
fn mismatched_kubelet<'a>(cx: Context, group: &Group, machine: &'a Machine) -> Option<&'a str> {
    let (kubelet, desired) = (machine.status.kubelet_version.as_deref()?, group.desired_version()?);
    let (release, differs) = match group.controller {
        ControllerKind::KubeadmControlPlane => {
            (cx.control_plane_release(), version::is_upgrade(kubelet, desired))
        }
        ControllerKind::Deployment => (cx.core_release(), kubelet != desired),
        _ => return None,
    };
    if differs && release.has(Behavior::UpgradesEndWithKubelets) { Some(kubelet) } else { None }
}

impl<'a> EndlessUpgrade<'a> {
    pub fn of(cx: Context, group: &'a Group) -> Option<Self> {
        if running::is_upgrading(group) {
            return None;
        }
        let mut machines = Vec::new();
        for machine in &group.machines {
            let will_change = machine.is_deleting()
                || machine.is_updating_in_place()
                || machine.has_outdated_condition();
            if !will_change && mismatched_kubelet(cx, group, machine).is_some() {
                machines.push(machine);
            }
        }
        let kubelet = mismatched_kubelet(cx, group, machines.first()?)?;
        Some(Self { group, desired: group.desired_version()?, kubelet, machines })
    }

    /// Builds the command that shows the infrastructure template, which names the image.
    pub fn show_template(&self, cx: Context) -> String {
        let template =
            self.group.spec().and_then(|spec| spec.template.spec.infrastructure_ref.as_ref());
        cx.command("get", template.unwrap_or(&self.group.reference), &["-o", "yaml"])
    }
}

impl fmt::Display for EndlessUpgrade<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { group, desired, kubelet, machines } = self;
        let nodes = words::list(
            machines.iter().map(|machine| machine.status.node.as_deref().unwrap_or(machine.name())),
        );
        write!(
            f,
            "{} counts as upgrading for ever, because its version is {desired} but a kubelet runs \
             {kubelet}. Install {desired} on {} {nodes}, and correct the machine image",
            group.reference,
            words::agree(machines.len(), "Node", "Nodes"),
        )
    }
}
