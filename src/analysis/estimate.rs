//! Estimates the [`Cost`] of a rollout from how each group rolls.

use super::codes::Category;
use super::cost::{Cost, ReplacementTime, RolloutTurn};
use super::finding::Finding;
use super::group::GroupAnalysis;

impl Cost {
    /// `steps` has the number of replacements in each step of the rollout. Returns None if no step
    /// replaces a Machine.
    pub fn of_group(group: &GroupAnalysis, steps: &[usize], findings: &[Finding]) -> Option<Self> {
        let largest_step = *steps.iter().max()?;
        if largest_step == 0 {
            return None;
        }
        let mut cost = Self { replacements: steps.iter().sum(), ..Self::default() };
        let Some(limits) = group.pace.limits else { return Some(cost) };
        cost.at_once = Some(limits.at_once().min(largest_step));
        cost.extra_machines = Some(limits.surge.min(largest_step));

        let Some(replacement_time) = group.pace.replacement_time else { return Some(cost) };
        let (ReplacementTime::Whole(seconds) | ReplacementTime::StartUp(seconds)) =
            replacement_time;
        let rounds: usize = steps.iter().map(|step| step.div_ceil(limits.at_once())).sum();
        cost.seconds = Some(seconds.saturating_mul(rounds as u64));
        cost.at_least = matches!(replacement_time, ReplacementTime::StartUp(_))
            || group.hold.is_some()
            || findings.iter().any(|finding| blocks(finding, group));
        Some(cost)
    }

    /// Adds up the groups' costs. The groups that roll now do so side by side, and the others
    /// follow them. Returns None if no group replaces a Machine.
    pub fn of_cluster(groups: &[GroupAnalysis]) -> Option<Self> {
        let mut total = Self::default();
        let mut longest_now = 0;
        let mut longest_later = 0;
        let mut queued_seconds = 0u64;
        for group in groups {
            let Some(cost) = group.cost else { continue };
            total.replacements += cost.replacements;
            total.at_least |= cost.at_least || cost.seconds.is_none();
            let seconds = cost.seconds.unwrap_or(0);
            match group.pace.turn {
                RolloutTurn::Now => longest_now = longest_now.max(seconds),
                RolloutTurn::Later { concurrency } => {
                    longest_later = longest_later.max(seconds);
                    let share = seconds / concurrency.max(1) as u64;
                    queued_seconds = queued_seconds.saturating_add(share);
                }
            }
        }
        if total.replacements == 0 {
            return None;
        }
        match longest_now.saturating_add(longest_later.max(queued_seconds)) {
            0 => total.at_least = false,
            seconds => total.seconds = Some(seconds),
        }
        Some(total)
    }
}

/// Whether the finding is a blocker of the group, or of its whole Cluster.
fn blocks(finding: &Finding, group: &GroupAnalysis) -> bool {
    finding.category() == Category::Blocker
        && finding.subject.group().is_none_or(|blocked| *blocked == group.reference)
}
