//! How each manifest ends whose kind the rules do not judge. A custom resource may be what writes
//! Cluster API's objects.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::endings::{self, Ending, Harmless};
use super::flux;
use super::manifests::{self, FiledObject, Manifests};
use crate::model::{GitOpsOwner, GitOpsTool};
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::schema::{groups, keys};
use crate::store::{Object, Store};
use crate::tree::json;

/// The manifests of one object in the base, and in the next revision. There can be several: they
/// may lack the namespace that tells them apart.
#[derive(Default)]
struct Versions<'a> {
    old: Vec<&'a FiledObject>,
    new: Vec<&'a FiledObject>,
}

/// By the ConfigMap or Secret, the objects that name it.
type Readers<'a> = HashMap<Reference, Vec<&'a Object>>;

/// An ending for each such object that differs between the two revisions. `judged` are those that
/// have theirs already.
pub fn compare(base: &Manifests, next: &Manifests, judged: &[&FiledObject]) -> Vec<Ending> {
    let mut objects: BTreeMap<(String, Reference), Versions> = BTreeMap::new();
    for old in &base.others {
        objects.entry(manifests::identity(&old.object)).or_default().old.push(old);
    }
    for new in &next.others {
        objects.entry(manifests::identity(&new.object)).or_default().new.push(new);
    }
    for filed in judged {
        objects.remove(&manifests::identity(&filed.object));
    }
    objects.retain(|_, versions| contents(&versions.old) != contents(&versions.new));
    if objects.is_empty() {
        return Vec::new();
    }
    let comparison = Comparison { base, next, readers: readers(next) };
    objects.values().map(|versions| comparison.ending(versions)).collect()
}

/// Without a base nothing tells whether such an object changes. That matters where it is what
/// applies the stored objects.
pub fn appliers_of_stored_objects(manifests: &Manifests, store: &Store) -> Vec<Ending> {
    let mut appliers: Vec<&Object> = manifests.others.iter().map(|it| &*it.object).collect();
    appliers.retain(|object| renders_manifests(&object.kind));
    let mut endings = Vec::new();
    for stored in store.all().filter(|object| object.kind.is_plannable()) {
        if appliers.is_empty() {
            break;
        }
        let Some(owner) = GitOpsOwner::of_object(stored) else { continue };
        for applier in appliers.extract_if(.., |applier| owner.is_defined_by(applier)) {
            let predicate = format!(
                "applies {}, and what it would render is not predicted. Give its rendered \
                 manifests to -f, or compare two revisions with --base",
                endings::title(stored)
            );
            endings.push(Ending::not_predicted(applier, &predicate));
        }
    }
    endings
}

/// Whether an object of the kind holds the values from which its tool renders manifests.
pub fn renders_manifests(kind: &GroupKind) -> bool {
    matches!(
        GitOpsTool::configured_by(kind),
        Some(GitOpsTool::FluxHelmRelease | GitOpsTool::ArgoCd)
    )
}

struct Comparison<'a> {
    base: &'a Manifests,
    next: &'a Manifests,
    readers: Readers<'a>,
}

impl Comparison<'_> {
    fn ending(&self, versions: &Versions) -> Ending {
        let (filed, happens) = match (versions.old.first(), versions.new.first()) {
            (Some(old), None) => (old, "leaves the manifests"),
            (None, Some(new)) => (new, "is new"),
            (Some(_), Some(new)) => (new, "changes"),
            (None, None) => return Ending::Harmless(Harmless::Unchanged),
        };
        let object = &*filed.object;
        let doubt = if is_config(&object.kind) {
            match self.reader_of_changed_config(object, versions) {
                Ok(reader) => format!("{} reads it", endings::title(reader)),
                Err(harmless) => return Ending::Harmless(harmless),
            }
        } else if installs_cluster_api(filed) {
            "it is part of Cluster API's installation (plan --upgrade-capi plans an upgrade)".into()
        } else if groups::is_harmless(&object.kind) {
            return Ending::Harmless(Harmless::OtherKind);
        } else if self.is_followed_kustomization(object, versions) {
            return Ending::Harmless(Harmless::Substituted);
        } else {
            "its controller may write Cluster API's objects".to_owned()
        };
        let predicate =
            format!("{happens} ({}), and {doubt}, so the effect is not predicted", filed.file);
        Ending::not_predicted(object, &predicate)
    }

    /// An object on which the change to the ConfigMap or Secret has an unknown effect, or why there
    /// is none.
    fn reader_of_changed_config(
        &self,
        config: &Object,
        versions: &Versions,
    ) -> Result<&Object, Harmless> {
        let mut readers = self.readers.get(&config.reference()).cloned().unwrap_or_default();
        readers.retain(|reader| manifests::may_share_namespace(reader, config));
        // A judged object that starts to read a new one is judged for that edit.
        if versions.old.is_empty() {
            readers.retain(|reader| !reader.kind.is_plannable());
        }
        let changed = changed_keys(versions, &["data", "stringData", "binaryData"]);
        let Some(first) = readers.first().filter(|_| !changed.is_empty()) else {
            return Err(Harmless::OtherKind);
        };
        if self.were_substituted(&readers, &changed) {
            Err(Harmless::Substituted)
        } else {
            Ok(first)
        }
    }

    /// Whether all that changes in a Flux Kustomization went into the manifests that it applies.
    fn is_followed_kustomization(&self, object: &Object, versions: &Versions) -> bool {
        let (old, new) = match (&versions.old[..], &versions.new[..]) {
            ([old], [new]) => (Some(old.value()), new.value()),
            ([], [new]) => (None, new.value()),
            _ => return false,
        };
        if !flux::changes_only_variables(old.as_ref(), &new) {
            return false;
        }
        let changed = changed_keys(versions, &["spec.postBuild.substitute"]);
        self.were_substituted(&[object], if old.is_some() { &changed } else { &[] })
    }

    /// Whether each of `readers` is a Kustomization of these manifests, and the value of each
    /// variable was put into one of them.
    fn were_substituted(&self, readers: &[&Object], variables: &[String]) -> bool {
        let mut substituted = Vec::new();
        for reader in readers {
            let identity = manifests::identity(reader);
            let Some(in_next) = self.next.substituted.get(&identity) else { return false };
            substituted.push(in_next);
            substituted.extend(self.base.substituted.get(&identity));
        }
        variables.iter().all(|name| substituted.iter().any(|names| names.contains(name)))
    }
}

fn contents(manifests: &[&FiledObject]) -> Vec<String> {
    let mut contents: Vec<String> = manifests.iter().map(|it| it.value().to_string()).collect();
    contents.sort();
    contents.dedup();
    contents
}

/// The keys of the maps at `places` whose values differ.
fn changed_keys(versions: &Versions, places: &[&str]) -> Vec<String> {
    let entries = |manifests: &[&FiledObject]| {
        let mut entries: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for value in manifests.iter().map(|manifest| manifest.value()) {
            let maps = places.iter().filter_map(|place| json::get(&value, place)?.as_object());
            for (key, entry) in maps.flatten() {
                entries.entry(key.clone()).or_default().push(entry.clone());
            }
        }
        entries
    };
    let (old, new) = (entries(&versions.old), entries(&versions.new));
    old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key)).cloned().collect()
}

fn is_config(kind: &GroupKind) -> bool {
    kind.group.is_empty() && matches!(&*kind.kind, "ConfigMap" | "Secret")
}

/// A controller of Cluster API decides by its own release, and a deleted CRD takes its objects.
fn installs_cluster_api(filed: &FiledObject) -> bool {
    let object = &filed.object;
    if object.kind == kinds::CRD {
        return object.name.ends_with(".cluster.x-k8s.io");
    }
    object.kind == kinds::DEPLOYMENT
        && filed.value()["metadata"]["labels"].get(keys::PROVIDER).is_some()
}

/// Only an object that can reach a Machine counts as a reader.
fn readers(manifests: &Manifests) -> Readers<'_> {
    let mut readers = Readers::new();
    let mut add = |reader, spec: &Value| {
        let mut named = Vec::new();
        find_configs("", spec, &mut named);
        for config in named {
            readers.entry(config).or_default().push(reader);
        }
    };
    for manifest in &manifests.objects {
        add(&manifest.object, &manifest.value["spec"]);
    }
    for other in manifests.others.iter().filter(|it| !groups::is_harmless(&it.object.kind)) {
        add(&other.object, &other.value()["spec"]);
    }
    readers
}

/// Every API has its own way to name one: `secret: {name: a}`, `{kind: Secret, name: a}` or
/// `dataSecretName: a`. `field` is the name of the field that holds `value`.
fn find_configs(field: &str, value: &Value, named: &mut Vec<Reference>) {
    match value {
        Value::Array(list) => {
            for element in list {
                find_configs(field, element, named);
            }
            return;
        }
        Value::Object(fields) => {
            for (name, inner) in fields {
                find_configs(name, inner, named);
            }
        }
        _ => {}
    }
    let Some(name) = value.as_str().or(value["name"].as_str()) else { return };
    let field = field.to_lowercase();
    for kind in ["ConfigMap", "Secret"] {
        if value["kind"] == kind || field.contains(&kind.to_lowercase()) {
            named.push(Reference::new(&GroupKind::new("", kind), name));
        }
    }
}
