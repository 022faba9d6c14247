//! Works out how many Machines a group replaces at once, and how long one replacement takes.
//! Upstream has no counterpart for the time.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::analysis::{GroupAnalysis, ReplacementTime, RollingLimits, RolloutPace, RolloutTurn};
use crate::model::{ControllerKind, Group, Machine, MachineSet};
use crate::rules::context::Context;
use crate::schema::{conditions, keys};

/// Two Machines that were made more than this many start-up times apart are put down to scaling or
/// a repair, and not to one rollout.
const LONGEST_REPLACEMENT: u64 = 10;

pub fn of_group(cx: Context, group: &Group, analysis: &GroupAnalysis) -> RolloutPace {
    let limits = limits(group);
    let replacement_time =
        limits.and_then(|limits| replacement_time(cx, group, analysis, limits.at_once()));
    RolloutPace { limits, replacement_time, turn: turn(cx, group, analysis) }
}

/// Upstream: `ResolveFenceposts` in `mdutil/util.go`, and `rollingUpdate` of the control plane.
fn limits(group: &Group) -> Option<RollingLimits> {
    let (spec, surge) = (group.spec()?, group.surge());
    let mut unavailable = 0;
    if group.controller == ControllerKind::Deployment {
        if let Some(written) = &spec.rollout.strategy.rolling_update.max_unavailable
            && !spec.rolls_on_delete()
        {
            unavailable = written.rounded_down(group.desired_replicas().unwrap_or(0));
        }
    } else if group.controller != ControllerKind::KubeadmControlPlane && group.provider().is_none()
    {
        return None;
    }
    if surge == 0 && unavailable == 0 {
        unavailable = 1;
    }
    Some(RollingLimits { surge, unavailable })
}

/// Says whether the group rolls now, or waits for others.
fn turn(cx: Context, group: &Group, analysis: &GroupAnalysis) -> RolloutTurn {
    if group.is_control_plane() || analysis.wait.is_none() {
        return RolloutTurn::Now;
    }
    if !group.is_in_topology() {
        return RolloutTurn::Later { concurrency: usize::MAX };
    }
    let written = cx.cluster.annotation(keys::UPGRADE_CONCURRENCY);
    RolloutTurn::Later { concurrency: written.and_then(|limit| limit.parse().ok()).unwrap_or(1) }
}

/// Measures one replacement as the median time between the successive Machines of the latest
/// rollout. Without a rollout to measure, it gives the fastest start-up.
fn replacement_time(
    cx: Context,
    group: &Group,
    analysis: &GroupAnalysis,
    at_once: usize,
) -> Option<ReplacementTime> {
    let start_up = group.machines.iter().filter_map(start_up_seconds).min()?;
    for machines in rollouts(cx, group, analysis) {
        let mut made = Vec::from_iter(machines.iter().filter_map(|machine| machine.meta.created));
        made.sort();
        let mut gaps = Vec::new();
        for (earlier, later) in made.iter().zip(made.iter().skip(at_once)) {
            gaps.extend(seconds_between(*earlier, *later));
        }
        gaps.retain(|gap| (start_up..=LONGEST_REPLACEMENT * start_up).contains(gap));
        gaps.sort();
        if !gaps.is_empty() {
            let median = (gaps[(gaps.len() - 1) / 2] + gaps[gaps.len() / 2]) / 2;
            return Some(ReplacementTime::Whole(median));
        }
    }
    Some(ReplacementTime::StartUp(start_up))
}

fn start_up_seconds(machine: &Machine) -> Option<u64> {
    let ready = machine.status.condition(conditions::READY).filter(|ready| ready.is_true())?;
    seconds_between(machine.meta.created?, ready.since?)
}

fn seconds_between(earlier: Timestamp, later: Timestamp) -> Option<u64> {
    u64::try_from(later.as_second() - earlier.as_second()).ok().filter(|seconds| *seconds > 0)
}

/// Lists the surviving Machines of each rollout, the latest rollout first. A group's first Machines
/// are made with no drain between them, so they belong to no rollout.
fn rollouts<'a>(cx: Context, group: &'a Group, analysis: &GroupAnalysis) -> Vec<Vec<&'a Machine>> {
    if group.controller == ControllerKind::Deployment {
        let mut by_revision = BTreeMap::<u64, Vec<&Machine>>::new();
        for machine in &group.machines {
            if let Some(revision @ 2..) = group.set_of(machine).and_then(revision) {
                by_revision.entry(revision).or_default().push(machine);
            }
        }
        return by_revision.into_values().rev().collect();
    }

    let mut latest = Vec::new();
    for (machine, analysed) in group.machines.iter().zip(&analysis.machines) {
        if !analysed.is_outdated() {
            latest.push(machine);
        }
    }
    if latest.is_empty() {
        latest.extend(&group.machines);
    }
    let cluster = cx.cluster.resource();
    let initialized =
        cluster.and_then(|cluster| cluster.changed_at(conditions::CONTROL_PLANE_INITIALIZED));
    if initialized.is_none() || latest.iter().any(|machine| machine.meta.created <= initialized) {
        return Vec::new();
    }
    vec![latest]
}

fn revision(set: &MachineSet) -> Option<u64> {
    set.meta.annotation(keys::REVISION)?.parse().ok()
}
