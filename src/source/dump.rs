//! Builds a store from exported objects, or from a snapshot.

use std::cmp::Ordering;
use std::sync::Arc;

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde_json::Value;

use super::documents::{self, Document, DocumentContent, ENCRYPTED, ParsedFiles};
use super::files::InputFile;
use super::snapshot;
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::store::{
    Coverage, CoverageIndex, FileFacts, Filter, Nameless, Object, ReadOutcome, Store,
};
use crate::tree::json;
use crate::tree::path::Path;

/// Only this many faults are given a line, since finding one costs a parse of its file.
const MOST_LOCATED_FAULTS: usize = 3;

/// An object, and the file that holds this copy of it.
type ObjectCopy<'a> = (Arc<Object>, &'a str);

pub struct Dump {
    pub store: Store,
    /// Only a snapshot records when it was taken.
    pub taken_at: Option<Timestamp>,
}

/// Objects without a namespace are taken to be in `namespace`.
pub fn load(texts: &[InputFile], namespace: &str) -> Result<Dump> {
    let ParsedFiles { documents, skipped_files } = documents::parse(texts)?;
    let (mut store, mut copies) = (Store::default(), Vec::new());
    for document in &documents {
        match &document.content {
            DocumentContent::Snapshot(json) if documents.len() == 1 => {
                let (store, taken_at) = snapshot::open(json, document.file())?;
                return Ok(Dump { store, taken_at: Some(taken_at) });
            }
            DocumentContent::Snapshot(_) => {
                bail!(
                    "{} is a snapshot, which cannot be combined with other input",
                    document.file()
                )
            }
            DocumentContent::Nameless(nameless)
                if nameless.kind.as_ref().is_none_or(GroupKind::is_cluster_api) =>
            {
                add_nameless(&mut store, nameless.clone(), document);
            }
            DocumentContent::Encrypted => {
                add_nameless(
                    &mut store,
                    Nameless { kind: None, fault: ENCRYPTED.to_owned() },
                    document,
                );
            }
            // The core group has no object that a rule reads, and it has the Secrets.
            DocumentContent::Object(object) if !object.kind.group.is_empty() => {
                copies.push((in_namespace(object, namespace), document.file()));
            }
            DocumentContent::Object(_) | DocumentContent::Nameless(_) => {}
        }
    }
    add_objects(&mut store, copies)?;
    if !store.kinds().any(GroupKind::is_cluster_api) {
        let why = match store.nameless.first() {
            Some(first) => format!("; one object is unreadable: {}", first.fault),
            None => String::new(),
        };
        bail!("no Cluster API objects in {}{why}", super::files::names(texts));
    }
    store.files = FileFacts {
        are_manifests: false,
        skipped: skipped_files.len(),
        is_clusterctl_move: is_clusterctl_move(&documents),
    };
    store.coverage = template_coverage(&store);
    Ok(Dump { store, taken_at: None })
}

fn add_nameless(store: &mut Store, nameless: Nameless, document: &Document) {
    let is_located = store.nameless.len() < MOST_LOCATED_FAULTS;
    let place =
        if is_located { document.position(&Path::default()) } else { document.file().to_owned() };
    store.nameless.push(Nameless { fault: format!("{} ({place})", nameless.fault), ..nameless });
}

fn in_namespace(object: &Arc<Object>, fallback: &str) -> Arc<Object> {
    if !object.namespace.is_empty() || object.kind == kinds::CRD {
        return object.clone();
    }
    Object { namespace: fallback.to_owned(), ..Object::clone(object) }.into()
}

/// A backup may hold an object several times, and in several API versions. The newest is kept.
fn add_objects(store: &mut Store, mut copies: Vec<ObjectCopy>) -> Result<()> {
    copies.sort_by(by_name_and_version);
    for alike in copies.chunk_by(|one, other| by_name_and_version(one, other).is_eq()) {
        let first = &alike[0];
        for other in &alike[1..] {
            refuse_conflict(first, other)?;
        }
        // A newer API version comes later, and takes the place of an older one.
        store.insert(first.0.clone());
    }
    Ok(())
}

fn by_name_and_version((one, _): &ObjectCopy, (other, _): &ObjectCopy) -> Ordering {
    let one_name = (&one.kind, &one.namespace, &one.name);
    let other_name = (&other.kind, &other.namespace, &other.name);
    if one_name != other_name {
        return one_name.cmp(&other_name);
    }
    let rank = |object: &Object| kinds::version_rank(kinds::version_of(&object.api_version));
    rank(one).cmp(&rank(other))
}

fn refuse_conflict(
    (first, first_file): &ObjectCopy,
    (second, second_file): &ObjectCopy,
) -> Result<()> {
    if first.json == second.json || !is_read_by_rules(first) {
        return Ok(());
    }
    if without_managed_fields(first) == without_managed_fields(second) {
        return Ok(());
    }
    let (kind, namespace, name) = (&first.kind.kind, &first.namespace, &first.name);
    bail!(
        "{kind} {namespace}/{name} is in both {first_file} and {second_file}, and the copies \
         differ; leave one out"
    );
}

fn is_read_by_rules(object: &Object) -> bool {
    let kind = &object.kind;
    if kind.is_cluster_api() || kind.is_template() || kind.kind.ends_with("Machine") {
        return true;
    }
    // A provider's controller shows which release is installed.
    let Ok(value) = object.value() else { return false };
    value["metadata"]["labels"].get(keys::PROVIDER).is_some()
}

/// kubectl leaves `managedFields` out unless it is asked, so two exports may differ in them alone.
fn without_managed_fields(object: &Object) -> Option<Value> {
    let mut value = object.value().ok()?;
    json::take(&mut value, "metadata.managedFields");
    Some(value)
}

/// `backupTargetObject` in clusterctl's `mover.go` writes each object as JSON, to
/// `KIND_NAMESPACE_NAME.yaml`.
fn is_clusterctl_move(documents: &[Document]) -> bool {
    let mut has_cluster = false;
    for document in documents {
        let DocumentContent::Object(object) = &document.content else { continue };
        if object.kind != kinds::CLUSTER {
            continue;
        }
        let name = format!("Cluster_{}_{}.yaml", object.namespace, object.name);
        if !document.is_json() || !std::path::Path::new(document.file()).ends_with(name) {
            return false;
        }
        has_cluster = true;
    }
    has_cluster
}

/// People export the objects of one Cluster by its label, but templates lack it and come by the
/// namespace.
fn template_coverage(store: &Store) -> CoverageIndex {
    let mut reads = Vec::new();
    for kind in store.kinds().filter(|kind| kind.is_template()) {
        let mut namespaces: Vec<&String> =
            store.of_kind(kind).map(|template| &template.namespace).collect();
        namespaces.dedup();
        for namespace in namespaces {
            reads.push(Coverage {
                kind: kind.clone(),
                namespace: Some(namespace.clone()),
                filter: Filter::All,
                outcome: ReadOutcome::Listed,
            });
        }
    }
    reads.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLUSTER: &str = r#"{"apiVersion":"cluster.x-k8s.io/v1beta2","kind":"Cluster",
        "metadata":{"name":"a","namespace":"ns"}}"#;

    fn facts(files: &[(&str, &str)]) -> FileFacts {
        let text = |(name, content): &(&str, &str)| InputFile {
            name: name.to_string(),
            content: content.to_string().into(),
            is_from_folder: true,
        };
        load(&files.iter().map(text).collect::<Vec<_>>(), "default").unwrap().store.emptied().files
    }

    #[test]
    fn a_move_folder_is_known_by_the_names_and_the_format_of_its_files() {
        let (moved, other) =
            (("saved/Cluster_ns_a.yaml", CLUSTER), CLUSTER.replace("\"a\"", "\"b\""));
        assert_eq!(
            facts(&[moved, ("saved/notes.yaml", "a: b")]),
            FileFacts { skipped: 1, is_clusterctl_move: true, are_manifests: false }
        );
        assert_eq!(facts(&[("saved/a.yaml", CLUSTER)]), FileFacts::default());
        assert_eq!(facts(&[(moved.0, &format!("---\n{CLUSTER}"))]), FileFacts::default());
        assert_eq!(facts(&[moved, ("saved/b.yaml", &other)]), FileFacts::default());
        assert_eq!(
            facts(&[(moved.0, &CLUSTER.replace("Cluster", "Machine"))]),
            FileFacts::default()
        );
    }
}
