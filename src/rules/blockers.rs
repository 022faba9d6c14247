//! The first thing that a group's controller meets which holds up work that is due.

use super::context::Context;
use super::controllers::controller_of;
use super::controllers::distribution::DistributionWork;
use super::controllers::interface::{Assessed, Pass, Stop};
use super::controllers::machine::{deletion, startup};
use super::controllers::providers;
use super::controllers::topology::version::Waiting;
use super::coverage::members;
use super::shared::{paused, running};
use super::stall;
use crate::analysis::{Finding, HealthState, MachineAnalysis, Remark};
use crate::model::{Group, Machine};

/// The group's own blocker comes before whatever keeps the topology's version from it.
pub fn first_blocker(
    cx: Context,
    pass: Option<Pass>,
    assessed: Assessed,
    waiting: Option<&Waiting>,
    work: &DistributionWork,
) -> Option<Finding> {
    let own = first_stop(cx, pass, assessed, waiting.is_some(), work).and_then(Stop::blocker);
    let Some(waiting) = waiting else { return own };
    let Some(own) = own else { return waiting.blocker.clone() };
    if !assessed.group.is_control_plane() || !running::is_upgrading(assessed.group) {
        return Some(own);
    }
    let version = cx.cluster.desired_version()?.to_owned();
    Some(own.remarking(Remark::HoldsUpTopology { version, wait: waiting.wait.clone() }))
}

fn first_stop(
    cx: Context,
    pass: Option<Pass>,
    assessed: Assessed,
    awaits_topology: bool,
    work: &DistributionWork,
) -> Option<Stop> {
    let (group, controller) = (assessed.group, controller_of(cx, assessed.group));
    let is_due = awaits_topology
        || has_work(cx, assessed)
        || work.unfinished.is_some()
        || pass.is_some_and(|pass| is_providers_work_due(pass, assessed));
    if is_due && let Some(paused) = &work.own_pause {
        return Some(paused.clone().into());
    }
    if is_due && let Some(paused) = paused::blocker(cx, assessed, awaits_topology) {
        return Some(paused.into());
    }
    if let Some(blocker) = &work.blocker {
        return Some(blocker.clone().into());
    }
    match pass {
        Some(pass)
            if controller.is_recomputed() && (is_due || assessed.remediation_blocker.is_some()) =>
        {
            controller.first_stop(pass, assessed)
        }
        _ => (pass.and_then(providers::status::blocker).map(Stop::from))
            .or_else(|| deletion::first_stop(cx, group))
            .or_else(|| startup::first_stop(cx, group)),
    }
}

fn has_work(cx: Context, assessed: Assessed) -> bool {
    assessed.machines().any(|(machine, analysis)| is_moving(machine, analysis))
        || assessed.samples.iter().any(|sample| sample.judgement.is_outdated())
        || is_scaling(cx, assessed.group)
}

fn is_providers_work_due(pass: Pass, assessed: Assessed) -> bool {
    pass.group.controller.is_providers() && stall::is_due(pass, assessed)
}

fn is_moving(machine: &Machine, analysis: &MachineAnalysis) -> bool {
    let is_starting = !machine.has_joined() && !machine.is_stale();
    analysis.is_outdated()
        || analysis.health.state == HealthState::Unhealthy
        || machine.is_deleting()
        || machine.is_updating_in_place()
        || is_starting
}

fn is_scaling(cx: Context, group: &Group) -> bool {
    let differs = group.desired_replicas().is_some_and(|desired| desired != group.size());
    differs && controller_of(cx, group).is_recomputed() && members::is_size_known(cx, group)
}
