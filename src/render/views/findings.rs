//! Findings in words.

use super::{View, ViewOptions, tone};
use crate::render::page::{Block, Tone};
use crate::report::{Category, Code, Finding};
use crate::words;

pub fn list<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    options: ViewOptions,
) -> Vec<Block> {
    let render = |finding: &Finding| match finding.category {
        Category::Blocker => blocker(finding, options),
        _ => item(finding, &finding.message),
    };
    findings.into_iter().flat_map(render).collect()
}

/// A finding right below the answer.
pub fn lead(finding: &Finding, options: ViewOptions) -> Vec<Block> {
    let blocks = list([finding], options).into_iter().filter(|block| !matches!(block, Block::Gap));
    blocks.chain([Block::Gap]).collect()
}

pub fn item(finding: &Finding, text: &str) -> Vec<Block> {
    let text = format!("{text} ({})", words::code(finding.code));
    let item = Block::Item(tone(finding.severity), words::code(finding.severity), text);
    [item].into_iter().chain(finding.next.clone().map(Block::Command)).collect()
}

fn blocker(finding: &Finding, options: ViewOptions) -> Vec<Block> {
    let lasting = finding
        .since
        .map(|since| format!(" for {}", words::age(since, options.now)))
        .unwrap_or_default();
    let is_predicted = options.view == View::Plan && !finding.preexisting;
    let blocked =
        if is_predicted { "Would be blocked".to_owned() } else { format!("Blocked{lasting}") };
    let text = format!("{blocked} ({}): {}", words::code(finding.code), finding.message);
    let links: Vec<String> = finding.chain.iter().map(ToString::to_string).collect();
    // The first two links are the Cluster and the group, which the page names anyway.
    let chain = (links.len() > 2).then(|| Block::plain(format!("Chain: {}", links.join(" → "))));
    let below = chain.into_iter().chain(finding.next.clone().map(Block::Command)).collect();
    vec![Block::Gap, Block::Line(tone(finding.severity), text), Block::Inset(below), Block::Gap]
}

pub fn code_help(code: Code) -> Vec<Block> {
    let (name, definition) = (words::code(code), code.definition());
    let (category, severity) = (words::code(definition.category), words::code(definition.severity));
    let item = |label: &str, text: &str| Block::Item(Tone::Strong, label.into(), text.into());
    vec![
        Block::Line(Tone::Strong, format!("{name} ({category}, usually of severity {severity})")),
        Block::Gap,
        item("Cause", definition.title),
        item("Remedy", definition.remedy),
        item("Gate", &format!("--fail-on {name} exits 1 if a report has this finding.")),
    ]
}
