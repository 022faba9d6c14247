//! Reads the manifests of a plan, and those of its base.

mod namespaces;
mod origins;
mod repairs;
mod revision;

pub use origins::{RevisionTexts, kustomize_all};

use anyhow::{Result, bail};

use super::args::{GlobalFlags, PlanArgs};
use super::read::Input;
use crate::plan::Manifests;
use crate::plan::proposal::{self, flux::Matching};
use crate::schema::{groups, providers};
use crate::source::files::{self, Text};
use crate::source::kustomize;
use crate::words;
use namespaces::Namespaces;
use revision::{Revision, Role};

pub fn parse(mut texts: Vec<Text>, input: &Input) -> Result<Manifests> {
    let place = files::names(&texts);
    let kustomizations = kustomize::extract(&mut texts);
    let revision = Revision::parse(&texts, kustomizations, Role::Next)?;
    let matching = Matching::for_revisions(&[&revision.objects]);
    let manifests = revision.build(matching, &Namespaces::for_input(input), None)?;
    let mut others = manifests.others.iter().map(|other| &other.object.kind);
    let leads_to_clusters =
        others.any(|kind| proposal::renders_manifests(kind) || providers::generates_clusters(kind));
    if manifests.objects.is_empty() && !leads_to_clusters {
        return refuse_as_empty(&place, manifests.others.len());
    }
    Ok(manifests)
}

/// The old manifests and the new. Either may have no object: the first Cluster is added, or the
/// last deleted.
pub fn read_revisions(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<(Manifests, Manifests)> {
    let PlanArgs { base, base_ref, filename, kustomize, .. } = arguments;
    let (old, new) = match base_ref {
        Some(revision) => origins::at_merge_base_and_now(revision, filename, kustomize)?,
        None => (RevisionTexts::read(base, &[])?, RevisionTexts::read(filename, kustomize)?),
    };
    let (base, next) = parse_revisions(old, new, flags)?;
    if !may_concern_clusters(&base) && !may_concern_clusters(&next) {
        let place = if base_ref.is_some() { "either revision" } else { "--base or -f" };
        return refuse_as_empty(place, base.others.len() + next.others.len());
    }
    Ok((base, next))
}

pub fn parse_revisions(
    old: RevisionTexts,
    new: RevisionTexts,
    flags: &GlobalFlags,
) -> Result<(Manifests, Manifests)> {
    let next = Revision::parse(&new.texts, new.kustomizations, Role::Next)?;
    let old_texts = repairs::split_broken_files(old.texts);
    let base = Revision::parse(&old_texts, old.kustomizations, Role::Base)?;

    let matching = Matching::for_revisions(&[&base.objects, &next.objects]);
    let namespaces = Namespaces::for_revisions(flags);
    let mut next = next.build(matching, &namespaces, None)?;
    let mut base = base.build(matching, &namespaces, Some(&next))?;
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
