//! What is wanted, what runs, and where that breaks the skew policy.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::fleet::{self, State};
use super::{Detail, View, ViewOptions, findings, grouped, opening};
use crate::render::page::{Block, Tone};
use crate::report::{Category, Cluster, Finding, Group, Key, Report, Severity};
use crate::schema::version::Version;
use crate::words;

/// In the overview of a larger fleet, Clusters on the same versions share a row.
const MOST_OWN_ROWS: usize = 12;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    [opening(report, fleet::census(report, state), options), summary(report, options)].concat()
}

pub fn summary(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut clusters: Vec<&Cluster> = report.clusters.iter().collect();
    clusters.sort_by_cached_key(|cluster| state(cluster));
    let is_summed = options.view == View::Overview
        && options.detail == Detail::Brief
        && clusters.len() > MOST_OWN_ROWS;
    let mut blocks = vec![
        if is_summed { by_versions(&clusters) } else { by_cluster(&clusters, options) },
        Block::Gap,
    ];
    if options.detail == Detail::Full || options.is_cluster_named && options.view == View::Versions
    {
        blocks.extend([by_group(&clusters, options), Block::Gap]);
    }
    if options.detail == Detail::Full && options.view == View::Versions {
        blocks.extend([node_systems(&clusters), Block::Gap]);
    }
    blocks.extend(violations(&clusters, options));
    blocks
}

fn count(cluster: &Cluster, severity: Severity) -> usize {
    cluster
        .findings
        .iter()
        .filter(|it| it.category == Category::Skew && it.severity == severity)
        .count()
}

fn state(cluster: &Cluster) -> State {
    if count(cluster, Severity::Error) > 0 {
        return State::SkewErrors;
    }
    if count(cluster, Severity::Warning) > 0 {
        return State::Warned;
    }
    if cluster.is_skew_known { State::WithinPolicy } else { State::Unknown }
}

fn skew(cluster: &Cluster) -> String {
    let counts = [(Severity::Error, "error"), (Severity::Warning, "warning")]
        .map(|(severity, noun)| (count(cluster, severity), noun));
    let phrases: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| words::count(*count, noun))
        .collect();
    match state(cluster) {
        State::WithinPolicy => "ok".to_owned(),
        State::Unknown => "unknown".to_owned(),
        _ => phrases.join(", "),
    }
}

/// Whose word a version is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Witness {
    Machines,
    StaleStatus,
    Status,
}

/// How many run each version, the oldest first.
fn totals<'a>(
    groups: impl Iterator<Item = &'a Group>,
) -> BTreeMap<(Option<Version>, &'a str, Witness), usize> {
    let mut totals = BTreeMap::new();
    for group in groups {
        let witness = if group.running_from_status { Witness::Status } else { Witness::Machines };
        let stale =
            group.last_reported_version.iter().map(|version| (version, Witness::StaleStatus, 0));
        for (version, witness, count) in
            group.running.iter().map(|it| (&it.version, witness, it.count)).chain(stale)
        {
            *totals.entry((Version::parse(version), version.as_str(), witness)).or_default() +=
                count;
        }
    }
    totals
}

/// `v1.32.3 ×3, v1.33.1 ×1`. A provider's word for a group without Machines may come without a
/// count.
fn running<'a>(groups: impl Iterator<Item = &'a Group>) -> String {
    let entry = |((_, version, witness), count)| match (witness, count) {
        (Witness::Machines, _) => format!("{version} ×{count}"),
        (Witness::StaleStatus, _) => format!("{version} (stale)"),
        (Witness::Status, 0 | 1) => format!("{version} (status)"),
        (Witness::Status, _) => format!("{version} ×{count} (status)"),
    };
    let entries: Vec<String> = totals(groups).into_iter().map(entry).collect();
    if entries.is_empty() { "-".to_owned() } else { entries.join(", ") }
}

fn cells(clusters: &[&Cluster]) -> [String; 4] {
    let groups = || clusters.iter().flat_map(|cluster| &cluster.groups);
    [
        clusters[0].desired_version.clone().unwrap_or("-".to_owned()),
        running(groups().filter(|group| group.control_plane)),
        running(groups().filter(|group| !group.control_plane)),
        skew(clusters[0]),
    ]
}

fn by_cluster(clusters: &[&Cluster], options: ViewOptions) -> Block {
    let day = |day: Option<Date>| {
        day.filter(|_| options.view == View::Versions).map(|it| it.to_string()).unwrap_or_default()
    };
    let row = |cluster: &&Cluster| {
        let [desired, control_plane, workers, skew] = cells(&[cluster]);
        let certificates =
            cluster.certificates_expire.map(|time| TimeZone::UTC.to_datetime(time).date());
        let (namespace, name) = (cluster.namespace.clone(), cluster.name.clone());
        [
            namespace,
            name,
            desired,
            control_plane,
            workers,
            skew,
            day(cluster.end_of_life),
            day(certificates),
        ]
    };
    let header = [
        "NAMESPACE",
        "CLUSTER",
        "DESIRED",
        "CONTROL PLANE",
        "WORKERS",
        "SKEW",
        "END OF LIFE",
        "CERTIFICATES",
    ];
    // The first line has the one Cluster's namespace, and a finding tells of a date that is near.
    let spare: &[_] = if options.has_one_cluster {
        &["NAMESPACE", "CLUSTER", "DESIRED"]
    } else {
        &["DESIRED", "CERTIFICATES", "END OF LIFE"]
    };
    Block::table_sparing(options.spare(spare), header, clusters.iter().map(row).collect())
}

fn by_versions(clusters: &[&Cluster]) -> Block {
    let versions = |cluster: &&Cluster| {
        let of = |is_control_plane| {
            totals(cluster.groups.iter().filter(|it| it.control_plane == is_control_plane))
        };
        let skew =
            (state(cluster), count(cluster, Severity::Error), count(cluster, Severity::Warning));
        Key::of((
            &cluster.desired_version,
            [true, false].map(|it| Vec::from_iter(of(it).into_keys())),
            skew,
        ))
    };
    let row = |same: Vec<&Cluster>| {
        let [desired, control_plane, workers, skew] = cells(&same);
        [same.len().to_string(), desired, control_plane, workers, skew]
    };
    let rows = grouped(clusters.iter().copied(), versions);
    Block::table(
        ["CLUSTERS", "DESIRED", "CONTROL PLANE", "WORKERS", "SKEW"],
        rows.into_iter().map(row).collect(),
    )
}

fn by_group(clusters: &[&Cluster], options: ViewOptions) -> Block {
    let row = |cluster: &Cluster, group: &Group| {
        [
            if clusters.len() > 1 { cluster.title() } else { String::new() },
            group.kind.clone(),
            group.name.clone(),
            group.desired_version.clone().unwrap_or_default(),
            running([group].into_iter()),
            group.waits_for.clone().unwrap_or_default(),
        ]
    };
    let rows = clusters
        .iter()
        .flat_map(|cluster| cluster.groups.iter().map(move |group| row(cluster, group)));
    Block::table_sparing(
        options.spare(&["KIND"]),
        ["CLUSTER", "KIND", "NAME", "DESIRED", "RUNNING", "WAITS FOR"],
        rows.collect(),
    )
}

fn node_systems(clusters: &[&Cluster]) -> Block {
    let mut rows = Vec::new();
    for cluster in clusters {
        let title = if clusters.len() > 1 { cluster.title() } else { String::new() };
        for group in &cluster.groups {
            for system in &group.node_systems {
                rows.push([
                    title.clone(),
                    group.name.clone(),
                    system.count.to_string(),
                    system.kernel.clone(),
                    system.container_runtime.clone(),
                    system.os_image.clone(),
                ]);
            }
        }
    }
    Block::table(["CLUSTER", "NAME", "NODES", "KERNEL", "RUNTIME", "OS IMAGE"], rows)
}

fn violations(clusters: &[&Cluster], options: ViewOptions) -> Vec<Block> {
    // The overview tells of stale and unreadable objects with the Machines.
    let qualifies =
        |finding: &Finding| finding.category == Category::Stale || finding.is_blind_spot();
    let is_shown = |finding: &&Finding| {
        finding.category == Category::Skew || options.view == View::Versions && qualifies(finding)
    };
    let mut all = Vec::new();
    for cluster in clusters {
        for finding in cluster.findings.iter().filter(is_shown) {
            let own = (options.detail == Detail::Full).then(|| cluster.title());
            all.push((*cluster, finding, (own, finding.cause)));
        }
    }
    all.sort_by_key(|(_, finding, _)| finding.severity.rank());
    let render = |same: Vec<&(&Cluster, &Finding, _)>| {
        let (first, finding, _) = same[0];
        let mut others: Vec<&Cluster> = same.iter().map(|(cluster, ..)| *cluster).collect();
        others.dedup_by_key(|cluster| cluster.title());
        // Groups of one Cluster are each named; other Clusters with the same trouble are only
        // listed.
        let own = same.iter().filter(|(cluster, ..)| std::ptr::eq(*cluster, *first));
        let place = if clusters.len() > 1 { format!("{}: ", first.title()) } else { String::new() };
        let mut blocks: Vec<Block> = own
            .flat_map(|(_, it, _)| findings::item(it, &format!("{place}{}", it.message)))
            .collect();
        if others.len() > 1 {
            let names = if finding.severity == Severity::Info {
                words::count(others.len() - 1, "other Cluster")
            } else {
                fleet::names(&others[1..], options)
            };
            blocks.push(Block::Item(Tone::Plain, String::new(), format!("The same in {names}.")));
        }
        blocks
    };
    grouped(&all, |(.., key)| key).into_iter().flat_map(render).collect()
}
