//! `kubectl diff` shows only the objects of its input, so a plan of it says which others it needed.

use std::collections::BTreeSet;

use super::manifests::Manifests;
use crate::analysis::{Code, Finding, Severity, Subject};
use crate::apiserver::{ObjectWrite, WriteOperation};
use crate::class::users::class_of;
use crate::model::{ClusterId, Fleet};
use crate::schema::kinds::{self, GroupKind};
use crate::store::Object;
use crate::words;

const MOST_NAMED: usize = 20;
pub const ASSUMPTION: &str = "Only the objects given to kubectl diff are seen, as the server would \
                              store them. Machines that are outdated already, and a rollout that \
                              is under way, cannot be seen.";

/// The Clusters and classes that the input refers to, and does not hold.
pub fn lacking_objects(
    fleet: &Fleet,
    input: &Manifests,
    writes: &[ObjectWrite],
) -> Option<Finding> {
    // A pruned object is only among the writes.
    let mut objects = Vec::from_iter(input.objects.iter().map(|manifest| &manifest.object));
    objects.extend(writes.iter().map(|write| &*write.object));
    let lacking = names_of_lacking(fleet, &objects);
    if writes.is_empty() || lacking.is_empty() {
        return None;
    }
    let says = format!(
        "The input of kubectl diff lacks {}, so the plan is of a part only. Give it all the \
         manifests, or run kubectl capi-explain plan -f, which reads the rest from the server.",
        words::list_up_to(lacking, MOST_NAMED)
    );
    let severity =
        if writes.iter().any(reaches_others) { Severity::Warning } else { Severity::Info };
    Some(Finding::new(Code::NotPredicted, Subject::Fleet, says).severity(severity))
}

fn names_of_lacking(fleet: &Fleet, objects: &[&Object]) -> BTreeSet<String> {
    let has = |kind: &GroupKind, namespace: &str, name: &str| {
        objects.iter().any(|it| it.kind == *kind && it.namespace == namespace && it.name == name)
    };
    let mut lacking = BTreeSet::new();
    for ClusterId { namespace, name } in fleet.ids() {
        if has(&kinds::CLUSTER, namespace, name) {
            continue;
        }
        // A control plane need not name its Cluster, which is then called after it.
        let is_namesake = objects.iter().any(|it| it.kind.is_control_plane() && it.name == *name);
        let which = if is_namesake { "the Cluster of control plane" } else { "Cluster" };
        lacking.insert(format!("{which} {namespace}/{name}"));
    }
    for (namespace, class) in objects.iter().filter_map(|object| class_of(object)) {
        if !has(&kinds::CLUSTER_CLASS, &namespace, &class.name) {
            lacking.insert(format!("ClusterClass {namespace}/{}", class.name));
        }
    }
    if lacking.is_empty() && !objects.iter().any(|object| object.kind == kinds::CLUSTER) {
        lacking.insert("the Clusters that use these objects".to_owned());
    }
    lacking
}

/// A new version may break the skew with groups that were not seen, and they may use what is
/// deleted.
fn reaches_others(write: &ObjectWrite) -> bool {
    write.operation == WriteOperation::Delete
        || write.fields.iter().any(|field| field.difference.path.last_field() == Some("version"))
}
