//! The five things that make a control plane Machine outdated. Upstream: `UpToDate` in
//! `filters.go`.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::config::{self, MachineConfig};
use crate::analysis::{Assumption, Change, Doubt, Judgement, Reason, Trigger, VerdictNote};
use crate::model::{KubeadmConfig, Machine, Owner, ProviderObject};
use crate::rules::controllers::control_plane::comparison::{self, SpecComparison};
use crate::rules::controllers::interface::Pass;
use crate::rules::shared::releases::judge_across;
use crate::schema::release::{Behavior, Release};
use crate::schema::secrets::Sensitivity;
use crate::schema::{keys, kubeadm};
use crate::store::{Gap, Lookup};
use crate::tree::diff::{Difference, Op};
use crate::tree::json;
use crate::tree::path::Path;

pub fn judgements(pass: Pass) -> Vec<Judgement> {
    let releases = pass.cx.options.installation.control_plane.releases;
    comparison::judge_each(pass, |comparison, machine| {
        judge_across(releases, |release| judge(comparison, machine, release))
    })
}

fn judge(comparison: &SpecComparison, machine: &Machine, release: Release) -> Judgement {
    // The controller overlooks a Machine whose control plane label has a value. Upstream:
    // `ControlPlaneMachines` in `util/collections/machine_filters.go`.
    if release.has(Behavior::StrictControlPlaneLabel)
        && machine.meta.label(keys::CONTROL_PLANE) != Some("")
    {
        return Judgement::noted(VerdictNote::LabelHasValue);
    }
    Judgement::from_iter([
        certificates(comparison.pass, machine),
        comparison.rollout_after(machine),
        comparison.version(machine),
        kubeadm_config(comparison, machine, release),
        infrastructure_template(comparison, machine, release),
    ])
}

/// Upstream: `ShouldRolloutBefore` in `util/collections/machine_filters.go`.
fn certificates(pass: Pass, machine: &Machine) -> Judgement {
    let Pass { cx, owner: kcp, .. } = pass;
    let Some(days) = certificates_expiry_days(kcp) else { return Judgement::default() };
    match machine.status.certificates_expire {
        Some(expires) if certificate_rollout_time(kcp, machine) < Some(cx.now()) => {
            Judgement::outdated(Reason::without_changes(Trigger::CertificateExpiry {
                expires,
                days,
            }))
        }
        None if machine.has_node() => Judgement::assuming(Assumption::NoExpiryDate),
        _ => Judgement::default(),
    }
}

/// Returns when the Machine's certificates come close enough to their expiry to have it replaced.
pub fn certificate_rollout_time(kcp: &Owner, machine: &Machine) -> Option<Timestamp> {
    let margin = SignedDuration::from_hours(i64::from(certificates_expiry_days(kcp)?) * 24);
    Some(machine.status.certificates_expire?.checked_sub(margin).unwrap_or(Timestamp::MIN))
}

fn certificates_expiry_days(kcp: &Owner) -> Option<u32> {
    kcp.spec.rollout.before.certificates_expiry_days.filter(|days| *days > 0)
}

/// Upstream: `matchesKubeadmConfig`.
fn kubeadm_config(comparison: &SpecComparison, machine: &Machine, release: Release) -> Judgement {
    let Pass { cx, owner: kcp, .. } = comparison.pass;
    let desired = match KubeadmConfig::of_control_plane(kcp).canonical(release) {
        Ok(desired) => desired,
        Err(gap) => return Judgement::unseen(&gap),
    };
    let mut judgement = Judgement::default();
    let mut differences = Vec::new();
    let mut trigger = Trigger::KubeadmConfig;
    if !release.has(Behavior::ComparesWholeConfig) {
        match machine.meta.annotation(keys::CLUSTER_CONFIGURATION) {
            Some(text) => match config::diff_annotation(text, &desired, release) {
                Some(found) => differences = found,
                None => trigger = Trigger::UndecodableAnnotation,
            },
            None => judgement.assumptions.push(Assumption::NoAnnotation),
        }
    }
    match machine.config.as_ref().and_then(|object| machine_config(object, release)) {
        Lookup::Found(current) => {
            let version = kcp.spec.version().unwrap_or_default();
            differences.extend(config::diff_config(current, &desired, version, release));
        }
        Lookup::Missing => judgement.assumptions.push(Assumption::NoKubeadmConfig),
        Lookup::Unknown(gap) => judgement.doubts.push(Doubt::Unseen(gap)),
    }

    judgement = judgement.and(take_uncertain_in_newer_release(&mut differences, release));
    judgement = judgement.and(comparison::take_opaque(&mut differences, cx.sides()));
    if differences.is_empty() && matches!(trigger, Trigger::KubeadmConfig) {
        return judgement;
    }
    let mut changes = Vec::new();
    for difference in differences {
        changes.push(config_change(difference, &desired));
    }
    judgement.and(comparison.outdated(Reason { trigger, changes }, &["spec.kubeadmConfigSpec"]))
}

fn machine_config(object: &ProviderObject, release: Release) -> Result<MachineConfig, Gap> {
    let config = KubeadmConfig::of_provider_object(object)?;
    // Only the releases that compare by section look for a list.
    let join_has_list = !release.has(Behavior::ComparesWholeConfig)
        && config::has_list(&config.as_read_by(release)[kubeadm::JOIN]);
    Ok(MachineConfig { canonical: config.canonical(release)?, join_has_list })
}

/// Removes the differences that a release newer than the known ones may not count, and returns the
/// doubt that they leave. Such a release may have fixed the loss of
/// `joinConfiguration.controlPlane`, and may have added fields.
fn take_uncertain_in_newer_release(
    differences: &mut Vec<Difference>,
    release: Release,
) -> Judgement {
    if !release.is_newer_than_known() {
        return Judgement::default();
    }
    let uncertain = differences.extract_if(.., |difference| {
        is_lost_join_field(difference) || !kubeadm::is_known_field(&difference.path)
    });
    let paths = Vec::from_iter(uncertain.map(|difference| difference.path));
    if paths.is_empty() {
        return Judgement::default();
    }
    Judgement::unknown(Doubt::NewerRelease(release, paths))
}

fn is_lost_join_field(difference: &Difference) -> bool {
    difference.op == Op::Add && difference.path == Path::dotted(kubeadm::JOINS_CONTROL_PLANE)
}

/// Adds a note to the fields that can differ although nobody edited them.
fn config_change(difference: Difference, desired: &Value) -> Change {
    let mut change = Change::new(difference, Sensitivity::Kubeadm);
    if *change.path() == Path::dotted(config::LOCAL_MODE_GATE)
        && json::get(desired, config::LOCAL_MODE_GATE).is_none()
    {
        change.note = Some("the controller sets this feature gate for some Kubernetes versions");
    } else if is_lost_join_field(&change.difference) {
        change.cosmetic = None;
        change.note =
            Some("the KubeadmConfig lost this field, so it is compared as the first Machine's");
    } else if change.path().0.ends_with(&Path::dotted(kubeadm::HEALTH_CHECK_TIMEOUT).0) {
        change.note = Some("converting timeoutForControlPlane to v1beta2 also sets this field");
    }
    change
}

/// Upstream: `matchesInfraMachine`.
fn infrastructure_template(
    comparison: &SpecComparison,
    machine: &Machine,
    release: Release,
) -> Judgement {
    let Pass { cx, owner: kcp, .. } = comparison.pass;
    let judgement = comparison.infrastructure_template(machine);
    if judgement.is_outdated()
        && release.has(Behavior::DeletingControlPlaneSkipsTemplate)
        && kcp.is_deleting()
        && kcp.spec.templates().any(|template| cx.cluster.provider_object(template).is_missing())
    {
        return Judgement::assuming(Assumption::TemplateGoneInDeletion);
    }
    judgement
}
