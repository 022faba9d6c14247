//! Puts the variables of the Kustomizations among some manifests into the others.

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

/// How to tell which Kustomization applies a manifest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    /// The one whose `spec.path` leads to its file.
    ByPath,
    /// One that defines a variable which it uses, as in a stream, which has no paths.
    ByVariables,
}

pub struct Builder {
    kustomizations: Vec<Kustomization>,
    matching: Matching,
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

impl Matching {
    /// Both revisions are matched in one way, so that no difference comes from the matching.
    pub fn for_revisions(revisions: &[&[FiledObject]]) -> Self {
        for objects in revisions {
            let own = Kustomization::all_in(objects);
            let is_applied = |filed: &FiledObject| {
                filed.object.kind.is_plannable()
                    && own.iter().any(|it| it.depth_above(&filed.file).is_some())
            };
            if !own.is_empty() && !objects.iter().any(is_applied) {
                return Self::ByVariables;
            }
        }
        Self::ByPath
    }
}

impl Builder {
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
        let mut built: Vec<(Arc<Object>, FluxBuild, Vec<String>)> = Vec::new();
        for kustomization in applying(&self.kustomizations, self.matching, filed, &written) {
            let (object, build, used) = apply(kustomization, filed, &written, &mut self.allowance);
            let identity = manifests::identity(&object);
            let mut earlier = built.iter().map(|(object, ..)| object);
            if earlier.any(|it| manifests::identity(it) == identity && it.json != object.json) {
                return as_written;
            }
            built.push((object, build, used));
        }
        if built.is_empty() {
            return as_written;
        }
        let mut objects = Vec::new();
        for (object, build, used) in built {
            let kustomization = manifests::identity(&build.kustomization);
            self.substituted.entry(kustomization).or_default().extend(used);
            objects.push((object, Some(build)));
        }
        objects
    }
}

fn applying<'a>(
    kustomizations: &'a [Kustomization],
    matching: Matching,
    filed: &FiledObject,
    written: &Value,
) -> Vec<&'a Kustomization> {
    // The variables in a Kustomization are for the one above it.
    if kustomization::is_kustomization(&filed.object) {
        return Vec::new();
    }
    let all = kustomizations.iter();
    if matching == Matching::ByPath {
        let deepest = all.clone().filter_map(|it| it.depth_above(&filed.file)).max();
        return all
            .filter(|it| deepest.is_some() && it.depth_above(&filed.file) == deepest)
            .collect();
    }
    let text = written.to_string();
    let mut names = HashSet::new();
    for piece in envsubst::pieces(&text) {
        if let Piece::Expression(expression) = piece {
            names.extend(envsubst::split(expression).map(|(name, _)| name));
        }
    }
    let defines_any = |own: &Variables| names.iter().any(|name| own.values.contains_key(*name));
    all.filter(|it| it.variables.as_ref().is_some_and(defines_any)).collect()
}

/// With the variables that went into the object.
fn apply(
    kustomization: &Kustomization,
    filed: &FiledObject,
    written: &Value,
    allowance: &mut usize,
) -> (Arc<Object>, FluxBuild, Vec<String>) {
    let mut build =
        FluxBuild { kustomization: kustomization.object.clone(), is_substituted: false };
    let is_disabled = ["labels", "annotations"]
        .iter()
        .any(|it| written["metadata"][it][SUBSTITUTE] == "disabled");
    let (Some(variables), false) = (&kustomization.variables, is_disabled) else {
        return (filed.object.clone(), build, Vec::new());
    };
    let mut substitution =
        Substitution { variables, allowance, used: Vec::new(), is_complete: true };
    let value = substitution.of_value(written);
    match Object::parse(value.to_string().into(), None) {
        Ok(object) if value != *written => {
            build.is_substituted = substitution.is_complete;
            (object.into(), build, substitution.used)
        }
        _ => (filed.object.clone(), build, Vec::new()),
    }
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

    /// None where the text stays as it is written.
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
    let documents = yaml::to_json(&format!("value: {text}"), &mut AliasBudget::default());
    let Some(document) = documents.ok().and_then(|all| all.into_iter().next()) else {
        return text.into();
    };
    serde_json::from_str::<Value>(&document.json).map_or(text.into(), |mut it| it["value"].take())
}
