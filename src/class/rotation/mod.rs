//! Predicts what the topology controller writes after a change. It rotates a group's copy of a
//! template whose spec changes, which means that it makes a new copy under another name, and it
//! patches the control plane. Upstream: `reconcileReferencedTemplate` and
//! `reconcileReferencedObject` in `reconcile_state.go`.

mod class_template;
mod endless;
mod next_spec;
mod reconcile;
mod writes;

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::blueprint::{Blueprint, PartId, TemplateRole};
use super::definition::Variable;
use super::group_state::GroupState;
use super::obstacle::Obstacle;
use super::variables::UncheckedVariable;
use super::{builtins, desired};
use crate::model::{Cluster, Group, TemplateRef, Topology};
use reconcile::{PartFailure, PartReconciler};

pub use writes::{GroupWrites, RotatedTemplate};

pub struct RotationPrediction<'a> {
    /// Each group whose objects may change.
    pub groups: Vec<GroupPrediction<'a>>,
    /// The variables whose new schema could not be evaluated on their value.
    pub unchecked_variables: Vec<String>,
}

type GroupPrediction<'a> = (&'a Group, Result<GroupWrites, Obstacle>);

/// Fails where the change would make the controller fail. The groups of `cluster` are the same
/// before and after the change.
pub fn predict<'a>(
    cluster: &'a Cluster,
    before: &Blueprint,
    after: &Blueprint,
) -> Result<RotationPrediction<'a>, Obstacle> {
    match after.validate_variables() {
        Ok(unchecked) => Ok(RotationPrediction {
            groups: predict_groups(cluster, before, after)?,
            unchecked_variables: variables_with_new_schema(before, after, unchecked),
        }),
        Err(invalid) => {
            let is_preexisting = before.validate_variables().is_err_and(|old| old == invalid);
            let obstacle = Obstacle::InvalidVariables(invalid);
            if !is_preexisting {
                return Err(obstacle);
            }
            let groups = all_unknown(cluster, &obstacle.into_preexisting());
            Ok(RotationPrediction { groups, unchecked_variables: Vec::new() })
        }
    }
}

fn predict_groups<'a>(
    cluster: &'a Cluster,
    before: &Blueprint,
    after: &Blueprint,
) -> Result<Vec<GroupPrediction<'a>>, Obstacle> {
    let old_external = before.class.external_patches();
    let new_external = after.class.external_patches();
    let external_patch = new_external.first().or(old_external.first());
    let mut is_extension_request_same = old_external == new_external;
    let groups_by_part: HashMap<PartId, &Group> = managed_groups(cluster).into_iter().collect();
    let changed_defaults = variables_with_new_default(before, after);

    let mut predictions = Vec::new();
    for id in after.part_ids() {
        let group = groups_by_part.get(&id).copied();
        let reconciler = PartReconciler::new(before, after, id, group);
        if external_patch.is_some()
            && let Ok(reconciler) = &reconciler
        {
            is_extension_request_same &= reconciler.has_same_extension_request();
        }
        let prediction = match reconciler.and_then(PartReconciler::run) {
            Ok(None) => continue,
            Ok(Some(writes)) => check_defaults(&writes, &changed_defaults).and(Ok(writes)),
            // With an external patch nothing fails for certain, since its extension may add what a
            // later patch needs.
            Err(PartFailure::ControllerFails(obstacle)) if external_patch.is_none() => {
                return Err(obstacle);
            }
            Err(PartFailure::ControllerFails(obstacle) | PartFailure::Unknown(obstacle)) => {
                Err(obstacle)
            }
        };
        if let Some(group) = group {
            predictions.push((group, prediction));
        }
    }

    // An extension sees all parts at once, so a change in any of them may change any group.
    if let Some((patch, _)) = external_patch
        && (!is_extension_request_same
            || !predictions.is_empty()
            || before.part_ids() != after.part_ids())
    {
        return Ok(all_unknown(cluster, &Obstacle::ExternalPatch(patch.to_string())));
    }
    Ok(predictions)
}

fn managed_groups<'a>(cluster: &'a Cluster) -> Vec<(PartId<'a>, &'a Group)> {
    let Some(topology) = cluster.topology() else { return Vec::new() };
    cluster.groups.iter().filter_map(|group| Some((PartId::of(group, topology)?, group))).collect()
}

fn all_unknown<'a>(cluster: &'a Cluster, obstacle: &Obstacle) -> Vec<GroupPrediction<'a>> {
    managed_groups(cluster).into_iter().map(|(_, group)| (group, Err(obstacle.clone()))).collect()
}

/// The names of the `unchecked` variables whose schema the change edits.
fn variables_with_new_schema(
    before: &Blueprint,
    after: &Blueprint,
    unchecked: Vec<UncheckedVariable>,
) -> Vec<String> {
    let mut names = BTreeSet::new();
    for UncheckedVariable { name, .. } in unchecked {
        let old_schema = before.class.variable(&name).map(Variable::schema);
        if old_schema != after.class.variable(&name).map(Variable::schema) {
            names.insert(name);
        }
    }
    names.into_iter().collect()
}

/// The variables that the Cluster leaves to a default which the change edits. Only a Cluster from a
/// manifest has any, since a server writes the defaults into the Clusters that it stores.
fn variables_with_new_default<'a>(before: &Blueprint, after: &'a Blueprint) -> Vec<&'a str> {
    let mut names = Vec::new();
    for new in &after.class.variables {
        if before.explicit_variables.contains(&new.name) {
            continue;
        }
        let old_default = before.class.variable(&new.name).and_then(Variable::default_value);
        if old_default.is_some() && old_default != new.default_value() {
            names.push(new.name.as_str());
        }
    }
    names
}

/// Fails if one of `changed_defaults` causes the writes. Whether the stored Cluster keeps the old
/// default depends on how its manifest is applied.
fn check_defaults(writes: &GroupWrites, changed_defaults: &[&str]) -> Result<(), Obstacle> {
    for &name in changed_defaults {
        for role in [TemplateRole::Object, TemplateRole::Bootstrap, TemplateRole::Infrastructure] {
            if writes.origins.changes(role).variables.contains(name) {
                return Err(Obstacle::DefaultChanges(name.to_owned()));
            }
        }
    }
    Ok(())
}

/// Renders a new Cluster. Fails where the controller would, and otherwise returns the patch that
/// would rotate a template for ever, if there is one.
pub fn predict_new_cluster(blueprint: &Blueprint) -> Result<Option<String>, Obstacle> {
    // An extension may add what a later patch needs, so nothing fails for certain.
    if !blueprint.class.external_patches().is_empty() {
        return Ok(None);
    }
    let mut endless_patch = None;
    for id in blueprint.part_ids() {
        let Some(part) = blueprint.part(id)? else { continue };
        let mut state = GroupState::of_new_group(blueprint.version());
        let variables = builtins::patch_variables(&part, &state);
        let mut copied_roles = Vec::new();
        for target in part.targets() {
            if let Err(obstacle) = desired::initial_spec(target, &variables)
                && obstacle.stops_controller()
            {
                return Err(obstacle);
            }
            if target.is_copied() {
                state.add_copy(target);
                copied_roles.push(target.role);
            }
        }
        let variables = builtins::patch_variables(&part, &state);
        endless_patch = endless_patch.or(endless::find(&part, &state, &variables, &copied_roles));
    }
    Ok(endless_patch)
}

/// The specs that the controller gives a group which has no objects yet, each with the template
/// that it is made from. A template that cannot be rendered is left out.
pub fn initial_specs(
    blueprint: &Blueprint,
    topology: &Topology,
    group: &Group,
) -> Vec<(TemplateRole, TemplateRef, Value)> {
    let mut specs = Vec::new();
    let Some(part) = blueprint.part_of(group, topology) else { return specs };
    let variables = builtins::patch_variables(&part, &GroupState::of(group));
    for target in part.targets() {
        if let Ok(spec) = desired::initial_spec(target, &variables) {
            specs.push((target.role, target.template.clone(), spec));
        }
    }
    specs
}
