//! The page of `versions`: the desired and the running versions, and where they break the skew
//! policy.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;

use super::counting::group_by;
use super::fleet::{self, PageState};
use super::options::{Detail, MAX_ROWS, View, ViewOptions};
use super::{findings, header};
use crate::render::page::{Block, Tone};
use crate::report::{Category, Cluster, Finding, Group, Key, Report, Severity};
use crate::schema::version::Version;
use crate::words;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let answer = fleet::count_by_state(report, state, describe_state);
    let mut blocks = header::with_answer(answer, report, options);
    blocks.extend(tables_and_findings(report, options));
    blocks
}

/// The overview prints this part of the page too.
pub fn tables_and_findings(report: &Report, options: ViewOptions) -> Vec<Block> {
    let mut clusters = Vec::from_iter(&report.clusters);
    clusters.sort_by_cached_key(|cluster| state(cluster));
    let (is_versions, is_wide) = (options.view == View::Versions, options.detail == Detail::Full);

    let mut blocks = Vec::new();
    if !is_versions && clusters.len() > options.limit(MAX_ROWS) {
        blocks.push(table_by_versions(&clusters));
    } else {
        blocks.push(table_by_cluster(&clusters, options));
    }
    blocks.push(Block::BlankLine);
    if is_wide || (is_versions && options.is_cluster_named) {
        blocks.extend([table_by_group(&clusters, options), Block::BlankLine]);
    }
    if is_wide && is_versions {
        blocks.extend([table_of_node_systems(&clusters), Block::BlankLine]);
    }
    blocks.extend(skew_findings(&clusters, options));
    blocks
}

fn state(cluster: &Cluster) -> PageState {
    if count_skew(cluster, Severity::Error) > 0 {
        return PageState::Errors;
    }
    if count_skew(cluster, Severity::Warning) > 0 {
        return PageState::Warnings;
    }
    if cluster.is_skew_known { PageState::Healthy } else { PageState::Unknown }
}

fn describe_state(state: PageState) -> &'static str {
    match state {
        PageState::Errors => "with skew errors",
        PageState::Warnings => "with skew warnings",
        PageState::Healthy => "within the skew policy",
        _ => "with unknown skew",
    }
}

fn count_skew(cluster: &Cluster, severity: Severity) -> usize {
    let findings = cluster.findings.iter();
    findings
        .filter(|finding| finding.category == Category::Skew && finding.severity == severity)
        .count()
}

fn table_by_cluster(clusters: &[&Cluster], options: ViewOptions) -> Block {
    let mut rows = Vec::new();
    for cluster in clusters {
        let (mut end_of_life, mut certificates) = (None, None);
        if options.view == View::Versions {
            end_of_life = cluster.end_of_life;
            certificates = cluster.certificates_expire.map(|time| TimeZone::UTC.to_datetime(time));
        }
        rows.push([
            cluster.namespace.clone(),
            cluster.name.clone(),
            desired_cell(cluster),
            running_cell(control_planes(&[cluster])),
            running_cell(workers(&[cluster])),
            skew_cell(cluster),
            end_of_life.map(|date| date.to_string()).unwrap_or_default(),
            certificates.map(|time| time.date().to_string()).unwrap_or_default(),
        ]);
    }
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
    // The first line already names a single Cluster, and a finding reports a date that is near.
    let optional: &[_] = if options.has_one_cluster {
        &["NAMESPACE", "CLUSTER", "DESIRED"]
    } else {
        &["DESIRED", "CERTIFICATES", "END OF LIFE"]
    };
    Block::table_with_optional_columns(header, options.optional_columns(optional), rows)
}

/// Clusters on the same versions share a row, so that a large fleet fits on the overview.
fn table_by_versions(clusters: &[&Cluster]) -> Block {
    let mut rows = Vec::new();
    for same in group_by(clusters.iter().copied(), |cluster| versions_key(cluster)) {
        rows.push([
            same.len().to_string(),
            desired_cell(same[0]),
            running_cell(control_planes(&same)),
            running_cell(workers(&same)),
            skew_cell(same[0]),
        ]);
    }
    Block::table(["CLUSTERS", "DESIRED", "CONTROL PLANE", "WORKERS", "SKEW"], rows)
}

/// Two Clusters have the same key if their rows differ only in the numbers of Machines.
fn versions_key(cluster: &Cluster) -> Key {
    let control_plane = Vec::from_iter(count_running(control_planes(&[cluster])).into_keys());
    let workers = Vec::from_iter(count_running(workers(&[cluster])).into_keys());
    Key::of((&cluster.desired_version, control_plane, workers, skew_cell(cluster)))
}

fn table_by_group(clusters: &[&Cluster], options: ViewOptions) -> Block {
    let mut rows = Vec::new();
    for cluster in clusters {
        let title = if options.has_one_cluster { String::new() } else { cluster.title() };
        for group in &cluster.groups {
            rows.push([
                title.clone(),
                group.kind.clone(),
                group.name.clone(),
                group.desired_version.clone().unwrap_or_default(),
                running_cell(vec![group]),
                group.waits_for.clone().unwrap_or_default(),
            ]);
        }
    }
    let header = ["CLUSTER", "KIND", "NAME", "DESIRED", "RUNNING", "WAITS FOR"];
    Block::table_with_optional_columns(header, options.optional_columns(&["KIND"]), rows)
}

fn table_of_node_systems(clusters: &[&Cluster]) -> Block {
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

fn control_planes<'a>(clusters: &[&'a Cluster]) -> Vec<&'a Group> {
    let groups = clusters.iter().flat_map(|cluster| &cluster.groups);
    groups.filter(|group| group.control_plane).collect()
}

fn workers<'a>(clusters: &[&'a Cluster]) -> Vec<&'a Group> {
    let groups = clusters.iter().flat_map(|cluster| &cluster.groups);
    groups.filter(|group| !group.control_plane).collect()
}

fn desired_cell(cluster: &Cluster) -> String {
    cluster.desired_version.as_deref().unwrap_or("-").to_owned()
}

fn skew_cell(cluster: &Cluster) -> String {
    let mut counts = Vec::new();
    for (severity, noun) in [(Severity::Error, "error"), (Severity::Warning, "warning")] {
        let count = count_skew(cluster, severity);
        if count > 0 {
            counts.push(words::count(count, noun));
        }
    }
    if !counts.is_empty() {
        return counts.join(", ");
    }
    if cluster.is_skew_known { "ok".to_owned() } else { "unknown".to_owned() }
}

/// Gives `v1.32.3 ×3, v1.33.1 ×1`. A status may give a version without a count, which then is 1.
fn running_cell(groups: Vec<&Group>) -> String {
    let mut entries = Vec::new();
    for (ReportedVersion { text: version, reporter, .. }, count) in count_running(groups) {
        entries.push(match reporter {
            VersionReporter::Machines => format!("{version} ×{count}"),
            VersionReporter::StaleStatus => format!("{version} (stale)"),
            VersionReporter::Status if count <= 1 => format!("{version} (status)"),
            VersionReporter::Status => format!("{version} ×{count} (status)"),
        });
    }
    if entries.is_empty() { "-".to_owned() } else { entries.join(", ") }
}

/// The order of the fields sorts the oldest version first.
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
struct ReportedVersion<'a> {
    parsed: Option<Version>,
    text: &'a str,
    reporter: VersionReporter,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum VersionReporter {
    Machines,
    StaleStatus,
    Status,
}

impl<'a> ReportedVersion<'a> {
    fn new(text: &'a str, reporter: VersionReporter) -> Self {
        Self { parsed: Version::parse(text), text, reporter }
    }
}

fn count_running(groups: Vec<&Group>) -> BTreeMap<ReportedVersion<'_>, usize> {
    let mut counts = BTreeMap::new();
    for group in groups {
        let reporter = if group.running_from_status {
            VersionReporter::Status
        } else {
            VersionReporter::Machines
        };
        for running in &group.running {
            let version = ReportedVersion::new(&running.version, reporter);
            *counts.entry(version).or_default() += running.count;
        }
        if let Some(version) = &group.last_reported_version {
            counts.insert(ReportedVersion::new(version, VersionReporter::StaleStatus), 0);
        }
    }
    counts
}

/// Lists the findings, the worst first. A brief page prints each cause for only one Cluster.
fn skew_findings(clusters: &[&Cluster], options: ViewOptions) -> Vec<Block> {
    let mut shown: Vec<(&Cluster, &Finding)> = Vec::new();
    for cluster in clusters {
        for finding in &cluster.findings {
            if is_shown(finding, options) {
                shown.push((cluster, finding));
            }
        }
    }
    shown.sort_by_key(|(_, finding)| finding.severity.rank());
    let by_cause = match options.detail {
        Detail::Brief => group_by(shown, |(_, finding)| finding.cause),
        Detail::Full => group_by(shown, |(cluster, finding)| (cluster.title(), finding.cause)),
    };
    let mut blocks = Vec::new();
    for same_cause in by_cause {
        blocks.extend(findings_of_one_cause(&same_cause, options));
    }
    blocks
}

fn is_shown(finding: &Finding, options: ViewOptions) -> bool {
    if finding.category == Category::Skew {
        return true;
    }
    // Stale and unreadable objects qualify the versions, but the overview prints those findings
    // together with the Machines.
    let qualifies_versions =
        finding.category == Category::Stale || finding.is_about_unread_objects();
    qualifies_versions && options.view == View::Versions
}

/// Prints each finding of the first Cluster, and only names the other Clusters.
fn findings_of_one_cause(same_cause: &[(&Cluster, &Finding)], options: ViewOptions) -> Vec<Block> {
    let (first_cluster, first_finding) = same_cause[0];
    let prefix = if options.has_one_cluster { String::new() } else { first_cluster.title() + ": " };
    let mut blocks = Vec::new();
    let mut others: Vec<&Cluster> = Vec::new();
    for &(cluster, finding) in same_cause {
        if std::ptr::eq(cluster, first_cluster) {
            blocks.extend(findings::item(finding, &format!("{prefix}{}", finding.message)));
        } else {
            others.push(cluster);
        }
    }
    others.dedup_by_key(|cluster| cluster.title());
    if !others.is_empty() {
        let names = if first_finding.severity == Severity::Info {
            words::count(others.len(), "other Cluster")
        } else {
            fleet::names(&others, options)
        };
        blocks.push(Block::item(Tone::Plain, "", format!("The same in {names}.")));
    }
    blocks
}
