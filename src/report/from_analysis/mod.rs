//! The one place that turns an analysis into a report. It puts typed values into words, and masks
//! what may be secret.

mod causes;
mod findings;
mod forecast;
mod history;
mod lines;
mod masking;
mod reasons;

use rayon::prelude::*;

use super::{
    Activity, Cluster, Complaint, Departure, Focus, Group, Health, HealthCheck, Machine, Pending,
    ReadinessCheck, Remedy, Report, SCHEMA_VERSION,
};
use crate::analysis::{
    self, Analysis, CheckAnalysis, ClusterAnalysis, Cost, Doubt, GroupAnalysis, Judgement,
    MachineAnalysis, Need, Source, Symptom,
};
use masking::Wording;
use reasons::SharedReasons;

pub use forecast::of_forecast;
pub use history::of_history;
pub use masking::Secrets;

pub fn of_analysis(analysis: Analysis, secrets: Secrets) -> Report {
    let wording = Wording { secrets, cluster: "" };
    Report {
        schema_version: SCHEMA_VERSION,
        gate: None,
        at: analysis.at,
        cluster_api: analysis.installation,
        plan: None,
        history: None,
        focus: analysis.focus.map(focus),
        findings: findings::worst_first(
            analysis.findings.iter().map(|it| findings::finding(it, wording)),
        ),
        clusters: analysis.clusters.into_par_iter().map(|it| cluster(it, secrets)).collect(),
    }
}

fn focus(focus: analysis::Focus) -> Focus {
    Focus { group: (&focus.group).into(), machine: focus.machine, ahead: focus.ahead }
}

fn cluster(analysis: ClusterAnalysis, secrets: Secrets) -> Cluster {
    let wording = Wording { secrets, cluster: &analysis.id.name };
    let pending = |pending: &analysis::Pending| Pending {
        text: wording.text(pending),
        group: pending.subject.group().map(Into::into),
        cause: causes::of_pending(pending),
    };
    let standing = analysis.standing.as_ref();
    Cluster {
        state: standing.map(|standing| standing.state),
        state_since: standing.and_then(|standing| standing.since),
        state_reason: standing.and_then(|it| it.reason.as_ref()).map(|it| wording.text(it)),
        cost: Cost::of_cluster(&analysis.groups),
        not_checked: not_checked(&analysis.unseen),
        groups: analysis.groups.iter().map(|it| group(it, wording)).collect(),
        findings: findings::worst_first(
            analysis.findings.iter().map(|it| findings::finding(it, wording)),
        ),
        health_checks: analysis.health_checks.iter().map(health_check).collect(),
        unfinished: analysis.unfinished.iter().map(pending).collect(),
        is_skew_known: analysis.is_skew_known,
        unseen: analysis.unseen.clone(),
        desired_version: analysis.desired_version,
        end_of_life: analysis.end_of_life,
        certificates_expire: analysis.certificates_expire,
        namespace: analysis.id.namespace,
        name: analysis.id.name,
        ..Cluster::default()
    }
}

fn not_checked(unseen: &[Need]) -> Vec<ReadinessCheck> {
    let checks = [
        (Need::DisruptionBudgets, ReadinessCheck::DisruptionBudgets),
        (Need::Room, ReadinessCheck::Room),
        (Need::Flags, ReadinessCheck::Flags),
    ];
    checks.into_iter().filter(|(need, _)| unseen.contains(need)).map(|(_, check)| check).collect()
}

fn group(analysis: &GroupAnalysis, wording: Wording) -> Group {
    let is_stale = analysis.running_source == Source::StaleStatus;
    let mut reasons = SharedReasons::default();
    let machines = analysis.machines.iter().map(|it| machine(it, &mut reasons, wording)).collect();
    let judgement = analysis.judgement.as_ref();
    let own_reasons = judgement.map(|judgement| reasons.worded(&judgement.reasons, wording));
    let in_place: Vec<_> =
        analysis.propagating.iter().map(|change| wording.change(change)).collect();
    Group {
        kind: analysis.reference.kind.kind.to_string(),
        name: analysis.reference.name.clone(),
        control_plane: analysis.is_control_plane,
        desired_version: analysis.desired_version.clone(),
        desired_replicas: analysis.desired_replicas,
        running: if is_stale { Vec::new() } else { analysis.running.clone() },
        running_from_status: analysis.running_source == Source::Status
            && !analysis.running.is_empty(),
        last_reported_version: if is_stale {
            analysis.running.first().map(|it| it.version.clone())
        } else {
            None
        },
        node_systems: analysis.node_systems.clone(),
        paused: analysis.is_paused,
        managed_by: analysis.git_ops_owner.as_ref().map(ToString::to_string),
        waits_for: analysis.wait.as_ref().map(|wait| wording.text(wait)),
        verdict: judgement.map(Judgement::verdict),
        cause: judgement.and_then(Judgement::open_doubt).map(Doubt::cause),
        reasons: own_reasons,
        note: analysis.provider_status.as_ref().map(|status| wording.text(status)),
        signs_of_rest: analysis.signs_of_rest.iter().map(|sign| wording.text(sign)).collect(),
        progress: analysis.progress,
        cost: analysis.cost,
        causes: causes::of_group(analysis, reasons.all(), &in_place),
        in_place,
        machines,
        edits: Vec::new(),
        plan: None,
        rollouts: Vec::new(),
        gone: Vec::new(),
    }
}

fn machine(analysis: &MachineAnalysis, reasons: &mut SharedReasons, wording: Wording) -> Machine {
    let judgement = &analysis.judgement;
    let note = match judgement.doubts.first() {
        Some(doubt) if judgement.is_outdated() => {
            Some(format!("there may be more reasons: {}", wording.text(doubt)))
        }
        Some(doubt) => match &judgement.note {
            Some(note @ analysis::Note::DiffersIn(_)) => {
                Some(wording.text(format!("{doubt}; {note}")))
            }
            _ => Some(wording.text(doubt)),
        },
        None => judgement.note.as_ref().map(ToString::to_string),
    };
    let observed = &analysis.observed;
    Machine {
        name: analysis.name.clone(),
        node: analysis.node.clone(),
        version: analysis.version.clone(),
        kubelet_version: analysis.kubelet_version.clone(),
        failure_domain: analysis.failure_domain.clone(),
        created: analysis.created,
        certificates_expire: analysis.certificates_expire,
        verdict: judgement.verdict(),
        cause: judgement.open_doubt().map(Doubt::cause),
        note,
        verdict_before: None,
        not_predicted: false,
        replaced: false,
        phase: analysis.phase,
        order: analysis.place.map(|place| place.earliest),
        latest_order: analysis
            .place
            .filter(|place| place.latest != place.earliest)
            .map(|place| place.latest),
        replaced_by: analysis.replaced_by,
        departure: analysis
            .departure
            .as_ref()
            .map(|it| Departure { code: it.code(), message: wording.text(it) }),
        in_place: analysis.in_place,
        reasons: reasons.worded(&judgement.reasons, wording),
        health: health(analysis, wording),
        infrastructure: observed.infrastructure.as_ref().map(Into::into),
        provider_id: observed.provider_id.as_ref().map(|id| wording.text(id)),
        addresses: observed.addresses.clone(),
        not_ready: observed.not_ready.as_ref().map(|it| complaint(it, wording)),
        failing: observed.failing.iter().map(|it| complaint(it, wording)).collect(),
        activity: observed.activity.as_ref().map(|it| activity(it, wording)),
    }
}

fn complaint(complaint: &analysis::Complaint, wording: Wording) -> Complaint {
    Complaint {
        object: (&complaint.object).into(),
        message: wording.text(&complaint.text),
        since: complaint.since,
    }
}

fn activity(activity: &analysis::Activity, wording: Wording) -> Activity {
    Activity {
        stage: activity.stage,
        since: activity.since,
        cause: activity.cause.as_ref().map(|cause| wording.text(cause)),
        deadline: activity.deadline,
    }
}

fn health(machine: &MachineAnalysis, wording: Wording) -> Health {
    let remedy = |remedy: &analysis::Remedy| match remedy {
        analysis::Remedy::ReplacedBy(owner) => {
            Remedy { allowed: true, message: format!("{owner} deletes and replaces it") }
        }
        analysis::Remedy::Held(hold) => Remedy { allowed: false, message: wording.text(hold) },
    };
    Health {
        state: machine.health.state,
        deadline: machine.health.deadline,
        message: machine.health.symptom.as_ref().map(|symptom| wording.text(symptom)),
        checks: machine.checks.clone(),
        remediation: machine.remedy.as_ref().map(remedy),
        is_unseen: matches!(machine.health.symptom, Some(Symptom::ChecksUnseen(_))),
        cause: causes::of_health(machine),
    }
}

fn health_check(analysis: &CheckAnalysis) -> HealthCheck {
    HealthCheck {
        name: analysis.name.clone(),
        targets: analysis.targets,
        not_healthy: analysis.not_healthy,
        remediation_allowed: analysis.is_remediation_allowed,
        message: analysis.to_string(),
    }
}
