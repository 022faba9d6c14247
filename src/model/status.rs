//! One status for every kind and both API versions. Each kind fills in the fields that it has.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::condition::Condition;
use crate::schema::conditions;
use crate::schema::kinds::Api;
use crate::schema::release::Release;
use crate::schema::services::Service;
use crate::store::Object;
use crate::tree::json::null_is_default;

#[derive(Debug, Default)]
pub struct Status {
    pub observed_generation: Option<i64>,
    /// The v1beta2 conditions, or the only conditions of another provider's kind.
    pub conditions: Vec<Condition>,
    /// The v1beta1 conditions.
    pub legacy_conditions: Vec<Condition>,
    /// A failure that the provider calls terminal.
    pub failure: Option<String>,
    /// A failure that the provider may recover from.
    pub error: Option<String>,
    pub node: Option<String>,
    pub kubelet_version: Option<String>,
    pub certificates_expire: Option<Timestamp>,
    pub deletion: DeletionStatus,
    pub replicas: Option<u32>,
    pub ready_replicas: Option<u32>,
    pub available_replicas: Option<u32>,
    pub up_to_date_replicas: Option<u32>,
    /// Only a Cluster has this count and the next.
    pub worker_replicas: Option<u32>,
    pub control_plane_replicas: Option<u32>,
    pub version: Option<String>,
    pub versions: Vec<VersionCount>,
    /// The version that a managed service upgraded itself to.
    pub auto_upgrade_version: Option<String>,
    pub ready: Option<bool>,
    /// Whether a pool's infrastructure machine is up to date, by its provider's own comparison.
    pub latest_model_applied: Option<bool>,
    pub control_plane_initialized: Option<bool>,
    pub infrastructure_provisioned: Option<bool>,
    /// The failure domains that take control plane Machines.
    pub failure_domains: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct DeletionStatus {
    #[serde(rename = "nodeDrainStartTime")]
    pub drain_started: Option<Timestamp>,
    #[serde(rename = "waitForNodeVolumeDetachStartTime")]
    pub volume_wait_started: Option<Timestamp>,
    #[serde(rename = "waitForPreDrainHookStartTime")]
    pub pre_drain_wait_started: Option<Timestamp>,
    #[serde(rename = "waitForPreTerminateHookStartTime")]
    pub pre_terminate_wait_started: Option<Timestamp>,
}

#[derive(Debug, Deserialize)]
pub struct VersionCount {
    pub version: String,
    pub replicas: Option<u32>,
}

/// A status as the object has it. Its nested `v1beta2` and `deprecated.v1beta1` parts have the same
/// shape.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct RawStatus {
    observed_generation: Option<i64>,
    #[serde(deserialize_with = "null_is_default")]
    conditions: Vec<Condition>,
    v1beta2: Option<Box<RawStatus>>,
    deprecated: Option<Deprecated>,
    failure_reason: Option<String>,
    failure_message: Option<String>,
    error_message: Option<String>,
    node_ref: Option<NodeReference>,
    node_info: Option<NodeInfo>,
    certificates_expiry_date: Option<Timestamp>,
    deletion: Option<DeletionStatus>,
    replicas: Option<u32>,
    ready_replicas: Option<u32>,
    available_replicas: Option<u32>,
    up_to_date_replicas: Option<u32>,
    updated_replicas: Option<u32>,
    workers: Option<Box<RawStatus>>,
    control_plane: Option<ReplicaCount>,
    version: Option<String>,
    current_version: Option<String>,
    #[serde(deserialize_with = "null_is_default")]
    versions: Vec<VersionCount>,
    auto_upgrade_version: Option<String>,
    ready: Option<bool>,
    latest_model_applied: Option<bool>,
    initialized: Option<bool>,
    infrastructure_ready: Option<bool>,
    initialization: Option<Initialization>,
    failure_domains: Option<FailureDomains>,
}

#[derive(Default, Deserialize)]
struct Deprecated {
    v1beta1: Option<Box<RawStatus>>,
}

#[derive(Deserialize)]
struct ReplicaCount {
    replicas: Option<u32>,
}

#[derive(Deserialize)]
struct NodeReference {
    name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NodeInfo {
    kubelet_version: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Initialization {
    control_plane_initialized: Option<bool>,
    infrastructure_provisioned: Option<bool>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list or a map of failure domains")]
enum FailureDomains {
    List(Vec<FailureDomain>),
    Map(BTreeMap<String, FailureDomain>),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FailureDomain {
    name: String,
    control_plane: bool,
}

impl Status {
    pub(super) fn new(raw: RawStatus, object: &Object) -> Self {
        // Each API version has its own fields at the top, and nests those of the other.
        let is_v1beta1_layout = raw.v1beta2.is_some()
            || (object.kind.is_upstream() && object.api() == Some(Api::V1beta1));
        let v1beta2 = raw.v1beta2.unwrap_or_default();
        let v1beta1 = raw.deprecated.unwrap_or_default().v1beta1.unwrap_or_default();
        let (conditions, legacy_conditions) = if is_v1beta1_layout {
            (v1beta2.conditions, raw.conditions)
        } else {
            (raw.conditions, v1beta1.conditions)
        };
        let observed_generation = match raw.observed_generation {
            Some(generation) => Some(generation),
            None => generation_in_conditions(&conditions, object),
        };
        let failure = non_empty(raw.failure_message)
            .or(non_empty(v1beta1.failure_message))
            .or(non_empty(raw.failure_reason))
            .or(non_empty(v1beta1.failure_reason));
        let workers = raw.workers.or(v1beta2.workers);
        let control_plane = raw.control_plane.or(v1beta2.control_plane);
        let initialization = raw.initialization.unwrap_or_default();
        Self {
            observed_generation,
            conditions,
            legacy_conditions,
            failure,
            error: non_empty(raw.error_message),
            node: raw.node_ref.and_then(|node| non_empty(node.name)),
            kubelet_version: raw.node_info.and_then(|info| non_empty(info.kubelet_version)),
            certificates_expire: raw.certificates_expiry_date,
            deletion: raw.deletion.unwrap_or_default(),
            replicas: raw.replicas,
            ready_replicas: raw.ready_replicas,
            available_replicas: raw.available_replicas,
            up_to_date_replicas: raw
                .up_to_date_replicas
                .or(raw.updated_replicas)
                .or(v1beta2.up_to_date_replicas),
            worker_replicas: workers.and_then(|workers| workers.replicas),
            control_plane_replicas: control_plane.and_then(|count| count.replicas),
            version: non_empty(raw.version).or(non_empty(raw.current_version)),
            versions: raw.versions,
            auto_upgrade_version: non_empty(raw.auto_upgrade_version),
            ready: raw.ready,
            latest_model_applied: raw.latest_model_applied,
            control_plane_initialized: initialization.control_plane_initialized.or(raw.initialized),
            infrastructure_provisioned: initialization
                .infrastructure_provisioned
                .or(raw.infrastructure_ready),
            failure_domains: raw
                .failure_domains
                .map(FailureDomains::for_control_plane)
                .unwrap_or_default(),
        }
    }

    /// Whether a control plane has never served.
    pub fn is_uninitialized(&self) -> bool {
        self.control_plane_initialized != Some(true) && self.ready != Some(true)
    }

    pub fn all_conditions(&self) -> impl Iterator<Item = &Condition> {
        self.conditions.iter().chain(&self.legacy_conditions)
    }

    /// Whether `condition` was set for the object's `generation`. For a condition that names no
    /// generation, the status's own `observedGeneration` counts.
    pub fn is_fresh(&self, condition: &Condition, generation: Option<i64>) -> bool {
        let own = condition.observed_generation.filter(|observed| *observed > 0);
        match (own.or(self.observed_generation), generation) {
            (Some(observed), Some(generation)) => observed == generation,
            _ => true,
        }
    }

    /// The fresh conditions that say that something is wrong, however recently they turned.
    pub fn failing_conditions(&self, generation: Option<i64>) -> Vec<&Condition> {
        let mut failing = Vec::new();
        for condition in &self.conditions {
            if condition.is_failing(find(&self.legacy_conditions, &condition.name)) {
                failing.push(condition);
            }
        }
        for legacy in self.conditions_only_in_legacy() {
            if legacy.is_failing(None) {
                failing.push(legacy);
            }
        }
        failing.retain(|condition| self.is_fresh(condition, generation));
        failing
    }

    /// The first condition by which a provider says that it has not finished.
    pub fn unfinished_condition(&self) -> Option<&Condition> {
        let mut conditions = self.conditions.iter().chain(self.conditions_only_in_legacy());
        conditions.find(|condition| condition.reports_unfinished_work())
    }

    /// The v1beta1 conditions whose type no v1beta2 condition has.
    fn conditions_only_in_legacy(&self) -> impl Iterator<Item = &Condition> {
        self.legacy_conditions
            .iter()
            .filter(|legacy| find(&self.conditions, &legacy.name).is_none())
    }

    /// The v1beta2 condition of this type, or else the v1beta1 one.
    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.all_conditions().find(|condition| condition.name == name)
    }

    /// Whether [`Self::condition`] is true, whatever the release.
    pub fn is_true(&self, name: &str) -> bool {
        self.condition(name).is_some_and(Condition::is_true)
    }

    /// The condition from the list that the controllers of `release` act on.
    pub fn condition_for_release(&self, name: &str, release: Release) -> Option<&Condition> {
        let prefers_legacy = release.api() == Api::V1beta1 && !self.legacy_conditions.is_empty();
        let list = if prefers_legacy || self.conditions.is_empty() {
            &self.legacy_conditions
        } else {
            &self.conditions
        };
        find(list, name)
    }

    /// Whether the condition that the controllers of `release` act on is true.
    pub fn is_true_for_release(&self, name: &str, release: Release) -> bool {
        self.condition_for_release(name, release).is_some_and(Condition::is_true)
    }

    /// Whether the condition that the controllers of `release` act on is false.
    pub fn is_false_for_release(&self, name: &str, release: Release) -> bool {
        self.condition_for_release(name, release).is_some_and(Condition::is_false)
    }
}

impl FailureDomains {
    /// The names of the failure domains that take control plane Machines.
    fn for_control_plane(self) -> Vec<String> {
        let mut names = Vec::new();
        match self {
            Self::List(domains) => {
                for domain in domains {
                    if domain.control_plane {
                        names.push(domain.name);
                    }
                }
            }
            Self::Map(domains) => {
                for (name, domain) in domains {
                    if domain.control_plane {
                        names.push(name);
                    }
                }
            }
        }
        names
    }
}

/// A provider may state the generation that it observed in its conditions alone. `Paused` does not
/// count, because a controller keeps it fresh even while it does nothing else.
fn generation_in_conditions(conditions: &[Condition], object: &Object) -> Option<i64> {
    if object.kind.is_upstream() {
        return None;
    }
    let generations = conditions
        .iter()
        .filter(|condition| condition.name != conditions::PAUSED)
        .filter_map(|condition| condition.observed_generation)
        .filter(|generation| *generation > 0);
    if Service::of(&object.kind).renews_every_condition {
        generations.min()
    } else {
        generations.max()
    }
}

fn find<'a>(conditions: &'a [Condition], name: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.name == name)
}

fn non_empty(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}
