//! The objects of a Cluster that are unread, or that may be absent.

use super::gaps::Gaps;
use crate::analysis::{Code, Finding, Subject};
use crate::model::{ControllerKind, Group, GroupSpec};
use crate::rules::context::Context;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::store::{Gap, GapCause};

/// Notes the gaps, and says whether every group is known.
pub fn note_unseen(cx: Context) -> bool {
    let cluster = cx.cluster;
    let owners = cluster.groups.iter().filter_map(|group| group.owner.gap());
    let sets =
        cluster.groups.iter().flat_map(|group| &group.sets).filter_map(|set| set.fault.as_ref());
    let machines = cluster.machines().filter_map(|machine| machine.fault.as_ref());
    cluster
        .resource
        .gap()
        .into_iter()
        .chain(owners)
        .chain(sets)
        .chain(machines)
        .for_each(|gap| cx.gaps.needed(gap));

    let of_members = [kinds::MACHINE, kinds::MACHINE_SET].map(|kind| unlisted(cx, &kind));
    let of_groups =
        [kinds::MACHINE_DEPLOYMENT, kinds::MACHINE_POOL].map(|kind| unlisted(cx, &kind));
    of_members.iter().chain(&of_groups).flatten().for_each(|gap| cx.gaps.needed(gap));
    cluster.resource.gap().is_none() && of_groups.iter().all(Option::is_none)
}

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
    hides_objects.then_some(gap)
}

/// A dump need not have every kind, so only its own objects can tell that it lacks some.
fn is_left_out(cx: Context, kind: &GroupKind) -> bool {
    let cluster = cx.cluster;
    if *kind == kinds::MACHINE {
        return cluster.groups.iter().any(|group| lacks_machines(cx, group));
    }
    if cluster.namespace_has(kind) || cluster.is_deleting() {
        return false;
    }
    if *kind == kinds::MACHINE_DEPLOYMENT {
        let counts_workers = cluster
            .resource()
            .is_some_and(|it| !it.is_stale() && it.status.worker_replicas > Some(0));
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
pub fn note_unserved_parts(cx: Context) {
    let cluster = cx.cluster;
    let templates = cluster.groups.iter().filter(|group| group.controller != ControllerKind::Pool);
    let templates = templates.filter_map(Group::spec).flat_map(GroupSpec::templates);
    let of_templates = templates.filter_map(|template| cluster.gap_at(template));
    let of_machines = cluster
        .machines()
        .flat_map(|it| [it.config.gap(), it.infrastructure.gap()])
        .flatten()
        .cloned();
    let unserved = of_templates.chain(of_machines).filter(|gap| gap.cause == GapCause::NotServed);
    unserved.for_each(|gap| cx.gaps.needed(&gap));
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
    match (cx.cluster.gap(&kinds::MACHINE).map(|gap| gap.cause), owner.status.replicas) {
        (None, _) => false,
        (Some(GapCause::NotExported), Some(counted)) => {
            group.machines.len() < desired.min(counted as usize)
        }
        (Some(GapCause::NotExported), None) => {
            desired > 0 && !cx.cluster.namespace_has(&kinds::MACHINE)
        }
        (Some(_), _) => true,
    }
}

/// A malformed object belongs to its Cluster; the other gaps are about whole kinds.
pub fn malformed(gaps: &mut Gaps) -> Vec<Finding> {
    let taken = gaps.take(|gap| matches!(gap.cause, GapCause::Malformed { .. }));
    taken
        .into_iter()
        .map(|(gap, severity)| malformed_object(Subject::Cluster, &gap).severity(severity))
        .collect()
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
