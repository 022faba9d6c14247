//! Puts together what the rules say of one group.

use std::collections::BTreeMap;

use super::judgement::Judgement;
use super::{
    Context, Notes, blockers, control_plane, drift, health, in_place, other_providers, progress, running, topology,
    workers,
};
use crate::model::managers::GitOpsOwner;
use crate::model::{ControllerKind, Group, Machine};
use crate::report::{self, Cause, Code, Finding, ReasonCode, Verdict};
use crate::schema::keys;
use crate::store::Lookup;
use crate::words;

/// A group's Machines, each with what the report says of it.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    pub group: &'a Group,
    pub told: &'a [report::Machine],
}

impl<'a> Judged<'a> {
    pub fn machines(self) -> impl Iterator<Item = (&'a Machine, &'a report::Machine)> + Clone {
        self.group.machines.iter().zip(self.told)
    }

    /// Outdated, and not yet being deleted.
    pub fn waiting(self) -> impl Iterator<Item = &'a Machine> + Clone {
        self.machines()
            .filter(|(machine, told)| told.is_outdated() && !machine.is_deleting())
            .map(|(machine, _)| machine)
    }
}

/// The group without its Machines.
pub fn outline(cx: Context, group: &Group) -> report::Group {
    let owner = group.owner();
    let mut told = report::Group {
        kind: group.reference.kind.kind.to_string(),
        name: group.reference.name.clone(),
        control_plane: group.is_control_plane(),
        desired_version: group.desired_version().map(str::to_owned),
        desired_replicas: group.desired_replicas(),
        paused: cx.cluster.is_paused() || owner.is_some_and(|it| it.spec.paused || it.meta.is_annotated(keys::PAUSED)),
        managed_by: owner.and_then(|owner| GitOpsOwner::of(&owner.meta)).map(|owner| owner.to_string()),
        waits_for: topology::wait(cx, group).map(|wait| wait.text),
        ..report::Group::default()
    };
    running::fill_in(group, &mut told);
    told
}

pub fn explain(
    cx: Context,
    group: &Group,
    told: &mut report::Group,
    health: &mut health::Assessment,
    notes: &mut Notes,
) {
    let mut judgements = judge(cx, group, notes);
    notes.findings.extend(disagreement(cx, group, &judgements));
    notes.findings.extend(assumptions(group, &judgements));
    if let Some(waits_for) = &told.waits_for {
        topology::add_reasons(cx, group, waits_for, &mut judgements);
    }
    let tell = |(machine, judgement)| tell(cx, machine, judgement, health, notes);
    told.machines = group.machines.iter().zip(judgements).map(tell).collect();

    let gates = health::remedies(cx, group, &mut told.machines, health);
    match group.controller {
        ControllerKind::KubeadmControlPlane => control_plane::order::fill_in(cx, group, &mut told.machines),
        ControllerKind::Deployment => workers::order::fill_in(cx, group, &mut told.machines),
        _ => {}
    }
    in_place::mark_eligible(cx, group, &mut told.machines);

    let judged = Judged { group, told: &told.machines };
    told.progress = progress::of(judged);
    told.in_place = in_place::pending_changes(cx, judged);
    told.note = other_providers::group_note(group);
    told.waits_for = told.waits_for.take().or_else(|| blockers::turn_awaited(cx, judged));
    notes.findings.extend(drift::findings(cx, judged));
    notes.findings.extend(control_plane::notices(cx, judged));
    notes.findings.extend(workers::scheduled(cx, group));
    notes.findings.extend(blockers::first(cx, judged, gates, &mut notes.gaps));
}

fn judge(cx: Context, group: &Group, notes: &mut Notes) -> Vec<Judgement> {
    let all = |judgement: Judgement| vec![judgement; group.machines.len()];
    let mut judgements = match (group.controller, &group.owner) {
        (ControllerKind::LoneMachine | ControllerKind::LoneControlPlaneMachine, _) => {
            all(Judgement::noted("no controller rolls a Machine that stands alone"))
        }
        (_, Lookup::Unknown(gap)) => all(Judgement::unseen(gap)),
        (_, Lookup::Missing) => {
            all(Judgement::unknown(Cause::Unreadable, format!("{} does not exist", group.reference)))
        }
        (ControllerKind::KubeadmControlPlane, Lookup::Found(kcp)) => {
            control_plane::judge(cx, group, kcp, &mut notes.gaps)
        }
        (ControllerKind::Deployment, Lookup::Found(deployment)) => {
            workers::judge(cx, group, deployment, &mut notes.gaps)
        }
        (ControllerKind::Set, _) => all(Judgement::noted("a MachineSet that stands alone never replaces its Machines")),
        (ControllerKind::OtherControlPlane | ControllerKind::Pool, _) => {
            group.machines.iter().map(|machine| other_providers::judge(group, machine)).collect()
        }
    };
    for (machine, judgement) in group.machines.iter().zip(&mut judgements) {
        if let Some(fault) = &machine.fault {
            *judgement = Judgement::unseen(fault);
        }
    }
    judgements
}

fn tell(
    cx: Context,
    machine: &Machine,
    judgement: Judgement,
    health: &mut health::Assessment,
    notes: &mut Notes,
) -> report::Machine {
    let verdict = judgement.verdict();
    for gap in &judgement.gaps {
        if verdict == Verdict::Unknown { notes.gaps.needed(gap) } else { notes.gaps.wanted(gap) }
    }
    let (cause, note) = match judgement.doubt {
        Some(doubt) if verdict == Verdict::Unknown => (Some(doubt.cause), Some(doubt.why)),
        Some(doubt) => (None, Some(format!("there may be more reasons: {}", doubt.why))),
        None => (None, judgement.note),
    };
    report::Machine {
        name: machine.name().to_owned(),
        version: machine.version().map(str::to_owned),
        kubelet_version: machine.status.kubelet_version.clone(),
        failure_domain: machine.spec.failure_domain.clone(),
        created: machine.meta.created,
        verdict,
        cause,
        note,
        phase: progress::phase(cx, machine, verdict),
        replaced_by: (verdict == Verdict::Outdated).then_some(report::Replacer::Rollout),
        reasons: judgement.reasons,
        health: health.take(machine),
        ..report::Machine::default()
    }
}

fn assumptions(group: &Group, judgements: &[Judgement]) -> Vec<Finding> {
    let mut machines_by_check: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    // A Machine loses its parts as it is deleted, and gains its expiry date only once it runs.
    for (machine, judgement) in group.machines.iter().zip(judgements).filter(|(machine, _)| !machine.is_deleting()) {
        judgement.assumed.iter().for_each(|check| machines_by_check.entry(check).or_default().push(machine.name()));
    }
    let finding = |(check, machines)| {
        let message = format!("The controller assumes a match for {}: {check}.", words::list::<&str>(machines));
        Finding::new(Code::AssumedMatch, message).about(&group.reference)
    };
    machines_by_check.into_iter().map(finding).collect()
}

/// Compares the verdicts with what the controller last wrote, where it has seen the current spec.
fn disagreement(cx: Context, group: &Group, judgements: &[Judgement]) -> Option<Finding> {
    let owner = group.owner().filter(|owner| owner.status.observed_generation.is_some() && !owner.is_stale())?;
    let is_idle = cx.cluster.is_paused() || owner.meta.is_annotated(keys::PAUSED) || owner.is_deleting();
    let lacks_template = owner.spec.templates().any(|template| cx.cluster.provider_object(template).is_missing());
    if is_idle
        || lacks_template
        || !matches!(group.controller, ControllerKind::KubeadmControlPlane | ControllerKind::Deployment)
    {
        return None;
    }
    // The condition follows the controller's clock, and says nothing of which MachineSet is current.
    let is_comparable =
        |code| !matches!(code, ReasonCode::RolloutAfter | ReasonCode::CertificateExpiry | ReasonCode::OldMachineSet);
    let contradicts = |(machine, judgement): &(&Machine, &Judgement)| {
        machine.fresh_condition("UpToDate").is_some_and(|condition| match judgement.verdict() {
            Verdict::UpToDate => condition.is_false() && condition.reason == "NotUpToDate",
            Verdict::Outdated => {
                condition.is_true() && judgement.reasons.iter().any(|reason| is_comparable(reason.code))
            }
            Verdict::Unknown => false,
        })
    };
    let contradicted: Vec<_> = group.machines.iter().zip(judgements).filter(contradicts).map(|(it, _)| it).collect();
    let first = contradicted.first()?;
    let message = format!(
        "The controller contradicts the verdict on {}: it reports {}. Check that Cluster API is the release named here, and that its controller runs.",
        words::list(contradicted.iter().map(|machine| machine.name())),
        first.status.condition("UpToDate")?,
    );
    Some(
        Finding::new(Code::ControllerDisagrees, message)
            .about(&group.reference)
            .next(cx.describe(&first.object.reference())),
    )
}
