//! Which of its Machines a MachineSet deletes first. Upstream: `getMachinesToDeletePrioritized` in
//! `machineset_deletion_order.go`.

use crate::model::{DeletionOrder, Machine};
use crate::schema::release::{Behavior, Release};
use crate::schema::{conditions, keys};

/// The lowest goes first.
pub fn rank(machine: &Machine, order: DeletionOrder, release: Release) -> impl Ord + use<'_> {
    let created = machine.meta.created.map_or(0, |created| created.as_second());
    let age = match order {
        DeletionOrder::Random => 0,
        DeletionOrder::Oldest => created,
        DeletionOrder::Newest => -created,
    };
    (urgency(machine, order, release), age, machine.name())
}

fn urgency(machine: &Machine, order: DeletionOrder, release: Release) -> usize {
    let is_marked = machine.meta.is_annotated(keys::DELETE_MACHINE);
    let mark_outranks = release.has(Behavior::MarkOutranksHealth) || !matches!(order, DeletionOrder::Random);
    let ranks =
        [is_marked && mark_outranks, machine.is_updating_in_place(), is_marked || !is_healthy(machine, release)];
    ranks.iter().position(|applies| *applies).unwrap_or(ranks.len())
}

/// Upstream: `isMachineHealthy`.
fn is_healthy(machine: &Machine, release: Release) -> bool {
    machine.status.has_node
        && machine.status.failure.is_none()
        && !machine.status.fails(conditions::NODE_HEALTHY, release)
        && !machine.status.fails(conditions::HEALTH_CHECK_SUCCEEDED, release)
}
