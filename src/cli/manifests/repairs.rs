//! Repairs old manifests that have faults, as far as they can be compared. Otherwise the change
//! that fixes those faults could not be planned.

use std::sync::Arc;

use serde_json::Value;

use crate::apiserver::{Manifest, manifest};
use crate::schema::kinds::{self, GroupKind};
use crate::source::documents;
use crate::source::files::InputFile;
use crate::store::Object;
use crate::tree::path::Finder;
use crate::tree::yaml::strict;

/// Each wrong field costs another check of the whole manifest.
const MAX_WRONG_FIELDS: usize = 32;

/// Splits each file that does not parse into its YAML documents, so that only the broken document
/// is lost. The line numbers in such a document count from its own start.
pub fn split_broken_files(texts: Vec<InputFile>) -> Vec<InputFile> {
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
            // A document may hold no object, which is allowed only for a file from a folder.
            let content = document.to_owned().into();
            parts.push(InputFile { name: text.name.clone(), content, is_from_folder: true });
        }
    }
    parts
}

/// Gives an object the kind and the API group that were meant. Returns None if the object has no
/// name either.
pub fn with_kind(json: &[u8], meant: &GroupKind) -> Option<Arc<Object>> {
    let mut value: Value = serde_json::from_slice(json).ok()?;
    let version = kinds::version_of(value["apiVersion"].as_str()?);
    value["apiVersion"] = format!("{}/{version}", meant.group).into();
    value["kind"] = meant.kind.as_ref().into();
    Object::parse(value.to_string().into(), None).ok().map(Arc::new)
}

/// Gives each wrong field the value that it has in the new manifest, or else drops the field.
pub fn with_valid_fields(
    mut object: Object,
    file: &str,
    new_manifest: Option<&Manifest>,
) -> Option<Manifest> {
    for _ in 0..MAX_WRONG_FIELDS {
        let wrong = match Manifest::new(object.clone(), file) {
            Ok(manifest) => return Some(manifest),
            Err((path, _)) => path,
        };
        let mut value = object.value().ok()?;
        if let Some(new_manifest) = new_manifest
            && let Some(right) = Finder::new(&new_manifest.value).find(&wrong)
        {
            *manifest::field_mut(&mut value, &wrong.0)? = right.clone();
        } else {
            manifest::take_field(&mut value, &wrong)?;
        }
        object = object.with(&value);
    }
    None
}
