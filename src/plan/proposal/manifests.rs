//! The manifests of one revision.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use bytes::Bytes;
use serde_json::Value;

use crate::apiserver::appliers::Applier;
use crate::apiserver::{Manifest, manifest};
use crate::schema::core_fields;
use crate::schema::references::Reference;
use crate::store::Object;
use crate::tree::path::Finder;

#[derive(Default)]
pub struct Manifests {
    /// The manifests of the kinds that the rules judge.
    pub objects: Vec<Manifest>,
    /// The manifests of all other kinds.
    pub others: Vec<FiledObject>,
    /// For each Flux Kustomization that applies some of the manifests, the variables whose values
    /// were put into them.
    pub substituted: HashMap<(String, Reference), HashSet<String>>,
    /// The files of a folder that hold no Kubernetes object, by name.
    pub skipped_files: BTreeMap<String, Bytes>,
    pub subfolders_left_out: Vec<String>,
    /// Each kustomization file that was not applied, and why not.
    pub unrendered: Vec<(String, String)>,
    /// For each manifest's file that a kustomization above it leaves out of its resources, that
    /// kustomization.
    pub unlisted: HashMap<String, String>,
    /// What is wrong with a base. In any other revision a fault is an error.
    pub faults: Vec<BaseFault>,
    /// The field manager that applies the manifests, if the user named one.
    pub field_manager: Option<String>,
    /// The manifests are the server's answer to `kubectl diff`.
    pub is_dry_run: bool,
}

/// An object as it is written in a file, so its namespace may be empty.
#[derive(Clone)]
pub struct FiledObject {
    pub object: Arc<Object>,
    pub file: String,
}

pub struct BaseFault {
    pub message: String,
    /// Not even the object's name could be read.
    pub hides_object: bool,
}

impl Manifests {
    /// Returns kubectl if the manifests are from `kubectl diff`. It ignores other appliers'
    /// annotations.
    pub fn applier_of_dry_run(&self) -> Option<&'static Applier> {
        if self.is_dry_run { Some(Applier::of(None, false)) } else { None }
    }

    /// Drops from this base the fields that their kinds lack, since no server stores those. They
    /// are dropped from `next` too where it has the same value, so that only the unknown fields
    /// which it adds or changes are reported.
    pub fn drop_unknown_fields(&mut self, next: &mut Self) {
        let mut successors: HashMap<(String, Reference), &mut Manifest> = HashMap::new();
        for manifest in &mut next.objects {
            successors.insert(identity(&manifest.object), manifest);
        }
        for old in &mut self.objects {
            let mut unknown = core_fields::unknown_outside_spec(&old.value);
            if let Some(api) = old.object.api() {
                unknown.extend(core_fields::unknown_in_spec(&old.object.kind, api, &old.value));
            }
            for field in unknown {
                let dropped = manifest::take_field(&mut old.value, &field.path);
                if let Some(new) = successors.get_mut(&identity(&old.object))
                    && Finder::new(&new.value).find(&field.path) == dropped.as_ref()
                {
                    manifest::take_field(&mut new.value, &field.path);
                }
            }
        }
    }
}

impl FiledObject {
    pub fn value(&self) -> Value {
        self.object.value().unwrap_or_default()
    }
}

pub fn identity(object: &Object) -> (String, Reference) {
    (object.namespace.clone(), object.reference())
}

/// A manifest that states no namespace may go into any.
pub fn may_share_namespace(one: &Object, other: &Object) -> bool {
    one.namespace == other.namespace || one.namespace.is_empty() || other.namespace.is_empty()
}
