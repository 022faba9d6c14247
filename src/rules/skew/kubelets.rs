//! A kubelet is never ahead of an API server and at most three minors behind, and kubeadm joins
//! only its own minor.

use super::api_servers::{ApiServers, SkewViolation};
use crate::analysis::{Basis, Code, Finding};
use crate::model::{ControllerKind, Group, Machine};
use crate::rules::context::Context;
use crate::rules::shared::inspection;
use crate::rules::shared::running::{self, VersionRange};
use crate::schema::release::Behavior;
use crate::schema::services;
use crate::schema::version::{self, KubeVersion, Minor, Version};
use crate::words;

#[derive(Clone, Copy)]
struct WorkerVersions<'a> {
    group: &'a Group,
    running: Option<VersionRange<'a>>,
    desired: Option<KubeVersion<'a>>,
}

pub fn findings(api_servers: ApiServers, group: &Group) -> Vec<Finding> {
    // This group runs the API servers, so the rules in `control_plane.rs` judge it.
    if api_servers.cx.cluster.has_api_servers_in(group) {
        return Vec::new();
    }
    let servers = ApiServers { next: control_plane_goal(api_servers, group), ..api_servers };
    let workers = WorkerVersions {
        group,
        running: running::version_range([group]),
        desired: group.desired_version().and_then(KubeVersion::new),
    };
    let ahead = runs_ahead(servers, workers).or_else(|| desired_ahead(servers, workers));
    // Only the gravest way of being behind is reported.
    let behind =
        [runs_behind, falls_behind, at_limit].iter().find_map(|rule| rule(servers, workers));
    let violations = ahead.into_iter().chain(behind).chain(cannot_join(servers, workers));
    violations.map(|violation| servers.finding(group, violation)).collect()
}

/// Gives the control plane version that `workers` must tolerate. A topology brings its own workers
/// along on the way to its version, and leaves any others where they are.
fn control_plane_goal<'a>(api_servers: ApiServers<'a>, workers: &Group) -> Option<KubeVersion<'a>> {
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
    WorkerVersions { group, running, .. }: WorkerVersions<'a>,
) -> Option<SkewViolation<'a>> {
    let (kubelet, server) = (running?.newest, servers.running?.oldest);
    if kubelet.minor <= server.minor || goes_first(servers, group, kubelet.minor, server.minor) {
        return None;
    }
    let message = format!(
        "{} runs kubelet {kubelet}, newer than the API server's {server}, so it may use fields \
         that the server does not know. Upgrade the control plane first, or put these workers back \
         on {}.",
        group.reference, server.minor,
    );
    Some(SkewViolation::new(Code::KubeletAhead, Basis::Running, [kubelet, server], message))
}

/// Some control planes upgrade the Machines of one role before the API servers. Such a group may be
/// one minor ahead during the upgrade.
fn goes_first(servers: ApiServers, group: &Group, kubelet: Minor, server: Minor) -> bool {
    let Some(nodes) = servers.cx.cluster.node_management() else { return false };
    kubelet == server.next()
        && servers.next.is_some_and(|next| next.minor == kubelet)
        && group.machines.iter().all(|machine| machine.meta.label(nodes.first_role) == Some("true"))
}

fn desired_ahead<'a>(
    servers: ApiServers<'a>,
    WorkerVersions { group, desired, .. }: WorkerVersions<'a>,
) -> Option<SkewViolation<'a>> {
    let (desired, oldest) = (desired?, servers.running.map(|running| running.oldest));
    let goal = servers.next.into_iter().chain(oldest).max_by_key(|version| version.minor)?;
    if desired.minor > goal.minor {
        let message = format!(
            "{} is set to {desired}, newer than the control plane's {goal}, so its new kubelets \
             would be ahead of the API server. Upgrade the control plane first.",
            group.reference
        );
        return Some(SkewViolation::new(
            Code::KubeletAhead,
            Basis::Desired,
            [desired, goal],
            message,
        ));
    }
    // Raising both at once is ordinary where preflight checks hold the workers back.
    let is_held = group.controller != ControllerKind::Pool
        && servers.cx.core_release().has(Behavior::MachineSetPreflightByDefault);
    let oldest = oldest?;
    if is_held || desired.minor <= oldest.minor {
        return None;
    }
    let message = format!(
        "{} is set to {desired} while an API server still runs {oldest}, and no preflight check \
         holds it back. Let the control plane finish first.",
        group.reference
    );
    Some(
        SkewViolation::new(Code::KubeletAhead, Basis::Desired, [desired, oldest], message)
            .into_warning(),
    )
}

fn runs_behind<'a>(
    servers: ApiServers<'a>,
    WorkerVersions { group, running, .. }: WorkerVersions<'a>,
) -> Option<SkewViolation<'a>> {
    let (kubelet, server) = (running?.oldest, servers.running?.newest);
    if !kubelet.minor.is_too_old_for(server.minor) {
        return None;
    }
    let message = format!(
        "{} runs kubelet {kubelet}, {} minors behind the API server's {server} where {} are \
         supported, so its Nodes may stop working. Upgrade these workers first.",
        group.reference,
        server.minor.minors_ahead_of(kubelet.minor),
        kubelet.minor.max_skew(),
    );
    Some(SkewViolation::new(Code::KubeletBehind, Basis::Running, [kubelet, server], message))
}

/// Preflight checks hold workers until the control plane is done, so their running version counts
/// as well as their desired one.
fn falls_behind<'a>(
    servers: ApiServers<'a>,
    WorkerVersions { group, running, desired }: WorkerVersions<'a>,
) -> Option<SkewViolation<'a>> {
    let oldest = running.map(|running| running.oldest);
    let kubelet = oldest.into_iter().chain(desired).min_by_key(|version| version.minor)?;
    let server = servers.next.or(servers.running.map(|running| running.newest))?;
    if !kubelet.minor.is_too_old_for(server.minor) {
        return None;
    }
    let message = format!(
        "{} on {kubelet} would be {} minors behind the control plane's {server} where {} are \
         supported, so its Nodes may stop working. Upgrade these workers before the control plane.",
        group.reference,
        server.minor.minors_ahead_of(kubelet.minor),
        kubelet.minor.max_skew(),
    );
    Some(SkewViolation::new(Code::KubeletBehind, Basis::Desired, [kubelet, server], message))
}

fn at_limit<'a>(
    servers: ApiServers<'a>,
    WorkerVersions { group, running, desired }: WorkerVersions<'a>,
) -> Option<SkewViolation<'a>> {
    if let (Some(kubelets), Some(servers)) = (running, servers.running)
        && let Some(violation) = at_limit_of(group, Basis::Running, kubelets.oldest, servers.newest)
    {
        return Some(violation);
    }
    at_limit_of(group, Basis::Desired, desired?, servers.next?)
}

fn at_limit_of<'a>(
    group: &Group,
    basis: Basis,
    kubelet: KubeVersion<'a>,
    server: KubeVersion<'a>,
) -> Option<SkewViolation<'a>> {
    if !kubelet.minor.is_too_old_for(server.minor.next()) {
        return None;
    }
    let message = format!(
        "{} on {kubelet} is as far behind {server} as the skew policy allows. Upgrade it before \
         the control plane goes to {}.",
        group.reference,
        server.minor.next(),
    );
    Some(SkewViolation::new(Code::AtSkewLimit, basis, [kubelet, server], message))
}

fn cannot_join<'a>(
    servers: ApiServers<'a>,
    WorkerVersions { group, desired, .. }: WorkerVersions<'a>,
) -> Option<SkewViolation<'a>> {
    let (desired, server) = (desired?, KubeVersion::new(servers.group.desired_version()?)?);
    if !group.joins_with_kubeadm() || desired.minor >= server.minor {
        return None;
    }
    let concession =
        if desired.minor.is_too_old_for(server.minor) { "" } else { "the skew is supported, but " };
    let message = format!(
        "{} cannot add or replace nodes until it is on {minor}: {concession}kubeadm {desired} does \
         not join a {minor} control plane.",
        group.reference,
        minor = server.minor,
    );
    Some(SkewViolation::new(Code::KubeadmJoin, Basis::Desired, [desired, server], message))
}

/// Reports the Machines whose image holds another kubelet than their spec names.
pub fn mismatch(cx: Context, group: &Group) -> Option<Finding> {
    let mismatched: Vec<&Machine> =
        group.machines.iter().filter(|machine| runs_another_kubelet(group, machine)).collect();
    let first = mismatched.first()?;
    let (kubelet, in_spec) = (first.status.kubelet_version.as_deref()?, first.version()?);
    let message = format!(
        "{} of {} {} a kubelet that differs from spec.version: {} has {kubelet} in place of \
         {in_spec}. Cluster API goes by the spec and replaces nothing: check the machine image.",
        words::list(mismatched.iter().map(|machine| machine.name())),
        group.reference,
        words::agree(mismatched.len(), "runs", "run"),
        if mismatched.len() == 1 { "it" } else { first.name() },
    );
    let finding = Finding::of_group(Code::KubeletMismatch, group, message)
        .basis(Basis::Running)
        .with_values((kubelet, in_spec));
    // The infrastructure machine names the image.
    Some(finding.next(inspection::describe_host(cx, first)))
}

fn runs_another_kubelet(group: &Group, machine: &Machine) -> bool {
    let Some((kubelet, in_spec)) = machine.status.kubelet_version.as_deref().zip(machine.version())
    else {
        return false;
    };
    if machine.is_updating_in_place()
        || (services::has_patch_of_its_own(kubelet) && Minor::of(kubelet) == Minor::of(in_spec))
    {
        return false;
    }
    // A provider that updates in place rewrites the Machine's version afterwards, if at all.
    let may_update =
        group.provider().is_some_and(|provider| provider.facts().updates_in_place.is_some());
    if let Some(control_plane) = group.owner()
        && (may_update || group.upgrades_in_place())
    {
        let mut control_plane_versions =
            control_plane.spec.version().into_iter().chain(control_plane.status.version.as_deref());
        if control_plane_versions.any(|version| version::same_release(version, kubelet)) {
            return false;
        }
    }
    // A spec may name a product's release, such as OpenShift's, which is no kubelet's version.
    match (Version::parse(kubelet), Version::parse(in_spec)) {
        (Some(kubelet), Some(in_spec)) if in_spec.major == 1 => !kubelet.agrees_with(in_spec),
        _ => false,
    }
}
