//! Looks for the symptoms of upstream's known faults, so that nothing else is blamed for them.

use crate::analysis::{Change, Code, Finding, Severity, Verdict};
use crate::model::{ControllerKind, MachineSet, Owner};
use crate::rules::controllers::controller_for;
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::schema::kubeadm;
use crate::schema::release::{FAULTS, FaultSymptom, KnownFault};
use crate::tree::diff::Op;
use crate::tree::path::Path;
use crate::words;

/// Adds the known faults to a group's `notices`, and takes out the notices that would guess at
/// another cause for the same symptom.
pub fn replace_guesses(pass: Pass, assessed: AssessedMachines, notices: &mut Vec<Finding>) {
    for fault in &FAULTS {
        if let Some(finding) = finding(pass, assessed, fault) {
            notices.retain(|notice| Some(notice.code) != guess_for(fault.symptom));
            notices.push(finding);
        }
    }
    notices.extend(controller_for(&pass.group.reference.kind).known_fault(pass));
}

fn guess_for(symptom: FaultSymptom) -> Option<Code> {
    match symptom {
        FaultSymptom::ConvertedTimeoutDiffers | FaultSymptom::JoinConfigLacksControlPlane => {
            Some(Code::RolloutLoop)
        }
        FaultSymptom::CurrentSetAtRolloutAfter => Some(Code::ControllerDisagrees),
        FaultSymptom::SpareSetAtRolloutAfter => None,
    }
}

fn finding(
    pass @ Pass { cx, group, .. }: Pass,
    assessed: AssessedMachines,
    fault: &KnownFault,
) -> Option<Finding> {
    let installation = cx.options.installation;
    let running = match (fault.symptom, group.controller) {
        (
            FaultSymptom::ConvertedTimeoutDiffers | FaultSymptom::JoinConfigLacksControlPlane,
            ControllerKind::KubeadmControlPlane,
        ) => installation.control_plane.releases,
        (
            FaultSymptom::SpareSetAtRolloutAfter | FaultSymptom::CurrentSetAtRolloutAfter,
            ControllerKind::Deployment,
        ) => installation.core.releases,
        _ => return None,
    };
    if !fault.may_affect(running) {
        return None;
    }
    let names = objects_showing(pass, assessed, fault.symptom);
    if names.is_empty() {
        return None;
    }
    let mut message = format!(
        "{} {} a known fault (kubernetes-sigs/cluster-api#{}): Cluster API {running} {}.",
        words::list(&names),
        words::agree(names.len(), "shows", "show"),
        fault.issue,
        fault.effect,
    );
    if let Some(release) = fault.fix_for(running) {
        message += &format!(" It is fixed in {release}.");
    }
    if let Some(advice) = fault.workaround {
        message += &format!(" {advice}.");
    }
    let severity = if fault.symptom == FaultSymptom::SpareSetAtRolloutAfter {
        Severity::Info
    } else {
        Severity::Warning
    };
    Some(
        Finding::of_group(Code::KnownFault, group, message)
            .keyed(fault.symptom)
            .severity(severity)
            .extent(names.len()),
    )
}

/// Names the objects that show the symptom.
fn objects_showing<'a>(
    pass: Pass<'a>,
    assessed: AssessedMachines<'a>,
    symptom: FaultSymptom,
) -> Vec<&'a str> {
    let Pass { group, owner, .. } = pass;
    match symptom {
        FaultSymptom::ConvertedTimeoutDiffers => {
            machines_with_change(assessed, is_converted_timeout)
        }
        FaultSymptom::JoinConfigLacksControlPlane => {
            machines_with_change(assessed, is_lost_control_plane)
        }
        FaultSymptom::SpareSetAtRolloutAfter if assessed.is_rolling() => {
            let spare = group.sets.iter().filter(|set| is_made_at_rollout_after(set, owner));
            spare.map(MachineSet::name).collect()
        }
        FaultSymptom::SpareSetAtRolloutAfter => Vec::new(),
        FaultSymptom::CurrentSetAtRolloutAfter => {
            let mut names = Vec::new();
            for (machine, analysis) in assessed.machines() {
                if analysis.verdict() == Verdict::UpToDate
                    && machine.has_outdated_condition()
                    && let Some(set) = group.set_of(machine)
                    && is_made_at_rollout_after(set, owner)
                {
                    names.push(machine.name());
                }
            }
            names
        }
    }
}

fn machines_with_change(
    assessed: AssessedMachines<'_>,
    is_symptom: fn(&Change) -> bool,
) -> Vec<&str> {
    let mut names = Vec::new();
    for machine in assessed.analyses {
        if machine.judgement.reasons.iter().any(|reason| reason.changes.iter().any(is_symptom)) {
            names.push(machine.name.as_str());
        }
    }
    names
}

fn is_made_at_rollout_after(set: &MachineSet, deployment: &Owner) -> bool {
    set.meta.created.is_some() && set.meta.created == deployment.spec.rollout.after
}

/// Conversion adds or drops the timeout, whereas a user's edit changes its value.
fn is_converted_timeout(change: &Change) -> bool {
    change.path().0.ends_with(&Path::dotted(kubeadm::HEALTH_CHECK_TIMEOUT).0)
        && change.difference.op != Op::Replace
}

fn is_lost_control_plane(change: &Change) -> bool {
    *change.path() == Path::dotted(kubeadm::JOINS_CONTROL_PLANE) && change.difference.op == Op::Add
}
