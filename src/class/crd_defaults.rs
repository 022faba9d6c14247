//! Fills a provider's template with the defaults of its CRD, where that CRD was read.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use super::blueprint::PatchTarget;
use super::parse_cache::ParseCache;
use crate::schema::{kinds, openapi};
use crate::store::{Gap, Object};
use crate::tree::json;

pub fn fill(target: PatchTarget, template: &mut Value) {
    let (blueprint, kind) = (target.part.blueprint, &target.template.reference.kind);
    // The defaults of the kubeadm kinds are built in, and are filled in where specs are compared.
    if kind.is_kubeadm() {
        return;
    }
    let Some(crd) = blueprint.store.get(&kinds::CRD, "", &kind.resource()) else { return };
    let Some(schema) = spec_schema(crd, kinds::version_of(&target.template.api_version)) else {
        return;
    };
    // An overdrawn budget can be ignored here, since whatever is rendered next fails on it.
    openapi::fill_defaults(&schema, &mut template["spec"], &blueprint.budget).ok();
}

type SchemasByVersion = HashMap<String, Rc<Value>>;

/// The schema of `spec` in one version of a CRD.
fn spec_schema(crd: &Arc<Object>, version: &str) -> Option<Rc<Value>> {
    thread_local!(static CACHE: RefCell<ParseCache<SchemasByVersion>> = RefCell::default());
    let schemas = CACHE.with_borrow_mut(|cache| cache.get_or_parse(crd, parse_schemas)).ok()?;
    schemas.get(version).cloned()
}

fn parse_schemas(crd: &Arc<Object>) -> Result<SchemasByVersion, Gap> {
    let mut schemas = HashMap::new();
    for version in json::items_mut(&mut crd.value()?, "spec.versions") {
        let schema = json::take(version, "schema.openAPIV3Schema.properties.spec");
        if let (Some(name), Some(schema)) = (version["name"].as_str(), schema) {
            schemas.insert(name.to_owned(), Rc::new(schema));
        }
    }
    Ok(schemas)
}
