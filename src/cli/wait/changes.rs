//! What `--watch` prints into a pipe or a file: a line for each change between two reports.

use std::collections::HashMap;

use jiff::Timestamp;

use crate::report::{Cluster, Finding, Key, Machine, Report, Severity};
use crate::words;

#[derive(Default)]
pub struct ChangeLog {
    /// The items of the last report. Before the first report there is none.
    previous: Option<Vec<WatchedItem>>,
}

/// What a report says about one Cluster, Machine or finding.
struct WatchedItem {
    identity: Key,
    /// The state changes when there is news, and not when `text` only counts the minutes.
    state: Key,
    text: String,
    /// This is printed once a report no longer has the item.
    text_when_gone: String,
    /// The item is a Machine that is up to date and ready, so the first report leaves it out.
    is_unremarkable: bool,
}

impl ChangeLog {
    /// Returns the lines to print for this report, each with the report's time.
    pub fn changes(&mut self, report: &Report) -> Vec<String> {
        let items = items_of(report);
        let lines = match &self.previous {
            Some(previous) => differences(previous, &items),
            None if report.clusters.is_empty() => vec!["No Cluster has been found yet"],
            None => first_lines(&items),
        };
        let lines = lines.iter().map(|line| format!("{} {line}", report.at)).collect();
        self.previous = Some(items);
        lines
    }
}

fn first_lines(items: &[WatchedItem]) -> Vec<&str> {
    let mut lines = Vec::new();
    for item in items {
        if !item.is_unremarkable {
            lines.push(item.text.as_str());
        }
    }
    lines
}

fn differences<'a>(previous: &'a [WatchedItem], current: &'a [WatchedItem]) -> Vec<&'a str> {
    let (previous_states, current_states) = (states(previous), states(current));
    let mut lines = Vec::new();
    for item in previous {
        if !current_states.contains_key(&item.identity) {
            lines.push(item.text_when_gone.as_str());
        }
    }
    for item in current {
        if previous_states.get(&item.identity) != Some(&item.state) {
            lines.push(item.text.as_str());
        }
    }
    lines
}

fn states(items: &[WatchedItem]) -> HashMap<Key, Key> {
    items.iter().map(|item| (item.identity, item.state)).collect()
}

fn items_of(report: &Report) -> Vec<WatchedItem> {
    let mut items = Vec::new();
    for finding in &report.findings {
        items.extend(of_finding("", finding));
    }
    for cluster in &report.clusters {
        let prefix = format!("{}: ", cluster.title());
        for machine in cluster.machines() {
            items.push(of_machine(&prefix, machine, report.at));
        }
        for finding in &cluster.findings {
            items.extend(of_finding(&prefix, finding));
        }
        items.push(of_cluster(&prefix, cluster));
    }
    items
}

fn of_cluster(prefix: &str, cluster: &Cluster) -> WatchedItem {
    let mut text = format!("{prefix}{}", words::code(cluster.state));
    if let Some(reason) = &cluster.state_reason {
        text += &format!(": {reason}");
    }
    // The estimate of the time is refined with each Machine, so it is no part of the state.
    let state = Key::of((&text, cluster.cost.map(|cost| cost.replacements)));
    if let Some(cost) = cluster.cost {
        text += &format!("; remaining: {cost}");
    }
    WatchedItem {
        identity: Key::of(prefix),
        state,
        text,
        text_when_gone: format!("{prefix}the Cluster has gone"),
        is_unremarkable: false,
    }
}

fn of_machine(prefix: &str, machine: &Machine, now: Timestamp) -> WatchedItem {
    let subject = format!("{prefix}Machine {}", machine.name);
    let reasons = Vec::from_iter(machine.reasons.iter().map(|reason| words::phrase(reason.code)));
    let mut text = format!("{subject} is {}", words::phrase(machine.verdict));
    if !reasons.is_empty() {
        text += &format!(" ({})", reasons.join(", "));
    }
    if let Some(not_ready) = &machine.not_ready {
        text += &format!(", and not ready: {}", not_ready.message);
    }
    // The words for an activity count the minutes, so only its stage and cause are in the state.
    let activity = machine.activity.as_ref();
    let state = Key::of((&text, activity.map(|activity| (activity.stage, &activity.cause))));
    if let Some(activity) = activity {
        text += &format!("; {}", activity.describe(now));
    }
    WatchedItem {
        identity: Key::of(&subject),
        state,
        text,
        text_when_gone: format!("{subject} has gone"),
        is_unremarkable: reasons.is_empty() && activity.is_none() && machine.not_ready.is_none(),
    }
}

/// Findings of severity `info` come and go all through a rollout, and are left out.
fn of_finding(prefix: &str, finding: &Finding) -> Option<WatchedItem> {
    if finding.severity == Severity::Info {
        return None;
    }
    let (code, severity) = (words::code(finding.code), words::code(finding.severity));
    let about_object = match &finding.object {
        Some(object) => format!(" about {object}"),
        None => String::new(),
    };
    Some(WatchedItem {
        identity: Key::of((prefix, finding.identity)),
        state: Key::of((finding.severity, finding.cause)),
        text: format!("{prefix}{severity} ({code}): {}", finding.message),
        text_when_gone: format!("{prefix}the {severity} ({code}){about_object} is resolved"),
        is_unremarkable: false,
    })
}
