//! What to do about a Machine that fails preflight. No advice here costs a Machine that works, or
//! etcd's quorum.

use jiff::SignedDuration;

use super::health::passes_preflight;
use crate::analysis::{Code, Finding, MachineAnalysis, ReasonCode, Remark};
use crate::model::Machine;
use crate::rules::controllers::control_plane::preflight::{self, ScaleStep};
use crate::rules::controllers::interface::Pass;
use crate::rules::controllers::machine::startup;
use crate::rules::shared::inspection;
use crate::schema::conditions;

/// An etcd member that began to fail this soon after its Machine was made has never worked.
const TIME_TO_JOIN: SignedDuration = SignedDuration::from_mins(30);

/// Adds advice and a command to the finding on `machine`, which blocks `step`.
pub fn add(
    pass: Pass,
    step: &ScaleStep,
    machine: &Machine,
    analysis: &MachineAnalysis,
    finding: Finding,
) -> Finding {
    let cx = pass.cx;
    if matches!(step, ScaleStep::Remove(_)) && replacement_would_differ(pass, machine, analysis) {
        return preflight::advise_marking_for_deletion(pass, machine, finding);
    }
    let is_disposable = startup::is_late(cx, machine) && all_others_pass(pass, machine);
    match &machine.status.node {
        None if is_disposable && finding.code == Code::Preflight => {
            finding.with_remark(Remark::DeleteToRetry)
        }
        None => finding,
        Some(node) if is_disposable && never_joined_etcd(pass, machine) => {
            let advice = format!(
                "{} never joined etcd, and waiting will not help. Read cloud-init's log on Node \
                 {node}, then delete the Machine to have another made: all the others are healthy.",
                machine.name()
            );
            let delete = cx.command("delete", &machine.reference(), &[]);
            finding.with_remark(Remark::Consequence(advice)).next(delete)
        }
        Some(_) => inspection::point_to_machine(cx, machine, finding),
    }
}

/// A Machine that is outdated only by the topology's next version would be replaced by one just
/// like it, since the control plane does not have that version yet.
fn replacement_would_differ(pass: Pass, machine: &Machine, analysis: &MachineAnalysis) -> bool {
    machine.version() != pass.owner.spec.version()
        || analysis.judgement.reasons.iter().any(|reason| reason.code() != ReasonCode::Version)
}

fn all_others_pass(pass: Pass, machine: &Machine) -> bool {
    let mut others = pass.group.machines.iter().filter(|other| other.name() != machine.name());
    pass.group.machines.len() > 1 && others.all(|other| passes_preflight(pass, other))
}

fn never_joined_etcd(pass: Pass, machine: &Machine) -> bool {
    // Only the newest Machine can have failed to join, since no other is made until it passes.
    if pass.group.machines.iter().any(|other| other.oldest_first_key() > machine.oldest_first_key())
    {
        return false;
    }
    let release = pass.cx.control_plane_release();
    if let Some(member) =
        machine.status.condition_for_release(conditions::ETCD_MEMBER_HEALTHY, release)
        && member.is_false()
        && let (Some(failing_since), Some(created)) = (member.since, machine.meta.created)
    {
        return failing_since.duration_since(created) < TIME_TO_JOIN;
    }
    false
}
