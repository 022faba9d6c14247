//! Why a Machine is being deleted although it is not outdated. Upstream records no reason, so it is
//! inferred from the counts. `syncReplicas` in `machineset_controller.go` makes no replacement
//! while a deleted Machine is still there, so more Machines than replicas mean a scale-down.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::analysis::{Departure, Judgement, Scaler, Verdict};
use crate::model::{Group, Machine};
use crate::rules::context::Context;
use crate::rules::shared::attribution::Attribution;
use crate::schema::keys;
use crate::schema::references::Reference;

/// Returns an entry for each of the group's Machines.
pub fn departures(cx: Context, group: &Group, judgements: &[Judgement]) -> Vec<Option<Departure>> {
    let mut set_sizes: HashMap<Option<&str>, usize> = HashMap::new();
    for machine in &group.machines {
        *set_sizes.entry(machine.set.as_deref()).or_default() += 1;
    }
    let is_surging = group.is_control_plane() && judgements.iter().any(Judgement::is_outdated);
    let surge = if is_surging { group.surge() } else { 0 };
    let counts = GroupCounts { group, set_sizes, surge, scaler: OnceCell::new() };

    let mut departures = Vec::with_capacity(judgements.len());
    for (machine, judgement) in group.machines.iter().zip(judgements) {
        departures.push(departure(cx, &counts, machine, judgement));
    }
    departures
}

/// What is worked out once for all the Machines of a group.
struct GroupCounts<'a> {
    group: &'a Group,
    /// The number of Machines in each MachineSet.
    set_sizes: HashMap<Option<&'a str>, usize>,
    /// A control plane that is rolling out may have this many Machines beyond its replicas.
    surge: usize,
    /// Who set the replicas. Finding out parses `managedFields`, so it waits until it is needed.
    scaler: OnceCell<Option<Scaler>>,
}

fn departure(
    cx: Context,
    counts: &GroupCounts,
    machine: &Machine,
    judgement: &Judgement,
) -> Option<Departure> {
    let group = counts.group;
    if !machine.is_deleting() || judgement.is_outdated() {
        return None;
    }
    if machine.is_being_remediated() {
        return Some(Departure::Remediation);
    }
    if let Some(owner) = deleted_owner(cx, group, machine) {
        return Some(Departure::OwnerDeleted(owner));
    }
    // A Machine without a verdict may be part of its provider's rollout.
    if judgement.verdict() == Verdict::Unknown {
        return None;
    }
    let is_marked = machine.meta.is_annotated(keys::DELETE_MACHINE);
    if let Some(replicas) = group.desired_replicas() {
        let set_replicas = match group.set_of(machine).and_then(|set| set.spec.replicas) {
            Some(set_replicas) => set_replicas as usize,
            None => replicas,
        };
        if counts.set_sizes[&machine.set.as_deref()] > set_replicas + counts.surge {
            let by = counts.scaler.get_or_init(|| scaler_of(group)).clone();
            return Some(Departure::ScaleDown { replicas, by, is_marked });
        }
    }
    Some(if is_marked { Departure::Marked } else { Departure::Deleted })
}

/// Returns the topmost owner of the Machine that is being deleted.
fn deleted_owner(cx: Context, group: &Group, machine: &Machine) -> Option<Reference> {
    if let Some(cluster) = cx.cluster.resource()
        && cluster.is_deleting()
    {
        return Some(cluster.reference());
    }
    let mut owners = group.owner().into_iter().chain(group.set_of(machine));
    Some(owners.find(|owner| owner.is_deleting())?.reference())
}

/// Returns who set the group's replicas.
fn scaler_of(group: &Group) -> Option<Scaler> {
    let owner = group.owner()?;
    if let Some(writer) = Attribution::of(owner).replicas_writer() {
        return Some(Scaler::Manager(writer.name));
    }
    if owner.meta.is_annotated(keys::AUTOSCALER_MIN_SIZE) {
        return Some(Scaler::Autoscaler);
    }
    None
}
