//! Follows a ClusterClass topology's version to each group.

use super::judgement::Judgement;
use super::{Context, commands, running};
use crate::model::{Cluster, ControllerKind, Group, Topology};
use crate::report::{Change, Code, Finding, Reason, ReasonCode};
use crate::schema::references::Reference;
use crate::schema::version::{self, Minor};
use crate::schema::{keys, kinds};
use crate::words;

/// Why a group does not have the topology's version.
pub(super) struct Wait {
    /// Continues "it waits for".
    pub text: String,
    /// Where it is more than the group's turn that it waits for.
    pub blocker: Option<Finding>,
}

pub(super) fn wait(cx: Context, group: &Group) -> Option<Wait> {
    let topology = cx.cluster.topology()?;
    let position = topology.position(group)?;
    group.desired_version().filter(|version| *version != topology.version)?;
    let turn = |text: String| Wait { text, blocker: None };
    if cx.cluster.is_paused() || cx.cluster.annotation(keys::PAUSED).is_some() {
        return Some(turn("the Cluster to be unpaused".to_owned()));
    }
    Some(if group.is_control_plane() {
        (failure(cx).or_else(|| hook(cx, group)))
            .unwrap_or_else(|| turn(control_plane_turn(cx.cluster, topology, group)))
    } else {
        (deferral(cx, topology, group, position))
            .or_else(|| control_plane_ahead(cx.cluster, topology).map(turn))
            .or_else(|| failure(cx))
            .or_else(|| hook(cx, group))
            .unwrap_or_else(|| turn(worker_turn(cx.cluster, topology, group, position)))
    })
}

/// Whether the group has its version in its spec, and not yet on all of its Machines.
pub fn is_upgrading(group: &Group) -> bool {
    let Some(desired) = group.desired_version() else { return false };
    let mut asked = group.machines.iter().filter_map(|machine| machine.version());
    match group.controller {
        ControllerKind::KubeadmControlPlane | ControllerKind::Deployment => asked.any(|version| version != desired),
        _ => running::of(group).counts.iter().any(|(version, _)| !version::same_release(version, desired)),
    }
}

fn this_cluster(cx: Context) -> Reference {
    Reference::new(&kinds::CLUSTER, &cx.cluster.name)
}

fn failure(cx: Context) -> Option<Wait> {
    let condition = cx.cluster.resource()?.fresh_condition("TopologyReconciled")?;
    if !condition.tells_of_failure() && condition.reason != "ClusterClassNotReconciled" {
        return None;
    }
    let message = format!("The topology controller cannot pass the version on: {}", condition.text());
    let blocker = Finding::new(Code::TopologyFailed, message).about(&this_cluster(cx)).since(condition.since);
    Some(Wait {
        text: "the topology to reconcile again".to_owned(),
        blocker: Some(blocker.next(cx.describe(&this_cluster(cx)))),
    })
}

fn hook(cx: Context, group: &Group) -> Option<Wait> {
    let cluster = cx.cluster.resource()?;
    let has_begun = cluster.meta.has_pending_hook("AfterClusterUpgrade") || !group.is_control_plane();
    let annotation =
        cluster.meta.annotations.keys().find(|key| key.starts_with(keys::BEFORE_UPGRADE_HOOK) && !has_begun);
    let condition = cluster.fresh_condition("TopologyReconciled").filter(|condition| condition.is_false());
    let (text, advice, next) = if let Some(key) = annotation {
        let advice = format!("Remove the annotation once its owner is done.{}", commands::undo_warning(&cluster.meta));
        (format!("the lifecycle hook annotation {key}"), advice, cx.remove_annotation(&this_cluster(cx), key))
    } else {
        let condition = condition?;
        let listed = condition.message.lines().find_map(|line| line.split_once("hooks are blocking upgrade: "));
        let said = listed
            .map(|(_, hook)| hook.to_owned())
            .or((condition.reason == "LifecycleHookBlocking").then(|| condition.text()))?;
        let advice = "Its runtime extension has to let the upgrade go on.".to_owned();
        (format!("a lifecycle hook ({said})"), advice, cx.describe(&this_cluster(cx)))
    };
    let blocker = Finding::new(Code::LifecycleHook, format!("{} waits for {text}. {advice}", group.reference));
    Some(Wait {
        text,
        blocker: Some(blocker.about(&this_cluster(cx)).since(condition.and_then(|it| it.since)).next(next)),
    })
}

fn deferral(cx: Context, topology: &Topology, group: &Group, position: usize) -> Option<Wait> {
    let entries = topology.entries(group.controller);
    let own = Some(&entries[position]).filter(|entry| entry.metadata.is_annotated(keys::DEFER_UPGRADE));
    let holder = entries[..=position].iter().find(|entry| entry.metadata.is_annotated(keys::HOLD_UPGRADE_SEQUENCE));
    let (entry, key) =
        own.map(|entry| (entry, keys::DEFER_UPGRADE)).or(holder.map(|it| (it, keys::HOLD_UPGRADE_SEQUENCE)))?;
    let cluster = cx.cluster.resource()?;

    let list = if group.controller == ControllerKind::Pool { "machinePools" } else { "machineDeployments" };
    let place = format!("/spec/topology/workers/{list}/{}", entries.iter().position(|it| it.name == entry.name)?);
    let patch = serde_json::json!([
        {"op": "test", "path": format!("{place}/name"), "value": entry.name},
        {"op": "remove", "path": format!("{place}/metadata/annotations/{}", key.replace('/', "~1"))},
    ]);
    let text = format!("the annotation {key} to be removed from the topology's entry {}", entry.name);
    let message = format!(
        "{} does not get {}: it waits for {text}.{}",
        group.reference,
        topology.version,
        commands::undo_warning(&cluster.meta)
    );
    let blocker = Finding::new(Code::UpgradeDeferred, message)
        .about(&group.reference)
        .since(cluster.fresh_condition("TopologyReconciled").filter(|it| it.is_false()).and_then(|it| it.since))
        .next(cx.command("patch", &this_cluster(cx), &["--type=json", "-p", &patch.to_string()]));
    Some(Wait { text, blocker: Some(blocker) })
}

/// Whether the topology is more than one step ahead of the control plane, or says that it takes steps.
fn chain_step<'a>(cluster: &'a Cluster, topology: &Topology) -> Option<&'a str> {
    let current = cluster.control_plane()?.desired_version().filter(|current| *current != topology.version)?;
    let is_far = Minor::of(&topology.version)?.lead_over(Minor::of(current)?) > 1;
    (is_far || cluster.annotation(keys::UPGRADE_STEP) == Some(current)).then_some(current)
}

fn control_plane_turn(cluster: &Cluster, topology: &Topology, group: &Group) -> String {
    let current = group.desired_version().unwrap_or_default();
    let managed = || cluster.workers().filter(|workers| topology.position(workers).is_some());
    let next = Minor::of(current).map(Minor::next);
    let is_due = |workers: &&Group| {
        let minor = workers.desired_version().and_then(Minor::of);
        is_upgrading(workers) || minor.zip(next).is_some_and(|(minor, next)| minor.is_too_old_for(next))
    };
    let workers: Vec<&Reference> = managed().filter(is_due).map(|workers| &workers.reference).collect();
    match (chain_step(cluster, topology), next) {
        (Some(_), _) if is_upgrading(group) => format!("step {current} of a chained upgrade to finish"),
        _ if is_upgrading(group) => format!("the earlier upgrade to {current} to finish"),
        _ if !workers.is_empty() => format!("{} to be upgraded first", words::list(workers)),
        (Some(_), Some(next)) => format!("the next step of a chained upgrade, to {next}"),
        _ => "the topology controller to pass it on".to_owned(),
    }
}

fn control_plane_ahead(cluster: &Cluster, topology: &Topology) -> Option<String> {
    let control_plane = cluster.control_plane()?;
    if let Some(step) = chain_step(cluster, topology) {
        return Some(format!("the control plane, which is at step {step} of a chained upgrade"));
    }
    let is_behind = control_plane.desired_version().is_some_and(|version| version != topology.version);
    (is_behind || is_upgrading(control_plane)).then(|| "the control plane to be upgraded first".to_owned())
}

fn worker_turn(cluster: &Cluster, topology: &Topology, group: &Group, position: usize) -> String {
    let limit = cluster.annotation(keys::UPGRADE_CONCURRENCY).and_then(|limit| limit.parse().ok()).unwrap_or(1);
    let is_ahead = |other: &&Group| {
        let Some(at) = topology.position(other).filter(|_| other.controller == group.controller) else { return false };
        let is_deferred = topology.entries(other.controller)[at].metadata.is_annotated(keys::DEFER_UPGRADE);
        let is_next = at < position && !is_deferred && other.desired_version() != Some(&topology.version);
        at != position && (is_upgrading(other) || is_next)
    };
    let ahead: Vec<&Reference> = cluster.workers().filter(is_ahead).map(|other| &other.reference).collect();
    if ahead.len() < limit {
        return "the topology controller to pass it on".to_owned();
    }
    format!("{}, since the upgrade concurrency is {limit}", words::list(ahead))
}

/// A Machine whose group still waits for the version is as good as outdated.
pub(super) fn add_reasons(cx: Context, group: &Group, waits_for: &str, judgements: &mut [Judgement]) {
    let Some(target) = cx.cluster.topology().map(|topology| topology.version.as_str()) else { return };
    let said =
        format!("the Cluster's topology asks for {target}, and {} waits for {waits_for}", group.reference.kind.kind);
    for (machine, judgement) in group.machines.iter().zip(judgements).filter(|(machine, _)| machine.fault.is_none()) {
        let has = machine.version().or(group.desired_version());
        let is_there = has.is_some_and(|has| {
            has == target || group.controller == ControllerKind::Pool && version::same_release(has, target)
        });
        match judgement.reasons.iter_mut().find(|reason| reason.code == ReasonCode::Version) {
            Some(own) => *own = Reason::new(own.code, format!("{}; {said}", own.message), own.changes.clone()),
            None if is_there => {}
            None => {
                judgement.reasons.push(Reason::new(
                    ReasonCode::Version,
                    &said,
                    vec![Change::plain("version", has, Some(target))],
                ));
                judgement.reasons.sort_by_key(|reason| reason.code);
            }
        }
    }
}
