//! The KubeadmControlPlane's webhook. Upstream:
//! `controlplane/kubeadm/webhooks/admission/kubeadmcontrolplane.go`.

use serde_json::Value;

use super::request::AdmissionRequest;
use super::versions;
use crate::apiserver::refusal::Refusal;
use crate::schema::hidden;
use crate::schema::kinds::Api;
use crate::schema::kubeadm::{self, CLUSTER, HEALTH_CHECK_TIMEOUT, INIT, JOIN};
use crate::tree::path::Path;
use crate::tree::{diff, json};

const CONFIG: &str = "spec.kubeadmConfigSpec";
const EXTERNAL_ETCD: &str = "clusterConfiguration.etcd.external";
const LOCAL_ETCD: &str = "clusterConfiguration.etcd.local";
const FEWEST_RENEWAL_DAYS: i64 = 7;

/// The fields of the kubeadm config that `allowedPaths` leaves out, with the one API version that
/// does, if not both.
const IMMUTABLE: [(&str, Option<Api>); 13] = [
    ("clusterConfiguration.caCertificateValidityPeriodDays", None),
    ("clusterConfiguration.certificatesDir", None),
    ("clusterConfiguration.clusterName", None),
    ("clusterConfiguration.controlPlaneEndpoint", None),
    ("clusterConfiguration.etcd.local.extraEnvs", Some(Api::V1beta1)),
    ("clusterConfiguration.kubernetesVersion", None),
    ("clusterConfiguration.networking", None),
    ("clusterConfiguration.apiVersion", Some(Api::V1beta1)),
    ("clusterConfiguration.kind", Some(Api::V1beta1)),
    ("initConfiguration.apiVersion", Some(Api::V1beta1)),
    ("initConfiguration.kind", Some(Api::V1beta1)),
    ("joinConfiguration.apiVersion", Some(Api::V1beta1)),
    ("joinConfiguration.kind", Some(Api::V1beta1)),
];

/// Upstream: `ValidateCreate` and `ValidateUpdate`.
pub fn validate(request: &AdmissionRequest) -> Result<(), Refusal> {
    let config = canonical(request, request.get(CONFIG));
    versions::validate_syntax(request, "spec.version")?;
    validate_replicas(request, &config)?;
    validate_rollout(request)?;
    validate_timeouts(request, &config)?;
    if json::get(&config, LOCAL_ETCD).is_some() && json::get(&config, EXTERNAL_ETCD).is_some() {
        return Err(Refusal::BothEtcds);
    }
    if request.old.is_none() {
        return Ok(());
    }
    versions::validate_step(request)?;
    validate_config_update(request, &canonical(request, request.get_old(CONFIG)), &config)
}

/// As the webhook's Go types hold it.
fn canonical(request: &AdmissionRequest, config: Option<&Value>) -> Value {
    config.and_then(|config| kubeadm::canonical(config, request.release).ok()).unwrap_or_default()
}

/// Upstream: `validateKubeadmControlPlaneSpec`.
fn validate_replicas(request: &AdmissionRequest, config: &Value) -> Result<(), Refusal> {
    match request.get("spec.replicas").and_then(Value::as_i64) {
        Some(..=0) => Err(Refusal::NoReplicas),
        Some(replicas) if replicas % 2 == 0 && json::get(config, EXTERNAL_ETCD).is_none() => {
            Err(Refusal::EvenReplicas)
        }
        _ => Ok(()),
    }
}

/// Upstream: `validateRolloutAndCertValidityFields`.
fn validate_rollout(request: &AdmissionRequest) -> Result<(), Refusal> {
    let days = request.get("spec.rollout.before.certificatesExpiryDays").and_then(Value::as_i64);
    if days.is_some_and(|days| days < FEWEST_RENEWAL_DAYS) {
        return Err(Refusal::RenewsTooLate(FEWEST_RENEWAL_DAYS));
    }
    if request.brings_unknown_strategy(&["RollingUpdate"]) {
        return Err(Refusal::OnlyRollingUpdate);
    }
    let Some(surge) = request.get("spec.rollout.strategy.rollingUpdate.maxSurge") else {
        return Ok(());
    };
    // `IntValue` makes 0 of any text that is no number, such as a percentage.
    let surge = surge.as_i64().or_else(|| surge.as_str()?.parse().ok()).unwrap_or(0);
    let replicas = request.get("spec.replicas").and_then(Value::as_i64);
    match surge {
        0 if replicas.is_some_and(|replicas| replicas < 3) => Err(Refusal::ScalesInBelowThree),
        0 | 1 => Ok(()),
        _ => Err(Refusal::SurgeAboveOne),
    }
}

/// Upstream: `Validate` in `bootstrap/kubeadm/webhooks/admission`, for a control plane.
fn validate_timeouts(request: &AdmissionRequest, config: &Value) -> Result<(), Refusal> {
    let [init, join] =
        [INIT, JOIN].map(|section| json::get(&config[section], HEALTH_CHECK_TIMEOUT));
    if request.release.api() == Api::V1beta2 && init != join {
        Err(Refusal::TimeoutsDiffer)
    } else {
        Ok(())
    }
}

/// Upstream: `allowedPaths` in `ValidateUpdate`, and `validateClusterConfiguration`.
fn validate_config_update(
    request: &AdmissionRequest,
    old: &Value,
    new: &Value,
) -> Result<(), Refusal> {
    let api = request.release.api();
    let is_changed = |field: &str| {
        let differences =
            diff::diff_at(Path::dotted(field), json::get(old, field), json::get(new, field));
        differences.iter().any(|difference| !hidden::may_be_no_difference(difference))
    };
    for (field, only_in) in IMMUTABLE {
        if only_in.is_none_or(|only| only == api) && is_changed(field) {
            return Err(Refusal::Immutable(format!("{CONFIG}.{field}")));
        }
    }

    let has = |config, field| json::get(config, field).is_some();
    let gains_external_etcd = !has(old, EXTERNAL_ETCD) && has(new, EXTERNAL_ETCD);
    if (has(old, EXTERNAL_ETCD) && !has(new, EXTERNAL_ETCD))
        || (gains_external_etcd && (api == Api::V1beta2 || has(old, LOCAL_ETCD)))
    {
        return Err(Refusal::EtcdMoves);
    }
    // `allowedPaths` has only paths inside these sections, so none of them can go as a whole.
    let mut sections = vec![CLUSTER, INIT, JOIN];
    if api == Api::V1beta1 {
        sections.push(LOCAL_ETCD);
    }
    for section in sections {
        if has(old, section) && !has(new, section) {
            return Err(Refusal::Removed(format!("{CONFIG}.{section}")));
        }
    }
    Ok(())
}
