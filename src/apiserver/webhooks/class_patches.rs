//! What the ClusterClass's webhook asks of its patches. It renders none of them. Upstream:
//! `patch_validation.go` in `core/webhooks/admission`.

use std::collections::HashSet;

use crate::apiserver::refusal::{PatchFault, Refusal};
use crate::class::{
    BUILTIN_VARIABLE, Class, JsonPatch, Patch, Selector, Template, matches_name, matches_template,
};
use crate::model::{ControllerKind, TemplateRef};
use crate::tree::opaque;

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

fn validate_template(template: Option<&Template>) -> Result<(), PatchFault> {
    match template.and_then(Template::fault) {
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
fn selects_all_it_names(class: &Class, selector: &Selector) -> bool {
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
            let named = workers.filter(|worker| matches_name(pattern, &worker.class));
            places.push(named.flat_map(|worker| worker.templates()).collect());
        }
    }
    let has_match =
        |place: &Vec<&TemplateRef>| place.iter().any(|it| matches_template(selector, it));
    !places.is_empty() && places.iter().all(has_match)
}
