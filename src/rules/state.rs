//! Sums a Cluster up in one state. It is healthy only if no other state holds. Upstream has no
//! counterpart.

use jiff::Timestamp;

use super::context::Context;
use crate::analysis::{
    Category, ClusterAnalysis, ClusterState, Code, Finding, HealthState, MachineAnalysis, Severity,
    Standing, StateReason, Subject, Verdict,
};
use crate::model::{Cluster, ControllerKind, DownController, Group};
use crate::schema::{conditions, keys};

/// A state's reason, and since when it has held.
type Evidence = Option<(StateReason, Option<Timestamp>)>;

pub fn standing(cx: Context, analysis: &ClusterAnalysis, down: &[DownController]) -> Standing {
    let of_cluster =
        |code| first_finding(analysis, |it| it.code == code && it.subject == Subject::Cluster);
    let ladder = [
        (ClusterState::Deleting, of_cluster(Code::Deleting)),
        (ClusterState::Unreachable, of_cluster(Code::Unreachable)),
        (ClusterState::Blocked, first_finding(analysis, |it| it.category() == Category::Blocker)),
        (ClusterState::Paused, paused(cx.cluster)),
        (ClusterState::Unhealthy, unhealthy(cx, analysis)),
        (ClusterState::Rolling, rolling(cx.cluster, analysis)),
        (ClusterState::Unknown, unknown(cx, analysis, down)),
    ];
    for (state, evidence) in ladder {
        if let Some((reason, since)) = evidence {
            return Standing { state, since, reason: Some(reason) };
        }
    }
    Standing { state: ClusterState::Healthy, since: None, reason: None }
}

/// The most severe of the findings that `is_chosen` picks, and of those the oldest.
fn first_finding(analysis: &ClusterAnalysis, is_chosen: impl Fn(&Finding) -> bool) -> Evidence {
    let chosen = analysis.findings.iter().filter(|finding| is_chosen(finding));
    let first = chosen.min_by_key(|it| (it.severity.rank(), it.since.unwrap_or(Timestamp::MAX)))?;
    Some((StateReason::Finding(first.clone().into()), first.since))
}

fn paused(cluster: &Cluster) -> Evidence {
    let resource = cluster.resource()?;
    let since = resource.true_since(conditions::PAUSED);
    if cluster.is_paused() {
        return Some((StateReason::PausedBy("spec.paused"), since));
    }
    if resource.is_annotated_as_paused() {
        return Some((StateReason::PausedBy(keys::PAUSED), since));
    }
    None
}

fn unhealthy(cx: Context, analysis: &ClusterAnalysis) -> Evidence {
    let is_trouble = |finding: &Finding| {
        matches!(finding.code, Code::Failing | Code::NotReady)
            || (finding.category() == Category::Skew && finding.severity == Severity::Error)
    };
    if let Some(evidence) = first_finding(analysis, is_trouble) {
        return Some(evidence);
    }
    for group in &analysis.groups {
        if let Some(machine) =
            group.machines.iter().find(|machine| machine.health.state == HealthState::Unhealthy)
        {
            let reason = StateReason::UnhealthyMachine(group.reference.clone());
            return Some((reason, machine.health.deadline));
        }
    }
    if analysis.findings.iter().any(|finding| finding.code == Code::CertificatesExpire) {
        let left = analysis.certificates_expire?.duration_since(cx.now());
        return Some((StateReason::CertificatesExpireIn(left), None));
    }
    None
}

fn rolling(cluster: &Cluster, analysis: &ClusterAnalysis) -> Evidence {
    let owners = cluster.groups.iter().filter_map(Group::owner);
    let since = owners.filter_map(|owner| owner.true_since(conditions::ROLLING_OUT)).min();
    let outdated = analysis.machines().filter(|machine| machine.is_outdated()).count();
    if outdated > 0 {
        return Some((StateReason::Replacing(outdated), since));
    }
    let work = analysis.unfinished.iter().find(|pending| pending.what.is_work())?;
    Some((StateReason::Unfinished(work.clone().into()), since))
}

fn unknown(cx: Context, analysis: &ClusterAnalysis, down: &[DownController]) -> Evidence {
    if let Some(controller) = down.iter().find(|it| is_served_by(cx.cluster, &it.provider)) {
        return Some((StateReason::ControllerDown(controller.provider.clone()), controller.since));
    }
    let is_gap = |it: &Finding| it.code == Code::Unreadable && it.severity != Severity::Info;
    if cx.gaps.has_needed(|_| true) || analysis.findings.iter().any(is_gap) {
        return Some((StateReason::Gap, None));
    }
    for group in &analysis.groups {
        let own = group.judgement.as_ref().map(|judgement| judgement.verdict());
        let mut verdicts = group.machines.iter().map(MachineAnalysis::verdict).chain(own);
        if verdicts.any(|verdict| verdict == Verdict::Unknown) {
            return Some((StateReason::UnknownVerdict(group.reference.clone()), None));
        }
    }
    // What is left is no known work, but a status that does not show the end of it either.
    let pending = analysis.unfinished.first()?;
    Some((StateReason::Unfinished(pending.clone().into()), None))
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
