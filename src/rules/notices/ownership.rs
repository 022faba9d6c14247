//! Objects whose owners are not what they seem, as after a move or a restore. Upstream:
//! `getAndAdoptMachineSetsForDeployment` in `machinedeployment_controller.go`, and its like for
//! Machines.

use crate::analysis::{Code, Finding};
use crate::model::{Group, MachineSet, Ownership};
use crate::rules::context::Context;
use crate::schema::{keys, kinds};
use crate::words;

pub fn findings(cx: Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for group in &cx.cluster.groups {
        findings.extend(orphans(group));
        findings.extend(group.sets.iter().filter_map(|set| mislabelled(cx, group, set)));
        findings.extend(missing_owner(group));
    }
    findings
}

fn orphans(group: &Group) -> Option<Finding> {
    let names: Vec<&str> = group
        .machines
        .iter()
        .filter(|it| it.ownership == Ownership::Orphan)
        .map(|it| it.name())
        .collect();
    if names.is_empty() {
        return None;
    }
    let says = format!(
        "{} {} no owner. The verdict is what holds once {} has adopted {}.",
        words::list(&names),
        words::agree(names.len(), "has", "have"),
        group.reference,
        words::agree(names.len(), "it", "them"),
    );
    Some(
        Finding::of_group(Code::Ownership, group, says)
            .keyed(Ownership::Orphan)
            .extent(names.len()),
    )
}

/// The MachineDeployment that the set's label names, if that is not the one which has it.
pub fn labelled_for_another<'a>(group: &Group, set: &'a MachineSet) -> Option<&'a str> {
    // A name too long for a label is stored as a hash.
    set.meta
        .label(keys::DEPLOYMENT_NAME)
        .filter(|name| *name != group.reference.name && !name.starts_with("hash_"))
}

fn mislabelled(cx: Context, group: &Group, set: &MachineSet) -> Option<Finding> {
    let labelled = labelled_for_another(group, set)?;
    let how = if set.meta.owner_of_kind(&kinds::MACHINE_DEPLOYMENT).is_some() {
        "is owned by"
    } else {
        "is selected by"
    };
    let (object, deployment) = (set.reference(), &group.reference);
    let says = format!(
        "{object} {how} {deployment}, but its label names {labelled}. The controller does not go by that label, so the \
         Machines are judged against {}. Correct whichever is wrong.",
        deployment.name,
    );
    Some(Finding::of_group(Code::Ownership, group, says).about(&object).next(cx.edit(&object)))
}

fn missing_owner(group: &Group) -> Option<Finding> {
    if !group.owner.is_missing() || !group.controller.has_owner() {
        return None;
    }
    Some(Finding::of_group(
        Code::Ownership,
        group,
        format!("{} is referred to, but does not exist.", group.reference),
    ))
}
