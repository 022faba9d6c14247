//! A kubelet is never ahead of an API server and at most three minors behind, and kubeadm joins
//! only its own minor.

use super::api_servers::{ApiServers, Violation};
use crate::analysis::{Basis, Code, Finding};
use crate::model::{ControllerKind, Group, Machine};
use crate::rules::context::Context;
use crate::rules::shared::running::{self, Span};
use crate::schema::release::Behavior;
use crate::schema::services;
use crate::schema::version::{self, KubeVersion, Minor, Version};
use crate::words;

#[derive(Clone, Copy)]
struct Workers<'a> {
    group: &'a Group,
    running: Option<Span<'a>>,
    desired: Option<KubeVersion<'a>>,
}

pub fn findings(api_servers: ApiServers, group: &Group) -> Vec<Finding> {
    // These kubelets stand for the API servers, whose own rules judge them.
    if api_servers.cx.cluster.has_api_servers_in(group) {
        return Vec::new();
    }
    let servers = ApiServers { next: goal_beside(api_servers, group), ..api_servers };
    let workers = Workers {
        group,
        running: running::span([group]),
        desired: group.desired_version().and_then(KubeVersion::new),
    };
    let ahead = runs_ahead(servers, workers).or_else(|| asks_ahead(servers, workers));
    let behind = runs_behind(servers, workers)
        .or_else(|| falls_behind(servers, workers))
        .or_else(|| at_limit(servers, workers));
    [ahead, behind, cannot_join(servers, workers)]
        .into_iter()
        .flatten()
        .map(|it| servers.finding(group, it))
        .collect()
}

/// A topology brings its own workers along on the way to its version, and leaves any others where
/// they are.
fn goal_beside<'a>(api_servers: ApiServers<'a>, workers: &Group) -> Option<KubeVersion<'a>> {
    match api_servers.cx.cluster.topology() {
        Some(topology)
            if !workers.is_in_topology() || topology.pinned_version(workers).is_some() =>
        {
            KubeVersion::new(&topology.version).or(api_servers.next)
        }
        _ => api_servers.next,
    }
}

fn runs_ahead<'a>(
    servers: ApiServers<'a>,
    Workers { group, running, .. }: Workers<'a>,
) -> Option<Violation<'a>> {
    let (kubelet, server) = (running?.newest, servers.running?.oldest);
    if kubelet.minor <= server.minor || goes_first(servers, group, kubelet.minor, server.minor) {
        return None;
    }
    let says = format!(
        "{} runs kubelet {kubelet}, newer than the API server's {server}, so it may use fields that the server does not \
         know. Upgrade the control plane first, or put the group back on {}.",
        group.reference, server.minor,
    );
    Some(Violation::new(Code::KubeletAhead, Basis::Running, [kubelet, server], says))
}

/// Whether the group has the role that its control plane takes to the next minor before the API
/// servers, and is no further than that.
fn goes_first(servers: ApiServers, group: &Group, kubelet: Minor, server: Minor) -> bool {
    let Some(nodes) = servers.cx.cluster.node_management() else { return false };
    kubelet == server.next()
        && servers.next.is_some_and(|next| next.minor == kubelet)
        && group.machines.iter().all(|it| it.meta.label(nodes.first_role) == Some("true"))
}

fn asks_ahead<'a>(
    servers: ApiServers<'a>,
    Workers { group, desired, .. }: Workers<'a>,
) -> Option<Violation<'a>> {
    let (desired, oldest) = (desired?, servers.running.map(|running| running.oldest));
    let goal = [servers.next, oldest].into_iter().flatten().max_by_key(|version| version.minor)?;
    if desired.minor > goal.minor {
        let says = format!(
            "{} is set to {desired}, newer than the control plane's {goal}, so its new kubelets would be ahead of the API \
             server. Upgrade the control plane first.",
            group.reference
        );
        return Some(Violation::new(Code::KubeletAhead, Basis::Desired, [desired, goal], says));
    }
    // Raising both at once is ordinary where preflight checks hold the workers back.
    let is_held = group.controller != ControllerKind::Pool
        && servers.cx.core_release().has(Behavior::MachineSetPreflightByDefault);
    let oldest = oldest?;
    if is_held || desired.minor <= oldest.minor {
        return None;
    }
    let says = format!(
        "{} is set to {desired} while an API server still runs {oldest}, and no preflight check holds it back. Let the \
         control plane finish first.",
        group.reference
    );
    Some(Violation::new(Code::KubeletAhead, Basis::Desired, [desired, oldest], says).lowered())
}

fn runs_behind<'a>(
    servers: ApiServers<'a>,
    Workers { group, running, .. }: Workers<'a>,
) -> Option<Violation<'a>> {
    let (kubelet, server) = (running?.oldest, servers.running?.newest);
    if !kubelet.minor.is_too_old_for(server.minor) {
        return None;
    }
    let says = format!(
        "{} runs kubelet {kubelet}, {} minors behind the API server's {server} where {} are supported, so its Nodes may \
         stop working. Upgrade the group first.",
        group.reference,
        server.minor.lead_over(kubelet.minor),
        kubelet.minor.tolerated_lead(),
    );
    Some(Violation::new(Code::KubeletBehind, Basis::Running, [kubelet, server], says))
}

/// Preflight holds workers until the control plane is done, so what they run now counts as well as
/// what they ask for.
fn falls_behind<'a>(
    servers: ApiServers<'a>,
    Workers { group, running, desired }: Workers<'a>,
) -> Option<Violation<'a>> {
    let kubelet = [running.map(|running| running.oldest), desired]
        .into_iter()
        .flatten()
        .min_by_key(|it| it.minor)?;
    let server = servers.next.or(servers.running.map(|running| running.newest))?;
    if !kubelet.minor.is_too_old_for(server.minor) {
        return None;
    }
    let says = format!(
        "{} on {kubelet} would be {} minors behind the control plane's {server} where {} are supported, so its Nodes may \
         stop working. Upgrade the group before the control plane.",
        group.reference,
        server.minor.lead_over(kubelet.minor),
        kubelet.minor.tolerated_lead(),
    );
    Some(Violation::new(Code::KubeletBehind, Basis::Desired, [kubelet, server], says))
}

fn at_limit<'a>(
    servers: ApiServers<'a>,
    Workers { group, running, desired }: Workers<'a>,
) -> Option<Violation<'a>> {
    let now = running
        .zip(servers.running)
        .map(|(own, servers)| (own.oldest, servers.newest, Basis::Running));
    let next = desired.zip(servers.next).map(|(own, server)| (own, server, Basis::Desired));
    let (kubelet, server, basis) = now
        .into_iter()
        .chain(next)
        .find(|(own, server, _)| own.minor.is_too_old_for(server.minor.next()))?;
    let says = format!(
        "{} on {kubelet} is as far behind {server} as the policy allows. Upgrade it before the control plane goes to {}.",
        group.reference,
        server.minor.next(),
    );
    Some(Violation::new(Code::AtSkewLimit, basis, [kubelet, server], says))
}

fn cannot_join<'a>(
    servers: ApiServers<'a>,
    Workers { group, desired, .. }: Workers<'a>,
) -> Option<Violation<'a>> {
    let (desired, server) = (desired?, KubeVersion::new(servers.group.desired_version()?)?);
    if !group.joins_with_kubeadm() || desired.minor >= server.minor {
        return None;
    }
    let legality =
        if desired.minor.is_too_old_for(server.minor) { "" } else { "the skew is legal, but " };
    let says = format!(
        "{} cannot add or replace nodes until it is on {minor}: {legality}kubeadm {desired} does not join a {minor} control \
         plane.",
        group.reference,
        minor = server.minor,
    );
    Some(Violation::new(Code::KubeadmJoin, Basis::Desired, [desired, server], says))
}

/// Machines whose image holds another kubelet than their spec names.
pub fn mismatch(cx: Context, group: &Group) -> Option<Finding> {
    let mismatched: Vec<&Machine> =
        group.machines.iter().filter(|machine| runs_another_kubelet(group, machine)).collect();
    let first = mismatched.first()?;
    let (kubelet, asked) = (first.status.kubelet_version.as_deref()?, first.version()?);
    let says = format!(
        "{} of {} {} another kubelet than the spec names ({kubelet} for {asked}). Cluster API goes by the spec and replaces \
         nothing: check the machine image.",
        words::list(mismatched.iter().map(|machine| machine.name())),
        group.reference,
        words::agree(mismatched.len(), "runs", "run"),
    );
    let finding = Finding::of_group(Code::KubeletMismatch, group, says)
        .basis(Basis::Running)
        .showing((kubelet, asked));
    // The image is named there.
    Some(
        finding
            .next(cx.describe(&first.spec.infrastructure_ref.clone().unwrap_or(first.reference()))),
    )
}

fn runs_another_kubelet(group: &Group, machine: &Machine) -> bool {
    let Some((kubelet, asked)) = machine.status.kubelet_version.as_deref().zip(machine.version())
    else {
        return false;
    };
    if machine.is_updating_in_place()
        || (services::has_patch_of_its_own(kubelet) && Minor::of(kubelet) == Minor::of(asked))
    {
        return false;
    }
    // A provider that updates in place rewrites the Machine's version afterwards, if at all.
    let may_update = group.provider().is_some_and(|it| it.facts().updates_in_place.is_some());
    if let Some(control_plane) = group.owner()
        && (may_update || group.takes_version_in_place())
    {
        let mut its_own =
            control_plane.spec.version().into_iter().chain(control_plane.status.version.as_deref());
        if its_own.any(|version| version::same_release(version, kubelet)) {
            return false;
        }
    }
    // A spec may name a product's release, such as OpenShift's, which is no kubelet's version.
    match (Version::parse(kubelet), Version::parse(asked)) {
        (Some(kubelet), Some(asked)) if asked.major == 1 => !kubelet.agrees_with(asked),
        _ => false,
    }
}
