//! Fields of a manifest that its kind does not have.

use serde_json::Value;

use super::shape::Shape;
use crate::analysis::{Code, Finding, Subject};
use crate::apiserver::manifest::{self, Manifest};
use crate::schema::kubeadm;
use crate::schema::release::{Release, Releases};
use crate::tree::json;
use crate::tree::path::{Path, Step};

/// Drops them from `wanted`, as the server does, and gives a finding for each.
pub fn prune(
    manifest: &Manifest,
    shape: &Shape,
    wanted: &mut Value,
    release: Release,
) -> Vec<Finding> {
    let mut unknown = Vec::new();
    shape.prune(wanted, &mut unknown);
    unknown.extend(
        prune_kubeadm_config(manifest, wanted, release).into_iter().map(|path| (path, Vec::new())),
    );
    let finding = |(path, known): (Path, Vec<&str>)| {
        let hint =
            meant(&path, known).map(|other| format!(" (is {other} meant?)")).unwrap_or_default();
        let says = format!(
            "{} has no field {path}{hint}. A strict apply refuses the manifest, and any other drops the field.",
            manifest.title()
        );
        Finding::new(Code::UnknownField, Subject::Fleet, says)
            .about(&manifest.object.reference())
            .keyed(path)
    };
    unknown.into_iter().map(finding).collect()
}

/// Without a CRD, the fields of a kubeadm config are still known; a misspelt one may well hold a
/// secret.
fn prune_kubeadm_config(manifest: &Manifest, wanted: &mut Value, release: Release) -> Vec<Path> {
    let Some((place, _)) = manifest::config_in(&manifest.object, wanted) else { return Vec::new() };
    let api = manifest.object.api().unwrap_or_default();
    let release = if release.api() == api { release } else { Releases::storing(api).max };
    let config = json::get_mut(wanted, &place.to_string());
    let dropped =
        config.map(|config| kubeadm::drop_unknown_fields(config, release)).unwrap_or_default();
    dropped.into_iter().map(|path| Path([place.0.clone(), path.0].concat())).collect()
}

fn meant<'a>(path: &Path, known: Vec<&'a str>) -> Option<&'a str> {
    let name = path.0.last().and_then(Step::name)?;
    let distances =
        known.into_iter().map(|other| (strsim::damerau_levenshtein(name, other), other));
    distances
        .min_by_key(|(distance, _)| *distance)
        .filter(|(distance, _)| *distance <= 3)
        .map(|(_, other)| other)
}
