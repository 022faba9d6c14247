//! Makes the report of an analysis, with its Clusters and their groups.

use rayon::prelude::*;

use super::machine::machine;
use super::masking::{Masker, Secrets};
use super::reasons::ReasonCache;
use super::{causes, findings};
use crate::analysis::{
    self, Analysis, ClusterAnalysis, Cost, Doubt, GroupAnalysis, HealthCheckAnalysis, Judgement,
    RequiredInput, VersionSource,
};
use crate::report::cluster::{Cluster, HealthCheck, Pending, ReadinessCheck};
use crate::report::document::{Focus, Report, SCHEMA_VERSION};
use crate::report::group::Group;

pub fn of_analysis(analysis: Analysis, secrets: Secrets) -> Report {
    let clusters = analysis.clusters.into_par_iter();
    Report {
        schema_version: SCHEMA_VERSION,
        gate: None,
        at: analysis.at,
        cluster_api: analysis.installation,
        plan: None,
        history: None,
        focus: analysis.focus.map(focus),
        findings: findings::worst_first(&analysis.findings, Masker { secrets, cluster: "" }),
        clusters: clusters.map(|analysis| cluster(analysis, secrets)).collect(),
    }
}

pub fn focus(focus: analysis::Focus) -> Focus {
    Focus { group: (&focus.group).into(), machine: focus.machine, ahead: focus.ahead }
}

pub fn cluster(analysis: ClusterAnalysis, secrets: Secrets) -> Cluster {
    let masker = Masker { secrets, cluster: &analysis.id.name };
    let mut cluster = Cluster {
        namespace: analysis.id.namespace,
        name: analysis.id.name.clone(),
        desired_version: analysis.desired_version,
        end_of_life: analysis.end_of_life,
        certificates_expire: analysis.certificates_expire,
        cost: Cost::of_cluster(&analysis.groups),
        not_checked: not_checked(&analysis.unread_inputs),
        groups: analysis.groups.iter().map(|analysis| group(analysis, masker)).collect(),
        findings: findings::worst_first(&analysis.findings, masker),
        health_checks: analysis.health_checks.iter().map(health_check).collect(),
        unfinished: analysis.unfinished.iter().map(|work| pending(work, masker)).collect(),
        is_skew_known: analysis.is_skew_known,
        unread_inputs: analysis.unread_inputs,
        ..Cluster::default()
    };
    if let Some(state_summary) = &analysis.state_summary {
        cluster.state = Some(state_summary.state);
        cluster.state_since = state_summary.since;
        cluster.state_reason = masker.optional_text(&state_summary.reason);
    }
    cluster
}

pub fn group(analysis: &GroupAnalysis, masker: Masker) -> Group {
    let mut reasons = ReasonCache::default();
    let mut machines = Vec::with_capacity(analysis.machines.len());
    for analysis in &analysis.machines {
        machines.push(machine(analysis, &mut reasons, masker));
    }
    let judgement = analysis.judgement.as_ref();
    let own_reasons = judgement.map(|judgement| reasons.convert(&judgement.reasons, masker));
    let in_place = Vec::from_iter(analysis.propagating.iter().map(|change| masker.change(change)));

    let mut group = Group {
        kind: analysis.reference.kind.kind.to_string(),
        name: analysis.reference.name.clone(),
        control_plane: analysis.is_control_plane,
        desired_version: analysis.desired_version.clone(),
        desired_replicas: analysis.desired_replicas,
        node_systems: analysis.node_systems.clone(),
        paused: analysis.is_paused,
        managed_by: analysis.git_ops_owner.as_ref().map(ToString::to_string),
        waits_for: masker.optional_text(&analysis.wait),
        verdict: judgement.map(Judgement::verdict),
        cause: judgement.and_then(Judgement::main_doubt).map(Doubt::cause),
        reasons: own_reasons,
        note: masker.optional_text(&analysis.provider_status),
        completion_evidence: analysis
            .completion_evidence
            .iter()
            .map(|sign| masker.text(sign))
            .collect(),
        progress: analysis.progress,
        cost: analysis.cost,
        causes: causes::of_group(analysis, reasons.all(), &in_place),
        in_place,
        machines,
        ..Group::default()
    };
    // A stale status is no evidence of what runs now.
    if analysis.running_source == VersionSource::StaleStatus {
        let oldest = analysis.running.first();
        group.last_reported_version = oldest.map(|running| running.version.clone());
    } else {
        group.running = analysis.running.clone();
        group.running_from_status =
            analysis.running_source == VersionSource::Status && !analysis.running.is_empty();
    }
    group
}

fn not_checked(unread_inputs: &[RequiredInput]) -> Vec<ReadinessCheck> {
    let mut checks = Vec::new();
    for (need, check) in [
        (RequiredInput::DisruptionBudgets, ReadinessCheck::DisruptionBudgets),
        (RequiredInput::Capacity, ReadinessCheck::Room),
        (RequiredInput::Flags, ReadinessCheck::Flags),
    ] {
        if unread_inputs.contains(&need) {
            checks.push(check);
        }
    }
    checks
}

fn pending(pending: &analysis::UnfinishedItem, masker: Masker) -> Pending {
    Pending {
        text: masker.text(pending),
        group: pending.subject.group().map(Into::into),
        cause: causes::of_pending(pending),
    }
}

fn health_check(analysis: &HealthCheckAnalysis) -> HealthCheck {
    HealthCheck {
        name: analysis.name.clone(),
        targets: analysis.targets,
        not_healthy: analysis.not_healthy,
        remediation_allowed: analysis.is_remediation_allowed,
        message: analysis.to_string(),
    }
}
