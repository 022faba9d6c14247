//! The conditions by which the control plane judges the health of its Machines.

use crate::model::{Condition, Machine, Owner};
use crate::rules::controllers::control_plane::quorum::Quorum;
use crate::rules::controllers::control_plane::scale_down::{Choice, Domains};
use crate::rules::controllers::interface::Pass;
use crate::schema::conditions;
use crate::schema::release::{Behavior, Release};

const OF_ETCD: [&str; 2] = [conditions::ETCD_MEMBER_HEALTHY, conditions::ETCD_POD_HEALTHY];
const OF_KUBERNETES: [&str; 3] = [
    conditions::API_SERVER_POD_HEALTHY,
    conditions::CONTROLLER_MANAGER_POD_HEALTHY,
    conditions::SCHEDULER_POD_HEALTHY,
];

/// The conditions that preflight demands of every Machine, the most telling first.
pub fn demanded_conditions(kcp: &Owner) -> impl Iterator<Item = &'static str> + Clone + use<> {
    let of_etcd: &[&str] = if kcp.spec.has_external_etcd() { &[] } else { &OF_ETCD };
    of_etcd.iter().chain(&OF_KUBERNETES).copied()
}

/// Upstream: `checkHealthiness` in `preflight.go`.
pub fn passes_preflight(Pass { cx, owner: kcp, .. }: Pass, machine: &Machine) -> bool {
    machine.has_node()
        && demanded_conditions(kcp)
            .all(|name| machine.status.holds(name, cx.control_plane_release()))
}

/// Upstream: `targetKubernetesControlPlaneComponentsHealthy` in `remediation.go`.
pub fn runs_all_pods(kcp: &Owner, machine: &Machine, release: Release) -> bool {
    let mut of_pods =
        demanded_conditions(kcp).filter(|name| *name != conditions::ETCD_MEMBER_HEALTHY);
    of_pods.all(|name| machine.status.holds(name, release))
}

/// The first of them that is false. One that is unknown or absent fails preflight too, but ranks no
/// Machine. Upstream: `HasUnhealthyControlPlaneComponents` in
/// `util/collections/machine_filters.go`.
pub fn failed_condition<'a>(
    kcp: &Owner,
    machine: &'a Machine,
    release: Release,
) -> Option<&'a Condition> {
    demanded_conditions(kcp)
        .filter_map(|name| machine.status.deciding(name, release))
        .find(|it| it.is_false())
}

/// How `release` picks the Machine to delete.
pub fn choice<'a>(Pass { group, owner: kcp, .. }: Pass<'a>, release: Release) -> Choice<'a> {
    let unhealthy =
        group.machines.iter().filter(|machine| failed_condition(kcp, machine, release).is_some());
    let by_eligible = release.has(Behavior::RanksDomainsByEligibleMachines);
    Choice {
        heeds_marks: true,
        heeds_readiness: false,
        unhealthy: unhealthy.map(|machine| machine.name()).collect(),
        domains: if by_eligible { Domains::ByEligibleMachines } else { Domains::ByAllMachines },
    }
}

pub fn quorum<'a>(machines: impl IntoIterator<Item = &'a Machine>, release: Release) -> Quorum {
    Quorum::of(machines, |machine| machine.status.holds(conditions::ETCD_MEMBER_HEALTHY, release))
}
