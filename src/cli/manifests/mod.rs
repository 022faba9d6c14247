//! Reads the manifests of a plan. A revision is one whole set of manifests: the old ones of
//! `--base` or `--base-ref`, or the new ones of `-f` and `-k`.

mod namespaces;
mod repairs;
mod revision;
mod texts;

pub use texts::{RevisionTexts, kustomize_all};

use anyhow::{Error, Result, anyhow};

use super::args::{GlobalFlags, PlanArgs};
use super::read::Input;
use crate::plan::Manifests;
use crate::plan::proposal::{self, flux::Matching};
use crate::schema::{groups, providers};
use crate::source::files::{self, InputFile};
use crate::source::kustomize;
use crate::words;
use namespaces::NamespaceResolver;
use revision::{ParsedRevision, RevisionSide};

/// Parses the manifests of a plan against stored objects.
pub fn parse(mut texts: Vec<InputFile>, input: &Input) -> Result<Manifests> {
    let file_names = files::names(&texts);
    let kustomizations = kustomize::extract(&mut texts);
    let revision = ParsedRevision::parse(&texts, kustomizations, RevisionSide::New)?;
    let matching = Matching::for_revisions(&[&revision.objects]);
    let manifests = revision.build(matching, &NamespaceResolver::for_input(input), None)?;
    if manifests.objects.is_empty() && !may_generate_clusters(&manifests) {
        return Err(no_cluster_api_objects(&file_names, manifests.others.len()));
    }
    Ok(manifests)
}

/// Reads the old manifests and the new. One of them may be empty, as when the first Cluster is
/// added or the last one is deleted.
pub fn read_revisions(args: &PlanArgs, flags: &GlobalFlags) -> Result<(Manifests, Manifests)> {
    let PlanArgs { base, base_ref, filename, kustomize, .. } = args;
    let (old, new) = match base_ref {
        Some(git_revision) => texts::at_merge_base_and_now(git_revision, filename, kustomize)?,
        None => (RevisionTexts::read(base, &[])?, RevisionTexts::read(filename, kustomize)?),
    };
    let (old, new) = parse_revisions(old, new, flags)?;
    if !may_concern_clusters(&old) && !may_concern_clusters(&new) {
        let place = if base_ref.is_some() { "either revision" } else { "--base or -f" };
        return Err(no_cluster_api_objects(place, old.others.len() + new.others.len()));
    }
    Ok((old, new))
}

/// Returns the old manifests and the new.
pub fn parse_revisions(
    old: RevisionTexts,
    new: RevisionTexts,
    flags: &GlobalFlags,
) -> Result<(Manifests, Manifests)> {
    let new_revision = ParsedRevision::parse(&new.texts, new.kustomizations, RevisionSide::New)?;
    let old_texts = repairs::split_broken_files(old.texts);
    let old_revision = ParsedRevision::parse(&old_texts, old.kustomizations, RevisionSide::Old)?;

    let matching = Matching::for_revisions(&[&old_revision.objects, &new_revision.objects]);
    let namespaces = NamespaceResolver::for_revisions(flags);
    let mut new = new_revision.build(matching, &namespaces, None)?;
    let mut old = old_revision.build(matching, &namespaces, Some(&new))?;
    old.drop_unknown_fields(&mut new);
    Ok((old, new))
}

/// Whether a controller may turn one of the manifests, such as a HelmRelease, into Clusters.
fn may_generate_clusters(manifests: &Manifests) -> bool {
    manifests.others.iter().any(|other| {
        let kind = &other.object.kind;
        proposal::renders_manifests(kind) || providers::generates_clusters(kind)
    })
}

fn may_concern_clusters(manifests: &Manifests) -> bool {
    !manifests.objects.is_empty()
        || !manifests.unrendered.is_empty()
        || manifests.others.iter().any(|other| !groups::is_harmless(&other.object.kind))
}

fn no_cluster_api_objects(place: &str, other_objects: usize) -> Error {
    if other_objects == 0 {
        return anyhow!("no Cluster API objects in {place}");
    }
    let others = words::count(other_objects, "object");
    anyhow!("no Cluster API objects in {place} ({others} of other kinds)")
}
