//! The MachineHealthCheck controller. Upstream: `reconcile` in `machinehealthcheck_controller.go`.

mod reported;
mod short_circuit;
mod state;

use std::collections::HashMap;

use super::interface::Unhealthy;
use crate::analysis::{CheckAnalysis, Finding, Health, HealthState, Hold, Symptom};
use crate::model::{Group, HealthCheck, Machine};
use crate::rules::context::Context;
use crate::schema::{conditions, keys, kinds};
use crate::store::{Gap, GapCause};

/// What all the health checks of a Cluster find.
pub struct Checks<'a> {
    machines: HashMap<&'a str, Checked<'a>>,
    pub counts: Vec<CheckAnalysis>,
    pub blockers: Vec<Finding>,
}

/// What they find of one Machine.
pub struct Checked<'a> {
    pub health: Health,
    /// The names of the checks that cover it.
    pub by: Vec<&'a str>,
    /// Why no check hands it to its owner, although it is unhealthy.
    pub withheld: Option<Hold>,
    /// Every check counts it as healthy, and so withdraws an earlier mark.
    is_cleared: bool,
}

/// What one check finds of one Machine.
struct Opinion<'a> {
    check: &'a str,
    health: Health,
    withheld: Option<Hold>,
    clears: bool,
}

impl<'a> Checks<'a> {
    pub fn run(cx: Context<'a>) -> Self {
        let mut checks =
            Self { machines: HashMap::new(), counts: Vec::new(), blockers: Vec::new() };
        let mut opinions: HashMap<&str, Vec<Opinion>> = HashMap::new();
        for (check, selected) in cx.cluster.checked_machines() {
            let covered = selected.into_iter().filter(|it| exemption(it).is_none());
            let targets: Vec<(&Machine, Health)> =
                covered.map(|it| (it, state::health(cx, check, it))).collect();
            let count = short_circuit::count(cx, check, &targets);
            checks.blockers.extend(short_circuit::blocker(cx, check, &count, &targets));
            let withheld = withheld(cx, check, &count);
            for (machine, health) in targets {
                let clears =
                    !is_paused(cx, check) && state::counts_as_healthy(cx, machine, &health);
                let opinion =
                    Opinion { check: check.name(), health, withheld: withheld.clone(), clears };
                opinions.entry(machine.name()).or_default().push(opinion);
            }
            checks.counts.push(count);
        }
        let malformed = cx.cluster.health_checks.iter().find_map(|check| check.fault.as_ref());
        for group in &cx.cluster.groups {
            let gap = unseen_checks(cx, group, malformed);
            for machine in &group.machines {
                let checked = opinions
                    .get(machine.name())
                    .map_or_else(|| uncovered(cx, machine, gap.as_ref()), |it| worst(it));
                checks.machines.insert(machine.name(), checked);
            }
        }
        checks
    }

    pub fn of(&self, machine: &Machine) -> &Checked<'a> {
        &self.machines[machine.name()]
    }

    /// The Machines that are marked for their owner, or will be in the next pass. Upstream:
    /// `patchUnhealthyTargets`.
    pub fn handed_to_owner<'b>(&'b self, cx: Context, group: &'b Group) -> Vec<Unhealthy<'b>> {
        let is_handed_over = |machine: &&Machine| {
            let marks = [conditions::HEALTH_CHECK_SUCCEEDED, conditions::OWNER_REMEDIATED];
            let is_marked = marks.iter().all(|name| machine.status.fails(name, cx.core_release()));
            let Checked { health, withheld, is_cleared, .. } = self.of(machine);
            (is_marked && !is_cleared)
                || (health.state == HealthState::Unhealthy && withheld.is_none())
        };
        let machines =
            group.machines.iter().filter(|machine| !machine.is_deleting()).filter(is_handed_over);
        machines.map(|machine| Unhealthy { machine, health: &self.of(machine).health }).collect()
    }
}

/// The Machines that fail a check after its next pass, whether or not it hands them to their owner.
/// Upstream: `IsUnhealthy` in `util/collections/machine_filters.go`.
pub fn failing<'a>(cx: Context, group: &'a Group) -> Vec<&'a str> {
    let checks = Checks::run(cx);
    let fails = |machine: &&Machine| {
        let Checked { health, withheld, is_cleared, .. } = checks.of(machine);
        let is_found = health.state == HealthState::Unhealthy
            && !matches!(withheld, Some(Hold::CheckPaused(_)));
        is_found
            || (machine.status.fails(conditions::HEALTH_CHECK_SUCCEEDED, cx.core_release())
                && !is_cleared)
    };
    group.machines.iter().filter(fails).map(|machine| machine.name()).collect()
}

/// Upstream: `shouldSkipRemediation` in `machinehealthcheck_targets.go`.
fn exemption(machine: &Machine) -> Option<&'static str> {
    [keys::SKIP_REMEDIATION, keys::PAUSED].into_iter().find(|key| machine.meta.is_annotated(key))
}

fn is_paused(cx: Context, check: &HealthCheck) -> bool {
    cx.cluster.is_paused() || check.is_annotated_as_paused()
}

fn withheld(cx: Context, check: &HealthCheck, count: &CheckAnalysis) -> Option<Hold> {
    if is_paused(cx, check) {
        return Some(Hold::CheckPaused(check.reference()));
    }
    if count.is_remediation_allowed == Some(false) {
        return Some(Hold::ShortCircuit(check.reference(), count.clone()));
    }
    check.spec.remediation.template_ref.clone().map(Hold::External)
}

/// Each check decides alone, so the worst state and the earliest deadline count, and one that
/// remediates is enough.
fn worst<'a>(opinions: &[Opinion<'a>]) -> Checked<'a> {
    let health = opinions
        .iter()
        .rev()
        .map(|it| &it.health)
        .max_by_key(|it| it.urgency())
        .cloned()
        .unwrap_or_default();
    let unhealthy = opinions.iter().filter(|it| it.health.state == HealthState::Unhealthy);
    let holds: Option<Vec<Hold>> = unhealthy.map(|opinion| opinion.withheld.clone()).collect();
    Checked {
        health,
        by: opinions.iter().map(|it| it.check).collect(),
        withheld: holds.and_then(|mut holds| holds.pop()),
        is_cleared: opinions.iter().all(|it| it.clears),
    }
}

fn uncovered<'a>(cx: Context, machine: &Machine, gap: Option<&Gap>) -> Checked<'a> {
    let health = match (exemption(machine), gap, reported::failure(cx, machine)) {
        (Some(key), ..) => Health::new(HealthState::Unchecked, Symptom::Exempted(key)),
        (None, Some(_), Some(failure)) => failure,
        (None, Some(gap), None) => {
            Health::new(HealthState::Unknown, Symptom::ChecksUnseen(gap.clone()))
        }
        (None, None, _) => Health { state: HealthState::Unchecked, ..Health::default() },
    };
    Checked { health, by: Vec::new(), withheld: None, is_cleared: false }
}

/// Why the group may have a check that was not seen.
fn unseen_checks(cx: Context, group: &Group, malformed: Option<&Gap>) -> Option<Gap> {
    let gap = malformed.cloned().or_else(|| cx.cluster.gap(&kinds::MACHINE_HEALTH_CHECK))?;
    if !matches!(gap.cause, GapCause::NotExported | GapCause::NotServed) {
        cx.gaps.wanted(&gap);
        return Some(gap);
    }
    if cx.cluster.namespace_has(&kinds::MACHINE_HEALTH_CHECK) {
        return None;
    }
    if group
        .machines
        .iter()
        .any(|it| it.status.condition(conditions::HEALTH_CHECK_SUCCEEDED).is_some())
    {
        cx.gaps.wanted(&gap);
        return Some(gap);
    }
    // A check marks each Machine that has a Node, so where none is marked, a dump did not leave one
    // out.
    (gap.cause == GapCause::NotExported && group.machines.iter().all(|it| !it.has_node()))
        .then_some(gap)
}
