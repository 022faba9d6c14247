//! Compares the verdicts with what the controller last wrote, where it has seen the current spec.
//! Upstream: `reconcileMachineUpToDateCondition` of the control plane, and `setUpToDateCondition`
//! in `machine_controller_status.go`.

use crate::analysis::{Code, Finding, Judgement, Verdict};
use crate::model::{Condition, Group, Machine};
use crate::rules::controllers::interface::{GroupController, Pass};
use crate::schema::conditions;
use crate::words;

pub fn finding(
    pass: Pass,
    controller: &dyn GroupController,
    judgements: &[Judgement],
) -> Option<Finding> {
    let Pass { cx, group, .. } = pass;
    if !controller.has_known_rules() || !has_compared(pass) {
        return None;
    }
    let mut contradicted = Vec::new();
    for (machine, judgement) in group.machines.iter().zip(judgements) {
        if contradicts(group, machine, judgement) {
            contradicted.push(machine);
        }
    }
    let first = contradicted.first()?;
    let condition = first.status.condition(conditions::UP_TO_DATE)?;
    let product = match group.provider() {
        Some(provider) => format!("the {provider} provider"),
        None => "Cluster API".to_owned(),
    };
    let message = format!(
        "The controller disagrees with this report about {}: it reports {condition}. Check that \
         {product} is at the release that this report names, and that its controller runs.",
        words::list(contradicted.iter().map(|machine| machine.name())),
    );
    let finding = Finding::of_group(Code::ControllerDisagrees, group, message)
        .with_values(&condition.message);
    Some(finding.next(cx.controller_log(group.controller)))
}

/// Whether the controller got as far as comparing its Machines with the current spec.
fn has_compared(Pass { cx, owner, .. }: Pass) -> bool {
    let has_seen_spec = owner.status.observed_generation.is_some() && !owner.is_stale();
    let is_idle = cx.cluster.is_paused() || owner.is_annotated_as_paused() || owner.is_deleting();
    let lacks_template =
        owner.spec.templates().any(|template| cx.cluster.provider_object(template).is_missing());
    has_seen_spec && !is_idle && !lacks_template
}

fn contradicts(group: &Group, machine: &Machine, judgement: &Judgement) -> bool {
    match judgement.verdict() {
        Verdict::UpToDate => group.is_reported_outdated(machine),
        // The condition follows the controller's clock, and says nothing of which MachineSet is
        // current.
        Verdict::Outdated => {
            machine.fresh_condition(conditions::UP_TO_DATE).is_some_and(Condition::is_true)
                && judgement.reasons.iter().any(|reason| reason.is_spec_difference())
        }
        Verdict::Unknown => false,
    }
}
