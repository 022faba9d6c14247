//! Says what `--wait` is still waiting for, and at the end what "finished" leaves open.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::status::StatusLine;
use crate::cli::args::VersionArg;
use crate::report::{Category, Cluster, Group, Key, Machine, ObjectName, Report, Verdict};
use crate::schema::version;
use crate::words;

/// Only this many Machines of a Cluster are named: those that have been waited for the longest.
const MAX_MACHINES: usize = 4;

/// Returns no line if the rollout is finished. `awaited` is the version of `--for-version`.
pub fn status_lines(report: &Report, awaited: Option<&VersionArg>) -> Vec<StatusLine> {
    let mut lines = Vec::new();
    for cluster in &report.clusters {
        let mut reasons = unfinished_work(cluster);
        if let Some(awaited) = awaited
            && let Some(mismatch) = version_mismatch(report, cluster, &awaited.version)
        {
            reasons.insert(0, mismatch);
        }
        if reasons.is_empty() {
            continue;
        }
        let title = cluster.title();
        for reason in reasons {
            lines.push(StatusLine::new(format!("{title}: {reason}")));
        }
        lines.extend(details(cluster, report.at));
    }
    lines
}

fn unfinished_work(cluster: &Cluster) -> Vec<String> {
    let groups: BTreeMap<ObjectName, &Group> =
        cluster.groups.iter().map(|group| (group.object(), group)).collect();
    let mut work = Vec::new();
    for unfinished in &cluster.unfinished {
        if let Some(name) = &unfinished.group
            && let Some(group) = groups.get(name)
            && let Some(progress) = group.progress
            && progress.starting + progress.draining + progress.waiting > 0
        {
            work.push(format!("{} ({progress})", unfinished.text));
        } else {
            work.push(unfinished.text.clone());
        }
    }
    work
}

/// If the user named a group or a Machine, the group's version counts, and else the Cluster's.
fn version_mismatch(report: &Report, cluster: &Cluster, awaited: &str) -> Option<String> {
    let mut of_group = String::new();
    let mut desired = cluster.desired_version.as_deref();
    if report.focus.is_some()
        && let Some(group) = cluster.groups.first()
    {
        of_group = format!(" of {}", group.title());
        // Some providers' groups have no version in their spec.
        let oldest_running = group.running.first().map(|running| running.version.as_str());
        desired = group.desired_version.as_deref().or(oldest_running);
    }
    let desired = desired.unwrap_or("not set");
    if version::is_awaited(desired, awaited) {
        return None;
    }
    Some(format!("the desired version{of_group} is {desired}, and not yet {awaited}"))
}

/// Returns lines on how much is left, on the slowest Machines and on the blockers.
fn details(cluster: &Cluster, now: Timestamp) -> Vec<StatusLine> {
    let title = cluster.title();
    let mut lines = Vec::new();
    if let Some(cost) = cluster.cost {
        // The estimate of the time is refined with each Machine, which is no news.
        let identity = Key::of((&title, cost.replacements));
        lines.push(StatusLine { identity, text: format!("{title}: remaining: {cost}") });
    }

    let mut machines = Vec::new();
    for machine in cluster.machines() {
        machines.extend(busy_machine(&title, machine, now));
    }
    machines.sort_by_key(|machine| machine.since.unwrap_or(Timestamp::MAX));
    for machine in machines.into_iter().take(MAX_MACHINES) {
        lines.push(machine.line);
    }

    for finding in &cluster.findings {
        if finding.category == Category::Blocker {
            lines.push(StatusLine {
                identity: Key::of((&title, finding.identity)),
                text: format!("{title}: blocked: {}", finding.message),
            });
        }
    }
    lines
}

/// A Machine that is starting, is being deleted or is not ready.
struct BusyMachine {
    since: Option<Timestamp>,
    line: StatusLine,
}

fn busy_machine(cluster: &str, machine: &Machine, now: Timestamp) -> Option<BusyMachine> {
    let name = &machine.name;
    if let Some(activity) = &machine.activity {
        let line = StatusLine {
            identity: Key::of((cluster, name, activity.stage, &activity.cause)),
            text: format!("{cluster}: Machine {name}: {}", activity.describe(now)),
        };
        return Some(BusyMachine { since: activity.since, line });
    }

    let not_ready = machine.not_ready.as_ref()?;
    let duration = match not_ready.since {
        Some(since) => format!(" for {}", words::age(since, now)),
        None => String::new(),
    };
    let line = StatusLine {
        identity: Key::of((cluster, name, &not_ready.message)),
        text: format!("{cluster}: Machine {name}: not ready{duration}: {}", not_ready.message),
    };
    Some(BusyMachine { since: not_ready.since, line })
}

/// Returns what the user should know about a rollout that has finished.
pub fn caveats(report: &Report, awaited: Option<&VersionArg>) -> Vec<String> {
    let (mut by_status, mut on_other_versions) = (Vec::new(), Vec::new());
    for cluster in &report.clusters {
        for group in &cluster.groups {
            if let Some(caveat) = finished_by_status(group) {
                by_status.push(format!("{}: {caveat}", cluster.title()));
            }
            if let Some(awaited) = awaited
                && let Some(caveat) = left_on_other_version(group, &awaited.version)
            {
                on_other_versions.push(format!("{}: {caveat}", cluster.title()));
            }
        }
    }
    [by_status, on_other_versions].concat()
}

/// Says so if only its provider's status shows that the group has finished, and no verdict does.
fn finished_by_status(group: &Group) -> Option<String> {
    let title = group.title();
    let why = if group.count_with_verdict(Verdict::Unknown) > 0 || group.has_unseen_machines() {
        format!("it is not known whether {title} is up to date")
    } else if group.verdict.is_some() {
        format!("{title} has no Machines")
    } else if !group.completion_evidence.is_empty() {
        format!("{title} is updated by its provider")
    } else {
        return None;
    };
    let mut caveat = format!("{why}, so only its status shows that it has finished");
    if !group.completion_evidence.is_empty() {
        caveat += &format!(": {}", group.completion_evidence.join(", "));
    }
    Some(caveat)
}

/// A Cluster's version is that of its control plane or its topology, so the Cluster can be finished
/// while some workers stay behind.
fn left_on_other_version(group: &Group, awaited: &str) -> Option<String> {
    let mut others = Vec::new();
    for running in &group.running {
        if !version::is_awaited(&running.version, awaited) {
            others.push(&running.version);
        }
    }
    if others.is_empty() {
        return None;
    }
    Some(format!("{} is still on {}", group.title(), words::list(others)))
}
