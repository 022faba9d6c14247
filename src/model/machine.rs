//! A Machine, with the objects that were cloned for it.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::provider_object::ProviderObject;
use super::remediation::RemediationRecord;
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
    /// The MachineSet that has it, or will adopt it.
    pub set: Option<String>,
    /// `Missing` also where the Machine has no reference to one.
    pub config: Lookup<ProviderObject>,
    pub infrastructure: Lookup<ProviderObject>,
    /// False where it runs no kubelet.
    pub expects_node: bool,
}

/// How a Machine belongs to its group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ownership {
    Owned,
    /// It has no controller, and the group's will adopt it.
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
    pub deletion: Timeouts,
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
pub struct Timeouts {
    pub node_drain_timeout_seconds: Option<u32>,
    pub node_volume_detach_timeout_seconds: Option<u32>,
    pub node_deletion_timeout_seconds: Option<u32>,
}

impl Spec for MachineSpec {
    fn lacks(&self, _: &GroupKind) -> Option<&'static str> {
        self.infrastructure_ref
            .as_ref()
            .is_none_or(|reference| reference.name.is_empty())
            .then_some("infrastructureRef")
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

    /// Whether it has come up: with a Node, or with its infrastructure where it is to have none.
    pub fn has_joined(&self) -> bool {
        self.has_node()
            || (!self.expects_node && self.status.infrastructure_provisioned == Some(true))
    }

    /// What the Machine runs, once it has a Node.
    pub fn running_version(&self) -> Option<&str> {
        if self.has_node() {
            self.status.kubelet_version.as_deref().or(self.version())
        } else {
            None
        }
    }

    /// Its bootstrap config and its infrastructure machine, as far as they were found.
    pub fn provider_objects(&self) -> impl Iterator<Item = &ProviderObject> {
        self.config.found().into_iter().chain(self.infrastructure.found())
    }

    /// ` (Node ip-10-0-3-17)`, unless the Node has the Machine's own name.
    pub fn node_in_brackets(&self) -> String {
        let node = self.status.node.as_ref().filter(|node| *node != self.name());
        node.map(|node| format!(" (Node {node})")).unwrap_or_default()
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

    /// Whether an annotation asks for its deletion or its remediation.
    pub fn is_marked_to_go(&self) -> bool {
        [keys::DELETE_MACHINE, keys::REMEDIATE_MACHINE]
            .iter()
            .any(|key| self.meta.is_annotated(key))
    }

    /// A Machine with no status at all, as after a restore, may well be running.
    pub fn is_unreported(&self) -> bool {
        self.is_stale()
            && self.status.observed_generation.is_none()
            && self.status.condition(conditions::READY).is_none()
            && !self.has_node()
    }

    /// Whether it has come up, and nothing says that it is not fit to serve.
    pub fn is_ready(&self) -> bool {
        // Its conditions wait for a Node all the same.
        if !self.has_node() {
            return self.has_joined() && !self.is_deleting();
        }
        let summary = [conditions::AVAILABLE, conditions::READY]
            .into_iter()
            .find_map(|name| self.status.condition(name));
        !self.is_deleting() && summary.is_none_or(|condition| condition.is_true())
    }

    /// An owner marks what it deletes for a health check. An unhealthy Machine that a rollout
    /// deletes has no such mark.
    pub fn is_being_remediated(&self) -> bool {
        let marks = [reason::MACHINE_DELETING, reason::REMEDIATION_IN_PROGRESS];
        let mut conditions =
            self.status.all_conditions().filter(|it| it.name == conditions::OWNER_REMEDIATED);
        self.is_deleting()
            && conditions.any(|it| it.is_true() || marks.contains(&it.reason.as_str()))
    }

    /// Whether its controller has found the current Machine not to be up to date.
    pub fn is_called_outdated(&self) -> bool {
        self.fresh_condition(conditions::UP_TO_DATE)
            .is_some_and(|it| it.is_false() && it.reason == reason::NOT_UP_TO_DATE)
    }

    /// Sorts the oldest first, as the controllers do.
    pub fn seniority(&self) -> (Option<jiff::Timestamp>, &str) {
        (self.meta.created, self.name())
    }
}
