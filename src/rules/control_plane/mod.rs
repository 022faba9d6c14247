//! What KubeadmControlPlane decides about its Machines.

mod comparison;
mod notices;
pub mod order;
mod triggers;

pub use comparison::decode_annotation;
pub use notices::notices;
pub use triggers::judge;

use crate::model::{Condition, Machine, Owner};
use crate::schema::release::Release;

/// The conditions that preflight demands of every Machine, the most telling first.
pub fn health_conditions(kcp: &Owner) -> &'static [&'static str] {
    const ALL: [&str; 5] = [
        "EtcdMemberHealthy",
        "EtcdPodHealthy",
        "APIServerPodHealthy",
        "ControllerManagerPodHealthy",
        "SchedulerPodHealthy",
    ];
    if kcp.spec.has_external_etcd() { &ALL[2..] } else { &ALL }
}

pub fn runs_all_pods(kcp: &Owner, machine: &Machine, release: Release) -> bool {
    health_conditions(kcp)
        .iter()
        .filter(|name| name.ends_with("PodHealthy"))
        .all(|name| machine.status.holds(name, release))
}

/// The first health condition that is false. One that is unknown or absent fails preflight too, but ranks no Machine.
pub fn failed_condition<'a>(kcp: &Owner, machine: &'a Machine, release: Release) -> Option<&'a Condition> {
    health_conditions(kcp).iter().filter_map(|name| machine.status.deciding(name, release)).find(|it| it.is_false())
}
