//! What the webhooks refuse of a class, and of a Cluster for the sake of its class. They render
//! nothing.

use std::fmt;

use serde_json::Value;

use super::builtins;
use super::definition::{Class, JsonPatch, Patch, Selector};
use super::patches::{matches_name, matches_template};
use super::template::{Halt, Template};
use super::variables::Invalid;
use crate::model::{ControllerKind, TemplateRef};
use crate::tree::{json, opaque};

const WORKERS: [(ControllerKind, &str); 2] = [
    (ControllerKind::Deployment, "spec.topology.workers.machineDeployments"),
    (ControllerKind::Pool, "spec.topology.workers.machinePools"),
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    Patch {
        patch: String,
        fault: PatchFault,
    },
    Variables(Invalid),
    WorkerClassInUse(String),
    VersionInUse(String),
    /// The kind of a template that has to stay.
    Incompatible {
        old: String,
        new: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PatchFault {
    RepeatedName,
    InlineOrExternal,
    Template(Halt),
    SelectsNothing { kind: String },
    UnknownOperation,
    OutsideSpec,
    IntoList,
    OneValue,
    UndefinedVariable(String),
}

/// Upstream: `validatePatches` in `patch_validation.go`.
pub fn class(class: &Class) -> Result<(), Refusal> {
    for (at, patch) in class.patches.iter().enumerate() {
        let is_repeated = class.patches[..at].iter().any(|earlier| earlier.name == patch.name);
        let checked =
            if is_repeated { Err(PatchFault::RepeatedName) } else { check_patch(class, patch) };
        checked.map_err(|fault| Refusal::Patch { patch: patch.name.clone(), fault })?;
    }
    Ok(())
}

fn check_patch(class: &Class, patch: &Patch) -> Result<(), PatchFault> {
    if patch.definitions.is_empty() == patch.external.is_none() {
        return Err(PatchFault::InlineOrExternal);
    }
    check_template(patch.enabled_if())?;
    for definition in &patch.definitions {
        definition.json_patches.iter().try_for_each(|step| check_step(class, step))?;
        if !selects_all_it_names(class, &definition.selector) {
            return Err(PatchFault::SelectsNothing { kind: definition.selector.kind.clone() });
        }
    }
    Ok(())
}

fn check_template(template: Option<&Template>) -> Result<(), PatchFault> {
    template
        .and_then(Template::fault)
        .map_or(Ok(()), |halt| Err(PatchFault::Template(halt.clone())))
}

/// Upstream: `validateJSONPatches`.
fn check_step(class: &Class, step: &JsonPatch) -> Result<(), PatchFault> {
    if !["add", "replace", "remove"].contains(&step.op.as_str()) {
        return Err(PatchFault::UnknownOperation);
    }
    if !step.path.starts_with("/spec") && opaque::of(&step.path).is_none() {
        return Err(PatchFault::OutsideSpec);
    }
    if step
        .path
        .split('/')
        .filter_map(|name| name.parse::<i64>().ok())
        .any(|index| index != 0 || step.op != "add")
    {
        return Err(PatchFault::IntoList);
    }
    if step.op == "remove" {
        return Ok(());
    }
    if [step.value.is_some(), step.variable().is_some(), step.template().is_some()]
        .iter()
        .filter(|it| **it)
        .count()
        != 1
    {
        return Err(PatchFault::OneValue);
    }
    match step.variable().and_then(|path| path.split(['.', '[']).next()) {
        Some(name)
            if name != builtins::NAME && !class.variable(name).is_some_and(|it| it.is_inline()) =>
        {
            Err(PatchFault::UndefinedVariable(name.to_owned()))
        }
        _ => check_template(step.template()),
    }
}

/// Upstream: `validateSelectors`.
fn selects_all_it_names(class: &Class, selector: &Selector) -> bool {
    let (spec, resources) = (&class.resource.spec, &selector.match_resources);
    let matches = |template: &TemplateRef| matches_template(selector, template);
    let mut named = Vec::new();
    named.extend(
        resources
            .infrastructure_cluster
            .then(|| spec.infrastructure.template_ref.iter().any(matches)),
    );
    named.extend(resources.control_plane.then(|| spec.control_plane.templates().any(matches)));
    for (kind, names) in [
        (ControllerKind::Deployment, &resources.machine_deployment_class),
        (ControllerKind::Pool, &resources.machine_pool_class),
    ] {
        let classes =
            |name| spec.worker_classes(kind).iter().filter(move |it| matches_name(name, &it.class));
        named.extend(
            names.names.iter().map(|name| classes(name).flat_map(|it| it.templates()).any(matches)),
        );
    }
    !named.is_empty() && !named.contains(&false)
}

/// For an edit and for a rebase. Upstream: `ClusterClassesAreCompatible` in
/// `internal/topology/check/compatibility.go`.
pub fn succession(old: &Class, new: &Class) -> Result<(), Refusal> {
    let (old, new) = (&old.resource.spec, &new.resource.spec);
    let mut pairs = vec![
        (&old.infrastructure.template_ref, &new.infrastructure.template_ref),
        (&old.control_plane.template_ref, &new.control_plane.template_ref),
        (
            &old.control_plane.machine_infrastructure.template_ref,
            &new.control_plane.machine_infrastructure.template_ref,
        ),
    ];
    for (kind, _) in WORKERS {
        let kept = old
            .worker_classes(kind)
            .iter()
            .filter_map(|old| Some((old, new.worker_class(kind, &old.class)?)));
        pairs.extend(kept.map(|(old, new)| {
            (&old.infrastructure.template_ref, &new.infrastructure.template_ref)
        }));
    }
    let mut kinds = pairs.into_iter().filter_map(|(old, new)| {
        Some((&old.as_ref()?.reference.kind, &new.as_ref()?.reference.kind))
    });
    match kinds.find(|(old, new)| old != new) {
        Some((old, new)) => {
            Err(Refusal::Incompatible { old: old.to_string(), new: new.to_string() })
        }
        None => Ok(()),
    }
}

/// What an edit may not take from a Cluster that names the class. Its variables are not checked.
/// Upstream: `validateRemovedMachineDeploymentClassesAreNotUsed` and its neighbours in
/// `clusterclass.go`.
pub fn in_use([old, new]: [&Class; 2], cluster: &Value) -> Result<(), Refusal> {
    if let Some(removed) = lacking_worker_classes(new, cluster)
        .find(|it| !lacking_worker_classes(old, cluster).any(|own| own == *it))
    {
        return Err(Refusal::WorkerClassInUse(removed.to_owned()));
    }
    let (listed, version) =
        (&new.resource.spec.kubernetes_versions, json::text(cluster, "spec.topology.version"));
    match version.filter(|version| !listed.is_empty() && !listed.iter().any(|it| it == version)) {
        Some(version) => Err(Refusal::VersionInUse(version.to_owned())),
        None => Ok(()),
    }
}

fn lacking_worker_classes<'a>(
    class: &'a Class,
    cluster: &'a Value,
) -> impl Iterator<Item = &'a str> {
    WORKERS.into_iter().flat_map(move |(kind, entries)| {
        let used = json::items(cluster, entries).iter().filter_map(|entry| entry["class"].as_str());
        used.filter(move |name| class.resource.spec.worker_class(kind, name).is_none())
    })
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Patch { patch, fault } => {
                write!(f, "the patch {patch} is invalid, since {fault}")
            }
            Self::Variables(invalid) => invalid.fmt(f),
            Self::WorkerClassInUse(name) => {
                write!(f, "a Cluster still uses the worker class {name}")
            }
            Self::VersionInUse(version) => {
                write!(f, "a Cluster is at {version}, which kubernetesVersions lacks")
            }
            Self::Incompatible { old, new } => {
                write!(f, "a template of the kind {old} cannot give way to a {new}")
            }
        }
    }
}

impl fmt::Display for PatchFault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::RepeatedName => f.write_str("another has the same name"),
            Self::InlineOrExternal => {
                f.write_str("it needs either definitions or an external extension")
            }
            Self::Template(halt) => halt.fmt(f),
            Self::SelectsNothing { kind } => {
                write!(f, "a selector names a place where the class has no {kind} of its version")
            }
            Self::UnknownOperation => f.write_str("an op is not add, replace or remove"),
            Self::OutsideSpec => f.write_str("a path does not start with /spec"),
            Self::IntoList => {
                f.write_str("a path leads into a list, to which it can only prepend or append")
            }
            Self::OneValue => f.write_str(
                "a step needs exactly one of value, valueFrom.variable and valueFrom.template",
            ),
            Self::UndefinedVariable(name) => {
                write!(f, "the class does not define the variable {name}")
            }
        }
    }
}
