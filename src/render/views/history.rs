//! Which Machines were replaced lately, and why.

use super::fleet;
use super::{ViewOptions, changes, findings, grouped, opening, subject};
use crate::render::page::{Block, Tone};
use crate::report::{Cluster, Event, Group, History, Machine, Occasion, Report, Verdict};
use crate::words;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let History { since, has_base } =
        report.history.clone().unwrap_or(History { since: None, has_base: false });
    let window = since.map(|since| format!(" since {since}")).unwrap_or_default();
    let (eventful, quiet): (Vec<&Cluster>, Vec<_>) =
        report.clusters.iter().partition(|it| it.groups.iter().any(has_past));
    let whole = match report.clusters.as_slice() {
        [only] => subject(report, only),
        all => words::count(all.len(), "Cluster"),
    };
    let answer = format!(
        "{whole}: {}",
        answer(report.clusters.iter().flat_map(|it| &it.groups), has_base, &window)
    );
    let mut blocks = opening(report, Block::Line(Tone::Strong, answer), options);
    for cluster in eventful {
        let body = cluster
            .groups
            .iter()
            .filter(|it| has_past(it))
            .flat_map(|it| group(it, options))
            .collect();
        blocks.push(match options.has_one_cluster {
            true => Block::Aside("Groups", body),
            false => {
                let title = format!(
                    "Cluster {}: {}",
                    cluster.title(),
                    self::answer(cluster.groups.iter(), has_base, "")
                );
                Block::Story { tone: Tone::Strong, title, clusters: 1, body }
            }
        });
    }
    if !quiet.is_empty() && !options.has_one_cluster {
        blocks.push(Block::Line(
            Tone::Good,
            format!("Nothing shows for {}", fleet::in_one_line(&quiet)),
        ));
    }
    let unseen = report.clusters.iter().flat_map(|it| &it.findings).filter(|it| it.is_blind_spot());
    blocks.extend(findings::list(unseen, options));
    blocks.extend([Block::Gap, Block::plain(limits(has_base))]);
    blocks
}

fn limits(has_base: bool) -> &'static str {
    match has_base {
        true => {
            "A Machine that came and went between the two, and a change that was undone, are not seen."
        }
        false => {
            "Machines that have gone leave no trace: a control plane keeps no old spec, and old MachineSets are pruned. \
             With a daily snapshot for --base, history names each one and its cause."
        }
    }
}

fn is_news(event: &Event) -> bool {
    event.code != Occasion::Creation
}

fn has_past(group: &Group) -> bool {
    group.rollouts.iter().any(is_news) || !group.gone.is_empty()
}

fn answer<'a>(
    groups: impl Iterator<Item = &'a Group> + Clone,
    has_base: bool,
    window: &str,
) -> String {
    let events = groups.clone().flat_map(|group| &group.rollouts).filter(|event| is_news(event));
    let (rollouts, others): (Vec<&Event>, Vec<_>) = events
        .partition(|event| matches!(event.code, Occasion::Rollout | Occasion::RolloutFromPruned));
    let made = match (rollouts.len(), others.len()) {
        (0, 0) => format!("no rollout shows{window}"),
        (rollouts, 0) => format!("{}{window}", words::count(rollouts, "rollout")),
        (0, others) => format!("{} of new Machines{window}", words::count(others, "wave")),
        (rollouts, others) => {
            format!(
                "{} and {} of new Machines{window}",
                words::count(rollouts, "rollout"),
                words::count(others, "other wave")
            )
        }
    };
    let gone = words::count(groups.clone().map(|group| group.gone.len()).sum(), "Machine");
    if has_base { format!("{gone} gone since the base; {made}") } else { made }
}

fn group(group: &Group, options: ViewOptions) -> Vec<Block> {
    let mut body = gone(group, options);
    body.extend(group.rollouts.iter().rev().flat_map(|it| event(it, options)));
    vec![Block::Gap, Block::Line(Tone::Strong, group.title()), Block::Inset(body), Block::Gap]
}

fn event(event: &Event, options: ViewOptions) -> Vec<Block> {
    let when = event.at.map_or("At some time".to_owned(), |at| {
        format!("{at}, {} ago", words::age(at, options.now))
    });
    let mut body = Vec::from_iter(
        event.reasons.iter().flat_map(|reason| changes::explanation(reason, options)),
    );
    if let Some(writer) = event.manager.as_ref().filter(|_| event.reasons.is_empty()) {
        body.push(Block::plain(format!("{} wrote its spec just before", writer.name)));
    }
    let names = words::list_up_to(&event.machines, options.most(fleet::MOST_NAMES));
    body.extend(
        (is_news(event) && !names.is_empty()).then(|| Block::plain(format!("Made: {names}"))),
    );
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
        ["GONE", "NODE", "VERSION", "WHY"],
        machines.iter().map(row).collect(),
    );
    blocks.extend(changes::explanations(&machines, machines.len(), |_| true, options));
    let unexplained = machines
        .iter()
        .filter_map(|machine| Some((machine.name.as_str(), without_reason(machine)?)));
    blocks.extend(grouped(unexplained, |(_, text)| text.clone()).into_iter().map(|same| {
        Block::plain(format!("{}: {}.", words::list(same.iter().map(|(name, _)| name)), same[0].1))
    }));
    blocks
}

fn without_reason(machine: &Machine) -> Option<String> {
    let suggested = &machine.departure.as_ref()?.message;
    Some(match (machine.verdict, &machine.note) {
        (Verdict::Unknown, Some(note)) => {
            format!("whether a change of the spec replaced it is unknown ({note}); {suggested}")
        }
        _ => format!("no change of the spec replaced it; {suggested}"),
    })
}
