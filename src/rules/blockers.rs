//! Finds a group's blocker: the first thing that its controller meets which holds up due work.

use super::context::Context;
use super::controllers::controller_of;
use super::controllers::distribution::DistributionWork;
use super::controllers::interface::{AssessedMachines, Pass, ReconcileStop};
use super::controllers::machine::{deletion, startup};
use super::controllers::providers;
use super::controllers::topology::version::VersionWait;
use super::coverage::members;
use super::shared::{paused, running};
use super::stall;
use crate::analysis::{Finding, HealthState, MachineAnalysis, Remark};
use crate::model::{Group, Machine};

/// The group's own blocker comes before whatever keeps the topology's version from the group.
pub fn first_blocker(
    cx: Context,
    pass: Option<Pass>,
    assessed: AssessedMachines,
    version_wait: Option<&VersionWait>,
    work: &DistributionWork,
) -> Option<Finding> {
    let own_blocker =
        first_stop(cx, pass, assessed, version_wait, work).and_then(ReconcileStop::blocker);
    let Some(version_wait) = version_wait else { return own_blocker };
    let Some(own_blocker) = own_blocker else { return version_wait.blocker.clone() };
    if !assessed.group.is_control_plane() || !running::is_upgrading(assessed.group) {
        return Some(own_blocker);
    }
    let version = cx.cluster.desired_version()?.to_owned();
    Some(
        own_blocker
            .with_remark(Remark::HoldsUpTopology { version, wait: version_wait.wait.clone() }),
    )
}

fn first_stop(
    cx: Context,
    pass: Option<Pass>,
    assessed: AssessedMachines,
    version_wait: Option<&VersionWait>,
    work: &DistributionWork,
) -> Option<ReconcileStop> {
    let group = assessed.group;
    let is_work_due = version_wait.is_some()
        || has_work(cx, assessed)
        || work.unfinished.is_some()
        || pass.is_some_and(|pass| is_provider_work_due(pass, assessed));
    if is_work_due {
        if let Some(paused) = &work.pause_by_distribution {
            return Some(paused.clone().into());
        }
        if let Some(paused) =
            paused::blocker(cx, assessed, version_wait.map(|version_wait| &version_wait.wait))
        {
            return Some(paused.into());
        }
    }
    if let Some(blocker) = &work.blocker {
        return Some(blocker.clone().into());
    }
    if let Some(pass) = pass {
        let controller = controller_of(cx, group);
        if controller.has_known_rules() && (is_work_due || assessed.remediation_blocker.is_some()) {
            return controller.first_stop(pass, assessed);
        }
        if let Some(blocker) = providers::status::blocker(pass) {
            return Some(blocker.into());
        }
    }
    if let Some(stop) = deletion::first_stop(cx, group) {
        return Some(stop);
    }
    startup::first_stop(cx, group)
}

fn has_work(cx: Context, assessed: AssessedMachines) -> bool {
    assessed.machines().any(|(machine, analysis)| needs_controller(machine, analysis))
        || assessed.samples.iter().any(|sample| sample.judgement.is_outdated())
        || is_scaling(cx, assessed.group)
}

fn is_provider_work_due(pass: Pass, assessed: AssessedMachines) -> bool {
    pass.group.controller.is_run_by_provider() && stall::is_due(pass, assessed)
}

fn needs_controller(machine: &Machine, analysis: &MachineAnalysis) -> bool {
    let is_starting = !machine.has_joined() && !machine.is_stale();
    analysis.is_outdated()
        || analysis.health.state == HealthState::Unhealthy
        || machine.is_deleting()
        || machine.is_updating_in_place()
        || is_starting
}

fn is_scaling(cx: Context, group: &Group) -> bool {
    let differs = group.desired_replicas().is_some_and(|desired| desired != group.size());
    differs && controller_of(cx, group).has_known_rules() && members::is_size_known(cx, group)
}
