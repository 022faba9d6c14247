//! The strategy that waits for someone to delete each Machine. Upstream: `reconcileOldMachineSetsOnDelete` in
//! `machinedeployment_rollout_ondelete.go`.

use super::up_to_date::current_set;
use crate::analysis::{Code, Finding};
use crate::rules::controller::{Assessed, Pass};
use crate::words;

pub fn blocker(pass: Pass, assessed: Assessed) -> Option<Finding> {
    let Pass { cx, group, owner: deployment, .. } = pass;
    if !deployment.spec.rolls_on_delete() {
        return None;
    }
    let is_idle = group.machines.iter().all(|machine| machine.status.has_node && !machine.is_deleting());
    if !is_idle || Some(group.machines.len()) < group.desired_replicas() {
        return None;
    }
    let (oldest, waiting) = (assessed.waiting().min_by_key(|machine| machine.seniority())?, assessed.waiting().count());
    let says = format!(
        "{} has the OnDelete strategy, so each of its {} stays until someone deletes it.",
        group.reference,
        words::count(waiting, "outdated Machine"),
    );
    let since = current_set(pass, cx.core_release()).and_then(|set| set.meta.created);
    let finding = Finding::of_group(Code::OnDelete, group, says).extent(waiting).since(since);
    Some(finding.next(cx.command("delete", &oldest.reference(), &[])))
}
