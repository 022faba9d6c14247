//! Substitutes the variables of the Flux Kustomizations that are among the manifests into the other
//! manifests.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::{Map, Value};

use super::envsubst::{self, Piece, Variables};
use super::kustomization::{self, Kustomization};
use crate::apiserver::manifest::FluxBuild;
use crate::plan::proposal::manifests::{self, FiledObject};
use crate::schema::references::Reference;
use crate::store::Object;
use crate::tree::yaml::{self, AliasBudget};

const SUBSTITUTE: &str = "kustomize.toolkit.fluxcd.io/substitute";
/// How many bytes of text the variables of one revision may give. The rest stay unknown.
const GROWTH_LIMIT: usize = 256 << 20;

/// How to decide which Kustomization applies a manifest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    /// A Kustomization applies the files below its `spec.path`.
    ByPath,
    /// A Kustomization applies the manifests that use one of its variables. This serves for a
    /// stream, which has no paths.
    ByVariables,
}

pub struct FluxBuilder {
    kustomizations: Vec<Kustomization>,
    matching: Matching,
    /// How many bytes of [`GROWTH_LIMIT`] are left.
    allowance: usize,
    /// For each Kustomization that applies a manifest, the variables that went into one.
    pub substituted: HashMap<(String, Reference), HashSet<String>>,
}

/// One Kustomization's pass over one manifest.
struct Substitution<'a> {
    variables: &'a Variables,
    allowance: &'a mut usize,
    used: Vec<String>,
    is_complete: bool,
}

/// What one Kustomization makes of one manifest.
struct BuiltManifest {
    object: Arc<Object>,
    build: FluxBuild,
    used_variables: Vec<String>,
}

impl Matching {
    /// Both revisions are matched in one way, so that no difference comes from the matching.
    pub fn for_revisions(revisions: &[&[FiledObject]]) -> Self {
        for objects in revisions {
            let kustomizations = Kustomization::all_in(objects);
            let has_match = objects.iter().any(|filed| {
                filed.object.kind.is_plannable() && longest_path(&kustomizations, filed).is_some()
            });
            if !kustomizations.is_empty() && !has_match {
                return Self::ByVariables;
            }
        }
        Self::ByPath
    }
}

impl FluxBuilder {
    pub fn new(objects: &[FiledObject], matching: Matching) -> Self {
        let kustomizations = Kustomization::all_in(objects);
        Self { kustomizations, matching, allowance: GROWTH_LIMIT, substituted: HashMap::new() }
    }

    /// The objects that Flux makes of a manifest: one for each Kustomization that applies it. If
    /// two make different objects of one name, it stays as it is written.
    pub fn build(&mut self, filed: &FiledObject) -> Vec<(Arc<Object>, Option<FluxBuild>)> {
        let as_written = vec![(filed.object.clone(), None)];
        if self.kustomizations.is_empty() {
            return as_written;
        }
        let written = filed.value();
        let mut built: Vec<BuiltManifest> = Vec::new();
        for kustomization in applying(&self.kustomizations, self.matching, filed, &written) {
            let next = apply(kustomization, filed, &written, &mut self.allowance);
            let identity = manifests::identity(&next.object);
            for BuiltManifest { object, .. } in &built {
                if manifests::identity(object) == identity && object.json != next.object.json {
                    return as_written;
                }
            }
            built.push(next);
        }
        if built.is_empty() {
            return as_written;
        }
        let mut objects = Vec::new();
        for BuiltManifest { object, build, used_variables } in built {
            let kustomization = manifests::identity(&build.kustomization);
            self.substituted.entry(kustomization).or_default().extend(used_variables);
            objects.push((object, Some(build)));
        }
        objects
    }
}

/// Lists the Kustomizations that apply the manifest.
fn applying<'a>(
    kustomizations: &'a [Kustomization],
    matching: Matching,
    filed: &FiledObject,
    written: &Value,
) -> Vec<&'a Kustomization> {
    // The variables in a Kustomization's own manifest are for the Kustomization above it.
    if kustomization::is_kustomization(&filed.object) {
        return Vec::new();
    }
    match matching {
        Matching::ByPath => nearest_above(kustomizations, filed),
        Matching::ByVariables => defining_variables_of(kustomizations, written),
    }
}

fn nearest_above<'a>(
    kustomizations: &'a [Kustomization],
    filed: &FiledObject,
) -> Vec<&'a Kustomization> {
    let Some(longest) = longest_path(kustomizations, filed) else { return Vec::new() };
    kustomizations
        .iter()
        .filter(|kustomization| kustomization.depth_above(&filed.file) == Some(longest))
        .collect()
}

/// Returns the number of folders in the longest `spec.path` that the file lies below.
fn longest_path(kustomizations: &[Kustomization], filed: &FiledObject) -> Option<usize> {
    kustomizations.iter().filter_map(|kustomization| kustomization.depth_above(&filed.file)).max()
}

fn defining_variables_of<'a>(
    kustomizations: &'a [Kustomization],
    written: &Value,
) -> Vec<&'a Kustomization> {
    let text = written.to_string();
    let mut names = HashSet::new();
    for piece in envsubst::pieces(&text) {
        if let Piece::Expression(expression) = piece
            && let Some((name, _)) = envsubst::split(expression)
        {
            names.insert(name);
        }
    }
    let mut defining = Vec::new();
    for kustomization in kustomizations {
        if let Some(variables) = &kustomization.variables
            && names.iter().any(|name| variables.values.contains_key(*name))
        {
            defining.push(kustomization);
        }
    }
    defining
}

fn apply(
    kustomization: &Kustomization,
    filed: &FiledObject,
    written: &Value,
    allowance: &mut usize,
) -> BuiltManifest {
    let mut built = BuiltManifest {
        object: filed.object.clone(),
        build: FluxBuild { kustomization: kustomization.object.clone(), is_substituted: false },
        used_variables: Vec::new(),
    };
    let Some(variables) = &kustomization.variables else { return built };
    let metadata = &written["metadata"];
    if metadata["labels"][SUBSTITUTE] == "disabled"
        || metadata["annotations"][SUBSTITUTE] == "disabled"
    {
        return built;
    }
    let mut substitution =
        Substitution { variables, allowance, used: Vec::new(), is_complete: true };
    let value = substitution.of_value(written);
    if value != *written
        && let Ok(object) = Object::parse(value.to_string().into(), None)
    {
        built.object = object.into();
        built.build.is_substituted = substitution.is_complete;
        built.used_variables = substitution.used;
    }
    built
}

impl Substitution<'_> {
    fn of_value(&mut self, value: &Value) -> Value {
        match value {
            Value::String(written) => match self.of_text(written) {
                Some(text) => reread(written, text),
                None => value.clone(),
            },
            Value::Array(list) => list.iter().map(|element| self.of_value(element)).collect(),
            Value::Object(fields) => {
                let mut substituted = Map::new();
                for (name, field) in fields {
                    let name = self.of_text(name).unwrap_or_else(|| name.clone());
                    substituted.insert(name, self.of_value(field));
                }
                substituted.into()
            }
            _ => value.clone(),
        }
    }

    /// Returns None where the text stays as it is written.
    fn of_text(&mut self, written: &str) -> Option<String> {
        if !written.contains("${") && !written.contains("$$") {
            return None;
        }
        let mut used = Vec::new();
        match self.variables.expand(written, &mut used) {
            Some(text) if text.len() <= *self.allowance => {
                *self.allowance -= text.len();
                self.used.extend(used);
                Some(text)
            }
            _ => {
                self.is_complete = false;
                None
            }
        }
    }
}

/// Flux substitutes in YAML that kustomize wrote with no needless quotes, and then reads it again.
/// So `"${REPLICAS}"` can become a number, and an empty value null.
fn reread(written: &str, text: String) -> Value {
    let has_quotes = !written.starts_with(|c: char| c == '$' || c.is_alphanumeric())
        || written.contains('\n')
        || written.contains(": ")
        || written.contains(" #")
        || written.ends_with([' ', ':']);
    if has_quotes {
        return text.into();
    }
    if let Ok(documents) = yaml::to_json(&format!("value: {text}"), &mut AliasBudget::default())
        && let Some(document) = documents.into_iter().next()
        && let Ok(mut parsed) = serde_json::from_str::<Value>(&document.json)
    {
        return parsed["value"].take();
    }
    text.into()
}
