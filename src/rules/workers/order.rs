//! The order in which a MachineDeployment's outdated Machines go, as things stand: the oldest MachineSet first.

use crate::model::{DeletionOrder, Group, Machine};
use crate::report;
use crate::rules::Context;
use crate::schema::keys;
use crate::schema::release::{Behavior, Release};

pub fn fill_in(cx: Context, group: &Group, told: &mut [report::Machine]) {
    let Some(spec) = group.spec().filter(|spec| !spec.rolls_on_delete()) else { return };
    let mut queue: Vec<_> = group.machines.iter().zip(told).filter(|(_, told)| told.is_outdated()).collect();
    queue.sort_by_cached_key(|(machine, _)| {
        let set = group.set_of(machine).map(|set| (set.meta.created, set.name()));
        let created = machine.meta.created.map_or(0, |created| created.as_second());
        let age = match spec.deletion.order {
            DeletionOrder::Random => 0,
            DeletionOrder::Oldest => created,
            DeletionOrder::Newest => -created,
        };
        (!machine.is_deleting(), set, urgency(machine, spec.deletion.order, cx.core_release()), age, machine.name())
    });
    queue.into_iter().enumerate().for_each(|(before, (_, told))| told.order = Some(before + 1));
}

/// The lowest goes first.
fn urgency(machine: &Machine, order: DeletionOrder, release: Release) -> usize {
    let is_unhealthy = !machine.status.has_node
        || machine.status.failure.is_some()
        || ["NodeHealthy", "HealthCheckSucceeded"].iter().any(|name| machine.status.fails(name, release));
    let is_marked = machine.meta.is_annotated(keys::DELETE_MACHINE);
    let mark_outranks = release.has(Behavior::MarkOutranksHealth) || !matches!(order, DeletionOrder::Random);
    let ranks = [is_marked && mark_outranks, machine.is_updating_in_place(), is_unhealthy || is_marked];
    ranks.iter().position(|applies| *applies).unwrap_or(ranks.len())
}
