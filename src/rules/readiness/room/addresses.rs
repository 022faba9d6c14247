//! Makes a group's claims on the IP pools that its Machines get their addresses from.

use std::collections::BTreeSet;

use serde_json::Value;

use super::claim::{Claimant, RoomClaim, Stock, StockId};
use super::turnover::Turnover;
use crate::model::{Cluster, Machine};
use crate::rules::readiness::work::{GroupWork, MissingInput};
use crate::schema::capacity::addresses::{ClaimedPools, PoolSources, free_addresses};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::tree::json;

/// `spec` is the spec that the group's template gives an infrastructure machine.
pub fn add_claims(
    work: GroupWork,
    spec: &Value,
    claimed_pools: ClaimedPools,
    claims: &mut Vec<RoomClaim>,
) -> Result<(), MissingInput> {
    let cluster = work.cx.cluster;
    let pools = claimed_pools(spec, cluster).ok_or(MissingInput)?;
    if pools.is_empty() {
        return Ok(());
    }
    let mut pools_by_machine = Vec::new();
    for machine in &work.group.machines {
        pools_by_machine.push(pools_of_machine(cluster, machine, claimed_pools));
    }

    let mut outcome = Ok(());
    for pool in BTreeSet::from_iter(&pools) {
        let Some(free) = free_in_pool(cluster, pool) else {
            outcome = Err(MissingInput);
            continue;
        };
        let mut turnover = Turnover::new(work, addresses_from(pool, &pools))?;
        for ((machine, analysis), own_pools) in work.machines().zip(&pools_by_machine) {
            if waits_for(cluster, machine, pool) {
                turnover.add_waiting(machine);
                continue;
            }
            // A Machine whose own spec was not read is taken to be like a new one.
            let own_pools = own_pools.as_ref().unwrap_or(&pools);
            turnover.add_placed(machine, analysis, addresses_from(pool, own_pools));
        }
        let is_global = pool.kind == kinds::GLOBAL_IP_POOL;
        let namespace = if is_global { String::new() } else { cluster.namespace.clone() };
        claims.push(RoomClaim {
            claimant: Claimant::of(work),
            stock_id: StockId { namespace, object: pool.clone() },
            stock: Stock::Addresses { free },
            turnover,
            show_stock_command: work.cx.describe(pool),
        });
    }
    outcome
}

fn pools_of_machine(
    cluster: &Cluster,
    machine: &Machine,
    claimed_pools: ClaimedPools,
) -> Option<Vec<Reference>> {
    let spec = machine.infrastructure.found()?.spec().ok()?;
    claimed_pools(&spec, cluster)
}

/// `claimed` names a pool once for each address that a Machine takes from it.
fn addresses_from(pool: &Reference, claimed: &[Reference]) -> usize {
    claimed.iter().filter(|other| *other == pool).count()
}

fn free_in_pool(cluster: &Cluster, pool: &Reference) -> Option<usize> {
    let object = if pool.kind == kinds::GLOBAL_IP_POOL {
        // A global pool is found by name alone, since one from a file gets the default namespace.
        cluster.store().of_kind(&pool.kind).find(|object| object.name == pool.name)?
    } else {
        cluster.store().get(&pool.kind, &cluster.namespace, &pool.name)?
    };
    free_addresses(&pool.kind, &object.value().ok()?)
}

/// A starting Machine takes its addresses first, so only an unfulfilled IPAddressClaim shows that
/// it lacks one.
fn waits_for(cluster: &Cluster, machine: &Machine, pool: &Reference) -> bool {
    let Some(infrastructure) = machine.infrastructure.found() else { return false };
    if machine.has_joined() || machine.is_deleting() {
        return false;
    }
    for below in cluster.objects_below(infrastructure) {
        let object = &below.object.object;
        if object.kind == kinds::IP_ADDRESS_CLAIM
            && let Ok(claim) = object.value()
            && json::text(&claim, "spec.poolRef.name") == Some(&pool.name)
            && json::text(&claim, "status.addressRef.name").is_none_or(str::is_empty)
        {
            return true;
        }
    }
    false
}

impl PoolSources for Cluster<'_> {
    fn spec_of(&self, object: &Reference) -> Option<Value> {
        self.provider_object(object).found()?.spec().ok()
    }

    fn infrastructure_cluster(&self) -> Option<&Reference> {
        self.resource()?.spec.infrastructure_ref.as_ref()
    }
}
