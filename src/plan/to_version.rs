//! `plan --to-version`: the legal path from what runs to a Kubernetes version.

use crate::model::{Cluster, ClusterId, ControllerKind, Fleet, Group, TopologyEntry};
use crate::report::{self, Basis, Code, Finding, Plan, Report, UpgradeStep};
use crate::rules::{self, Options};
use crate::schema::references::Reference;
use crate::schema::release::{self, Behavior, NEWEST, Release};
use crate::schema::version::{self, Minor};
use crate::schema::{keys, kinds};
use crate::store::{Scope, Store};
use crate::tree::json;
use crate::words;

/// `target` is a Kubernetes version with its `v`; it may lack the patch.
pub fn to_version(store: &Store, scope: &Scope, options: &Options, target: &str, goal: Minor) -> Report {
    let mut report = rules::report(store, scope, options);
    let (fleet, mut changed) = (Fleet::new(store, scope), store.clone());
    let routes: Vec<Route> =
        fleet.clusters().map(|cluster| Route::find(&cluster, store, options, target, goal, &mut changed)).collect();
    let after = Fleet::new(&changed, scope);
    for (told, route) in report.clusters.iter_mut().zip(routes) {
        let id = ClusterId { namespace: told.namespace.clone(), name: told.name.clone() };
        // The verdicts are those of the goal. Its findings are not: no step of the path skips a minor.
        let at_goal =
            report::Cluster { findings: told.findings.clone(), ..rules::cluster(&after.cluster(&id), options) };
        *told = super::compare(told, at_goal);
        told.findings.extend(route.findings);
        told.steps = route.steps;
    }
    let plan = Plan {
        assumptions: vec![
            "Each step is finished before the next begins, and each version has a machine image.".to_owned(),
        ],
        ..Plan::default()
    };
    super::conclude(report, plan, |cluster, group| cluster.steps.iter().any(|step| step.group == Some(group.object())))
}

#[derive(Default)]
struct Route {
    steps: Vec<UpgradeStep>,
    findings: Vec<Finding>,
}

impl Route {
    fn find(
        cluster: &Cluster,
        store: &Store,
        options: &Options,
        target: &str,
        goal: Minor,
        changed: &mut Store,
    ) -> Self {
        let mut route = Self::default();
        let object = Reference::new(&kinds::CLUSTER, &cluster.name);
        let asked = cluster.control_plane().and_then(Group::desired_version).and_then(Minor::of);
        let running = rules::api_servers(cluster).map(|span| (span.oldest.minor, span.newest.minor));
        match (cluster.control_plane(), running.or(asked.map(|minor| (minor, minor)))) {
            (Some(_), Some((_, newest))) if goal < newest => {
                let message = format!(
                    "There is no path to {target}: an API server runs {newest}, and Kubernetes has no minor downgrade."
                );
                route.findings.push(Finding::new(Code::MinorDowngrade, message).basis(Basis::Desired).about(&object));
            }
            (Some(control_plane), Some((oldest, _))) => {
                let class = super::topology::class_of(store, cluster);
                let listed: Vec<&str> = class
                    .iter()
                    .flat_map(|it| json::items(it, "spec.kubernetesVersions"))
                    .filter_map(|it| it.as_str())
                    .collect();
                route.walk(
                    cluster,
                    control_plane,
                    Way { from: oldest, goal, target, listed },
                    options.installation.core.releases.min,
                );
                route.findings.extend(
                    topology_advice(cluster, oldest, goal, class.as_ref(), options)
                        .map(|advice| prerequisite(advice, &object)),
                );
                set_versions(cluster, target, changed);
            }
            _ => route.findings.push(
                Finding::new(
                    Code::NotPredicted,
                    "No path is given: the control plane's Kubernetes version is not known.",
                )
                .about(&object),
            ),
        }
        route
    }

    fn walk(&mut self, cluster: &Cluster, control_plane: &Group, way: Way, mut release: Release) {
        let mut workers: Vec<(&Group, Option<Minor>)> =
            cluster.workers().map(|group| (group, oldest_minor(group))).collect();
        for minor in (way.from.0 + 1..=way.goal.0).map(Minor) {
            let current = Minor(minor.0 - 1);
            for (group, at) in workers.iter_mut().filter(|(_, at)| at.is_some_and(|at| at.is_too_old_for(minor))) {
                let why = format!(
                    "{} must be upgraded before the control plane goes to {minor}, or it would be past the skew limit.",
                    group.reference
                );
                self.findings.push(prerequisite(why, &group.reference));
                let version = control_plane
                    .desired_version()
                    .filter(|it| Minor::of(it) == Some(current))
                    .map_or(way.name(current), str::to_owned);
                self.steps.push(step(group, version, Some("first: it is at the skew limit")));
                *at = Some(current);
            }
            self.support(minor, &mut release, &control_plane.reference);
            let under_way =
                control_plane.desired_version().filter(|it| Minor::of(it) == Some(minor) && minor != way.goal);
            self.steps.push(step(
                control_plane,
                under_way.map_or(way.name(minor), str::to_owned),
                under_way.map(|_| "under way"),
            ));
        }
        let has_moved =
            |route: &Self, group: &Group| route.steps.iter().any(|it| it.group == Some((&group.reference).into()));
        if way.from == way.goal && !is_at(control_plane, way.target) {
            self.steps.push(step(control_plane, way.target.to_owned(), None));
        }
        for (group, _) in workers {
            if has_moved(self, group) || !is_at(group, way.target) {
                self.steps.push(step(group, way.target.to_owned(), None));
            }
        }
    }

    /// Adds the upgrade of Cluster API that `minor` needs, if it needs one.
    fn support(&mut self, minor: Minor, release: &mut Release, object: &Reference) {
        let supports = |release: &Release| release.tested_kubernetes().is_none_or(|tested| minor.0 <= *tested.end());
        if supports(release) {
            return;
        }
        let Some(needed) = Release::all_known().find(|it| it > release && supports(it)) else {
            let why = format!(
                "No Cluster API release up to {NEWEST} supports Kubernetes {minor}; a later one has to be installed first."
            );
            *release = release::v1(NEWEST.minor + 1, 0);
            return self.findings.push(prerequisite(why, object));
        };
        let why = format!(
            "Cluster API must be {needed} or later before the control plane goes to {minor}; {release} does not support it. plan --upgrade-capi shows what that replaces."
        );
        self.findings.push(prerequisite(why, object));
        self.steps.push(UpgradeStep {
            group: None,
            version: needed.to_string(),
            machines: None,
            note: Some("or later".to_owned()),
        });
        *release = needed;
    }
}

struct Way<'a> {
    from: Minor,
    goal: Minor,
    target: &'a str,
    /// The versions that the ClusterClass allows.
    listed: Vec<&'a str>,
}

impl Way<'_> {
    /// No patch is made up for a step on the way.
    fn name(&self, minor: Minor) -> String {
        let listed = self.listed.iter().rfind(|version| Minor::of(version) == Some(minor)).copied();
        (minor == self.goal).then_some(self.target).or(listed).map_or(minor.to_string(), str::to_owned)
    }
}

fn prerequisite(message: String, object: &Reference) -> Finding {
    Finding::new(Code::Prerequisite, message).about(object)
}

fn versions(group: &Group) -> impl Iterator<Item = &str> {
    group.machines.iter().filter_map(|it| it.running_version().or(it.version())).chain(group.desired_version())
}

fn oldest_minor(group: &Group) -> Option<Minor> {
    versions(group).filter_map(Minor::of).min()
}

fn is_at(group: &Group, target: &str) -> bool {
    versions(group).all(|has| version::same_release(has, target))
}

fn step(group: &Group, version: String, note: Option<&str>) -> UpgradeStep {
    let (machines, how) = match group.controller {
        ControllerKind::KubeadmControlPlane | ControllerKind::Deployment => {
            (group.desired_replicas().or(Some(group.machines.len())), None)
        }
        ControllerKind::OtherControlPlane | ControllerKind::Pool => {
            (None, Some("its provider decides what is replaced"))
        }
        _ => (Some(group.machines.len()), Some("by hand: nothing rolls these Machines")),
    };
    let notes: Vec<&str> = note.into_iter().chain(how).collect();
    UpgradeStep {
        group: Some((&group.reference).into()),
        version,
        machines,
        note: (!notes.is_empty()).then(|| notes.join("; ")),
    }
}

fn topology_advice(
    cluster: &Cluster,
    from: Minor,
    goal: Minor,
    class: Option<&serde_json::Value>,
    options: &Options,
) -> Option<String> {
    let topology = cluster.topology()?;
    let entries =
        [ControllerKind::Deployment, ControllerKind::Pool].into_iter().flat_map(|manager| topology.entries(manager));
    let is_held = |entry: &&TopologyEntry| {
        [keys::DEFER_UPGRADE, keys::HOLD_UPGRADE_SEQUENCE].iter().any(|key| entry.metadata.is_annotated(key))
    };
    let held: Vec<&String> = entries.filter(is_held).map(|entry| &entry.name).collect();
    let can_chain = options.installation.core.releases.min.has(Behavior::ChainedUpgrades)
        && class.is_some_and(|class| {
            ["spec.kubernetesVersions", "spec.upgrade.external"].iter().any(|it| json::get(class, it).is_some())
        });
    if !held.is_empty() {
        return Some(format!(
            "The topology defers the upgrade of {}; remove that annotation first.",
            words::list(held)
        ));
    }
    let advice = "Raise spec.topology.version one minor at a time. The topology then upgrades its workers after each minor, so they are replaced once for each.";
    (goal.lead_over(from) > 1 && !can_chain).then(|| advice.to_owned())
}

fn set_versions(cluster: &Cluster, target: &str, store: &mut Store) {
    let owners = cluster.groups.iter().filter_map(|group| {
        let place = if group.is_control_plane() { "spec.version" } else { "spec.template.spec.version" };
        Some((&group.owner()?.object, place, group.desired_version()))
    });
    let topology = cluster
        .resource()
        .zip(cluster.topology())
        .map(|(it, topology)| (&it.object, "spec.topology.version", Some(topology.version.as_str())));
    for (object, place, _) in
        owners.chain(topology).filter(|(.., has)| !has.is_some_and(|has| version::same_release(has, target)))
    {
        if let Ok(mut value) = object.value() {
            json::set(&mut value, place, target);
            store.insert(object.with(&value));
        }
    }
}
