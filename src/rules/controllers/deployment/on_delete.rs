//! The OnDelete strategy, which waits for someone to delete each Machine. Upstream:
//! `reconcileOldMachineSetsOnDelete` in `machinedeployment_rollout_ondelete.go`.

use super::up_to_date::current_set;
use crate::analysis::{Code, Finding, HealthState, MachineAnalysis, Wait};
use crate::model::Machine;
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::rules::shared::inspection;
use crate::words;

/// Says that the rollout waits for a person, and which Machine is safe to delete first. `wait` is
/// what the MachineSet waits for before it makes a replacement.
pub fn blocker(pass: Pass, assessed: AssessedMachines, wait: Option<Wait>) -> Option<Finding> {
    let Pass { cx, group, owner: deployment, .. } = pass;
    if !deployment.spec.rolls_on_delete() {
        return None;
    }
    let is_idle = group.machines.iter().all(|machine| machine.has_node() && !machine.is_deleting());
    if !is_idle || Some(group.size()) < group.desired_replicas() || !assessed.is_rolling() {
        return None;
    }
    let since = current_set(pass, cx.core_release()).and_then(|set| set.meta.created);
    Some(advise(pass, assessed, wait).extent(assessed.count_to_replace()).since(since))
}

fn advise(pass: Pass, assessed: AssessedMachines, wait: Option<Wait>) -> Finding {
    let Pass { cx, group, owner: deployment, .. } = pass;
    let broken = assessed
        .machines()
        .filter(|(machine, analysis)| !is_working(machine, analysis))
        .min_by_key(|(machine, analysis)| (!analysis.is_outdated(), machine.oldest_first_key()));
    if let Some((machine, analysis)) = broken {
        let name = machine.name();
        if !analysis.is_outdated() {
            let advice = format!(" Delete none while the new {name} is not ready.");
            return inspection::point_to_machine(cx, machine, finding(assessed, &advice));
        }
        let advice = format!(
            " {name}{} is not ready, and no health check replaces an outdated Machine: delete it \
             first.",
            machine.node_in_brackets()
        );
        let object = machine.reference();
        return finding(assessed, &advice).about(&object).next(cx.command("delete", &object, &[]));
    }
    if let Some(wait) = wait {
        let advice = format!(" Delete none yet: a replacement would wait for {wait}.");
        return finding(assessed, &advice);
    }
    if group.size() == 1 {
        let advice =
            " It is the only one, so add a replica first if its Pods have nowhere else to go.";
        let edit = cx.edit(&group.reference);
        return finding(assessed, advice).next(edit).advising_edit_of(&deployment.meta);
    }
    match assessed.to_replace().min_by_key(|machine| machine.oldest_first_key()) {
        Some(oldest) => finding(assessed, "").next(cx.command("delete", &oldest.reference(), &[])),
        None => finding(assessed, ""),
    }
}

fn finding(assessed: AssessedMachines, advice: &str) -> Finding {
    let outdated = assessed.count_to_replace();
    let message = format!(
        "{} has the OnDelete strategy, so it keeps its {} until someone deletes {}.{advice}",
        assessed.group.reference,
        words::count(outdated, "outdated Machine"),
        words::agree(outdated, "it", "them"),
    );
    Finding::of_group(Code::OnDelete, assessed.group, message)
}

fn is_working(machine: &Machine, analysis: &MachineAnalysis) -> bool {
    machine.is_ready()
        && !matches!(analysis.health.state, HealthState::Failing | HealthState::Unhealthy)
}
