//! Pure functions from Clusters, a release and a time to verdicts and findings.
//!
//! Each upstream controller has a folder. Upstream's names and paths are those of Cluster API
//! v1.14.0.
//! To follow an analysis, read `cluster.rs`, then `group.rs`, then the trait in `controller.rs`.

mod blockers;
mod cluster;
mod commands;
mod context;
mod control_plane;
mod controller;
mod controllers;
mod coverage;
mod deployment;
mod failing;
mod fields;
mod group;
mod health_check;
mod history;
mod k0s;
mod k3s;
mod kcp;
mod last_upgrade;
mod leads;
mod machine;
mod machine_set;
mod notices;
mod progress;
mod providers;
mod rke2;
mod sample;
mod settled;
mod shared;
mod skew;
mod stall;
mod state;
mod talos;
pub mod topology;

pub use commands::can_i;
pub use context::{Depth, Options, Unknown, Unknowns};
pub use controller::FieldRole;
pub use controllers::controller_for;
pub use fields::{may_replace, role_in_owner, role_in_topology};
pub use history::history;
pub use last_upgrade::group_short_of;
pub use leads::{Lead, leads};
pub use notices::files::skipped_files;
pub use shared::hold::is_held_on_purpose;
pub use shared::running::{api_servers, is_upgrading};

use crate::analysis::{Analysis, ClusterAnalysis};
use crate::model::{Cluster, DownController, Fleet};
use context::Context;
use coverage::gaps::Gaps;

pub fn analyse(fleet: &Fleet, options: &Options, unknowns: &Unknowns) -> Analysis {
    let down = DownController::all(fleet.store);
    let analysed = fleet.map(|cluster| {
        let unknowns = unknowns.get(&cluster.id()).map_or(&[][..], Vec::as_slice);
        let (mut analysis, gaps) = cluster::analyse(cluster, options, unknowns);
        if options.depth == Depth::Everything {
            let cx = Context { cluster, options, gaps: &gaps };
            analysis.standing = Some(state::standing(cx, &analysis, &down));
        }
        (analysis, gaps)
    });
    let (clusters, gaps): (Vec<_>, Vec<_>) = analysed.into_iter().unzip();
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

/// For a trial of other options on a Cluster whose gaps are known already.
pub fn analyse_cluster(cluster: &Cluster, options: &Options) -> ClusterAnalysis {
    cluster::analyse(cluster, options, &[]).0
}
