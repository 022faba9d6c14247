//! A runtime extension's update that takes long. Upstream: `reconcileInPlaceUpdate` in
//! `machine_controller_inplace_update.go`.

use crate::analysis::{Code, Finding};
use crate::model::{Condition, Group};
use crate::rules::context::Context;
use crate::rules::controllers::interface::Stop;
use crate::rules::shared::extensions;
use crate::schema::{conditions, keys};

pub fn first_stop(cx: Context, group: &Group) -> Option<Stop> {
    let machine = group.machines.iter().find(|machine| machine.is_updating_in_place())?;
    let condition =
        machine.status.condition(conditions::UPDATING).filter(|condition| condition.is_true());
    let since = condition.and_then(|condition| condition.since);
    if !cx.is_overdue(since) && !condition.is_some_and(Condition::has_reason_of_failure) {
        return Some(Stop::Busy);
    }
    let said = condition.map(Condition::text).unwrap_or_default();
    let (name, lasting) = (machine.name(), cx.lasting(since));
    let blocker = |advice: &str| {
        let says = format!("{name} has been updating in place{lasting}: {said}. {advice}");
        Finding::of_machine(Code::InPlaceUpdate, group, machine, says)
    };
    Some(
        extensions::leading_to_server(cx, keys::UPDATE_MACHINE, blocker)
            .showing(&said)
            .quoting(&said)
            .since(since)
            .into(),
    )
}
