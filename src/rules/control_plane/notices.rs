//! Rollouts of a control plane that are yet to come, or that will never end.

use super::failed_condition;
use super::triggers::certificate_rollout;
use crate::model::{ControllerKind, Owner};
use crate::report::{Code, Finding, ReasonCode};
use crate::rules::Context;
use crate::rules::group::Judged;
use crate::rules::reasons::Attribution;
use crate::words;

pub fn notices(cx: Context, judged: Judged) -> Vec<Finding> {
    let Some(kcp) = judged.group.owner().filter(|_| judged.group.controller == ControllerKind::KubeadmControlPlane)
    else {
        return Vec::new();
    };
    let notices = [
        forced(cx, judged, kcp),
        certificates(cx, judged, kcp),
        config_loop(cx, judged, kcp),
        certificate_loop(judged, kcp),
    ];
    let about_group = notices.into_iter().flatten().map(|notice| notice.about(&judged.group.reference));
    about_group.chain(unhealthy_first(cx, judged, kcp)).collect()
}

fn forced(cx: Context, judged: Judged, kcp: &Owner) -> Option<Finding> {
    let after = kcp.spec.rollout.after.filter(|after| *after >= cx.now())?;
    Some(crate::rules::workers::forced_rollout(cx, judged.group, after))
}

fn certificates(cx: Context, judged: Judged, kcp: &Owner) -> Option<Finding> {
    let staying = judged.machines().filter(|(machine, told)| !told.is_outdated() && !machine.is_deleting());
    let due = staying.filter_map(|(machine, _)| Some((certificate_rollout(kcp, machine)?, machine.name())));
    let (time, first) = due.filter(|(time, _)| *time >= cx.now()).min()?;
    let span = words::span(time.duration_since(cx.now()));
    let message = format!(
        "{} starts to replace Machines at {time}, in {span}, as the certificates of {first} near their expiry.",
        judged.group.reference
    );
    Some(Finding::new(Code::ScheduledRollout, message))
}

/// The newest Machine was made from the current spec and does not match it: its replacement will not either.
fn config_loop(cx: Context, judged: Judged, kcp: &Owner) -> Option<Finding> {
    let (newest, told) =
        judged.machines().max_by_key(|(machine, _)| machine.seniority()).filter(|_| !kcp.is_stale())?;
    let reason = told.reason(ReasonCode::KubeadmConfig).filter(|_| told.reason(ReasonCode::Version).is_none())?;
    let never_edited = kcp.meta.created.filter(|_| kcp.meta.generation == Some(1));
    let last_edit = Attribution::of(kcp).last_edit().or(never_edited)?;
    let config = newest.config.found()?;
    // A move or a restore makes every object anew, so their times say nothing until the controller has run.
    if newest.meta.created? <= last_edit || cx.cluster.is_paused() || reason.changes.is_empty() {
        return None;
    }
    let message = format!(
        "{} was made after the last edit of {} and is already outdated in {}. If something changes each new KubeadmConfig, such as a mutating webhook, the rollout never ends: make the control plane's spec say the same.",
        newest.name(),
        judged.group.reference,
        words::list(reason.changes.iter().map(|change| &change.path)),
    );
    Some(Finding::new(Code::RolloutLoop, message).next(cx.command(
        "get",
        &config.object.reference(),
        &["-o", "yaml", "--show-managed-fields"],
    )))
}

fn certificate_loop(judged: Judged, kcp: &Owner) -> Option<Finding> {
    let newest = judged.group.machines.iter().max_by_key(|machine| machine.seniority())?;
    let message = format!(
        "The certificates of {} were within certificatesExpiryDays of their expiry when it was made, so every new Machine is outdated at once. Lower that setting.",
        newest.name()
    );
    (certificate_rollout(kcp, newest)? < newest.meta.created?).then(|| Finding::new(Code::RolloutLoop, message))
}

fn unhealthy_first(cx: Context, judged: Judged, kcp: &Owner) -> Option<Finding> {
    let is_next = |(machine, told): &(&crate::model::Machine, &crate::report::Machine)| {
        told.order == Some(1) && told.latest_order.is_none() && !machine.is_deleting()
    };
    let (machine, _) = judged.machines().find(is_next)?;
    let condition = failed_condition(kcp, machine, cx.control_plane_release())?;
    let is_deletion_next = judged.told.len() >= judged.group.desired_replicas()? + judged.group.surge();
    let message = format!(
        "{} fails preflight on {condition}. It is deleted next, and preflight exempts the Machine that goes.",
        machine.name()
    );
    is_deletion_next.then(|| Finding::new(Code::UnhealthyFirst, message).about(&machine.object.reference()))
}
