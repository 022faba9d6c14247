//! Pure functions from Clusters, a release and a time to verdicts and findings.
//!
//! Each upstream controller has a folder in `controllers`. Upstream's names and paths are those of
//! Cluster API v1.14.0.
//! To follow an analysis, read `cluster.rs`, then `group.rs`, then `controllers/interface.rs`.

mod blockers;
mod cluster;
mod commands;
mod context;
mod controllers;
mod coverage;
mod failing;
mod fields;
mod group;
mod history;
mod last_upgrade;
mod leads;
mod notices;
mod progress;
mod readiness;
mod sample;
mod settled;
mod shared;
mod skew;
mod stall;
mod state;

pub use commands::can_i;
pub use context::{Depth, Options, Unknown, Unknowns};
pub use controllers::interface::FieldRole;
pub use controllers::providers::pools::{Pool, role_in_pool};
pub use controllers::{controller_for, topology};
pub use fields::{may_replace, role_in_owner, role_in_topology};
pub use history::history;
pub use last_upgrade::group_short_of;
pub use leads::{Lead, leads};
pub use notices::files::skipped_files;
pub use shared::hold::is_held_on_purpose;
pub use shared::running::{api_servers, is_upgrading};
pub use shared::source::edit_of_source;

use crate::analysis::{Analysis, ClusterAnalysis};
use crate::model::{Cluster, DownController, Fleet};
use context::Context;
use coverage::gaps::Gaps;

pub fn analyse(fleet: &Fleet, options: &Options, unknowns: &Unknowns) -> Analysis {
    let down = DownController::all(fleet.store);
    let inventory = readiness::Inventory::new(fleet.store);
    let analysed = fleet.map(|cluster| {
        let unknowns = unknowns.get(&cluster.id()).map_or(&[][..], Vec::as_slice);
        let (mut analysis, gaps) = cluster::analyse(cluster, options, unknowns);
        let cx = Context { cluster, options, gaps: &gaps };
        let mut claims = Vec::new();
        if options.depth != Depth::Versions {
            claims = readiness::check(cx, &mut analysis, &inventory);
        }
        sum_up(cx, &mut analysis, &down);
        (analysis, gaps, claims)
    });
    let (mut clusters, gaps, claims): (Vec<_>, Vec<_>, Vec<_>) = analysed.into_iter().collect();

    let mut shortages = readiness::shortages(&Vec::from_iter(claims.into_iter().flatten()));
    for (analysis, gaps) in clusters.iter_mut().zip(&gaps) {
        if let Some(findings) = shortages.remove(&analysis.id) {
            analysis.findings.splice(0..0, findings);
            sum_up(
                Context { cluster: &fleet.cluster(&analysis.id), options, gaps },
                analysis,
                &down,
            );
        }
    }
    let mut findings = coverage::fleet::findings(fleet, Gaps::union(gaps), options);
    findings.extend(notices::controller_down::findings(fleet.store, options));
    findings.extend(notices::release::findings(fleet.store, options));
    findings.extend(notices::files::findings(fleet.store.files));
    Analysis {
        at: options.now,
        installation: options.installation,
        findings,
        clusters,
        focus: None,
    }
}

/// Adds what follows from all the findings of a Cluster.
fn sum_up(cx: Context, analysis: &mut ClusterAnalysis, down: &[DownController]) {
    if cx.options.depth == Depth::Everything {
        readiness::estimate(analysis);
        analysis.standing = Some(state::standing(cx, analysis, down));
    }
}

/// For a trial of other options on a Cluster whose gaps are known already.
pub fn analyse_cluster(cluster: &Cluster, options: &Options) -> ClusterAnalysis {
    cluster::analyse(cluster, options, &[]).0
}
