//! Traces a rendered field back to the patch that writes it, and to the variables that the patch
//! reads.

mod location;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::blueprint::{Blueprint, PatchTarget, TemplateRole};
use super::group_state::GroupState;
use super::patches::{self, PatchOperation, PatchStep};
use super::template::VariablePath;
use super::{builtins, secret_variables};
use crate::model::{Group, Topology};
use crate::schema::secrets::scalars;
use crate::tree::diff::{self, Difference};
use crate::tree::path::{Path, Step};

/// What writes the fields of one group's objects.
#[derive(Default)]
pub struct FieldOrigins(Vec<FieldOrigin>);

/// How a change comes about under a ClusterClass.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Via {
    /// The Cluster's variables by name, and builtins by their path.
    pub variables: BTreeSet<String>,
    pub patches: BTreeSet<String>,
    /// The class's templates that differ in the field themselves, as `Kind name`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub templates: BTreeSet<String>,
}

/// One step of a patch, or one edit of a class's template, with the field that it writes.
struct FieldOrigin {
    role: TemplateRole,
    location: Vec<String>,
    /// What it writes at `location`. This is None where that is not known, or is nothing.
    value: Option<Value>,
    kind: OriginKind,
}

enum OriginKind {
    /// The planned change makes it write something else.
    Changed(Via),
    /// It writes the field now, and a Machine may be outdated because it lacks that value.
    Current(Via),
    /// It writes something that it makes from a secret.
    Secret {
        /// The step's Go template, or its value without the secrets. What stands here is no secret.
        public_text: String,
    },
}

/// Recording the origins.
impl FieldOrigins {
    /// The origins of the group's fields as its class renders them now.
    pub fn of_current_class(blueprint: &Blueprint, topology: &Topology, group: &Group) -> Self {
        let mut origins = Self::default();
        let Some(part) = blueprint.part_of(group, topology) else { return origins };
        let variables = builtins::patch_variables(&part, &GroupState::of(group));
        for target in part.targets() {
            let Ok(operations) = patches::operations(target, &variables) else {
                // Even without their values, the steps show where a secret goes.
                for step in patches::steps(target) {
                    origins.add_if_secret(target.role, step, None, &variables);
                }
                continue;
            };
            for PatchOperation { step, value } in operations {
                let via = Via::of_step(step, variables_that_are_set(step, &variables));
                origins.add(target.role, step, Some(&value), OriginKind::Current(via));
                origins.add_if_secret(target.role, step, Some(&value), &variables);
            }
        }
        origins
    }

    /// Adds each operation that is made only before the change, or only after it.
    pub(super) fn add_changed_operations(
        &mut self,
        role: TemplateRole,
        operations: [&[PatchOperation]; 2],
        variables: [&Value; 2],
    ) {
        for (side, other_side) in [(0, 1), (1, 0)] {
            for operation in operations[side] {
                let (step, value) = (operation.step, Some(&operation.value));
                self.add_if_secret(role, step, value, variables[side]);
                if !operations[other_side].contains(operation) {
                    let via = Via::of_step(step, variables_that_change(step, variables));
                    self.add(role, step, value, OriginKind::Changed(via));
                }
            }
        }
    }

    /// Adds the fields in which the class's old and new template differ.
    pub(super) fn add_template_edits(&mut self, target: PatchTarget, [old, new]: [&Value; 2]) {
        let templates = BTreeSet::from([target.template.reference.to_string()]);
        let via = Via { templates, ..Via::default() };
        for difference in diff::diff_at(Path::dotted("spec"), old.get("spec"), new.get("spec")) {
            self.0.push(FieldOrigin {
                role: target.role,
                location: location::of_path(&difference.path),
                value: None,
                kind: OriginKind::Changed(via.clone()),
            });
        }
    }

    fn add_if_secret(
        &mut self,
        role: TemplateRole,
        step: PatchStep,
        value: Option<&Value>,
        variables: &Value,
    ) {
        let secrets =
            secret_variables::read_by(step.class, &step.variables_read_by_value(), variables);
        if secrets.is_empty() {
            return;
        }
        let mut public_text = match step.json_patch.template() {
            Some(template) => template.text().to_owned(),
            None => value.map(Value::to_string).unwrap_or_default(),
        };
        for secret in secrets {
            public_text = public_text.replace(&secret.to_string(), "");
        }
        self.add(role, step, value, OriginKind::Secret { public_text });
    }

    fn add(
        &mut self,
        role: TemplateRole,
        step: PatchStep,
        value: Option<&Value>,
        kind: OriginKind,
    ) {
        let (location, value) = location::of_pointer(&step.json_patch.path, value);
        self.0.push(FieldOrigin { role, location, value, kind });
    }
}

/// Looking origins up.
impl FieldOrigins {
    /// All that makes the template in `role` different after the change, in any field.
    pub fn changes(&self, role: TemplateRole) -> Via {
        let mut all = Via::default();
        for origin in self.of_role(role) {
            if let OriginKind::Changed(via) = &origin.kind {
                all.add(via);
            }
        }
        all
    }

    /// What causes `difference`, which is one in a template's spec or a control plane's config.
    pub fn via(&self, role: TemplateRole, difference: &Difference) -> Via {
        let mut all = Via::default();
        for origin in self.of_role(role) {
            let Some(steps) = location::steps_below(&origin.location, &difference.path) else {
                continue;
            };
            match &origin.kind {
                OriginKind::Changed(via) if origin.may_write(steps) => all.add(via),
                OriginKind::Current(via) if origin.writes_new_value(steps, difference) => {
                    all.add(via);
                }
                _ => {}
            }
        }
        all
    }

    /// If the values of `difference` may be made from a secret, returns how many steps at the start
    /// of its path are safe to show.
    pub fn safe_path_length(&self, role: TemplateRole, difference: &Difference) -> Option<usize> {
        self.of_role(role).filter_map(|origin| origin.safe_path_length(difference)).min()
    }

    /// The strings in `spec` that stand where a patch writes a secret, even if they were made from
    /// an earlier value. `spec` is that of one of the group's templates, or of an object that is
    /// made from one.
    pub(super) fn secrets_in<'a>(&self, spec: &'a Value) -> Vec<&'a Value> {
        let mut found = Vec::new();
        for origin in &self.0 {
            let OriginKind::Secret { public_text } = &origin.kind else { continue };
            for stored in location::values_in(spec, &origin.location) {
                let written = origin.value.as_ref().unwrap_or(stored);
                collect_secret_strings(written, stored, public_text, &mut found);
            }
        }
        found
    }

    fn of_role(&self, role: TemplateRole) -> impl Iterator<Item = &FieldOrigin> {
        self.0.iter().filter(move |origin| origin.role == role)
    }
}

impl FieldOrigin {
    /// Whether the origin may write the field that is `steps` below its location.
    fn may_write(&self, steps: &[Step]) -> bool {
        match &self.value {
            Some(value) => location::value_at(value, steps).is_some(),
            None => true,
        }
    }

    /// Whether the origin writes, `steps` below its location, a scalar that only the new side of
    /// `difference` has.
    fn writes_new_value(&self, steps: &[Step], difference: &Difference) -> bool {
        let Some(value) = &self.value else { return false };
        let Some(written) = location::value_at(value, steps) else { return false };
        let old = difference.from.as_ref().map(scalars).unwrap_or_default();
        let new = difference.to.as_ref().map(scalars).unwrap_or_default();
        scalars(written).iter().any(|scalar| new.contains(scalar) && !old.contains(scalar))
    }

    /// Returns None unless this origin may have put a secret into `difference`.
    fn safe_path_length(&self, difference: &Difference) -> Option<usize> {
        let OriginKind::Secret { public_text } = &self.kind else { return None };
        let steps = location::steps_below(&self.location, &difference.path)?;
        // A field that is removed was written from other values, and perhaps under another name.
        let is_removed = difference.to.is_none();
        if !is_removed && !self.may_write(steps) {
            return None;
        }
        // A name that the patch does not spell out may itself be made from the secret.
        let mut safe_length = difference.path.0.len() - steps.len();
        for step in steps {
            if step.name().is_some_and(|name| !public_text.contains(name)) {
                break;
            }
            safe_length += 1;
        }
        Some(safe_length)
    }
}

impl Via {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn of_step(step: PatchStep, variables: BTreeSet<String>) -> Self {
        Self { variables, patches: BTreeSet::from([step.patch.name.clone()]), ..Self::default() }
    }

    fn add(&mut self, other: &Self) {
        self.variables.extend(other.variables.iter().cloned());
        self.patches.extend(other.patches.iter().cloned());
        self.templates.extend(other.templates.iter().cloned());
    }
}

impl<'a> FromIterator<&'a Via> for Via {
    fn from_iter<I: IntoIterator<Item = &'a Via>>(vias: I) -> Self {
        let mut all = Self::default();
        for via in vias {
            all.add(via);
        }
        all
    }
}

/// Collects the strings of `stored` that stand where `written` has a scalar, apart from those that
/// are found in `public_text`.
fn collect_secret_strings<'a>(
    written: &Value,
    stored: &'a Value,
    public_text: &str,
    found: &mut Vec<&'a Value>,
) {
    match (written, stored) {
        (Value::Object(written_fields), _) => {
            for (name, written) in written_fields {
                if let Some(stored) = stored.get(name) {
                    collect_secret_strings(written, stored, public_text, found);
                }
            }
        }
        (Value::Array(written_elements), Value::Array(stored_elements)) => {
            for written in written_elements {
                for stored in stored_elements {
                    if is_same_element(written, stored) {
                        collect_secret_strings(written, stored, public_text, found);
                    }
                }
            }
        }
        (_, Value::String(text)) if !public_text.contains(text) => found.push(stored),
        _ => {}
    }
}

/// A list element such as a flag or a file keeps its name or its path when its content changes.
fn is_same_element(left: &Value, right: &Value) -> bool {
    left == right
        || ["name", "path"].iter().any(|key| left.get(key).is_some() && left[key] == right[key])
}

/// The names of the variables that `step` reads and that have a value.
fn variables_that_are_set(step: PatchStep, variables: &Value) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for path in step.variables_read() {
        if path.find(variables).is_some() {
            names.extend(name_in_report(&path));
        }
    }
    names
}

/// The names of the variables that `step` reads and that have another value after the change.
fn variables_that_change(step: PatchStep, [before, after]: [&Value; 2]) -> BTreeSet<String> {
    let mut paths = step.variables_read();
    // A step that reads all variables at once is taken to read each of them.
    if paths.contains(&VariablePath::default()) {
        for variables in [before, after].into_iter().filter_map(Value::as_object) {
            paths.extend(variables.keys().map(|name| VariablePath(vec![name.clone()])));
        }
    }
    let mut names = BTreeSet::new();
    for path in paths {
        if path.find(before) != path.find(after) {
            names.extend(name_in_report(&path));
        }
    }
    names
}

/// A report names a Cluster's variable as a whole, and a builtin by its full path.
fn name_in_report(path: &VariablePath) -> Option<String> {
    let variable = path.0.first()?;
    Some(if variable == builtins::NAME { path.to_string() } else { variable.clone() })
}
