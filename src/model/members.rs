//! What is known of a group's Machines besides their objects.

use std::collections::HashMap;
use std::sync::Arc;

use super::resource::Resource;
use crate::schema::autoscaler;
use crate::schema::references::Reference;
use crate::schema::release::Release;

/// Only a plan has groups whose Machines are anything but read.
#[derive(Clone, Debug, Default)]
pub enum Members {
    /// The group has the Machines that were read.
    #[default]
    Read,
    /// The change makes the group.
    NoneYet,
    Assumed(Arc<AssumedMachines>),
}

/// Machines that were not read. They are taken to be healthy, and as an earlier spec made them.
#[derive(Debug)]
pub struct AssumedMachines {
    pub made_from: Resource<super::GroupSpec>,
    /// The release of the control plane provider that made them.
    pub made_by: Release,
    /// Under an autoscaler there may be more.
    pub count: usize,
    pub autoscaler: Option<autoscaler::Range>,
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
