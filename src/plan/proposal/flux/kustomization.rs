//! The settings of a Flux Kustomization that is among the manifests.

use std::path::{Component, Path};
use std::sync::Arc;

use serde_json::Value;

use super::envsubst::Variables;
use crate::apiserver::Manifest;
use crate::model::{GitOpsOwner, GitOpsTool};
use crate::plan::proposal::manifests::{self, FiledObject, Manifests};
use crate::store::Object;
use crate::tree::{json, opaque};

/// These say when and how patiently Flux applies, and not what.
const TIMING: [&str; 6] =
    ["dependsOn", "healthChecks", "interval", "retryInterval", "timeout", "wait"];
/// These make the applied objects differ from their files.
const TRANSFORMERS: [&str; 7] = [
    "commonMetadata",
    "components",
    "images",
    "namePrefix",
    "nameSuffix",
    "patches",
    "targetNamespace",
];

pub struct Kustomization {
    pub object: Arc<Object>,
    /// The folders of `spec.path`.
    folders: Vec<String>,
    /// None where it substitutes nothing.
    pub variables: Option<Variables>,
}

impl Kustomization {
    pub fn all_in(objects: &[FiledObject]) -> Vec<Self> {
        let own = objects.iter().filter(|filed| is_kustomization(&filed.object));
        own.map(|filed| Self::new(filed, objects)).collect()
    }

    fn new(filed: &FiledObject, objects: &[FiledObject]) -> Self {
        let value = filed.value();
        let variables = variables(&filed.object, &value["spec"]["postBuild"], objects);
        let has_any = variables.may_have_more || !variables.values.is_empty();
        Self {
            object: filed.object.clone(),
            folders: names_in(json::text(&value, "spec.path").unwrap_or_default()),
            variables: has_any.then_some(variables),
        }
    }

    /// How many folders of its path lead to the file. None where the file lies elsewhere, and for
    /// the root of a repository, which no file's name shows.
    pub fn depth_above(&self, file: &str) -> Option<usize> {
        let depth = self.folders.len();
        let is_above = depth > 0 && names_in(file).windows(depth).any(|part| part == self.folders);
        is_above.then_some(depth)
    }
}

pub fn is_kustomization(object: &Object) -> bool {
    GitOpsTool::configured_by(&object.kind) == Some(GitOpsTool::FluxKustomization)
}

fn names_in(path: &str) -> Vec<String> {
    let names = Path::new(path).components().filter(|it| matches!(it, Component::Normal(_)));
    names.map(|name| name.as_os_str().to_string_lossy().into_owned()).collect()
}

/// A later source wins, and `substitute` wins over all. Upstream: `SubstituteVariables` in Flux's
/// `kustomize` package.
fn variables(kustomization: &Object, post_build: &Value, objects: &[FiledObject]) -> Variables {
    let mut variables = Variables::default();
    for source in json::items(post_build, "substituteFrom") {
        let mut found = objects.iter().filter(|FiledObject { object, .. }| {
            object.kind.group.is_empty()
                && source["kind"] == *object.kind.kind
                && source["name"] == object.name
                && manifests::may_share_namespace(object, kustomization)
        });
        let (Some(only), None) = (found.next(), found.next()) else {
            variables.values.values_mut().for_each(|value| *value = None);
            variables.may_have_more = true;
            continue;
        };
        let content = only.value();
        for (name, value) in ["data", "stringData"].iter().flat_map(|it| entries(&content[it])) {
            // The value of a Secret could end up in a field that the report shows.
            let is_secret = only.object.kind.kind == "Secret";
            variables.values.insert(name.clone(), if is_secret { None } else { known(value) });
        }
    }
    for (name, value) in entries(&post_build["substitute"]) {
        variables.values.insert(name.clone(), known(value));
    }
    variables
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

/// A value may be encrypted, or a variable of the Kustomization above.
fn known(value: &Value) -> Option<String> {
    let text = value.as_str()?;
    (!opaque::is_placeholder(text)).then(|| text.replace('\n', ""))
}

pub fn substitutes_any(manifests: &Manifests) -> bool {
    let mut own = manifests.others.iter().filter(|filed| is_kustomization(&filed.object));
    own.any(|filed| json::get(&filed.value(), "spec.postBuild").is_some())
}

/// Whether the Kustomization that applies the manifest has `spec.force`.
pub fn forces(manifests: &Manifests, manifest: &Manifest, live: &Object) -> bool {
    let kustomization = match GitOpsOwner::of_object(live) {
        Some(owner) => {
            manifests.others.iter().map(|it| &it.object).find(|it| owner.is_defined_by(it))
        }
        None => manifest.flux.as_ref().map(|build| &build.kustomization),
    };
    let value = kustomization.and_then(|object| object.value().ok());
    value.is_some_and(|value| value["spec"]["force"] == true)
}

/// Whether a Kustomization applies the same files in the same way as before, apart from the values
/// of `substitute`. A new one has to apply its files as they are.
pub fn changes_only_variables(old: Option<&Value>, new: &Value) -> bool {
    let Some(old) = old else {
        return TRANSFORMERS.iter().all(|field| json::get(&new["spec"], field).is_none());
    };
    let [old, new] = [old, new].map(|kustomization| {
        let mut spec = kustomization["spec"].clone();
        for field in TIMING.into_iter().chain(["postBuild.substitute"]) {
            json::take(&mut spec, field);
        }
        spec
    });
    old == new
}
