//! What a change would do.

use std::collections::BTreeSet;

use super::fleet::{self, State, Story};
use super::{ViewOptions, changes, findings, grouped, opening, share};
use crate::render::page::{Block, Tone};
use crate::report::{
    Category, Cluster, Edit, Effect, Group, Key, Machine, Plan, Reason, ReasonCode, Report, Severity, Totals,
    UpgradeStep, Verdict,
};
use crate::words;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let Plan { totals: plan, edits: unused } = report.plan.clone().unwrap_or_default();
    let answer = format!(
        "Plan: {} replaced, {} updated in place, {} unknown, in {} of {}",
        words::count(plan.replaced, "Machine"),
        plan.updated_in_place,
        plan.unknown,
        plan.clusters_changed,
        words::count(report.clusters.len(), "Cluster"),
    );
    let mut blocks = opening(report, Block::Line(Tone::Strong, answer), options);
    blocks.splice(1..1, besides(report, &plan, options).into_iter().map(Block::plain));
    let has_news = |cluster: &&Cluster| {
        cluster.is_changed || cluster.findings.iter().any(|it| !it.preexisting || it.is_blind_spot())
    };
    let mut clusters: Vec<&Cluster> = report.clusters.iter().filter(has_news).collect();
    clusters.sort_by_cached_key(|cluster| state(cluster, options));
    blocks.extend(
        plan.assumptions.iter().map(|assumption| Block::Item(Tone::Plain, "assumed".to_owned(), assumption.clone())),
    );
    blocks.extend(fleet::stories(clusters, options, |it| cause(it, options), |it| story(it, options)));
    if !unused.is_empty() {
        let title = "Objects that no Cluster uses".to_owned();
        blocks.push(Block::Story { tone: Tone::Strong, title, clusters: 0, body: edits(&unused, None, options) });
    }
    blocks
}

/// What the first line leaves out.
fn besides(report: &Report, plan: &Totals, options: ViewOptions) -> Vec<String> {
    let behind: Vec<&Cluster> = report.clusters.iter().filter(|cluster| cluster.machines().any(was_outdated)).collect();
    let scaling = words::tally([(plan.added, "added"), (plan.removed, "removed")]);
    let lines = [
        (plan.refused, format!("Would be refused: {}", words::count(plan.refused, "object"))),
        (plan.added + plan.removed, format!("Scaling: Machines {scaling}")),
        (
            plan.already_outdated,
            format!(
                "Outdated already: {} in {}",
                words::count(plan.already_outdated, "Machine"),
                fleet::names(&behind, options)
            ),
        ),
        (
            plan.new_objects.len(),
            format!("New: {}", words::list_up_to(&plan.new_objects, options.most(fleet::MOST_NAMES))),
        ),
        (
            plan.skipped_objects,
            format!("Skipped: {} of other kinds or out of scope", words::count(plan.skipped_objects, "object")),
        ),
    ];
    lines.into_iter().filter_map(|(count, line)| (count > 0).then_some(line)).collect()
}

fn is_replaced(machine: &Machine) -> bool {
    machine.becomes(Verdict::Outdated)
}

fn was_outdated(machine: &Machine) -> bool {
    machine.is_outdated() && !is_replaced(machine)
}

fn state(cluster: &Cluster, options: ViewOptions) -> State {
    let findings = || options.findings(cluster);
    let ranks = [
        (State::SkewErrors, findings().any(|finding| finding.severity == Severity::Error)),
        (State::Blocked, findings().any(|finding| finding.category == Category::Blocker)),
        (State::Outdated, cluster.machines().any(is_replaced)),
        (State::Unknown, cluster.machines().any(|machine| machine.not_predicted)),
    ];
    ranks.into_iter().find_map(|(state, holds)| holds.then_some(state)).unwrap_or(State::Noted)
}

fn cause(cluster: &Cluster, options: ViewOptions) -> BTreeSet<Key> {
    let edits = cluster.all_edits().map(|edit| Key::of((&edit.object.kind, edit.change.cause, edit.effect)));
    let steps = cluster.steps.iter().map(|step| (step.group.as_ref().map(|group| &group.kind), &step.version));
    let route = Key::of(Vec::from_iter(steps));
    fleet::causes(cluster, options.findings(cluster)).into_iter().chain(edits).chain([route]).collect()
}

fn answer(machines: &[&Machine]) -> String {
    let count = |test: fn(&Machine) -> bool| machines.iter().filter(|machine| test(machine)).count();
    let spared = count(|it| it.verdict_before == Some(Verdict::Outdated) && it.verdict == Verdict::UpToDate);
    let others = words::tally([
        (count(|it| it.not_predicted), "unknown"),
        (count(was_outdated), "outdated already"),
        (spared, "no longer outdated"),
    ]);
    let replaced = format!("{} replaced", share(count(is_replaced), machines.len()));
    if others.is_empty() { replaced } else { format!("{replaced}, {others}") }
}

fn story(cluster: &Cluster, options: ViewOptions) -> Story {
    let mut body = vec![Block::Gap];
    if cluster.steps.is_empty() {
        body.extend(cluster.groups.iter().flat_map(|it| group(it, options)));
    } else {
        body.push(steps(&cluster.steps));
    }
    body.extend(edits(&cluster.edits, None, options));
    body.push(Block::Gap);
    body.extend(findings::list(options.findings(cluster), options));
    Story { state: state(cluster, options), answer: answer(&cluster.machines().collect::<Vec<_>>()), body }
}

fn group(group: &Group, options: ViewOptions) -> Vec<Block> {
    let machines: Vec<&Machine> = group.machines.iter().collect();
    if group.edits.is_empty() && machines.iter().all(|it| !it.not_predicted && it.verdict_before == Some(it.verdict)) {
        return Vec::new();
    }
    let mut body = edits(&group.edits, Some(group), options);
    let mut replaced: Vec<&Machine> = machines.iter().copied().filter(|machine| is_replaced(machine)).collect();
    replaced.sort_by_key(|machine| machine.order);
    let names = words::list_up_to(replaced.iter().map(|machine| &machine.name), options.most(fleet::MOST_NAMES));
    body.extend((!replaced.is_empty()).then(|| Block::plain(format!("Replaced: {names}"))));
    // An edit of these fields is its own explanation; a template's name is not.
    let is_edited = group.edits.iter().any(|edit| edit.effect == Effect::Replace);
    let adds_to_edits =
        |reason: &Reason| !is_edited || !matches!(reason.code, ReasonCode::Version | ReasonCode::KubeadmConfig);
    body.extend(changes::explanations(&replaced, machines.len(), adds_to_edits, options));
    let title = Block::Line(Tone::Strong, format!("{}: {}", group.title(), answer(&machines)));
    vec![Block::Gap, title, Block::Inset(body), Block::Gap]
}

fn edits(edits: &[Edit], group: Option<&Group>, options: ViewOptions) -> Vec<Block> {
    let mut edits: Vec<&Edit> = edits.iter().collect();
    edits.sort_by_key(|edit| heading(edit.effect).0);
    let render = |same: Vec<&Edit>| {
        let Edit { object, effect, .. } = same[0];
        let is_own = group.is_some_and(|group| group.object() == *object);
        let place = if is_own { String::new() } else { format!(", in {object}") };
        let (_, tone, words) = heading(*effect);
        let fields = changes::fields(same.iter().map(|edit| (&edit.change, None)), options);
        [Block::Line(tone, format!("{words}{place}:")), Block::Inset(fields)]
    };
    grouped(edits, |edit| (edit.effect, &edit.object)).into_iter().flat_map(render).collect()
}

/// The effect's place among the others, and how it is told.
fn heading(effect: Effect) -> (usize, Tone, &'static str) {
    match effect {
        Effect::Refused => (0, Tone::Bad, "Would be refused"),
        Effect::Replace => (1, Tone::Warning, "Replaces Machines"),
        Effect::NotPredicted => (2, Tone::Warning, "Not predicted"),
        Effect::Scale => (3, Tone::Plain, "Adds or removes Machines"),
        Effect::InPlace => (4, Tone::Plain, "Applied in place"),
        Effect::FutureOnly => (5, Tone::Plain, "Future Machines only"),
    }
}

fn subject(step: &UpgradeStep) -> String {
    step.group.as_ref().map_or("Cluster API".to_owned(), ToString::to_string)
}

fn steps(steps: &[UpgradeStep]) -> Block {
    let row = |(before, step): (usize, &UpgradeStep)| {
        let machines = step.machines.map(|count| count.to_string()).unwrap_or_default();
        [(before + 1).to_string(), subject(step), step.version.clone(), machines, step.note.clone().unwrap_or_default()]
    };
    Block::table(["STEP", "UPGRADE", "TO", "REPLACES", "NOTE"], steps.iter().enumerate().map(row).collect())
}
