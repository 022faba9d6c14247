//! What a report says of one Machine.

use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Change, ObjectName};
use crate::analysis::Via;
use crate::analysis::{
    Cause, DepartureCode, HealthState, InPlace, Key, MachineStage, Phase, ReasonCode, Replacer,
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
    /// Of a control plane Machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub certificates_expire: Option<Timestamp>,
    /// With `plan`, as it would be after the change. One certain reason makes it `outdated`.
    pub verdict: Verdict,
    /// With `unknown` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// What keeps the verdict unknown, or qualifies it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// `plan` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict_before: Option<Verdict>,
    /// `plan` only: the change reaches it, with an effect that cannot be known.
    #[serde(default, skip_serializing_if = "super::is_false")]
    pub not_predicted: bool,
    /// In a plan: the change makes it outdated, or sets it going in another way.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replaced: bool,
    pub phase: Phase,
    /// When it goes, within its group. Where the controller draws lots, the earliest place it can
    /// take.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<usize>,
    /// The latest place, where the controller draws lots.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest_order: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<Replacer>,
    /// Why it is being deleted, where it is not outdated.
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
    /// The condition by which a Machine that has a Node is not ready, however young it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_ready: Option<Complaint>,
    /// Its other failing conditions and those of its objects, however young they are.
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

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
pub struct Reason {
    pub code: ReasonCode,
    pub message: String,
    pub changes: Vec<Change>,
    /// That of all its changes together.
    #[serde(default, skip_serializing_if = "Via::is_empty")]
    pub via: Via,
    /// The part of the message that tells of the topology's version.
    #[serde(skip)]
    pub of_topology: Option<String>,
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
    /// For an unhealthy Machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remediation: Option<Remedy>,
    /// The health checks that may cover it could not be seen.
    #[serde(skip)]
    pub is_unseen: bool,
    /// Equal for the same trouble on another Machine.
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
    /// True where nothing that objects can show stands in the way.
    pub allowed: bool,
    pub message: String,
}

impl Activity {
    /// `draining for 12m: Pod shop/cart-0: cannot evict pod`.
    pub fn in_words(&self, now: Timestamp) -> String {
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
}
