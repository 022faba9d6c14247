//! An object whose fields only its provider knows.

use std::sync::Arc;

use serde_json::Value;

use super::decode::section;
use super::meta::Meta;
use super::status::Status;
use crate::schema::references::Reference;
use crate::store::{Gap, Object};
use crate::tree::json;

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

    pub fn reference(&self) -> Reference {
        self.object.reference()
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
