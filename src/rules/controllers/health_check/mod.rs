//! The MachineHealthCheck controller. Upstream: `reconcile` in `machinehealthcheck_controller.go`.

mod reported;
mod short_circuit;
mod state;

use std::collections::HashMap;

use super::interface::UnhealthyMachine;
use crate::analysis::{
    Finding, Health, HealthCheckAnalysis, HealthState, RemediationHold, Symptom,
};
use crate::model::{Group, HealthCheck, Machine};
use crate::rules::context::Context;
use crate::schema::{conditions, keys, kinds};
use crate::store::{Gap, GapCause};

/// What all the health checks of a Cluster find.
pub struct HealthCheckResults<'a> {
    machines: HashMap<&'a str, CheckedMachine<'a>>,
    pub analyses: Vec<HealthCheckAnalysis>,
    pub blockers: Vec<Finding>,
}

/// What all the health checks find of one Machine.
pub struct CheckedMachine<'a> {
    pub health: Health,
    /// The names of the checks that cover the Machine.
    pub check_names: Vec<&'a str>,
    /// Why no check hands the Machine to its owner, although it is unhealthy.
    pub withheld: Option<RemediationHold>,
    /// Every check counts the Machine as healthy, and so withdraws an earlier mark.
    is_cleared: bool,
}

/// What one check finds of one Machine.
struct TargetResult<'a> {
    check: &'a str,
    health: Health,
    withheld: Option<RemediationHold>,
    is_cleared: bool,
}

impl<'a> HealthCheckResults<'a> {
    pub fn run(cx: Context<'a>) -> Self {
        let mut checks =
            Self { machines: HashMap::new(), analyses: Vec::new(), blockers: Vec::new() };
        let mut results: HashMap<&str, Vec<TargetResult>> = HashMap::new();
        for (check, selected) in cx.cluster.health_check_targets() {
            let mut targets = Vec::new();
            for machine in selected {
                if exemption(machine).is_none() {
                    targets.push((machine, state::health(cx, check, machine)));
                }
            }
            let count = short_circuit::count(cx, check, &targets);
            checks.blockers.extend(short_circuit::blocker(cx, check, &count, &targets));
            let withheld = withheld(cx, check, &count);
            for (machine, health) in targets {
                let is_cleared =
                    !is_paused(cx, check) && state::counts_as_healthy(cx, machine, &health);
                results.entry(machine.name()).or_default().push(TargetResult {
                    check: check.name(),
                    health,
                    withheld: withheld.clone(),
                    is_cleared,
                });
            }
            checks.analyses.push(count);
        }
        let malformed = cx.cluster.health_checks.iter().find_map(|check| check.fault.as_ref());
        for group in &cx.cluster.groups {
            let gap = unseen_checks(cx, group, malformed);
            for machine in &group.machines {
                let checked = match results.get(machine.name()) {
                    Some(results) => combine(results),
                    None => uncovered(cx, machine, gap.as_ref()),
                };
                checks.machines.insert(machine.name(), checked);
            }
        }
        checks
    }

    pub fn of(&self, machine: &Machine) -> &CheckedMachine<'a> {
        &self.machines[machine.name()]
    }

    /// Returns the Machines that are marked for their owner to remediate, or that will be in the
    /// next reconcile. Upstream: `patchUnhealthyTargets`.
    pub fn handed_to_owner<'b>(
        &'b self,
        cx: Context,
        group: &'b Group,
    ) -> Vec<UnhealthyMachine<'b>> {
        let release = cx.core_release();
        let mut unhealthy = Vec::new();
        for machine in &group.machines {
            if machine.is_deleting() {
                continue;
            }
            let CheckedMachine { health, withheld, is_cleared, .. } = self.of(machine);
            let stays_marked = !is_cleared
                && machine.status.is_false_for_release(conditions::HEALTH_CHECK_SUCCEEDED, release)
                && machine.status.is_false_for_release(conditions::OWNER_REMEDIATED, release);
            let gets_marked = health.state == HealthState::Unhealthy && withheld.is_none();
            if stays_marked || gets_marked {
                unhealthy.push(UnhealthyMachine { machine, health });
            }
        }
        unhealthy
    }
}

/// Names the Machines that fail a check after its next reconcile, whether or not it hands them to
/// their owner. Upstream: `IsUnhealthy` in `util/collections/machine_filters.go`.
pub fn failing<'a>(cx: Context, group: &'a Group) -> Vec<&'a str> {
    let checks = HealthCheckResults::run(cx);
    let mut names = Vec::new();
    for machine in &group.machines {
        let CheckedMachine { health, withheld, is_cleared, .. } = checks.of(machine);
        let stays_marked = !is_cleared
            && machine
                .status
                .is_false_for_release(conditions::HEALTH_CHECK_SUCCEEDED, cx.core_release());
        let gets_marked = health.state == HealthState::Unhealthy
            && !matches!(withheld, Some(RemediationHold::CheckPaused(_)));
        if stays_marked || gets_marked {
            names.push(machine.name());
        }
    }
    names
}

/// Returns the annotation that exempts the Machine from health checks. Upstream:
/// `shouldSkipRemediation` in `machinehealthcheck_targets.go`.
fn exemption(machine: &Machine) -> Option<&'static str> {
    [keys::SKIP_REMEDIATION, keys::PAUSED].into_iter().find(|key| machine.meta.is_annotated(key))
}

fn is_paused(cx: Context, check: &HealthCheck) -> bool {
    cx.cluster.is_paused() || check.is_annotated_as_paused()
}

/// Returns why the check hands no unhealthy Machine to its owner.
fn withheld(
    cx: Context,
    check: &HealthCheck,
    count: &HealthCheckAnalysis,
) -> Option<RemediationHold> {
    if is_paused(cx, check) {
        return Some(RemediationHold::CheckPaused(check.reference()));
    }
    if count.is_remediation_allowed == Some(false) {
        return Some(RemediationHold::ShortCircuit(check.reference(), count.clone()));
    }
    check.spec.remediation.template_ref.clone().map(RemediationHold::External)
}

/// Each check decides alone, so the worst state and the earliest deadline count, and one check that
/// remediates is enough.
fn combine<'a>(results: &[TargetResult<'a>]) -> CheckedMachine<'a> {
    // `max_by_key` returns the last of equals, and the first check should win a tie.
    let worst = results.iter().rev().max_by_key(|result| result.health.urgency());
    let mut withheld = None;
    for result in results {
        if result.health.state == HealthState::Unhealthy {
            withheld = result.withheld.as_ref();
            if withheld.is_none() {
                break;
            }
        }
    }
    CheckedMachine {
        health: worst.map(|result| result.health.clone()).unwrap_or_default(),
        check_names: results.iter().map(|result| result.check).collect(),
        withheld: withheld.cloned(),
        is_cleared: results.iter().all(|result| result.is_cleared),
    }
}

/// Describes a Machine that no known check covers. `gap` says why a check may not have been seen.
fn uncovered<'a>(cx: Context, machine: &Machine, gap: Option<&Gap>) -> CheckedMachine<'a> {
    let health = if let Some(annotation) = exemption(machine) {
        Health::new(HealthState::Unchecked, Symptom::Exempted(annotation))
    } else if let Some(gap) = gap {
        match reported::failure(cx, machine) {
            Some(failure) => failure,
            None => Health::new(HealthState::Unknown, Symptom::ChecksUnseen(gap.clone())),
        }
    } else {
        Health { state: HealthState::Unchecked, ..Health::default() }
    };
    CheckedMachine { health, check_names: Vec::new(), withheld: None, is_cleared: false }
}

/// Returns why the group may have a check that was not seen.
fn unseen_checks(cx: Context, group: &Group, malformed: Option<&Gap>) -> Option<Gap> {
    let gap = match malformed {
        Some(gap) => gap.clone(),
        None => cx.cluster.gap(&kinds::MACHINE_HEALTH_CHECK)?,
    };
    if !matches!(gap.cause, GapCause::NotExported | GapCause::NotServed) {
        cx.gaps.note_optional(&gap);
        return Some(gap);
    }
    if cx.cluster.namespace_has(&kinds::MACHINE_HEALTH_CHECK) {
        return None;
    }
    for machine in &group.machines {
        if machine.status.condition(conditions::HEALTH_CHECK_SUCCEEDED).is_some() {
            cx.gaps.note_optional(&gap);
            return Some(gap);
        }
    }
    // A check writes its condition on each Machine that has a Node. None has the condition, so a
    // check can have been left out of a dump only if none has a Node.
    if gap.cause == GapCause::NotExported && !group.machines.iter().any(Machine::has_node) {
        return Some(gap);
    }
    None
}
