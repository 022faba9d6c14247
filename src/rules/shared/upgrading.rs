//! Whether other controllers take a group to be upgrading, and so wait for it.

use std::fmt;

use super::running;
use crate::model::{ControllerKind, Group, Machine};
use crate::rules::context::Context;
use crate::schema::release::Behavior;
use crate::schema::version;
use crate::words;

/// A group whose Machines all ask for its version, and which counts as upgrading because their
/// kubelets differ.
pub struct Endless<'a> {
    pub group: &'a Group,
    pub desired: &'a str,
    /// That of the first Machine.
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
        || group.machines.iter().any(|it| odd_kubelet(cx, group, it).is_some())
}

/// Upstream: `IsProvisioning` in `internal/contract/controlplane.go`.
pub fn is_provisioning(cx: Context, control_plane: &Group) -> bool {
    status_versions(cx, control_plane).is_empty()
}

/// What a control plane's status says, or for a KubeadmControlPlane will say after its next pass.
/// Upstream: `updateStatus` in `status.go`.
fn status_versions<'a>(cx: Context, control_plane: &'a Group) -> Vec<&'a str> {
    if let Some(version) = control_plane.assumed_version() {
        return vec![version];
    }
    let by_kubelets = cx.control_plane_release().has(Behavior::UpgradesEndWithKubelets);
    let of_machine = |it: &'a Machine| {
        if by_kubelets {
            it.status.kubelet_version.as_deref().or(it.version())
        } else {
            it.version()
        }
    };
    let of_machines: Vec<&str> = control_plane.machines.iter().filter_map(of_machine).collect();
    let Some(status) = control_plane.owner().map(|owner| &owner.status) else { return of_machines };
    if !control_plane.controller.is_providers() && !of_machines.is_empty() {
        return of_machines;
    }
    if !status.versions.is_empty() {
        return status.versions.iter().map(|entry| entry.version.as_str()).collect();
    }
    status.version.as_deref().map_or(of_machines, |version| vec![version])
}

/// The Machine's kubelet version, if that makes its group count as upgrading.
fn odd_kubelet<'a>(cx: Context, group: &Group, machine: &'a Machine) -> Option<&'a str> {
    let (kubelet, desired) = (machine.status.kubelet_version.as_deref()?, group.desired_version()?);
    let (release, is_odd) = match group.controller {
        ControllerKind::KubeadmControlPlane => {
            (cx.control_plane_release(), version::is_upgrade(kubelet, desired))
        }
        ControllerKind::Deployment => (cx.core_release(), kubelet != desired),
        _ => return None,
    };
    (is_odd && release.has(Behavior::UpgradesEndWithKubelets)).then_some(kubelet)
}

impl<'a> Endless<'a> {
    pub fn of(cx: Context, group: &'a Group) -> Option<Self> {
        if running::is_upgrading(group) {
            return None;
        }
        let stays = |it: &&Machine| {
            !it.is_deleting() && !it.is_updating_in_place() && !it.is_called_outdated()
        };
        let machines: Vec<&Machine> = group
            .machines
            .iter()
            .filter(stays)
            .filter(|it| odd_kubelet(cx, group, it).is_some())
            .collect();
        let kubelet = odd_kubelet(cx, group, machines.first()?)?;
        Some(Self { group, desired: group.desired_version()?, kubelet, machines })
    }

    /// Shows the template that names the image.
    pub fn next(&self, cx: Context) -> String {
        let template =
            self.group.spec().and_then(|spec| spec.template.spec.infrastructure_ref.as_ref());
        cx.command("get", template.unwrap_or(&self.group.reference), &["-o", "yaml"])
    }
}

impl fmt::Display for Endless<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { group, desired, kubelet, machines } = self;
        let nodes =
            words::list(machines.iter().map(|it| it.status.node.as_deref().unwrap_or(it.name())));
        write!(
            f,
            "{} counts as upgrading for ever, because it asks for {desired} and has the kubelet {kubelet}. Install {desired} \
             on {} {nodes}, and correct the image",
            group.reference,
            words::agree(machines.len(), "Node", "Nodes"),
        )
    }
}
