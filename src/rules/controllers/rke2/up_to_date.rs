//! What makes an RKE2 Machine outdated. Upstream: `matchesMachineSpec` in
//! `pkg/rke2/control_plane.go`, and `machine_filters.go` beside it.

use serde_json::Value;

use crate::analysis::{Assumption, Doubt, Judgement};
use crate::model::{Machine, Owner};
use crate::rules::controllers::control_plane::comparison::{self, Compared, Comparison};
use crate::rules::controllers::interface::{DesiredMachine, Pass};
use crate::schema::providers::rke2::{self, SERVER_CONFIG, SERVER_CONFIG_AT, SERVER_CONFIG_COPY};
use crate::schema::providers::{Provider, ProviderBehavior, Reading};
use crate::schema::version::Version;
use crate::tree::path::Path;
use crate::tree::{json, opaque};

pub fn judgements(pass: Pass) -> Vec<Judgement> {
    let comparison = Comparison::new(pass);
    let judge = |machine: &Machine| {
        let config = comparison
            .bootstrap_config([config(&comparison, machine), server_config(pass, machine)]);
        version(&comparison, machine).and(config).and(comparison.template(machine))
    };
    pass.group.machines.iter().map(judge).collect()
}

fn version(comparison: &Comparison, machine: &Machine) -> Judgement {
    let (exact, installed) =
        (comparison.version(machine), comparison.pass.cx.installed(Provider::Rke2));
    let versions = machine.version().zip(comparison.pass.owner.spec.version());
    let used_to_match = versions.is_some_and(|(has, wanted)| matches_without_build(has, wanted));
    if !exact.is_outdated() || !used_to_match || installed.has(ProviderBehavior::ComparesBuilds) {
        return exact;
    }
    if installed.may_have(ProviderBehavior::ComparesBuilds) {
        return Judgement::unknown(Doubt::ProviderReleasesDisagree(
            Provider::Rke2,
            installed.releases,
        ));
    }
    Judgement::default()
}

/// Its pattern has one digit for the patch, and one for the build. Upstream:
/// `matchesKubernetesOrRKE2Version`.
fn matches_without_build(has: &str, wanted: &str) -> bool {
    let fits = |(bare, build): &(&str, &str)| {
        bare.starts_with('v')
            && build.len() == 1
            && Version::parse(bare).is_some_and(|it| it.patch < Some(10))
    };
    let bare = wanted.split_once("+rke2r").filter(fits).map(|(bare, _)| bare);
    [wanted]
        .into_iter()
        .chain(bare)
        .any(|it| it.trim_start_matches('v') == has.trim_start_matches('v'))
}

/// Upstream: `matchesRKE2BootstrapConfig`.
fn config(comparison: &Comparison, machine: &Machine) -> Compared {
    let (current, mut wanted) =
        (comparison::config_of(machine, Provider::Rke2)?, comparison.wanted(Provider::Rke2)?);
    // The control plane's own fields stand among them. One that a later release adds to both is
    // compared.
    if let Some(fields) = wanted.as_object_mut() {
        fields.retain(|name, _| {
            rke2::FACTS.config.field(name).is_some() || current.get(name).is_some()
        });
    }
    let differences = comparison::differences("", &current, &wanted);
    let commands = Path::dotted("postRKE2Commands");
    if differences.iter().all(|it| it.path == commands)
        && !differences.is_empty()
        && may_hide_turtles_command(machine, &current)
    {
        return Err(Judgement::unknown(Doubt::Opaque(vec![commands])));
    }
    Ok(differences)
}

/// The command that Rancher Turtles adds is not compared, but a snapshot's first masking rule hides
/// which one it is.
fn may_hide_turtles_command(machine: &Machine, config: &Value) -> bool {
    let mut commands = json::items(config, "postRKE2Commands").iter().filter_map(Value::as_str);
    machine.config.found().is_some_and(|it| it.meta.is_annotated(rke2::TURTLES_MARK))
        && commands.any(opaque::is_masked_by_first_rule)
}

/// Upstream: `matchServerConfig`.
fn server_config(Pass { cx, owner, .. }: Pass, machine: &Machine) -> Compared {
    let text = machine
        .meta
        .annotation(SERVER_CONFIG_COPY)
        .ok_or(Judgement::assuming(Assumption::NoServerConfigCopy))?;
    let read = |copy: Value, reading| SERVER_CONFIG.read(&copy, reading).ok();
    let current =
        comparison::copy_in(SERVER_CONFIG_COPY, text, cx.installed(Provider::Rke2), read)?;
    let wanted = SERVER_CONFIG.read(&owner.written_spec()[SERVER_CONFIG_AT], Reading::Stored);
    let wanted = wanted.map_err(|wrong| Judgement::unseen(&owner.object.malformed(wrong)))?;
    Ok(comparison::differences(SERVER_CONFIG_AT, &current, &wanted))
}

/// Upstream: `cloneConfigsAndGenerateMachine` in `scale.go`.
pub fn desired_machine(control_plane: &Owner) -> DesiredMachine {
    let mut machine = comparison::desired_machine(Provider::Rke2, control_plane, |config| {
        // The control plane's own fields stand among those of the config.
        if let Some(fields) = config.as_object_mut() {
            fields.retain(|name, _| rke2::FACTS.config.field(name).is_some());
        }
    });
    let server = &control_plane.written_spec()[SERVER_CONFIG_AT];
    if let Ok(copy) = SERVER_CONFIG.read(server, Reading::Rewritten) {
        machine.annotation = Some((SERVER_CONFIG_COPY, copy.to_string()));
    }
    machine
}
