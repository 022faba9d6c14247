//! What the topology controller writes into a group when a field of the topology changes. Upstream:
//! `computeControlPlane`, `computeMachineDeployment` and `computeMachinePool` in
//! `desired_state.go`.

use serde_json::Value;

use crate::analysis::{ReasonCode, Unpredicted};
use crate::model::{ClusterClass, Group, TopologyEntry};
use crate::rules::controllers::interface::FieldRole;
use crate::store::Lookup;
use crate::tree::path::Path;

/// What the controller does with a field of the topology.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopologyField {
    /// The version reaches each group in its turn, which `version.rs` follows.
    Version,
    Replicas,
    FailureDomain,
    RolloutAfter,
    Propagated,
    Setting,
    /// The field goes into what the ClusterClass renders.
    Rendered,
    /// A pool's provider decides what follows from the field.
    LeftToProvider,
    /// A worker's whole entry, which makes or deletes its group, or the order of the entries.
    Entry,
    Unknown,
}

/// These fields are below `spec.topology`.
const TOPOLOGY_FIELDS: [(&str, TopologyField); 4] = [
    ("version", TopologyField::Version),
    ("classRef", TopologyField::Rendered),
    ("variables", TopologyField::Rendered),
    // v1beta1 has this field, and never acted on it.
    ("rolloutAfter", TopologyField::Setting),
];

/// These fields are below the control plane's entry, or a worker's.
const ENTRY_FIELDS: [(&str, TopologyField); 14] = [
    ("class", TopologyField::Rendered),
    ("variables", TopologyField::Rendered),
    ("replicas", TopologyField::Replicas),
    ("failureDomain", TopologyField::FailureDomain),
    ("failureDomains", TopologyField::LeftToProvider),
    ("rollout.after", TopologyField::RolloutAfter),
    ("rollout.strategy", TopologyField::Setting),
    ("healthCheck", TopologyField::Setting),
    ("deletion.order", TopologyField::Setting),
    ("deletion", TopologyField::Propagated),
    ("metadata", TopologyField::Propagated),
    ("minReadySeconds", TopologyField::Propagated),
    ("readinessGates", TopologyField::Propagated),
    ("taints", TopologyField::Propagated),
];

/// A field of the group's own object, by its v1beta2 name, and its new value.
pub type FieldWrite = (&'static str, Option<Value>);

impl TopologyField {
    /// `field` is a Cluster's, below `spec.topology`, in the v1beta2 layout and without list
    /// elements.
    pub fn of(field: &Path) -> Self {
        let below_topology: Vec<&str> = field.fields().skip(2).collect();
        let (table, below): (&[_], _) = match below_topology.as_slice() {
            ["workers", "machineDeployments" | "machinePools"] => return Self::Entry,
            ["controlPlane", below @ ..]
            | ["workers", "machineDeployments" | "machinePools", below @ ..] => {
                (&ENTRY_FIELDS, below)
            }
            below => (&TOPOLOGY_FIELDS, below),
        };
        let below = Path::dotted(&below.join("."));
        for (prefix, topology_field) in table {
            if below.is_under(prefix) {
                return *topology_field;
            }
        }
        Self::Unknown
    }

    /// Returns the role of the field of the group that this one is copied to.
    pub fn role(self) -> FieldRole {
        match self {
            Self::Version => FieldRole::Compared(ReasonCode::Version),
            Self::FailureDomain => FieldRole::Compared(ReasonCode::FailureDomain),
            Self::RolloutAfter => FieldRole::Compared(ReasonCode::RolloutAfter),
            Self::Replicas | Self::Entry => FieldRole::Replicas,
            Self::Propagated => FieldRole::Propagated,
            Self::Setting => FieldRole::Setting,
            Self::Rendered | Self::LeftToProvider | Self::Unknown => FieldRole::Unknown,
        }
    }
}

/// Returns what the controller writes into `group` after a change of `field`, which stands at
/// `path`. `entry` is the group's entry in the topology after the change.
pub fn write(
    (field, path): (TopologyField, &Path),
    group: &Group,
    entry: &TopologyEntry,
    class: impl FnOnce() -> Lookup<ClusterClass>,
) -> Result<Option<FieldWrite>, Unpredicted> {
    Ok(match field {
        TopologyField::Unknown => return Err(Unpredicted::UnknownTopologyField(path.clone())),
        // If the entry has no replicas, the controller leaves them to whoever else sets them.
        TopologyField::Replicas => {
            entry.replicas.map(|replicas| ("spec.replicas", Some(replicas.into())))
        }
        TopologyField::RolloutAfter => {
            let after = entry.rollout.after.map(|time| time.to_string().into());
            Some(("spec.rollout.after", after))
        }
        TopologyField::FailureDomain => {
            let mut domain = non_empty(&entry.failure_domain);
            if domain.is_none() {
                let class = class();
                let worker_class = class
                    .found()
                    .and_then(|class| class.spec.worker_class(group.controller, &entry.class))
                    .ok_or(Unpredicted::LeftToClass(path.clone()))?;
                domain = non_empty(&worker_class.failure_domain);
            }
            Some(("spec.template.spec.failureDomain", domain))
        }
        TopologyField::Version
        | TopologyField::Rendered
        | TopologyField::Propagated
        | TopologyField::Setting
        | TopologyField::LeftToProvider
        | TopologyField::Entry => None,
    })
}

fn non_empty(text: &Option<String>) -> Option<Value> {
    text.as_deref().filter(|text| !text.is_empty()).map(Value::from)
}
