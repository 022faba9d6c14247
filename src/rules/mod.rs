//! Pure functions from Clusters, a release and a time to verdicts and findings.
//!
//! A group is the Machines of one owner, such as a control plane or a MachineDeployment. A verdict
//! says whether a Machine is up to date. A gap is something that a rule needed and could not read.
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
mod follow_ups;
mod group;
mod history;
mod last_upgrade;
mod machines;
mod notices;
mod progress;
mod readiness;
mod sample;
mod shared;
mod skew;
mod stall;
mod state;
mod unfinished;
mod verdicts;

pub use commands::can_i;
pub use context::{Depth, Options, UnpredictedField, UnpredictedFields};
pub use controllers::interface::FieldRole;
pub use controllers::providers::pools::{ProviderPool, role_in_pool};
pub use controllers::{controller_for, topology};
pub use fields::{may_replace, role_in_owner, role_in_topology};
pub use follow_ups::{FollowUpRead, follow_up_reads};
pub use history::history;
pub use last_upgrade::group_still_upgrading;
pub use notices::files::skipped_files;
pub use shared::edit_source::where_to_edit_version;
pub use shared::hold::is_held_on_purpose;
pub use shared::running::{api_servers, is_upgrading};

use crate::analysis::{Analysis, ClusterAnalysis, Finding};
use crate::model::{Cluster, DownController, Fleet};
use context::Context;
use coverage::gaps::Gaps;
use readiness::{Inventory, RoomClaim};

/// Runs the rules on every Cluster. Only a plan has `unpredicted_fields`.
pub fn analyse(
    fleet: &Fleet,
    options: &Options,
    unpredicted_fields: &UnpredictedFields,
) -> Analysis {
    let down_controllers = DownController::all(fleet.store);
    let inventory = Inventory::new(fleet.store);
    let results = fleet.map(|cluster| {
        analyse_alone(cluster, options, unpredicted_fields, &inventory, &down_controllers)
    });

    // Clusters share hosts and address pools, so shortages are judged for the whole fleet.
    let claims = results.iter().flat_map(|result| &result.claims);
    let mut shortages = readiness::shortages(claims);
    let mut clusters = Vec::with_capacity(results.len());
    let mut fleet_gaps = Gaps::default();
    for ClusterResult { mut analysis, gaps, .. } in results {
        if let Some(findings) = shortages.remove(&analysis.id) {
            analysis.findings.splice(0..0, findings);
            let cx = Context { cluster: &fleet.cluster(&analysis.id), options, gaps: &gaps };
            add_cost_and_state(cx, &mut analysis, &down_controllers);
        }
        clusters.push(analysis);
        fleet_gaps.merge(gaps);
    }
    Analysis {
        at: options.now,
        installation: options.installation,
        findings: fleet_findings(fleet, fleet_gaps, &down_controllers, options),
        clusters,
        focus: None,
    }
}

/// What the rules find of one Cluster without looking at the others.
struct ClusterResult<'a> {
    analysis: ClusterAnalysis,
    gaps: Gaps,
    /// The hosts and IP addresses that the Cluster's groups need.
    claims: Vec<RoomClaim<'a>>,
}

fn analyse_alone<'a>(
    cluster: &Cluster,
    options: &Options,
    unpredicted_fields: &UnpredictedFields,
    inventory: &'a Inventory,
    down_controllers: &[DownController],
) -> ClusterResult<'a> {
    let unpredicted_fields = unpredicted_fields.get(&cluster.id()).map_or(&[][..], Vec::as_slice);
    let (mut analysis, gaps) = cluster::analyse(cluster, options, unpredicted_fields);
    let cx = Context { cluster, options, gaps: &gaps };
    let mut claims = Vec::new();
    if options.depth != Depth::Versions {
        claims = readiness::check(cx, &mut analysis, inventory);
    }
    add_cost_and_state(cx, &mut analysis, down_controllers);
    ClusterResult { analysis, gaps, claims }
}

/// Gives the findings that belong to no Cluster.
fn fleet_findings(
    fleet: &Fleet,
    gaps: Gaps,
    down_controllers: &[DownController],
    options: &Options,
) -> Vec<Finding> {
    let mut findings = coverage::fleet::findings(fleet, gaps, options);
    for controller in down_controllers {
        findings.push(notices::controller_down::finding(controller, options));
    }
    findings.extend(notices::release::findings(fleet.store, options));
    findings.extend(notices::files::findings(fleet.store.files));
    findings
}

/// The cost and the state follow from all the findings of a Cluster, so they come last.
fn add_cost_and_state(
    cx: Context,
    analysis: &mut ClusterAnalysis,
    down_controllers: &[DownController],
) {
    if cx.options.depth == Depth::Everything {
        readiness::estimate(analysis);
        analysis.state_summary = Some(state::of_cluster(cx, analysis, down_controllers));
    }
}

/// Analyses one Cluster again, to try other options. Its gaps are dropped, since the caller has
/// them already.
pub fn analyse_cluster(cluster: &Cluster, options: &Options) -> ClusterAnalysis {
    cluster::analyse(cluster, options, &[]).0
}
