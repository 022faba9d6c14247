//! Checks whether each new Machine finds a host and its IP addresses.
//!
//! A stock is a set of hosts or an IP pool, and a place is one host or address in it. Each group
//! makes a claim on each stock that it draws from. Groups share stocks, also across Clusters, so
//! the claims of the whole fleet are judged together.

mod addresses;
mod claim;
mod hosts;
mod inventory;
mod shortage;
mod turnover;

pub use claim::RoomClaim;
pub use inventory::Inventory;
pub use shortage::shortages;

use super::work::{GroupWork, MissingInput};
use crate::rules::coverage::members;
use crate::schema::capacity::addresses::ADDRESS_PROVIDERS;
use crate::schema::capacity::hosts::HOST_PROVIDERS;

pub fn add_claims<'a>(
    work: GroupWork,
    inventory: &'a Inventory,
    claims: &mut Vec<RoomClaim<'a>>,
) -> Result<(), MissingInput> {
    let GroupWork { cx, group, .. } = work;
    let Some(owner) = group.owner() else { return Ok(()) };
    let Some(template) = &owner.spec.template.spec.infrastructure_ref else { return Ok(()) };
    let machine_kind = template.kind.kind.trim_end_matches("Template");
    let host_provider =
        HOST_PROVIDERS.iter().position(|provider| provider.machine_kind == machine_kind);
    let address_provider = ADDRESS_PROVIDERS.iter().find(|(kind, _)| *kind == machine_kind);
    if (host_provider.is_none() && address_provider.is_none()) || !takes_or_frees_places(work) {
        return Ok(());
    }

    let template = cx.cluster.provider_object(template);
    let Ok(template) = template.found().ok_or(MissingInput)?.spec() else {
        return Err(MissingInput);
    };
    let mut outcome = Ok(());
    if let Some(provider) = host_provider {
        match hosts::claim(work, &template, inventory.hosts(provider)) {
            Ok(claim) => claims.push(claim),
            Err(missing) => outcome = Err(missing),
        }
    }
    if let Some((_, claimed_pools)) = address_provider {
        addresses::add_claims(work, &template["template"]["spec"], *claimed_pools, claims)?;
    }
    outcome
}

fn takes_or_frees_places(work: GroupWork) -> bool {
    let group = work.group;
    let is_growing = group.desired_replicas().is_some_and(|replicas| replicas > group.size());
    work.makes_machines()
        || (is_growing && members::is_size_known(work.cx, group))
        || group.machines.iter().any(|machine| machine.is_deleting())
}
