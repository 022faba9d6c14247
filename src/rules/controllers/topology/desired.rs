//! What the topology controller writes into a group when a field of the topology changes. Upstream:
//! `computeControlPlane`, `computeMachineDeployment` and `computeMachinePool` in
//! `desired_state.go`.

use serde_json::Value;

use crate::analysis::{ReasonCode, Unpredicted};
use crate::model::{ClusterClass, ControllerKind, Group, TopologyEntry};
use crate::rules::controllers::interface::FieldRole;
use crate::store::Lookup;
use crate::tree::path::Path;

/// What the controller does with a field of the topology.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopologyField {
    /// It reaches each group in its turn, which the rules follow.
    Version,
    Replicas,
    FailureDomain,
    RolloutAfter,
    Propagated,
    Setting,
    /// It goes into what the ClusterClass renders.
    Rendered,
    /// A pool's provider decides what follows from it.
    Providers,
    /// A worker's whole entry, which makes or deletes its group, or the order of the entries.
    Entry,
    Unknown,
}

/// Below `spec.topology`.
const OF_TOPOLOGY: [(&str, TopologyField); 4] = [
    ("version", TopologyField::Version),
    ("classRef", TopologyField::Rendered),
    ("variables", TopologyField::Rendered),
    // v1beta1 has this field, and never acted on it.
    ("rolloutAfter", TopologyField::Setting),
];

/// Below the control plane's entry, or a worker's.
const OF_ENTRY: [(&str, TopologyField); 14] = [
    ("class", TopologyField::Rendered),
    ("variables", TopologyField::Rendered),
    ("replicas", TopologyField::Replicas),
    ("failureDomain", TopologyField::FailureDomain),
    ("failureDomains", TopologyField::Providers),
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
pub type Write = (&'static str, Option<Value>);

impl TopologyField {
    /// `field` is a Cluster's, below `spec.topology`, in the v1beta2 layout and without list
    /// elements.
    pub fn of(field: &Path) -> Self {
        let names: Vec<&str> = field.fields().skip(2).collect();
        let (table, below): (&[_], _) = match names.as_slice() {
            ["workers", "machineDeployments" | "machinePools"] => return Self::Entry,
            ["controlPlane", below @ ..]
            | ["workers", "machineDeployments" | "machinePools", below @ ..] => (&OF_ENTRY, below),
            below => (&OF_TOPOLOGY, below),
        };
        let below = Path::dotted(&below.join("."));
        table
            .iter()
            .find(|(place, _)| below.is_under(place))
            .map_or(Self::Unknown, |(_, role)| *role)
    }

    /// The role of the group's field that it ends up in.
    pub fn role(self) -> FieldRole {
        match self {
            Self::Version => FieldRole::Compared(ReasonCode::Version),
            Self::FailureDomain => FieldRole::Compared(ReasonCode::FailureDomain),
            Self::RolloutAfter => FieldRole::Compared(ReasonCode::RolloutAfter),
            Self::Replicas | Self::Entry => FieldRole::Replicas,
            Self::Propagated => FieldRole::Propagated,
            Self::Setting => FieldRole::Setting,
            Self::Rendered | Self::Providers | Self::Unknown => FieldRole::Unknown,
        }
    }
}

/// What follows for `group` from a change of `field`, which stands at `path`. `entry` is the
/// changed one.
pub fn write(
    (field, path): (TopologyField, &Path),
    group: &Group,
    entry: &TopologyEntry,
    class: impl FnOnce() -> Lookup<ClusterClass>,
) -> Result<Option<Write>, Unpredicted> {
    Ok(match field {
        TopologyField::Unknown => return Err(Unpredicted::UnknownTopologyField(path.clone())),
        // Without them, the replicas are left to whoever else sets them.
        TopologyField::Replicas => {
            entry.replicas.map(|replicas| ("spec.replicas", Some(replicas.into())))
        }
        TopologyField::RolloutAfter => {
            Some(("spec.rollout.after", entry.rollout.after.map(|it| it.to_string().into())))
        }
        TopologyField::FailureDomain => {
            let class = class();
            let domain = failure_domain(group.controller, entry, &class)
                .ok_or(Unpredicted::LeftToClass(path.clone()))?;
            Some(("spec.template.spec.failureDomain", domain.map(Value::from)))
        }
        TopologyField::Version
        | TopologyField::Rendered
        | TopologyField::Propagated
        | TopologyField::Setting
        | TopologyField::Providers
        | TopologyField::Entry => None,
    })
}

/// The entry's, or else its class's. None where that is not known.
fn failure_domain<'a>(
    kind: ControllerKind,
    entry: &'a TopologyEntry,
    class: &'a Lookup<ClusterClass>,
) -> Option<Option<&'a str>> {
    let filled = |domain: &'a Option<String>| domain.as_deref().filter(|domain| !domain.is_empty());
    if let Some(own) = filled(&entry.failure_domain) {
        return Some(Some(own));
    }
    Some(filled(&class.found()?.spec.worker_class(kind, &entry.class)?.failure_domain))
}
