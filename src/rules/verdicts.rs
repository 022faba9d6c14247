//! Decides whether a group's Machines are outdated. It combines the comparison of the group's
//! controller with the topology's version, and with what a plan could not work out.

use super::context::{Context, UnpredictedField};
use super::controllers::distribution::DistributionWork;
use super::controllers::interface::Pass;
use super::controllers::topology::version::{self, VersionWait};
use super::controllers::{self, controller_of, providers};
use super::sample;
use super::shared::hold;
use crate::analysis::{Doubt, Judgement, Sample, Unpredicted, VerdictNote};
use crate::model::{ControllerKind, Group, Members};
use crate::store::Lookup;

/// What a group's verdicts depend on besides the group's own objects.
#[derive(Clone, Copy)]
pub struct VerdictInputs<'a> {
    /// What keeps the topology from giving its version to the group.
    pub version_wait: Option<&'a VersionWait>,
    pub unpredicted_fields: &'a [&'a UnpredictedField],
}

/// Judges each Machine as the group's own controller does. `pass` is None without an owner.
pub fn by_controller(group: &Group, pass: Option<Pass>) -> Vec<Judgement> {
    let mut judgements = match pass {
        Some(pass) => controllers::judgements(pass),
        None => without_owner(group),
    };
    for (machine, judgement) in group.machines.iter().zip(&mut judgements) {
        if let Some(fault) = &machine.fault {
            *judgement = Judgement::unseen(fault);
        }
    }
    judgements
}

fn without_owner(group: &Group) -> Vec<Judgement> {
    let count = group.machines.len();
    if let Lookup::Unknown(gap) = &group.owner {
        return vec![Judgement::unseen(gap); count];
    }
    if group.controller.has_owner() {
        return vec![Judgement::unknown(Doubt::OwnerMissing(group.reference.clone())); count];
    }
    if group.controller == ControllerKind::OtherOwner {
        let machines = group.machines.iter();
        return machines.map(|machine| providers::provider_decides(group, machine, None)).collect();
    }
    vec![Judgement::noted(VerdictNote::LoneMachine); count]
}

/// Completes the controller's judgements with the topology's version and the unpredicted fields,
/// and notes the gaps that they rest on.
pub fn with_topology(
    cx: Context,
    group: &Group,
    by_controller: Vec<Judgement>,
    inputs: VerdictInputs,
) -> Vec<Judgement> {
    let mut judgements = Vec::with_capacity(by_controller.len());
    for (machine, mut judgement) in group.machines.iter().zip(by_controller) {
        judgement.doubts.extend(version::doubt_about_pin(cx, group));
        let mut by_topology = Judgement::default();
        if let Some(version_wait) = inputs.version_wait
            && let Some(reason) = version::reason(cx, group, machine, &version_wait.wait)
        {
            by_topology = Judgement::outdated(reason);
        }
        let judgement =
            with_unpredicted_fields(judgement.and(by_topology), inputs.unpredicted_fields);
        cx.gaps.note_gaps_in(&judgement);
        judgements.push(judgement);
    }
    judgements
}

/// Judges the Machines that a plan assumes, because it could not read them.
pub fn on_unread_machines(pass: Pass, inputs: VerdictInputs) -> Vec<Sample> {
    let Pass { cx, group, .. } = pass;
    let Some(assumed) = group.assumed() else { return Vec::new() };
    if assumed.count == 0 {
        return Vec::new();
    }
    let mut judgements = Vec::new();
    if group.has_no_machine_objects() {
        judgements.push(with_unpredicted_fields(
            providers::status::by_status(pass),
            inputs.unpredicted_fields,
        ));
    } else if let Some(sampled) = &sample::group(pass, controller_of(cx, group), assumed) {
        let own = by_controller(sampled, Some(Pass { group: sampled, ..pass }));
        judgements = with_topology(cx, sampled, own, inputs);
    }
    if assumed.was_held && !hold::is_held_on_purpose(cx.cluster, group) {
        for judgement in &mut judgements {
            judgement.doubts.push(Doubt::NotPredicted(Unpredicted::HeldBack));
        }
    }
    sample::with_counts(judgements, assumed.count)
}

/// Judges the group as a whole. Returns None where its Machine objects carry the verdicts.
pub fn on_group(
    pass: Pass,
    samples: &[Sample],
    work: &DistributionWork,
    inputs: VerdictInputs,
) -> Option<Judgement> {
    match pass.group.members {
        Members::Read => {
            let judgement = match &work.control_plane {
                Some(judgement) if pass.group.machines.is_empty() => judgement.clone(),
                _ => providers::status::judgement(pass)?,
            };
            Some(with_unpredicted_fields(judgement, inputs.unpredicted_fields))
        }
        Members::NoneYet | Members::Assumed(_) => Some(sample::verdict_on_group(samples)),
    }
}

/// Drops the reasons that rest on fields which a plan could not work out, and adds a doubt.
fn with_unpredicted_fields(
    mut judgement: Judgement,
    unpredicted_fields: &[&UnpredictedField],
) -> Judgement {
    let Some(last) = unpredicted_fields.last() else { return judgement };
    for field in unpredicted_fields {
        judgement.reasons.retain(|reason| field.comparison != Some(reason.code()));
    }
    // The doubts about unread objects stay first, since a gate must not pass on them.
    let unread = judgement.doubts.iter().take_while(|doubt| doubt.gap().is_some()).count();
    judgement.doubts.insert(unread, Doubt::NotPredicted(last.why.clone()));
    judgement
}
