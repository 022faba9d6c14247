//! The health that a control plane demands before it adds or removes a Machine. Upstream:
//! `preflightChecks`.

use std::cmp::Ordering;

use jiff::SignedDuration;

use super::scale_down::{self, ScaleDownPolicy};
use crate::analysis::{Code, Finding, MachineAnalysis, Remark, Remedy};
use crate::model::{Condition, Machine};
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::rules::controllers::machine::startup;
use crate::rules::shared::inspection;
use crate::schema::conditions::reason;
use crate::schema::keys;
use crate::words;

/// A condition turns unknown for up to this long whenever etcd's membership changes.
const MEMBERSHIP_CHANGE: SignedDuration = SignedDuration::from_mins(2);

/// What the controller does next, if its preflight checks pass.
#[derive(PartialEq, Eq)]
pub enum ScaleStep<'a> {
    /// The controller has nothing to do, or is remediating.
    None,
    Add,
    /// The controller removes one of these Machines. There are several if it picks at random.
    Remove(Vec<&'a str>),
}

impl<'a> ScaleStep<'a> {
    pub fn next(pass: Pass<'a>, assessed: AssessedMachines<'a>, policy: &ScaleDownPolicy) -> Self {
        let Pass { cx, group, owner, .. } = pass;
        let is_remediating = assessed
            .analyses
            .iter()
            .any(|analysis| matches!(analysis.remedy, Some(Remedy::ReplacedBy(_))));
        if is_remediating || !owner.spec.has_known_strategy() {
            return Self::None;
        }
        let replicas = group.desired_replicas().unwrap_or(1);
        if !assessed.is_rolling() {
            return match group.machines.len().cmp(&replicas) {
                Ordering::Less => Self::Add,
                Ordering::Equal => Self::None,
                Ordering::Greater => Self::Remove(scale_down::surplus(cx, group, policy)),
            };
        }
        if group.machines.len() < replicas + group.surge() {
            return Self::Add;
        }
        let mut candidates = Vec::new();
        for analysis in assessed.analyses {
            if analysis.deletion_rank.is_some_and(|place| place.earliest == 1) {
                candidates.push(analysis.name.as_str());
            }
        }
        Self::Remove(candidates)
    }

    /// Returns the Machines that fail preflight and so block this step. The Machine that the step
    /// removes is exempt.
    pub fn blocking_machines(
        &self,
        assessed: AssessedMachines<'a>,
        passes: impl Fn(&Machine) -> bool,
    ) -> Vec<(&'a Machine, &'a MachineAnalysis)> {
        let mut failing = Vec::new();
        for (machine, analysis) in assessed.machines() {
            if machine.fault.is_none() && !passes(machine) {
                failing.push((machine, analysis));
            }
        }
        // The random pick is repeated in each reconcile, so a candidate that is the only Machine to
        // fail is picked in the end.
        if let Self::Remove(candidates) = self
            && (candidates.len() == 1 || failing.len() == 1)
        {
            failing.retain(|(machine, _)| !candidates.contains(&machine.name()));
        }
        failing
    }

    /// Says what a Machine that fails preflight keeps from happening.
    pub fn consequence(&self) -> String {
        match self {
            Self::None | Self::Add => "No Machine is added until it passes.".to_owned(),
            Self::Remove(candidates) if candidates.is_empty() => {
                "No Machine is removed until it passes.".to_owned()
            }
            Self::Remove(candidates) => {
                let next = words::alternatives(candidates);
                format!("{next} is deleted next, once this one passes.")
            }
        }
    }
}

/// Runs the preflight of a controller that only requires these conditions to be true on each
/// Machine.
pub fn blocker(
    pass: Pass,
    assessed: AssessedMachines,
    policy: &ScaleDownPolicy,
    required: &[&str],
) -> Option<Finding> {
    let step = ScaleStep::next(pass, assessed, policy);
    if step == ScaleStep::None {
        return startup::blocker(pass.cx, pass.group);
    }
    let blocking =
        step.blocking_machines(assessed, |machine| first_unmet(machine, required).is_none());
    for (machine, analysis) in blocking {
        let Some(name) = first_unmet(machine, required) else { continue };
        let condition = machine.status.condition(name);
        let Some(finding) = failure(pass, machine, analysis, Some(name), condition) else {
            continue;
        };
        let finding = finding.with_remark(Remark::Consequence(step.consequence()));
        if matches!(step, ScaleStep::Remove(_)) && analysis.is_outdated() {
            return Some(advise_marking_for_deletion(pass, machine, finding));
        }
        if machine.has_node() {
            return Some(inspection::point_to_machine(pass.cx, machine, finding));
        }
        return Some(finding);
    }
    None
}

fn first_unmet<'a>(machine: &Machine, required: &[&'a str]) -> Option<&'a str> {
    required.iter().copied().find(|name| !machine.status.is_true(name))
}

pub fn advise_marking_for_deletion(pass: Pass, machine: &Machine, finding: Finding) -> Finding {
    let annotation = format!("{}=", keys::DELETE_MACHINE);
    let annotate = pass.cx.command("annotate", &machine.reference(), &[&annotation]);
    finding.with_remark(Remark::MarkForDeletion(machine.name().to_owned())).next(annotate)
}

/// Describes a Machine that does not meet the condition `name`. Returns None while that is no cause
/// for concern.
pub fn failure(
    pass: Pass,
    machine: &Machine,
    analysis: &MachineAnalysis,
    name: Option<&str>,
    condition: Option<&Condition>,
) -> Option<Finding> {
    let Pass { cx, group, .. } = pass;
    let is_new_and_late = !analysis.is_outdated() && startup::is_late(cx, machine);
    if !machine.has_node() && (is_new_and_late || startup::failure(machine).is_some()) {
        return Some(startup::not_ready(cx, group, machine));
    }
    if !is_worth_reporting(pass, machine, analysis, condition) {
        return None;
    }
    let no_node = if machine.has_node() { "" } else { "it has no Node, and " };
    let problem = match condition {
        Some(condition) => condition.to_string(),
        None => format!("{} is not reported", name.unwrap_or("its health")),
    };
    let message = format!("{} fails preflight: {no_node}{problem}.", machine.name());
    let since = condition.and_then(|condition| condition.since).or(machine.meta.created);
    let finding = Finding::of_machine(Code::Preflight, group, machine, message)
        .keyed(condition.map(|condition| &condition.name))
        .with_values(condition.map(|condition| (&condition.reason, &condition.message)))
        .quoting(&condition.map(Condition::text).unwrap_or_default());
    Some(finding.since(since).next(cx.describe(&machine.reference())))
}

/// Every new Machine fails preflight for a while, and every other one for a moment.
fn is_worth_reporting(
    pass: Pass,
    machine: &Machine,
    analysis: &MachineAnalysis,
    condition: Option<&Condition>,
) -> bool {
    if let Some(condition) = condition {
        if condition.reports_failure() {
            return true;
        }
        if condition.is_false()
            && analysis.is_outdated()
            && condition.reason != reason::PROVISIONING
        {
            return true;
        }
        let is_recent = pass.cx.elapsed(condition.since).is_some_and(|age| age < MEMBERSHIP_CHANGE);
        if !condition.is_false() && is_recent {
            return false;
        }
    }
    startup::is_late(pass.cx, machine)
}
