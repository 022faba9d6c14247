//! What the control plane checks before it adds or removes a Machine. Upstream: `preflightChecks` in `preflight.go`.

use jiff::SignedDuration;

use super::deadlock::Deadlock;
use super::health::{demanded_conditions, failed_condition, passes_preflight, runs_all_pods};
use super::quorum::Quorum;
use super::{remediation, scale_down, way_out};
use crate::analysis::{Code, Finding, MachineAnalysis, Remark, Remedy};
use crate::model::{Condition, Machine};
use crate::rules::controller::{Assessed, Pass};
use crate::rules::machine::startup;
use crate::schema::conditions::{self, reason};
use crate::schema::release::Behavior;
use crate::words;

/// A condition turns unknown for a moment whenever etcd's membership changes.
const BLINK: SignedDuration = SignedDuration::from_mins(2);

pub fn blocker(pass: Pass, assessed: Assessed) -> Option<Finding> {
    unhealthy_machine(pass, assessed).or_else(|| Some(Deadlock::find(pass)?.blocker()))
}

/// Before it adds a Machine, all must be healthy; before it removes one, all the others. Upstream: `checkHealthiness`.
fn unhealthy_machine(pass: Pass, assessed: Assessed) -> Option<Finding> {
    let Pass { cx, group, .. } = pass;
    let ceiling = group.desired_replicas().unwrap_or(1) + if assessed.is_rolling() { group.surge() } else { 0 };
    let (is_at_rest, removes) =
        (!assessed.is_rolling() && group.machines.len() == ceiling, group.machines.len() >= ceiling);
    let is_remediating = assessed.analyses.iter().any(|it| matches!(it.remedy, Some(Remedy::ReplacedBy(_))));
    if is_at_rest || is_remediating || (!removes && may_replace_remediated_machine(pass)) {
        return startup::blocker(cx, group);
    }
    let next = if removes { next_to_go(pass, assessed) } else { Vec::new() };
    let failing: Vec<_> =
        assessed.machines().filter(|(it, _)| it.fault.is_none() && !passes_preflight(pass, it)).collect();
    // Lots are drawn anew in each pass, so a Machine that may go next and alone fails will go.
    let is_exempt = |machine: &Machine| next.contains(&machine.name()) && (next.len() == 1 || failing.len() == 1);
    let mut checked = failing.iter().filter(|(machine, _)| !is_exempt(machine));
    let (machine, analysis, finding) =
        checked.find_map(|(machine, analysis)| Some((machine, analysis, failure(pass, machine, analysis)?)))?;

    if let Some(deadlock) = Deadlock::find(pass) {
        return Some(deadlock.beside(finding));
    }
    let held = match (removes, next.is_empty()) {
        (false, _) if replaces_remediated_machine(pass) && new_member_risks_quorum(pass) => {
            "A new member would risk etcd's quorum, so the remediated Machine is not replaced until this one passes."
                .to_owned()
        }
        (false, _) => "No Machine is added until it passes.".to_owned(),
        (true, true) => "No Machine is removed until it passes.".to_owned(),
        (true, false) => format!("{} is deleted next, once this one passes.", words::alternatives(&next)),
    };
    Some(way_out::advise(pass, machine, analysis, removes, finding.remarking(Remark::Consequence(held))))
}

/// Several where the controller draws lots.
fn next_to_go<'a>(pass: Pass<'a>, assessed: Assessed<'a>) -> Vec<&'a str> {
    if !assessed.is_rolling() {
        return scale_down::surplus(pass);
    }
    let goes_first = |analysis: &&MachineAnalysis| analysis.place.is_some_and(|place| place.earliest == 1);
    assessed.analyses.iter().filter(goes_first).map(|it| it.name.as_str()).collect()
}

/// The replacement of a remediated Machine needs less than that all others pass. Upstream:
/// `checkHealthinessWhileRemediationInProgress`.
fn may_replace_remediated_machine(pass @ Pass { cx, group, owner: kcp, .. }: Pass) -> bool {
    let has_sound_machine =
        group.machines.iter().any(|machine| runs_all_pods(kcp, machine, cx.control_plane_release()));
    replaces_remediated_machine(pass) && has_sound_machine && !new_member_risks_quorum(pass)
}

fn replaces_remediated_machine(pass: Pass) -> bool {
    remediation::is_in_progress(pass) && pass.cx.control_plane_release().has(Behavior::RemediatesBesideOneSoundMachine)
}

fn new_member_risks_quorum(Pass { cx, group, owner: kcp, .. }: Pass) -> bool {
    !kcp.spec.has_external_etcd() && !Quorum::of(&group.machines, cx.control_plane_release()).with_new_member().holds()
}

fn failure(pass: Pass, machine: &Machine, analysis: &MachineAnalysis) -> Option<Finding> {
    let Pass { cx, group, owner: kcp, .. } = pass;
    let release = cx.control_plane_release();
    let unmet: Vec<&str> = demanded_conditions(kcp).filter(|name| !machine.status.holds(name, release)).collect();
    let is_new_and_late = !analysis.is_outdated() && startup::is_late(cx, machine);
    if !machine.has_node() && (is_new_and_late || startup::failure(machine).is_some()) {
        return Some(startup::not_ready(cx, group, machine));
    }
    let name = unmet.iter().find(|name| **name == conditions::API_SERVER_POD_HEALTHY).or(unmet.first());
    let condition = failed_condition(kcp, machine, release).or_else(|| machine.status.deciding(name?, release));
    if !is_worth_telling(pass, machine, analysis, condition) {
        return None;
    }
    let node = if machine.has_node() { "" } else { "it has no Node, and " };
    let what =
        condition.map_or_else(|| format!("{} is not reported", name.unwrap_or(&"its health")), Condition::to_string);
    let finding = Finding::of_machine(
        Code::Preflight,
        group,
        machine,
        format!("{} fails preflight: {node}{what}.", machine.name()),
    );
    let finding = finding.keyed(condition.map(|it| &it.name)).showing(condition.map(|it| (&it.reason, &it.message)));
    Some(
        finding
            .since(condition.and_then(|it| it.since).or(machine.meta.created))
            .next(cx.describe(&machine.reference())),
    )
}

/// Every new Machine fails preflight for a while, and every other one for a moment.
fn is_worth_telling(
    Pass { cx, .. }: Pass,
    machine: &Machine,
    analysis: &MachineAnalysis,
    condition: Option<&Condition>,
) -> bool {
    if let Some(condition) = condition {
        if condition.tells_of_failure() {
            return true;
        }
        if condition.is_false() && analysis.is_outdated() && condition.reason != reason::PROVISIONING {
            return true;
        }
        if !condition.is_false() && cx.elapsed(condition.since).is_some_and(|elapsed| elapsed < BLINK) {
            return false;
        }
    }
    startup::is_late(cx, machine)
}
