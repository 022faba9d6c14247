//! What is still waited for, and how that is shown.

use std::collections::{BTreeMap, BTreeSet};

use crate::cli::args::Kubernetes;
use crate::cli::console;
use crate::report::{Category, Cluster, Group, Key, ObjectName, Pending, Report, Verdict};
use crate::schema::version;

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
    report.clusters.iter().flat_map(|cluster| cluster_points(cluster, for_version)).collect()
}

fn cluster_points(cluster: &Cluster, for_version: Option<&Kubernetes>) -> Vec<Point> {
    let title = cluster.title();
    let desired = cluster.desired_version.as_deref().unwrap_or("no version");
    let awaited = for_version.filter(|awaited| !version::is_awaited(desired, &awaited.version));
    let version = awaited.map(|awaited| {
        format!("the desired version is {desired}, and not yet {}", awaited.version)
    });
    let groups: BTreeMap<ObjectName, &Group> =
        cluster.groups.iter().map(|group| (group.object(), group)).collect();
    let open = version
        .into_iter()
        .chain(cluster.unfinished.iter().map(|pending| with_progress(&groups, pending)));
    let mut points: Vec<Point> = open.map(|why| Point::new(format!("{title}: {why}"))).collect();
    if points.is_empty() {
        return points;
    }
    for blocker in cluster.findings.iter().filter(|finding| finding.category == Category::Blocker) {
        points.push(Point {
            identity: Key::of((&title, blocker.identity)),
            text: format!("{title}: blocked: {}", blocker.message),
        });
    }
    points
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

/// Says where "finished" is the provider's word, and not a recomputed verdict.
pub fn by_status(report: &Report) -> impl Iterator<Item = String> {
    report.clusters.iter().flat_map(|cluster| {
        cluster.groups.iter().filter_map(|group| {
            let why = if group.count(Verdict::Unknown) > 0 || group.is_unseen() {
                format!("the verdict on {} is unknown", group.title())
            } else {
                group.verdict.map(|_| format!("{} has no Machines", group.title()))?
            };
            Some(format!("{}: {why}, so this goes by its provider's fresh status", cluster.title()))
        })
    })
}
