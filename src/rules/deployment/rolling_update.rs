//! The order in which outdated Machines go, as things stand. Upstream:
//! `reconcileOldMachineSetsRollingUpdate` in `machinedeployment_rollout_rollingupdate.go`.

use std::collections::HashMap;

use crate::analysis::{Judgement, Place};
use crate::model::{Machine, MachineSet};
use crate::rules::controller::Pass;
use crate::rules::machine_set::deletion_order;
use crate::schema::release::Behavior;

/// The MachineDeployment only lowers the replicas of its MachineSets, in these rounds, and in each
/// the oldest set first. Which Machine that costs is the MachineSet's choice.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Round {
    Deleting,
    /// The set has already been scaled down by this one.
    Surplus,
    /// No replica of the set is available, so shrinking it cannot breach `maxUnavailable`.
    WhollyUnavailable,
    Unavailable,
    Available,
}

pub fn places(pass: Pass, judgements: &[Judgement]) -> Vec<Option<Place>> {
    let Pass { cx, group, owner, .. } = pass;
    let mut by_set: HashMap<Option<&str>, Vec<(usize, &Machine)>> = HashMap::new();
    for (at, machine) in
        group.machines.iter().enumerate().filter(|(at, _)| judgements[*at].is_outdated())
    {
        by_set.entry(machine.set.as_deref()).or_default().push((at, machine));
    }

    let mut queue = Vec::new();
    for (name, mut machines) in by_set {
        machines.sort_by_cached_key(|(_, it)| {
            (!it.is_deleting(), deletion_order::rank(cx, it, owner.spec.deletion.order))
        });
        let set = name.and_then(|name| group.set(name));
        let (seniority, count) = ((set.map(|set| set.meta.created), name), machines.len());
        for (before, (at, machine)) in machines.into_iter().enumerate() {
            queue.push((round(pass, set, machine, count - before), seniority, before, at));
        }
    }
    queue.sort();

    let mut places = vec![None; judgements.len()];
    queue
        .into_iter()
        .enumerate()
        .for_each(|(before, (.., at))| places[at] = Some(Place::exactly(before + 1)));
    places
}

/// `left` is how many Machines the set still has when this one is its next. Upstream:
/// `scaleDownOldMSs`, and up to 1.11 `cleanupUnhealthyReplicas`.
fn round(Pass { cx, .. }: Pass, set: Option<&MachineSet>, machine: &Machine, left: usize) -> Round {
    if machine.is_deleting() {
        return Round::Deleting;
    }
    let Some(set) = set else { return Round::Available };
    if set.spec.replicas.is_some_and(|replicas| left > replicas as usize) {
        return Round::Surplus;
    }
    match set.status.available_replicas {
        Some(0) if cx.core_release().has(Behavior::GuardsAvailableReplicas) => {
            Round::WhollyUnavailable
        }
        Some(available) if left > available as usize => Round::Unavailable,
        _ => Round::Available,
    }
}
