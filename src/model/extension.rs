//! A runtime extension, as its ExtensionConfig registers it.

use serde_json::Value;

use crate::schema::kinds;
use crate::store::Store;
use crate::tree::json;

pub struct Extension {
    pub name: String,
    pub hooks: Vec<String>,
    /// The namespace and name of its Service, unless it is reached by a URL.
    pub service: Option<(String, String)>,
}

pub(super) fn all(store: &Store) -> impl Iterator<Item = Extension> {
    store.of_kind(&kinds::EXTENSION_CONFIG).filter_map(|object| {
        let config = object.value().ok()?;
        let text = |value: &Value, path| json::text(value, path).map(str::to_owned);
        let hooks = json::items(&config, "status.handlers")
            .iter()
            .filter_map(|it| text(it, "requestHook.hook"));
        let service = &config["spec"]["clientConfig"]["service"];
        let service = text(service, "namespace").zip(text(service, "name"));
        Some(Extension { name: object.name.clone(), hooks: hooks.collect(), service })
    })
}
