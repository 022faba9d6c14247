//! What a plan knows about the Machines of a group when it has no Machine objects to read.

use std::collections::HashMap;
use std::sync::Arc;

use super::group_spec::Owner;
use crate::schema::autoscaler;
use crate::schema::references::Reference;
use crate::schema::release::Release;

/// How the Machines of a group are known. Outside a plan they are always `Read`.
#[derive(Clone, Debug, Default)]
pub enum Members {
    /// The group has the Machines that were read.
    #[default]
    Read,
    /// The plan's change creates the group.
    NoneYet,
    Assumed(Arc<AssumedMachines>),
}

/// Machines that were not read. They are taken to be healthy, and as an earlier spec made them.
#[derive(Debug)]
pub struct AssumedMachines {
    /// The group's owner, with the spec that made the Machines.
    pub made_from: Owner,
    /// The release of the control plane provider that made them.
    pub made_by: Release,
    /// How many Machines there are. Under an autoscaler there may be more.
    pub count: usize,
    pub autoscaler: Option<autoscaler::AutoscalerRange>,
    /// The group's rollouts were held back, so the Machines may be from a still earlier spec.
    pub was_held: bool,
}

/// The members of groups, by the namespace and the name of the group.
#[derive(Default)]
pub struct KnownMembers(HashMap<String, HashMap<Reference, Members>>);

impl KnownMembers {
    pub fn set(&mut self, namespace: &str, group: Reference, members: Members) {
        self.0.entry(namespace.to_owned()).or_default().insert(group, members);
    }

    pub fn get(&self, namespace: &str, group: &Reference) -> Option<&Members> {
        self.0.get(namespace)?.get(group)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
