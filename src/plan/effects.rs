//! What an edit does, read off the verdicts that the engine gave after it.

use jiff::Timestamp;

use crate::model::ControllerKind;
use crate::report::{self, Change, Effect, Only, ReasonCode, Verdict};
use crate::schema::kinds::{self, GroupKind};
use crate::tree::diff::Op;
use crate::tree::path::{Path, Step};

pub type Outcome = (Effect, Option<String>);

/// The reason that a changed field of a group's own object can give its Machines.
pub fn reason_for(path: &Path) -> Option<ReasonCode> {
    if !path.is_under("spec") || path.has_field("metadata") {
        return None;
    }
    Some(match path.last_field().unwrap_or_default() {
        _ if path.has_field("kubeadmConfigSpec") => ReasonCode::KubeadmConfig,
        _ if path.has_field("infrastructureRef") => ReasonCode::InfrastructureTemplate,
        _ if path.has_field("bootstrap") => ReasonCode::BootstrapTemplate,
        "version" => ReasonCode::Version,
        "failureDomain" => ReasonCode::FailureDomain,
        "rolloutAfter" | "after" => ReasonCode::RolloutAfter,
        "certificatesExpiryDays" => ReasonCode::CertificateExpiry,
        "providerID" | "clusterName" => ReasonCode::MachineTemplate,
        _ => return None,
    })
}

/// Whether an edit that is applied in place goes on to the Machines.
pub fn reaches_machines(path: &Path) -> bool {
    let is_setting =
        ["rollout", "strategy", "healthCheck", "machineHealthCheck", "order"].iter().any(|field| path.has_field(field));
    (path.is_under("spec.template") || path.is_under("spec.machineTemplate") || path.is_under("spec.topology"))
        && !is_setting
}

fn noted(effect: Effect, note: &str) -> Outcome {
    (effect, Some(note.to_owned()))
}

/// For an edit of the group's own object, or of its entry in the topology. `siblings` are all edits of that object.
pub fn on_group(
    change: &Change,
    siblings: &[Change],
    controller: ControllerKind,
    after: &report::Group,
    now: Timestamp,
) -> Outcome {
    let path = &change.steps;
    let is_foreign = controller == ControllerKind::OtherControlPlane
        && path.is_under("spec")
        && !path.has_field("metadata")
        && !path.is_under("spec.topology");
    let code = match reason_for(path) {
        _ if path.last_field() == Some("replicas") => return (Effect::Scale, None),
        None if is_foreign => return noted(Effect::NotPredicted, "its provider decides"),
        None => return (Effect::InPlace, None),
        Some(code) => code,
    };
    let found = || after.machines.iter().filter_map(|machine| Some((machine, machine.reason(code)?)));
    let explains =
        |edit: &Change, reason: &report::Reason| reason.changes.iter().any(|it| overlaps(&edit.steps, &it.steps));
    // The first Machine can be explained by its init section when the edit was to the join section.
    let replaces = found().any(|(machine, reason)| match code {
        ReasonCode::KubeadmConfig => {
            explains(change, reason)
                || machine.becomes(Verdict::Outdated)
                    && path.has_field("joinConfiguration")
                    && !siblings.iter().any(|it| explains(it, reason))
        }
        _ => true,
    });
    let time = change.to().and_then(|to| to.as_str()?.parse::<Timestamp>().ok());
    match code {
        _ if replaces => (Effect::Replace, change.only.map(|only| how_to_avoid(only, change.op).to_owned())),
        _ if matches!(controller, ControllerKind::OtherControlPlane | ControllerKind::Pool) => {
            noted(Effect::NotPredicted, "its provider decides")
        }
        _ if after.count(Verdict::Unknown) > 0 => (Effect::NotPredicted, None),
        ReasonCode::RolloutAfter if time >= Some(now) => noted(Effect::Replace, "once that time has come"),
        ReasonCode::RolloutAfter | ReasonCode::CertificateExpiry => (Effect::InPlace, None),
        _ if path.has_field("dns") => noted(Effect::InPlace, "CoreDNS is updated in the workload cluster"),
        _ => (Effect::FutureOnly, None),
    }
}

fn overlaps(edit: &Path, in_config: &Path) -> bool {
    let steps: &[Step] = edit.after("kubeadmConfigSpec").unwrap_or_default();
    steps.starts_with(&in_config.0) || in_config.0.starts_with(steps)
}

pub fn how_to_avoid(only: Only, op: Op) -> &'static str {
    match (only, op) {
        (Only::Order, _) => "keep the old order to avoid this",
        (Only::ExplicitDefault, Op::Remove) => "keep the field to avoid this",
        (Only::ExplicitDefault, _) => "leave the field out to avoid this",
        (Only::Name, _) => "keep the old template's name to avoid this",
    }
}

/// For an edit of a template under its name.
pub fn on_template(change: &Change, kind: &GroupKind) -> Outcome {
    match change.steps.is_under("spec.template.spec") {
        false if change.steps.is_under("metadata") => (Effect::InPlace, None),
        true if kind.kind.ends_with("MachineTemplate")
            && change.op == Op::Remove
            && change.steps.is_inside_element() =>
        {
            noted(Effect::NotPredicted, "the provider may fill this in again as a default")
        }
        true if kind.kind.ends_with("MachineTemplate") => noted(
            Effect::Refused,
            "most providers refuse an edit to a machine template, and any other gives it to future Machines only; use a new name",
        ),
        _ => noted(Effect::FutureOnly, "a new template name would roll the Machines"),
    }
}

/// For an edit of an object that is no group and no group's template.
pub fn on_other(change: &Change, kind: &GroupKind) -> Outcome {
    match kind {
        _ if kind.is_template() => on_template(change, kind),
        _ if !change.steps.is_under("spec") || kind.is_core() && *kind != kinds::MACHINE => (Effect::InPlace, None),
        _ => noted(Effect::NotPredicted, "its controller decides"),
    }
}
