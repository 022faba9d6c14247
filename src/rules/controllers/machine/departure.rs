//! Why a Machine is being deleted although it is not outdated. Upstream records no reason, so it is
//! read from the counts: `syncReplicas` in `machineset_controller.go` makes no replacement while a
//! Machine is still there.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::analysis::{Departure, Judgement, Scaler, Verdict};
use crate::model::{Group, Machine};
use crate::rules::context::Context;
use crate::rules::shared::attribution::Attribution;
use crate::schema::keys;

/// One for each of the group's Machines.
pub fn departures(cx: Context, group: &Group, judgements: &[Judgement]) -> Vec<Option<Departure>> {
    let mut by_set: HashMap<Option<&str>, usize> = HashMap::new();
    group
        .machines
        .iter()
        .for_each(|machine| *by_set.entry(machine.set.as_deref()).or_default() += 1);
    let surge = if group.is_control_plane() && judgements.iter().any(Judgement::is_outdated) {
        group.surge()
    } else {
        0
    };
    let scaler = OnceCell::new();

    let departure = |(machine, judgement): (&Machine, &Judgement)| {
        if !machine.is_deleting() || judgement.is_outdated() {
            return None;
        }
        if let Some(departure) = recorded(cx, group, machine) {
            return Some(departure);
        }
        // Its provider may be rolling it.
        if judgement.verdict() == Verdict::Unknown {
            return None;
        }
        let is_marked = machine.meta.is_annotated(keys::DELETE_MACHINE);
        let kept = group
            .set_of(machine)
            .and_then(|set| set.spec.replicas)
            .map(|it| it as usize)
            .or(group.desired_replicas());
        let is_surplus = kept.is_some_and(|kept| by_set[&machine.set.as_deref()] > kept + surge);
        if is_surplus && let Some(replicas) = group.desired_replicas() {
            return Some(Departure::ScaleDown {
                replicas,
                by: scaler.get_or_init(|| scaler_of(group)).clone(),
                is_marked,
            });
        }
        Some(if is_marked { Departure::Marked } else { Departure::Deleted })
    };
    group.machines.iter().zip(judgements).map(departure).collect()
}

fn recorded(cx: Context, group: &Group, machine: &Machine) -> Option<Departure> {
    if machine.is_being_remediated() {
        return Some(Departure::Remediation);
    }
    let cluster = cx.cluster.resource().filter(|it| it.is_deleting()).map(|it| it.reference());
    let mut owners = group.owner().into_iter().chain(group.set_of(machine));
    cluster
        .or(owners.find(|it| it.is_deleting()).map(|it| it.reference()))
        .map(Departure::OwnerDeleted)
}

fn scaler_of(group: &Group) -> Option<Scaler> {
    let owner = group.owner()?;
    let writer =
        Attribution::of(owner).replicas_writer().map(|writer| Scaler::Manager(writer.name));
    writer.or(owner.meta.is_annotated(keys::AUTOSCALER_MIN_SIZE).then_some(Scaler::Autoscaler))
}
