//! An object whose fields only its provider knows.

use std::sync::Arc;

use serde_json::Value;

use super::decode::section;
use super::meta::Meta;
use super::status::Status;
use crate::schema::providers::{ConfigReading, Provider};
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

    /// What a bootstrap config or its template gives a Machine, with its provider's defaults.
    /// Returns `None` for kubeadm and for providers whose rules are not known.
    pub fn known_config(&self) -> Option<Result<Value, Gap>> {
        let provider = Provider::of_config(&self.object.kind)?;
        let mut config = self.config_as_read_by(provider, ConfigReading::Rewritten);
        if let Ok(config) = &mut config {
            (provider.facts().fill_config)(config);
        }
        Some(config)
    }

    /// The config without what the provider's controllers add to it for each Machine.
    pub fn config_as_read_by(
        &self,
        provider: Provider,
        reading: ConfigReading,
    ) -> Result<Value, Gap> {
        let mut config = provider_config(provider, &self.object, reading)?;
        (provider.facts().remove_additions)(&mut config, &self.meta.annotations);
        Ok(config)
    }

    /// A provider may shape its status as it likes, so one that does not fit counts as empty.
    pub fn status(&self) -> Status {
        match section("status", &self.object.sections.status) {
            Ok(raw) => Status::new(raw, &self.object),
            Err(_) => Status::default(),
        }
    }

    pub fn cloned_from(&self) -> Option<Reference> {
        Reference::cloned_from(&self.meta.annotations)
    }
}

/// The config in a provider's control plane, bootstrap config or template.
pub(super) fn provider_config(
    provider: Provider,
    object: &Object,
    reading: ConfigReading,
) -> Result<Value, Gap> {
    let mut whole = object.value()?;
    // An item of a list may have no `apiVersion` of its own.
    json::set(&mut whole, "apiVersion", object.api_version.as_str());
    provider.config_in(&object.kind, &whole, reading).map_err(|wrong| object.malformed(wrong))
}
