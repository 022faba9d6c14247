//! Works out which of the edits cause the differences in what a ClusterClass renders.

use std::collections::HashMap;

use super::rendering::{self, Rendering};
use crate::analysis::{ReasonCode, Via};
use crate::class::TemplateRole;
use crate::class::rotation::GroupWrites;
use crate::model::{Cluster, Group};
use crate::plan::attribution::affected::{AttributedField, EditTarget};
use crate::rules::topology::desired::TopologyField;
use crate::rules::{self, FieldRole};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::tree::diff;
use crate::tree::path::{Path, Step};

/// Narrows each field's groups to those whose objects the field is rendered into, and records its
/// role there.
pub fn attribute(rendering: &Rendering, cluster: &Cluster, fields: &mut [AttributedField]) {
    let groups: HashMap<&Reference, &Group> =
        cluster.groups.iter().map(|group| (&group.reference, group)).collect();
    for field in fields {
        if !field.is_stored() {
            field.groups.retain(|(_, target)| !target.awaits_rendering());
            continue;
        }
        if rendering.failure.is_some() || field.edit.uncertainty.is_some() {
            continue;
        }
        if field.groups.is_empty() && rendering::builtin(field).is_some() {
            for group in cluster.groups.iter().filter(|group| group.is_in_topology()) {
                field.groups.push((group.reference.clone(), EditTarget::Class));
            }
        }
        for (reference, target) in std::mem::take(&mut field.groups) {
            let is_propagated = matches!(target, EditTarget::Topology(TopologyField::Propagated));
            if !target.awaits_rendering() && !is_propagated {
                field.groups.push((reference, target));
            } else if let Some(group) = groups.get(&reference)
                && let Some(rendered) = rendered_target(rendering, group, field)
            {
                field.groups.push((reference, rendered));
            } else if is_propagated {
                field.groups.push((reference, target));
            }
        }
    }
}

/// Returns None where the field changes nothing that is rendered for the group.
fn rendered_target(
    rendering: &Rendering,
    group: &Group,
    field: &AttributedField,
) -> Option<EditTarget> {
    let may_move_group = field.path().has_field("failureDomain") || is_rebase(field);
    if may_move_group && rendering.failure_domains.contains_key(&group.reference) {
        return Some(EditTarget::Rendered(FieldRole::Compared(ReasonCode::FailureDomain)));
    }
    let Ok(written) = rendering.groups.get(&group.reference)? else {
        return if is_description(field) { None } else { Some(EditTarget::Class) };
    };
    for rotated in &written.rotated {
        if is_cause(field, &written.origins.changes(rotated.role)) {
            let code = match rotated.role {
                TemplateRole::Bootstrap => ReasonCode::BootstrapTemplate,
                TemplateRole::Infrastructure | TemplateRole::Object => {
                    ReasonCode::InfrastructureTemplate
                }
            };
            return Some(EditTarget::Rendered(FieldRole::Compared(code)));
        }
    }
    if is_cause(field, &written.origins.changes(TemplateRole::Object)) {
        return role_of_patched_fields(group, written).map(EditTarget::Rendered);
    }
    if field.write().object.kind.is_template() {
        return Some(EditTarget::Rendered(FieldRole::Setting));
    }
    None
}

/// Returns the role with the greatest effect among the fields of a control plane that the class
/// patches.
fn role_of_patched_fields(group: &Group, written: &GroupWrites) -> Option<FieldRole> {
    let owner = group.owner()?.object.value().ok()?;
    let spec = written.spec.as_ref()?;
    let patched = diff::diff_at(Path::dotted("spec"), owner.get("spec"), Some(spec));
    let kind = &group.reference.kind;
    let roles =
        patched.iter().map(|difference| rules::role_in_owner(kind, &owner, &difference.path));
    roles.min_by_key(|role| match role {
        FieldRole::Compared(_) => 0,
        FieldRole::Unknown => 1,
        _ => 2,
    })
}

/// Whether the field is among the variables, patches and templates behind a rendered change.
fn is_cause(field: &AttributedField, via: &Via) -> bool {
    let path = field.path();
    if field.write().object.kind.is_core()
        && let Some(below) = path.after("overrides").or(path.after("variables"))
    {
        let name = below.first().and_then(Step::name);
        return !is_description(field) && name.is_none_or(|name| via.variables.contains(name));
    }
    if path.is_under("spec.patches") {
        let name = path.after("patches").and_then(|below| below.first()?.name());
        return !is_description(field) && name.is_none_or(|name| via.patches.contains(name));
    }
    if let Some(builtin) = rendering::builtin(field) {
        // A patch that reads `builtin` or `builtin.cluster` whole reads the field too.
        let mut builtins = via.variables.iter().filter(|name| name.starts_with("builtin"));
        return builtins.any(|name| name.contains(builtin) || name.split('.').count() < 3);
    }
    is_rebase(field) || !via.templates.is_empty()
}

fn is_description(field: &AttributedField) -> bool {
    field.path().last_field() == Some("description")
}

/// Whether the edit gives the Cluster another class, or some workers another worker class.
fn is_rebase(field: &AttributedField) -> bool {
    field.write().object.kind == kinds::CLUSTER
        && ["class", "classRef", "classNamespace"].iter().any(|name| field.path().has_field(name))
}
