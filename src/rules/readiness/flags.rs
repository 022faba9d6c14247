//! Flags and feature gates that a group's new Machines get, and that their version rejects. A
//! program that is given one exits at once.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde_json::Value;

use super::work::{GroupWork, Unchecked};
use crate::analysis::{Code, Finding};
use crate::model::{ControllerKind, GroupSpec, KubeadmConfig, Machine, Owner};
use crate::rules::context::Context;
use crate::schema::component_flags::{self, Acceptance, Component, Rejection};
use crate::schema::references::Reference;
use crate::schema::version::Minor;
use crate::tree::json;
use crate::words;

const MOST_NAMED: usize = 20;

/// One thing that a program is told.
#[derive(PartialEq, Eq, Hash)]
enum Setting {
    Flag(String),
    Gate(String, bool),
    /// A masked value, or a variable that is not yet expanded.
    Unreadable,
}

pub fn check(work: GroupWork, findings: &mut Vec<Finding>) -> Result<(), Unchecked> {
    let GroupWork { cx, group, .. } = work;
    if !work.makes_machines() {
        return Ok(());
    }
    let (object, config) = kubeadm_config(cx, group.owner().ok_or(Unchecked)?).ok_or(Unchecked)?;
    let minor = work.new_version().and_then(Minor::of).ok_or(Unchecked)?;
    let components: &[Component] = match group.controller {
        ControllerKind::KubeadmControlPlane => &Component::OF_CONTROL_PLANE,
        _ => &[Component::Kubelet],
    };

    let mut is_known = component_flags::covers(minor);
    for &component in components {
        let mut rejected = Vec::new();
        for setting in settings(&config, component) {
            match setting.acceptance(component, minor) {
                Acceptance::Taken => {}
                Acceptance::Unknown => rejected.push((setting, None)),
                Acceptance::Rejected(why) => rejected.push((setting, Some(why))),
            }
        }
        if rejected.is_empty() {
            continue;
        }
        // The class may give the group other flags along with the version. A plan renders those.
        if work.awaits_topology() && !cx.options.depth.is_forecast() {
            return Err(Unchecked);
        }
        let proven = settings_that_run(work, component, minor);
        let mut fatal = Vec::new();
        for (setting, why) in rejected {
            match why {
                _ if setting != Setting::Unreadable && proven.contains(&setting) => {}
                Some(why) => fatal.push((setting, why)),
                None => is_known = false,
            }
        }
        if !fatal.is_empty() {
            findings.push(finding(work, &object, component, minor, &fatal));
        }
    }
    if is_known { Ok(()) } else { Err(Unchecked) }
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
    spec.template.spec.bootstrap.config_ref.as_ref().filter(|it| it.kind.is_kubeadm())
}

/// What a Machine of that minor is seen to run with. A vendor's build may take more than the tables
/// know.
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
    !machine.status.all_conditions().any(|it| it.name.ends_with("PodHealthy") && !it.is_true())
}

fn settings(config: &Value, component: Component) -> Vec<Setting> {
    let flags: Vec<(&str, &Value)> = match json::get(config, component.flags_at()) {
        Some(Value::Object(by_name)) => by_name.iter().map(|(k, v)| (k.as_str(), v)).collect(),
        Some(Value::Array(list)) => {
            list.iter().map(|it| (it["name"].as_str().unwrap_or_default(), &it["value"])).collect()
        }
        _ => Vec::new(),
    };
    let mut settings = Vec::new();
    // Of two values for one gate, the later counts.
    let mut gates = BTreeMap::new();
    for (name, value) in flags {
        // kubeadm writes `--NAME=VALUE`, so all that follows an `=` in the name is value.
        let name = name.split('=').next().unwrap_or_default();
        settings.push(if is_name(name) { Setting::Flag(name.into()) } else { Setting::Unreadable });
        if name != "feature-gates" {
            continue;
        }
        let entries = value.as_str().unwrap_or_default().split(',');
        for entry in entries.filter(|entry| !entry.trim().is_empty()) {
            match gate(entry) {
                Some((gate, value)) => drop(gates.insert(gate, value)),
                None => settings.push(Setting::Unreadable),
            }
        }
    }
    settings.extend(gates.into_iter().map(|(gate, value)| Setting::Gate(gate.to_owned(), value)));
    settings
}

/// `Name=true`, perhaps after the `kube:` that names the component.
fn gate(entry: &str) -> Option<(&str, bool)> {
    let (name, value) = entry.split_once('=')?;
    let name = name.trim().trim_start_matches("kube:");
    let value = match value.trim().to_lowercase().as_str() {
        "true" | "t" | "1" => true,
        "false" | "f" | "0" => false,
        _ => return None,
    };
    is_name(name).then_some((name, value))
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
            Rejection::NoSuchName => format!("{setting} (it has none of that name)"),
        });
    }
    let it = words::agree(fatal.len(), "it", "them");
    let place = if work.group.is_in_topology() {
        "the ClusterClass or its variables".to_owned()
    } else {
        format!("{} of {object}", component.flags_at())
    };
    let says = format!(
        "On a new Machine of {}, {component} {minor} cannot start: it rejects {}. Take {it} out \
         of {place}.",
        work.group.reference,
        words::list_up_to(explained, MOST_NAMED),
    );
    let names = words::list(fatal.iter().map(|(setting, _)| setting));
    Finding::of_group(Code::FlagRemoved, work.group, says)
        .keyed((component, fatal))
        .needing(format!("{names} removed: {minor} rejects {it}"))
}
