//! Which of the edits are behind what a class renders differently.

use std::collections::HashMap;

use super::Rendering;
use crate::analysis::{ReasonCode, Via};
use crate::class::Role;
use crate::class::rotation::Written;
use crate::model::{Cluster, Group};
use crate::plan::reach::{EditTarget, Reached};
use crate::rules::topology::desired::TopologyField;
use crate::rules::{self, FieldRole};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::tree::diff;
use crate::tree::path::{Path, Step};

/// Fields of a Cluster or a class that a patch can read, each with its word in the name of the
/// builtin.
const BUILTINS: [(&str, &str); 3] =
    [("clusterNetwork", "network"), ("metadata", "metadata"), ("replicas", "replicas")];

impl Rendering {
    /// Leaves each edit with the groups in whose objects it ends up, and says in which of their
    /// fields.
    pub fn attribute(&self, cluster: &Cluster, reached: &mut [Reached]) {
        let groups = cluster.groups.iter().map(|group| (&group.reference, group)).collect();
        reached.iter_mut().for_each(|edit| self.attribute_one(cluster, &groups, edit));
    }

    fn attribute_one(
        &self,
        cluster: &Cluster,
        groups: &HashMap<&Reference, &Group>,
        edit: &mut Reached,
    ) {
        if !edit.admitted.admission.is_stored() {
            return edit.groups.retain(|(_, target)| !target.awaits_rendering());
        }
        if self.failure.is_some() || edit.field.uncertainty.is_some() {
            return;
        }
        let is_for_all = edit.groups.is_empty() && builtin(edit).is_some();
        let managed = cluster.groups.iter().filter(|group| is_for_all && group.is_in_topology());
        edit.groups.extend(managed.map(|group| (group.reference.clone(), EditTarget::Class)));
        let attributed = |(reference, target): (Reference, EditTarget)| {
            let rendered = || self.target(groups.get(&reference)?, edit);
            let target = match target {
                _ if target.awaits_rendering() => rendered()?,
                EditTarget::Topology(TopologyField::Propagated) => rendered().unwrap_or(target),
                _ => target,
            };
            Some((reference, target))
        };
        edit.groups = edit.groups.clone().into_iter().filter_map(attributed).collect();
    }

    fn target(&self, group: &Group, edit: &Reached) -> Option<EditTarget> {
        let path = &edit.field.difference.path;
        if self.failure_domains.contains_key(&group.reference)
            && (path.has_field("failureDomain") || is_rebase(edit))
        {
            return Some(EditTarget::Rendered(FieldRole::Compared(ReasonCode::FailureDomain)));
        }
        let written = match self.groups.get(&group.reference)? {
            Ok(written) => written,
            Err(_) => {
                return (path.last_field() != Some("description")).then_some(EditTarget::Class);
            }
        };
        let is_behind = |role| is_cause(edit, &written.origins.changes(role));
        let role = match written.rotated.iter().map(|it| it.role).find(|role| is_behind(*role)) {
            Some(Role::Bootstrap) => FieldRole::Compared(ReasonCode::BootstrapTemplate),
            Some(_) => FieldRole::Compared(ReasonCode::InfrastructureTemplate),
            None if is_behind(Role::Object) => role_of_patched(group, written)?,
            None if edit.admitted.write.object.kind.is_template() => FieldRole::Setting,
            None => return None,
        };
        Some(EditTarget::Rendered(role))
    }
}

/// The weightiest among the fields in which a control plane is patched.
fn role_of_patched(group: &Group, written: &Written) -> Option<FieldRole> {
    let (owner, spec) = (group.owner()?.object.value().ok()?, written.spec.as_ref()?);
    let patched = diff::diff_at(Path::dotted("spec"), owner.get("spec"), Some(spec));
    let roles =
        patched.iter().map(|it| rules::role_in_owner(&group.reference.kind, &owner, &it.path));
    roles.min_by_key(|role| (!matches!(role, FieldRole::Compared(_)), *role != FieldRole::Unknown))
}

fn is_cause(edit: &Reached, via: &Via) -> bool {
    let path = &edit.field.difference.path;
    let named = |list| path.after(list).map(|steps| steps.first().and_then(Step::name));
    if let Some(name) = named("overrides")
        .or(named("variables"))
        .filter(|_| edit.admitted.write.object.kind.is_core())
    {
        return path.last_field() != Some("description")
            && name.is_none_or(|name| via.variables.contains(name));
    }
    if path.is_under("spec.patches") {
        let name = named("patches").flatten();
        return path.last_field() != Some("description")
            && name.is_none_or(|name| via.patches.contains(name));
    }
    if let Some(word) = builtin(edit) {
        let builtins = via.variables.iter().filter(|name| name.starts_with("builtin"));
        return builtins.into_iter().any(|name| name.contains(word) || name.split('.').count() < 3);
    }
    is_rebase(edit) || !via.templates.is_empty()
}

/// Whether it gives the Cluster another class, or workers another worker class.
fn is_rebase(edit: &Reached) -> bool {
    let path = &edit.field.difference.path;
    edit.admitted.write.object.kind == kinds::CLUSTER
        && ["class", "classRef", "classNamespace"].iter().any(|it| path.has_field(it))
}

/// The word of the builtin that the edited field goes into.
pub fn builtin(edit: &Reached) -> Option<&'static str> {
    let (kind, path) = (&edit.admitted.write.object.kind, &edit.field.difference.path);
    let is_read = *kind == kinds::CLUSTER || *kind == kinds::CLUSTER_CLASS && path.is_under("spec");
    BUILTINS
        .iter()
        .find(|(field, _)| is_read && path.has_field(field) && !path.has_field("variables"))
        .map(|(_, word)| *word)
}
