//! The checks that a MachineSet runs before it makes or remediates a Machine. Upstream:
//! `runPreflightChecks` in `machineset_preflight.go`.

use crate::analysis::Key;
use crate::model::{Condition, Group, MachineSet};
use crate::rules::controllers::interface::Pass;
use crate::rules::controllers::topology::pending;
use crate::rules::shared::upgrading::{self, Endless};
use crate::schema::release::Behavior;
use crate::schema::version::KubeVersion;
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
    pub next: String,
}

pub fn failure(pass: Pass) -> Option<Failure> {
    let Pass { cx, group, .. } = pass;
    if !cx.core_release().has(Behavior::MachineSetPreflightByDefault)
        && reported_failure(group).is_none()
    {
        return None;
    }
    let control_plane = cx.cluster.control_plane()?;
    // The controller checks nothing beside a control plane without `spec.version`.
    if control_plane.service().version_field != "version" {
        return None;
    }
    let server = KubeVersion::new(control_plane.desired_version()?)?;
    let own = group.desired_version().and_then(KubeVersion::new);
    let (skipped, versions) = (skipped_checks(pass), Key::of((own, server)));
    let runs = |check: Check| {
        !skipped.split(',').any(|name| ["All", &format!("{check:?}")].contains(&name.trim()))
    };

    if let Some(own) = own {
        let failed = [
            (Check::KubernetesVersionSkew, kubernetes_version_skew(own, server)),
            (Check::KubeadmVersionSkew, kubeadm_version_skew(group, own, server)),
            (Check::ControlPlaneVersionSkew, control_plane_version_skew(pass, own, server)),
        ];
        if let Some((check, Some(why))) =
            failed.into_iter().find(|(check, why)| why.is_some() && runs(*check))
        {
            // The topology will bring the group along, or has a blocker of its own.
            let next = cx.edit(&group.reference);
            return Some(Failure {
                check,
                versions,
                why,
                passes_in_time: pass.awaits_topology,
                next,
            });
        }
    }
    if !runs(Check::ControlPlaneIsStable) || is_stable(pass, control_plane) {
        return None;
    }
    let (why, passes_in_time, next) = match never_stable(pass, control_plane, &skipped) {
        Some((why, next)) => (
            format!("its preflight check ControlPlaneIsStable cannot pass. {why}"),
            pass.awaits_topology,
            next,
        ),
        None => (
            "it waits for the control plane to be stable".to_owned(),
            true,
            cx.describe(&control_plane.reference),
        ),
    };
    Some(Failure { check: Check::ControlPlaneIsStable, versions, why, passes_in_time, next })
}

/// Before 1.9 the checks are behind a feature gate, and only a failed one shows that it is on.
pub fn reported_failure(group: &Group) -> Option<&Condition> {
    let sets = group.sets.iter().chain(group.owner());
    let names = [conditions::SCALING_UP, conditions::MACHINES_CREATED];
    sets.flat_map(|set| names.map(|name| set.fresh_condition(name)))
        .flatten()
        .find(|it| it.tells_of_preflight_check())
}

/// Upstream: `controlPlaneStablePreflightCheck`.
fn is_stable(Pass { cx, group, .. }: Pass, control_plane: &Group) -> bool {
    let is_pending = control_plane
        .owner()
        .is_some_and(|owner| pending::version(cx, owner, cx.core_release()).is_some());
    let is_provisioning =
        upgrading::is_provisioning(cx, control_plane) || hides_its_version(group, control_plane);
    !is_pending && !is_provisioning && !upgrading::is_under_way(cx, control_plane)
}

/// Whether a provider's control plane is up and has no version in its status, and the group says
/// that it waits.
fn hides_its_version(group: &Group, control_plane: &Group) -> bool {
    let Some(status) = control_plane.owner().map(|owner| &owner.status) else { return false };
    control_plane.controller.is_providers()
        && [status.ready, status.control_plane_initialized].contains(&Some(true))
        && status.version.is_none()
        && status.versions.is_empty()
        && reported_failure(group).is_some()
}

/// Why no wait will make the control plane stable, and the next step.
fn never_stable(
    Pass { cx, group, .. }: Pass,
    control_plane: &Group,
    skipped: &str,
) -> Option<(String, String)> {
    if let Some(endless) = Endless::of(cx, control_plane) {
        return Some((endless.to_string(), endless.next(cx)));
    }
    if !hides_its_version(group, control_plane) || !cx.is_overdue(reported_failure(group)?.since) {
        return None;
    }
    let why = format!(
        "{} is up, but counts as provisioning while it writes no status.version. Upgrade its provider, or skip that check",
        control_plane.reference
    );
    let checks: Vec<&str> =
        [skipped, "ControlPlaneIsStable"].into_iter().filter(|list| !list.is_empty()).collect();
    let annotation = format!("{}={}", keys::SKIP_PREFLIGHT, checks.join(","));
    Some((why, cx.command("annotate", &group.reference, &["--overwrite", &annotation])))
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
fn control_plane_version_skew(
    Pass { cx, .. }: Pass,
    own: KubeVersion,
    server: KubeVersion,
) -> Option<String> {
    if own.text == server.text
        || cx.cluster.topology().is_none()
        || !cx.core_release().has(Behavior::TopologyPreflight)
    {
        return None;
    }
    Some(format!(
        "with a topology, {own} beside a {server} control plane must be the same (preflight check ControlPlaneVersionSkew)"
    ))
}

/// Upstream: `skippedPreflightChecks`.
fn skipped_checks(Pass { cx, group, owner, .. }: Pass) -> String {
    // The controller reads the MachineSet, which gets its MachineDeployment's annotations and may
    // have its own.
    let is_current = |set: &&MachineSet| {
        set.meta.annotation(keys::REVISION) == owner.meta.annotation(keys::REVISION)
            && set.spec.version() == owner.spec.version()
            && set.spec.templates().eq(owner.spec.templates())
    };
    let mut holders = [owner].into_iter().chain(group.sets.iter().filter(is_current));
    if let Some(list) = holders
        .find_map(|it| it.meta.annotation(keys::SKIP_PREFLIGHT))
        .filter(|list| !list.is_empty())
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
