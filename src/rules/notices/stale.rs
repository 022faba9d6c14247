//! Reports the statuses that describe an earlier spec.

use crate::analysis::{Code, Finding, Severity, Subject};
use crate::model::{Group, Machine, Resource};
use crate::rules::context::Context;
use crate::schema::kinds;
use crate::words;

pub fn findings(cx: Context) -> Vec<Finding> {
    let cluster = cx.cluster;
    let mut findings = Vec::new();
    if let Some(resource) = cluster.resource() {
        findings.extend(stale(cx, Subject::Cluster, resource));
    }
    for group in &cluster.groups {
        for resource in group.owner().into_iter().chain(&group.sets) {
            findings.extend(stale(cx, Subject::Group(group.reference.clone()), resource));
        }
    }
    for check in &cluster.health_checks {
        findings.extend(stale(cx, Subject::Cluster, check));
    }
    findings.extend(cluster.groups.iter().filter_map(stale_machines));
    findings
}

fn stale<S>(cx: Context, subject: Subject, resource: &Resource<S>) -> Option<Finding> {
    if !resource.is_stale() || resource.fault.is_some() || resource.rejecting_condition().is_some()
    {
        return None;
    }
    let object = resource.reference();
    let generation = resource.meta.generation?;
    let observed = resource.status.observed_generation;
    let lag = match observed {
        Some(observed) => {
            format!(
                "{object} is at generation {generation}, but its status is from generation \
                 {observed}"
            )
        }
        None => format!("{object} has no status from its controller yet"),
    };
    let is_paused = cx.cluster.is_paused() || resource.is_annotated_as_paused();
    let why = if is_paused { ", and it is paused" } else { "" };
    // Other controllers read whether the Cluster is provisioned and initialised whatever its
    // generation.
    let reliance = if object.kind == kinds::CLUSTER {
        "This report relies only on the conditions that other controllers act on"
    } else {
        "This report does not rely on its conditions"
    };
    let finding = Finding::new(Code::StaleStatus, subject, format!("{lag}{why}. {reliance}."));
    Some(finding.about(&object).with_values((observed.is_some(), is_paused)))
}

/// A Machine's status lags for a moment whenever it starts or stops, so a group's Machines share
/// one finding.
fn stale_machines(group: &Group) -> Option<Finding> {
    let stale: Vec<&Machine> = group
        .machines
        .iter()
        .filter(|machine| machine.is_stale() && machine.status.observed_generation.is_some())
        .collect();
    let first = stale.first()?;
    let message = format!(
        "The status of {} {} is from an earlier generation.",
        words::agree(stale.len(), "Machine", "Machines"),
        words::list(stale.iter().map(|machine| machine.name()))
    );
    Some(
        Finding::of_machines(Code::StaleStatus, group, stale.iter().copied(), message)
            .about(&first.reference())
            .severity(Severity::Info),
    )
}
