//! What `--watch` prints where it cannot redraw: a line for each change between two reports.

use std::collections::HashMap;

use jiff::Timestamp;

use crate::report::{Cluster, Finding, Key, Machine, Report, Severity};
use crate::words;

#[derive(Default)]
pub struct ChangeLog {
    /// None before the first report.
    earlier: Option<Vec<Fact>>,
}

/// What a report says of one Cluster, Machine or finding.
struct Fact {
    subject: Key,
    /// Changes when there is news, and not when `text` only counts the minutes.
    value: Key,
    text: String,
    /// What to say once a report no longer has the subject.
    farewell: String,
    /// It is worth a line only as a change.
    is_ordinary: bool,
}

impl ChangeLog {
    /// The first report gives a line for each Cluster, and for all in it that is not at rest.
    pub fn changes(&mut self, report: &Report) -> Vec<String> {
        let facts = facts(report);
        let mut lines = Vec::new();
        match &self.earlier {
            None if report.clusters.is_empty() => lines.push("No Cluster is in scope yet"),
            None => lines.extend(facts.iter().filter(|it| !it.is_ordinary).map(|it| &*it.text)),
            Some(earlier) => {
                let (before, after) = (values(earlier), values(&facts));
                let gone = earlier.iter().filter(|fact| !after.contains_key(&fact.subject));
                let news = facts.iter().filter(|it| before.get(&it.subject) != Some(&it.value));
                lines.extend(gone.map(|fact| &*fact.farewell));
                lines.extend(news.map(|fact| &*fact.text));
            }
        }
        let lines = lines.iter().map(|line| format!("{} {line}", report.at)).collect();
        self.earlier = Some(facts);
        lines
    }
}

fn values(facts: &[Fact]) -> HashMap<Key, Key> {
    facts.iter().map(|fact| (fact.subject, fact.value)).collect()
}

fn facts(report: &Report) -> Vec<Fact> {
    let mut facts = Vec::new();
    facts.extend(report.findings.iter().filter_map(|finding| of_finding("", finding)));
    for cluster in &report.clusters {
        let place = format!("{}: ", cluster.title());
        facts.extend(cluster.machines().map(|machine| of_machine(&place, machine, report.at)));
        facts.extend(cluster.findings.iter().filter_map(|finding| of_finding(&place, finding)));
        facts.push(of_cluster(&place, cluster));
    }
    facts
}

fn of_cluster(place: &str, cluster: &Cluster) -> Fact {
    let mut text = format!("{place}{}", words::code(cluster.state));
    if let Some(reason) = &cluster.state_reason {
        text += &format!(": {reason}");
    }
    let value = Key::of((&text, cluster.cost.map(|cost| cost.replacements)));
    if let Some(cost) = cluster.cost {
        text += &format!("; left: {cost}");
    }
    Fact {
        subject: Key::of(place),
        value,
        text,
        farewell: format!("{place}the Cluster has gone"),
        is_ordinary: false,
    }
}

fn of_machine(place: &str, machine: &Machine, now: Timestamp) -> Fact {
    let named = format!("{place}Machine {}", machine.name);
    let reasons = Vec::from_iter(machine.reasons.iter().map(|reason| words::phrase(reason.code)));
    let mut text = format!("{named} is {}", words::phrase(machine.verdict));
    if !reasons.is_empty() {
        text += &format!(" ({})", reasons.join(", "));
    }
    if let Some(complaint) = &machine.not_ready {
        text += &format!(", and not ready: {}", complaint.message);
    }
    let activity = machine.activity.as_ref();
    let value = Key::of((&text, activity.map(|activity| (activity.stage, &activity.cause))));
    if let Some(activity) = activity {
        text += &format!("; {}", activity.in_words(now));
    }
    Fact {
        subject: Key::of(&named),
        value,
        text,
        farewell: format!("{named} has gone"),
        is_ordinary: reasons.is_empty() && activity.is_none() && machine.not_ready.is_none(),
    }
}

/// Findings of severity `info` come and go all through a rollout, and are left out.
fn of_finding(place: &str, finding: &Finding) -> Option<Fact> {
    if finding.severity == Severity::Info {
        return None;
    }
    let (code, severity) = (words::code(finding.code), words::code(finding.severity));
    let object = finding.object.as_ref().map(|it| format!(" of {it}")).unwrap_or_default();
    Some(Fact {
        subject: Key::of((place, finding.identity)),
        value: Key::of((finding.severity, finding.cause)),
        text: format!("{place}{severity} ({code}): {}", finding.message),
        farewell: format!("{place}the finding {code}{object} is over"),
        is_ordinary: false,
    })
}
