//! What a server would store if a manifest were applied.

mod apply_error;
mod by_hand;
mod live_object;
mod merge;
mod noise;
mod ownership;
mod part;
mod recorded;
mod shape;
#[cfg(test)]
mod tests;
mod unknown_fields;

use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use super::appliers::Applier;
use super::manifest::{self, Manifest};
use super::write::{ApplyError, FieldEdit, ObjectWrite};
use crate::analysis::{Finding, Uncertainty};
use crate::class::{Class, variables};
use crate::model::GitOpsOwner;
use crate::model::managers::{self, ManagedFieldsEntry, TOPOLOGY_MANAGER};
use crate::schema::installation::Installation;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::{defaults, keys};
use crate::store::{Object, Store};
use crate::tree::diff::{self, Difference, Op};
use crate::tree::json;
use crate::tree::path::Path;
use live_object::LiveObject;
use noise::NoiseFilter;
use ownership::OwnershipRecords;
use part::applied_part;
use recorded::RecordedMerging;
use shape::MergeShape;
pub use unknown_fields::of_new_object as unknown_fields_of_new;

/// What applying a manifest to a stored object comes to.
pub struct Applied {
    pub applier: &'static Applier,
    /// The write has no fields where the manifest changes nothing.
    pub write: ObjectWrite,
    pub assumption: String,
    pub findings: Vec<Finding>,
}

/// The write for a manifest that matches no stored object.
pub fn create(store: &Store, manifest: &Manifest, installation: Installation) -> ObjectWrite {
    let mut object = manifest.value.clone();
    object["spec"] = manifest.typed_spec();
    json::take(&mut object, "metadata.generation");
    let (kind, api_version) = (&manifest.object.kind, &manifest.object.api_version);
    let (crd, recorded) = (crd_of(store, kind), RecordedMerging::default());
    MergeShape::root(kind, api_version, crd.as_ref(), &recorded).normalize(&mut object);
    defaults::fill_by(&installation.providers, kind, &mut object, None);
    if let Some(class) = Class::named_by(store, &manifest.object.namespace, &object).found() {
        variables::fill_defaults(class, &mut object);
    }
    ObjectWrite {
        file: Some(manifest.file.clone()),
        ..ObjectWrite::create(&manifest.object, object)
    }
}

fn crd_of(store: &Store, kind: &GroupKind) -> Option<Value> {
    store.get(&kinds::CRD, "", &kind.resource())?.value().ok()
}

/// Applies `manifest` to the object `live`, whose JSON is `stored`. `manager` is the field manager
/// that the user named.
pub fn update(
    store: &Store,
    manifest: &Manifest,
    live: &Arc<Object>,
    stored: Value,
    manager: Option<&str>,
    installation: Installation,
) -> Applied {
    let kind = &live.kind;
    let entries = managers::entries(live);
    let crd = crd_of(store, kind);
    let recorded = RecordedMerging::of(&entries, &manifest.object.api_version);
    let shape = MergeShape::root(kind, &manifest.object.api_version, crd.as_ref(), &recorded);
    let object = LiveObject::new(store, live, stored, manifest, shape, installation.providers);

    // The applier sends `wanted`, which is not quite what the manifest says.
    let present = applied_part(&object.converted);
    let mut wanted = applied_part(&manifest.value);
    let release = installation.serving(kind).releases.max;
    let findings = unknown_fields::prune(manifest, &object.shape, &mut wanted, &present, release);
    let mut placeholders = Vec::new();
    let mut root = Path::default();
    manifest::replace_placeholders(&mut root, &mut wanted, Some(&present), &mut placeholders);
    let records = OwnershipRecords {
        kind,
        stored: &object.stored,
        entries: &entries,
        marked_by: GitOpsOwner::of_object(live).map(|owner| owner.tool),
        api: object.manifest_api,
    };
    let ownership = records.ownership(&wanted, manager);
    add_stamps(ownership.applier, &present, &mut wanted);
    let changed_by_hand = by_hand::keep(&ownership, &present, &mut wanted);

    // The server merges that into the object. Both sides get the same defaults, so that a default
    // is no edit.
    let before = object.with_defaults();
    let after = object.after_writing(ownership.merge(&object.shape, &present, &wanted));
    let class = Class::named_by(store, &live.namespace, &after);
    let class = class.found().map(Rc::as_ref);
    let noise = NoiseFilter::new(live, &ownership, class);
    let mut fields = Vec::new();
    for difference in noise.edits(diff::diff(&applied_part(&before), &applied_part(&after))) {
        let uncertainty = object.uncertainty_of(&difference, &ownership);
        fields.push(FieldEdit { difference, uncertainty });
    }
    fields.sort_by_key(|field| field.uncertainty.is_some());
    let apply_error = apply_error::find(&ownership, &object.shape, &wanted, &fields);

    // The merge kept the live value of these fields, though the real apply may change them.
    for (path, text) in placeholders {
        if !noise.was_applied_before(&path, &text) {
            let difference = Difference::new(path, None, Some(text));
            fields.push(uncertain(difference, Uncertainty::Placeholder));
        }
    }
    for difference in changed_by_hand {
        fields.push(uncertain(difference, Uncertainty::ChangedByHand));
    }
    if ownership.own.is_none() {
        let manifest_alone = object.after_writing(wanted);
        let left_out =
            diff::diff_at(Path::dotted("spec"), after.get("spec"), manifest_alone.get("spec"));
        for difference in noise.edits(left_out) {
            fields.push(uncertain(difference, Uncertainty::OwnerUnrecorded));
        }
    }

    if fields.is_empty()
        && let Some(difference) = refused_field(apply_error.as_ref(), class, &after)
    {
        fields.push(FieldEdit::certain(difference));
    }
    let is_reverted = *kind != kinds::CLUSTER && is_reverted(&before, &entries, &fields);
    let write = ObjectWrite {
        file: Some(manifest.file.clone()),
        apply_error,
        is_reverted,
        ..ObjectWrite::update(live, before, after, fields)
    };
    Applied { applier: ownership.applier, write, assumption: ownership.assumption(), findings }
}

fn uncertain(difference: Difference, why: Uncertainty) -> FieldEdit {
    FieldEdit { difference, uncertainty: Some(why) }
}

/// The field for which the server refuses a manifest that changes nothing. Without it the write
/// would have no fields, and would pass for harmless.
fn refused_field(
    apply_error: Option<&ApplyError>,
    class: Option<&Class>,
    object: &Value,
) -> Option<Difference> {
    if let Some(ApplyError::NoValue(path)) = apply_error {
        return Some(Difference::new(path.clone(), None, Some(Value::Null)));
    }
    // An unchanged Cluster meets the webhook too, and its class may no longer take its variables.
    if let Some(class) = class
        && variables::validate(class, object).is_err()
    {
        let unchanged = Difference::new(Path::dotted("spec.topology.variables"), None, None);
        return Some(Difference { op: Op::Replace, ..unchanged });
    }
    None
}

/// Copies the labels and annotations that the applier adds at every apply. No manifest has them,
/// so they would otherwise seem to be removed.
fn add_stamps(applier: &Applier, present: &Value, wanted: &mut Value) {
    for place in ["labels", "annotations"] {
        let Some(entries) = present["metadata"][place].as_object() else { continue };
        for (key, value) in entries {
            if applier.is_stamp(key) {
                wanted["metadata"][place][key] = value.clone();
            }
        }
    }
}

/// Whether the topology controller would write one of the edited fields back.
fn is_reverted(before: &Value, entries: &[ManagedFieldsEntry], fields: &[FieldEdit]) -> bool {
    if before["metadata"]["labels"].get(keys::TOPOLOGY_OWNED).is_none() {
        return false;
    }
    let topology = entries.iter().find(|entry| entry.manager == TOPOLOGY_MANAGER);
    for field in fields {
        // Where the controller's fields are not recorded, every field counts as one of them.
        let is_owned = topology.is_none_or(|entry| entry.owns(&field.difference.path));
        if is_owned && field.uncertainty.is_none() {
            return true;
        }
    }
    false
}
