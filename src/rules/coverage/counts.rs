//! What a fresh status counts, against what was read.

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
        findings.extend(of_topology(cx).or_else(|| of_workers(cx)));
    }
    findings
}

/// Upstream: `setReplicas` in the `status.go` of each group's controller.
fn of_group(cx: Context, group: &Group) -> Option<Finding> {
    if group.has_no_machine_objects() {
        return None;
    }
    let mut read: HashMap<&str, usize> = HashMap::new();
    group
        .machines
        .iter()
        .filter_map(|it| it.set.as_deref())
        .for_each(|set| *read.entry(set).or_default() += 1);
    let of_set = |set: &Resource<_>| {
        Shortfall::of(
            set,
            "Machine",
            set.status.replicas,
            read.get(set.name()).copied().unwrap_or(0),
        )
    };
    let own = group
        .owner()
        .and_then(|it| Shortfall::of(it, "Machine", it.status.replicas, group.machines.len()));
    let shortfall = own.or_else(|| group.sets.iter().find_map(of_set))?;
    note_unlisted(cx, &kinds::MACHINE);
    Some(shortfall.finding(Subject::Group(group.reference.clone())))
}

/// The Cluster copies this count, and trails it at the end of a rollout, so a fresh original goes
/// first. Upstream: `setControlPlaneReplicas` in `cluster_controller_status.go`.
fn of_control_plane(cx: Context) -> Option<Finding> {
    let (cluster, groups) =
        (cx.cluster.resource()?, || cx.cluster.groups.iter().filter(|it| it.is_control_plane()));
    let counts_itself = |group: &Group| {
        group.owner().is_some_and(|it| !it.is_stale() && it.status.replicas.is_some())
    };
    if groups().any(|group| counts_itself(group) || group.has_no_machine_objects()) {
        return None;
    }
    let read = groups().map(|group| group.machines.len()).sum();
    let shortfall = Shortfall::of(
        cluster,
        "control plane Machine",
        cluster.status.control_plane_replicas,
        read,
    )?;
    note_unlisted(cx, &kinds::MACHINE);
    Some(shortfall.finding(Subject::Cluster))
}

/// Upstream: `setWorkersReplicas` in `cluster_controller_status.go`.
fn of_workers(cx: Context) -> Option<Finding> {
    let cluster = cx.cluster.resource()?;
    let size = |group: &Group| match group.owner() {
        Some(pool) if group.has_no_machine_objects() => pool.status.replicas.unwrap_or(0) as usize,
        _ => group.machines.len(),
    };
    let read = cx.cluster.workers().map(size).sum();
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
    let lists = [
        (ControllerKind::Deployment, kinds::MACHINE_DEPLOYMENT),
        (ControllerKind::Pool, kinds::MACHINE_POOL),
    ];
    lists.into_iter().find_map(|(controller, kind)| {
        let groups = cx.cluster.workers().filter(|group| group.controller == controller);
        let read: HashSet<&String> =
            groups.filter_map(|group| Some(&topology.entry(group)?.name)).collect();
        let names = topology.entries(controller).iter().map(|entry| &entry.name);
        let unread: Vec<&String> = names.filter(|name| !read.contains(name)).collect();
        if unread.is_empty() || cluster.is_deleting() {
            return None;
        }
        note_unlisted(cx, &kind);
        let says = format!(
            "The topology is reconciled, but no {} was read for {}.",
            kind.kind,
            words::list(&unread)
        );
        Some(
            Finding::new(Code::Unreadable, Subject::Cluster, says)
                .about(&cluster.reference())
                .keyed(kind),
        )
    })
}

/// So that the report on files says how to export the rest.
fn note_unlisted(cx: Context, kind: &GroupKind) {
    if let Some(gap) = cx.cluster.gap(kind).filter(|gap| gap.cause == GapCause::NotExported) {
        cx.gaps.needed(&gap);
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
        (counted > read && !counter.is_stale()).then(|| Self {
            counter: counter.reference(),
            noun,
            counted,
            read,
        })
    }

    fn finding(self, subject: Subject) -> Finding {
        let Self { counter, noun, counted, read } = self;
        let says = format!(
            "The status of {counter} counts {}, but {read} {} read. Nothing is known of the rest.",
            words::count(counted, noun),
            words::agree(read, "was", "were"),
        );
        Finding::new(Code::Unreadable, subject, says)
            .about(&counter)
            .keyed(noun)
            .extent(counted - read)
    }
}
