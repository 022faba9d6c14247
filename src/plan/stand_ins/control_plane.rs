//! The stand-ins of a control plane, with what its controller compares on a Machine.

use serde_json::{Value, json};

use super::machine::Maker;
use crate::plan::made;
use crate::rules;
use crate::schema::kinds::{self, Api};
use crate::schema::release::{Behavior, Release};
use crate::schema::{keys, kubeadm};
use crate::store::Object;
use crate::tree::json;

/// The first Machine differs from those that joined it. A control plane of one may have either, and so gets both.
pub fn machines(maker: &Maker, count: usize, release: Release) -> Vec<Object> {
    let mut objects = Vec::from_iter(maker.infrastructure());
    for at in 0..count.max(2) {
        let mut machine = maker.machine(&maker.name(at));
        machine["metadata"]["labels"][keys::CONTROL_PLANE] = "".into();
        if maker.owner.object.kind == kinds::KCP {
            objects.extend(with_kubeadm(maker, &mut machine, at == 0, release));
        }
        objects.extend(made(&kinds::MACHINE, Api::V1beta2, machine));
    }
    objects
}

/// Completes the Machine, and gives its KubeadmConfig. Upstream: `ComputeDesiredMachine` and
/// `ComputeDesiredKubeadmConfig` in `controlplane/kubeadm/pkg/desiredstate`.
fn with_kubeadm(maker: &Maker, machine: &mut Value, is_first: bool, release: Release) -> Option<Object> {
    let (kcp, api) = (maker.owner, maker.owner.object.api()?);
    let wanted = json::take(&mut kcp.object.value().ok()?, "spec.kubeadmConfigSpec").unwrap_or_else(json::object);
    machine["metadata"]["annotations"][keys::CLUSTER_CONFIGURATION] = annotation(&wanted, api).into();

    let mut config = wanted;
    json::take(&mut config, if is_first { kubeadm::JOIN } else { kubeadm::INIT });
    json::set_default(&mut config, if is_first { kubeadm::INIT } else { kubeadm::JOINS_CONTROL_PLANE }, json::object());
    if release.has(Behavior::ComparesWholeConfig) {
        rules::default_feature_gates(&mut config, kcp.spec.version().unwrap_or_default(), release);
    }
    let (kind, name) = (kinds::KUBEADM_CONFIG, machine["metadata"]["name"].clone());
    machine["spec"]["bootstrap"]["configRef"] = json!({"apiGroup": kind.group, "kind": kind.kind, "name": name});
    made(&kind, api, json!({"metadata": {"name": name, "namespace": maker.cluster.namespace}, "spec": config}))
}

/// Releases up to 1.11 compare this.
fn annotation(config: &Value, api: Api) -> String {
    let mut section = config[kubeadm::CLUSTER].clone();
    if api == Api::V1beta2 {
        json::set(&mut section, "marshalVersion", api.name());
    }
    section.to_string()
}
