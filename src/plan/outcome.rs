//! What a change does to each group, in numbers. A group that has no Machine objects counts by its
//! replicas.

use std::collections::{HashMap, HashSet};

use super::compare::{Pass, Plan};
use crate::analysis::{
    Cause, ClusterAnalysis, ClusterForecast, Code, Effect, Finding, GroupAnalysis, Judgement,
    Outcome, PlanKind, Subject, Verdict,
};
use crate::rules::FieldRole;
use crate::schema::references::Reference;

/// Notes the unknown Machines that the change reaches, and each group's outcome. Gives a finding
/// for each open group.
pub fn note(
    before: &ClusterAnalysis,
    forecast: &mut ClusterForecast,
    pass: &Pass,
    plan: &Plan,
) -> Vec<Finding> {
    let earlier: HashMap<&Reference, &GroupAnalysis> =
        before.groups.iter().map(|it| (&it.reference, it)).collect();
    let stepped: HashSet<&Reference> =
        forecast.steps.iter().filter_map(|step| step.group.as_ref()).collect();
    let lasting = pass
        .reached
        .iter()
        .filter(|it| it.admitted.admission.is_stored() && it.field.uncertainty.is_none());
    let targets = lasting
        .flat_map(|it| &it.groups)
        .filter(|(_, it)| it.role() == Some(FieldRole::Propagated));
    let propagated: HashSet<&Reference> = targets.map(|(group, _)| group).collect();

    let mut findings = Vec::new();
    for group in &forecast.groups {
        let reference = &group.reference;
        let mut edits = forecast.edits.get(&Some(reference.clone())).into_iter().flatten();
        let is_stood_in =
            plan.proposal.kind == PlanKind::Base || plan.stand_ins.are_in(&forecast.id, reference);
        let mut count = Count {
            is_reached: stepped.contains(reference)
                || edits.any(|it| matches!(it.effect, Effect::NotPredicted | Effect::Replace)),
            is_propagated: propagated.contains(reference),
            is_taken_as_settled: plan.proposal.kind == PlanKind::Base,
            outcome: sized(earlier.get(reference).copied(), group, is_stood_in, pass),
            open: None,
        };
        if !count.outcome.is_deleted && !count.outcome.is_new {
            for machine in &group.machines {
                if count.add(
                    &machine.judgement,
                    forecast.verdicts_before.get(&machine.name).copied(),
                    1,
                ) {
                    forecast.unpredicted.insert(machine.name.clone());
                }
            }
            let (before, machines) =
                (count.outcome.verdict_before, count.outcome.machines.unwrap_or(0));
            group.judgement.iter().for_each(|judgement| _ = count.add(judgement, before, machines));
        }
        findings.extend(count.open.and_then(|judgement| not_predicted(reference, judgement)));
        forecast.outcomes.insert(reference.clone(), count.outcome.within_its_size());
    }
    findings
}

/// How many Machines the group has, and by how many it grows or shrinks.
fn sized(
    before: Option<&GroupAnalysis>,
    after: &GroupAnalysis,
    is_stood_in: bool,
    pass: &Pass,
) -> Outcome {
    let Some(before) = before else {
        return Outcome {
            is_new: true,
            added: after.desired_replicas.unwrap_or(0),
            ..Outcome::default()
        };
    };
    let is_unseen = is_stood_in || before.machines.is_empty();
    let autoscaler = pass.autoscalers.get(&after.reference).copied().filter(|_| is_stood_in);
    let machines = match is_unseen {
        true => before
            .desired_replicas
            .map(|replicas| replicas.max(autoscaler.map_or(0, |it| it.max.min(1)))),
        false => Some(before.machines.len()),
    };
    let verdict_before = before.judgement.as_ref().map(Judgement::verdict);
    let outcome = Outcome { machines, autoscaler, verdict_before, ..Outcome::default() };
    if pass.loss.groups.contains(&after.reference) {
        return Outcome { is_deleted: true, removed: machines.unwrap_or(0), ..outcome };
    }
    let (was, is) = before.desired_replicas.zip(after.desired_replicas).unwrap_or_default();
    Outcome { added: is.saturating_sub(was), removed: was.saturating_sub(is), ..outcome }
}

struct Count<'a> {
    /// By an edit or a step that can replace Machines.
    is_reached: bool,
    is_propagated: bool,
    /// Its Machines are not on their way out anyway, even if the old manifests could never satisfy
    /// the controller.
    is_taken_as_settled: bool,
    outcome: Outcome,
    /// The first judgement that the change leaves open.
    open: Option<&'a Judgement>,
}

impl<'a> Count<'a> {
    /// Counts `machines` under one judgement, and says whether the change leaves that open.
    fn add(&mut self, judgement: &'a Judgement, before: Option<Verdict>, machines: usize) -> bool {
        let outcome = &mut self.outcome;
        if outcome.machines == Some(0) {
            return false;
        }
        let is_unpredicted =
            judgement.open_doubt().is_some_and(|doubt| doubt.cause() == Cause::NotPredicted);
        match (judgement.verdict(), before) {
            (Verdict::Outdated, Some(Verdict::Outdated))
                if !(self.is_taken_as_settled && self.is_reached) =>
            {
                outcome.already_outdated += machines
            }
            (Verdict::Outdated, _) if judgement.is_met_in_place() => {
                outcome.updated_in_place += machines
            }
            (Verdict::Outdated, _) => {
                (outcome.replaced, outcome.is_replaced) = (outcome.replaced + machines, true)
            }
            (Verdict::UpToDate, _) => {
                outcome.no_longer_outdated +=
                    if before == Some(Verdict::Outdated) { machines } else { 0 };
                outcome.updated_in_place += if self.is_propagated { machines } else { 0 };
            }
            (Verdict::Unknown, _)
                if self.is_reached || is_unpredicted || before != Some(Verdict::Unknown) =>
            {
                (outcome.unknown, outcome.is_unknown) = (outcome.unknown + machines, true);
                self.open.get_or_insert(judgement);
                return true;
            }
            (Verdict::Unknown, _) => {}
        }
        false
    }
}

fn not_predicted(group: &Reference, judgement: &Judgement) -> Option<Finding> {
    let says = format!("What happens to {group} is not predicted: {}.", judgement.open_doubt()?);
    Some(Finding::new(Code::NotPredicted, Subject::Group(group.clone()), says).about(group))
}
