//! The webhooks of MachineDeployments, MachineSets and MachinePools. Upstream: `validate` of each
//! kind, in `core/webhooks/admission`.

use serde::Deserialize;
use serde_json::Value;

use super::request::AdmissionRequest;
use super::{annotations, versions};
use crate::apiserver::refusal::Refusal;
use crate::schema::kinds;
use crate::schema::release::Behavior;
use crate::schema::selector::{LabelSelector, Labels};
use crate::schema::units::IntOrPercent;
use crate::tree::opaque;

const STRATEGIES: &[&str] = &["RollingUpdate", "OnDelete"];
const DELETION_ORDERS: &[&str] = &["Random", "Newest", "Oldest"];

pub fn validate(request: &AdmissionRequest) -> Result<(), Refusal> {
    let cluster = request.text("spec.clusterName");
    if request.old.is_some() && request.old_text("spec.clusterName") != cluster {
        return Err(Refusal::Immutable("spec.clusterName".to_owned()));
    }
    if request.release.has(Behavior::StrictWorkerSpecs)
        && let Some(cluster) = cluster
        && let Some(in_template) = request.text("spec.template.spec.clusterName")
        && cluster != in_template
    {
        return Err(Refusal::ClusterNamesDiffer);
    }
    versions::validate_syntax(request, "spec.template.spec.version")?;
    if *request.kind == kinds::MACHINE_POOL {
        return Ok(());
    }
    annotations::validate_skipped_preflight_checks(request)?;
    validate_selector(request)?;
    if request.brings_unknown_strategy(STRATEGIES) {
        return Err(Refusal::NotOneOf { what: "the strategy", known: STRATEGIES });
    }
    if request.brings_unknown_value("spec.deletion.order", DELETION_ORDERS) {
        return Err(Refusal::NotOneOf { what: "the deletion order", known: DELETION_ORDERS });
    }
    validate_rolling_update(request, |field| {
        request.get(&format!("spec.rollout.strategy.rollingUpdate.{field}"))
    })?;
    validate_amount("maxInFlight", request.get("spec.remediation.maxInFlight"))
}

fn validate_selector(request: &AdmissionRequest) -> Result<(), Refusal> {
    let selector =
        request.get("spec.selector").and_then(|value| LabelSelector::deserialize(value).ok());
    let labels = request
        .get("spec.template.metadata.labels")
        .and_then(|value| Labels::deserialize(value).ok());
    let labels = labels.unwrap_or_default();
    let is_known = labels.values().all(|value| opaque::of(value).is_none());
    if is_known && selector.is_some_and(|selector| !selector.matches(&labels)) {
        Err(Refusal::SelectorMisses)
    } else {
        Ok(())
    }
}

/// Upstream: `validateRolloutStrategy`.
pub fn validate_rolling_update<'a>(
    request: &AdmissionRequest,
    amount: impl Fn(&str) -> Option<&'a Value>,
) -> Result<(), Refusal> {
    validate_amount("maxSurge", amount("maxSurge"))?;
    validate_amount("maxUnavailable", amount("maxUnavailable"))?;
    let is_zero = |field: &str| amount(field).is_some_and(|amount| *amount == 0 || amount == "0%");
    if request.release.has(Behavior::StrictWorkerSpecs)
        && is_zero("maxSurge")
        && is_zero("maxUnavailable")
    {
        return Err(Refusal::NoRoomToRoll);
    }
    Ok(())
}

/// Upstream: `GetScaledValueFromIntOrPercent`.
fn validate_amount(field: &'static str, amount: Option<&Value>) -> Result<(), Refusal> {
    match amount.and_then(Value::as_str) {
        Some(text)
            if !opaque::is_placeholder(text)
                && IntOrPercent::Text(text.to_owned()).percent().is_none() =>
        {
            Err(Refusal::NotAnAmount(field))
        }
        _ => Ok(()),
    }
}
