//! A kubelet is never ahead of an API server and at most three minors behind, and kubeadm joins only its own minor.

use super::{ApiServers, edit_version};
use crate::model::{ControllerKind, Group};
use crate::report::{Basis, Code, Finding, Severity};
use crate::rules::Context;
use crate::rules::running::{self, KubeVersion, Span};
use crate::schema::release::Behavior;
use crate::schema::version::Version;
use crate::words;

#[derive(Clone, Copy)]
struct Workers<'a> {
    group: &'a Group,
    running: Option<Span<'a>>,
    desired: Option<KubeVersion<'a>>,
}

pub fn findings(cx: Context, api_servers: ApiServers, group: &Group) -> Vec<Finding> {
    let workers =
        Workers { group, running: running::span([group]), desired: group.desired_version().and_then(KubeVersion::new) };
    let ahead = runs_ahead(api_servers, workers).or_else(|| asks_ahead(cx, api_servers, workers));
    let behind = (runs_behind(api_servers, workers))
        .or_else(|| falls_behind(api_servers, workers))
        .or_else(|| at_limit(api_servers, workers));
    let findings = [ahead, behind, cannot_join(api_servers, workers)].into_iter().flatten();
    findings.map(|finding| finding.about(&group.reference).next(edit_version(cx, group))).collect()
}

fn runs_ahead(api_servers: ApiServers, Workers { group, running, .. }: Workers) -> Option<Finding> {
    let (kubelet, server) = (running?.newest, api_servers.running?.oldest);
    let message = format!(
        "{} runs kubelet {kubelet}, newer than the API server's {server}, so it may use fields that the server does not know. Upgrade the control plane first, or put the group back on {}.",
        group.reference, server.minor,
    );
    (kubelet.minor > server.minor).then(|| Finding::new(Code::KubeletAhead, message).basis(Basis::Running))
}

fn asks_ahead(cx: Context, api_servers: ApiServers, Workers { group, desired, .. }: Workers) -> Option<Finding> {
    let (desired, oldest) = (desired?, api_servers.running.map(|running| running.oldest));
    let goal = [api_servers.next, oldest].into_iter().flatten().max_by_key(|version| version.minor)?;
    let start = format!("{} is set to {desired}", group.reference);
    if desired.minor > goal.minor {
        let message = format!(
            "{start}, newer than the control plane's {goal}, so its new kubelets would be ahead of the API server. Upgrade the control plane first."
        );
        return Some(Finding::new(Code::KubeletAhead, message).basis(Basis::Desired));
    }
    // Raising both at once is ordinary where preflight checks hold the workers back.
    let is_held =
        group.controller != ControllerKind::Pool && cx.core_release().has(Behavior::MachineSetPreflightByDefault);
    let oldest = oldest.filter(|oldest| desired.minor > oldest.minor && !is_held)?;
    let message = format!(
        "{start} while an API server still runs {oldest}, and no preflight check holds it back. Let the control plane finish first."
    );
    Some(Finding::new(Code::KubeletAhead, message).basis(Basis::Desired).severity(Severity::Warning))
}

fn runs_behind(api_servers: ApiServers, Workers { group, running, .. }: Workers) -> Option<Finding> {
    let (kubelet, server) = (running?.oldest, api_servers.running?.newest);
    let message = format!(
        "{} runs kubelet {kubelet}, {} minors behind the API server's {server} where {} are supported, so its Nodes may stop working. Upgrade the group first.",
        group.reference,
        server.minor.lead_over(kubelet.minor),
        kubelet.minor.tolerated_lead(),
    );
    kubelet.minor.is_too_old_for(server.minor).then(|| Finding::new(Code::KubeletBehind, message).basis(Basis::Running))
}

/// Preflight holds workers until the control plane is done, so what they run now counts as well as what they ask for.
fn falls_behind(api_servers: ApiServers, Workers { group, running, desired }: Workers) -> Option<Finding> {
    let kubelet = [running.map(|running| running.oldest), desired].into_iter().flatten().min_by_key(|it| it.minor)?;
    let server = api_servers.next.or(api_servers.running.map(|running| running.newest))?;
    let message = format!(
        "{} on {kubelet} would be {} minors behind the control plane's {server} where {} are supported, so its Nodes may stop working. Upgrade the group before the control plane.",
        group.reference,
        server.minor.lead_over(kubelet.minor),
        kubelet.minor.tolerated_lead(),
    );
    kubelet.minor.is_too_old_for(server.minor).then(|| Finding::new(Code::KubeletBehind, message).basis(Basis::Desired))
}

fn at_limit(api_servers: ApiServers, Workers { group, running, desired }: Workers) -> Option<Finding> {
    let now = running.zip(api_servers.running).map(|(own, servers)| (own.oldest, servers.newest, Basis::Running));
    let next = desired.zip(api_servers.next).map(|(own, server)| (own, server, Basis::Desired));
    let (kubelet, server, basis) =
        now.into_iter().chain(next).find(|(own, server, _)| own.minor.is_too_old_for(server.minor.next()))?;
    let message = format!(
        "{} on {kubelet} is as far behind {server} as the policy allows. Upgrade it before the control plane goes to {}.",
        group.reference,
        server.minor.next(),
    );
    Some(Finding::new(Code::AtSkewLimit, message).basis(basis))
}

fn cannot_join(api_servers: ApiServers, Workers { group, desired, .. }: Workers) -> Option<Finding> {
    let (desired, server) = (desired?, api_servers.group.desired_version().and_then(KubeVersion::new)?);
    let legality = if desired.minor.is_too_old_for(server.minor) { "" } else { "the skew is legal, but " };
    let message = format!(
        "{} cannot add or replace nodes until it is on {}: {legality}kubeadm {desired} does not join a {} control plane.",
        group.reference, server.minor, server.minor,
    );
    (group.joins_with_kubeadm() && desired.minor < server.minor)
        .then(|| Finding::new(Code::KubeadmJoin, message).basis(Basis::Desired))
}

/// A Machine whose image holds another kubelet than its spec names.
pub fn mismatch(cx: Context, group: &Group) -> Option<Finding> {
    let mismatched = group.machines.iter().filter(|machine| !machine.is_updating_in_place()).filter_map(|machine| {
        let (kubelet, asked) = (machine.status.kubelet_version.as_deref()?, machine.version()?);
        (!Version::parse(kubelet)?.agrees_with(Version::parse(asked)?)).then_some((machine, kubelet, asked))
    });
    let mismatched: Vec<_> = mismatched.collect();
    let (first, kubelet, asked) = mismatched.first()?;
    let message = format!(
        "{} of {} {} another kubelet than the spec names ({kubelet} for {asked}). Cluster API goes by the spec and replaces nothing: check the machine image.",
        words::list(mismatched.iter().map(|(machine, ..)| machine.name())),
        group.reference,
        words::agree(mismatched.len(), "runs", "run"),
    );
    let finding = Finding::new(Code::KubeletMismatch, message).basis(Basis::Running).about(&group.reference);
    Some(finding.next(cx.describe(&first.object.reference())))
}
