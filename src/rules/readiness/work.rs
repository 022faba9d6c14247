//! Describes the work that a group has ahead, which each readiness check starts from.

use crate::analysis::{GroupAnalysis, Judgement, MachineAnalysis};
use crate::model::{Group, Machine};
use crate::rules::context::Context;

/// The error of a check that could not see all that it needs. The findings that it did add still
/// hold.
pub struct MissingInput;

#[derive(Clone, Copy)]
pub struct GroupWork<'a> {
    pub cx: Context<'a>,
    pub group: &'a Group,
    pub analysis: &'a GroupAnalysis,
}

impl<'a> GroupWork<'a> {
    pub fn machines(self) -> impl Iterator<Item = (&'a Machine, &'a MachineAnalysis)> {
        self.group.machines.iter().zip(&self.analysis.machines)
    }

    pub fn replaces(self) -> bool {
        replacements(self.analysis) > 0
    }

    /// Whether a Machine of the current spec has yet to come up.
    pub fn makes_machines(self) -> bool {
        let is_starting = |machine: &Machine| {
            !machine.has_joined() && !machine.is_deleting() && !machine.has_no_status()
        };
        self.replaces() || self.group.is_new() || self.group.machines.iter().any(is_starting)
    }

    /// Whether the group has yet to be given the version of its Cluster's topology.
    pub fn awaits_topology(self) -> bool {
        self.group.is_in_topology() && self.new_version() != self.group.desired_version()
    }

    /// The version that the group's Machines have once the upgrade is over.
    pub fn new_version(self) -> Option<&'a str> {
        match self.cx.cluster.topology() {
            Some(topology) if self.group.is_in_topology() => {
                Some(topology.pinned_version(self.group).unwrap_or(&topology.version))
            }
            _ => self.group.desired_version(),
        }
    }
}

pub fn is_replaced(judgement: &Judgement) -> bool {
    judgement.is_outdated() && !judgement.is_updated_in_place()
}

/// How many of the group's Machines are to be replaced, with those that have no objects.
pub fn replacements(group: &GroupAnalysis) -> usize {
    if !group.machines.is_empty() {
        return group.machines.iter().filter(|machine| is_replaced(&machine.judgement)).count();
    }
    if !group.samples().is_empty() {
        let replaced = group.samples().iter().filter(|sample| is_replaced(&sample.judgement));
        return replaced.map(|sample| sample.count).sum();
    }
    match &group.judgement {
        Some(judgement) if is_replaced(judgement) => group.desired_replicas.unwrap_or(0),
        _ => 0,
    }
}
