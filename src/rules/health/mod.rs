//! What MachineHealthChecks decide, and whether a Machine's owner then replaces it.

mod gates;
mod short_circuit;
mod state;

use std::collections::{HashMap, HashSet};

use super::{Context, Notes};
use crate::model::{Group, HealthCheck, Machine};
use crate::report::{self, Health, HealthState};
use crate::schema::{keys, kinds};
use crate::store::GapCause;

pub use gates::remedies;

pub struct Assessment {
    health: HashMap<String, Health>,
    /// For an unhealthy Machine that no check hands to its owner, why not.
    withheld: HashMap<String, String>,
    pub checks: Vec<report::HealthCheck>,
}

pub fn assess(cx: Context, notes: &mut Notes) -> Assessment {
    let mut assessment = Assessment { health: HashMap::new(), withheld: HashMap::new(), checks: Vec::new() };
    let mut handed_over = HashSet::new();
    for check in cx.cluster.health_checks.iter().filter(|check| check.fault.is_none()) {
        let covered =
            cx.cluster.machines().filter(|machine| check.spec.selects(machine) && exemption(machine).is_none());
        let targets: Vec<(&Machine, Health)> =
            covered.map(|machine| (machine, state::of(cx, check, machine))).collect();
        let circuit = short_circuit::evaluate(cx, check, &targets);
        let refusal = refusal(cx, check, &circuit);
        notes.findings.extend(short_circuit::blocker(cx, check, &circuit, &targets));
        for (machine, health) in targets {
            match &refusal {
                _ if health.state != HealthState::Unhealthy => {}
                Some(why) => drop(assessment.withheld.insert(machine.name().to_owned(), why.clone())),
                None => drop(handed_over.insert(machine.name())),
            }
            assessment.add(machine, check, health);
        }
        assessment.checks.push(circuit);
    }
    assessment.withheld.retain(|machine, _| !handed_over.contains(machine.as_str()));
    cx.cluster.groups.iter().for_each(|group| assessment.add_uncovered(cx, group, notes));
    assessment
}

fn exemption(machine: &Machine) -> Option<&'static str> {
    [keys::SKIP_REMEDIATION, keys::PAUSED].into_iter().find(|key| machine.meta.is_annotated(key))
}

fn refusal(cx: Context, check: &HealthCheck, circuit: &report::HealthCheck) -> Option<String> {
    let name = check.object.reference();
    if cx.cluster.is_paused() || check.meta.is_annotated(keys::PAUSED) {
        Some(format!("{name} is paused"))
    } else if circuit.remediation_allowed == Some(false) {
        Some(format!("{name} is short-circuited: {}", circuit.message))
    } else {
        check
            .spec
            .remediation
            .template_ref
            .as_ref()
            .map(|external| format!("it is left to {external}, and its owner does not delete it"))
    }
}

impl Assessment {
    /// Several checks each decide alone, so the worst finding and the earliest deadline count.
    fn add(&mut self, machine: &Machine, check: &HealthCheck, mut health: Health) {
        let known = self.health.entry(machine.name().to_owned()).or_insert_with(|| health.clone());
        if health.urgency() > known.urgency() {
            health.checks = std::mem::take(&mut known.checks);
            *known = health;
        }
        known.checks.push(check.name().to_owned());
    }

    fn add_uncovered(&mut self, cx: Context, group: &Group, notes: &mut Notes) {
        let cluster = cx.cluster;
        let was_checked = |machine: &Machine| machine.status.condition("HealthCheckSucceeded").is_some();
        // A check marks each Machine that has a Node, so where none is marked, a dump did not leave one out.
        let shows_no_check = cluster.namespace_has(&kinds::MACHINE_HEALTH_CHECK)
            || group.machines.iter().any(|it| it.status.has_node) && !group.machines.iter().any(was_checked);
        let gap = cluster
            .gap(&kinds::MACHINE_HEALTH_CHECK)
            .filter(|gap| gap.cause != GapCause::NotExported || !shows_no_check);
        let gap = cluster.health_checks.iter().find_map(|check| check.fault.clone()).or(gap);
        if let Some(gap) =
            gap.as_ref().filter(|gap| gap.cause != GapCause::NotExported || group.machines.iter().any(was_checked))
        {
            notes.gaps.wanted(gap);
        }
        for machine in &group.machines {
            let (state, message) = match (exemption(machine), &gap, state::reported_failure(cx, machine)) {
                (Some(key), ..) => (HealthState::Unchecked, Some(format!("the annotation {key} exempts it"))),
                (None, Some(_), Some(failure)) => (HealthState::Unhealthy, Some(failure)),
                (None, Some(gap), None) => (HealthState::Unknown, Some(super::gaps::describe(gap))),
                (None, None, _) => (HealthState::Unchecked, None),
            };
            self.health.entry(machine.name().to_owned()).or_insert(Health { state, message, ..Health::default() });
        }
    }

    pub fn take(&mut self, machine: &Machine) -> Health {
        self.health.remove(machine.name()).unwrap_or_default()
    }
}
