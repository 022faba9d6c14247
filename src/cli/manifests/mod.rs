//! Reads the manifests of `plan -f` and `--base`.

mod namespaces;
mod repairs;
mod revision;

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::args::GlobalFlags;
use super::input::Input;
use crate::plan::Manifests;
use crate::plan::proposal::{self, flux::Matching};
use crate::schema::groups;
use crate::source::files::{self, Text};
use crate::source::kustomize;
use crate::words;
use namespaces::Namespaces;
use revision::{Revision, Role};

pub fn read(mut texts: Vec<Text>, input: &Input) -> Result<Manifests> {
    let place = files::names(&texts);
    let kustomizations = kustomize::extract(&mut texts);
    let revision = Revision::parse(&texts, kustomizations, Role::Next)?;
    let matching = Matching::for_revisions(&[&revision.objects]);
    let manifests = revision.build(matching, &Namespaces::for_input(input), None)?;
    let renders = manifests.others.iter().any(|it| proposal::renders_manifests(&it.object.kind));
    if manifests.objects.is_empty() && !renders {
        return refuse_as_empty(&place, manifests.others.len());
    }
    Ok(manifests)
}

/// The old manifests and the new. Either may have no object: the first Cluster is added, or the
/// last deleted.
pub fn read_revisions(
    base: &[PathBuf],
    next: &[PathBuf],
    flags: &GlobalFlags,
) -> Result<(Manifests, Manifests)> {
    let (mut old_texts, mut new_texts) = (files::read_revision(base)?, files::read_revision(next)?);
    let old_kustomizations = kustomize::extract(&mut old_texts);
    let new_kustomizations = kustomize::extract(&mut new_texts);
    let next = Revision::parse(&new_texts, new_kustomizations, Role::Next)?;
    let old_texts = repairs::split_broken_files(old_texts);
    let base = Revision::parse(&old_texts, old_kustomizations, Role::Base)?;

    let matching = Matching::for_revisions(&[&base.objects, &next.objects]);
    let namespaces = Namespaces::for_revisions(flags);
    let mut next = next.build(matching, &namespaces, None)?;
    let mut base = base.build(matching, &namespaces, Some(&next))?;
    if !may_concern_clusters(&base) && !may_concern_clusters(&next) {
        return refuse_as_empty("--base or -f", base.others.len() + next.others.len());
    }
    base.drop_unknown_fields(&mut next);
    Ok((base, next))
}

fn may_concern_clusters(manifests: &Manifests) -> bool {
    !manifests.objects.is_empty()
        || !manifests.unrendered.is_empty()
        || manifests.others.iter().any(|other| !groups::is_harmless(&other.object.kind))
}

fn refuse_as_empty<T>(place: &str, others: usize) -> Result<T> {
    bail!("no Cluster API objects in {place} ({} of other kinds)", words::count(others, "object"))
}
