//! What a webhook is shown.

use serde_json::Value;

use crate::apiserver::write::{Operation, Write};
use crate::schema::convert;
use crate::schema::kinds::GroupKind;
use crate::schema::release::Release;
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
    pub fn new(write: &'a Write, release: Release) -> Self {
        let kind = &write.object.kind;
        let converted = |object: &Value| {
            let mut object = object.clone();
            convert::object(kind, &mut object, release.api(), None);
            object
        };
        let old = (write.operation == Operation::Update).then(|| converted(&write.before));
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

    pub fn is_annotated(&self, key: &str) -> bool {
        self.new["metadata"]["annotations"].get(key).is_some()
    }
}

/// Whether the server gets this very text: it is neither masked, encrypted nor yet to be expanded.
pub fn is_known(text: &str) -> bool {
    opaque::of(text).is_none() && !opaque::is_placeholder(text)
}
