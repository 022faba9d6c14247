//! Finds which of a Cluster's groups and Machines were not read, or may be missing from what was
//! read.

use super::gaps::Gaps;
use crate::analysis::{Code, Finding, Subject};
use crate::model::{ControllerKind, Group};
use crate::rules::context::Context;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::store::{Gap, GapCause};

/// Notes the gaps in the Cluster's own objects. Returns whether the Cluster and the lists of its
/// groups were all read.
pub fn note_unseen(cx: Context) -> bool {
    let cluster = cx.cluster;
    for group in &cluster.groups {
        note_needed(cx, group.owner.gap());
        for set in &group.sets {
            note_needed(cx, set.fault.as_ref());
        }
        for machine in &group.machines {
            note_needed(cx, machine.fault.as_ref());
        }
    }
    for kind in [kinds::MACHINE, kinds::MACHINE_SET] {
        note_needed(cx, unlisted(cx, &kind).as_ref());
    }
    note_needed(cx, cluster.resource.gap());
    let mut has_every_group = cluster.resource.gap().is_none();
    for kind in [kinds::MACHINE_DEPLOYMENT, kinds::MACHINE_POOL] {
        if let Some(gap) = unlisted(cx, &kind) {
            cx.gaps.note_essential(&gap);
            has_every_group = false;
        }
    }
    has_every_group
}

fn note_needed(cx: Context, gap: Option<&Gap>) {
    if let Some(gap) = gap {
        cx.gaps.note_essential(gap);
    }
}

/// Gives the gap in the list of `kind`, if it may hide objects of the Cluster.
fn unlisted(cx: Context, kind: &GroupKind) -> Option<Gap> {
    let gap = cx.cluster.gap(kind)?;
    let hides_objects = match gap.cause {
        GapCause::NotExported => is_left_out(cx, kind),
        // A server that has Clusters has the other kinds too, unless it is starting.
        GapCause::NotServed => {
            *kind != kinds::MACHINE_POOL || is_in_topology(cx, ControllerKind::Pool)
        }
        GapCause::Forbidden { .. } | GapCause::Failed(_) | GapCause::Malformed { .. } => true,
    };
    if hides_objects { Some(gap) } else { None }
}

/// An export need not have every kind, so only the objects in it can show that it lacks some.
fn is_left_out(cx: Context, kind: &GroupKind) -> bool {
    let cluster = cx.cluster;
    if *kind == kinds::MACHINE {
        return cluster.groups.iter().any(|group| lacks_machines(cx, group));
    }
    if cluster.namespace_has(kind) || cluster.is_deleting() {
        return false;
    }
    if *kind == kinds::MACHINE_DEPLOYMENT {
        let counts_workers = cluster.resource().is_some_and(|resource| {
            !resource.is_stale() && resource.status.worker_replicas > Some(0)
        });
        return is_in_topology(cx, ControllerKind::Deployment)
            || (counts_workers && cluster.workers().next().is_none());
    }
    *kind == kinds::MACHINE_POOL && is_in_topology(cx, ControllerKind::Pool)
}

fn is_in_topology(cx: Context, groups: ControllerKind) -> bool {
    cx.cluster.topology().is_some_and(|topology| !topology.entries(groups).is_empty())
}

/// Notes each kind that a group or a Machine refers to and that the server does not serve.
/// Upstream: `GetObjectFromContractVersionedRef` in `controllers/external/util.go` fails there,
/// whatever would be compared.
pub fn note_unserved_kinds(cx: Context) {
    for group in &cx.cluster.groups {
        if group.controller != ControllerKind::Pool
            && let Some(spec) = group.spec()
        {
            for template in spec.templates() {
                note_if_unserved(cx, cx.cluster.gap_at(template).as_ref());
            }
        }
        for machine in &group.machines {
            note_if_unserved(cx, machine.config.gap());
            note_if_unserved(cx, machine.infrastructure.gap());
        }
    }
}

fn note_if_unserved(cx: Context, gap: Option<&Gap>) {
    if let Some(gap) = gap
        && gap.cause == GapCause::NotServed
    {
        cx.gaps.note_essential(gap);
    }
}

pub fn is_size_known(cx: Context, group: &Group) -> bool {
    group.assumed().is_some() || !lacks_machines(cx, group)
}

/// Whether the group has Machines that could not be seen.
pub fn lacks_machines(cx: Context, group: &Group) -> bool {
    let Some(owner) = group.owner() else { return false };
    if group.is_new()
        || owner.spec.hosted
        || matches!(group.controller, ControllerKind::Pool | ControllerKind::OtherOwner)
    {
        return false;
    }
    let desired = group.desired_replicas().unwrap_or(0);
    let Some(gap) = cx.cluster.gap(&kinds::MACHINE) else { return false };
    if gap.cause != GapCause::NotExported {
        return true;
    }
    match owner.status.replicas {
        Some(counted) => group.machines.len() < desired.min(counted as usize),
        None => desired > 0 && !cx.cluster.namespace_has(&kinds::MACHINE),
    }
}

/// Takes out the gaps about malformed objects, which their own Cluster reports. The other gaps are
/// about whole kinds.
pub fn take_malformed(gaps: &mut Gaps) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (gap, severity) in gaps.take(|gap| matches!(gap.cause, GapCause::Malformed { .. })) {
        findings.push(malformed_object(Subject::Cluster, &gap).severity(severity));
    }
    findings
}

pub fn malformed_object(subject: Subject, gap: &Gap) -> Finding {
    let finding = Finding::new(Code::Unreadable, subject, format!("{gap}."));
    match &gap.cause {
        GapCause::Malformed { name, fault } => {
            finding.about(&Reference::new(&gap.kind, name)).keyed(fault)
        }
        _ => finding.keyed(gap),
    }
}
