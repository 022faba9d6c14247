//! Reads one kubeconfig file.
//!
//! kube's `Kubeconfig::read_from` takes an empty path for the file's folder, refuses the whole file
//! for one context without a cluster, and quotes credentials in its errors.

use std::path::{MAIN_SEPARATOR, Path};

use anyhow::{Result, anyhow};
use kube::config::Kubeconfig;
use serde_json::Value;

use crate::source::{files, values};
use crate::tree::yaml::AliasBudget;

pub fn read(file: &Path) -> Result<Kubeconfig> {
    let mut merged = Kubeconfig::default();
    for document in values::parse(&files::read_text(file)?.into(), &mut AliasBudget::default())? {
        let mut value = serde_json::from_slice(&document.json)?;
        normalise("", &mut value);
        let config = serde_path_to_error::deserialize(value).map_err(|error| {
            anyhow!("the value at {} is not what a kubeconfig has there", error.path())
        })?;
        merged = merged.merge(config)?;
    }
    anchor_paths(&mut merged, file.parent().unwrap_or(file));
    Ok(merged)
}

/// The lists in a kubeconfig that hold objects. All others hold strings.
const OBJECT_LISTS: [&str; 5] = ["clusters", "users", "contexts", "env", "extensions"];
const BASE64_FIELDS: [&str; 3] =
    ["certificate-authority-data", "client-certificate-data", "client-key-data"];
/// kube demands a field of the object with this name, or of each object in this list. Go does not.
const REQUIRED_FIELDS: [(&str, &str); 7] = [
    ("clusters", "name"),
    ("users", "name"),
    ("contexts", "name"),
    ("context", "cluster"),
    ("auth-provider", "name"),
    ("extensions", "name"),
    ("extensions", "extension"),
];

/// client-go's `Load` decodes into Go structs. There a null, an empty string and an absent field
/// are the same, and line breaks in base64 are skipped.
///
/// `name` is that of the field which holds `value`, or which holds its list.
fn normalise(name: &str, value: &mut Value) {
    match value {
        // What an extension holds is a plugin's own business.
        _ if name == "extension" => {}
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null() && *field != "");
            for (field_name, field) in fields.iter_mut() {
                normalise(field_name, field);
            }
            for (owner, required) in REQUIRED_FIELDS {
                if owner == name {
                    fields.entry(required).or_insert("".into());
                }
            }
        }
        Value::Array(elements) => {
            if OBJECT_LISTS.contains(&name) {
                elements.retain(|element| !element.is_null());
            }
            for element in elements {
                normalise(name, element);
            }
        }
        Value::String(text) if BASE64_FIELDS.contains(&name) => {
            text.retain(|character| !character.is_ascii_whitespace());
        }
        Value::Null if !name.is_empty() => *value = "".into(),
        _ => {}
    }
}

/// A path is relative to the file that holds it.
fn anchor_paths(config: &mut Kubeconfig, folder: &Path) {
    for entry in &mut config.clusters {
        if let Some(cluster) = &mut entry.cluster {
            anchor(&mut cluster.certificate_authority, folder);
        }
    }
    for entry in &mut config.auth_infos {
        let Some(user) = &mut entry.auth_info else { continue };
        anchor(&mut user.client_certificate, folder);
        anchor(&mut user.client_key, folder);
        anchor(&mut user.token_file, folder);
        // A bare command is looked for on the PATH.
        if let Some(plugin) = &mut user.exec
            && plugin.command.as_ref().is_some_and(|command| command.contains(MAIN_SEPARATOR))
        {
            anchor(&mut plugin.command, folder);
        }
    }
}

fn anchor(path: &mut Option<String>, folder: &Path) {
    if let Some(path) = path {
        *path = folder.join(&path).to_string_lossy().into_owned();
    }
}
