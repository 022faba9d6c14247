//! Counts how far a group's rollout has come.

use super::context::Context;
use super::controllers::interface::AssessedMachines;
use crate::analysis::{MachineAnalysis, Phase, RolloutProgress, Verdict};
use crate::model::Machine;

/// Returns None if every Machine's verdict is unknown, since a count of "done" would be a guess.
pub fn of_group(assessed: AssessedMachines) -> Option<RolloutProgress> {
    let mut progress = RolloutProgress {
        done: 0,
        starting: 0,
        draining: 0,
        waiting: 0,
        peak_extra: peak_extra(assessed),
    };
    let mut unknown = 0;
    for machine in assessed.analyses {
        match machine.phase {
            Phase::Done if machine.verdict() == Verdict::Unknown => unknown += 1,
            Phase::Done => progress.done += 1,
            Phase::Starting => progress.starting += 1,
            Phase::Draining => progress.draining += 1,
            Phase::Waiting => progress.waiting += 1,
            Phase::Unreported => {}
        }
    }
    if unknown == assessed.analyses.len() {
        return None;
    }
    Some(progress)
}

pub fn phase(cx: Context, machine: &Machine, verdict: Verdict) -> Phase {
    if machine.is_deleting() {
        return Phase::Draining;
    }
    if verdict == Verdict::Outdated {
        return Phase::Waiting;
    }
    if machine.has_no_status() && cx.cluster.is_paused() {
        return Phase::Unreported;
    }
    if machine.has_joined() { Phase::Done } else { Phase::Starting }
}

/// Gives the most Machines that the rest of the rollout runs above the replicas.
fn peak_extra(assessed @ AssessedMachines { group, analyses, .. }: AssessedMachines) -> usize {
    if !analyses.iter().any(MachineAnalysis::is_outdated) {
        return 0;
    }
    let replicas = group.desired_replicas().unwrap_or(0);
    let needed = assessed.to_replace().count().min(replicas);
    let in_use = analyses.len().saturating_sub(replicas);
    needed.max(in_use).min(group.surge())
}
