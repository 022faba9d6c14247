//! What keeps a topology's version from a group for longer than its turn.

use jiff::Timestamp;
use serde_json::json;

use crate::analysis::{Code, Finding, Subject, Wait};
use crate::model::{Condition, ControllerKind, Group, Topology};
use crate::rules::commands;
use crate::rules::context::Context;
use crate::rules::shared::inspection;
use crate::rules::shared::upgrading::EndlessUpgrade;
use crate::schema::conditions::{self, reason};
use crate::schema::{keys, kinds};

/// What a group waits for, when that is more than its turn.
pub struct VersionHold {
    pub wait: Wait,
    pub blocker: Finding,
}

/// Returns what keeps the topology controller from passing the version on to any group.
pub fn failure_or_hook(cx: Context, group: &Group) -> Option<VersionHold> {
    let Some(condition) = failed_condition(cx) else { return hook(cx, group) };
    let message =
        format!("The topology controller cannot apply the new version: {}", condition.text());
    let blocker = topology_failed(cx, Subject::Group(group.reference.clone()), message, condition);
    Some(VersionHold { wait: Wait::TopologyRecovery, blocker })
}

/// A topology controller that fails applies no other change either. The failure is not reported
/// while it is recent, or if `findings` already have it.
pub fn lasting_failure(cx: Context, findings: &[Finding]) -> Option<Finding> {
    let condition = failed_condition(cx)?;
    let is_reported = findings.iter().any(|finding| finding.code == Code::TopologyFailed);
    if is_reported || !cx.is_overdue(condition.since) {
        return None;
    }
    let message = format!(
        "The topology controller fails, so changes to the Cluster and its class are not applied: \
         {}",
        condition.text()
    );
    Some(topology_failed(cx, Subject::Cluster, message, condition))
}

/// Upstream: `reconcileTopologyReconciledCondition` in `status.go`.
fn failed_condition(cx: Context<'_>) -> Option<&Condition> {
    cx.cluster.topology()?;
    let condition = cx.cluster.resource()?.fresh_condition(conditions::TOPOLOGY_RECONCILED)?;
    if condition.reports_failure() || condition.reason == reason::CLUSTER_CLASS_NOT_RECONCILED {
        return Some(condition);
    }
    None
}

/// Returns the Cluster's `TopologyReconciled` condition if it is fresh and false.
fn not_reconciled(cx: Context<'_>) -> Option<&Condition> {
    let condition = cx.cluster.resource()?.fresh_condition(conditions::TOPOLOGY_RECONCILED);
    condition.filter(|condition| condition.is_false())
}

fn not_reconciled_since(cx: Context) -> Option<Timestamp> {
    not_reconciled(cx)?.since
}

/// The message quotes the Cluster's condition in full, so the next step is to look at the
/// ClusterClass, which has the templates and the patches.
fn topology_failed(
    cx: Context,
    subject: Subject,
    message: String,
    condition: &Condition,
) -> Finding {
    let finding = Finding::new(Code::TopologyFailed, subject, message)
        .about(&cx.cluster.reference())
        .with_values(&condition.message)
        .since(condition.since);
    let Some((namespace, name)) = cx.cluster.class_name() else { return finding };
    let class = format!("{}/{name}", kinds::CLUSTER_CLASS.resource());
    finding.next(commands::kubectl(cx.options, ["-n", namespace, "describe", &class]))
}

/// Says that `group` waits for an upgrade which never ends.
pub fn endless_upgrade(
    cx: Context,
    topology: &Topology,
    group: &Group,
    endless: &EndlessUpgrade,
) -> Finding {
    let message =
        format!("{} is not upgraded to {}: {endless}.", group.reference, topology.version);
    Finding::of_group(Code::EndlessUpgrade, group, message)
        .about(&endless.group.reference)
        .with_values((endless.desired, endless.kubelet))
        .since(not_reconciled_since(cx))
        .next(endless.show_template(cx))
}

/// Upstream: `callBeforeClusterUpgradeHook` and its like, in `lifecycle_hooks.go`.
fn hook(cx: Context, group: &Group) -> Option<VersionHold> {
    let cluster = cx.cluster.resource()?;
    let has_upgrade_begun =
        cluster.meta.has_pending_hook(keys::AFTER_CLUSTER_UPGRADE) || !group.is_control_plane();
    if !has_upgrade_begun
        && let Some(key) =
            cluster.meta.annotations.keys().find(|key| key.starts_with(keys::BEFORE_UPGRADE_HOOK))
    {
        let wait = Wait::HookAnnotation(key.clone());
        let blocker =
            waits_for_hook(cx, group, &wait, "Remove the annotation once its owner is done.")
                .keyed(key)
                .advising_edit_of(&cluster.meta)
                .next(cx.remove_annotation(&cluster.reference(), key));
        return Some(VersionHold { wait, blocker });
    }
    let hooks = not_reconciled(cx)?.blocking_hooks()?;
    let wait = Wait::Hook(hooks.clone());
    let blocker = inspection::point_to_extension(cx, &hooks, |advice| {
        waits_for_hook(cx, group, &wait, advice)
    });
    Some(VersionHold { wait, blocker: blocker.with_values(hooks) })
}

fn waits_for_hook(cx: Context, group: &Group, wait: &Wait, advice: &str) -> Finding {
    let message = format!("{} waits for {wait}. {advice}", group.reference);
    Finding::of_group(Code::LifecycleHook, group, message)
        .about(&cx.cluster.reference())
        .since(not_reconciled_since(cx))
}

/// Returns the annotation in the topology that defers the group's upgrade. `first_hold` is the
/// position of the first entry of the group's kind that has `hold-upgrade-sequence`. Upstream:
/// `isMachineDeploymentDeferred` and `isMachinePoolDeferred` in `desired_state.go`.
pub fn deferral(
    cx: Context,
    topology: &Topology,
    group: &Group,
    first_hold: Option<usize>,
) -> Option<VersionHold> {
    let entries = topology.entries(group.controller);
    let own_position = group.topology_position?;
    let is_deferred = entries[own_position].metadata.is_annotated(keys::DEFER_UPGRADE);
    let (position, annotation) = match first_hold {
        _ if is_deferred => (own_position, keys::DEFER_UPGRADE),
        Some(first) if first <= own_position => (first, keys::HOLD_UPGRADE_SEQUENCE),
        _ => return None,
    };
    let cluster = cx.cluster.resource()?;
    let entry = &entries[position].name;
    let list = match group.controller {
        ControllerKind::Pool => "machinePools",
        _ => "machineDeployments",
    };
    let pointer = format!("/spec/topology/workers/{list}/{position}");
    let escaped_key = annotation.replace('/', "~1");
    let patch = json!([
        {"op": "test", "path": format!("{pointer}/name"), "value": entry},
        {"op": "remove", "path": format!("{pointer}/metadata/annotations/{escaped_key}")},
    ]);
    let wait = Wait::Deferral { annotation, entry: entry.clone() };
    let message = format!(
        "{} is not upgraded to {}: it waits for {wait}.",
        group.reference, topology.version
    );
    let blocker = Finding::of_group(Code::UpgradeDeferred, group, message)
        .keyed(annotation)
        .with_values(&topology.version)
        .advising_edit_of(&cluster.meta)
        .since(not_reconciled_since(cx))
        .next(cx.command(
            "patch",
            &cluster.reference(),
            &["--type=json", "-p", &patch.to_string()],
        ));
    Some(VersionHold { wait, blocker })
}
