//! Findings in words.

use super::{ViewOptions, tone};
use crate::render::page::Block;
use crate::report::{Category, Finding};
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
    let text = format!("Blocked{lasting} ({}): {}", words::code(finding.code), finding.message);
    let links: Vec<String> = finding.chain.iter().map(ToString::to_string).collect();
    // The first two links are the Cluster and the group, which the page names anyway.
    let chain = (links.len() > 2).then(|| Block::plain(format!("Chain: {}", links.join(" → "))));
    let below = chain.into_iter().chain(finding.next.clone().map(Block::Command)).collect();
    vec![Block::Gap, Block::Line(tone(finding.severity), text), Block::Inset(below), Block::Gap]
}
