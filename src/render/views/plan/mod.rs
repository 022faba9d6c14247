//! What a change would do.

mod answer;
mod comment;
mod digest;

use std::collections::BTreeSet;

use super::fleet::{self, State, Story};
use super::{ViewOptions, changes, findings, grouped, release};
use crate::render::page::{Block, Importance, Tone};
use crate::report::{
    Category, Cluster, Code, Edit, Effect, Finding, Group, Key, Machine, Outcome, Plan, Reason,
    ReasonCode, Report, Severity, UpgradeStep,
};
use crate::words;

pub fn page(report: &Report, options: ViewOptions) -> Vec<Block> {
    let plan = report.plan.clone().unwrap_or_default();
    if let Some(line) = answer::only_line(report, &plan) {
        return vec![Block::Line(Tone::Good, line)];
    }
    let Plan { totals, edits: unused } = plan;
    let first_line = Block::Line(Tone::Strong, answer::first_line(report, &totals));
    let mut blocks = options.ranked(Importance::Answer, vec![first_line]);
    if options.is_comment {
        blocks.extend(comment::summary(report, options));
    }
    blocks.extend(answer::besides(report, &totals, options).into_iter().map(Block::plain));
    if !options.is_comment {
        blocks.push(Block::Gap);
        blocks.extend(findings::list(&report.findings, options));
        blocks.push(Block::Gap);
    }

    let mut clusters = Vec::from_iter(report.clusters.iter().filter(|it| has_story(it, options)));
    clusters.sort_by_cached_key(|cluster| state(cluster, options));
    blocks.extend(fleet::stories(
        clusters,
        options,
        |it| cause(it, options),
        |it| story(it, options),
    ));
    let body = edits(&unused, None, options);
    if !body.is_empty() {
        let title = "Objects that no Cluster uses".to_owned();
        blocks.push(Block::Story { tone: Tone::Strong, title, clusters: 0, body });
    }
    if options.is_comment {
        blocks.extend(comment::notes(report, options));
    }
    let assumed = totals
        .assumptions
        .into_iter()
        .map(|text| Block::Item(Tone::Plain, "assumed".to_owned(), text));
    let grounds = [Block::plain(release(report))].into_iter().chain(assumed);
    blocks.push(Block::Aside("What this plan assumes", grounds.collect()));
    blocks
}

fn has_story(cluster: &Cluster, options: ViewOptions) -> bool {
    if cluster.findings.iter().any(|it| !it.preexisting || it.is_blind_spot()) {
        return true;
    }
    cluster.is_changed && !(options.is_comment && comment::has_only_plain_labels(cluster))
}

/// A comment only counts the labels and annotations that replace nothing.
fn is_listed(edit: &Edit, options: ViewOptions) -> bool {
    !(options.is_comment && comment::is_plain_label(edit))
}

fn deletion(edit: &Edit) -> String {
    edit.change
        .note
        .clone()
        .unwrap_or_else(|| format!("{} is no longer in the manifests", edit.object))
}

fn outcomes(cluster: &Cluster) -> impl Iterator<Item = &Outcome> {
    cluster.groups.iter().filter_map(|group| group.plan.as_ref())
}

/// A repository has the same other files whatever changes in it.
fn is_news(finding: &Finding) -> bool {
    !finding.preexisting && finding.code != Code::SkippedFiles
}

/// A plan uses the state only for its order and tone, so any error or deletion counts as
/// `SkewErrors`, the worst.
fn state(cluster: &Cluster, options: ViewOptions) -> State {
    let findings = || options.findings(cluster);
    let ranks = [
        (State::SkewErrors, findings().any(|finding| finding.severity == Severity::Error)),
        (State::SkewErrors, outcomes(cluster).any(|it| it.is_deleted)),
        (State::Blocked, findings().any(|finding| finding.category == Category::Blocker)),
        (State::Outdated, outcomes(cluster).any(|it| it.is_replaced)),
        (State::Unknown, outcomes(cluster).any(|it| it.is_unknown)),
    ];
    ranks.into_iter().find_map(|(state, holds)| holds.then_some(state)).unwrap_or(State::Noted)
}

fn cause(cluster: &Cluster, options: ViewOptions) -> BTreeSet<Key> {
    let edits = cluster
        .all_edits()
        .filter(|edit| is_listed(edit, options))
        .map(|edit| Key::of((&edit.object.kind, edit.change.cause, edit.effect)));
    let steps = cluster
        .steps
        .iter()
        .map(|step| (step.group.as_ref().map(|group| &group.kind), &step.version));
    let route = Key::of(Vec::from_iter(steps));
    fleet::causes(cluster, options.findings(cluster))
        .into_iter()
        .chain(edits)
        .chain([route])
        .collect()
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
    if options.is_comment {
        body.extend(comment::folded_findings(cluster, options));
    } else {
        body.extend(findings::list(options.findings(cluster), options));
    }
    Story {
        state: state(cluster, options),
        answer: answer::of_groups(&Vec::from_iter(outcomes(cluster))),
        body,
    }
}

fn group(group: &Group, options: ViewOptions) -> Vec<Block> {
    let listed = Vec::from_iter(group.edits.iter().filter(|edit| is_listed(edit, options)));
    let Some(outcome) = group.plan.as_ref().filter(|it| it.is_change() || !listed.is_empty())
    else {
        return Vec::new();
    };
    let mut body = edits(&group.edits, Some(group), options);
    let mut replaced: Vec<&Machine> = group.machines.iter().filter(|it| it.replaced).collect();
    replaced.sort_by_key(|machine| machine.order);
    let names = words::list_up_to(
        replaced.iter().map(|machine| &machine.name),
        options.most(fleet::MOST_NAMES),
    );
    body.extend(
        (!replaced.is_empty()).then(|| Block::plain(format!("Would be replaced: {names}"))),
    );
    body.extend(answer::set_going(outcome).into_iter().map(Block::plain));
    body.extend(answer::pace(group).map(Block::plain));
    // An edit of these fields is its own explanation; a template's name is not, nor is a variable.
    let is_edited =
        outcome.unblocked == 0 && group.edits.iter().any(|edit| edit.effect == Effect::Replace);
    let adds_to_edits = |reason: &Reason| {
        !is_edited
            || !reason.via.is_empty()
            || !matches!(reason.code, ReasonCode::Version | ReasonCode::KubeadmConfig)
    };
    body.extend(changes::explanations(&replaced, group.machines.len(), adds_to_edits, options));
    let own = group
        .reasons
        .iter()
        .flatten()
        .filter(|reason| outcome.is_replaced && adds_to_edits(reason));
    body.extend(own.flat_map(|reason| changes::explanation(reason, options)));
    let title =
        Block::Line(Tone::Strong, format!("{}: {}", group.title(), answer::of_groups(&[outcome])));
    let is_harmless = !outcome.is_change() && listed.iter().all(|it| comment::is_harmless(it));
    let importance = if is_harmless { Importance::HarmlessEdit } else { Importance::Detail };
    options.ranked(importance, vec![Block::Gap, title, Block::Inset(body), Block::Gap])
}

fn edits(edits: &[Edit], group: Option<&Group>, options: ViewOptions) -> Vec<Block> {
    let mut edits = Vec::from_iter(edits.iter().filter(|edit| is_listed(edit, options)));
    edits.sort_by_key(|edit| heading(edit.effect).0);
    let mut blocks = Vec::new();
    for same in grouped(edits, |edit| (edit.effect, &edit.object)) {
        let is_harmless = comment::is_harmless(same[0]);
        let importance = if is_harmless { Importance::HarmlessEdit } else { Importance::Detail };
        blocks.extend(options.ranked(importance, edits_of_object(&same, group, options)));
    }
    blocks
}

/// The edits are of one object, and have the same effect.
fn edits_of_object(edits: &[&Edit], group: Option<&Group>, options: ViewOptions) -> Vec<Block> {
    let Edit { object, effect, file, change } = edits[0];
    let file = file.as_ref().map(|file| format!(" ({file})")).unwrap_or_default();
    if *effect == Effect::Delete && change.path == "metadata.name" {
        return vec![Block::plain(deletion(edits[0]) + &file)];
    }
    let is_own = group.is_some_and(|group| group.object() == *object);
    let place = if is_own { String::new() } else { format!(", in {object}") };
    let (_, tone, mut words) = heading(*effect);
    if *effect == Effect::Replace && group.is_some_and(has_no_machines_to_count) {
        words = "Its provider would upgrade it";
    }
    let fields = changes::fields(edits.iter().map(|edit| (&edit.change, None)), options);
    vec![Block::Line(tone, format!("{words}{place}{file}:")), Block::Inset(fields)]
}

fn has_no_machines_to_count(group: &Group) -> bool {
    group.plan.as_ref().is_some_and(|outcome| outcome.is_replaced && outcome.machines.is_none())
}

/// The effect's place among the others, and how it is told.
fn heading(effect: Effect) -> (usize, Tone, &'static str) {
    match effect {
        Effect::Delete => (0, Tone::Bad, "Would delete Machines"),
        Effect::Refused => (1, Tone::Bad, "Would be refused"),
        Effect::Replace => (2, Tone::Warning, "Would replace Machines"),
        Effect::NotPredicted => (3, Tone::Warning, "The effect is not predicted"),
        Effect::Scale => (4, Tone::Plain, "Would add or remove Machines"),
        Effect::InPlace => (5, Tone::Plain, "Would be applied in place"),
        Effect::FutureOnly => (6, Tone::Plain, "Would apply only to future Machines"),
    }
}

fn subject(step: &UpgradeStep) -> String {
    step.group.as_ref().map_or("Cluster API".to_owned(), ToString::to_string)
}

fn steps(steps: &[UpgradeStep]) -> Block {
    let row = |(before, step): (usize, &UpgradeStep)| {
        let machines = step.machines.map(|count| count.to_string()).unwrap_or_default();
        [
            (before + 1).to_string(),
            subject(step),
            step.version.clone(),
            machines,
            step.note.clone().unwrap_or_default(),
        ]
    };
    Block::table(
        ["STEP", "UPGRADE", "TO", "WOULD REPLACE", "NOTE"],
        steps.iter().enumerate().map(row).collect(),
    )
}
