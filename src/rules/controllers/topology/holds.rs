//! What keeps a topology's version from a group for longer than its turn.

use serde_json::json;

use crate::analysis::{Code, Finding, Subject, Wait};
use crate::model::{Condition, ControllerKind, Group, Topology};
use crate::rules::commands;
use crate::rules::context::Context;
use crate::rules::shared::extensions;
use crate::rules::shared::upgrading::Endless;
use crate::schema::conditions::{self, reason};
use crate::schema::{keys, kinds};

pub type Held = (Wait, Finding);

pub fn failure(cx: Context, group: &Group) -> Option<Held> {
    let condition = failed_condition(cx)?;
    let says = format!("The topology controller cannot pass the version on: {}", condition.text());
    Some((
        Wait::TopologyRecovery,
        topology_failed(cx, Subject::Group(group.reference.clone()), says, condition),
    ))
}

/// A failing topology applies no other change either. A passing error is not told, nor one that is
/// among `told`.
pub fn lasting_failure(cx: Context, told: &[Finding]) -> Option<Finding> {
    let condition = failed_condition(cx).filter(|condition| cx.is_overdue(condition.since))?;
    if told.iter().any(|finding| finding.code == Code::TopologyFailed) {
        return None;
    }
    let says = format!(
        "The topology controller fails, so changes to the Cluster and its class are not applied: {}",
        condition.text()
    );
    Some(topology_failed(cx, Subject::Cluster, says, condition))
}

/// Upstream: `reconcileTopologyReconciledCondition` in `status.go`.
fn failed_condition(cx: Context<'_>) -> Option<&Condition> {
    cx.cluster.topology()?;
    let condition = cx.cluster.resource()?.fresh_condition(conditions::TOPOLOGY_RECONCILED)?;
    (condition.tells_of_failure() || condition.reason == reason::CLUSTER_CLASS_NOT_RECONCILED)
        .then_some(condition)
}

/// The Cluster's condition is quoted in full, so the next step is its class, with the templates and
/// the patches.
fn topology_failed(cx: Context, subject: Subject, says: String, condition: &Condition) -> Finding {
    let finding = Finding::new(Code::TopologyFailed, subject, says).about(&cx.cluster.reference());
    let class = cx.cluster.class_name().map(|(namespace, name)| {
        let class = format!("{}/{name}", kinds::CLUSTER_CLASS.resource());
        commands::kubectl(cx.options, ["-n", namespace, "describe", &class])
    });
    Finding { next: class, ..finding.showing(&condition.message).since(condition.since) }
}

/// `group` waits for an upgrade that has no end.
pub fn endless_upgrade(
    cx: Context,
    topology: &Topology,
    group: &Group,
    endless: &Endless,
) -> Finding {
    let says = format!("{} does not get {}: {endless}.", group.reference, topology.version);
    let condition =
        cx.cluster.resource().and_then(|it| it.fresh_condition(conditions::TOPOLOGY_RECONCILED));
    let finding =
        Finding::of_group(Code::EndlessUpgrade, group, says).about(&endless.group.reference);
    let since = condition.filter(|it| it.is_false()).and_then(|it| it.since);
    finding.showing((endless.desired, endless.kubelet)).since(since).next(endless.next(cx))
}

/// Upstream: `callBeforeClusterUpgradeHook` and its like, in `lifecycle_hooks.go`.
pub fn hook(cx: Context, group: &Group) -> Option<Held> {
    let cluster = cx.cluster.resource()?;
    let condition = cluster
        .fresh_condition(conditions::TOPOLOGY_RECONCILED)
        .filter(|condition| condition.is_false());
    let blocker = |wait: &Wait, advice: &str| {
        let finding = Finding::of_group(
            Code::LifecycleHook,
            group,
            format!("{} waits for {wait}. {advice}", group.reference),
        );
        finding.about(&cluster.reference()).since(condition.and_then(|it| it.since))
    };
    let has_begun =
        cluster.meta.has_pending_hook(keys::AFTER_CLUSTER_UPGRADE) || !group.is_control_plane();
    if !has_begun
        && let Some(key) =
            cluster.meta.annotations.keys().find(|key| key.starts_with(keys::BEFORE_UPGRADE_HOOK))
    {
        let wait = Wait::HookAnnotation(key.clone());
        let finding = blocker(&wait, "Remove the annotation once its owner is done.").keyed(key);
        return Some((
            wait,
            finding
                .advising_edit_of(&cluster.meta)
                .next(cx.remove_annotation(&cluster.reference(), key)),
        ));
    }
    let said = condition?.blocking_hooks()?;
    let wait = Wait::Hook(said.clone());
    let finding = extensions::leading_to_server(cx, &said, |advice| blocker(&wait, advice));
    Some((wait, finding.showing(said)))
}

/// `first_hold` is the position of the first entry of the group's kind that holds the sequence.
/// Upstream: `isMachineDeploymentDeferred` and `isMachinePoolDeferred` in `desired_state.go`.
pub fn deferral(
    cx: Context,
    topology: &Topology,
    group: &Group,
    first_hold: Option<usize>,
) -> Option<Held> {
    let (entries, own) = (topology.entries(group.controller), group.topology_position?);
    let (position, annotation) = match entries[own].metadata.is_annotated(keys::DEFER_UPGRADE) {
        true => (own, keys::DEFER_UPGRADE),
        false => (first_hold.filter(|first| *first <= own)?, keys::HOLD_UPGRADE_SEQUENCE),
    };
    let (cluster, entry) = (cx.cluster.resource()?, &entries[position].name);
    let list = if group.controller == ControllerKind::Pool {
        "machinePools"
    } else {
        "machineDeployments"
    };
    let place = format!("/spec/topology/workers/{list}/{position}");
    let patch = json!([
        {"op": "test", "path": format!("{place}/name"), "value": entry},
        {"op": "remove", "path": format!("{place}/metadata/annotations/{}", annotation.replace('/', "~1"))},
    ]);
    let wait = Wait::Deferral { annotation, entry: entry.clone() };
    let says =
        format!("{} does not get {}: it waits for {wait}.", group.reference, topology.version);
    let since = cluster
        .fresh_condition(conditions::TOPOLOGY_RECONCILED)
        .filter(|it| it.is_false())
        .and_then(|it| it.since);
    let finding = Finding::of_group(Code::UpgradeDeferred, group, says)
        .keyed(annotation)
        .showing(&topology.version);
    let next =
        cx.command("patch", &cluster.reference(), &["--type=json", "-p", &patch.to_string()]);
    Some((wait, finding.advising_edit_of(&cluster.meta).since(since).next(next)))
}
