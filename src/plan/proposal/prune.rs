//! `--prune`: finds the stored objects that the manifests' applier owns, and that the manifests no
//! longer have.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Deserialize;

use super::manifests::Manifests;
use super::selection::Selection;
use crate::analysis::{Code, Finding, Subject};
use crate::apiserver::{Manifest, manifest};
use crate::class::Class;
use crate::model::{GitOpsOwner, GitOpsTool, managers};
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::{self, Presence, Reference};
use crate::store::{Gap, GapCause, Object, Store};
use crate::tree::{json, opaque};
use crate::words;

const CANNOT_TELL: &str = "--prune cannot tell which objects would be deleted";

pub struct Pruning {
    /// The one applier that all the manifests' objects name as their owner.
    pub owner: GitOpsOwner,
    /// The owner's stored objects that the manifests lack.
    pub objects: Vec<Arc<Object>>,
    unseen: Vec<UnseenObject>,
}

/// An object that is in use, is in no manifest and was not read. It may be pruned too.
struct UnseenObject {
    user: Arc<Object>,
    reference: Reference,
    gap: Gap,
}

impl Pruning {
    pub fn find(store: &Store, manifests: &Manifests) -> Result<Self> {
        let owner = sole_owner(store, manifests)?;
        let kept: HashSet<_> = manifests.objects.iter().map(Manifest::identity).collect();
        let mut pruning = Self { owner, objects: Vec::new(), unseen: Vec::new() };
        for object in store.all().filter(|object| object.kind.is_plannable()) {
            if !kept.contains(&(&object.namespace, object.reference())) {
                let is_owned = GitOpsOwner::of_object(object).as_ref() == Some(&pruning.owner);
                if !is_owned || is_made_by_controller(object) {
                    continue;
                }
                pruning.objects.push(object.clone());
            }
            for (namespace, reference) in objects_used_by(object) {
                if let Some(gap) = store.lookup(&namespace, &reference).gap()
                    && !kept.contains(&(&namespace, reference.clone()))
                {
                    let (user, gap) = (object.clone(), gap.clone());
                    pruning.unseen.push(UnseenObject { user, reference, gap });
                }
            }
        }
        Ok(pruning)
    }

    /// The kinds in use that nobody has asked the server for.
    pub fn unread_kinds(&self) -> BTreeSet<GroupKind> {
        let mut kinds = BTreeSet::new();
        for unseen in &self.unseen {
            if unseen.gap.cause == GapCause::NotExported {
                kinds.insert(unseen.reference.kind.clone());
            }
        }
        kinds
    }

    pub(super) fn gaps(&self, selection: &Selection) -> Vec<Finding> {
        let mut by_gap: BTreeMap<&Gap, BTreeSet<&Reference>> = BTreeMap::new();
        for unseen in &self.unseen {
            if selection.has(&unseen.user) {
                by_gap.entry(&unseen.gap).or_default().insert(&unseen.reference);
            }
        }
        let mut findings = Vec::new();
        for (gap, objects) in by_gap {
            let cause = match gap.cause {
                GapCause::NotExported => "the files of --from do not have it either".to_owned(),
                _ => gap.to_string(),
            };
            let message = format!(
                "--prune cannot tell whether {} would be deleted while in use: no manifest has \
                 it, and {cause}.",
                words::list(objects)
            );
            findings.push(Finding::new(Code::Unreadable, Subject::Fleet, message).keyed(gap));
        }
        findings
    }
}

/// The objects that `object` names and that someone has to apply, each with its namespace.
pub fn objects_used_by(object: &Object) -> Vec<(String, Reference)> {
    let mut used = Vec::new();
    for (reference, need) in object.links().references {
        if need == Presence::Expected {
            used.push(reference);
        }
    }
    if object.kind == kinds::CLUSTER_CLASS
        && let Ok(class) = Class::of(&Arc::new(object.clone()))
    {
        used.extend(class.resource.spec.templates().map(|template| template.reference.clone()));
    }
    let spec = object.spec();
    if object.kind == kinds::CLUSTER {
        // The topology controller makes the infrastructure cluster and the control plane.
        if let Some((namespace, class)) = references::class_of(&object.namespace, &spec) {
            return vec![(namespace.to_owned(), class)];
        }
        used.extend(Reference::deserialize(&spec["infrastructureRef"]));
    }
    if object.kind == kinds::MACHINE_POOL {
        used.extend(Reference::deserialize(&spec["template"]["spec"]["bootstrap"]["configRef"]));
    }
    // The core group holds Secrets, which are never requested, whatever a reference says.
    used.retain(|reference| !reference.kind.group.is_empty() && !reference.name.is_empty());
    used.into_iter().map(|reference| (object.namespace.clone(), reference)).collect()
}

fn sole_owner(store: &Store, manifests: &Manifests) -> Result<GitOpsOwner> {
    let mut owners: Vec<GitOpsOwner> = Vec::new();
    for Manifest { object, .. } in &manifests.objects {
        if opaque::is_placeholder(&object.name) || opaque::is_placeholder(&object.namespace) {
            let title = manifest::title(object);
            bail!("{CANNOT_TELL}: the name of {title} is encrypted or not yet expanded");
        }
        let stored = store.get(&object.kind, &object.namespace, &object.name);
        if let Some(owner) = GitOpsOwner::of_object(stored.map_or(object, Arc::as_ref))
            && owner.tool != GitOpsTool::Topology
            && !owners.contains(&owner)
        {
            owners.push(owner);
        }
    }
    match &owners[..] {
        [only] => Ok(only.clone()),
        [] => bail!(
            "{CANNOT_TELL}: no object of these manifests names a Flux Kustomization, a Helm \
             release or an Argo CD application. --base takes the old manifests instead"
        ),
        several => bail!(
            "{CANNOT_TELL}: these manifests belong to {}. Plan each by itself",
            words::list(several)
        ),
    }
}

/// Whether a controller made the object, and copied the applier's labels and annotations to it. An
/// applier does not prune such an object, since it tracks its own by more than those.
fn is_made_by_controller(object: &Object) -> bool {
    let entries = managers::entries(object);
    if !entries.is_empty() && entries.iter().all(|entry| entry.is_written_by_controller()) {
        return true;
    }
    let value = object.value().unwrap_or_default();
    if value["metadata"]["annotations"].get(keys::CLONED_FROM_NAME).is_some() {
        return true;
    }
    let owners = json::items(&value, "metadata.ownerReferences");
    let Some(controller) = owners.iter().find(|owner| owner["controller"] == true) else {
        return false;
    };
    [kinds::MACHINE, kinds::MACHINE_SET].contains(&object.kind)
        || controller["kind"] == *kinds::MACHINE.kind
}
