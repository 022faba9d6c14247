//! What a KubeadmControlPlane records on the Machines that it makes. Upstream:
//! `ComputeDesiredMachine` and `ComputeDesiredKubeadmConfig` in `pkg/desiredstate`.

use super::config;
use crate::model::AssumedMachines;
use crate::rules::controllers::interface::DesiredMachine;
use crate::schema::kinds::{self, Api};
use crate::schema::release::Behavior;
use crate::schema::{keys, kubeadm};
use crate::tree::json;

/// Returns the first Machine, which ran `kubeadm init`, and one that joined it.
pub fn first_and_joined(assumed: &AssumedMachines) -> Vec<DesiredMachine> {
    let kcp = &assumed.made_from;
    let release = assumed.made_by;
    let api = kcp.object.api().unwrap_or_default();
    let mut desired =
        json::take(&mut kcp.written_spec(), "kubeadmConfigSpec").unwrap_or_else(json::object);

    // Releases up to 1.11 compare this annotation.
    let mut cluster_configuration = desired[kubeadm::CLUSTER].clone();
    if api == Api::V1beta2 {
        json::set(&mut cluster_configuration, "marshalVersion", api.name());
    }
    if release.has(Behavior::ComparesWholeConfig) {
        config::default_feature_gates(
            &mut desired,
            kcp.spec.version().unwrap_or_default(),
            release,
        );
    }

    let mut first = desired.clone();
    json::take(&mut first, kubeadm::JOIN);
    let mut joined = desired;
    json::take(&mut joined, kubeadm::INIT);
    json::set_default(&mut joined, kubeadm::JOINS_CONTROL_PLANE, json::object());

    let mut machines = Vec::new();
    for config in [first, joined] {
        machines.push(DesiredMachine {
            annotation: Some((keys::CLUSTER_CONFIGURATION, cluster_configuration.to_string())),
            config: Some((kinds::KUBEADM_CONFIG, api, config)),
        });
    }
    machines
}
