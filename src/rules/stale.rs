//! Statuses that describe an earlier spec.

use super::Context;
use crate::model::{Group, Resource};
use crate::report::{Code, Finding, Severity};
use crate::schema::keys;
use crate::words;

pub fn findings(cx: Context) -> Vec<Finding> {
    let cluster = cx.cluster;
    let owners = cluster.groups.iter().flat_map(|group| group.owner().into_iter().chain(&group.sets));
    let mut findings: Vec<Finding> = (cluster.resource().and_then(|resource| finding(cx, resource)).into_iter())
        .chain(owners.filter_map(|owner| finding(cx, owner)))
        .chain(cluster.health_checks.iter().filter_map(|check| finding(cx, check)))
        .collect();
    findings.extend(cluster.groups.iter().filter_map(machines));
    findings
}

fn finding<S>(cx: Context, resource: &Resource<S>) -> Option<Finding> {
    let generation = resource.meta.generation.filter(|_| resource.is_stale() && resource.fault.is_none())?;
    let object = resource.object.reference();
    let lag = match resource.status.observed_generation {
        Some(observed) => {
            format!("{object} is at generation {generation}, but its status is from generation {observed}")
        }
        None => format!("{object} has no status from its controller yet"),
    };
    let is_paused = cx.cluster.is_paused() || resource.meta.is_annotated(keys::PAUSED);
    let why = if is_paused { ", and it is paused" } else { "" };
    Some(Finding::new(Code::StaleStatus, format!("{lag}{why}. Its conditions are not relied on.")).about(&object))
}

/// Machines trail for a moment whenever they start or stop, so they share one finding.
fn machines(group: &Group) -> Option<Finding> {
    let trailing = group.machines.iter().filter(|it| it.is_stale() && it.status.observed_generation.is_some());
    let names: Vec<&str> = trailing.map(|machine| machine.name()).collect();
    let message = format!(
        "The status of {} {} is from an earlier generation.",
        words::agree(names.len(), "Machine", "Machines"),
        words::list(&names)
    );
    let first = group.machines.iter().find(|machine| Some(&machine.name()) == names.first())?;
    Some(Finding::new(Code::StaleStatus, message).about(&first.object.reference()).severity(Severity::Info))
}
