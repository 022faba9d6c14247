//! Statuses that describe an earlier spec.

use crate::analysis::{Code, Finding, Severity, Subject};
use crate::model::{Group, Machine, Resource};
use crate::rules::context::Context;
use crate::schema::kinds;
use crate::words;

pub fn findings(cx: Context) -> Vec<Finding> {
    let cluster = cx.cluster;
    let mut findings =
        Vec::from_iter(cluster.resource().and_then(|it| stale(cx, Subject::Cluster, it)));
    for group in &cluster.groups {
        let owners = group.owner().into_iter().chain(&group.sets);
        findings.extend(
            owners.filter_map(|owner| stale(cx, Subject::Group(group.reference.clone()), owner)),
        );
    }
    findings.extend(
        cluster.health_checks.iter().filter_map(|check| stale(cx, Subject::Cluster, check)),
    );
    findings.extend(cluster.groups.iter().filter_map(trailing_machines));
    findings
}

fn stale<S>(cx: Context, subject: Subject, resource: &Resource<S>) -> Option<Finding> {
    if !resource.is_stale() || resource.fault.is_some() || resource.refusal().is_some() {
        return None;
    }
    let (object, generation, observed) =
        (resource.reference(), resource.meta.generation?, resource.status.observed_generation);
    let lag = match observed {
        Some(observed) => {
            format!(
                "{object} is at generation {generation}, but its status is from generation {observed}"
            )
        }
        None => format!("{object} has no status from its controller yet"),
    };
    let is_paused = cx.cluster.is_paused() || resource.is_annotated_as_paused();
    let why = if is_paused { ", and it is paused" } else { "" };
    // Other controllers read whether the Cluster is provisioned and initialised whatever its
    // generation.
    let reliance = match object.kind == kinds::CLUSTER {
        true => "Of its conditions, only those that other controllers act on are relied on",
        false => "Its conditions are not relied on",
    };
    let finding = Finding::new(Code::StaleStatus, subject, format!("{lag}{why}. {reliance}."));
    Some(finding.about(&object).showing((observed.is_some(), is_paused)))
}

/// Machines trail for a moment whenever they start or stop, so they share one finding.
fn trailing_machines(group: &Group) -> Option<Finding> {
    let trailing: Vec<&Machine> = group
        .machines
        .iter()
        .filter(|it| it.is_stale() && it.status.observed_generation.is_some())
        .collect();
    let first = trailing.first()?;
    let says = format!(
        "The status of {} {} is from an earlier generation.",
        words::agree(trailing.len(), "Machine", "Machines"),
        words::list(trailing.iter().map(|machine| machine.name()))
    );
    Some(
        Finding::of_machines(Code::StaleStatus, group, trailing.iter().copied(), says)
            .about(&first.reference())
            .severity(Severity::Info),
    )
}
