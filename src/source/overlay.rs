//! The manifests that `kubectl kustomize` makes of a folder.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::files::{self, InputFile};
use super::program::output_of;

/// None if the kustomization gives no object. The text is named after its file.
pub fn render(folder: &Path) -> Result<Option<InputFile>> {
    // kustomize would take anything else for the address of a repository.
    if !folder.is_dir() {
        bail!("-k takes a folder with a kustomization, and {} is no folder", folder.display());
    }
    let mut kustomize = Command::new("kubectl");
    kustomize.arg("kustomize").arg(std::path::absolute(folder)?);
    let manifests = output_of(&mut kustomize)
        .with_context(|| format!("kubectl kustomize {} failed", folder.display()))?;
    if manifests.trim().is_empty() {
        return Ok(None);
    }
    let mut names = files::KUSTOMIZATION_NAMES.iter().map(|name| folder.join(name));
    let file = names.find(|file| file.exists()).unwrap_or(folder.to_owned());
    let name = format!("{}, rendered", file.display());
    Ok(Some(InputFile { name, content: manifests.into(), is_from_folder: false }))
}
