//! Reports objects with a wrong or missing owner, as after a move or a restore. Upstream:
//! `getAndAdoptMachineSetsForDeployment` in `machinedeployment_controller.go`, and the same
//! adoption of Machines.

use crate::analysis::{Code, Finding};
use crate::model::{Group, MachineSet, Ownership};
use crate::rules::context::Context;
use crate::schema::{keys, kinds};
use crate::words;

pub fn findings(cx: Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for group in &cx.cluster.groups {
        findings.extend(orphans(group));
        for set in &group.sets {
            findings.extend(mislabelled(cx, group, set));
        }
        findings.extend(missing_owner(group));
    }
    findings
}

fn orphans(group: &Group) -> Option<Finding> {
    let mut names = Vec::new();
    for machine in &group.machines {
        if machine.ownership == Ownership::Orphan {
            names.push(machine.name());
        }
    }
    if names.is_empty() {
        return None;
    }
    let message = format!(
        "{} {} no owner. This report assumes that {} has adopted {}.",
        words::list(&names),
        words::agree(names.len(), "has", "have"),
        group.reference,
        words::agree(names.len(), "it", "them"),
    );
    Some(
        Finding::of_group(Code::Ownership, group, message)
            .keyed(Ownership::Orphan)
            .extent(names.len()),
    )
}

/// Gives the MachineDeployment that the MachineSet's label names, if that is not its owner.
pub fn labelled_for_another<'a>(group: &Group, set: &'a MachineSet) -> Option<&'a str> {
    let name = set.meta.label(keys::DEPLOYMENT_NAME)?;
    // A name that is too long for a label is stored as a hash, which cannot be compared.
    if name == group.reference.name || name.starts_with("hash_") {
        return None;
    }
    Some(name)
}

fn mislabelled(cx: Context, group: &Group, set: &MachineSet) -> Option<Finding> {
    let labelled = labelled_for_another(group, set)?;
    let how = if set.meta.owner_of_kind(&kinds::MACHINE_DEPLOYMENT).is_some() {
        "is owned by"
    } else {
        "is selected by"
    };
    let (object, deployment) = (set.reference(), &group.reference);
    let message = format!(
        "{object} {how} {deployment}, but its label names {labelled}. The controller does not go \
         by that label, so the Machines are judged against {}. Correct whichever is wrong.",
        deployment.name,
    );
    Some(Finding::of_group(Code::Ownership, group, message).about(&object).next(cx.edit(&object)))
}

fn missing_owner(group: &Group) -> Option<Finding> {
    if !group.owner.is_missing() || !group.controller.has_owner() {
        return None;
    }
    let message = format!("{} is referred to, but does not exist.", group.reference);
    Some(Finding::of_group(Code::Ownership, group, message))
}
