//! Puts together what the rules found of each Machine: its verdict, its health, what replaces it
//! and in which order.

use std::collections::HashMap;

use super::context::Context;
use super::controllers::health_check::HealthCheckResults;
use super::controllers::interface::{Pass, RemediationDecisions};
use super::controllers::machine::{departure, observed};
use super::controllers::{self, controller_of};
use super::progress;
use crate::analysis::{InPlace, Judgement, MachineAnalysis, RemediationHold, Remedy, ReplacedBy};
use crate::model::{Group, Machine};

/// `judgements` and the result are in the order of the group's Machines.
pub fn analyse(
    cx: Context,
    group: &Group,
    pass: Option<Pass>,
    judgements: Vec<Judgement>,
    checks: &HealthCheckResults,
    remediation: &RemediationDecisions,
) -> Vec<MachineAnalysis> {
    let order = pass.and_then(|pass| controllers::deletion_order(pass, &judgements, remediation));
    let mut ranks = order.unwrap_or_default().into_iter();
    let mut departures = departure::departures(cx, group, &judgements).into_iter();
    let mut holds: HashMap<&str, &Option<RemediationHold>> = HashMap::new();
    for (unhealthy, hold) in &remediation.decisions {
        holds.insert(unhealthy.machine.name(), hold);
    }

    let mut analyses = Vec::with_capacity(judgements.len());
    for (machine, judgement) in group.machines.iter().zip(judgements) {
        let checked = checks.of(machine);
        let remedy = match holds.get(machine.name()) {
            Some(None) => Some(Remedy::ReplacedBy(group.reference.clone())),
            Some(Some(hold)) => Some(Remedy::Held(hold.clone())),
            None if machine.is_deleting() => None,
            None => checked.withheld.clone().map(Remedy::Held),
        };
        analyses.push(MachineAnalysis {
            name: machine.name().to_owned(),
            node: machine.status.node.clone(),
            version: machine.version().map(str::to_owned),
            kubelet_version: machine.status.kubelet_version.clone(),
            failure_domain: machine.spec.failure_domain.clone(),
            created: machine.meta.created,
            certificates_expire: machine.status.certificates_expire,
            phase: progress::phase(cx, machine, judgement.verdict()),
            deletion_rank: ranks.next().flatten(),
            replaced_by: replaced_by(machine, &judgement, remedy.as_ref()),
            departure: departures.next().flatten(),
            in_place: pass.and_then(|pass| in_place_update(pass, machine, &judgement)),
            health: checked.health.clone(),
            health_checks: checked.check_names.iter().map(|check| (*check).to_owned()).collect(),
            remedy,
            observed: observed::of(cx, machine),
            judgement,
        });
    }
    analyses
}

fn replaced_by(
    machine: &Machine,
    judgement: &Judgement,
    remedy: Option<&Remedy>,
) -> Option<ReplacedBy> {
    if machine.is_being_remediated() || matches!(remedy, Some(Remedy::ReplacedBy(_))) {
        return Some(ReplacedBy::HealthCheck);
    }
    if judgement.needs_replacement() {
        return Some(ReplacedBy::Rollout);
    }
    None
}

fn in_place_update(pass: Pass, machine: &Machine, judgement: &Judgement) -> Option<InPlace> {
    if machine.is_updating_in_place() {
        return Some(InPlace::Updating);
    }
    if machine.is_deleting() {
        return None;
    }
    if judgement.is_updated_in_place() {
        return Some(InPlace::Due);
    }
    let differs_only_in_spec = judgement.is_outdated()
        && judgement.reasons.iter().all(|reason| reason.is_spec_difference());
    if differs_only_in_spec && controller_of(pass.cx, pass.group).may_update_in_place(pass, machine)
    {
        return Some(InPlace::Eligible);
    }
    None
}
