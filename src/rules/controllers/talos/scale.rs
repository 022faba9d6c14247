//! What keeps Talos from deleting a Machine. To add one it checks nothing. Upstream:
//! `scaleDownControlPlane` in `scale.go`.

use crate::analysis::{Code, Finding, Remark};
use crate::rules::controllers::control_plane::gates;
use crate::rules::controllers::control_plane::preflight::Step;
use crate::rules::controllers::control_plane::scale_down::{Choice, Domains};
use crate::rules::controllers::interface::{Assessed, Pass, Stop};
use crate::rules::controllers::machine::startup;
use crate::schema::providers::talos;
use crate::words;

/// Upstream: `selectMachineForScaleDown`.
pub const CHOICE: Choice = Choice::by_marks(Domains::Ignored);

pub fn first_stop(pass @ Pass { cx, group, owner, .. }: Pass, assessed: Assessed) -> Option<Stop> {
    if let Some(stop) = startup::first_stop(cx, group) {
        return Some(stop);
    }
    let is_removal_next = match group.assumed() {
        Some(_) => assessed.is_rolling() && group.surge() == 0,
        None => matches!(Step::next(pass, assessed, &CHOICE), Step::Remove(_)),
    };
    if !is_removal_next {
        return None;
    }
    if owner.spec.rolls_on_delete() && group.desired_replicas() == Some(group.size()) {
        return Some(on_delete(pass, assessed).into());
    }
    only_machine(pass, assessed).or_else(|| etcd_unhealthy(pass)).map(Stop::from)
}

fn on_delete(Pass { cx, group, owner, .. }: Pass, assessed: Assessed) -> Finding {
    let waiting = assessed.waiting_count();
    let says = format!(
        "{} has the OnDelete strategy, so each of its {} stays until someone deletes it. With RollingUpdate the controller \
         replaces them, and takes each out of etcd first.",
        group.reference,
        words::count(waiting, "outdated Machine"),
    );
    let finding = Finding::of_group(Code::OnDelete, group, says).extent(waiting);
    finding.advising_edit_of(&owner.meta).next(cx.edit(&group.reference))
}

fn only_machine(Pass { cx, group, owner, .. }: Pass, assessed: Assessed) -> Option<Finding> {
    if group.size() > 1 || !assessed.is_rolling() {
        return None;
    }
    let says = format!(
        "{} never deletes its only Machine, and with a maxSurge of 0 it adds none first. Set maxSurge to 1.",
        group.reference
    );
    Some(
        Finding::of_group(Code::Preflight, group, says)
            .advising_edit_of(&owner.meta)
            .next(cx.edit(&group.reference)),
    )
}

fn etcd_unhealthy(pass @ Pass { cx, group, .. }: Pass) -> Option<Finding> {
    // It is false for a while whenever a member joins.
    let condition =
        gates::unmet(pass, talos::ETCD_CLUSTER_HEALTHY).filter(|it| cx.is_overdue(it.since))?;
    let finding = gates::reported(pass, Code::EtcdUnhealthy, "finds etcd unhealthy", condition);
    let held = Remark::Consequence("No Machine is removed until it is healthy.".to_owned());
    Some(finding.remarking(held).next(cx.controller_log(group.controller)))
}
