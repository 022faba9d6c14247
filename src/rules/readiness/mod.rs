//! Checks whether the work that is due can finish, and what it costs. Cluster API makes no such
//! check, and finds out only once a Machine is stuck.

mod drain;
mod eviction;
mod flags;
mod kubernetes_patch;
mod pace;
mod room;
mod work;

pub use room::{Inventory, RoomClaim, shortages};

use super::context::Context;
use crate::analysis::{ClusterAnalysis, Cost, RequiredInput};
use work::GroupWork;

/// Adds the findings that one Cluster's objects decide, and notes what could not be checked.
/// Clusters share hosts and addresses, so for those it only returns claims, which `shortages`
/// judges.
pub fn check<'a>(
    cx: Context,
    analysis: &mut ClusterAnalysis,
    inventory: &'a Inventory,
) -> Vec<RoomClaim<'a>> {
    for (group, analysed) in cx.cluster.groups.iter().zip(&mut analysis.groups) {
        analysed.pace = pace::of_group(cx, group, analysed);
    }
    // The deletion of a Cluster makes no Machine, and drains no Node.
    if cx.cluster.is_deleting() {
        return Vec::new();
    }

    let mut findings = Vec::new();
    let mut claims = Vec::new();
    let mut unread_inputs = Vec::new();
    let drains = drain::Drains::of(cx);
    for (group, analysis) in cx.cluster.groups.iter().zip(&analysis.groups) {
        let work = GroupWork { cx, group, analysis };
        let checks = [
            (RequiredInput::DisruptionBudgets, drain::check(work, drains.as_ref(), &mut findings)),
            (RequiredInput::Capacity, room::add_claims(work, inventory, &mut claims)),
            (RequiredInput::Flags, flags::check(work, &mut findings)),
        ];
        for (need, outcome) in checks {
            if outcome.is_err() && !unread_inputs.contains(&need) {
                unread_inputs.push(need);
            }
        }
        findings.extend(kubernetes_patch::findings(work));
    }
    // These findings go first, since they name the cause of what other blockers only observe.
    analysis.findings.splice(0..0, findings);
    analysis.unread_inputs.extend(unread_inputs);
    claims
}

/// Gives each group the cost of its remaining work. A blocker turns a duration into a lower bound,
/// so this runs after all findings are known.
pub fn estimate(analysis: &mut ClusterAnalysis) {
    for group in &mut analysis.groups {
        group.cost = Cost::of_group(group, &[work::replacements(group)], &analysis.findings);
    }
}
