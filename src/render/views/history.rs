//! Which Machines were replaced lately, and why.

use super::fleet;
use super::{ViewOptions, changes, findings, grouped, opening, subject};
use crate::render::page::{Block, Tone};
use crate::report::{Cluster, Event, Group, History, Machine, Occasion, Report, Verdict};
use crate::words;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let history = report.history.clone().unwrap_or_default();
    let mut blocks =
        opening(report, Block::Line(Tone::Strong, first_line(report, &history)), options);
    let is_only_one = options.has_one_cluster;

    let mut quiet = Vec::new();
    for cluster in &report.clusters {
        let mut body = Vec::new();
        for eventful in cluster.groups.iter().filter(|group| has_past(group)) {
            body.extend(group(eventful, options));
        }
        if is_only_one && !body.is_empty() {
            blocks.push(Block::Aside("Control plane and workers", body));
        } else if body.is_empty() && !history.clusters_gone.contains(&cluster.title()) {
            quiet.push(cluster);
        } else if !is_only_one {
            let title = format!("Cluster {}: {}", cluster.title(), of_cluster(cluster, &history));
            blocks.push(Block::Story { tone: Tone::Strong, title, clusters: 1, body });
        }
    }
    if !quiet.is_empty() && !is_only_one {
        let line = format!("No rollout was found in {}", fleet::in_one_line(&quiet));
        blocks.push(Block::Line(Tone::Good, line));
    }
    if !history.clusters_unseen.is_empty() {
        let names = words::list_up_to(&history.clusters_unseen, options.most(fleet::MOST_NAMES));
        let line = format!(
            "The base snapshot also has {names}, which this run did not read, and which may or may \
             not have been deleted."
        );
        blocks.extend([Block::Gap, Block::Line(Tone::Warning, line)]);
    }
    let unseen = report.clusters.iter().flat_map(|it| &it.findings).filter(|it| it.is_blind_spot());
    blocks.extend(findings::list(unseen, options));
    blocks.extend([Block::Gap, Block::plain(limits(&history))]);
    blocks
}

fn first_line(report: &Report, history: &History) -> String {
    if let [only] = report.clusters.as_slice() {
        return format!("{}: {}", subject(report, only), of_cluster(only, history));
    }
    let mut line = format!("{}: ", words::count(report.clusters.len(), "Cluster"));
    if !history.clusters_gone.is_empty() {
        let verb = words::agree(history.clusters_gone.len(), "was", "were");
        line += &format!("{} {verb} deleted; ", words::list(&history.clusters_gone));
    }
    let groups = Vec::from_iter(report.clusters.iter().flat_map(|cluster| &cluster.groups));
    line + &of_groups(&groups, history)
}

fn of_cluster(cluster: &Cluster, history: &History) -> String {
    let groups = Vec::from_iter(&cluster.groups);
    if history.clusters_gone.contains(&cluster.title()) {
        return format!(
            "the Cluster was deleted since the base snapshot, with {}",
            machines_gone(&groups)
        );
    }
    of_groups(&groups, history)
}

fn machines_gone(groups: &[&Group]) -> String {
    words::count(groups.iter().map(|group| group.gone.len()).sum(), "Machine")
}

fn of_groups(groups: &[&Group], history: &History) -> String {
    let (mut rollouts, mut other_machines) = (0, 0);
    for event in groups.iter().flat_map(|group| &group.rollouts) {
        match event.code {
            Occasion::Creation => {}
            Occasion::Rollout | Occasion::RolloutFromPruned => rollouts += 1,
            Occasion::Remediation | Occasion::Addition | Occasion::Unrecorded => {
                other_machines += event.machines.len();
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
    format!("{} deleted since the base snapshot; {answer}", machines_gone(groups))
}

fn limits(history: &History) -> &'static str {
    if history.has_base {
        return "A Machine that was both created and deleted since the base snapshot is not seen, \
                nor is a change that was undone.";
    }
    "Deleted Machines leave no trace: a control plane keeps no old spec, and old MachineSets are \
     pruned. Give an earlier snapshot with --base to see each one and why it was deleted."
}

fn is_news(event: &Event) -> bool {
    event.code != Occasion::Creation
}

fn has_past(group: &Group) -> bool {
    group.rollouts.iter().any(is_news) || !group.gone.is_empty()
}

fn group(group: &Group, options: ViewOptions) -> Vec<Block> {
    let mut body = gone(group, options);
    body.extend(group.rollouts.iter().rev().flat_map(|it| event(it, group, options)));
    vec![Block::Gap, Block::Line(Tone::Strong, group.title()), Block::Inset(body), Block::Gap]
}

fn event(event: &Event, group: &Group, options: ViewOptions) -> Vec<Block> {
    let when = match event.at {
        Some(at) => format!("{at}, {} ago", words::age(at, options.now)),
        None => "At an unknown time".to_owned(),
    };
    let mut body = Vec::new();
    if event.reasons.is_empty() {
        if let Some(writer) = &event.manager {
            body.push(Block::plain(format!("{} wrote its spec just before", writer.name)));
        }
    } else if group.gone.iter().any(|machine| machine.reasons == event.reasons) {
        body.push(Block::plain("Caused by the changes above"));
    } else {
        body.extend(event.reasons.iter().flat_map(|reason| changes::explanation(reason, options)));
    }
    for (label, names) in [("Made", &event.machines), ("Updated in place", &event.updated_in_place)]
    {
        if is_news(event) && !names.is_empty() {
            let names = words::list_up_to(names, options.most(fleet::MOST_NAMES));
            body.push(Block::plain(format!("{label}: {names}")));
        }
    }
    vec![Block::Gap, Block::plain(format!("{when}: {}", event.message)), Block::Inset(body)]
}

fn gone(group: &Group, options: ViewOptions) -> Vec<Block> {
    let machines: Vec<&Machine> = group.gone.iter().collect();
    let row = |machine: &&Machine| {
        let reasons = machine.reasons.iter().map(|reason| words::phrase(reason.code));
        let why = Vec::from_iter(
            reasons.chain(machine.departure.as_ref().map(|it| words::phrase(it.code))),
        );
        let node = machine.node.clone().filter(|node| *node != machine.name);
        [
            machine.name.clone(),
            node.unwrap_or_default(),
            machine.version.clone().unwrap_or_default(),
            why.join(", "),
        ]
    };
    let mut blocks = options.table(
        &["VERSION"],
        ["DELETED", "NODE", "VERSION", "WHY"],
        machines.iter().map(row).collect(),
    );
    blocks.extend(changes::explanations(&machines, machines.len(), |_| true, options));
    let unexplained =
        machines.iter().filter_map(|machine| Some((machine.name.as_str(), remark(machine)?)));
    blocks.extend(grouped(unexplained, |(_, text)| text.clone()).into_iter().map(|same| {
        Block::plain(format!("{}: {}.", words::list(same.iter().map(|(name, _)| name)), same[0].1))
    }));
    blocks
}

/// Why a Machine went that no spec replaced, or what qualifies the reasons of one that a spec did.
fn remark(machine: &Machine) -> Option<String> {
    if machine.is_outdated() {
        return machine.note.clone();
    }
    let suggested = &machine.departure.as_ref()?.message;
    Some(match (machine.verdict, &machine.note) {
        (Verdict::Unknown, Some(note)) => {
            format!("whether a change of the spec replaced it is unknown ({note}); {suggested}")
        }
        _ => format!("no change of the spec replaced it; {suggested}"),
    })
}
