//! Objects whose owners are not what they seem, as after a move or a restore.

use super::Context;
use crate::model::{ControllerKind, Group, Ownership};
use crate::report::{Code, Finding};
use crate::schema::{keys, kinds};
use crate::words;

pub fn findings(cx: Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    for group in &cx.cluster.groups {
        findings.extend(orphans(group).into_iter().chain(mislabelled_sets(cx, group)).chain(missing_owner(group)));
    }
    findings
}

fn orphans(group: &Group) -> Option<Finding> {
    let names: Vec<&str> =
        group.machines.iter().filter(|it| it.ownership == Ownership::Orphan).map(|it| it.name()).collect();
    let message = format!(
        "{} {} no owner. The verdict is what holds once {} has adopted {}.",
        words::list(&names),
        words::agree(names.len(), "has", "have"),
        group.reference,
        words::agree(names.len(), "it", "them"),
    );
    (!names.is_empty()).then(|| Finding::new(Code::Ownership, message).about(&group.reference))
}

fn mislabelled_sets(cx: Context, group: &Group) -> Vec<Finding> {
    let mislabelled = group.sets.iter().filter_map(|set| {
        let labelled = set.meta.label(keys::DEPLOYMENT_NAME).filter(|name| *name != group.reference.name)?;
        // A name too long for a label is stored as a hash.
        let is_hashed = labelled.starts_with("hash_");
        let how = if set.meta.owner_of_kind(&kinds::MACHINE_DEPLOYMENT).is_some() { "is owned by" } else { "is selected by" };
        let object = set.object.reference();
        let message = format!(
            "{object} {how} {}, but its label names {labelled}. The controller does not go by that label, so the Machines are judged against {}.",
            group.reference, group.reference.name,
        );
        (!is_hashed).then(|| Finding::new(Code::Ownership, message).about(&object).next(cx.describe(&object)))
    });
    mislabelled.collect()
}

fn missing_owner(group: &Group) -> Option<Finding> {
    let has_none = matches!(group.controller, ControllerKind::LoneMachine | ControllerKind::LoneControlPlaneMachine);
    let message = format!("{} is referred to, but does not exist.", group.reference);
    (group.owner.is_missing() && !has_none).then(|| Finding::new(Code::Ownership, message).about(&group.reference))
}
