//! The order in which outdated Machines go, as things stand: the oldest MachineSet first. Upstream:
//! `reconcileOldMachineSetsRollingUpdate` in `machinedeployment_rollout_rollingupdate.go`.

use crate::analysis::{Judgement, Place};
use crate::rules::controller::Pass;
use crate::rules::machine_set::deletion_order;

pub fn places(Pass { cx, group, owner, .. }: Pass, judgements: &[Judgement]) -> Vec<Option<Place>> {
    let mut queue: Vec<usize> = (0..judgements.len()).filter(|at| judgements[*at].is_outdated()).collect();
    queue.sort_by_cached_key(|at| {
        let machine = &group.machines[*at];
        let set = group.set_of(machine).map(|set| (set.meta.created, set.name()));
        (!machine.is_deleting(), set, deletion_order::rank(cx, machine, owner.spec.deletion.order))
    });
    let mut places = vec![None; judgements.len()];
    queue.into_iter().enumerate().for_each(|(before, at)| places[at] = Some(Place::exactly(before + 1)));
    places
}
