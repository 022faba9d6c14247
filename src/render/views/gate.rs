//! Whether the report passed `--fail-on`, and why.

use super::fleet::MOST_NAMES;
use super::{ViewOptions, grouped};
use crate::render::page::{Block, Importance, Tone};
use crate::report::{Cluster, Finding, Gate, GateMatch, GateResult, Report};
use crate::words;

/// How many reasons a comment lists, of those that stop the gate and of those that are allowed.
const MOST_REASONS: usize = 20;
const NOT_SEEN: &str = "not seen";
const NOT_ALLOWABLE: &str = "No --allow accepts what was not seen.";

/// Ends the page with the gate. A page of one line stays one if there is nothing to explain.
pub fn add_to(page: &mut Vec<Block>, gate: &Gate, options: ViewOptions) {
    let is_plain = gate.passed && gate.matched.is_empty() && gate.allow.is_empty();
    if is_plain && let [Block::Line(_, only_line)] = page.as_mut_slice() {
        only_line.push_str("; the gate passed");
        return;
    }
    page.extend([Block::Gap, verdict(gate), Block::Inset(reasons(gate, options))]);
}

fn verdict(gate: &Gate) -> Block {
    let (tone, result) = result(gate);
    Block::Line(tone, format!("{result} ({})", flags(gate)))
}

fn result(gate: &Gate) -> (Tone, &'static str) {
    match gate.result {
        GateResult::Passed => (Tone::Good, "The gate passed"),
        GateResult::Failed => (Tone::Bad, "The gate failed"),
        GateResult::Undecided => {
            (Tone::Bad, "The gate cannot pass, since something that it checks was not seen")
        }
    }
}

fn flags(gate: &Gate) -> String {
    let mut flags = format!("--fail-on {}", gate.fail_on.join(","));
    for allowance in &gate.allow {
        flags += &format!(" --allow {allowance}");
    }
    flags
}

fn reasons(gate: &Gate, options: ViewOptions) -> Vec<Block> {
    let mut items = Vec::new();
    for gap in &gate.gaps {
        if !gate.matched.iter().any(|it| it.in_doubt && it.message == *gap) {
            items.push(Block::Item(Tone::Bad, NOT_SEEN.to_owned(), gap.clone()));
        }
    }
    let (allowed, stopping): (Vec<_>, Vec<_>) = gate.matched.iter().partition(|it| it.allowed);
    for matched in stopping {
        let text =
            format!("{} If that is intended: --allow {}", message(matched, options), matched.allow);
        items.push(Block::Item(Tone::Bad, matched.condition.clone(), text));
    }
    for matched in allowed {
        items.push(Block::Item(Tone::Plain, "allowed".to_owned(), message(matched, options)));
    }

    let left_out = items.len().saturating_sub(options.most(MOST_NAMES));
    items.truncate(items.len() - left_out);
    if left_out > 0 {
        let more = words::count(left_out, "more reason");
        items.push(Block::plain(format!("And {more}; -o wide lists all.")));
    }
    items
}

fn message(matched: &GateMatch, options: ViewOptions) -> String {
    match &matched.cluster {
        Some(cluster) if !options.has_one_cluster => format!("{cluster}: {}", matched.message),
        _ => matched.message.clone(),
    }
}

/// Starts a comment with the gate. A page of one line stays one if there is nothing to explain.
pub fn start_comment(page: &mut Vec<Block>, report: &Report, gate: &Gate, options: ViewOptions) {
    let (tone, result) = result(gate);
    let mut start = Vec::new();
    if !gate.passed {
        start = why_it_stops(report, gate, options);
    } else if let ([Block::Line(_, only_line)], []) = (page.as_slice(), gate.matched.as_slice()) {
        *page = vec![Block::Headline(tone, format!("{result}."), only_line.clone())];
        return;
    } else {
        start.push(Block::Headline(tone, result.to_owned(), "with".to_owned()));
        start.push(Block::Flags(flags(gate)));
    }

    let allowed = Vec::from_iter(gate.matched.iter().filter(|it| it.allowed));
    let mut items = Vec::new();
    for matched in allowed.iter().take(MOST_REASONS) {
        items.push(Block::Item(Tone::Plain, "allowed".to_owned(), message(matched, options)));
    }
    items.extend(more(allowed.len(), "more allowed change"));
    start.push(Block::Gap);
    start.extend(options.ranked(Importance::Summary, items));
    page.splice(0..0, start);
}

/// The first line says why, and has the `--allow` for all the reasons where that is short.
fn why_it_stops(report: &Report, gate: &Gate, options: ViewOptions) -> Vec<Block> {
    let (tone, result) = result(gate);
    let headline = |why: String| Block::Headline(tone, format!("{result}."), why);
    let stopping = Vec::from_iter(gate.matched.iter().filter(|it| !it.allowed));
    let unread = Vec::from_iter(gate.gaps.iter().filter(|gap| !is_doubt(gap, report, gate)));
    match (unread.as_slice(), stopping.as_slice()) {
        ([gap], []) => return vec![headline(format!("{gap} {NOT_ALLOWABLE}"))],
        ([], [only]) => {
            let mut blocks = vec![
                headline(format!("{} If that is intended:", message(only, options))),
                Block::Flags(allow_flag(only)),
            ];
            blocks.extend(next_step(only, report));
            return blocks;
        }
        _ => {}
    }

    let mut labels = Vec::from_iter(unread.first().map(|_| NOT_SEEN));
    for same in grouped(&stopping, |matched| &matched.condition) {
        labels.push(&same[0].condition);
    }
    let why = format!("{} reasons follow: {}.", unread.len() + stopping.len(), words::list(labels));
    let allowances = grouped(&stopping, |matched| &matched.allow);
    let mut blocks = Vec::new();
    if !unread.is_empty() {
        blocks.push(headline(format!("{why} {NOT_ALLOWABLE}")));
    } else if allowances.len() > MOST_NAMES {
        blocks.push(headline(format!("{why} Each has the --allow that would accept it.")));
    } else {
        let flags = Vec::from_iter(allowances.iter().map(|same| allow_flag(same[0])));
        blocks.push(headline(format!("{why} If all are intended:")));
        blocks.push(Block::Flags(flags.join(" ")));
    }

    for gap in unread.iter().take(MOST_REASONS) {
        let item = Block::Item(Tone::Bad, NOT_SEEN.to_owned(), gap.to_string());
        blocks.push(Block::Ranked(Importance::Error, vec![item]));
    }
    blocks.extend(more(unread.len(), "more reason"));
    for matched in stopping.iter().take(MOST_REASONS) {
        let mut item = vec![
            Block::Item(Tone::Bad, matched.condition.clone(), message(matched, options)),
            Block::Flags(allow_flag(matched)),
        ];
        item.extend(next_step(matched, report));
        blocks.push(Block::Ranked(Importance::Error, item));
    }
    blocks.extend(more(stopping.len(), "more reason"));
    blocks
}

fn allow_flag(matched: &GateMatch) -> String {
    format!("--allow {}", matched.allow)
}

/// Whether the gap is one that `--allow` can accept, and so is among the matches too.
fn is_doubt(gap: &str, report: &Report, gate: &Gate) -> bool {
    let is_unread = report.all_findings().any(|it| it.is_blind_spot() && it.message == gap);
    !is_unread && gate.matched.iter().any(|it| !it.allowed && it.message == gap)
}

fn more(count: usize, noun: &str) -> Option<Block> {
    let left_out = count.checked_sub(MOST_REASONS).filter(|left_out| *left_out > 0)?;
    Some(Block::plain(format!("And {}; -o json lists all.", words::count(left_out, noun))))
}

fn next_step(matched: &GateMatch, report: &Report) -> Option<Block> {
    let cluster = report.clusters.iter().find(|it| Some(it.title()) == matched.cluster);
    let findings = cluster.map_or(&report.findings, |cluster| &cluster.findings);
    let finding = findings.iter().find(|finding| finding.message == matched.message)?;
    finding.next.clone().map(Block::Command)
}

/// Whether the start of the comment has the finding, as a reason for which the gate stops.
pub fn comment_names(gate: &Gate, cluster: Option<&Cluster>, finding: &Finding) -> bool {
    let cluster = cluster.map(Cluster::title);
    let mut listed = gate.matched.iter().filter(|it| !it.allowed).take(MOST_REASONS);
    listed.any(|it| it.cluster == cluster && it.message == finding.message)
        || gate.gaps.iter().take(MOST_REASONS).any(|gap| *gap == finding.message)
}

/// The comment for an error, which has to replace the result of an earlier run.
pub fn failure(error: &str) -> Vec<Block> {
    let result = "No plan was made, so the change was not judged.".to_owned();
    let mut lines = error.lines().filter(|line| !line.trim().is_empty());
    let cause = format!("Error: {}", lines.next().unwrap_or_default());
    let mut page = vec![Block::Headline(Tone::Bad, result, cause)];
    page.extend(lines.map(Block::plain));
    page
}
