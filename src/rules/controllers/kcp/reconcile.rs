//! What stops the KubeadmControlPlane controller, in the order in which it checks. Upstream:
//! `Reconcile` and `reconcile` in `kubeadmcontrolplane_controller.go`.

use std::ops::ControlFlow;

use super::deadlock::Deadlock;
use super::{config, health, preflight};
use crate::analysis::{Code, Finding};
use crate::model::{Machine, Ownership};
use crate::rules::commands;
use crate::rules::context::Context;
use crate::rules::controllers::control_plane::gates::{self, quote_condition, unmet_condition};
use crate::rules::controllers::interface::{AssessedMachines, Pass, ReconcileStop, stop_if};
use crate::rules::controllers::machine::{deletion, in_place};
use crate::rules::shared::stops;
use crate::schema::conditions::{self, reason};
use crate::schema::release::{Behavior, Release};
use crate::schema::version::Minor;
use crate::schema::{keys, kinds, kubeadm};

pub fn run(pass: Pass, assessed: AssessedMachines) -> ControlFlow<ReconcileStop> {
    stop_if(no_cluster(pass))?;
    stop_if(adoption(pass))?;
    stop_if(gates::foreign_machine(pass))?;
    stop_if(stops::owner_deleting(pass, assessed))?;
    stop_if(stops::missing_template(pass))?;
    stop_if(gates::cluster_not_ready(pass))?;
    stop_if(undecodable_annotation(pass, assessed))?;
    stop_if(certificates_unavailable(pass))?;
    stop_if(gates::connection_down(pass))?;
    stop_if(etcd_unhealthy(pass))?;
    stop_if(deletion::first_stop(pass.cx, pass.group))?;
    stop_if(assessed.remediation_blocker.cloned())?;
    stop_if(in_place::first_stop(pass.cx, pass.group))?;
    stop_if(preflight::unhealthy_machine(pass, assessed))?;
    stop_if(Deadlock::find(pass).map(|deadlock| deadlock.blocker()))
}

/// Upstream: `GetOwnerCluster` in `util/util.go`.
fn no_cluster(pass: Pass) -> Option<Finding> {
    let Pass { cx, group, owner: kcp, .. } = pass;
    let is_cluster_missing = cx.cluster.resource.is_missing();
    let is_new = group.is_new() || (kcp.is_stale() && !cx.is_overdue(kcp.meta.created));
    let (problem, next) = if is_cluster_missing {
        (format!("its Cluster {} does not exist", cx.cluster.name), cx.list(&kinds::CLUSTER))
    } else if kcp.meta.owner_of_kind(&kinds::CLUSTER).is_none() && !is_new {
        // The Cluster's controller sets the owner reference, and says in the Cluster's conditions
        // why it does not.
        let describe = cx.describe(&cx.cluster.reference());
        ("it has no owner reference to its Cluster".to_owned(), describe)
    } else {
        return None;
    };
    let message =
        format!("The controller does not reconcile {}, because {problem}.", group.reference);
    let finding = Finding::of_group(Code::NoClusterOwner, group, message);
    Some(finding.keyed(is_cluster_missing).next(next))
}

/// Upstream: `adoptMachines`.
fn adoption(pass: Pass) -> Option<Finding> {
    let Pass { cx, group, owner: kcp, .. } = pass;
    let orphan = group.machines.iter().find(|machine| machine.ownership == Ownership::Orphan)?;
    let config = orphan.spec.bootstrap.config_ref.as_ref();
    let has_kubeadm_config = config.is_some_and(|config| config.kind == kinds::KUBEADM_CONFIG);
    let is_skewed =
        match (orphan.version().and_then(Minor::of), kcp.spec.version().and_then(Minor::of)) {
            (Some(current), Some(desired)) => current.0.abs_diff(desired.0) > 1,
            _ => false,
        };
    let outlook = if !has_kubeadm_config {
        "It refuses to, because the Machine has no KubeadmConfig"
    } else if is_skewed {
        "It refuses to, because their versions are more than one minor apart"
    } else {
        "A running controller does that in its next reconcile"
    };
    let message = format!(
        "{} has no owner, and the control plane does nothing else until it has adopted it. \
         {outlook}.",
        orphan.name()
    );
    let finding = Finding::of_machine(Code::AdoptionPending, group, orphan, message);
    Some(finding.keyed((has_kubeadm_config, is_skewed)).next(cx.describe(&orphan.reference())))
}

/// Release 1.11 rewrites each old annotation in its own format, and fails if it cannot read one.
/// Upstream: `computeDesiredMachine` in that release's `helpers.go`.
fn undecodable_annotation(pass: Pass, assessed: AssessedMachines) -> Option<Finding> {
    let Pass { cx, group, .. } = pass;
    let release = cx.control_plane_release();
    if !release.has(Behavior::RewritesAnnotation) || release.has(Behavior::ComparesWholeConfig) {
        return None;
    }
    let machine =
        assessed.to_replace().find(|machine| has_broken_old_annotation(machine, release))?;
    let object = machine.reference();
    let message = format!(
        "The controller cannot decode the annotation {} of {object}. Correct it, and do not remove \
         it: without it, clusterConfiguration is not compared.",
        keys::CLUSTER_CONFIGURATION
    );
    let finding = Finding::of_machine(Code::InvalidAnnotation, group, machine, message);
    Some(finding.next(cx.edit(&object)))
}

fn has_broken_old_annotation(machine: &Machine, release: Release) -> bool {
    let Some(text) = machine.meta.annotation(keys::CLUSTER_CONFIGURATION) else { return false };
    !text.contains(kubeadm::ANNOTATION_MARKER) && config::decode_annotation(text, release).is_none()
}

/// Upstream: `reconcileClusterCertificates`, and from 1.13 `preflightChecks`.
fn certificates_unavailable(pass: Pass) -> Option<Finding> {
    let condition = unmet_condition(pass, conditions::CERTIFICATES_AVAILABLE)?;
    let has_failed = condition.is_false() || condition.reason == reason::INTERNAL_ERROR;
    if !has_failed && !pass.cx.control_plane_release().has(Behavior::CertificatesPreflight) {
        return None;
    }
    let Context { cluster, options, .. } = pass.cx;
    let label = format!("{}={}", keys::CLUSTER_NAME, cluster.name);
    let next =
        commands::kubectl(options, ["-n", &cluster.namespace, "get", "secrets", "-l", &label]);
    let problem = "cannot get the cluster's certificates";
    Some(quote_condition(pass, Code::CertificatesUnavailable, problem, condition).next(next))
}

/// If a Machine's own member is the trouble, the preflight check reports it instead. Upstream:
/// `UpdateEtcdConditions` in `workload_cluster_conditions.go`.
fn etcd_unhealthy(pass: Pass) -> Option<Finding> {
    let condition = pass.owner.fresh_condition(conditions::ETCD_CLUSTER_HEALTHY)?;
    if !condition.is_false() {
        return None;
    }
    let release = pass.cx.control_plane_release();
    for machine in &pass.group.machines {
        if machine.is_deleting() || !health::has_healthy_etcd_member(machine, release) {
            return None;
        }
    }
    let problem = "finds etcd unhealthy although each Machine's member is healthy";
    let finding = quote_condition(pass, Code::EtcdUnhealthy, problem, condition);
    Some(Finding { next: list_etcd_members(pass), ..finding })
}

/// The command uses the paths at which kubeadm keeps etcd's certificates.
fn list_etcd_members(pass: Pass) -> Option<String> {
    let node = pass.group.machines.iter().find_map(|machine| machine.status.node.as_ref())?;
    let pod = format!("etcd-{node}");
    let mut arguments = vec!["-n", "kube-system", "exec", &pod, "--", "etcdctl"];
    arguments.extend(["--cacert", "/etc/kubernetes/pki/etcd/ca.crt"]);
    arguments.extend(["--cert", "/etc/kubernetes/pki/etcd/peer.crt"]);
    arguments.extend(["--key", "/etc/kubernetes/pki/etcd/peer.key"]);
    arguments.extend(["member", "list"]);
    Some(pass.cx.in_workload_cluster(&arguments))
}
