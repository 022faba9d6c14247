//! Counts how many places must be free for a group's rollout to finish. A place is a host or an
//! address. Upstream: `reconcileOldMachineSetsRollingUpdate`, and `rollingUpdate` of the control
//! plane.

use jiff::Timestamp;

use crate::analysis::{MachineAnalysis, ReplacedBy, RollingLimits};
use crate::model::Machine;
use crate::rules::coverage::members;
use crate::rules::readiness::work::{self, GroupWork, MissingInput};

/// The Machines of a group, by what they do with the places of one stock.
pub struct Turnover {
    replicas: usize,
    pub limits: RollingLimits,
    /// The places that each new Machine takes.
    per_machine: usize,
    /// The Machines that have their places, and stay.
    staying: usize,
    /// For each outdated Machine, how many places it gives back that a new Machine can take.
    outdated: Vec<usize>,
    /// The places that come back from Machines which are being deleted or remediated anyway.
    returning: usize,
    /// The creation time of the oldest Machine that has found no place.
    pub waiting_since: Option<Timestamp>,
}

impl Turnover {
    pub fn new(work: GroupWork, per_machine: usize) -> Result<Self, MissingInput> {
        let (cx, group) = (work.cx, work.group);
        let are_machines_read = group.assumed().is_none() && members::is_size_known(cx, group);
        // Manifests do not say which hosts and addresses are in use.
        if !are_machines_read || cx.cluster.store().files.are_manifests {
            return Err(MissingInput);
        }
        Ok(Self {
            replicas: group.desired_replicas().ok_or(MissingInput)?,
            limits: work.analysis.pace.limits.ok_or(MissingInput)?,
            per_machine,
            staying: 0,
            outdated: Vec::new(),
            returning: 0,
            waiting_since: None,
        })
    }

    /// Counts a Machine that has its places, of which a new Machine could take `reusable`.
    pub fn add_placed(&mut self, machine: &Machine, analysis: &MachineAnalysis, reusable: usize) {
        if machine.is_deleting() || analysis.replaced_by == Some(ReplacedBy::HealthCheck) {
            self.returning += reusable;
        } else if work::is_replaced(&analysis.judgement) {
            self.outdated.push(reusable);
        } else {
            self.staying += 1;
        }
    }

    /// Counts a Machine that still waits for a place.
    pub fn add_waiting(&mut self, machine: &Machine) {
        self.waiting_since = self.waiting_since.into_iter().chain(machine.meta.created).min();
    }

    pub fn needed(&self) -> usize {
        self.needed_with(self.limits.unavailable)
    }

    /// Gives the most places that the new Machines ever hold beyond those that old ones have given
    /// back, if `maxUnavailable` is `unavailable`.
    pub fn needed_with(&self, unavailable: usize) -> usize {
        let mut outdated = self.outdated.clone();
        // The order of deletion is not known. The best case is assumed, so that no shortage rests
        // on a guess.
        outdated.sort_by(|one, other| other.cmp(one));
        let must_stay_available = self.replicas.saturating_sub(unavailable);
        let (mut needed, mut given_back) = (0, self.returning);
        for (gone, places) in outdated.iter().enumerate() {
            let left_without_it = self.staying + outdated.len() - gone - 1;
            let new = must_stay_available.saturating_sub(left_without_it);
            needed = needed.max(self.places_of(new).saturating_sub(given_back));
            given_back += places;
        }
        needed.max(self.places_to_take().saturating_sub(given_back))
    }

    /// The free places that the group takes if it gets there first. A surge takes more than it
    /// needs.
    pub fn taken_at_once(&self) -> usize {
        let room = (self.replicas + self.limits.surge).saturating_sub(self.size());
        self.needed().max(self.places_of(room).min(self.places_to_take()))
    }

    /// The places that all the new Machines take together.
    pub fn places_to_take(&self) -> usize {
        self.places_of(self.replicas.saturating_sub(self.staying))
    }

    /// The places that all the old Machines give back, and that a new Machine can take.
    pub fn places_given_back(&self) -> usize {
        self.returning + self.outdated.iter().sum::<usize>()
    }

    fn size(&self) -> usize {
        self.staying + self.outdated.len()
    }

    fn places_of(&self, machines: usize) -> usize {
        machines.saturating_mul(self.per_machine)
    }
}
