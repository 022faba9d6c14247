//! `kubectl diff` shows only the objects of its input, so a plan of it says which others it needed.

use std::collections::BTreeSet;

use super::manifests::Manifests;
use crate::analysis::{Code, Finding, Severity, Subject};
use crate::apiserver::Write;
use crate::class::users::class_of;
use crate::model::Fleet;
use crate::schema::kinds::{self, GroupKind};
use crate::words;

const MOST_NAMED: usize = 20;
pub const ASSUMPTION: &str = "Only the objects given to kubectl diff are seen, as the server would \
                              store them. Machines that are outdated already, and a rollout that \
                              is under way, cannot be seen.";

/// The Clusters and classes that the input refers to, and does not hold.
pub fn lacking_objects(fleet: &Fleet, input: &Manifests, writes: &[Write]) -> Option<Finding> {
    if writes.is_empty() {
        return None;
    }
    let objects = || input.objects.iter().map(|manifest| &manifest.object);
    let is_absent = |kind: &GroupKind, namespace: &str, name: &str| {
        let written = writes.iter().map(|write| &*write.object);
        !objects()
            .chain(written)
            .any(|it| it.kind == *kind && it.namespace == namespace && it.name == name)
    };
    let mut lacking = BTreeSet::new();
    for id in fleet.ids() {
        if is_absent(&kinds::CLUSTER, &id.namespace, &id.name) {
            lacking.insert(format!("Cluster {}/{}", id.namespace, id.name));
        }
    }
    for (namespace, class) in objects().filter_map(class_of) {
        if is_absent(&kinds::CLUSTER_CLASS, &namespace, &class.name) {
            lacking.insert(format!("ClusterClass {namespace}/{}", class.name));
        }
    }
    let lacking = if fleet.ids().next().is_none() && !objects().any(|it| it.kind == kinds::CLUSTER)
    {
        "the Clusters that use these objects".to_owned()
    } else if lacking.is_empty() {
        return None;
    } else {
        words::list_up_to(lacking, MOST_NAMED)
    };
    let says = format!(
        "The input of kubectl diff lacks {lacking}, so the plan is of a part only. Give it all \
         the manifests, or run kubectl capi-explain plan -f, which reads the rest from the server."
    );
    Some(Finding::new(Code::NotPredicted, Subject::Fleet, says).severity(Severity::Info))
}
