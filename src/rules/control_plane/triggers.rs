//! The five things that make a control plane Machine outdated. Upstream: `UpToDate` in `filters.go`.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::comparison::{self, Current};
use crate::model::{Group, KubeadmConfig, Machine, Owner};
use crate::report::{Cause, Change, Only, Reason, ReasonCode};
use crate::rules::Context;
use crate::rules::gaps::Gaps;
use crate::rules::judgement::{Doubt, Judgement};
use crate::rules::reasons::{self, Attribution};
use crate::schema::release::{Behavior, Release};
use crate::schema::secrets::Sensitivity;
use crate::schema::{hidden, keys, kubeadm};
use crate::store::{Gap, Lookup};
use crate::tree::diff::Difference;
use crate::tree::json;
use crate::words;

pub fn judge(cx: Context, group: &Group, kcp: &Owner, gaps: &mut Gaps) -> Vec<Judgement> {
    let triggers = Triggers { cx, kcp, attribution: OnceCell::new(), gaps: RefCell::new(gaps) };
    let releases = cx.options.installation.control_plane.releases;
    group
        .machines
        .iter()
        .map(|machine| Judgement::across(releases, |release| triggers.judge(machine, release)))
        .collect()
}

struct Triggers<'a> {
    cx: Context<'a>,
    kcp: &'a Owner,
    /// `managedFields` are parsed only for a control plane that has something to explain.
    attribution: OnceCell<Attribution>,
    gaps: RefCell<&'a mut Gaps>,
}

impl Triggers<'_> {
    fn judge(&self, machine: &Machine, release: Release) -> Judgement {
        if release.has(Behavior::StrictControlPlaneLabel) && machine.meta.label(keys::CONTROL_PLANE) != Some("") {
            return Judgement::noted(
                "the controller does not see this Machine, because its control-plane label has a value",
            );
        }
        let mut judgement = Judgement::default();
        self.certificates(machine, &mut judgement);
        judgement.reasons.extend(self.rollout_after(machine).into_iter().chain(self.version(machine)));
        if let Err(gap) = self.kubeadm_config(machine, release, &mut judgement) {
            judgement.leave_open(&gap);
        }
        self.infrastructure(machine, release, &mut judgement);
        judgement
    }

    fn signed(&self, reason: Reason, places: &[&str]) -> Arc<Reason> {
        self.attribution.get_or_init(|| Attribution::of(self.kcp)).sign(reason, places)
    }

    fn certificates(&self, machine: &Machine, judgement: &mut Judgement) {
        let Some(days) = self.kcp.spec.rollout.before.certificates_expiry_days.filter(|days| *days > 0) else { return };
        match (machine.status.certificates_expire, certificate_rollout(self.kcp, machine)) {
            (Some(expiry), Some(due)) if due < self.cx.now() => {
                let message =
                    format!("its certificates expire at {expiry}, and rollout is set to {days} days before that");
                judgement.reasons.push(Reason::new(ReasonCode::CertificateExpiry, message, Vec::new()));
            }
            (None, _) if machine.status.has_node => judgement.assumed.push("no certificate expiry date is recorded"),
            _ => {}
        }
    }

    fn rollout_after(&self, machine: &Machine) -> Option<Arc<Reason>> {
        let after = self
            .kcp
            .spec
            .rollout
            .after
            .filter(|after| machine.meta.created < Some(*after) && *after < self.cx.now())?;
        Some(Reason::new(
            ReasonCode::RolloutAfter,
            format!("made before {after}, the time set to force a rollout"),
            Vec::new(),
        ))
    }

    fn version(&self, machine: &Machine) -> Option<Arc<Reason>> {
        let (has, wanted) = (machine.version(), self.kcp.spec.version());
        (has != wanted).then(|| self.signed(reasons::version_reason(has, wanted), &["spec"]))
    }

    fn kubeadm_config(&self, machine: &Machine, release: Release, judgement: &mut Judgement) -> Result<(), Gap> {
        let wanted = KubeadmConfig::of_control_plane(self.kcp).canonical(release)?;
        let mut differences = Vec::new();
        let mut is_undecodable = false;
        if !release.has(Behavior::ComparesWholeConfig) {
            match machine
                .meta
                .annotation(keys::CLUSTER_CONFIGURATION)
                .map(|it| comparison::annotation(it, &wanted, release))
            {
                Some(Some(found)) => differences = found,
                Some(None) => is_undecodable = true,
                None => judgement
                    .assumed
                    .push("without its annotation on the Machine, clusterConfiguration is not compared"),
            }
        }
        match machine.config.as_ref().and_then(|part| current(&KubeadmConfig::of_provider_object(part)?, release)) {
            Lookup::Found(current) => {
                differences.extend(comparison::config(
                    current,
                    &wanted,
                    self.kcp.spec.version().unwrap_or_default(),
                    release,
                ));
            }
            Lookup::Missing => judgement.assumed.push("there is no KubeadmConfig to compare"),
            Lookup::Unknown(gap) => judgement.leave_open(&gap),
        }

        let (open, certain): (Vec<_>, Vec<_>) =
            differences.into_iter().partition(|it| hidden::may_be_no_difference(it, Sensitivity::Kubeadm));
        if !open.is_empty() {
            let why = format!(
                "{} is encrypted or masked, and cannot be compared",
                words::list(open.iter().map(|it| &it.path))
            );
            judgement.doubt.get_or_insert(Doubt { cause: Cause::NotPredicted, why });
        }
        if is_undecodable || !certain.is_empty() {
            let changes: Vec<Change> = certain.into_iter().map(|difference| self.change(difference, &wanted)).collect();
            let message = if is_undecodable {
                format!(
                    "the annotation {} cannot be decoded, which counts as a difference",
                    keys::CLUSTER_CONFIGURATION
                )
            } else {
                summary(&changes)
            };
            let reason = Reason { code: ReasonCode::KubeadmConfig, message, changes };
            judgement.reasons.push(self.signed(reason, &["spec.kubeadmConfigSpec"]));
        }
        Ok(())
    }

    fn change(&self, difference: Difference, wanted: &serde_json::Value) -> Change {
        let mut change = Change::new(difference, Sensitivity::Kubeadm, self.cx.options.secrets);
        if change.path == comparison::LOCAL_MODE_GATE && json::get(wanted, &change.path).is_none() {
            change.note = Some("the controller sets this gate by the Kubernetes version".to_owned());
        }
        if change.path == "joinConfiguration.controlPlane" && change.from().is_none() {
            change.only = None;
            change.note =
                Some("the KubeadmConfig lost this field, so it is compared as the first Machine's".to_owned());
        }
        if change.path.ends_with(kubeadm::HEALTH_CHECK_TIMEOUT) {
            change.note = Some("converting timeoutForControlPlane to v1beta2 also sets this field".to_owned());
        }
        change
    }

    fn infrastructure(&self, machine: &Machine, release: Release, judgement: &mut Judgement) {
        let Some(wanted) = &self.kcp.spec.template.spec.infrastructure_ref else { return };
        match machine.infrastructure.as_ref().and_then(|part| Ok(part.cloned_from())) {
            Lookup::Unknown(gap) => judgement.leave_open(&gap),
            Lookup::Missing => judgement.assumed.push("there is no infrastructure machine to name its template"),
            Lookup::Found(None) => judgement.assumed.push("the infrastructure machine has no cloned-from annotations"),
            Lookup::Found(Some(template)) if template == *wanted => {}
            Lookup::Found(Some(_))
                if release.has(Behavior::DeletingControlPlaneSkipsTemplate)
                    && self.kcp.is_deleting()
                    && self.cx.cluster.provider_object(wanted).is_missing() =>
            {
                judgement.assumed.push("the control plane is being deleted and its template is gone");
            }
            Lookup::Found(Some(template)) => {
                let code = ReasonCode::InfrastructureTemplate;
                let reason = reasons::rotation(
                    self.cx,
                    code,
                    "infrastructureRef",
                    [&template, wanted],
                    &mut self.gaps.borrow_mut(),
                );
                judgement.reasons.push(self.signed(reason, &["spec.machineTemplate", "spec.machineTemplate.spec"]));
            }
        }
    }
}

/// When the Machine's certificates come close enough to their expiry to have it replaced.
pub fn certificate_rollout(kcp: &Owner, machine: &Machine) -> Option<Timestamp> {
    let days = kcp.spec.rollout.before.certificates_expiry_days.filter(|days| *days > 0)?;
    let lead = SignedDuration::from_hours(i64::from(days) * 24);
    Some(machine.status.certificates_expire?.checked_sub(lead).unwrap_or(Timestamp::MIN))
}

fn current(config: &KubeadmConfig, release: Release) -> Result<Current, Gap> {
    let matters = !release.has(Behavior::ComparesWholeConfig);
    let join_has_list = matters && comparison::has_list(&config.as_read_by(release)[kubeadm::JOIN]);
    Ok(Current { canonical: config.canonical(release)?, join_has_list })
}

fn summary(changes: &[Change]) -> String {
    let all = |only| changes.iter().all(|change| change.only == Some(only));
    match changes.len() {
        _ if all(Only::Order) => "only the order of a list differs".to_owned(),
        _ if all(Only::ExplicitDefault) => "only an explicit default differs".to_owned(),
        count => format!("{} {}", words::count(count, "field"), words::agree(count, "differs", "differ")),
    }
}
