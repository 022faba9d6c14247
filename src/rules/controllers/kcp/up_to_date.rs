//! The five things that make a control plane Machine outdated. Upstream: `UpToDate` in
//! `filters.go`.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::config::{self, Current};
use crate::analysis::{Assumption, Change, Doubt, Judgement, Note, Reason, Trigger};
use crate::model::{KubeadmConfig, Machine, Owner};
use crate::rules::context::Context;
use crate::rules::controllers::control_plane::comparison::{self, Comparison};
use crate::rules::controllers::interface::Pass;
use crate::rules::shared::releases::judge_across;
use crate::schema::release::{Behavior, Release};
use crate::schema::secrets::Sensitivity;
use crate::schema::{keys, kubeadm};
use crate::store::{Gap, Lookup};
use crate::tree::diff::{Difference, Op};
use crate::tree::json;
use crate::tree::path::Path;

pub fn judgements(pass @ Pass { cx, group, owner, .. }: Pass) -> Vec<Judgement> {
    let checks = Checks { cx, kcp: owner, comparison: Comparison::new(pass) };
    let releases = cx.options.installation.control_plane.releases;
    group
        .machines
        .iter()
        .map(|machine| judge_across(releases, |release| checks.all(machine, release)))
        .collect()
}

struct Checks<'a> {
    cx: Context<'a>,
    kcp: &'a Owner,
    comparison: Comparison<'a>,
}

impl Checks<'_> {
    fn all(&self, machine: &Machine, release: Release) -> Judgement {
        // Upstream: `ControlPlaneMachines` in `util/collections/machine_filters.go`.
        if release.has(Behavior::StrictControlPlaneLabel)
            && machine.meta.label(keys::CONTROL_PLANE) != Some("")
        {
            return Judgement::noted(Note::LabelHasValue);
        }
        Judgement::from_iter([
            self.certificates(machine),
            self.comparison.rollout_after(machine),
            self.comparison.version(machine),
            self.kubeadm_config(machine, release),
            self.infrastructure(machine, release),
        ])
    }

    /// Upstream: `ShouldRolloutBefore` in `util/collections/machine_filters.go`.
    fn certificates(&self, machine: &Machine) -> Judgement {
        let Some(days) = renewal_days(self.kcp) else { return Judgement::default() };
        match machine.status.certificates_expire {
            Some(expires) if certificate_rollout(self.kcp, machine) < Some(self.cx.now()) => {
                Judgement::outdated(Reason::bare(Trigger::CertificateExpiry { expires, days }))
            }
            None if machine.has_node() => Judgement::assuming(Assumption::NoExpiryDate),
            _ => Judgement::default(),
        }
    }

    /// Upstream: `matchesKubeadmConfig`.
    fn kubeadm_config(&self, machine: &Machine, release: Release) -> Judgement {
        let wanted = match KubeadmConfig::of_control_plane(self.kcp).canonical(release) {
            Ok(wanted) => wanted,
            Err(gap) => return Judgement::unseen(&gap),
        };
        let (mut skipped, mut differences, mut trigger) =
            (Judgement::default(), Vec::new(), Trigger::KubeadmConfig);
        if !release.has(Behavior::ComparesWholeConfig) {
            let annotation = machine.meta.annotation(keys::CLUSTER_CONFIGURATION);
            match annotation.map(|text| config::annotation(text, &wanted, release)) {
                Some(Some(found)) => differences = found,
                Some(None) => trigger = Trigger::UndecodableAnnotation,
                None => skipped.assumptions.push(Assumption::NoAnnotation),
            }
        }
        let version = self.kcp.spec.version().unwrap_or_default();
        match machine
            .config
            .as_ref()
            .and_then(|it| current(&KubeadmConfig::of_provider_object(it)?, release))
        {
            Lookup::Found(current) => {
                differences.extend(config::config(current, &wanted, version, release))
            }
            Lookup::Missing => skipped.assumptions.push(Assumption::NoKubeadmConfig),
            Lookup::Unknown(gap) => skipped.doubts.push(Doubt::Unseen(gap)),
        }
        let unsure = take_unsure(&mut differences, release);
        skipped.and(unsure).and(self.weigh(trigger, differences, &wanted))
    }

    fn weigh(&self, trigger: Trigger, differences: Vec<Difference>, wanted: &Value) -> Judgement {
        let (open, certain) =
            comparison::without_opaque(differences, self.comparison.pass.cx.sides());
        if certain.is_empty() && matches!(trigger, Trigger::KubeadmConfig) {
            return open;
        }
        let changes =
            certain.into_iter().map(|difference| config_change(difference, wanted)).collect();
        open.and(self.comparison.outdated(Reason { trigger, changes }, &["spec.kubeadmConfigSpec"]))
    }

    /// Upstream: `matchesInfraMachine`.
    fn infrastructure(&self, machine: &Machine, release: Release) -> Judgement {
        let judgement = self.comparison.template(machine);
        let is_gone = |template| self.cx.cluster.provider_object(template).is_missing();
        if judgement.is_outdated()
            && release.has(Behavior::DeletingControlPlaneSkipsTemplate)
            && self.kcp.is_deleting()
            && self.kcp.spec.templates().any(is_gone)
        {
            return Judgement::assuming(Assumption::TemplateGoneInDeletion);
        }
        judgement
    }
}

/// Takes out the differences that a release newer than the table need not count: the sign of a
/// fault that it may have fixed, and fields that it may have added.
fn take_unsure(differences: &mut Vec<Difference>, release: Release) -> Judgement {
    if !release.is_newer_than_known() {
        return Judgement::default();
    }
    let is_unsure = |difference: &mut Difference| {
        let is_lost_field = difference.op == Op::Add
            && difference.path == Path::dotted(kubeadm::JOINS_CONTROL_PLANE);
        is_lost_field || !kubeadm::is_known_field(&difference.path)
    };
    let unsure = Vec::from_iter(differences.extract_if(.., is_unsure).map(|it| it.path));
    if unsure.is_empty() {
        return Judgement::default();
    }
    Judgement::unknown(Doubt::NewerRelease(release, unsure))
}

fn renewal_days(kcp: &Owner) -> Option<u32> {
    kcp.spec.rollout.before.certificates_expiry_days.filter(|days| *days > 0)
}

/// When the Machine's certificates come close enough to their expiry to have it replaced.
pub fn certificate_rollout(kcp: &Owner, machine: &Machine) -> Option<Timestamp> {
    let lead = SignedDuration::from_hours(i64::from(renewal_days(kcp)?) * 24);
    Some(machine.status.certificates_expire?.checked_sub(lead).unwrap_or(Timestamp::MIN))
}

fn current(config: &KubeadmConfig, release: Release) -> Result<Current, Gap> {
    let matters = !release.has(Behavior::ComparesWholeConfig);
    let join_has_list = matters && config::has_list(&config.as_read_by(release)[kubeadm::JOIN]);
    Ok(Current { canonical: config.canonical(release)?, join_has_list })
}

/// Some fields differ although nobody edited them.
fn config_change(difference: Difference, wanted: &Value) -> Change {
    let change = Change::new(difference, Sensitivity::Kubeadm);
    let is_at = |field: &str| *change.path() == Path::dotted(field);
    if is_at(config::LOCAL_MODE_GATE) && json::get(wanted, config::LOCAL_MODE_GATE).is_none() {
        return Change {
            note: Some("the controller sets this gate by the Kubernetes version"),
            ..change
        };
    }
    if is_at(kubeadm::JOINS_CONTROL_PLANE) && change.difference.op == Op::Add {
        let note =
            Some("the KubeadmConfig lost this field, so it is compared as the first Machine's");
        return Change { only: None, note, ..change };
    }
    if change.path().0.ends_with(&Path::dotted(kubeadm::HEALTH_CHECK_TIMEOUT).0) {
        return Change {
            note: Some("converting timeoutForControlPlane to v1beta2 also sets this field"),
            ..change
        };
    }
    change
}
