//! The order in which control plane Machines go: every course that the controller's lots allow,
//! played to its end. Upstream: `rollingUpdate` in `update.go`.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::analysis::{Judgement, Place, Verdict};
use crate::rules::controllers::interface::{Pass, Remediation};
use crate::schema::{conditions, keys};

/// Far above any real control plane. Beyond these, no order is given.
const MOST_MACHINES: usize = 64;
const MOST_STATES: usize = 200_000;

/// How a controller picks the Machine to delete. Among equals it takes the oldest.
pub struct Choice<'a> {
    /// Those marked with `delete-machine` go first.
    pub heeds_marks: bool,
    /// These go before the other outdated ones.
    pub unhealthy: Vec<&'a str>,
    /// Where none is marked or outdated, one that is not ready goes first.
    pub heeds_readiness: bool,
    pub domains: Domains,
}

/// What makes a failure domain the fullest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Domains {
    Ignored,
    ByAllMachines,
    ByEligibleMachines,
}

impl Choice<'_> {
    /// Health plays no part.
    pub const fn by_marks(domains: Domains) -> Self {
        Self { heeds_marks: true, unhealthy: Vec::new(), heeds_readiness: false, domains }
    }
}

/// `choices` has one for each release that may be running.
pub fn places(
    pass: Pass,
    judgements: &[Judgement],
    remediation: &Remediation,
    choices: &[Choice],
) -> Option<Vec<Option<Place>>> {
    // One unknown verdict could change every place.
    if !judgements.iter().any(Judgement::is_outdated)
        || judgements.iter().any(|it| it.verdict() == Verdict::Unknown)
    {
        return None;
    }
    let outdated: Vec<bool> = judgements.iter().map(Judgement::is_outdated).collect();
    let (mut places, remediated) = (vec![None; judgements.len()], remediated(pass, remediation));
    for choice in choices {
        Simulation::new(pass, &outdated, &remediated, choice).play(&mut places)?;
    }
    Some(places)
}

/// The Machines of which one goes next where there are too many and none is outdated. Upstream:
/// `reconcile` in `kubeadmcontrolplane_controller.go`.
pub fn surplus<'a>(pass: Pass<'a>, choice: &Choice) -> Vec<&'a str> {
    let outdated = vec![false; pass.group.machines.len()];
    let simulation = Simulation::new(pass, &outdated, &[], choice);
    simulation
        .candidates(&simulation.start())
        .into_iter()
        .map(|index| pass.group.machines[index].name())
        .collect()
}

/// Remediation comes before the rollout, so once it may begin, the unhealthy Machines go first, in
/// its order. Upstream: `reconcile` in `kubeadmcontrolplane_controller.go`.
fn remediated(Pass { group, .. }: Pass, remediation: &Remediation) -> Vec<usize> {
    let Some((_, None)) = remediation.decisions.first() else { return Vec::new() };
    let index = |name: &str| group.machines.iter().position(|machine| machine.name() == name);
    remediation
        .decisions
        .iter()
        .filter_map(|(unhealthy, _)| index(unhealthy.machine.name()))
        .collect()
}

struct Member {
    /// In the group's list of Machines.
    index: usize,
    /// None where it has no failure domain, or one that the Cluster does not list.
    domain: Option<usize>,
    is_outdated: bool,
    is_marked: bool,
    is_unhealthy: bool,
    is_unready: bool,
}

struct Simulation {
    /// Oldest first.
    members: Vec<Member>,
    /// Outdated Machines that are already being deleted, and then those that are remediated.
    leaving: Vec<usize>,
    domains: usize,
    /// Below this many Machines the controller adds one, and otherwise removes one.
    ceiling: usize,
    ranks_by_eligible: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    /// Positions in `Simulation::members`.
    remaining: Vec<usize>,
    /// New Machines by failure domain, and last those without one.
    added: Vec<usize>,
}

impl Simulation {
    fn new(
        Pass { cx, group, .. }: Pass,
        outdated: &[bool],
        remediated: &[usize],
        choice: &Choice,
    ) -> Self {
        let cluster = cx.cluster.resource().filter(|_| choice.domains != Domains::Ignored);
        let domains = cluster.map_or(&[][..], |cluster| &cluster.status.failure_domains);
        let mut machines: Vec<_> = group
            .machines
            .iter()
            .enumerate()
            .filter(|(index, _)| !remediated.contains(index))
            .collect();
        machines.sort_by_key(|(_, machine)| (machine.meta.deleted, machine.seniority()));
        let (deleting, staying): (Vec<_>, Vec<_>) =
            machines.into_iter().partition(|(_, machine)| machine.is_deleting());
        let members = staying.into_iter().map(|(index, machine)| Member {
            index,
            domain: domains
                .iter()
                .position(|domain| Some(domain) == machine.spec.failure_domain.as_ref()),
            is_outdated: outdated[index],
            is_marked: choice.heeds_marks && machine.meta.is_annotated(keys::DELETE_MACHINE),
            is_unhealthy: choice.unhealthy.contains(&machine.name()),
            is_unready: choice.heeds_readiness && !machine.status.affirms(conditions::READY),
        });
        Self {
            members: members.collect(),
            leaving: deleting
                .into_iter()
                .map(|(index, _)| index)
                .filter(|index| outdated[*index])
                .chain(remediated.iter().copied())
                .collect(),
            domains: domains.len(),
            ceiling: group.desired_replicas().unwrap_or(1) + group.surge(),
            ranks_by_eligible: choice.domains == Domains::ByEligibleMachines,
        }
    }

    /// Widens each Machine's earliest and latest place. None if there are too many courses to
    /// follow.
    fn play(&self, places: &mut [Option<Place>]) -> Option<()> {
        let mut record = |index: usize, place: usize| {
            places[index] =
                Some(places[index].map_or(Place::exactly(place), |known| known.widened_to(place)));
        };
        self.leaving.iter().enumerate().for_each(|(before, index)| record(*index, before + 1));

        let mut open = vec![self.start()];
        let mut seen = HashSet::new();
        while let Some(state) = open.pop() {
            if seen.len() > MOST_STATES
                || self.members.len().max(self.ceiling).max(self.domains) > MOST_MACHINES
            {
                return None;
            }
            if !self.present(&state).any(|member| member.is_outdated) || !seen.insert(state.clone())
            {
                continue;
            }
            if state.remaining.len() + state.added.iter().sum::<usize>() < self.ceiling {
                for domain in self.domains_to_add_to(&state) {
                    let mut next = state.clone();
                    next.added[domain] += 1;
                    open.push(next);
                }
                continue;
            }
            for chosen in self.candidates(&state) {
                record(chosen, self.leaving.len() + self.members.len() - state.remaining.len() + 1);
                let mut next = state.clone();
                next.remaining.retain(|at| self.members[*at].index != chosen);
                open.push(next);
            }
        }
        Some(())
    }

    fn start(&self) -> State {
        State { remaining: (0..self.members.len()).collect(), added: vec![0; self.domains + 1] }
    }

    fn present<'a>(&'a self, state: &'a State) -> impl Iterator<Item = &'a Member> {
        state.remaining.iter().map(|at| &self.members[*at])
    }

    fn count(&self, state: &State, domain: usize, counts: impl Fn(&Member) -> bool) -> usize {
        state.added[domain]
            + self
                .present(state)
                .filter(|member| member.domain == Some(domain) && counts(member))
                .count()
    }

    /// Upstream: `PickFewest` in `util/failuredomains/failure_domains.go`.
    fn domains_to_add_to(&self, state: &State) -> Vec<usize> {
        let fullness = |domain| {
            let overall =
                if self.ranks_by_eligible { self.count(state, domain, |_| true) } else { 0 };
            Reverse((self.count(state, domain, |member| !member.is_outdated), overall))
        };
        // With no domains, the one slot left is that of Machines without.
        best(0..self.domains.max(1), fullness)
    }

    /// The Machines that may be removed next, one for each domain that ties. Upstream:
    /// `selectMachineForInPlaceUpdateOrScaleDown` in `scale.go`, and `PickMost` in
    /// `failure_domains.go`.
    fn candidates(&self, state: &State) -> Vec<usize> {
        let ranks: [fn(&Member) -> bool; 6] = [
            |member| member.is_marked && member.is_outdated,
            |member| member.is_marked,
            |member| member.is_outdated && member.is_unhealthy,
            |member| member.is_outdated,
            |member| member.is_unready,
            |_| true,
        ];
        let of_rank = |rank: &fn(&Member) -> bool| {
            self.present(state).filter(|member| rank(member)).collect::<Vec<_>>()
        };
        let eligible =
            ranks.iter().map(of_rank).find(|eligible| !eligible.is_empty()).unwrap_or_default();
        if let Some(homeless) = eligible.iter().find(|member| member.domain.is_none()) {
            return vec![homeless.index];
        }
        let in_domain =
            |domain| eligible.iter().filter(move |member| member.domain == Some(domain));
        let fullness = |domain| {
            (
                if self.ranks_by_eligible { in_domain(domain).count() } else { 0 },
                self.count(state, domain, |_| true),
            )
        };
        let fullest =
            best((0..self.domains).filter(|domain| in_domain(*domain).next().is_some()), fullness);
        fullest
            .into_iter()
            .filter_map(|domain| in_domain(domain).next())
            .map(|oldest| oldest.index)
            .collect()
    }
}

/// All the domains that share the highest score.
fn best<S: Ord>(
    domains: impl Iterator<Item = usize> + Clone,
    score: impl Fn(usize) -> S,
) -> Vec<usize> {
    let highest = domains.clone().map(&score).max();
    domains.filter(|domain| Some(score(*domain)) == highest).collect()
}
