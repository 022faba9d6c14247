//! Compares the counts in fresh statuses with the objects that were read.

use std::collections::{HashMap, HashSet};

use crate::analysis::{Code, Finding, Subject};
use crate::model::{Condition, ControllerKind, Group, Resource};
use crate::rules::context::Context;
use crate::schema::conditions;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::store::GapCause;
use crate::words;

/// A status that counts more Machines than were read.
struct Shortfall {
    /// The object that has the status.
    counter: Reference,
    noun: &'static str,
    counted: usize,
    read: usize,
}

/// A Cluster adds up what its groups count, so it is asked only where no group falls short.
pub fn findings(cx: Context) -> Vec<Finding> {
    let mut findings: Vec<Finding> =
        cx.cluster.groups.iter().filter_map(|group| of_group(cx, group)).collect();
    // The topology of a Cluster that is being deleted still names the groups that have gone.
    if findings.is_empty() && !cx.cluster.is_deleting() {
        findings.extend(of_control_plane(cx));
        match of_topology(cx) {
            Some(finding) => findings.push(finding),
            None => findings.extend(of_workers(cx)),
        }
    }
    findings
}

/// Upstream: `setReplicas` in the `status.go` of each group's controller.
fn of_group(cx: Context, group: &Group) -> Option<Finding> {
    if group.has_no_machine_objects() {
        return None;
    }
    let shortfall = shortfall_in_group(group)?;
    note_unlisted(cx, &kinds::MACHINE);
    Some(shortfall.finding(Subject::Group(group.reference.clone())))
}

fn shortfall_in_group(group: &Group) -> Option<Shortfall> {
    if let Some(owner) = group.owner()
        && let Some(shortfall) =
            Shortfall::of(owner, "Machine", owner.status.replicas, group.machines.len())
    {
        return Some(shortfall);
    }
    let mut read_by_set: HashMap<&str, usize> = HashMap::new();
    for machine in &group.machines {
        if let Some(set) = &machine.set {
            *read_by_set.entry(set).or_default() += 1;
        }
    }
    for set in &group.sets {
        let read = read_by_set.get(set.name()).copied().unwrap_or(0);
        if let Some(shortfall) = Shortfall::of(set, "Machine", set.status.replicas, read) {
            return Some(shortfall);
        }
    }
    None
}

/// The Cluster copies the control plane's count, and lags behind it at the end of a rollout. So the
/// copy is used only if the control plane has no fresh count. Upstream: `setControlPlaneReplicas`
/// in `cluster_controller_status.go`.
fn of_control_plane(cx: Context) -> Option<Finding> {
    let cluster = cx.cluster.resource()?;
    let mut read = 0;
    for group in &cx.cluster.groups {
        if !group.is_control_plane() {
            continue;
        }
        let has_fresh_count =
            group.owner().is_some_and(|owner| !owner.is_stale() && owner.status.replicas.is_some());
        if has_fresh_count || group.has_no_machine_objects() {
            return None;
        }
        read += group.machines.len();
    }
    let counted = cluster.status.control_plane_replicas;
    let shortfall = Shortfall::of(cluster, "control plane Machine", counted, read)?;
    note_unlisted(cx, &kinds::MACHINE);
    Some(shortfall.finding(Subject::Cluster))
}

/// Upstream: `setWorkersReplicas` in `cluster_controller_status.go`.
fn of_workers(cx: Context) -> Option<Finding> {
    let cluster = cx.cluster.resource()?;
    let mut read = 0;
    for group in cx.cluster.workers() {
        read += match group.owner() {
            Some(pool) if group.has_no_machine_objects() => {
                pool.status.replicas.unwrap_or(0) as usize
            }
            _ => group.machines.len(),
        };
    }
    let shortfall = Shortfall::of(cluster, "worker", cluster.status.worker_replicas, read)?;
    note_unlisted(cx, &kinds::MACHINE_DEPLOYMENT);
    Some(shortfall.finding(Subject::Cluster))
}

/// A reconciled topology has a group for each entry. Upstream:
/// `reconcileTopologyReconciledCondition` in `topology/cluster/status.go`.
fn of_topology(cx: Context) -> Option<Finding> {
    let (cluster, topology) = (cx.cluster.resource()?, cx.cluster.topology()?);
    if !cluster.fresh_condition(conditions::TOPOLOGY_RECONCILED).is_some_and(Condition::is_true) {
        return None;
    }
    for (controller, kind) in [
        (ControllerKind::Deployment, kinds::MACHINE_DEPLOYMENT),
        (ControllerKind::Pool, kinds::MACHINE_POOL),
    ] {
        let mut read = HashSet::new();
        for group in cx.cluster.workers() {
            if group.controller == controller
                && let Some(entry) = topology.entry(group)
            {
                read.insert(&entry.name);
            }
        }
        let names = topology.entries(controller).iter().map(|entry| &entry.name);
        let unread: Vec<&String> = names.filter(|name| !read.contains(name)).collect();
        if unread.is_empty() {
            continue;
        }
        note_unlisted(cx, &kind);
        let message = format!(
            "The topology is reconciled, but no {} was read for {}.",
            kind.kind,
            words::list(&unread)
        );
        let finding = Finding::new(Code::Unreadable, Subject::Cluster, message);
        return Some(finding.about(&cluster.reference()).keyed(kind));
    }
    None
}

/// Notes a kind that the files lack, so that the report says how to export the rest.
fn note_unlisted(cx: Context, kind: &GroupKind) {
    if let Some(gap) = cx.cluster.gap(kind)
        && gap.cause == GapCause::NotExported
    {
        cx.gaps.note_essential(&gap);
    }
}

impl Shortfall {
    fn of<S>(
        counter: &Resource<S>,
        noun: &'static str,
        counted: Option<u32>,
        read: usize,
    ) -> Option<Self> {
        let counted = counted? as usize;
        if counted <= read || counter.is_stale() {
            return None;
        }
        Some(Self { counter: counter.reference(), noun, counted, read })
    }

    fn finding(self, subject: Subject) -> Finding {
        let Self { counter, noun, counted, read } = self;
        let message = format!(
            "The status of {counter} counts {}, but {read} {} read. Nothing is known of the rest.",
            words::count(counted, noun),
            words::agree(read, "was", "were"),
        );
        Finding::new(Code::Unreadable, subject, message)
            .about(&counter)
            .keyed(noun)
            .extent(counted - read)
    }
}
