//! Traces a rendered field back to the patch that writes it, and to the variables that the patch
//! reads.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::blueprint::{Blueprint, Part, Role, Target};
use super::current::Current;
use super::patches::{self, Operation, Step};
use super::template::Mention;
use super::{builtins, secrets};
use crate::model::{Group, Topology};
use crate::schema::secrets::scalars;
use crate::tree::diff::{self, Difference};
use crate::tree::path::{Path, Step as PathStep};
use crate::tree::{json, lists};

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

/// What writes the fields of one group's objects.
#[derive(Default)]
pub struct Origins(Vec<Origin>);

struct Origin {
    role: Role,
    /// The names that lead to it from the template's `spec.template.spec`. They end at a list.
    place: Vec<String>,
    /// What stands there because of it. None where that is not known, or nothing does.
    value: Option<Value>,
    claim: Claim,
}

enum Claim {
    /// It is different after a change.
    Changed(Via),
    /// It writes the place now, which may be what Machines lack.
    Writes(Via),
    /// It writes what it makes of a secret. With words that are none: its Go template, or the rest
    /// of its variable.
    Secret(String),
}

impl Via {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn of_patch(step: Step, variables: impl IntoIterator<Item = String>) -> Self {
        Self {
            variables: variables.into_iter().collect(),
            patches: [step.patch.name.clone()].into(),
            ..Self::default()
        }
    }
}

impl<'a> FromIterator<&'a Via> for Via {
    fn from_iter<I: IntoIterator<Item = &'a Via>>(all: I) -> Self {
        let mut union = Self::default();
        for via in all.into_iter().cloned() {
            union.variables.extend(via.variables);
            union.patches.extend(via.patches);
            union.templates.extend(via.templates);
        }
        union
    }
}

impl Origins {
    /// Of the group as its class renders it now.
    pub fn present(blueprint: &Blueprint, topology: &Topology, group: &Group) -> Self {
        let mut origins = Self::default();
        let Some(Ok(holder)) = Part::of(group, topology).and_then(|part| blueprint.holder(part))
        else {
            return origins;
        };
        let variables = holder.variables(&Current::of(group));
        for target in holder.targets() {
            let Ok(operations) = patches::operations(target, &variables) else {
                // Without their values, the steps still tell where a secret goes.
                patches::steps(target)
                    .for_each(|step| origins.add_if_secret(target.role, step, None, &variables));
                continue;
            };
            for Operation { step, value } in operations {
                let read = step.mentions().into_iter().filter(|it| it.find(&variables).is_some());
                let via = Via::of_patch(step, read.filter_map(|mention| variable_name(&mention)));
                origins.add(target.role, step, Some(&value), Claim::Writes(via));
                origins.add_if_secret(target.role, step, Some(&value), &variables);
            }
        }
        origins
    }

    /// Adds the operations that only one side has.
    pub(super) fn add_changed(
        &mut self,
        role: Role,
        sides: [&[Operation]; 2],
        variables: [&Value; 2],
    ) {
        for (own, other) in [(0, 1), (1, 0)] {
            for operation @ Operation { step, value } in sides[own] {
                self.add_if_secret(role, *step, Some(value), variables[own]);
                if !sides[other].contains(operation) {
                    let changed = step
                        .mentions()
                        .into_iter()
                        .flat_map(|mention| changed_variables(mention, variables));
                    self.add(
                        role,
                        *step,
                        Some(value),
                        Claim::Changed(Via::of_patch(*step, changed)),
                    );
                }
            }
        }
    }

    /// Adds the fields in which the class's two templates differ.
    pub(super) fn add_edited(&mut self, target: Target, [before, after]: [&Value; 2]) {
        let via =
            Via { templates: [target.template.reference.to_string()].into(), ..Via::default() };
        for Difference { path, .. } in
            diff::diff_at(Path::dotted("spec"), before.get("spec"), after.get("spec"))
        {
            let place = below_template(
                path.0.iter().filter_map(PathStep::name).map(str::to_owned).collect(),
            );
            self.0.push(Origin {
                role: target.role,
                place,
                value: None,
                claim: Claim::Changed(via.clone()),
            });
        }
    }

    fn add_if_secret(&mut self, role: Role, step: Step, value: Option<&Value>, variables: &Value) {
        let secrets = secrets::read_by(step.class, &step.value_mentions(), variables);
        if secrets.is_empty() {
            return;
        }
        let source =
            step.written.template().map(|it| it.text().to_owned()).or(value.map(Value::to_string));
        let harmless = secrets
            .iter()
            .fold(source.unwrap_or_default(), |text, secret| text.replace(&secret.to_string(), ""));
        self.add(role, step, value, Claim::Secret(harmless));
    }

    fn add(&mut self, role: Role, step: Step, value: Option<&Value>, claim: Claim) {
        let mut names = step
            .written
            .path
            .split('/')
            .skip(1)
            .map(|name| name.replace("~1", "/").replace("~0", "~"));
        let is_index = |name: &str| name == "-" || name.parse::<usize>().is_ok();
        let place: Vec<String> = names.by_ref().take_while(|name| !is_index(name)).collect();
        let is_element = step.written.path.rsplit('/').next().is_some_and(is_index);
        let value = value.filter(|value| !value.is_null() && names.next().is_none()).cloned();
        let value =
            if is_element { value.map(|element| Value::Array(vec![element])) } else { value };
        self.0.push(Origin { role, place: below_template(place), value, claim });
    }

    /// The texts in `spec` that stand where a secret is written, also those of an earlier value.
    /// `spec` is that of any object that is made from the group's templates, or is one.
    pub(super) fn secrets_in<'a>(&self, spec: &'a Value) -> Vec<&'a Value> {
        let content = json::get(spec, "template.spec").unwrap_or(spec);
        let mut found = Vec::new();
        for Origin { place, value, claim, .. } in &self.0 {
            let Claim::Secret(text) = claim else { continue };
            // A Machine's own config is what a control plane has one level down.
            let places = [
                &place[..],
                place
                    .get(1..)
                    .filter(|_| place.first().is_some_and(|it| it.ends_with("ConfigSpec")))
                    .unwrap_or(place),
            ];
            for stored in places
                .iter()
                .filter_map(|place| place.iter().try_fold(content, |value, name| value.get(name)))
            {
                found.extend(counterparts(value.as_ref().unwrap_or(stored), stored, text));
            }
        }
        found
    }

    /// All that is different after the change, in any field.
    pub fn changes(&self, role: Role) -> Via {
        let own = self.0.iter().filter(|origin| origin.role == role);
        own.filter_map(
            |origin| if let Claim::Changed(via) = &origin.claim { Some(via) } else { None },
        )
        .collect()
    }

    /// `difference` is one of a template's spec, or of a control plane's config.
    pub fn via(&self, role: Role, difference: &Difference) -> Via {
        let explains = |written: &Value| {
            let [old, new] = [&difference.from, &difference.to]
                .map(|it| it.as_ref().map(scalars).unwrap_or_default());
            scalars(written).iter().any(|scalar| new.contains(scalar) && !old.contains(scalar))
        };
        let claims =
            self.reaching(role, &difference.path).filter_map(|(origin, rest)| {
                match &origin.claim {
                    Claim::Changed(via) => origin
                        .value
                        .as_ref()
                        .is_none_or(|value| part(value, rest).is_some())
                        .then_some(via),
                    Claim::Writes(via) => {
                        part(origin.value.as_ref()?, rest).is_some_and(explains).then_some(via)
                    }
                    Claim::Secret(_) => None,
                }
            });
        claims.collect()
    }

    /// If the values of `difference` may be made of a secret: how many steps of its path cannot be.
    pub fn secrecy(&self, role: Role, difference: &Difference) -> Option<usize> {
        let depths = self.reaching(role, &difference.path).filter_map(|(origin, rest)| {
            let Claim::Secret(text) = &origin.claim else { return None };
            // What goes was written with other values, perhaps under another name.
            let is_its_own = difference.to.is_none()
                || origin.value.as_ref().is_none_or(|it| part(it, rest).is_some());
            let is_made_up = |step: &PathStep| step.name().is_some_and(|name| !text.contains(name));
            let hidden = rest.iter().position(is_made_up).map_or(0, |at| rest.len() - at);
            is_its_own.then_some(difference.path.0.len() - hidden)
        });
        depths.min()
    }

    /// Those whose place is above, at or below `path`, each with the steps of `path` that go on
    /// from its place.
    fn reaching<'a>(
        &'a self,
        role: Role,
        path: &'a Path,
    ) -> impl Iterator<Item = (&'a Origin, &'a [PathStep])> {
        let skipped = ["spec", "template", "spec"]
            .iter()
            .zip(&path.0)
            .take_while(|(name, step)| step.name() == Some(name));
        let steps = &path.0[skipped.count()..];
        self.0.iter().filter(move |origin| origin.role == role).filter_map(move |origin| {
            let is_same = |(name, step): (&String, &PathStep)| {
                step.name().is_none_or(|own| is_same_field(name, own))
            };
            let place = match origin.place.split_first() {
                Some((first, in_config)) if first == "kubeadmConfigSpec" => in_config,
                _ => &origin.place,
            };
            place
                .iter()
                .zip(steps)
                .all(is_same)
                .then(|| (origin, steps.get(place.len()..).unwrap_or_default()))
        })
    }
}

/// The first Machine of a control plane is explained by its init section, whichever was edited.
fn is_same_field(left: &str, right: &str) -> bool {
    left == right
        || [left, right]
            .iter()
            .all(|name| ["initConfiguration", "joinConfiguration"].contains(name))
}

fn below_template(mut place: Vec<String>) -> Vec<String> {
    let skipped = ["spec", "template", "spec"]
        .iter()
        .zip(&place)
        .take_while(|(name, own)| *name == own)
        .count();
    place.split_off(skipped)
}

/// What `value` holds at `steps`, as far as it can be followed. A flag's path ends at its element.
fn part<'a>(value: &'a Value, steps: &[PathStep]) -> Option<&'a Value> {
    let Some((name, rest)) =
        steps.split_first().and_then(|(step, rest)| Some((step.name()?, rest)))
    else {
        return Some(value);
    };
    match value {
        Value::Object(fields) => fields
            .iter()
            .filter(|(own, _)| is_same_field(own, name))
            .find_map(|(_, it)| part(it, rest)),
        Value::Array(list) => {
            let is_named =
                |element: &&Value| scalars(element).iter().any(|it| *it == lists::unnumbered(name));
            list.iter().filter(is_named).find_map(|element| part(element, rest))
        }
        _ => Some(value),
    }
}

/// The texts of `stored` that stand where `written` has one, apart from those that `template`
/// spells out itself.
fn counterparts<'a>(written: &Value, stored: &'a Value, template: &str) -> Vec<&'a Value> {
    match (written, stored) {
        (Value::Object(fields), _) => {
            let shared = fields.iter().filter_map(|(name, field)| Some((field, stored.get(name)?)));
            shared.flat_map(|(written, stored)| counterparts(written, stored, template)).collect()
        }
        (Value::Array(written), Value::Array(stored)) => {
            let is_namesake = |(a, b): &(&Value, &Value)| {
                a == b || ["name", "path"].iter().any(|it| a.get(it).is_some() && a[it] == b[it])
            };
            let pairs = written
                .iter()
                .flat_map(|one| stored.iter().map(move |other| (one, other)))
                .filter(is_namesake);
            pairs.flat_map(|(written, stored)| counterparts(written, stored, template)).collect()
        }
        (_, Value::String(text)) if !template.contains(text) => vec![stored],
        _ => Vec::new(),
    }
}

fn variable_name(mention: &Mention) -> Option<String> {
    mention
        .0
        .first()
        .map(|name| if name == builtins::NAME { mention.to_string() } else { name.clone() })
}

fn changed_variables(mention: Mention, [before, after]: [&Value; 2]) -> Vec<String> {
    let all = [before, after]
        .into_iter()
        .filter_map(Value::as_object)
        .flatten()
        .map(|(name, _)| Mention(vec![name.clone()]));
    let read = if mention.0.is_empty() { all.collect() } else { vec![mention] };
    read.iter().filter(|it| it.find(before) != it.find(after)).filter_map(variable_name).collect()
}
