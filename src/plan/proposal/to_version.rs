//! `plan --to-version`: the legal path from what runs to a Kubernetes version, and the writes that
//! it ends in.

use std::collections::HashMap;
use std::sync::Arc;

use super::writes::{Proposal, Route};
use crate::analysis::{Basis, Code, Finding, Subject, UpgradeStep};
use crate::apiserver::{FieldEdit, ObjectWrite};
use crate::model::{Cluster, ClusterClass, ControllerKind, Fleet, Group, TopologyEntry};
use crate::rules::{self, Options};
use crate::schema::installation::Providers;
use crate::schema::keys;
use crate::schema::providers::{Provider, ProviderBehavior};
use crate::schema::release::{self, Behavior, NEWEST, NEWEST_ANNOUNCED, Release};
use crate::schema::services::{self, Counts};
use crate::schema::version::{self, KubeVersion, Minor};
use crate::store::{Lookup, Object};
use crate::tree::{diff, json};
use crate::words;

/// When the workers follow the control plane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// When the skew limit demands it, and at the end.
    AsNeeded,
    EachMinor,
}

/// `target` may lack the patch.
pub fn to_version(fleet: &Fleet, options: &Options, target: KubeVersion, pace: Pace) -> Proposal {
    let (mut routes, mut writes) = (HashMap::new(), Vec::new());
    for (id, (route, own)) in
        fleet.ids().zip(fleet.map(|cluster| propose(cluster, options, target, pace)))
    {
        routes.insert(id.clone(), route);
        writes.extend(own);
    }
    let assumption =
        "Each step is finished before the next begins, and each version has a machine image.";
    Proposal {
        writes,
        routes: Some(routes),
        to_version: Some(target.to_string()),
        assumptions: vec![assumption.to_owned()],
        ..Proposal::default()
    }
}

fn propose(
    cluster: &Cluster,
    options: &Options,
    target: KubeVersion,
    pace: Pace,
) -> (Route, Vec<ObjectWrite>) {
    let no_route = |finding: Finding| {
        (
            Route { steps: Vec::new(), findings: vec![finding.about(&cluster.reference())] },
            Vec::new(),
        )
    };
    let asked = cluster.control_plane().and_then(Group::desired_version).and_then(Minor::of);
    let running = rules::api_servers(cluster).map(|span| (span.oldest.minor, span.newest.minor));
    let Some((control_plane, (oldest, newest))) =
        cluster.control_plane().zip(running.or(asked.zip(asked)))
    else {
        let says = "No path is given: the control plane's Kubernetes version is not known.";
        return no_route(Finding::new(Code::NotPredicted, Subject::Cluster, says));
    };
    if target.minor < newest {
        let says = format!(
            "There is no path to {target}: an API server runs {newest}, and Kubernetes has no \
             minor downgrade."
        );
        return no_route(
            Finding::new(Code::MinorDowngrade, Subject::Cluster, says)
                .basis(Basis::Desired)
                .showing(newest),
        );
    }
    let (class, release) = (cluster.class(), options.installation.core.releases.min);
    let listed = class.found().map_or(&[][..], |class| &class.spec.kubernetes_versions);
    // A ClusterClass that lists its versions supplies the patch.
    let completed = listed.iter().rfind(|version| {
        !version::has_patch(target.text) && Minor::of(version) == Some(target.minor)
    });
    let target = KubeVersion { text: completed.map_or(target.text, String::as_str), ..target };

    let topology_pace = if chains_upgrades(&class, release) { pace } else { Pace::EachMinor };
    let providers = options.installation.providers;
    let mut walk = Walk {
        control_plane,
        target,
        listed,
        release,
        providers,
        pace,
        topology_pace,
        route: Route::default(),
    };
    walk.from(oldest, cluster);
    if !walk.route.steps.is_empty() {
        walk.route.findings.extend(deferred_entries(cluster));
        walk.route.findings.extend(pinned_groups(cluster));
        walk.route.findings.extend(rules::edit_of_source(cluster, options));
        walk.route.findings.extend(one_minor_at_a_time(
            cluster,
            &class,
            target.minor.lead_over(oldest),
            release,
        ));
    }
    (walk.route, writes(cluster, target.text))
}

/// A route in the making.
struct Walk<'a> {
    control_plane: &'a Group,
    target: KubeVersion<'a>,
    /// The versions that the ClusterClass allows.
    listed: &'a [String],
    /// Of Cluster API, at this point of the route.
    release: Release,
    providers: Providers,
    pace: Pace,
    /// A topology brings its workers to each version that it is given.
    topology_pace: Pace,
    route: Route,
}

/// A worker group on the route.
struct Follower<'a> {
    group: &'a Group,
    at: Option<Minor>,
    has_moved: bool,
}

impl Walk<'_> {
    fn from(&mut self, start: Minor, cluster: &Cluster) {
        let follower = |group| Follower { group, at: oldest_minor(group), has_moved: false };
        let mut workers: Vec<Follower> = cluster.workers().map(follower).collect();
        // The control plane's own steps upgrade these.
        if cluster.node_management().is_some() {
            workers.clear();
        }
        // A topology takes its MachineDeployments in the order of its list, and then its pools.
        workers.sort_by_key(|it| {
            (it.group.controller != ControllerKind::Deployment, it.group.topology_position)
        });
        for current in (start.0..self.target.minor.0).map(Minor) {
            workers.iter_mut().for_each(|worker| self.catch_up(worker, current));
            self.upgrade_cluster_api_for(current.next());
            self.raise_control_plane(current.next());
        }
        if start == self.target.minor && !is_at(self.control_plane, self.target.text) {
            self.step(self.control_plane, self.target.to_string(), None);
        }
        for Follower { group, has_moved, .. } in workers {
            if has_moved || !is_at(group, self.target.text) {
                self.step(group, self.target.to_string(), None);
            }
            self.route.findings.extend(self.frozen(group, start));
        }
    }

    fn pace_of(&self, group: &Group) -> Pace {
        if group.is_in_topology() { self.topology_pace } else { self.pace }
    }

    /// Brings the group to `current`, if it must be there before the control plane leaves that
    /// minor.
    fn catch_up(&mut self, worker: &mut Follower, current: Minor) {
        let (group, Some(at)) = (worker.group, worker.at) else { return };
        let version = self.asked_for(current).unwrap_or_else(|| self.name(current));
        if at.is_too_old_for(current.next()) {
            let says = format!(
                "{} must be upgraded before the control plane goes to {}, or it would be past the \
                 skew limit.",
                group.reference,
                current.next()
            );
            self.route
                .findings
                .push(Finding::of_group(Code::Prerequisite, group, says).keyed(current));
            self.step(group, version, Some("first: it is at the skew limit"));
        } else if at < current && self.pace_of(group) == Pace::EachMinor {
            self.step(group, version, None);
        } else {
            return;
        }
        (worker.at, worker.has_moved) = (Some(current), true);
    }

    /// kubeadm joins a node only to a control plane of its own minor. Upstream:
    /// `kubeadmVersionPreflightCheck` in `machineset_preflight.go`.
    fn frozen(&self, group: &Group, start: Minor) -> Option<Finding> {
        let is_left_behind =
            self.target.minor.lead_over(start) > 1 && self.pace_of(group) == Pace::AsNeeded;
        let says = format!(
            "{} joins with kubeadm, so it can neither scale up nor be remediated while the \
             control plane is on a later minor, which is nearly all of this path. \
             --workers-each-minor gives a path that keeps it in step.",
            group.reference
        );
        (is_left_behind && group.joins_with_kubeadm())
            .then(|| Finding::of_group(Code::KubeadmJoin, group, says).basis(Basis::Desired))
    }

    fn raise_control_plane(&mut self, minor: Minor) {
        match self.asked_for(minor) {
            Some(version) if minor != self.target.minor => {
                self.step(self.control_plane, version, Some("under way"))
            }
            _ => self.step(self.control_plane, self.name(minor), None),
        }
    }

    fn upgrade_cluster_api_for(&mut self, minor: Minor) {
        let supports = |release: &Release| {
            release.tested_kubernetes().is_none_or(|tested| minor.0 <= *tested.end())
        };
        let (running, control_plane) = (self.release, self.control_plane);
        if supports(&running.last_known_patch().unwrap_or(running)) {
            return;
        }
        let prerequisite =
            |says: String| Finding::of_group(Code::Prerequisite, control_plane, says).keyed(minor);
        if running.last_known_patch().is_some() {
            return self.route.findings.push(prerequisite(format!(
                "Whether Cluster API {running} supports Kubernetes {minor} is not known here; \
                 check its release notes first."
            )));
        }
        let Some(needed) = Release::all_announced().find(|it| *it > running && supports(it)) else {
            self.release = release::v1(NEWEST.minor + 1, 0);
            let says = format!(
                "No Cluster API release up to {NEWEST_ANNOUNCED} supports Kubernetes {minor}; \
                 a later one has to be installed first."
            );
            let needs = format!("a Cluster API later than {NEWEST_ANNOUNCED} first");
            return self.route.findings.push(prerequisite(says).needing(needs));
        };
        self.release = needed;
        let says = format!(
            "Cluster API must be {needed} or later before the control plane goes to {minor}; \
             {running} does not support it. plan --upgrade-capi shows what that replaces."
        );
        self.route.findings.push(prerequisite(says).needing(format!("Cluster API {needed} first")));
        self.route.steps.push(UpgradeStep {
            group: None,
            version: needed.to_string(),
            machines: None,
            notes: vec!["or later"],
        });
    }

    /// The version in the control plane's spec, if it is of `minor`.
    fn asked_for(&self, minor: Minor) -> Option<String> {
        self.control_plane
            .desired_version()
            .filter(|version| Minor::of(version) == Some(minor))
            .map(str::to_owned)
    }

    /// No patch is made up for a step on the way.
    fn name(&self, minor: Minor) -> String {
        if minor == self.target.minor {
            return self.target.to_string();
        }
        self.listed
            .iter()
            .rfind(|version| Minor::of(version) == Some(minor))
            .cloned()
            .unwrap_or(minor.to_string())
    }

    fn step(&mut self, group: &Group, version: String, note: Option<&'static str>) {
        let (machines, how) = match group.controller {
            ControllerKind::KubeadmControlPlane | ControllerKind::Deployment
                if group.takes_version_in_place() =>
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
        let lacks_build = names_build(group) && version::suffix(&version).is_none();
        let notes = note
            .into_iter()
            .chain(how)
            .chain(lacks_build.then_some("add the build after +"))
            .collect();
        self.route.steps.push(UpgradeStep {
            group: Some(group.reference.clone()),
            version,
            machines,
            notes,
        });
    }

    /// How many Machines another provider replaces for a version, and a note on it.
    fn by_provider(&self, group: &Group) -> (Option<usize>, Option<&'static str>) {
        if group.service().node_management.is_some() {
            return (Some(0), Some("every Machine, in place"));
        }
        let known =
            group.provider().filter(|it| self.providers.get(*it).has(ProviderBehavior::KnownRules));
        match known.zip(group.owner()) {
            Some(_) if group.takes_version_in_place() => (Some(0), Some("in place")),
            Some(_) => (group.desired_replicas(), None),
            None => (None, Some("its provider decides what is replaced")),
        }
    }
}

fn running_versions(group: &Group) -> impl Iterator<Item = &str> {
    group.machines.iter().filter_map(|machine| machine.running_version().or(machine.version()))
}

fn oldest_minor(group: &Group) -> Option<Minor> {
    running_versions(group).chain(group.desired_version()).filter_map(Minor::of).min()
}

fn is_at(group: &Group, target: &str) -> bool {
    let has_reached = |running: &str| {
        version::same_release(running, target) || only_minor_counts(group, running, target)
    };
    group.desired_version().is_none_or(|desired| asks_for(group, desired, target))
        && running_versions(group).all(has_reached)
        && !rules::is_upgrading(group)
}

/// A target without a build leaves a distribution's build as it is.
fn asks_for(group: &Group, written: &str, target: &str) -> bool {
    if names_build(group) && version::suffix(target).is_none() {
        return version::same_release(written, target);
    }
    version::asks_for(written, target) || only_minor_counts(group, written, target)
}

/// Whether the group runs a distribution whose versions name a build, such as `+rke2r1`.
fn names_build(group: &Group) -> bool {
    let bootstrap = group.spec().and_then(|spec| spec.template.spec.bootstrap.config_ref.as_ref());
    let is_distribution = group.service().counts == Counts::Build
        || bootstrap.is_some_and(|it| Provider::of_config(&it.kind).is_some());
    is_distribution && group.desired_version().is_some_and(|version| version.contains('+'))
}

fn only_minor_counts(group: &Group, version: &str, target: &str) -> bool {
    let picks_patch =
        group.service().counts == Counts::Minor || services::has_patch_of_its_own(version);
    picks_patch && Minor::of(version) == Minor::of(target)
}

fn chains_upgrades(class: &Lookup<ClusterClass>, release: Release) -> bool {
    release.has(Behavior::ChainedUpgrades)
        && class.found().is_some_and(|class| class.spec.plans_upgrades())
}

fn prerequisite(cluster: &Cluster, says: String) -> Finding {
    Finding::new(Code::Prerequisite, Subject::Cluster, says).about(&cluster.reference())
}

fn deferred_entries(cluster: &Cluster) -> Option<Finding> {
    let topology = cluster.topology()?;
    let entries = [ControllerKind::Deployment, ControllerKind::Pool]
        .into_iter()
        .flat_map(|kind| topology.entries(kind));
    let is_held = |entry: &&TopologyEntry| {
        [keys::DEFER_UPGRADE, keys::HOLD_UPGRADE_SEQUENCE]
            .iter()
            .any(|key| entry.metadata.is_annotated(key))
    };
    let held: Vec<&String> = entries.filter(is_held).map(|entry| &entry.name).collect();
    let says = format!(
        "The topology defers the upgrade of {}; remove that annotation first.",
        words::list(&held)
    );
    (!held.is_empty())
        .then(|| prerequisite(cluster, says).keyed(held).needing("its deferral lifted".into()))
}

fn pinned_groups(cluster: &Cluster) -> Option<Finding> {
    let topology = cluster.topology()?;
    let pinned = cluster.workers().filter(|group| topology.pinned_version(group).is_some());
    let pinned: Vec<_> = pinned.map(|group| &group.reference).collect();
    let says = format!(
        "The topology pins the version of {}. Raise it there too; that is not predicted.",
        words::list(&pinned)
    );
    (!pinned.is_empty())
        .then(|| prerequisite(cluster, says).keyed(pinned).needing("its pins raised".into()))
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
    let is_open = release.has(Behavior::ChainedUpgrades) && class.gap().is_some();
    let start = if is_open {
        "The ClusterClass was not seen. Unless it plans chained upgrades, raise"
    } else {
        "Raise"
    };
    let says = format!(
        "{start} spec.topology.version one minor at a time. The topology then upgrades its \
         workers after each minor, so they are replaced once for each."
    );
    Some(prerequisite(cluster, says).keyed(is_open))
}

/// What the operator writes in the end: the topology's version, and that of each group outside it.
fn writes(cluster: &Cluster, target: &str) -> Vec<ObjectWrite> {
    let mut writes = Vec::new();
    if let Some((resource, topology)) = cluster.resource().zip(cluster.topology())
        && !cluster.control_plane().is_some_and(|group| asks_for(group, &topology.version, target))
    {
        writes.extend(set_version(&resource.object, "spec.topology.version", target));
    }
    for group in cluster.groups.iter().filter(|group| !group.is_in_topology()) {
        let Some((object, field)) = version_field(cluster, group) else { continue };
        let Ok(value) = object.value() else { continue };
        if !json::text(&value, &field).is_some_and(|written| asks_for(group, written, target)) {
            writes.extend(set_version(&object, &field, target));
        }
    }
    writes
}

/// None for a group that has no version of its own.
fn version_field(cluster: &Cluster, group: &Group) -> Option<(Arc<Object>, String)> {
    let owner = group.owner().filter(|_| group.controller.has_owner())?;
    if group.is_control_plane() {
        return Some((owner.object.clone(), format!("spec.{}", group.service().version_field)));
    }
    if cluster.node_management().is_some() {
        return None;
    }
    let Some(pool) = rules::Pool::of(cluster, group) else {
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
