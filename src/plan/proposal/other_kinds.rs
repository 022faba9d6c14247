//! Decides what becomes of each manifest whose kind the rules do not judge. Such an object is not
//! always harmless, since its controller may write Cluster API's objects.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::disposition::{self, Disposition, Harmless};
use super::flux;
use super::manifests::{self, FiledObject, Manifests};
use crate::model::{Fleet, GitOpsOwner, GitOpsTool};
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::schema::{groups, keys};
use crate::store::{Object, Store};
use crate::tree::json;

/// The manifests of one object in the base and in the next revision. Each side can have several,
/// since manifests may lack the namespace that sets them apart.
#[derive(Default)]
struct ManifestsOfObject<'a> {
    old: Vec<&'a FiledObject>,
    new: Vec<&'a FiledObject>,
}

/// For each ConfigMap or Secret, the objects that refer to it.
type Readers<'a> = HashMap<Reference, Vec<&'a Object>>;

/// Returns a disposition for each object of another kind that differs between the two revisions.
/// The objects in `judged` have theirs already.
pub fn compare(base: &Manifests, next: &Manifests, judged: &[&FiledObject]) -> Vec<Disposition> {
    let mut objects: BTreeMap<(String, Reference), ManifestsOfObject> = BTreeMap::new();
    for old in &base.others {
        objects.entry(manifests::identity(&old.object)).or_default().old.push(old);
    }
    for new in &next.others {
        objects.entry(manifests::identity(&new.object)).or_default().new.push(new);
    }
    for filed in judged {
        objects.remove(&manifests::identity(&filed.object));
    }
    objects.retain(|_, sides| contents(&sides.old) != contents(&sides.new));
    if objects.is_empty() {
        return Vec::new();
    }
    let comparison = RevisionComparison { base, next, readers: readers(next) };
    objects.values().map(|sides| comparison.disposition(sides)).collect()
}

/// Reports each HelmRelease or Argo CD application among the manifests that applies stored objects.
/// Without a base, nothing shows whether it changes.
pub fn appliers_of_stored_objects(manifests: &Manifests, store: &Store) -> Vec<Disposition> {
    let mut appliers: Vec<&Object> = manifests.others.iter().map(|other| &*other.object).collect();
    appliers.retain(|object| renders_manifests(&object.kind));
    let mut dispositions = Vec::new();
    for stored in store.all().filter(|object| object.kind.is_plannable()) {
        if appliers.is_empty() {
            break;
        }
        let Some(owner) = GitOpsOwner::of_object(stored) else { continue };
        for applier in appliers.extract_if(.., |applier| owner.is_defined_by(applier)) {
            let predicate = format!(
                "applies {}, and what it would render is not predicted. Give its rendered \
                 manifests to -f, or compare two revisions with --base",
                disposition::title(stored)
            );
            dispositions.push(Disposition::not_predicted(applier, &predicate));
        }
    }
    dispositions
}

/// Reports each manifest from which a stored Cluster is generated, such as Rancher's own kind of
/// Cluster. Without a base nothing shows whether it changes, and no rule says what would follow.
pub fn generators_of_stored_clusters(given: &Manifests, fleet: &Fleet) -> Vec<Disposition> {
    let mut dispositions = Vec::new();
    if given.others.is_empty() {
        return dispositions;
    }
    for cluster in fleet.clusters() {
        let Some(resource) = cluster.resource() else { continue };
        let mut generators = Vec::from_iter(resource.meta.owners().cloned());
        generators.extend(cluster.generated_from());
        generators.extend(resource.spec.control_plane_ref.clone());
        for other in &given.others {
            if generators.contains(&other.object.reference())
                && manifests::may_share_namespace(&other.object, &resource.object)
            {
                let predicate = format!(
                    "controls the Machines of Cluster {}, and what its fields do to them is \
                     not predicted. --to-version plans a new version",
                    cluster.name
                );
                dispositions.push(Disposition::not_predicted(&other.object, &predicate));
            }
        }
    }
    dispositions
}

/// Whether an object of the kind holds the values from which its tool renders manifests.
pub fn renders_manifests(kind: &GroupKind) -> bool {
    matches!(
        GitOpsTool::configured_by(kind),
        Some(GitOpsTool::FluxHelmRelease | GitOpsTool::ArgoCd)
    )
}

struct RevisionComparison<'a> {
    base: &'a Manifests,
    next: &'a Manifests,
    readers: Readers<'a>,
}

impl RevisionComparison<'_> {
    fn disposition(&self, sides: &ManifestsOfObject) -> Disposition {
        let (filed, happens) = match (sides.old.first(), sides.new.first()) {
            (Some(old), None) => (old, "is no longer in the manifests"),
            (None, Some(new)) => (new, "is new"),
            (Some(_), Some(new)) => (new, "changes"),
            (None, None) => return Disposition::Harmless(Harmless::Unchanged),
        };
        let object = &*filed.object;
        let doubt = if is_config(&object.kind) {
            match self.reader_of_changed_config(object, sides) {
                Ok(reader) => format!("{} reads it", disposition::title(reader)),
                Err(harmless) => return Disposition::Harmless(harmless),
            }
        } else if installs_cluster_api(filed) {
            "it is part of Cluster API's installation (plan --upgrade-capi plans an upgrade)".into()
        } else if groups::is_harmless(&object.kind) {
            return Disposition::Harmless(Harmless::OtherKind);
        } else if self.is_followed_kustomization(object, sides) {
            return Disposition::Harmless(Harmless::Substituted);
        } else {
            "its controller may write Cluster API's objects".to_owned()
        };
        let predicate =
            format!("{happens} ({}), and {doubt}, so the effect is not predicted", filed.file);
        Disposition::not_predicted(object, &predicate)
    }

    /// Returns an object on which the change to the ConfigMap or Secret has an unknown effect, or
    /// else why the change is harmless.
    fn reader_of_changed_config(
        &self,
        config: &Object,
        sides: &ManifestsOfObject,
    ) -> Result<&Object, Harmless> {
        let mut readers = self.readers.get(&config.reference()).cloned().unwrap_or_default();
        readers.retain(|reader| manifests::may_share_namespace(reader, config));
        // If a judged object starts to read a new ConfigMap or Secret, that is an edit of the
        // object, and is judged there.
        if sides.old.is_empty() {
            readers.retain(|reader| !reader.kind.is_plannable());
        }
        let changed = changed_keys(sides, &["data", "stringData", "binaryData"]);
        if readers.is_empty() || changed.is_empty() {
            return Err(Harmless::OtherKind);
        }
        if self.were_substituted(&readers, &changed) {
            Err(Harmless::Substituted)
        } else {
            Ok(readers[0])
        }
    }

    /// Whether all that changes in a Flux Kustomization went into the manifests that it applies.
    fn is_followed_kustomization(&self, object: &Object, sides: &ManifestsOfObject) -> bool {
        let (old, new) = match (&sides.old[..], &sides.new[..]) {
            ([old], [new]) => (Some(old.value()), new.value()),
            ([], [new]) => (None, new.value()),
            _ => return false,
        };
        if !flux::changes_only_variables(old.as_ref(), &new) {
            return false;
        }
        let changed = changed_keys(sides, &["spec.postBuild.substitute"]);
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
    let mut contents: Vec<String> =
        manifests.iter().map(|filed| filed.value().to_string()).collect();
    contents.sort();
    contents.dedup();
    contents
}

/// Lists the keys whose values differ, in the maps at the fields `places`.
fn changed_keys(sides: &ManifestsOfObject, places: &[&str]) -> Vec<String> {
    let old = map_entries(&sides.old, places);
    let new = map_entries(&sides.new, places);
    old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key)).cloned().collect()
}

/// Gathers the values that the manifests give each key, in the maps at the fields `places`.
fn map_entries(manifests: &[&FiledObject], places: &[&str]) -> BTreeMap<String, Vec<Value>> {
    let mut entries: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for manifest in manifests {
        let value = manifest.value();
        for place in places {
            let Some(Value::Object(map)) = json::get(&value, place) else { continue };
            for (key, entry) in map {
                entries.entry(key.clone()).or_default().push(entry.clone());
            }
        }
    }
    entries
}

fn is_config(kind: &GroupKind) -> bool {
    kind.group.is_empty() && matches!(&*kind.kind, "ConfigMap" | "Secret")
}

/// Whether the object is a controller or a CRD of Cluster API. A new controller brings the rules of
/// its own release, and a deleted CRD takes its objects with it.
fn installs_cluster_api(filed: &FiledObject) -> bool {
    let object = &filed.object;
    if object.kind == kinds::CRD {
        return object.name.ends_with(".cluster.x-k8s.io");
    }
    object.kind == kinds::DEPLOYMENT
        && filed.value()["metadata"]["labels"].get(keys::PROVIDER).is_some()
}

/// Only an object that can affect a Machine counts as a reader.
fn readers(manifests: &Manifests) -> Readers<'_> {
    let mut readers = Readers::new();
    for manifest in &manifests.objects {
        add_reader(&mut readers, &manifest.object, &manifest.value["spec"]);
    }
    for other in &manifests.others {
        if !groups::is_harmless(&other.object.kind) {
            add_reader(&mut readers, &other.object, &other.value()["spec"]);
        }
    }
    readers
}

fn add_reader<'a>(readers: &mut Readers<'a>, reader: &'a Object, spec: &Value) {
    let mut configs = Vec::new();
    find_configs("", spec, &mut configs);
    for config in configs {
        readers.entry(config).or_default().push(reader);
    }
}

/// Adds to `named` each ConfigMap or Secret that `value` refers to. Every API does that in its own
/// way: `secret: {name: a}`, `{kind: Secret, name: a}` or `dataSecretName: a`. `field` is the name
/// of the field that holds `value`.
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
