//! The providers whose Machines claim addresses from pools, and how many a pool has left.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::tree::json;

/// Finds the other objects that decide a Machine's pools.
pub trait PoolSources {
    /// The spec of an object in the Machine's namespace.
    fn spec_of(&self, object: &Reference) -> Option<Value>;
    fn infrastructure_cluster(&self) -> Option<&Reference>;
}

/// Returns a pool for each address that a Machine with this spec claims, or `None` where that
/// cannot be read.
pub type ClaimedPools = fn(spec: &Value, sources: &dyn PoolSources) -> Option<Vec<Reference>>;

/// Each row has the kind of a provider's infrastructure machines, and how to find their pools.
pub const ADDRESS_PROVIDERS: [(&str, ClaimedPools); 4] = [
    ("VSphereMachine", vsphere_pools),
    ("ProxmoxMachine", proxmox_pools),
    ("Metal3Machine", metal3_pools),
    ("OpenStackMachine", openstack_pools),
];

/// Returns `None` for a kind of pool that is not known here, and for a pool that has no status yet.
pub fn free_addresses(kind: &GroupKind, pool: &Value) -> Option<usize> {
    if [kinds::IP_POOL, kinds::GLOBAL_IP_POOL].contains(kind) {
        // `genericReconcile` in `inclusterippool.go` subtracts the addresses that are out of range,
        // although they take no place in the pool.
        let out_of_range = count_at(pool, "status.ipAddresses.outOfRange").unwrap_or(0);
        return Some(count_at(pool, "status.ipAddresses.free")?.saturating_add(out_of_range));
    }
    if *kind == kinds::FLOATING_IP_POOL {
        let Some(max_addresses) = count_at(pool, "spec.maxIPs") else { return Some(usize::MAX) };
        let unclaimed = max_addresses.saturating_sub(json::items(pool, "status.claimedIPs").len());
        return Some(unclaimed.max(json::items(pool, "status.availableIPs").len()));
    }
    None
}

/// A negative count is taken as 0.
fn count_at(pool: &Value, path: &str) -> Option<usize> {
    usize::try_from(json::get(pool, path)?.as_i64()?.max(0)).ok()
}

/// CAPV: `reconcileIPAddressClaims`. A pool that repeats is claimed from again.
fn vsphere_pools(spec: &Value, _: &dyn PoolSources) -> Option<Vec<Reference>> {
    let devices = json::items(spec, "network.devices");
    references(devices.iter().flat_map(|device| json::items(device, "addressesFromPools")))
}

/// CAPO: `getIP` in `openstackfloatingippool_controller.go`.
fn openstack_pools(spec: &Value, _: &dyn PoolSources) -> Option<Vec<Reference>> {
    references(json::get(spec, "floatingIPPoolRef"))
}

/// CAPMOX: `CreateIPAddressClaim`, and `handleDevices` in `vmservice/ip.go` for v1alpha2.
fn proxmox_pools(spec: &Value, sources: &dyn PoolSources) -> Option<Vec<Reference>> {
    let devices = json::items(spec, "network.networkDevices");
    let mut pools = references(devices.iter().flat_map(|device| json::items(device, "ipPoolRef")))?;
    for family in ["v4", "v6"] {
        let pool_field = format!("ip{family}PoolRef");
        for device in json::items(spec, "network.additionalDevices") {
            pools.extend(references(json::get(device, &pool_field))?);
        }
        if let Some(own) = json::get(spec, &format!("network.default.{pool_field}")) {
            pools.extend(references([own])?);
            continue;
        }
        let is_default = format!("defaultIP{family}");
        if !devices.is_empty() && devices.iter().all(|device| device[&is_default] != true) {
            continue;
        }
        // A zone has pools of its own, which are not followed here.
        if json::text(spec, "network.zone").is_some_and(|zone| zone != "default") {
            return None;
        }
        let cluster = sources.infrastructure_cluster()?;
        if json::get(&sources.spec_of(cluster)?, &format!("ip{family}Config")).is_some() {
            let name = format!("{}-{family}-icip", cluster.name);
            pools.push(Reference::new(&kinds::IP_POOL, &name));
        }
    }
    Some(pools)
}

/// CAPM3: `getReferencedPools` in `metal3data_manager.go`. Each pool is claimed from once.
fn metal3_pools(spec: &Value, sources: &dyn PoolSources) -> Option<Vec<Reference>> {
    let Some(name) = json::text(spec, "dataTemplate.name") else { return Some(Vec::new()) };
    let template = sources.spec_of(&Reference::new(&kinds::METAL3_DATA_TEMPLATE, name))?;
    let mut pools = BTreeSet::new();
    add_metal3_pools(&template, &mut pools)?;
    Some(Vec::from_iter(pools))
}

fn add_metal3_pools(part: &Value, pools: &mut BTreeSet<Reference>) -> Option<()> {
    for element in part.as_array().into_iter().flatten() {
        add_metal3_pools(element, pools)?;
    }
    for (field, value) in part.as_object().into_iter().flatten() {
        match value {
            Value::Object(_) if field == "fromPoolRef" => pools.extend(references([value])?),
            // The pool's name is on each host or Machine.
            Value::Object(_) if field == "fromPoolAnnotation" => return None,
            // A bare name is that of Metal3's own kind of pool, which reports no count.
            Value::String(name) if field.ends_with("IPPool") && !name.is_empty() => return None,
            Value::Array(of_metadata) if field.ends_with("Pool") => {
                pools.extend(references(of_metadata)?);
            }
            _ => add_metal3_pools(value, pools)?,
        }
    }
    Some(())
}

fn references<'a>(written: impl IntoIterator<Item = &'a Value>) -> Option<Vec<Reference>> {
    written.into_iter().map(|reference| Reference::deserialize(reference).ok()).collect()
}
