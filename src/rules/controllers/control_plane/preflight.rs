//! The health that a control plane demands before it adds or removes a Machine. Upstream:
//! `preflightChecks`.

use jiff::SignedDuration;

use super::scale_down::{self, Choice};
use crate::analysis::{Code, Finding, MachineAnalysis, Remark, Remedy};
use crate::model::{Condition, Machine};
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::rules::controllers::machine::startup;
use crate::rules::shared::inspection;
use crate::schema::conditions::reason;
use crate::schema::keys;
use crate::words;

/// A condition turns unknown for a moment whenever etcd's membership changes.
const BLINK: SignedDuration = SignedDuration::from_mins(2);

/// What the controller does next, if preflight lets it.
#[derive(PartialEq, Eq)]
pub enum Step<'a> {
    /// It is at rest, or remediates.
    None,
    Add,
    /// One of these, and several where it draws lots.
    Remove(Vec<&'a str>),
}

impl<'a> Step<'a> {
    pub fn next(
        pass @ Pass { group, .. }: Pass<'a>,
        assessed: Assessed<'a>,
        choice: &Choice,
    ) -> Self {
        let is_rolling = assessed.is_rolling();
        let ceiling =
            group.desired_replicas().unwrap_or(1) + if is_rolling { group.surge() } else { 0 };
        let is_remediating =
            assessed.analyses.iter().any(|it| matches!(it.remedy, Some(Remedy::ReplacedBy(_))));
        if is_remediating || !pass.owner.spec.has_known_steps() {
            return Self::None;
        }
        if !is_rolling && group.machines.len() == ceiling {
            return Self::None;
        }
        if group.machines.len() < ceiling {
            return Self::Add;
        }
        if !is_rolling {
            return Self::Remove(scale_down::surplus(pass, choice));
        }
        let goes_first =
            |analysis: &&MachineAnalysis| analysis.place.is_some_and(|place| place.earliest == 1);
        Self::Remove(
            assessed.analyses.iter().filter(goes_first).map(|it| it.name.as_str()).collect(),
        )
    }

    /// The Machines that fail and hold the step up. The one that is removed does not.
    pub fn checked(
        &self,
        assessed: Assessed<'a>,
        passes: impl Fn(&Machine) -> bool,
    ) -> Vec<(&'a Machine, &'a MachineAnalysis)> {
        let mut failing: Vec<_> =
            assessed.machines().filter(|(it, _)| it.fault.is_none() && !passes(it)).collect();
        // Lots are drawn anew in each pass, so a Machine that may go next and alone fails will go.
        if let Self::Remove(next) = self
            && (next.len() == 1 || failing.len() == 1)
        {
            failing.retain(|(machine, _)| !next.contains(&machine.name()));
        }
        failing
    }

    pub fn until_it_passes(&self) -> String {
        match self {
            Self::None | Self::Add => "No Machine is added until it passes.".to_owned(),
            Self::Remove(next) if next.is_empty() => {
                "No Machine is removed until it passes.".to_owned()
            }
            Self::Remove(next) => {
                format!("{} is deleted next, once this one passes.", words::alternatives(next))
            }
        }
    }
}

/// For a controller that demands no more than these conditions of each Machine.
pub fn demanding(
    pass: Pass,
    assessed: Assessed,
    choice: &Choice,
    demanded: &[&str],
) -> Option<Finding> {
    let step = Step::next(pass, assessed, choice);
    if step == Step::None {
        return startup::blocker(pass.cx, pass.group);
    }
    let unmet =
        |machine: &Machine| demanded.iter().copied().find(|name| !machine.status.affirms(name));
    let blocker = |(machine, analysis): (&Machine, &MachineAnalysis)| {
        let name = unmet(machine)?;
        let finding = failure(pass, machine, analysis, Some(name), machine.status.condition(name))?;
        let finding = finding.remarking(Remark::Consequence(step.until_it_passes()));
        Some(match step {
            Step::Remove(_) if analysis.is_outdated() => {
                marking_for_deletion(pass, machine, finding)
            }
            _ if machine.has_node() => inspection::look_into(pass.cx, machine, finding),
            _ => finding,
        })
    };
    step.checked(assessed, |machine| unmet(machine).is_none()).into_iter().find_map(blocker)
}

pub fn marking_for_deletion(Pass { cx, .. }: Pass, machine: &Machine, finding: Finding) -> Finding {
    let mark =
        cx.command("annotate", &machine.reference(), &[&format!("{}=", keys::DELETE_MACHINE)]);
    finding.remarking(Remark::MarkForDeletion(machine.name().to_owned())).next(mark)
}

/// For a Machine that does not meet the condition called `name`. None while that is no cause for
/// concern.
pub fn failure(
    pass @ Pass { cx, group, .. }: Pass,
    machine: &Machine,
    analysis: &MachineAnalysis,
    name: Option<&str>,
    condition: Option<&Condition>,
) -> Option<Finding> {
    let is_new_and_late = !analysis.is_outdated() && startup::is_late(cx, machine);
    if !machine.has_node() && (is_new_and_late || startup::failure(machine).is_some()) {
        return Some(startup::not_ready(cx, group, machine));
    }
    if !is_worth_telling(pass, machine, analysis, condition) {
        return None;
    }
    let node = if machine.has_node() { "" } else { "it has no Node, and " };
    let what = condition.map_or_else(
        || format!("{} is not reported", name.unwrap_or("its health")),
        Condition::to_string,
    );
    let finding = Finding::of_machine(
        Code::Preflight,
        group,
        machine,
        format!("{} fails preflight: {node}{what}.", machine.name()),
    );
    let finding = finding
        .keyed(condition.map(|it| &it.name))
        .showing(condition.map(|it| (&it.reason, &it.message)))
        .quoting(&condition.map(Condition::text).unwrap_or_default());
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
        if condition.is_false()
            && analysis.is_outdated()
            && condition.reason != reason::PROVISIONING
        {
            return true;
        }
        if !condition.is_false()
            && cx.elapsed(condition.since).is_some_and(|elapsed| elapsed < BLINK)
        {
            return false;
        }
    }
    startup::is_late(cx, machine)
}
