//! A forced rollout whose time has not yet come.

use jiff::Timestamp;

use crate::analysis::{Code, Finding};
use crate::rules::controller::Pass;
use crate::words;

pub fn scheduled(Pass { cx, group, .. }: Pass, after: Timestamp) -> Finding {
    let span = words::span(after.duration_since(cx.now()));
    let says =
        format!("{} replaces all its Machines after {after}, in {span}, as its rolloutAfter asks.", group.reference);
    Finding::of_group(Code::ScheduledRollout, group, says).keyed(after)
}
