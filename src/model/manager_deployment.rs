//! The Deployments that run the controllers of Cluster API and its providers.

use jiff::Timestamp;
use serde_json::json;

use super::provider_object::ProviderObject;
use crate::schema::{conditions, keys, kinds};
use crate::store::{Object, Store};

/// A controller's Deployment that has no available Pod.
pub struct DownController {
    /// The value of its provider label, such as `cluster-api`.
    pub provider: String,
    pub deployment: ProviderObject,
    pub since: Option<Timestamp>,
    pub is_scaled_to_zero: bool,
}

impl DownController {
    pub fn all(store: &Store) -> Vec<Self> {
        let mut down = Vec::new();
        for object in store.of_kind(&kinds::DEPLOYMENT) {
            if let Ok(deployment) = ProviderObject::parse(object) {
                down.extend(Self::if_down(deployment));
            }
        }
        down
    }

    fn if_down(deployment: ProviderObject) -> Option<Self> {
        let provider = deployment.meta.label(keys::PROVIDER)?.to_owned();
        let status = deployment.status();
        // A manifest has no status, and so proves nothing.
        if status.observed_generation.is_none() || status.available_replicas > Some(0) {
            return None;
        }
        let since = match status.condition(conditions::AVAILABLE) {
            Some(available) if available.is_false() => available.since,
            _ => None,
        };
        Some(Self {
            provider,
            since,
            is_scaled_to_zero: deployment.spec().is_ok_and(|spec| spec["replicas"] == 0),
            deployment,
        })
    }

    /// A copy of the Deployment with only the fields that show it to be down. Its Pod template is
    /// left out, since that may hold credentials.
    pub(super) fn evidence(&self) -> Option<Object> {
        let object = &self.deployment.object;
        let whole = object.value().ok()?;
        Some(object.with(&json!({
            "apiVersion": object.api_version.as_str(),
            "kind": object.kind.kind,
            "metadata": {
                "name": object.name,
                "namespace": object.namespace,
                "labels": {keys::PROVIDER: self.provider},
            },
            "spec": {"replicas": whole["spec"]["replicas"]},
            "status": whole["status"],
        })))
    }
}
