//! The checks that a MachineSet runs before it makes or remediates a Machine. Upstream: `runPreflightChecks` in
//! `machineset_preflight.go`.

use crate::analysis::Key;
use crate::model::{Condition, Group, MachineSet};
use crate::rules::controller::Pass;
use crate::rules::shared::running;
use crate::rules::topology::pending;
use crate::schema::release::Behavior;
use crate::schema::version::{KubeVersion, Version};
use crate::schema::{conditions, keys};

/// Spelt as in the annotation that skips them.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Check {
    ControlPlaneIsStable,
    KubernetesVersionSkew,
    KubeadmVersionSkew,
    ControlPlaneVersionSkew,
}

pub struct Failure {
    pub check: Check,
    /// Of the group's version and the control plane's.
    pub versions: Key,
    pub why: String,
    /// The group only awaits its turn in an upgrade.
    pub passes_in_time: bool,
}

pub fn failure(pass: Pass) -> Option<Failure> {
    let Pass { cx, group, .. } = pass;
    if !cx.core_release().has(Behavior::MachineSetPreflightByDefault) && reported_failure(group).is_none() {
        return None;
    }
    let control_plane = cx.cluster.control_plane()?;
    let server = KubeVersion::new(control_plane.desired_version()?)?;
    let own = group.desired_version().and_then(KubeVersion::new);
    let (skipped, versions) = (skipped_checks(pass), Key::of((own, server)));
    let runs = |check: Check| !skipped.split(',').any(|name| ["All", &format!("{check:?}")].contains(&name.trim()));

    if let Some(own) = own {
        let failed = [
            (Check::KubernetesVersionSkew, kubernetes_version_skew(own, server)),
            (Check::KubeadmVersionSkew, kubeadm_version_skew(group, own, server)),
            (Check::ControlPlaneVersionSkew, control_plane_version_skew(pass, own, server)),
        ];
        if let Some((check, Some(why))) = failed.into_iter().find(|(check, why)| why.is_some() && runs(*check)) {
            // The topology will bring the group along, or has a blocker of its own.
            return Some(Failure { check, versions, why, passes_in_time: pass.awaits_topology });
        }
    }
    if runs(Check::ControlPlaneIsStable) && !is_stable(pass, control_plane, server) {
        let why = "it waits for the control plane to be stable".to_owned();
        return Some(Failure { check: Check::ControlPlaneIsStable, versions, why, passes_in_time: true });
    }
    None
}

/// Before 1.9 the checks are behind a feature gate, and only a failed one shows that it is on.
pub fn reported_failure(group: &Group) -> Option<&Condition> {
    let sets = group.sets.iter().chain(group.owner());
    let names = [conditions::SCALING_UP, conditions::MACHINES_CREATED];
    sets.flat_map(|set| names.map(|name| set.fresh_condition(name))).flatten().find(|it| it.tells_of_preflight_check())
}

/// Upstream: `controlPlaneStablePreflightCheck`.
fn is_stable(Pass { cx, .. }: Pass, control_plane: &Group, desired: KubeVersion) -> bool {
    if control_plane.owner().is_some_and(|owner| pending::version(cx, owner, cx.core_release()).is_some()) {
        return false;
    }
    let versions = running::versions(control_plane).counts;
    if versions.is_empty() {
        return false;
    }
    let is_behind = versions.iter().any(|(version, _)| Version::parse(version) < Version::parse(desired.text));
    !(is_behind && running::is_upgrading(control_plane))
}

/// Upstream: `kubernetesVersionPreflightCheck`.
fn kubernetes_version_skew(own: KubeVersion, server: KubeVersion) -> Option<String> {
    if own.minor <= server.minor && !own.minor.is_too_old_for(server.minor) {
        return None;
    }
    Some(format!(
        "{own} beside a {server} control plane breaks the skew policy (preflight check KubernetesVersionSkew). Change the \
         version"
    ))
}

/// Upstream: `kubeadmVersionPreflightCheck`.
fn kubeadm_version_skew(group: &Group, own: KubeVersion, server: KubeVersion) -> Option<String> {
    if own.minor == server.minor || !group.joins_with_kubeadm() {
        return None;
    }
    Some(format!(
        "the skew of {own} beside a {server} control plane is legal, but kubeadm cannot join until the group is upgraded \
         to {} (preflight check KubeadmVersionSkew)",
        server.minor
    ))
}

/// Upstream: `controlPlaneVersionPreflightCheck`.
fn control_plane_version_skew(Pass { cx, .. }: Pass, own: KubeVersion, server: KubeVersion) -> Option<String> {
    if own.text == server.text || cx.cluster.topology().is_none() || !cx.core_release().has(Behavior::TopologyPreflight)
    {
        return None;
    }
    Some(format!(
        "with a topology, {own} beside a {server} control plane must be the same (preflight check ControlPlaneVersionSkew)"
    ))
}

/// Upstream: `skippedPreflightChecks`.
fn skipped_checks(Pass { cx, group, owner, .. }: Pass) -> String {
    // The controller reads the MachineSet, which gets its MachineDeployment's annotations and may have its own.
    let is_current = |set: &&MachineSet| {
        set.meta.annotation(keys::REVISION) == owner.meta.annotation(keys::REVISION)
            && set.spec.version() == owner.spec.version()
            && set.spec.templates().eq(owner.spec.templates())
    };
    let mut holders = [owner].into_iter().chain(group.sets.iter().filter(is_current));
    if let Some(list) = holders.find_map(|it| it.meta.annotation(keys::SKIP_PREFLIGHT)).filter(|list| !list.is_empty())
    {
        return list.to_owned();
    }
    if cx.core_release().has(Behavior::BootstrapTemplateSkipsPreflight)
        && let Some(reference) = &owner.spec.template.spec.bootstrap.config_ref
        && let Some(template) = cx.cluster.provider_object(reference).found()
    {
        return template.meta.annotation(keys::SKIP_PREFLIGHT).unwrap_or_default().to_owned();
    }
    String::new()
}
