//! What a server would store if a manifest were applied.

mod applier;
mod merge;
mod noise;
mod shape;

use std::sync::Arc;

use serde_json::{Value, json};

use super::manifest::{self, Manifest};
use crate::model::managers::{self, TOPOLOGY_MANAGER};
use crate::report::{Code, Finding};
use crate::schema::kinds::{self, Api};
use crate::schema::release::{Release, Releases};
use crate::schema::secrets::Sensitivity;
use crate::schema::{convert, defaults, hidden, keys, kubeadm};
use crate::store::{Object, Store};
use crate::tree::diff::{self, Difference};
use crate::tree::json;
use crate::tree::path::{Path, Step};
use applier::{Applier, Evidence};
use shape::Shape;

pub struct Applied {
    pub live: Arc<Object>,
    pub before: Value,
    pub after: Value,
    pub differences: Vec<Difference>,
    /// Fields whose new value cannot be known, each with the reason.
    pub open: Vec<(Difference, &'static str)>,
    /// The topology controller owns an edited field, and will write it back.
    pub is_reverted: bool,
    pub assumption: String,
    pub findings: Vec<Finding>,
}

/// `release` is that of the provider which serves the kind.
pub fn apply(
    store: &Store,
    manifest: &Manifest,
    live: &Arc<Object>,
    mut stored: Value,
    manager: Option<&str>,
    release: Release,
) -> Applied {
    let (kind, api) = (&live.kind, manifest.object.api().filter(|_| convert::is_convertible(&live.kind)));
    recover_stored_form(live, &mut stored);
    let entries = managers::entries(live);
    let evidence = Evidence { kind, stored: &stored, entries: &entries, api };
    let crd = store.get(&kinds::CRD, "", &kind.resource()).and_then(|crd| crd.value().ok());
    let in_layout = entries.iter().filter(|entry| entry.api_version == manifest.object.api_version);
    let shape =
        Shape::root(kind, &manifest.object.api_version, crd.as_ref(), in_layout.map(|entry| &entry.fields).collect());

    let mut view = stored.clone();
    api.into_iter().for_each(|api| convert::object(kind, &mut view, api, None));
    let (mut wanted, present) = (applied_part(&manifest.value), applied_part(&view));
    let findings = drop_unknown_fields(manifest, &shape, &mut wanted, release);
    let mut placeholders = Vec::new();
    manifest::replace_placeholders(&mut Path::default(), &mut wanted, Some(&present), &mut placeholders);

    let applier = evidence.applier(&wanted, manager);
    let as_stored = |merged: Option<Value>| {
        let mut object = with_applied_part(&view, merged.unwrap_or_default());
        shape.field("spec").fill_defaults(&mut object["spec"]);
        json::text(&stored, "apiVersion")
            .and_then(Api::of)
            .into_iter()
            .for_each(|api| convert::object(kind, &mut object, api, Some(&stored)));
        defaults::fill(kind, &mut object, Some(&stored));
        object
    };
    let after = as_stored(match &applier {
        Applier::ServerSide { previous, others, .. } => merge::server_side(
            &shape,
            Some(&present),
            Some(&wanted),
            previous.as_ref(),
            &others.iter().collect::<Vec<_>>(),
        ),
        client_side => merge::client_side(Some(&present), Some(&wanted), client_side.previous()),
    });
    let mut before = stored.clone();
    defaults::fill(kind, &mut before, Some(&stored));

    let is_comparable = api.is_some() || manifest.object.api_version == live.api_version;
    let is_edit = |it: &Difference| {
        !noise::is_respelling(it, live.api()) && !noise::is_defaulted_again(it, kind, &applier, &entries)
    };
    let found = diff::diff(&applied_part(&before), &applied_part(&after)).into_iter().filter(is_edit);
    let (open, differences): (Vec<_>, Vec<_>) = found.partition(|it| {
        hidden::may_be_no_difference(it, Sensitivity::of(kind)) || !is_comparable && it.path.is_under("spec")
    });
    let why = if is_comparable {
        "it is encrypted or masked"
    } else {
        "the manifest is in another API version than the object"
    };
    let mut open: Vec<_> = open.into_iter().map(|difference| (difference, why)).collect();
    open.extend(
        placeholders
            .into_iter()
            .map(|(path, text)| (Difference::new(path, None, Some(text)), "it is encrypted or not yet expanded")),
    );
    if let Applier::Unknown = applier {
        let dropped = diff::diff(&after["spec"], &as_stored(Some(wanted.clone()))["spec"]).into_iter();
        let dropped = dropped.map(|it| Difference { path: Path([Path::dotted("spec").0, it.path.0].concat()), ..it });
        let matters = |it: &Difference| {
            super::effects::reason_for(&it.path).is_some() || it.path.is_under("spec.topology.variables")
        };
        open.extend(
            dropped
                .filter(|it| is_edit(it) && matters(it))
                .map(|it| (it, "the manifest leaves it out, and who owns it is not recorded")),
        );
    }

    let topology = entries.iter().find(|entry| entry.manager == TOPOLOGY_MANAGER);
    let is_taken_back = |it: &Difference| topology.is_none_or(|entry| entry.owns(&it.path));
    let is_owned = *kind != kinds::CLUSTER && before["metadata"]["labels"].get(keys::TOPOLOGY_OWNED).is_some();
    let is_reverted = is_owned && differences.iter().any(is_taken_back);
    Applied {
        live: live.clone(),
        before,
        after,
        differences,
        open,
        is_reverted,
        assumption: applier.assumption(),
        findings,
    }
}

/// An exported v1beta1 view of a v1beta2 object hides the order of its flags, which applying can change.
fn recover_stored_form(live: &Object, view: &mut Value) {
    let Some(attached) = convert::stored_form(view).filter(|_| live.api() == Some(Api::V1beta1)) else { return };
    let place = live.kind.kubeadm_config_at().map(|place| format!("spec.{place}"));
    let config = place
        .as_ref()
        .and_then(|place| Some(kubeadm::convert::recover(json::get(view, place)?, json::get(&attached, place)?)));
    convert::object(&live.kind, view, Api::V1beta2, Some(&attached));
    place.zip(config).into_iter().for_each(|(place, config)| json::set(view, &place, config));
}

/// The parts of an object that a manifest sets.
fn applied_part(object: &Value) -> Value {
    let metadata = &object["metadata"];
    let mut part = json!({"metadata": {"labels": metadata["labels"], "annotations": metadata["annotations"]}, "spec": object["spec"]});
    json::remove_fields(&mut part["metadata"], &|name, value| value.is_null() || keys::WHOLE_COPIES.contains(&name));
    json::remove_fields(&mut part["metadata"], &|_, value| *value == json::object());
    part
}

fn with_applied_part(object: &Value, mut part: Value) -> Value {
    let mut whole = object.clone();
    json::remove_nulls(&mut part);
    for place in ["metadata.labels", "metadata.annotations"] {
        json::assign(&mut whole, place, json::take(&mut part, place));
    }
    json::set(&mut whole, "spec", json::take(&mut part, "spec").unwrap_or_else(json::object));
    whole
}

fn drop_unknown_fields(manifest: &Manifest, shape: &Shape, wanted: &mut Value, release: Release) -> Vec<Finding> {
    let mut unknown = Vec::new();
    shape.prune(wanted, &mut unknown);
    let mut told: Vec<String> = (unknown.into_iter())
        .map(|(path, known)| {
            let name = path.0.last().and_then(Step::name).unwrap_or_default();
            let nearest = known.into_iter().min_by_key(|other| strsim::damerau_levenshtein(name, other));
            let hint = nearest
                .filter(|other| strsim::damerau_levenshtein(name, other) <= 3)
                .map(|other| format!(" (is {other} meant?)"));
            format!("{path}{}", hint.unwrap_or_default())
        })
        .collect();
    // Without a CRD, the fields of a kubeadm config are still known; a misspelt one may well hold a secret.
    if let Some((place, _)) = manifest::config_in(&manifest.object, wanted) {
        let api = manifest.object.api().unwrap_or_default();
        let release = if release.api() == api { release } else { Releases::storing(api).max };
        let config = json::get_mut(wanted, &place.to_string()).into_iter();
        told.extend(
            config
                .flat_map(|config| kubeadm::drop_unknown_fields(config, release))
                .map(|path| format!("{place}.{path}")),
        );
    }
    let finding = |field| {
        let message = format!(
            "{} has no field {field}. A strict apply refuses the manifest, and any other drops the field.",
            manifest.title()
        );
        Finding::new(Code::UnknownField, message).about(&manifest.object.reference())
    };
    told.into_iter().map(finding).collect()
}
