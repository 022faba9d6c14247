//! Where the texts of a revision come from: files, kustomize, or Git.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use crate::source::files::{self, STDIN, Text};
use crate::source::git::{self, MergeBase};
use crate::source::kustomize::{self, Kustomizations};
use crate::source::overlay;

/// The texts of one revision, with its kustomization files set apart.
pub struct RevisionTexts {
    pub texts: Vec<Text>,
    pub kustomizations: Kustomizations,
}

impl RevisionTexts {
    pub fn new(mut texts: Vec<Text>) -> Self {
        let kustomizations = kustomize::extract(&mut texts);
        Self { texts, kustomizations }
    }

    /// `paths` are read as they are, and `overlays` are rendered.
    pub fn read(paths: &[PathBuf], overlays: &[PathBuf]) -> Result<Self> {
        let mut texts = files::read_revision(paths)?;
        texts.extend(kustomize_all(overlays)?);
        Ok(Self::new(texts))
    }

    fn renamed(mut self, rename: impl Fn(&str) -> String) -> Self {
        let Kustomizations { unrendered, unlisted } = &mut self.kustomizations;
        for text in &mut self.texts {
            text.name = rename(&text.name);
        }
        for (file, _) in unrendered {
            *file = rename(file);
        }
        *unlisted = unlisted.iter().map(|(file, above)| (rename(file), rename(above))).collect();
        self
    }
}

pub fn kustomize_all(overlays: &[PathBuf]) -> Result<Vec<Text>> {
    let mut texts = Vec::new();
    for folder in overlays {
        texts.extend(overlay::render(folder)?);
    }
    Ok(texts)
}

/// The same paths and overlays at the merge base of `revision` and `HEAD`, and in the work tree.
pub fn at_merge_base_and_now(
    revision: &str,
    paths: &[PathBuf],
    overlays: &[PathBuf],
) -> Result<(RevisionTexts, RevisionTexts)> {
    if paths.iter().any(|path| path == Path::new(STDIN)) {
        bail!("--base-ref cannot tell what standard input was; give the old manifests to --base");
    }
    let base = MergeBase::check_out(revision)?;
    let (old_paths, new_paths) = existing(paths, &base)?;
    let (old_overlays, new_overlays) = existing(overlays, &base)?;
    let new = RevisionTexts::read(&new_paths, &new_overlays)?;
    let old = RevisionTexts::read(&old_paths, &old_overlays)
        .map_err(|error| anyhow!(base.as_in_repository(&format!("{error:#}"))))
        .with_context(|| format!("at the merge base with {revision}"))?;
    Ok((old.renamed(|name| base.as_in_repository(name)), new))
}

/// What the paths lead to at the base, and now. A change may add one or delete one.
fn existing(paths: &[PathBuf], base: &MergeBase) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut all_old, mut all_new) = (Vec::new(), Vec::new());
    for path in paths.iter().flat_map(|path| names_in(path)) {
        let (old, new) = (matches(&base.locate(&path)?)?, matches(&path)?);
        let name = path.display();
        if old.is_empty() && new.is_empty() {
            bail!("cannot read {name}: it exists neither here nor at the merge base");
        }
        // Generated manifests would all look new, and nothing would look deleted.
        if old.is_empty() && git::is_ignored(&path) {
            bail!("Git ignores {name}, so no revision has it; give the old manifests to --base");
        }
        all_old.extend(old);
        all_new.extend(new);
    }
    Ok((all_old, all_new))
}

/// As with kubectl, a name that is no file may be a list of names.
fn names_in(path: &Path) -> Vec<PathBuf> {
    match path.to_str() {
        Some(list) if !path.exists() => list.split(',').map(PathBuf::from).collect(),
        _ => vec![path.to_owned()],
    }
}

/// A link that leads nowhere is among them, so that reading it fails.
fn matches(pattern: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = files::expand(pattern)?;
    paths.retain(|path| path.exists() || path.is_symlink());
    Ok(paths)
}
