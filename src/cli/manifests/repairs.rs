//! Saves what can be compared of a base that has faults, so that the change which repairs them can
//! be planned.

use std::sync::Arc;

use serde_json::Value;

use crate::apiserver::{Manifest, manifest};
use crate::schema::kinds::{self, GroupKind};
use crate::source::documents;
use crate::source::files::Text;
use crate::store::Object;
use crate::tree::path::Finder;
use crate::tree::yaml::strict;

/// Each costs a check of the whole manifest.
const MOST_WRONG_FIELDS: usize = 32;

/// Makes a text of each document of a file that does not parse, so that only the broken one is
/// lost. Such a document counts its lines from its own start.
pub fn split_broken_files(texts: Vec<Text>) -> Vec<Text> {
    if documents::parse(&texts).is_ok() {
        return texts;
    }
    let mut parts = Vec::new();
    for text in texts {
        if documents::parse(std::slice::from_ref(&text)).is_ok() {
            parts.push(text);
            continue;
        }
        for document in strict::documents(&String::from_utf8_lossy(&text.content)) {
            // A part may hold no object, as a file of a folder may.
            let content = document.to_owned().into();
            parts.push(Text { name: text.name.clone(), content, is_from_folder: true });
        }
    }
    parts
}

/// The object with the kind and the API group that were meant. None if it has no name either.
pub fn with_kind(json: &[u8], meant: &GroupKind) -> Option<Arc<Object>> {
    let mut value: Value = serde_json::from_slice(json).ok()?;
    let version = kinds::version_of(value["apiVersion"].as_str()?);
    value["apiVersion"] = format!("{}/{version}", meant.group).into();
    value["kind"] = meant.kind.as_ref().into();
    Object::parse(value.to_string().into(), None).ok().map(Arc::new)
}

/// Gives each wrong field the value that it has in the repaired manifest, or drops it.
pub fn with_valid_fields(
    mut object: Object,
    file: &str,
    repaired: Option<&Manifest>,
) -> Option<Manifest> {
    for _ in 0..MOST_WRONG_FIELDS {
        let wrong = match Manifest::new(object.clone(), file) {
            Ok(manifest) => return Some(manifest),
            Err((path, _)) => path,
        };
        let mut value = object.value().ok()?;
        match repaired.and_then(|manifest| Finder::new(&manifest.value).find(&wrong)) {
            Some(right) => *manifest::field_mut(&mut value, &wrong.0)? = right.clone(),
            None => drop(manifest::take_field(&mut value, &wrong)?),
        }
        object = object.with(&value);
    }
    None
}
