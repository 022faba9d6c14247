//! What all objects have in common, and how one is parsed.

use std::sync::Arc;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::condition::Condition;
use super::decode::{WrongField, section, traced};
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
    /// Takes what is needed of the spec as it was written, before it is converted and typed.
    fn prepare(_kind: &GroupKind, _written: &mut Value) {}

    /// A field without which the object cannot be judged.
    fn lacks(&self, _kind: &GroupKind) -> Option<&'static str> {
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
        let mut faults = Vec::new();
        let sections = &object.sections;
        if object.kind.is_upstream() && object.api().is_none() {
            faults.push(format!("{} is neither v1beta1 nor v1beta2", object.api_version));
        }
        let meta = section("metadata", &sections.metadata).unwrap_or_else(|fault| {
            faults.push(fault);
            Meta::salvage(&sections.metadata)
        });
        let typed = |spec| {
            typed_spec(&object.kind, object.api(), spec)
                .map_err(|(at, fault)| format!("{at}: {fault}"))
        };
        let spec: S = or_note(section("spec", &sections.spec).and_then(typed), &mut faults);
        faults.extend(spec.lacks(&object.kind).map(|field| format!("it has no spec.{field}")));
        let status = or_note(
            section("status", &sections.status).map(|read| Status::new(read, object)),
            &mut faults,
        );
        let fault = faults.first().map(|fault| object.malformed(fault));
        Self { object: object.clone(), meta, spec, status, fault }
    }

    /// An object with a fault is as good as unread.
    pub(super) fn parse_sound(object: &Arc<Object>) -> Result<Self, Gap> {
        let mut resource = Self::parse(object);
        resource.fault.take().map_or(Ok(resource), Err)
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
        let own =
            Provider::of_control_plane(kind).and_then(|provider| provider.field_name(api, field));
        own.unwrap_or_else(|| convert::field_in(kind, api, field))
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
        self.status.condition(name).filter(|condition| {
            match (condition.observed_generation, self.meta.generation) {
                (Some(observed), Some(generation)) => observed == generation,
                _ => !self.is_stale(),
            }
        })
    }

    /// The condition at which a provider's controller gave up on the current spec. It has seen
    /// that spec, and has returned before it renewed its other conditions.
    pub fn refusal(&self) -> Option<&Condition> {
        if !self.is_stale() || self.object.kind.is_upstream() {
            return None;
        }
        self.status.conditions.iter().find(|condition| {
            condition.observed_generation == self.meta.generation
                && condition.is_false()
                && !condition.is_of_work()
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

fn or_note<T: Default>(result: Result<T, String>, faults: &mut Vec<String>) -> T {
    result.map_err(|fault| faults.push(fault)).unwrap_or_default()
}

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
    S::deserialize(&spec).or_else(|_| traced("spec", &spec))
}
