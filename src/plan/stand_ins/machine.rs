//! What every stand-in has, whoever its owner is.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::model::{Cluster, Owner};
use crate::plan::{controller_reference, made};
use crate::schema::kinds::{Api, GroupKind};
use crate::schema::references::Reference;
use crate::schema::{conditions, keys};
use crate::store::Object;

/// All that any controller asks of a Machine before it goes on.
const HEALTHY: [&str; 10] = [
    conditions::READY,
    conditions::AVAILABLE,
    conditions::NODE_READY,
    conditions::NODE_HEALTHY,
    conditions::API_SERVER_POD_HEALTHY,
    conditions::CONTROLLER_MANAGER_POD_HEALTHY,
    conditions::SCHEDULER_POD_HEALTHY,
    conditions::AGENT_HEALTHY,
    conditions::ETCD_POD_HEALTHY,
    conditions::ETCD_MEMBER_HEALTHY,
];

pub struct Maker<'a> {
    pub cluster: &'a Cluster<'a>,
    pub owner: &'a Owner,
    pub now: Timestamp,
}

impl Maker<'_> {
    /// No real object can have it.
    pub fn name(&self, at: usize) -> String {
        format!("{} #{}", self.owner.reference(), at + 1)
    }

    /// It is as old as it can be, once a forced rollout whose time has come is over.
    pub fn metadata(&self, name: &str, owner: &Reference) -> Value {
        let forced = self.owner.spec.rollout.after.filter(|after| *after <= self.now);
        json!({
            "name": name,
            "namespace": self.cluster.namespace,
            "creationTimestamp": forced.unwrap_or(Timestamp::UNIX_EPOCH).saturating_add(SignedDuration::from_secs(1)).ok(),
            "labels": {keys::CLUSTER_NAME: self.cluster.name},
            "ownerReferences": [controller_reference(owner)],
        })
    }

    /// A healthy Machine of the owner's, in v1beta2.
    pub fn machine(&self, name: &str) -> Value {
        let version = self.owner.spec.version();
        let infrastructure = self.infrastructure_kind();
        json!({
            "metadata": self.metadata(name, &self.owner.reference()),
            "spec": {
                "clusterName": self.cluster.name,
                "version": version,
                "infrastructureRef": {"apiGroup": infrastructure.group, "kind": infrastructure.kind, "name": self.name(0)},
            },
            "status": {
                "nodeRef": {"name": name},
                "nodeInfo": {"kubeletVersion": version},
                "conditions": HEALTHY.map(|condition| json!({"type": condition, "status": "True"})),
            },
        })
    }

    /// One for all of them. Only the template that it names is compared.
    pub fn infrastructure(&self) -> Option<Object> {
        let mut metadata = self.metadata(&self.name(0), &self.owner.reference());
        if let Some(Reference { kind, name }) = &self.owner.spec.template.spec.infrastructure_ref {
            metadata["annotations"] = json!({keys::CLONED_FROM_NAME: name, keys::CLONED_FROM_GROUP_KIND: kind.to_string()});
        }
        made(&self.infrastructure_kind(), Api::V1beta2, json!({"metadata": metadata}))
    }

    fn infrastructure_kind(&self) -> GroupKind {
        let template = self.owner.spec.template.spec.infrastructure_ref.as_ref().map(|it| &it.kind);
        let (group, kind) = template
            .map_or(("infrastructure.cluster.x-k8s.io", "Machine"), |it| (&it.group, &it.kind));
        GroupKind::new(group, kind.trim_end_matches("Template"))
    }
}
