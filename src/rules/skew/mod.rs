//! The Kubernetes version skew policy, judged on what runs and on what the specs ask for next.

mod control_plane;
mod kubelets;
mod spelling;
mod support;

use super::Context;
use super::running::{self, Evidence, KubeVersion, Span};
use crate::model::Group;
use crate::report::{Finding, Severity};
use crate::schema::release::Behavior;

/// The control plane as the rules see it.
#[derive(Clone, Copy)]
struct ApiServers<'a> {
    group: &'a Group,
    running: Option<Span<'a>>,
    /// The version that it goes to next.
    next: Option<KubeVersion<'a>>,
}

pub fn findings(cx: Context) -> Vec<Finding> {
    let mut findings = spelling::findings(cx);
    if let Some(group) = cx.cluster.control_plane() {
        let api_servers =
            ApiServers { group, running: running::api_servers(cx.cluster), next: next_version(cx, group) };
        findings.extend(hedged(control_plane::findings(cx, api_servers), [group]));
        for workers in cx.cluster.workers() {
            let api_servers = ApiServers { next: goal_for(cx, workers, api_servers.next), ..api_servers };
            findings.extend(hedged(kubelets::findings(cx, api_servers, workers), [group, workers]));
        }
    }
    findings.extend(cx.cluster.groups.iter().filter_map(|group| kubelets::mismatch(cx, group)));
    findings.extend(support::findings(cx));
    findings
}

/// A topology takes the control plane through each minor where it can; older releases hand its version over as it is.
fn next_version<'a>(cx: Context<'a>, control_plane: &'a Group) -> Option<KubeVersion<'a>> {
    let own = control_plane.desired_version().and_then(KubeVersion::new);
    let topology = cx.cluster.topology().and_then(|topology| KubeVersion::new(&topology.version));
    match (own, topology) {
        (Some(own), Some(topology)) if topology.minor < own.minor => Some(topology),
        (Some(_), Some(_))
            if !cx.core_release().has(Behavior::ChainedUpgrades) && !super::topology::is_upgrading(control_plane) =>
        {
            topology
        }
        _ => own,
    }
}

/// A topology brings its own workers along on the way to its version, and leaves any others where they are.
fn goal_for<'a>(cx: Context<'a>, workers: &Group, next: Option<KubeVersion<'a>>) -> Option<KubeVersion<'a>> {
    let topology = cx.cluster.topology().filter(|topology| topology.position(workers).is_none());
    topology.and_then(|topology| KubeVersion::new(&topology.version)).or(next)
}

/// What only a stale status shows is not called an error.
fn hedged<const N: usize>(mut findings: Vec<Finding>, groups: [&Group; N]) -> Vec<Finding> {
    let is_stale = |group: &&Group| group.machines.is_empty() && running::of(group).evidence == Evidence::StaleStatus;
    if groups.iter().any(is_stale) {
        for finding in findings.iter_mut().filter(|finding| finding.severity == Severity::Error) {
            finding.severity = Severity::Warning;
            finding.message.push_str(" This rests on a stale status, and may no longer hold.");
        }
    }
    findings
}

/// The command that opens the place where a group's version is set.
fn edit_version(cx: Context, group: &Group) -> String {
    match (cx.cluster.topology().and_then(|topology| topology.position(group)), cx.cluster.resource()) {
        (Some(_), Some(cluster)) => cx.edit(&cluster.object.reference()),
        _ => cx.edit(&group.reference),
    }
}
