//! How far a group's rollout has come.

use super::Context;
use super::group::Judged;
use crate::model::Machine;
use crate::report::{Phase, Progress, Verdict};

pub fn phase(cx: Context, machine: &Machine, verdict: Verdict) -> Phase {
    match verdict {
        _ if machine.is_deleting() => Phase::Draining,
        Verdict::Outdated => Phase::Waiting,
        _ if machine.is_unreported() && cx.cluster.is_paused() => Phase::Unreported,
        _ if !machine.status.has_node => Phase::Starting,
        _ => Phase::Done,
    }
}

/// None where a count of "done" would be a guess.
pub fn of(judged: Judged) -> Option<Progress> {
    let count = |phase| judged.told.iter().filter(|machine| machine.phase == phase).count();
    let is_unknown = |machine: &&crate::report::Machine| machine.verdict == Verdict::Unknown;
    let unknown = judged.told.iter().filter(is_unknown).filter(|machine| machine.phase == Phase::Done).count();
    let (waiting, replicas) = (count(Phase::Waiting), judged.group.desired_replicas().unwrap_or(0));
    let needed = if waiting > 0 { judged.group.surge().min(waiting).min(replicas) } else { 0 };
    let in_use = judged.told.len().saturating_sub(replicas).min(judged.group.surge());
    (unknown < judged.told.len()).then(|| Progress {
        done: count(Phase::Done) - unknown,
        starting: count(Phase::Starting),
        draining: count(Phase::Draining),
        waiting,
        peak_extra: if judged.told.iter().any(|machine| machine.is_outdated()) { needed.max(in_use) } else { 0 },
    })
}
