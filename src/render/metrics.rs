//! Writes a report in Prometheus' text format, for node_exporter's textfile collector.
//!
//! No label holds a Machine's name, since every rollout would then make new series. Nor does one
//! hold a group's name, which for a Machine without an owner is the Machine's.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;

use super::escape::for_terminal;
use crate::report::{Category, Cluster, ClusterState, Gate, Group, Report, Verdict};
use crate::words;

type MetricLabels = Vec<(&'static str, String)>;
type Samples = BTreeMap<MetricLabels, i64>;

struct Gauge {
    /// The name is printed after the prefix `capi_explain_`.
    name: &'static str,
    help: &'static str,
    samples: Samples,
}

/// Every series gets `report_name` as a label, so that the series of two reports never collide.
pub fn write(report: &Report, report_name: &str) -> String {
    let mut gauges = report_gauges(report);
    if let Some(gate) = &report.gate {
        gauges.extend(gate_gauges(gate));
    }
    let mut text = String::new();
    for Gauge { name, help, samples } in gauges {
        let metric = format!("capi_explain_{name}");
        text += &format!("# HELP {metric} {help}\n# TYPE {metric} gauge\n");
        for (mut labels, value) in samples {
            if !report_name.is_empty() {
                labels.push(("report", report_name.to_owned()));
            }
            text += &format!("{metric}{} {value}\n", in_braces(&labels));
        }
    }
    text
}

fn report_gauges(report: &Report) -> Vec<Gauge> {
    vec![
        Gauge {
            name: "report_timestamp_seconds",
            help: "The time as of which all is judged.",
            samples: without_labels(report.at.as_second()),
        },
        Gauge {
            name: "clusters",
            help: "How many Clusters are in scope.",
            samples: without_labels(report.clusters.len() as i64),
        },
        Gauge {
            name: "state",
            help: "1 for the state that the Cluster is in, and 0 for the others.",
            samples: states(report),
        },
        Gauge {
            name: "machines",
            help: "Machines by their verdict.",
            samples: by_verdict(report, Group::count_with_verdict),
        },
        Gauge {
            name: "groups_without_machines",
            help: "Pools and hosted control planes by their verdict.",
            samples: by_verdict(report, |group, verdict| (group.verdict == Some(verdict)).into()),
        },
        Gauge {
            name: "findings",
            help: "Findings by their code. Those of no Cluster have empty names.",
            samples: findings(report),
        },
        Gauge {
            name: "blocker_age_seconds",
            help: "For how long the oldest blocker of a code has held.",
            samples: blocker_ages(report),
        },
        Gauge {
            name: "end_of_life_timestamp_seconds",
            help: "When upstream support for the oldest minor that runs ends.",
            samples: by_cluster(report, end_of_life),
        },
        Gauge {
            name: "certificates_expiry_timestamp_seconds",
            help: "When the first certificates of the control plane expire.",
            samples: by_cluster(report, certificates_expiry),
        },
    ]
}

fn gate_gauges(gate: &Gate) -> [Gauge; 3] {
    [
        Gauge {
            name: "gate_passed",
            help: "1 if the report passes --fail-on.",
            samples: without_labels(gate.passed.into()),
        },
        Gauge {
            name: "gate_matches",
            help: "What matches --fail-on, by condition.",
            samples: gate_matches(gate),
        },
        Gauge {
            name: "gate_gaps",
            help: "What --fail-on needed and did not see.",
            samples: without_labels(gate.gaps.len() as i64),
        },
    ]
}

fn without_labels(value: i64) -> Samples {
    Samples::from([(Vec::new(), value)])
}

fn states(report: &Report) -> Samples {
    let mut samples = Samples::new();
    for cluster in &report.clusters {
        for state in ClusterState::ALL {
            let mut labels = cluster_labels(Some(cluster));
            labels.push(("state", words::code(state)));
            samples.insert(labels, i64::from(cluster.state == Some(state)));
        }
    }
    samples
}

fn by_verdict(report: &Report, count: fn(&Group, Verdict) -> usize) -> Samples {
    let mut samples = Samples::new();
    for cluster in &report.clusters {
        for group in &cluster.groups {
            let role = if group.control_plane { "control-plane" } else { "worker" };
            for verdict in [Verdict::UpToDate, Verdict::Outdated, Verdict::Unknown] {
                let mut labels = cluster_labels(Some(cluster));
                labels.push(("role", role.to_owned()));
                labels.push(("verdict", words::code(verdict)));
                *samples.entry(labels).or_default() += count(group, verdict) as i64;
            }
        }
    }
    samples
}

fn findings(report: &Report) -> Samples {
    let mut samples = Samples::new();
    for (cluster, finding) in report.findings_with_cluster() {
        let mut labels = cluster_labels(cluster);
        labels.push(("code", words::code(finding.code)));
        labels.push(("category", words::code(finding.category)));
        labels.push(("severity", words::code(finding.severity)));
        *samples.entry(labels).or_default() += 1;
    }
    samples
}

fn blocker_ages(report: &Report) -> Samples {
    let mut samples = Samples::new();
    for (cluster, finding) in report.findings_with_cluster() {
        if finding.category == Category::Blocker
            && let Some(since) = finding.since
        {
            let mut labels = cluster_labels(cluster);
            labels.push(("code", words::code(finding.code)));
            let oldest = samples.entry(labels).or_default();
            *oldest = report.at.duration_since(since).as_secs().max(*oldest);
        }
    }
    samples
}

fn by_cluster(report: &Report, value_of: fn(&Cluster) -> Option<i64>) -> Samples {
    let mut samples = Samples::new();
    for cluster in &report.clusters {
        if let Some(value) = value_of(cluster) {
            samples.insert(cluster_labels(Some(cluster)), value);
        }
    }
    samples
}

fn end_of_life(cluster: &Cluster) -> Option<i64> {
    Some(cluster.end_of_life?.to_zoned(TimeZone::UTC).ok()?.timestamp().as_second())
}

fn certificates_expiry(cluster: &Cluster) -> Option<i64> {
    Some(cluster.certificates_expire?.as_second())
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

/// The label is `cluster_name` because many a Prometheus adds a label `cluster` of its own.
fn cluster_labels(cluster: Option<&Cluster>) -> MetricLabels {
    let (namespace, name) = match cluster {
        Some(cluster) => (cluster.namespace.clone(), cluster.name.clone()),
        None => (String::new(), String::new()),
    };
    vec![("namespace", namespace), ("cluster_name", name)]
}

fn in_braces(labels: &MetricLabels) -> String {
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
