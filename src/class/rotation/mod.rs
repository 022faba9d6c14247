//! What the topology controller writes after a change. A copy of a template that differs in its
//! spec is made anew under another name, and the control plane is patched. Upstream:
//! `reconcileReferencedTemplate` and `reconcileReferencedObject` in `reconcile_state.go`.

mod class_template;
mod round;
mod step;

use std::collections::HashMap;

use serde_json::Value;

use super::blueprint::{Blueprint, Part, Role};
use super::current::Current;
use super::obstacle::Obstacle;
use super::origin::Origins;
use super::{desired, variables};
use crate::model::{Cluster, Group, TemplateRef, Topology};
use crate::store::Object;
use round::{Round, Stop};

pub struct Outcome<'a> {
    /// Each group whose objects may change.
    pub groups: Vec<(&'a Group, Result<Written, Obstacle>)>,
    /// The variables whose new schema could not be evaluated on their value.
    pub unchecked: Vec<String>,
}

/// What the controller writes for one group.
#[derive(Default)]
pub struct Written {
    /// The spec of a control plane that is patched.
    pub spec: Option<Value>,
    pub rotated: Vec<Rotated>,
    pub origins: Origins,
    /// The patch that writes a template's name back into it.
    pub endless: Option<String>,
}

/// A new copy of a template, under a new name.
pub struct Rotated {
    pub role: Role,
    /// Where the spec of the group's own object names it.
    pub place: &'static str,
    pub template: Object,
}

/// `cluster` has the groups, which are the same before and after. Fails where the controller would.
pub fn outcome<'a>(
    cluster: &'a Cluster,
    before: &Blueprint,
    after: &Blueprint,
) -> Result<Outcome<'a>, Obstacle> {
    let managed = || {
        cluster
            .groups
            .iter()
            .filter_map(|group| Some((group, Part::of(group, cluster.topology()?)?)))
    };
    let all =
        |obstacle: Obstacle| managed().map(|(group, _)| (group, Err(obstacle.clone()))).collect();
    let unchecked = match variables::validate_within(after) {
        Ok(unchecked) => variables::with_new_schema([&before.class, &after.class], unchecked),
        Err(invalid) => {
            let earlier = variables::validate_within(before).err();
            if earlier.as_ref() != Some(&invalid) {
                return Err(Obstacle::Variables(invalid));
            }
            let groups = all(Obstacle::Variables(invalid).already());
            return Ok(Outcome { groups, unchecked: Vec::new() });
        }
    };
    let external = [after, before]
        .into_iter()
        .flat_map(|it| it.class.external_patches())
        .next()
        .map(|(name, _)| name);
    let (mut groups, mut is_request_same) =
        (Vec::new(), before.class.external_patches().eq(after.class.external_patches()));
    let by_part: HashMap<Part, &Group> = managed().map(|(group, part)| (part, group)).collect();
    let open_defaults = variables::with_new_default([&before.class, &after.class], &before.written);
    for part in after.parts() {
        let group = by_part.get(&part).copied();
        let written = Round::of([before, after], part, group).and_then(|round| {
            is_request_same &= external.is_none() || round.is_request_same();
            round.run()
        });
        match (written, group) {
            // An extension may add what a later patch needs.
            (Err(Stop::Stuck(obstacle)), _) if external.is_none() => return Err(obstacle),
            (Err(Stop::Open(obstacle) | Stop::Stuck(obstacle)), Some(group)) => {
                groups.push((group, Err(obstacle)))
            }
            (Ok(Some(written)), Some(group)) => {
                groups.push((group, written.unless_it_rests_on(&open_defaults)))
            }
            (Ok(None), _) | (_, None) => {}
        }
    }
    if let Some(patch) = external
        .filter(|_| !is_request_same || !groups.is_empty() || !before.parts().eq(after.parts()))
    {
        groups = all(Obstacle::External(patch.to_owned()));
    }
    Ok(Outcome { groups, unchecked })
}

/// For a new Cluster: fails where the controller would, and else gives the patch that would rotate
/// a template for ever, if there is one.
pub fn first_outcome(blueprint: &Blueprint) -> Result<Option<String>, Obstacle> {
    // An extension may add what a later patch needs.
    if blueprint.class.external_patches().next().is_some() {
        return Ok(None);
    }
    let mut endless = None;
    for part in blueprint.parts() {
        match Round::first(blueprint, part) {
            Ok(patch) => endless = endless.or(patch),
            Err(Stop::Stuck(obstacle)) => return Err(obstacle),
            Err(Stop::Open(_)) => {}
        }
    }
    Ok(endless)
}

impl Written {
    fn unless_it_rests_on(self, defaults: &[String]) -> Result<Self, Obstacle> {
        let changes = [Role::Object, Role::Bootstrap, Role::Infrastructure]
            .map(|role| self.origins.changes(role));
        let read =
            defaults.iter().find(|name| changes.iter().any(|via| via.variables.contains(*name)));
        read.map_or(Ok(self), |name| Err(Obstacle::DefaultChanges(name.clone())))
    }
}

/// The specs that the controller gives a group which has none yet, as far as they can be rendered.
pub fn first_specs(
    blueprint: &Blueprint,
    topology: &Topology,
    group: &Group,
) -> Vec<(Role, TemplateRef, Value)> {
    let Some(Ok(holder)) = Part::of(group, topology).and_then(|part| blueprint.holder(part)) else {
        return Vec::new();
    };
    let variables = holder.variables(&Current::of(group));
    holder
        .targets()
        .filter_map(|it| {
            Some((it.role, it.template.clone(), desired::render(it, &variables).ok()?))
        })
        .collect()
}
