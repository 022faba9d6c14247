//! Finds which objects could not be read, and what that costs the report.

mod control_plane;
mod counts;
mod export;
pub mod fleet;
pub mod gaps;
pub mod members;
pub mod needs;

use super::context::Context;
use crate::analysis::Finding;
use gaps::Gaps;

/// How much of a Cluster was seen.
pub struct ClusterCoverage {
    /// Whether the Cluster object and all its groups are known.
    pub has_every_group: bool,
    /// Whether all its Machines are known too.
    pub has_every_machine: bool,
    /// The findings about objects that are absent, though the Cluster's other objects show them.
    pub findings: Vec<Finding>,
}

impl ClusterCoverage {
    /// Whether a gap may close by itself: two lists were read a moment apart, or the server is
    /// still starting.
    pub fn may_grow_on_next_read(&self, gaps: &Gaps) -> bool {
        !self.findings.is_empty() || gaps.needs_unserved_kind()
    }
}

/// This must run before any other rule has noted a gap.
pub fn of_cluster(cx: Context) -> ClusterCoverage {
    let has_every_kind = members::note_unseen(cx);
    let mut findings = Vec::new();
    // These rules compare statuses with the objects that exist, and a plan may have deleted some.
    if !cx.options.depth.is_forecast() {
        findings.extend(control_plane::finding(cx));
        // An unread kind already explains any count that falls short.
        if findings.is_empty() && !cx.gaps.costs_a_verdict() {
            findings = counts::findings(cx);
        }
    }
    ClusterCoverage {
        has_every_group: has_every_kind && findings.is_empty(),
        has_every_machine: findings.is_empty() && !cx.gaps.costs_a_verdict(),
        findings,
    }
}
