//! A class's template before a change, beside the one that takes its place.

use std::sync::Arc;

use serde_json::Value;

use crate::class::blueprint::{Holder, Target};
use crate::class::obstacle::Obstacle;
use crate::class::{defaults, desired, patches};
use crate::schema::release::Behavior;
use crate::tree::diff;
use crate::tree::path::Path;

/// Whether both releases keep the same parts of a patched template.
pub fn copies_back_alike(old: &Holder, new: &Holder) -> bool {
    let [was, is] =
        [old, new].map(|it| it.blueprint.release.has(Behavior::PatchesTemplateMetadata));
    was == is
}

/// It needs neither template where the change leaves both the class's reference and the template
/// alone.
pub fn is_same(old: Target, new: Target) -> bool {
    let patches_metadata =
        || patches::steps(new).any(|step| !step.written.path.starts_with("/spec/template/spec"));
    let [from, to] = [old, new].map(|it| &it.holder.blueprint.class.resource.object.namespace);
    (copies_back_alike(old.holder, new.holder) || !patches_metadata())
        && (&old.template.reference.kind, &old.template.api_version)
            == (&new.template.reference.kind, &new.template.api_version)
        && match (old.stored(), new.stored()) {
            (Ok(old), Ok(new)) => Arc::ptr_eq(old, new) || old.sections.spec == new.sections.spec,
            (Err(_), Err(_)) => from == to && old.template == new.template,
            _ => false,
        }
}

/// The class's new template with the defaults that the server would give it, as its predecessor
/// shows them. Where that does not record who wrote its fields, all are taken for defaults, and the
/// first such is named.
pub fn as_stored(
    old: Target,
    predecessor: &Value,
    new: Target,
) -> Result<(Value, Option<Path>), Obstacle> {
    if is_same(old, new) {
        return Ok((predecessor.clone(), None));
    }
    let (mut template, stored) = (desired::template(new)?, old.stored()?);
    desired::fill_crd_defaults(new, &mut template);
    let manifest = new.stored()?;
    let is_new = old
        .holder
        .blueprint
        .store
        .get(&manifest.kind, &manifest.namespace, &manifest.name)
        .is_none();
    let has_defaults = ["uid", "resourceVersion", "creationTimestamp"]
        .iter()
        .any(|it| predecessor["metadata"].get(it).is_some());
    let is_alike =
        manifest.kind == stored.kind && template["apiVersion"] == predecessor["apiVersion"];
    if !is_new || !has_defaults || !is_alike || manifest.kind.is_kubeadm() {
        return Ok((template, None));
    }
    let written = defaults::written_spec(stored, predecessor);
    let spec = defaults::carry_over(
        &predecessor["spec"],
        written.as_ref().unwrap_or(&Value::Null),
        &template["spec"],
    );
    let presumed =
        diff::diff_at(Path::dotted("spec"), template.get("spec"), Some(&spec)).into_iter().next();
    template["spec"] = spec;
    Ok((template, presumed.filter(|_| written.is_none()).map(|it| it.path)))
}
