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

/// These fields say when Flux applies and how long it waits, and not what it applies.
const TIMING: [&str; 6] =
    ["dependsOn", "healthChecks", "interval", "retryInterval", "timeout", "wait"];
/// These fields make the applied objects differ from their files.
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
    /// This is None where the Kustomization substitutes nothing.
    pub variables: Option<Variables>,
}

impl Kustomization {
    pub fn all_in(objects: &[FiledObject]) -> Vec<Self> {
        let mut kustomizations = Vec::new();
        for filed in objects {
            if is_kustomization(&filed.object) {
                kustomizations.push(Self::new(filed, objects));
            }
        }
        kustomizations
    }

    fn new(filed: &FiledObject, objects: &[FiledObject]) -> Self {
        let value = filed.value();
        let variables = variables(&filed.object, &value["spec"]["postBuild"], objects);
        let has_any = variables.may_have_more || !variables.values.is_empty();
        Self {
            object: filed.object.clone(),
            folders: names_in(json::text(&value, "spec.path").unwrap_or_default()),
            variables: if has_any { Some(variables) } else { None },
        }
    }

    /// Returns the number of folders in `spec.path`, if the file lies below that path. Returns None
    /// for the root of a repository, which cannot be recognised in a file's name.
    pub fn depth_above(&self, file: &str) -> Option<usize> {
        let depth = self.folders.len();
        let is_above = depth > 0 && names_in(file).windows(depth).any(|part| part == self.folders);
        if is_above { Some(depth) } else { None }
    }
}

pub fn is_kustomization(object: &Object) -> bool {
    GitOpsTool::configured_by(&object.kind) == Some(GitOpsTool::FluxKustomization)
}

fn names_in(path: &str) -> Vec<String> {
    let mut names = Vec::new();
    for component in Path::new(path).components() {
        if let Component::Normal(name) = component {
            names.push(name.to_string_lossy().into_owned());
        }
    }
    names
}

/// A later source wins, and `substitute` wins over all. Upstream: `SubstituteVariables` in Flux's
/// `kustomize` package.
fn variables(kustomization: &Object, post_build: &Value, objects: &[FiledObject]) -> Variables {
    let mut variables = Variables::default();
    for source in json::items(post_build, "substituteFrom") {
        let Some(config) = find_source(source, kustomization, objects) else {
            // The source that was not seen may override any variable so far.
            for value in variables.values.values_mut() {
                *value = None;
            }
            variables.may_have_more = true;
            continue;
        };
        // The value of a Secret stays unknown, since it could end up in a field that the report
        // shows.
        let is_secret = config.object.kind.kind == "Secret";
        let content = config.value();
        for (name, value) in entries(&content["data"]).chain(entries(&content["stringData"])) {
            variables
                .values
                .insert(name.clone(), if is_secret { None } else { known_value(value) });
        }
    }
    for (name, value) in entries(&post_build["substitute"]) {
        variables.values.insert(name.clone(), known_value(value));
    }
    variables
}

/// Finds the ConfigMap or Secret that an entry of `substituteFrom` names. Returns None unless
/// exactly one manifest fits.
fn find_source<'a>(
    source: &Value,
    kustomization: &Object,
    objects: &'a [FiledObject],
) -> Option<&'a FiledObject> {
    let mut found = objects.iter().filter(|FiledObject { object, .. }| {
        object.kind.group.is_empty()
            && source["kind"] == *object.kind.kind
            && source["name"] == object.name
            && manifests::may_share_namespace(object, kustomization)
    });
    let first = found.next()?;
    if found.next().is_some() { None } else { Some(first) }
}

fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

/// Returns None for a value that is encrypted, or is itself a variable of the Kustomization above.
fn known_value(value: &Value) -> Option<String> {
    let text = value.as_str()?;
    if opaque::is_placeholder(text) { None } else { Some(text.replace('\n', "")) }
}

pub fn substitutes_any(manifests: &Manifests) -> bool {
    manifests.others.iter().any(|filed| {
        is_kustomization(&filed.object) && json::get(&filed.value(), "spec.postBuild").is_some()
    })
}

/// Whether the Kustomization that applies the manifest has `spec.force`.
pub fn forces(manifests: &Manifests, manifest: &Manifest, live: &Object) -> bool {
    let kustomization = match GitOpsOwner::of_object(live) {
        Some(owner) => {
            let mut others = manifests.others.iter().map(|other| &other.object);
            others.find(|object| owner.is_defined_by(object))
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
    what_it_applies(old) == what_it_applies(new)
}

/// Returns a Kustomization's spec without its timing and the values of `substitute`.
fn what_it_applies(kustomization: &Value) -> Value {
    let mut spec = kustomization["spec"].clone();
    for field in TIMING {
        json::take(&mut spec, field);
    }
    json::take(&mut spec, "postBuild.substitute");
    spec
}
