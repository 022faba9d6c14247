//! Sums a Cluster up in one state. It is healthy only if no other state holds. Upstream has no
//! counterpart.

use jiff::Timestamp;

use super::context::Context;
use crate::analysis::{
    Category, ClusterAnalysis, ClusterState, Code, Finding, HealthState, Judgement,
    MachineAnalysis, Severity, StateReason, StateSummary, Subject, Verdict,
};
use crate::model::{Cluster, ControllerKind, DownController, Group};
use crate::schema::{conditions, keys};

/// The first state that holds wins.
pub fn of_cluster(
    cx: Context,
    analysis: &ClusterAnalysis,
    down: &[DownController],
) -> StateSummary {
    if let Some(finding) = cluster_finding(analysis, Code::Deleting) {
        return because_of(ClusterState::Deleting, finding);
    }
    if let Some(finding) = cluster_finding(analysis, Code::Unreachable) {
        return because_of(ClusterState::Unreachable, finding);
    }
    if let Some(finding) = worst(analysis, |finding| finding.category() == Category::Blocker) {
        return because_of(ClusterState::Blocked, finding);
    }
    if let Some(paused) = paused(cx.cluster) {
        return paused;
    }
    if let Some(unhealthy) = unhealthy(cx, analysis) {
        return unhealthy;
    }
    if let Some(rolling) = rolling(cx.cluster, analysis) {
        return rolling;
    }
    if let Some(unknown) = unknown(cx, analysis, down) {
        return unknown;
    }
    StateSummary { state: ClusterState::Healthy, since: None, reason: None }
}

fn state_summary(
    state: ClusterState,
    reason: StateReason,
    since: Option<Timestamp>,
) -> StateSummary {
    StateSummary { state, since, reason: Some(reason) }
}

fn because_of(state: ClusterState, finding: &Finding) -> StateSummary {
    state_summary(state, StateReason::Finding(finding.clone().into()), finding.since)
}

fn cluster_finding(analysis: &ClusterAnalysis, code: Code) -> Option<&Finding> {
    worst(analysis, |finding| finding.code == code && finding.subject == Subject::Cluster)
}

/// Picks the most severe of the findings that `is_chosen` accepts, and of those the oldest.
fn worst(analysis: &ClusterAnalysis, is_chosen: impl Fn(&Finding) -> bool) -> Option<&Finding> {
    let chosen = analysis.findings.iter().filter(|finding| is_chosen(finding));
    chosen.min_by_key(|finding| (finding.severity.rank(), finding.since.unwrap_or(Timestamp::MAX)))
}

fn paused(cluster: &Cluster) -> Option<StateSummary> {
    let resource = cluster.resource()?;
    let paused_by = if cluster.is_paused() {
        "spec.paused"
    } else if resource.is_annotated_as_paused() {
        keys::PAUSED
    } else {
        return None;
    };
    let since = resource.true_since(conditions::PAUSED);
    Some(state_summary(ClusterState::Paused, StateReason::PausedBy(paused_by), since))
}

fn unhealthy(cx: Context, analysis: &ClusterAnalysis) -> Option<StateSummary> {
    let state = ClusterState::Unhealthy;
    if let Some(finding) = worst(analysis, makes_unhealthy) {
        return Some(because_of(state, finding));
    }
    for group in &analysis.groups {
        for machine in &group.machines {
            if machine.health.state == HealthState::Unhealthy {
                let reason = StateReason::UnhealthyMachine(group.reference.clone());
                return Some(state_summary(state, reason, machine.health.deadline));
            }
        }
    }
    if analysis.findings.iter().any(|finding| finding.code == Code::CertificatesExpire) {
        let left = analysis.certificates_expire?.duration_since(cx.now());
        return Some(state_summary(state, StateReason::CertificatesExpireIn(left), None));
    }
    None
}

fn makes_unhealthy(finding: &Finding) -> bool {
    matches!(finding.code, Code::Failing | Code::NotReady)
        || (finding.category() == Category::Skew && finding.severity == Severity::Error)
}

fn rolling(cluster: &Cluster, analysis: &ClusterAnalysis) -> Option<StateSummary> {
    let outdated = analysis.machines().filter(|machine| machine.is_outdated()).count();
    let reason = if outdated > 0 {
        StateReason::Replacing(outdated)
    } else {
        let work = analysis.unfinished.iter().find(|pending| pending.what.is_work())?;
        StateReason::Unfinished(work.clone().into())
    };
    let owners = cluster.groups.iter().filter_map(Group::owner);
    let since = owners.filter_map(|owner| owner.true_since(conditions::ROLLING_OUT)).min();
    Some(state_summary(ClusterState::Rolling, reason, since))
}

fn unknown(
    cx: Context,
    analysis: &ClusterAnalysis,
    down: &[DownController],
) -> Option<StateSummary> {
    let state = ClusterState::Unknown;
    for controller in down {
        if is_served_by(cx.cluster, &controller.provider) {
            let reason = StateReason::ControllerDown(controller.provider.clone());
            return Some(state_summary(state, reason, controller.since));
        }
    }
    if cx.gaps.costs_a_verdict() || analysis.findings.iter().any(is_serious_gap) {
        return Some(state_summary(state, StateReason::Gap, None));
    }
    for group in &analysis.groups {
        let on_group = group.judgement.as_ref().map(Judgement::verdict);
        let mut verdicts = group.machines.iter().map(MachineAnalysis::verdict).chain(on_group);
        if verdicts.any(|verdict| verdict == Verdict::Unknown) {
            let reason = StateReason::UnknownVerdict(group.reference.clone());
            return Some(state_summary(state, reason, None));
        }
    }
    // No work is known to be left, but some status does not show that the work has ended.
    let pending = analysis.unfinished.first()?;
    Some(state_summary(state, StateReason::Unfinished(pending.clone().into()), None))
}

fn is_serious_gap(finding: &Finding) -> bool {
    finding.code == Code::Unreadable && finding.severity != Severity::Info
}

/// `provider` is the value of a controller's provider label. Only a control plane provider is known
/// to serve some Clusters and not others.
fn is_served_by(cluster: &Cluster, provider: &str) -> bool {
    if !provider.starts_with("control-plane-") {
        return true;
    }
    let Some(control_plane) = cluster.control_plane() else { return false };
    match control_plane.provider() {
        Some(own) => own.facts().labels.contains(&provider),
        None => {
            control_plane.controller == ControllerKind::KubeadmControlPlane
                && provider == "control-plane-kubeadm"
        }
    }
}
