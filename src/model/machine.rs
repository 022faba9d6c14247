//! A Machine, with the objects that were cloned for it.

use std::ops::Deref;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::condition::Condition;
use super::meta::Meta;
use super::provider_object::ProviderObject;
use super::resource::{Resource, Spec};
use crate::schema::conditions::{self, reason};
use crate::schema::keys;
use crate::schema::kinds::GroupKind;
use crate::schema::references::Reference;
use crate::store::Lookup;

#[derive(Debug)]
pub struct Machine {
    pub resource: Resource<MachineSpec>,
    pub ownership: Ownership,
    /// The name of the MachineSet that owns the Machine, or will adopt it.
    pub set: Option<String>,
    /// The bootstrap config, which is `Missing` also where the Machine refers to none.
    pub config: Lookup<ProviderObject>,
    pub infrastructure: Lookup<ProviderObject>,
    /// This is false for a Machine that runs no kubelet.
    pub expects_node: bool,
}

/// How a Machine belongs to its group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ownership {
    Owned,
    /// The Machine has no controller, and the group's owner will adopt it.
    Orphan,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MachineSpec {
    pub cluster_name: Option<String>,
    pub version: Option<String>,
    pub failure_domain: Option<String>,
    #[serde(rename = "providerID")]
    pub provider_id: Option<String>,
    pub bootstrap: Bootstrap,
    pub infrastructure_ref: Option<Reference>,
    pub deletion: DeletionTimeouts,
    pub min_ready_seconds: Option<u32>,
    pub readiness_gates: Option<Vec<Value>>,
    pub taints: Option<Vec<Value>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bootstrap {
    pub config_ref: Option<Reference>,
    pub data_secret_name: Option<String>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeletionTimeouts {
    pub node_drain_timeout_seconds: Option<u32>,
    pub node_volume_detach_timeout_seconds: Option<u32>,
    pub node_deletion_timeout_seconds: Option<u32>,
}

impl Spec for MachineSpec {
    fn missing_field(&self, _: &GroupKind) -> Option<&'static str> {
        match &self.infrastructure_ref {
            Some(reference) if !reference.name.is_empty() => None,
            _ => Some("infrastructureRef"),
        }
    }
}

impl Deref for Machine {
    type Target = Resource<MachineSpec>;

    fn deref(&self) -> &Self::Target {
        &self.resource
    }
}

impl Machine {
    pub fn version(&self) -> Option<&str> {
        self.spec.version.as_deref().filter(|version| !version.is_empty())
    }

    pub fn has_node(&self) -> bool {
        self.status.node.is_some()
    }

    /// Whether the Machine has a Node. For one that runs no kubelet, it is enough that its
    /// infrastructure is provisioned.
    pub fn has_joined(&self) -> bool {
        self.has_node()
            || (!self.expects_node && self.status.infrastructure_provisioned == Some(true))
    }

    /// The Kubernetes version that the Machine runs, once it has a Node.
    pub fn running_version(&self) -> Option<&str> {
        if self.has_node() {
            self.status.kubelet_version.as_deref().or(self.version())
        } else {
            None
        }
    }

    /// The bootstrap config and the infrastructure machine, as far as they were found.
    pub fn provider_objects(&self) -> impl Iterator<Item = &ProviderObject> {
        self.config.found().into_iter().chain(self.infrastructure.found())
    }

    /// Returns ` (Node ip-10-0-3-17)`, or nothing if the Node has the Machine's own name.
    pub fn node_in_brackets(&self) -> String {
        match &self.status.node {
            Some(node) if node != self.name() => format!(" (Node {node})"),
            _ => String::new(),
        }
    }

    /// How many replacements in a row a control plane remediated before it made this one.
    pub fn failed_predecessors(&self) -> u32 {
        RemediationRecord::in_annotation(&self.meta, keys::REMEDIATION_FOR)
            .map_or(0, |record| record.retry_count)
    }

    pub fn is_control_plane(&self) -> bool {
        self.meta.labels.contains_key(keys::CONTROL_PLANE)
    }

    pub fn is_updating_in_place(&self) -> bool {
        self.meta.is_annotated(keys::UPDATE_IN_PROGRESS)
            || self.meta.has_pending_hook(keys::UPDATE_MACHINE)
    }

    /// Whether an annotation asks for the Machine's deletion or its remediation.
    pub fn is_marked_for_removal(&self) -> bool {
        self.meta.is_annotated(keys::DELETE_MACHINE)
            || self.meta.is_annotated(keys::REMEDIATE_MACHINE)
    }

    /// Whether the Machine has no status at all, as after a restore. It may well be running.
    pub fn has_no_status(&self) -> bool {
        self.is_stale()
            && self.status.observed_generation.is_none()
            && self.status.condition(conditions::READY).is_none()
            && !self.has_node()
    }

    /// Whether the Machine has joined, and nothing says that it is unfit to serve.
    pub fn is_ready(&self) -> bool {
        if self.is_deleting() {
            return false;
        }
        // The conditions wait for a Node even where none is to come, so they say nothing here.
        if !self.has_node() {
            return self.has_joined();
        }
        if let Some(available) = self.status.condition(conditions::AVAILABLE) {
            return available.is_true();
        }
        self.status.condition(conditions::READY).is_none_or(Condition::is_true)
    }

    /// An owner sets `OwnerRemediated` on a Machine that it deletes for a health check. An
    /// unhealthy Machine that a rollout deletes has no such mark.
    pub fn is_being_remediated(&self) -> bool {
        if !self.is_deleting() {
            return false;
        }
        let reasons = [reason::MACHINE_DELETING, reason::REMEDIATION_IN_PROGRESS];
        self.status.all_conditions().any(|condition| {
            condition.name == conditions::OWNER_REMEDIATED
                && (condition.is_true() || reasons.contains(&condition.reason.as_str()))
        })
    }

    /// Whether a fresh `UpToDate` condition says that the Machine is outdated.
    pub fn has_outdated_condition(&self) -> bool {
        let Some(up_to_date) = self.fresh_condition(conditions::UP_TO_DATE) else { return false };
        up_to_date.is_false() && up_to_date.reason == reason::NOT_UP_TO_DATE
    }

    /// A key that sorts the oldest Machine first, as the controllers do.
    pub fn oldest_first_key(&self) -> (Option<Timestamp>, &str) {
        (self.meta.created, self.name())
    }
}

/// What a control plane records of a remediation, in an annotation on itself and then on the new
/// Machine. Upstream: `RemediationData` in `remediation.go`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RemediationRecord {
    pub machine: String,
    pub timestamp: Timestamp,
    #[serde(default)]
    pub retry_count: u32,
}

impl RemediationRecord {
    pub fn in_annotation(meta: &Meta, key: &str) -> Option<Self> {
        serde_json::from_str(meta.annotation(key)?).ok()
    }
}
