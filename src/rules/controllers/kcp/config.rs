//! Compares a Machine's kubeadm config with the control plane's, as each family of releases does.
//!
//! Upstream: `matchesKubeadmConfig` in `filters.go` (`matchesKubeadmBootstrapConfig` in older
//! releases).

use serde_json::{Value, json};

use crate::schema::hidden;
use crate::schema::kinds::Api;
use crate::schema::kubeadm::{
    self, ANNOTATION_MARKER, CLUSTER, HEALTH_CHECK_TIMEOUT, INIT, JOIN, JOINS_CONTROL_PLANE,
};
use crate::schema::release::{Behavior, Release, Releases};
use crate::schema::version::Minor;
use crate::tree::diff::{self, Difference};
use crate::tree::json::{assign, get, object, set, set_default, take};
use crate::tree::path::Path;

const CA_CERT_PATH: &str = "joinConfiguration.caCertPath";
const DISCOVERY: &str = "joinConfiguration.discovery";
const DNS: &str = "clusterConfiguration.dns";
pub const LOCAL_MODE_GATE: &str = "clusterConfiguration.featureGates.ControlPlaneKubeletLocalMode";

/// A Machine's KubeadmConfig.
pub struct MachineConfig {
    pub canonical: Value,
    /// Whether `joinConfiguration` holds a list. The canonical form drops an empty list, but for Go
    /// it still makes the section differ from its zero value.
    pub join_has_list: bool,
}

/// Compares the Machine's ClusterConfiguration annotation with `desired`, as releases up to 1.11
/// do. Returns None if the annotation cannot be decoded, which the controller takes for a mismatch.
/// Upstream: `matchClusterConfiguration`.
pub fn diff_annotation(text: &str, desired: &Value, release: Release) -> Option<Vec<Difference>> {
    let mut current = decode_annotation(text, release)?;
    let mut desired = json!({CLUSTER: desired[CLUSTER]});
    take(&mut current, DNS);
    take(&mut desired, DNS);
    Some(differences(&current, &desired, release))
}

/// Returns a kubeadm config that has only the annotation's `clusterConfiguration`, in the API
/// version of `release`.
pub fn decode_annotation(text: &str, release: Release) -> Option<Value> {
    let mut config = json!({CLUSTER: serde_json::from_str::<Value>(text).ok()?});
    if release.api() == Api::V1beta2 && !text.contains(ANNOTATION_MARKER) {
        config = kubeadm::canonical(&config, Releases::storing(Api::V1beta1).max).ok()?;
        kubeadm::convert::lift(&mut config, None);
        config = json!({CLUSTER: config[CLUSTER]});
    }
    kubeadm::canonical(&config, release).ok()
}

/// Compares the KubeadmConfig with `desired`, the control plane's canonical config at `version`.
pub fn diff_config(
    current: MachineConfig,
    desired: &Value,
    version: &str,
    release: Release,
) -> Vec<Difference> {
    if release.has(Behavior::ComparesWholeConfig) {
        return diff_whole_config(current.canonical, desired.clone(), version, release);
    }
    match release.api() {
        Api::V1beta1 => diff_v1beta1_sections(current.canonical, desired.clone(), release),
        Api::V1beta2 => diff_v1beta2_sections(current, desired.clone(), release),
    }
}

/// Releases 1.8 to 1.10 compare the init or the join section only if the Machine has it. Upstream:
/// `matchInitOrJoinConfiguration`.
fn diff_v1beta1_sections(
    mut current: Value,
    mut desired: Value,
    release: Release,
) -> Vec<Difference> {
    for section in [INIT, JOIN] {
        if get(&current, section).is_none() {
            take(&mut desired, section);
        }
    }
    if get(&desired, JOIN).is_none() {
        take(&mut current, JOIN);
    }
    for config in [&mut current, &mut desired] {
        for section in [INIT, JOIN] {
            take(config, &format!("{section}.apiVersion"));
            take(config, &format!("{section}.kind"));
        }
    }
    diff_without_cluster_configuration(current, desired, release)
}

/// Release 1.11 compares the Machine's join section if that holds anything, and otherwise its init
/// section.
fn diff_v1beta2_sections(
    machine: MachineConfig,
    mut desired: Value,
    release: Release,
) -> Vec<Difference> {
    let MachineConfig { canonical: mut current, join_has_list } = machine;
    if release.has(Behavior::IgnoresHealthCheckTimeout) {
        remove_health_check_timeout(&mut current);
        remove_health_check_timeout(&mut desired);
    }
    let has_joined = join_has_list || has_join_section(&current, release);
    let unused = if has_joined { INIT } else { JOIN };
    let found =
        diff_without_cluster_configuration(current.clone(), without(&desired, unused), release);
    if found.is_empty() || join_has_list {
        return found;
    }
    diff_first_machine_with_join_timeout(current, &desired, release).unwrap_or(found)
}

fn has_join_section(config: &Value, release: Release) -> bool {
    get(&without_empty_objects(config, release), JOIN).is_some()
}

/// Conversion to v1beta2 can give the first Machine a join timeout, so that the controller takes it
/// for a Machine that joined. The timeout is then the difference to report. Returns None for any
/// other Machine.
fn diff_first_machine_with_join_timeout(
    mut current: Value,
    desired: &Value,
    release: Release,
) -> Option<Vec<Difference>> {
    let field = format!("{JOIN}.{HEALTH_CHECK_TIMEOUT}");
    let timeout = take(&mut current, &field)?;
    if get(&current, INIT).is_none() || has_join_section(&current, release) {
        return None;
    }
    let mut found = vec![Difference::new(Path::dotted(&field), Some(timeout), None)];
    found.extend(diff_without_cluster_configuration(current, without(desired, JOIN), release));
    Some(found)
}

fn without(config: &Value, section: &str) -> Value {
    let mut rest = config.clone();
    take(&mut rest, section);
    rest
}

fn diff_without_cluster_configuration(
    mut current: Value,
    mut desired: Value,
    release: Release,
) -> Vec<Difference> {
    if get(&desired, JOINS_CONTROL_PLANE).is_none() {
        take(&mut current, JOINS_CONTROL_PLANE);
    }
    for config in [&mut current, &mut desired] {
        kubeadm::fill_defaults(config, release.api());
        take(config, CLUSTER);
        take(config, DISCOVERY);
    }
    differences(&current, &desired, release)
}

/// Releases from 1.12 compare the whole config, and let the first Machine match either the init or
/// the join section. Upstream: `PrepareKubeadmConfigsForDiff`.
fn diff_whole_config(
    mut current: Value,
    mut desired: Value,
    version: &str,
    release: Release,
) -> Vec<Difference> {
    let has_joined = get(&current, JOIN).is_some() && get(&current, INIT).is_none();
    if has_joined && release.has(Behavior::KnowsJoinWithoutControlPlane) {
        set_default(&mut current, JOINS_CONTROL_PLANE, object());
    }
    default_feature_gates(&mut desired, version, release);
    let mut for_join = without(&desired, INIT);
    set_default(&mut for_join, JOINS_CONTROL_PLANE, object());
    if get(&current, JOINS_CONTROL_PLANE).is_some() {
        return diff_without_ignored_fields(&current, &for_join, release);
    }

    let mut for_init = desired;
    take(&mut for_init, JOIN);
    let as_joined = as_if_joined(&current, &for_join);
    let join_diff = diff_without_ignored_fields(&as_joined, &for_join, release);
    let init_diff = diff_without_ignored_fields(&current, &for_init, release);
    if join_diff.is_empty() || (!init_diff.is_empty() && may_match(&join_diff)) {
        return join_diff;
    }
    if !has_joined || may_match(&init_diff) {
        return init_diff;
    }
    // The Machine did join. The controller takes it for the first one only because it has lost
    // `joinConfiguration.controlPlane`, so that is the difference to report.
    set(&mut current, JOINS_CONTROL_PLANE, object());
    let mut found = vec![Difference::new(Path::dotted(JOINS_CONTROL_PLANE), None, Some(object()))];
    found.extend(diff_without_ignored_fields(&current, &for_join, release));
    found
}

/// Whether masking or encryption may have made up all of the differences.
fn may_match(differences: &[Difference]) -> bool {
    differences.iter().all(hidden::may_be_no_difference)
}

/// Upstream: `DefaultFeatureGates` in `desiredstate`.
pub fn default_feature_gates(config: &mut Value, version: &str, release: Release) {
    let Some(minor) = Minor::of(version) else { return };
    let is_gate_removed = minor >= Minor(36) && release.has(Behavior::BoundsKubeletLocalMode);
    if minor >= Minor(31) && !is_gate_removed {
        set_default(config, LOCAL_MODE_GATE, true);
    }
}

/// Returns the first Machine's config, with its init section standing in for a join section.
fn as_if_joined(first: &Value, desired: &Value) -> Value {
    let mut joined = first.clone();
    let init = take(&mut joined, INIT).unwrap_or_default();
    for field in ["timeouts", "patches", "skipPhases", "nodeRegistration"] {
        assign(&mut joined, &format!("{JOIN}.{field}"), get(&init, field).cloned());
    }
    set(&mut joined, JOINS_CONTROL_PLANE, json!({"localAPIEndpoint": init["localAPIEndpoint"]}));
    assign(&mut joined, CA_CERT_PATH, get(desired, CA_CERT_PATH).cloned());
    joined
}

fn diff_without_ignored_fields(
    current: &Value,
    desired: &Value,
    release: Release,
) -> Vec<Difference> {
    let mut current = current.clone();
    let mut desired = desired.clone();
    for config in [&mut current, &mut desired] {
        for field in [DNS, DISCOVERY, "clusterConfiguration.controlPlaneEndpoint"] {
            take(config, field);
        }
        remove_health_check_timeout(config);
        kubeadm::fill_defaults(config, Api::V1beta2);
    }
    differences(&current, &desired, release)
}

fn remove_health_check_timeout(config: &mut Value) {
    for section in [INIT, JOIN] {
        take(config, &format!("{section}.{HEALTH_CHECK_TIMEOUT}"));
    }
}

/// Removing a field can leave its object empty, which must not count as a difference.
fn without_empty_objects(config: &Value, release: Release) -> Value {
    kubeadm::canonical(config, release).unwrap_or_else(|_| config.clone())
}

fn differences(current: &Value, desired: &Value, release: Release) -> Vec<Difference> {
    diff::diff(&without_empty_objects(current, release), &without_empty_objects(desired, release))
}

/// Whether `value` holds a list at any depth.
pub fn has_list(value: &Value) -> bool {
    match value {
        Value::Array(_) => true,
        Value::Object(fields) => fields.values().any(has_list),
        _ => false,
    }
}
