//! The annotations whose values or company Cluster API's webhooks check.

use serde_json::Value;

use super::request::{AdmissionRequest, is_known};
use crate::apiserver::refusal::Refusal;
use crate::model::{ClusterClass, ControllerKind};
use crate::schema::release::Behavior;
use crate::schema::{autoscaler, keys};
use crate::tree::json;

const PREFLIGHT_CHECKS: [&str; 4] =
    ["All", "ControlPlaneIsStable", "KubeadmVersionSkew", "KubernetesVersionSkew"];

/// Upstream: `validateSkippedMachineSetPreflightChecks`.
pub fn validate_skipped_preflight_checks(request: &AdmissionRequest) -> Result<(), Refusal> {
    let Some(skipped) = known_value(request, keys::SKIP_PREFLIGHT) else { return Ok(()) };
    if skipped.is_empty() || !request.release.has(Behavior::MachineSetPreflightByDefault) {
        return Ok(());
    }
    let mut checks = PREFLIGHT_CHECKS.to_vec();
    if request.release.has(Behavior::TopologyPreflight) {
        checks.push("ControlPlaneVersionSkew");
    }
    if skipped.split(',').all(|name| checks.contains(&name.trim())) {
        return Ok(());
    }
    let expected = format!("a list of {}", checks.join(", "));
    Err(Refusal::AnnotationValue { key: keys::SKIP_PREFLIGHT, expected })
}

/// Upstream: `validateTopology`.
pub fn validate_upgrade_concurrency(request: &AdmissionRequest) -> Result<(), Refusal> {
    let key = keys::UPGRADE_CONCURRENCY;
    match known_value(request, key).map(str::parse::<i64>) {
        None | Some(Ok(1..)) => Ok(()),
        Some(_) => Err(Refusal::AnnotationValue { key, expected: "1 or more".to_owned() }),
    }
}

/// Workers cannot have both replicas and an autoscaler's annotation, be it their own or their
/// class's. Upstream: `validateAutoscalerAnnotationsForCluster`.
pub fn validate_autoscaled(cluster: &Value, class: Option<&ClusterClass>) -> Result<(), Refusal> {
    for entry in json::items(cluster, "spec.topology.workers.machineDeployments") {
        let class_name = entry["class"].as_str().unwrap_or_default();
        let of_class =
            class.and_then(|class| class.spec.worker_class(ControllerKind::Deployment, class_name));
        let is_annotated = |key: &str| {
            entry["metadata"]["annotations"].get(key).is_some()
                || of_class.is_some_and(|worker| worker.metadata.is_annotated(key))
        };
        let is_autoscaled =
            is_annotated(keys::AUTOSCALER_MIN_SIZE) || is_annotated(autoscaler::MAX_SIZE);
        if is_autoscaled && !entry["replicas"].is_null() {
            let name = entry["name"].as_str().unwrap_or_default();
            return Err(Refusal::ReplicasOfAutoscaled(name.to_owned()));
        }
    }
    Ok(())
}

fn known_value<'a>(request: &'a AdmissionRequest, key: &str) -> Option<&'a str> {
    let value = request.new["metadata"]["annotations"][key].as_str()?;
    is_known(value).then_some(value)
}
