//! What all objects have in common, and how one is parsed.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::status::{Condition, Status};
use super::{ClusterSpec, GroupSpec, HealthCheckSpec, MachineSpec};
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::references::Reference;
use crate::schema::selector::Labels;
use crate::schema::{convert, keys};
use crate::store::{Gap, Object};
use crate::tree::json;
use crate::tree::path::{Path, Step};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    #[serde(deserialize_with = "json::null_is_default")]
    pub labels: Labels,
    #[serde(deserialize_with = "json::null_is_default")]
    pub annotations: Labels,
    #[serde(deserialize_with = "json::null_is_default")]
    owner_references: Vec<OwnerReference>,
    #[serde(rename = "creationTimestamp")]
    pub created: Option<Timestamp>,
    #[serde(rename = "deletionTimestamp")]
    pub deleted: Option<Timestamp>,
    pub generation: Option<i64>,
}

#[derive(Debug, Deserialize)]
struct OwnerReference {
    #[serde(flatten)]
    owner: Reference,
    controller: Option<bool>,
}

impl Meta {
    /// The fields that can be read, so that a malformed object still finds its group.
    fn salvage(metadata: &[u8]) -> Self {
        let mut fields: serde_json::Map<String, Value> = section("metadata", metadata).unwrap_or_default();
        fields.retain(|name, field| Self::deserialize(serde_json::json!({name: field})).is_ok());
        Self::deserialize(fields).unwrap_or_default()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.get(key).map(String::as_str)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }

    pub fn is_annotated(&self, key: &str) -> bool {
        self.annotations.contains_key(key)
    }

    pub fn owners(&self) -> impl Iterator<Item = &Reference> {
        self.owner_references.iter().map(|reference| &reference.owner)
    }

    pub fn owner_of_kind(&self, kind: &GroupKind) -> Option<&Reference> {
        self.owners().find(|owner| owner.kind == *kind)
    }

    pub fn controller(&self) -> Option<&Reference> {
        self.owner_references.iter().find(|reference| reference.controller == Some(true)).map(|found| &found.owner)
    }

    pub fn has_pending_hook(&self, hook: &str) -> bool {
        self.annotation(keys::PENDING_HOOKS).is_some_and(|hooks| hooks.split(',').any(|name| name.trim() == hook))
    }
}

/// The typed `spec` of a kind, in its v1beta2 layout.
pub trait Spec: DeserializeOwned + Default {
    /// Takes what is needed of the spec as it was written, before it is converted and typed.
    fn prepare(_kind: &GroupKind, _written: &mut Value) {}

    /// A field without which the object cannot be judged.
    fn lacks(&self, _kind: &GroupKind) -> Option<&'static str> {
        None
    }
}

/// An object of a kind that rules read. Parts that could not be parsed are empty, and `fault` says why.
#[derive(Debug)]
pub struct Resource<S> {
    pub object: Arc<Object>,
    pub meta: Meta,
    pub spec: S,
    pub status: Status,
    pub fault: Option<Gap>,
}

impl<S: Spec> Resource<S> {
    pub(super) fn parse(object: &Arc<Object>) -> Self {
        let mut faults = Vec::new();
        let sections = &object.sections;
        if object.kind.is_upstream() && object.api().is_none() {
            faults.push(format!("{} is neither v1beta1 nor v1beta2", object.api_version));
        }
        let meta = section("metadata", &sections.metadata).unwrap_or_else(|fault| {
            faults.push(fault);
            Meta::salvage(&sections.metadata)
        });
        let typed = |spec| typed_spec(&object.kind, object.api(), spec).map_err(|(at, fault)| format!("{at}: {fault}"));
        let spec: S = or_note(section("spec", &sections.spec).and_then(typed), &mut faults);
        faults.extend(spec.lacks(&object.kind).map(|field| format!("it has no spec.{field}")));
        let status = or_note(section("status", &sections.status).map(|read| Status::new(read, object)), &mut faults);
        let fault = faults.first().map(|fault| object.malformed(fault));
        Self { object: object.clone(), meta, spec, status, fault }
    }
}

impl<S> Resource<S> {
    pub fn name(&self) -> &str {
        &self.object.name
    }

    pub fn reference(&self) -> Reference {
        self.object.reference()
    }

    /// What this object's API version calls the dotted v1beta2 `field`.
    pub fn field_name(&self, field: &str) -> String {
        convert::field_in(&self.object.kind, self.object.api(), field)
    }

    pub fn is_annotated_as_paused(&self) -> bool {
        self.meta.is_annotated(keys::PAUSED)
    }

    pub fn is_deleting(&self) -> bool {
        self.meta.deleted.is_some()
    }

    /// Whether the status may describe an earlier spec. Other providers need not record what they observed.
    pub fn is_stale(&self) -> bool {
        match (self.meta.generation, self.status.observed_generation) {
            (Some(generation), Some(observed)) => generation != observed,
            (Some(_), None) => self.object.kind.is_upstream(),
            (None, _) => false,
        }
    }

    /// The condition, unless it was set for an earlier spec.
    pub fn fresh_condition(&self, name: &str) -> Option<&Condition> {
        self.status.condition(name).filter(|condition| match (condition.observed_generation, self.meta.generation) {
            (Some(observed), Some(generation)) => observed == generation,
            _ => !self.is_stale(),
        })
    }
}

fn or_note<T: Default>(result: Result<T, String>, faults: &mut Vec<String>) -> T {
    result.map_err(|fault| faults.push(fault)).unwrap_or_default()
}

fn section<T: DeserializeOwned + Default>(name: &str, json: &[u8]) -> Result<T, String> {
    if json.is_empty() {
        return Ok(T::default());
    }
    // Tracking the path is slow, so it is done only once there is an error to explain.
    serde_json::from_slice(json).or_else(|_| {
        let value = serde_json::from_slice(json).map_err(|error| format!("{name}: {error}"))?;
        traced(name, &value).map_err(|(path, fault)| format!("{path}: {fault}"))
    })
}

fn typed_spec<S: Spec>(kind: &GroupKind, api: Option<Api>, mut spec: Value) -> Result<S, (Path, String)> {
    if spec.is_null() {
        return Ok(S::default());
    }
    json::remove_nulls(&mut spec);
    S::prepare(kind, &mut spec);
    if kind.is_upstream() && api == Some(Api::V1beta1) {
        convert::lift(kind, &mut spec);
    }
    S::deserialize(&spec).or_else(|_| traced("spec", &spec))
}

/// Parses `value`, or says where it is wrong and what belongs there. What stands there may be secret.
fn traced<T: DeserializeOwned>(section: &str, value: &Value) -> Result<T, (Path, String)> {
    use serde_path_to_error::Segment;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let mut path = Path::dotted(section);
        for segment in error.path() {
            match segment {
                Segment::Seq { index } => path.0.push(Step::Index(*index)),
                Segment::Map { key } => path.0.push(path.entry(key)),
                Segment::Enum { .. } | Segment::Unknown => {}
            }
        }
        let message = error.inner().to_string();
        let fault = match message.rsplit_once("expected ") {
            Some((_, "u32" | "i64")) => "must be a whole number, not below 0".to_owned(),
            Some((_, wanted)) if wanted.starts_with("struct ") || wanted == "a map" => "must be an object".to_owned(),
            Some((_, "a sequence")) => "must be a list".to_owned(),
            _ if message.starts_with("failed to parse") || message.contains("datetime") => {
                "must be an RFC 3339 time".to_owned()
            }
            Some((_, wanted)) => format!("must be {wanted}"),
            None if message.starts_with("missing field") => message,
            None => "is not valid".to_owned(),
        };
        (path, fault)
    })
}

/// Checks the types of the fields that rules read in a manifest.
pub fn check_spec(kind: &GroupKind, manifest: &Value) -> Result<(), (Path, String)> {
    traced::<Meta>("metadata", &manifest["metadata"])?;
    let (api, spec) = (json::text(manifest, "apiVersion").and_then(Api::of), manifest["spec"].clone());
    match kind {
        _ if *kind == kinds::CLUSTER => typed_spec::<ClusterSpec>(kind, api, spec).map(drop),
        _ if *kind == kinds::MACHINE => typed_spec::<MachineSpec>(kind, api, spec).map(drop),
        _ if *kind == kinds::MACHINE_HEALTH_CHECK => typed_spec::<HealthCheckSpec>(kind, api, spec).map(drop),
        _ if kinds::MEMBERS.contains(kind) || kind.is_control_plane() => {
            typed_spec::<GroupSpec>(kind, api, spec).map(drop)
        }
        _ => Ok(()),
    }
}

/// A template, or an object cloned from one, of any provider. Its spec and status are parsed when asked for.
#[derive(Debug)]
pub struct ProviderObject {
    pub object: Arc<Object>,
    pub meta: Meta,
}

impl ProviderObject {
    pub(super) fn parse(object: &Arc<Object>) -> Result<Self, Gap> {
        let meta = section("metadata", &object.sections.metadata).map_err(|fault| object.malformed(fault))?;
        Ok(Self { object: object.clone(), meta })
    }

    pub fn spec(&self) -> Result<Value, Gap> {
        let spec = &self.object.sections.spec;
        if spec.is_empty() {
            return Ok(json::object());
        }
        serde_json::from_slice(spec).map_err(|error| self.object.malformed(error))
    }

    /// A provider may shape its status as it likes; one that does not fit says nothing.
    pub fn status(&self) -> Status {
        section("status", &self.object.sections.status).map(|read| Status::new(read, &self.object)).unwrap_or_default()
    }

    pub fn cloned_from(&self) -> Option<Reference> {
        Reference::cloned_from(&self.meta.annotations)
    }
}
