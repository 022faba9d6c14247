//! Turns a class's template and its patch operations into the spec that the topology controller
//! applies. Upstream: `Generate` in `desired_state.go`, and `updateDesiredState` in
//! `patches/engine.go`.

use serde_json::{Value, json};

use super::blueprint::{PartId, PatchTarget};
use super::crd_defaults;
use super::obstacle::Obstacle;
use super::patches::{self, PatchOperation};
use crate::schema::convert;
use crate::schema::defaults::add_empty_structs;
use crate::schema::kinds::{self, Api};
use crate::schema::release::Behavior;
use crate::store::Object;
use crate::tree::{budget, json};

/// These fields of a control plane come from the Cluster and the class, whatever a patch writes.
const ALWAYS_FROM_TOPOLOGY: [&str; 2] = ["version", "machineTemplate"];
/// These do so only if the Cluster sets them. Each row has the field in the control plane, and then
/// the field in the Cluster's `topology.controlPlane`.
const FROM_TOPOLOGY_IF_SET: [(&str, &str); 3] = [
    ("replicas", "replicas"),
    ("rollout.after", "rollout.after"),
    ("rolloutAfter", "rollout.after"),
];

/// The spec for a target that has no live object yet.
pub fn initial_spec(target: PatchTarget, variables: &Value) -> Result<Value, Obstacle> {
    spec(target, &template(target)?, &patches::operations(target, variables)?, None)
}

/// The class's template in the API version that the class names, since its patches are written for
/// that version.
pub fn template(target: PatchTarget) -> Result<Value, Obstacle> {
    let object = target.stored_template()?;
    let mut template = object.value().map_err(Obstacle::NotRead)?;
    json::set(&mut template, "apiVersion", object.api_version.as_str());
    convert_to(&target.template.api_version, target, &mut template)?;
    add_empty_structs(&object.kind, &mut template);
    Ok(template)
}

/// The spec of the part's copy of `template`, or of the object that is made from it. It is in the
/// API version of `live`, so that the two can be compared.
pub fn spec(
    target: PatchTarget,
    template: &Value,
    operations: &[PatchOperation],
    live: Option<&Object>,
) -> Result<Value, Obstacle> {
    let mut patched = patch(target, template, operations)?;
    json::remove_nulls(&mut patched);
    crd_defaults::fill(target, &mut patched);
    target.part.blueprint.budget.spend(budget::size(&patched))?;
    convert_to(api_version(target, live), target, &mut patched)?;
    if target.is_copied() {
        return Ok(patched["spec"].take());
    }
    let mut spec = json::take(&mut patched, "spec.template.spec").unwrap_or_else(json::object);
    if target.part.id == PartId::ControlPlane {
        remove_topology_fields(&mut spec, target.part.entry);
    }
    Ok(spec)
}

/// The API version of `live`, unless the class's template is of another provider.
pub fn api_version<'a>(target: PatchTarget<'a>, live: Option<&'a Object>) -> &'a str {
    match live {
        Some(live) if live.kind.group == target.template.reference.kind.group => &live.api_version,
        _ => &target.template.api_version,
    }
}

/// A patch can write anywhere in the template's spec, but the controller copies only some fields
/// back from the result.
fn patch(
    target: PatchTarget,
    template: &Value,
    operations: &[PatchOperation],
) -> Result<Value, Obstacle> {
    let mut patched = json!({"apiVersion": template["apiVersion"], "spec": template["spec"]});
    patches::apply(operations, &mut patched)?;

    let copied_back: &[&str] =
        if target.part.blueprint.release.has(Behavior::PatchesTemplateMetadata) {
            &["template.metadata.labels", "template.metadata.annotations", "template.spec"]
        } else {
            &["template.spec"]
        };
    let mut spec = template["spec"].clone();
    for field in copied_back {
        if let Some(value) = json::take(&mut patched["spec"], field) {
            json::set(&mut spec, field, value);
        }
    }
    patched["spec"] = spec;
    Ok(patched)
}

/// Fails for a provider's template in another version, since only the provider can convert it.
fn convert_to(
    api_version: &str,
    target: PatchTarget,
    template: &mut Value,
) -> Result<(), Obstacle> {
    let reference = &target.template.reference;
    if let Some(api) = Api::of(api_version) {
        convert::object(&reference.kind, template, api, None);
    }
    if template["apiVersion"] != api_version {
        let version = kinds::version_of(&target.template.api_version).to_owned();
        return Err(Obstacle::OtherApiVersion { template: reference.clone(), version });
    }
    Ok(())
}

fn remove_topology_fields(control_plane_spec: &mut Value, topology_entry: &Value) {
    for (field, field_in_entry) in FROM_TOPOLOGY_IF_SET {
        if json::get(topology_entry, field_in_entry).is_some() {
            json::take(control_plane_spec, field);
        }
    }
    for field in ALWAYS_FROM_TOPOLOGY {
        json::take(control_plane_spec, field);
    }
}
