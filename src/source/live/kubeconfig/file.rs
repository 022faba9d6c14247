//! Reads one kubeconfig file.
//!
//! kube's `Kubeconfig::read_from` takes an empty path for the file's folder, refuses the whole file
//! for one context without a cluster, and quotes credentials in its errors.

use std::path::{MAIN_SEPARATOR, Path};

use anyhow::{Result, anyhow};
use kube::config::Kubeconfig;
use serde_json::{Map, Value};

use crate::source::{files, values};
use crate::tree::yaml::AliasBudget;

pub fn read(file: &Path) -> Result<Kubeconfig> {
    let mut merged = Kubeconfig::default();
    for document in values::parse(&files::read_text(file)?.into(), &mut AliasBudget::default())? {
        let mut value = serde_json::from_slice(&document.json)?;
        fill_and_drop_blanks(&mut value);
        let config = serde_path_to_error::deserialize(value).map_err(|error| {
            anyhow!("the value at {} is not what a kubeconfig has there", error.path())
        })?;
        merged = merged.merge(config)?;
    }
    anchor_paths(&mut merged, file.parent().unwrap_or(file));
    Ok(merged)
}

/// To kubectl an empty string and an absent field are the same.
fn fill_and_drop_blanks(config: &mut Value) {
    let Some(config) = config.as_object_mut() else { return };
    drop_blanks(config);
    for (list, field) in [("clusters", "cluster"), ("users", "user"), ("contexts", "context")] {
        let entries = config.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        for entry in entries.filter_map(|entry| entry.get_mut(field)?.as_object_mut()) {
            drop_blanks(entry);
            if field == "context" {
                entry.entry("cluster").or_insert("".into());
            }
        }
    }
}

fn drop_blanks(fields: &mut Map<String, Value>) {
    fields.retain(|_, value| !value.is_null() && *value != "");
}

/// A path is relative to the file that holds it.
fn anchor_paths(config: &mut Kubeconfig, folder: &Path) {
    let anchor = |path: &mut String| *path = folder.join(&path).to_string_lossy().into_owned();
    for cluster in config.clusters.iter_mut().flat_map(|entry| &mut entry.cluster) {
        cluster.certificate_authority.iter_mut().for_each(anchor);
    }
    for user in config.auth_infos.iter_mut().flat_map(|entry| &mut entry.auth_info) {
        [&mut user.client_certificate, &mut user.client_key, &mut user.token_file]
            .into_iter()
            .flatten()
            .for_each(anchor);
        // A bare command is looked for on the PATH.
        let command = user.exec.iter_mut().flat_map(|plugin| &mut plugin.command);
        command.filter(|command| command.contains(MAIN_SEPARATOR)).for_each(anchor);
    }
}
