//! What keeps Talos from deleting a Machine. It checks nothing before it adds one. Upstream:
//! `scaleDownControlPlane` in `scale.go`.

use crate::analysis::{Code, Finding, Remark};
use crate::rules::controllers::control_plane::gates;
use crate::rules::controllers::control_plane::preflight::ScaleStep;
use crate::rules::controllers::control_plane::scale_down::{DomainRanking, ScaleDownPolicy};
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::schema::providers::talos;
use crate::words;

/// Upstream: `selectMachineForScaleDown`.
pub const SCALE_DOWN: ScaleDownPolicy = ScaleDownPolicy {
    prefers_annotated: true,
    unhealthy: Vec::new(),
    prefers_unready: false,
    failure_domains: DomainRanking::Ignored,
};

pub fn blocker(pass: Pass, assessed: AssessedMachines) -> Option<Finding> {
    let Pass { group, owner, .. } = pass;
    let is_removal_next = match group.assumed() {
        Some(_) => assessed.is_rolling() && group.surge() == 0,
        None => matches!(ScaleStep::next(pass, assessed, &SCALE_DOWN), ScaleStep::Remove(_)),
    };
    if !is_removal_next {
        return None;
    }
    if owner.spec.rolls_on_delete() && group.desired_replicas() == Some(group.size()) {
        return Some(on_delete(pass, assessed));
    }
    if group.size() <= 1 && assessed.is_rolling() {
        return Some(only_machine(pass));
    }
    etcd_unhealthy(pass)
}

fn on_delete(pass: Pass, assessed: AssessedMachines) -> Finding {
    let Pass { cx, group, owner, .. } = pass;
    let outdated = assessed.count_to_replace();
    let message = format!(
        "{} has the OnDelete strategy, so it keeps its {} until someone deletes {}. With \
         RollingUpdate the controller replaces Machines itself, and takes each out of etcd first.",
        group.reference,
        words::count(outdated, "outdated Machine"),
        words::agree(outdated, "it", "them"),
    );
    let finding = Finding::of_group(Code::OnDelete, group, message).extent(outdated);
    finding.advising_edit_of(&owner.meta).next(cx.edit(&group.reference))
}

fn only_machine(pass: Pass) -> Finding {
    let Pass { cx, group, owner, .. } = pass;
    let message = format!(
        "{} never deletes its only Machine, and with a maxSurge of 0 it adds none first. Set \
         maxSurge to 1.",
        group.reference
    );
    let finding = Finding::of_group(Code::Preflight, group, message);
    finding.advising_edit_of(&owner.meta).next(cx.edit(&group.reference))
}

fn etcd_unhealthy(pass: Pass) -> Option<Finding> {
    let condition = gates::unmet_condition(pass, talos::ETCD_CLUSTER_HEALTHY)?;
    // The condition is false for a while whenever a member joins.
    if !pass.cx.is_overdue(condition.since) {
        return None;
    }
    let finding =
        gates::quote_condition(pass, Code::EtcdUnhealthy, "finds etcd unhealthy", condition);
    let consequence = Remark::Consequence("No Machine is removed until it is healthy.".to_owned());
    Some(finding.with_remark(consequence).next(pass.cx.controller_log(pass.group.controller)))
}
