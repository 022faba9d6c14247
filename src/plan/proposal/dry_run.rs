//! `kubectl diff` shows only the objects of its input, so a plan made from it reports which other
//! objects it needed.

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

/// Reports the Clusters and classes that the input refers to, and does not hold.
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
    let message = format!(
        "The input of kubectl diff lacks {}, so the plan is incomplete. Give it all the \
         manifests, or run kubectl capi-explain plan -f, which reads the rest from the server.",
        words::list_up_to(lacking, MOST_NAMED)
    );
    let severity = if writes.iter().any(may_affect_unseen_groups) {
        Severity::Warning
    } else {
        Severity::Info
    };
    Some(Finding::new(Code::NotPredicted, Subject::Fleet, message).severity(severity))
}

fn names_of_lacking(fleet: &Fleet, objects: &[&Object]) -> BTreeSet<String> {
    let mut lacking = BTreeSet::new();
    for ClusterId { namespace, name } in fleet.ids() {
        if contains(objects, &kinds::CLUSTER, namespace, name) {
            continue;
        }
        // A control plane need not name its Cluster, which is then named after the control plane.
        let is_namesake =
            objects.iter().any(|object| object.kind.is_control_plane() && object.name == *name);
        let which = if is_namesake { "the Cluster of control plane" } else { "Cluster" };
        lacking.insert(format!("{which} {namespace}/{name}"));
    }
    for (namespace, class) in objects.iter().filter_map(|object| class_of(object)) {
        if !contains(objects, &kinds::CLUSTER_CLASS, &namespace, &class.name) {
            lacking.insert(format!("ClusterClass {namespace}/{}", class.name));
        }
    }
    if lacking.is_empty() && !objects.iter().any(|object| object.kind == kinds::CLUSTER) {
        lacking.insert("the Clusters that use these objects".to_owned());
    }
    lacking
}

fn contains(objects: &[&Object], kind: &GroupKind, namespace: &str, name: &str) -> bool {
    objects
        .iter()
        .any(|object| object.kind == *kind && object.namespace == namespace && object.name == name)
}

/// A new version may cause skew with groups that were not seen, and those groups may use an object
/// that is deleted.
fn may_affect_unseen_groups(write: &ObjectWrite) -> bool {
    write.operation == WriteOperation::Delete
        || write.fields.iter().any(|field| field.difference.path.last_field() == Some("version"))
}
