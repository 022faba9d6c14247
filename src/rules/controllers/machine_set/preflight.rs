//! The checks that a MachineSet runs before it makes or remediates a Machine. Upstream:
//! `runPreflightChecks` in `machineset_preflight.go`.

use crate::analysis::Key;
use crate::model::{Condition, Group, MachineSet, Owner};
use crate::rules::controllers::interface::Pass;
use crate::rules::controllers::topology::pending;
use crate::rules::shared::upgrading::{self, EndlessUpgrade};
use crate::schema::release::Behavior;
use crate::schema::version::KubeVersion;
use crate::schema::{conditions, keys};

/// The checks are spelt as in the annotation that skips them.
#[derive(Clone, Copy, Debug, Hash)]
pub enum PreflightCheck {
    ControlPlaneIsStable,
    KubernetesVersionSkew,
    KubeadmVersionSkew,
    ControlPlaneVersionSkew,
}

pub struct PreflightFailure {
    pub check: PreflightCheck,
    /// The key of the workers' version and the control plane's.
    pub versions: Key,
    /// A clause that says why the check fails.
    pub why: String,
    /// The group only awaits its turn in an upgrade.
    pub passes_in_time: bool,
    /// The command to suggest.
    pub next: String,
}

/// Returns the first check that fails.
pub fn failure(pass: Pass) -> Option<PreflightFailure> {
    let Pass { cx, group, .. } = pass;
    if !cx.core_release().has(Behavior::MachineSetPreflightByDefault)
        && reported_failure(group).is_none()
    {
        return None;
    }
    let control_plane = cx.cluster.control_plane()?;
    // The controller checks nothing if the control plane has no `spec.version`.
    if control_plane.service().version_field != "version" {
        return None;
    }
    let server = KubeVersion::new(control_plane.desired_version()?)?;
    let worker = group.desired_version().and_then(KubeVersion::new);
    let versions = Key::of((worker, server));
    let skipped = skipped_checks(pass);
    // A topology that has yet to reach the group will bring it along, or has a blocker of its own.
    let passes_in_time = pass.awaits_topology;

    if let Some(worker) = worker {
        for (check, problem) in [
            (PreflightCheck::KubernetesVersionSkew, kubernetes_version_skew(worker, server)),
            (PreflightCheck::KubeadmVersionSkew, kubeadm_version_skew(group, worker, server)),
            (PreflightCheck::ControlPlaneVersionSkew, topology_version_skew(pass, worker, server)),
        ] {
            if let Some(why) = problem
                && !check.is_in(&skipped)
            {
                let next = cx.edit(&group.reference);
                return Some(PreflightFailure { check, versions, why, passes_in_time, next });
            }
        }
    }

    let check = PreflightCheck::ControlPlaneIsStable;
    if check.is_in(&skipped) || is_stable(pass, control_plane) {
        return None;
    }
    if let Some((cause, next)) = never_stable(pass, control_plane, &skipped) {
        let why = format!("its preflight check ControlPlaneIsStable cannot pass. {cause}");
        return Some(PreflightFailure { check, versions, why, passes_in_time, next });
    }
    Some(PreflightFailure {
        check,
        versions,
        why: "it waits for the control plane to be stable".to_owned(),
        passes_in_time: true,
        next: cx.describe(&control_plane.reference),
    })
}

impl PreflightCheck {
    /// `skipped` is the value of the annotation that skips checks.
    fn is_in(self, skipped: &str) -> bool {
        let own_name = format!("{self:?}");
        skipped.split(',').map(str::trim).any(|name| name == "All" || name == own_name)
    }
}

/// Returns a condition in which the controller reports a failed check. Before 1.9 the checks are
/// behind a feature gate, and only this shows that the gate is on.
pub fn reported_failure(group: &Group) -> Option<&Condition> {
    for object in group.sets.iter().chain(group.owner()) {
        for name in [conditions::SCALING_UP, conditions::MACHINES_CREATED] {
            if let Some(condition) = object.fresh_condition(name)
                && condition.reports_preflight_check()
            {
                return Some(condition);
            }
        }
    }
    None
}

/// Upstream: `controlPlaneStablePreflightCheck`.
fn is_stable(pass: Pass, control_plane: &Group) -> bool {
    let Pass { cx, group, .. } = pass;
    if let Some(owner) = control_plane.owner()
        && pending::version(cx, owner, cx.core_release()).is_some()
    {
        return false;
    }
    !upgrading::is_provisioning(cx, control_plane)
        && !waits_for_status_version(group, control_plane)
        && !upgrading::is_under_way(cx, control_plane)
}

/// Whether the group reports a failed check while a provider's control plane is up but has no
/// version in its status. The controller takes such a control plane to be provisioning.
fn waits_for_status_version(group: &Group, control_plane: &Group) -> bool {
    let Some(owner) = control_plane.owner() else { return false };
    let status = &owner.status;
    control_plane.controller.is_run_by_provider()
        && (status.ready == Some(true) || status.control_plane_initialized == Some(true))
        && status.version.is_none()
        && status.versions.is_empty()
        && reported_failure(group).is_some()
}

/// If waiting will not make the control plane stable, returns why, and the command to suggest.
fn never_stable(pass: Pass, control_plane: &Group, skipped: &str) -> Option<(String, String)> {
    let Pass { cx, group, .. } = pass;
    if let Some(endless) = EndlessUpgrade::of(cx, control_plane) {
        return Some((endless.to_string(), endless.show_template(cx)));
    }
    if !waits_for_status_version(group, control_plane)
        || !cx.is_overdue(reported_failure(group)?.since)
    {
        return None;
    }
    let why = format!(
        "{} is up, but counts as provisioning while it writes no status.version. Upgrade its \
         provider, or skip that check",
        control_plane.reference
    );
    let comma = if skipped.is_empty() { "" } else { "," };
    let annotation = format!("{}={skipped}{comma}ControlPlaneIsStable", keys::SKIP_PREFLIGHT);
    Some((why, cx.command("annotate", &group.reference, &["--overwrite", &annotation])))
}

/// Upstream: `kubernetesVersionPreflightCheck`.
fn kubernetes_version_skew(worker: KubeVersion, server: KubeVersion) -> Option<String> {
    if worker.minor <= server.minor && !worker.minor.is_too_old_for(server.minor) {
        return None;
    }
    Some(format!(
        "workers on {worker} and a control plane on {server} break the skew policy (preflight \
         check KubernetesVersionSkew). Change the version"
    ))
}

/// Upstream: `kubeadmVersionPreflightCheck`.
fn kubeadm_version_skew(group: &Group, worker: KubeVersion, server: KubeVersion) -> Option<String> {
    if worker.minor == server.minor || !group.joins_with_kubeadm() {
        return None;
    }
    Some(format!(
        "the skew policy allows workers on {worker} with a {server} control plane, but kubeadm \
         cannot join them until they are upgraded to {} (preflight check KubeadmVersionSkew)",
        server.minor
    ))
}

/// Upstream: `controlPlaneVersionPreflightCheck`.
fn topology_version_skew(pass: Pass, worker: KubeVersion, server: KubeVersion) -> Option<String> {
    if worker.text == server.text
        || pass.cx.cluster.topology().is_none()
        || !pass.cx.core_release().has(Behavior::TopologyPreflight)
    {
        return None;
    }
    Some(format!(
        "in a Cluster with a topology, its version {worker} must equal the control plane's \
         {server} (preflight check ControlPlaneVersionSkew)"
    ))
}

/// Returns the comma-separated names of the checks to skip. Upstream: `skippedPreflightChecks`.
fn skipped_checks(pass: Pass) -> String {
    let Pass { cx, group, owner, .. } = pass;
    // The controller reads the MachineSet, which gets its MachineDeployment's annotations and may
    // have its own.
    let current_sets = group.sets.iter().filter(|set| is_current(set, owner));
    let mut objects = [owner].into_iter().chain(current_sets);
    if let Some(list) = objects.find_map(|object| object.meta.annotation(keys::SKIP_PREFLIGHT))
        && !list.is_empty()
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

fn is_current(set: &MachineSet, deployment: &Owner) -> bool {
    set.meta.annotation(keys::REVISION) == deployment.meta.annotation(keys::REVISION)
        && set.spec.version() == deployment.spec.version()
        && set.spec.templates().eq(deployment.spec.templates())
}
