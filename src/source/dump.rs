//! Builds a store from exported objects, or from a snapshot.

use std::sync::Arc;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::documents::{self, Content, Contents, Document, ENCRYPTED};
use super::files::Text;
use super::snapshot;
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::store::{
    Coverage, CoverageIndex, FileFacts, Filter, Nameless, Object, ReadOutcome, Store,
};
use crate::tree::json;
use crate::tree::path::Path;

/// Each costs a parse of its file to find its line.
const MOST_LOCATED_FAULTS: usize = 3;

/// An object, and the file that holds this copy of it.
type Filed<'a> = (Arc<Object>, &'a str);

pub struct Dump {
    pub store: Store,
    /// Known of a snapshot only.
    pub taken_at: Option<Timestamp>,
}

/// Objects without a namespace are taken to be in `namespace`.
pub fn load(texts: &[Text], namespace: &str) -> Result<Dump> {
    let Contents { documents, skipped_files } = documents::parse(texts)?;
    let (mut store, mut copies) = (Store::default(), Vec::new());
    for document in &documents {
        match &document.content {
            Content::Snapshot(json) if documents.len() == 1 => {
                return snapshot::open(json, document.file());
            }
            Content::Snapshot(_) => {
                bail!(
                    "{} is a snapshot, which cannot be combined with other input",
                    document.file()
                )
            }
            Content::Nameless(nameless)
                if nameless.kind.as_ref().is_none_or(GroupKind::is_cluster_api) =>
            {
                add_nameless(&mut store, nameless.clone(), document);
            }
            Content::Encrypted => {
                add_nameless(
                    &mut store,
                    Nameless { kind: None, fault: ENCRYPTED.to_owned() },
                    document,
                );
            }
            // The core group has no object that a rule reads, and it has the Secrets.
            Content::Object(object) if !object.kind.group.is_empty() => {
                copies.push((in_namespace(object, namespace), document.file()));
            }
            Content::Object(_) | Content::Nameless(_) => {}
        }
    }
    add_objects(&mut store, copies)?;
    if !store.kinds().any(GroupKind::is_cluster_api) {
        let why = store
            .nameless
            .first()
            .map(|first| format!("; one object is unreadable: {}", first.fault))
            .unwrap_or_default();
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
fn add_objects(store: &mut Store, mut copies: Vec<Filed>) -> Result<()> {
    let rank = |object: &Object| kinds::version_rank(kinds::version_of(&object.api_version));
    let order = |(one, _): &Filed, (other, _): &Filed| {
        let by_name = (&one.kind, &one.namespace, &one.name).cmp(&(
            &other.kind,
            &other.namespace,
            &other.name,
        ));
        by_name.then_with(|| rank(one).cmp(&rank(other)))
    };
    copies.sort_by(order);
    for alike in copies.chunk_by(|one, other| order(one, other).is_eq()) {
        alike[1..].iter().try_for_each(|other| refuse_conflict(&alike[0], other))?;
        store.insert(alike[0].0.clone());
    }
    Ok(())
}

fn refuse_conflict((first, first_file): &Filed, (second, second_file): &Filed) -> Result<()> {
    // kubectl leaves `managedFields` out unless it is asked, which makes no other object of it.
    let essence = |object: &Object| {
        let mut value = object.value().ok()?;
        json::take(&mut value, "metadata.managedFields");
        Some(value)
    };
    let is_controller =
        || essence(first).is_some_and(|it| it["metadata"]["labels"].get(keys::PROVIDER).is_some());
    let is_read = || {
        first.kind.is_cluster_api()
            || first.kind.is_template()
            || first.kind.kind.ends_with("Machine")
            || is_controller()
    };
    if first.json != second.json && is_read() && essence(first) != essence(second) {
        let (kind, namespace, name) = (&first.kind.kind, &first.namespace, &first.name);
        bail!(
            "{kind} {namespace}/{name} is in both {first_file} and {second_file}, and the copies differ; leave one out"
        );
    }
    Ok(())
}

/// `backupTargetObject` in clusterctl's `mover.go` writes each object as JSON, to
/// `KIND_NAMESPACE_NAME.yaml`.
fn is_clusterctl_move(documents: &[Document]) -> bool {
    let is_moved = |document: &Document| match &document.content {
        Content::Object(object) if object.kind == kinds::CLUSTER => {
            let name = format!("Cluster_{}_{}.yaml", object.namespace, object.name);
            Some(document.is_json() && std::path::Path::new(document.file()).ends_with(name))
        }
        _ => None,
    };
    documents.iter().filter_map(is_moved).reduce(|all, this| all && this).unwrap_or(false)
}

/// People export the objects of one Cluster by its label, but templates lack it and come by the
/// namespace.
fn template_coverage(store: &Store) -> CoverageIndex {
    let templates =
        store.kinds().filter(|kind| kind.is_template()).flat_map(|kind| store.of_kind(kind));
    let mut places: Vec<(&GroupKind, &String)> =
        templates.map(|template| (&template.kind, &template.namespace)).collect();
    places.dedup();
    let covered = |(kind, namespace): (&GroupKind, &String)| Coverage {
        kind: kind.clone(),
        namespace: Some(namespace.clone()),
        filter: Filter::All,
        outcome: ReadOutcome::Listed,
    };
    places.into_iter().map(covered).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLUSTER: &str = r#"{"apiVersion":"cluster.x-k8s.io/v1beta2","kind":"Cluster","metadata":{"name":"a","namespace":"ns"}}"#;

    fn facts(files: &[(&str, &str)]) -> FileFacts {
        let text = |(name, content): &(&str, &str)| Text {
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
