//! `plan --to-version`: works out the upgrade path from the versions that run to a Kubernetes
//! version, and the writes that the path ends in.

use std::collections::HashMap;
use std::sync::Arc;

use super::writes::{Proposal, UpgradePath};
use crate::analysis::{Basis, Code, Finding, Subject, UpgradeStep};
use crate::apiserver::{FieldEdit, ObjectWrite};
use crate::model::{Cluster, ClusterClass, ControllerKind, Fleet, Group, TopologyEntry};
use crate::rules::{self, Options};
use crate::schema::installation::Providers;
use crate::schema::keys;
use crate::schema::providers::{Provider, ProviderBehavior};
use crate::schema::release::{self, Behavior, NEWEST, NEWEST_ANNOUNCED, Release};
use crate::schema::services::{self, VersionPrecision};
use crate::schema::version::{self, KubeVersion, Minor};
use crate::store::{Lookup, Object};
use crate::tree::{diff, json};
use crate::words;

/// When the workers follow the control plane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorkerPace {
    /// The workers are upgraded when the skew limit demands it, and at the end.
    AsNeeded,
    EachMinor,
}

/// `target` may lack the patch.
pub fn to_version(
    fleet: &Fleet,
    options: &Options,
    target: KubeVersion,
    pace: WorkerPace,
) -> Proposal {
    let upgrades = fleet.map(|cluster| propose(cluster, options, target, pace));
    let mut upgrade_paths = HashMap::new();
    let mut writes = Vec::new();
    for (id, (path, cluster_writes)) in fleet.ids().zip(upgrades) {
        upgrade_paths.insert(id.clone(), path);
        writes.extend(cluster_writes);
    }
    let assumption =
        "Each step is finished before the next begins, and each version has a machine image.";
    Proposal {
        writes,
        upgrade_paths: Some(upgrade_paths),
        to_version: Some(target.to_string()),
        assumptions: vec![assumption.to_owned()],
        ..Proposal::default()
    }
}

fn propose(
    cluster: &Cluster,
    options: &Options,
    target: KubeVersion,
    pace: WorkerPace,
) -> (UpgradePath, Vec<ObjectWrite>) {
    let (Some(control_plane), Some((oldest, newest))) =
        (cluster.control_plane(), api_server_minors(cluster))
    else {
        let message =
            "No upgrade path is given: the control plane's Kubernetes version is not known.";
        return no_path(cluster, Finding::new(Code::NotPredicted, Subject::Cluster, message));
    };
    if target.minor < newest {
        let message = format!(
            "There is no upgrade path to {target}: an API server runs {newest}, and Kubernetes \
             cannot be downgraded to an older minor."
        );
        let finding = Finding::new(Code::MinorDowngrade, Subject::Cluster, message);
        return no_path(cluster, finding.basis(Basis::Desired).with_values(newest));
    }
    let class = cluster.class();
    let release = options.installation.core.releases.min;
    let class_versions: &[String] = match class.found() {
        Some(class) => &class.spec.kubernetes_versions,
        None => &[],
    };
    // A ClusterClass that lists its versions supplies the patch.
    let mut target = target;
    if !version::has_patch(target.text)
        && let Some(listed) = last_of_minor(class_versions, target.minor)
    {
        target.text = listed;
    }

    let mut builder = PathBuilder {
        control_plane,
        target,
        class_versions,
        release,
        providers: options.installation.providers,
        pace,
        topology_pace: if chains_upgrades(&class, release) { pace } else { WorkerPace::EachMinor },
        path: UpgradePath::default(),
    };
    builder.add_steps(oldest, cluster);
    let mut path = builder.path;
    if !path.steps.is_empty() {
        let minors = target.minor.minors_ahead_of(oldest);
        path.findings.extend(deferred_entries(cluster));
        path.findings.extend(pinned_groups(cluster));
        path.findings.extend(rules::where_to_edit_version(cluster, options));
        path.findings.extend(one_minor_at_a_time(cluster, &class, minors, release));
    }
    (path, writes(cluster, target.text))
}

fn no_path(cluster: &Cluster, why: Finding) -> (UpgradePath, Vec<ObjectWrite>) {
    let findings = vec![why.about(&cluster.reference())];
    (UpgradePath { steps: Vec::new(), findings }, Vec::new())
}

/// Returns the oldest and the newest minor that an API server runs. Where that is not known, the
/// control plane's spec stands in.
fn api_server_minors(cluster: &Cluster) -> Option<(Minor, Minor)> {
    if let Some(running) = rules::api_servers(cluster) {
        return Some((running.oldest.minor, running.newest.minor));
    }
    let desired = Minor::of(cluster.control_plane()?.desired_version()?)?;
    Some((desired, desired))
}

fn last_of_minor(versions: &[String], minor: Minor) -> Option<&str> {
    versions.iter().map(String::as_str).rfind(|version| Minor::of(version) == Some(minor))
}

/// Builds one Cluster's upgrade path, a step at a time.
struct PathBuilder<'a> {
    control_plane: &'a Group,
    target: KubeVersion<'a>,
    /// The versions that the ClusterClass allows.
    class_versions: &'a [String],
    /// The release of Cluster API that runs at this point of the path.
    release: Release,
    providers: Providers,
    pace: WorkerPace,
    /// A topology brings its workers to each version that it is given.
    topology_pace: WorkerPace,
    path: UpgradePath,
}

/// How far along the path a worker group has come.
struct WorkerProgress<'a> {
    group: &'a Group,
    /// The oldest minor that the group has at this point of the path.
    at: Option<Minor>,
    has_step: bool,
}

impl PathBuilder<'_> {
    /// `start` is the oldest minor that an API server runs.
    fn add_steps(&mut self, start: Minor, cluster: &Cluster) {
        let mut workers = Vec::new();
        // A distribution that manages the nodes upgrades the workers with the control plane.
        if cluster.node_management().is_none() {
            for group in cluster.workers() {
                workers.push(WorkerProgress { group, at: oldest_minor(group), has_step: false });
            }
        }
        // A topology takes its MachineDeployments in the order of its list, and then its pools.
        workers.sort_by_key(|WorkerProgress { group, .. }| {
            (group.controller != ControllerKind::Deployment, group.topology_position)
        });
        for current in (start.0..self.target.minor.0).map(Minor) {
            for worker in &mut workers {
                self.catch_up(worker, current);
            }
            self.upgrade_cluster_api_for(current.next());
            self.raise_control_plane(current.next());
        }
        if start == self.target.minor && !is_at(self.control_plane, self.target.text) {
            self.add_step(self.control_plane, self.target.to_string(), None);
        }
        for WorkerProgress { group, has_step, .. } in workers {
            if has_step || !is_at(group, self.target.text) {
                self.add_step(group, self.target.to_string(), None);
            }
            self.path.findings.extend(self.cannot_join_meanwhile(group, start));
        }
    }

    fn pace_of(&self, group: &Group) -> WorkerPace {
        if group.is_in_topology() { self.topology_pace } else { self.pace }
    }

    /// Brings the group to `current`, if it must be there before the control plane leaves that
    /// minor.
    fn catch_up(&mut self, worker: &mut WorkerProgress, current: Minor) {
        let group = worker.group;
        let Some(at) = worker.at else { return };
        let version = self.desired_version_of(current).unwrap_or_else(|| self.version_for(current));
        if at.is_too_old_for(current.next()) {
            let message = format!(
                "{} must be upgraded before the control plane goes to {}, or it would be past the \
                 skew limit.",
                group.reference,
                current.next()
            );
            self.path
                .findings
                .push(Finding::of_group(Code::Prerequisite, group, message).keyed(current));
            self.add_step(group, version, Some("must go first: it is at the skew limit"));
        } else if at < current && self.pace_of(group) == WorkerPace::EachMinor {
            self.add_step(group, version, None);
        } else {
            return;
        }
        worker.at = Some(current);
        worker.has_step = true;
    }

    /// kubeadm joins a node only to a control plane of its own minor. Upstream:
    /// `kubeadmVersionPreflightCheck` in `machineset_preflight.go`.
    fn cannot_join_meanwhile(&self, group: &Group, start: Minor) -> Option<Finding> {
        let is_left_behind = self.target.minor.minors_ahead_of(start) > 1
            && self.pace_of(group) == WorkerPace::AsNeeded;
        if !is_left_behind || !group.joins_with_kubeadm() {
            return None;
        }
        let message = format!(
            "{} joins with kubeadm, so it could neither scale up nor be remediated while the \
             control plane is on a later minor, which is for nearly all of this upgrade. \
             --workers-each-minor gives a path that keeps it in step.",
            group.reference
        );
        Some(Finding::of_group(Code::KubeadmJoin, group, message).basis(Basis::Desired))
    }

    fn raise_control_plane(&mut self, minor: Minor) {
        match self.desired_version_of(minor) {
            Some(version) if minor != self.target.minor => {
                self.add_step(self.control_plane, version, Some("under way"))
            }
            _ => self.add_step(self.control_plane, self.version_for(minor), None),
        }
    }

    fn upgrade_cluster_api_for(&mut self, minor: Minor) {
        let running = self.release;
        if supports(running.last_known_patch().unwrap_or(running), minor) {
            return;
        }
        if running.last_known_patch().is_some() {
            let message = format!(
                "This tool does not know whether Cluster API {running} supports Kubernetes \
                 {minor}; check its release notes first."
            );
            self.path.findings.push(self.release_prerequisite(minor, message));
            return;
        }
        let mut later = Release::all_announced().filter(|release| *release > running);
        let Some(needed) = later.find(|release| supports(*release, minor)) else {
            self.release = release::v1(NEWEST.minor + 1, 0);
            let message = format!(
                "No Cluster API release up to {NEWEST_ANNOUNCED} supports Kubernetes {minor}; \
                 a later one has to be installed first."
            );
            let needs = format!("a Cluster API later than {NEWEST_ANNOUNCED} first");
            self.path
                .findings
                .push(self.release_prerequisite(minor, message).with_short_remedy(needs));
            return;
        };
        self.release = needed;
        let message = format!(
            "Cluster API must be {needed} or later before the control plane goes to {minor}; \
             {running} does not support it. plan --upgrade-capi shows what that replaces."
        );
        let needs = format!("Cluster API {needed} first");
        self.path.findings.push(self.release_prerequisite(minor, message).with_short_remedy(needs));
        self.path.steps.push(UpgradeStep {
            group: None,
            version: needed.to_string(),
            machines: None,
            notes: vec!["or later"],
        });
    }

    fn release_prerequisite(&self, minor: Minor, message: String) -> Finding {
        Finding::of_group(Code::Prerequisite, self.control_plane, message).keyed(minor)
    }

    /// Returns the version in the control plane's spec, if it is of `minor`.
    fn desired_version_of(&self, minor: Minor) -> Option<String> {
        let desired = self.control_plane.desired_version()?;
        if Minor::of(desired) == Some(minor) { Some(desired.to_owned()) } else { None }
    }

    /// Returns the version for the step to `minor`. A step on the way gets a patch only if the
    /// ClusterClass lists one, since none is made up.
    fn version_for(&self, minor: Minor) -> String {
        if minor == self.target.minor {
            return self.target.to_string();
        }
        match last_of_minor(self.class_versions, minor) {
            Some(version) => version.to_owned(),
            None => minor.to_string(),
        }
    }

    fn add_step(&mut self, group: &Group, version: String, note: Option<&'static str>) {
        let (machines, how) = match group.controller {
            ControllerKind::KubeadmControlPlane | ControllerKind::Deployment
                if group.upgrades_in_place() =>
            {
                (Some(0), Some("in place"))
            }
            ControllerKind::KubeadmControlPlane | ControllerKind::Deployment => {
                (group.desired_replicas().or(Some(group.machines.len())), None)
            }
            ControllerKind::OtherControlPlane | ControllerKind::OtherOwner => {
                self.by_provider(group)
            }
            ControllerKind::Pool => (group.desired_replicas(), Some("its provider decides how")),
            ControllerKind::Set
            | ControllerKind::LoneMachine
            | ControllerKind::LoneControlPlaneMachine => {
                (Some(group.machines.len()), Some("by hand: nothing rolls these Machines"))
            }
        };
        let mut notes = Vec::from_iter(note);
        notes.extend(how);
        if has_build_suffix(group) && version::suffix(&version).is_none() {
            notes.push("append your distribution's +build suffix");
        }
        self.path.steps.push(UpgradeStep {
            group: Some(group.reference.clone()),
            version,
            machines,
            notes,
        });
    }

    /// Returns how many Machines another provider replaces for a new version, and a note on how.
    fn by_provider(&self, group: &Group) -> (Option<usize>, Option<&'static str>) {
        if group.service().node_management.is_some() {
            return (Some(0), Some("every Machine, in place"));
        }
        let has_known_rules = group
            .provider()
            .is_some_and(|provider| self.providers.get(provider).has(ProviderBehavior::KnownRules));
        if !has_known_rules || group.owner().is_none() {
            return (None, Some("its provider decides what is replaced"));
        }
        if group.upgrades_in_place() {
            return (Some(0), Some("in place"));
        }
        (group.desired_replicas(), None)
    }
}

/// Whether `minor` is no newer than the newest Kubernetes that the release was tested with.
fn supports(release: Release, minor: Minor) -> bool {
    release.tested_kubernetes().is_none_or(|tested| minor.0 <= *tested.end())
}

fn running_versions(group: &Group) -> impl Iterator<Item = &str> {
    group.machines.iter().filter_map(|machine| machine.running_version().or(machine.version()))
}

fn oldest_minor(group: &Group) -> Option<Minor> {
    running_versions(group).chain(group.desired_version()).filter_map(Minor::of).min()
}

/// Whether the group's spec names `target`, and the group has finished its upgrade to it.
fn is_at(group: &Group, target: &str) -> bool {
    if let Some(desired) = group.desired_version()
        && !names_target(group, desired, target)
    {
        return false;
    }
    for running in running_versions(group) {
        if !version::same_release(running, target) && !only_minor_counts(group, running, target) {
            return false;
        }
    }
    !rules::is_upgrading(group)
}

/// Whether the version that is `written` in a spec needs no edit for `target`. A target without a
/// build suffix leaves a distribution's suffix as it is.
fn names_target(group: &Group, written: &str, target: &str) -> bool {
    if has_build_suffix(group) && version::suffix(target).is_none() {
        return version::same_release(written, target);
    }
    version::is_already_set_to(written, target) || only_minor_counts(group, written, target)
}

/// Whether the group runs a distribution whose versions name a build, such as `+rke2r1`.
fn has_build_suffix(group: &Group) -> bool {
    let bootstrap = group.spec().and_then(|spec| spec.template.spec.bootstrap.config_ref.as_ref());
    let is_distribution = group.service().precision == VersionPrecision::Build
        || bootstrap.is_some_and(|config| Provider::of_config(&config.kind).is_some());
    is_distribution && group.desired_version().is_some_and(|version| version.contains('+'))
}

/// Whether the group's provider picks the patch itself, and `version` is of the target's minor.
fn only_minor_counts(group: &Group, version: &str, target: &str) -> bool {
    let picks_patch = group.service().precision == VersionPrecision::Minor
        || services::has_patch_of_its_own(version);
    picks_patch && Minor::of(version) == Minor::of(target)
}

fn chains_upgrades(class: &Lookup<ClusterClass>, release: Release) -> bool {
    release.has(Behavior::ChainedUpgrades)
        && class.found().is_some_and(|class| class.spec.plans_upgrades())
}

fn prerequisite(cluster: &Cluster, message: String) -> Finding {
    Finding::new(Code::Prerequisite, Subject::Cluster, message).about(&cluster.reference())
}

fn deferred_entries(cluster: &Cluster) -> Option<Finding> {
    let topology = cluster.topology()?;
    let mut held = Vec::new();
    for kind in [ControllerKind::Deployment, ControllerKind::Pool] {
        for TopologyEntry { name, metadata, .. } in topology.entries(kind) {
            if metadata.is_annotated(keys::DEFER_UPGRADE)
                || metadata.is_annotated(keys::HOLD_UPGRADE_SEQUENCE)
            {
                held.push(name);
            }
        }
    }
    if held.is_empty() {
        return None;
    }
    let message = format!(
        "The topology defers the upgrade of {}; remove that annotation first.",
        words::list(&held)
    );
    Some(prerequisite(cluster, message).keyed(held).with_short_remedy("its deferral lifted".into()))
}

fn pinned_groups(cluster: &Cluster) -> Option<Finding> {
    let topology = cluster.topology()?;
    let mut pinned = Vec::new();
    for group in cluster.workers() {
        if topology.pinned_version(group).is_some() {
            pinned.push(&group.reference);
        }
    }
    if pinned.is_empty() {
        return None;
    }
    let message = format!(
        "The topology pins the version of {}. Raise it there too; that is not predicted.",
        words::list(&pinned)
    );
    Some(
        prerequisite(cluster, message)
            .keyed(pinned)
            .with_short_remedy("its pinned versions raised".into()),
    )
}

fn one_minor_at_a_time(
    cluster: &Cluster,
    class: &Lookup<ClusterClass>,
    minors: u32,
    release: Release,
) -> Option<Finding> {
    if cluster.topology().is_none() || minors <= 1 || chains_upgrades(class, release) {
        return None;
    }
    let is_class_unseen = release.has(Behavior::ChainedUpgrades) && class.gap().is_some();
    let start = if is_class_unseen {
        "The ClusterClass was not seen. Unless it plans chained upgrades, raise"
    } else {
        "Raise"
    };
    let message = format!(
        "{start} spec.topology.version one minor at a time. The topology would upgrade its workers \
         after each minor, so they would be replaced once for each."
    );
    Some(prerequisite(cluster, message).keyed(is_class_unseen))
}

/// Returns what the operator writes in the end: the topology's version, and that of each group
/// outside the topology.
fn writes(cluster: &Cluster, target: &str) -> Vec<ObjectWrite> {
    let mut writes = Vec::new();
    if let Some(resource) = cluster.resource()
        && let Some(topology) = cluster.topology()
        && !cluster
            .control_plane()
            .is_some_and(|group| names_target(group, &topology.version, target))
    {
        writes.extend(set_version(&resource.object, "spec.topology.version", target));
    }
    for group in cluster.groups.iter().filter(|group| !group.is_in_topology()) {
        let Some((object, field)) = version_field(cluster, group) else { continue };
        let Ok(value) = object.value() else { continue };
        if !json::text(&value, &field).is_some_and(|written| names_target(group, written, target)) {
            writes.extend(set_version(&object, &field, target));
        }
    }
    writes
}

/// Returns the object and the field that hold the group's version, or None for a group that has no
/// version of its own.
fn version_field(cluster: &Cluster, group: &Group) -> Option<(Arc<Object>, String)> {
    if !group.controller.has_owner() {
        return None;
    }
    let owner = group.owner()?;
    if group.is_control_plane() {
        return Some((owner.object.clone(), format!("spec.{}", group.service().version_field)));
    }
    if cluster.node_management().is_some() {
        return None;
    }
    let Some(pool) = rules::ProviderPool::of(cluster, group) else {
        return Some((owner.object.clone(), "spec.template.spec.version".to_owned()));
    };
    let (object, field) = pool.version_field();
    Some((cluster.provider_object(object).found()?.object.clone(), field.to_owned()))
}

fn set_version(live: &Arc<Object>, field: &str, target: &str) -> Option<ObjectWrite> {
    let before = live.value().ok()?;
    let mut after = before.clone();
    json::set(&mut after, field, target);
    let fields = diff::diff(&before, &after).into_iter().map(FieldEdit::certain).collect();
    Some(ObjectWrite::update(live, before, after, fields))
}
