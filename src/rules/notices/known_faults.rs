//! Looks for the signs of upstream's known faults, so that nothing else is blamed for them.

use crate::analysis::{Change, Code, Finding, MachineAnalysis, Severity, Verdict};
use crate::model::{ControllerKind, MachineSet};
use crate::rules::controllers::controller_for;
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::schema::kubeadm;
use crate::schema::release::{FAULTS, Fault, Sign};
use crate::tree::diff::Op;
use crate::tree::path::Path;
use crate::words;

/// Adds the faults to a group's `notices`, and takes out those that would guess at another cause
/// for the same sign.
pub fn in_place_of_guesses(
    pass: Pass,
    assessed: Assessed,
    mut notices: Vec<Finding>,
) -> Vec<Finding> {
    for fault in &FAULTS {
        if let Some(finding) = finding(pass, assessed, fault) {
            notices.retain(|notice| Some(notice.code) != guess_for(fault.sign));
            notices.push(finding);
        }
    }
    notices.extend(controller_for(&pass.group.reference.kind).known_fault(pass));
    notices
}

fn guess_for(sign: Sign) -> Option<Code> {
    match sign {
        Sign::ConvertedTimeoutDiffers | Sign::JoinConfigLacksControlPlane => {
            Some(Code::RolloutLoop)
        }
        Sign::CurrentSetAtRolloutAfter => Some(Code::ControllerDisagrees),
        Sign::SpareSetAtRolloutAfter => None,
    }
}

fn finding(
    pass @ Pass { cx, group, .. }: Pass,
    assessed: Assessed,
    fault: &Fault,
) -> Option<Finding> {
    let installation = cx.options.installation;
    let running = match (fault.sign, group.controller) {
        (
            Sign::ConvertedTimeoutDiffers | Sign::JoinConfigLacksControlPlane,
            ControllerKind::KubeadmControlPlane,
        ) => installation.control_plane.releases,
        (
            Sign::SpareSetAtRolloutAfter | Sign::CurrentSetAtRolloutAfter,
            ControllerKind::Deployment,
        ) => installation.core.releases,
        _ => return None,
    };
    let names =
        if fault.may_affect(running) { showing(pass, assessed, fault.sign) } else { Vec::new() };
    if names.is_empty() {
        return None;
    }
    let fix = fault
        .fix_for(running)
        .map(|release| format!(" It is fixed in {release}."))
        .unwrap_or_default();
    let way_around = fault.way_around.map(|advice| format!(" {advice}.")).unwrap_or_default();
    let says = format!(
        "{} {} a known fault (kubernetes-sigs/cluster-api#{}): Cluster API {running} {}.{fix}{way_around}",
        words::list(&names),
        words::agree(names.len(), "shows", "show"),
        fault.issue,
        fault.effect,
    );
    let severity =
        if fault.sign == Sign::SpareSetAtRolloutAfter { Severity::Info } else { Severity::Warning };
    Some(
        Finding::of_group(Code::KnownFault, group, says)
            .keyed(fault.sign)
            .severity(severity)
            .extent(names.len()),
    )
}

/// The names of the objects that show the sign.
fn showing<'a>(
    Pass { group, owner, .. }: Pass<'a>,
    assessed: Assessed<'a>,
    sign: Sign,
) -> Vec<&'a str> {
    let differing_in = |is_it: fn(&Change) -> bool| {
        let differs = |it: &&MachineAnalysis| {
            it.judgement.reasons.iter().flat_map(|it| &it.changes).any(is_it)
        };
        assessed.analyses.iter().filter(differs).map(|it| it.name.as_str()).collect()
    };
    let is_at_rollout_after = |set: &MachineSet| {
        set.meta.created.is_some() && set.meta.created == owner.spec.rollout.after
    };
    match sign {
        Sign::ConvertedTimeoutDiffers => differing_in(is_converted_timeout),
        Sign::JoinConfigLacksControlPlane => differing_in(is_lost_control_plane),
        Sign::SpareSetAtRolloutAfter if assessed.is_rolling() => {
            group.sets.iter().filter(|set| is_at_rollout_after(set)).map(|set| set.name()).collect()
        }
        Sign::SpareSetAtRolloutAfter => Vec::new(),
        Sign::CurrentSetAtRolloutAfter => {
            let wronged = assessed.machines().filter(|(it, analysis)| {
                analysis.verdict() == Verdict::UpToDate && it.is_called_outdated()
            });
            wronged
                .filter(|(it, _)| group.set_of(it).is_some_and(is_at_rollout_after))
                .map(|(it, _)| it.name())
                .collect()
        }
    }
}

/// Conversion adds or drops it. An edit changes its value.
fn is_converted_timeout(change: &Change) -> bool {
    change.path().0.ends_with(&Path::dotted(kubeadm::HEALTH_CHECK_TIMEOUT).0)
        && change.difference.op != Op::Replace
}

fn is_lost_control_plane(change: &Change) -> bool {
    *change.path() == Path::dotted(kubeadm::JOINS_CONTROL_PLANE) && change.difference.op == Op::Add
}
