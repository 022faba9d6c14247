//! Rancher's own provisioning. Its planner applies the RKEControlPlane's spec in place to every
//! Machine of the Cluster. Upstream: `pkg/capr/planner` in rancher/rancher.

mod order;
mod planner;
mod stalls;

use super::distribution::{DistributionWork, NodeUpdate};
use super::interface::{ControllerTable, FieldRole, GroupController, Pass};
use crate::analysis::{Judgement, ReasonCode};
use crate::model::Group;
use planner::Planner;

static TABLE: ControllerTable = ControllerTable {
    field_roles: &[
        ("metadata", FieldRole::Setting),
        ("spec.kubernetesVersion", FieldRole::Compared(ReasonCode::Version)),
    ],
    other_fields: FieldRole::Unknown,
    scale_down: None,
};

/// The Machines of this control plane are nodes that someone registered with the control plane
/// role. Nothing replaces them.
pub struct RkeControlPlane;

impl GroupController for RkeControlPlane {
    fn table(&self) -> &'static ControllerTable {
        &TABLE
    }

    fn has_known_rules(&self) -> bool {
        false
    }

    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        vec![Judgement::default(); pass.group.machines.len()]
    }
}

/// Returns what the planner does to the Machines of `group`.
pub fn work(control_plane: Pass, group: &Group) -> DistributionWork {
    let planner = Planner::of(control_plane);
    let mut work = DistributionWork {
        wait: order::awaited_tier(&planner, group),
        pause_by_distribution: stalls::own_pause(&planner, group),
        blocker: stalls::blocker(&planner, group),
        ..DistributionWork::default()
    };
    for (machine, rank) in group.machines.iter().zip(order::ranks(&planner, group)) {
        work.machines.push(NodeUpdate {
            judgement: planner.judge(machine),
            rank,
            is_under_way: planner.is_updating(machine),
        });
    }

    if group.reference == control_plane.group.reference {
        work.control_plane = Some(planner.judge_control_plane());
        work.evidence_of_completion =
            vec!["Ready=True".to_owned(), "its spec is applied".to_owned()];
        work.unfinished = planner.unfinished();
    } else if work.machines.iter().any(|update| update.judgement.main_doubt().is_some()) {
        work.unfinished = planner.unfinished();
    }
    work
}
