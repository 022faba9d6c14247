//! Gets the texts of a revision from files, from kustomize or from Git.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::source::files::{self, InputFile, STDIN};
use crate::source::git::{self, MergeBase};
use crate::source::kustomize::{self, Kustomizations};
use crate::source::overlay;

/// The texts of one revision, with its kustomization files set apart.
pub struct RevisionTexts {
    pub texts: Vec<InputFile>,
    pub kustomizations: Kustomizations,
}

impl RevisionTexts {
    pub fn new(mut texts: Vec<InputFile>) -> Self {
        let kustomizations = kustomize::extract(&mut texts);
        Self { texts, kustomizations }
    }

    /// Reads `paths` as they are, and builds `overlays` with kustomize.
    pub fn read(paths: &[PathBuf], overlays: &[PathBuf]) -> Result<Self> {
        let mut texts = files::read_revision(paths)?;
        texts.extend(kustomize_all(overlays)?);
        Ok(Self::new(texts))
    }

    /// The merge base is checked out in a temporary folder, whose name no report should show.
    fn named_as_in_repository(mut self, base: &MergeBase) -> Self {
        for text in &mut self.texts {
            text.name = base.as_in_repository(&text.name);
        }
        let Kustomizations { unrendered, unlisted } = &mut self.kustomizations;
        for (file, _) in unrendered {
            *file = base.as_in_repository(file);
        }
        for (file, kustomization) in std::mem::take(unlisted) {
            unlisted.insert(base.as_in_repository(&file), base.as_in_repository(&kustomization));
        }
        self
    }
}

/// Runs `kubectl kustomize` on each folder.
pub fn kustomize_all(overlays: &[PathBuf]) -> Result<Vec<InputFile>> {
    let mut texts = Vec::new();
    for folder in overlays {
        texts.extend(overlay::render(folder)?);
    }
    Ok(texts)
}

/// Reads the same paths and overlays twice: at the merge base of `revision` and `HEAD`, and in the
/// work tree.
pub fn at_merge_base_and_now(
    revision: &str,
    paths: &[PathBuf],
    overlays: &[PathBuf],
) -> Result<(RevisionTexts, RevisionTexts)> {
    if paths.iter().any(|path| path == Path::new(STDIN)) {
        bail!("Git has no old version of standard input; give the old manifests to --base instead");
    }
    let base = MergeBase::check_out(revision)?;
    let (old_paths, new_paths) = old_and_new_paths(paths, &base)?;
    let (old_overlays, new_overlays) = old_and_new_paths(overlays, &base)?;
    let new = RevisionTexts::read(&new_paths, &new_overlays)?;
    match RevisionTexts::read(&old_paths, &old_overlays) {
        Ok(old) => Ok((old.named_as_in_repository(&base), new)),
        Err(error) => {
            let message = base.as_in_repository(&format!("{error:#}"));
            bail!("at the merge base with {revision}: {message}")
        }
    }
}

/// Returns what the paths lead to at the merge base, and what they lead to now. A change may add or
/// delete a path, so each has to exist on only one side.
fn old_and_new_paths(paths: &[PathBuf], base: &MergeBase) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut all_old, mut all_new) = (Vec::new(), Vec::new());
    for path in split_lists(paths) {
        let (old, new) = (existing_matches(&base.locate(&path)?)?, existing_matches(&path)?);
        let name = path.display();
        if old.is_empty() && new.is_empty() {
            bail!("cannot read {name}: it exists neither here nor at the merge base");
        }
        // Manifests that Git ignores are generated. They would all look new, and nothing would look
        // deleted.
        if old.is_empty() && git::is_ignored(&path) {
            bail!("Git ignores {name}, so no revision has it; give the old manifests to --base");
        }
        all_old.extend(old);
        all_new.extend(new);
    }
    Ok((all_old, all_new))
}

/// As with kubectl, a name that is no file may be a list of names with commas between them.
fn split_lists(paths: &[PathBuf]) -> Vec<PathBuf> {
    let mut split = Vec::new();
    for path in paths {
        match path.to_str() {
            Some(list) if !path.exists() => split.extend(list.split(',').map(PathBuf::from)),
            _ => split.push(path.clone()),
        }
    }
    split
}

/// A link that leads nowhere counts as existing, so that reading it gives an error.
fn existing_matches(pattern: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = files::expand(pattern)?;
    paths.retain(|path| path.exists() || path.is_symlink());
    Ok(paths)
}
