//! What a server would store if a manifest were applied.

mod by_hand;
mod merge;
mod noise;
mod obstacle;
mod ownership;
mod part;
mod recorded;
mod shape;
#[cfg(test)]
mod tests;
mod unknown_fields;

use std::sync::Arc;

use serde_json::Value;

use super::appliers::Applier;
use super::manifest::{self, Manifest};
use super::write::{ApplyError, FieldEdit, Write};
use crate::analysis::{Finding, Uncertainty};
use crate::class::{Class, variables};
use crate::model::GitOpsOwner;
use crate::model::managers::{self, Entry, TOPOLOGY_MANAGER};
use crate::schema::installation::{Installation, Providers};
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::secrets::Sensitivity;
use crate::schema::{convert, defaults, hidden, keys, kubeadm, roles};
use crate::store::{Object, Store};
use crate::tree::diff::{self, Difference, Op};
use crate::tree::json;
use crate::tree::path::{Finder, Path};
use ownership::{Evidence, Ownership};
use part::{applied_part, with_applied_part};
use recorded::Recorded;
use shape::Shape;
pub use unknown_fields::of_new_object as unknown_fields_of_new;

/// What applying a manifest to a stored object comes to.
pub struct Applied {
    pub applier: &'static Applier,
    /// It has no fields where the manifest changes nothing.
    pub write: Write,
    pub assumption: String,
    pub findings: Vec<Finding>,
}

/// An object on the server, as one manifest meets it.
struct Target<'a> {
    store: &'a Store,
    live: &'a Object,
    stored: &'a Value,
    /// The same in the manifest's API version, where it can be converted.
    view: Value,
    shape: Shape<'a>,
    /// Whether the two are in one API version, or can be brought into one.
    is_comparable: bool,
    providers: Providers,
}

/// For a manifest that matches no stored object.
pub fn create(store: &Store, manifest: &Manifest, installation: Installation) -> Write {
    let mut object = manifest.value.clone();
    object["spec"] = manifest.typed_spec();
    json::take(&mut object, "metadata.generation");
    let (kind, api_version) = (&manifest.object.kind, &manifest.object.api_version);
    let (crd, recorded) = (crd_of(store, kind), Recorded::default());
    Shape::root(kind, api_version, crd.as_ref(), &recorded).normalize(&mut object);
    defaults::fill_by(&installation.providers, kind, &mut object, None);
    if let Some(class) = Class::named_by(store, &manifest.object.namespace, &object).found() {
        variables::fill_defaults(class, &mut object);
    }
    Write { file: Some(manifest.file.clone()), ..Write::create(&manifest.object, object) }
}

fn crd_of(store: &Store, kind: &GroupKind) -> Option<Value> {
    store.get(&kinds::CRD, "", &kind.resource())?.value().ok()
}

pub fn update(
    store: &Store,
    manifest: &Manifest,
    live: &Arc<Object>,
    mut stored: Value,
    manager: Option<&str>,
    installation: Installation,
) -> Applied {
    let (kind, providers) = (&live.kind, installation.providers);
    let release = installation.serving(kind).releases.max;
    let api = if convert::is_convertible(kind) { manifest.object.api() } else { None };
    recover_stored_form(live, &mut stored);
    let entries = managers::entries(live);
    let crd = crd_of(store, kind);
    let field_sets = entries
        .iter()
        .filter(|it| it.api_version == manifest.object.api_version)
        .map(|it| &it.fields);
    let recorded = Recorded::of(field_sets);
    let shape = Shape::root(kind, &manifest.object.api_version, crd.as_ref(), &recorded);
    if manifest.object.api_version == live.api_version {
        shape.normalize(&mut stored);
    }
    let is_comparable = api.is_some() || manifest.object.api_version == live.api_version;
    let mut target = Target {
        store,
        live,
        stored: &stored,
        view: stored.clone(),
        shape,
        is_comparable,
        providers,
    };
    if let Some(api) = api {
        convert::object(kind, &mut target.view, api, None);
    }

    let (mut wanted, present) = (applied_part(&manifest.value), applied_part(&target.view));
    let findings = unknown_fields::prune(manifest, &target.shape, &mut wanted, &present, release);
    let mut placeholders = Vec::new();
    manifest::replace_placeholders(
        &mut Path::default(),
        &mut wanted,
        Some(&present),
        &mut placeholders,
    );

    let marked_by = GitOpsOwner::of_object(live).map(|owner| owner.tool);
    let ownership = Evidence { kind, stored: &stored, entries: &entries, marked_by, api }
        .ownership(&wanted, manager);
    add_stamps(ownership.applier, &present, &mut wanted);
    let changed_by_hand = by_hand::keep(&ownership, &present, &mut wanted);
    let after = target.stores(ownership.merge(&target.shape, &present, &wanted));
    let mut before = stored.clone();
    defaults::fill_by(&providers, kind, &mut before, Some(&stored));
    target.fill_variables(&mut before);
    let class = Class::named_by(store, &live.namespace, &after);

    let own = Vec::from_iter(ownership.own.iter().flatten().map(Finder::new));
    let is_edit = |it: &Difference| {
        if class.found().is_some() && it.path.has_field("variables") {
            return it.op != Op::Reorder || it.path.has_field("value");
        }
        !noise::is_respelling(it, kind, live.api())
            && !noise::is_defaulted_again(it, kind, &ownership, &own)
    };
    let differences =
        diff::diff(&applied_part(&before), &applied_part(&after)).into_iter().filter(is_edit);
    let mut fields: Vec<FieldEdit> =
        differences.map(|it| target.field_edit(it, &ownership)).collect();
    fields.sort_by_key(|field| field.uncertainty.is_some());
    let obstacle = obstacle::find(&ownership, &target.shape, &wanted, &fields);

    let uncertain = |why| move |difference| FieldEdit { difference, uncertainty: Some(why) };
    placeholders.retain(|(path, text)| own.iter().all(|part| part.find(path) != Some(text)));
    let placeholders =
        placeholders.into_iter().map(|(path, text)| Difference::new(path, None, Some(text)));
    fields.extend(placeholders.map(uncertain(Uncertainty::Placeholder)));
    fields.extend(changed_by_hand.into_iter().map(uncertain(Uncertainty::ChangedByHand)));
    if ownership.own.is_none() {
        let left_out = diff::diff_at(
            Path::dotted("spec"),
            after.get("spec"),
            target.stores(wanted).get("spec"),
        );
        fields.extend(
            left_out.into_iter().filter(is_edit).map(uncertain(Uncertainty::OwnerUnrecorded)),
        );
    }
    if let Some(ApplyError::NoValue(path)) = &obstacle
        && fields.is_empty()
    {
        fields.push(FieldEdit::certain(Difference::new(path.clone(), None, Some(Value::Null))));
    }
    // An unchanged Cluster meets the webhook too, whose class may no longer take its variables.
    if fields.is_empty()
        && class.found().is_some_and(|class| variables::validate(class, &after).is_err())
    {
        let unchanged = Difference::new(Path::dotted("spec.topology.variables"), None, None);
        fields.push(FieldEdit::certain(Difference { op: Op::Replace, ..unchanged }));
    }
    let is_reverted = *kind != kinds::CLUSTER && is_reverted(&before, &entries, &fields);
    let write = Write {
        file: Some(manifest.file.clone()),
        apply_error: obstacle,
        is_reverted,
        ..Write::update(live, before, after, fields)
    };
    Applied { applier: ownership.applier, write, assumption: ownership.assumption(), findings }
}

fn add_stamps(applier: &Applier, present: &Value, wanted: &mut Value) {
    for place in ["labels", "annotations"] {
        let all = present["metadata"][place].as_object().into_iter().flatten();
        for (key, value) in all.filter(|(key, _)| applier.is_stamp(key)) {
            wanted["metadata"][place][key] = value.clone();
        }
    }
}

impl Target<'_> {
    /// The whole object once `merged` is written: defaulted, and in the version that the server
    /// stores.
    fn stores(&self, merged: Value) -> Value {
        let mut object = with_applied_part(&self.view, merged);
        self.shape.field("spec").fill_defaults(&mut object["spec"]);
        if let Some(api) = json::text(self.stored, "apiVersion").and_then(Api::of) {
            convert::object(&self.live.kind, &mut object, api, Some(self.stored));
        }
        defaults::fill_by(&self.providers, &self.live.kind, &mut object, Some(self.stored));
        self.fill_variables(&mut object);
        object
    }

    /// By the Cluster's class as that is now, and not as it was when the stored values were filled
    /// in.
    fn fill_variables(&self, object: &mut Value) {
        if let Some(class) = Class::named_by(self.store, &self.live.namespace, object).found() {
            variables::fill_defaults(class, object);
        }
    }

    fn field_edit(&self, difference: Difference, ownership: &Ownership) -> FieldEdit {
        let (kind, path) = (&self.live.kind, &difference.path);
        let is_dropped = difference.op == Op::Remove && path.is_under("spec");
        let uncertainty = if !self.is_comparable && path.is_under("spec") {
            Some(Uncertainty::OtherApiVersion)
        } else if manifest::was_placeholder(&difference) {
            Some(Uncertainty::Placeholder)
        } else if is_dropped
            && ownership.may_hold_defaults
            && !kind.is_upstream()
            && !self.shape.has_schema()
        {
            Some(Uncertainty::MaybeCrdDefault)
        } else if hidden::may_be_no_difference(&difference, Sensitivity::of(kind)) {
            Some(Uncertainty::Opaque)
        } else if roles::is_machine_template(kind) && is_dropped && path.is_inside_element() {
            Some(Uncertainty::ProviderDefault)
        } else {
            None
        };
        FieldEdit { difference, uncertainty }
    }
}

fn is_reverted(before: &Value, entries: &[Entry], fields: &[FieldEdit]) -> bool {
    if before["metadata"]["labels"].get(keys::TOPOLOGY_OWNED).is_none() {
        return false;
    }
    let topology = entries.iter().find(|entry| entry.manager == TOPOLOGY_MANAGER);
    let mut certain = fields.iter().filter(|field| field.uncertainty.is_none());
    certain.any(|field| topology.is_none_or(|entry| entry.owns(&field.difference.path)))
}

/// An exported v1beta1 view of a v1beta2 object hides the order of its flags, which applying can
/// change.
fn recover_stored_form(live: &Object, view: &mut Value) {
    if live.api() != Some(Api::V1beta1) {
        return;
    }
    let Some(attached) = convert::stored_form(view) else { return };
    let place = live.kind.kubeadm_config_at().map(|place| format!("spec.{place}"));
    let config = place.as_ref().and_then(|place| {
        Some(kubeadm::convert::recover(json::get(view, place)?, json::get(&attached, place)?))
    });
    convert::object(&live.kind, view, Api::V1beta2, Some(&attached));
    place.zip(config).into_iter().for_each(|(place, config)| json::set(view, &place, config));
}
