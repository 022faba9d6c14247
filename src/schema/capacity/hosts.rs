//! The providers whose Machines each take a host from an inventory.

use serde::Deserialize;
use serde_json::Value;

use super::host_selector::HostSelector;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::selector::Labels;
use crate::tree::{json, opaque};

const NODE_REUSE: &str = "infrastructure.cluster.x-k8s.io/node-reuse";

pub struct HostProvider {
    /// The kind of the provider's infrastructure machines.
    pub machine_kind: &'static str,
    pub host: GroupKind,
    /// Whether a Machine can take a host of another namespace.
    pub spans_namespaces: bool,
    pub read_host: fn(host: &Value) -> InventoryHost,
    /// Reads the spec of an infrastructure machine, and returns `None` where that is not possible.
    pub read_choice: fn(spec: &Value) -> Option<HostChoice>,
}

pub static HOST_PROVIDERS: [HostProvider; 3] = [
    HostProvider {
        machine_kind: "Metal3Machine",
        host: kinds::BARE_METAL_HOST,
        spans_namespaces: false,
        read_host: metal3_host,
        read_choice: by_host_selector,
    },
    HostProvider {
        machine_kind: "TinkerbellMachine",
        host: kinds::TINKERBELL_HARDWARE,
        spans_namespaces: true,
        read_host: tinkerbell_host,
        read_choice: tinkerbell_choice,
    },
    HostProvider {
        machine_kind: "HetznerBareMetalMachine",
        host: kinds::HETZNER_HOST,
        spans_namespaces: false,
        read_host: hetzner_host,
        read_choice: hetzner_choice,
    },
];

#[derive(Default)]
pub struct InventoryHost {
    labels: Labels,
    /// The name of the infrastructure machine that has the host.
    pub consumer: Option<String>,
    /// That machine's namespace, where the host names one.
    pub consumer_namespace: Option<String>,
    /// Whether a Machine can take the host once it is free.
    pub is_usable: bool,
    /// The only group that can take the host, if it is reserved.
    pub reserved_for: Option<String>,
    /// A host that gives no hints suits any Machine.
    disks: Option<DiskHints>,
}

struct DiskHints {
    has_single: bool,
    has_raid: bool,
}

/// Which hosts the Machines of a template take.
#[derive(Clone)]
pub struct HostChoice {
    any_of: Vec<HostSelector>,
    wants_raid: bool,
}

impl HostChoice {
    pub fn matches(&self, host: &InventoryHost) -> bool {
        let has_disks = match &host.disks {
            None => true,
            Some(disks) if self.wants_raid => disks.has_raid,
            Some(disks) => disks.has_single,
        };
        has_disks && self.any_of.iter().any(|selector| selector.matches(&host.labels))
    }
}

/// Whether a host that a Machine of this template frees is kept for the Machine's group. CAPM3:
/// `Delete` in `metal3machine_manager.go`.
pub fn keeps_freed_hosts(template_spec: &Value) -> bool {
    template_spec["nodeReuse"] == true
}

/// How a host that is kept for a group names it. CAPM3: `nodeReuseLabelMatches`.
pub fn name_in_reservation(group: &str, kind: &GroupKind) -> String {
    let prefix = if kind.is_control_plane() { "cp" } else { "md" };
    format!("{prefix}-{group}")
}

/// CAPM3: `chooseHost` in `metal3machine_manager.go`.
fn metal3_host(object: &Value) -> InventoryHost {
    const EXCLUDING_ANNOTATIONS: [&str; 3] =
        ["baremetalhost.metal3.io/paused", "capi.metal3.io/unhealthy", "capm3.metal3.io/unhealthy"];
    // From all but the first two, a host becomes available by itself.
    const USABLE_STATES: [&str; 8] = [
        "available",
        "ready",
        "deprovisioning",
        "registering",
        "inspecting",
        "match profile",
        "preparing",
        "",
    ];
    let mut host = host_with_consumer_ref(object);
    let annotations = &object["metadata"]["annotations"];
    let state = json::text(object, "status.provisioning.state").unwrap_or_default();
    host.is_usable &= EXCLUDING_ANNOTATIONS.iter().all(|key| annotations.get(key).is_none())
        && is_blank(object, "status.errorMessage")
        && object["spec"]["externallyProvisioned"] != true
        && (host.consumer.is_some() || USABLE_STATES.contains(&state));
    host.reserved_for = host.labels.get(NODE_REUSE).cloned();
    host
}

/// CAPT: `hardwareForMachine` in `controller/machine/hardware.go`.
fn tinkerbell_host(object: &Value) -> InventoryHost {
    let labels = labels(object);
    InventoryHost {
        consumer: labels.get("v1alpha1.tinkerbell.org/ownerName").cloned(),
        consumer_namespace: labels.get("v1alpha1.tinkerbell.org/ownerNamespace").cloned(),
        is_usable: true,
        labels,
        ..InventoryHost::default()
    }
}

/// CAPH: `ChooseHost` and `skipHost` in `pkg/services/baremetal/baremetal/baremetal.go`.
fn hetzner_host(object: &Value) -> InventoryHost {
    let mut host = host_with_consumer_ref(object);
    host.is_usable &= object["spec"]["maintenanceMode"] != true
        && is_blank(object, "spec.status.errorMessage")
        && (host.consumer.is_some() || is_blank(object, "spec.status.provisioningState"));
    if let Some(hints) = json::get(object, "spec.rootDeviceHints") {
        host.disks = Some(DiskHints {
            has_single: !is_blank(hints, "wwn"),
            has_raid: json::items(hints, "raid.wwn").len() >= 2,
        });
    }
    host
}

fn host_with_consumer_ref(object: &Value) -> InventoryHost {
    InventoryHost {
        labels: labels(object),
        consumer: json::text(object, "spec.consumerRef.name").map(str::to_owned),
        consumer_namespace: json::text(object, "spec.consumerRef.namespace").map(str::to_owned),
        is_usable: is_blank(object, "metadata.deletionTimestamp"),
        ..InventoryHost::default()
    }
}

fn labels(object: &Value) -> Labels {
    Labels::deserialize(&object["metadata"]["labels"]).unwrap_or_default()
}

fn is_blank(value: &Value, path: &str) -> bool {
    json::text(value, path).is_none_or(str::is_empty)
}

fn by_host_selector(spec: &Value) -> Option<HostChoice> {
    Some(HostChoice { any_of: vec![selector(&spec["hostSelector"])?], wants_raid: false })
}

fn hetzner_choice(spec: &Value) -> Option<HostChoice> {
    let wants_raid = spec["installImage"]["swraid"] == 1;
    Some(HostChoice { wants_raid, ..by_host_selector(spec)? })
}

/// The `preferred` terms only sort the hosts.
fn tinkerbell_choice(spec: &Value) -> Option<HostChoice> {
    let mut any_of = Vec::new();
    for term in json::items(spec, "hardwareAffinity.required") {
        any_of.push(selector(&term["labelSelector"])?);
    }
    if any_of.is_empty() {
        any_of.push(HostSelector::default());
    }
    Some(HostChoice { any_of, wants_raid: false })
}

fn selector(written: &Value) -> Option<HostSelector> {
    if written.is_null() {
        return Some(HostSelector::default());
    }
    if opaque::is_in(written) || opaque::is_placeholder(&written.to_string()) {
        return None;
    }
    let mut written = written.clone();
    json::remove_nulls(&mut written);
    HostSelector::deserialize(written).ok()
}
