//! Sums up, for several Clusters, how long their rollouts take and what was not checked.

use super::fleet;
use crate::report::{Cluster, ReadinessCheck};

const CHECKS: [(ReadinessCheck, &str); 3] = [
    (ReadinessCheck::DisruptionBudgets, "disruption budgets (needs --workload-context)"),
    (ReadinessCheck::Room, "free hosts and addresses"),
    (ReadinessCheck::Flags, "the flags of Kubernetes components"),
];

/// Gives `about 3h`, or `about 3h for the slowest Cluster`, or None if nothing was measured.
pub fn duration(clusters: &[&Cluster]) -> Option<String> {
    let costs = Vec::from_iter(clusters.iter().filter_map(|cluster| cluster.cost));
    let mut longest = *costs.iter().max_by_key(|cost| cost.seconds)?;
    // A Cluster whose time is unknown, or only a lower bound, may turn out to be the slowest.
    longest.at_least = costs.iter().any(|cost| cost.at_least || cost.seconds.is_none());
    let whose = if costs.len() > 1 { " for the slowest Cluster" } else { "" };
    Some(longest.time()? + whose)
}

/// Lists the checks that could not be made, and names the Clusters unless all of them lack one.
pub fn not_checked(clusters: &[&Cluster]) -> Option<String> {
    let mut with_work = clusters.to_vec();
    with_work.retain(|cluster| cluster.cost.is_some() || !cluster.not_checked.is_empty());
    let mut parts = Vec::new();
    for (check, name) in CHECKS {
        let mut unchecked = with_work.clone();
        unchecked.retain(|cluster| cluster.not_checked.contains(&check));
        if unchecked.is_empty() {
            continue;
        }
        if unchecked.len() == with_work.len() {
            parts.push(name.to_owned());
        } else {
            parts.push(format!("{name} in {}", fleet::names_or_count(&unchecked)));
        }
    }
    if parts.is_empty() {
        return None;
    }
    Some(format!("Not checked: {}", parts.join("; ")))
}
