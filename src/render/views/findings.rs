//! Prints findings, each with its code and the command to run next.

use super::options::{View, ViewOptions};
use crate::render::page::{Block, Tone};
use crate::report::{Category, Code, Finding, Severity};
use crate::words;

pub fn list<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    options: ViewOptions,
) -> Vec<Block> {
    let mut blocks = Vec::new();
    for finding in findings {
        if finding.category == Category::Blocker {
            blocks.push(Block::BlankLine);
            blocks.extend(blocker(finding, options));
            blocks.push(Block::BlankLine);
        } else if is_forecast_error(finding, options) {
            let message = format!("The change would cause this: {}", finding.message);
            blocks.extend(item(finding, &message));
        } else {
            blocks.extend(item(finding, &finding.message));
        }
    }
    blocks
}

/// The rules for skew and for endless rollouts write in the present tense, since they also judge
/// live Clusters. A plan has to say that what they describe has not happened yet.
fn is_forecast_error(finding: &Finding, options: ViewOptions) -> bool {
    options.view == View::Plan
        && !finding.preexisting
        && finding.severity == Severity::Error
        && (finding.category == Category::Skew || finding.code == Code::RolloutLoop)
}

/// Prints a finding that follows the answer with no blank line between them.
pub fn below_answer(finding: &Finding, options: ViewOptions) -> Vec<Block> {
    let mut blocks = match finding.category {
        Category::Blocker => blocker(finding, options),
        _ => item(finding, &finding.message),
    };
    blocks.push(Block::BlankLine);
    blocks
}

pub fn item(finding: &Finding, message: &str) -> Vec<Block> {
    let text = format!("{message} ({})", words::code(finding.code));
    let mut blocks = vec![Block::item(tone(finding.severity), words::code(finding.severity), text)];
    if let Some(command) = &finding.next {
        blocks.push(Block::Command(command.clone()));
    }
    blocks
}

fn blocker(finding: &Finding, options: ViewOptions) -> Vec<Block> {
    let blocked = if options.view == View::Plan && !finding.preexisting {
        "Would be blocked".to_owned()
    } else if let Some(since) = finding.since {
        format!("Blocked for {}", words::age(since, options.now))
    } else {
        "Blocked".to_owned()
    };
    let text = format!("{blocked} ({}): {}", words::code(finding.code), finding.message);

    let mut details = Vec::new();
    // The first two links are the Cluster and the group, which the page names anyway.
    if finding.chain.len() > 2 {
        let links: Vec<String> = finding.chain.iter().map(ToString::to_string).collect();
        details.push(Block::plain(format!("Chain: {}", links.join(" → "))));
    }
    if let Some(command) = &finding.next {
        details.push(Block::Command(command.clone()));
    }
    vec![Block::Line(tone(finding.severity), text), Block::Indented(details)]
}

fn tone(severity: Severity) -> Tone {
    match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Warning,
        Severity::Info => Tone::Plain,
    }
}

/// Makes the page that explains one code.
pub fn code_help(code: Code) -> Vec<Block> {
    let (name, definition) = (words::code(code), code.definition());
    let (category, severity) = (words::code(definition.category), words::code(definition.severity));
    let gate = format!("--fail-on {name} exits 1 if a report has this finding.");
    vec![
        Block::Line(Tone::Strong, format!("{name} ({category}, usually of severity {severity})")),
        Block::BlankLine,
        Block::item(Tone::Strong, "Cause", definition.title),
        Block::item(Tone::Strong, "Remedy", definition.remedy),
        Block::item(Tone::Strong, "Gate", gate),
    ]
}
