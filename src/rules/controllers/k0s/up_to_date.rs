//! What makes a k0s Machine outdated. Upstream: `calculateMachineState` in
//! `k0s_controlplane_controller.go`.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::analysis::{InPlaceSupport, Judgement, Reason, Trigger};
use crate::model::{Machine, Owner};
use crate::rules::controllers::control_plane::comparison::{self, ConfigDiff, SpecComparison};
use crate::rules::controllers::interface::{DesiredMachine, Pass};
use crate::schema::providers::k0s::{self, CONFIG_AT, CONFIG_COPY, FACTS};
use crate::schema::providers::{ConfigReading, Provider};
use crate::tree::json;

const API: &str = "k0s.spec.api";
const STORAGE: &str = "k0s.spec.storage";
const MEMBER_NAME: &str = "k0s.spec.storage.etcd.extraArgs.name";

pub fn judgements(pass: Pass) -> Vec<Judgement> {
    let mut judgements = comparison::judge_each(pass, judge);
    // The InPlace strategy covers only the version. Upstream: `reconcileInplaceK0sVersionUpdate` in
    // `inplace.go`.
    if k0s::updates_in_place(&pass.owner.written_spec()) {
        for judgement in &mut judgements {
            judgement.in_place_support = InPlaceSupport::Version;
        }
    }
    judgements
}

fn judge(comparison: &SpecComparison, machine: &Machine) -> Judgement {
    Judgement::from_iter([
        version(comparison, machine),
        comparison.bootstrap_config([config_diff(comparison, machine)]),
        infrastructure_template(comparison, machine),
    ])
}

fn version(comparison: &SpecComparison, machine: &Machine) -> Judgement {
    if let Some(current) = machine.version()
        && let Some(desired) = comparison.pass.owner.spec.version()
        && version_matches(current, desired)
    {
        return Judgement::default();
    }
    comparison.version(machine)
}

/// A desired version without a build means the first build, while a Machine's version without one
/// matches any. Upstream: `versionMatches`.
fn version_matches(current: &str, desired: &str) -> bool {
    let current = current.trim_start_matches('v');
    let desired = desired.trim_start_matches('v');
    let (release, build) = desired.split_once('+').unwrap_or((desired, k0s::FIRST_BUILD));
    current == release || current == format!("{release}+{build}")
}

/// If the template of a Machine cannot be found out, other providers assume a match, but k0smotron
/// replaces the Machine. Upstream: `isInfraMachineUpToDate`.
fn infrastructure_template(comparison: &SpecComparison, machine: &Machine) -> Judgement {
    let judgement = comparison.infrastructure_template(machine);
    if judgement.assumptions.is_empty() || machine.is_deleting() {
        return judgement;
    }
    Judgement::outdated(Reason::without_changes(Trigger::NoTemplateNamed))
}

/// Upstream: `isBootstrapConfigUpToDate`.
fn config_diff(comparison: &SpecComparison, machine: &Machine) -> ConfigDiff {
    let desired = comparison.desired_config(Provider::K0s)?;
    let object = comparison::current_config(machine, Provider::K0s);
    let Some(text) = machine.meta.annotation(CONFIG_COPY) else {
        return diff_of_object(machine, object?, desired);
    };
    match diff_of_annotation(comparison.pass, text, desired) {
        Ok(differences) if differences.is_empty() => Ok(differences),
        // The annotation counts only while the config object exists.
        mismatch => object.and(mismatch),
    }
}

/// Upstream: `getMachineK0sConfig`.
fn diff_of_annotation(pass: Pass, text: &str, mut desired: Value) -> ConfigDiff {
    let installed = pass.cx.installed(Provider::K0s);
    let mut current =
        comparison::config_in_annotation(CONFIG_COPY, text, installed, read_as_v1beta2)?;
    for config in [&mut current, &mut desired] {
        json::take(config, "k0s");
        (FACTS.fill_config)(config);
    }
    Ok(comparison::differences(CONFIG_AT, &current, &desired))
}

fn read_as_v1beta2(mut config: Value, reading: ConfigReading) -> Option<Value> {
    if config.get("provisioner").is_none() {
        k0s::lift_v1beta1(&mut config);
    }
    FACTS.config.read(&config, reading).ok()
}

/// Compares a Machine that was made before k0smotron wrote the annotation. Upstream:
/// `deprecatedIsK0sConfigChanged`.
fn diff_of_object(machine: &Machine, mut current: Value, mut desired: Value) -> ConfigDiff {
    let folder = json::text(&current, "workingDir").unwrap_or("/etc").trim_end_matches('/');
    let added_by_controller = [json!("--config"), json!(format!("{folder}/k0s.yaml"))];
    retain_arguments(&mut current, |argument| !added_by_controller.contains(argument));
    let mut seen = HashSet::new();
    retain_arguments(&mut desired, |argument| seen.insert(argument.clone()));

    // Of the `k0s` section, only the API and the storage are compared.
    for config in [&mut current, &mut desired] {
        let api = json::take(config, API);
        let storage = json::take(config, STORAGE);
        for field in ["k0s", "tunneling", "version"] {
            json::take(config, field);
        }
        json::set(config, STORAGE, storage.unwrap_or_else(json::object));
        json::assign(config, API, api);
    }
    if json::text(&current, MEMBER_NAME) == Some(machine.name()) {
        json::set(&mut desired, MEMBER_NAME, machine.name());
    }
    Ok(comparison::differences(CONFIG_AT, &current, &desired))
}

fn retain_arguments(config: &mut Value, is_kept: impl FnMut(&Value) -> bool) {
    let mut arguments = json::items(config, "args").to_vec();
    arguments.retain(is_kept);
    let value = if arguments.is_empty() { None } else { Some(arguments.into()) };
    json::assign(config, "args", value);
}

/// Upstream: `generateMachine` in `helper.go`.
pub fn desired_machine(control_plane: &Owner) -> DesiredMachine {
    let mut machine = comparison::desired_machine(Provider::K0s, control_plane);
    if let Some((.., config)) = &mut machine.config {
        // Without this field the annotation would be read as v1beta1.
        json::set_default(config, "provisioner", json::object());
        machine.annotation = Some((CONFIG_COPY, config.to_string()));
    }
    machine
}
