//! The order in which outdated Machines go, as things stand. Upstream:
//! `reconcileOldMachineSetsRollingUpdate` in `machinedeployment_rollout_rollingupdate.go`.

use std::collections::HashMap;

use crate::analysis::{Judgement, Place, Remark};
use crate::model::{Machine, MachineSet};
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::rules::controllers::machine_set::deletion_order;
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

/// The other side of a new Machine that does not come up: no old one may go before it does.
/// Upstream: `totalScaleDownCount` in `reconcileOldMachineSetsRollingUpdate`.
pub fn spent_budget(Pass { group, owner, .. }: Pass, assessed: Assessed) -> Option<Remark> {
    let old = assessed.waiting().count();
    if old == 0 || owner.spec.rolls_on_delete() {
        return None;
    }
    let replicas = group.desired_replicas()?;
    let written = &owner.spec.rollout.strategy.rolling_update.max_unavailable;
    let mut max_unavailable = written.as_ref().map_or(0, |it| it.rounded_down(replicas));
    // Upstream: `ResolveFenceposts`.
    if max_unavailable == 0 && group.surge() == 0 {
        max_unavailable = 1;
    }
    let new_and_ready =
        assessed.machines().filter(|(it, analysis)| !analysis.is_outdated() && it.is_ready());
    if old + new_and_ready.count() + max_unavailable > replicas {
        return None;
    }
    Some(Remark::Consequence(format!(
        "No old Machine goes meanwhile, because maxUnavailable is {max_unavailable}. If the new \
         one needs what an old one holds, each waits for the other until that is raised."
    )))
}
