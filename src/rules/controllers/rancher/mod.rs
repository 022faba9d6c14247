//! Rancher's own provisioning. Its planner applies the RKEControlPlane's spec in place to every
//! Machine of the Cluster. Upstream: `pkg/capr/planner` in rancher/rancher.

mod order;
mod planner;
mod stalls;

use super::distribution::{DistributionWork, NodeUpdate};
use super::interface::{FieldRole, GroupController, Pass};
use crate::analysis::{Judgement, ReasonCode};
use crate::model::Group;
use crate::tree::path::Path;
use planner::Planner;

const FIELD_ROLES: [(&str, FieldRole); 2] = [
    ("metadata", FieldRole::Setting),
    ("spec.kubernetesVersion", FieldRole::Compared(ReasonCode::Version)),
];

/// Its group has the registered nodes of the control plane role, which nothing replaces.
pub struct RkeControlPlane;

impl GroupController for RkeControlPlane {
    fn is_recomputed(&self) -> bool {
        false
    }

    fn up_to_date(&self, pass: Pass) -> Vec<Judgement> {
        vec![Judgement::default(); pass.group.machines.len()]
    }

    fn field_role(&self, field: &Path) -> FieldRole {
        FieldRole::look_up(&FIELD_ROLES, field).unwrap_or(FieldRole::Unknown)
    }
}

pub fn work(control_plane: Pass, group: &Group) -> DistributionWork {
    let planner = Planner::of(control_plane);
    let mut work = DistributionWork {
        wait: order::awaited_tier(&planner, group),
        own_pause: stalls::own_pause(&planner, group),
        blocker: stalls::blocker(&planner, group),
        ..DistributionWork::default()
    };
    for (machine, place) in group.machines.iter().zip(order::places(&planner, group)) {
        let (judgement, is_under_way) = (planner.judge(machine), planner.is_updating(machine));
        work.machines.push(NodeUpdate { judgement, place, is_under_way });
    }

    let is_own_group = group.reference == control_plane.group.reference;
    if is_own_group {
        work.control_plane = Some(planner.judge_control_plane());
        work.signs_of_rest = vec!["Ready=True".to_owned(), "its spec is applied".to_owned()];
    }
    if is_own_group || work.machines.iter().any(|it| it.judgement.open_doubt().is_some()) {
        work.unfinished = planner.unfinished();
    }
    work
}
