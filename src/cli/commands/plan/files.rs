//! `plan -f` and `plan -k` against stored objects: those of a server, or those of `--from`.

use std::collections::BTreeSet;

use anyhow::Result;

use super::forecast;
use crate::cli::args::{GlobalFlags, PlanArgs};
use crate::cli::manifests;
use crate::cli::read::{Input, LoadedFleet, ObjectSource};
use crate::plan::proposal::{self, Manifests, Pruning, RemovalSource};
use crate::report::Report;
use crate::schema::{convert, kinds};
use crate::source::files::{self, Folders};
use crate::source::live::{Denied, Wants};
use crate::store::Scope;
use crate::tree::opaque;

pub async fn plan(args: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    let folders = if args.recursive || args.prune { Folders::Recursive } else { Folders::TopOnly };
    let mut texts = files::read(&args.filename, folders)?;
    texts.extend(manifests::kustomize_all(&args.kustomize)?);
    let input = Input::open(flags)?;
    let mut manifests = manifests::parse(texts, &input)?;
    manifests.field_manager = args.field_manager.clone();
    if folders == Folders::TopOnly {
        manifests.subfolders_left_out = files::subfolders_left_out(&args.filename)?;
    }

    let wants = wants_for(&manifests, args);
    let (mut loaded, earlier) = if args.prune {
        let (loaded, pruning) = read_with_pruning(&manifests, &input, args, wants).await?;
        (loaded, RemovalSource::Pruned(pruning))
    } else {
        (read_stored_objects(&manifests, &input, args, &wants).await?, RemovalSource::Nothing)
    };

    // The plan covers the namespaces of the manifests, and any other that they turn out to affect.
    if is_scope_left_to_manifests(args, flags)
        && let Some(mut namespaces) = namespaces_of(&manifests, flags)
    {
        namespaces.extend(proposal::classes::namespaces_of_users(&loaded.store, &manifests));
        if let RemovalSource::Pruned(pruning) = &earlier {
            namespaces.extend(pruning.objects.iter().map(|object| object.namespace.clone()));
        }
        loaded.set_namespaces(namespaces);
    }

    let mut proposal =
        proposal::files(&loaded.fleet(), &loaded.scope, &loaded.options, &manifests, earlier);
    proposal.others = manifests.others.iter().map(|other| other.object.clone()).collect();
    forecast::report(loaded, &proposal, &manifests.objects, flags).await
}

/// Adds the kind of each manifest, and the schema of that kind, to what every plan reads.
fn wants_for(manifests: &Manifests, args: &PlanArgs) -> Wants {
    let mut wants = forecast::wants();
    for manifest in &manifests.objects {
        let object = &manifest.object;
        // A kind that cannot be converted here is read in the manifest's own API version, so that
        // the server converts it.
        let version = if convert::is_convertible(&object.kind) {
            None
        } else {
            Some(kinds::version_of(&object.api_version).to_owned())
        };
        wants.kinds.insert(object.kind.clone(), version);
        wants.schemas.insert(object.kind.clone());
        wants.manifests.push(object.clone());
        if args.prune && object.kind == kinds::CLUSTER {
            for (_, used) in proposal::objects_used_by(object) {
                wants.kinds.entry(used.kind).or_default();
            }
        }
    }
    wants
}

/// Also finds the stored objects that `--prune` would delete.
async fn read_with_pruning(
    manifests: &Manifests,
    input: &Input<'_>,
    args: &PlanArgs,
    mut wants: Wants,
) -> Result<(LoadedFleet, Pruning)> {
    let loaded = read_stored_objects(manifests, input, args, &wants).await?;
    let pruning = Pruning::find(&loaded.store, manifests)?;
    // A stored object may use a kind that no manifest mentions any more, and so was not read.
    let unread_kinds = pruning.unread_kinds();
    if unread_kinds.is_empty() || matches!(input.source, ObjectSource::Files(_)) {
        return Ok((loaded, pruning));
    }
    for kind in unread_kinds {
        wants.kinds.entry(kind).or_default();
    }
    let loaded = read_stored_objects(manifests, input, args, &wants).await?;
    let pruning = Pruning::find(&loaded.store, manifests)?;
    Ok((loaded, pruning))
}

/// Reads the namespaces of the manifests, or all namespaces if the change may affect others.
async fn read_stored_objects(
    manifests: &Manifests,
    input: &Input<'_>,
    args: &PlanArgs,
    wants: &Wants,
) -> Result<LoadedFleet> {
    let mut scope = input.scope(args.name.target());
    if input.flags.named_namespace().is_none() {
        scope.namespaces = namespaces_of(manifests, input.flags);
    }
    if scope.namespaces.is_some()
        && is_scope_left_to_manifests(args, input.flags)
        && may_affect_other_namespaces(manifests, args)
    {
        let all_namespaces = Scope { namespaces: None, ..scope.clone() };
        match LoadedFleet::read_scope(input, all_namespaces, wants).await {
            // A user who may not read all namespaces still gets a plan, which then says that the
            // ClusterClass may have other Clusters.
            Err(error) if error.is::<Denied>() && !args.prune => {}
            outcome => return outcome,
        }
    }
    LoadedFleet::read(input, args.name.target(), scope, wants).await
}

/// Whether the user has named neither a namespace nor a Cluster.
fn is_scope_left_to_manifests(args: &PlanArgs, flags: &GlobalFlags) -> bool {
    flags.named_namespace().is_none() && args.name.target().is_none()
}

/// Pruned objects, the Clusters of a ClusterClass, and the objects of a HelmRelease or an
/// Application may be in any namespace.
fn may_affect_other_namespaces(manifests: &Manifests, args: &PlanArgs) -> bool {
    args.prune
        || manifests.objects.iter().any(|manifest| manifest.object.kind == kinds::CLUSTER_CLASS)
        || manifests.others.iter().any(|other| proposal::renders_manifests(&other.object.kind))
}

/// None stands for all namespaces.
fn namespaces_of(manifests: &Manifests, flags: &GlobalFlags) -> Option<BTreeSet<String>> {
    let mut namespaces = BTreeSet::new();
    for manifest in &manifests.objects {
        if opaque::is_placeholder(&manifest.object.namespace) {
            return None;
        }
        namespaces.insert(manifest.object.namespace.clone());
    }
    if flags.wants_all_namespaces() || namespaces.is_empty() {
        return None;
    }
    Some(namespaces)
}
