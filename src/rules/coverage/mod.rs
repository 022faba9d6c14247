//! What could not be seen, and what that costs.

mod control_plane;
mod counts;
mod export;
pub mod fleet;
pub mod gaps;
pub mod members;
pub mod needs;

use super::context::Context;
use crate::analysis::Finding;
use crate::store::GapCause;
use gaps::Gaps;

/// How much of a Cluster was seen.
pub struct Seen {
    /// Whether its object and all its groups are known.
    pub has_every_group: bool,
    /// Whether all its Machines are, too.
    pub is_whole: bool,
    /// What its own objects show to be absent.
    pub findings: Vec<Finding>,
}

impl Seen {
    /// Whether the Cluster has a gap that lists read a moment apart, or a server that is starting,
    /// would leave.
    pub fn may_be_more_later(&self, gaps: &Gaps) -> bool {
        !self.findings.is_empty() || gaps.has_needed(|gap| gap.cause == GapCause::NotServed)
    }
}

/// To be asked before any other rule has noted a gap.
pub fn seen(cx: Context) -> Seen {
    let has_every_kind = members::note_unseen(cx);
    let mut findings = Vec::new();
    // These compare statuses with the objects that are there, some of which a plan has deleted.
    if !cx.options.depth.is_forecast() {
        findings.extend(control_plane::finding(cx));
        // Where a kind is unseen, that says it all.
        if findings.is_empty() && !cx.gaps.has_needed(|_| true) {
            findings = counts::findings(cx);
        }
    }
    Seen {
        has_every_group: has_every_kind && findings.is_empty(),
        is_whole: findings.is_empty() && !cx.gaps.has_needed(|_| true),
        findings,
    }
}
