//! A template that does not exist. Upstream: `reconcileExternalReference` in the control plane's
//! `helpers.go`, and `reconcileExternalTemplateReference` in `machineset_controller.go`.

use super::attribution::Attribution;
use crate::analysis::{Code, Finding};
use crate::rules::context::Context;
use crate::rules::controllers::interface::Pass;
use crate::schema::references::Reference;

pub fn blocker(Pass { cx, group, owner, .. }: Pass) -> Option<Finding> {
    let template = owner
        .spec
        .templates()
        .find(|template| template.kind.is_template() && is_missing(cx, template))?;
    let says = format!(
        "{template} does not exist, so {} makes no Machine. Create it, or correct the reference.",
        group.reference
    );
    let finding = Finding::of_group(Code::TemplateMissing, group, says)
        .about(template)
        .advising_edit_of(&owner.meta);
    Some(finding.since(Attribution::of(owner).last_edit()).next(cx.list(&template.kind)))
}

fn is_missing(cx: Context, template: &Reference) -> bool {
    let lookup = cx.cluster.provider_object(template);
    lookup.gap().into_iter().for_each(|gap| cx.gaps.wanted(gap));
    lookup.is_missing()
}
