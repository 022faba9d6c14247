//! Whether each new Machine finds a host and its addresses.
//!
//! Each group makes a claim on each stock that it draws from. Groups share stocks, also across
//! Clusters, so the claims of the whole fleet are judged together.

mod addresses;
mod claim;
mod hosts;
mod inventory;
mod shortage;
mod turnover;

pub use claim::RoomClaim;
pub use inventory::Inventory;
pub use shortage::shortages;

use super::work::{GroupWork, Unchecked};
use crate::rules::coverage::members;
use crate::schema::capacity::addresses::ADDRESS_PROVIDERS;
use crate::schema::capacity::hosts::HOST_PROVIDERS;

pub fn add_claims<'a>(
    work: GroupWork,
    inventory: &'a Inventory,
    claims: &mut Vec<RoomClaim<'a>>,
) -> Result<(), Unchecked> {
    let GroupWork { cx, group, .. } = work;
    let Some(owner) = group.owner() else { return Ok(()) };
    let Some(template) = &owner.spec.template.spec.infrastructure_ref else { return Ok(()) };
    let machine_kind = template.kind.kind.trim_end_matches("Template");
    let of_hosts = HOST_PROVIDERS.iter().position(|provider| provider.machine == machine_kind);
    let of_addresses = ADDRESS_PROVIDERS.iter().find(|(kind, _)| *kind == machine_kind);
    if (of_hosts.is_none() && of_addresses.is_none()) || !is_moving(work) {
        return Ok(());
    }

    let template = cx.cluster.provider_object(template);
    let template = template.found().and_then(|it| it.spec().ok()).ok_or(Unchecked)?;
    let mut outcome = Ok(());
    if let Some(provider) = of_hosts {
        match hosts::claim(work, &template, inventory.hosts(provider)) {
            Ok(claim) => claims.push(claim),
            Err(unchecked) => outcome = Err(unchecked),
        }
    }
    if let Some((_, claimed_pools)) = of_addresses {
        addresses::add_claims(work, &template["template"]["spec"], *claimed_pools, claims)?;
    }
    outcome
}

/// Whether the group is about to take a place, or to give one back.
fn is_moving(work: GroupWork) -> bool {
    let group = work.group;
    let is_growing = group.desired_replicas().is_some_and(|replicas| replicas > group.size());
    work.makes_machines()
        || (is_growing && members::is_size_known(work.cx, group))
        || group.machines.iter().any(|machine| machine.is_deleting())
}
