//! The Cluster's webhook. Upstream: `core/webhooks/admission/cluster.go`.

use std::collections::HashSet;
use std::net::IpAddr;

use super::request::{AdmissionRequest, is_known};
use super::{annotations, metadata, versions, workers};
use crate::apiserver::refusal::{Refusal, RefusalDoubt, Validated};
use crate::model::{Cluster, ClusterClass, ControllerKind};
use crate::rules::{self, Options};
use crate::schema::keys;
use crate::schema::release::{Behavior, Releases};
use crate::schema::version::{self, Version};
use crate::store::Lookup;
use crate::tree::json;

const VERSION: &str = "spec.topology.version";
const DISABLE_CLASS_NAME_CHECK: &str =
    "unsafe.topology.cluster.x-k8s.io/disable-update-class-name-check";
const CIDR_BLOCKS: [&str; 2] =
    ["spec.clusterNetwork.pods.cidrBlocks", "spec.clusterNetwork.services.cidrBlocks"];
pub const WORKERS: [(ControllerKind, &str); 2] = [
    (ControllerKind::Deployment, "spec.topology.workers.machineDeployments"),
    (ControllerKind::Pool, "spec.topology.workers.machinePools"),
];

/// Upstream: `validate`, and the start of `validateTopology`.
pub fn validate(request: &AdmissionRequest) -> Result<(), Refusal> {
    let is_removed = |field| request.get_old(field).is_some() && request.get(field).is_none();
    if is_removed("spec.topology") {
        return Err(Refusal::Removed("spec.topology".to_owned()));
    }
    if request.release.has(Behavior::KeepsClusterReferences) {
        for field in ["spec.infrastructureRef", "spec.controlPlaneRef"] {
            if is_removed(field) {
                return Err(Refusal::Removed(field.to_owned()));
            }
        }
    }
    let gains_topology = request.old.is_some()
        && request.old_text(VERSION).is_none()
        && request.text(VERSION).is_some();
    if gains_topology && !request.is_annotated(DISABLE_CLASS_NAME_CHECK) {
        return Err(Refusal::TopologyAdded);
    }
    versions::validate_syntax(request, VERSION)?;
    for field in CIDR_BLOCKS {
        validate_cidr_blocks(request, field)?;
    }
    for (_, list) in WORKERS {
        validate_entries(request, list)?;
    }
    Ok(())
}

/// Upstream: `validateCIDRBlocks`.
fn validate_cidr_blocks(request: &AdmissionRequest, field: &'static str) -> Result<(), Refusal> {
    for block in json::items(&request.new, field) {
        let text = block.as_str().unwrap_or_default();
        if is_known(text) && !is_cidr(text) {
            return Err(Refusal::NotACidr(field));
        }
    }
    Ok(())
}

/// Go: `net.ParseCIDR`.
fn is_cidr(text: &str) -> bool {
    let Some((address, bits)) = text.split_once('/') else { return false };
    match (address.parse(), bits.parse::<u8>()) {
        (Ok(IpAddr::V4(_)), Ok(bits)) => bits <= 32,
        (Ok(IpAddr::V6(_)), Ok(bits)) => bits <= 128,
        _ => false,
    }
}

/// Upstream: `MachineDeploymentTopologiesAreValidAndDefinedInClusterClass` in
/// `internal/topology/check`, and `validateTopologyRollout`.
fn validate_entries(request: &AdmissionRequest, list: &str) -> Result<(), Refusal> {
    let stored = request.old.as_ref().map_or(&[][..], |old| json::items(old, list));
    let stored_names: HashSet<_> = stored.iter().map(|entry| &entry["name"]).collect();
    let mut names = HashSet::new();
    for entry in json::items(&request.new, list) {
        let name = entry["name"].as_str().unwrap_or_default();
        if !names.insert(name) {
            return Err(Refusal::RepeatedEntry(name.to_owned()));
        }
        if !stored_names.contains(&entry["name"]) {
            metadata::validate_entry_name(request, name)?;
        }
        // v1beta1 has this elsewhere, and leaves it to the MachineDeployment's webhook.
        workers::validate_rolling_update(request, |field| {
            json::get(&entry["rollout"]["strategy"]["rollingUpdate"], field)
        })?;
    }
    Ok(())
}

/// Upstream: the rest of `validateTopology`. `cluster` has the new spec and ClusterClass, and its
/// groups as they are.
pub fn validate_topology(
    request: &AdmissionRequest,
    cluster: &Cluster,
    options: &Options,
) -> Validated {
    let Some(new) = request.text(VERSION) else { return Ok(None) };
    let class = cluster.class();
    if class.is_missing() {
        return Err(Refusal::ClassMissing);
    }
    annotations::validate_upgrade_concurrency(request)?;
    annotations::validate_autoscaled(&request.new, class.found())?;
    if let Some(class) = class.found() {
        validate_for_class(request, class, new)?;
    }
    match request.old_text(VERSION) {
        Some(old) if old != new && !request.is_annotated(keys::DISABLE_VERSION_CHECK) => {
            let doubt = validate_version_update(request, &class, old, new)?;
            validate_last_upgrade(request, cluster, options, old, new)?;
            Ok(doubt)
        }
        _ => Ok(None),
    }
}

/// Upstream: `ValidateClusterForClusterClass`.
fn validate_for_class(
    request: &AdmissionRequest,
    class: &ClusterClass,
    version: &str,
) -> Result<(), Refusal> {
    let listed = &class.spec.kubernetes_versions;
    if request.release.has(Behavior::ChainedUpgrades)
        && !listed.is_empty()
        && !listed.iter().any(|listed| listed == version)
    {
        return Err(Refusal::NotInClass(version.to_owned()));
    }
    for (kind, list) in WORKERS {
        for entry in json::items(&request.new, list) {
            if let Some(name) = entry["class"].as_str()
                && class.spec.worker_class(kind, name).is_none()
            {
                return Err(Refusal::WorkerClassMissing(name.to_owned()));
            }
        }
    }
    Ok(())
}

/// Upstream: `validateTopologyVersionUpdate`.
fn validate_version_update(
    request: &AdmissionRequest,
    class: &Lookup<ClusterClass>,
    old: &str,
    new: &str,
) -> Validated {
    if is_decrease(request, old, new) {
        return Err(Refusal::Downgrade(old.to_owned()));
    }
    // With its suffix, a pre-release of the minor after next is still below that minor.
    let is_pre_release_of_ceiling = !request.release.has(Behavior::OrdersVersionsByNumbers)
        && Version::parse(old).is_some_and(|old| {
            version::is_upgrade(new, &format!("v{}.{}.0", old.major, old.minor + 2))
        });
    if !versions::skips_minor(request, old, new) || is_pre_release_of_ceiling {
        return Ok(None);
    }
    let may_chain = request.release.has(Behavior::ChainedUpgrades);
    match class {
        Lookup::Found(class) if may_chain && class.spec.plans_upgrades() => Ok(None),
        Lookup::Unknown(gap) if may_chain => Ok(Some(RefusalDoubt::SkipsMinor(gap.clone()))),
        _ => Err(Refusal::SkipsMinorWithoutPlan { old: old.to_owned(), new: new.to_owned() }),
    }
}

fn is_decrease(request: &AdmissionRequest, old: &str, new: &str) -> bool {
    if request.release.has(Behavior::OrdersVersionsByNumbers) || !version::has_patch(new) {
        let (Some(old), Some(new)) = (Version::parse(old), Version::parse(new)) else {
            return false;
        };
        return new < old && !new.agrees_with(old);
    }
    // Of two builds that are not numbers, each is above the other.
    version::is_upgrade(new, old) && !version::is_upgrade(old, new)
}

/// Upstream: the end of `validateTopologyVersionUpdate`.
fn validate_last_upgrade(
    request: &AdmissionRequest,
    cluster: &Cluster,
    options: &Options,
    old: &str,
    new: &str,
) -> Result<(), Refusal> {
    let release = request.release;
    let is_hook_pending = cluster
        .resource()
        .is_some_and(|resource| resource.meta.has_pending_hook(keys::AFTER_CLUSTER_UPGRADE));
    if is_hook_pending && release.has(Behavior::ChainedUpgrades) {
        return Err(Refusal::HookPending);
    }
    let minor = |text| Version::parse(text).map(|version| version.minor);
    if minor(old) == minor(new) && !release.has(Behavior::RefusesAnyChangeInUpgrade) {
        return Ok(());
    }
    let options = Options {
        installation: options.installation.as_requested(Releases::exactly(release)),
        ..options.clone()
    };
    match rules::group_still_upgrading(cluster, &options, old) {
        Some(group) => Err(Refusal::UpgradeUnfinished {
            version: old.to_owned(),
            group: group.reference.clone(),
        }),
        None => Ok(()),
    }
}
