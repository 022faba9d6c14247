//! The rollout of one group: its Machines, their reasons, and its blocker.

use super::{Detail, ViewOptions, changes, findings, grouped, share};
use crate::render::page::{Block, Tone};
use crate::report::{Finding, Group, InPlace, Machine, Phase, Replacer, Verdict};
use crate::words;

pub fn blocks(group: &Group, blockers: Vec<&Finding>, options: ViewOptions) -> Vec<Block> {
    let is_notable = |machine: &&Machine| {
        is_replaced(machine)
            || !matches!(machine.phase, Phase::Done | Phase::Unreported)
            || machine.in_place.is_some()
    };
    let is_moving = group.machines.iter().any(|machine| is_notable(&machine));
    let mut listed: Vec<&Machine> = group
        .machines
        .iter()
        .filter(|it| options.detail == Detail::Full || is_notable(it))
        .collect();
    listed.sort_by_key(|machine| (machine.order.unwrap_or(usize::MAX), !is_replaced(machine)));
    let mut body: Vec<Block> =
        facts(group, is_moving, options).into_iter().map(Block::plain).collect();
    if !listed.is_empty() {
        body.extend(table(&listed, options));
    }
    body.extend(changes::explanations(&listed, group.machines.len(), |_| true, options));
    body.extend(
        group.reasons.iter().flatten().flat_map(|reason| changes::explanation(reason, options)),
    );
    body.extend(notes(group));
    if !group.in_place.is_empty() {
        let fields = changes::fields(group.in_place.iter().map(|change| (change, None)), options);
        body.extend([
            Block::plain("Applied in place, with no Machine replaced:"),
            Block::Inset(fields),
        ]);
    }
    body.extend(findings::list(blockers, options));
    let paused = if group.paused { " (paused)" } else { "" };
    let answer = match group.verdict {
        Some(Verdict::Unknown) => "cannot tell whether it is up to date".to_owned(),
        Some(verdict) => format!("{}, according to its status", words::phrase(verdict)),
        None if group.machines.is_empty() && !group.is_unseen() => "scaled to zero".to_owned(),
        None => answer(group.machines.iter()),
    };
    let title = format!("{}: {answer}{paused}", group.title());
    match body.is_empty() {
        true => vec![Block::plain(title)],
        false => vec![Block::Gap, Block::Line(Tone::Strong, title), Block::Inset(body), Block::Gap],
    }
}

fn facts(group: &Group, is_moving: bool, options: ViewOptions) -> Vec<String> {
    let mut facts = Vec::new();
    if is_moving && let Some(progress) = group.progress {
        let peak = match progress.peak_extra {
            0 => String::new(),
            extra => format!("; {} at the peak", words::count(extra, "extra Machine")),
        };
        facts.push(format!("Progress: {progress}{peak}"));
    }
    facts.extend(group.cost.map(|cost| format!("Remaining: {cost}")));
    if is_moving || options.detail == Detail::Full {
        facts.extend(group.managed_by.as_ref().map(|owner| format!("Managed by {owner}")));
    }
    facts.extend(group.waits_for.as_ref().map(|what| format!("Waits for {what}")));
    facts.extend(group.note.clone());
    facts
}

fn table(machines: &[&Machine], options: ViewOptions) -> Vec<Block> {
    let wide = |cell: Option<String>| {
        if options.detail == Detail::Full { cell.unwrap_or_default() } else { String::new() }
    };
    let shows_phase = machines.iter().any(|machine| machine.phase != Phase::Waiting);
    let row = |machine: &&Machine| {
        let order = machine.order.map(|first| {
            machine.latest_order.map_or(first.to_string(), |last| format!("{first}-{last}"))
        });
        [
            machine.name.clone(),
            wide(machine.node.clone()),
            machine.version.clone().unwrap_or_default(),
            wide(machine.kubelet_version.clone()),
            wide(machine.failure_domain.clone()),
            machine.created.map(|created| words::age(created, options.now)).unwrap_or_default(),
            if shows_phase { words::code(machine.phase) } else { String::new() },
            wide(Some(words::code(machine.health.state))),
            order.unwrap_or_default(),
            why(machine),
        ]
    };
    let header = [
        "MACHINE", "NODE", "VERSION", "KUBELET", "DOMAIN", "AGE", "PHASE", "HEALTH", "ORDER", "WHY",
    ];
    let mut blocks = options.table(&["AGE", "VERSION"], header, machines.iter().map(row).collect());
    if machines.iter().any(|machine| machine.latest_order.is_some()) {
        blocks.insert(
            blocks.len() - 1,
            Block::plain(
                "Where ORDER is a range, the controller picks a failure domain at random.",
            ),
        );
    }
    blocks
}

fn why(machine: &Machine) -> String {
    let by_check =
        (machine.replaced_by == Some(Replacer::HealthCheck)).then(|| "health check".to_owned());
    let departure = machine.departure.as_ref().map(|it| words::phrase(it.code));
    let in_place = machine.in_place.map(|in_place| match in_place {
        InPlace::Eligible => "eligible for in-place update".to_owned(),
        InPlace::Due => "due for in-place update".to_owned(),
        InPlace::Updating => "updating in place".to_owned(),
    });
    let reasons = machine.reasons.iter().map(|reason| words::phrase(reason.code));
    let causes: Vec<String> =
        by_check.or(departure).into_iter().chain(reasons).chain(in_place).collect();
    if causes.is_empty() {
        format!("({})", words::phrase(machine.verdict))
    } else {
        causes.join(", ")
    }
}

/// Why verdicts are unknown or qualified, and why a Machine goes that is not outdated.
pub fn notes(group: &Group) -> Vec<Block> {
    let notes = group.machines.iter().flat_map(|machine| {
        let label = if machine.verdict == Verdict::Unknown { "unknown" } else { "note" };
        let why_it_goes = match machine.replaced_by {
            Some(Replacer::HealthCheck) if machine.health.message.is_some() => {
                ("unhealthy", machine.health.message.as_ref())
            }
            _ => ("deleting", machine.departure.as_ref().map(|departure| &departure.message)),
        };
        [(label, machine.note.as_ref()), why_it_goes]
            .into_iter()
            .filter_map(move |(label, text)| Some((label, text?, machine.name.as_str())))
    });
    let render = |same: Vec<(&str, &String, &str)>| {
        let names: Vec<&str> = same.iter().map(|(.., name)| *name).collect();
        let text = format!("{}: {}", changes::who(&names, group.machines.len()), same[0].1);
        Block::Item(Tone::Warning, same[0].0.to_owned(), text)
    };
    grouped(notes, |(label, text, _)| (*label, *text)).into_iter().map(render).collect()
}

pub fn answer<'a>(machines: impl Iterator<Item = &'a Machine>) -> String {
    let machines: Vec<&Machine> = machines.collect();
    let count =
        |test: fn(&Machine) -> bool| machines.iter().filter(|machine| test(machine)).count();
    let (all, replaced) = (count(|_| true), count(is_replaced));
    let unknown = count(|machine| machine.verdict == Verdict::Unknown && !is_replaced(machine));
    let fate = match (count(stays), count(|it| it.in_place.is_some())) {
        (_, 0) => "replaced",
        (due, _) if due == replaced => "updated in place",
        _ => "replaced or updated in place",
    };
    match (replaced, unknown) {
        _ if all == 0 => "no Machines seen".to_owned(),
        (0, 0) => format!("{} up to date", words::count(all, "Machine")),
        (0, _) => format!(
            "cannot tell whether {} {} up to date",
            share(unknown, all),
            words::agree(unknown, "is", "are")
        ),
        (_, 0) => format!("{} will be {fate}", share(replaced, all)),
        _ => format!("{} will be {fate}; cannot tell for {unknown} more", share(replaced, all)),
    }
}

/// Whether the Machine is outdated, and certain to be updated where it is.
fn stays(machine: &Machine) -> bool {
    machine.is_outdated() && machine.replaced_by.is_none() && machine.in_place.is_some()
}

pub fn is_replaced(machine: &Machine) -> bool {
    machine.is_outdated() || machine.replaced_by.is_some()
}
