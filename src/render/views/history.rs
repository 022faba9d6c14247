//! The page of `history`: which Machines were replaced lately, and why.

use super::counting::group_by;
use super::options::{MAX_NAMES, ViewOptions};
use super::{changes, findings, fleet, header};
use crate::render::page::{Block, Tone};
use crate::report::{Cluster, Event, EventKind, Group, History, Machine, Report, Verdict};
use crate::words;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let history = report.history.clone().unwrap_or_default();
    let answer = Block::Line(Tone::Strong, first_line(report, &history));
    let mut blocks = header::with_answer(answer, report, options);
    if let [only] = report.clusters.as_slice() {
        let body = cluster_body(only, options);
        if !body.is_empty() {
            blocks.push(Block::Aside("Control plane and workers", body));
        }
    } else {
        blocks.extend(sections(report, &history, options));
    }

    if !history.clusters_unseen.is_empty() {
        let names = words::list_up_to(&history.clusters_unseen, options.limit(MAX_NAMES));
        let line = format!(
            "The base snapshot also has {names}, which this run did not read, and which may or may \
             not have been deleted."
        );
        blocks.extend([Block::BlankLine, Block::Line(Tone::Warning, line)]);
    }
    for cluster in &report.clusters {
        let unread = cluster.findings.iter().filter(|finding| finding.is_about_unread_objects());
        blocks.extend(findings::list(unread, options));
    }
    blocks.extend([Block::BlankLine, Block::plain(what_cannot_be_seen(&history))]);
    blocks
}

/// Gives a section to each Cluster in which something happened, and one line to all the others.
fn sections(report: &Report, history: &History, options: ViewOptions) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut quiet = Vec::new();
    for cluster in &report.clusters {
        let body = cluster_body(cluster, options);
        if body.is_empty() && !history.clusters_gone.contains(&cluster.title()) {
            quiet.push(cluster);
            continue;
        }
        let title = format!("Cluster {}: {}", cluster.title(), cluster_answer(cluster, history));
        blocks.push(Block::Section { tone: Tone::Strong, title, clusters: 1, body });
    }
    if !quiet.is_empty() {
        let line = format!("No rollout was found in {}", fleet::names_or_count(&quiet));
        blocks.push(Block::Line(Tone::Good, line));
    }
    blocks
}

fn first_line(report: &Report, history: &History) -> String {
    if let [only] = report.clusters.as_slice() {
        return format!("{}: {}", header::subject(report, only), cluster_answer(only, history));
    }
    let mut line = format!("{}: ", words::count(report.clusters.len(), "Cluster"));
    if !history.clusters_gone.is_empty() {
        let were = words::agree(history.clusters_gone.len(), "was", "were");
        line += &format!("{} {were} deleted; ", words::list(&history.clusters_gone));
    }
    line + &count_events(&Vec::from_iter(report.groups()), history)
}

fn cluster_answer(cluster: &Cluster, history: &History) -> String {
    let groups = Vec::from_iter(&cluster.groups);
    if history.clusters_gone.contains(&cluster.title()) {
        let machines = count_deleted_machines(&groups);
        return format!("the Cluster was deleted since the base snapshot, with {machines}");
    }
    count_events(&groups, history)
}

fn count_events(groups: &[&Group], history: &History) -> String {
    let (mut rollouts, mut other_machines) = (0, 0);
    for group in groups {
        for event in &group.rollouts {
            match event.code {
                EventKind::Creation => {}
                EventKind::Rollout | EventKind::RolloutFromPruned => rollouts += 1,
                EventKind::Remediation | EventKind::Addition | EventKind::Unrecorded => {
                    other_machines += event.machines.len();
                }
            }
        }
    }
    let mut answer = match (rollouts, other_machines) {
        (0, 0) => "no rollout was found".to_owned(),
        (_, 0) => words::count(rollouts, "rollout"),
        (0, _) => format!("{} created", words::count(other_machines, "Machine")),
        _ => format!(
            "{}, and {} created",
            words::count(rollouts, "rollout"),
            words::count(other_machines, "other Machine")
        ),
    };
    if let Some(since) = history.since {
        answer += &format!(" since {since}");
    }
    if !history.has_base {
        return answer;
    }
    format!("{} deleted since the base snapshot; {answer}", count_deleted_machines(groups))
}

fn count_deleted_machines(groups: &[&Group]) -> String {
    words::count(groups.iter().map(|group| group.gone.len()).sum(), "Machine")
}

fn what_cannot_be_seen(history: &History) -> &'static str {
    if history.has_base {
        return "A Machine that was both created and deleted since the base snapshot is not seen, \
                nor is a change that was undone.";
    }
    "Deleted Machines leave no trace: a control plane keeps no old spec, and old MachineSets are \
     pruned. Give an earlier snapshot with --base to see each one and why it was deleted."
}

/// Prints each group to which more has happened than its creation, with the latest event first.
fn cluster_body(cluster: &Cluster, options: ViewOptions) -> Vec<Block> {
    let mut blocks = Vec::new();
    for group in &cluster.groups {
        let was_only_created = group.rollouts.iter().all(|event| event.code == EventKind::Creation);
        if was_only_created && group.gone.is_empty() {
            continue;
        }
        let mut body = deleted_machines(group, options);
        for event in group.rollouts.iter().rev() {
            body.extend(describe_event(event, group, options));
        }
        let title = Block::Line(Tone::Strong, group.title());
        blocks.extend([Block::BlankLine, title, Block::Indented(body), Block::BlankLine]);
    }
    blocks
}

fn describe_event(event: &Event, group: &Group, options: ViewOptions) -> Vec<Block> {
    let mut body = Vec::new();
    if event.reasons.is_empty() {
        if let Some(manager) = &event.manager {
            body.push(Block::plain(format!("{} wrote its spec just before", manager.name)));
        }
    } else if group.gone.iter().any(|machine| machine.reasons == event.reasons) {
        body.push(Block::plain("Caused by the changes above"));
    } else {
        for reason in &event.reasons {
            body.extend(changes::explain_reason(reason, options));
        }
    }
    if event.code != EventKind::Creation {
        body.extend(name_machines("Made", &event.machines, options));
        body.extend(name_machines("Updated in place", &event.updated_in_place, options));
    }

    let when = match event.at {
        Some(time) => format!("{time}, {} ago", words::age(time, options.now)),
        None => "At an unknown time".to_owned(),
    };
    let title = Block::plain(format!("{when}: {}", event.message));
    vec![Block::BlankLine, title, Block::Indented(body)]
}

fn name_machines(label: &str, names: &[String], options: ViewOptions) -> Option<Block> {
    if names.is_empty() {
        return None;
    }
    Some(Block::plain(format!("{label}: {}", words::list_up_to(names, options.limit(MAX_NAMES)))))
}

fn deleted_machines(group: &Group, options: ViewOptions) -> Vec<Block> {
    let rows = group.gone.iter().map(deleted_machine_row).collect();
    let header = ["DELETED", "NODE", "VERSION", "WHY"];
    let mut blocks = options.limited_table(header, &["VERSION"], rows);
    let machines = Vec::from_iter(&group.gone);
    blocks.extend(changes::explain_machines(&machines, machines.len(), options));

    let mut notes = Vec::new();
    for machine in machines {
        if let Some(note) = note_on_deletion(machine) {
            notes.push((&machine.name, note));
        }
    }
    for same_note in group_by(&notes, |(_, note)| note) {
        let (_, note) = same_note[0];
        let names = words::list(same_note.iter().map(|(name, _)| name));
        blocks.push(Block::plain(format!("{names}: {note}.")));
    }
    blocks
}

fn deleted_machine_row(machine: &Machine) -> [String; 4] {
    let mut why = Vec::new();
    for reason in &machine.reasons {
        why.push(words::phrase(reason.code));
    }
    if let Some(departure) = &machine.departure {
        why.push(words::phrase(departure.code));
    }
    let node = match &machine.node {
        Some(node) if *node != machine.name => node.clone(),
        _ => String::new(),
    };
    [machine.name.clone(), node, machine.version.clone().unwrap_or_default(), why.join(", ")]
}

/// Qualifies the reasons of an outdated Machine, or says why another Machine was deleted.
fn note_on_deletion(machine: &Machine) -> Option<String> {
    if machine.is_outdated() {
        return machine.note.clone();
    }
    let likely_cause = &machine.departure.as_ref()?.message;
    if machine.verdict == Verdict::Unknown
        && let Some(doubt) = &machine.note
    {
        return Some(format!(
            "whether it was replaced for a spec change is unknown ({doubt}); {likely_cause}"
        ));
    }
    Some(format!("it was not replaced for a spec change; {likely_cause}"))
}
