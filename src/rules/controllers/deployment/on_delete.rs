//! The strategy that waits for someone to delete each Machine. Upstream:
//! `reconcileOldMachineSetsOnDelete` in `machinedeployment_rollout_ondelete.go`.

use super::up_to_date::current_set;
use crate::analysis::{Code, Finding, HealthState, MachineAnalysis, Wait};
use crate::model::Machine;
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::rules::shared::inspection;
use crate::words;

/// `wait` is what the MachineSet waits for before it makes a replacement.
pub fn blocker(pass: Pass, assessed: Assessed, wait: Option<Wait>) -> Option<Finding> {
    let Pass { cx, group, owner: deployment, .. } = pass;
    if !deployment.spec.rolls_on_delete() {
        return None;
    }
    let is_idle = group.machines.iter().all(|machine| machine.has_node() && !machine.is_deleting());
    if !is_idle || Some(group.size()) < group.desired_replicas() {
        return None;
    }
    let waiting = assessed.waiting_count();
    if waiting == 0 {
        return None;
    }
    let strategy = format!(
        "{} has the OnDelete strategy, so each of its {} stays until someone deletes it.",
        group.reference,
        words::count(waiting, "outdated Machine"),
    );
    let since = current_set(pass, cx.core_release()).and_then(|set| set.meta.created);
    let of_group =
        |advice: &str| Finding::of_group(Code::OnDelete, group, format!("{strategy}{advice}"));
    let delete = |machine: &Machine| cx.command("delete", &machine.reference(), &[]);

    let broken = assessed.machines().filter(|(machine, analysis)| !works(machine, analysis));
    let finding = match (
        broken.min_by_key(|(it, analysis)| (!analysis.is_outdated(), it.seniority())),
        wait,
    ) {
        (Some((machine, analysis)), _) if analysis.is_outdated() => {
            let name = format!("{}{}", machine.name(), machine.node_in_brackets());
            let advice = format!(
                " {name} is not ready, and no health check replaces an outdated one: delete it first."
            );
            of_group(&advice).about(&machine.reference()).next(delete(machine))
        }
        (Some((machine, _)), _) => {
            let advice = format!(" Delete none while the new {} is not ready.", machine.name());
            inspection::look_into(cx, machine, of_group(&advice))
        }
        (None, Some(wait)) => {
            of_group(&format!(" Delete none yet: its replacement would wait for {wait}."))
        }
        (None, None) if group.size() == 1 => {
            let advice =
                " It is the only one, so add a replica first if its Pods have nowhere else to go.";
            of_group(advice).next(cx.edit(&group.reference)).advising_edit_of(&deployment.meta)
        }
        (None, None) => {
            let oldest = assessed.waiting().min_by_key(|machine| machine.seniority());
            Finding { next: oldest.map(delete), ..of_group("") }
        }
    };
    Some(finding.extent(waiting).since(since))
}

fn works(machine: &Machine, analysis: &MachineAnalysis) -> bool {
    machine.is_ready()
        && !matches!(analysis.health.state, HealthState::Failing | HealthState::Unhealthy)
}
