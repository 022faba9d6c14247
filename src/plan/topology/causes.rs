//! Which of the edits are behind what a class renders differently.

use std::collections::HashMap;

use super::rendering::{self, Rendering};
use crate::analysis::{ReasonCode, Via};
use crate::class::Role;
use crate::class::rotation::Written;
use crate::model::{Cluster, Group};
use crate::plan::attribution::reach::{EditTarget, ReachedField};
use crate::rules::topology::desired::TopologyField;
use crate::rules::{self, FieldRole};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::tree::diff;
use crate::tree::path::{Path, Step};

/// Leaves each field with the groups in whose objects it ends up, and with its role there.
pub fn attribute(rendering: &Rendering, cluster: &Cluster, fields: &mut [ReachedField]) {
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
            let rendered = || rendered_target(rendering, groups.get(&reference)?, field);
            let target = match target {
                _ if target.awaits_rendering() => rendered(),
                EditTarget::Topology(TopologyField::Propagated) => rendered().or(Some(target)),
                _ => Some(target),
            };
            if let Some(target) = target {
                field.groups.push((reference, target));
            }
        }
    }
}

/// None where the field changes nothing that is rendered for the group.
fn rendered_target(
    rendering: &Rendering,
    group: &Group,
    field: &ReachedField,
) -> Option<EditTarget> {
    let compared = |code| Some(EditTarget::Rendered(FieldRole::Compared(code)));
    let may_move_group = field.path().has_field("failureDomain") || is_rebase(field);
    if may_move_group && rendering.failure_domains.contains_key(&group.reference) {
        return compared(ReasonCode::FailureDomain);
    }
    let Ok(written) = rendering.groups.get(&group.reference)? else {
        return (!is_description(field)).then_some(EditTarget::Class);
    };
    for rotated in &written.rotated {
        if is_cause(field, &written.origins.changes(rotated.role)) {
            return compared(match rotated.role {
                Role::Bootstrap => ReasonCode::BootstrapTemplate,
                Role::Infrastructure | Role::Object => ReasonCode::InfrastructureTemplate,
            });
        }
    }
    if is_cause(field, &written.origins.changes(Role::Object)) {
        return role_of_patched_fields(group, written).map(EditTarget::Rendered);
    }
    field.write().object.kind.is_template().then_some(EditTarget::Rendered(FieldRole::Setting))
}

/// The weightiest role among the fields in which a control plane is patched.
fn role_of_patched_fields(group: &Group, written: &Written) -> Option<FieldRole> {
    let (owner, spec) = (group.owner()?.object.value().ok()?, written.spec.as_ref()?);
    let patched = diff::diff_at(Path::dotted("spec"), owner.get("spec"), Some(spec));
    let kind = &group.reference.kind;
    let roles = patched.iter().map(|it| rules::role_in_owner(kind, &owner, &it.path));
    roles.min_by_key(|role| match role {
        FieldRole::Compared(_) => 0,
        FieldRole::Unknown => 1,
        _ => 2,
    })
}

/// Whether the field is among the variables, patches and templates behind a rendered change.
fn is_cause(field: &ReachedField, via: &Via) -> bool {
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
    if let Some(word) = rendering::builtin(field) {
        // A patch that reads `builtin` or `builtin.cluster` whole reads the field too.
        let mut builtins = via.variables.iter().filter(|name| name.starts_with("builtin"));
        return builtins.any(|name| name.contains(word) || name.split('.').count() < 3);
    }
    is_rebase(field) || !via.templates.is_empty()
}

fn is_description(field: &ReachedField) -> bool {
    field.path().last_field() == Some("description")
}

/// Whether the edit gives the Cluster another class, or workers another worker class.
fn is_rebase(field: &ReachedField) -> bool {
    let names_class = ["class", "classRef", "classNamespace"].map(|it| field.path().has_field(it));
    field.write().object.kind == kinds::CLUSTER && names_class.contains(&true)
}
