//! Which of its Machines a MachineSet deletes first. Upstream: `getMachinesToDeletePrioritized` in
//! `machineset_deletion_order.go`.

use std::cmp::Reverse;

use crate::model::{DeletionOrder, Machine};
use crate::rules::context::Context;
use crate::schema::release::{Behavior, Release};
use crate::schema::{conditions, keys};

// The higher a Machine's priority, the sooner it is deleted.
const ANNOTATED: f64 = 80.0;
const UPDATING_IN_PLACE: f64 = 75.0;
const UNHEALTHY: f64 = 50.0;
const ANY_OTHER: f64 = 20.0;
const TEN_DAYS_IN_SECONDS: f64 = 864_000.0;

/// The Machine with the lowest rank is deleted first. That is the one with the highest priority,
/// and among equals the first by name.
pub fn rank<'a>(cx: Context, machine: &'a Machine, order: DeletionOrder) -> impl Ord + use<'a> {
    // `f64` is not `Ord`. No priority is negative, so the bit patterns sort as the numbers do.
    (Reverse(priority(cx, machine, order).to_bits()), machine.name())
}

fn priority(cx: Context, machine: &Machine, order: DeletionOrder) -> f64 {
    let release = cx.core_release();
    if machine.meta.is_annotated(keys::DELETE_MACHINE) {
        let outranks_health =
            release.has(Behavior::MarkOutranksHealth) || !matches!(order, DeletionOrder::Random);
        return if outranks_health { ANNOTATED } else { UNHEALTHY };
    }
    if machine.is_updating_in_place() {
        return UPDATING_IN_PLACE;
    }
    if !is_healthy(machine, release) {
        return UNHEALTHY;
    }
    match order {
        DeletionOrder::Random | DeletionOrder::Other => ANY_OTHER,
        DeletionOrder::Oldest => by_age(cx, machine),
        DeletionOrder::Newest => UNHEALTHY - by_age(cx, machine),
    }
}

/// With age the priority rises toward that of an unhealthy Machine, and in floating point reaches
/// it at about 375 days. From then on age decides nothing. Upstream: `oldestDeletionOrder`.
fn by_age(cx: Context, machine: &Machine) -> f64 {
    let seconds = cx.elapsed(machine.meta.created).map_or(0.0, |age| age.as_secs_f64().max(0.0));
    UNHEALTHY * (1.0 - (-seconds / TEN_DAYS_IN_SECONDS).exp())
}

/// Upstream: `isMachineHealthy`.
fn is_healthy(machine: &Machine, release: Release) -> bool {
    machine.has_node()
        && (machine.status.failure.is_none() || release.has(Behavior::IgnoresTerminalFailures))
        && !machine.status.is_false_for_release(conditions::NODE_HEALTHY, release)
        && !machine.status.is_false_for_release(conditions::HEALTH_CHECK_SUCCEEDED, release)
}
