//! The schemas of the CRDs that were read.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use super::recent::Recent;
use crate::store::{Gap, Object};
use crate::tree::json;

type SchemasByVersion = HashMap<String, Rc<Value>>;

/// The schema of `spec` in one version of a CRD.
pub fn of_crd(crd: &Arc<Object>, version: &str) -> Option<Rc<Value>> {
    thread_local!(static PARSED: RefCell<Recent<SchemasByVersion>> = RefCell::default());
    let schemas = PARSED.with_borrow_mut(|recent| recent.get(crd, || parse(crd))).ok()?;
    schemas.get(version).cloned()
}

fn parse(crd: &Object) -> Result<SchemasByVersion, Gap> {
    let mut schemas = HashMap::new();
    for version in json::items_mut(&mut crd.value()?, "spec.versions") {
        let schema = json::take(version, "schema.openAPIV3Schema.properties.spec");
        if let (Some(name), Some(schema)) = (version["name"].as_str(), schema) {
            schemas.insert(name.to_owned(), Rc::new(schema));
        }
    }
    Ok(schemas)
}
