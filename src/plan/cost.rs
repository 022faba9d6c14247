//! Estimates what a plan's own replacements take. The rules' estimate covers all that is due after
//! the change, including rollouts that were due before it.

use std::collections::HashMap;

use crate::analysis::{ClusterForecast, Cost, GroupAnalysis, ReplacementTime, RolloutTurn};
use crate::schema::references::Reference;

/// Returns the time that each group's last rollout took for one Machine. Only the analysis before
/// the change shows how that rollout went.
pub fn replacement_times(before: &[GroupAnalysis]) -> HashMap<Reference, Option<ReplacementTime>> {
    before.iter().map(|group| (group.reference.clone(), group.pace.replacement_time)).collect()
}

pub fn estimate(
    forecast: &mut ClusterForecast,
    replacement_times: &HashMap<Reference, Option<ReplacementTime>>,
) {
    let mut steps: HashMap<&Reference, Vec<usize>> = HashMap::new();
    for step in &forecast.steps {
        if let Some(group) = &step.group {
            steps.entry(group).or_default().extend(step.machines);
        }
    }
    for group in &mut forecast.analysis.groups {
        group.pace.replacement_time = replacement_times.get(&group.reference).copied().flatten();
        let replaced =
            forecast.outcomes.get(&group.reference).map_or(0, |outcome| outcome.replaced);
        let own_steps = match steps.remove(&group.reference) {
            Some(own_steps) => {
                // Each step of an upgrade path is finished before the next begins.
                group.pace.turn = RolloutTurn::Later { concurrency: 1 };
                own_steps
            }
            None => vec![replaced],
        };
        group.cost = Cost::of_group(group, &own_steps, &forecast.analysis.findings);
    }
}
