//! Rollouts of a control plane that are yet to come, or that will never end.

use serde_json::Value;

use super::health::failed_condition;
use super::up_to_date::certificate_rollout;
use crate::analysis::{Code, Finding, Place, ReasonCode, Severity};
use crate::model::Owner;
use crate::rules::controllers::control_plane::loops;
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::rules::shared::rollout_after;
use crate::tree::json;
use crate::words;

pub fn findings(pass: Pass, assessed: Assessed) -> Vec<Finding> {
    let forced = pass.owner.spec.rollout.after.filter(|after| *after >= pass.cx.now());
    let notices = [
        forced.map(|after| rollout_after::scheduled(pass, after)),
        certificate_renewal(pass, assessed),
        loops::observed(pass, assessed, ReasonCode::KubeadmConfig),
        certificate_loop(pass),
        unhealthy_first(pass, assessed),
    ];
    notices.into_iter().flatten().collect()
}

fn certificate_renewal(
    Pass { cx, group, owner: kcp, .. }: Pass,
    assessed: Assessed,
) -> Option<Finding> {
    let staying = assessed
        .machines()
        .filter(|(machine, analysis)| !analysis.is_outdated() && !machine.is_deleting());
    let due = staying
        .filter_map(|(machine, _)| Some((certificate_rollout(kcp, machine)?, machine.name())));
    let (time, first) = due.filter(|(time, _)| *time >= cx.now()).min()?;
    let says = format!(
        "{} starts to replace Machines at {time}, in {}, as the certificates of {first} near their expiry.",
        group.reference,
        words::span(time.duration_since(cx.now())),
    );
    Some(
        Finding::of_group(Code::ScheduledRollout, group, says)
            .keyed((ReasonCode::CertificateExpiry, time)),
    )
}

fn certificate_loop(Pass { group, owner: kcp, .. }: Pass) -> Option<Finding> {
    let renewal_days = kcp.spec.rollout.before.certificates_expiry_days?;
    let evidence = match group.machines.iter().max_by_key(|machine| machine.seniority()) {
        Some(newest) if certificate_rollout(kcp, newest)? < newest.meta.created? => format!(
            "The certificates of {} were within certificatesExpiryDays of their expiry when it \
             was made",
            newest.name()
        ),
        None if u64::from(renewal_days) >= certificate_validity_days(kcp) => {
            "certificatesExpiryDays is not less than the days for which certificates are valid"
                .to_owned()
        }
        Some(_) | None => return None,
    };
    let says = format!("{evidence}, so every new Machine is outdated at once. Lower that setting.");
    let finding = Finding::of_group(Code::RolloutLoop, group, says).severity(Severity::Error);
    Some(finding.keyed(ReasonCode::CertificateExpiry))
}

fn certificate_validity_days(kcp: &Owner) -> u64 {
    const KUBEADM_DEFAULT: u64 = 365;
    let field = "kubeadmConfigSpec.clusterConfiguration.certificateValidityPeriodDays";
    json::get(&kcp.written_spec(), field).and_then(Value::as_u64).unwrap_or(KUBEADM_DEFAULT)
}

/// Upstream: `scaleDownControlPlane` in `scale.go` leaves the Machine that it deletes out of its
/// preflight checks.
fn unhealthy_first(
    Pass { cx, group, owner: kcp, .. }: Pass,
    assessed: Assessed,
) -> Option<Finding> {
    let is_deletion_next = group.machines.len() >= group.desired_replicas()? + group.surge();
    if !is_deletion_next {
        return None;
    }
    let (machine, _) = assessed
        .machines()
        .find(|(it, analysis)| analysis.place == Some(Place::exactly(1)) && !it.is_deleting())?;
    let condition = failed_condition(kcp, machine, cx.control_plane_release())?;
    let says = format!(
        "{} fails preflight on {condition}. It is deleted next, and preflight exempts the Machine that goes.",
        machine.name()
    );
    Some(Finding::of_machine(Code::UnhealthyFirst, group, machine, says).keyed(&condition.name))
}
