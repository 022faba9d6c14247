//! Prometheus' text format, for node_exporter's textfile collector. No label holds a Machine's
//! name, nor a group's, which for a Machine that stands alone is the same.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;

use super::escape::for_terminal;
use crate::report::{Category, Cluster, ClusterState, Finding, Gate, Group, Report, Verdict};
use crate::words;

type Labels = Vec<(&'static str, String)>;
type Samples = BTreeMap<Labels, i64>;

/// Every series gets `name` as a label, so that those of two reports never collide.
pub fn write(report: &Report, name: &str) -> String {
    let mut metrics = vec![
        (
            "report_timestamp_seconds",
            "The time as of which all is judged.",
            [(Vec::new(), report.at.as_second())].into(),
        ),
        (
            "clusters",
            "How many Clusters are in scope.",
            [(Vec::new(), report.clusters.len() as i64)].into(),
        ),
        ("state", "1 for the state that the Cluster is in, and 0 for the others.", states(report)),
        (
            "machines",
            "Machines by their verdict.",
            by_verdict(report, |group, verdict| group.count(verdict)),
        ),
        (
            "groups_without_machines",
            "Pools and hosted control planes by their verdict.",
            by_verdict(report, |group, verdict| usize::from(group.verdict == Some(verdict))),
        ),
        (
            "findings",
            "Findings by their code. Those of no Cluster have empty names.",
            findings(report),
        ),
        (
            "blocker_age_seconds",
            "For how long the oldest blocker of a code has held.",
            blocker_ages(report),
        ),
        (
            "end_of_life_timestamp_seconds",
            "When upstream support for the oldest minor that runs ends.",
            dates(report, end_of_life),
        ),
        (
            "certificates_expiry_timestamp_seconds",
            "When the first certificates of the control plane expire.",
            dates(report, |cluster| Some(cluster.certificates_expire?.as_second())),
        ),
    ];
    if let Some(gate) = &report.gate {
        let passed = [(Vec::new(), gate.passed.into())].into();
        metrics.push(("gate_passed", "1 if the report passes --fail-on.", passed));
        metrics.push(("gate_matches", "What matches --fail-on, by condition.", gate_matches(gate)));
        let gaps = [(Vec::new(), gate.gaps.len() as i64)].into();
        metrics.push(("gate_gaps", "What --fail-on needed and did not see.", gaps));
    }
    let mut text = String::new();
    for (suffix, help, samples) in metrics {
        let metric = format!("capi_explain_{suffix}");
        text += &format!("# HELP {metric} {help}\n# TYPE {metric} gauge\n");
        for (mut labels, value) in samples {
            if !name.is_empty() {
                labels.push(("report", name.to_owned()));
            }
            text += &format!("{metric}{} {value}\n", in_braces(&labels));
        }
    }
    text
}

fn gate_matches(gate: &Gate) -> Samples {
    let mut samples = Samples::new();
    for matched in &gate.matched {
        let labels = vec![
            ("condition", matched.condition.clone()),
            ("allowed", matched.allowed.to_string()),
        ];
        *samples.entry(labels).or_default() += 1;
    }
    samples
}

fn in_braces(labels: &Labels) -> String {
    if labels.is_empty() {
        return String::new();
    }
    let mut pairs = Vec::new();
    for (label, text) in labels {
        let escaped = for_terminal(text).replace('\\', "\\\\").replace('"', "\\\"");
        pairs.push(format!("{label}=\"{escaped}\""));
    }
    format!("{{{}}}", pairs.join(","))
}

fn end_of_life(cluster: &Cluster) -> Option<i64> {
    Some(cluster.end_of_life?.to_zoned(TimeZone::UTC).ok()?.timestamp().as_second())
}

fn states(report: &Report) -> Samples {
    let mut samples = Samples::new();
    for cluster in &report.clusters {
        for state in ClusterState::ALL {
            let labels = labels(Some(cluster), [("state", words::code(state))]);
            samples.insert(labels, i64::from(cluster.state == Some(state)));
        }
    }
    samples
}

/// `cluster` is often a label of the Prometheus itself.
fn labels<const N: usize>(
    cluster: Option<&Cluster>,
    others: [(&'static str, String); N],
) -> Labels {
    let (namespace, name) =
        cluster.map(|it| (it.namespace.clone(), it.name.clone())).unwrap_or_default();
    [("namespace", namespace), ("cluster_name", name)].into_iter().chain(others).collect()
}

fn by_verdict(report: &Report, count: fn(&Group, Verdict) -> usize) -> Samples {
    let mut samples = Samples::new();
    for (cluster, group) in
        report.clusters.iter().flat_map(|it| it.groups.iter().map(move |group| (it, group)))
    {
        let role = if group.control_plane { "control-plane" } else { "worker" };
        for verdict in [Verdict::UpToDate, Verdict::Outdated, Verdict::Unknown] {
            let labels = labels(
                Some(cluster),
                [("role", role.to_owned()), ("verdict", words::code(verdict))],
            );
            *samples.entry(labels).or_default() += count(group, verdict) as i64;
        }
    }
    samples
}

fn all_findings(report: &Report) -> impl Iterator<Item = (Option<&Cluster>, &Finding)> {
    let of_clusters = report
        .clusters
        .iter()
        .flat_map(|it| it.findings.iter().map(move |finding| (Some(it), finding)));
    report.findings.iter().map(|finding| (None, finding)).chain(of_clusters)
}

fn findings(report: &Report) -> Samples {
    let mut samples = Samples::new();
    for (cluster, Finding { code, category, severity, .. }) in all_findings(report) {
        let kind = [
            ("code", words::code(code)),
            ("category", words::code(category)),
            ("severity", words::code(severity)),
        ];
        *samples.entry(labels(cluster, kind)).or_default() += 1;
    }
    samples
}

fn blocker_ages(report: &Report) -> Samples {
    let mut samples = Samples::new();
    for (cluster, blocker) in
        all_findings(report).filter(|(_, it)| it.category == Category::Blocker)
    {
        let Some(since) = blocker.since else { continue };
        let oldest =
            samples.entry(labels(cluster, [("code", words::code(blocker.code))])).or_default();
        *oldest = report.at.duration_since(since).as_secs().max(*oldest);
    }
    samples
}

fn dates(report: &Report, date: impl Fn(&Cluster) -> Option<i64>) -> Samples {
    report
        .clusters
        .iter()
        .filter_map(|cluster| Some((labels(Some(cluster), []), date(cluster)?)))
        .collect()
}
