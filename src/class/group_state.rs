//! The facts about a live control plane, MachineDeployment or MachinePool that its patches can read
//! as builtin variables. Upstream: `getCurrentState` in `current_state.go`.

use serde::Deserialize;
use serde_json::Value;

use super::blueprint::{PatchTarget, TemplateRole};
use crate::model::Group;
use crate::schema::references::Reference;
use crate::tree::json;

/// Where the spec of a group's owner may name a template, depending on its kind and API version.
const REFERENCE_PATHS: [(TemplateRole, &str); 5] = [
    (TemplateRole::Bootstrap, "template.spec.bootstrap.configRef"),
    (TemplateRole::Infrastructure, "template.spec.infrastructureRef"),
    (TemplateRole::Infrastructure, "machineTemplate.spec.infrastructureRef"),
    (TemplateRole::Infrastructure, "machineTemplate.infrastructureRef"),
    (TemplateRole::Infrastructure, "infrastructureRef"),
];

#[derive(Clone)]
pub struct GroupState {
    pub name: String,
    pub version: String,
    templates: Vec<TemplateInUse>,
}

/// The group's own copy of one of the class's templates.
#[derive(Clone, PartialEq)]
pub struct TemplateInUse {
    role: TemplateRole,
    /// Where the spec of the group's owner names it. This is empty if there is no owner yet.
    pub path: &'static str,
    pub reference: Reference,
}

impl GroupState {
    pub fn of(group: &Group) -> Self {
        let spec: Value = match group.owner() {
            Some(owner) => owner.object.spec(),
            None => Value::Null,
        };
        let mut templates = Vec::new();
        for (role, path) in REFERENCE_PATHS {
            if let Some(Ok(reference)) = json::get(&spec, path).map(Reference::deserialize) {
                templates.push(TemplateInUse { role, path, reference });
            }
        }
        let version = group.desired_version().unwrap_or_default().to_owned();
        Self { name: group.reference.name.clone(), version, templates }
    }

    /// A group that does not exist yet has no name, so any name stands in.
    pub fn of_new_group(version: &str) -> Self {
        Self { name: "new".to_owned(), version: version.to_owned(), templates: Vec::new() }
    }

    /// Gives a group that does not exist yet its copy of one of the class's templates.
    pub fn add_copy(&mut self, target: PatchTarget) {
        let reference = target.template.reference.clone();
        self.templates.push(TemplateInUse { role: target.role, path: "", reference });
    }

    pub fn template(&self, role: TemplateRole) -> Option<&TemplateInUse> {
        self.templates.iter().find(|template| template.role == role)
    }

    pub fn template_name(&self, role: TemplateRole) -> &str {
        match self.template(role) {
            Some(template) => &template.reference.name,
            None => &self.name,
        }
    }

    /// Gives the template another name, as the controller does when it rotates it.
    pub fn rotate(&mut self, role: TemplateRole) {
        for template in &mut self.templates {
            if template.role == role {
                template.reference.name = with_new_suffix(&template.reference.name);
            }
        }
    }
}

/// The controller ends a template's name in five random characters, for which `xxxxx` stands here.
/// A name that is rotated twice has to change twice.
fn with_new_suffix(name: &str) -> String {
    match name.rsplit_once('-') {
        Some((stem, "xxxxx")) => format!("{stem}-zzzzz"),
        Some((stem, suffix)) if suffix.len() == 5 => format!("{stem}-xxxxx"),
        _ => format!("{name}-xxxxx"),
    }
}
