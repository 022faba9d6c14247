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
    /// New-style conditions, or the only list of another provider's kind.
    pub conditions: Vec<Condition>,
    pub legacy_conditions: Vec<Condition>,
    /// A failure that the provider calls terminal.
    pub failure: Option<String>,
    /// One that it may get over.
    pub error: Option<String>,
    pub node: Option<String>,
    pub kubelet_version: Option<String>,
    pub certificates_expire: Option<Timestamp>,
    pub deletion: Deletion,
    pub replicas: Option<u32>,
    pub ready_replicas: Option<u32>,
    pub available_replicas: Option<u32>,
    pub up_to_date_replicas: Option<u32>,
    /// Of a Cluster.
    pub worker_replicas: Option<u32>,
    pub control_plane_replicas: Option<u32>,
    pub version: Option<String>,
    pub versions: Vec<VersionCount>,
    /// What a managed service upgraded itself to.
    pub auto_upgrade_version: Option<String>,
    pub ready: Option<bool>,
    /// Of a pool's infrastructure machine, by its provider's own comparison.
    pub latest_model_applied: Option<bool>,
    pub control_plane_initialized: Option<bool>,
    pub infrastructure_provisioned: Option<bool>,
    /// The failure domains that take control plane Machines.
    pub failure_domains: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Deletion {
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

/// A status as written. The nested `v1beta2` and `deprecated.v1beta1` parts have the same shape.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Written {
    observed_generation: Option<i64>,
    #[serde(deserialize_with = "null_is_default")]
    conditions: Vec<Condition>,
    v1beta2: Option<Box<Written>>,
    deprecated: Option<Deprecated>,
    failure_reason: Option<String>,
    failure_message: Option<String>,
    error_message: Option<String>,
    node_ref: Option<Named>,
    node_info: Option<NodeInfo>,
    certificates_expiry_date: Option<Timestamp>,
    deletion: Option<Deletion>,
    replicas: Option<u32>,
    ready_replicas: Option<u32>,
    available_replicas: Option<u32>,
    up_to_date_replicas: Option<u32>,
    updated_replicas: Option<u32>,
    workers: Option<Box<Written>>,
    control_plane: Option<Counted>,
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

#[derive(Deserialize)]
struct Deprecated {
    v1beta1: Option<Box<Written>>,
}

#[derive(Deserialize)]
struct Counted {
    replicas: Option<u32>,
}

#[derive(Deserialize)]
struct Named {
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
    pub(super) fn new(mut written: Written, object: &Object) -> Self {
        let is_old_layout = written.v1beta2.is_some()
            || object.kind.is_upstream() && object.api() == Some(Api::V1beta1);
        let newer = *written.v1beta2.take().unwrap_or_default();
        let older = *written
            .deprecated
            .take()
            .and_then(|deprecated| deprecated.v1beta1)
            .unwrap_or_default();
        let (conditions, legacy_conditions) = if is_old_layout {
            (newer.conditions, written.conditions)
        } else {
            (written.conditions, older.conditions)
        };
        let initialization = written.initialization.unwrap_or_default();
        let filled = |text: Option<String>| text.filter(|text| !text.is_empty());
        let node = written.node_ref.and_then(|node| filled(node.name));
        let failures = [
            written.failure_message,
            older.failure_message,
            written.failure_reason,
            older.failure_reason,
        ];
        let domains: Vec<(String, bool)> = match written.failure_domains {
            Some(FailureDomains::List(list)) => {
                list.into_iter().map(|it| (it.name, it.control_plane)).collect()
            }
            Some(FailureDomains::Map(map)) => {
                map.into_iter().map(|(name, it)| (name, it.control_plane)).collect()
            }
            None => Vec::new(),
        };
        Self {
            observed_generation: written
                .observed_generation
                .or_else(|| observed_by_conditions(&conditions, object)),
            conditions,
            legacy_conditions,
            failure: failures.into_iter().find_map(filled),
            error: filled(written.error_message),
            node,
            kubelet_version: written.node_info.and_then(|info| filled(info.kubelet_version)),
            certificates_expire: written.certificates_expiry_date,
            deletion: written.deletion.unwrap_or_default(),
            replicas: written.replicas,
            ready_replicas: written.ready_replicas,
            available_replicas: written.available_replicas,
            up_to_date_replicas: written
                .up_to_date_replicas
                .or(written.updated_replicas)
                .or(newer.up_to_date_replicas),
            worker_replicas: written.workers.or(newer.workers).and_then(|workers| workers.replicas),
            control_plane_replicas: written
                .control_plane
                .or(newer.control_plane)
                .and_then(|it| it.replicas),
            version: filled(written.version).or(filled(written.current_version)),
            versions: written.versions,
            auto_upgrade_version: filled(written.auto_upgrade_version),
            ready: written.ready,
            latest_model_applied: written.latest_model_applied,
            control_plane_initialized: initialization
                .control_plane_initialized
                .or(written.initialized),
            infrastructure_provisioned: initialization
                .infrastructure_provisioned
                .or(written.infrastructure_ready),
            failure_domains: domains
                .into_iter()
                .filter_map(|(name, takes_them)| takes_them.then_some(name))
                .collect(),
        }
    }

    /// Of a control plane that has never served.
    pub fn is_uninitialized(&self) -> bool {
        self.control_plane_initialized != Some(true) && self.ready != Some(true)
    }

    pub fn all_conditions(&self) -> impl Iterator<Item = &Condition> {
        self.conditions.iter().chain(&self.legacy_conditions)
    }

    /// Whether `condition` is of the object's `generation`. One that names no generation goes by
    /// the status as a whole.
    pub fn is_fresh(&self, condition: &Condition, generation: Option<i64>) -> bool {
        let own = condition.observed_generation.filter(|observed| *observed > 0);
        match (own.or(self.observed_generation), generation) {
            (Some(observed), Some(generation)) => observed == generation,
            _ => true,
        }
    }

    /// The fresh conditions that say that something is wrong, however young they are.
    pub fn failing(&self, generation: Option<i64>) -> Vec<&Condition> {
        let mut failing = Vec::new();
        for condition in &self.conditions {
            let twin = self.legacy_conditions.iter().find(|it| it.name == condition.name);
            if condition.is_failing(twin) {
                failing.push(condition);
            }
        }
        for legacy in &self.legacy_conditions {
            let has_twin = self.conditions.iter().any(|it| it.name == legacy.name);
            if !has_twin && legacy.is_failing(None) {
                failing.push(legacy);
            }
        }
        failing.retain(|condition| self.is_fresh(condition, generation));
        failing
    }

    /// The first condition by which a provider says that it has not finished.
    pub fn sign_of_work(&self) -> Option<&Condition> {
        let has_newer_twin = |legacy: &&Condition| {
            self.conditions.iter().any(|condition| condition.name == legacy.name)
        };
        let legacy = self.legacy_conditions.iter().filter(|legacy| !has_newer_twin(legacy));
        self.conditions.iter().chain(legacy).find(|condition| condition.tells_of_unfinished_work())
    }

    /// The new-style condition, or else the legacy one.
    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.all_conditions().find(|condition| condition.name == name)
    }

    /// Whether [`Self::condition`] is true, whatever the release.
    pub fn affirms(&self, name: &str) -> bool {
        self.condition(name).is_some_and(Condition::is_true)
    }

    /// The condition from the list that drives the decisions of `release`.
    pub fn deciding(&self, name: &str, release: Release) -> Option<&Condition> {
        let prefers_legacy = release.api() == Api::V1beta1 && !self.legacy_conditions.is_empty();
        let list = if prefers_legacy || self.conditions.is_empty() {
            &self.legacy_conditions
        } else {
            &self.conditions
        };
        list.iter().find(|condition| condition.name == name)
    }

    /// Whether [`Self::deciding`] is true.
    pub fn holds(&self, name: &str, release: Release) -> bool {
        self.deciding(name, release).is_some_and(Condition::is_true)
    }

    pub fn fails(&self, name: &str, release: Release) -> bool {
        self.deciding(name, release).is_some_and(Condition::is_false)
    }
}

/// A provider may name the generation in its conditions alone. It keeps `Paused` fresh even while
/// it does nothing else.
fn observed_by_conditions(conditions: &[Condition], object: &Object) -> Option<i64> {
    if object.kind.is_upstream() {
        return None;
    }
    let of_work = conditions.iter().filter(|condition| condition.name != conditions::PAUSED);
    let generations =
        of_work.filter_map(|condition| condition.observed_generation).filter(|it| *it > 0);
    if Service::of(&object.kind).renews_every_condition {
        generations.min()
    } else {
        generations.max()
    }
}
