//! What ends a KubeadmControlPlane's pass, in the order in which it is met. Upstream: `Reconcile`
//! and `reconcile` in `kubeadmcontrolplane_controller.go`.

use super::{config, preflight};
use crate::analysis::{Code, Finding};
use crate::model::{Machine, Ownership};
use crate::rules::commands;
use crate::rules::context::Context;
use crate::rules::controllers::control_plane::gates::{self, reported, unmet};
use crate::rules::controllers::interface::{Assessed, Pass, Stop};
use crate::rules::controllers::machine::{deletion, in_place};
use crate::rules::shared::{missing_template, owner_deleting};
use crate::schema::conditions::{self, reason};
use crate::schema::release::Behavior;
use crate::schema::version::Minor;
use crate::schema::{keys, kinds, kubeadm};

pub fn first_stop(pass: Pass, assessed: Assessed) -> Option<Stop> {
    (no_cluster(pass).map(Stop::from))
        .or_else(|| adoption(pass).map(Stop::from))
        .or_else(|| gates::foreign_machine(pass).map(Stop::from))
        .or_else(|| owner_deleting::stop(pass, assessed))
        .or_else(|| missing_template::blocker(pass).map(Stop::from))
        .or_else(|| gates::cluster_not_ready(pass))
        .or_else(|| undecodable_annotation(pass, assessed).map(Stop::from))
        .or_else(|| certificates_unavailable(pass).map(Stop::from))
        .or_else(|| gates::connection_down(pass).map(Stop::from))
        .or_else(|| etcd_unhealthy(pass).map(Stop::from))
        .or_else(|| deletion::first_stop(pass.cx, pass.group))
        .or_else(|| assessed.remediation_blocker.cloned().map(Stop::from))
        .or_else(|| in_place::first_stop(pass.cx, pass.group))
        .or_else(|| preflight::blocker(pass, assessed).map(Stop::from))
}

/// Upstream: `GetOwnerCluster` in `util/util.go`.
fn no_cluster(Pass { cx, group, owner: kcp, .. }: Pass) -> Option<Finding> {
    let is_new = group.is_new() || (kcp.is_stale() && !cx.is_overdue(kcp.meta.created));
    let fault = if cx.cluster.resource.is_missing() {
        format!("its Cluster {} does not exist", cx.cluster.name)
    } else if kcp.meta.owner_of_kind(&kinds::CLUSTER).is_none() && !is_new {
        "it has no owner reference to its Cluster".to_owned()
    } else {
        return None;
    };
    let says = format!("The controller leaves {} alone, because {fault}.", group.reference);
    let finding = Finding::of_group(Code::NoClusterOwner, group, says)
        .keyed(cx.cluster.resource.is_missing());
    // The Cluster's controller sets the owner reference, and says in the Cluster's conditions why
    // it does not.
    let next = if cx.cluster.resource.is_missing() {
        cx.list(&kinds::CLUSTER)
    } else {
        cx.describe(&cx.cluster.reference())
    };
    Some(finding.next(next))
}

/// Upstream: `adoptMachines`.
fn adoption(Pass { cx, group, owner: kcp, .. }: Pass) -> Option<Finding> {
    let orphan = group.machines.iter().find(|machine| machine.ownership == Ownership::Orphan)?;
    let has_config = orphan
        .spec
        .bootstrap
        .config_ref
        .as_ref()
        .is_some_and(|it| it.kind == kinds::KUBEADM_CONFIG);
    let minors = orphan.version().and_then(Minor::of).zip(kcp.spec.version().and_then(Minor::of));
    let is_far = minors.is_some_and(|(has, wanted)| has.0.abs_diff(wanted.0) > 1);
    let outlook = match (has_config, is_far) {
        (false, _) => "It refuses to, as the Machine has no KubeadmConfig",
        (true, true) => "It refuses to, as their versions are over one minor apart",
        (true, false) => "That takes one pass of a running controller",
    };
    let says = format!(
        "{} has no owner, and the control plane does nothing else until it has adopted it. {outlook}.",
        orphan.name()
    );
    let finding =
        Finding::of_machine(Code::AdoptionPending, group, orphan, says).keyed((has_config, is_far));
    Some(finding.next(cx.describe(&orphan.reference())))
}

/// 1.11 rewrites each old annotation in its own format, and fails where it cannot read one.
/// Upstream: `computeDesiredMachine` in that release's `helpers.go`.
fn undecodable_annotation(Pass { cx, group, .. }: Pass, assessed: Assessed) -> Option<Finding> {
    let release = cx.control_plane_release();
    if !release.has(Behavior::RewritesAnnotation) || release.has(Behavior::ComparesWholeConfig) {
        return None;
    }
    let is_broken = |text: &str| {
        !text.contains(kubeadm::ANNOTATION_MARKER)
            && config::decode_annotation(text, release).is_none()
    };
    let machine = assessed
        .waiting()
        .find(|it| it.meta.annotation(keys::CLUSTER_CONFIGURATION).is_some_and(is_broken))?;
    let object = machine.reference();
    let says = format!(
        "The controller fails on {} of {object}. Correct it: without it, clusterConfiguration is not compared.",
        keys::CLUSTER_CONFIGURATION
    );
    Some(Finding::of_machine(Code::InvalidAnnotation, group, machine, says).next(cx.edit(&object)))
}

/// Upstream: `reconcileClusterCertificates`, and from 1.13 `preflightChecks`.
fn certificates_unavailable(pass: Pass) -> Option<Finding> {
    let condition = unmet(pass, conditions::CERTIFICATES_AVAILABLE)?;
    let has_failed = condition.is_false() || condition.reason == reason::INTERNAL_ERROR;
    if !has_failed && !pass.cx.control_plane_release().has(Behavior::CertificatesPreflight) {
        return None;
    }
    let Context { cluster, options, .. } = pass.cx;
    let label = format!("{}={}", keys::CLUSTER_NAME, cluster.name);
    let next =
        commands::kubectl(options, ["-n", &cluster.namespace, "get", "secrets", "-l", &label]);
    Some(
        reported(
            pass,
            Code::CertificatesUnavailable,
            "cannot get the cluster's certificates",
            condition,
        )
        .next(next),
    )
}

/// Where a Machine's own member is the trouble, preflight names it. Upstream:
/// `UpdateEtcdConditions` in `workload_cluster_conditions.go`.
fn etcd_unhealthy(pass: Pass) -> Option<Finding> {
    let condition = unmet(pass, conditions::ETCD_CLUSTER_HEALTHY).filter(|it| it.is_false())?;
    let release = pass.cx.control_plane_release();
    let is_well = |it: &Machine| {
        !it.is_deleting() && it.status.holds(conditions::ETCD_MEMBER_HEALTHY, release)
    };
    if !pass.group.machines.iter().all(is_well) {
        return None;
    }
    let finding = reported(
        pass,
        Code::EtcdUnhealthy,
        "finds etcd unhealthy although each Machine's member is well",
        condition,
    );
    Some(Finding { next: list_etcd_members(pass), ..finding })
}

/// With the paths at which kubeadm keeps the certificates.
fn list_etcd_members(Pass { cx, group, .. }: Pass) -> Option<String> {
    let pod =
        format!("etcd-{}", group.machines.iter().find_map(|machine| machine.status.node.as_ref())?);
    let [ca, certificate, key] =
        ["ca.crt", "peer.crt", "peer.key"].map(|file| format!("/etc/kubernetes/pki/etcd/{file}"));
    let etcdctl =
        ["etcdctl", "--cacert", &ca, "--cert", &certificate, "--key", &key, "member", "list"];
    Some(
        cx.in_workload_cluster(
            &[&["-n", "kube-system", "exec", &pod, "--"][..], &etcdctl].concat(),
        ),
    )
}
