//! A MachineHealthCheck, in the layout of v1beta2.

use jiff::SignedDuration;
use serde::Deserialize;

use super::resource::{Resource, Spec};
use crate::schema::defaults::STARTUP_TIMEOUT_SECONDS;
use crate::schema::references::Reference;
use crate::schema::selector::LabelSelector;
use crate::schema::units::IntOrPercent;

pub type HealthCheck = Resource<HealthCheckSpec>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HealthCheckSpec {
    pub(super) selector: LabelSelector,
    pub checks: UnhealthyCriteria,
    pub remediation: HealthCheckRemediation,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UnhealthyCriteria {
    node_startup_timeout_seconds: Option<u32>,
    pub unhealthy_node_conditions: Vec<ConditionRule>,
    pub unhealthy_machine_conditions: Vec<ConditionRule>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConditionRule {
    #[serde(rename = "type")]
    pub name: String,
    pub status: String,
    timeout_seconds: u32,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HealthCheckRemediation {
    pub trigger_if: TriggerIf,
    pub template_ref: Option<Reference>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct TriggerIf {
    #[serde(rename = "unhealthyLessThanOrEqualTo")]
    pub at_most: Option<IntOrPercent>,
    #[serde(rename = "unhealthyInRange")]
    pub range: Option<String>,
}

impl Spec for HealthCheckSpec {}

impl HealthCheckSpec {
    /// How long a Machine may be without a Node. A timeout of 0 switches this check off.
    pub fn startup_timeout(&self) -> Option<SignedDuration> {
        match self.checks.node_startup_timeout_seconds.unwrap_or(STARTUP_TIMEOUT_SECONDS) {
            0 => None,
            seconds => Some(SignedDuration::from_secs(seconds.into())),
        }
    }
}

impl ConditionRule {
    pub fn timeout(&self) -> SignedDuration {
        SignedDuration::from_secs(self.timeout_seconds.into())
    }
}
