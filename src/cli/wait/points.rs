//! What is still waited for, and how that is shown.

use std::collections::BTreeSet;

use crate::cli::args::Kubernetes;
use crate::cli::console;
use crate::report::{Category, Cluster, Report, Verdict};
use crate::schema::version;

/// Something that is still waited for.
pub struct Point {
    /// The same for as long as the point is, while its text may count the minutes.
    identity: String,
    pub text: String,
}

impl Point {
    pub fn new(text: String) -> Self {
        Self { identity: text.clone(), text }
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
            let known: BTreeSet<&String> = self.points.iter().map(|point| &point.identity).collect();
            points.iter().filter(|point| !known.contains(&point.identity)).for_each(|point| console::say(&point.text));
        }
        self.points = points;
    }
}

pub fn open_points(report: &Report, for_version: Option<&Kubernetes>) -> Vec<Point> {
    report.clusters.iter().flat_map(|cluster| cluster_points(cluster, for_version)).collect()
}

fn cluster_points(cluster: &Cluster, for_version: Option<&Kubernetes>) -> Vec<Point> {
    let desired = cluster.desired_version.as_deref().unwrap_or("no version");
    // A vendor's suffix counts only where it was asked for.
    let is_desired = |wanted: &str| {
        if wanted.contains(['+', '-']) {
            desired.trim_start_matches('v') == &wanted[1..]
        } else {
            version::same_release(desired, wanted)
        }
    };
    let version = for_version.filter(|wanted| !is_desired(&wanted.version));
    let open = version.map(|wanted| format!("the desired version is {desired}, and not yet {}", wanted.version));
    let progress = |why: &String| {
        let group = cluster.groups.iter().find(|group| why.starts_with(&format!("{}:", group.title())));
        let counts = group.and_then(|group| group.progress).filter(|it| it.starting + it.draining + it.waiting > 0);
        counts.map_or(why.clone(), |counts| format!("{why} ({counts})"))
    };
    let mut points: Vec<Point> = (open.into_iter().chain(cluster.unfinished.iter().map(progress)))
        .map(|why| Point::new(format!("{}: {why}", cluster.title())))
        .collect();
    let is_waiting = !points.is_empty();
    for blocker in cluster.findings.iter().filter(|finding| is_waiting && finding.category == Category::Blocker) {
        let identity = format!("{} {:?} {:?}", cluster.title(), blocker.code, blocker.chain);
        points.push(Point { identity, text: format!("{}: blocked: {}", cluster.title(), blocker.message) });
    }
    points
}

/// Says where "finished" is the provider's word, and not a recomputed verdict.
pub fn by_status(report: &Report) -> impl Iterator<Item = String> {
    report.clusters.iter().flat_map(|cluster| {
        let open = cluster.groups.iter().filter(|group| group.count(Verdict::Unknown) > 0 || group.is_unseen());
        open.map(|group| {
            format!(
                "{}: the verdict on {} is unknown, so this goes by its provider's fresh status",
                cluster.title(),
                group.title()
            )
        })
    })
}
