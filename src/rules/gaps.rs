//! Turns what could not be seen into findings.

use std::collections::{BTreeMap, BTreeSet};

use super::{Context, Options, commands};
use crate::model::{ControllerKind, Fleet, Group, installation};
use crate::report::{Code, Finding, Severity};
use crate::schema::installation::ReleaseSource;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::references::Reference;
use crate::schema::release::{NEWEST, OLDEST};
use crate::store::{Gap, GapCause, ReadOutcome, Store};
use crate::words;

/// Each gap with the severity of its finding: a warning where a verdict needs what is missing.
#[derive(Default)]
pub struct Gaps(BTreeMap<Gap, Severity>);

impl Gaps {
    pub fn needed(&mut self, gap: &Gap) {
        self.add(gap.clone(), Severity::Warning);
    }

    /// The gap costs detail, and no verdict.
    pub fn wanted(&mut self, gap: &Gap) {
        self.add(gap.clone(), Severity::Info);
    }

    fn add(&mut self, gap: Gap, severity: Severity) {
        self.0
            .entry(gap)
            .and_modify(|known| *known = std::cmp::min_by_key(severity, *known, |it| it.rank()))
            .or_insert(severity);
    }

    pub fn absorb(&mut self, other: Self) {
        other.0.into_iter().for_each(|(gap, severity)| self.add(gap, severity));
    }

    /// A malformed object belongs to its Cluster; the other gaps are about whole kinds.
    pub fn take_malformed(&mut self) -> Vec<Finding> {
        let malformed = self.0.extract_if(.., |gap, _| matches!(gap.cause, GapCause::Malformed { .. }));
        malformed.map(|(gap, severity)| malformed_finding(&gap).severity(severity)).collect()
    }
}

pub fn describe(gap: &Gap) -> String {
    let kind = &gap.kind.kind;
    match &gap.cause {
        GapCause::NotExported => format!("{kind} objects that it depends on are not in the files"),
        GapCause::Forbidden => format!("this user may not list {}", gap.kind.resource()),
        GapCause::Failed(message) => format!("{} could not be listed: {message}", gap.kind.resource()),
        GapCause::Malformed { name, fault } => format!("{kind} {name} cannot be read: {fault}"),
    }
}

fn malformed_finding(gap: &Gap) -> Finding {
    let finding = Finding::new(Code::Unreadable, format!("{}.", describe(gap)));
    match &gap.cause {
        GapCause::Malformed { name, .. } => finding.about(&Reference::new(&gap.kind, name)),
        _ => finding,
    }
}

/// Notes the objects of a Cluster that are unread or may be absent, and says whether every group is known.
pub fn note_unseen_members(cx: Context, gaps: &mut Gaps) -> bool {
    let cluster = cx.cluster;
    let owners = cluster.groups.iter().filter_map(|group| group.owner.gap());
    let sets = cluster.groups.iter().flat_map(|group| &group.sets).filter_map(|set| set.fault.as_ref());
    let machines = cluster.machines().filter_map(|machine| machine.fault.as_ref());
    cluster.resource.gap().into_iter().chain(owners).chain(sets).chain(machines).for_each(|gap| gaps.needed(gap));

    let mut is_whole = cluster.resource.gap().is_none();
    for kind in [kinds::MACHINE, kinds::MACHINE_SET, kinds::MACHINE_DEPLOYMENT, kinds::MACHINE_POOL] {
        if let Some(gap) = cluster.gap(&kind).filter(|gap| gap.cause != GapCause::NotExported || is_left_out(cx, &kind))
        {
            is_whole &= kind == kinds::MACHINE || kind == kinds::MACHINE_SET;
            gaps.needed(&gap);
        }
    }
    is_whole
}

/// A dump need not have every kind, so only its own objects can tell that it lacks some.
fn is_left_out(cx: Context, kind: &GroupKind) -> bool {
    let cluster = cx.cluster;
    let in_topology = |controller| cluster.topology().is_some_and(|topology| !topology.entries(controller).is_empty());
    let counts_workers = cluster.resource().is_some_and(|it| !it.is_stale() && it.status.worker_replicas > Some(0));
    match kind {
        _ if *kind == kinds::MACHINE => cluster.groups.iter().any(|group| lacks_machines(cx, group)),
        _ if cluster.namespace_has(kind) => false,
        _ if *kind == kinds::MACHINE_DEPLOYMENT => {
            in_topology(ControllerKind::Deployment) || counts_workers && cluster.workers().next().is_none()
        }
        _ => *kind == kinds::MACHINE_POOL && in_topology(ControllerKind::Pool),
    }
}

/// Whether the group has Machines that could not be seen.
pub fn lacks_machines(cx: Context, group: &Group) -> bool {
    let Some(owner) = group.owner().filter(|owner| !owner.spec.hosted && group.controller != ControllerKind::Pool)
    else {
        return false;
    };
    let desired = group.desired_replicas().unwrap_or(0);
    match (cx.cluster.gap(&kinds::MACHINE).map(|gap| gap.cause), owner.status.replicas) {
        (None, _) => false,
        (Some(GapCause::NotExported), Some(counted)) => group.machines.len() < desired.min(counted as usize),
        (Some(GapCause::NotExported), None) => desired > 0 && !cx.cluster.namespace_has(&kinds::MACHINE),
        (Some(_), _) => true,
    }
}

pub fn outside_clusters(store: &Store, fleet: &Fleet, gaps: Gaps, options: &Options) -> Vec<Finding> {
    let (absent, unread): (Vec<_>, Vec<_>) =
        gaps.0.into_iter().partition(|(gap, _)| gap.cause == GapCause::NotExported);
    let mut findings = Vec::new();
    for (gap, severity) in unread {
        let check =
            commands::kubectl(options, ["auth", "can-i", "list", gap.kind.resource().trim_start_matches('-'), "-A"]);
        let finding = Finding::new(
            Code::Unreadable,
            format!("What depends on {} is unknown: {}.", gap.kind.kind, describe(&gap)),
        );
        findings.push(if gap.cause == GapCause::Forbidden { finding.next(check) } else { finding }.severity(severity));
    }
    if let Some(severity) = absent.iter().map(|(_, severity)| *severity).min_by_key(|it| it.rank()) {
        let kinds = words::list_up_to(absent.iter().map(|(gap, _)| &gap.kind.kind), usize::MAX);
        let message =
            format!("The files lack {kinds} objects that the report depends on; they may not have been exported.");
        findings.push(Finding::new(Code::Unreadable, message).severity(severity).next(export_command(store, options)));
    }
    for nameless in &store.nameless {
        let kind = nameless.kind.as_ref().map_or("object", |kind| &kind.kind);
        findings.push(Finding::new(Code::Unreadable, format!("One {kind} is left out: {}.", nameless.fault)));
    }
    for stray in &fleet.strays {
        findings
            .push(malformed_finding(&stray.malformed(format!("it names no Cluster in namespace {}", stray.namespace))));
    }
    findings.extend(about_the_release(store, options));
    findings.sort_by_key(|finding| finding.severity.rank());
    findings
}

fn export_command(store: &Store, options: &Options) -> String {
    let mut wanted = BTreeSet::from(kinds::MEMBERS);
    wanted.insert(kinds::CLUSTER);
    wanted.extend(store.kinds().filter(|kind| kind.is_cluster_api()).cloned());
    for (reference, _) in store.all().filter(|object| object.kind.is_cluster_api()).flat_map(|it| it.links().references)
    {
        // A template and what is cloned from it come together, whichever of them the files name.
        let (group, kind) = (&reference.kind.group, reference.kind.kind.trim_end_matches("Template"));
        let is_cloned = reference.kind.is_template() || kind.ends_with("Machine") || kind.ends_with("Config");
        wanted.insert(GroupKind::new(group, kind));
        wanted.extend(is_cloned.then(|| GroupKind::new(group, &format!("{kind}Template"))));
    }
    if wanted.contains(&kinds::KCP) {
        wanted.insert(kinds::KUBEADM_CONFIG);
    }
    let resources = wanted.iter().map(GroupKind::resource).collect::<Vec<_>>().join(",");
    commands::kubectl(options, ["get", resources.trim_start_matches('-'), "-A", "-o", "json", "--show-managed-fields"])
}

fn about_the_release(store: &Store, options: &Options) -> Vec<Finding> {
    let controllers = [options.installation.control_plane, options.installation.core];
    let mut findings = Vec::new();
    if let Some(strange) = controllers.iter().map(|it| it.releases).find(|it| installation::is_outside_known(*it)) {
        let (side, nearest) = if strange.min < OLDEST { ("older", OLDEST) } else { ("newer", NEWEST) };
        let rules =
            if strange.min < OLDEST || strange.max > NEWEST { nearest.to_string() } else { "its series".to_owned() };
        let message =
            format!("Cluster API {strange} is {side} than this tool knows, so it is judged by the rules of {rules}.");
        findings.push(Finding::new(Code::UnknownRelease, message));
    }
    let sources = [kinds::DEPLOYMENT, kinds::PROVIDER];
    let refused =
        store.coverage.iter().filter(|read| sources.contains(&read.kind) && read.outcome == ReadOutcome::Forbidden);
    let refused: BTreeSet<String> = refused.map(|read| read.kind.resource()).collect();
    if !refused.is_empty() && controllers.iter().any(|controller| controller.source > ReleaseSource::Operator) {
        let message = format!(
            "The Cluster API release is inferred, because this user may not list {} in all namespaces. --capi-version names it.",
            words::list(refused)
        );
        findings.push(Finding::new(Code::Unreadable, message).severity(Severity::Info));
    }
    findings
}
