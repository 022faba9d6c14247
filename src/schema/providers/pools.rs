//! What an edit does to the instances of a MachinePool, by the kind of its infrastructure.

use serde_json::Value;

use crate::schema::kinds::GroupKind;
use crate::tree::json;
use crate::tree::path::Path;
use PoolEffect::{InPlace, LaterInstances, Refreshes, Unknown};

pub struct PoolRules {
    kind: &'static str,
    /// The effect of an edit, given the infrastructure's spec as the edit leaves it.
    pub effect: fn(&Value, PoolEdit) -> PoolEffect,
    /// The provider goes by the infrastructure's `spec.version`, and never reads the MachinePool's.
    pub has_own_version: bool,
}

#[derive(Clone, Copy)]
pub enum PoolEdit<'a> {
    /// A field of the infrastructure object changes.
    Field(&'a Path),
    /// The MachinePool's version changes.
    Version,
    /// The MachinePool names another bootstrap config, and so another Secret.
    BootstrapName,
    BootstrapContent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PoolEffect {
    /// The provider replaces the instances.
    Refreshes,
    /// Only instances that are created later get the change.
    LaterInstances,
    /// The provider applies the change without replacing any instance.
    InPlace,
    Unknown,
}

static POOLS: [PoolRules; 4] = [
    PoolRules { kind: "AWSMachinePool", effect: auto_scaling_group, has_own_version: false },
    PoolRules { kind: "AWSManagedMachinePool", effect: eks_node_group, has_own_version: false },
    PoolRules { kind: "AzureMachinePool", effect: scale_set, has_own_version: false },
    PoolRules { kind: "OCIManagedMachinePool", effect: oke_node_pool, has_own_version: true },
];

impl PoolRules {
    pub fn of(kind: &GroupKind) -> Option<&'static Self> {
        POOLS.iter().find(|rules| rules.kind == kind.kind)
    }
}

/// Each row has the names of fields below `place`, and the effect of editing them. The first row
/// that `field` is under counts.
fn look_up(field: &Path, place: &str, rows: &[(&str, PoolEffect)]) -> PoolEffect {
    for (names, effect) in rows {
        if names.split_whitespace().any(|name| field.is_under(&format!("{place}.{name}"))) {
            return *effect;
        }
    }
    Unknown
}

/// Upstream: `ReconcileLaunchTemplate`, `LaunchTemplateNeedsUpdate` and
/// `DiscoverLaunchTemplateAMI` in CAPA's `launchtemplate.go`.
fn launch_template(spec: &Value, edit: PoolEdit) -> PoolEffect {
    let is_pinned = json::get(spec, "awsLaunchTemplate.ami.id").is_some();
    let of_image_lookup = if is_pinned { LaterInstances } else { Refreshes };
    let compared = "ami.id iamInstanceProfile instanceType instanceMetadataOptions enclaveOptions
        spotMarketOptions capacityReservationId privateDnsName sshKeyName additionalSecurityGroups";
    let rows = [
        (compared, Refreshes),
        ("ami imageLookupFormat imageLookupOrg imageLookupBaseOS", of_image_lookup),
        ("rootVolume nonRootVolumes marketType capacityReservationPreference", LaterInstances),
    ];
    match edit {
        PoolEdit::Version => of_image_lookup,
        PoolEdit::BootstrapName => Refreshes,
        PoolEdit::BootstrapContent => LaterInstances,
        PoolEdit::Field(field) if field.is_under("spec.additionalTags") => Refreshes,
        PoolEdit::Field(field) => look_up(field, "spec.awsLaunchTemplate", &rows),
    }
}

/// Upstream: `runPostLaunchTemplateUpdateOperation` in `awsmachinepool_controller.go`.
fn auto_scaling_group(spec: &Value, edit: PoolEdit) -> PoolEffect {
    let settings = "minSize maxSize refreshPreferences capacityRebalance suspendProcesses
        lifecycleHooks defaultCoolDown defaultInstanceWarmup";
    let rows = [(settings, InPlace), ("mixedInstancesPolicy ignition", LaterInstances)];
    match (launch_template(spec, edit), edit) {
        (Refreshes, _) if spec["refreshPreferences"]["disable"] == true => LaterInstances,
        (Unknown, PoolEdit::Field(field)) => look_up(field, "spec", &rows),
        (effect, _) => effect,
    }
}

/// EKS replaces the nodes for any new version of the launch template, even if only its user data
/// differs. Upstream: `reconcileNodegroupVersion` and `reconcileNodegroupConfig` in `nodegroup.go`.
fn eks_node_group(spec: &Value, edit: PoolEdit) -> PoolEffect {
    let settings = "labels taints scaling updateConfig nodeRepairConfig lifecycleHooks
        roleAdditionalPolicies additionalTags";
    let rows = [("amiVersion", Refreshes), (settings, InPlace)];
    let has_template = json::get(spec, "awsLaunchTemplate").is_some();
    match edit {
        PoolEdit::Version => Refreshes,
        PoolEdit::BootstrapName | PoolEdit::BootstrapContent if has_template => Refreshes,
        PoolEdit::BootstrapName | PoolEdit::BootstrapContent => LaterInstances,
        PoolEdit::Field(field) => match launch_template(spec, edit) {
            effect if has_template && effect != Unknown => effect,
            _ => look_up(field, "spec", &rows),
        },
    }
}

/// An instance is old only by its image. A new size or identity makes the scale set surge once,
/// which replaces some instances and not all. Upstream: `hasLatestModelApplied` in CAPZ's
/// `machinepoolmachine.go`, and `existingParameters` in `scalesets/spec.go`.
fn scale_set(spec: &Value, edit: PoolEdit) -> PoolEffect {
    let rows = [
        ("template.image", Refreshes),
        ("template.vmSize", Unknown),
        ("template", LaterInstances),
        ("strategy additionalTags", InPlace),
    ];
    match edit {
        PoolEdit::Version if json::get(spec, "template.image").is_none() => Refreshes,
        PoolEdit::Version | PoolEdit::BootstrapName | PoolEdit::BootstrapContent => LaterInstances,
        PoolEdit::Field(field) => look_up(field, "spec", &rows),
    }
}

/// OKE replaces nodes only if the pool asks it to cycle them. Upstream: `UpdateNodePool` in
/// CAPOCI's `managed_machine_pool.go`.
fn oke_node_pool(spec: &Value, edit: PoolEdit) -> PoolEffect {
    let cycles = spec["nodePoolCyclingDetails"]["isNodeCyclingEnabled"] == true;
    match edit {
        PoolEdit::Version if cycles => Refreshes,
        PoolEdit::Version => LaterInstances,
        _ => Unknown,
    }
}
