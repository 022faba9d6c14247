//! The order in which outdated Machines are deleted, if their health stays as it is. Upstream:
//! `reconcileOldMachineSetsRollingUpdate` in `machinedeployment_rollout_rollingupdate.go`.

use std::collections::HashMap;

use jiff::Timestamp;

use crate::analysis::{DeletionRank, Judgement, Remark};
use crate::model::{Machine, MachineSet};
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::rules::controllers::machine_set::deletion_order;
use crate::schema::release::Behavior;

/// Gives each outdated Machine its deletion rank.
pub fn ranks(pass: Pass, judgements: &[Judgement]) -> Vec<Option<DeletionRank>> {
    let Pass { cx, group, owner, .. } = pass;
    let mut by_set: HashMap<Option<&str>, Vec<(usize, &Machine)>> = HashMap::new();
    for (index, machine) in group.machines.iter().enumerate() {
        if judgements[index].is_outdated() {
            by_set.entry(machine.set.as_deref()).or_default().push((index, machine));
        }
    }

    let mut queue = Vec::new();
    for (set_name, mut machines) in by_set {
        machines.sort_by_cached_key(|(_, machine)| {
            (!machine.is_deleting(), deletion_order::rank(cx, machine, owner.spec.deletion.order))
        });
        let set = set_name.and_then(|name| group.set(name));
        for (position_in_set, (index, machine)) in machines.iter().enumerate() {
            queue.push(QueuedDeletion {
                round: round(pass, set, machine, machines.len() - position_in_set),
                set_created: set.map(|set| set.meta.created),
                set_name,
                position_in_set,
                index: *index,
            });
        }
    }
    queue.sort();

    let mut ranks = vec![None; judgements.len()];
    for (position, deletion) in queue.iter().enumerate() {
        ranks[deletion.index] = Some(DeletionRank::exactly(position + 1));
    }
    ranks
}

/// Deletions sort by these fields, in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct QueuedDeletion<'a> {
    round: ScaleDownRound,
    /// This is None if the MachineSet was not found.
    set_created: Option<Option<Timestamp>>,
    set_name: Option<&'a str>,
    position_in_set: usize,
    /// The Machine's index in the group.
    index: usize,
}

/// The MachineDeployment only lowers the replicas of its MachineSets. It does so in these rounds,
/// and takes the oldest MachineSet first in each. The MachineSet then chooses the Machine.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ScaleDownRound {
    Deleting,
    /// The MachineSet's replicas have already been lowered for this Machine.
    Surplus,
    /// No replica of the MachineSet is available, so shrinking it cannot breach `maxUnavailable`.
    WhollyUnavailable,
    Unavailable,
    Available,
}

/// `remaining` is how many Machines the MachineSet still has when it deletes this one. Upstream:
/// `scaleDownOldMSs`, and up to 1.11 `cleanupUnhealthyReplicas`.
fn round(
    pass: Pass,
    set: Option<&MachineSet>,
    machine: &Machine,
    remaining: usize,
) -> ScaleDownRound {
    if machine.is_deleting() {
        return ScaleDownRound::Deleting;
    }
    let Some(set) = set else { return ScaleDownRound::Available };
    if set.spec.replicas.is_some_and(|replicas| remaining > replicas as usize) {
        return ScaleDownRound::Surplus;
    }
    match set.status.available_replicas {
        Some(0) if pass.cx.core_release().has(Behavior::GuardsAvailableReplicas) => {
            ScaleDownRound::WhollyUnavailable
        }
        Some(available) if remaining > available as usize => ScaleDownRound::Unavailable,
        _ => ScaleDownRound::Available,
    }
}

/// While a new Machine does not come up, `maxUnavailable` may keep every old one from being
/// deleted. Upstream: `totalScaleDownCount` in `reconcileOldMachineSetsRollingUpdate`.
pub fn max_unavailable_reached(pass: Pass, assessed: AssessedMachines) -> Option<Remark> {
    let Pass { group, owner, .. } = pass;
    let old = assessed.to_replace().count();
    if old == 0 || owner.spec.rolls_on_delete() {
        return None;
    }
    let replicas = group.desired_replicas()?;
    let mut max_unavailable = match &owner.spec.rollout.strategy.rolling_update.max_unavailable {
        Some(in_spec) => in_spec.rounded_down(replicas),
        None => 0,
    };
    // Upstream: `ResolveFenceposts`.
    if max_unavailable == 0 && group.surge() == 0 {
        max_unavailable = 1;
    }
    let new_and_ready = assessed
        .machines()
        .filter(|(machine, analysis)| !analysis.is_outdated() && machine.is_ready())
        .count();
    if old + new_and_ready + max_unavailable > replicas {
        return None;
    }
    Some(Remark::Consequence(format!(
        "No old Machine is deleted meanwhile, because maxUnavailable is {max_unavailable}. If the \
         new one needs an old one's host, address or quota, each waits for the other until you \
         raise maxUnavailable."
    )))
}
