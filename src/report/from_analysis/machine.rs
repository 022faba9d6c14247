//! Makes the report of one Machine.

use super::causes;
use super::masking::Masker;
use super::reasons::ReasonCache;
use crate::analysis::{self, Doubt, Judgement, MachineAnalysis, Symptom};
use crate::report::machine::{Activity, Complaint, Departure, Health, Machine, Remedy};

pub fn machine(analysis: &MachineAnalysis, reasons: &mut ReasonCache, masker: Masker) -> Machine {
    let (judgement, observed) = (&analysis.judgement, &analysis.observed);
    let latest_order = match analysis.deletion_rank {
        Some(rank) if rank.latest != rank.earliest => Some(rank.latest),
        _ => None,
    };
    Machine {
        name: analysis.name.clone(),
        node: analysis.node.clone(),
        version: analysis.version.clone(),
        kubelet_version: analysis.kubelet_version.clone(),
        failure_domain: analysis.failure_domain.clone(),
        created: analysis.created,
        certificates_expire: analysis.certificates_expire,
        verdict: judgement.verdict(),
        cause: judgement.main_doubt().map(Doubt::cause),
        note: note(judgement, masker),
        verdict_before: None,
        not_predicted: false,
        replaced: false,
        phase: analysis.phase,
        order: analysis.deletion_rank.map(|rank| rank.earliest),
        latest_order,
        replaced_by: analysis.replaced_by,
        departure: departure(analysis, masker),
        in_place: analysis.in_place,
        reasons: reasons.convert(&judgement.reasons, masker),
        health: health(analysis, masker),
        infrastructure: observed.infrastructure.as_ref().map(Into::into),
        provider_id: masker.optional_text(&observed.provider_id),
        addresses: observed.addresses.clone(),
        not_ready: observed.not_ready.as_ref().map(|condition| complaint(condition, masker)),
        failing: observed.failing.iter().map(|condition| complaint(condition, masker)).collect(),
        activity: activity(analysis, masker),
    }
}

/// Says what keeps the verdict unknown, or what qualifies it.
fn note(judgement: &Judgement, masker: Masker) -> Option<String> {
    let Some(doubt) = judgement.doubts.first() else {
        return judgement.note.as_ref().map(ToString::to_string);
    };
    if judgement.is_outdated() {
        return Some(format!("there may be more reasons: {}", masker.text(doubt)));
    }
    if let Some(note @ analysis::VerdictNote::DiffersIn(_)) = &judgement.note {
        return Some(masker.text(format!("{doubt}; {note}")));
    }
    Some(masker.text(doubt))
}

fn departure(machine: &MachineAnalysis, masker: Masker) -> Option<Departure> {
    let departure = machine.departure.as_ref()?;
    Some(Departure { code: departure.code(), message: masker.text(departure) })
}

fn complaint(complaint: &analysis::Complaint, masker: Masker) -> Complaint {
    Complaint {
        object: (&complaint.object).into(),
        message: masker.text(&complaint.text),
        since: complaint.since,
    }
}

fn activity(machine: &MachineAnalysis, masker: Masker) -> Option<Activity> {
    let activity = machine.observed.activity.as_ref()?;
    Some(Activity {
        stage: activity.stage,
        since: activity.since,
        cause: masker.optional_text(&activity.cause),
        deadline: activity.deadline,
    })
}

fn health(machine: &MachineAnalysis, masker: Masker) -> Health {
    Health {
        state: machine.health.state,
        deadline: machine.health.deadline,
        message: masker.optional_text(&machine.health.symptom),
        checks: machine.health_checks.clone(),
        remediation: remediation(machine, masker),
        are_checks_unseen: matches!(machine.health.symptom, Some(Symptom::ChecksUnseen(_))),
        cause: causes::of_health(machine),
    }
}

fn remediation(machine: &MachineAnalysis, masker: Masker) -> Option<Remedy> {
    Some(match machine.remedy.as_ref()? {
        analysis::Remedy::ReplacedBy(owner) => {
            Remedy { allowed: true, message: format!("{owner} deletes and replaces it") }
        }
        analysis::Remedy::Held(hold) => Remedy { allowed: false, message: masker.text(hold) },
    })
}
