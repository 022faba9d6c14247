//! What to do about a Machine that fails preflight. No step here costs a Machine that works, or
//! etcd's quorum.

use jiff::SignedDuration;

use super::health::passes_preflight;
use crate::analysis::{Code, Finding, MachineAnalysis, ReasonCode, Remark};
use crate::model::Machine;
use crate::rules::controllers::control_plane::preflight;
use crate::rules::controllers::interface::Pass;
use crate::rules::controllers::machine::startup;
use crate::rules::shared::inspection;
use crate::schema::conditions;

/// A member that has been failing since this soon after its Machine was made has never worked.
const JOINING: SignedDuration = SignedDuration::from_mins(30);

/// `removes` says whether the controller's next act is to remove a Machine.
pub fn advise(
    pass: Pass,
    machine: &Machine,
    analysis: &MachineAnalysis,
    removes: bool,
    finding: Finding,
) -> Finding {
    let cx = pass.cx;
    if removes && would_be_replaced_by_another(pass, machine, analysis) {
        return preflight::marking_for_deletion(pass, machine, finding);
    }
    let is_disposable = startup::is_late(cx, machine) && all_others_pass(pass, machine);
    match &machine.status.node {
        None if is_disposable && finding.code == Code::Preflight => {
            finding.remarking(Remark::DeleteToRetry)
        }
        None => finding,
        Some(node) if is_disposable && never_joined_etcd(pass, machine) => {
            let advice = format!(
                "{} never joined etcd, and will not by waiting. Read cloud-init's log on Node {node}, then delete the \
                 Machine to have another made: all the others are healthy.",
                machine.name()
            );
            finding.remarking(Remark::Consequence(advice)).next(cx.command(
                "delete",
                &machine.reference(),
                &[],
            ))
        }
        Some(_) => inspection::look_into(cx, machine, finding),
    }
}

/// Outdated only by a topology's next version, a Machine would be replaced by its like.
fn would_be_replaced_by_another(pass: Pass, machine: &Machine, analysis: &MachineAnalysis) -> bool {
    machine.version() != pass.owner.spec.version()
        || analysis.judgement.reasons.iter().any(|reason| reason.code() != ReasonCode::Version)
}

fn all_others_pass(pass: Pass, machine: &Machine) -> bool {
    let mut others = pass.group.machines.iter().filter(|other| other.name() != machine.name());
    pass.group.machines.len() > 1 && others.all(|other| passes_preflight(pass, other))
}

/// Only the newest can be such a Machine, since no other is made until it passes.
fn never_joined_etcd(Pass { cx, group, .. }: Pass, machine: &Machine) -> bool {
    let member =
        machine.status.deciding(conditions::ETCD_MEMBER_HEALTHY, cx.control_plane_release());
    let (Some(member), Some(created)) = (member.filter(|it| it.is_false()), machine.meta.created)
    else {
        return false;
    };
    let is_newest = group.machines.iter().all(|other| other.seniority() <= machine.seniority());
    is_newest && member.since.is_some_and(|since| since.duration_since(created) < JOINING)
}
