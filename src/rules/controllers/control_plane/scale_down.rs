//! The order in which control plane Machines are deleted. The controller breaks ties at random, so
//! every possible rollout is simulated to its end. Upstream: `rollingUpdate` in `update.go`.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::analysis::{DeletionRank, Judgement, Verdict};
use crate::model::Group;
use crate::rules::context::Context;
use crate::schema::{conditions, keys};

/// These limits are far above any real control plane. Beyond them, no order is given.
const MAX_MACHINES: usize = 64;
const MAX_STATES: usize = 200_000;

/// How a controller picks the Machine to delete. Among equals it takes the oldest.
pub struct ScaleDownPolicy<'a> {
    /// Machines with the `delete-machine` annotation go first.
    pub prefers_annotated: bool,
    /// These Machines go before the other outdated ones.
    pub unhealthy: Vec<&'a str>,
    /// If no Machine is annotated or outdated, one that is not ready goes first.
    pub prefers_unready: bool,
    pub failure_domains: DomainRanking,
}

/// How a controller decides which failure domain is the fullest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DomainRanking {
    Ignored,
    ByAllMachines,
    ByEligibleMachines,
}

/// Gives each Machine that is deleted its earliest and its latest rank. `policies` has one for
/// each release that may be running.
///
/// Remediation comes before the rollout, so the Machines in `remediated` go first, in that order.
/// Upstream: `reconcile` in `kubeadmcontrolplane_controller.go`.
pub fn ranks(
    cx: Context,
    group: &Group,
    judgements: &[Judgement],
    remediated: &[&str],
    policies: &[ScaleDownPolicy],
) -> Option<Vec<Option<DeletionRank>>> {
    // One unknown verdict could change every rank.
    let has_unknown = judgements.iter().any(|judgement| judgement.verdict() == Verdict::Unknown);
    if has_unknown || !judgements.iter().any(Judgement::is_outdated) {
        return None;
    }
    let outdated: Vec<bool> = judgements.iter().map(Judgement::is_outdated).collect();
    let mut ranks = vec![None; judgements.len()];
    for policy in policies {
        Simulation::new(cx, group, &outdated, remediated, policy).run(&mut ranks)?;
    }
    Some(ranks)
}

/// Returns the Machines that may be deleted next when there are too many and none is outdated.
/// Upstream: `reconcile` in `kubeadmcontrolplane_controller.go`.
pub fn surplus<'a>(cx: Context, group: &'a Group, policy: &ScaleDownPolicy) -> Vec<&'a str> {
    let outdated = vec![false; group.machines.len()];
    let simulation = Simulation::new(cx, group, &outdated, &[], policy);
    let candidates = simulation.deletion_candidates(&simulation.start());
    candidates.into_iter().map(|index| group.machines[index].name()).collect()
}

struct Simulation {
    /// The Machines that the controller picks from, oldest first.
    machines: Vec<SimulatedMachine>,
    /// The indexes of the outdated Machines that are already being deleted, and then of those that
    /// are remediated.
    leaving: Vec<usize>,
    domain_count: usize,
    /// Below this many Machines the controller adds one, and otherwise it removes one.
    max_machines: usize,
    ranking: DomainRanking,
}

struct SimulatedMachine {
    /// The Machine's index in the group.
    index: usize,
    /// This is None if the Machine has no failure domain, or one that the Cluster does not list.
    domain: Option<usize>,
    is_outdated: bool,
    is_annotated: bool,
    is_unhealthy: bool,
    is_unready: bool,
}

impl SimulatedMachine {
    /// Only the Machines with the lowest tier are eligible for deletion. Upstream:
    /// `selectMachineForInPlaceUpdateOrScaleDown` in `scale.go`.
    fn tier(&self) -> u8 {
        match self {
            Self { is_annotated: true, is_outdated: true, .. } => 0,
            Self { is_annotated: true, .. } => 1,
            Self { is_outdated: true, is_unhealthy: true, .. } => 2,
            Self { is_outdated: true, .. } => 3,
            Self { is_unready: true, .. } => 4,
            _ => 5,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct SimulationState {
    /// The positions in `Simulation::machines` of those that have not been deleted.
    remaining: Vec<usize>,
    /// The number of new Machines in each failure domain. The last counts those without one.
    added: Vec<usize>,
}

impl Simulation {
    fn new(
        cx: Context,
        group: &Group,
        outdated: &[bool],
        remediated: &[&str],
        policy: &ScaleDownPolicy,
    ) -> Self {
        let domains = match cx.cluster.resource() {
            Some(cluster) if policy.failure_domains != DomainRanking::Ignored => {
                cluster.status.failure_domains.as_slice()
            }
            _ => &[],
        };
        let mut by_age = Vec::from_iter(group.machines.iter().enumerate());
        by_age.sort_by_key(|(_, machine)| (machine.meta.deleted, machine.oldest_first_key()));

        let mut machines = Vec::new();
        let mut leaving = Vec::new();
        for (index, machine) in by_age {
            if remediated.contains(&machine.name()) {
                continue;
            }
            if machine.is_deleting() {
                if outdated[index] {
                    leaving.push(index);
                }
                continue;
            }
            let own_domain = machine.spec.failure_domain.as_ref();
            machines.push(SimulatedMachine {
                index,
                domain: domains.iter().position(|domain| Some(domain) == own_domain),
                is_outdated: outdated[index],
                is_annotated: policy.prefers_annotated
                    && machine.meta.is_annotated(keys::DELETE_MACHINE),
                is_unhealthy: policy.unhealthy.contains(&machine.name()),
                is_unready: policy.prefers_unready && !machine.status.is_true(conditions::READY),
            });
        }
        for name in remediated {
            leaving.extend(group.machines.iter().position(|machine| machine.name() == *name));
        }
        Self {
            machines,
            leaving,
            domain_count: domains.len(),
            max_machines: group.desired_replicas().unwrap_or(1) + group.surge(),
            ranking: policy.failure_domains,
        }
    }

    /// Widens `ranks` by every rank that a Machine can get. Returns None if there are too many
    /// possible rollouts to follow.
    fn run(&self, ranks: &mut [Option<DeletionRank>]) -> Option<()> {
        if self.machines.len().max(self.max_machines).max(self.domain_count) > MAX_MACHINES {
            return None;
        }
        for (before, index) in self.leaving.iter().enumerate() {
            widen(&mut ranks[*index], before + 1);
        }
        let mut to_visit = vec![self.start()];
        let mut visited = HashSet::new();
        while let Some(state) = to_visit.pop() {
            if visited.len() > MAX_STATES {
                return None;
            }
            let is_finished = !self.remaining(&state).any(|machine| machine.is_outdated);
            if is_finished || !visited.insert(state.clone()) {
                continue;
            }
            if state.remaining.len() + state.added.iter().sum::<usize>() < self.max_machines {
                for domain in self.domains_to_add_to(&state) {
                    let mut next = state.clone();
                    next.added[domain] += 1;
                    to_visit.push(next);
                }
                continue;
            }
            let deleted = self.leaving.len() + self.machines.len() - state.remaining.len();
            for index in self.deletion_candidates(&state) {
                widen(&mut ranks[index], deleted + 1);
                let mut next = state.clone();
                next.remaining.retain(|position| self.machines[*position].index != index);
                to_visit.push(next);
            }
        }
        Some(())
    }

    fn start(&self) -> SimulationState {
        SimulationState {
            remaining: (0..self.machines.len()).collect(),
            added: vec![0; self.domain_count + 1],
        }
    }

    fn remaining(&self, state: &SimulationState) -> impl Iterator<Item = &SimulatedMachine> {
        state.remaining.iter().map(|position| &self.machines[*position])
    }

    fn remaining_in(
        &self,
        state: &SimulationState,
        domain: usize,
    ) -> impl Iterator<Item = &SimulatedMachine> {
        self.remaining(state).filter(move |machine| machine.domain == Some(domain))
    }

    /// Returns the failure domains that tie for the fewest up-to-date Machines. Upstream:
    /// `PickFewest` in `util/failuredomains/failure_domains.go`.
    fn domains_to_add_to(&self, state: &SimulationState) -> Vec<usize> {
        let mut scored = Vec::new();
        // If the Cluster has no failure domains, slot 0 counts the Machines without one.
        for domain in 0..self.domain_count.max(1) {
            let mut up_to_date = state.added[domain];
            let mut all = state.added[domain];
            for machine in self.remaining_in(state, domain) {
                up_to_date += usize::from(!machine.is_outdated);
                all += 1;
            }
            let tie_break = if self.ranking == DomainRanking::ByEligibleMachines { all } else { 0 };
            scored.push((domain, Reverse((up_to_date, tie_break))));
        }
        with_highest_score(scored)
    }

    /// Returns the index of the oldest eligible Machine in each failure domain that ties for the
    /// fullest. Upstream: `PickMost` in `failure_domains.go`.
    fn deletion_candidates(&self, state: &SimulationState) -> Vec<usize> {
        let lowest_tier = self.remaining(state).map(SimulatedMachine::tier).min();
        let mut eligible = Vec::from_iter(self.remaining(state));
        eligible.retain(|machine| Some(machine.tier()) == lowest_tier);
        if let Some(without_domain) = eligible.iter().find(|machine| machine.domain.is_none()) {
            return vec![without_domain.index];
        }
        let mut scored = Vec::new();
        for domain in 0..self.domain_count {
            let mut in_domain = eligible.iter().filter(|machine| machine.domain == Some(domain));
            let Some(oldest) = in_domain.next() else { continue };
            let eligible_count = match self.ranking {
                DomainRanking::ByEligibleMachines => 1 + in_domain.count(),
                DomainRanking::ByAllMachines | DomainRanking::Ignored => 0,
            };
            let all = state.added[domain] + self.remaining_in(state, domain).count();
            scored.push((oldest.index, (eligible_count, all)));
        }
        with_highest_score(scored)
    }
}

fn widen(rank: &mut Option<DeletionRank>, position: usize) {
    *rank = Some(match *rank {
        Some(known) => known.widened_to(position),
        None => DeletionRank::exactly(position),
    });
}

/// Takes pairs of an index and its score, and returns all the indexes that tie for the highest.
fn with_highest_score<S: Ord + Copy>(scored: Vec<(usize, S)>) -> Vec<usize> {
    let highest = scored.iter().map(|(_, score)| *score).max();
    let mut best = Vec::new();
    for (index, score) in scored {
        if Some(score) == highest {
            best.push(index);
        }
    }
    best
}
