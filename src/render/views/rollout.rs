//! Which Machines will be replaced, why, in what order, and what holds it up.

use super::fleet::{self, State, Story};
use super::{Detail, Telling, View, changes, findings, grouped, opening, release, share};
use crate::render::page::{Block, Tone};
use crate::report::{
    Category, Cluster, Finding, Group, InPlace, Machine, ObjectName, Phase, Replacer, Report, Severity, Verdict, words,
};

pub fn page(report: &Report, telling: Telling) -> Vec<Block> {
    let [cluster] = report.clusters.as_slice() else {
        return [census(report, telling), stories(report, telling)].concat();
    };
    let Story { state, answer, body } = story(cluster, telling);
    let answer = format!("Cluster {}: {answer}", cluster.title());
    if state == State::Healthy && report.findings.is_empty() && telling.detail == Detail::Brief {
        return vec![Block::Line(state.tone(), format!("{answer} ({})", release(report)))];
    }
    [opening(report, Block::Line(state.tone(), answer), telling), body].concat()
}

/// The Clusters by state, and then their Machines.
pub fn census(report: &Report, telling: Telling) -> Vec<Block> {
    let mut blocks = opening(report, fleet::census(report, |cluster| state(cluster, telling)), telling);
    blocks.insert(1, Block::plain(answer(report.machines())));
    blocks
}

pub fn stories(report: &Report, telling: Telling) -> Vec<Block> {
    let mut clusters: Vec<&Cluster> = report.clusters.iter().collect();
    clusters.sort_by_cached_key(|cluster| state(cluster, telling));
    // The overview has told of skew already, and a Cluster with no other trouble has no story.
    let is_quiet =
        |cluster: &&Cluster| telling.detail == Detail::Brief && state_of_machines(cluster, telling) == State::Healthy;
    let (quiet, others): (Vec<_>, Vec<_>) = clusters.into_iter().partition(is_quiet);
    let cause = |cluster: &Cluster| {
        let mut causes = fleet::causes(cluster, told_findings(cluster, telling));
        causes.extend(unsettled(cluster, telling).iter().cloned());
        causes.extend(
            cluster.groups.iter().filter(|group| group.is_unseen()).map(|group| format!("{} unseen", group.kind)),
        );
        causes
    };
    let mut blocks = fleet::stories(others, telling, cause, |cluster| story(cluster, telling));
    if !quiet.is_empty() {
        let machines = words::count(quiet.iter().map(|cluster| cluster.machines().count()).sum(), "Machine");
        let line = format!("Up to date: {} ({machines})", fleet::in_one_line(&quiet));
        blocks.extend([Block::Gap, Block::Line(Tone::Good, line)]);
    }
    blocks
}

fn told_findings(cluster: &Cluster, telling: Telling) -> impl Iterator<Item = &Finding> {
    cluster.findings.iter().filter(move |finding| telling.tells(finding))
}

fn state(cluster: &Cluster, telling: Telling) -> State {
    let skew = cluster.findings.iter().filter(|finding| finding.category == Category::Skew);
    let of_skew = match skew.map(|finding| finding.severity).min() {
        Some(Severity::Error) => State::SkewErrors,
        Some(Severity::Warning) if telling.view == View::Overview => State::Warned,
        _ => State::Healthy,
    };
    of_skew.min(state_of_machines(cluster, telling))
}

fn state_of_machines(cluster: &Cluster, telling: Telling) -> State {
    let findings = || told_findings(cluster, telling);
    let has_machine = |test: fn(&Machine) -> bool| cluster.machines().any(test);
    let ranks = [
        (State::Blocked, findings().any(|finding| finding.category == Category::Blocker)),
        (State::Outdated, has_machine(is_replaced)),
        (
            State::Unknown,
            has_machine(|it| it.verdict == Verdict::Unknown) || cluster.groups.iter().any(Group::is_unseen),
        ),
        (State::Unsettled, !cluster.unfinished.is_empty()),
        (State::Warned, findings().any(|finding| finding.severity <= Severity::Warning)),
        (
            State::Noted,
            findings().next().is_some() || cluster.groups.iter().any(|it| it.paused || !it.in_place.is_empty()),
        ),
    ];
    ranks.into_iter().find_map(|(state, holds)| holds.then_some(state)).unwrap_or(State::Healthy)
}

fn is_replaced(machine: &Machine) -> bool {
    machine.is_outdated() || machine.replaced_by.is_some()
}

/// What keeps the Cluster from being finished, where nothing else on the page tells.
fn unsettled(cluster: &Cluster, telling: Telling) -> &[String] {
    let is_told = matches!(state_of_machines(cluster, telling), State::Blocked | State::Outdated);
    if is_told { &[] } else { &cluster.unfinished }
}

fn answer<'a>(machines: impl Iterator<Item = &'a Machine>) -> String {
    let machines: Vec<&Machine> = machines.collect();
    let count = |test: fn(&Machine) -> bool| machines.iter().filter(|machine| test(machine)).count();
    let (all, replaced) = (count(|_| true), count(is_replaced));
    let unknown = count(|machine| machine.verdict == Verdict::Unknown && !is_replaced(machine));
    let fate =
        if count(|machine| machine.in_place.is_some()) > 0 { "replaced or updated in place" } else { "replaced" };
    match (replaced, unknown) {
        _ if all == 0 => "no Machines seen".to_owned(),
        (0, 0) => format!("{} up to date", words::count(all, "Machine")),
        (0, _) => format!("{} unknown", share(unknown, all)),
        (_, 0) => format!("{} will be {fate}", share(replaced, all)),
        _ => format!("{} will be {fate}, {unknown} unknown", share(replaced, all)),
    }
}

fn story(cluster: &Cluster, telling: Telling) -> Story {
    let (blockers, others): (Vec<_>, Vec<_>) =
        told_findings(cluster, telling).partition(|it| it.category == Category::Blocker);
    let mut body = vec![Block::Gap];
    for group in &cluster.groups {
        let held = blockers.iter().copied().filter(|blocker| holds(blocker, group));
        body.extend(self::group(group, held.collect(), telling));
    }
    let unplaced = blockers.iter().copied().filter(|blocker| !cluster.groups.iter().any(|group| holds(blocker, group)));
    body.push(Block::Gap);
    body.extend(findings::list(unplaced.chain(others), telling));
    let open = unsettled(cluster, telling);
    body.extend((!open.is_empty()).then(|| Block::plain(format!("Not settled: {}", open.join("; ")))));
    let machines: Vec<&Machine> = cluster.machines().collect();
    let unseen = cluster.groups.iter().filter(|group| group.is_unseen() && !machines.is_empty()).count();
    let remarks = [
        Some(answer(machines.into_iter())),
        (unseen > 0).then(|| format!("{} without Machines", words::count(unseen, "group"))),
        (!blockers.is_empty()).then(|| "blocked".to_owned()),
    ];
    Story { state: state(cluster, telling), answer: remarks.into_iter().flatten().collect::<Vec<_>>().join("; "), body }
}

fn holds(blocker: &Finding, group: &Group) -> bool {
    blocker.held_group().is_some_and(|ObjectName { kind, name }| (kind, name) == (&group.kind, &group.name))
}

fn group(group: &Group, blockers: Vec<&Finding>, telling: Telling) -> Vec<Block> {
    let is_notable = |machine: &&Machine| {
        is_replaced(machine) || !matches!(machine.phase, Phase::Done | Phase::Unreported) || machine.in_place.is_some()
    };
    let is_moving = group.machines.iter().any(|machine| is_notable(&machine));
    let mut listed: Vec<&Machine> =
        group.machines.iter().filter(|it| telling.detail == Detail::Full || is_notable(it)).collect();
    listed.sort_by_key(|machine| (machine.order.unwrap_or(usize::MAX), !is_replaced(machine)));
    let mut body: Vec<Block> = facts(group, is_moving, telling).into_iter().map(Block::plain).collect();
    if !listed.is_empty() {
        body.extend(table(&listed, telling));
    }
    body.extend(changes::explanations(&listed, group.machines.len(), |_| true, telling));
    body.extend(notes(group));
    if !group.in_place.is_empty() {
        let fields = changes::fields(group.in_place.iter().map(|change| (change, None)), telling);
        body.extend([Block::plain("Applied in place, with no Machine replaced:"), Block::Inset(fields)]);
    }
    body.extend(findings::list(blockers, telling));
    let paused = if group.paused { " (paused)" } else { "" };
    let answer = if group.machines.is_empty() && !group.is_unseen() {
        "scaled to zero".to_owned()
    } else {
        answer(group.machines.iter())
    };
    let title = format!("{}: {answer}{paused}", group.title());
    match body.is_empty() {
        true => vec![Block::plain(title)],
        false => vec![Block::Gap, Block::Line(Tone::Strong, title), Block::Inset(body), Block::Gap],
    }
}

fn facts(group: &Group, is_moving: bool, telling: Telling) -> Vec<String> {
    let progress = group.progress.filter(|_| is_moving).map(|it| {
        let peak =
            (it.peak_extra > 0).then(|| format!("; {} at the peak", words::count(it.peak_extra, "extra Machine")));
        format!("Progress: {it}{}", peak.unwrap_or_default())
    });
    let keeper = group.managed_by.as_ref().filter(|_| is_moving || telling.detail == Detail::Full);
    let wait = group.waits_for.as_ref().map(|what| format!("Waits for {what}"));
    [progress, keeper.map(|keeper| format!("Managed by {keeper}")), wait, group.note.clone()]
        .into_iter()
        .flatten()
        .collect()
}

fn table(machines: &[&Machine], telling: Telling) -> Vec<Block> {
    let wide = |cell: Option<String>| cell.filter(|_| telling.detail == Detail::Full).unwrap_or_default();
    let shows_phase = machines.iter().any(|machine| machine.phase != Phase::Waiting);
    let row = |machine: &&Machine| {
        let order =
            machine.order.map(|first| machine.latest_order.map_or(first.to_string(), |last| format!("{first}-{last}")));
        [
            machine.name.clone(),
            machine.version.clone().unwrap_or_default(),
            wide(machine.kubelet_version.clone()),
            wide(machine.failure_domain.clone()),
            machine.created.map(|created| words::age(created, telling.now)).unwrap_or_default(),
            if shows_phase { words::code(machine.phase) } else { String::new() },
            wide(Some(words::code(machine.health.state))),
            order.unwrap_or_default(),
            why(machine),
        ]
    };
    let header = ["MACHINE", "VERSION", "KUBELET", "DOMAIN", "AGE", "PHASE", "HEALTH", "ORDER", "WHY"];
    let mut blocks = telling.table(header, machines.iter().map(row).collect());
    if machines.iter().any(|machine| machine.latest_order.is_some()) {
        blocks.insert(
            blocks.len() - 1,
            Block::plain("Where ORDER is a range, the controller draws lots between failure domains."),
        );
    }
    blocks
}

fn why(machine: &Machine) -> String {
    let by_check = (machine.replaced_by == Some(Replacer::HealthCheck)).then(|| "health check".to_owned());
    let in_place = machine.in_place.map(|in_place| match in_place {
        InPlace::Eligible => "eligible for in-place update".to_owned(),
        InPlace::Updating => "updating in place".to_owned(),
    });
    let reasons = machine.reasons.iter().map(|reason| changes::label(reason.code));
    let causes: Vec<String> = by_check.into_iter().chain(reasons).chain(in_place).collect();
    if causes.is_empty() { format!("({})", words::code(machine.verdict).replace('-', " ")) } else { causes.join(", ") }
}

/// Why verdicts are unknown or qualified, and why a health check steps in.
fn notes(group: &Group) -> Vec<Block> {
    let notes = group.machines.iter().flat_map(|machine| {
        let label = if machine.verdict == Verdict::Unknown { "unknown" } else { "note" };
        let unhealthy = machine.health.message.as_ref().filter(|_| machine.replaced_by == Some(Replacer::HealthCheck));
        [(label, machine.note.as_ref()), ("unhealthy", unhealthy)]
            .into_iter()
            .filter_map(move |(label, text)| Some((label, text?, machine.name.as_str())))
    });
    let told = |same: Vec<(&str, &String, &str)>| {
        let names: Vec<&str> = same.iter().map(|(.., name)| *name).collect();
        let text = format!("{}: {}", changes::who(&names, group.machines.len()), same[0].1);
        Block::Item(Tone::Warning, same[0].0.to_owned(), text)
    };
    grouped(notes, |(label, text, _)| (*label, *text)).into_iter().map(told).collect()
}
