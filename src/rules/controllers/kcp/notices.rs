//! Rollouts of a control plane that are yet to come, or that will never end.

use serde_json::Value;

use super::health::failed_condition;
use super::up_to_date::certificate_rollout_time;
use crate::analysis::{Code, DeletionRank, Finding, ReasonCode, Severity};
use crate::model::Owner;
use crate::rules::controllers::control_plane::loops;
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::rules::shared::rollout_after;
use crate::tree::json;
use crate::words;

pub fn findings(pass: Pass, assessed: AssessedMachines) -> Vec<Finding> {
    let mut notices = Vec::new();
    if let Some(after) = pass.owner.spec.rollout.after
        && after >= pass.cx.now()
    {
        notices.push(rollout_after::scheduled(pass, after));
    }
    notices.extend(certificate_renewal(pass, assessed));
    notices.extend(loops::new_machine_is_outdated(pass, assessed, ReasonCode::KubeadmConfig));
    notices.extend(certificate_loop(pass));
    notices.extend(unhealthy_first(pass, assessed));
    notices
}

/// Announces the next rollout that `certificatesExpiryDays` starts.
fn certificate_renewal(pass: Pass, assessed: AssessedMachines) -> Option<Finding> {
    let Pass { cx, group, owner: kcp, .. } = pass;
    let mut upcoming = Vec::new();
    for (machine, analysis) in assessed.machines() {
        if !analysis.is_outdated()
            && !machine.is_deleting()
            && let Some(time) = certificate_rollout_time(kcp, machine)
            && time >= cx.now()
        {
            upcoming.push((time, machine.name()));
        }
    }
    let (time, first) = upcoming.into_iter().min()?;
    let message = format!(
        "{} starts to replace Machines at {time}, in {}, as the certificates of {first} near \
         their expiry.",
        group.reference,
        words::span(time.duration_since(cx.now())),
    );
    let finding = Finding::of_group(Code::ScheduledRollout, group, message);
    Some(finding.keyed((ReasonCode::CertificateExpiry, time)))
}

/// The rollout never ends if new certificates already expire within `certificatesExpiryDays`.
fn certificate_loop(pass: Pass) -> Option<Finding> {
    let Pass { group, owner: kcp, .. } = pass;
    let expiry_days = kcp.spec.rollout.before.certificates_expiry_days?;
    let evidence = match group.machines.iter().max_by_key(|machine| machine.oldest_first_key()) {
        Some(newest) if certificate_rollout_time(kcp, newest)? < newest.meta.created? => format!(
            "The certificates of {} were within certificatesExpiryDays of their expiry when it \
             was made",
            newest.name()
        ),
        None if u64::from(expiry_days) >= certificate_validity_days(kcp) => {
            "certificatesExpiryDays is not less than the days for which certificates are valid"
                .to_owned()
        }
        Some(_) | None => return None,
    };
    let message = format!(
        "{evidence}, so every new Machine is outdated at once. Lower certificatesExpiryDays."
    );
    let finding = Finding::of_group(Code::RolloutLoop, group, message).severity(Severity::Error);
    Some(finding.keyed(ReasonCode::CertificateExpiry))
}

fn certificate_validity_days(kcp: &Owner) -> u64 {
    const KUBEADM_DEFAULT: u64 = 365;
    let field = "kubeadmConfigSpec.clusterConfiguration.certificateValidityPeriodDays";
    json::get(&kcp.written_spec(), field).and_then(Value::as_u64).unwrap_or(KUBEADM_DEFAULT)
}

/// An unhealthy Machine blocks nothing if it is deleted next, because the controller leaves that
/// Machine out of its preflight checks. Upstream: `scaleDownControlPlane` in `scale.go`.
fn unhealthy_first(pass: Pass, assessed: AssessedMachines) -> Option<Finding> {
    let Pass { cx, group, owner: kcp, .. } = pass;
    let is_deletion_next = group.machines.len() >= group.desired_replicas()? + group.surge();
    if !is_deletion_next {
        return None;
    }
    let (machine, _) = assessed.machines().find(|(machine, analysis)| {
        analysis.deletion_rank == Some(DeletionRank::exactly(1)) && !machine.is_deleting()
    })?;
    let condition = failed_condition(kcp, machine, cx.control_plane_release())?;
    let message = format!(
        "{} fails preflight on {condition}. That blocks nothing, because it is the next to be \
         deleted.",
        machine.name()
    );
    Some(Finding::of_machine(Code::UnhealthyFirst, group, machine, message).keyed(&condition.name))
}
