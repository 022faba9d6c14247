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

const DISCOVERY: &str = "joinConfiguration.discovery";
const DNS: &str = "clusterConfiguration.dns";
pub const LOCAL_MODE_GATE: &str = "clusterConfiguration.featureGates.ControlPlaneKubeletLocalMode";

/// A Machine's KubeadmConfig.
pub struct Current {
    pub canonical: Value,
    /// Whether its join section holds an empty list, which is dropped from the canonical form but
    /// makes it "set".
    pub join_has_list: bool,
}

/// Compares the Machine's annotation with `wanted`, up to 1.11. None if it cannot be decoded, which
/// is a mismatch. Upstream: `matchClusterConfiguration`.
pub fn annotation(text: &str, wanted: &Value, release: Release) -> Option<Vec<Difference>> {
    let mut current = decode_annotation(text, release)?;
    let mut wanted = json!({CLUSTER: wanted[CLUSTER]});
    take(&mut current, DNS);
    take(&mut wanted, DNS);
    Some(differences(&current, &wanted, release))
}

pub fn decode_annotation(text: &str, release: Release) -> Option<Value> {
    let mut config = json!({CLUSTER: serde_json::from_str::<Value>(text).ok()?});
    if release.api() == Api::V1beta2 && !text.contains(ANNOTATION_MARKER) {
        config = kubeadm::canonical(&config, Releases::storing(Api::V1beta1).max).ok()?;
        kubeadm::convert::lift(&mut config, None);
        config = json!({CLUSTER: config[CLUSTER]});
    }
    kubeadm::canonical(&config, release).ok()
}

/// Compares the KubeadmConfig with `wanted`, the control plane's canonical config at `version`.
pub fn config(
    current: Current,
    wanted: &Value,
    version: &str,
    release: Release,
) -> Vec<Difference> {
    if release.has(Behavior::ComparesWholeConfig) {
        return whole(current.canonical, wanted.clone(), version, release);
    }
    match release.api() {
        Api::V1beta1 => v1beta1_sections(current.canonical, wanted.clone(), release),
        Api::V1beta2 => v1beta2_sections(current, wanted.clone(), release),
    }
}

/// 1.8 to 1.10: a section is compared if the Machine has it. Upstream:
/// `matchInitOrJoinConfiguration`.
fn v1beta1_sections(mut current: Value, mut wanted: Value, release: Release) -> Vec<Difference> {
    for section in [INIT, JOIN].into_iter().filter(|section| get(&current, section).is_none()) {
        take(&mut wanted, section);
    }
    if get(&wanted, JOIN).is_none() {
        take(&mut current, JOIN);
    }
    for config in [&mut current, &mut wanted] {
        for field in [INIT, JOIN]
            .iter()
            .flat_map(|section| ["apiVersion", "kind"].map(|name| format!("{section}.{name}")))
        {
            take(config, &field);
        }
    }
    without_cluster_configuration(current, wanted, release)
}

/// 1.11: the Machine is compared by its join section if that holds anything, and else by its init
/// section.
fn v1beta2_sections(
    Current { canonical: mut current, join_has_list }: Current,
    mut wanted: Value,
    release: Release,
) -> Vec<Difference> {
    if release.has(Behavior::IgnoresHealthCheckTimeout) {
        [&mut current, &mut wanted].into_iter().for_each(forget_health_check_timeout);
    }
    let has_joined = join_has_list || get(&tidy(&current, release), JOIN).is_some();
    let unused = if has_joined { INIT } else { JOIN };
    let found = without_cluster_configuration(current.clone(), without(&wanted, unused), release);
    if found.is_empty() || join_has_list {
        return found;
    }
    as_first_with_join_timeout(current, &wanted, release).unwrap_or(found)
}

/// The first Machine can pass for a joined one only because conversion gave it a join timeout: name
/// that cause.
fn as_first_with_join_timeout(
    mut config: Value,
    wanted: &Value,
    release: Release,
) -> Option<Vec<Difference>> {
    let timeout = format!("{JOIN}.{HEALTH_CHECK_TIMEOUT}");
    let cause = Difference::new(Path::dotted(&timeout), Some(take(&mut config, &timeout)?), None);
    if get(&config, INIT).is_none() || get(&tidy(&config, release), JOIN).is_some() {
        return None;
    }
    Some(
        [cause]
            .into_iter()
            .chain(without_cluster_configuration(config, without(wanted, JOIN), release))
            .collect(),
    )
}

fn without(config: &Value, section: &str) -> Value {
    let mut rest = config.clone();
    take(&mut rest, section);
    rest
}

fn without_cluster_configuration(
    mut current: Value,
    mut wanted: Value,
    release: Release,
) -> Vec<Difference> {
    if get(&wanted, JOINS_CONTROL_PLANE).is_none() {
        take(&mut current, JOINS_CONTROL_PLANE);
    }
    for config in [&mut current, &mut wanted] {
        kubeadm::fill_defaults(config, release.api());
        take(config, CLUSTER);
        take(config, DISCOVERY);
    }
    differences(&current, &wanted, release)
}

/// From 1.12: the whole config, and the first Machine may match either the init or the join
/// section. Upstream: `PrepareKubeadmConfigsForDiff`.
fn whole(
    mut current: Value,
    mut wanted: Value,
    version: &str,
    release: Release,
) -> Vec<Difference> {
    let has_joined = get(&current, JOIN).is_some() && get(&current, INIT).is_none();
    if has_joined && release.has(Behavior::KnowsJoinWithoutControlPlane) {
        set_default(&mut current, JOINS_CONTROL_PLANE, object());
    }
    default_feature_gates(&mut wanted, version, release);
    let mut for_joining = wanted.clone();
    take(&mut for_joining, INIT);
    set_default(&mut for_joining, JOINS_CONTROL_PLANE, object());
    let compare = |current: &Value, wanted: &Value| {
        let [current, wanted] =
            [current, wanted].map(|config| without_ignored_fields(config.clone()));
        differences(&current, &wanted, release)
    };
    if get(&current, JOINS_CONTROL_PLANE).is_some() {
        return compare(&current, &for_joining);
    }

    take(&mut wanted, JOIN);
    let (as_joining, as_first) =
        (compare(&as_if_joined(&current, &for_joining), &for_joining), compare(&current, &wanted));
    let may_match =
        |differences: &[Difference]| differences.iter().all(hidden::may_be_no_difference);
    if as_joining.is_empty() || (!as_first.is_empty() && may_match(&as_joining)) {
        as_joining
    } else if !may_match(&as_first) && has_joined {
        // It did join, and is taken for the first Machine only because it lost this field: that is
        // the cause to name.
        let mut mended = current;
        set(&mut mended, JOINS_CONTROL_PLANE, object());
        let lost = Difference::new(Path::dotted(JOINS_CONTROL_PLANE), None, Some(object()));
        [lost].into_iter().chain(compare(&mended, &for_joining)).collect()
    } else {
        as_first
    }
}

/// Upstream: `DefaultFeatureGates` in `desiredstate`.
pub fn default_feature_gates(config: &mut Value, version: &str, release: Release) {
    let is_dropped = |minor| minor >= Minor(36) && release.has(Behavior::BoundsKubeletLocalMode);
    if Minor::of(version).is_some_and(|minor| minor >= Minor(31) && !is_dropped(minor)) {
        set_default(config, LOCAL_MODE_GATE, true);
    }
}

/// The first Machine's config, with its init section standing in for a join section.
fn as_if_joined(first: &Value, wanted: &Value) -> Value {
    let mut joined = first.clone();
    let init = take(&mut joined, INIT).unwrap_or_default();
    for field in ["timeouts", "patches", "skipPhases", "nodeRegistration"] {
        assign(&mut joined, &format!("{JOIN}.{field}"), get(&init, field).cloned());
    }
    set(&mut joined, JOINS_CONTROL_PLANE, json!({"localAPIEndpoint": init["localAPIEndpoint"]}));
    assign(
        &mut joined,
        "joinConfiguration.caCertPath",
        get(wanted, "joinConfiguration.caCertPath").cloned(),
    );
    joined
}

fn without_ignored_fields(mut config: Value) -> Value {
    for field in [DNS, DISCOVERY, "clusterConfiguration.controlPlaneEndpoint"] {
        take(&mut config, field);
    }
    forget_health_check_timeout(&mut config);
    kubeadm::fill_defaults(&mut config, Api::V1beta2);
    config
}

fn forget_health_check_timeout(config: &mut Value) {
    for section in [INIT, JOIN] {
        take(config, &format!("{section}.{HEALTH_CHECK_TIMEOUT}"));
    }
}

/// Drops the objects that the edits above have left empty.
fn tidy(config: &Value, release: Release) -> Value {
    kubeadm::canonical(config, release).unwrap_or_else(|_| config.clone())
}

fn differences(current: &Value, wanted: &Value, release: Release) -> Vec<Difference> {
    diff::diff(&tidy(current, release), &tidy(wanted, release))
}

/// Whether `value` holds a list at any depth.
pub fn has_list(value: &Value) -> bool {
    value.is_array() || value.as_object().is_some_and(|fields| fields.values().any(has_list))
}
