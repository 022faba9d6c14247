//! Runs the rules on one group. Each step reads the results of earlier ones, and changes no
//! verdict.

use std::collections::HashMap;

use super::context::{Context, Unknown};
use super::controllers::distribution::DistributionWork;
use super::controllers::health_check::Checks;
use super::controllers::interface::{Assessed, Pass, Remediation};
use super::controllers::machine::{departure, observed};
use super::controllers::providers;
use super::controllers::topology::version::{self, Waiting};
use super::controllers::{self, controller_of};
use super::notices::certificates::{self, Rollouts};
use super::notices::{assumptions, disagreement, drift, known_faults, not_ready};
use super::shared::{hold, propagation, running};
use super::{blockers, progress, sample, settled, stall};
use crate::analysis::{
    Doubt, Finding, GroupAnalysis, Hold, InPlace, Judgement, MachineAnalysis, Membership, Note,
    Place, Remedy, Replacer, Running, Sample, Tempo, Unpredicted,
};
use crate::model::{ControllerKind, GitOpsOwner, Group, Machine, Members};
use crate::store::Lookup;

/// What the rules of the whole Cluster, and a plan, have for one group.
pub struct Inputs<'a> {
    pub checks: &'a Checks<'a>,
    pub waiting: Option<Waiting>,
    pub unknowns: &'a [&'a Unknown],
}

/// The group without its Machines.
pub fn outline(cx: Context, group: &Group, waiting: Option<&Waiting>) -> GroupAnalysis {
    let (owner, versions) = (group.owner(), running::versions(group));
    let read = if group.assumed().is_some() { Vec::new() } else { versions.counts };
    let running =
        read.into_iter().map(|(version, count)| Running { version: version.to_owned(), count });
    GroupAnalysis {
        reference: group.reference.clone(),
        is_control_plane: group.is_control_plane() || cx.cluster.has_api_servers_in(group),
        desired_version: group.desired_version().map(str::to_owned),
        desired_replicas: group.desired_replicas(),
        is_hosted: group.is_control_plane() && group.has_no_machine_objects(),
        running: running.collect(),
        running_source: versions.source,
        node_systems: observed::node_systems(group),
        is_paused: hold::is_paused(cx.cluster, group),
        git_ops_owner: owner.and_then(|owner| GitOpsOwner::of(&owner.meta)),
        wait: waiting.map(|waiting| waiting.wait.clone()),
        provider_status: None,
        signs_of_rest: Vec::new(),
        hold: None,
        membership: Membership::Read,
        judgement: None,
        progress: None,
        tempo: Tempo::default(),
        cost: None,
        propagating: Vec::new(),
        machines: Vec::new(),
    }
}

pub fn analyse(cx: Context, group: &Group, inputs: Inputs) -> (GroupAnalysis, Vec<Finding>) {
    let (controller, waiting) = (controller_of(cx, group), inputs.waiting.as_ref());
    let pass = Pass::of(cx, group).map(|pass| Pass { awaits_topology: waiting.is_some(), ..pass });

    let work = controllers::distribution_work(cx, group);
    let mut own = controllers_judgements(group, pass);
    let mut findings = Vec::from_iter(
        pass.and_then(|pass| disagreement::finding(pass, controller, &own)).map(Finding::observed),
    );
    findings.extend(assumptions::findings(group, &own));
    work.add_judgements_to(&mut own);
    let judgements = whole_judgements(cx, group, own, &inputs);

    let unhealthy = inputs.checks.handed_to_owner(cx, group);
    let remediation = match pass {
        Some(pass) => controller.remediation(pass, unhealthy),
        None if group.controller.has_owner() => {
            Remediation::holding_all(unhealthy, Hold::OwnerUnseen)
        }
        None if group.controller == ControllerKind::OtherOwner => {
            Remediation::holding_all(unhealthy, Hold::ProviderDecides)
        }
        None => Remediation::holding_all(unhealthy, Hold::OwnerNeverRemediates),
    };
    let mut machines = machines(cx, group, pass, judgements, inputs.checks, &remediation);
    work.add_progress_to(&mut machines);

    let samples = pass.map(|pass| samples(pass, &inputs)).unwrap_or_default();
    let assessed = Assessed {
        group,
        analyses: &machines,
        samples: &samples,
        remediation_blocker: remediation.blocker.as_ref(),
    };
    let outline = outline(cx, group, waiting);
    let blocker = blockers::first_blocker(cx, pass, assessed, waiting, &work)
        .or_else(|| stall::blocker(pass?, assessed, outline.wait.as_ref()).map(Finding::observed));
    if let Some(pass) = pass {
        let rollouts =
            if blocker.is_some() || outline.is_paused { Rollouts::Held } else { Rollouts::Run };
        findings.extend(certificates::finding(pass, assessed, rollouts));
        findings.extend(drift::findings(pass, assessed));
        findings.extend(controller.notices(pass, assessed));
        findings = known_faults::in_place_of_guesses(pass, assessed, findings);
    }
    findings.extend(not_ready::finding(cx, assessed, blocker.as_ref()));
    let hold = hold::of_group(cx.cluster, group, blocker.as_ref());
    findings.extend(blocker);

    let is_left_to_provider = group.controller.is_providers()
        && !controller.is_recomputed()
        && work.control_plane.is_none();
    let analysis = GroupAnalysis {
        wait: outline
            .wait
            .clone()
            .or(work.wait.clone())
            .or_else(|| controller.awaited_turn(pass?, assessed)),
        provider_status: pass.filter(|_| is_left_to_provider).map(providers::status::summary),
        signs_of_rest: settled::evidence(cx, group, &work),
        hold,
        judgement: pass.and_then(|pass| verdict_on_group(pass, &samples, &work, &inputs)),
        progress: progress::progress(assessed),
        propagating: if group.reference.kind.is_upstream() && controller.is_recomputed() {
            propagation::pending_changes(assessed)
        } else {
            Vec::new()
        },
        membership: membership(group, samples),
        machines,
        ..outline
    };
    (analysis, findings)
}

/// What the group's own controller finds of each Machine.
fn controllers_judgements(group: &Group, pass: Option<Pass>) -> Vec<Judgement> {
    let all = |judgement: Judgement| vec![judgement; group.machines.len()];
    let judgements = match (pass, &group.owner) {
        (Some(pass), _) => controllers::judgements(pass),
        (None, Lookup::Unknown(gap)) => all(Judgement::unseen(gap)),
        (None, _) if group.controller.has_owner() => {
            all(Judgement::unknown(Doubt::OwnerMissing(group.reference.clone())))
        }
        (None, _) if group.controller == ControllerKind::OtherOwner => group
            .machines
            .iter()
            .map(|machine| providers::provider_decides(group, machine, None))
            .collect(),
        (None, _) => all(Judgement::noted(Note::LoneMachine)),
    };
    let unless_malformed = |(machine, judgement): (&Machine, Judgement)| {
        machine.fault.as_ref().map_or(judgement, Judgement::unseen)
    };
    group.machines.iter().zip(judgements).map(unless_malformed).collect()
}

/// The controller's judgements together with the topology's, as far as a plan knows the fields that
/// they rest on.
fn whole_judgements(
    cx: Context,
    group: &Group,
    own: Vec<Judgement>,
    inputs: &Inputs,
) -> Vec<Judgement> {
    let whole = |(machine, mut own): (&Machine, Judgement)| {
        own.doubts.extend(version::doubt_about_pin(cx, group));
        let of_topology = inputs
            .waiting
            .as_ref()
            .and_then(|waiting| version::reason(cx, group, machine, &waiting.wait));
        let judgement = given(
            own.and(of_topology.map(Judgement::outdated).unwrap_or_default()),
            inputs.unknowns,
        );
        cx.gaps.note_those_of(&judgement);
        judgement
    };
    group.machines.iter().zip(own).map(whole).collect()
}

/// The verdicts on the group's Machines that were not read.
fn samples(pass @ Pass { cx, group, .. }: Pass, inputs: &Inputs) -> Vec<Sample> {
    let Some(assumed) = group.assumed().filter(|assumed| assumed.count > 0) else {
        return Vec::new();
    };
    let mut judgements = Vec::new();
    if group.has_no_machine_objects() {
        judgements.push(given(providers::status::by_status(pass), inputs.unknowns));
    } else if let Some(sampled) = &sample::group(pass, controller_of(cx, group), assumed) {
        let own = controllers_judgements(sampled, Some(Pass { group: sampled, ..pass }));
        judgements = whole_judgements(cx, sampled, own, inputs);
    }
    if assumed.was_held && !hold::is_held_on_purpose(cx.cluster, group) {
        for judgement in &mut judgements {
            judgement.doubts.push(Doubt::NotPredicted(Unpredicted::HeldBack));
        }
    }
    sample::counted(judgements, assumed.count)
}

/// None where the verdicts are those on the group's Machine objects.
fn verdict_on_group(
    pass: Pass,
    samples: &[Sample],
    work: &DistributionWork,
    inputs: &Inputs,
) -> Option<Judgement> {
    match pass.group.members {
        Members::Read => {
            let judgement = match &work.control_plane {
                Some(judgement) if pass.group.machines.is_empty() => judgement.clone(),
                _ => providers::status::judgement(pass)?,
            };
            Some(given(judgement, inputs.unknowns))
        }
        Members::NoneYet | Members::Assumed(_) => Some(sample::verdict_on_group(samples)),
    }
}

fn membership(group: &Group, samples: Vec<Sample>) -> Membership {
    match &group.members {
        Members::Read => Membership::Read,
        Members::NoneYet => Membership::NoneYet,
        Members::Assumed(assumed) => {
            Membership::Assumed { count: assumed.count, autoscaler: assumed.autoscaler, samples }
        }
    }
}

/// Drops the reasons that rest on fields which a plan could not work out, and adds a doubt.
fn given(mut judgement: Judgement, unknowns: &[&Unknown]) -> Judgement {
    let Some(last) = unknowns.last() else { return judgement };
    judgement
        .reasons
        .retain(|reason| unknowns.iter().all(|unknown| unknown.comparison != Some(reason.code())));
    // What could not be read stays first, since a gate must not pass on it.
    let unseen = judgement.doubts.iter().take_while(|doubt| doubt.gap().is_some()).count();
    judgement.doubts.insert(unseen, Doubt::NotPredicted(last.why.clone()));
    judgement
}

fn machines(
    cx: Context,
    group: &Group,
    pass: Option<Pass>,
    judgements: Vec<Judgement>,
    checks: &Checks,
    remediation: &Remediation,
) -> Vec<MachineAnalysis> {
    let places = pass.and_then(|pass| controllers::deletion_order(pass, &judgements, remediation));
    let places: Vec<Option<Place>> = places.unwrap_or_else(|| vec![None; judgements.len()]);
    let departures = departure::departures(cx, group, &judgements);
    let holds: HashMap<&str, &Option<Hold>> = remediation
        .decisions
        .iter()
        .map(|(unhealthy, hold)| (unhealthy.machine.name(), hold))
        .collect();
    let analysis = |(((machine, judgement), place), departure): (((&Machine, Judgement), _), _)| {
        let checked = checks.of(machine);
        let remedy = match holds.get(machine.name()) {
            Some(None) => Some(Remedy::ReplacedBy(group.reference.clone())),
            Some(Some(hold)) => Some(Remedy::Held(hold.clone())),
            None if machine.is_deleting() => None,
            None => checked.withheld.clone().map(Remedy::Held),
        };
        MachineAnalysis {
            name: machine.name().to_owned(),
            node: machine.status.node.clone(),
            version: machine.version().map(str::to_owned),
            kubelet_version: machine.status.kubelet_version.clone(),
            failure_domain: machine.spec.failure_domain.clone(),
            created: machine.meta.created,
            certificates_expire: machine.status.certificates_expire,
            phase: progress::phase(cx, machine, judgement.verdict()),
            place,
            replaced_by: replacer(machine, &judgement, remedy.as_ref()),
            departure,
            in_place: pass.and_then(|pass| in_place_update(pass, machine, &judgement)),
            health: checked.health.clone(),
            checks: checked.by.iter().map(|check| (*check).to_owned()).collect(),
            remedy,
            observed: observed::of(cx, machine),
            judgement,
        }
    };
    group.machines.iter().zip(judgements).zip(places).zip(departures).map(analysis).collect()
}

fn replacer(machine: &Machine, judgement: &Judgement, remedy: Option<&Remedy>) -> Option<Replacer> {
    if machine.is_being_remediated() || matches!(remedy, Some(Remedy::ReplacedBy(_))) {
        return Some(Replacer::HealthCheck);
    }
    judgement.needs_replacement().then_some(Replacer::Rollout)
}

fn in_place_update(pass: Pass, machine: &Machine, judgement: &Judgement) -> Option<InPlace> {
    if machine.is_updating_in_place() {
        return Some(InPlace::Updating);
    }
    if !machine.is_deleting() && judgement.is_met_in_place() {
        return Some(InPlace::Due);
    }
    let is_only_spec =
        judgement.is_outdated() && judgement.reasons.iter().all(|reason| reason.is_in_spec());
    let is_eligible = is_only_spec
        && !machine.is_deleting()
        && controller_of(pass.cx, pass.group).may_update_in_place(pass, machine);
    is_eligible.then_some(InPlace::Eligible)
}
