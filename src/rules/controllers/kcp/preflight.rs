//! What the control plane checks before it adds or removes a Machine. Upstream: `preflightChecks`
//! in `preflight.go`.

use super::deadlock::Deadlock;
use super::health::{self, demanded_conditions, failed_condition, passes_preflight, runs_all_pods};
use super::way_out;
use crate::analysis::{Finding, MachineAnalysis, Remark};
use crate::model::Machine;
use crate::rules::controllers::control_plane::preflight::{self, Step};
use crate::rules::controllers::control_plane::remediation;
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::rules::controllers::machine::startup;
use crate::schema::conditions;
use crate::schema::release::Behavior;

pub fn blocker(pass: Pass, assessed: Assessed) -> Option<Finding> {
    unhealthy_machine(pass, assessed).or_else(|| Some(Deadlock::find(pass)?.blocker()))
}

/// Before it adds a Machine, all must be healthy; before it removes one, all the others. Upstream:
/// `checkHealthiness`.
fn unhealthy_machine(pass: Pass, assessed: Assessed) -> Option<Finding> {
    let Pass { cx, group, .. } = pass;
    let step = Step::next(pass, assessed, &health::choice(pass, cx.control_plane_release()));
    if step == Step::None || (step == Step::Add && may_replace_remediated_machine(pass)) {
        return startup::blocker(cx, group);
    }
    let mut checked = step.checked(assessed, |machine| passes_preflight(pass, machine)).into_iter();
    let (machine, analysis, finding) = checked.find_map(|(machine, analysis)| {
        Some((machine, analysis, failure(pass, machine, analysis)?))
    })?;

    if let Some(deadlock) = Deadlock::find(pass) {
        return Some(deadlock.beside(finding));
    }
    let held = match step {
        Step::Add if replaces_remediated_machine(pass) && new_member_risks_quorum(pass) => {
            "A new member would risk etcd's quorum, so the remediated Machine is not replaced until this one passes."
                .to_owned()
        }
        _ => step.until_it_passes(),
    };
    Some(way_out::advise(
        pass,
        machine,
        analysis,
        step != Step::Add,
        finding.remarking(Remark::Consequence(held)),
    ))
}

/// The replacement of a remediated Machine needs less than that all others pass. Upstream:
/// `checkHealthinessWhileRemediationInProgress`.
fn may_replace_remediated_machine(pass @ Pass { cx, group, owner: kcp, .. }: Pass) -> bool {
    let has_sound_machine = group
        .machines
        .iter()
        .any(|machine| runs_all_pods(kcp, machine, cx.control_plane_release()));
    replaces_remediated_machine(pass) && has_sound_machine && !new_member_risks_quorum(pass)
}

fn replaces_remediated_machine(pass: Pass) -> bool {
    remediation::is_in_progress(pass)
        && pass.cx.control_plane_release().has(Behavior::RemediatesBesideOneSoundMachine)
}

fn new_member_risks_quorum(Pass { cx, group, owner: kcp, .. }: Pass) -> bool {
    !kcp.spec.has_external_etcd()
        && !health::quorum(&group.machines, cx.control_plane_release()).with_new_member().holds()
}

fn failure(pass: Pass, machine: &Machine, analysis: &MachineAnalysis) -> Option<Finding> {
    let Pass { cx, owner: kcp, .. } = pass;
    let release = cx.control_plane_release();
    let unmet: Vec<&str> =
        demanded_conditions(kcp).filter(|name| !machine.status.holds(name, release)).collect();
    let name =
        unmet.iter().find(|name| **name == conditions::API_SERVER_POD_HEALTHY).or(unmet.first());
    let condition =
        failed_condition(kcp, machine, release).or_else(|| machine.status.deciding(name?, release));
    preflight::failure(pass, machine, analysis, name.copied(), condition)
}
