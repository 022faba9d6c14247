//! What makes a k0s Machine outdated. Upstream: `calculateMachineState` in
//! `k0s_controlplane_controller.go`.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::analysis::{Judgement, Reason, TakenInPlace, Trigger};
use crate::model::{Machine, Owner};
use crate::rules::controllers::control_plane::comparison::{self, Compared, Comparison};
use crate::rules::controllers::interface::{DesiredMachine, Pass};
use crate::schema::providers::Provider;
use crate::schema::providers::k0s::{self, CONFIG_AT, CONFIG_COPY, FACTS};
use crate::tree::json;

const STORAGE: &str = "k0s.spec.storage";
const MEMBER_NAME: &str = "k0s.spec.storage.etcd.extraArgs.name";

pub fn judgements(pass: Pass) -> Vec<Judgement> {
    let comparison = Comparison::new(pass);
    // The strategy covers the version alone. Upstream: `reconcileInplaceK0sVersionUpdate` in
    // `inplace.go`.
    let takes_in_place = if k0s::updates_in_place(&pass.owner.written_spec()) {
        TakenInPlace::Version
    } else {
        TakenInPlace::Nothing
    };
    let judge = |machine: &Machine| {
        let config = comparison.bootstrap_config([config(&comparison, machine)]);
        let judgement =
            version(&comparison, machine).and(config).and(template(&comparison, machine));
        Judgement { takes_in_place, ..judgement }
    };
    pass.group.machines.iter().map(judge).collect()
}

/// The control plane's bare version stands for the first build, and a Machine's for any. Upstream:
/// `versionMatches`.
fn version(comparison: &Comparison, machine: &Machine) -> Judgement {
    let matches = |(has, wanted): (&str, &str)| {
        let (release, build) = wanted
            .trim_start_matches('v')
            .split_once('+')
            .unwrap_or((wanted.trim_start_matches('v'), k0s::FIRST_BUILD));
        [release, &format!("{release}+{build}")].contains(&has.trim_start_matches('v'))
    };
    if machine.version().zip(comparison.pass.owner.spec.version()).is_some_and(matches) {
        return Judgement::default();
    }
    comparison.version(machine)
}

/// What the others take for a match is a difference here. Upstream: `isInfraMachineUpToDate`.
fn template(comparison: &Comparison, machine: &Machine) -> Judgement {
    let judgement = comparison.template(machine);
    if judgement.assumptions.is_empty() || machine.is_deleting() {
        return judgement;
    }
    Judgement::outdated(Reason::bare(Trigger::NoTemplateNamed))
}

/// Upstream: `isBootstrapConfigUpToDate`.
fn config(comparison: &Comparison, machine: &Machine) -> Compared {
    let (object, wanted) =
        (comparison::config_of(machine, Provider::K0s), comparison.wanted(Provider::K0s)?);
    let Some(text) = machine.meta.annotation(CONFIG_COPY) else {
        return by_object(machine, object?, wanted);
    };
    match by_copy(comparison.pass, text, wanted) {
        Ok(none) if none.is_empty() => Ok(none),
        // The copy counts only while the config object exists.
        found => object.and(found),
    }
}

/// Upstream: `getMachineK0sConfig`.
fn by_copy(Pass { cx, .. }: Pass, text: &str, mut wanted: Value) -> Compared {
    let read = |mut copy: Value, reading| {
        if copy.get("provisioner").is_none() {
            k0s::lift_v1beta1(&mut copy);
        }
        FACTS.config.read(&copy, reading).ok()
    };
    let mut current = comparison::copy_in(CONFIG_COPY, text, cx.installed(Provider::K0s), read)?;
    for config in [&mut current, &mut wanted] {
        json::take(config, "k0s");
        (FACTS.fill_config)(config);
    }
    Ok(comparison::differences(CONFIG_AT, &current, &wanted))
}

/// For a Machine from before the annotation. Upstream: `deprecatedIsK0sConfigChanged`.
fn by_object(machine: &Machine, mut current: Value, mut wanted: Value) -> Compared {
    let folder = json::text(&current, "workingDir").unwrap_or("/etc").trim_end_matches('/');
    let added = [json!("--config"), json!(format!("{folder}/k0s.yaml"))];
    keep_arguments(&mut current, |argument| !added.contains(argument));
    let mut seen = HashSet::new();
    keep_arguments(&mut wanted, |argument| seen.insert(argument.clone()));

    for config in [&mut current, &mut wanted] {
        let [api, storage] = ["k0s.spec.api", STORAGE].map(|section| json::take(config, section));
        ["k0s", "tunneling", "version"].iter().for_each(|field| drop(json::take(config, field)));
        json::set(config, STORAGE, storage.unwrap_or_else(json::object));
        json::assign(config, "k0s.spec.api", api);
    }
    if json::text(&current, MEMBER_NAME) == Some(machine.name()) {
        json::set(&mut wanted, MEMBER_NAME, machine.name());
    }
    Ok(comparison::differences(CONFIG_AT, &current, &wanted))
}

fn keep_arguments(config: &mut Value, mut is_kept: impl FnMut(&Value) -> bool) {
    let kept: Vec<Value> =
        json::items(config, "args").iter().filter(|argument| is_kept(argument)).cloned().collect();
    json::assign(config, "args", (!kept.is_empty()).then(|| kept.into()));
}

/// Upstream: `generateMachine` in `helper.go`.
pub fn desired_machine(control_plane: &Owner) -> DesiredMachine {
    let mut machine = comparison::desired_machine(Provider::K0s, control_plane, |config| {
        // Without this field the copy would be read as one in v1beta1.
        json::set_default(config, "provisioner", json::object());
    });
    if let Some((.., config)) = &machine.config {
        machine.annotation = Some((CONFIG_COPY, config.to_string()));
    }
    machine
}
