//! The order in which Machines get a new version. Upstream: `fullReconcile` in `planner.go`.

use super::planner::Planner;
use crate::analysis::{DeletionRank, Wait};
use crate::model::{Group, Machine};
use crate::schema::providers::rancher::{ETCD_ROLE, OPERATING_SYSTEM};
use crate::schema::units::IntOrPercent;

/// A tier starts when the one before it is done.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Etcd,
    ControlPlane,
    LinuxWorkers,
    WindowsWorkers,
}

impl Tier {
    fn of(machine: &Machine) -> Self {
        if machine.meta.label(ETCD_ROLE) == Some("true") {
            Self::Etcd
        } else if machine.is_control_plane() {
            Self::ControlPlane
        } else if machine.meta.label(OPERATING_SYSTEM) == Some("windows") {
            Self::WindowsWorkers
        } else {
            Self::LinuxWorkers
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Etcd => "the etcd Machines",
            Self::ControlPlane => "the control plane Machines",
            Self::LinuxWorkers => "the Linux workers",
            Self::WindowsWorkers => "the Windows workers",
        }
    }
}

/// Returns the tier that the planner is working on, if all that is due in the group comes after it.
pub fn awaited_tier(planner: &Planner, group: &Group) -> Option<Wait> {
    let due = group.machines.iter().filter(|machine| planner.lags(machine));
    let own = due.map(Tier::of).min()?;
    let unfinished = planner
        .control_plane
        .cx
        .cluster
        .machines()
        .filter(|machine| planner.lags(machine) || planner.is_updating(machine));
    let current = unfinished.map(Tier::of).min()?;
    if current < own { Some(Wait::Tier(current.description())) } else { None }
}

/// Returns an entry for each of the group's Machines. Those that are upgraded together share a
/// rank.
pub fn ranks(planner: &Planner, group: &Group) -> Vec<Option<DeletionRank>> {
    let mut ranks = vec![None; group.machines.len()];
    let mut due: Vec<(usize, &Machine)> = group.machines.iter().enumerate().collect();
    due.retain(|(_, machine)| planner.lags(machine) && !machine.is_deleting());
    due.sort_by_key(|&(_, machine)| {
        (Tier::of(machine), !planner.is_updating(machine), machine.name())
    });

    let mut rank = 0;
    for in_tier in due.chunk_by(|(_, a), (_, b)| Tier::of(a) == Tier::of(b)) {
        let tier = Tier::of(in_tier[0].1);
        if tier == Tier::Etcd && in_tier.len() > 1 && !has_begun_with_etcd(planner) {
            // The init node goes first, and only a Secret says which one that is.
            return ranks;
        }
        for together in in_tier.chunks(concurrency(planner, tier)) {
            rank += 1;
            for (index, _) in together {
                ranks[*index] = Some(DeletionRank::exactly(rank));
            }
        }
    }
    ranks
}

fn has_begun_with_etcd(planner: &Planner) -> bool {
    planner.control_plane.cx.cluster.machines().any(|machine| {
        Tier::of(machine) == Tier::Etcd && (!planner.lags(machine) || planner.is_updating(machine))
    })
}

/// Returns how many Machines of the tier are upgraded together. Upstream: `calculateConcurrency`.
fn concurrency(planner: &Planner, tier: Tier) -> usize {
    let field = match tier {
        Tier::Etcd => return 1,
        Tier::ControlPlane => "controlPlaneConcurrency",
        Tier::LinuxWorkers | Tier::WindowsWorkers => "workerConcurrency",
    };
    let Some(text) = planner.spec["upgradeStrategy"][field].as_str() else { return 1 };
    if let Ok(count) = text.parse::<usize>() {
        return if count == 0 { usize::MAX } else { count };
    }
    let machines = planner.control_plane.cx.cluster.machines();
    let size = machines.filter(|machine| Tier::of(machine) == tier).count();
    match serde_json::from_value::<IntOrPercent>(text.into()) {
        Ok(percentage) => percentage.rounded_up(size).max(1),
        Err(_) => 1,
    }
}
