//! Finds the freshest failing condition among a group's objects. It may not be the cause of a
//! stall, but it is the best place to start.

use crate::model::{Condition, Machine, Meta, Status};
use crate::rules::context::Context;
use crate::rules::controllers::interface::Pass;
use crate::schema::conditions;
use crate::schema::references::Reference;

/// These conditions only sum up others, so any other condition goes before them.
const SUMMARIES: [&str; 3] = [conditions::READY, conditions::AVAILABLE, conditions::MACHINES_READY];

pub struct FailingCondition<'a> {
    pub object: Reference,
    /// The Machine that is, or has, the object.
    pub machine: Option<&'a Machine>,
    pub condition: Condition,
}

pub fn in_group(Pass { group, owner, .. }: Pass<'_>) -> Option<FailingCondition<'_>> {
    let mut found = Vec::new();
    for resource in [owner].into_iter().chain(&group.sets) {
        found.extend(freshest_in(resource.reference(), None, &resource.meta, &resource.status));
    }
    for machine in &group.machines {
        let of_machine = Some(machine);
        found.extend(freshest_in(machine.reference(), of_machine, &machine.meta, &machine.status));
        for object in machine.provider_objects() {
            found.extend(freshest_in(
                object.reference(),
                of_machine,
                &object.meta,
                &object.status(),
            ));
        }
    }
    found.into_iter().max_by_key(|failing| rank(&failing.condition))
}

pub fn in_cluster(cx: Context<'_>) -> Option<FailingCondition<'_>> {
    let cluster = cx.cluster.resource()?;
    let condition = cluster.fresh_condition(conditions::TOPOLOGY_RECONCILED)?;
    if condition.is_true() {
        return None;
    }
    Some(FailingCondition {
        object: cluster.reference(),
        machine: None,
        condition: condition.clone(),
    })
}

fn freshest_in<'a>(
    object: Reference,
    machine: Option<&'a Machine>,
    meta: &Meta,
    status: &Status,
) -> Option<FailingCondition<'a>> {
    let failing = status.all_conditions().filter(|condition| {
        status.is_fresh(condition, meta.generation) && is_unmet(condition, status)
    });
    let condition = failing.max_by_key(|condition| rank(condition))?.clone();
    Some(FailingCondition { object, machine, condition })
}

/// In a stalled group, a condition that reports unfinished work counts too, and not only a failure.
fn is_unmet(condition: &Condition, status: &Status) -> bool {
    if condition.describes_activity() {
        return condition.reports_blocked_scaling();
    }
    if conditions::BAD_ENDINGS.iter().any(|ending| condition.name.ends_with(ending)) {
        return condition.is_true();
    }
    let repeats_work = status.all_conditions().any(|other| {
        other.describes_activity() && other.is_false() && other.reason == condition.reason
    });
    !condition.is_true() && !repeats_work
}

fn rank(condition: &Condition) -> impl Ord + use<> {
    (!SUMMARIES.contains(&condition.name.as_str()), condition.since)
}
