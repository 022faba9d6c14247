//! When HyperShift has finished with a HostedControlPlane, and with a NodePool that is upgraded in
//! place. Any other NodePool is an ordinary MachineDeployment. Upstream: openshift/hypershift.

use serde_json::Value;

use super::distribution::{DistributionWork, NodeUpdate};
use super::interface::Pass;
use crate::analysis::{Code, Doubt, Finding, Judgement, Unfinished};
use crate::model::{Condition, ControllerKind, Group, Owner};
use crate::rules::context::Context;
use crate::rules::shared::version;
use crate::schema::providers::hypershift::{
    CURRENT_CONFIG, TARGET_CONFIG, UPGRADE_HALTED, VERSION_FAILING,
};
use crate::schema::version::Version;
use crate::tree::{json, opaque};

pub fn work(control_plane: Pass, group: &Group) -> DistributionWork {
    if group.reference == control_plane.group.reference {
        return of_control_plane(control_plane);
    }
    match group.owner() {
        Some(set) if group.controller == ControllerKind::Set => {
            of_node_pool(control_plane.cx, group, set)
        }
        _ => DistributionWork::default(),
    }
}

/// `status.version` names a release as soon as work on it begins, so only the history shows that
/// it was reached. Upstream: `reconcile` in `hcpstatus.go`.
fn of_control_plane(pass: Pass) -> DistributionWork {
    let Pass { group, owner, .. } = pass;
    let spec = owner.written_spec();
    let status = owner.written_status();
    let history = json::items(&status, "versionStatus.history");
    let image = json::text(&spec, "releaseImage").unwrap_or_default();
    let completed = history.iter().find(|entry| entry["state"] == "Completed");
    let running = completed.and_then(|entry| json::text(entry, "version"));
    let latest = history.first().filter(|entry| !is_another_release(entry, image));
    let is_reached = latest.is_some() && latest == completed;

    let unfinished_condition = owner.status.unfinished_condition().map(Condition::to_string);
    let unfinished = match &unfinished_condition {
        Some(condition) => Some(Unfinished::ProviderReports(condition.clone())),
        None if is_reached => None,
        None => Some(Unfinished::SpecNotApplied),
    };
    let judgement = match running {
        Some(running) if !is_reached => {
            let desired = latest.and_then(|entry| json::text(entry, "version")).or(tag(image));
            Judgement::outdated(version::runs_another(running, desired.unwrap_or("another image")))
        }
        _ if unfinished.is_none() && !owner.is_stale() => Judgement::default(),
        _ => Judgement::unknown(Doubt::ProviderDecides {
            kind: group.reference.kind.kind.to_string(),
            versions: None,
            condition: unfinished_condition,
        }),
    };
    DistributionWork {
        control_plane: Some(judgement),
        blocker: if is_reached { None } else { failing_release(pass) },
        unfinished,
        evidence_of_completion: Vec::from_iter(
            running.map(|release| format!("release {release} is completed")),
        ),
        ..DistributionWork::default()
    }
}

/// Whether an entry of the history is about another release than `image`. The entry may have the
/// digest of an image that the spec names by a tag, and a snapshot may have masked either. Then
/// only the versions are compared.
fn is_another_release(entry: &Value, image: &str) -> bool {
    let applied = json::text(entry, "image").unwrap_or_default();
    let is_masked = opaque::of(applied).is_some() || opaque::of(image).is_some();
    if !is_masked && (image.contains('@') || !applied.contains('@')) {
        return applied != image;
    }
    let in_tag = tag(image).and_then(Version::parse);
    in_tag.is_some() && in_tag != json::text(entry, "version").and_then(Version::parse)
}

/// Returns None for an image that is named by its digest.
fn tag(image: &str) -> Option<&str> {
    if image.contains('@') {
        return None;
    }
    let (_, tag) = image.rsplit('/').next()?.split_once(':')?;
    Some(tag)
}

/// OpenShift reports a failure for a while in many upgrades that succeed, so only a lasting one
/// counts.
fn failing_release(pass: Pass) -> Option<Finding> {
    let Pass { cx, group, owner, .. } = pass;
    let failing = owner.status.condition(VERSION_FAILING)?;
    if !failing.is_true() || !cx.is_overdue(failing.since) {
        return None;
    }
    let object = &group.reference;
    let text = failing.text();
    let message = format!(
        "{object} has failed{} to apply its release: {}.",
        cx.lasting(failing.since),
        text.trim_end_matches('.')
    );
    let finding =
        Finding::of_group(Code::ProviderFailed, group, message).with_values(&failing.reason);
    Some(finding.quoting(&text).since(failing.since).next(cx.describe(object)).observed())
}

/// Only the Nodes show which of them have the new config. Upstream:
/// `machineSetInPlaceRolloutIsComplete` in `nodepool`, and `inplaceupgrader.go`.
fn of_node_pool(cx: Context, group: &Group, set: &Owner) -> DistributionWork {
    let mut work = DistributionWork::default();
    let Some(target) = set.meta.annotation(TARGET_CONFIG) else { return work };
    let mut update = NodeUpdate::default();
    if set.meta.annotation(CURRENT_CONFIG) == Some(target) {
        work.evidence_of_completion.push("its nodes have the target config".to_owned());
    } else {
        work.unfinished = Some(Unfinished::SpecNotApplied);
        work.blocker = halted_upgrade(cx, group, set);
        update.judgement = Judgement::unknown(Doubt::UpdatedInPlaceBy {
            product: "HyperShift",
            fields: Vec::new(),
            state: None,
        });
    }
    work.machines = vec![update; group.machines.len()];
    work
}

fn halted_upgrade(cx: Context, group: &Group, set: &Owner) -> Option<Finding> {
    let cause = set.meta.annotation(UPGRADE_HALTED)?;
    let message = format!("The in-place upgrade of {} has halted: {cause}.", group.reference);
    let finding = Finding::of_group(Code::ProviderFailed, group, message);
    Some(finding.next(cx.describe(&group.reference)).observed())
}
