//! Finds the two things that stop any owner's controller early: a missing template, and the owner's
//! own deletion.

use super::attribution::Attribution;
use crate::analysis::{Code, Finding};
use crate::rules::context::Context;
use crate::rules::controllers::interface::{AssessedMachines, Pass, ReconcileStop};
use crate::rules::controllers::machine::deletion;
use crate::schema::references::Reference;

/// Reports a template that does not exist. Upstream: `reconcileExternalReference` in the control
/// plane's `helpers.go`, and `reconcileExternalTemplateReference` in `machineset_controller.go`.
pub fn missing_template(Pass { cx, group, owner, .. }: Pass) -> Option<Finding> {
    let template = owner
        .spec
        .templates()
        .find(|template| template.kind.is_template() && is_missing(cx, template))?;
    let message = format!(
        "{template} does not exist, so {} cannot create Machines. Create it, or correct the \
         reference.",
        group.reference
    );
    let finding = Finding::of_group(Code::TemplateMissing, group, message)
        .about(template)
        .advising_edit_of(&owner.meta);
    Some(finding.since(Attribution::of(owner).last_edit()).next(cx.list(&template.kind)))
}

fn is_missing(cx: Context, template: &Reference) -> bool {
    let lookup = cx.cluster.provider_object(template);
    if let Some(gap) = lookup.gap() {
        cx.gaps.note_optional(gap);
    }
    lookup.is_missing()
}

/// An owner that is being deleted replaces nothing. Upstream: `reconcileDelete` of each controller.
pub fn owner_deleting(
    Pass { cx, group, owner, .. }: Pass,
    assessed: AssessedMachines,
) -> Option<ReconcileStop> {
    let since = owner.meta.deleted?;
    if let Some(stuck) = deletion::blocker(cx, group) {
        return Some(stuck.into());
    }
    if !assessed.is_rolling() {
        return Some(ReconcileStop::Busy);
    }
    let message = format!(
        "{} is being deleted, so it removes its Machines and replaces none.",
        group.reference
    );
    let finding = Finding::of_group(Code::OwnerDeleting, group, message).since(Some(since));
    Some(finding.next(cx.describe(&group.reference)).into())
}
