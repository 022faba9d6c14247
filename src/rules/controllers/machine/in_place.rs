//! An in-place update that a runtime extension does not finish. Upstream: `reconcileInPlaceUpdate`
//! in `machine_controller_inplace_update.go`.

use crate::analysis::{Code, Finding};
use crate::model::{Condition, Group};
use crate::rules::context::Context;
use crate::rules::controllers::interface::ReconcileStop;
use crate::rules::shared::inspection;
use crate::schema::{conditions, keys};

/// Returns `Busy` while an update is running that has neither failed nor taken too long.
pub fn first_stop(cx: Context, group: &Group) -> Option<ReconcileStop> {
    let machine = group.machines.iter().find(|machine| machine.is_updating_in_place())?;
    let condition =
        machine.status.condition(conditions::UPDATING).filter(|condition| condition.is_true());
    let since = condition.and_then(|condition| condition.since);
    if !cx.is_overdue(since) && !condition.is_some_and(Condition::has_reason_of_failure) {
        return Some(ReconcileStop::Busy);
    }
    let reported = condition.map(Condition::text).unwrap_or_default();
    let state = format!("{} has been updating in place{}", machine.name(), cx.lasting(since));
    let finding = inspection::point_to_extension(cx, keys::UPDATE_MACHINE, |advice: &str| {
        let message = format!("{state}: {reported}. {advice}");
        Finding::of_machine(Code::InPlaceUpdate, group, machine, message)
    });
    Some(finding.with_values(&reported).quoting(&reported).since(since).into())
}
