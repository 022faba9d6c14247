//! What a webhook is shown.

use serde_json::Value;

use crate::apiserver::write::{ObjectWrite, WriteOperation};
use crate::schema::convert;
use crate::schema::kinds::GroupKind;
use crate::schema::release::Release;
use crate::schema::services;
use crate::tree::{json, opaque};

/// Both objects are in the API version that `release` stores. Fields are asked for by their v1beta2
/// names.
pub struct AdmissionRequest<'a> {
    pub kind: &'a GroupKind,
    /// None for an object that is made.
    pub old: Option<Value>,
    pub new: Value,
    pub release: Release,
    /// The write is the end of an upgrade in steps. No step skips a minor, and the operator chooses
    /// the patch of a version that has none.
    pub is_step_by_step: bool,
}

impl<'a> AdmissionRequest<'a> {
    /// For a creation or an update.
    pub fn new(write: &'a ObjectWrite, release: Release) -> Self {
        let kind = &write.object.kind;
        let converted = |object: &Value| {
            let mut object = object.clone();
            convert::object(kind, &mut object, release.api(), None);
            object
        };
        let old = (write.operation == WriteOperation::Update).then(|| converted(&write.before));
        Self { kind, old, new: converted(&write.after), release, is_step_by_step: false }
    }

    pub fn name_of(&self, field: &str) -> String {
        convert::field_in(self.kind, Some(self.release.api()), field)
    }

    pub fn get(&self, field: &str) -> Option<&Value> {
        json::get(&self.new, &self.name_of(field))
    }

    pub fn get_old(&self, field: &str) -> Option<&Value> {
        json::get(self.old.as_ref()?, &self.name_of(field))
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.get(field)?.as_str().filter(|text| !text.is_empty())
    }

    pub fn old_text(&self, field: &str) -> Option<&str> {
        self.get_old(field)?.as_str().filter(|text| !text.is_empty())
    }

    /// Whether the write brings a value into `field` that is none of `known`. One that is stored
    /// already was accepted, by a fork or by a later release.
    pub fn brings_unknown_value(&self, field: &str, known: &[&str]) -> bool {
        let new = self.text(field).filter(|new| opaque::of(new).is_none());
        new.is_some_and(|new| !known.contains(&new)) && new != self.old_text(field)
    }

    /// EKS Anywhere's fork has the strategy `InPlace`, and runs its own builds of Kubernetes.
    pub fn brings_unknown_strategy(&self, known: &[&str]) -> bool {
        let field = "spec.rollout.strategy.type";
        let version = self.text("spec.version").or(self.text("spec.template.spec.version"));
        let is_of_fork = self.text(field) == Some("InPlace")
            && version.is_some_and(services::has_patch_of_its_own);
        !is_of_fork && self.brings_unknown_value(field, known)
    }

    pub fn is_annotated(&self, key: &str) -> bool {
        self.new["metadata"]["annotations"].get(key).is_some()
    }
}

/// Whether the server gets this very text: it is neither masked, encrypted nor yet to be expanded.
pub fn is_known(text: &str) -> bool {
    opaque::of(text).is_none() && !opaque::is_placeholder(text)
}
