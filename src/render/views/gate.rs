//! Says whether the report passed `--fail-on`, and why: at the end of a page, or at the start of a
//! pull request comment.

use super::counting::group_by;
use super::options::{MAX_NAMES, ViewOptions};
use crate::render::page::{Block, CommentPriority, Tone};
use crate::report::{Cluster, Finding, Gate, GateMatch, GateResult, Report};
use crate::words;

/// A comment lists this many reasons that stop the gate, and this many that are allowed.
const MAX_REASONS_IN_COMMENT: usize = 20;
const NOT_SEEN: &str = "not seen";
const NOT_ALLOWABLE: &str = "No --allow accepts what was not seen.";

/// A page of one line stays one line if the gate has nothing to explain.
pub fn append_to_page(page: &mut Vec<Block>, gate: &Gate, options: ViewOptions) {
    let has_nothing_to_explain = gate.passed && gate.matched.is_empty() && gate.allow.is_empty();
    if has_nothing_to_explain && let [Block::Line(_, only_line)] = page.as_mut_slice() {
        only_line.push_str("; the gate passed");
        return;
    }
    page.push(Block::BlankLine);
    page.push(Block::Line(tone(gate), format!("{} ({})", result(gate), flags(gate))));
    page.push(Block::Indented(reasons_on_page(gate, options)));
}

fn reasons_on_page(gate: &Gate, options: ViewOptions) -> Vec<Block> {
    let mut items = Vec::new();
    for gap in &gate.gaps {
        let is_among_matches =
            gate.matched.iter().any(|matched| matched.in_doubt && matched.message == *gap);
        if !is_among_matches {
            items.push(Block::item(Tone::Bad, NOT_SEEN, gap));
        }
    }
    for matched in stopping_matches(gate) {
        let message = message(matched, options);
        let text = format!("{message} If that is intended: {}", allow_flag(matched));
        items.push(Block::item(Tone::Bad, &matched.condition, text));
    }
    for matched in allowed_matches(gate) {
        items.push(Block::item(Tone::Plain, "allowed", message(matched, options)));
    }

    let limit = options.limit(MAX_NAMES);
    if items.len() > limit {
        let more = words::count(items.len() - limit, "more reason");
        items.truncate(limit);
        items.push(Block::plain(format!("And {more}; -o wide lists all.")));
    }
    items
}

/// A comment of one line stays one line if the gate has nothing to explain.
pub fn prepend_to_comment(
    page: &mut Vec<Block>,
    report: &Report,
    gate: &Gate,
    options: ViewOptions,
) {
    if gate.passed
        && gate.matched.is_empty()
        && let [Block::Line(_, only_line)] = page.as_slice()
    {
        *page = vec![headline(gate, only_line.clone())];
        return;
    }
    let mut start = if gate.passed {
        let passed = Block::Headline(tone(gate), result(gate).to_owned(), "with".to_owned());
        vec![passed, Block::Flags(flags(gate))]
    } else {
        why_it_stops(report, gate, options)
    };

    let allowed = Vec::from_iter(allowed_matches(gate));
    let mut items = Vec::new();
    for matched in allowed.iter().take(MAX_REASONS_IN_COMMENT) {
        items.push(Block::item(Tone::Plain, "allowed", message(matched, options)));
    }
    items.extend(count_left_out(allowed.len(), "more allowed change"));
    start.push(Block::BlankLine);
    start.extend(options.prioritized(CommentPriority::Summary, items));
    page.splice(0..0, start);
}

/// A single reason stands in the headline itself. Several are listed below it.
fn why_it_stops(report: &Report, gate: &Gate, options: ViewOptions) -> Vec<Block> {
    let stopping = Vec::from_iter(stopping_matches(gate));
    let gaps = Vec::from_iter(gate.gaps.iter().filter(|gap| !can_be_allowed(gap, report, gate)));
    if let ([only], []) = (gaps.as_slice(), stopping.as_slice()) {
        return vec![headline(gate, format!("{only} {NOT_ALLOWABLE}"))];
    }
    if let ([], [only]) = (gaps.as_slice(), stopping.as_slice()) {
        let why = format!("{} If that is intended:", message(only, options));
        let mut blocks = vec![headline(gate, why), Block::Flags(allow_flag(only))];
        blocks.extend(next_command(only, report));
        return blocks;
    }

    let mut blocks = headline_of_several_reasons(gate, gaps.len(), &stopping);
    for gap in gaps.iter().take(MAX_REASONS_IN_COMMENT) {
        let item = Block::item(Tone::Bad, NOT_SEEN, *gap);
        blocks.push(Block::Prioritized(CommentPriority::Error, vec![item]));
    }
    blocks.extend(count_left_out(gaps.len(), "more reason"));
    for matched in stopping.iter().take(MAX_REASONS_IN_COMMENT) {
        let mut item = vec![
            Block::item(Tone::Bad, &matched.condition, message(matched, options)),
            Block::Flags(allow_flag(matched)),
        ];
        item.extend(next_command(matched, report));
        blocks.push(Block::Prioritized(CommentPriority::Error, item));
    }
    blocks.extend(count_left_out(stopping.len(), "more reason"));
    blocks
}

/// The headline ends with the `--allow` flags that would accept all the reasons, if they are few.
fn headline_of_several_reasons(gate: &Gate, gaps: usize, stopping: &[&GateMatch]) -> Vec<Block> {
    let mut labels = Vec::new();
    if gaps > 0 {
        labels.push(NOT_SEEN);
    }
    for same_condition in group_by(stopping, |matched| &matched.condition) {
        labels.push(&same_condition[0].condition);
    }
    let count = gaps + stopping.len();
    let why = format!("The {count} reasons are listed below ({}).", words::list(labels));
    if gaps > 0 {
        return vec![headline(gate, format!("{why} {NOT_ALLOWABLE}"))];
    }

    let mut flags = Vec::new();
    for same_flag in group_by(stopping, |matched| &matched.allow) {
        flags.push(allow_flag(same_flag[0]));
    }
    if flags.len() > MAX_NAMES {
        return vec![headline(gate, format!("{why} Each has the --allow that would accept it."))];
    }
    vec![headline(gate, format!("{why} If all are intended:")), Block::Flags(flags.join(" "))]
}

/// Whether the start of the comment already has the finding, as a reason that stops the gate.
pub fn is_listed_in_comment(gate: &Gate, cluster: Option<&Cluster>, finding: &Finding) -> bool {
    let cluster = cluster.map(Cluster::title);
    for matched in stopping_matches(gate).take(MAX_REASONS_IN_COMMENT) {
        if matched.cluster == cluster && matched.message == finding.message {
            return true;
        }
    }
    gate.gaps.iter().take(MAX_REASONS_IN_COMMENT).any(|gap| *gap == finding.message)
}

/// An error needs a comment too, or the result of an earlier run would stay on the pull request.
pub fn error_comment(error: &str) -> Vec<Block> {
    let result = "No plan was made, so the change was not judged.".to_owned();
    let mut lines = error.lines().filter(|line| !line.trim().is_empty());
    let cause = format!("Error: {}", lines.next().unwrap_or_default());
    let mut page = vec![Block::Headline(Tone::Bad, result, cause)];
    page.extend(lines.map(Block::plain));
    page
}

fn stopping_matches(gate: &Gate) -> impl Iterator<Item = &GateMatch> {
    gate.matched.iter().filter(|matched| !matched.allowed)
}

fn allowed_matches(gate: &Gate) -> impl Iterator<Item = &GateMatch> {
    gate.matched.iter().filter(|matched| matched.allowed)
}

/// A gap that `--allow` can accept is among the matches too. An object that was not read never is.
fn can_be_allowed(gap: &str, report: &Report, gate: &Gate) -> bool {
    if report
        .all_findings()
        .any(|finding| finding.is_about_unread_objects() && finding.message == gap)
    {
        return false;
    }
    stopping_matches(gate).any(|matched| matched.message == gap)
}

fn headline(gate: &Gate, why: String) -> Block {
    Block::Headline(tone(gate), format!("{}.", result(gate)), why)
}

fn result(gate: &Gate) -> &'static str {
    match gate.result {
        GateResult::Passed => "The gate passed",
        GateResult::Failed => "The gate failed",
        GateResult::Undecided => {
            "The gate cannot pass, since something that it checks was not seen"
        }
    }
}

fn tone(gate: &Gate) -> Tone {
    if gate.result == GateResult::Passed { Tone::Good } else { Tone::Bad }
}

fn flags(gate: &Gate) -> String {
    let mut flags = format!("--fail-on {}", gate.fail_on.join(","));
    for allowance in &gate.allow {
        flags += &format!(" --allow {allowance}");
    }
    flags
}

fn allow_flag(matched: &GateMatch) -> String {
    format!("--allow {}", matched.allow)
}

fn message(matched: &GateMatch, options: ViewOptions) -> String {
    match &matched.cluster {
        Some(cluster) if !options.has_one_cluster => format!("{cluster}: {}", matched.message),
        _ => matched.message.clone(),
    }
}

fn count_left_out(total: usize, noun: &str) -> Option<Block> {
    if total <= MAX_REASONS_IN_COMMENT {
        return None;
    }
    let left_out = words::count(total - MAX_REASONS_IN_COMMENT, noun);
    Some(Block::plain(format!("And {left_out}; -o json lists all.")))
}

/// Returns the command that is suggested by the finding behind the match.
fn next_command(matched: &GateMatch, report: &Report) -> Option<Block> {
    let cluster = report.clusters.iter().find(|cluster| Some(cluster.title()) == matched.cluster);
    let findings = match cluster {
        Some(cluster) => &cluster.findings,
        None => &report.findings,
    };
    let finding = findings.iter().find(|finding| finding.message == matched.message)?;
    finding.next.clone().map(Block::Command)
}
