//! Groups whose provider decides about their Machines: MachinePools, and control planes other than kubeadm's.

use super::judgement::Judgement;
use crate::model::{ControllerKind, Group, Machine};
use crate::report::Cause;
use crate::schema::version;

pub fn judge(group: &Group, machine: &Machine) -> Judgement {
    let mut facts = Vec::new();
    if let Some((has, wanted)) = machine.running_version().or(machine.version()).zip(group.desired_version())
        && !version::same_release(has, wanted)
    {
        facts.push(format!("it has {has} where {wanted} is asked for"));
    }
    // For a pool's Machines this condition is always true, and says nothing.
    let has_seen_spec = group.owner().is_some_and(|owner| !owner.is_stale());
    if let Some(condition) =
        machine.fresh_condition("UpToDate").filter(|_| group.controller != ControllerKind::Pool && has_seen_spec)
    {
        facts.push(format!("it reports {condition}"));
    }
    facts.insert(0, format!("the provider of {} decides", decider(group)));
    Judgement::unknown(Cause::OtherProvider, facts.join("; "))
}

fn decider(group: &Group) -> &str {
    let pool = group.spec().and_then(|spec| spec.template.spec.infrastructure_ref.as_ref());
    pool.map_or(&group.reference.kind.kind, |pool| &pool.kind.kind)
}

pub fn group_note(group: &Group) -> Option<String> {
    let owner = group
        .owner()
        .filter(|_| matches!(group.controller, ControllerKind::OtherControlPlane | ControllerKind::Pool))?;
    let mut facts = Vec::new();
    if let Some(replicas) = owner.status.replicas {
        facts.push(format!("{} of {replicas} replicas ready", owner.status.ready_replicas.unwrap_or(0)));
    }
    let options = ["RollingOut", "MachinesUpToDate", "MachinesSpecUpToDate"].map(|name| owner.fresh_condition(name));
    let troubled =
        ["Available", "Ready"].map(|name| owner.fresh_condition(name).filter(|condition| !condition.is_true()));
    facts.extend(options.into_iter().chain(troubled).flatten().map(|condition| condition.to_string()));
    let reported = match facts.is_empty() {
        _ if owner.is_stale() => " Its status is stale.".to_owned(),
        true => String::new(),
        false => format!(" It reports {}.", facts.join(", ")),
    };
    Some(format!("The provider of {} decides what is replaced, and when.{reported}", decider(group)))
}
