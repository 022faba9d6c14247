//! What is still waited for, and how that is shown.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use crate::cli::args::Kubernetes;
use crate::cli::console;
use crate::report::{Category, Cluster, Group, Key, Machine, ObjectName, Pending, Report, Verdict};
use crate::schema::version;
use crate::words;

/// Of a Cluster's Machines, only those that have been waited for the longest are named.
const MOST_MACHINES: usize = 4;

/// Something that is still waited for.
pub struct Point {
    /// The same for as long as the point is, while its text may count the minutes.
    identity: Key,
    pub text: String,
}

impl Point {
    pub fn new(text: String) -> Self {
        Self { identity: Key::of(&text), text }
    }
}

/// Redrawn on a terminal; in a log, a line for each point that is new.
#[derive(Default)]
pub struct Board {
    pub points: Vec<Point>,
}

impl Board {
    pub fn show(&mut self, points: Vec<Point>) {
        if console::can_redraw() {
            console::draw(&points.iter().map(|point| point.text.clone()).collect::<Vec<_>>());
        } else {
            let known: BTreeSet<&Key> = self.points.iter().map(|point| &point.identity).collect();
            points
                .iter()
                .filter(|point| !known.contains(&point.identity))
                .for_each(|point| console::say(&point.text));
        }
        self.points = points;
    }
}

pub fn open_points(report: &Report, for_version: Option<&Kubernetes>) -> Vec<Point> {
    report
        .clusters
        .iter()
        .flat_map(|cluster| cluster_points(report, cluster, for_version))
        .collect()
}

fn cluster_points(report: &Report, cluster: &Cluster, awaited: Option<&Kubernetes>) -> Vec<Point> {
    let title = cluster.title();
    let groups: BTreeMap<ObjectName, &Group> =
        cluster.groups.iter().map(|group| (group.object(), group)).collect();
    let mut open = Vec::from_iter(awaited.and_then(|it| lacking_version(report, cluster, it)));
    open.extend(cluster.unfinished.iter().map(|pending| with_progress(&groups, pending)));
    if open.is_empty() {
        return Vec::new();
    }

    let mut points = Vec::from_iter(open.iter().map(|why| Point::new(format!("{title}: {why}"))));
    if let Some(cost) = cluster.cost {
        // The estimate is refined with each Machine, which is no news.
        let identity = Key::of((&title, cost.replacements));
        points.push(Point { identity, text: format!("{title}: left: {cost}") });
    }
    let machines = cluster.machines().filter_map(|it| machine_point(&title, it, report.at));
    let mut machines = Vec::from_iter(machines);
    machines.sort_by_key(|(since, _)| since.unwrap_or(Timestamp::MAX));
    points.extend(machines.into_iter().take(MOST_MACHINES).map(|(_, point)| point));
    for blocker in cluster.findings.iter().filter(|finding| finding.category == Category::Blocker) {
        points.push(Point {
            identity: Key::of((&title, blocker.identity)),
            text: format!("{title}: blocked: {}", blocker.message),
        });
    }
    points
}

/// With a focus, the version is that of the group.
fn lacking_version(report: &Report, cluster: &Cluster, awaited: &Kubernetes) -> Option<String> {
    let (whose, desired) = match (&report.focus, cluster.groups.first()) {
        (Some(_), Some(group)) => {
            // Some providers' groups have no version in their spec.
            let oldest = group.running.first().map(|running| &running.version);
            (format!(" of {}", group.title()), group.desired_version.as_ref().or(oldest))
        }
        _ => (String::new(), cluster.desired_version.as_ref()),
    };
    let (desired, awaited) = (desired.map_or("not set", String::as_str), &awaited.version);
    if version::is_awaited(desired, awaited) {
        return None;
    }
    Some(format!("the desired version{whose} is {desired}, and not yet {awaited}"))
}

/// For a Machine that comes, goes or is not ready, with the time at which that began.
fn machine_point(
    title: &str,
    machine: &Machine,
    now: Timestamp,
) -> Option<(Option<Timestamp>, Point)> {
    let name = &machine.name;
    let (since, state, detail) = match (&machine.activity, &machine.not_ready) {
        (Some(it), _) => (it.since, it.in_words(now), Key::of((it.stage, &it.cause))),
        (None, Some(it)) => {
            let lasting = it.since.map(|since| format!(" for {}", words::age(since, now)));
            let state = format!("not ready{}: {}", lasting.unwrap_or_default(), it.message);
            (it.since, state, Key::of(&it.message))
        }
        (None, None) => return None,
    };
    let text = format!("{title}: Machine {name}: {state}");
    Some((since, Point { identity: Key::of((title, name, detail)), text }))
}

fn with_progress(groups: &BTreeMap<ObjectName, &Group>, pending: &Pending) -> String {
    let group = pending.group.as_ref().and_then(|name| groups.get(name));
    match group.and_then(|group| group.progress) {
        Some(counts) if counts.starting + counts.draining + counts.waiting > 0 => {
            format!("{} ({counts})", pending.text)
        }
        _ => pending.text.clone(),
    }
}

/// Says where "finished" is the provider's word and not a recomputed verdict, and on what evidence.
pub fn by_status(report: &Report) -> impl Iterator<Item = String> {
    let mut remarks = Vec::new();
    for cluster in &report.clusters {
        for group in &cluster.groups {
            let why = if group.count(Verdict::Unknown) > 0 || group.is_unseen() {
                format!("the verdict on {} is unknown", group.title())
            } else if group.verdict.is_some() {
                format!("{} has no Machines", group.title())
            } else if !group.signs_of_rest.is_empty() {
                format!("the provider of {} updates it", group.title())
            } else {
                continue;
            };
            let mut remark =
                format!("{}: {why}, so this goes by its provider's fresh status", cluster.title());
            if !group.signs_of_rest.is_empty() {
                remark += &format!(": {}", group.signs_of_rest.join(", "));
            }
            remarks.push(remark);
        }
    }
    remarks.into_iter()
}

/// A Cluster's version is its control plane's or its topology's, so it can be finished while some
/// workers stay behind.
pub fn on_other_versions(report: &Report, awaited: &Kubernetes) -> Vec<String> {
    let mut remarks = Vec::new();
    for cluster in &report.clusters {
        for group in &cluster.groups {
            let running = group.running.iter().map(|running| &running.version);
            let others =
                Vec::from_iter(running.filter(|it| !version::is_awaited(it, &awaited.version)));
            if !others.is_empty() {
                let (title, others) = (cluster.title(), words::list(others));
                remarks.push(format!("{title}: {} is still on {others}", group.title()));
            }
        }
    }
    remarks
}
