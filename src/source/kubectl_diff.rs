//! The two folders that `kubectl diff` gives to the program in `KUBECTL_EXTERNAL_DIFF`.
//!
//! Upstream: `pkg/cmd/diff/diff.go` in kubectl.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use super::files::{self, InputFile};
use super::values;
use crate::schema::keys;
use crate::tree::json;
use crate::tree::yaml::AliasBudget;

/// What the server adds to an object. The rest is a manifest with every default stated.
const SERVER_FIELDS: [&str; 6] = [
    "status",
    "metadata.creationTimestamp",
    "metadata.generation",
    "metadata.managedFields",
    "metadata.resourceVersion",
    "metadata.uid",
];

/// Whether these are the folders of the objects as they are, and as they would be.
pub fn are_diff_folders(live: &Path, merged: &Path) -> bool {
    let is_named = |folder: &Path, start: &str| {
        folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start))
    };
    is_named(live, "LIVE-") && is_named(merged, "MERGED-") && live.is_dir() && merged.is_dir()
}

/// The objects of one folder, as manifests that are all called `name`: kubectl deletes its files
/// afterwards. Each has a file without an extension, which is empty if the object does not exist.
pub fn read(folder: &Path, name: &str) -> Result<Vec<InputFile>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))? {
        paths.push(entry?.path());
    }
    paths.sort();
    let (mut texts, mut budget) = (Vec::new(), AliasBudget::default());
    for path in paths {
        let cannot_read = || format!("cannot read {}", path.display());
        let content = files::read_text(&path).with_context(cannot_read)?;
        for object in values::parse(&content.into(), &mut budget).with_context(cannot_read)? {
            let manifest = as_manifest(serde_json::from_slice(&object.json)?);
            let content = manifest.to_string().into();
            texts.push(InputFile { name: name.to_owned(), content, is_from_folder: false });
        }
    }
    Ok(texts)
}

fn as_manifest(mut object: Value) -> Value {
    for field in SERVER_FIELDS {
        json::take(&mut object, field);
    }
    // It keeps its old value in a dry run, and holds a Secret's data unmasked.
    if let Some(Value::Object(annotations)) = json::get_mut(&mut object, "metadata.annotations") {
        annotations.remove(keys::LAST_APPLIED);
        if annotations.is_empty() {
            json::take(&mut object, "metadata.annotations");
        }
    }
    object
}
