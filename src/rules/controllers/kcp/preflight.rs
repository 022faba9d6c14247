//! What the control plane checks before it adds or removes a Machine. Upstream: `preflightChecks`
//! in `preflight.go`.

use super::advice;
use super::deadlock::Deadlock;
use super::health::{
    self, failed_condition, has_healthy_pods, passes_preflight, required_conditions,
};
use crate::analysis::{Finding, MachineAnalysis, Remark};
use crate::model::Machine;
use crate::rules::controllers::control_plane::preflight::{self, ScaleStep};
use crate::rules::controllers::control_plane::remediation;
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::rules::controllers::machine::startup;
use crate::schema::conditions;
use crate::schema::release::Behavior;

/// Before the controller adds a Machine, all Machines must be healthy. Before it removes one, all
/// the others must be. Upstream: `checkHealthiness`.
pub fn unhealthy_machine(pass: Pass, assessed: AssessedMachines) -> Option<Finding> {
    let Pass { cx, group, .. } = pass;
    let policy = health::scale_down_policy(pass, cx.control_plane_release());
    let step = ScaleStep::next(pass, assessed, &policy);
    if step == ScaleStep::None || (step == ScaleStep::Add && may_replace_remediated_machine(pass)) {
        return startup::blocker(cx, group);
    }
    let blocking = step.blocking_machines(assessed, |machine| passes_preflight(pass, machine));
    for (machine, analysis) in blocking {
        let Some(finding) = failure(pass, machine, analysis) else { continue };
        if let Some(deadlock) = Deadlock::find(pass) {
            return Some(deadlock.add_to(finding));
        }
        let finding = finding.with_remark(Remark::Consequence(consequence(pass, &step)));
        return Some(advice::add(pass, &step, machine, analysis, finding));
    }
    None
}

fn consequence(pass: Pass, step: &ScaleStep) -> String {
    if *step == ScaleStep::Add && replaces_remediated_machine(pass) && new_member_risks_quorum(pass)
    {
        return "A new member would risk etcd's quorum, so the remediated Machine is not replaced \
                until this one passes."
            .to_owned();
    }
    step.consequence()
}

/// To replace a remediated Machine, the controller needs only one Machine with healthy Pods, and
/// etcd's quorum. Upstream: `checkHealthinessWhileRemediationInProgress`.
fn may_replace_remediated_machine(pass: Pass) -> bool {
    let Pass { cx, group, owner: kcp, .. } = pass;
    let release = cx.control_plane_release();
    replaces_remediated_machine(pass)
        && group.machines.iter().any(|machine| has_healthy_pods(kcp, machine, release))
        && !new_member_risks_quorum(pass)
}

fn replaces_remediated_machine(pass: Pass) -> bool {
    remediation::is_in_progress(pass)
        && pass.cx.control_plane_release().has(Behavior::RemediatesBesideOneSoundMachine)
}

fn new_member_risks_quorum(pass: Pass) -> bool {
    if pass.owner.spec.has_external_etcd() {
        return false;
    }
    let quorum = health::quorum(&pass.group.machines, pass.cx.control_plane_release());
    !quorum.with_new_member().is_kept()
}

/// Quotes the Machine's first false condition. If none is false, the API server's condition says
/// the most, and otherwise the first that is not true.
fn failure(pass: Pass, machine: &Machine, analysis: &MachineAnalysis) -> Option<Finding> {
    let Pass { cx, owner: kcp, .. } = pass;
    let release = cx.control_plane_release();
    let unmet = if machine.status.is_true_for_release(conditions::API_SERVER_POD_HEALTHY, release) {
        required_conditions(kcp).find(|name| !machine.status.is_true_for_release(name, release))
    } else {
        Some(conditions::API_SERVER_POD_HEALTHY)
    };
    let unmet_condition =
        unmet.and_then(|name| machine.status.condition_for_release(name, release));
    let condition = failed_condition(kcp, machine, release).or(unmet_condition);
    preflight::failure(pass, machine, analysis, unmet, condition)
}
