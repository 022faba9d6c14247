//! What a report says about one Machine.

use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::change::Reason;
use super::common::{ObjectName, is_false};
use crate::analysis::{
    DepartureCode, HealthState, InPlace, Key, MachineStage, Phase, ReplacedBy, UnknownCause,
    Verdict,
};
use crate::words;

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Machine {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubelet_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_domain: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created: Option<Timestamp>,
    /// When the certificates of a control plane Machine expire.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificates_expire: Option<Timestamp>,
    /// One certain reason makes a Machine `outdated`. `plan` gives the verdict after the change.
    pub verdict: Verdict,
    /// Why the verdict is `unknown`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<UnknownCause>,
    /// What keeps the verdict unknown, or qualifies it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// `plan` only: the verdict without the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict_before: Option<Verdict>,
    /// `plan` only: the change reaches it, with an effect that cannot be known.
    #[serde(default, skip_serializing_if = "is_false")]
    pub not_predicted: bool,
    /// `plan` only: the change would make it outdated, unblock its rollout, or have it remediated.
    #[serde(default, skip_serializing_if = "is_false")]
    pub replaced: bool,
    pub phase: Phase,
    /// Its place in the order in which its group's Machines are deleted. If the controller picks at
    /// random, this is the earliest possible place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<usize>,
    /// The latest possible place, if the controller picks at random.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest_order: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<ReplacedBy>,
    /// Why a Machine that is not outdated is being deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub departure: Option<Departure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub in_place: Option<InPlace>,
    pub reasons: Vec<Arc<Reason>>,
    pub health: Health,
    /// Its infrastructure machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub infrastructure: Option<ObjectName>,
    #[serde(rename = "providerID", skip_serializing_if = "Option::is_none")]
    pub provider_id: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<String>,
    /// The condition that makes a Machine with a Node not ready, however recently it changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_ready: Option<Complaint>,
    /// Its other failing conditions and those of its objects, however recently they changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<Complaint>,
    /// What it is doing, while it starts, is updated in place or is deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity: Option<Activity>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Complaint {
    pub object: ObjectName,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Activity {
    pub stage: MachineStage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// What its objects say that it waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// When a timeout ends the stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub state: HealthState,
    /// When a running timeout makes it unhealthy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The MachineHealthChecks that cover it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    /// Whether an unhealthy Machine is remediated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remediation: Option<Remedy>,
    /// The health checks that may cover it could not be seen.
    #[serde(skip)]
    pub are_checks_unseen: bool,
    /// The same problem on another Machine has the same key.
    #[serde(skip)]
    pub cause: Key,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Departure {
    pub code: DepartureCode,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Remedy {
    /// True if nothing that the objects show would prevent the remediation.
    pub allowed: bool,
    pub message: String,
}

impl Activity {
    /// Gives `draining for 12m: Pod shop/cart-0: cannot evict pod`.
    pub fn describe(&self, now: Timestamp) -> String {
        let mut text = self.stage.to_string();
        if let Some(since) = self.since {
            text += &format!(" for {}", words::age(since, now));
        }
        if let Some(cause) = &self.cause {
            text += &format!(": {cause}");
        }
        text
    }
}

impl Machine {
    pub fn is_outdated(&self) -> bool {
        self.verdict == Verdict::Outdated
    }

    /// Whether a rollout or a health check will replace the Machine, or update it in place.
    pub fn will_be_changed(&self) -> bool {
        self.is_outdated() || self.replaced_by.is_some()
    }
}
