//! How long the rollouts of some Clusters take, and what was not checked of them.

use super::fleet;
use crate::report::{Cluster, ReadinessCheck};

/// `about 3h`, or `about 3h for the slowest Cluster`. None where nothing was measured.
pub fn time(clusters: &[&Cluster]) -> Option<String> {
    let costs = Vec::from_iter(clusters.iter().filter_map(|cluster| cluster.cost));
    let mut longest = *costs.iter().max_by_key(|cost| cost.seconds)?;
    longest.at_least = costs.iter().any(|cost| cost.at_least || cost.seconds.is_none());
    let whose = if costs.len() > 1 { " for the slowest Cluster" } else { "" };
    Some(longest.time()? + whose)
}

/// One line for all of these Clusters.
pub fn not_checked(clusters: &[&Cluster]) -> Option<String> {
    let mut parts = Vec::new();
    let mut with_work = clusters.to_vec();
    with_work.retain(|cluster| cluster.cost.is_some() || !cluster.not_checked.is_empty());
    for (check, what) in [
        (ReadinessCheck::DisruptionBudgets, "disruption budgets (needs --workload-context)"),
        (ReadinessCheck::Room, "free hosts and addresses"),
        (ReadinessCheck::Flags, "component flags"),
    ] {
        let mut lacking = with_work.clone();
        lacking.retain(|cluster| cluster.not_checked.contains(&check));
        match lacking.len() {
            0 => {}
            count if count == with_work.len() => parts.push(what.to_owned()),
            _ => parts.push(format!("{what} in {}", fleet::in_one_line(&lacking))),
        }
    }
    (!parts.is_empty()).then(|| format!("Not checked: {}", parts.join("; ")))
}
