//! Whether the report passed `--fail-on`, and why.

use super::ViewOptions;
use super::fleet::MOST_NAMES;
use crate::render::page::{Block, Tone};
use crate::report::{Gate, GateMatch, GateResult};
use crate::words;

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
    let mut flags = format!("--fail-on {}", gate.fail_on.join(","));
    for allowance in &gate.allow {
        flags += &format!(" --allow {allowance}");
    }
    let (tone, result) = match gate.result {
        GateResult::Passed => (Tone::Good, "The gate passed"),
        GateResult::Failed => (Tone::Bad, "The gate failed"),
        GateResult::Undecided => (Tone::Bad, "The gate cannot pass on what was not seen"),
    };
    Block::Line(tone, format!("{result} ({flags})"))
}

fn reasons(gate: &Gate, options: ViewOptions) -> Vec<Block> {
    let mut items = Vec::new();
    for gap in &gate.gaps {
        if !gate.matched.iter().any(|it| it.in_doubt && it.message == *gap) {
            items.push(Block::Item(Tone::Bad, "not seen".to_owned(), gap.clone()));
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
