//! Runs the rules on one group. Each step reads the results of earlier ones, and changes no
//! verdict.

use super::context::Context;
use super::controllers::distribution::DistributionWork;
use super::controllers::health_check::HealthCheckResults;
use super::controllers::interface::{AssessedMachines, Pass, RemediationDecisions};
use super::controllers::machine::observed;
use super::controllers::providers;
use super::controllers::topology::version::VersionWait;
use super::controllers::{self, controller_of};
use super::notices::certificates::{self, Rollouts};
use super::notices::{assumptions, disagreement, drift, known_faults, not_ready};
use super::shared::{hold, in_place, running};
use super::verdicts::{self, VerdictInputs};
use super::{blockers, machines, progress, stall, unfinished};
use crate::analysis::{
    Finding, GroupAnalysis, Membership, RemediationHold, RolloutPace, RunningVersion, Sample,
};
use crate::model::{ControllerKind, GitOpsOwner, Group, Members};

pub fn analyse(
    cx: Context,
    group: &Group,
    checks: &HealthCheckResults,
    inputs: VerdictInputs,
) -> (GroupAnalysis, Vec<Finding>) {
    let controller = controller_of(cx, group);
    let awaits_topology = inputs.version_wait.is_some();
    let pass = Pass::of(cx, group).map(|pass| Pass { awaits_topology, ..pass });
    // A product such as Rancher may update the Nodes itself, beside Cluster API's controllers.
    let distribution_work = controllers::distribution_work(cx, group);
    let mut analysis = outline(cx, group, inputs.version_wait);
    let mut findings = Vec::new();

    // Which Machines are outdated?
    let mut judgements = verdicts::by_controller(group, pass);
    if let Some(pass) = pass
        && let Some(finding) = disagreement::finding(pass, controller, &judgements)
    {
        findings.push(finding.observed());
    }
    findings.extend(assumptions::findings(group, &judgements));
    distribution_work.add_judgements_to(&mut judgements);
    let judgements = verdicts::with_topology(cx, group, judgements, inputs);

    // What becomes of each Machine?
    let remediation = remediation(cx, group, pass, checks);
    let mut machines = machines::analyse(cx, group, pass, judgements, checks, &remediation);
    distribution_work.add_progress_to(&mut machines);
    // Where a group's Machines were not read, a few made-up ones are judged in their place.
    let samples = match pass {
        Some(pass) => verdicts::on_unread_machines(pass, inputs),
        None => Vec::new(),
    };
    let assessed = AssessedMachines {
        group,
        analyses: &machines,
        samples: &samples,
        remediation_blocker: remediation.blocker.as_ref(),
    };

    // What holds the group up, and what else is worth knowing?
    let mut blocker =
        blockers::first_blocker(cx, pass, assessed, inputs.version_wait, &distribution_work);
    if let Some(pass) = pass {
        if blocker.is_none() {
            blocker = stall::blocker(pass, assessed, analysis.wait.as_ref()).map(Finding::observed);
        }
        let rollouts =
            if blocker.is_some() || analysis.is_paused { Rollouts::Held } else { Rollouts::Run };
        findings.extend(certificates::finding(pass, assessed, rollouts));
        findings.extend(drift::findings(pass, assessed));
        findings.extend(controller.notices(pass, assessed));
        known_faults::replace_guesses(pass, assessed, &mut findings);
    }
    findings.extend(not_ready::finding(cx, assessed, blocker.as_ref()));
    analysis.hold = hold::of_group(cx.cluster, group, blocker.as_ref());
    findings.extend(blocker);

    // How does the group stand as a whole?
    if analysis.wait.is_none() {
        analysis.wait = distribution_work.wait.clone();
    }
    if let Some(pass) = pass {
        if analysis.wait.is_none() {
            analysis.wait = controller.awaited_turn(pass, assessed);
        }
        if is_left_to_provider(pass, &distribution_work) {
            analysis.provider_status = Some(providers::status::summary(pass));
        }
        analysis.judgement = verdicts::on_group(pass, &samples, &distribution_work, inputs);
    }
    analysis.completion_evidence = unfinished::evidence_of_finish(cx, group, &distribution_work);
    analysis.progress = progress::of_group(assessed);
    if group.reference.kind.is_upstream() && controller.has_known_rules() {
        analysis.propagating = in_place::pending_propagation(assessed);
    }
    analysis.membership = membership(group, samples);
    analysis.machines = machines;
    (analysis, findings)
}

/// Describes the group's versions and size, and judges no Machine.
pub fn outline(cx: Context, group: &Group, version_wait: Option<&VersionWait>) -> GroupAnalysis {
    let versions = running::versions(group);
    let mut running = Vec::new();
    if group.assumed().is_none() {
        for (version, count) in versions.counts {
            running.push(RunningVersion { version: version.to_owned(), count });
        }
    }
    GroupAnalysis {
        reference: group.reference.clone(),
        is_control_plane: group.is_control_plane() || cx.cluster.has_api_servers_in(group),
        desired_version: group.desired_version().map(str::to_owned),
        desired_replicas: group.desired_replicas(),
        is_hosted: group.is_control_plane() && group.has_no_machine_objects(),
        running,
        running_source: versions.source,
        node_systems: observed::node_systems(group),
        is_paused: hold::is_paused(cx.cluster, group),
        git_ops_owner: group.owner().and_then(|owner| GitOpsOwner::of(&owner.meta)),
        wait: version_wait.map(|version_wait| version_wait.wait.clone()),
        provider_status: None,
        completion_evidence: Vec::new(),
        hold: None,
        membership: Membership::Read,
        judgement: None,
        progress: None,
        pace: RolloutPace::default(),
        cost: None,
        propagating: Vec::new(),
        machines: Vec::new(),
    }
}

/// Decides what the owner does with the Machines that health checks have marked for it.
fn remediation<'a>(
    cx: Context<'a>,
    group: &'a Group,
    pass: Option<Pass<'a>>,
    checks: &'a HealthCheckResults,
) -> RemediationDecisions<'a> {
    let unhealthy = checks.handed_to_owner(cx, group);
    if let Some(pass) = pass {
        return controller_of(cx, group).remediation(pass, unhealthy);
    }
    let hold = if group.controller.has_owner() {
        RemediationHold::OwnerUnseen
    } else if group.controller == ControllerKind::OtherOwner {
        RemediationHold::ProviderDecides
    } else {
        RemediationHold::OwnerNeverRemediates
    };
    RemediationDecisions::holding_all(unhealthy, hold)
}

/// Whether the provider's rules are unknown here, so that only its status shows what it does.
fn is_left_to_provider(Pass { cx, group, .. }: Pass, distribution_work: &DistributionWork) -> bool {
    group.controller.is_run_by_provider()
        && !controller_of(cx, group).has_known_rules()
        && distribution_work.control_plane.is_none()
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
