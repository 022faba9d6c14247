//! What all objects have in common, and how one is parsed.

use std::sync::Arc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::condition::Condition;
use super::decode::{WrongField, section, with_error_path};
use super::meta::Meta;
use super::status::Status;
use crate::schema::kinds::{Api, GroupKind};
use crate::schema::providers::Provider;
use crate::schema::references::Reference;
use crate::schema::{convert, keys};
use crate::store::{Gap, Object};
use crate::tree::json;

/// The typed `spec` of a kind, in its v1beta2 layout.
pub trait Spec: DeserializeOwned + Default {
    /// Adjusts the spec as the object has it, before it is converted and typed.
    fn prepare(_kind: &GroupKind, _written: &mut Value) {}

    /// Names a field that the spec lacks, and without which the object cannot be judged.
    fn missing_field(&self, _kind: &GroupKind) -> Option<&'static str> {
        None
    }
}

/// An object of a kind that rules read. Parts that could not be parsed are empty, and `fault` says
/// why.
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
        let sections = &object.sections;
        let mut faults = Vec::new();
        if object.kind.is_upstream() && object.api().is_none() {
            faults.push(format!("{} is neither v1beta1 nor v1beta2", object.api_version));
        }
        let meta = match section("metadata", &sections.metadata) {
            Ok(meta) => meta,
            Err(fault) => {
                faults.push(fault);
                Meta::salvage(&sections.metadata)
            }
        };
        let spec = match parse_spec(object) {
            Ok(spec) => spec,
            Err(fault) => {
                faults.push(fault);
                S::default()
            }
        };
        if let Some(field) = spec.missing_field(&object.kind) {
            faults.push(format!("it has no spec.{field}"));
        }
        let status = match section("status", &sections.status) {
            Ok(raw) => Status::new(raw, object),
            Err(fault) => {
                faults.push(fault);
                Status::default()
            }
        };
        let fault = faults.first().map(|fault| object.malformed(fault));
        Self { object: object.clone(), meta, spec, status, fault }
    }

    /// Parses an object that is of no use unless all of it can be read.
    pub(super) fn parse_well_formed(object: &Arc<Object>) -> Result<Self, Gap> {
        let resource = Self::parse(object);
        match resource.fault {
            Some(fault) => Err(fault),
            None => Ok(resource),
        }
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
        let (kind, api) = (&self.object.kind, self.object.api());
        if let Some(provider) = Provider::of_control_plane(kind)
            && let Some(name) = provider.field_name(api, field)
        {
            return name;
        }
        convert::field_in(kind, api, field)
    }

    pub fn is_annotated_as_paused(&self) -> bool {
        self.meta.is_annotated(keys::PAUSED)
    }

    pub fn is_deleting(&self) -> bool {
        self.meta.deleted.is_some()
    }

    /// Whether the status may describe an earlier spec. Other providers need not record what they
    /// observed.
    pub fn is_stale(&self) -> bool {
        match (self.meta.generation, self.status.observed_generation) {
            (Some(generation), Some(observed)) => generation != observed,
            (Some(_), None) => self.object.kind.is_upstream(),
            (None, _) => false,
        }
    }

    /// The condition, unless it was set for an earlier spec.
    pub fn fresh_condition(&self, name: &str) -> Option<&Condition> {
        let condition = self.status.condition(name)?;
        let is_fresh = match (condition.observed_generation, self.meta.generation) {
            (Some(observed), Some(generation)) => observed == generation,
            _ => !self.is_stale(),
        };
        if is_fresh { Some(condition) } else { None }
    }

    /// The condition with which a provider's controller rejected the current spec. The controller
    /// has seen that spec, but returned before it renewed its other conditions.
    pub fn rejecting_condition(&self) -> Option<&Condition> {
        if !self.is_stale() || self.object.kind.is_upstream() {
            return None;
        }
        self.status.conditions.iter().find(|condition| {
            condition.observed_generation == self.meta.generation
                && condition.is_false()
                && !condition.describes_activity()
                && !condition.message.is_empty()
        })
    }

    /// When the condition last turned, whatever the generation.
    pub fn changed_at(&self, name: &str) -> Option<Timestamp> {
        self.status.condition(name)?.since
    }

    pub fn true_since(&self, name: &str) -> Option<Timestamp> {
        self.fresh_condition(name).filter(|condition| condition.is_true())?.since
    }

    pub fn false_since(&self, name: &str) -> Option<Timestamp> {
        self.fresh_condition(name).filter(|condition| condition.is_false())?.since
    }
}

fn parse_spec<S: Spec>(object: &Object) -> Result<S, String> {
    let spec = section("spec", &object.sections.spec)?;
    typed_spec(&object.kind, object.api(), spec)
        .map_err(|(path, requirement)| format!("{path}: {requirement}"))
}

/// Converts a spec to the layout of v1beta2, and parses it.
pub(super) fn typed_spec<S: Spec>(
    kind: &GroupKind,
    api: Option<Api>,
    mut spec: Value,
) -> Result<S, WrongField> {
    if spec.is_null() {
        return Ok(S::default());
    }
    json::remove_nulls(&mut spec);
    S::prepare(kind, &mut spec);
    if kind.is_upstream() && api == Some(Api::V1beta1) {
        convert::lift(kind, &mut spec);
    }
    // Tracking the path is slow, so it is done only once there is an error to explain.
    S::deserialize(&spec).or_else(|_| with_error_path("spec", &spec))
}
