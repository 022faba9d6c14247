//! What the ClusterClass's webhook asks of its patches. It renders none of them. Upstream:
//! `patch_validation.go` in `core/webhooks/admission`.

use std::collections::HashSet;

use serde_json::Value;

use crate::apiserver::refusal::{PatchFault, Refusal};
use crate::apiserver::write::{ObjectWrite, WriteOperation};
use crate::class::{
    BUILTIN_VARIABLE, Class, GoTemplate, JsonPatch, Patch, PatchSelector, matches_template,
    matches_worker_class,
};
use crate::model::{ControllerKind, TemplateRef};
use crate::schema::kinds;
use crate::schema::release::{Behavior, Release};
use crate::tree::{json, opaque};

/// Upstream: `validatePatches`.
pub fn validate(class: &Class) -> Result<(), Refusal> {
    let mut names = HashSet::new();
    for patch in &class.patches {
        let invalid = |fault| Refusal::InvalidPatch { patch: patch.name.clone(), fault };
        if !names.insert(&patch.name) {
            return Err(invalid(PatchFault::RepeatedName));
        }
        validate_patch(class, patch).map_err(invalid)?;
    }
    Ok(())
}

/// What the CRD refuses. Upstream: the `MaxLength` markers in `clusterclass_types.go`.
pub fn validate_lengths(write: &ObjectWrite, release: Release) -> Result<(), Refusal> {
    if write.object.kind != kinds::CLUSTER_CLASS || !release.has(Behavior::LimitsTemplateLength) {
        return Ok(());
    }
    // A server lets a value that is too long stay while its list is not edited.
    let patches = json::items(&write.after, "spec.patches");
    if write.operation != WriteOperation::Create
        && patches == json::items(&write.before, "spec.patches")
    {
        return Ok(());
    }
    for patch in patches {
        validate_length(patch, patch, "enabledIf", 256)?;
        for definition in json::items(patch, "definitions") {
            for step in json::items(definition, "jsonPatches") {
                validate_length(patch, step, "valueFrom.template", 10_240)?;
            }
        }
    }
    Ok(())
}

fn validate_length(
    patch: &Value,
    holder: &Value,
    field: &'static str,
    most: usize,
) -> Result<(), Refusal> {
    let text = json::text(holder, field).unwrap_or_default();
    if text.chars().count() <= most || opaque::of(text).is_some() {
        return Ok(());
    }
    let patch = json::text(patch, "name").unwrap_or_default().to_owned();
    Err(Refusal::InvalidPatch { patch, fault: PatchFault::TooLong { field, most } })
}

/// Upstream: `validatePatchDefinitions`.
fn validate_patch(class: &Class, patch: &Patch) -> Result<(), PatchFault> {
    if patch.definitions.is_empty() == patch.external.is_none() {
        return Err(PatchFault::InlineOrExternal);
    }
    validate_template(patch.enabled_if())?;
    for definition in &patch.definitions {
        for step in &definition.json_patches {
            validate_path(step)?;
            validate_value(class, step)?;
        }
        if !selects_all_it_names(class, &definition.selector) {
            return Err(PatchFault::SelectsNothing { kind: definition.selector.kind.clone() });
        }
    }
    Ok(())
}

fn validate_template(template: Option<&GoTemplate>) -> Result<(), PatchFault> {
    match template.and_then(GoTemplate::parse_error) {
        Some(fault) => Err(PatchFault::Template(fault.clone())),
        None => Ok(()),
    }
}

/// Upstream: `validateJSONPatches` and `validateIndexAccess`.
fn validate_path(step: &JsonPatch) -> Result<(), PatchFault> {
    if !["add", "replace", "remove"].contains(&step.op.as_str()) {
        return Err(PatchFault::UnknownOperation);
    }
    if !step.path.starts_with("/spec") && opaque::of(&step.path).is_none() {
        return Err(PatchFault::OutsideSpec);
    }
    for name in step.path.split('/') {
        if let Ok(index) = name.parse::<i64>()
            && (index != 0 || step.op != "add")
        {
            return Err(PatchFault::IntoList);
        }
    }
    Ok(())
}

/// Upstream: `validateJSONPatchValues`.
fn validate_value(class: &Class, step: &JsonPatch) -> Result<(), PatchFault> {
    if step.op == "remove" {
        return Ok(());
    }
    match (&step.value, step.variable(), step.template()) {
        (Some(_), None, None) => Ok(()),
        (None, None, Some(template)) => validate_template(Some(template)),
        (None, Some(path), None) => {
            let name = path.split(['.', '[']).next().unwrap_or(path);
            let is_defined = class.variable(name).is_some_and(|variable| variable.is_inline());
            if is_defined || name == BUILTIN_VARIABLE {
                return Ok(());
            }
            Err(PatchFault::UndefinedVariable(name.to_owned()))
        }
        _ => Err(PatchFault::OneValue),
    }
}

/// Whether the selector names a place, and finds its kind of template in each place that it names.
/// Upstream: `validateSelectors`.
fn selects_all_it_names(class: &Class, selector: &PatchSelector) -> bool {
    let (spec, resources) = (&class.resource.spec, &selector.match_resources);
    let mut places: Vec<Vec<&TemplateRef>> = Vec::new();
    if resources.infrastructure_cluster {
        places.push(spec.infrastructure.template_ref.iter().collect());
    }
    if resources.control_plane {
        places.push(spec.control_plane.templates().collect());
    }
    for (kind, patterns) in [
        (ControllerKind::Deployment, &resources.machine_deployment_class.names),
        (ControllerKind::Pool, &resources.machine_pool_class.names),
    ] {
        for pattern in patterns {
            let workers = spec.worker_classes(kind).iter();
            let named = workers.filter(|worker| matches_worker_class(pattern, &worker.class));
            places.push(named.flat_map(|worker| worker.templates()).collect());
        }
    }
    let has_match = |place: &Vec<&TemplateRef>| {
        place.iter().any(|template| matches_template(selector, template))
    };
    !places.is_empty() && places.iter().all(has_match)
}
