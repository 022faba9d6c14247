//! What ends a KubeadmControlPlane's pass, in the order in which its reconciler meets it.

use jiff::SignedDuration;

use super::{Stop, deletion, in_place_update, is_overdue, missing_template, owner_deleting, startup};
use crate::model::{Condition, ControllerKind, Machine, Owner, Ownership};
use crate::report::{Code, Finding, ReasonCode, Verdict};
use crate::rules::control_plane::{decode_annotation, failed_condition, health_conditions, runs_all_pods};
use crate::rules::gaps::Gaps;
use crate::rules::group::Judged;
use crate::rules::{Context, commands, topology};
use crate::schema::release::{Behavior, Release};
use crate::schema::version::Minor;
use crate::schema::{keys, kinds, kubeadm};
use crate::words;

/// A condition turns unknown for a moment whenever etcd's membership changes.
const BLINK: SignedDuration = SignedDuration::from_mins(2);

pub fn first(cx: Context, judged: Judged, kcp: &Owner, remediation: Option<Finding>, gaps: &mut Gaps) -> Option<Stop> {
    (no_cluster(cx, kcp).map(Stop::from))
        .or_else(|| strangers(cx, judged, kcp).map(Stop::from))
        .or_else(|| owner_deleting(cx, judged))
        .or_else(|| missing_template(cx, judged, gaps).map(Stop::from))
        .or_else(|| cluster_not_ready(cx, judged))
        .or_else(|| undecodable_annotation(cx, judged).map(Stop::from))
        .or_else(|| reported(cx, judged, kcp).map(Stop::from))
        .or_else(|| deletion::first(cx, judged.group))
        .or_else(|| remediation.map(Stop::from))
        .or_else(|| in_place_update(cx, judged))
        .or_else(|| machine_preflight(cx, judged, kcp).filter(|stop| matches!(stop, Stop::Blocked(_))))
        .or_else(|| topology_preflight(cx, judged, kcp).map(Stop::from))
}

fn no_cluster(cx: Context, kcp: &Owner) -> Option<Finding> {
    let object = kcp.object.reference();
    let fault = match kcp.meta.owner_of_kind(&kinds::CLUSTER) {
        _ if cx.cluster.resource.is_missing() => format!("its Cluster {} does not exist", cx.cluster.name),
        None if !kcp.is_stale() || is_overdue(cx, kcp.meta.created) => {
            "it has no owner reference to its Cluster".to_owned()
        }
        _ => return None,
    };
    let message = format!("The controller leaves {object} alone, because {fault}.");
    Some(Finding::new(Code::NoClusterOwner, message).about(&object).next(cx.describe(&object)))
}

/// Machines with the control plane's labels that it does not own.
fn strangers(cx: Context, judged: Judged, kcp: &Owner) -> Option<Finding> {
    let blocker = |code, machine: &Machine, message| {
        let object = machine.object.reference();
        Finding::new(code, message).about(&object).next(cx.describe(&object))
    };
    if let Some(orphan) = judged.group.machines.iter().find(|machine| machine.ownership == Ownership::Orphan) {
        let minors = orphan.version().and_then(Minor::of).zip(kcp.spec.version().and_then(Minor::of));
        let outlook = match &orphan.spec.bootstrap.config_ref {
            config if config.as_ref().is_none_or(|it| it.kind != kinds::KUBEADM_CONFIG) => {
                "It refuses to, as the Machine has no KubeadmConfig"
            }
            _ if minors.is_some_and(|(has, wanted)| has.0.abs_diff(wanted.0) > 1) => {
                "It refuses to, as their versions are over one minor apart"
            }
            _ => "That takes one pass of a running controller",
        };
        let message = format!(
            "{} has no owner, and the control plane does nothing else until it has adopted it. {outlook}.",
            orphan.name()
        );
        return Some(blocker(Code::AdoptionPending, orphan, message));
    }
    let others = cx
        .cluster
        .groups
        .iter()
        .filter(|group| group.controller != ControllerKind::KubeadmControlPlane)
        .flat_map(|group| &group.machines);
    let foreign = others.into_iter().find(|machine| machine.meta.label(keys::CONTROL_PLANE) == Some(""))?;
    let message = format!(
        "{} has the control plane label but belongs to {}, and {} does nothing while it shares the role.",
        foreign.name(),
        foreign.meta.controller()?,
        judged.group.reference,
    );
    Some(blocker(Code::ForeignMachine, foreign, message))
}

fn cluster_not_ready(cx: Context, judged: Judged) -> Option<Stop> {
    let cluster = cx.cluster.resource().filter(|cluster| cluster.status.observed_generation.is_some())?;
    let condition = cluster.status.condition("InfrastructureReady").filter(|condition| !condition.is_true());
    let (code, lack) = if cluster.status.infrastructure_provisioned != Some(true) {
        (Code::InfrastructureNotReady, "infrastructure is not provisioned")
    } else if !cluster.spec.control_plane_endpoint.is_set() {
        (Code::EndpointMissing, "spec.controlPlaneEndpoint has no host and port")
    } else {
        return None;
    };
    let since = condition.and_then(|condition| condition.since).or(cluster.meta.created);
    if judged.told.is_empty() && !is_overdue(cx, since) && !condition.is_some_and(Condition::tells_of_failure) {
        return Some(Stop::Busy);
    }
    let said = condition.map(|condition| format!(": {}", condition.text())).unwrap_or_default();
    let message = format!("The Cluster's {lack}{said}. Until then the control plane makes and removes no Machine.");
    let root = cluster.spec.infrastructure_ref.clone().unwrap_or(cluster.object.reference());
    Some(Finding::new(code, message).about(&root).since(since).next(cx.describe(&root)).into())
}

/// 1.11 rewrites each old annotation in its own format, and fails where it cannot read one.
fn undecodable_annotation(cx: Context, judged: Judged) -> Option<Finding> {
    let release = cx.control_plane_release();
    let is_broken =
        |text: &str| !text.contains(kubeadm::ANNOTATION_MARKER) && decode_annotation(text, release).is_none();
    let rewrites = release.has(Behavior::RewritesAnnotation) && !release.has(Behavior::ComparesWholeConfig);
    let machine = judged
        .waiting()
        .find(|it| rewrites && it.meta.annotation(keys::CLUSTER_CONFIGURATION).is_some_and(is_broken))?;
    let object = machine.object.reference();
    let message = format!(
        "The controller fails on {} of {object}. Correct it: without it, clusterConfiguration is not compared.",
        keys::CLUSTER_CONFIGURATION
    );
    Some(Finding::new(Code::InvalidAnnotation, message).about(&object).next(cx.edit(&object)))
}

/// What only the controller can see, and says in the control plane's conditions.
fn reported(cx: Context, judged: Judged, kcp: &Owner) -> Option<Finding> {
    let condition = |name| kcp.fresh_condition(name).filter(|condition| !condition.is_true());
    let release = cx.control_plane_release();
    let certificates = condition("CertificatesAvailable")
        .filter(|it| it.is_false() || it.reason == "InternalError" || release.has(Behavior::CertificatesPreflight));
    let components = [condition("EtcdClusterHealthy"), condition("ControlPlaneComponentsHealthy")];
    let connection = components.into_iter().flatten().find(|condition| condition.reason == "ConnectionDown");
    // Where a Machine's own member is the trouble, preflight names it.
    let members_are_well =
        judged.group.machines.iter().all(|it| !it.is_deleting() && it.status.holds("EtcdMemberHealthy", release));
    let etcd = components[0].filter(|etcd| etcd.is_false() && members_are_well);
    let (code, what, condition) = [
        (Code::CertificatesUnavailable, "cannot get the cluster's certificates", certificates),
        (Code::ConnectionDown, "cannot reach the workload cluster", connection),
        (Code::EtcdUnhealthy, "finds etcd unhealthy although each Machine's member is well", etcd),
    ]
    .into_iter()
    .find_map(|(code, what, condition)| Some((code, what, condition?)))?;
    let object = &judged.group.reference;
    let message = format!("{object} {what}: {condition}.");
    Some(Finding::new(code, message).about(object).since(condition.since).next(cx.describe(object)))
}

/// Before it adds a Machine, all must be healthy; before it removes one, all the others.
fn machine_preflight(cx: Context, judged: Judged, kcp: &Owner) -> Option<Stop> {
    let (group, is_rolling) = (judged.group, judged.waiting().next().is_some());
    let ceiling = group.desired_replicas().unwrap_or(1) + if is_rolling { group.surge() } else { 0 };
    if !is_rolling && group.machines.len() == ceiling {
        return startup::first(cx, &group.machines);
    }
    let (removes, release) = (group.machines.len() >= ceiling, cx.control_plane_release());
    let is_remediating =
        kcp.meta.is_annotated(keys::REMEDIATION_IN_PROGRESS) && release.has(Behavior::RemediatesBesideOneSoundMachine);
    if !removes && is_remediating && group.machines.iter().any(|machine| runs_all_pods(kcp, machine, release)) {
        return startup::first(cx, &group.machines);
    }
    let next: Vec<&str> =
        judged.told.iter().filter(|it| removes && it.order == Some(1)).map(|it| it.name.as_str()).collect();
    let checked = || judged.machines().filter(|(machine, _)| next != [machine.name()] && machine.fault.is_none());
    let step = match next.as_slice() {
        _ if !removes => "No Machine is added until it passes".to_owned(),
        [] => "No Machine is removed until it passes".to_owned(),
        next => format!(
            "{} is deleted next, once this one passes",
            words::list_up_to(next, usize::MAX).replace(" and ", " or ")
        ),
    };
    checked().find_map(|(machine, told)| {
        let mut blocker = failed_preflight(cx, kcp, machine, told.verdict)?;
        blocker.message += &format!(" {step}.");
        // Outdated only by a topology's next version, it would be replaced by its like.
        let would_differ =
            machine.version() != kcp.spec.version() || told.reasons.iter().any(|it| it.code != ReasonCode::Version);
        if removes && would_differ {
            blocker.message += &format!(" To have {} go first instead, mark it for deletion.", machine.name());
            blocker.next =
                Some(cx.command("annotate", &machine.object.reference(), &[&format!("{}=", keys::DELETE_MACHINE)]));
        }
        Some(blocker.into())
    })
}

fn failed_preflight(cx: Context, kcp: &Owner, machine: &Machine, verdict: Verdict) -> Option<Finding> {
    let release = cx.control_plane_release();
    let is_late = startup::is_late(cx, machine);
    if !machine.status.has_node && (startup::failure(machine).is_some() || is_late && verdict != Verdict::Outdated) {
        return Some(startup::not_ready(cx, machine));
    }
    let unmet = health_conditions(kcp).iter().filter(|name| !machine.status.holds(name, release));
    let name = unmet.clone().find(|name| name.starts_with("APIServer")).or(unmet.clone().next());
    let condition = failed_condition(kcp, machine, release).or_else(|| machine.status.deciding(name?, release));
    let is_blink = condition
        .is_some_and(|it| !it.is_false() && it.since.is_some_and(|since| cx.now().duration_since(since) < BLINK));
    let is_broken = condition.is_some_and(|it| {
        it.tells_of_failure() || it.is_false() && verdict == Verdict::Outdated && it.reason != "Provisioning"
    });
    if machine.status.has_node && name.is_none() || !is_broken && (!is_late || is_blink) {
        return None;
    }
    let what =
        condition.map_or_else(|| format!("{} is not reported", name.unwrap_or(&"its health")), Condition::to_string);
    let node = if machine.status.has_node { "" } else { "it has no Node, and " };
    let object = machine.object.reference();
    let finding = Finding::new(Code::Preflight, format!("{} fails preflight: {node}{what}.", machine.name()));
    Some(
        finding
            .about(&object)
            .since(condition.and_then(|it| it.since).or(machine.meta.created))
            .next(cx.describe(&object)),
    )
}

/// The topology's version, where the control plane does nothing until it has been given it.
pub fn pending_topology_version<'a>(cx: Context<'a>, control_plane: &Owner, release: Release) -> Option<&'a str> {
    let (wanted, has) = (&cx.cluster.topology()?.version, control_plane.spec.version()?);
    let is_at_step = release.has(Behavior::ChainedUpgrades) && cx.cluster.annotation(keys::UPGRADE_STEP) == Some(has);
    (release.has(Behavior::TopologyPreflight) && wanted != has && !is_at_step).then_some(wanted)
}

/// The control plane waits for the topology's version, and the topology for the control plane's unfinished upgrade.
fn topology_preflight(cx: Context, judged: Judged, kcp: &Owner) -> Option<Finding> {
    let wanted = pending_topology_version(cx, kcp, cx.control_plane_release())
        .filter(|_| topology::is_upgrading(judged.group))?;
    let (cluster, has) = (cx.cluster.resource()?, kcp.spec.version()?);
    // Between the steps of a chain the annotation can trail for a moment.
    let is_chained = cx.core_release().has(Behavior::ChainedUpgrades) && Minor::of(wanted) > Minor::of(has);
    let message = format!(
        "The control plane's preflight in turn waits for {wanted}, so neither moves. Set the topology's version back to {has} until that upgrade is done.{}",
        commands::undo_warning(&cluster.meta),
    );
    (!is_chained).then(|| {
        Finding::new(Code::Preflight, message).about(&judged.group.reference).next(cx.edit(&cluster.object.reference()))
    })
}
