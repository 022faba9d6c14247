//! Turns a class's inline patches into operations on one template, and applies those. A patch sees
//! only variables, and never the template. Upstream: `patches/inline/json_patch_generator.go`.

use std::hash::{DefaultHasher, Hash, Hasher};

use json_patch::PatchOperation;
use serde::Deserialize;
use serde_json::{Value, json};

use super::blueprint::{Part, Target};
use super::definition::{Class, JsonPatch, Patch, Selector};
use super::obstacle::Obstacle;
use super::secrets;
use super::template::{self, Halt, Mention, Template};
use crate::model::{ControllerKind, TemplateRef};
use crate::tree::budget::{self, Budget, LARGEST_OBJECT};
use crate::tree::opaque;

/// One of a patch's `jsonPatches`.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub class: &'a Class,
    pub patch: &'a Patch,
    pub written: &'a JsonPatch,
}

/// A step that is enabled, with its value.
pub struct Operation<'a> {
    pub step: Step<'a>,
    pub value: Value,
}

/// The steps that select the template, in their order.
pub fn steps<'a>(target: Target<'a>) -> impl Iterator<Item = Step<'a>> {
    let class = &*target.holder.blueprint.class;
    class.patches.iter().flat_map(move |patch| {
        let selecting = patch
            .definitions
            .iter()
            .filter(move |definition| selects(&definition.selector, target));
        selecting.flat_map(|definition| &definition.json_patches).map(move |written| Step {
            class,
            patch,
            written,
        })
    })
}

/// Upstream: `matchesSelector`.
fn selects(selector: &Selector, target: Target) -> bool {
    let resources = &selector.match_resources;
    let is_among = |names: &[String]| {
        names.iter().any(|name| matches_name(name, target.holder.worker_class()))
    };
    matches_template(selector, target.template)
        && match target.holder.part {
            Part::InfrastructureCluster => resources.infrastructure_cluster,
            Part::ControlPlane => resources.control_plane,
            Part::Workers(ControllerKind::Pool, _) => is_among(&resources.machine_pool_class.names),
            Part::Workers(..) => is_among(&resources.machine_deployment_class.names),
        }
}

pub fn matches_template(selector: &Selector, template: &TemplateRef) -> bool {
    selector.kind == template.reference.kind.kind && selector.api_version == template.api_version
}

pub fn matches_name(pattern: &str, class: &str) -> bool {
    pattern == class
        || pattern.strip_prefix('*').is_some_and(|end| class.ends_with(end))
        || pattern.strip_suffix('*').is_some_and(|start| class.starts_with(start))
}

/// Whether both templates get the same operations, as far as can be told without running any Go
/// template.
pub fn have_same_inputs([old, new]: [Target; 2], [before, after]: [&Value; 2]) -> bool {
    let is_same = |(old, new): (Step, Step)| {
        (old.written, old.patch.enabled_if()) == (new.written, new.patch.enabled_if())
            && new.mentions().iter().all(|mention| mention.find(before) == mention.find(after))
    };
    steps(old).count() == steps(new).count() && steps(old).zip(steps(new)).all(is_same)
}

pub fn operations<'a>(
    target: Target<'a>,
    variables: &Value,
) -> Result<Vec<Operation<'a>>, Obstacle> {
    let budget = &target.holder.blueprint.budget;
    let (steps, mut operations, mut total) = (Vec::from_iter(steps(target)), Vec::new(), 0);
    for of_patch in steps.chunk_by(|a, b| std::ptr::eq(a.patch, b.patch)) {
        if !of_patch[0].is_enabled(variables, budget)? {
            continue;
        }
        for step in of_patch {
            let value = step.value(variables, budget)?;
            let size = budget::size(&value);
            total += size;
            if budget.keep(size).is_err() || total > LARGEST_OBJECT {
                return Err(step.halted(Halt::OverLimit));
            }
            operations.push(Operation { step: *step, value });
        }
    }
    Ok(operations)
}

/// Upstream: `applyPatchToRequest` in `patches/engine.go`.
pub fn apply(operations: &[Operation], template: &mut Value) -> Result<(), Obstacle> {
    for Operation { step, value } in operations {
        let JsonPatch { op, path, .. } = step.written;
        let operation =
            PatchOperation::deserialize(json!({"op": op, "path": path, "value": value}));
        if operation.is_ok_and(|operation| json_patch::patch_unsafe(template, &[operation]).is_ok())
        {
            continue;
        }
        let parent =
            path.match_indices('/').rev().find_map(|(end, _)| template.pointer(&path[..end]));
        let may_be_hidden = |parent: &Value| parent.is_string() && opaque::is_in(parent);
        if opaque::of(path).is_some() || parent.is_some_and(may_be_hidden) {
            return Err(Obstacle::OpaquePatch(step.patch.name.clone()));
        }
        let wanted = if op == "add" { "place to add" } else { "field to change at" };
        return Err(step.halted(Halt::invalid(format!("the template has no {wanted} {path}"))));
    }
    Ok(())
}

impl Step<'_> {
    /// What its value and its patch's `enabledIf` may read.
    pub fn mentions(self) -> Vec<Mention> {
        [self.value_mentions(), self.patch.enabled_if().map(mentions).unwrap_or_default()].concat()
    }

    pub fn value_mentions(self) -> Vec<Mention> {
        let Some(path) = self.written.variable() else {
            return self.written.template().map(mentions).unwrap_or_default();
        };
        let up_to_index = path.split('[').next().unwrap_or_default();
        vec![Mention(up_to_index.split('.').map(str::to_owned).collect())]
    }

    /// Upstream: `patchIsEnabled`.
    fn is_enabled(self, variables: &Value, budget: &Budget) -> Result<bool, Obstacle> {
        let Some(condition) = self.patch.enabled_if() else { return Ok(true) };
        if is_hidden(condition, variables) {
            return Err(Obstacle::OpaquePatch(self.patch.name.clone()));
        }
        Ok(self.render(condition, variables, budget)? == true)
    }

    /// Upstream: `calculateValue`.
    fn value(self, variables: &Value, budget: &Budget) -> Result<Value, Obstacle> {
        match (self.written.variable(), self.written.template()) {
            _ if self.written.op == "remove" => Ok(Value::Null),
            (Some(path), _) if opaque::of(path).is_some() => {
                Err(Obstacle::OpaquePatch(self.patch.name.clone()))
            }
            (Some(path), _) => look_up(variables, path)
                .cloned()
                .ok_or_else(|| self.halted(Halt::invalid(format!("the variable {path} is not set")))),
            (_, Some(template)) if is_hidden(template, variables) => {
                Ok(unknown_output(template, variables))
            }
            (_, Some(template)) => self.render(template, variables, budget),
            (None, None) => Ok(self.written.value.clone().unwrap_or_default()),
        }
    }

    /// The output is read as YAML, of which only the first value counts.
    fn render(
        self,
        template: &Template,
        variables: &Value,
        budget: &Budget,
    ) -> Result<Value, Obstacle> {
        let output = match template.render(variables, budget) {
            Ok(output) => output,
            Err(Halt::FailCalled(_))
                if secrets::reads_masked_value(self.class, &mentions(template), variables) =>
            {
                let words = "its template fails, with a message that may hold a secret";
                return Err(self.halted(Halt::invalid(words.to_owned())));
            }
            Err(halt) => return Err(self.halted(halt)),
        };
        template::first_yaml_value(&output, budget).map_err(|halt| self.halted(halt))
    }

    fn halted(self, halt: Halt) -> Obstacle {
        Obstacle::Patch { patch: self.patch.name.clone(), halt }
    }
}

/// The same operation, whichever patch makes it.
impl PartialEq for Operation<'_> {
    fn eq(&self, other: &Self) -> bool {
        let (own, others) = (self.step.written, other.step.written);
        (&own.op, &own.path, &self.value) == (&others.op, &others.path, &other.value)
    }
}

/// One whose text cannot be read may read anything.
fn mentions(template: &Template) -> Vec<Mention> {
    let known = template.variables_read().filter(|_| opaque::of(template.text()).is_none());
    known.map_or_else(|| vec![Mention::default()], <[Mention]>::to_vec)
}

fn is_hidden(template: &Template, variables: &Value) -> bool {
    opaque::of(template.text()).is_some()
        || mentions(template).iter().filter_map(|it| it.find(variables)).any(opaque::is_in)
}

/// An opaque value that stays the same for as long as the template and all that it reads do.
fn unknown_output(template: &Template, variables: &Value) -> Value {
    let mut digest = DefaultHasher::new();
    (template.text(), Vec::from_iter(mentions(template).iter().map(|it| it.find(variables))))
        .hash(&mut digest);
    format!("ENC[{:x}]", digest.finish()).into()
}

/// `path` is dotted, with at most one index a step. Upstream: `GetVariableValue` in
/// `patches/variables/value.go`.
fn look_up<'a>(variables: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(variables, |holder, step| {
        match step.strip_suffix(']').and_then(|it| it.split_once('[')) {
            Some((name, index)) => holder.get(name)?.get(index.parse::<usize>().ok()?),
            None => holder.get(step).or_else(|| holder.get(step.parse::<usize>().ok()?)),
        }
    })
}
