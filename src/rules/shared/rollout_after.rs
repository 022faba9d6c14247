//! Covers forced rollouts: it announces one that is scheduled, and suggests the patch that forces
//! one.

use jiff::Timestamp;
use serde_json::Value;

use crate::analysis::{Code, Finding};
use crate::rules::controllers::interface::Pass;
use crate::schema::keys;
use crate::tree::json;
use crate::words;

pub fn scheduled(Pass { cx, group, owner, .. }: Pass, after: Timestamp) -> Finding {
    let span = words::span(after.duration_since(cx.now()));
    let effect = if owner.spec.rolls_on_delete() {
        "marks all its Machines as outdated"
    } else {
        "replaces all its Machines"
    };
    let message = format!(
        "{} {effect} after {after}, in {span}, because of its rolloutAfter.",
        group.reference
    );
    Finding::of_group(Code::ScheduledRollout, group, message).keyed(after)
}

/// Gives the finding a next step that sets one of the owner's `rollout` fields. `field` is the
/// v1beta2 name.
pub fn by_setting(
    Pass { cx, group, owner, .. }: Pass,
    finding: Finding,
    field: &str,
    value: Value,
) -> Finding {
    let field = owner.field_name(field);
    let mut patch = json::object();
    json::set(&mut patch, &field, value);
    let finding = finding.next(cx.patch(&group.reference, &patch));
    // The topology leaves these fields alone unless it sets them.
    let is_set = owner.object.value().is_ok_and(|object| json::get(&object, &field).is_some());
    let is_left_alone = owner.meta.labels.contains_key(keys::TOPOLOGY_OWNED) && !is_set;
    if is_left_alone { finding } else { finding.advising_edit_of(&owner.meta) }
}
