//! The freshest failing condition among a group's objects: no cause, but the best place to start.

use crate::model::{Condition, Machine, Status};
use crate::rules::context::Context;
use crate::rules::controller::Pass;
use crate::schema::conditions;
use crate::schema::references::Reference;

/// These tell that there is work, and not what is wrong.
const OF_WORK: [&str; 12] = [
    conditions::DELETING,
    conditions::PAUSED,
    conditions::ROLLING_OUT,
    conditions::SCALING_UP,
    conditions::SCALING_DOWN,
    conditions::REMEDIATING,
    conditions::UPDATING,
    conditions::RESIZED,
    conditions::UP_TO_DATE,
    conditions::MACHINES_UP_TO_DATE,
    conditions::MACHINES_SPEC_UP_TO_DATE,
    conditions::OWNER_REMEDIATED,
];

/// These repeat others.
const SUMMARIES: [&str; 3] = [conditions::READY, conditions::AVAILABLE, conditions::MACHINES_READY];

pub struct Evidence<'a> {
    pub object: Reference,
    /// The Machine that is, or has, the object.
    pub machine: Option<&'a Machine>,
    pub condition: Condition,
}

pub fn in_group(Pass { group, owner, .. }: Pass<'_>) -> Option<Evidence<'_>> {
    let mut found = Vec::new();
    for resource in [owner].into_iter().chain(&group.sets).filter(|it| !it.is_stale()) {
        found.extend(freshest_in(resource.reference(), None, &resource.status));
    }
    for machine in group.machines.iter().filter(|machine| !machine.is_stale()) {
        found.extend(freshest_in(machine.reference(), Some(machine), &machine.status));
        found.extend(
            machine
                .provider_objects()
                .filter_map(|it| freshest_in(it.reference(), Some(machine), &it.status())),
        );
    }
    found.into_iter().max_by_key(|evidence| rank(&evidence.condition))
}

pub fn in_cluster(cx: Context<'_>) -> Option<Evidence<'_>> {
    let cluster = cx.cluster.resource()?;
    let condition =
        cluster.fresh_condition(conditions::TOPOLOGY_RECONCILED).filter(|it| !it.is_true())?;
    Some(Evidence { object: cluster.reference(), machine: None, condition: condition.clone() })
}

fn freshest_in<'a>(
    object: Reference,
    machine: Option<&'a Machine>,
    status: &Status,
) -> Option<Evidence<'a>> {
    let condition =
        status.all_conditions().filter(|it| fails(it, status)).max_by_key(|it| rank(it))?.clone();
    Some(Evidence { object, machine, condition })
}

fn fails(condition: &Condition, status: &Status) -> bool {
    if is_of_work(condition) {
        return condition.tells_of_blocked_scaling();
    }
    let repeats_work = status
        .all_conditions()
        .any(|it| is_of_work(it) && it.is_false() && it.reason == condition.reason);
    !condition.is_true() && !repeats_work
}

fn is_of_work(condition: &Condition) -> bool {
    OF_WORK.contains(&condition.name.as_str())
}

fn rank(condition: &Condition) -> impl Ord + use<> {
    (!SUMMARIES.contains(&condition.name.as_str()), condition.since)
}
