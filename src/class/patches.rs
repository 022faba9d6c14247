//! Turns a class's inline patches into operations on one template, and applies those. A patch sees
//! only variables, and never the template. Upstream: `patches/inline/json_patch_generator.go`.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Deserialize;
use serde_json::{Value, json};

use super::blueprint::{PartId, PatchTarget};
use super::definition::{Class, JsonPatch, Patch, PatchSelector};
use super::obstacle::Obstacle;
use super::secret_variables;
use super::template::{self, GoTemplate, TemplateError, VariablePath};
use crate::model::{ControllerKind, TemplateRef};
use crate::tree::budget::{self, Budget, LARGEST_OBJECT};
use crate::tree::opaque;

/// One entry of a patch's `jsonPatches`.
#[derive(Clone, Copy)]
pub struct PatchStep<'a> {
    pub class: &'a Class,
    pub patch: &'a Patch,
    pub json_patch: &'a JsonPatch,
}

/// A step of an enabled patch, with the value that it writes.
pub struct PatchOperation<'a> {
    pub step: PatchStep<'a>,
    pub value: Value,
}

/// The operations that the class's patches make on `target`, in their order.
pub fn operations<'a>(
    target: PatchTarget<'a>,
    variables: &Value,
) -> Result<Vec<PatchOperation<'a>>, Obstacle> {
    let budget = &target.part.blueprint.budget;
    let mut operations = Vec::new();
    let mut total_size = 0;
    for steps_of_patch in steps(target).chunk_by(PatchStep::is_of_same_patch) {
        if !steps_of_patch[0].is_enabled(variables, budget)? {
            continue;
        }
        for &step in steps_of_patch {
            let value = step.value(variables, budget)?;
            let size = budget::size(&value);
            total_size += size;
            if budget.keep(size).is_err() || total_size > LARGEST_OBJECT {
                return Err(step.obstacle(TemplateError::OverLimit));
            }
            operations.push(PatchOperation { step, value });
        }
    }
    Ok(operations)
}

/// The steps whose selector matches `target`, whether or not their patch is enabled.
pub fn steps<'a>(target: PatchTarget<'a>) -> Vec<PatchStep<'a>> {
    let class = &*target.part.blueprint.class;
    let mut steps = Vec::new();
    for patch in &class.patches {
        for definition in &patch.definitions {
            if !matches_selector(&definition.selector, target) {
                continue;
            }
            for json_patch in &definition.json_patches {
                steps.push(PatchStep { class, patch, json_patch });
            }
        }
    }
    steps
}

/// Upstream: `matchesSelector`.
fn matches_selector(selector: &PatchSelector, target: PatchTarget) -> bool {
    if !matches_template(selector, target.template) {
        return false;
    }
    let resources = &selector.match_resources;
    let worker_classes = match target.part.id {
        PartId::InfrastructureCluster => return resources.infrastructure_cluster,
        PartId::ControlPlane => return resources.control_plane,
        PartId::Workers(ControllerKind::Pool, _) => &resources.machine_pool_class,
        PartId::Workers(..) => &resources.machine_deployment_class,
    };
    worker_classes
        .names
        .iter()
        .any(|pattern| matches_worker_class(pattern, target.part.worker_class()))
}

pub fn matches_template(selector: &PatchSelector, template: &TemplateRef) -> bool {
    selector.kind == template.reference.kind.kind && selector.api_version == template.api_version
}

/// A selector's `pattern` may have a `*` at its start or at its end.
pub fn matches_worker_class(pattern: &str, worker_class: &str) -> bool {
    pattern == worker_class
        || pattern.strip_prefix('*').is_some_and(|end| worker_class.ends_with(end))
        || pattern.strip_suffix('*').is_some_and(|start| worker_class.starts_with(start))
}

/// Whether both targets have the same steps, and those read the same values. The targets then get
/// the same operations, and no Go template has to be run to know that.
pub fn have_same_inputs(
    [old, new]: [PatchTarget; 2],
    [old_variables, new_variables]: [&Value; 2],
) -> bool {
    let (old_steps, new_steps) = (steps(old), steps(new));
    if old_steps.len() != new_steps.len() {
        return false;
    }
    for (old, new) in old_steps.into_iter().zip(new_steps) {
        if old.json_patch != new.json_patch || old.patch.enabled_if() != new.patch.enabled_if() {
            return false;
        }
        for path in new.variables_read() {
            if path.find(old_variables) != path.find(new_variables) {
                return false;
            }
        }
    }
    true
}

/// Upstream: `applyPatchToRequest` in `patches/engine.go`.
pub fn apply(operations: &[PatchOperation], template: &mut Value) -> Result<(), Obstacle> {
    for PatchOperation { step, value } in operations {
        let JsonPatch { op, path, .. } = step.json_patch;
        let operation = json!({"op": op, "path": path, "value": value});
        if let Ok(operation) = json_patch::PatchOperation::deserialize(operation)
            && json_patch::patch_unsafe(template, &[operation]).is_ok()
        {
            continue;
        }
        if may_be_hidden(path, template) {
            return Err(step.opaque_obstacle());
        }
        let reason = if op == "add" {
            format!("it adds {path}, and the patched template has no place for it")
        } else {
            format!("it changes {path}, and the patched template has no such field")
        };
        return Err(step.obstacle(TemplateError::Invalid(reason)));
    }
    Ok(())
}

/// Whether `pointer` may lead nowhere only because it is opaque, or leads into an opaque value.
fn may_be_hidden(pointer: &str, template: &Value) -> bool {
    if opaque::of(pointer).is_some() {
        return true;
    }
    for (end, _) in pointer.rmatch_indices('/') {
        if let Some(ancestor) = template.pointer(&pointer[..end]) {
            return ancestor.as_str().and_then(opaque::of).is_some();
        }
    }
    false
}

impl PatchStep<'_> {
    /// What the step's value and its patch's `enabledIf` may read.
    pub fn variables_read(self) -> Vec<VariablePath> {
        let mut paths = self.variables_read_by_value();
        if let Some(condition) = self.patch.enabled_if() {
            paths.extend(variables_read_by(condition));
        }
        paths
    }

    pub fn variables_read_by_value(self) -> Vec<VariablePath> {
        if let Some(path) = self.json_patch.variable() {
            let up_to_index = path.split('[').next().unwrap_or_default();
            return vec![VariablePath(up_to_index.split('.').map(str::to_owned).collect())];
        }
        self.json_patch.template().map(variables_read_by).unwrap_or_default()
    }

    fn is_of_same_patch(&self, other: &Self) -> bool {
        std::ptr::eq(self.patch, other.patch)
    }

    /// Upstream: `patchIsEnabled`.
    fn is_enabled(self, variables: &Value, budget: &Budget) -> Result<bool, Obstacle> {
        let Some(condition) = self.patch.enabled_if() else { return Ok(true) };
        if has_opaque_input(condition, variables) {
            return Err(self.opaque_obstacle());
        }
        Ok(self.render(condition, variables, budget)? == Value::Bool(true))
    }

    /// Upstream: `calculateValue`.
    fn value(self, variables: &Value, budget: &Budget) -> Result<Value, Obstacle> {
        if self.json_patch.op == "remove" {
            return Ok(Value::Null);
        }
        if let Some(path) = self.json_patch.variable() {
            if opaque::of(path).is_some() {
                return Err(self.opaque_obstacle());
            }
            let Some(value) = variable_value(variables, path) else {
                let reason = format!("the variable {path} is not set");
                return Err(self.obstacle(TemplateError::Invalid(reason)));
            };
            return Ok(value.clone());
        }
        if let Some(template) = self.json_patch.template() {
            if has_opaque_input(template, variables) {
                return Ok(opaque_output(template, variables));
            }
            return self.render(template, variables, budget);
        }
        Ok(self.json_patch.value.clone().unwrap_or_default())
    }

    /// Runs `template`, and reads its output as YAML.
    fn render(
        self,
        template: &GoTemplate,
        variables: &Value,
        budget: &Budget,
    ) -> Result<Value, Obstacle> {
        let output = match template.render(variables, budget) {
            Ok(output) => output,
            Err(TemplateError::FailCalled(_)) if self.reads_masked_value(template, variables) => {
                let reason = "its Go template fails, with a message that may hold a secret";
                return Err(self.obstacle(TemplateError::Invalid(reason.to_owned())));
            }
            Err(error) => return Err(self.obstacle(error)),
        };
        template::first_yaml_value(&output, budget).map_err(|error| self.obstacle(error))
    }

    fn reads_masked_value(self, template: &GoTemplate, variables: &Value) -> bool {
        secret_variables::reads_masked_value(self.class, &variables_read_by(template), variables)
    }

    fn obstacle(self, error: TemplateError) -> Obstacle {
        Obstacle::PatchError { patch: self.patch.name.clone(), error }
    }

    fn opaque_obstacle(self) -> Obstacle {
        Obstacle::OpaquePatch(self.patch.name.clone())
    }
}

/// Two operations are equal if they do the same, whichever patch makes them.
impl PartialEq for PatchOperation<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.step.json_patch.op == other.step.json_patch.op
            && self.step.json_patch.path == other.step.json_patch.path
            && self.value == other.value
    }
}

/// A template that is opaque, or that cannot be parsed, may read any variable.
fn variables_read_by(template: &GoTemplate) -> Vec<VariablePath> {
    match template.variables_read() {
        Some(paths) if opaque::of(template.text()).is_none() => paths.to_vec(),
        _ => vec![VariablePath::default()],
    }
}

/// Whether the template, or a value that it reads, is masked or encrypted.
fn has_opaque_input(template: &GoTemplate, variables: &Value) -> bool {
    if opaque::of(template.text()).is_some() {
        return true;
    }
    variables_read_by(template).iter().any(|path| path.find(variables).is_some_and(opaque::is_in))
}

/// Stands in for the output of a template with an opaque input. The result looks like an encrypted
/// value, and stays the same for as long as the template and all that it reads do.
fn opaque_output(template: &GoTemplate, variables: &Value) -> Value {
    let paths = variables_read_by(template);
    let values_read = Vec::from_iter(paths.iter().map(|path| path.find(variables)));
    let mut digest = DefaultHasher::new();
    (template.text(), values_read).hash(&mut digest);
    format!("ENC[{:x}]", digest.finish()).into()
}

/// `path` is dotted, and each segment may have one index, as in `a.b[0].c`. Upstream:
/// `GetVariableValue` in `patches/variables/value.go`.
fn variable_value<'a>(variables: &'a Value, path: &str) -> Option<&'a Value> {
    let mut value = variables;
    for segment in path.split('.') {
        if let Some(indexed) = segment.strip_suffix(']')
            && let Some((name, index)) = indexed.split_once('[')
        {
            value = value.get(name)?.get(index.parse::<usize>().ok()?)?;
        } else if value.is_array() {
            value = value.get(segment.parse::<usize>().ok()?)?;
        } else {
            value = value.get(segment)?;
        }
    }
    Some(value)
}
