//! What makes an RKE2 Machine outdated. Upstream: `matchesMachineSpec` in
//! `pkg/rke2/control_plane.go`, and `machine_filters.go` beside it.

use serde_json::Value;

use crate::analysis::{Assumption, Doubt, Judgement};
use crate::model::{Machine, Owner};
use crate::rules::controllers::control_plane::comparison::{self, ConfigDiff, SpecComparison};
use crate::rules::controllers::interface::{DesiredMachine, Pass};
use crate::schema::providers::rke2::{self, SERVER_CONFIG, SERVER_CONFIG_AT, SERVER_CONFIG_COPY};
use crate::schema::providers::{ConfigReading, Provider, ProviderBehavior};
use crate::schema::version::Version;
use crate::tree::path::Path;
use crate::tree::{json, opaque};

pub fn judge(comparison: &SpecComparison, machine: &Machine) -> Judgement {
    let configs = [config_diff(comparison, machine), server_config_diff(comparison.pass, machine)];
    Judgement::from_iter([
        version(comparison, machine),
        comparison.bootstrap_config(configs),
        comparison.infrastructure_template(machine),
    ])
}

/// Older releases of the provider accept a Machine whose version lacks the build.
fn version(comparison: &SpecComparison, machine: &Machine) -> Judgement {
    let Pass { cx, owner, .. } = comparison.pass;
    let exact = comparison.version(machine);
    let installed = cx.installed(Provider::Rke2);
    if !exact.is_outdated() || installed.has(ProviderBehavior::ComparesBuilds) {
        return exact;
    }
    let (Some(current), Some(desired)) = (machine.version(), owner.spec.version()) else {
        return exact;
    };
    if !matches_without_build(current, desired) {
        return exact;
    }
    if installed.may_have(ProviderBehavior::ComparesBuilds) {
        let doubt = Doubt::ProviderReleasesDisagree(Provider::Rke2, installed.releases);
        return Judgement::unknown(doubt);
    }
    Judgement::default()
}

/// Upstream: `matchesKubernetesOrRKE2Version`.
fn matches_without_build(current: &str, desired: &str) -> bool {
    let current = current.trim_start_matches('v');
    if current == desired.trim_start_matches('v') {
        return true;
    }
    let Some((release, build)) = desired.split_once("+rke2r") else { return false };
    // Upstream's pattern has one digit for the patch, and one for the build.
    let fits_pattern = release.starts_with('v')
        && build.len() == 1
        && Version::parse(release).is_some_and(|version| version.patch < Some(10));
    fits_pattern && current == release.trim_start_matches('v')
}

/// Upstream: `matchesRKE2BootstrapConfig`.
fn config_diff(comparison: &SpecComparison, machine: &Machine) -> ConfigDiff {
    let current = comparison::current_config(machine, Provider::Rke2)?;
    let mut desired = comparison.desired_config(Provider::Rke2)?;
    // The config is inlined in the control plane's spec, so the control plane's own fields have to
    // go. A field that a later release adds to both is kept and compared.
    if let Some(fields) = desired.as_object_mut() {
        fields.retain(|name, _| {
            rke2::FACTS.config.field(name).is_some() || current.get(name).is_some()
        });
    }
    let differences = comparison::differences("", &current, &desired);
    let commands = Path::dotted("postRKE2Commands");
    if !differences.is_empty()
        && differences.iter().all(|difference| difference.path == commands)
        && may_hide_turtles_command(machine, &current)
    {
        return Err(Judgement::unknown(Doubt::Opaque(vec![commands])));
    }
    Ok(differences)
}

/// The command that Rancher Turtles adds is not compared, but a snapshot's first masking rule hides
/// which one it is.
fn may_hide_turtles_command(machine: &Machine, config: &Value) -> bool {
    let Some(object) = machine.config.found() else { return false };
    let mut commands = json::items(config, "postRKE2Commands").iter().filter_map(Value::as_str);
    object.meta.is_annotated(rke2::TURTLES_MARK) && commands.any(opaque::is_masked_by_first_rule)
}

/// Upstream: `matchServerConfig`.
fn server_config_diff(pass: Pass, machine: &Machine) -> ConfigDiff {
    let Pass { cx, owner, .. } = pass;
    let Some(text) = machine.meta.annotation(SERVER_CONFIG_COPY) else {
        return Err(Judgement::assuming(Assumption::NoServerConfigCopy));
    };
    let current = comparison::config_in_annotation(
        SERVER_CONFIG_COPY,
        text,
        cx.installed(Provider::Rke2),
        |config, reading| SERVER_CONFIG.read(&config, reading).ok(),
    )?;
    match SERVER_CONFIG.read(&owner.written_spec()[SERVER_CONFIG_AT], ConfigReading::Stored) {
        Ok(desired) => Ok(comparison::differences(SERVER_CONFIG_AT, &current, &desired)),
        Err(wrong_type) => Err(Judgement::unseen(&owner.object.malformed(wrong_type))),
    }
}

/// Upstream: `cloneConfigsAndGenerateMachine` in `scale.go`.
pub fn desired_machine(control_plane: &Owner) -> DesiredMachine {
    let mut machine = comparison::desired_machine(Provider::Rke2, control_plane);
    // The config is inlined in the control plane's spec, so the control plane's own fields have to
    // go.
    if let Some((.., Value::Object(fields))) = &mut machine.config {
        fields.retain(|name, _| rke2::FACTS.config.field(name).is_some());
    }
    let server_config = &control_plane.written_spec()[SERVER_CONFIG_AT];
    if let Ok(copy) = SERVER_CONFIG.read(server_config, ConfigReading::Rewritten) {
        machine.annotation = Some((SERVER_CONFIG_COPY, copy.to_string()));
    }
    machine
}
