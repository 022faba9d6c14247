//! What holds up a MachineDeployment, or a MachineSet that stands alone.

use super::{
    Stop, deletion, in_place_update, is_overdue, missing_template, owner_deleting, pending_topology_version, startup,
};
use crate::model::{Condition, ControllerKind, Group, Owner};
use crate::report::{Code, Finding};
use crate::rules::gaps::{self, Gaps};
use crate::rules::group::Judged;
use crate::rules::running::{self, KubeVersion};
use crate::rules::{Context, commands, topology, workers};
use crate::schema::keys;
use crate::schema::release::Behavior;
use crate::schema::version::Version;
use crate::words;

/// A failed MachineSet preflight check.
pub struct Failure {
    pub why: String,
    /// The group only awaits its turn in an upgrade.
    pub passes_in_time: bool,
}

pub fn first(
    cx: Context,
    judged: Judged,
    owner: &Owner,
    remediation: Option<Finding>,
    gaps: &mut Gaps,
) -> Option<Stop> {
    let blocked = |stop: Option<Stop>| stop.filter(|stop| matches!(stop, Stop::Blocked(_)));
    owner_deleting(cx, judged)
        .or_else(|| on_delete(cx, judged, owner).map(Stop::from))
        .or_else(|| needs_machine(cx, judged).then(|| missing_template(cx, judged, gaps))?.map(Stop::from))
        .or_else(|| preflight_blocker(cx, judged, owner).map(Stop::from))
        .or_else(|| remediation.map(Stop::from))
        .or_else(|| blocked(startup::first(cx, &judged.group.machines)))
        .or_else(|| unavailable(cx, judged).map(Stop::from))
        .or_else(|| blocked(deletion::first(cx, judged.group)))
        .or_else(|| in_place_update(cx, judged))
}

fn is_idle(group: &Group) -> bool {
    group.machines.iter().all(|machine| machine.status.has_node && !machine.is_deleting())
}

/// Whether the group has to make a Machine before its work is done.
fn needs_machine(cx: Context, judged: Judged) -> bool {
    let staying = judged.machines().filter(|(machine, told)| !machine.is_deleting() && !told.is_outdated()).count();
    staying < judged.group.desired_replicas().unwrap_or(0) && !gaps::lacks_machines(cx, judged.group)
}

fn on_delete(cx: Context, judged: Judged, owner: &Owner) -> Option<Finding> {
    let is_at_rest = is_idle(judged.group) && Some(judged.told.len()) >= judged.group.desired_replicas();
    let oldest = judged
        .waiting()
        .min_by_key(|machine| machine.seniority())
        .filter(|_| owner.spec.rolls_on_delete() && is_at_rest)?;
    let message = format!(
        "{} has the OnDelete strategy, so each of its {} stays until someone deletes it.",
        judged.group.reference,
        words::count(judged.waiting().count(), "outdated Machine"),
    );
    let since = workers::current_set(cx, judged.group, cx.core_release()).and_then(|set| set.meta.created);
    let next = cx.command("delete", &oldest.object.reference(), &[]);
    Some(Finding::new(Code::OnDelete, message).about(&judged.group.reference).since(since).next(next))
}

/// A new Machine that has a Node and is not ready uses up the budget as one without does.
fn unavailable(cx: Context, judged: Judged) -> Option<Finding> {
    judged.waiting().next()?;
    let (machine, _) = judged.machines().find(|(machine, told)| {
        let since = machine.status.condition("Ready").and_then(|ready| ready.since);
        !told.is_outdated()
            && machine.status.has_node
            && !machine.is_deleting()
            && !machine.is_ready()
            && is_overdue(cx, since)
    })?;
    Some(startup::not_ready(cx, machine))
}

fn due_preflight(cx: Context, judged: Judged) -> Option<Failure> {
    // Having made as many Machines as it may at once, it waits for them and not for a check.
    let group = judged.group;
    let has_room = judged.told.len() < group.desired_replicas()? + group.surge().max(1);
    preflight(cx, group).filter(|_| needs_machine(cx, judged) && has_room)
}

/// What a group that is not blocked waits for before it makes a Machine.
pub fn turn_awaited(cx: Context, judged: Judged) -> Option<String> {
    due_preflight(cx, judged)
        .filter(|failure| failure.passes_in_time)
        .map(|_| "the control plane to be stable".to_owned())
}

fn preflight_blocker(cx: Context, judged: Judged, owner: &Owner) -> Option<Finding> {
    let failure = due_preflight(cx, judged).filter(|failure| !failure.passes_in_time)?;
    let object = &judged.group.reference;
    let shortage = judged.group.desired_replicas().filter(|desired| judged.told.len() < *desired);
    let state = shortage.map_or("cannot replace its Machines".to_owned(), |desired| {
        format!("has {} of {desired} Machines and cannot add one", judged.told.len())
    });
    let message = format!("{object} {state}: {}.{}", failure.why, commands::undo_warning(&owner.meta));
    let since = reported_failure(judged.group).and_then(|condition| condition.since);
    Some(Finding::new(Code::Preflight, message).about(object).since(since).next(cx.edit(object)))
}

fn reported_failure(group: &Group) -> Option<&Condition> {
    let sets = group.sets.iter().chain(group.owner());
    let conditions =
        sets.flat_map(|set| ["ScalingUp", "MachinesCreated"].map(|name| set.fresh_condition(name))).flatten();
    conditions.into_iter().find(|condition| condition.message.contains("preflight"))
}

/// The checks that a MachineSet runs before it makes or remediates a Machine. Upstream: `machineset_preflight.go`.
pub fn preflight(cx: Context, group: &Group) -> Option<Failure> {
    let release = cx.core_release();
    let is_enabled = release.has(Behavior::MachineSetPreflightByDefault) || reported_failure(group).is_some();
    let owner = group
        .owner()
        .filter(|_| is_enabled && matches!(group.controller, ControllerKind::Deployment | ControllerKind::Set))?;
    let control_plane = cx.cluster.control_plane()?;
    let server = KubeVersion::new(control_plane.desired_version()?)?;
    let skipped = skipped_checks(cx, owner);
    let runs = |check: &str| !skipped.split(',').any(|name| ["All", check].contains(&name.trim()));

    let is_pending = control_plane.owner().and_then(|it| pending_topology_version(cx, it, release)).is_some();
    let is_behind = |(version, _): &(&str, usize)| Version::parse(version) < Version::parse(server.text);
    let versions = running::of(control_plane).counts;
    let is_upgrading = topology::is_upgrading(control_plane) && versions.iter().any(is_behind);
    let is_unstable = runs("ControlPlaneIsStable") && (is_pending || is_upgrading || versions.is_empty());
    // The topology will bring the group along, or has a blocker of its own.
    let awaits_topology = topology::wait(cx, group).is_some();

    let skew = group.desired_version().and_then(KubeVersion::new).and_then(|own| {
        let versions = format!("{own} beside a {server} control plane");
        if runs("KubernetesVersionSkew") && (own.minor > server.minor || own.minor.is_too_old_for(server.minor)) {
            Some(format!("{versions} breaks the skew policy (preflight check KubernetesVersionSkew). Change the version"))
        } else if runs("KubeadmVersionSkew") && own.minor != server.minor && group.joins_with_kubeadm() {
            Some(format!("the skew of {versions} is legal, but kubeadm cannot join until the group is upgraded to {} (preflight check KubeadmVersionSkew)", server.minor))
        } else {
            let must_match = release.has(Behavior::TopologyPreflight) && cx.cluster.topology().is_some() && runs("ControlPlaneVersionSkew");
            (must_match && own.text != server.text).then(|| format!("with a topology, {versions} must be the same (preflight check ControlPlaneVersionSkew)"))
        }
    });
    match skew {
        Some(why) => Some(Failure { why, passes_in_time: awaits_topology }),
        None => is_unstable
            .then(|| Failure { why: "it waits for the control plane to be stable".to_owned(), passes_in_time: true }),
    }
}

fn skipped_checks(cx: Context, owner: &Owner) -> String {
    let of_template = || {
        let template = owner.spec.template.spec.bootstrap.config_ref.as_ref();
        let lookup = cx
            .cluster
            .provider_object(template.filter(|_| cx.core_release().has(Behavior::BootstrapTemplateSkipsPreflight))?);
        lookup.found()?.meta.annotation(keys::SKIP_PREFLIGHT).map(str::to_owned)
    };
    owner
        .meta
        .annotation(keys::SKIP_PREFLIGHT)
        .filter(|list| !list.is_empty())
        .map(str::to_owned)
        .or_else(of_template)
        .unwrap_or_default()
}
