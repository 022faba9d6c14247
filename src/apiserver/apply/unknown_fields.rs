//! Fields of a manifest that its kind does not have.

use serde_json::Value;

use super::part::applied_part;
use super::recorded::RecordedMerging;
use super::shape::MergeShape;
use crate::analysis::{Code, Finding, Subject};
use crate::apiserver::manifest::{self, Manifest};
use crate::schema::openapi::UnknownField;
use crate::schema::release::{Release, Releases};
use crate::schema::{core_fields, kinds, kubeadm};
use crate::store::Store;
use crate::tree::json;
use crate::tree::path::{Finder, Path, Step};

const MOST_TYPOS: usize = 3;

/// Drops the unknown fields from `wanted`, as the server does, and gives a finding for each.
/// `present` is the stored object in the manifest's API version.
pub fn prune(
    manifest: &Manifest,
    shape: &MergeShape,
    wanted: &mut Value,
    present: &Value,
    release: Release,
) -> Vec<Finding> {
    let mut unknown = core_fields::unknown_outside_spec(&manifest.value);
    if shape.field("spec").has_schema() {
        let mut pruned = Vec::new();
        shape.prune(wanted, &mut pruned);
        unknown.extend(pruned.into_iter().map(|(path, known)| UnknownField { path, known }));
    } else {
        unknown.extend(prune_by_known_fields(manifest, wanted, present, release));
    }
    for path in prune_kubeadm_config(manifest, wanted, release) {
        unknown.push(UnknownField { path, known: Vec::new() });
    }
    unknown.iter().map(|field| finding(manifest, field)).collect()
}

/// A finding for each unknown field of a manifest that matches no stored object.
pub fn of_new_object(store: &Store, manifest: &Manifest, release: Release) -> Vec<Finding> {
    let object = &manifest.object;
    let crd = store.get(&kinds::CRD, "", &object.kind.resource()).and_then(|crd| crd.value().ok());
    let recorded = RecordedMerging::default();
    let shape = MergeShape::root(&object.kind, &object.api_version, crd.as_ref(), &recorded);
    prune(manifest, &shape, &mut applied_part(&manifest.value), &Value::Null, release)
}

/// Prunes by our own table of fields, for want of a CRD. A field that the stored object has is
/// known to the server, whatever the table says.
fn prune_by_known_fields(
    manifest: &Manifest,
    wanted: &mut Value,
    present: &Value,
    release: Release,
) -> Vec<UnknownField<'static>> {
    let Some(api) = manifest.object.api() else { return Vec::new() };
    if release.is_of_a_later_series() {
        return Vec::new();
    }
    let stored = Finder::new(present);
    let mut unknown = core_fields::unknown_in_spec(&manifest.object.kind, api, wanted);
    unknown.retain(|field| stored.find(&field.path).is_none());
    for field in &unknown {
        manifest::take_field(wanted, &field.path);
    }
    unknown
}

/// The fields of a kubeadm config are known for each release; a misspelt one may well hold a
/// secret.
fn prune_kubeadm_config(manifest: &Manifest, wanted: &mut Value, release: Release) -> Vec<Path> {
    let Some((place, _)) = manifest::config_in(&manifest.object, wanted) else { return Vec::new() };
    let Some(config) = json::get_mut(wanted, &place.to_string()) else { return Vec::new() };
    let api = manifest.object.api().unwrap_or_default();
    let release = if release.api() == api { release } else { Releases::storing(api).max };
    let dropped = kubeadm::drop_unknown_fields(config, release);
    dropped.into_iter().map(|path| Path([place.0.clone(), path.0].concat())).collect()
}

fn finding(manifest: &Manifest, field: &UnknownField) -> Finding {
    let hint = meant(field).map(|other| format!(" (is {other} meant?)")).unwrap_or_default();
    let message = format!(
        "{} has no field {}{hint}. A strict apply refuses the manifest, and any other drops the \
         field.",
        manifest.title(),
        field.path
    );
    Finding::new(Code::UnknownField, Subject::Fleet, message)
        .about(&manifest.object.reference())
        .keyed((&manifest.object.namespace, &field.path))
}

fn meant<'a>(field: &UnknownField<'a>) -> Option<&'a str> {
    let name = field.path.0.last().and_then(Step::name)?;
    let distances =
        field.known.iter().map(|known| (strsim::damerau_levenshtein(name, known), *known));
    let (distance, nearest) = distances.min()?;
    (distance <= MOST_TYPOS).then_some(nearest)
}
