//! How far a group's rollout has come.

use super::context::Context;
use super::controllers::interface::Assessed;
use crate::analysis::{MachineAnalysis, Phase, Progress, Verdict};
use crate::model::Machine;

pub fn phase(cx: Context, machine: &Machine, verdict: Verdict) -> Phase {
    if machine.is_deleting() {
        return Phase::Draining;
    }
    if verdict == Verdict::Outdated {
        return Phase::Waiting;
    }
    if machine.is_unreported() && cx.cluster.is_paused() {
        return Phase::Unreported;
    }
    if machine.has_joined() { Phase::Done } else { Phase::Starting }
}

/// None where a count of "done" would be a guess.
pub fn progress(assessed @ Assessed { analyses, .. }: Assessed) -> Option<Progress> {
    let count = |phase| analyses.iter().filter(|machine| machine.phase == phase).count();
    let unknown = analyses
        .iter()
        .filter(|it| it.phase == Phase::Done && it.verdict() == Verdict::Unknown)
        .count();
    if unknown == analyses.len() {
        return None;
    }
    Some(Progress {
        done: count(Phase::Done) - unknown,
        starting: count(Phase::Starting),
        draining: count(Phase::Draining),
        waiting: count(Phase::Waiting),
        peak_extra: peak_extra(assessed),
    })
}

fn peak_extra(assessed @ Assessed { group, analyses, .. }: Assessed) -> usize {
    if !analyses.iter().any(MachineAnalysis::is_outdated) {
        return 0;
    }
    let replicas = group.desired_replicas().unwrap_or(0);
    let needed = assessed.waiting().count().min(replicas);
    let in_use = analyses.len().saturating_sub(replicas);
    needed.max(in_use).min(group.surge())
}
