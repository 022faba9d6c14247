//! The freshest failing condition among a group's objects: no cause, but the best place to start.

use crate::model::{Condition, Machine, Meta, Status};
use crate::rules::context::Context;
use crate::rules::controllers::interface::Pass;
use crate::schema::conditions;
use crate::schema::references::Reference;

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
    for resource in [owner].into_iter().chain(&group.sets) {
        found.extend(freshest_in(resource.reference(), None, &resource.meta, &resource.status));
    }
    for machine in &group.machines {
        let holder = Some(machine);
        found.extend(freshest_in(machine.reference(), holder, &machine.meta, &machine.status));
        for object in machine.provider_objects() {
            found.extend(freshest_in(object.reference(), holder, &object.meta, &object.status()));
        }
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
    meta: &Meta,
    status: &Status,
) -> Option<Evidence<'a>> {
    let fresh = status.all_conditions().filter(|it| status.is_fresh(it, meta.generation));
    let condition = fresh.filter(|it| is_unmet(it, status)).max_by_key(|it| rank(it))?.clone();
    Some(Evidence { object, machine, condition })
}

/// Where nothing moves, a condition that tells of progress is evidence too.
fn is_unmet(condition: &Condition, status: &Status) -> bool {
    if condition.is_of_work() {
        return condition.tells_of_blocked_scaling();
    }
    if conditions::BAD_ENDINGS.iter().any(|ending| condition.name.ends_with(ending)) {
        return condition.is_true();
    }
    let repeats_work = status
        .all_conditions()
        .any(|it| it.is_of_work() && it.is_false() && it.reason == condition.reason);
    !condition.is_true() && !repeats_work
}

fn rank(condition: &Condition) -> impl Ord + use<> {
    (!SUMMARIES.contains(&condition.name.as_str()), condition.since)
}
