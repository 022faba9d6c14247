//! `--prune`: the objects that the applier of some manifests owns, and that they no longer have.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::manifests::Manifests;
use crate::apiserver::manifest;
use crate::model::{GitOpsOwner, GitOpsTool, managers};
use crate::schema::references::Reference;
use crate::schema::{keys, kinds};
use crate::store::{Object, Store};
use crate::tree::{json, opaque};
use crate::words;

const CANNOT_TELL: &str = "--prune cannot tell which objects would go";

/// With the owner that they all have.
pub fn pruned(store: &Store, manifests: &Manifests) -> Result<(GitOpsOwner, Vec<Arc<Object>>)> {
    let objects = || manifests.objects.iter().map(|manifest| &manifest.object);
    if let Some(unnamed) = objects()
        .find(|it| opaque::is_placeholder(&it.name) || opaque::is_placeholder(&it.namespace))
    {
        bail!(
            "{CANNOT_TELL}: the name of {} is encrypted or not yet expanded",
            manifest::title(unnamed)
        );
    }
    let owner = sole_owner(
        objects().map(|it| store.get(&it.kind, &it.namespace, &it.name).map_or(it, Arc::as_ref)),
    )?;
    let kept: HashSet<(&String, Reference)> =
        objects().map(|it| (&it.namespace, it.reference())).collect();
    let is_left_out = |it: &&Arc<Object>| {
        it.kind.is_plannable() && !kept.contains(&(&it.namespace, it.reference()))
    };
    let is_its_own = |it: &&Arc<Object>| {
        GitOpsOwner::of_object(it).as_ref() == Some(&owner) && !has_copied_marks(it)
    };
    let pruned = store.all().filter(is_left_out).filter(is_its_own).cloned().collect();
    Ok((owner, pruned))
}

fn sole_owner<'a>(objects: impl Iterator<Item = &'a Object>) -> Result<GitOpsOwner> {
    let mut owners: Vec<GitOpsOwner> = Vec::new();
    for owner in objects
        .filter_map(GitOpsOwner::of_object)
        .filter(|owner| owner.tool != GitOpsTool::Topology)
    {
        if !owners.contains(&owner) {
            owners.push(owner);
        }
    }
    match &owners[..] {
        [only] => Ok(only.clone()),
        [] => bail!(
            "{CANNOT_TELL}: no object of these manifests names a Flux Kustomization, a Helm release or an Argo CD \
             application. --base takes the old manifests instead"
        ),
        several => bail!(
            "{CANNOT_TELL}: these manifests belong to {}. Plan each by itself",
            words::list(several)
        ),
    }
}

/// Controllers copy labels and annotations to what they make, and an applier knows its own objects
/// by more than those.
fn has_copied_marks(object: &Object) -> bool {
    let entries = managers::entries(object);
    if !entries.is_empty() && entries.iter().all(|entry| entry.is_controllers()) {
        return true;
    }
    let metadata = object.value().map(|mut it| it["metadata"].take()).unwrap_or_default();
    let is_cloned = metadata["annotations"].get(keys::CLONED_FROM_NAME).is_some();
    let mut owners = json::items(&metadata, "ownerReferences")
        .iter()
        .filter(|owner| owner["controller"] == true);
    let is_made_by_group = owners.any(|owner| {
        [kinds::MACHINE, kinds::MACHINE_SET].contains(&object.kind)
            || owner["kind"] == *kinds::MACHINE.kind
    });
    is_cloned || is_made_by_group
}
