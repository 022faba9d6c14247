//! Reports a Cluster or a group that is being deleted, and what holds that up. Upstream:
//! `reconcileDelete` in `cluster_controller.go`, which deletes the workers, the control plane and
//! the infrastructure in turn, and in each group's controller.

use crate::analysis::{Code, Finding, Remark, Severity, Subject};
use crate::model::{Group, Meta, ProviderObject};
use crate::rules::context::Context;
use crate::rules::failing;
use crate::rules::shared::inspection;
use crate::schema::references::Reference;
use crate::schema::{conditions, keys};
use crate::words;

pub fn findings(cx: Context) -> Vec<Finding> {
    if let Some(finding) = of_cluster(cx) {
        return vec![finding];
    }
    cx.cluster.groups.iter().filter_map(|group| of_group(cx, group)).collect()
}

fn of_cluster(cx: Context) -> Option<Finding> {
    let cluster = cx.cluster.resource()?;
    let since = Some(cluster.meta.deleted?);
    let message = format!("The Cluster has been deleting{}.", cx.lasting(since));
    let finding = Finding::new(Code::Deleting, Subject::Cluster, message)
        .about(&cluster.reference())
        .since(since)
        .next(cx.describe(&cluster.reference()));

    if cx.cluster.is_paused() || cluster.is_annotated_as_paused() {
        let paused_by = if cx.cluster.is_paused() { "spec.paused" } else { keys::PAUSED };
        return Some(held_by_pause(finding, paused_by, cx.cluster.machines().count()));
    }
    if let Some(infrastructure) = cx.cluster.infrastructure()
        && infrastructure.meta.deleted.is_some()
    {
        return Some(waiting_for_infrastructure(cx, finding, &infrastructure));
    }
    let stage = match cluster.status.condition(conditions::DELETING) {
        Some(deleting) if deleting.is_true() => {
            Some(Remark::Consequence(format!("Its controller says: {}.", deleting.text())))
        }
        _ => None,
    };
    if !cx.cluster.groups.is_empty() {
        return Some(waiting_for_groups(cx, finding).with_remark(stage));
    }
    Some(held_by_finalizers(finding.with_remark(stage), &cluster.reference(), &cluster.meta))
}

fn waiting_for_groups(cx: Context, finding: Finding) -> Finding {
    let groups = words::list(cx.cluster.groups.iter().map(|group| &group.reference));
    let machines = cx.cluster.machines().count();
    let waits = match machines {
        0 => format!("It waits for {groups} to be deleted."),
        _ => format!(
            "It waits for {groups} to be deleted, with {} left.",
            words::count(machines, "Machine")
        ),
    };
    let mut finding = with_sentence(finding, waits);
    for group in &cx.cluster.groups {
        if group.machines.is_empty()
            && let Some(owner) = group.owner()
        {
            finding = held_by_finalizers(finding, &group.reference, &owner.meta);
        }
    }
    finding
}

fn waiting_for_infrastructure(
    cx: Context,
    finding: Finding,
    infrastructure: &ProviderObject,
) -> Finding {
    let object = infrastructure.reference();
    let finding = finding.next(cx.describe(&object));
    let finding = match failing::cause_in(infrastructure) {
        Some(cause) => {
            with_sentence(finding, format!("It waits for {object}, which reports \"{cause}\"."))
                .quoting(&cause)
        }
        None => with_sentence(finding, format!("It waits for {object} to be deleted.")),
    };
    held_by_finalizers(finding, &object, &infrastructure.meta)
}

fn of_group(cx: Context, group: &Group) -> Option<Finding> {
    let owner = group.owner()?;
    let since = Some(owner.meta.deleted?);
    let message = format!("{} has been deleting{}.", group.reference, cx.lasting(since));
    let severity = if cx.is_overdue(since) { Severity::Warning } else { Severity::Info };
    let finding = Finding::of_group(Code::Deleting, group, message)
        .severity(severity)
        .since(since)
        .next(cx.describe(&group.reference));

    if cx.cluster.is_paused() {
        return Some(held_by_pause(finding, "the Cluster's spec.paused", group.machines.len()));
    }
    if owner.is_annotated_as_paused() {
        return Some(held_by_pause(finding, keys::PAUSED, group.machines.len()));
    }
    if !group.machines.is_empty() {
        let machines = words::list(group.machines.iter().map(|machine| machine.name()));
        return Some(with_sentence(finding, format!("It waits for {machines} to be deleted.")));
    }
    let mut finding = held_by_finalizers(finding, &group.reference, &owner.meta);
    for set in &group.sets {
        finding = held_by_finalizers(finding, &set.reference(), &set.meta);
    }
    Some(finding)
}

/// A controller returns at a pause before it looks at the deletion.
fn held_by_pause(finding: Finding, paused_by: &str, machines: usize) -> Finding {
    let effect = match machines {
        0 => "finishes it".to_owned(),
        _ => format!("deletes its {}", words::count(machines, "Machine")),
    };
    let sentence = format!(
        "It is paused by {paused_by}, which holds up the deletion. A deletion cannot be taken \
         back: unpausing {effect}."
    );
    with_sentence(finding, sentence)
}

fn held_by_finalizers(finding: Finding, object: &Reference, meta: &Meta) -> Finding {
    finding.with_remark(inspection::finalizers_remark(object, meta))
}

fn with_sentence(finding: Finding, sentence: String) -> Finding {
    finding.with_remark(Remark::Consequence(sentence))
}
