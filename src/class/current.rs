//! What rendering takes from a group's live owner. Upstream: `getCurrentState` in
//! `current_state.go`.

use serde::Deserialize;
use serde_json::Value;

use super::blueprint::Role;
use crate::model::{Group, TemplateRef};
use crate::schema::references::Reference;
use crate::tree::json;

/// Where the owners of groups name their templates.
const PLACES: [(Role, &str); 5] = [
    (Role::Bootstrap, "template.spec.bootstrap.configRef"),
    (Role::Infrastructure, "template.spec.infrastructureRef"),
    (Role::Infrastructure, "machineTemplate.spec.infrastructureRef"),
    (Role::Infrastructure, "machineTemplate.infrastructureRef"),
    (Role::Infrastructure, "infrastructureRef"),
];

#[derive(Clone, Default)]
pub struct Current {
    pub name: String,
    pub version: String,
    /// Each with the place in the owner's spec that names it.
    templates: Vec<(Role, &'static str, Reference)>,
}

impl Current {
    pub fn of(group: &Group) -> Self {
        let spec = group
            .owner()
            .and_then(|owner| serde_json::from_slice(&owner.object.sections.spec).ok());
        let spec: Value = spec.unwrap_or_default();
        let named = |(role, place)| {
            Some((role, place, Reference::deserialize(json::get(&spec, place)?).ok()?))
        };
        Self {
            name: group.reference.name.clone(),
            version: group.desired_version().unwrap_or_default().to_owned(),
            templates: PLACES.into_iter().filter_map(named).collect(),
        }
    }

    /// Of a group that is yet to be made.
    pub fn new(name: &str, version: &str) -> Self {
        Self { name: name.to_owned(), version: version.to_owned(), templates: Vec::new() }
    }

    /// Gives a group that is yet to be made its copies of the class's templates.
    pub fn with_copies<'a>(
        &self,
        templates: impl Iterator<Item = (Role, &'a TemplateRef)>,
    ) -> Self {
        let mut group = self.clone();
        for (role, template) in templates {
            group.templates.push((role, "", template.reference.clone()));
        }
        group
    }

    /// With the place that names it.
    pub fn template(&self, role: Role) -> Option<(&'static str, &Reference)> {
        self.templates
            .iter()
            .find(|(own, ..)| *own == role)
            .map(|(_, place, reference)| (*place, reference))
    }

    pub fn template_name(&self, role: Role) -> &str {
        self.template(role).map_or(&self.name, |(_, reference)| &reference.name)
    }

    /// Gives the template another name. The controller draws five characters at random, for which
    /// `x`s stand here.
    pub fn rotate(&mut self, role: Role) {
        for (_, _, Reference { name, .. }) in
            self.templates.iter_mut().filter(|(own, ..)| *own == role)
        {
            let (stem, drawn) =
                name.rsplit_once('-').filter(|(_, end)| end.len() == 5).unwrap_or((name, ""));
            *name = format!("{stem}-{}", if drawn == "xxxxx" { "zzzzz" } else { "xxxxx" });
        }
    }
}
