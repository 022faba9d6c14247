//! The conditions by which the control plane judges the health of its Machines.

use crate::model::{Condition, Machine, Owner};
use crate::rules::controllers::control_plane::quorum::Quorum;
use crate::rules::controllers::control_plane::scale_down::{DomainRanking, ScaleDownPolicy};
use crate::rules::controllers::interface::Pass;
use crate::schema::conditions;
use crate::schema::release::{Behavior, Release};

const ETCD_CONDITIONS: [&str; 2] = [conditions::ETCD_MEMBER_HEALTHY, conditions::ETCD_POD_HEALTHY];
const KUBERNETES_CONDITIONS: [&str; 3] = [
    conditions::API_SERVER_POD_HEALTHY,
    conditions::CONTROLLER_MANAGER_POD_HEALTHY,
    conditions::SCHEDULER_POD_HEALTHY,
];

/// Returns the conditions that preflight requires of every Machine, the most informative first.
pub fn required_conditions(kcp: &Owner) -> impl Iterator<Item = &'static str> + Clone + use<> {
    let etcd: &[&str] = if kcp.spec.has_external_etcd() { &[] } else { &ETCD_CONDITIONS };
    etcd.iter().chain(&KUBERNETES_CONDITIONS).copied()
}

/// Upstream: `checkHealthiness` in `preflight.go`.
pub fn passes_preflight(pass: Pass, machine: &Machine) -> bool {
    let release = pass.cx.control_plane_release();
    machine.has_node()
        && required_conditions(pass.owner)
            .all(|name| machine.status.is_true_for_release(name, release))
}

/// Upstream: `targetKubernetesControlPlaneComponentsHealthy` in `remediation.go`.
pub fn has_healthy_pods(kcp: &Owner, machine: &Machine, release: Release) -> bool {
    required_conditions(kcp).all(|name| {
        name == conditions::ETCD_MEMBER_HEALTHY || machine.status.is_true_for_release(name, release)
    })
}

pub fn has_healthy_etcd_member(machine: &Machine, release: Release) -> bool {
    machine.status.is_true_for_release(conditions::ETCD_MEMBER_HEALTHY, release)
}

/// Returns the first required condition that is false. One that is unknown or absent fails
/// preflight too, but does not make its Machine go earlier. Upstream:
/// `HasUnhealthyControlPlaneComponents` in `util/collections/machine_filters.go`.
pub fn failed_condition<'a>(
    kcp: &Owner,
    machine: &'a Machine,
    release: Release,
) -> Option<&'a Condition> {
    for name in required_conditions(kcp) {
        if let Some(condition) = machine.status.condition_for_release(name, release)
            && condition.is_false()
        {
            return Some(condition);
        }
    }
    None
}

/// Returns how `release` picks the Machine to delete.
pub fn scale_down_policy<'a>(pass: Pass<'a>, release: Release) -> ScaleDownPolicy<'a> {
    let mut unhealthy = Vec::new();
    for machine in &pass.group.machines {
        if failed_condition(pass.owner, machine, release).is_some() {
            unhealthy.push(machine.name());
        }
    }
    let failure_domains = if release.has(Behavior::RanksDomainsByEligibleMachines) {
        DomainRanking::ByEligibleMachines
    } else {
        DomainRanking::ByAllMachines
    };
    ScaleDownPolicy { prefers_annotated: true, unhealthy, prefers_unready: false, failure_domains }
}

pub fn quorum<'a>(machines: impl IntoIterator<Item = &'a Machine>, release: Release) -> Quorum {
    Quorum::of(machines, |machine| has_healthy_etcd_member(machine, release))
}
