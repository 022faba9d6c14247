//! The fields that Cluster API's own kinds have, for when no CRD was read. The fields of a kubeadm
//! config are in `schema/kubeadm`.

mod tree;
mod v1beta1;
mod v1beta2;

use serde_json::Value;

use super::kinds::{self, Api, GroupKind};
use super::openapi::UnknownField;
use crate::tree::path::{Path, Step};
use tree::{FieldTree, METADATA, leaves, tree};

const OBJECT_META: FieldTree = leaves(
    "annotations creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers
     generateName generation labels managedFields name namespace ownerReferences resourceVersion
     selfLink uid",
);
/// SOPS adds its own key, and takes it away when it decrypts.
const ANY_OBJECT: FieldTree =
    tree("apiVersion kind sops spec status", &[("metadata", OBJECT_META)]);
const CONFIG_TEMPLATE: FieldTree =
    tree("", &[("template", tree("spec", &[("metadata", METADATA)]))]);

/// The spec of each kind in v1beta1, and in v1beta2.
static SPECS: [(GroupKind, FieldTree, FieldTree); 10] = [
    (kinds::CLUSTER, v1beta1::CLUSTER, v1beta2::CLUSTER),
    (kinds::CLUSTER_CLASS, v1beta1::CLUSTER_CLASS, v1beta2::CLUSTER_CLASS),
    (kinds::MACHINE, v1beta1::MACHINE, v1beta2::MACHINE),
    (kinds::MACHINE_SET, v1beta1::MACHINE_SET, v1beta2::MACHINE_SET),
    (kinds::MACHINE_DEPLOYMENT, v1beta1::MACHINE_DEPLOYMENT, v1beta2::MACHINE_DEPLOYMENT),
    (kinds::MACHINE_POOL, v1beta1::MACHINE_POOL, v1beta2::MACHINE_POOL),
    (kinds::MACHINE_HEALTH_CHECK, v1beta1::MACHINE_HEALTH_CHECK, v1beta2::MACHINE_HEALTH_CHECK),
    (kinds::KCP, v1beta1::KCP, v1beta2::KCP),
    (kinds::KCP_TEMPLATE, v1beta1::KCP_TEMPLATE, v1beta2::KCP_TEMPLATE),
    (kinds::KUBEADM_CONFIG_TEMPLATE, CONFIG_TEMPLATE, CONFIG_TEMPLATE),
];

/// The fields at the top of an object, or in its metadata, that no kind has.
pub fn unknown_outside_spec(object: &Value) -> Vec<UnknownField<'static>> {
    let mut unknown = Vec::new();
    find_unknown(&mut Path::default(), object, &ANY_OBJECT, &mut unknown);
    unknown
}

/// The fields of the object's spec that no known release has. A provider's kind has none, since its
/// fields are not known.
pub fn unknown_in_spec(kind: &GroupKind, api: Api, object: &Value) -> Vec<UnknownField<'static>> {
    let mut unknown = Vec::new();
    if let Some((_, old, new)) = SPECS.iter().find(|(own, ..)| own == kind) {
        let spec = if api == Api::V1beta1 { old } else { new };
        find_unknown(&mut Path::dotted("spec"), &object["spec"], spec, &mut unknown);
    }
    unknown
}

fn find_unknown(path: &mut Path, value: &Value, known: &FieldTree, found: &mut Vec<UnknownField>) {
    for (index, element) in value.as_array().into_iter().flatten().enumerate() {
        path.within(Step::Index(index), |path| find_unknown(path, element, known, found));
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        path.0.push(path.entry(name));
        if let Some(branch) = known.branch(name) {
            find_unknown(path, field, branch, found);
        } else if known.names().all(|own| own != name) {
            found.push(UnknownField { path: path.clone(), known: known.names().collect() });
        }
        path.0.pop();
    }
}
