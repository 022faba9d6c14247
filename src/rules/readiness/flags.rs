//! Finds the flags and feature gates that a group's new Machines get and that their Kubernetes
//! version rejects. A component that is given one exits at once.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde_json::Value;

use super::work::{GroupWork, MissingInput};
use crate::analysis::{Code, Finding};
use crate::model::{ControllerKind, GroupSpec, KubeadmConfig, Machine, Owner};
use crate::rules::context::Context;
use crate::schema::component_flags::{self, Acceptance, Component, Rejection};
use crate::schema::references::Reference;
use crate::schema::version::Minor;
use crate::tree::json;
use crate::words;

/// A finding names at most this many settings.
const MOST_NAMED: usize = 20;

/// A flag or a feature gate that a component is started with.
#[derive(PartialEq, Eq, Hash)]
enum Setting {
    Flag(String),
    Gate(String, bool),
    /// A masked value, or a variable that is not yet expanded.
    Unreadable,
}

pub fn check(work: GroupWork, findings: &mut Vec<Finding>) -> Result<(), MissingInput> {
    let GroupWork { cx, group, .. } = work;
    if !work.makes_machines() {
        return Ok(());
    }
    let (object, config) =
        kubeadm_config(cx, group.owner().ok_or(MissingInput)?).ok_or(MissingInput)?;
    let minor = work.new_version().and_then(Minor::of).ok_or(MissingInput)?;
    let components: &[Component] = match group.controller {
        ControllerKind::KubeadmControlPlane => &Component::OF_CONTROL_PLANE,
        _ => &[Component::Kubelet],
    };

    let mut is_known = component_flags::covers(minor);
    for &component in components {
        let mut doubtful = settings(&config, component);
        doubtful
            .retain(|setting| !matches!(setting.acceptance(component, minor), Acceptance::Taken));
        if doubtful.is_empty() {
            continue;
        }
        // The class may give the group other flags along with the version. A plan renders those.
        if work.awaits_topology() && !cx.options.depth.is_forecast() {
            return Err(MissingInput);
        }
        let proven = settings_that_run(work, component, minor);
        let mut fatal = Vec::new();
        for setting in doubtful {
            if setting != Setting::Unreadable && proven.contains(&setting) {
                continue;
            }
            match setting.acceptance(component, minor) {
                Acceptance::Rejected(why) => fatal.push((setting, why)),
                Acceptance::Unknown => is_known = false,
                Acceptance::Taken => {}
            }
        }
        if !fatal.is_empty() {
            findings.push(finding(work, &object, component, minor, &fatal));
        }
    }
    if is_known { Ok(()) } else { Err(MissingInput) }
}

/// The config that the owner gives its Machines, with the object that holds it.
fn kubeadm_config(cx: Context, owner: &Owner) -> Option<(Reference, Value)> {
    if owner.object.kind.is_kubeadm() {
        let config = KubeadmConfig::of_control_plane(owner);
        return Some((owner.reference(), config.as_read_by(cx.control_plane_release())));
    }
    let reference = bootstrap_template(&owner.spec)?;
    let template = cx.cluster.provider_object_as_last_seen(reference);
    let config = KubeadmConfig::of_provider_object(template.found()?).ok()?;
    Some((reference.clone(), config.as_read_by(cx.control_plane_release())))
}

fn bootstrap_template(spec: &GroupSpec) -> Option<&Reference> {
    spec.template.spec.bootstrap.config_ref.as_ref().filter(|template| template.kind.is_kubeadm())
}

/// Collects the settings that a ready Machine of that minor runs with. A vendor's build may accept
/// more than our tables know.
fn settings_that_run(work: GroupWork, component: Component, minor: Minor) -> HashSet<Setting> {
    let mut proven = HashSet::new();
    for machine in &work.group.machines {
        if machine.is_ready()
            && machine.running_version().and_then(Minor::of) == Some(minor)
            && let Some(config) = config_of_machine(work.cx, machine)
            && (component == Component::Kubelet || runs_its_pods(machine))
        {
            proven.extend(settings(&config, component));
        }
    }
    proven
}

fn config_of_machine(cx: Context, machine: &Machine) -> Option<Value> {
    let config = KubeadmConfig::of_provider_object(machine.config.found()?).ok()?;
    Some(config.as_read_by(cx.control_plane_release()))
}

/// A Node can be ready while a component of the control plane on it is not.
fn runs_its_pods(machine: &Machine) -> bool {
    !machine
        .status
        .all_conditions()
        .any(|condition| condition.name.ends_with("PodHealthy") && !condition.is_true())
}

fn settings(config: &Value, component: Component) -> Vec<Setting> {
    let mut settings = Vec::new();
    // Of two values for one gate, the later counts.
    let mut gates = BTreeMap::new();
    for (name, value) in extra_args(config, component) {
        // kubeadm writes `--NAME=VALUE`, so all that follows an `=` in the name is value.
        let name = name.split('=').next().unwrap_or_default();
        settings.push(if is_name(name) { Setting::Flag(name.into()) } else { Setting::Unreadable });
        if name != "feature-gates" {
            continue;
        }
        let entries = value.as_str().unwrap_or_default().split(',');
        for entry in entries.filter(|entry| !entry.trim().is_empty()) {
            match parse_gate(entry) {
                Some((gate, value)) => {
                    gates.insert(gate, value);
                }
                None => settings.push(Setting::Unreadable),
            }
        }
    }
    for (gate, value) in gates {
        settings.push(Setting::Gate(gate.to_owned(), value));
    }
    settings
}

/// Lists the names and values of a component's flags. They are a map in v1beta1, and a list in
/// v1beta2.
fn extra_args(config: &Value, component: Component) -> Vec<(&str, &Value)> {
    let mut args = Vec::new();
    match json::get(config, component.flags_at()) {
        Some(Value::Object(by_name)) => {
            for (name, value) in by_name {
                args.push((name.as_str(), value));
            }
        }
        Some(Value::Array(list)) => {
            for arg in list {
                args.push((arg["name"].as_str().unwrap_or_default(), &arg["value"]));
            }
        }
        _ => {}
    }
    args
}

/// Parses `Name=true`, which may follow a `kube:` that names the component.
fn parse_gate(entry: &str) -> Option<(&str, bool)> {
    let (name, value) = entry.split_once('=')?;
    let name = name.trim().trim_start_matches("kube:");
    let value = match value.trim().to_lowercase().as_str() {
        "true" | "t" | "1" => true,
        "false" | "f" | "0" => false,
        _ => return None,
    };
    if is_name(name) { Some((name, value)) } else { None }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

impl Setting {
    fn acceptance(&self, component: Component, minor: Minor) -> Acceptance {
        match self {
            Self::Flag(name) => component_flags::of_flag(component, name, minor),
            Self::Gate(name, value) => component_flags::of_gate(name, *value, minor),
            Self::Unreadable => Acceptance::Unknown,
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flag(name) => write!(f, "--{name}"),
            Self::Gate(name, value) => write!(f, "the feature gate {name}={value}"),
            Self::Unreadable => f.write_str("a flag that cannot be read"),
        }
    }
}

fn finding(
    work: GroupWork,
    object: &Reference,
    component: Component,
    minor: Minor,
    fatal: &[(Setting, Rejection)],
) -> Finding {
    let mut explained = Vec::new();
    for (setting, why) in fatal {
        explained.push(match why {
            Rejection::RemovedIn(removed) => format!("{setting} (removed in {removed})"),
            Rejection::AddedIn(added) => format!("{setting} (added only in {added})"),
            Rejection::LockedSince(since) => {
                format!("{setting} (locked to the other value since {since})")
            }
            Rejection::NoSuchName => format!("{setting} (unknown in this version)"),
        });
    }
    let pronoun = words::agree(fatal.len(), "it", "them");
    let place = if work.group.is_in_topology() {
        "the ClusterClass or its variables".to_owned()
    } else {
        format!("{} of {object}", component.flags_at())
    };
    let message = format!(
        "On a new Machine of {}, {component} {minor} cannot start: it rejects {}. Take {pronoun} \
         out of {place}.",
        work.group.reference,
        words::list_up_to(explained, MOST_NAMED),
    );
    let names = words::list(fatal.iter().map(|(setting, _)| setting));
    Finding::of_group(Code::FlagRemoved, work.group, message)
        .keyed((component, fatal))
        .with_short_remedy(format!("{names} removed: {minor} rejects {pronoun}"))
}
