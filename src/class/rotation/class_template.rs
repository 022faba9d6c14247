//! Compares a class's template before a change with the one that takes its place.

use std::sync::Arc;

use serde_json::Value;

use crate::class::blueprint::{PatchTarget, TopologyPart};
use crate::class::obstacle::Obstacle;
use crate::class::{crd_defaults, desired, patches, stored_defaults};
use crate::schema::release::Behavior;
use crate::tree::diff;
use crate::tree::path::Path;

/// Whether the same operations would make the same of both templates. Neither has to have been read
/// where the change leaves both the class's reference and the template alone.
pub fn is_same(old: PatchTarget, new: PatchTarget) -> bool {
    if !copy_back_same_fields(old.part, new.part) && is_patched_outside_spec(new) {
        return false;
    }
    if old.template.reference.kind != new.template.reference.kind
        || old.template.api_version != new.template.api_version
    {
        return false;
    }
    match (old.stored_template(), new.stored_template()) {
        (Ok(old), Ok(new)) => Arc::ptr_eq(old, new) || old.sections.spec == new.sections.spec,
        (Err(_), Err(_)) => {
            old.class_namespace() == new.class_namespace() && old.template == new.template
        }
        _ => false,
    }
}

/// Whether the releases of Cluster API before and after keep the same fields of a patched template.
pub fn copy_back_same_fields(old: &TopologyPart, new: &TopologyPart) -> bool {
    old.blueprint.release.has(Behavior::PatchesTemplateMetadata)
        == new.blueprint.release.has(Behavior::PatchesTemplateMetadata)
}

fn is_patched_outside_spec(target: PatchTarget) -> bool {
    let steps = patches::steps(target);
    steps.iter().any(|step| !step.json_patch.path.starts_with("/spec/template/spec"))
}

/// The class's template after the change, with the defaults that the server would give it.
pub struct NewTemplate {
    pub template: Value,
    /// The first field that was taken for a default although somebody may have written it.
    pub assumed_default: Option<Path>,
}

impl NewTemplate {
    /// A template that the change creates has not been through the server, so it gets the defaults
    /// that `old_template` has. Where that does not record who wrote its fields, every field that
    /// the new one lacks is taken for a default.
    pub fn of(old: PatchTarget, old_template: &Value, new: PatchTarget) -> Result<Self, Obstacle> {
        if is_same(old, new) {
            return Ok(Self { template: old_template.clone(), assumed_default: None });
        }
        let mut template = desired::template(new)?;
        let (old_object, new_object) = (old.stored_template()?, new.stored_template()?);
        crd_defaults::fill(new, &mut template);

        let old_store = old.part.blueprint.store;
        let takes_old_defaults =
            old_store.get(&new_object.kind, &new_object.namespace, &new_object.name).is_none()
                && is_from_server(old_template)
                && new_object.kind == old_object.kind
                && template["apiVersion"] == old_template["apiVersion"]
                && !new_object.kind.is_kubeadm();
        if !takes_old_defaults {
            return Ok(Self { template, assumed_default: None });
        }

        let old_written = stored_defaults::written_spec(old_object, old_template);
        let spec = stored_defaults::carry_over(
            &old_template["spec"],
            old_written.as_ref().unwrap_or(&Value::Null),
            &template["spec"],
        );
        let mut assumed_default = None;
        if old_written.is_none() {
            let carried = diff::diff_at(Path::dotted("spec"), template.get("spec"), Some(&spec));
            assumed_default = carried.into_iter().next().map(|difference| difference.path);
        }
        template["spec"] = spec;
        Ok(Self { template, assumed_default })
    }
}

/// Only an object that a server has stored has defaults. A manifest has none.
fn is_from_server(object: &Value) -> bool {
    let metadata = &object["metadata"];
    ["uid", "resourceVersion", "creationTimestamp"].iter().any(|name| metadata.get(name).is_some())
}
