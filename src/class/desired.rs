//! From a class's template and its operations to the spec that the controller applies. Upstream:
//! `Generate` in `desired_state.go`, and `updateDesiredState` in `patches/engine.go`.

use serde_json::Value;

use super::blueprint::{Part, Target};
use super::defaults::{self, Extras};
use super::obstacle::Obstacle;
use super::patches::{self, Operation};
use super::schema;
use crate::model::managers::{self, TOPOLOGY_MANAGER};
use crate::schema::defaults::add_empty_structs;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::release::{Behavior, Release, Releases};
use crate::schema::{convert, kubeadm, openapi};
use crate::store::Object;
use crate::tree::path::Path;
use crate::tree::{budget, json, opaque};

/// Fields of a control plane that come from the Cluster and the class, and not from a patch.
const NOT_FROM_TEMPLATE: [&str; 2] = ["version", "machineTemplate"];
/// Those that do so if the Cluster sets them, each with its name there.
const UNLESS_SET: [(&str, &str); 3] = [
    ("replicas", "replicas"),
    ("rollout.after", "rollout.after"),
    ("rolloutAfter", "rollout.after"),
];

/// The spec that a part gets which has none yet.
pub fn render(target: Target, variables: &Value) -> Result<Value, Obstacle> {
    spec(target, &template(target)?, &patches::operations(target, variables)?, None)
}

/// The class's template, in the API version that the class names, and so that its patches are
/// written for.
pub fn template(target: Target) -> Result<Value, Obstacle> {
    let (object, wanted) = (target.stored()?, &target.template.api_version);
    let mut template = object.value().map_err(Obstacle::Unseen)?;
    json::set(&mut template, "apiVersion", object.api_version.as_str());
    if !in_version(&object.kind, &mut template, wanted) {
        return Err(other_version(target));
    }
    add_empty_structs(&object.kind, &mut template);
    Ok(template)
}

fn other_version(target: Target) -> Obstacle {
    let version = kinds::version_of(&target.template.api_version).to_owned();
    Obstacle::OtherVersion { template: target.template.reference.clone(), version }
}

/// Whether the object is in that version now. Only the provider can convert its own kinds.
fn in_version(kind: &GroupKind, object: &mut Value, api_version: &str) -> bool {
    Api::of(api_version).into_iter().for_each(|api| convert::object(kind, object, api, None));
    object["apiVersion"] == api_version
}

/// The spec of the part's copy of `template`, or of the object that is made from it, in the API
/// version of `live`.
pub fn spec(
    target: Target,
    template: &Value,
    operations: &[Operation],
    live: Option<&Object>,
) -> Result<Value, Obstacle> {
    let (blueprint, kind) = (target.holder.blueprint, &target.template.reference.kind);
    let api_version = live
        .filter(|live| live.kind.group == kind.group)
        .map_or(&target.template.api_version, |it| &it.api_version);
    let mut patched =
        serde_json::json!({"apiVersion": template["apiVersion"], "spec": template["spec"]});
    patches::apply(operations, &mut patched)?;

    // Only some of what a patch can reach is copied back.
    let mut spec = template["spec"].clone();
    let keeps_metadata = blueprint.release.has(Behavior::PatchesTemplateMetadata);
    let metadata = ["template.metadata.labels", "template.metadata.annotations"]
        .into_iter()
        .filter(|_| keeps_metadata);
    for field in metadata.chain(["template.spec"]) {
        json::take(&mut patched["spec"], field)
            .into_iter()
            .for_each(|value| json::set(&mut spec, field, value));
    }
    patched["spec"] = spec;
    json::remove_nulls(&mut patched);
    fill_crd_defaults(target, &mut patched);
    blueprint.budget.spend(budget::size(&patched))?;
    if !in_version(kind, &mut patched, api_version) {
        return Err(other_version(target));
    }
    if target.is_copied() {
        return Ok(patched["spec"].take());
    }
    let mut spec = json::take(&mut patched, "spec.template.spec").unwrap_or_else(json::object);
    if target.holder.part == Part::ControlPlane {
        let set = UNLESS_SET
            .iter()
            .filter(|(_, in_entry)| json::get(target.holder.entry, in_entry).is_some());
        set.map(|(field, _)| *field)
            .chain(NOT_FROM_TEMPLATE)
            .for_each(|field| drop(json::take(&mut spec, field)));
    }
    Ok(spec)
}

/// Does nothing where the CRD was not read.
pub fn fill_crd_defaults(target: Target, template: &mut Value) {
    let kind = &target.template.reference.kind;
    let crd = target
        .holder
        .blueprint
        .store
        .get(&kinds::CRD, "", &kind.resource())
        .filter(|_| !kind.is_kubeadm());
    if let Some(schema) =
        crd.and_then(|crd| schema::of_crd(crd, kinds::version_of(&target.template.api_version)))
    {
        // Whatever is rendered next finds the budget overdrawn.
        let budget = &target.holder.blueprint.budget;
        openapi::fill_defaults(&schema, &mut template["spec"], budget).ok();
    }
}

/// A part's live copy of a template, or its live control plane.
pub struct Live<'a> {
    pub object: &'a Object,
    pub spec: Value,
    release: Release,
}

impl<'a> Live<'a> {
    pub fn of(object: &'a Object, running: Release) -> Self {
        let api = object.api().unwrap_or_default();
        let release = if running.api() == api { running } else { Releases::storing(api).max };
        Self {
            object,
            spec: serde_json::from_slice(&object.sections.spec).unwrap_or_default(),
            release,
        }
    }

    /// Fails unless the object is what the server makes of `rendered`.
    pub fn prove(&self, rendered: &Value) -> Result<(), Obstacle> {
        let (mut rendered, mut live) = (self.comparable(rendered)?, self.comparable(&self.spec)?);
        let mismatch = match self.object.kind.kubeadm_config_at() {
            // Every default of a kubeadm config is known, and no other field of a control plane is
            // rendered as it is.
            Some(place) => {
                let [rendered, live] = [&mut rendered, &mut live]
                    .map(|spec| json::take(spec, place).unwrap_or_default());
                defaults::first_mismatch(
                    &mut Path::dotted(&format!("spec.{place}")),
                    &rendered,
                    &live,
                    Extras::None,
                )
            }
            None => {
                let entries = if self.object.kind.is_template() {
                    managers::entries(self.object)
                } else {
                    Vec::new()
                };
                let own = entries.iter().find(|entry| entry.manager == TOPOLOGY_MANAGER);
                let extras =
                    own.map_or(Extras::Any, |entry| Extras::Unowned(&entry.fields).below("spec"));
                defaults::first_mismatch(&mut Path::dotted("spec"), &rendered, &live, extras)
            }
        };
        mismatch.map_or(Ok(()), |path| {
            Err(Obstacle::NotReproduced { kind: self.object.kind.kind.to_string(), path })
        })
    }

    /// A spec of this kind, spelt so that two are equal where the server's dry run finds no
    /// difference. Upstream: `dryRunSSAPatch` in `structuredmerge/dryrun.go`.
    pub fn comparable(&self, spec: &Value) -> Result<Value, Obstacle> {
        let (kind, mut spec) = (&self.object.kind, spec.clone());
        if let Some(place) = kind.kubeadm_config_at() {
            let written = json::take(&mut spec, place).unwrap_or_else(json::object);
            let mut config =
                kubeadm::canonical(&written, self.release).map_err(|wrong| match opaque::is_in(
                    &written,
                ) {
                    true => Obstacle::OpaqueField(wrong.path),
                    false => {
                        Obstacle::Refused { kind: kind.kind.to_string(), why: wrong.to_string() }
                    }
                })?;
            kubeadm::fill_defaults(&mut config, self.release.api());
            json::set(&mut spec, place, config);
        }
        if let Some(metadata) = json::get_mut(&mut spec, "template.metadata") {
            json::remove_fields(metadata, &|_, value| *value == json::object());
            if json::is_zero(metadata) {
                json::take(&mut spec, "template.metadata");
            }
        }
        Ok(spec)
    }
}
