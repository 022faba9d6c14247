//! A runtime extension, as its ExtensionConfig registers it.

use crate::schema::kinds;
use crate::store::{Object, Store};
use crate::tree::json;

pub struct Extension {
    pub name: String,
    pub hooks: Vec<String>,
    /// The namespace and name of its Service, unless it is reached by a URL.
    pub service: Option<(String, String)>,
}

impl Extension {
    pub(super) fn all(store: &Store) -> impl Iterator<Item = Self> {
        store.of_kind(&kinds::EXTENSION_CONFIG).filter_map(|object| Self::parse(object))
    }

    fn parse(object: &Object) -> Option<Self> {
        let config = object.value().ok()?;
        let mut extension = Self { name: object.name.clone(), hooks: Vec::new(), service: None };
        for handler in json::items(&config, "status.handlers") {
            if let Some(hook) = json::text(handler, "requestHook.hook") {
                extension.hooks.push(hook.to_owned());
            }
        }
        if let Some(namespace) = json::text(&config, "spec.clientConfig.service.namespace")
            && let Some(name) = json::text(&config, "spec.clientConfig.service.name")
        {
            extension.service = Some((namespace.to_owned(), name.to_owned()));
        }
        Some(extension)
    }
}
