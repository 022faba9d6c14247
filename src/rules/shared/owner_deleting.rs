//! An owner that is being deleted replaces nothing. Upstream: `reconcileDelete` of each controller.

use crate::analysis::{Code, Finding};
use crate::rules::controllers::interface::{Assessed, Pass, Stop};
use crate::rules::controllers::machine::deletion;

pub fn stop(Pass { cx, group, owner, .. }: Pass, assessed: Assessed) -> Option<Stop> {
    let since = owner.meta.deleted?;
    if let Some(stuck) = deletion::blocker(cx, group) {
        return Some(stuck.into());
    }
    if !assessed.is_rolling() {
        return Some(Stop::Busy);
    }
    let says = format!(
        "{} is being deleted, so it removes its Machines and replaces none.",
        group.reference
    );
    Some(
        Finding::of_group(Code::OwnerDeleting, group, says)
            .since(Some(since))
            .next(cx.describe(&group.reference))
            .into(),
    )
}
