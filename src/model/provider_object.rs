//! An object whose fields only its provider knows.

use std::sync::Arc;

use serde_json::Value;

use super::decode::section;
use super::meta::Meta;
use super::status::Status;
use crate::schema::providers::{Provider, Reading};
use crate::schema::references::Reference;
use crate::store::{Gap, Object};
use crate::tree::json;

/// A template, or an object cloned from one, of any provider. Its spec and status are parsed when
/// asked for.
#[derive(Debug)]
pub struct ProviderObject {
    pub object: Arc<Object>,
    pub meta: Meta,
}

impl ProviderObject {
    pub(super) fn parse(object: &Arc<Object>) -> Result<Self, Gap> {
        let meta = section("metadata", &object.sections.metadata)
            .map_err(|fault| object.malformed(fault))?;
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

    /// What a bootstrap config or its template gives a Machine, if it is of one of the other known
    /// providers, with their defaults.
    pub fn known_config(&self) -> Option<Result<Value, Gap>> {
        let provider = Provider::of_config(&self.object.kind)?;
        Some(self.config_as_read_by(provider, Reading::Rewritten).map(|mut config| {
            (provider.facts().fill_config)(&mut config);
            config
        }))
    }

    pub fn config_as_read_by(&self, provider: Provider, reading: Reading) -> Result<Value, Gap> {
        let mut config = provider_config(provider, &self.object, reading)?;
        (provider.facts().remove_additions)(&mut config, &self.meta.annotations);
        Ok(config)
    }

    /// A provider may shape its status as it likes; one that does not fit says nothing.
    pub fn status(&self) -> Status {
        section("status", &self.object.sections.status)
            .map(|read| Status::new(read, &self.object))
            .unwrap_or_default()
    }

    pub fn cloned_from(&self) -> Option<Reference> {
        Reference::cloned_from(&self.meta.annotations)
    }
}

/// The config in a provider's control plane, bootstrap config or template.
pub(super) fn provider_config(
    provider: Provider,
    object: &Object,
    reading: Reading,
) -> Result<Value, Gap> {
    let mut whole = object.value()?;
    // A list may have given it.
    json::set(&mut whole, "apiVersion", object.api_version.as_str());
    provider.config_in(&object.kind, &whole, reading).map_err(|wrong| object.malformed(wrong))
}
